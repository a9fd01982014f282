//! The network that marks where text is.

use anyhow::Result;

use super::backbone::{Gate, Stage, Stem};
use super::convolution::{Convolution, Depthwise, Window};
use super::features::Features;
use super::weights::Weights;
use crate::dense::Activation::{Linear, Relu, Sigmoid};
use crate::dense::Dense;

/// The channels of the pyramid's levels, and of what each gives to the head.
const PYRAMID: usize = 96;
const HEAD: usize = 24;

pub struct Detector {
    stem: Stem,
    stages: [Stage; 4],
    /// Both from the coarsest level to the finest.
    entries: Vec<(Dense, Gate)>,
    exits: Vec<(Depthwise, Dense, Gate)>,
    head: Convolution,
    doublings: [Dense; 2],
}

impl Detector {
    /// A picture's sides must be multiples of this.
    pub const BLOCK: usize = 32;

    pub fn load(onnx: Vec<u8>) -> Result<Self> {
        let mut file = Weights::parse(onnx)?;
        let weights = &mut file;
        let stem = Stem::load(weights, 48)?;
        let stages = [
            Stage::load(weights, None, 48, 2)?,
            Stage::load(weights, Some([2, 2]), 96, 2)?,
            Stage::load(weights, Some([2, 2]), 192, 4)?,
            Stage::load(weights, Some([2, 2]), 384, 2)?,
        ];
        let gate = |weights: &mut Weights, channels| Gate::load(weights, channels, 0.2, 1.0);
        let (mut entries, mut exits) = (Vec::new(), Vec::new());
        for channels in [384, 192, 96, 48] {
            entries.push((weights.pointwise(channels, PYRAMID, Linear)?, gate(weights, PYRAMID)?));
        }
        for _ in &entries {
            let smooth = weights.depthwise(PYRAMID, Window::square(7, 1))?;
            exits.push((smooth, weights.pointwise(PYRAMID, HEAD, Linear)?, gate(weights, HEAD)?));
        }
        let head = weights.convolution(4 * HEAD, HEAD, Window::square(3, 1), Relu)?;
        let doublings = [weights.doubling(HEAD, HEAD, Relu)?, weights.doubling(HEAD, 1, Sigmoid)?];
        file.finish()?;
        Ok(Self { stem, stages, entries, exits, head, doublings })
    }

    /// Takes blue, green and red from -1 to 1. Gives each pixel's chance of lying in the core of a line.
    pub fn chances(&self, picture: Features) -> Vec<f32> {
        let Features { height, width, channels, .. } = picture;
        assert!(channels == 3 && [height, width].iter().all(|&side| side > 0 && side.is_multiple_of(Self::BLOCK)));
        let head = self.head.apply(&Features::stack(&self.pyramid(picture)));
        let mut chances = vec![0.0; height * width];
        for (y, rows) in chances.chunks_exact_mut(4 * width).enumerate() {
            let squares = self.doublings[1].of(&self.doublings[0].of(head.rows(y..y + 1)));
            for (x, square) in squares.as_chunks::<16>().0.iter().enumerate() {
                // Four quarters of four pixels each.
                for (row, first) in rows.chunks_exact_mut(width).zip([0, 2, 8, 10]) {
                    row[4 * x..][..4].copy_from_slice(&[0, 1, 4, 5].map(|offset| square[first + offset]));
                }
            }
        }
        chances
    }

    /// From the coarsest level to the finest, each having seen those before it.
    fn pyramid(&self, picture: Features) -> [Features; 4] {
        let mut found = vec![self.stages[0].apply(&self.stem.apply(&picture))];
        drop(picture);
        for (index, stage) in self.stages[1..].iter().enumerate() {
            found.push(stage.apply(&found[index]));
        }
        let mut coarser = None;
        std::array::from_fn(|index| {
            let ((entry, entry_gate), (smooth, exit, exit_gate)) = (&self.entries[index], &self.exits[index]);
            let mut level = entry.apply(&found.remove(3 - index));
            entry_gate.apply(&mut level);
            if let Some(coarser) = coarser.take() {
                level.add_enlarged(&coarser);
            }
            let mut output = exit.apply(&smooth.apply(coarser.insert(level)));
            exit_gate.apply(&mut output);
            output
        })
    }
}
