//! Trains the network.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use jobdrop_nets::tagger::{Cue, Parameters, Passage, Tagger, Trainer};

use super::census::Census;
use super::lessons::Studied;
use super::retelling::retell;
use super::rights::Rights;
use super::solver::Solution;
use crate::extract::prose::network::{Kind, SCORES, Scores};
use crate::extract::prose::score::SUREST;
use crate::extract::prose::text::{Span, Text};
use crate::extract::prose::{cues, phrases};

const SEED: u64 = 7;
const PASSES: usize = 10;
/// How often a real text is seen in a pass. A written one is seen once.
const REAL: usize = 2;
/// How many retellings there are of a text, for each time that it is seen in a pass.
const RETELLINGS: usize = 3;
/// How often it is seen as it is.
const AS_WRITTEN: f32 = 0.4;
const TOKENS_IN_A_STEP: usize = 3000;
/// The steps are smaller if there is so little to learn from.
const LEAST_STEPS: usize = 100;
/// The rate rises over this share of the training, and falls over all of it.
const WARMING_UP: f32 = 0.02;
/// The share of a text's words that is hidden each time, so that a name is known by its setting.
const HIDDEN_WORDS: f32 = 0.25;
const HIDDEN_OF_A_TOKEN: f32 = 0.05;
const HIDDEN_OF_A_LINE: f32 = 0.1;
/// A phrase with lower log-odds has nothing to unlearn.
const NEGLIGIBLE: f32 = -10.0;

struct Example {
    fold: usize,
    is_real: bool,
    as_written: Telling,
    retold: Vec<Telling>,
}

struct Telling {
    passage: Passage,
    phrases: Vec<Span>,
    /// Among the phrases. None where the labels do not say.
    names: [Option<Rights>; Kind::ALL.len()],
}

pub struct Course {
    examples: Vec<Example>,
    census: Census,
}

impl Course {
    pub fn new(texts: &[Studied<'_>]) -> Self {
        let (mut census, mut random) = (Census::default(), Rng::with_seed(SEED));
        let example = |studied: &Studied<'_>| {
            let (sample, is_real) = (studied.sample, !studied.sample.is_written());
            let retold = (0..RETELLINGS * times_seen(is_real)).filter_map(|_| {
                let text = Text::new(&retell(sample, &mut random), studied.text.cleaner);
                Telling::new(&Studied::new(sample, text), &mut census)
            });
            let retold = retold.collect();
            Some(Example { fold: sample.fold, is_real, as_written: Telling::new(studied, &mut census)?, retold })
        };
        let mut examples: Vec<Example> = texts.iter().filter_map(example).collect();
        for Example { as_written, retold, .. } in &mut examples {
            for Telling { passage, .. } in retold.iter_mut().chain([as_written]) {
                passage.of_tokens.retain(|cue| !census.is_rare(cue.vector));
                passage.of_lines.retain(|cue| !census.is_rare(cue.vector));
            }
        }
        Self { examples, census }
    }

    /// Fits on all the examples but those of one fold.
    pub fn solve(&self, held_out: Option<usize>) -> Solution {
        let (parameters, mut lines) = (self.train(held_out), String::new());
        let mut vectors: Vec<_> = (0..).zip(&parameters.vectors).filter(|(at, _)| !self.census.is_rare(*at)).collect();
        vectors.sort_by_key(|(fact, _)| self.census.words(*fact));
        for (fact, vector) in vectors {
            let vector = BASE64_STANDARD.encode(vector.map(i8::cast_unsigned));
            writeln!(lines, "{vector}\t{}", self.census.words(fact)).ok();
        }
        for layer in &parameters.layers {
            writeln!(lines, "layer\t{}", Vec::from_iter(layer.iter().map(|it| format!("{it:.3}"))).join(" ")).ok();
        }
        let tagger = Tagger::new(parameters, SCORES).expect("the layers that were just fitted");
        let judged = self.examples.iter().filter(|it| it.is_real && Some(it.fold) == held_out);
        Solution { lines, loss: judged.map(|it| it.as_written.loss(&tagger)).sum() }
    }

    fn train(&self, held_out: Option<usize>) -> Parameters {
        let random = &mut Rng::with_seed(SEED);
        let mut trainer = Trainer::new(self.census.len(), SCORES, random);
        let taught = self.examples.iter().filter(|it| Some(it.fold) != held_out);
        let mut order: Vec<&Example> = taught.flat_map(|it| std::iter::repeat_n(it, times_seen(it.is_real))).collect();
        let total = PASSES * order.iter().map(|it| it.as_written.passage.lines.len()).sum::<usize>();
        let (mut done, mut stepped_at) = (0, 0);
        for _ in 0..PASSES {
            random.shuffle(&mut order);
            for example in &order {
                let retold = random.choice(&example.retold).filter(|_| random.f32() >= AS_WRITTEN);
                let telling = retold.unwrap_or(&example.as_written);
                trainer.learn(&self.partly_hidden(&telling.passage, random), |scores| telling.slopes(scores));
                done += example.as_written.passage.lines.len();
                if done - stepped_at >= TOKENS_IN_A_STEP.min(total / LEAST_STEPS) {
                    let progress = done as f32 / total as f32;
                    trainer.step((progress / WARMING_UP).min(1.0) * (1.0 - progress));
                    stepped_at = done;
                }
            }
        }
        trainer.finish()
    }

    fn partly_hidden(&self, passage: &Passage, random: &mut Rng) -> Passage {
        let is_hidden: Vec<bool> = passage.spellings.iter().map(|_| random.f32() < HIDDEN_WORDS).collect();
        let is_a_word = |cue: &Cue| self.census.words(cue.vector).starts_with(cues::WORD);
        let mut shown = passage.clone();
        shown.of_tokens.retain(|cue| !(is_hidden[passage.spellings[cue.at as usize] as usize] && is_a_word(cue)));
        shown.of_tokens.retain(|_| random.f32() >= HIDDEN_OF_A_TOKEN);
        shown.of_lines.retain(|_| random.f32() >= HIDDEN_OF_A_LINE);
        shown
    }
}

fn times_seen(is_real: bool) -> usize {
    if is_real { REAL } else { 1 }
}

impl Telling {
    /// None for a text with no words.
    fn new(studied: &Studied<'_>, census: &mut Census) -> Option<Self> {
        let Studied { sample, text, .. } = studied;
        (!text.tokens.is_empty()).then(|| {
            let phrases = phrases::within(text, 0..text.lines.len());
            Self {
                passage: cues::passage(text, 0..text.lines.len(), |fact| Some(census.number(fact, sample))),
                names: Kind::ALL.map(|kind| studied.first_look(&phrases, kind)),
                phrases,
            }
        })
    }

    /// The phrases that may be a name of this kind or are one, each with its slope.
    fn phrase_slopes(&self, kind: Kind, scores: &Scores) -> Vec<(Span, f32)> {
        let Some(rights) = &self.names[kind as usize] else { return Vec::new() };
        let is_open = |at: &usize| scores.of(kind, &self.phrases[*at]) > NEGLIGIBLE;
        let mut kept: Vec<usize> = (0..self.phrases.len()).filter(is_open).chain(rights.sets.concat()).collect();
        kept.sort_unstable();
        kept.dedup();
        let among_the_kept = |set: &Vec<usize>| set.iter().map(|at| kept.partition_point(|it| it < at)).collect();
        let rights = Rights { sets: rights.sets.iter().map(among_the_kept).collect(), ..*rights };
        let phrases: Vec<Span> = kept.iter().map(|at| self.phrases[*at].clone()).collect();
        let scores: Vec<f32> = phrases.iter().map(|phrase| scores.of(kind, phrase)).collect();
        let slopes = rights.pulls(&phrases, &scores).into_iter().zip(&scores).map(|(pull, score)| {
            // Two labels that overlap can never both be met, and would raise their scores for ever.
            if *score >= SUREST { pull.slope.max(0.0) + 0.02 } else { pull.slope }
        });
        phrases.into_iter().zip(slopes).collect()
    }

    fn slopes(&self, scores: &[f32]) -> Vec<f32> {
        let (mut slopes, scores) = (vec![0.0; scores.len()], Scores::new(0, scores));
        for kind in Kind::ALL {
            let of = |token: usize| token * SCORES + 3 * kind as usize;
            for (phrase, slope) in self.phrase_slopes(kind, &scores) {
                slopes[of(phrase.start)] += slope;
                slopes[of(phrase.end - 1) + 2] += slope;
                phrase.for_each(|token| slopes[of(token) + 1] += slope);
            }
        }
        slopes
    }

    /// The sum of the squared errors about names.
    fn loss(&self, tagger: &Tagger) -> f32 {
        let scores = Scores::new(0, &tagger.scores(&self.passage));
        Kind::ALL.into_iter().flat_map(|kind| self.phrase_slopes(kind, &scores)).map(|(_, slope)| slope * slope).sum()
    }
}
