//! Maximum likelihood for one question, by seeded stochastic descent (FTRL-Proximal), which leaves most weights zero.
//! Trees are then grown on what the weights get wrong.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use super::census::Census;
use super::corpus::Sample;
use super::grower::{Grower, Pull};
use super::pace::Pace;
use super::rights::Rights;
use crate::extract::prose::forest::Tree;
use crate::extract::prose::score::Ballot;
use crate::extract::prose::text::Span;
use crate::extract::prose::weights::Question;

const SEED: u64 = 7;
/// How often in a pass the weights are taken for their average.
const GLANCES: usize = 8;
const SMALLEST_WEIGHT: f32 = 0.035;
/// Weights fit the texts that they have seen too well, and at full strength would leave the trees nothing to learn.
const BESIDE_TREES: f32 = 0.7;
const SEEN_BY_A_TREE: f32 = 0.6;
const NEGLIGIBLE: f32 = 2e-4;

pub struct Lesson<'t> {
    pub ballot: Ballot<'t>,
    pub rights: Rights,
}

impl<'t> Lesson<'t> {
    pub fn yes_or_no(ballot: Ballot<'t>, answer: bool) -> Self {
        Self { ballot, rights: Rights { sets: Vec::from_iter(answer.then(|| vec![0])), are_rivals: true } }
    }
}

/// A lesson with its facts numbered.
struct Example {
    fold: usize,
    is_real: bool,
    facts: Vec<(u32, f32)>,
    spans: Vec<Span>,
    runs: Vec<Range<usize>>,
    rights: Rights,
}

#[derive(Default)]
pub struct Problem {
    examples: Vec<Example>,
    census: Census,
}

pub struct Solution {
    /// As the file has them.
    pub lines: String,
    /// The sum of the squared errors on the real texts that were held out.
    pub loss: f32,
}

impl Problem {
    pub fn add(&mut self, sample: &Sample, Lesson { ballot, rights }: Lesson<'_>) {
        let Ballot { spans, facts, runs } = if sample.is_written() { with_their_own_odds(ballot) } else { ballot };
        let facts = facts.0.iter().map(|fact| (self.census.number(fact, sample), fact.amount)).collect();
        self.examples.push(Example { fold: sample.fold, is_real: !sample.is_written(), facts, spans, runs, rights });
    }

    pub fn forget_rare_facts(&mut self) {
        for (number, amount) in self.examples.iter_mut().flat_map(|example| &mut example.facts) {
            if self.census.is_rare(*number) {
                (*number, *amount) = (0, 0.0);
            }
        }
    }

    /// Has a row for each candidate of each example, if the question takes trees.
    pub fn grower(&self, question: Question) -> Grower {
        let mut rows = Vec::new();
        for example in self.examples.iter().filter(|_| Pace::of(question).trees > 0) {
            for run in &example.runs {
                let row: &mut BTreeMap<u32, f32> = rows.push_mut(BTreeMap::new());
                for &(fact, amount) in &example.facts[run.clone()] {
                    *row.entry(fact).or_default() += amount;
                }
            }
        }
        Grower::new(&rows)
    }

    /// Fits on all the examples but those of one fold.
    pub fn solve(&self, question: Question, held_out: Option<usize>, grower: &Grower) -> Solution {
        let pace = Pace::of(question);
        let weights = self.descend(&pace, held_out);
        let mut scores: Vec<Vec<f32>> = self.examples.iter().map(|example| example.scores(&weights, |_| 1.0)).collect();
        let trees = self.boost(&pace, held_out, grower, &mut scores);
        let judged = self.examples.iter().zip(&scores).filter(|(it, _)| it.is_real && Some(it.fold) == held_out);
        let loss = judged.flat_map(|(example, scores)| example.pulls(scores)).map(|it| it.slope * it.slope).sum();

        let mut weighted: Vec<_> = (0..).zip(weights).filter(|(_, weight)| *weight != 0.0).collect();
        weighted.sort_by_key(|(fact, _)| self.census.words(*fact));
        let mut lines = String::new();
        for (fact, weight) in weighted {
            writeln!(lines, "{weight:+.2}\t{}", self.census.words(fact)).ok();
        }
        for input in &grower.inputs {
            writeln!(lines, "input\t{}", self.census.words(input.fact)).ok();
        }
        for tree in trees {
            writeln!(lines, "tree\t{tree}").ok();
        }
        Solution { lines, loss }
    }

    /// Adds what each tree says to the `scores` of all the examples.
    fn boost(&self, pace: &Pace, held_out: Option<usize>, grower: &Grower, scores: &mut [Vec<f32>]) -> Vec<Tree> {
        let mut random = fastrand::Rng::with_seed(SEED);
        let grow = |_| {
            let pulls = self.examples.iter().zip(&*scores).flat_map(|(example, scores)| {
                let is_seen = Some(example.fold) != held_out && random.f32() < SEEN_BY_A_TREE;
                let times = if is_seen { example.times(pace) as f32 } else { 0.0 };
                example
                    .pulls(scores)
                    .into_iter()
                    .map(move |it| Pull { slope: it.slope * times, curve: it.curve * times })
            });
            let pulls = pulls.enumerate().filter(|(_, pull)| pull.slope.abs() > NEGLIGIBLE);
            let pulls = pulls.collect();
            let tree = grower.tree(pulls, &mut random);
            for (row, score) in scores.iter_mut().flatten().enumerate() {
                *score += tree.score(|input| grower.amount(row, input));
            }
            tree
        };
        (0..pace.trees).map(grow).collect()
    }

    /// Each fact's weight.
    fn descend(&self, pace: &Pace, held_out: Option<usize>) -> Vec<f32> {
        let Pace { passes, rate, l1, l2, dropout, trees, .. } = *pace;
        let hidden = (f64::from(dropout) * f64::from(u32::MAX)) as u32;
        let mut order: Vec<&Example> = self
            .examples
            .iter()
            .filter(|it| Some(it.fold) != held_out)
            .flat_map(|it| std::iter::repeat_n(it, it.times(pace)))
            .collect();
        let mut random = fastrand::Rng::with_seed(SEED);
        let zeros = || vec![0.0_f32; self.census.len()];
        let (mut weights, mut pulls, mut squares, mut slopes) = (zeros(), zeros(), zeros(), zeros());
        // The last weights lean towards the last few examples, so those of the later passes are averaged.
        let (mut sums, mut summed, stride) = (zeros(), 0.0, order.len().div_ceil(GLANCES));
        for pass in 0..passes {
            random.shuffle(&mut order);
            for (at, example) in order.iter().enumerate() {
                if pass * 2 >= passes && at % stride == 0 {
                    sums.iter_mut().zip(&weights).for_each(|(sum, weight)| *sum += weight);
                    summed += 1.0;
                }
                let salt = random.u32(..) | 1;
                let shown = |fact: u32| {
                    if (fact + 1).wrapping_mul(salt).wrapping_mul(0x9e37_79b9) < hidden {
                        0.0
                    } else {
                        1.0 / (1.0 - dropout)
                    }
                };
                for fact in example.add_slopes(&weights, shown, &mut slopes) {
                    let slope = std::mem::take(&mut slopes[fact]);
                    let before = squares[fact].sqrt();
                    squares[fact] += slope * slope;
                    let after = squares[fact].sqrt();
                    pulls[fact] += slope - (after - before) / rate * weights[fact];
                    let pull = pulls[fact].signum() * (pulls[fact].abs() - l1).max(0.0);
                    weights[fact] = -pull / ((1.0 + after) / rate + l2);
                }
            }
        }
        let kept = |weight: f32| if weight.abs() < SMALLEST_WEIGHT { 0.0 } else { (weight * 100.0).round() / 100.0 };
        let strength = if trees > 0 { BESIDE_TREES } else { 1.0 };
        sums.into_iter().map(|sum| kept(strength * sum / f32::max(summed, 1.0))).collect()
    }
}

/// Earlier answers hold better on our own texts than on real ones. Facts that only ours have take up the difference.
fn with_their_own_odds(ballot: Ballot<'_>) -> Ballot<'_> {
    let mut own = Ballot { spans: ballot.spans, ..Ballot::default() };
    for run in ballot.runs {
        let (start, facts) = (own.facts.0.len(), &ballot.facts.0[run]);
        own.facts.0.extend(facts);
        let mut odds = facts.iter().filter(|fact| fact.words[1] == "odds").peekable();
        own.facts.flag("was-written", odds.peek().is_some());
        odds.for_each(|fact| own.facts.weighted(["written", fact.words[0], "odds"], fact.amount));
        own.runs.push(start..own.facts.0.len());
    }
    own
}

impl Example {
    fn times(&self, pace: &Pace) -> usize {
        if self.is_real { pace.real } else { 1 }
    }

    fn scores(&self, weights: &[f32], shown: impl Fn(u32) -> f32) -> Vec<f32> {
        let weighed = |(fact, amount): &(u32, f32)| weights[*fact as usize] * amount * shown(*fact);
        self.runs.iter().map(|run| self.facts[run.clone()].iter().map(weighed).sum()).collect()
    }

    fn pulls(&self, scores: &[f32]) -> Vec<Pull> {
        self.rights.pulls(&self.spans, scores)
    }

    /// Adds the slope of the loss along each fact's weight, and returns the facts that have one.
    fn add_slopes(&self, weights: &[f32], shown: impl Fn(u32) -> f32, slopes: &mut [f32]) -> Vec<usize> {
        let (pulls, mut touched) = (self.pulls(&self.scores(weights, &shown)), Vec::new());
        for (run, pull) in self.runs.iter().zip(pulls).filter(|(_, pull)| pull.slope.abs() > NEGLIGIBLE) {
            for &(fact, amount) in self.facts[run.clone()].iter().filter(|(fact, amount)| amount * shown(*fact) != 0.0)
            {
                touched.extend((slopes[fact as usize] == 0.0).then_some(fact as usize));
                slopes[fact as usize] += pull.slope * amount * shown(fact);
            }
        }
        touched
    }
}
