//! The phrases that may be one kind of name, each with its probability.

use super::text::{Span, Text};
use crate::job::text::{are_akin, key};

/// Below this a phrase is not looked at again.
pub const WORTH_A_LOOK: f32 = 0.004;
/// How far comparisons between names reach, so that time stays linear.
pub const NEIGHBOURS: usize = 40;

#[derive(Clone, Debug)]
pub struct Name {
    pub span: Span,
    pub key: String,
    pub chance: f32,
}

pub fn are_alike(one: &Name, other: &Name) -> bool {
    are_akin(&one.key, &other.key)
}

/// In the order of their starts. They may overlap.
#[derive(Clone, Debug, Default)]
pub struct Tagging {
    pub names: Vec<Name>,
    /// For each token, the probability that it is part of such a name.
    cover: Vec<f32>,
}

impl Tagging {
    pub fn add(&mut self, text: &Text<'_>, spans: Vec<Span>, chances: Vec<f32>) {
        self.cover.resize(text.tokens.len(), 0.0);
        for (span, chance) in spans.into_iter().zip(chances) {
            self.cover[span.clone()].iter_mut().for_each(|cover| *cover += chance);
            if chance >= WORTH_A_LOOK {
                self.names.push(Name { key: key(text.written(&span)), span, chance });
            }
        }
    }

    /// The probability that some name stands here, whatever its exact ends.
    pub fn support(&self, span: &Span) -> f32 {
        self.cover.get(span.clone()).unwrap_or_default().iter().copied().fold(0.0, f32::max)
    }

    /// The probability that these words are all of a name, or a part of one.
    pub fn throughout(&self, span: &Span) -> f32 {
        self.cover.get(span.clone()).unwrap_or_default().iter().copied().reduce(f32::min).unwrap_or(0.0)
    }

    pub fn best(&self) -> f32 {
        self.support(&(0..self.cover.len()))
    }

    /// The likeliest phrase at each place where a name is at least this likely.
    pub fn picked(&self, least: f32) -> Vec<&Name> {
        let mut ranked: Vec<&Name> = self.names.iter().filter(|name| self.support(&name.span) >= least).collect();
        ranked.sort_by(|a, b| b.chance.total_cmp(&a.chance));
        let mut taken = vec![false; self.cover.len()];
        ranked.retain(|name| {
            let is_free = name.chance * 4.0 >= least && !taken[name.span.clone()].contains(&true);
            is_free.then(|| taken[name.span.clone()].fill(true)).is_some()
        });
        ranked.sort_by_key(|name| name.span.start);
        ranked
    }

    /// The names near the one at `index`, itself among them.
    pub fn around(&self, index: usize) -> &[Name] {
        &self.names[index.saturating_sub(NEIGHBOURS)..(index + NEIGHBOURS).min(self.names.len())]
    }
}
