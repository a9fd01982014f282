//! In Word and PDF a table may be only a frame: around a page's columns, or around a form with a list of posts in it.

use super::form::{Form, field};
use crate::document::{Block, Cell, Document, Row, Table};
use crate::job::Field;

/// How far down a form its list of posts is looked for.
const HEADER_DEPTH: usize = 24;

/// Leaves as tables only the lists.
pub fn remove(mut document: Document) -> Document {
    let parts = |block: Block| match block {
        Block::Table(table) if lays_out_a_page(&table) => {
            table.rows.iter().flat_map(Row::own_cells).map(passage).collect()
        }
        Block::Table(table) => around_the_posts(table),
        other => vec![other],
    };
    document.blocks = document.blocks.into_iter().flat_map(parts).collect();
    document
}

fn lays_out_a_page(Table { rows, .. }: &Table) -> bool {
    let holds_passages = |row: &Row| row.own_cells().map(|cell| cell.text.lines().count()).min() >= Some(3);
    rows.len() <= 4
        && rows.first().is_some_and(|top| top.cells.len() <= 3 && holds_passages(top))
        && !rows.iter().flat_map(Row::own_cells).any(|cell| cell.struck)
}

fn passage(cell: &Cell) -> Block {
    let links = cell.links.iter().filter(|link| !cell.text.contains(*link));
    Block::Text(Vec::from_iter([&cell.text].into_iter().chain(links).map(String::as_str)).join("\n"))
}

/// The form's rows above the list, the list, and the form's rows below it.
fn around_the_posts(mut table: Table) -> Vec<Block> {
    let titles = |(at, row): (usize, &Row)| Some((at, column_of_titles(row)?));
    let Some((header, titles)) = table.rows.iter().take(HEADER_DEPTH).enumerate().find_map(titles) else {
        return vec![Block::Table(table)];
    };
    let is_of_the_form = |row: &&Row| {
        let has_no_title = spans(row, titles) && !spans(&table.rows[header], titles);
        let is_labelled =
            row.own_cells().next().and_then(field).is_some() && (0..row.cells.len()).any(|at| spans(row, at));
        row.own_cells().count() > 1 && (has_no_title || is_labelled)
    };
    let end = table.rows.len() - table.rows[header + 1..].iter().rev().take_while(is_of_the_form).count();
    let above = Form::of(&table.rows[..header]).filter(Form::has_known_labels);
    let below = Form::of(&table.rows[end..]).filter(|form| end > header + 1 && !form.lines.is_empty());
    if below.is_some() {
        table.rows.truncate(end);
    }
    if above.is_some() {
        table.rows.drain(..header);
    }
    let text = |form: Option<Form>| form.map(|form| Block::Text(form.lines));
    text(above).into_iter().chain([Block::Table(table)]).chain(text(below)).collect()
}

/// If the row heads a list of posts. Unlike a form's, it has labels side by side.
fn column_of_titles(row: &Row) -> Option<usize> {
    let fields: Vec<_> = row.own_cells().map(field).collect();
    let is_a_header = fields.len() >= 3 && fields.windows(2).any(|pair| !pair.contains(&None));
    row.cells.iter().position(|cell| field(cell) == Some(Field::Titles)).filter(|_| is_a_header)
}

/// Whether the cell in this column reaches into another.
fn spans(row: &Row, column: usize) -> bool {
    let near = row.cells.get(column.saturating_sub(1)..row.cells.len().min(column + 2)).unwrap_or_default();
    near.windows(2).any(|pair| pair[1].merged && pair[1].text == pair[0].text)
}
