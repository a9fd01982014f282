//! Proposes every short run of words as a possible title, company or place, with how it looks and what is beside it.

use std::ops::Range;

use super::lexicon::Class;
use super::score::{Ballot, Candidate, Facts, Run, about, few, yes};
use super::text::{Span, Text, first_two};
use crate::job::text::before;

const MOST_TOKENS: usize = 16;
const NO_NAME_BEGINS: [&str; 7] = ["的", "等", "一支", "一家", "一个", "对于", "then"];

pub fn ballot<'t>(text: &'t Text<'_>, lines: Range<usize>) -> Ballot<'t> {
    let mut ballot = Ballot::default();
    for line in lines {
        let tokens = text.value_of(line);
        let spans: Vec<Span> = tokens.clone().flat_map(|start| phrases_from(text, start, tokens.end)).collect();
        if spans.is_empty() {
            continue;
        }
        let of_line = ballot.note(|facts| describe_line(text, line, facts));
        // Noted in a row, so that the facts of any run of tokens are a run too.
        let part = |at: usize| {
            if at > tokens.start {
                describe_joint(text, at, &mut ballot.facts);
            }
            ballot.note(|facts| describe_part(text, at, facts))
        };
        let inside: Vec<Run> = tokens.clone().map(part).collect();
        let (mut starts, mut ends) = (vec![None; tokens.len()], vec![None; tokens.len()]);
        for span in spans {
            let (first, last) = (span.start - tokens.start, span.end - 1 - tokens.start);
            let start = starts[first].get_or_insert_with(|| ballot.note(|facts| describe_start(text, &span, facts)));
            let end = ends[last].get_or_insert_with(|| ballot.note(|facts| describe_end(text, &span, facts)));
            let whole = ballot.note(|facts| describe_whole(text, &span, &tokens, facts));
            let runs =
                [of_line.clone(), Run::clone(start), inside[first].start..inside[last].end, Run::clone(end), whole];
            ballot.candidates.push(Candidate { span, runs });
        }
    }
    ballot
}

/// The runs from `start` that cross no clause's end, join no two links, close their brackets, and end in a word.
fn phrases_from(text: &Text<'_>, start: usize, limit: usize) -> Vec<Span> {
    let is_glue = |at: usize| {
        matches!(text.class(at), Class::Particle | Class::Pronoun | Class::Joint | Class::Negation)
            && text.case(at) == "aa"
    };
    let is_value = |at: usize| matches!(text.class(at), Class::Email | Class::Money | Class::Date | Class::Cohort);
    let is_contracted = text.class(start) == Class::Pronoun && text.word(start).contains(['\'', '’']);
    let is_no_start = is_glue(start) || is_contracted || continues_a_word(text, start);
    if text.class(start) == Class::Mark || is_no_start || NO_NAME_BEGINS.contains(&text.word(start)) {
        return Vec::new();
    }
    let (mut spans, mut depth, mut stands_out, mut small_words, mut particles) = (Vec::new(), 0, false, 0, 0);
    let mut has_a_link = false;
    for at in (start..limit).take(MOST_TOKENS) {
        let word = text.word(at);
        // Booking.com may be a name.
        let is_address = text.class(at) == Class::Url && (text.lower(&(at..at + 1)).contains('/') || at > start);
        let follows_initial = at > start && text.case(at - 1) != "aa" && text.lower(&(at - 1..at)).len() <= 4;
        match word {
            _ if is_value(at) || is_address => break,
            _ if at > start && (text.has_wide_gap_before(at) || (has_a_link && text.opens_a_link(at))) => break,
            "(" | "（" => depth += 1,
            ")" | "）" if depth == 0 => break,
            ")" | "）" => depth -= 1,
            "。" | "！" | "!" | "？" | "?" | "|" | "【" | "】" | "[" | "]" | "#" => break,
            "is" | "are" | "was" | "has" | "have" | "隶属" | "隶属于" => break,
            // 电气、仪表工程师 is one title.
            "、" if at - start <= 2 && text.has(start..at, Class::Trade) && !text.has(start..at, Class::Role) => {}
            "，" | "；" | ";" | "：" | ":" | "、" if depth == 0 => break,
            "," if depth == 0 && !text.lower(&(at - 1..at)).is_ascii() && text.language == "zh" => break,
            "." if !follows_initial => break,
            _ => {}
        }
        has_a_link |= text.tokens[at].link.is_some();
        let is_job_word = matches!(text.class(at), Class::Role | Class::Trade | Class::Place | Class::Employer);
        let is_small = text.case(at) == "aa" && text.language == "en";
        small_words += usize::from(is_small && depth == 0);
        // Short lines are often typed with no capitals.
        stands_out |= is_job_word || (text.class(at) != Class::Mark && (!is_small || text.lines.len() <= 3));
        particles += usize::from(
            depth == 0
                && text.case(at) == "-"
                && matches!(text.class(at), Class::Particle | Class::Pronoun | Class::Duty),
        );
        if small_words > 5 || particles > 2 {
            break;
        }
        let can_end = match text.class(at) {
            Class::Mark => matches!(word, ")" | "）") || (word == "." && text.class(at - 1) == Class::Organisation),
            // Berlin-based.
            Class::Place | Class::Employer => true,
            _ if at + 2 < limit && text.word(at + 1) == "-" && continues_a_word(text, at + 2) => false,
            _ => !is_glue(at),
        };
        if depth == 0 && can_end && stands_out && word != "的" {
            spans.push(start..at + 1);
        }
    }
    spans
}

/// The second half of `Co-ordinator`, `Post-Doctoral` or `Children's`.
fn continues_a_word(text: &Text<'_>, at: usize) -> bool {
    let is_joined = at >= text.row_of(at).start + 2 && !text.has_space_before(at) && !text.has_space_before(at - 1);
    is_joined
        && text.language == "en"
        && matches!(text.word(at - 1), "-" | "'" | "’")
        && text.case(at - 2) != "-"
        && (text.case(at) == "aa" || matches!(text.word(at - 2), "co" | "post" | "pre" | "non" | "e" | "vice"))
}

fn describe_line<'t>(text: &'t Text<'_>, at: usize, facts: &mut Facts<'t>) {
    text.describe_line(at, facts);
    facts.both("lines", about(text.lines.len()), text.language);
}

fn describe_part<'t>(text: &'t Text<'_>, at: usize, facts: &mut Facts<'t>) {
    facts.is("has-word", text.word(at));
    facts.both("has-kind", text.kind(at), text.case(at));
    facts.is("has-group", text.group(at));
    facts.both("has-family", text.family(at), text.case(at));
}

/// A token and the one before it, which count for a phrase that has both.
fn describe_joint<'t>(text: &'t Text<'_>, at: usize, facts: &mut Facts<'t>) {
    facts.both(if text.has_space_before(at) { "has-spaced" } else { "has-joined" }, text.kind(at - 1), text.kind(at));
}

fn describe_start<'t>(text: &'t Text<'_>, span: &Span, facts: &mut Facts<'t>) {
    let at = span.start;
    let (word, kind, line) = (text.word(at), text.kind(at), text.line_at(at));
    let [(word_before, kind_before), (earlier_word, earlier_kind)] = first_two(text.leading(span));
    let gap = if text.has_space_before(at) { "space" } else { "joined" };
    facts.is("first-word", word);
    facts.both("first-kind", kind, text.case(at));
    facts.is("first-group", text.group(at));
    facts.is("word-before", word_before);
    facts.both("words-before", earlier_word, word_before);
    facts.both("kinds-before", earlier_kind, kind_before);
    facts.both("starts-after", kind_before, kind);
    facts.both("gap-before", kind_before, gap);
    if word_before != "^" {
        facts.both("cases-at-start", text.case(at - 1), text.case(at));
        facts.both("start-gap", gap, if word.is_ascii() { text.language } else { "han" });
        facts.is("group-before", text.group(at - 1));
        facts.both("family-before", text.family(at - 1), gap);
    } else if let Some(above) = line.checked_sub(1) {
        let row = &text.spans[above];
        facts.both("under-label", text.lines[above].label_name(), yes(text.value_of(above).is_empty()));
        facts.both("under-line", text.kind(row.end - 1), about(row.len()));
        facts.is("under-word", text.word(row.end - 1));
    }
    for (word, kind) in text.leading(span).take(5).skip(1).take_while(|(word, _)| *word != "^") {
        facts.weighted(["near-before", word, ""], 0.5);
        facts.weighted(["near-before", "a", kind], 0.5);
    }
}

fn describe_end<'t>(text: &'t Text<'_>, span: &Span, facts: &mut Facts<'t>) {
    let at = span.end - 1;
    let (word, kind, line) = (text.word(at), text.kind(at), text.line_at(at));
    let [(word_after, kind_after), (later_word, later_kind)] = first_two(text.trailing(span));
    facts.is("last-word", word);
    facts.both("last-kind", kind, text.case(at));
    facts.is("last-sign", before(word, word.len(), if word.is_ascii() { 3 } else { 1 }));
    facts.is("last-group", text.group(at));
    facts.both("last-family", text.family(at), text.case(at));
    facts.is("word-after", word_after);
    facts.both("words-after", word_after, later_word);
    facts.both("kinds-after", kind_after, later_kind);
    facts.both("ends-before", kind, kind_after);
    if word_after != "$" {
        let gap = if text.has_space_before(at + 1) { "space" } else { "joined" };
        facts.both("gap-after", kind_after, gap);
        facts.both("cases-at-end", text.case(at), text.case(at + 1));
        facts.both("end-gap", gap, if word.is_ascii() { text.language } else { "han" });
        facts.is("group-after", text.group(at + 1));
        facts.both("family-after", text.family(at + 1), gap);
    } else if let Some(row) = text.spans.get(line + 1) {
        facts.is("over-label", text.lines[line + 1].label_name());
        facts.both("over-line", text.kind(row.start), about(row.len()));
        facts.is("over-word", text.word(row.start));
    }
    for (word, kind) in text.trailing(span).take(4).skip(1).take_while(|(word, _)| *word != "$") {
        facts.weighted(["near-after", word, ""], 0.5);
        facts.weighted(["near-after", "a", kind], 0.5);
    }
}

fn describe_whole<'t>(text: &'t Text<'_>, span: &Span, value: &Span, facts: &mut Facts<'t>) {
    let (line, last) = (text.line_of(span.start), span.end - 1);
    let words = text.lower(span);
    let is_latin = words.is_ascii();
    let fills = match (span.start == value.start, span.end == value.end) {
        (true, true) => "all",
        (true, false) => "start",
        (false, true) => "end",
        (false, false) => "middle",
    };
    // What ends a phrase on each side: the line, a mark, a space, or nothing.
    let edge = |outer: Option<usize>, gap_before: usize| match outer {
        None => "line",
        Some(at) if text.class(at) == Class::Mark => text.word(at),
        Some(_) if text.has_space_before(gap_before) => {
            if is_latin {
                "word"
            } else {
                "space"
            }
        }
        Some(_) => "joined",
    };
    let left = edge(span.start.checked_sub(1).filter(|at| *at >= value.start), span.start);
    let right = edge(Some(span.end).filter(|at| *at < value.end), span.end);
    let has = |class: Class| text.has(span.clone(), class);
    let core = [Class::Role, Class::Organisation, Class::Employer, Class::Trade, Class::Sector, Class::Place];
    let core = core.into_iter().find(|class| has(*class)).map_or("-", Class::name);
    let size = if is_latin { about(span.len()) } else { about(words.chars().count()) };
    facts.both("size", size, if is_latin { "words" } else { "signs" });
    facts.both("edges", left, right);
    // Everyday words alone seldom make an employer's name.
    let unusual = few(text.tokens[span.clone()].iter().filter(|token| token.is_unusual()).count());
    facts.both("unusual-words", unusual, text.kind(last));
    facts.both("unusual-words-of", unusual, few(span.len()));
    facts.both("unusual-words-in", unusual, fills);
    facts.both("core", core, fills);
    facts.both("core-after", core, text.leading(span).next().unwrap_or_default().1);
    facts.both("core-before", core, text.trailing(span).next().unwrap_or_default().1);
    facts.both("fills-label", fills, line.label.or(line.section).map_or("-", |label| label.name()));
    facts.both("fills-form", fills, line.form());
    if line.heading.is_some() && fills == "all" && text.line_at(span.start) > 0 {
        facts.weighted(["is-in-the-first-line", yes(text.lines[0].lower.contains(words)), ""], 2.0);
    }
    facts.both("fills-line", fills, about(text.line_at(span.start)));
    facts.both("ends", text.kind(span.start), if span.len() > 1 { text.kind(last) } else { "alone" });
    if span.len() > 1 {
        facts.both("last-kinds", text.kind(last - 1), text.kind(last));
        facts.both("first-kinds", text.kind(span.start), text.kind(span.start + 1));
        facts.flag("spaced-han", !is_latin && words.contains(' '));
        let roles = span.clone().filter(|at| text.class(*at) == Class::Role).count();
        facts.flag("two-roles", roles > 1);
        // What follows the word that could have ended the name.
        if let Some(at) = (span.start..last).find(|at| matches!(text.class(*at), Class::Role | Class::Organisation)) {
            facts.both("goes-past", text.word(at), text.kind(at + 1));
            facts.both(if roles > 1 { "goes-on-to-a-role" } else { "goes-on" }, text.kind(at), text.word(at + 1));
        }
        if text.class(last) == Class::Mark {
            let open = span.clone().rfind(|at| matches!(text.word(*at), "(" | "（")).unwrap_or(last);
            facts.both("in-brackets", text.kind((open + 1).min(last)), text.kind(open.max(span.start + 1) - 1));
        }
    }
}
