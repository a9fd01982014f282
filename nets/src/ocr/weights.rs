//! Takes the layers of an ONNX file in the order of its graph. Each must have the shape that the network asks for.

use std::collections::{HashMap, VecDeque};

use anyhow::{Context, Result, ensure};
use rten_onnx::onnx::{DataType, ModelProto, NodeProto, TensorProto};

use super::convolution::{Convolution, Depthwise, Window};
use crate::dense::{Activation, Dense};

const ANOTHER_NETWORK: &str = "it holds another network than PP-OCRv6 small";
/// Training left many weights all but zero, and some processors take a hundred times as long over such numbers.
const NEGLIGIBLE: f32 = 1e-12;
const BATCH_NORM_EPSILON: f32 = 1e-5;

pub struct Weights {
    layers: VecDeque<Layer>,
    /// The file's list of characters, one a line.
    pub characters: Option<String>,
}

struct Layer {
    shape: Vec<usize>,
    weights: Vec<f32>,
    biases: Option<Vec<f32>>,
}

impl Weights {
    pub fn parse(file: Vec<u8>) -> Result<Self> {
        let model = ModelProto::parse_buf(&file).context("it is not an ONNX file")?;
        drop(file);
        let graph = model.graph.context("it is not an ONNX file")?;
        // Single numbers are parts of formulas, which the networks spell out.
        let is_learned =
            |tensor: &TensorProto| tensor.data_type == Some(DataType::FLOAT) && !matches!(tensor.dims[..], [] | [1]);
        let learned = graph.initializer.into_iter().filter(is_learned);
        let mut learned = learned.map(|tensor| (tensor.name.clone().unwrap_or_default(), tensor)).collect();
        let mut layers = VecDeque::new();
        for node in &graph.node {
            absorb(node, &mut learned, &mut layers).context(ANOTHER_NETWORK)?;
        }
        let characters = model.metadata_props.into_iter().find(|entry| entry.key.as_deref() == Some("character"));
        Ok(Self { layers, characters: characters.and_then(|entry| entry.value) })
    }

    pub fn finish(self) -> Result<()> {
        ensure!(self.layers.is_empty(), ANOTHER_NETWORK);
        Ok(())
    }

    /// The next layer's weights and biases.
    pub fn take(&mut self, shape: &[usize], outputs: usize) -> Result<(Vec<f32>, Vec<f32>)> {
        let layer = self.layers.pop_front().context(ANOTHER_NETWORK)?;
        let biases = layer.biases.unwrap_or_else(|| vec![0.0; outputs]);
        let is_whole = layer.weights.len() == shape.iter().product() && biases.len() == outputs;
        ensure!(layer.shape == shape && is_whole, ANOTHER_NETWORK);
        Ok((layer.weights, biases))
    }

    pub fn convolution(&mut self, from: usize, to: usize, window: Window, then: Activation) -> Result<Convolution> {
        let (weights, biases) = self.take(&[to, from, window.size[0], window.size[1]], to)?;
        let weight = |input, output| weights[(output * from + input % from) * window.area() + input / from];
        Ok(Convolution { window, dense: Dense::new(window.area() * from, &biases, then, weight) })
    }

    pub fn pointwise(&mut self, from: usize, to: usize, then: Activation) -> Result<Dense> {
        let (weights, biases) = self.take(&[to, from, 1, 1], to)?;
        Ok(Dense::new(from, &biases, then, |input, output| weights[output * from + input]))
    }

    pub fn depthwise(&mut self, channels: usize, window: Window) -> Result<Depthwise> {
        let (weights, biases) = self.take(&[channels, 1, window.size[0], window.size[1]], channels)?;
        Ok(Depthwise::new(window, biases, |pixel, channel| weights[channel * window.area() + pixel]))
    }

    pub fn linear(&mut self, from: usize, to: usize, then: Activation) -> Result<Dense> {
        let (weights, biases) = self.take(&[from, to], to)?;
        Ok(Dense::new(from, &biases, then, |input, output| weights[input * to + output]))
    }

    /// A transposed convolution that makes four pixels of each: the upper two, then the lower.
    pub fn doubling(&mut self, from: usize, to: usize, then: Activation) -> Result<Dense> {
        let (weights, biases) = self.take(&[from, to, 2, 2], to)?;
        let weight = |input, output| weights[(input * to + output % to) * 4 + output / to];
        Ok(Dense::new(from, &biases.repeat(4), then, weight))
    }
}

/// A node with weights opens a layer; one that adds a bias or normalises is folded into the last.
fn absorb(node: &NodeProto, learned: &mut HashMap<String, TensorProto>, layers: &mut VecDeque<Layer>) -> Option<()> {
    let tensors: Vec<TensorProto> = node.input.iter().filter_map(|name| learned.remove(name)).collect();
    match (node.op_type.as_deref()?, &tensors[..]) {
        (_, []) | ("Resize", _) => {}
        ("Conv" | "ConvTranspose" | "MatMul" | "Mul", [weights]) => {
            let shape = weights.dims.iter().map(|&length| length as usize).collect();
            layers.push_back(Layer { shape, weights: numbers(weights), biases: None });
        }
        ("Add", [biases]) => layers.back_mut()?.biases = Some(numbers(biases)),
        ("BatchNormalization", [scales, shifts, means, variances]) => {
            let layer = layers.back_mut().filter(|layer| layer.biases.is_none())?;
            let [scales, mut shifts, means, variances] = [scales, shifts, means, variances].map(numbers);
            let each = layer.weights.len().checked_div(scales.len()).filter(|&each| each > 0)?;
            for (channel, weights) in layer.weights.chunks_mut(each).enumerate() {
                let gain = scales.get(channel)? / (variances.get(channel)? + BATCH_NORM_EPSILON).sqrt();
                weights.iter_mut().for_each(|weight| *weight *= gain);
                *shifts.get_mut(channel)? -= means.get(channel)? * gain;
            }
            layer.biases = Some(shifts);
        }
        _ => return None,
    }
    Some(())
}

fn numbers(tensor: &TensorProto) -> Vec<f32> {
    let raw = tensor.raw_data.as_ref().map(|raw| raw.take()).unwrap_or_default();
    let all = raw.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).chain(tensor.float_data.iter().copied());
    all.map(|number| if number.abs() < NEGLIGIBLE { 0.0 } else { number }).collect()
}
