//! Tables whose labels run down the first column, with one job in each further column or in each block of rows.

use super::sheet::{Line, Sheet, address, joined};
use crate::document::{Cell, Row};
use crate::job::{Dictionaries, Field};

/// People lay out only a few jobs this way, and turning a table takes room for every label in every job.
const MOST_CELLS: usize = 40_000;
const MOST_LABELS: usize = 80;

pub fn read(rows: &[Row], words: &Dictionaries) -> Option<Sheet> {
    if rows.iter().map(|row| row.cells.len()).sum::<usize>() > MOST_CELLS {
        return None;
    }
    let own = |row: &'_ Row| row.own_cells().count();
    let left = rows.iter().filter_map(|row| row.cells.iter().position(|cell| !cell.is_blank())).min()?;
    let label = |row: &Row, column: usize| {
        row.cells.get(column).filter(|cell| cell.text.len() < 60).and_then(|cell| words.field_named(&cell.text))
    };
    let wide = || rows.iter().filter(|row| own(row) > 1).take(200);
    let has_headers = |row: &Row, count: usize| (left..left + count).all(|column| label(row, column).is_some());
    let mut fields: Vec<Field> = wide().filter_map(|row| label(row, left)).collect();
    let labelled = fields.len();
    fields.sort_unstable();
    fields.dedup();
    if fields.len() < 2
        || labelled * if fields.contains(&Field::Titles) { 3 } else { 2 } < wide().count()
        || wide().next().is_some_and(|row| has_headers(row, 2))
        || wide().any(|row| has_headers(row, 3))
    {
        return None;
    }

    // A form puts several labels on a row: 单位 | … | 地点 | ….
    let is_form = wide().any(|row| {
        (left + 2..row.cells.len()).any(|column| {
            label(row, column).is_some() && row.cells.get(column + 1).is_some_and(|value| !value.is_blank())
        })
    });
    let mut turned = Turned::default();
    for row in rows {
        if own(row) < 2 && label(row, left).is_none() {
            turned.sheet.preamble.push(joined(row));
            continue;
        }
        let mut cells = row
            .cells
            .iter()
            .enumerate()
            .skip(left)
            .filter(|(column, cell)| !cell.merged || (!is_form && own(row) > 2) || *column == left);
        while let Some((_, label)) = cells.next() {
            let values = cells.by_ref().take(if is_form { 1 } else { usize::MAX });
            turned.add(&label.text, values.map(|(column, cell)| (address(column, row.number), cell)), row.number);
        }
    }
    turned.sheet.lines.retain(|line| !line.row.cells.iter().all(Cell::is_blank));
    Some(turned.sheet)
}

#[derive(Default)]
struct Turned {
    sheet: Sheet,
    /// The first line of the block of rows being read, and the labels seen in it.
    block: usize,
    seen: Vec<usize>,
}

impl Turned {
    fn add<'a>(&mut self, label: &str, values: impl Iterator<Item = (String, &'a Cell)>, number: u32) {
        let Sheet { headers, lines, .. } = &mut self.sheet;
        let label = label.trim_end_matches([':', '：', ' ']);
        // Past that many, the labels are data, and share the last column.
        let column = headers.iter().position(|header| header == label).unwrap_or(headers.len().min(MOST_LABELS));
        if column == headers.len() {
            headers.push(label.to_owned());
        }
        // The first label again starts the next job; any other continues its value.
        if self.seen.first() == Some(&column) && self.seen.iter().any(|&other| other != column) {
            (self.block, self.seen) = (lines.len(), Vec::new());
        }
        if !self.seen.contains(&column) {
            self.seen.push(column);
        }
        for (index, (address, value)) in values.enumerate() {
            if lines.len() <= self.block + index {
                lines.push(Line::from(Row { number, cells: Vec::new() }));
            }
            let Line { row, addresses } = &mut lines[self.block + index];
            row.cells.resize(row.cells.len().max(column + 1), Cell::default());
            addresses.resize(row.cells.len(), String::new());
            let cell = &mut row.cells[column];
            if cell.is_blank() {
                (*cell, addresses[column]) = (Cell { merged: false, ..value.clone() }, address);
            } else {
                cell.text.extend(["\n", &value.text]);
            }
        }
    }
}
