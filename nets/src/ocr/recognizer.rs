//! The network that reads one line.

use anyhow::{Context, Result};
use rten_simd::SimdOp;
use rten_vecmath::{MaxNum, Softmax};

use super::attention::{CHANNELS, LayerNorm, Transformer};
use super::backbone::{Stage, Stem};
use super::convolution::{Depthwise, Window};
use super::features::Features;
use super::weights::Weights;
use crate::dense::Activation::{Linear, Silu};
use crate::dense::{Dense, add};

/// A step has a score for each of some 18,000 characters, so only this many are scored at a time.
const STEPS_SCORED: usize = 36;

pub struct Recognizer {
    stem: Stem,
    stages: [Stage; 3],
    shortcut: Dense,
    reduce: Dense,
    neighbours: Depthwise,
    transformers: [Transformer; 2],
    norm: LayerNorm,
    classify: Dense,
    /// By class, from 1: class 0 is the blank.
    alphabet: Vec<char>,
}

/// The likeliest character at one step along a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guess {
    pub char: char,
    pub chance: f32,
}

impl Recognizer {
    pub const HEIGHT: usize = 48;
    /// The width of a step. A line's must be a multiple of it.
    pub const STEP: usize = 8;

    pub fn load(onnx: Vec<u8>) -> Result<Self> {
        let mut file = Weights::parse(onnx)?;
        let listed = file.characters.take().context("it lists no characters")?;
        let alphabet: Vec<char> = listed.lines().map(|line| line.chars().next().unwrap_or(' ')).chain([' ']).collect();
        let weights = &mut file;
        let recognizer = Self {
            stem: Stem::load(weights, 96)?,
            stages: [
                Stage::load(weights, None, 96, 3)?,
                Stage::load(weights, Some([2, 1]), 192, 6)?,
                Stage::load(weights, Some([2, 1]), 384, 2)?,
            ],
            shortcut: weights.pointwise(384, CHANNELS, Silu)?,
            reduce: weights.pointwise(384, CHANNELS, Silu)?,
            neighbours: weights.depthwise(CHANNELS, Window { size: [1, 7], stride: [1, 1] })?,
            transformers: [Transformer::load(weights)?, Transformer::load(weights)?],
            norm: LayerNorm::load(weights, 1e-6)?,
            classify: weights.linear(CHANNELS, 1 + alphabet.len(), Linear)?,
            alphabet,
        };
        file.finish()?;
        Ok(recognizer)
    }

    /// Takes blue, green and red from -1 to 1. Gives a guess for each step, or `None` for the blank between letters.
    pub fn guesses(&self, line: &Features) -> Vec<Option<Guess>> {
        assert!(line.channels == 3 && line.height == Self::HEIGHT);
        assert!(line.width > 0 && line.width.is_multiple_of(Self::STEP));
        let mut scores = vec![0.0; STEPS_SCORED * self.classify.outputs];
        let mut guesses = Vec::new();
        for steps in self.encode(line).chunks(STEPS_SCORED * CHANNELS) {
            let scores = self.classify.write(steps, &mut scores);
            guesses.extend(scores.chunks_exact_mut(self.classify.outputs).map(|scores| self.guess(scores)));
        }
        guesses
    }

    fn encode(&self, line: &Features) -> Vec<f32> {
        let columns = self.stages.iter().fold(self.stem.apply(line), |input, stage| stage.apply(&input)).column_pairs();
        let reduced = self.reduce.apply(&columns);
        let mut steps = self.neighbours.apply(&reduced).values;
        Silu.apply(&mut steps);
        add(&mut steps, &reduced.values);
        self.transformers.iter().for_each(|transformer| transformer.apply(&mut steps));
        let mut steps = self.norm.of(&steps);
        add(&mut steps, &self.shortcut.of(&columns.values));
        steps
    }

    /// Most steps are blank, and are spared the softmax.
    fn guess(&self, scores: &mut [f32]) -> Option<Guess> {
        let best = MaxNum::new(scores).dispatch();
        let class = scores.iter().position(|&score| score == best)?;
        let char = self.alphabet[class.checked_sub(1)?];
        Some(Guess { char, chance: Softmax::new_mut(scores).dispatch()[class] })
    }
}
