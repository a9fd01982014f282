//! The two PP-OCRv6 small networks, written out layer by layer and given their weights from the ONNX files.
//!
//! Both are mostly depthwise and pointwise convolutions. With a pixel's channels side by side, the first is plain vector
//! arithmetic and the second a product with weights that are packed once, and a few pixels can go through several
//! layers while they are in the cache. A general runtime keeps ONNX's planes, and passes over memory once an operator.
//!
//! A call uses one thread.

mod attention;
mod backbone;
mod convolution;
mod detector;
mod features;
mod recognizer;
#[cfg(test)]
mod tests;
mod weights;

pub use detector::Detector;
pub use features::Features;
pub use recognizer::{Guess, Recognizer};
