//! Makes text and tables of the lines that OCR found: joins an album's overlapping screenshots, drops what belongs to
//! the app rather than the posting, finds tables, and puts the rest in reading order, with its wrapped lines mended
//! and its large ones as Markdown headings.

mod album;
mod cards;
mod chat;
mod columns;
mod flow;
mod found;
mod furniture;
mod grid;
mod labels;
mod links;
mod page;
mod paragraph;
mod rows;
mod spelling;
#[cfg(test)]
mod tests;
mod unruled;
mod wrap;

use self::found::Found;
pub use self::labels::Labels;
use self::page::Page;
use super::{Line, Scan};
use crate::document::{Block, Row, Table};

/// What pictures say.
#[derive(Debug, Default)]
pub struct Reading {
    /// In order. Each may be a posting of its own: a picture, a run of overlapping screenshots, a chat message.
    pub parts: Vec<Vec<Block>>,
    /// The beginnings of addresses that were cut off, and are left out of the parts.
    pub clipped: Vec<String>,
}

/// Takes the pictures of one submission, in order.
pub fn arrange(mut scans: Vec<Scan>, labels: Labels<'_>) -> Reading {
    for scan in &mut scans {
        furniture::remove(scan);
        links::mend(scan);
        spelling::mend(scan);
    }
    let mut parts = Vec::new();
    for sheet in album::stitch(scans) {
        match chat::messages(&sheet) {
            Some(messages) => {
                parts.extend(messages.into_iter().map(|lines| blocks(Scan { lines, ..sheet.clone() }, labels)));
            }
            None => parts.push(blocks(sheet, labels)),
        }
    }
    continue_tables(&mut parts, labels);
    parts.retain(|blocks| !blocks.is_empty());
    let clipped = links::take_clipped(parts.iter_mut().flatten());
    Reading { parts, clipped }
}

fn blocks(mut sheet: Scan, labels: Labels<'_>) -> Vec<Block> {
    let page = Page::of(&sheet);
    let mut tables = grid::take(&mut sheet, labels);
    tables.extend(unruled::take(&mut sheet, labels));
    tables.sort_by(|a, b| a.rect.top.total_cmp(&b.rect.top));
    let mut blocks = Vec::new();
    let mut lines = sheet.lines;
    for Found { rect, cells } in tables {
        let above = lines.extract_if(.., |line| line.rect.mid_y() < rect.top).collect();
        blocks.extend(prose(above, page, labels));
        let rows = cells.into_iter().zip(1..).map(|(cells, number)| Row { number, cells }).collect();
        blocks.push(Block::Table(Table { rows, ..Table::default() }));
    }
    blocks.extend(prose(lines, page, labels));
    blocks
}

fn prose(lines: Vec<Line>, page: Page, labels: Labels<'_>) -> Option<Block> {
    let text = flow::text(lines, page, labels);
    (!text.is_empty()).then_some(Block::Text(text))
}

/// A table that goes on in the next screenshot has no header there.
fn continue_tables(parts: &mut [Vec<Block>], labels: Labels<'_>) {
    let columns = |table: &Table| table.rows.first().map(|row| row.cells.len());
    let mut open: Option<&mut Table> = None;
    for blocks in parts {
        if let Some(earlier) = &mut open
            && let Some(Block::Table(table)) = blocks.first_mut()
            && columns(table) == columns(earlier)
            && !table.rows.iter().any(|row| labels.is_header(row.cells.iter().map(|cell| &*cell.text)))
        {
            let numbers = earlier.rows.len() as u32 + 1..;
            earlier.rows.extend(table.rows.drain(..).zip(numbers).map(|(row, number)| Row { number, ..row }));
            blocks.remove(0);
        }
        match blocks.last_mut() {
            Some(Block::Table(table)) => open = Some(table),
            Some(_) => open = None,
            None => {}
        }
    }
}
