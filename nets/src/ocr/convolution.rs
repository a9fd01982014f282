//! Convolutions that look at a pixel's neighbours. Beyond the picture's edge, all is zero.

use std::ops::Range;

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp};

use super::features::Features;
use crate::dense::{BATCH, Dense};

/// A depthwise layer takes three vectors of channels at a time, which with AVX-512 are this many.
const FEWEST_CHANNELS: usize = 48;

/// The pixels that a convolution sees, and how far it moves at a step: both down, then across.
#[derive(Clone, Copy)]
pub struct Window {
    pub size: [usize; 2],
    pub stride: [usize; 2],
}

impl Window {
    pub const fn square(size: usize, stride: usize) -> Self {
        Self { size: [size; 2], stride: [stride; 2] }
    }

    pub fn area(self) -> usize {
        self.size[0] * self.size[1]
    }

    fn output(self, input: &Features, channels: usize) -> Features {
        Features::zeros(input.height.div_ceil(self.stride[0]), input.width.div_ceil(self.stride[1]), channels)
    }

    /// Along one axis, how much of the window lies before the picture at this step, and the pixels under the rest.
    #[inline(always)]
    fn clip(self, axis: usize, step: usize, length: usize) -> (usize, Range<usize>) {
        let (centre, before) = (step * self.stride[axis], (self.size[axis] - 1) / 2);
        (before.saturating_sub(centre), centre.saturating_sub(before)..length.min(centre + self.size[axis] - before))
    }
}

/// Each output draws on every channel.
pub struct Convolution {
    pub window: Window,
    /// Takes the window's pixels, row after row.
    pub dense: Dense,
}

impl Convolution {
    pub fn apply(&self, input: &Features) -> Features {
        let Self { window, dense } = self;
        let mut output = window.output(input, dense.outputs);
        let mut places = (0..output.height).flat_map(|y| (0..output.width).map(move |x| (y, x)));
        let mut patches = vec![0.0; BATCH * dense.inputs];
        for batch in output.values.chunks_mut(BATCH * dense.outputs) {
            let patches = &mut patches[..batch.len() / dense.outputs * dense.inputs];
            for (patch, (y, x)) in patches.chunks_exact_mut(dense.inputs).zip(&mut places) {
                let ((top, ys), (left, xs)) = (window.clip(0, y, input.height), window.clip(1, x, input.width));
                if ys.len() * xs.len() < window.area() {
                    patch.fill(0.0);
                }
                for (row, y) in (top..).zip(ys) {
                    let seen = input.span(y, xs.clone());
                    patch[(row * window.size[1] + left) * input.channels..][..seen.len()].copy_from_slice(seen);
                }
            }
            dense.write(patches, batch);
        }
        output
    }
}

/// Each channel draws only on itself.
pub struct Depthwise {
    window: Window,
    biases: Vec<f32>,
    /// Every channel's, for each pixel of the window in turn.
    weights: Vec<f32>,
}

impl Depthwise {
    /// `weight` takes a pixel of the window and a channel.
    pub fn new(window: Window, biases: Vec<f32>, weight: impl Fn(usize, usize) -> f32) -> Self {
        let channels = biases.len();
        assert!(channels >= FEWEST_CHANNELS);
        let weights = (0..window.area() * channels).map(|i| weight(i / channels, i % channels)).collect();
        Self { window, biases, weights }
    }

    pub fn apply(&self, input: &Features) -> Features {
        Sweep { layer: self, input }.dispatch()
    }
}

struct Sweep<'a> {
    layer: &'a Depthwise,
    input: &'a Features,
}

impl SimdOp for Sweep<'_> {
    type Output = Features;

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> Features {
        let Self { layer: Depthwise { window, biases, weights }, input } = self;
        let ops = isa.f32();
        let (channels, lanes, group) = (biases.len(), ops.len(), 3 * ops.len());
        let mut output = window.output(input, channels);
        let mut taps = Vec::with_capacity(window.area());
        for (y, row) in output.values.chunks_exact_mut(output.width * channels).enumerate() {
            let (top, ys) = window.clip(0, y, input.height);
            for (x, pixel) in row.chunks_exact_mut(channels).enumerate() {
                let (left, xs) = window.clip(1, x, input.width);
                taps.clear();
                for (row, y) in (top..).zip(ys.clone()) {
                    for (column, x) in (left..).zip(xs.clone()) {
                        taps.push(((y * input.width + x) * channels, (row * window.size[1] + column) * channels));
                    }
                }
                for index in 0..channels.div_ceil(group) {
                    // The last group may overlap the one before it.
                    let first = (index * group).min(channels - group);
                    let biases = &biases[first..][..group];
                    let mut sums = [ops.load(biases), ops.load(&biases[lanes..]), ops.load(&biases[2 * lanes..])];
                    for (seen, weighed) in &taps {
                        let values = &input.values[seen + first..seen + first + group];
                        let weights = &weights[weighed + first..weighed + first + group];
                        for (sum, at) in sums.iter_mut().zip([0, lanes, 2 * lanes]) {
                            *sum = ops.mul_add(ops.load(&values[at..]), ops.load(&weights[at..]), *sum);
                        }
                    }
                    for (sum, at) in sums.into_iter().zip([0, lanes, 2 * lanes]) {
                        ops.store(sum, &mut pixel[first + at..]);
                    }
                }
            }
        }
        output
    }
}
