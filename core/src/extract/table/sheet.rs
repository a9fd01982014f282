//! Cuts a grid into sheets, each a header with the rows under it.

use serde::{Deserialize, Serialize};

use super::header;
use super::look::Profile;
use crate::document::{Cell, Row};
use crate::job::Cleaner;
use crate::job::text::{key, one_line};

/// How far down a header is looked for.
const HEADER_DEPTH: usize = 50;
/// How far down a column is sampled.
const PROFILE_DEPTH: usize = 1000;

#[derive(Debug, Default)]
pub struct Sheet {
    /// One for each column. Empty for a column with no header.
    pub headers: Vec<String>,
    /// The titles and notes above the header.
    pub preamble: Vec<String>,
    pub lines: Vec<Line>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Line {
    pub row: Row,
    /// Each cell's name in the source, where the table had to be rearranged.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub addresses: Vec<String>,
}

impl Line {
    pub fn cell(&self, column: usize) -> Option<&Cell> {
        self.row.cells.get(column).filter(|cell| !cell.is_blank())
    }

    pub fn address(&self, column: usize) -> String {
        self.addresses.get(column).cloned().unwrap_or_else(|| address(column, self.row.number))
    }

    /// The column and text of the only cell, which may be merged across the row.
    pub fn lone_cell(&self) -> Option<(usize, &Cell)> {
        let mut filled = self.row.cells.iter().enumerate().filter(|(_, cell)| !cell.is_blank());
        let first = filled.next()?;
        filled.all(|(_, cell)| cell.merged && cell.text == first.1.text).then_some(first)
    }
}

impl From<Row> for Line {
    fn from(row: Row) -> Self {
        Self { row, addresses: Vec::new() }
    }
}

/// 0 → `A`, 26 → `AA`.
pub fn letter(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.to_string() } else { format!("{}{last}", letter(column / 26 - 1)) }
}

pub fn address(column: usize, row: u32) -> String {
    format!("{}{row}", letter(column))
}

/// A row's own cells on one line, with their links. What is struck is left out.
pub fn joined(row: &Row) -> String {
    let cells = row.own_cells().filter(|cell| !cell.struck);
    cells.map(with_links).collect::<Vec<_>>().join(" ")
}

/// `[words](url)`, as prose writes a link.
pub fn with_links(cell: &Cell) -> String {
    let mut links = cell.links.iter().filter(|link| !cell.text.contains(link.trim_start_matches("mailto:")));
    let first = links.next().map_or_else(
        || cell.text.clone(),
        |link| if cell.text.is_empty() { link.clone() } else { format!("[{}]({link})", cell.text) },
    );
    links.fold(first, |text, link| format!("{text} {link}"))
}

impl Sheet {
    pub fn profiles(&self, cleaner: Cleaner<'_>) -> Vec<Profile> {
        let is_data = |line: &&Line| self.headers.len() == 1 || line.lone_cell().is_none();
        let lines = || self.lines.iter().take(PROFILE_DEPTH).filter(is_data);
        (0..self.headers.len())
            .map(|column| Profile::of(lines().filter_map(|line| line.cell(column)), cleaner))
            .collect()
    }

    pub fn is_header(&self, row: &Row) -> bool {
        let same = |(cell, header): &(&Cell, &String)| {
            !header.is_empty() && cell.text.len() < 200 && key(&cell.text) == key(header)
        };
        // Most rows fail at their first two cells.
        let mut pairs = row.cells.iter().zip(&self.headers).filter(|(cell, _)| !cell.text.is_empty()).peekable();
        pairs.peek().is_some() && pairs.all(|pair| same(&pair) || pair.1.starts_with(&format!("{}(", pair.0.text)))
    }
}

/// A new sheet starts wherever a different header does.
pub fn split(rows: Vec<Row>, cleaner: Cleaner<'_>) -> Vec<Sheet> {
    let words = cleaner.dictionaries;
    let first = first_header(&rows, cleaner);
    let mut sheets = vec![Sheet::default()];
    let mut rows = rows.into_iter().enumerate().peekable();
    while let Some((index, row)) = rows.next() {
        let Some(sheet) = sheets.last_mut() else { break };
        let is_first = Some(index) == first;
        let is_later =
            first.is_some_and(|first| index > first) && header::is_known(&row, words) && !sheet.is_header(&row);
        if !is_first && !is_later {
            sheet.lines.push(row.into());
            continue;
        }
        let mut headers: Vec<_> = row.cells.iter().map(|cell| cell.text.clone()).collect();
        if let Some(upper) = sheet.lines.last().filter(|upper| is_first && is_group_row(upper, &row)) {
            let upper: Vec<_> = upper.row.cells.iter().map(|cell| cell.text.clone()).collect();
            headers = header::combine(&upper, &row, words);
        }
        for _ in 0..2 {
            if let Some((_, lower)) = rows.next_if(|(_, lower)| header::continues(&row, lower, cleaner)) {
                headers = header::combine(&headers, &lower, words);
            }
        }
        let titles = if is_first {
            0
        } else {
            sheet.lines.iter().rposition(|line| line.lone_cell().is_none()).map_or(0, |last| last + 1)
        };
        let preamble = sheet.lines.drain(titles..).map(|line| joined(&line.row)).collect();
        sheets.push(Sheet { headers, preamble, lines: Vec::new() });
    }
    sheets.retain(|sheet| !sheet.lines.is_empty());
    for sheet in &mut sheets {
        let used = |line: &Line| line.row.cells.iter().rposition(|cell| !cell.is_blank()).map_or(0, |last| last + 1);
        let named = sheet.headers.iter().rposition(|header| !header.is_empty()).map_or(0, |last| last + 1);
        sheet.headers.resize(sheet.lines.iter().map(used).fold(named, usize::max), String::new());
        sheet.headers.iter_mut().for_each(|header| *header = one_line(header));
    }
    sheets
}

fn first_header(rows: &[Row], cleaner: Cleaner<'_>) -> Option<usize> {
    let top = &rows[..rows.len().min(HEADER_DEPTH)];
    // A header may span several columns, but a title is a single cell.
    let width = |row: &Row| {
        let own = row.own_cells().count();
        if own > 3 { row.cells.iter().filter(|cell| !cell.is_blank()).count() } else { own }
    };
    let widest = top.iter().map(width).max()?;
    let known = top.iter().position(|row| header::is_known(row, cleaner.dictionaries));
    let first_wide = top.iter().position(|row| width(row) * 3 >= widest * 2 && width(row) >= widest.min(2))?;
    let plausible = Some(first_wide).filter(|&index| header::is_plausible(&top[index], cleaner));
    // An unknown header with rows of its own comes before a known one further down.
    match (plausible, known) {
        (Some(plausible), Some(known)) if known > plausible + 3 && widest > 2 => Some(plausible),
        _ => known.or(plausible),
    }
}

/// Whether the line above a header names some of its columns, or groups of them.
fn is_group_row(upper: &Line, header: &Row) -> bool {
    let is_gap = |column: usize| header.cells.get(column).is_none_or(|cell| cell.is_blank() || cell.merged);
    upper.lone_cell().is_none()
        && (0..upper.row.cells.len()).any(|column| upper.cell(column).is_some() && is_gap(column))
}
