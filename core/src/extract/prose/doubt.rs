//! A close call becomes a warning.

use super::lexicon::ends_in_a_role;
use super::score::{Ballot, about, few, yes};
use super::weights::{Question, Weights};
use crate::job::text::{after, has_han, pattern};
use crate::job::{Dictionaries, Evidence, Field, Record};
use crate::lang::Lang;

const GUESS: f32 = 0.55;
const CLOSE: f32 = 0.7;
const SURE_ALONE: f32 = 0.8;
const PLAIN: f32 = 0.96;

/// A job, and the decisions behind its values.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    pub record: Record,
    pub verdicts: Vec<Verdict>,
    /// Of the text that it was read from.
    pub jobs: usize,
    pub tokens: usize,
}

/// One decision behind a record, and how sure it was.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub question: Question,
    pub chance: f32,
    /// The field and its value, unless the decision was about the whole record.
    about: Option<(Field, String)>,
    alternatives: Vec<String>,
    /// The value stands after its field's label.
    is_stated: bool,
}

impl Verdict {
    pub fn on(question: Question, field: Field, value: &str, chance: f32, is_stated: bool) -> Self {
        Self { question, chance, about: Some((field, value.to_owned())), alternatives: Vec::new(), is_stated }
    }

    pub fn offering(self, alternatives: Vec<String>) -> Self {
        Self { alternatives, ..self }
    }

    pub fn on_the_record(question: Question, chance: f32) -> Self {
        Self { question, chance, about: None, alternatives: Vec::new(), is_stated: false }
    }

    /// 0 for a certainty, rising most steeply as it first slips.
    fn doubt(&self) -> f32 {
        // Under its label a value is seldom wrong, however odd it looks.
        let weight = if self.is_stated { 1.0 } else { 2.0 };
        weight * (1.0 - self.chance).max(0.0).sqrt()
    }
}

/// Is a record right, given how close the calls behind it were?
pub fn ballot(Reading { record, verdicts, jobs, tokens }: &Reading) -> Ballot<'static> {
    Ballot::yes_or_no(|facts| {
        for verdict in guarded(verdicts) {
            facts.weighted(["doubt", verdict.question.name(), ""], verdict.doubt());
            facts.weighted(["doubt", "any", ""], verdict.doubt());
            facts.both("has", verdict.question.name(), yes(verdict.is_stated));
            facts.weighted(["rivals", verdict.question.name(), ""], verdict.alternatives.len() as f32 / 3.0);
        }
        facts.weighted(["doubt", "greatest", ""], guarded(verdicts).map(Verdict::doubt).fold(0.0, f32::max));
        facts.flag("titles-end-in-roles", record.titles.iter().all(|title| ends_in_a_role(title)));
        facts.is("jobs", few(*jobs));
        facts.is("length", about(tokens / 50));
        facts.is("titles", few(record.titles.len()));
        facts.is("places", few(record.locations.len()));
        let is_unknown = |place: &&String| Dictionaries::built_in().locate(place).is_none();
        facts.is("unknown-places", few(record.locations.iter().filter(is_unknown).count()));
        for (name, value) in [("company-size", record.company.as_ref()), ("title-size", record.titles.first())] {
            facts.weighted([name, "", ""], value.map_or(0.0, |value| (value.len() as f32).ln() / 3.0));
        }
        facts.flag("titles-in-chinese", record.titles.iter().any(|title| has_han(title)));
        facts.is("company-in-chinese", yes(record.company.as_deref().is_some_and(has_han)));
        for field in [Field::SalaryCurrency, Field::SalaryPeriod] {
            facts.flag(field.name(), matches!(record.evidence.get(&field), Some(Evidence::Inferred { .. })));
        }
    })
}

/// The calls that do harm when they are wrong.
fn guarded(verdicts: &[Verdict]) -> impl Iterator<Item = &Verdict> {
    use Question::{Company, Deadline, Link, NewJob, Opening, Pay, Place, TitleInText};
    verdicts
        .iter()
        .filter(|it| matches!(it.question, Opening | NewJob | TitleInText | Company | Place | Pay | Deadline | Link))
}

/// How likely a record is to be right. One call that was nearly even is enough to doubt it, and a lone job whose
/// values are all labelled or plain gives nothing to warn of.
pub fn trust(reading: &Reading, weights: &Weights) -> f32 {
    let is_plain =
        |it: &Verdict| it.chance >= if it.is_stated || it.question == Question::Opening { CLOSE } else { PLAIN };
    if guarded(&reading.verdicts).any(|verdict| verdict.chance < GUESS) {
        0.0
    } else if reading.jobs == 1 && guarded(&reading.verdicts).all(is_plain) {
        1.0
    } else {
        ballot(reading).chance_of_yes(weights.of(Question::Trust))
    }
}

/// The record. Unless it is trusted, it has a warning on its closest call and on any other that is close.
pub fn with_warnings(mut reading: Reading, weights: &Weights) -> Record {
    if trust(&reading, weights) < weights.trusted_from {
        let closest = guarded(&reading.verdicts).map(|verdict| verdict.chance).fold(1.0, f32::min);
        warn(&mut reading.record, &reading.verdicts, closest.max(CLOSE));
    }
    reading.record
}

/// An announcement, whose values are handed out one by one, each with its own warning. It also tells of a head office,
/// of the staff's degrees and of what one post pays, so these hold for all only if it says so in so many words.
pub fn as_announcement(Reading { mut record, mut verdicts, .. }: Reading) -> Record {
    for verdict in verdicts.iter_mut().filter(|it| matches!(it.question, Question::Place | Question::Pay)) {
        verdict.chance = if verdict.is_stated { verdict.chance } else { verdict.chance.min(CLOSE) };
    }
    let requires = pattern!("学历(?:要求)?[:：]|以上|(?i-u:education:|or (?:above|higher)|at least|minimum|must)");
    if !matches!(record.evidence.get(&Field::Education), Some(Evidence::Quote { text, .. }) if requires.is_match(text))
    {
        record.clear(Field::Education);
    }
    warn(&mut record, &verdicts, SURE_ALONE);
    record
}

fn warn(record: &mut Record, verdicts: &[Verdict], up_to: f32) {
    for Verdict { question, about, alternatives, .. } in guarded(verdicts).filter(|it| it.chance <= up_to) {
        match about {
            Some((field, value)) => {
                let (en, zh, value) = (field.label(Lang::En), field.label(Lang::Zh), after(value, 0, 80));
                let doubt = phrase!("{en} uncertain: {value}?", "{zh}不确定：{value}？");
                record.warn_and_offer(*field, doubt, alternatives.clone());
            }
            None if *question == Question::NewJob => record.warn(
                None,
                phrase!(
                    "It is unclear where this job begins and ends. Check that its values belong together.",
                    "不确定这个岗位从哪里开始、到哪里结束，请核对各项是否属于同一个岗位。"
                ),
            ),
            None => record.warn(None, phrase!("This may not be a job opening.", "这条可能不是招聘信息。")),
        }
    }
}

/// The record without the values that were close calls, for where nobody would be there to check them.
pub fn without_doubts(Reading { mut record, verdicts, .. }: Reading) -> Record {
    for (field, _) in guarded(&verdicts).filter(|it| it.chance <= CLOSE).filter_map(|it| it.about.as_ref()) {
        let fields = if *field == Field::SalaryText { &Field::PAY[..] } else { std::slice::from_ref(field) };
        fields.iter().for_each(|field| record.clear(*field));
    }
    record
}
