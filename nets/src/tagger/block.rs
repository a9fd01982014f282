//! One round in which the tokens hear of each other.
//!
//! Each token makes an offer. A memory that runs forwards and one that runs backwards take in as much of it as the
//! token's gates say. The rest is averaged over the token's line, and over the tokens that are spelled like it.

use super::{Passage, Shape, Vector, WIDTH, add_times, groups};
use crate::dense::Activation::{Linear, Relu, Sigmoid};
use crate::dense::{Dense, add};

pub const MEMORY: usize = 24;
const AVERAGED: usize = 8;
const GATES: usize = 2 * MEMORY;
/// The two memories, and then the two averages.
const OFFER: usize = GATES + 2 * AVERAGED;
/// What came of the others' offers, and then the token itself.
const HEARD: usize = OFFER + WIDTH;

pub struct Block {
    gates: Dense,
    offers: Dense,
    change: Dense,
}

/// Each step's result, token by token.
pub struct Trace {
    gates: Vec<f32>,
    offers: Vec<f32>,
    pub heard: Vec<f32>,
    /// To be added to the tokens.
    pub change: Vec<f32>,
}

impl Block {
    pub const SHAPES: [Shape; 3] = [
        Shape { inputs: WIDTH, outputs: GATES, activation: Sigmoid },
        Shape { inputs: WIDTH, outputs: OFFER, activation: Linear },
        Shape { inputs: HEARD, outputs: WIDTH, activation: Relu },
    ];

    pub fn new(layers: &[Vec<f32>; 3]) -> Self {
        let [gates, offers, change] = std::array::from_fn(|at| Self::SHAPES[at].dense(&layers[at]));
        Self { gates, offers, change }
    }

    pub fn apply(&self, tokens: &[Vector], passage: &Passage) -> Trace {
        let (gates, offers) = (self.gates.of(tokens.as_flattened()), self.offers.of(tokens.as_flattened()));
        let mut heard = vec![0.0; tokens.len() * HEARD];
        for way in [0, MEMORY] {
            let mut memory = [0.0; MEMORY];
            for at in in_turn(way, tokens.len()) {
                heard[at * HEARD + way..][..MEMORY].copy_from_slice(&memory);
                let (gates, offer) = (part(&gates, at * GATES + way), part(&offers, at * OFFER + way));
                memory = std::array::from_fn(|cell| memory[cell] + gates[cell] * (offer[cell] - memory[cell]));
            }
        }
        average::<OFFER, HEARD>(passage, &offers, &mut heard);
        heard.chunks_exact_mut(HEARD).zip(tokens).for_each(|(heard, token)| heard[OFFER..].copy_from_slice(token));
        Trace { change: self.change.of(&heard), gates, offers, heard }
    }
}

impl Trace {
    /// Takes the loss's slopes along what was heard. Adds those along the tokens to `of_tokens`, and returns those along
    /// the outputs of the gates' layer and of the offers'.
    pub fn slopes(&self, passage: &Passage, of_heard: &[f32], of_tokens: &mut [Vector]) -> [Vec<f32>; 2] {
        let (mut of_gates, mut of_offers) = (vec![0.0; self.gates.len()], vec![0.0; self.offers.len()]);
        for way in [0, MEMORY] {
            let mut of_memory = [0.0; MEMORY];
            for at in in_turn(way, of_tokens.len()).rev() {
                let (gates, offer) = (part(&self.gates, at * GATES + way), part(&self.offers, at * OFFER + way));
                let (memory, direct) = (part(&self.heard, at * HEARD + way), part(of_heard, at * HEARD + way));
                let of_gates = &mut of_gates[at * GATES + way..][..MEMORY];
                let of_offer = &mut of_offers[at * OFFER + way..][..MEMORY];
                for cell in 0..MEMORY {
                    of_offer[cell] = of_memory[cell] * gates[cell];
                    of_gates[cell] = of_offer[cell] * (1.0 - gates[cell]) * (offer[cell] - memory[cell]);
                    of_memory[cell] += direct[cell] - of_offer[cell];
                }
            }
        }
        // Averaging is its own transpose.
        average::<HEARD, OFFER>(passage, of_heard, &mut of_offers);
        of_tokens.iter_mut().zip(of_heard.chunks_exact(HEARD)).for_each(|(token, heard)| add(token, &heard[OFFER..]));
        [of_gates, of_offers]
    }
}

/// The tokens, as the memory that begins at cell `way` meets them.
fn in_turn(way: usize, tokens: usize) -> impl DoubleEndedIterator<Item = usize> {
    (0..tokens).map(move |at| if way == 0 { at } else { tokens - 1 - at })
}

fn part(values: &[f32], start: usize) -> &[f32] {
    &values[start..][..MEMORY]
}

/// Adds the two averages of `from` to `to`, which have so many numbers for each token.
fn average<const FROM: usize, const TO: usize>(passage: &Passage, from: &[f32], to: &mut [f32]) {
    for (of_tokens, start) in [(&passage.lines, GATES), (&passage.spellings, GATES + AVERAGED)] {
        let mut totals = vec![([0.0; AVERAGED], 0.0); groups(of_tokens)];
        for (group, from) in of_tokens.iter().zip(from.chunks_exact(FROM)) {
            let (sums, count) = &mut totals[*group as usize];
            add(sums, &from[start..]);
            *count += 1.0;
        }
        for (group, to) in of_tokens.iter().zip(to.chunks_exact_mut(TO)) {
            let (sums, count) = &totals[*group as usize];
            add_times(&mut to[start..], 1.0 / count, sums);
        }
    }
}
