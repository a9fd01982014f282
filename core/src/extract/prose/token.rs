//! Cuts a line into the smallest pieces that a name is made of, and says what kind of word each is.

use std::collections::BTreeMap;
use std::ops::Range;

use super::label::Label;
use super::lexicon::{self, Class, Known};
use super::line::Line;
use crate::job::contact::{find_emails, find_urls};
use crate::job::date::find_dates;
use crate::job::names::find_classes;
use crate::job::text::{has_digit, pattern};
use crate::job::{Cleaner, Field, Found, PlaceKind};
use crate::lang::is_han;

/// The characters of the longest Chinese word that is looked up.
const LONGEST_WORD: usize = 7;
/// In tokens.
const LONGEST_TOWN: usize = 5;

#[derive(Clone, Debug)]
pub struct Token {
    pub line: usize,
    pub bytes: Range<usize>,
    pub class: Class,
    /// An everyday word's group, a place's kind, or `rare`.
    pub group: &'static str,
    pub family: &'static str,
    pub case: &'static str,
    /// What stands for it in facts, where its own letters do not matter.
    pub stand_in: Option<&'static str>,
    /// None for a mark, which is a kind of its own.
    pub kind: Option<&'static str>,
    /// Which of its line's links it stands in. Those that follow each other to one address count as the first.
    pub link: Option<usize>,
}

impl Token {
    fn new(line: usize, bytes: Range<usize>, written: &str, class: Class, group: &'static str) -> Self {
        use Class::{Cohort, Date, Email, Employer, Han, Latin, Mark, Money, Number, Place, Url};
        let case = case_of(written);
        let stand_in = match class {
            Url | Email | Money | Date | Cohort | Number | Employer => Some(class.name()),
            Place => Some(group),
            _ => None,
        };
        let kind = match (class, case, group) {
            (Mark, ..) => None,
            (Latin, "Aa", "rare") => Some("Rare"),
            (Latin, "aa", "rare") => Some("rare"),
            (Latin, ..) => Some(case),
            (Han, _, "county") => Some("Town"),
            (Han, ..) if bytes.len() == 3 => Some("Sign"),
            _ => Some(class.name()),
        };
        let family = group.split_once('.').map_or(group, |(family, _)| family);
        Self { line, bytes, class, group, family, case, stand_in, kind, link: None }
    }
}

fn case_of(word: &str) -> &'static str {
    match word.as_bytes() {
        [b'A'..=b'Z', rest @ ..] if rest.iter().any(u8::is_ascii_lowercase) => "Aa",
        [b'A'..=b'Z', ..] => "AA",
        [b'a'..=b'z', rest @ ..] if rest.iter().any(u8::is_ascii_uppercase) => "aA",
        [b'a'..=b'z', ..] => "aa",
        _ => "-",
    }
}

/// Where a line's words begin, with their ends, classes and groups.
type Starts = BTreeMap<usize, Word>;
type Word = (usize, Class, Option<&'static str>);

pub fn tokens(at: usize, line: &Line, cleaner: Cleaner<'_>) -> Vec<Token> {
    let text = &line.lower;
    let (exact, listed) = (exact_values(line, cleaner), listed_words(line, cleaner));
    let (mut tokens, mut start) = (Vec::new(), 0);
    while let Some(first) = text[start..].chars().next() {
        if first.is_whitespace() {
            start += first.len_utf8();
            continue;
        }
        let room = &text[..exact.range(start + 1..).next().map_or(text.len(), |(&next, _)| next)];
        let words = match exact.get(&start) {
            Some(&value) => vec![value],
            None if is_han(first) => chinese_words(room, start, &listed),
            None => vec![other_word(room, start, &listed)],
        };
        for (end, class, group) in words {
            let group = group.or_else(|| lexicon::group_of(&text[start..end])).unwrap_or("rare");
            tokens.push(Token::new(at, start..end, &line.text[start..end], class, group));
            start = end;
        }
    }
    mark_names(line, &mut tokens);
    mark_links(line, &mut tokens);
    tokens
}

/// A capital may begin a name, or only a sentence or a word of a headline.
fn mark_names(line: &Line, tokens: &mut [Token]) {
    let mut at = 0;
    while let Some(first) = tokens.get(at) {
        let known = |last: &Token| lexicon::known_as(&line.lower[first.bytes.start..last.bytes.end]);
        let ends_a_town = |last: &Token| matches!(last.case, "Aa" | "AA") && known(last) == Some(Known::Town);
        let rest = &tokens[at + 1..(at + LONGEST_TOWN).min(tokens.len())];
        if !matches!(first.case, "Aa" | "AA") {
            at += 1;
        } else if let Some(last) = rest.iter().rposition(ends_a_town).map(|last| at + 1 + last) {
            tokens[at].kind = Some("TownStart");
            tokens[at + 1..=last].iter_mut().for_each(|token| token.kind = Some("TownPart"));
            at = last + 1;
        } else {
            tokens[at].kind = match (first.class, known(first)) {
                (Class::Latin, Some(Known::Town)) => Some("Town"),
                (Class::Latin, Some(Known::Proper)) if first.case == "Aa" => Some("Proper"),
                (Class::Latin, None) if first.case == "AA" && first.bytes.len() > 3 && first.group != "rare" => {
                    Some("Shouted")
                }
                _ => first.kind,
            };
            at += 1;
        }
    }
}

fn mark_links(line: &Line, tokens: &mut [Token]) {
    let (mut from, mut first) = (0, 0);
    for (index, (words, target)) in line.links.iter().enumerate() {
        let Some(start) = line.text[from..].find(words.as_str()).map(|at| from + at) else { continue };
        (from, first) = (start + words.len(), if line.links[first].1 == *target { first } else { index });
        let own =
            tokens.partition_point(|it| it.bytes.start < start)..tokens.partition_point(|it| it.bytes.start < from);
        tokens[own].iter_mut().for_each(|token| token.link = Some(first));
    }
}

/// The run of Chinese at `start`, cut into the fewest words. Those about hiring count for less than others.
fn chinese_words(text: &str, start: usize, listed: &Starts) -> Vec<Word> {
    let run = &text[start..];
    let run = &run[..run.find(|c| !is_han(c)).unwrap_or(run.len())];
    let points: Vec<usize> = run.char_indices().map(|(at, _)| start + at).chain([start + run.len()]).collect();
    // From each point: the cost of the best cut of the rest, and its first word.
    let mut best: Vec<(u32, Word)> = vec![(0, (0, Class::Han, None)); points.len()];
    for from in (0..points.len() - 1).rev() {
        let looked_up = points[from + 1..].iter().take(LONGEST_WORD).enumerate().filter_map(|(extra, &end)| {
            let word = &text[points[from]..end];
            match lexicon::class_of(word) {
                Some(class) => Some((if extra == 0 { 9 } else { 8 }, (end, class, None))),
                None if extra == 0 => Some((13, (end, Class::Han, None))),
                None if word.ends_with(['县', '市']) && lexicon::known_as(word).is_some() => {
                    Some((8, (end, Class::Han, Some("county"))))
                }
                None => lexicon::group_of(word).filter(|_| extra < 4).map(|group| (12, (end, Class::Han, Some(group)))),
            }
        });
        let from_lists = listed.get(&points[from]).map(|word| (if word.2 == Some("doubtful") { 9 } else { 7 }, *word));
        let cuts = looked_up
            .chain(from_lists)
            .filter_map(|(cost, word)| Some((cost + best[points.binary_search(&word.0).ok()?].0, word)));
        best[from] = cuts.min_by_key(|(cost, _)| *cost).unwrap_or(best[from]);
    }
    let next =
        |(end, ..): &Word| points.binary_search(end).ok().filter(|at| at + 1 < points.len()).map(|at| best[at].1);
    std::iter::successors(Some(best[0].1), next).collect()
}

fn other_word(text: &str, start: usize, listed: &Starts) -> Word {
    let word = latin_word(&text[start..]);
    let (end, class) = (start + word.len(), class_of(word));
    let is_unknown = matches!(class, Class::Latin | Class::Number | Class::Mark);
    let is_better = |other: &Word| other.0 <= text.len() && (other.0 > end || (other.0 == end && is_unknown));
    listed.get(&start).copied().filter(is_better).unwrap_or((end, class, None))
}

/// A word with the marks that belong to it (`C++`, `Node.js`, `we're`, `co-op`), or else one mark.
fn latin_word(text: &str) -> &str {
    let is_letter = |c: char| c.is_alphanumeric() && !is_han(c);
    let mut chars = text.char_indices().peekable();
    let (mut end, mut last) = (0, ' ');
    while let Some((at, c)) = chars.next() {
        let next = chars.peek().map_or(' ', |(_, next)| *next);
        let is_possessive = matches!(c, '\'' | '’') && pattern!("^.s(?:$|[^a-z])").is_match(&text[at..]);
        let belongs = is_letter(c)
            || (matches!(c, '\'' | '’' | '.' | '&') && is_letter(last) && is_letter(next) && !is_possessive)
            || (c == '-' && next.is_alphabetic() && lexicon::class_of(hyphenated(text, at)).is_some())
            || (matches!(c, '+' | '#') && matches!(&text[..at], "c" | "c+" | "f"))
            || (at == 0 && text.starts_with(".net"));
        if !belongs {
            break;
        }
        (end, last) = (at + c.len_utf8(), c);
    }
    &text[..if end == 0 { text.ceil_char_boundary(1) } else { end }]
}

fn hyphenated(text: &str, hyphen: usize) -> &str {
    let rest = &text[hyphen + 1..];
    &text[..hyphen + 1 + rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len())]
}

fn class_of(word: &str) -> Class {
    let singular = || lexicon::class_of(word.strip_suffix('s').filter(|stem| stem.len() > 2)?);
    let contracted = || match word.split_once(['\'', '’'])? {
        (_, "t") => Some(Class::Negation),
        (stem, _) => lexicon::class_of(stem).filter(|class| *class == Class::Pronoun),
    };
    lexicon::class_of(word).or_else(singular).or_else(contracted).unwrap_or(if word.contains(char::is_alphabetic) {
        Class::Latin
    } else if has_digit(word) {
        Class::Number
    } else {
        Class::Mark
    })
}

fn ranges<T>(found: impl IntoIterator<Item = Found<T>>, class: Class) -> impl Iterator<Item = (Range<usize>, Class)> {
    found.into_iter().map(move |found| (found.range, class))
}

/// Links, amounts and dates, which exact code reads whole. Of two that overlap, the first found stays.
fn exact_values(line: &Line, cleaner: Cleaner<'_>) -> Starts {
    let text = &line.text;
    let mut found: Vec<_> =
        ranges(find_emails(text), Class::Email).chain(ranges(find_urls(text), Class::Url)).collect();
    if has_digit(text) {
        found.extend(ranges(find_classes(text), Class::Cohort));
        found.extend(ranges(find_dates(text, cleaner.today), Class::Date));
    }
    // 五千至七千 has no digit.
    if has_digit(text) || line.label == Some(Label::Field(Field::SalaryText)) {
        found.extend(ranges(cleaner.dictionaries.find_salaries(text), Class::Money));
    }
    let mut starts = Starts::new();
    for (bytes, class) in found {
        if !bytes.is_empty() && starts.range(..bytes.end).next_back().is_none_or(|(_, (end, ..))| *end <= bytes.start) {
            starts.insert(bytes.start, (bytes.end, class, Some(class.name())));
        }
    }
    starts
}

/// The longest word of the dictionaries that begins at each point.
fn listed_words(line: &Line, cleaner: Cleaner<'_>) -> Starts {
    let (text, lists) = (&line.lower, cleaner.dictionaries);
    let places = lists.places_in(&line.text).into_iter().map(|Found { range, value }| {
        let kind = match value.place.kind() {
            _ if value.is_ambiguous => "doubtful",
            PlaceKind::Area => "area",
            PlaceKind::Country => "country",
            PlaceKind::Province => "province",
            PlaceKind::City => "city",
            PlaceKind::Town => "town",
            PlaceKind::District => "district",
        };
        (range, Class::Place, Some(kind))
    });
    let words = ranges(lists.rounds.find(text), Class::Round)
        .chain(ranges(lists.degrees.find(text), Class::Degree))
        .chain(ranges(lists.workplaces.find(text), Class::Workplace))
        .chain(ranges(lists.employment_types.find(text), Class::Terms))
        .chain(ranges(lists.closed.find(text), Class::Closed));
    let mut starts = Starts::new();
    for (bytes, class, group) in words.map(|(bytes, class)| (bytes, class, None)).chain(places) {
        if starts.get(&bytes.start).is_none_or(|(end, ..)| *end < bytes.end) {
            starts.insert(bytes.start, (bytes.end, class, group));
        }
    }
    starts
}
