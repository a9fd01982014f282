//! Numbers the facts that lessons show, and tells those that enough authors have.

use rustc_hash::FxHashMap;

use super::corpus::Sample;
use crate::extract::prose::score::Fact;

/// A fact that fewer authors show is not fitted, so that the weights memorise no posting and no person.
const LEAST_SOURCES: usize = 3;

#[derive(Default)]
pub struct Census {
    numbers: FxHashMap<u64, u32>,
    /// Each fact as the file has it, and the first few of its authors.
    facts: Vec<(String, Vec<String>)>,
}

impl Census {
    pub fn number(&mut self, fact: &Fact<'_>, sample: &Sample) -> u32 {
        let number = *self.numbers.entry(fact.key).or_insert_with(|| {
            self.facts.push((fact.words.join("\t").trim_end().to_owned(), Vec::new()));
            self.facts.len() as u32 - 1
        });
        let (_, sources) = &mut self.facts[number as usize];
        if sources.len() < LEAST_SOURCES && !sources.contains(&sample.source) {
            sources.push(sample.source.clone());
        }
        number
    }

    pub fn len(&self) -> usize {
        self.facts.len()
    }

    pub fn is_rare(&self, fact: u32) -> bool {
        self.facts[fact as usize].1.len() < LEAST_SOURCES
    }

    pub fn words(&self, fact: u32) -> &str {
        &self.facts[fact as usize].0
    }
}
