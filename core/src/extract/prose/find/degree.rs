//! Degrees, of which the lowest that is accepted is wanted.

use super::mention::{Mention, words_of};
use crate::extract::prose::lexicon::Class;
use crate::extract::prose::names::Names;
use crate::extract::prose::score::yes;
use crate::extract::prose::text::{Span, Text};
use crate::job::{Choice, Education};

const CLAUSE_ENDS: [&str; 9] = ["$", "，", "。", "；", "（", ",", ".", ";", "("];

pub fn find<'t>(text: &'t Text<'_>, names: &Names) -> Vec<Mention<'t>> {
    let mut words = words_of(text, &text.cleaner.dictionaries.degrees);
    // "A degree in economics" is a first degree.
    let plain = (0..text.tokens.len()).filter(|at| matches!(text.word(*at), "degree" | "985" | "211"));
    words.extend(plain.map(|at| (at..at + 1, Education::Bachelor)));
    words.sort_by_key(|(span, _)| span.start);
    // In 研究生、本科或大专 and `Diploma or Bachelor's`, the lowest is accepted.
    let is_outdone = |index: usize| {
        let (own, degree) = &words[index];
        let near = &words[index.saturating_sub(1)..(index + 2).min(words.len())];
        let names_a_level =
            |(other, lower): &&(Span, Education)| *lower != Education::Any && text.lower(other) != "degree";
        near.iter().filter(names_a_level).any(|(other, lower)| lower < degree && are_choices(text, own, other))
    };
    let words: Vec<_> = (0..words.len()).filter(|index| !is_outdone(*index)).map(|at| words[at].clone()).collect();
    let mentions = words.iter().enumerate().map(|(index, (span, degree))| {
        Mention::new(text, span.clone(), degree.variant().name, |facts| {
            let near = &words[index.saturating_sub(4)..(index + 5).min(words.len())];
            let lower = near.iter().filter(|(_, other)| other < degree && *other != Education::Any);
            let on_its_line = lower.clone().any(|(other, _)| text.line_at(other.start) == text.line_at(span.start));
            facts.both("has-a-lower", yes(lower.count() > 0), yes(on_its_line));
            facts.weighted(["is-part-of", "title", ""], 2.0 * names.titles.support(span));
            let mut clause = text.trailing(span).take(10).take_while(|(word, _)| !CLAUSE_ENDS.contains(word));
            facts.weighted(["is-only-wished", yes(clause.any(|(_, kind)| kind == Class::Wish.name())), ""], 2.5);
            facts.both("says", text.lower(span), text.case(span.start));
            facts.both("degree", degree.variant().name, text.language);
        })
    });
    mentions.collect()
}

fn are_choices(text: &Text<'_>, one: &Span, other: &Span) -> bool {
    let between = one.end.min(other.end)..one.start.max(other.start);
    let joins = |at: usize| matches!(text.word(at), "or" | "或" | "/" | "、");
    let is_filler = |at: usize| matches!(text.word(at), "a" | "'" | "’" | "s" | "degree" | "学历" | "生");
    between.len() <= 4 && between.clone().any(joins) && between.clone().all(|at| joins(at) || is_filler(at))
}
