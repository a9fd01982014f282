//! Places: one each, and a Chinese city without its province, 市 or district.

use std::collections::HashSet;

use super::Dictionaries;
use super::gazetteer::{Mention, Place, PlaceKind};
use super::text::{Found, has_han, pattern, split_outside_brackets, undecorated, unlisted, without_brackets};
use crate::lang::Lang;

impl Dictionaries {
    /// The place that has this name, in either language.
    pub fn place(&self, name: &str) -> Option<Place<'_>> {
        self.gazetteer.named(name).next().map(|mention| mention.place)
    }

    /// Every name of a place in a text, in order. The names beside it tell which Cambridge it is, and that 中山 is
    /// the city.
    pub fn places_in(&self, text: &str) -> Vec<Found<Mention<'_>>> {
        let mut names = self.gazetteer.find(text);
        names.retain(|name| is_written_as_a_name(text, name));
        (0..names.len()).filter_map(|at| resolve(text, &names, at)).collect()
    }

    /// The narrowest known place in one location, such as `深圳南山区`. Of `Paris, TX` only Texas is known.
    pub fn locate(&self, location: &str) -> Option<Place<'_>> {
        let mut mentions: Vec<_> = self.places_in(location).into_iter().map(|found| found.value).collect();
        // The sure names first. A Latin address ends in its widest part.
        mentions.sort_by_key(|mention| mention.is_ambiguous);
        let places = || mentions.iter().map(|mention| mention.place).filter(|place| place.kind() != PlaceKind::Area);
        let widest = |kind| places().find(|place| place.kind() == kind && !has_han(location));
        let first = || places().next().or(mentions.first().map(|mention| mention.place));
        let Some(whole) = widest(PlaceKind::Country).or_else(|| widest(PlaceKind::Province)).or_else(first) else {
            return self.place(location);
        };
        Some(places().fold(whole, |whole, part| if whole.contains(part) { part } else { whole }))
    }

    /// The cities in a text, and any other place that it names in Chinese, in order and each as a record names it.
    /// A range covers the name alone.
    pub fn find_places(&self, text: &str) -> Vec<Found<String>> {
        let mut mentions = self.places_in(text);
        mentions.retain(|found| {
            !found.value.is_ambiguous
                && (has_han(&text[found.range.clone()]) || found.value.place.kind() >= PlaceKind::City)
        });
        one_per_address(text, mentions)
    }

    /// Whether a text is a state or a country, such as `TX` or `Germany`.
    pub fn is_region(&self, text: &str) -> bool {
        self.region(text).is_some()
    }

    fn region(&self, text: &str) -> Option<PlaceKind> {
        let mention = self.gazetteer.named(text).next().filter(|_| !has_han(text))?;
        match mention.place.kind() {
            // IT and HR are more often departments than Italy and Croatia.
            PlaceKind::Country if mention.is_ambiguous && is_code(text.trim()) => None,
            kind @ (PlaceKind::Country | PlaceKind::Province) => Some(kind),
            _ => None,
        }
    }

    /// The places in a text that is known to list places. Unknown ones are kept as written; `Remote` is not one.
    pub fn split_places(&self, text: &str) -> Vec<String> {
        let text = unlisted(text);
        let mut places = Vec::new();
        for part in split_outside_brackets(&text, |c| matches!(c, ';' | '；' | '、' | '\n' | '|' | '/' | '•')) {
            if has_han(part) { self.chinese_places(part, &mut places) } else { self.latin_places(part, &mut places) }
        }
        let mut seen = HashSet::new();
        places.retain(|place| place.contains(char::is_alphabetic) && seen.insert(place.clone()));
        places
    }

    fn chinese_places(&self, text: &str, places: &mut Vec<String>) {
        for part in split_outside_brackets(text, |c| matches!(c, ',' | '，')) {
            let mut mentions = self.places_in(part);
            mentions.retain(|found| !names_a_street(part, found) && !is_code(&part[found.range.clone()]));
            let known = one_per_address(part, mentions);
            if !known.is_empty() {
                places.extend(known.into_iter().map(|place| place.value));
                continue;
            }
            let name = undecorated(&without_brackets(part));
            let name =
                name.split(['·', '-']).next().unwrap_or_default().trim_end_matches("等地").trim_end_matches('等');
            let is_vague = pattern!(
                "^(?:其[他它].*|多地|异地招聘|不限|待定|可谈|面议|若干|项目(?:所在)?地?)$|服从|安排|分配|为准"
            )
            .is_match(name);
            let is_district = !places.is_empty() && name.ends_with('区');
            if !is_vague && !is_district && !self.workplaces.occurs_in(name) && !self.is_empty_value(name) {
                places.push(name.strip_suffix('市').filter(|city| city.chars().count() > 1).unwrap_or(name).to_owned());
            }
        }
    }

    fn latin_places(&self, text: &str, places: &mut Vec<String>) {
        let filler = pattern!(
            r"(?i-u)^(?:\+? ?[0-9]+ (?:locations|more|others?)|multiple(?: locations)?|various|tb[ad]|(?:full|part)[ -]?time)$"
        );
        let text = pattern!(r" ?\+ ?[0-9]+(?: more)?$").replace(text, "");
        let ends_a_sentence = |rest: &&str| rest.rsplit(", ").next().is_some_and(|last| !last.contains('.'));
        let text = text.strip_suffix('.').filter(ends_a_sentence).unwrap_or(&text);
        for alternative in pattern!(" (?:or|OR|and|&) ").split(text) {
            let spaced: Vec<_> = alternative.split("  ").map(str::trim).filter(|name| !name.is_empty()).collect();
            if spaced.iter().filter(|name| self.is_city(name)).count() > 1 && !alternative.contains(',') {
                places.extend(spaced.into_iter().map(str::to_owned));
                continue;
            }
            let states = alternative.split(',').map(str::trim);
            let is_a_state = |name: &str| is_code(name) && self.region(name) == Some(PlaceKind::Province);
            // LA, CA and NY, NY are cities.
            if alternative.contains(',')
                && !pattern!("^(?:LA|NY), *(?:CA|NY)$").is_match(alternative)
                && states.clone().all(is_a_state)
            {
                places.extend(states.map(str::to_owned));
                continue;
            }
            if self.is_one_address(alternative) {
                places.push(alternative.trim().to_owned());
                continue;
            }
            let mut open = false;
            for part in split_outside_brackets(alternative, |c| matches!(c, ',' | '，')) {
                let name = self.without_workplace(part);
                if name.is_empty()
                    || filler.is_match(&name)
                    || name.contains(['$', '€', '£'])
                    || self.is_empty_value(&name)
                {
                    open = false;
                    continue;
                }
                let region = self.region(name.trim_end_matches(|c: char| c.is_ascii_digit()));
                let is_region = region.is_some()
                    || (name.len() == 2 && is_code(&name))
                    || is_postcode(&name)
                    || name.split_once(' ').is_some_and(|(state, country)| {
                        is_code(state) && self.is_region(state) && self.is_region(country)
                    });
                // Alone before a city, a name that we do not know is one of its quarters: Maadi, Cairo.
                let is_its_quarter = |last: &str| {
                    states.clone().count() == 2 && self.is_city(&name) && self.place(last).is_none() && !is_code(last)
                };
                match places.last_mut().filter(|_| open) {
                    Some(last) if continues(last, &name, is_region) || is_its_quarter(last) => {
                        *last = format!("{last}, {name}")
                    }
                    _ => places.push(name),
                }
                open = region != Some(PlaceKind::Country);
            }
        }
    }

    fn is_city(&self, name: &str) -> bool {
        self.gazetteer.named(name).next().is_some_and(|it| !it.is_ambiguous && it.place.kind() == PlaceKind::City)
    }

    /// `US, CA, Santa Clara` or `Maadi, Cairo, Egypt`, as job boards write one place.
    fn is_one_address(&self, text: &str) -> bool {
        let parts: Vec<_> = text.splitn(4, ',').collect();
        let regions: Vec<_> = parts.iter().map(|part| self.region(part)).collect();
        let is_bare = !self.workplaces.occurs_in(text) && !text.contains(['(', '$', '€', '£']);
        let is_plain = is_bare && !self.is_city(parts[0]);
        match regions[..] {
            [Some(PlaceKind::Country), Some(PlaceKind::Province), None | Some(PlaceKind::Province)] => true,
            [None, None, Some(PlaceKind::Country)] => is_plain || (is_bare && !self.is_city(parts[1])),
            [Some(PlaceKind::Country), None] => is_plain && self.is_city(parts[1]),
            [Some(PlaceKind::Country), None, None] => is_plain && !self.is_city(parts[1]),
            _ => false,
        }
    }

    /// `Remote in USA` → `USA`, `Toronto (Hybrid)` → `Toronto`.
    fn without_workplace(&self, text: &str) -> String {
        // London (ON) is not London.
        let state = pattern!(r"^[^()]+ \(([A-Z]{2})\)$").captures(text).and_then(|it| self.region(&it[1]));
        if state == Some(PlaceKind::Province) && !self.workplaces.occurs_in(text) {
            return text.to_owned();
        }
        let text = without_brackets(text);
        let Some(word) = self.workplaces.find(&text).next() else { return undecorated(&text) };
        let rest = text[word.range.end..].trim_start().trim_start_matches("work ");
        let rest =
            ["in ", "remote in ", "from ", "within "].iter().find_map(|word| rest.strip_prefix(word)).unwrap_or(rest);
        let name = undecorated(&format!("{} {rest}", &text[..word.range.start]));
        let is_a_sentence = pattern!(r"(?-u:\b(?:is|are|be|we|We|you|You|positions?|roles?|jobs?)\b)").is_match(&name);
        if is_a_sentence { String::new() } else { name }
    }
}

/// Whether `next`, after a comma, says where `place` is.
fn continues(place: &str, next: &str, is_region: bool) -> bool {
    match next {
        "SF" => false,
        "LA" => !place.contains(',') && !["SF", "NYC", "Seattle", "Chicago", "Boston", "New York"].contains(&place),
        "New York" => ["New York", "New York City", "Brooklyn", "Albany", "Buffalo", "Rochester"].contains(&place),
        // Shanghai, Shanghai, China
        _ => is_region || place == next,
    }
}

/// `TX`, `NSW`.
fn is_code(name: &str) -> bool {
    name.len() <= 3 && name.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// British or Canadian. A number is no place anyway.
fn is_postcode(name: &str) -> bool {
    name.len() <= 8 && pattern!("^[A-Z]{1,2}[0-9][A-Z0-9]? ?[0-9][A-Z][A-Z0-9]$").is_match(name)
}

type Name<'a> = Found<Vec<Mention<'a>>>;

/// `reading`, `us` and `Or` are words.
fn is_written_as_a_name(text: &str, name: &Name<'_>) -> bool {
    let written = &text[name.range.clone()];
    let is_ambiguous = name.value.iter().all(|mention| mention.is_ambiguous);
    match written.len() {
        _ if has_han(written) => true,
        ..=2 => is_code(written),
        3 if is_ambiguous => is_code(written),
        _ => !is_ambiguous || written.starts_with(char::is_uppercase),
    }
}

fn names_a_street<T>(text: &str, name: &Found<T>) -> bool {
    pattern!("^(?:[东西南北中]?(?:路|街)|大道|大厦|广场|门)").is_match(&text[name.range.end..])
}

/// Which of its places the name at `at` stands for here.
fn resolve<'a>(text: &str, names: &[Name<'a>], at: usize) -> Option<Found<Mention<'a>>> {
    let name = &names[at];
    let gap = |other: &Name<'_>| &text[other.range.end.min(name.range.end)..other.range.start.max(name.range.start)];
    let is_beside =
        |other: &&Name<'_>| pattern!("^(?:[ ,，、/·()（）省市和及或-]|自治区|[A-Z]{2},){0,5}$").is_match(gap(other));
    let neighbours = || [at + 1, at.wrapping_sub(1)].into_iter().filter_map(|at| names.get(at)).filter(is_beside);
    let nested = neighbours().flat_map(|other| &other.value).find_map(|other| {
        let nests =
            |place: Place<'_>| place != other.place && (place.contains(other.place) || other.place.contains(place));
        name.value.iter().find(|mention| nests(mention.place))
    });
    let likeliest = *name.value.first()?;
    let value = match nested {
        _ if names_a_street(text, name) => Mention { is_ambiguous: true, ..likeliest },
        Some(mention) => Mention { place: mention.place, is_ambiguous: false },
        None if !likeliest.is_ambiguous => likeliest,
        // Of a town that is not known, the state still is: Fargo, ND.
        None if is_code(&text[name.range.clone()]) => {
            let follows_a_name = text[..name.range.start].trim_end_matches(' ').ends_with(',');
            *name.value.iter().find(|mention| follows_a_name && mention.place.kind() == PlaceKind::Province)?
        }
        None => {
            let is_sure = |other: &Name<'_>| other.value.first().is_some_and(|mention| !mention.is_ambiguous);
            let is_listed = neighbours().any(|other| is_sure(other) && !gap(other).trim().is_empty());
            let is_city = text[name.range.end..].strip_prefix('市').is_some_and(|rest| !rest.starts_with('场'));
            Mention { is_ambiguous: !is_listed && !is_city, ..likeliest }
        }
    };
    Some(Found { range: name.range.clone(), value })
}

/// Keeps one name of each address: 深圳 of 广东省深圳市南山区.
fn one_per_address(text: &str, mentions: Vec<Found<Mention<'_>>>) -> Vec<Found<String>> {
    use PlaceKind::{City, District, Town};
    let mut kept: Vec<Found<Place<'_>>> = Vec::new();
    for Found { range, value: Mention { place, .. } } in mentions {
        if let Some(last) = kept.last() {
            let gap = text[last.range.end..range.start].trim();
            let in_one_address =
                gap.len() < 40 && !gap.contains([',', '，', '、', ';', '；', '/', '\n', '和', '及', '或']);
            let is_part = match place.kind() {
                District => true,
                Town => !gap.is_empty(),
                _ => {
                    text[range.end..].starts_with(['区', '县', '镇'])
                        || gap.ends_with('区')
                        || (&text[last.range.clone()], &text[range.clone()]) == ("北京", "朝阳")
                }
            };
            if in_one_address && last.value.kind() < City {
                if last.value.contains(place) || (place.kind() == Town && place.country().is_none()) {
                    kept.pop();
                }
            } else if in_one_address && is_part {
                continue;
            }
        }
        kept.push(Found { range, value: place });
    }
    let named = |Found { range, value: place }: Found<Place<'_>>| {
        let written = &text[range.clone()];
        let name = match place.city().filter(|_| place.kind() == District) {
            Some(city) => city.name(if has_han(written) { Lang::Zh } else { Lang::En }),
            None => written.trim_end_matches('市'),
        };
        Found { range, value: name.to_owned() }
    };
    kept.into_iter().map(named).collect()
}
