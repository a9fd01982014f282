use std::cell::Cell;

use fastrand::Rng;

use super::{Cue, Parameters, Passage, Tagger, Trainer, WIDTH};

/// Lines of four tokens, each with one cue: its word.
fn passage(words: &[u32]) -> Passage {
    Passage {
        lines: (0..words.len() as u32).map(|at| at / 4).collect(),
        spellings: words.to_vec(),
        of_tokens: (0..).zip(words).map(|(at, &vector)| Cue { at, vector, amount: 1.0 }).collect(),
        of_lines: Vec::new(),
    }
}

#[test]
fn the_slopes_are_those_that_a_small_nudge_shows() {
    let mut random = Rng::with_seed(1);
    let (mut trainer, passage) = (Trainer::new(0, 1, &mut random), passage(&[0, 1, 2, 1, 3, 0, 0]));
    let tokens: Vec<[f32; WIDTH]> = (0..7).map(|_| std::array::from_fn(|_| random.f32() - 0.5)).collect();
    // The loss is the score of one token, which the others reach only through the blocks.
    let loss = Cell::new(0.0);
    let slopes = |scores: &[f32]| {
        loss.set(scores[3]);
        vec![0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0]
    };
    let found = trainer.there_and_back(&passage, tokens.clone(), slopes);
    for (at, slope) in found.iter().enumerate() {
        let [lower, higher] = [-0.002, 0.002].map(|nudge| {
            let mut nudged = tokens.clone();
            nudged[at].iter_mut().zip(slope).for_each(|(value, slope)| *value += nudge * slope.signum());
            trainer.there_and_back(&passage, nudged, slopes);
            loss.get()
        });
        let (shown, expected) = ((higher - lower) / 0.004, slope.iter().map(|slope| slope.abs()).sum::<f32>());
        assert!(expected > 0.01 && (shown / expected - 1.0).abs() < 0.03, "token {at}: {shown}, not {expected}");
    }
}

#[test]
fn a_tagger_learns_what_only_the_context_tells() {
    // The token to find is two after a 0, whatever it is itself.
    let is_wanted = |words: &[u32], at: usize| at >= 2 && words[at - 2] == 0;
    let mut random = Rng::with_seed(1);
    let mut trainer = Trainer::new(5, 1, &mut random);
    let mut words = || Vec::from_iter((0..24).map(|_| random.u32(..5)));
    for step in 0..400 {
        let words = words();
        let slope = |(at, score): (usize, &f32)| 1.0 / (1.0 + (-score).exp()) - f32::from(is_wanted(&words, at));
        trainer.learn(&passage(&words), |scores| scores.iter().enumerate().map(slope).collect());
        trainer.step(1.0 - step as f32 / 400.0);
    }
    let (tagger, words) = (Tagger::new(trainer.finish(), 1).expect("its own layers"), words());
    let found: Vec<bool> = tagger.scores(&passage(&words)).iter().map(|score| *score > 0.0).collect();
    assert!(found.contains(&true));
    assert_eq!(found, Vec::from_iter((0..words.len()).map(|at| is_wanted(&words, at))));
    assert_eq!(tagger.scores(&Passage::default()), []);
}

#[test]
fn layers_of_another_shape_are_refused() {
    assert!(Tagger::new(Parameters::default(), 1).is_none());
    assert!(Tagger::new(Trainer::new(1, 2, &mut Rng::with_seed(1)).finish(), 3).is_none());
}
