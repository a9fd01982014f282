//! A small network that scores each token of a passage in the light of all the others, in linear time.
//!
//! A token begins as the sum of a fitted vector for each cue that holds of it or of its line. Each [block](block) then
//! adds what it gathers from the other tokens, and a last layer gives the scores.

mod block;
#[cfg(test)]
mod tests;
mod trainer;

use std::array;

use self::block::Block;
pub use self::trainer::Trainer;
use crate::dense::{Activation, Dense, add};

/// How many numbers stand for a token.
pub const WIDTH: usize = 48;
const BLOCKS: usize = 3;
/// What one unit of a stored vector is worth.
const STEP: f32 = 1.0 / 64.0;

type Vector = [f32; WIDTH];

#[derive(Clone, Debug, Default)]
pub struct Passage {
    /// For each token, the number of its line.
    pub lines: Vec<u32>,
    /// For each token, a number that it shares with those that are spelled like it.
    pub spellings: Vec<u32>,
    pub of_tokens: Vec<Cue>,
    pub of_lines: Vec<Cue>,
}

#[derive(Clone, Copy, Debug)]
pub struct Cue {
    /// The token or line of which it holds.
    pub at: u32,
    /// Which of the fitted vectors is its own.
    pub vector: u32,
    pub amount: f32,
}

/// All that is fitted.
#[derive(Clone, Debug, Default)]
pub struct Parameters {
    pub vectors: Vec<[i8; WIDTH]>,
    /// Those of each block, and then the last. Each has its weights input by input, and then its biases.
    pub layers: Vec<Vec<f32>>,
}

pub struct Tagger {
    vectors: Vec<[i8; WIDTH]>,
    layers: Layers,
}

impl Tagger {
    /// None if the layers are not those of a tagger with this many scores for a token.
    pub fn new(Parameters { vectors, layers }: Parameters, scores: usize) -> Option<Self> {
        let sizes = Shape::all(scores).map(Shape::size);
        layers.iter().map(Vec::len).eq(sizes).then(|| Self { vectors, layers: Layers::new(&layers, scores) })
    }

    /// The scores of one token after another.
    pub fn scores(&self, passage: &Passage) -> Vec<f32> {
        let mut tokens = passage.sums(|vector| self.vectors[vector].map(|units| f32::from(units) * STEP));
        for block in &self.layers.blocks {
            let change = block.apply(&tokens, passage).change;
            add(tokens.as_flattened_mut(), &change);
        }
        self.layers.last.of(tokens.as_flattened())
    }
}

impl Passage {
    /// What each token begins as.
    fn sums(&self, vector: impl Fn(usize) -> Vector) -> Vec<Vector> {
        let add_cues = |sums: &mut [Vector], cues: &[Cue]| {
            cues.iter().for_each(|cue| add_times(&mut sums[cue.at as usize], cue.amount, &vector(cue.vector as usize)));
        };
        let mut lines = vec![[0.0; WIDTH]; groups(&self.lines)];
        add_cues(&mut lines, &self.of_lines);
        let mut tokens: Vec<Vector> = self.lines.iter().map(|line| lines[*line as usize]).collect();
        add_cues(&mut tokens, &self.of_tokens);
        tokens
    }
}

struct Layers {
    blocks: [Block; BLOCKS],
    last: Dense,
}

impl Layers {
    fn new(layers: &[Vec<f32>], scores: usize) -> Self {
        let (blocks, last) = layers.as_chunks();
        Self { blocks: array::from_fn(|at| Block::new(&blocks[at])), last: Shape::last(scores).dense(&last[0]) }
    }
}

#[derive(Clone, Copy)]
struct Shape {
    inputs: usize,
    outputs: usize,
    activation: Activation,
}

impl Shape {
    fn all(scores: usize) -> impl Iterator<Item = Self> {
        [Block::SHAPES; BLOCKS].into_iter().flatten().chain([Self::last(scores)])
    }

    fn last(scores: usize) -> Self {
        Self { inputs: WIDTH, outputs: scores, activation: Activation::Linear }
    }

    fn size(self) -> usize {
        (self.inputs + 1) * self.outputs
    }

    fn dense(self, layer: &[f32]) -> Dense {
        let (weights, biases) = layer.split_at(self.inputs * self.outputs);
        Dense::new(self.inputs, biases, self.activation, |input, output| weights[input * self.outputs + output])
    }
}

/// How many groups there are, given each token's.
fn groups(of_tokens: &[u32]) -> usize {
    of_tokens.iter().max().map_or(0, |last| *last as usize + 1)
}

fn add_times(sums: &mut [f32], factor: f32, terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}
