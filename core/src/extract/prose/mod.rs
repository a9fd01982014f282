//! Reads jobs from free text, with no model: finders propose, one fitted scorer decides, and a close call becomes a
//! warning.
//!
//! `text` cuts the source into lines and tokens. The `network` and `names` tag titles, companies and places, `screen`
//! asks whether a job is offered at all, and `segment` where each begins. Then the finders in `find` propose values,
//! `reach` says which of them a job can have, and `resolve` chooses. `fit` makes the weights.

mod caution;
mod closed;
mod cues;
mod doubt;
mod find;
pub mod fit;
mod forest;
mod jobs;
mod label;
mod lexicon;
mod line;
mod markup;
mod names;
mod network;
mod onset;
mod phrases;
mod polish;
mod reach;
mod remark;
mod resolve;
mod score;
mod screen;
mod segment;
mod stated;
mod survey;
mod tagging;
#[cfg(test)]
mod tests;
mod text;
mod token;
mod weights;

pub use self::caution::add_cautions;
pub use self::closed::says_closed;
use self::doubt::Reading;
pub use self::lexicon::{ends_in_a_role, is_a_known_employer};
use self::names::Names;
pub use self::remark::context;
pub use self::screen::Likeness;
use self::text::Text;
use self::weights::Weights;
use super::inherit;
use crate::job::text::after;
use crate::job::{Cleaner, Dictionaries, Field, Record};

/// A posting shows what it is well within this many characters.
const SCREENED: usize = 3000;

/// The jobs that a text offers. Links behind words are written `[words](url)`. Blocks.
pub fn extract(text: &str, cleaner: Cleaner<'_>) -> Vec<Record> {
    records(jobs::offered(&Text::new(text, cleaner), Weights::built_in()), text)
}

/// Like [`extract`], for a text that a person says is a posting.
pub fn extract_vouched(text: &str, cleaner: Cleaner<'_>) -> Vec<Record> {
    records(jobs::vouched_for(&Text::new(text, cleaner), Weights::built_in()), text)
}

/// Like [`extract`], for a caller that has no use for a lone job: that may be left out.
pub fn extract_list(text: &str, cleaner: Cleaner<'_>) -> Vec<Record> {
    records(jobs::listed(&Text::new(text, cleaner), Weights::built_in()), text)
}

fn records(readings: Vec<Reading>, text: &str) -> Vec<Record> {
    let weights = Weights::built_in();
    let mut records: Vec<Record> = readings.into_iter().map(|reading| doubt::with_warnings(reading, weights)).collect();
    add_cautions(&mut records, text);
    records
}

/// What the prose around a table of jobs gives.
pub struct Around {
    pub jobs: Vec<Record>,
    /// All of it, read as one announcement.
    pub announcement: Record,
}

pub fn around_tables(prose: &str, cleaner: Cleaner<'_>) -> Around {
    let (text, weights) = (Text::new(prose, cleaner), Weights::built_in());
    let names = Names::find(&text, weights);
    let chance = screen::chance(&text, &names, weights);
    let announcement = match Likeness::of(chance) {
        Likeness::Talk => {
            let mut remark = context(prose, cleaner);
            inherit::drop_terms(&mut remark);
            remark
        }
        _ => jobs::announced(&text, &names, weights).map(doubt::as_announcement).unwrap_or_default(),
    };
    Around { jobs: records(jobs::evident(&text, &names, chance, weights), prose), announcement }
}

/// What each part of a text says, however little that is, and whether or not it offers a job.
pub fn sketch(text: &str, cleaner: Cleaner<'_>) -> Vec<Record> {
    let (text, weights) = (Text::new(text, cleaner), Weights::built_in());
    jobs::described(&text, &Names::find(&text, weights), weights)
        .into_iter()
        .map(|reading| doubt::with_warnings(reading, weights))
        .collect()
}

/// Adds to a job that is already known what its description says for certain: the degree, the pay, where to write.
pub fn complete(record: &mut Record, description: &str, cleaner: Cleaner<'_>) {
    let text = Text::new(description, cleaner);
    for reading in jobs::described(&text, &Names::default(), Weights::built_in()) {
        inherit::fill_gaps(record, &doubt::without_doubts(reading), Field::ALL);
    }
}

pub struct Glance {
    pub likeness: Likeness,
    /// It is a posting that was seen whole, and [`extract_list`] would find no list in it.
    pub holds_one_job: bool,
}

/// Cheap enough to run on every chat message.
pub fn glance(text: &str) -> Glance {
    // No date is kept from here, so any day will do.
    let cleaner = Cleaner { dictionaries: Dictionaries::built_in(), today: jiff::civil::date(2000, 1, 1) };
    let (opening, weights) = (after(text.trim(), 0, SCREENED), Weights::built_in());
    let (is_whole, text) = (opening == text.trim(), Text::new(opening, cleaner));
    let names = Names::find(&text, weights);
    let likeness = Likeness::of(screen::chance(&text, &names, weights));
    Glance {
        likeness,
        holds_one_job: likeness == Likeness::Posting && is_whole && !jobs::may_be_several(&text, &names),
    }
}

pub fn likeness(text: &str) -> Likeness {
    glance(text).likeness
}
