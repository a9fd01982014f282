//! The first look at a text: a small fitted network says which phrases may be names.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use jobdrop_nets::tagger::{Parameters, Tagger, WIDTH};
use rustc_hash::FxHashMap;

use super::cues;
use super::score::key_of_line;
use super::text::{Span, Text};

/// What the network looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// These three are found as if the text were a posting, since a person may insist that it is.
    Title,
    Company,
    Place,
    /// The title of a job that the text does offer, unlike those of a résumé or of talk.
    Offer,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Title, Self::Company, Self::Place, Self::Offer];
}

/// A token has three scores for each kind: as a name's first token, as one of them, and as its last.
pub const SCORES: usize = 3 * Kind::ALL.len();
/// Few phrases are names, which the network need not learn.
const UNLIKELY: f32 = -6.0;
/// A longer text is read in passages of about so many tokens, so that little memory is needed.
const PASSAGE: usize = 2000;

pub struct Network {
    vectors: FxHashMap<u64, u32>,
    tagger: Tagger,
}

impl Network {
    /// From its part of the file of weights.
    pub fn read<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Self> {
        let (mut vectors, mut parameters) = (FxHashMap::default(), Parameters::default());
        let numbers = |layer: &str| layer.split(' ').map(|number| number.parse().ok()).collect::<Option<_>>();
        for line in lines {
            match line.split_once('\t')? {
                ("layer", layer) => parameters.layers.push(numbers(layer)?),
                (vector, fact) => {
                    let bytes: [u8; WIDTH] = BASE64_STANDARD.decode(vector).ok()?.try_into().ok()?;
                    vectors.insert(key_of_line(fact), parameters.vectors.len() as u32);
                    parameters.vectors.push(bytes.map(u8::cast_signed));
                }
            }
        }
        Some(Self { vectors, tagger: Tagger::new(parameters, SCORES)? })
    }

    /// Each passage's lines, and the scores of its tokens.
    pub fn look_at(&self, text: &Text<'_>) -> impl Iterator<Item = (Range<usize>, Scores)> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let first = text.spans.get(start)?.start;
            let end = text.spans.partition_point(|row| row.start < first + PASSAGE);
            let lines = std::mem::replace(&mut start, end)..end;
            let passage = cues::passage(text, lines.clone(), |fact| self.vectors.get(&fact.key).copied());
            Some((lines, Scores::new(first, &self.tagger.scores(&passage))))
        })
    }
}

pub struct Scores {
    first_token: usize,
    /// For each token and kind of name: what a phrase earns by starting there, and by ending there.
    ends: Vec<[[f32; 2]; Kind::ALL.len()]>,
}

impl Scores {
    pub fn new(first_token: usize, scores: &[f32]) -> Self {
        let (tokens, mut sums) = (scores.as_chunks::<SCORES>().0, [0.0; Kind::ALL.len()]);
        // What lies between two ends is the difference of two running sums.
        let ends = |token: &[f32; SCORES]| {
            std::array::from_fn(|kind| {
                let ([first, within, last], before) = (token.as_chunks().0[kind], sums[kind]);
                sums[kind] += within;
                [first - before, last + sums[kind]]
            })
        };
        Self { first_token, ends: tokens.iter().map(ends).collect() }
    }

    /// The log-odds that a phrase is such a name, against its being nothing.
    #[inline]
    pub fn of(&self, kind: Kind, phrase: &Span) -> f32 {
        let ends = |token: usize| self.ends[token - self.first_token][kind as usize];
        ends(phrase.start)[0] + ends(phrase.end - 1)[1] + UNLIKELY
    }
}
