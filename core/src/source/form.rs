//! Small tables of labels and values, which describe the same job as the text around them.

use crate::document::{Block, Cell, Document, Row};
use crate::job::text::{pattern, without_brackets};
use crate::job::{Dictionaries, Field};

const MOST_ROWS: usize = 24;
/// In bytes.
const LONGEST_LABEL: usize = 32;

pub struct Form {
    /// Written `label: value`.
    pub lines: String,
    fields: Vec<Field>,
    /// One label to a row, or labels that end in colons.
    pub is_plainly_one: bool,
}

impl Form {
    pub fn of(rows: &[Row]) -> Option<Self> {
        let is_a_label = |cell: &Cell| {
            let words = without_brackets(&cell.text);
            (1..=LONGEST_LABEL).contains(&words.len()) && !words.contains(char::is_numeric)
        };
        let mut form = Self { lines: String::new(), fields: Vec::new(), is_plainly_one: true };
        for row in Some(rows).filter(|rows| rows.len() <= MOST_ROWS)? {
            let own: Vec<_> = row.cells.iter().filter(|cell| !cell.merged).collect();
            if let Some(labels) =
                own.iter().map(|cell| own_label(cell).filter(|_| cell.links.is_empty())).collect::<Option<Vec<_>>>()
            {
                form.fields.extend(labels.into_iter().filter_map(|label| Dictionaries::built_in().field_named(label)));
                own.iter().for_each(|cell| form.lines.extend([&cell.text, "\n"]));
                continue;
            }
            for pair in own.chunks(2).filter(|pair| !pair.iter().all(|cell| cell.is_blank())) {
                match pair {
                    // A header beside a header is the top of an ordinary table.
                    [label, value] if field(label).is_some() && field(value).is_some() => return None,
                    [label, value] if is_a_label(label) => {
                        let name = name_of(label);
                        form.is_plainly_one &= own.len() == 2 || label.text.ends_with([':', '：']);
                        form.fields.extend(field(label));
                        form.lines += &match value.links.first() {
                            Some(link) => format!("{name}: [{}]({link})\n", value.text),
                            None => format!("{name}: {}\n", value.text),
                        };
                    }
                    [passage] if own.len() == 1 => form.lines.extend([&passage.text, "\n"]),
                    _ => return None,
                }
            }
        }
        Some(form)
    }

    pub fn has_known_labels(&self) -> bool {
        self.fields.len() >= 2
    }

    /// Its job is named above it.
    pub fn is_untitled(&self) -> bool {
        self.fields.len() >= 3 && !self.fields.contains(&Field::Titles)
    }
}

/// Without its colon or its translation.
fn name_of(label: &Cell) -> &str {
    let translated = pattern!("^([一-鿿]{2,})\\s*[A-Z][A-Za-z. ]{3,}$").captures(&label.text);
    translated.map_or(label.text.trim_end_matches([':', '：']), |parts| parts.extract::<1>().1[0])
}

pub fn field(label: &Cell) -> Option<Field> {
    Dictionaries::built_in().field_named(name_of(label))
}

/// Of a cell that holds its value too: `Grade: 7`.
fn own_label(cell: &Cell) -> Option<&str> {
    let (label, value) = cell.text.split_once([':', '：'])?;
    (label.len() <= LONGEST_LABEL && !value.trim().is_empty() && !label.contains(char::is_numeric)).then_some(label)
}

/// Makes a document's forms part of its text, unless they name their own jobs and are most of it.
pub fn join_to_text(mut document: Document) -> Document {
    let form = |block: &Block| if let Block::Table(table) = block { Form::of(&table.rows) } else { None };
    let forms: Vec<_> = document.blocks.iter().map(|block| form(block).filter(Form::has_known_labels)).collect();
    let text: usize = document.blocks.iter().map(|it| if let Block::Text(text) = it { text.len() } else { 0 }).sum();
    let is_mostly_text = text > forms.iter().flatten().map(|form| form.lines.len()).sum();
    for (block, form) in document.blocks.iter_mut().zip(forms) {
        if let Some(form) = form.filter(|form| is_mostly_text || form.is_untitled()) {
            *block = Block::Text(form.lines);
        }
    }
    document
}
