//! What a line's size and width are measured against.

use crate::source::ocr::statistics::median;
use crate::source::ocr::{Line, Scan};

#[derive(Clone, Copy)]
pub struct Page {
    pub width: f32,
    /// The size of most of its letters.
    em: f32,
}

impl Page {
    pub fn of(sheet: &Scan) -> Self {
        let letters = sheet.lines.iter().flat_map(|line| std::iter::repeat_n(line.em(), line.text.len().div_ceil(4)));
        Self { width: sheet.width, em: median(letters).unwrap_or(f32::MAX) }
    }

    /// The level of heading that a line's size makes it. OCR measures to about a tenth.
    pub fn level_of(self, line: &Line) -> Option<usize> {
        match line.em() / self.em {
            1.9.. => Some(1),
            1.25.. => Some(2),
            _ => None,
        }
    }
}
