//! What the network is told of each token and each line.

use std::ops::Range;

use jobdrop_nets::tagger::{Cue, Passage};
use rustc_hash::FxHashMap;

use super::lexicon::Class;
use super::score::{Fact, Facts, about, few, yes};
use super::text::{HEADLINE, Span, Text};
use crate::job::text::before;

/// The fact that names a token's own word.
pub const WORD: &str = "word";
const MOST_ADDRESSES: usize = 12;
/// A line has more facts than a token, and they count for less.
const OF_A_LINE: f32 = 0.5;

/// Some lines of a text. A fact that `vector` does not know is left out.
pub fn passage(text: &Text<'_>, lines: Range<usize>, mut vector: impl FnMut(&Fact<'_>) -> Option<u32>) -> Passage {
    let tokens = text.tokens_of(&lines);
    let (repeats, mut passage, mut facts) =
        (Repeats::among(text, tokens.clone()), Passage::default(), Facts::default());
    let mut note = |facts: &mut Facts<'_>, at: usize, share: f32, cues: &mut Vec<Cue>| {
        let cue = |fact: Fact<'_>| Some(Cue { at: at as u32, vector: vector(&fact)?, amount: fact.amount * share });
        cues.extend(facts.0.drain(..).filter_map(cue));
    };
    for (number, line) in lines.enumerate() {
        text.describe_line(line, &mut facts);
        note(&mut facts, number, OF_A_LINE, &mut passage.of_lines);
        let value = text.value_of(line);
        for at in text.spans[line].clone() {
            describe(text, at, &value, &mut facts);
            repeats.describe(text, at, &mut facts);
            note(&mut facts, at - tokens.start, 1.0, &mut passage.of_tokens);
            passage.lines.push(number as u32);
        }
    }
    Passage { spellings: repeats.of_tokens, ..passage }
}

fn describe<'t>(text: &'t Text<'_>, at: usize, value: &Span, facts: &mut Facts<'t>) {
    let (token, row, spelling) = (&text.tokens[at], text.row_of(at), text.lower(&(at..at + 1)));
    let is_a_word = token.class != Class::Mark && token.stand_in.is_none();
    facts.is(if is_a_word { WORD } else { "token" }, text.word(at));
    facts.both("kind", text.kind(at), token.case);
    facts.is("group", token.group);
    let gap = |before: usize| match before {
        _ if before == row.start || before == row.end => "line",
        _ if text.has_space_before(before) => "space",
        _ => "joined",
    };
    facts.both(if spelling.is_ascii() { "latin-between" } else { "between" }, gap(at), gap(at + 1));
    let setting = match token.link {
        _ if at < value.start => "label",
        Some(_) => "link",
        None => "value",
    };
    facts.both("position", about(at - row.start), setting);
    if token.class != Class::Mark {
        facts.is("ending", before(spelling, spelling.len(), if spelling.is_ascii() { 3 } else { 1 }));
        if !spelling.is_ascii() {
            facts.is("signs", about(spelling.chars().count().min(5)));
        }
    }
}

/// A name recurs whole, keeps its capitals, and may be spelled in an address.
struct Repeats {
    first_token: usize,
    /// The number of each token's spelling.
    of_tokens: Vec<u32>,
    spellings: Vec<Spelling>,
    /// How often one spelling follows another on a line.
    pairs: FxHashMap<[u32; 2], usize>,
}

struct Spelling {
    first: usize,
    times: usize,
    is_ever_small: bool,
    is_in_an_address: bool,
}

impl Repeats {
    fn among(text: &Text<'_>, tokens: Span) -> Self {
        let is_an_address = |at: &usize| matches!(text.class(*at), Class::Url | Class::Email);
        let addresses = tokens.clone().filter(is_an_address).take(MOST_ADDRESSES);
        let addresses: String = addresses.map(|at| text.lower(&(at..at + 1))).collect();
        let mut numbers = FxHashMap::with_capacity_and_hasher(tokens.len(), Default::default());
        let mut pairs = FxHashMap::with_capacity_and_hasher(tokens.len(), Default::default());
        let (mut of_tokens, mut spellings) = (Vec::new(), Vec::new());
        for at in tokens.clone() {
            let word = text.lower(&(at..at + 1));
            let number = *numbers.entry(word).or_insert_with(|| {
                let is_in_an_address =
                    word.len() >= 3 && word.is_ascii() && !is_an_address(&at) && addresses.contains(word);
                spellings.push(Spelling { first: at, times: 0, is_ever_small: false, is_in_an_address });
                spellings.len() as u32 - 1
            });
            spellings[number as usize].times += 1;
            spellings[number as usize].is_ever_small |= text.case(at) == "aa";
            if let Some(&last) = of_tokens.last().filter(|_| at > text.row_of(at).start) {
                *pairs.entry([last, number]).or_default() += 1;
            }
            of_tokens.push(number);
        }
        Self { first_token: tokens.start, of_tokens, spellings, pairs }
    }

    fn describe(&self, text: &Text<'_>, at: usize, facts: &mut Facts<'_>) {
        if text.class(at) == Class::Mark {
            return;
        }
        let number = |at: usize| self.of_tokens[at - self.first_token];
        let (own, row) = (&self.spellings[number(at) as usize], text.row_of(at));
        let small = if text.case(at) == "Aa" { yes(own.is_ever_small) } else { "-" };
        facts.both(if own.first == at { "first-of" } else { "later-of" }, few(own.times - 1), small);
        facts.flag("echoes-the-headline", text.line_at(own.first) < HEADLINE.min(text.line_at(at)));
        facts.flag("is-in-an-address", own.is_in_an_address);
        if own.times > 1 {
            let bond = |second: usize| match second {
                _ if second == row.start || second == row.end => "line",
                _ => match self.pairs[&[number(second - 1), number(second)]] {
                    1 => "once",
                    times if times < own.times => "often",
                    _ => "always",
                },
            };
            facts.both("bonds", bond(at), bond(at + 1));
        }
    }
}
