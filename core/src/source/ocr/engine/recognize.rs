//! Reads one line of text.

use std::ops::Range;

use image::RgbImage;
use jobdrop_nets::ocr::{Features, Guess, Recognizer};

use super::Strip;

const HEIGHT: usize = Recognizer::HEIGHT;
const MAX_WIDTH: usize = 4800;
/// Time goes by width. The detector fits long lines tighter than short ones, which would enlarge their letters for
/// no gain. Much narrower, and the two digits of `00` would run together.
const LONG_LINE_SQUEEZE: f32 = 0.82;
const LEAST_CONFIDENCE: f32 = 0.5;
/// Blank stretches, in letter heights: one that is a space, and one that parts two cells or labels.
const SPACE: f32 = 0.5;
const GUTTER: f32 = 1.3;

/// Words that stand together on a line.
pub struct Words {
    pub text: String,
    pub confidence: f32,
    pub strip: Strip,
}

#[derive(Clone, Copy, Debug)]
struct Letter {
    char: char,
    confidence: f32,
    /// Along the strip, from 0 to 1.
    at: f32,
}

pub fn words(recognizer: &Recognizer, image: &RgbImage, strip: Strip) -> Vec<Words> {
    let squeeze = if strip.length > 8.0 * strip.thickness { LONG_LINE_SQUEEZE } else { 1.0 };
    let width = (squeeze * HEIGHT as f32 * strip.length / strip.thickness) as usize;
    let pixels = strip.sample(image, width.clamp(16, MAX_WIDTH).next_multiple_of(Recognizer::STEP), HEIGHT);
    group(&decode(&recognizer.guesses(&pixels)), &blanks(&pixels), strip)
}

/// Greedy CTC: the guess at each step, without blanks and repeats.
fn decode(guesses: &[Option<Guess>]) -> Vec<Letter> {
    let (mut letters, mut previous) = (Vec::<Letter>::new(), None);
    for (step, &guess) in guesses.iter().enumerate() {
        if let Some(Guess { char, chance }) = guess {
            match letters.last_mut() {
                Some(letter) if previous == Some(char) => letter.confidence = letter.confidence.max(chance),
                _ => letters.push(Letter { char, confidence: chance, at: (step as f32 + 0.5) / guesses.len() as f32 }),
            }
        }
        previous = guess.map(|guess| guess.char);
    }
    letters
}

/// The stretches with no ink, along the strip from 0 to 1. The network often leaves out a space between Chinese words.
fn blanks(pixels: &Features) -> Vec<Range<f32>> {
    let (width, colours) = (pixels.width, pixels.values.as_chunks::<3>().0);
    let mut ranges = vec![(f32::MAX, f32::MIN); width];
    for row in colours.chunks(width).skip(HEIGHT / 8).take(HEIGHT * 3 / 4) {
        for (range, &[_, green, _]) in ranges.iter_mut().zip(row) {
            *range = (range.0.min(green), range.1.max(green));
        }
    }
    let faint = 0.25 * ranges.iter().map(|(low, high)| high - low).fold(0.0, f32::max);
    let is_inked = |(x, (low, high)): (usize, &(f32, f32))| {
        // The stem of a capital is as even as paper, but unlike what is above and below it.
        let is_a_stem = [0, HEIGHT - 1].iter().all(|y| (colours[y * width + x][1] - low).abs() > 2.0 * faint);
        high - low > faint || is_a_stem
    };
    let inked: Vec<bool> = ranges.iter().enumerate().map(is_inked).collect();
    let (mut blanks, mut start) = (Vec::new(), 0);
    for run in inked.chunk_by(|a, b| a == b) {
        if !run[0] {
            blanks.push(start as f32 / width as f32..(start + run.len()) as f32 / width as f32);
        }
        start += run.len();
    }
    blanks
}

fn group(letters: &[Letter], blanks: &[Range<f32>], strip: Strip) -> Vec<Words> {
    let ems = |blank: &Range<f32>| (blank.end - blank.start) * strip.length / strip.em();
    let mut found = Vec::new();
    let mut close = |text: &mut String, confidences: &mut Vec<f32>, span: Range<f32>| {
        let confidence = confidences.iter().sum::<f32>() / confidences.len().max(1) as f32;
        if confidence >= LEAST_CONFIDENCE {
            let strip = strip.part(span.start * strip.length, span.end * strip.length).sized_for(text);
            found.push(Words { text: text.clone(), confidence, strip });
        }
        text.clear();
        confidences.clear();
    };
    let (mut text, mut confidences) = (String::new(), Vec::new());
    let mut start = blanks.first().filter(|blank| blank.start == 0.0 && blank.end < 0.5).map_or(0.0, |blank| blank.end);
    let (mut previous, mut spaced) = (None::<Letter>, false);
    for &letter in letters {
        if letter.char.is_whitespace() {
            spaced = true;
            continue;
        }
        if let Some(previous) = previous {
            let between = |blank: &&Range<f32>| (previous.at..letter.at).contains(&blank.start.midpoint(blank.end));
            let widest = blanks.iter().filter(between).max_by(|a, b| ems(a).total_cmp(&ems(b)));
            // Punctuation brings its own blank.
            let words = previous.char.is_alphanumeric() && letter.char.is_alphanumeric();
            let latin = previous.char.is_ascii() || letter.char.is_ascii();
            let skips_an_icon = (letter.at - previous.at) * strip.length > 2.0 * strip.em();
            match widest {
                Some(blank) if ems(blank) > if words { GUTTER } else { GUTTER + 1.0 } => {
                    close(&mut text, &mut confidences, start..blank.start);
                    start = blank.end;
                }
                Some(blank) if words && ems(blank) > if latin { SPACE + 0.2 } else { SPACE } => text.push(' '),
                _ if spaced || (words && skips_an_icon) => text.push(' '),
                _ => {}
            }
        }
        text.push(letter.char);
        confidences.push(letter.confidence);
        (previous, spaced) = (Some(letter), false);
    }
    let end = blanks.last().filter(|blank| blank.end == 1.0 && blank.start > start).map_or(1.0, |blank| blank.start);
    close(&mut text, &mut confidences, start..end);
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::image::Rect;

    #[test]
    fn a_repeat_counts_only_after_a_blank() {
        let [one, zero] = ['1', '0'].map(|char| Some(Guess { char, chance: 0.8 }));
        let letters = decode(&[one, one, zero, None, zero, None]);
        assert_eq!(letters.iter().map(|letter| letter.char).collect::<String>(), "100");
    }

    #[test]
    fn the_stem_of_a_capital_is_no_blank() {
        // A stem from x = 8, and a stroke that is half as high from x = 24.
        let is_ink =
            |x: u32, y: u32| ((8..16).contains(&x) && (4..44).contains(&y)) || (x >= 24 && (4..24).contains(&y));
        let image = RgbImage::from_fn(32, 48, |x, y| image::Rgb([if is_ink(x, y) { 0 } else { 255 }; 3]));
        let pixels = Strip::upright(Rect::new(0.0, 0.0, 32.0, 48.0)).sample(&image, 32, HEIGHT);
        assert_eq!(blanks(&pixels).len(), 2);
    }

    #[test]
    fn blank_stretches_become_spaces_and_part_cells() {
        let letters: Vec<_> = [('北', 0.05), ('京', 0.15), ('本', 0.32), ('科', 0.42), ('面', 0.85), ('议', 0.95)]
            .map(|(char, at)| Letter { char, confidence: 0.9, at })
            .into();
        let strip = Strip::upright(Rect::new(0.0, 0.0, 300.0, 40.0));
        let read = group(&letters, &[0.2..0.27, 0.47..0.8], strip);
        let read: Vec<_> = read.iter().map(|words| (&*words.text, words.strip.bounds().left.round())).collect();
        assert_eq!(read, [("北京 本科", 0.0), ("面议", 240.0)]);
    }
}
