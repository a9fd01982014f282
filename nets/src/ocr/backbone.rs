//! The parts that both networks are built of.

use anyhow::Result;

use super::convolution::{Convolution, Depthwise, Window};
use super::features::Features;
use super::weights::Weights;
use crate::dense::Activation::{Gelu, Linear, Relu};
use crate::dense::{BATCH, Dense, add};

/// The stem's features are the largest of all, so it makes this many rows at a time.
const STEM_ROWS: usize = 24;

/// Takes blue, green and red to features of a quarter the height and width.
pub struct Stem {
    first: Convolution,
    narrow: Convolution,
    widen: Convolution,
    merge: Convolution,
    last: Dense,
}

impl Stem {
    pub fn load(weights: &mut Weights, channels: usize) -> Result<Self> {
        let (half, halving, sliding) = (channels / 2, Window::square(3, 2), Window::square(2, 1));
        Ok(Self {
            first: weights.convolution(3, half, halving, Relu)?,
            narrow: weights.convolution(half, half / 2, sliding, Relu)?,
            widen: weights.convolution(half / 2, half, sliding, Relu)?,
            merge: weights.convolution(channels, half, halving, Relu)?,
            last: weights.pointwise(half, channels, Relu)?,
        })
    }

    pub fn apply(&self, picture: &Features) -> Features {
        let mut output = Features::zeros(picture.height / 4, picture.width / 4, self.last.outputs);
        let slabs = output.values.chunks_mut(STEM_ROWS * output.width * output.channels);
        for (slab, top) in slabs.zip((0..).step_by(STEM_ROWS)) {
            // A row sees no further than the rows beside it, so with those the slabs meet exactly.
            let bottom = output.height.min(top + STEM_ROWS);
            let (from, to) = (top.saturating_sub(1), output.height.min(bottom + 1));
            let part =
                Features { height: 4 * (to - from), values: picture.rows(4 * from..4 * to).to_vec(), ..*picture };
            let first = self.first.apply(&part);
            let detail = self.widen.apply(&self.narrow.apply(&first));
            let merged = self.merge.apply(&first.max_pool_beside(&detail));
            self.last.write(merged.rows(top - from..bottom - from), slab);
        }
        output
    }
}

/// Blocks that work at one size.
pub struct Stage(Vec<Block>);

impl Stage {
    /// With a `stride`, one more block comes first, to shrink the features and double their channels.
    pub fn load(weights: &mut Weights, stride: Option<[usize; 2]>, channels: usize, blocks: usize) -> Result<Self> {
        let mut stage = Vec::new();
        if let Some(stride) = stride {
            stage.push(Block::load(weights, stride, channels / 2, channels, false)?);
        }
        for index in 0..blocks {
            // The first of each pair.
            let is_gated = index % 2 == 0 && index + 1 < blocks;
            stage.push(Block::load(weights, [1, 1], channels, channels, is_gated)?);
        }
        Ok(Self(stage))
    }

    pub fn apply(&self, input: &Features) -> Features {
        self.0[1..].iter().fold(self.0[0].apply(input), |features, block| block.apply(&features))
    }
}

/// Mixes neighbouring pixels, and then each pixel's channels.
struct Block {
    spatial: Depthwise,
    gate: Option<Gate>,
    expand: Dense,
    project: Dense,
}

impl Block {
    fn load(weights: &mut Weights, stride: [usize; 2], from: usize, to: usize, is_gated: bool) -> Result<Self> {
        Ok(Self {
            spatial: weights.depthwise(from, Window { size: [3, 3], stride })?,
            gate: is_gated.then(|| Gate::load(weights, from, 1.0 / 6.0, 0.0)).transpose()?,
            expand: weights.pointwise(from, 2 * from, Gelu)?,
            project: weights.pointwise(2 * from, to, Linear)?,
        })
    }

    fn apply(&self, input: &Features) -> Features {
        let mut features = self.spatial.apply(input);
        if let Some(gate) = &self.gate {
            gate.apply(&mut features);
        }
        if self.project.outputs != features.channels {
            return self.project.apply(&self.expand.apply(&features));
        }
        let (mut hidden, mut change) = (vec![0.0; BATCH * self.expand.outputs], vec![0.0; BATCH * features.channels]);
        for batch in features.values.chunks_mut(BATCH * features.channels) {
            let hidden = self.expand.write(batch, &mut hidden);
            add(batch, self.project.write(hidden, &mut change));
        }
        features
    }
}

/// Squeeze and excitation: scales each channel by what the whole picture holds.
pub struct Gate {
    squeeze: Dense,
    excite: Dense,
    slope: f32,
    /// The scale of a channel whose gate is shut.
    least: f32,
}

impl Gate {
    pub fn load(weights: &mut Weights, channels: usize, slope: f32, least: f32) -> Result<Self> {
        let squeeze = weights.pointwise(channels, channels / 4, Relu)?;
        Ok(Self { squeeze, excite: weights.pointwise(channels / 4, channels, Linear)?, slope, least })
    }

    pub fn apply(&self, features: &mut Features) {
        let mut scales = self.excite.of(&self.squeeze.of(&features.means()));
        scales.iter_mut().for_each(|scale| *scale = self.least + (*scale * self.slope + 0.5).clamp(0.0, 1.0));
        features.update(|_, _, pixel| pixel.iter_mut().zip(&scales).for_each(|(value, scale)| *value *= scale));
    }
}
