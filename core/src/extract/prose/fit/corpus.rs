//! Labelled texts, one JSON object to a line.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Context;
use jiff::civil::Date;
use serde::Deserialize;

use crate::job::{Field, Record};
use crate::source;
use crate::tools::text_of;

pub const FOLDS: usize = 5;

#[derive(Debug, Deserialize)]
pub struct Sample {
    pub id: String,
    /// Its author. Texts of one author are alike, so they are held out together.
    pub source: String,
    pub today: Date,
    /// As it would be pasted, which may be a page's HTML.
    pub text: String,
    /// Empty if it offers no job.
    pub jobs: Vec<Answer>,
    #[serde(skip)]
    pub fold: usize,
}

#[derive(Debug, Deserialize)]
pub struct Answer {
    #[serde(flatten)]
    pub record: Record,
    /// Fields that are neither fitted nor scored.
    #[serde(default)]
    unsure: Vec<String>,
}

impl Answer {
    pub fn names_its_employer(&self) -> bool {
        self.record.company.is_some() && self.settles(Field::Company)
    }

    pub fn settles(&self, field: Field) -> bool {
        !self.unsure.iter().any(|name| name == field.name())
    }
}

impl Sample {
    /// Whether we wrote it ourselves. Such texts teach, but say little about how real ones are read.
    pub fn is_written(&self) -> bool {
        self.source.starts_with("written/")
    }
}

pub fn read(files: &[PathBuf]) -> anyhow::Result<Vec<Sample>> {
    let mut all = Vec::new();
    for file in files {
        let lines = std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
        let lines = lines.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
        let parse =
            |(line, number)| serde_json::from_str(line).with_context(|| format!("{}, line {number}", file.display()));
        let mut samples: Vec<Sample> = lines.map(parse).collect::<Result<_, _>>()?;
        for sample in &mut samples {
            sample.text = text_of(&source::read_text(&sample.text).blocks);
        }
        // A field that no record of a file has was not labelled there.
        for &field in Field::ALL {
            if !samples.iter().flat_map(|sample| &sample.jobs).any(|job| job.record.has(field)) {
                samples
                    .iter_mut()
                    .flat_map(|sample| &mut sample.jobs)
                    .for_each(|job| job.unsure.push(field.name().into()));
            }
        }
        all.append(&mut samples);
    }
    deal(&mut all);
    Ok(all)
}

/// Deals whole sources to the folds, the largest first. Ours are dealt text by text, as each is one kind of message.
fn deal(samples: &mut [Sample]) {
    let sources: BTreeSet<String> = samples.iter().filter(|it| !it.is_written()).map(|it| it.source.clone()).collect();
    let size = |source: &String| samples.iter().filter(|sample| sample.source == *source).count();
    let mut sources: Vec<(usize, String)> = sources.into_iter().map(|source| (size(&source), source)).collect();
    sources.sort_by(|a, b| b.cmp(a));
    let mut sizes = [0; FOLDS];
    for (size, source) in sources {
        let fold = (0..FOLDS).min_by_key(|fold| sizes[*fold]).unwrap_or(0);
        sizes[fold] += size;
        samples.iter_mut().filter(|sample| sample.source == source).for_each(|sample| sample.fold = fold);
    }
    for (at, sample) in samples.iter_mut().filter(|sample| sample.is_written()).enumerate() {
        sample.fold = at % FOLDS;
    }
}
