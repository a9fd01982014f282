//! The arithmetic of jobdrop's neural networks. It is a crate of its own so that it is optimised in every profile.

mod dense;
pub mod ocr;
pub mod tagger;
