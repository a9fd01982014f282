//! Which words on a page are labels, headers, sums and positions.

use crate::job::{Dictionaries, Field};

/// Tells the names of fields from their values.
#[derive(Clone, Copy)]
pub struct Labels<'a> {
    pub dictionaries: &'a Dictionaries,
    /// Whether some words end as a job's title does.
    pub ends_in_a_role: fn(&str) -> bool,
}

impl Labels<'_> {
    pub(super) fn field(self, text: &str) -> Option<Field> {
        let text = text.trim_end_matches([':', '：']);
        let plain = text.chars().count() <= 24 && !text.contains(|c: char| c.is_ascii_digit() || ":：".contains(c));
        let plain = plain && self.dictionaries.workplaces.exactly(text).is_none();
        plain.then(|| self.dictionaries.field_named(text)).flatten()
    }

    pub(super) fn has_a_sum(self, text: &str) -> bool {
        !self.dictionaries.find_salaries(text).is_empty()
    }

    pub(super) fn is_label(self, text: &str) -> bool {
        let announces = text.ends_with([':', '：']) && text.chars().count() <= 16 && !text.contains(['，', '。']);
        announces || self.field(text).is_some()
    }

    /// Whether these cells name a job or its employer, and something more about it.
    pub(super) fn is_header<'t>(self, cells: impl Iterator<Item = &'t str>) -> bool {
        let fields: Vec<Option<Field>> = cells.filter(|text| !text.is_empty()).map(|text| self.field(text)).collect();
        let mut named: Vec<Field> = fields.iter().flatten().copied().collect();
        // "Company | Acme | Title | Engineer" is a form.
        let alternate = fields.iter().enumerate().all(|(i, field)| field.is_some() == (i % 2 == 0));
        let enough = 3 * named.len() >= fields.len() && !(alternate && fields.len().is_multiple_of(2));
        named.sort();
        named.dedup();
        enough && named.len() >= 2 && named.iter().any(|field| matches!(field, Field::Titles | Field::Company))
    }
}
