//! The finders, a file to a field. Each proposes generously and says plain things about what it proposes.

mod company;
mod contact;
mod deadline;
mod degree;
mod link;
mod mention;
mod pay;
pub mod place;
mod round;
#[cfg(test)]
mod tests;
mod workplace;

use std::sync::LazyLock;

pub use mention::Mention;
use regex::RegexSet;

use super::lexicon::patterns;
use super::names::Names;
use super::text::{Span, Text};
use super::weights::Question;
use crate::job::Field;

static EXCEPTIONS: LazyLock<(Vec<String>, RegexSet)> =
    LazyLock::new(|| patterns(include_str!("../../../../data/reader/exceptions.toml"), |pattern| pattern));

pub struct Finder {
    pub question: Question,
    pub field: Field,
    find: for<'t> fn(&'t Text<'_>, &Names) -> Vec<Mention<'t>>,
}

pub const FINDERS: [Finder; 13] = [
    Finder { question: Question::Company, field: Field::Company, find: company::find },
    Finder { question: Question::Place, field: Field::Locations, find: place::find },
    Finder { question: Question::Workplace, field: Field::Workplace, find: workplace::find },
    Finder { question: Question::Pay, field: Field::SalaryText, find: pay::find },
    Finder { question: Question::Deadline, field: Field::Deadline, find: deadline::find },
    Finder { question: Question::Link, field: Field::ApplyUrl, find: link::find },
    Finder { question: Question::Degree, field: Field::Education, find: degree::find },
    Finder { question: Question::Round, field: Field::RecruitmentTypes, find: round::find },
    Finder { question: Question::Class, field: Field::GraduationYears, find: round::find_classes },
    Finder { question: Question::Email, field: Field::ContactEmail, find: contact::find_emails },
    Finder { question: Question::Phone, field: Field::ContactPhone, find: contact::find_phones },
    Finder { question: Question::Chat, field: Field::ContactIm, find: contact::find_chats },
    Finder { question: Question::Code, field: Field::ReferralCode, find: contact::find_codes },
];

impl Finder {
    /// In the order of their starts, without those that the words beside them rule out.
    pub fn mentions<'t>(&self, text: &'t Text<'_>, names: &Names) -> Vec<Mention<'t>> {
        let (mut mentions, (fields, exceptions)) = ((self.find)(text, names), &*EXCEPTIONS);
        if let Some(own) = fields.iter().position(|field| field == self.field.name()) {
            let setting = |span: &Span| format!("{}«{}»{}", text.before(span), text.lower(span), text.after(span));
            mentions.retain(|mention| !exceptions.matches(&setting(&mention.span)).matched(own));
        }
        mentions
    }

    pub fn takes_several(&self) -> bool {
        matches!(self.field, Field::Locations | Field::RecruitmentTypes | Field::GraduationYears)
    }
}
