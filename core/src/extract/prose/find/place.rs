//! Where the work is.

use std::borrow::Cow;

use super::mention::Mention;
use crate::extract::prose::lexicon::Class;
use crate::extract::prose::names::Names;
use crate::extract::prose::score::{about, band, few, yes};
use crate::extract::prose::text::{Span, Text};
use crate::job::PlaceKind::Province;
use crate::job::text::{has_han, key, pattern};
use crate::job::{Field, Place};

/// How many places on either side one is compared with.
const NEIGHBOURS: usize = 8;

struct Proposal<'t> {
    span: Span,
    value: String,
    chance: f32,
    known: Option<Place<'t>>,
}

pub fn find<'t>(text: &'t Text<'_>, names: &Names) -> Vec<Mention<'t>> {
    let proposals = proposals(text, names);
    let best = names.places.best();
    let mentions = proposals.iter().enumerate().map(|(index, Proposal { span, value, chance, known })| {
        let near = &proposals[index.saturating_sub(NEIGHBOURS)..(index + NEIGHBOURS).min(proposals.len())];
        let is_on_its_line = |other: &&Proposal<'_>| text.line_at(other.span.start) == text.line_at(span.start);
        let is_stated =
            |other: &Proposal<'_>| matches!(text.line_of(other.span.start).section_name(), "locations" | "place");
        let is_within = |inner: Option<Place<'_>>, outer: Option<Place<'_>>| {
            inner.zip(outer).is_some_and(|(inner, outer)| inner != outer && outer.contains(inner))
        };
        Mention::new(text, span.clone(), value, |facts| {
            facts.chance("look", *chance);
            facts.both("is-best", yes(*chance >= best), text.language);
            facts.both("is-known", yes(known.is_some()), about(span.len()));
            facts.both("kind", text.kind(span.start), text.family(span.start));
            facts.flag("holds-another", near.iter().any(|other| is_within(other.known, *known)));
            facts.flag("lies-in-another", near.iter().any(|other| is_within(*known, other.known)));
            let is_stated_elsewhere = near.iter().any(|other| is_stated(other) && !is_on_its_line(&other));
            facts.both("is-stated-elsewhere", yes(is_stated_elsewhere), yes(is_stated(&proposals[index])));
            let listed = near.iter().filter(is_on_its_line);
            facts.both(
                "on-its-line",
                few(listed.clone().count()),
                band(listed.map(|it| it.chance).fold(0.0, f32::max)),
            );
            names.describe_overlaps(text, span, facts);
        })
    });
    mentions.collect()
}

fn proposals<'t>(text: &'t Text<'_>, names: &Names) -> Vec<Proposal<'t>> {
    let mut proposals = Vec::new();
    let mut propose = |span: Span, value: String, chance: f32| {
        proposals.push(Proposal { known: text.cleaner.dictionaries.locate(&value), span, value, chance });
    };
    let mut addresses: Vec<(Span, f32)> = Vec::new();
    for name in names.places.picked(0.02) {
        let chance = names.places.support(&name.span);
        match addresses.last_mut() {
            Some((last, known)) if is_the_region_of(text, last, &name.span) => {
                (last.end, *known) = (name.span.end, known.max(chance));
            }
            _ => addresses.push((from_its_first_word(text, &name.span), chance)),
        }
    }
    // Under its label a known place is worth a look, however seldom it has been one: 深圳、武汉、海外.
    let is_missed = |at: &usize| {
        text.class(*at) == Class::Place
            && text.states(&(*at..at + 1), Field::Locations)
            && addresses.get(addresses.partition_point(|(span, _)| span.end <= *at)).is_none_or(|it| it.0.start > *at)
    };
    let missed: Vec<_> = (0..text.tokens.len()).filter(is_missed).map(|at| (at..at + 1, 0.0)).collect();
    for (span, chance) in addresses.into_iter().chain(missed) {
        values(text, &span).into_iter().for_each(|value| propose(span.clone(), value, chance));
    }
    // 北上广深 stands for four cities.
    for (at, line) in text.lines.iter().enumerate() {
        for short in pattern!("北上[广深杭]+").find_iter(&line.lower) {
            let cities = ["北京", "上海", "广州", "深圳", "杭州"].into_iter();
            for city in cities.filter(|city| short.as_str().chars().any(|c| city.starts_with(c))) {
                propose(text.span_at(at, &short.range()), city.to_owned(), 0.9);
            }
        }
    }
    proposals.sort_by_key(|proposal| proposal.span.start);
    proposals
}

/// Under a label, `City, IA` is the end of `Iowa City, IA`. `London` is whole in `Central London`.
fn from_its_first_word(text: &Text<'_>, span: &Span) -> Span {
    let is_a_word = |at: usize| text.case(at) == "Aa" && matches!(text.class(at), Class::Latin | Class::Place);
    if !text.states(span, Field::Locations) || text.class(span.start) == Class::Place || text.case(span.start) != "Aa" {
        return span.clone();
    }
    let before = text.value_of(text.line_at(span.start)).start..span.start;
    before.rev().take(2).take_while(|at| is_a_word(*at)).last().unwrap_or(span.start)..span.end
}

/// `Hobart` and then `Tasmania, Australia` are one address.
fn is_the_region_of(text: &Text<'_>, town: &Span, region: &Span) -> bool {
    let lists = text.cleaner.dictionaries;
    text.line_at(town.start) == text.line_at(region.start)
        && region.start == town.end + 1
        && text.word(town.end) == ","
        && !has_han(text.written(&(town.start..region.end)))
        && lists.split_places(text.written(&(town.start..region.end))).len() == 1
}

/// The places that a phrase names, as a record spells them.
pub fn values(text: &Text<'_>, span: &Span) -> Vec<String> {
    let written = text.written(span);
    if has_han(written) { text.cleaner.dictionaries.split_places(written) } else { vec![bare(written).into_owned()] }
}

/// Without a postcode, or a word such as that of `Across India` or `Bangalore Only`.
fn bare(place: &str) -> Cow<'_, str> {
    let surplus = pattern!(
        "^(?i-u:across|offshore|anywhere in) | (?i-u:only)$|,? (?:[0-9]{5,6}|[A-Z]{1,2}[0-9]{1,2}(?: [0-9][A-Z]{2})?)(?:$|,.*)"
    );
    surplus.replace_all(place, "")
}

/// Two spellings of one place: `Leeds, UK` and `Leeds, United Kingdom`, but not `Portland, OR` and `Portland, ME`.
pub fn are_one(text: &Text<'_>, one: &str, other: &str) -> bool {
    let place = |name: &str| text.cleaner.dictionaries.place(name.trim());
    let are_equal =
        |one: &str, other: &str| key(one) == key(other) || place(one).is_some_and(|it| place(other) == Some(it));
    // The towns, and the regions if both have one.
    one.splitn(2, ',').zip(other.splitn(2, ',')).all(|(one, other)| are_equal(one, other))
}

/// Two known places with only a comma or the like between them, of which neither may be where the other is.
pub fn are_listed_together(text: &Text<'_>, one: &Mention<'_>, next: &Mention<'_>) -> bool {
    let place = |mention: &Mention<'_>| text.cleaner.dictionaries.place(&mention.value);
    text.line_at(one.span.start) == text.line_at(next.span.start)
        && next.span.start == one.span.end + 1
        && matches!(text.word(one.span.end), "、" | "，" | "," | "/" | "&" | "和" | "或" | "and" | "or")
        && place(one).zip(place(next)).is_some_and(|(one, next)| {
            (one.kind() == Province) == (next.kind() == Province) && !one.contains(next) && !next.contains(one)
        })
}

/// 江西 in 江西南昌, or 马来西亚 in 马来西亚·吉隆坡.
pub fn opens_the_address_of(text: &Text<'_>, wider: &Mention<'_>, town: &Mention<'_>) -> bool {
    let place = |mention: &Mention<'_>| text.cleaner.dictionaries.place(&mention.value);
    let mut between = wider.span.end..town.span.start;
    wider.span.end <= town.span.start
        && text.line_at(wider.span.start) == text.line_at(town.span.start)
        && between.all(|at| matches!(text.word(at), "省" | "·" | "-"))
        && place(wider).zip(place(town)).is_some_and(|(wider, town)| wider != town && wider.contains(town))
}
