//! The transformer layer through which each step of a line sees all the others.

use anyhow::Result;
use rten_simd::SimdOp;
use rten_vecmath::Softmax;

use super::weights::Weights;
use crate::dense::Activation::{Linear, Silu};
use crate::dense::{Dense, add};

pub const CHANNELS: usize = 120;
/// The channels of each of the eight heads.
const HEAD: usize = 15;

pub struct Transformer {
    before_attention: LayerNorm,
    queries_keys_values: Dense,
    merge: Dense,
    before_expansion: LayerNorm,
    expand: Dense,
    project: Dense,
}

impl Transformer {
    pub fn load(weights: &mut Weights) -> Result<Self> {
        Ok(Self {
            before_attention: LayerNorm::load(weights, 1e-5)?,
            queries_keys_values: weights.linear(CHANNELS, 3 * CHANNELS, Linear)?,
            merge: weights.linear(CHANNELS, CHANNELS, Linear)?,
            before_expansion: LayerNorm::load(weights, 1e-5)?,
            expand: weights.linear(CHANNELS, 2 * CHANNELS, Silu)?,
            project: weights.linear(2 * CHANNELS, CHANNELS, Linear)?,
        })
    }

    pub fn apply(&self, steps: &mut [f32]) {
        let attended = attend(&self.queries_keys_values.of(&self.before_attention.of(steps)));
        add(steps, &self.merge.of(&attended));
        let hidden = self.expand.of(&self.before_expansion.of(steps));
        add(steps, &self.project.of(&hidden));
    }
}

/// Takes each step's query, key and value.
fn attend(steps: &[f32]) -> Vec<f32> {
    let steps = steps.as_chunks::<{ 3 * CHANNELS }>().0;
    let (count, scale) = (steps.len(), (HEAD as f32).sqrt().recip());
    let mut attended = vec![0.0; count * CHANNELS];
    for head in (0..CHANNELS).step_by(HEAD) {
        let queries: Vec<f32> = steps.iter().flat_map(|step| &step[head..][..HEAD]).map(|it| it * scale).collect();
        let keys = Dense::new(HEAD, &vec![0.0; count], Linear, |channel, step| steps[step][CHANNELS + head + channel]);
        let values =
            Dense::new(count, &[0.0; HEAD], Linear, |step, channel| steps[step][2 * CHANNELS + head + channel]);
        let mut shares = keys.of(&queries);
        for shares in shares.chunks_exact_mut(count) {
            Softmax::new_mut(shares).dispatch();
        }
        for (step, mixed) in attended.chunks_exact_mut(CHANNELS).zip(values.of(&shares).as_chunks::<HEAD>().0) {
            step[head..][..HEAD].copy_from_slice(mixed);
        }
    }
    attended
}

pub struct LayerNorm {
    scales: Vec<f32>,
    shifts: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    pub fn load(weights: &mut Weights, epsilon: f32) -> Result<Self> {
        let (scales, shifts) = weights.take(&[CHANNELS], CHANNELS)?;
        Ok(Self { scales, shifts, epsilon })
    }

    pub fn of(&self, steps: &[f32]) -> Vec<f32> {
        let mut normal = Vec::with_capacity(steps.len());
        for step in steps.as_chunks::<CHANNELS>().0 {
            let mean = step.iter().sum::<f32>() / CHANNELS as f32;
            let variance = step.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / CHANNELS as f32;
            let gain = (variance + self.epsilon).sqrt().recip();
            let channels = step.iter().zip(&self.scales).zip(&self.shifts);
            normal.extend(channels.map(|((value, scale), shift)| (value - mean) * gain * scale + shift));
        }
        normal
    }
}
