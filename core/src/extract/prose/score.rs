//! Facts → probabilities, by weights and trees.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHasher};

use super::forest::Forest;

/// Something plain that is true of a candidate, such as `word-before 招`.
#[derive(Clone, Copy, Debug)]
pub struct Fact<'a> {
    pub words: [&'a str; 3],
    pub key: u64,
    pub amount: f32,
}

// Inlined, the words that are constants are hashed by the compiler.
#[inline(always)]
pub fn key_of(words: [&str; 3]) -> u64 {
    let mut hasher = FxHasher::default();
    let [name, one, other] = words;
    name.hash(&mut hasher);
    one.hash(&mut hasher);
    other.hash(&mut hasher);
    hasher.finish()
}

/// Of a fact as the file of weights has it.
pub fn key_of_line(fact: &str) -> u64 {
    let mut words = fact.split('\t');
    key_of(std::array::from_fn(|_| words.next().unwrap_or_default()))
}

#[derive(Clone, Debug, Default)]
pub struct Facts<'a>(pub Vec<Fact<'a>>);

impl<'a> Facts<'a> {
    #[inline(always)]
    pub fn weighted(&mut self, words: [&'a str; 3], amount: f32) {
        self.0.push(Fact { words, key: key_of(words), amount });
    }

    #[inline(always)]
    pub fn both(&mut self, name: &'static str, one: &'a str, other: &'a str) {
        self.weighted([name, one, other], 1.0);
    }

    #[inline(always)]
    pub fn is(&mut self, name: &'static str, value: &'a str) {
        self.both(name, value, "");
    }

    pub fn flag(&mut self, name: &'static str, holds: bool) {
        if holds {
            self.is(name, "");
        }
    }

    /// An earlier decision's probability, as its log-odds and as a band.
    pub fn chance(&mut self, name: &'static str, chance: f32) {
        let chance = chance.clamp(0.004, 0.996);
        self.weighted([name, "odds", ""], (chance / (1.0 - chance)).ln());
        self.is(name, band(chance));
    }
}

/// A count as a fact's value. Large counts are alike.
pub fn about(count: usize) -> &'static str {
    match count {
        0..=4 => ["0", "1", "2", "3", "4"][count],
        5..=6 => "5-6",
        7..=9 => "7-9",
        10..=14 => "10-14",
        15..=24 => "15-24",
        25..=49 => "25-49",
        _ => "50+",
    }
}

pub fn few(count: usize) -> &'static str {
    ["0", "1", "2", "3+"][count.min(3)]
}

pub fn band(chance: f32) -> &'static str {
    match chance {
        ..0.03 => "none",
        ..0.2 => "slight",
        ..0.5 => "fair",
        ..0.85 => "good",
        _ => "sure",
    }
}

pub fn yes(holds: bool) -> &'static str {
    if holds { "yes" } else { "no" }
}

/// Candidates, in the order of their starts, with what is known of each. All of them may lose.
#[derive(Debug, Default)]
pub struct Ballot<'a> {
    /// Candidates whose spans overlap exclude each other.
    pub spans: Vec<Range<usize>>,
    /// Those of one candidate after another.
    pub facts: Facts<'a>,
    /// Where in `facts` each candidate's are.
    pub runs: Vec<Range<usize>>,
}

/// All that was fitted for one question.
#[derive(Clone, Debug, Default)]
pub struct Scorer {
    pub weights: FxHashMap<u64, f32>,
    pub forest: Forest,
}

impl<'a> Ballot<'a> {
    /// A question to be answered with yes or no.
    pub fn yes_or_no(describe: impl FnOnce(&mut Facts<'a>)) -> Self {
        let mut ballot = Self::default();
        ballot.propose(0..1, describe);
        ballot
    }

    pub fn propose(&mut self, span: Range<usize>, describe: impl FnOnce(&mut Facts<'a>)) {
        let start = self.facts.0.len();
        self.facts.flag("bias", true);
        describe(&mut self.facts);
        self.spans.push(span);
        self.runs.push(start..self.facts.0.len());
    }

    /// Each candidate's probability.
    pub fn chances(&self, Scorer { weights, forest }: &Scorer) -> Vec<f32> {
        let score = |run: &Range<usize>| {
            let facts = self.facts.0[run.clone()].iter().map(|fact| (fact.key, fact.amount));
            let weighed = facts.clone().filter_map(|(key, amount)| Some(weights.get(&key)? * amount));
            weighed.sum::<f32>() + forest.score(facts)
        };
        chances(&self.spans, &odds(&Vec::from_iter(self.runs.iter().map(score))))
    }

    pub fn chance_of_yes(&self, scorer: &Scorer) -> f32 {
        self.chances(scorer).iter().sum()
    }
}

/// Higher log-odds count as these.
pub const SUREST: f32 = 14.0;

/// Each score is a candidate's log-odds against no candidate at all.
pub fn odds(scores: &[f32]) -> Vec<f64> {
    scores.iter().map(|score| f64::from(score.clamp(-30.0, SUREST).exp())).collect()
}

/// A reading is a set of candidates that do not overlap, and weighs the product of their odds. A candidate's
/// probability is the share of the readings that have it. For a lone candidate this is logistic regression.
pub fn chances(candidates: &[Range<usize>], odds: &[f64]) -> Vec<f32> {
    let mut chances = Vec::with_capacity(candidates.len());
    while let Some(first) = candidates.get(chances.len()) {
        // Candidates that no chain of overlaps joins are independent.
        let (start, mut end) = (first.start, first.end);
        let joined = candidates[chances.len()..].iter().take_while(|candidate| {
            let joins = candidate.start < end;
            end = if joins { end.max(candidate.end) } else { end };
            joins
        });
        let rivals = chances.len()..chances.len() + joined.count();
        let rivals = || {
            let spans = candidates[rivals.clone()].iter().map(|it| (it.start - start, it.end - start));
            spans.zip(&odds[rivals.clone()])
        };
        let length = end - start;
        // The weight of all the readings of what lies before each point, and of what lies after it.
        let (mut before, mut after) = (vec![0.0; length + 1], vec![0.0; length + 1]);
        (before[0], after[length]) = (1.0, 1.0);
        let (mut forwards, mut backwards) = (rivals().peekable(), rivals().rev().peekable());
        for (at, back) in (0..length).zip((0..length).rev()) {
            before[at + 1] += before[at];
            while let Some(((_, to), odds)) = forwards.next_if(|((from, _), _)| *from == at) {
                before[to] += before[at] * odds;
            }
            after[back] = after[back + 1];
            while let Some(((_, to), odds)) = backwards.next_if(|((from, _), _)| *from == back) {
                after[back] += after[to] * odds;
            }
        }
        let share = |((from, to), odds): ((usize, usize), &f64)| (before[from] * odds * after[to] / after[0]) as f32;
        chances.extend(rivals().map(share).map(|chance| if chance.is_finite() { chance } else { 0.0 }));
    }
    chances
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_candidates_share_their_chance_and_others_do_not() {
        let candidates = [0..1, 0..2, 1..2, 5..6];
        // The readings of the first three weigh 1, 2, 4, 3 and 2 × 3.
        assert_eq!(chances(&candidates, &[2.0, 4.0, 3.0, 3.0]), [8.0 / 16.0, 4.0 / 16.0, 9.0 / 16.0, 0.75]);
    }
}
