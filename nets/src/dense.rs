//! The product of pixels, or of tokens, with a matrix of weights, where nearly all the time goes.

use std::array;

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_vecmath::{Gelu, Sigmoid, Silu};

/// So many pixels fit in the second-level cache, together with what a layer makes of them.
pub const BATCH: usize = 96;
/// The sums of this many pixels by this many vectors of outputs, and their operands, fill AVX2's sixteen registers.
const PIXELS: usize = 6;
const VECTORS: usize = 2;
const CACHE_LINE: usize = 64;

#[derive(Clone, Copy)]
pub enum Activation {
    Linear,
    Relu,
    Gelu,
    Silu,
    Sigmoid,
}

impl Activation {
    pub fn apply(self, values: &mut [f32]) {
        match self {
            Self::Linear => {}
            Self::Relu => values.iter_mut().for_each(|value| *value = value.max(0.0)),
            Self::Gelu => Gelu {}.map_mut(values),
            Self::Silu => Silu {}.map_mut(values),
            Self::Sigmoid => Sigmoid {}.map_mut(values),
        }
    }
}

pub struct Dense {
    pub inputs: usize,
    pub outputs: usize,
    activation: Activation,
    /// From `start`, a panel for each few vectors of outputs: their biases, then their weights for each input.
    panels: Vec<f32>,
    start: usize,
}

impl Dense {
    /// `weight` takes an input and an output.
    pub fn new(inputs: usize, biases: &[f32], activation: Activation, weight: impl Fn(usize, usize) -> f32) -> Self {
        let (outputs, width) = (biases.len(), VECTORS * Lanes.dispatch());
        let length = (1 + inputs) * outputs.next_multiple_of(width);
        let mut panels = vec![0.0; length + CACHE_LINE / size_of::<f32>()];
        let start = panels.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<f32>();
        panels.truncate(start + length);
        for (panel, first) in panels[start..].chunks_exact_mut((1 + inputs) * width).zip((0..).step_by(width)) {
            let columns = first..outputs.min(first + width);
            panel[..columns.len()].copy_from_slice(&biases[columns.clone()]);
            for (input, row) in panel[width..].chunks_exact_mut(width).enumerate() {
                row.iter_mut().zip(columns.clone()).for_each(|(slot, output)| *slot = weight(input, output));
            }
        }
        Self { inputs, outputs, activation, panels, start }
    }

    /// Writes the outputs of each pixel of `input` to the start of `output`, and returns that part.
    pub fn write<'a>(&self, input: &[f32], output: &'a mut [f32]) -> &'a mut [f32] {
        let output = &mut output[..input.len() / self.inputs * self.outputs];
        for (input, output) in input.chunks(BATCH * self.inputs).zip(output.chunks_mut(BATCH * self.outputs)) {
            Product { dense: self, input, output }.dispatch();
            self.activation.apply(output);
        }
        output
    }

    pub fn of(&self, input: &[f32]) -> Vec<f32> {
        let mut output = vec![0.0; input.len() / self.inputs * self.outputs];
        self.write(input, &mut output);
        output
    }
}

pub fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}

/// How many numbers a vector holds on this processor.
struct Lanes;

impl SimdOp for Lanes {
    type Output = usize;

    fn eval<I: Isa>(self, isa: I) -> usize {
        isa.f32().len()
    }
}

struct Product<'a> {
    dense: &'a Dense,
    input: &'a [f32],
    output: &'a mut [f32],
}

impl SimdOp for Product<'_> {
    type Output = ();

    // Only what is inlined into `dispatch` is compiled for the processor's vectors, so no closure here touches one.
    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Dense { inputs, outputs, start, ref panels, .. } = *self.dense;
        let ops = isa.f32();
        let (lanes, width) = (ops.len(), VECTORS * ops.len());
        let mut edge = vec![0.0; PIXELS * width];
        for (panel, first) in panels[start..].chunks_exact((1 + inputs) * width).zip((0..).step_by(width)) {
            let (biases, weights) = panel.split_at(width);
            let biases = [ops.load(biases), ops.load(&biases[lanes..])];
            for (input, output) in self.input.chunks(PIXELS * inputs).zip(self.output.chunks_mut(PIXELS * outputs)) {
                // The last pixel stands in for any that are missing.
                let pixels: [&[f32]; PIXELS] =
                    array::from_fn(|index| &input[(index * inputs).min(input.len() - inputs)..][..inputs]);
                let mut sums = [biases; PIXELS];
                for (channel, row) in (0..inputs).zip(weights.chunks_exact(width)) {
                    let row = [ops.load(row), ops.load(&row[lanes..])];
                    for (sums, pixel) in sums.iter_mut().zip(pixels) {
                        for (sum, weights) in sums.iter_mut().zip(row) {
                            *sum = ops.mul_add(ops.splat(pixel[channel]), weights, *sum);
                        }
                    }
                }
                // One path for all the stores, or the compiler keeps a sum in memory and the loop takes twice as long.
                let is_whole = output.len() == PIXELS * outputs && first + width <= outputs;
                let (target, stride) = if is_whole { (&mut output[first..], outputs) } else { (&mut edge[..], width) };
                for (index, [low, high]) in sums.into_iter().enumerate() {
                    let target = &mut target[index * stride..][..width];
                    ops.store(low, target);
                    ops.store(high, &mut target[lanes..]);
                }
                if !is_whole {
                    let kept = width.min(outputs - first);
                    for (output, sums) in output.chunks_mut(outputs).zip(edge.chunks(width)) {
                        output[first..][..kept].copy_from_slice(&sums[..kept]);
                    }
                }
            }
        }
    }
}
