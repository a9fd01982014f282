//! Marks what the reader made of a held-out text, and finds how sure it must be to publish unattended.

use serde_json::Value;

use super::corpus::{Answer, Sample};
use crate::extract::prose::doubt::Reading;
use crate::extract::prose::names::Names;
use crate::extract::prose::text::Text;
use crate::extract::prose::weights::Weights;
use crate::extract::prose::{doubt, jobs, screen};
use crate::job::text::{are_akin, fold};
use crate::job::{Field, Record};

/// The fields that do harm when they are wrong, and then the others that are scored.
const GUARDED: usize = 9;
pub const SCORED: [Field; 14] = {
    use Field::*;
    [
        Company,
        Titles,
        Locations,
        ApplyUrl,
        SalaryMin,
        SalaryMax,
        SalaryCurrency,
        SalaryPeriod,
        Deadline,
        Workplace,
        RecruitmentTypes,
        GraduationYears,
        Education,
        ReferralCode,
    ]
};
const IDENTITY: usize = 4;
/// Of the records that publish by themselves, the share that may be wrong.
const MOST_WRONG: f32 = 0.085;

pub struct Outcome<'a> {
    pub sample: &'a Sample,
    pub language: &'static str,
    /// How likely the text was judged to offer a job.
    pub opening: f32,
    pub f1: f32,
    pub records: Vec<Marked>,
    /// For each of [`SCORED`]: the credit earned, the values labelled and the values given.
    pub fields: [[f32; 3]; SCORED.len()],
    pub misses: Vec<String>,
}

pub struct Marked {
    pub reading: Reading,
    pub trust: f32,
    /// It is no job, or a value that matters contradicts the label.
    pub is_wrong: bool,
    /// It is right about a labelled job that names its employer.
    pub is_wanted: bool,
}

impl Marked {
    pub fn is_unattended(&self, trusted_from: f32) -> bool {
        let record = &self.reading.record;
        record.company.is_some() && record.warnings.is_empty() && self.trust >= trusted_from
    }
}

/// A value without its spaces and its case.
pub fn plain(text: &str) -> String {
    let text = fold(text).to_lowercase().replace('（', "(").replace('）', ")");
    text.split_whitespace().collect::<String>().trim_end_matches('/').to_owned()
}

fn items(record: &Record, field: Field) -> Vec<String> {
    let item = |value: &Value| value.as_str().map_or_else(|| value.to_string(), plain);
    match record.get(field) {
        _ if !record.has(field) => Vec::new(),
        Value::Array(values) => values.iter().map(item).collect(),
        // A link may be labelled as it was written, without its scheme.
        Value::String(url) if field == Field::ApplyUrl => vec![plain(url.split_once("://").map_or(&url, |it| it.1))],
        value => vec![item(&value)],
    }
}

/// Whether all that `got` says of a field is in the label, if need be in a longer or shorter form.
pub fn same_value(field: Field, got: &Record, label: &Record, exactly: bool) -> bool {
    if field == Field::SalaryText {
        let figures = |record: &Record| [record.salary_min, record.salary_max];
        let pairs = figures(got).into_iter().zip(figures(label));
        let same = pairs.filter(|(got, label)| got.is_some() && got == label).count();
        return if exactly { same > 0 && figures(got) == figures(label) } else { same > 0 };
    }
    let is_a_name =
        matches!(field, Field::Company | Field::Titles | Field::Locations | Field::ContactIm | Field::ContactPhone);
    let (got, wanted) = (items(got, field), items(label, field));
    let agrees = |item: &String, other: &String| item == other || (is_a_name && !exactly && are_akin(item, other));
    !got.is_empty() && got.iter().all(|item| wanted.iter().any(|other| agrees(item, other)))
}

/// 1 for an equal value, and for lists their overlap.
fn credit(field: Field, got: &Record, label: &Record) -> f32 {
    let (got, wanted) = (items(got, field), items(label, field));
    let shared = got.iter().filter(|item| wanted.contains(item)).count();
    shared as f32 / (got.len() + wanted.len()).saturating_sub(shared).max(1) as f32
}

/// For each label, the likest record that no liker label has taken.
fn pair(labels: &[Answer], readings: &[Reading]) -> Vec<Option<usize>> {
    let likeness = |label: &Answer, got: &Record| -> f32 {
        let fields = SCORED.iter().enumerate().filter(|(_, field)| label.settles(**field));
        fields.map(|(at, field)| credit(*field, got, &label.record) * if at < IDENTITY { 3.0 } else { 1.0 }).sum()
    };
    let all = (0..labels.len()).flat_map(|label| (0..readings.len()).map(move |reading| (label, reading)));
    let mut ranked: Vec<_> = all.map(|(at, got)| (likeness(&labels[at], &readings[got].record), at, got)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut pairs = vec![None; labels.len()];
    for (likeness, label, reading) in ranked {
        if likeness > 0.0 && pairs[label].is_none() && !pairs.contains(&Some(reading)) {
            pairs[label] = Some(reading);
        }
    }
    pairs
}

pub fn mark<'a>(sample: &'a Sample, text: &Text<'_>, weights: &Weights) -> Outcome<'a> {
    let names = Names::find(text, weights);
    let (labels, readings) = (&sample.jobs, jobs::among(text, &names, weights));
    let (pairs, blank) = (pair(labels, &readings), Record::default());
    let mut fields = [[0.0; 3]; SCORED.len()];
    let mut misses = Vec::from_iter(
        (labels.len() != readings.len()).then(|| format!("{} records, not {}", readings.len(), labels.len())),
    );
    for (label, paired) in labels.iter().zip(&pairs) {
        let got = paired.map_or(&blank, |at| &readings[at].record);
        if paired.is_none() && labels.len() == readings.len() {
            misses.push(format!("no record has a value of {:?}", label.record.titles));
        }
        for (&field, [earned, wanted, given]) in SCORED.iter().zip(&mut fields).filter(|(it, _)| label.settles(**it)) {
            let credit = credit(field, got, &label.record);
            *earned += credit;
            *wanted += f32::from(label.record.has(field));
            *given += f32::from(got.has(field));
            if credit < 1.0 && paired.is_some() && (got.has(field) || label.record.has(field)) {
                misses.push(format!("{}: {}, not {}", field.name(), got.get(field), label.record.get(field)));
            }
        }
    }
    let [earned, wanted, given] = [0, 1, 2].map(|column| fields.iter().map(|counts| counts[column]).sum::<f32>());
    let precision = earned / given * (labels.len() as f32 / readings.len() as f32).min(1.0);
    let f1 = match earned {
        _ if labels.is_empty() => f32::from(readings.is_empty()),
        0.0 => 0.0,
        _ => 2.0 / (1.0 / precision + wanted / earned),
    };
    let mut wrongs = Vec::new();
    let records = readings.into_iter().enumerate().map(|(at, reading)| {
        let label = pairs.iter().position(|paired| *paired == Some(at)).map(|label| &labels[label]);
        let contradicts = |label: &Answer, field: Field| {
            label.settles(field)
                && reading.record.has(field)
                && !same_value(field, &reading.record, &label.record, false)
        };
        let is_wrong = label.is_none_or(|label| SCORED[..GUARDED].iter().any(|field| contradicts(label, *field)));
        let trust = doubt::trust(&reading, weights);
        if is_wrong && trust > 0.8 && reading.record.company.is_some() {
            let fields =
                SCORED[..GUARDED].iter().filter(|field| label.is_some_and(|label| contradicts(label, **field)));
            wrongs.push(format!("wrong at {trust:.2}: {:?}", fields.map(|field| field.name()).collect::<Vec<_>>()));
        }
        Marked { is_wanted: !is_wrong && label.is_some_and(Answer::names_its_employer), is_wrong, trust, reading }
    });
    let records = records.collect();
    misses.append(&mut wrongs);
    Outcome {
        sample,
        language: text.language,
        opening: screen::chance(text, &names, weights),
        f1,
        records,
        fields,
        misses,
    }
}

/// The least trust at which the real records that would publish by themselves are seldom enough wrong, even if
/// they were lucky by a standard error.
pub fn trusted_from(outcomes: &[Outcome<'_>]) -> f32 {
    let has_real = outcomes.iter().any(|outcome| !outcome.sample.is_written());
    let judged = outcomes.iter().filter(|outcome| !has_real || !outcome.sample.is_written());
    let records: Vec<&Marked> = judged.flat_map(|outcome| &outcome.records).collect();
    let is_safe = |least: &f32| {
        let unattended = records.iter().filter(|record| record.is_unattended(*least));
        let wrong = unattended.clone().filter(|record| record.is_wrong).count() as f32;
        wrong + wrong.sqrt() <= MOST_WRONG * unattended.count() as f32
    };
    (50..100_u8).map(|percent| f32::from(percent) / 100.0).find(is_safe).unwrap_or(1.0)
}
