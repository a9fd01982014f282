//! Text that stands side by side is either one row (a label and its value, a title and its pay) or separate columns
//! (cards, a sidebar).

use std::ops::Range;

use super::labels::Labels;
use super::rows::{bounds, rows};
use crate::source::ocr::Line;
use crate::source::ocr::statistics::median;

/// Rows that are read straight down.
pub struct Column {
    pub rows: Vec<Vec<Line>>,
    /// It has another beside it, so its text wraps well before the edge of the page.
    pub is_narrow: bool,
}

/// In reading order.
pub fn columns(lines: Vec<Line>, labels: Labels<'_>) -> Vec<Column> {
    let mut columns = Vec::new();
    split(lines, 0, labels, &mut columns);
    columns
}

fn split(lines: Vec<Line>, depth: u8, labels: Labels<'_>, columns: &mut Vec<Column>) {
    let mut rest = rows(lines);
    let mut plain = 0;
    while plain < rest.len() {
        let Some((count, gutter)) = side_by_side(&rest[plain..], labels).filter(|_| depth < 8) else {
            plain += 1;
            continue;
        };
        columns.push(Column { rows: rest.drain(..plain).collect(), is_narrow: depth > 0 });
        let (left, right) = rest.drain(..count).flatten().partition(|line| line.rect.mid_x() < gutter);
        split(left, depth + 1, labels, columns);
        split(right, depth + 1, labels, columns);
        plain = 0;
    }
    columns.push(Column { rows: rest, is_narrow: depth > 0 });
}

/// If the first rows are separate columns: how many rows, and where the first gutter is.
fn side_by_side(rows: &[Vec<Line>], labels: Labels<'_>) -> Option<(usize, f32)> {
    rows[0].windows(2).find_map(|pair| {
        let mut gutter = pair[0].rect.right..pair[1].rect.left;
        let mut count = 1;
        while let Some(row) = rows.get(count) {
            let (above, here) = (bounds(&rows[count - 1]), bounds(row));
            let narrowed = row.iter().fold(gutter.clone(), narrow);
            let em = above.height().min(here.height());
            if narrowed.end - narrowed.start < em || here.top - above.bottom > 2.6 * em {
                break;
            }
            (gutter, count) = (narrowed, count + 1);
        }
        let gutter = gutter.start.midpoint(gutter.end);
        are_columns(&rows[..count], gutter, labels).then_some((count, gutter))
    })
}

/// The wider part of the gutter that a line leaves free.
fn narrow(gutter: Range<f32>, line: &Line) -> Range<f32> {
    let (before, after) = (gutter.start..line.rect.left.min(gutter.end), line.rect.right.max(gutter.start)..gutter.end);
    if before.end - before.start > after.end - after.start { before } else { after }
}

fn are_columns(rows: &[Vec<Line>], gutter: f32, labels: Labels<'_>) -> bool {
    let sides = rows.iter().map(|row| row.split_at(row.partition_point(|line| line.rect.mid_x() < gutter)));
    let sides: Vec<(&[Line], &[Line])> = sides.collect();
    let left: Vec<&Line> = sides.iter().filter_map(|(left, _)| left.last()).collect();
    let right: Vec<&Line> = sides.iter().filter_map(|(_, right)| right.first()).collect();
    let pairs: Vec<(&Line, &Line)> = sides.iter().filter_map(|(left, right)| left.last().zip(right.first())).collect();
    if left.len() < 2 || right.len() < 2 {
        return false;
    }
    let is_label = |line: &Line| labels.is_label(&line.text);
    if 2 * pairs.iter().filter(|(left, right)| is_label(left) && !is_label(right)).count() > pairs.len() {
        return false;
    }
    let usual_width = |side: &[&Line]| median(side.iter().map(|line| line.rect.width() / line.em())).unwrap_or(0.0);
    // A list of jobs sets each one's pay at the far edge.
    let sums = |side: &[&Line]| side.iter().filter(|line| labels.has_a_sum(&line.text)).count();
    if sums(&left) == 0 && sums(&right) >= 2 && usual_width(&right) < 9.0 {
        return false;
    }
    let is_prose = usual_width(&left) > 11.0 && usual_width(&right) > 11.0;
    let has_a_sidebar = usual_width(&left) > 20.0 && right.len() >= 3;
    let stacked_labels = sides.iter().filter(|(_, right)| matches!(right, [line] if is_label(line))).count();
    let level = pairs.iter().filter(|(a, b)| (a.rect.mid_y() - b.rect.mid_y()).abs() < 0.3 * a.em().max(b.em()));
    let is_staggered = 3 * level.count() < 2 * left.len().min(right.len()) && usual_width(&left) > 6.0;
    // Cards repeat one pattern across and change downwards; the rows of a list do the opposite.
    let alike: Vec<_> = pairs.iter().filter(|(left, right)| look_alike(left, right)).collect();
    let changes = |(left, right): &&(&Line, &Line)| {
        !look_alike(left, alike[0].0) && !look_alike(right, alike[0].1) || is_smaller(left, right, alike[0])
    };
    let are_cards = 3 * alike.len() >= 2 * pairs.len() && alike.iter().any(changes);
    is_prose || has_a_sidebar || stacked_labels >= 2 || is_staggered || are_cards || are_set_alike(&pairs)
}

/// Both sides change their size together, from a title to its details or from a caption to its value.
fn are_set_alike(pairs: &[(&Line, &Line)]) -> bool {
    let differ = |one: &(&Line, &Line), other: &(&Line, &Line)| {
        is_smaller(one.0, one.1, other) || is_smaller(other.0, other.1, one)
    };
    pairs.iter().all(|(left, right)| left.is_as_large_as(right)) && pairs.iter().any(|pair| differ(pair, &pairs[0]))
}

fn look_alike(a: &Line, b: &Line) -> bool {
    let looks = |line: &Line| (line.text.contains(|c: char| c.is_ascii_digit()), line.text.contains([':', '：']));
    looks(a) == looks(b) && a.em().min(b.em()) > 0.75 * a.em().max(b.em())
}

fn is_smaller(left: &Line, right: &Line, heads: &(&Line, &Line)) -> bool {
    left.em() + right.em() < 0.86 * (heads.0.em() + heads.1.em())
}
