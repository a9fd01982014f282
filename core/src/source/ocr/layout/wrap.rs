//! Tells a line that wrapped from one that its writer ended.

use super::labels::Labels;
use super::links::ends_in_address;
use super::rows::rows;
use crate::job::text::pattern;
use crate::lang::is_han;
use crate::source::ocr::Line;

/// A bullet, a number or a label.
fn starts_afresh(text: &str) -> bool {
    let start = pattern!(
        r"^([•·●○■□☐◆◇▪►▶★☆✓√※*#【\[①-⑳]|[-–] ?[^0-9]|[(（]?[0-9一二三四五六七八九十]{1,2}([、)）]|[.．][^0-9])",
        "|[^，。；、,;:：/]{1,8}：|[^，。；、,;:：/]{1,20}:([^/0-9]|$))",
    );
    start.is_match(text)
}

/// Whether `next` goes on where `line` ran out of room. `margin` is how far right its column's text can reach.
pub fn continues(line: &Line, next: &Line, margin: f32) -> bool {
    let em = line.em().max(next.em());
    let (indent, gap) = ((next.rect.left - line.rect.left) / em, (next.rect.top - line.rect.bottom) / em);
    let (Some(last), Some(first)) = (line.text.chars().last(), next.text.chars().next()) else { return false };
    let is_prose = |line: &Line| line.text.contains(['，', '。', '、', '；', ',', ';']);
    let most_gap = if is_prose(line) && is_prose(next) { 1.4 } else { 1.1 };
    let is_near = gap < most_gap && line.em().min(next.em()) > 0.7 * em && line.rect.overlap_x(next.rect) > 0.0;
    if !is_near || "。！？；：!?;:…".contains(last) || starts_afresh(&next.text) {
        return false;
    }
    if "，、,（(".contains(last) {
        return true;
    }
    let is_centred = (line.rect.mid_x() - next.rect.mid_x()).abs() < 0.4 * em && indent.abs() > 0.4;
    let hangs = indent > 0.0 && indent < 7.0 && starts_afresh(&line.text);
    let is_aligned = !is_centred && (hangs || (-3.2..0.6).contains(&indent));
    if line.rect.width() > 9.0 * em && (is_aligned || is_centred) && is_mid_sentence(&line.text, &next.text) {
        return true;
    }
    // The longest of some short lines reaches the margin too, being what sets it.
    let (may_be_an_item, longest_item) = match is_han(last) {
        true => (!is_prose(line) && !is_prose(next), 16.0),
        false => (last.is_alphanumeric() && first.is_ascii_uppercase() && !ends_in_address(&line.text), 20.0),
    };
    if may_be_an_item && line.rect.width() < longest_item * em && next.text.chars().count() > 3 {
        return false;
    }
    let word = next.text.chars().take_while(char::is_ascii_graphic).count();
    let needed = (0.55 * word as f32).max(1.0) + 1.1;
    let is_full = line.rect.right + needed * em > margin && line.rect.width() > 9.0 * em;
    // The longest line of a list fills its column too, but ends as its neighbours do.
    let ends_an_item = |text: &str| text.ends_with(['师', '员', '生', '岗', '理', '监', '）', ')', 'K', 'k']);
    let is_list = (ends_an_item(&line.text) && ends_an_item(&next.text)) || next.text.contains('|');
    let is_whole = match ends_in_address(&line.text) {
        true => !goes_on_an_address(&next.text),
        false => (last == '.' && !first.is_lowercase()) || is_heading(line, next, margin),
    };
    is_aligned && is_full && !is_list && !is_whole
}

/// In English, a line ends in a word that cannot end one, or the next begins with a small letter.
fn is_mid_sentence(line: &str, next: &str) -> bool {
    let is_cased = line.contains(|c: char| c.is_ascii_uppercase()) || line.contains(". ");
    pattern!(" (?:an?|the|and|or|of|in|at|with|our|your|&)$").is_match(line)
        || (is_cased && pattern!("[a-z]$").is_match(line) && pattern!("^[a-z]+(?:[,.!]? |[.!]$)").is_match(next))
}

/// Whether two lines in large type are one headline. It is broken where it looks best, and set closer than a list is.
pub fn is_one_headline(line: &Line, next: &Line, labels: Labels<'_>) -> bool {
    let em = line.em().max(next.em());
    let shift = (next.rect.left - line.rect.left).abs().min((next.rect.mid_x() - line.rect.mid_x()).abs());
    let gap = (next.rect.top - line.rect.bottom) / em;
    let ends_a_title = |line: &Line| (labels.ends_in_a_role)(&line.text);
    let is_a_value = |line: &Line| labels.has_a_sum(&line.text) || line.text.contains([':', '：', '@']);
    let case = |line: &Line| {
        (line.text.contains(char::is_lowercase), pattern!(" [a-z]{4}").is_match(&line.text) && ends_a_title(next))
    };
    if shift > 0.4 * em || gap > 0.75 || line.em().min(next.em()) < 0.76 * em || is_a_value(line) || is_a_value(next) {
        return false;
    }
    // These begin nothing.
    if pattern!("^(?:[(（][^0-9].*[)）]|(?:股份)?有限(?:责任)?公司|(?i-u:limited|ltd\\.?|inc\\.?))$")
        .is_match(&next.text)
    {
        return true;
    }
    let is_whole = ends_a_title(line)
        || line.text.contains(" - ")
        || line.text.ends_with(['。', '！', '？', '.', '!', '?', ')', '）']);
    let finishes_a_title = ends_a_title(next) && next.text.is_ascii();
    let is_set_as_one = match finishes_a_title {
        true => !next.text.contains(' ') || (gap < 0.6 && line.is_as_large_as(next)),
        false => gap < 0.45 && line.is_as_large_as(next),
    };
    is_set_as_one && !is_whole && case(line) == case(next) && !starts_afresh(&next.text)
}

/// In English, a short line in capitals under a full one begins something new.
fn is_heading(line: &Line, next: &Line, margin: f32) -> bool {
    let capitalised = |text: &str| text.starts_with(|c: char| c.is_ascii_uppercase());
    let ends_in_capital = line.text.rsplit(' ').next().is_some_and(capitalised);
    line.text.is_ascii() && capitalised(&next.text) && !ends_in_capital && next.rect.right < margin - 8.0 * next.em()
}

fn goes_on_an_address(text: &str) -> bool {
    let word = text.split(|c: char| !c.is_ascii_graphic()).next().unwrap_or_default();
    let is_prose = word.chars().all(|c| c.is_ascii_alphabetic()) && (word.len() < text.len() || is_title_case(word));
    !word.is_empty() && !is_prose && !word.starts_with("http") && !word.contains('@')
}

fn is_title_case(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_uppercase()) && word.chars().skip(1).all(|c| c.is_ascii_lowercase())
}

/// Joins a wrapped line to the text before it, with a space only between Latin words.
pub fn append(text: &mut String, next: &str) {
    let word = text.rsplit(|c: char| !c.is_ascii_graphic()).next().unwrap_or_default();
    let within_address = (ends_in_address(text) && goes_on_an_address(next))
        || (word.contains('@') && (word.ends_with(['@', '.']) || !word.contains('.') || next.starts_with('.')))
        || next.starts_with('@');
    let within_figure = word.ends_with(|c: char| c.is_ascii_digit()) && next.starts_with(|c: char| !c.is_alphabetic());
    let between_words = !word.is_empty() && !word.ends_with(['-', '/']) && next.starts_with(|c: char| c.is_ascii());
    if between_words && !within_address && !within_figure {
        text.push(' ');
    }
    text.push_str(next);
}

/// The text of a table cell that is `width` wide. A line that leaves room to spare was ended on purpose.
pub fn cell_text(lines: Vec<Line>, width: f32) -> String {
    let rows = rows(lines);
    let span = |row: &[Line]| super::rows::bounds(row).width();
    let widest = rows.iter().map(|row| span(row)).fold(0.0, f32::max);
    let mut text = String::new();
    for (i, row) in rows.iter().enumerate() {
        let words = row.iter().map(|line| &*line.text).collect::<Vec<_>>().join(" ");
        let Some(above) = i.checked_sub(1).map(|i| &rows[i]) else {
            text = words;
            continue;
        };
        let em = above[0].em();
        let has_room = span(above) < (widest - 1.6 * em).max(width - 3.5 * em);
        // Headers such as 招聘人数 are broken by hand into pairs of characters.
        let is_header = text.chars().count() <= 2 && words.chars().count() <= 2 && width < 6.0 * em;
        let is_latin = !words.starts_with(is_han) && !text.ends_with(is_han);
        if starts_afresh(&words) || (has_room && !is_header && !is_latin) {
            text.push('\n');
            text.push_str(&words);
        } else {
            append(&mut text, &words);
        }
    }
    text
}
