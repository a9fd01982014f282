//! The lines of a page as text, in reading order.

use super::columns::{Column, columns};
use super::labels::Labels;
use super::page::Page;
use super::paragraph::Paragraph;
use super::rows::bounds;
use super::{cards, wrap};
use crate::job::text::pattern;
use crate::source::heading::could_be_a_heading;
use crate::source::ocr::Line;
use crate::source::ocr::statistics::median;

pub fn text(lines: Vec<Line>, page: Page, labels: Labels<'_>) -> String {
    let paragraphs = columns(lines, labels).iter().flat_map(|column| paragraphs(column, page, labels)).collect();
    let (mut text, mut is_announced) = (String::new(), false);
    for Paragraph { pieces, is_apart, level } in cards::label(paragraphs) {
        let words = join(&pieces, labels);
        text.push_str(if is_apart { "\n\n" } else { "\n" });
        // A value in large type still belongs to the label above it.
        if let Some(level) = level.filter(|_| could_be_a_heading(&words) && !is_announced) {
            text.extend(std::iter::repeat_n('#', level).chain([' ']));
        }
        text.push_str(&words);
        is_announced = labels.is_label(&words) && level.is_none();
    }
    text.trim_start().to_owned()
}

fn paragraphs(column: &Column, page: Page, labels: Labels<'_>) -> Vec<Paragraph> {
    let gap = |pair: &[Vec<Line>]| bounds(&pair[1]).top - bounds(&pair[0]).bottom;
    let usual_gap = median(column.rows.windows(2).map(gap)).unwrap_or(0.0);
    let mut paragraphs: Vec<Paragraph> = Vec::new();
    for (i, row) in column.rows.iter().enumerate() {
        let goes_on = |above: &Line, line: &Line| match page.level_of(above) {
            Some(_) if wrap::is_one_headline(above, line, labels) => true,
            _ => !labels.is_label(&line.text) && wrap::continues(above, line, margin(column, i - 1, page.width)),
        };
        if let (Some(above), [line]) = (i.checked_sub(1).and_then(|i| column.rows[i].last()), &row[..])
            && goes_on(above, line)
            && let Some(text) = paragraphs.last_mut().and_then(|paragraph| paragraph.pieces.last_mut())
        {
            wrap::append(text, &line.text);
            continue;
        }
        let em = row[0].em();
        let is_apart = i == 0 || gap(&column.rows[i - 1..=i]) > (usual_gap + 0.7 * em).min(2.5 * em);
        paragraphs.push(Paragraph { pieces: pieces(row, labels), is_apart, level: page.level_of(&row[0]) });
    }
    paragraphs
}

/// Labels are spread out to line up with longer ones: `岗　　位`, `Salary    : 5000`.
fn pieces(row: &[Line], labels: Labels<'_>) -> Vec<String> {
    let mut pieces: Vec<String> = Vec::new();
    for Line { text, .. } in row {
        let is_spread = |last: &str| {
            let whole = [last, text].concat();
            pattern!("^[一-鿿]{2}$").is_match(&whole) && labels.is_label(&whole)
        };
        match pieces.last_mut() {
            Some(last) if text.starts_with([':', '：']) || is_spread(last) => last.push_str(text),
            _ => pieces.push(text.clone()),
        }
    }
    pieces
}

/// How far right the text around a row can reach.
fn margin(column: &Column, row: usize, page_width: f32) -> f32 {
    let rect = bounds(&column.rows[row]);
    let near = column.rows.iter().take(row + 9).skip(row.saturating_sub(8)).map(bounds);
    // A poster's lines are centred and never wrap. A full line in a chat's bubble is centred too, by chance.
    let is_centred = (rect.mid_x() / page_width - 0.5).abs() < 0.015;
    let is_ragged = near.clone().any(|other| {
        (other.left - rect.left).abs() < 0.4 * rect.height() && (other.right - rect.right).abs() > rect.height()
    });
    if is_centred && !is_ragged && rect.width() < (0.62 * page_width).min(22.0 * rect.height()) {
        return f32::MAX;
    }
    let rights: Vec<f32> =
        near.filter(|other| (other.left - rect.left).abs() < 3.0 * rect.height()).map(|other| other.right).collect();
    let furthest = rights.iter().copied().fold(rect.right, f32::max);
    let reaching = rights.iter().filter(|right| furthest - **right < rect.height()).count();
    let is_wide = furthest - rect.left > 22.0 * rect.height();
    // Otherwise the longest line is only the longest, and says nothing of the room it had.
    if column.is_narrow || furthest > 0.72 * page_width || (is_wide && reaching >= 2) { furthest } else { page_width }
}

fn join(pieces: &[String], labels: Labels<'_>) -> String {
    let mut text = pieces.first().cloned().unwrap_or_default();
    for (i, pair) in pieces.windows(2).enumerate() {
        let (before, piece) = (&pair[0], &pair[1]);
        let is_labelled = |piece: &str| piece.contains('：') || piece.contains(": ");
        let begins_a_pair = labels.is_label(piece) && i + 2 < pieces.len();
        text.push_str(match (labels.is_label(before), labels.is_label(piece)) {
            (true, false) if before.ends_with([':', '：']) => " ",
            (true, false) if !is_labelled(piece) => "：",
            (false, _) if begins_a_pair || is_labelled(piece) => "\n",
            _ => " | ",
        });
        text.push_str(piece);
    }
    text
}
