//! Which candidates are right, and by how much their scores miss that.

use super::grower::Pull;
use crate::extract::prose::score::{chances, odds};
use crate::extract::prose::text::Span;

/// Of each of these sets of candidates, at least one is right. No other candidate is.
#[derive(Clone, Debug, Default)]
pub struct Rights {
    pub sets: Vec<Vec<usize>>,
    /// Whether the candidates of a set exclude each other.
    pub are_rivals: bool,
}

impl Rights {
    /// A candidate's slope is by how much its probability is too high.
    pub fn pulls(&self, spans: &[Span], scores: &[f32]) -> Vec<Pull> {
        let chances = chances(spans, &odds(scores));
        let mut pulls: Vec<Pull> =
            chances.iter().map(|&chance| Pull { slope: chance, curve: chance * (1.0 - chance) }).collect();
        let own = |at: &usize| f64::from(chances[*at]).clamp(1e-20, 1.0 - 1e-6);
        for set in &self.sets {
            let any = if self.are_rivals {
                set.iter().map(own).sum()
            } else {
                -set.iter().map(|at| (-own(at)).ln_1p()).sum::<f64>().exp_m1()
            };
            // Each one's chance, given that one of them is right.
            set.iter().for_each(|at| pulls[*at].slope -= (own(at) / any) as f32);
        }
        pulls
    }
}
