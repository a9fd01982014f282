//! What the engine sees in one picture, before any sense is made of it.

use super::statistics::median;
use crate::job::Region;
use crate::source::image::Rect;

#[derive(Clone, Debug, Default)]
pub struct Scan {
    pub width: f32,
    pub height: f32,
    /// From the top down.
    pub lines: Vec<Line>,
    pub rulings: Rulings,
    /// The picture holds more lines than are read.
    pub truncated: bool,
}

/// Words that stand together on one line.
#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    pub confidence: f32,
    /// Where it stands on the page, with any slant taken out. Its height is the size of the letters.
    pub rect: Rect,
    /// Where it is in the picture.
    pub region: Region,
}

/// Long straight edges.
#[derive(Clone, Debug, Default)]
pub struct Rulings {
    pub across: Vec<Rect>,
    pub down: Vec<Rect>,
}

impl Scan {
    /// The usual size of its letters, in pixels.
    pub fn em(&self) -> Option<f32> {
        median(self.lines.iter().map(Line::em))
    }
}

impl Line {
    pub fn em(&self) -> f32 {
        self.rect.height()
    }

    /// As far as OCR can measure.
    pub fn is_as_large_as(&self, other: &Self) -> bool {
        self.em().min(other.em()) > 0.84 * self.em().max(other.em())
    }
}
