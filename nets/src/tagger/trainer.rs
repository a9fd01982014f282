//! Fits a tagger by seeded stochastic descent (AdamW).

use std::array;

use fastrand::Rng;

use super::block::{Block, MEMORY, Trace};
use super::{Layers, Parameters, Passage, STEP, Shape, Vector, WIDTH, add_times, groups};
use crate::dense::Activation::{Linear, Relu, Sigmoid};
use crate::dense::{BATCH, Dense, add};

const OF_LAYERS: Pace = Pace { rate: 0.006, decay: 0.1, momentum: 0.9 };
/// A vector moves only when its cue is met, so it has no momentum.
const OF_VECTORS: Pace = Pace { rate: 0.015, decay: 0.3, momentum: 0.0 };
/// How far a passage's tokens are pushed, all told, the way that does most harm. To learn from that too is what keeps
/// a network from learning so few texts by heart.
const PUSH: f32 = 2.5;
/// No passage pulls harder than this, since its label may be wrong.
const STEEPEST: f32 = 5.0;

struct Pace {
    rate: f32,
    decay: f32,
    momentum: f32,
}

/// Numbers that are being fitted, and what the descent remembers of them.
struct Fitted {
    values: Vec<f32>,
    slopes: Vec<f32>,
    means: Vec<f32>,
    squares: Vec<f32>,
    steps: i32,
}

impl Fitted {
    fn new(values: Vec<f32>) -> Self {
        let zeros = || vec![0.0; values.len()];
        Self { slopes: zeros(), means: zeros(), squares: zeros(), steps: 0, values }
    }

    fn step(&mut self, Pace { rate, decay, momentum }: &Pace, share: f32) {
        const KEPT: f32 = 0.99;
        self.steps += 1;
        let (rate, seen) = (rate * share, 1.0 - KEPT.powi(self.steps));
        let memories = self.means.iter_mut().zip(&mut self.squares);
        for ((value, slope), (mean, square)) in self.values.iter_mut().zip(&mut self.slopes).zip(memories) {
            *mean += (1.0 - momentum) * (*slope - *mean);
            *square += (1.0 - KEPT) * (*slope * *slope - *square);
            *value -= rate * (*mean / ((*square / seen).sqrt() + 1e-3) + decay * *value);
            *slope = 0.0;
        }
    }
}

struct Layer {
    shape: Shape,
    fitted: Fitted,
    /// From the slopes along the outputs to those along the inputs.
    backwards: Dense,
}

impl Layer {
    fn new(shape: Shape, random: &mut Rng) -> Self {
        let spread = (3.0 / shape.inputs as f32).sqrt() * if matches!(shape.activation, Relu) { 0.7 } else { 1.0 };
        let mut values = noise(shape.inputs * shape.outputs, spread, random);
        // Some cells of a memory begin by holding the last word, and others a paragraph.
        let bias = |output: usize| match shape.activation {
            Sigmoid => 2.5 - 6.0 * (output % MEMORY) as f32 / MEMORY as f32,
            _ => 0.0,
        };
        values.extend((0..shape.outputs).map(bias));
        Self { shape, backwards: transposed(shape, &values), fitted: Fitted::new(values) }
    }

    /// Notes the slopes along the weights, and returns those along the inputs.
    fn back(&mut self, inputs: &[f32], of_outputs: &[f32]) -> Vec<f32> {
        let Shape { inputs: width, outputs, .. } = self.shape;
        for (inputs, of_outputs) in inputs.chunks(BATCH * width).zip(of_outputs.chunks(BATCH * outputs)) {
            let tokens = inputs.len() / width;
            // The biases are the weights of an input that is always 1.
            let mut by_input = vec![1.0; (width + 1) * tokens];
            for (input, row) in by_input.chunks_exact_mut(tokens).take(width).enumerate() {
                row.iter_mut().zip(inputs.chunks_exact(width)).for_each(|(slot, token)| *slot = token[input]);
            }
            let sum = Dense::new(tokens, &vec![0.0; outputs], Linear, |at, output| of_outputs[at * outputs + output]);
            add(&mut self.fitted.slopes, &sum.of(&by_input));
        }
        self.backwards.of(of_outputs)
    }
}

fn transposed(Shape { inputs, outputs, .. }: Shape, values: &[f32]) -> Dense {
    Dense::new(outputs, &vec![0.0; inputs], Linear, |output, input| values[input * outputs + output])
}

fn noise(count: usize, spread: f32, random: &mut Rng) -> Vec<f32> {
    (0..count).map(|_| (random.f32() * 2.0 - 1.0) * spread).collect()
}

pub struct Trainer {
    vectors: Vec<Fitted>,
    /// The vectors whose cues were met since the last step.
    met: Vec<u32>,
    layers: Vec<Layer>,
    forwards: Layers,
}

impl Trainer {
    pub fn new(vectors: usize, scores: usize, random: &mut Rng) -> Self {
        let layers: Vec<Layer> = Shape::all(scores).map(|shape| Layer::new(shape, random)).collect();
        let vectors = (0..vectors).map(|_| Fitted::new(noise(WIDTH, 0.03, random))).collect();
        Self { vectors, met: Vec::new(), forwards: Layers::new(&values(&layers), scores), layers }
    }

    /// `slopes` says by how much the loss rises with each of the passage's scores.
    pub fn learn(&mut self, passage: &Passage, slopes: impl Fn(&[f32]) -> Vec<f32>) {
        let tokens = passage.sums(|vector| array::from_fn(|at| self.vectors[vector].values[..WIDTH][at]));
        let mut of_tokens = self.there_and_back(passage, tokens.clone(), &slopes);
        let (mut pushed, harm) = (tokens, of_tokens.as_flattened());
        add_times(pushed.as_flattened_mut(), PUSH / (length(harm) + 1e-9), harm);
        add(of_tokens.as_flattened_mut(), self.there_and_back(passage, pushed, &slopes).as_flattened());

        let mut of_lines = vec![[0.0; WIDTH]; groups(&passage.lines)];
        passage.lines.iter().zip(&of_tokens).for_each(|(line, slopes)| add(&mut of_lines[*line as usize], slopes));
        for (cues, slopes) in [(&passage.of_tokens, &of_tokens), (&passage.of_lines, &of_lines)] {
            for cue in cues {
                add_times(&mut self.vectors[cue.vector as usize].slopes, cue.amount, &slopes[cue.at as usize]);
                self.met.push(cue.vector);
            }
        }
    }

    /// Notes the slopes along the layers, and returns those along the tokens.
    pub(super) fn there_and_back(
        &mut self,
        passage: &Passage,
        mut tokens: Vec<Vector>,
        slopes: impl Fn(&[f32]) -> Vec<f32>,
    ) -> Vec<Vector> {
        let apply = |block: &Block| {
            let (given, trace) = (tokens.clone(), block.apply(&tokens, passage));
            add(tokens.as_flattened_mut(), &trace.change);
            (given, trace)
        };
        let traces: Vec<(Vec<Vector>, Trace)> = self.forwards.blocks.iter().map(apply).collect();
        let mut of_scores = slopes(&self.forwards.last.of(tokens.as_flattened()));
        let share = (STEEPEST / length(&of_scores)).min(1.0);
        of_scores.iter_mut().for_each(|slope| *slope *= share);

        let (blocks, last) = self.layers.as_chunks_mut();
        let mut of_tokens = last[0].back(tokens.as_flattened(), &of_scores).as_chunks().0.to_vec();
        for ([gates, offers, change], (given, trace)) in blocks.iter_mut().zip(traces).rev() {
            let changes = of_tokens.as_flattened().iter().zip(&trace.change);
            let of_change: Vec<f32> = changes.map(|(slope, change)| if *change > 0.0 { *slope } else { 0.0 }).collect();
            let [of_gates, of_offers] = trace.slopes(passage, &change.back(&trace.heard, &of_change), &mut of_tokens);
            add(of_tokens.as_flattened_mut(), &gates.back(given.as_flattened(), &of_gates));
            add(of_tokens.as_flattened_mut(), &offers.back(given.as_flattened(), &of_offers));
        }
        of_tokens
    }

    /// Moves by what was learned since the last step, at this share of the full rate.
    pub fn step(&mut self, share: f32) {
        for layer in &mut self.layers {
            layer.fitted.step(&OF_LAYERS, share);
            layer.backwards = transposed(layer.shape, &layer.fitted.values);
        }
        self.forwards = Layers::new(&values(&self.layers), self.forwards.last.outputs);
        self.met.sort_unstable();
        self.met.dedup();
        self.met.drain(..).for_each(|vector| self.vectors[vector as usize].step(&OF_VECTORS, share));
    }

    pub fn finish(self) -> Parameters {
        let in_units = |vector: &Fitted| array::from_fn(|at| (vector.values[at] / STEP).round() as i8);
        Parameters { vectors: self.vectors.iter().map(in_units).collect(), layers: values(&self.layers) }
    }
}

fn values(layers: &[Layer]) -> Vec<Vec<f32>> {
    layers.iter().map(|layer| layer.fitted.values.clone()).collect()
}

fn length(values: &[f32]) -> f32 {
    values.iter().map(|value| value * value).sum::<f32>().sqrt()
}
