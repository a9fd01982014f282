//! Is this a posting?

use std::sync::LazyLock;

use regex::RegexSet;
use rustc_hash::FxHashSet;

use super::lexicon::Class;
use super::lexicon::patterns;
use super::names::Names;
use super::score::{Ballot, Facts, about, band, few, key_of};
use super::text::Text;
use super::weights::{Question, Weights};

/// A posting shows what it is well within this many tokens.
const READ: usize = 600;
const UNSURE_FROM: f32 = 0.2;
/// Cross-validated, this passes over one real posting in seventy.
pub const POSTING_FROM: f32 = 0.6;
const SHORT: usize = 30;
const OPENING_WORDS: usize = 14;
/// A sign's amount. It is large, so that fitting holds back a rare sign less than it does the many lesser facts.
const SIGN: f32 = 6.0;
/// These share a weight, as each of their phrases is rare.
const NEARLY_CERTAIN: [&str; 2] = ["headline_of_another_thing", "no_posting_says"];
const OF_HIRING: [&str; 3] = ["hires", "takes_applications", "describes_work"];

static SIGNS: LazyLock<(Vec<String>, RegexSet)> =
    LazyLock::new(|| patterns(include_str!("../../../data/reader/signs.toml"), |pattern| pattern));

/// How much a text reads like a job posting rather than talk, a résumé or an advert for something else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Talk,
    Unsure,
    Posting,
}

impl Likeness {
    /// From the [`chance`] that a text offers a job.
    pub(super) fn of(chance: f32) -> Self {
        match chance {
            ..UNSURE_FROM => Self::Talk,
            ..POSTING_FROM => Self::Unsure,
            _ => Self::Posting,
        }
    }
}

/// How likely a text is to offer a job. Its words and its signs are weighed apart: a text's own words explain it so well
/// that the signs, which carry over to other authors, would learn little beside them.
pub fn chance(text: &Text<'_>, names: &Names, weights: &Weights) -> f32 {
    let by_words = by_words(text).chance_of_yes(weights.of(Question::Wording));
    let by_signs = by_signs(text, names).chance_of_yes(weights.of(Question::Opening));
    let (yes, no) = ((by_words * by_signs).sqrt(), ((1.0 - by_words) * (1.0 - by_signs)).sqrt());
    yes / (yes + no).max(f32::MIN_POSITIVE)
}

/// Notes each fact once, however often it is met.
fn once_each<'t>(facts: &mut Facts<'t>) -> impl FnMut([&'t str; 3], f32) {
    let mut seen = FxHashSet::default();
    move |words, amount| {
        if seen.insert(key_of(words)) {
            facts.weighted(words, amount);
        }
    }
}

/// The words of a long text count for less.
fn share_of_each(tokens: usize) -> f32 {
    (6.0 / (tokens as f32 + 15.0)).sqrt()
}

pub fn by_words<'t>(text: &'t Text<'_>) -> Ballot<'t> {
    let read = text.tokens.len().min(READ);
    let share = share_of_each(read);
    Ballot::yes_or_no(|facts| {
        facts.both("length", about(text.tokens.len() / 4), text.language);
        if let Some(last) = text.tokens.len().checked_sub(1) {
            facts.weighted(["first-word", text.word(0), ""], 0.5);
            facts.weighted(["last-word", text.word(last), ""], 0.5);
        }
        let mut once = once_each(facts);
        for at in 0..read {
            let (word, last) = (text.word(at), at.checked_sub(1));
            once(["word", word, ""], share);
            once(["words", last.map_or("^", |last| text.word(last)), word], share);
            once(["group", text.group(at), ""], share / 2.0);
            // Talk and one-line postings differ in a word or two, and in other words than long texts do.
            if read < SHORT {
                once(["short-with", word, ""], 0.8);
                once(["short-with", text.kind(at), last.map_or("^", |last| text.kind(last))], 0.6);
            }
            if at < OPENING_WORDS {
                once(["opens-with", word, ""], 0.4);
                once(["opens-with", "a", text.kind(at)], 0.4);
            }
        }
    })
}

pub fn by_signs<'t>(text: &'t Text<'_>, names: &Names) -> Ballot<'t> {
    let tokens = 0..text.tokens.len().min(READ);
    let (is_short, share) = (tokens.len() < SHORT, share_of_each(tokens.len()));
    Ballot::yes_or_no(|facts| {
        facts.both("length", about(text.tokens.len() / 4), text.language);
        facts.weighted(["size", "", ""], (1.0 + tokens.len() as f32).ln() / 4.0);
        facts.chance("offer", names.offer);
        facts.both("offer-beside-title", band(names.offer), band(names.titles.best()));
        facts.chance("title", names.titles.best());
        facts.chance("company", names.companies.best());
        facts.chance("place", names.places.best());
        facts.both("title-and-company", band(names.titles.best()), band(names.companies.best()));
        let mut once = once_each(facts);
        for at in tokens.clone() {
            once(["kind", text.kind(at), ""], 0.4);
            once(["label", text.line_of(at).label_name(), ""], 0.4);
            if at > 0 {
                once(["kinds", text.kind(at - 1), text.kind(at)], share / 2.0);
            }
        }
        let (signs, patterns) = &*SIGNS;
        let mut counts = vec![0; signs.len()];
        let is_a_headline = |sign: usize| signs[sign].starts_with("headline");
        for (at, line) in text.lines.iter().enumerate().take_while(|(at, _)| text.spans[*at].start < READ) {
            for sign in patterns.matches(&line.lower).into_iter().filter(|sign| at == 0 || !is_a_headline(*sign)) {
                counts[sign] += 1;
                if at == 0 {
                    once(["headline-sign", &signs[sign], ""], SIGN);
                }
                if NEARLY_CERTAIN.contains(&signs[sign].as_str()) {
                    once(["is-nearly-certain", "", ""], 4.0 * SIGN);
                }
                once([if at < 2 { "opens-with-sign" } else { "has-sign" }, &signs[sign], ""], SIGN);
            }
        }
        drop(once);
        let is_of_hiring = |(sign, count): &(&String, &usize)| **count > 0 && OF_HIRING.contains(&sign.as_str());
        let of_hiring = few(signs.iter().zip(&counts).filter(is_of_hiring).count());
        facts.weighted(["signs-of-hiring", of_hiring, if is_short { "short" } else { "long" }], 2.0);
        facts.both("signs-of-hiring", of_hiring, band(names.titles.best()));
        for (sign, count) in signs.iter().zip(counts).filter(|(_, count)| *count > 0) {
            facts.weighted(["sign", sign, few(count)], SIGN / 2.0);
            facts.weighted(["sign-in", sign, if is_short { "short" } else { "long" }], SIGN);
        }
        for class in [Class::Seeker, Class::Hiring, Class::Apply, Class::Duty, Class::Wish, Class::Perk, Class::Date] {
            let count = tokens.clone().filter(|at| text.class(*at) == class).count();
            facts.both("count", class.name(), about(count));
            facts.weighted(["density", class.name(), ""], (count as f32).sqrt() * share);
        }
        for (speaker, words) in [("i", ["i", "my", "我", "本人"]), ("we", ["we", "our", "我们", "我司"])] {
            let count = tokens.clone().filter(|at| words.contains(&text.word(*at))).count();
            facts.weighted(["density", speaker, ""], (count as f32).sqrt() * share);
        }
    })
}
