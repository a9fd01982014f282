//! The unit of text in reading order.

/// A row with its wrapped lines joined.
pub struct Paragraph {
    pub pieces: Vec<String>,
    /// It stands clear of what comes before.
    pub is_apart: bool,
    /// As a heading, if its type is large.
    pub level: Option<usize>,
}
