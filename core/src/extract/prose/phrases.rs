//! Proposes every short run of words as a possible title, company or place.

use std::ops::Range;

use super::lexicon::Class;
use super::text::{Span, Text};

const MOST_TOKENS: usize = 16;
const NO_NAME_BEGINS: [&str; 7] = ["的", "等", "一支", "一家", "一个", "对于", "then"];

/// In the order of their starts.
pub fn within(text: &Text<'_>, lines: Range<usize>) -> Vec<Span> {
    let mut spans = Vec::new();
    for value in lines.map(|line| text.value_of(line)) {
        value.clone().for_each(|start| add_from(text, start, value.end, &mut spans));
    }
    spans
}

/// The runs from `start` that cross no clause's end, join no two links, close their brackets, and end in a word.
fn add_from(text: &Text<'_>, start: usize, limit: usize, spans: &mut Vec<Span>) {
    let is_glue = |at: usize| {
        matches!(text.class(at), Class::Particle | Class::Pronoun | Class::Joint | Class::Negation)
            && text.case(at) == "aa"
    };
    let is_value = |at: usize| matches!(text.class(at), Class::Email | Class::Money | Class::Date | Class::Cohort);
    let is_contracted = text.class(start) == Class::Pronoun && text.word(start).contains(['\'', '’']);
    let is_no_start = is_glue(start) || is_contracted || continues_a_word(text, start);
    if text.class(start) == Class::Mark || is_no_start || NO_NAME_BEGINS.contains(&text.word(start)) {
        return;
    }
    let (mut depth, mut stands_out, mut small_words, mut particles) = (0, false, 0, 0);
    let mut has_a_link = false;
    for at in (start..limit).take(MOST_TOKENS) {
        let word = text.word(at);
        // Booking.com may be a name.
        let is_address = text.class(at) == Class::Url && (text.lower(&(at..at + 1)).contains('/') || at > start);
        let follows_initial = at > start && text.case(at - 1) != "aa" && text.lower(&(at - 1..at)).len() <= 5;
        match word {
            _ if is_value(at) || is_address => break,
            _ if at > start && (text.has_wide_gap_before(at) || (has_a_link && text.opens_a_link(at))) => break,
            "(" | "（" => depth += 1,
            ")" | "）" if depth == 0 => break,
            ")" | "）" => depth -= 1,
            "。" | "！" | "!" | "？" | "?" | "|" | "【" | "】" | "「" | "」" | "[" | "]" | "#" => break,
            "·" if text.language == "en" && text.has_space_before(at) => break,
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
            Class::Mark => match word {
                "." => text.class(at - 1) == Class::Organisation || text.word(at - 1).contains('.'),
                _ => matches!(word, ")" | "）"),
            },
            // Berlin-based.
            Class::Place | Class::Employer => true,
            _ if at + 2 < limit && text.word(at + 1) == "-" && continues_a_word(text, at + 2) => false,
            _ => !is_glue(at),
        };
        if depth == 0 && can_end && stands_out && word != "的" {
            spans.push(start..at + 1);
        }
    }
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
