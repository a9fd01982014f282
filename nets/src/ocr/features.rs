//! What passes from layer to layer, and the steps that have no weights.

use std::ops::Range;

use crate::dense::{Dense, add};

/// A picture of any number of channels: row after row, with each pixel's channels together.
#[derive(Clone, Debug, PartialEq)]
pub struct Features {
    pub height: usize,
    pub width: usize,
    pub channels: usize,
    pub values: Vec<f32>,
}

impl Features {
    pub(crate) fn zeros(height: usize, width: usize, channels: usize) -> Self {
        Self { height, width, channels, values: vec![0.0; height * width * channels] }
    }

    /// Some pixels of one row.
    pub(crate) fn span(&self, y: usize, xs: Range<usize>) -> &[f32] {
        &self.values[(y * self.width + xs.start) * self.channels..][..xs.len() * self.channels]
    }

    pub(crate) fn pixel(&self, y: usize, x: usize) -> &[f32] {
        self.span(y, x..x + 1)
    }

    pub(crate) fn rows(&self, ys: Range<usize>) -> &[f32] {
        &self.values[ys.start * self.width * self.channels..ys.end * self.width * self.channels]
    }

    /// Visits each pixel with its row and column.
    pub(crate) fn update(&mut self, mut visit: impl FnMut(usize, usize, &mut [f32])) {
        for (y, row) in self.values.chunks_exact_mut(self.width * self.channels).enumerate() {
            for (x, pixel) in row.chunks_exact_mut(self.channels).enumerate() {
                visit(y, x, pixel);
            }
        }
    }

    /// Of each channel.
    pub(crate) fn means(&self) -> Vec<f32> {
        // Row by row, as one long sum would lose the small terms.
        let mut sums = vec![0.0; self.channels];
        for row in self.values.chunks_exact(self.width * self.channels) {
            let mut of_row = vec![0.0; self.channels];
            row.chunks_exact(self.channels).for_each(|pixel| add(&mut of_row, pixel));
            add(&mut sums, &of_row);
        }
        sums.iter().map(|sum| sum / (self.height * self.width) as f32).collect()
    }

    /// Adds features of half the height and width.
    pub(crate) fn add_enlarged(&mut self, half: &Self) {
        self.update(|y, x, pixel| add(pixel, half.pixel(y / 2, x / 2)));
    }

    /// The channels of them all, at the size of the last. Each is half as tall and wide as the next.
    pub(crate) fn stack(levels: &[Self; 4]) -> Self {
        let Self { height, width, channels, .. } = levels[3];
        let mut stack = Self::zeros(height, width, 4 * channels);
        stack.update(|y, x, pixel| {
            for ((part, level), halvings) in pixel.chunks_exact_mut(channels).zip(levels).zip([3, 2, 1, 0]) {
                part.copy_from_slice(level.pixel(y >> halvings, x >> halvings));
            }
        });
        stack
    }

    /// The greatest of each pixel and those to its right and below, followed by the channels of `other`.
    pub(crate) fn max_pool_beside(&self, other: &Self) -> Self {
        let mut both = Self::zeros(self.height, self.width, self.channels + other.channels);
        both.update(|y, x, pixel| {
            let (below, right) = ((y + 1).min(self.height - 1), (x + 1).min(self.width - 1));
            let (pooled, rest) = pixel.split_at_mut(self.channels);
            let upper = self.pixel(y, x).iter().zip(self.pixel(y, right));
            let lower = self.pixel(below, x).iter().zip(self.pixel(below, right));
            for (greatest, ((a, b), (c, d))) in pooled.iter_mut().zip(upper.zip(lower)) {
                *greatest = a.max(*b).max(c.max(*d));
            }
            rest.copy_from_slice(other.pixel(y, x));
        });
        both
    }

    /// One row, of the means of each two columns.
    pub(crate) fn column_pairs(&self) -> Self {
        let mut pairs = Self::zeros(1, self.width / 2, self.channels);
        pairs.update(|_, x, mean| {
            (0..2 * self.height).for_each(|i| add(mean, self.pixel(i / 2, 2 * x + i % 2)));
            mean.iter_mut().for_each(|sum| *sum /= (2 * self.height) as f32);
        });
        pairs
    }
}

impl Dense {
    pub(super) fn apply(&self, input: &Features) -> Features {
        Features { channels: self.outputs, values: self.of(&input.values), ..*input }
    }
}
