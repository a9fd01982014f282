//! Whether the work is done on site, from home or both.

use super::mention::{Mention, words_of};
use crate::extract::prose::names::Names;
use crate::extract::prose::text::{Span, Text};
use crate::job::text::pattern;
use crate::job::{Choice, Workplace};

pub fn find<'t>(text: &'t Text<'_>, _: &Names) -> Vec<Mention<'t>> {
    let mut words = words_of(text, &text.cleaner.dictionaries.workplaces);
    let splits: Vec<Span> = (0..text.lines.len()).filter_map(|line| split_week(text, line)).collect();
    words.retain(|(span, workplace)| {
        *workplace == Workplace::Hybrid
            || splits.binary_search_by_key(&text.line_at(span.start), |split| text.line_at(split.start)).is_err()
    });
    words.extend(splits.into_iter().map(|split| (split, Workplace::Hybrid)));
    words.sort_by_key(|(span, _)| span.start);
    for (_, workplace) in words.iter_mut().filter(|(span, it)| *it == Workplace::Remote && is_answered_no(text, span)) {
        *workplace = Workplace::Onsite;
    }
    let mut kinds: Vec<&str> = words.iter().map(|(_, workplace)| workplace.variant().name).collect();
    kinds.sort_unstable();
    kinds.dedup();
    let mentions = words.into_iter().map(|(span, workplace)| {
        let name = workplace.variant().name;
        Mention::new(text, span.clone(), name, |facts| {
            // However a split week is put, it counts as the word.
            let says = if workplace == Workplace::Hybrid && span.len() > 2 { name } else { text.lower(&span) };
            facts.both("says", says, text.case(span.start));
            kinds.iter().for_each(|other| facts.both("beside", name, other));
        })
    });
    mentions.collect()
}

/// 是否远程：否
fn is_answered_no(text: &Text<'_>, question: &Span) -> bool {
    let mut rest = (question.end..text.tokens.len()).map(|at| (at, text.word(at)));
    rest.next().is_some_and(|(_, mark)| matches!(mark, ":" | "：" | "?" | "？"))
        && rest.next().is_some_and(|(at, answer)| matches!(answer, "no" | "否") && at + 1 == text.row_of(at).end)
}

/// `3 days a week in the office` is neither on site nor remote, unless that is all the work there is.
fn split_week(text: &Text<'_>, line: usize) -> Option<Span> {
    let split = pattern!(
        r"(?-u:\b)(?:[1-4]|one|two|three|four)[ -]days?(?: a week| per week|/week|/wk)? (?:of |working |work )?",
        r"(?:(?:in|at|from)[ -](?:the |our )?(?:[a-z]+ )?office|on[ -]?site|(?:at|from) home|remote|wfh)",
        r"|(?:office|on[ -]?site|from home|remote(?:ly)?|wfh)(?: for| up to| at least)? \(?(?:[1-4]|one|two|three|four)(?:-[2-4])? days?(?: a | per |/)w",
        "|周(?:可|至少)?[1-4一两二三四]天可?(?:远程|居家|在家)|每周可?(?:远程|居家|在家)(?:办公)?[1-4一两二三四]天",
    );
    let says_otherwise = pattern!("fully|100%|part[ -]time|no remote|(?:per|a) (?:month|quarter|year)|全远程|兼职");
    let words = &text.lines[line].lower;
    split.find(words).filter(|_| !says_otherwise.is_match(words)).map(|split| text.span_at(line, &split.range()))
}
