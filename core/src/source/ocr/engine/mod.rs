//! PP-OCR: one network finds the lines, another reads each. Everything here blocks.

mod cores;
mod detect;
mod recognize;
mod rulings;
mod strip;
mod turn;

use std::f32::consts::PI;

use anyhow::{Context, Result, ensure};
use jobdrop_nets::ocr::{Detector, Recognizer};
use tokio_util::sync::CancellationToken;

use self::recognize::Words;
use self::strip::Strip;
use self::turn::Turn;
use super::statistics::median;
use super::{Line, Scan};
use crate::source::image::Bitmap;

/// Bounds the time that one picture can take, to about a minute.
const MAX_LINES: usize = 2000;
/// No letter fits in less: it is a page's spacer or border.
const SMALLEST_SIDE: u32 = 8;
/// How many lines are read both ways to tell which way is up.
const LINES_TRIED: usize = 5;

pub struct Engine {
    detector: Detector,
    recognizer: Recognizer,
}

impl Engine {
    pub fn load(detector: Vec<u8>, recognizer: Vec<u8>) -> Result<Self> {
        Ok(Self {
            detector: Detector::load(detector).context("the detection model")?,
            recognizer: Recognizer::load(recognizer).context("the recognition model")?,
        })
    }

    pub fn scan(&self, bitmap: &Bitmap, cancel: &CancellationToken) -> Result<Scan> {
        if bitmap.width().min(bitmap.height()) < SMALLEST_SIDE {
            return Ok(Scan::default());
        }
        let strips = detect::lines(&self.detector, &bitmap.pixels, cancel)?;
        let along = |vertical| strips.iter().filter(|it| it.is_vertical() == vertical).map(|it| it.length).sum::<f32>();
        let is_sideways = along(true) > 2.0 * along(false);
        // Trying both ways takes time, which a picture that reads well as it stands is spared.
        let scan = if is_sideways { None } else { Some(self.scan_upright(bitmap, strips.clone(), cancel)?) };
        let turn = match scan {
            Some(scan) if reads_well(&scan, &strips) => return Ok(scan),
            _ => self.turn_needed(bitmap, &strips, is_sideways, cancel)?,
        };
        let Some(turn) = turn else { return scan.map_or_else(|| self.scan_upright(bitmap, strips, cancel), Ok) };
        let turned = Bitmap::from(turn.apply(&bitmap.pixels));
        let strips = detect::lines(&self.detector, &turned.pixels, cancel)?;
        let mut scan = self.scan_upright(&turned, strips, cancel)?;
        scan.lines.iter_mut().for_each(|line| line.region = turn.undo(line.region, bitmap.width(), bitmap.height()));
        Ok(scan)
    }

    /// Reads the longest lines from either end. `None` if neither way is plainly the right one.
    fn turn_needed(
        &self,
        bitmap: &Bitmap,
        strips: &[Strip],
        is_sideways: bool,
        cancel: &CancellationToken,
    ) -> Result<Option<Turn>> {
        let mut sample: Vec<Strip> = strips.iter().copied().filter(|it| it.is_vertical() == is_sideways).collect();
        sample.sort_by(|a, b| b.length.total_cmp(&a.length));
        sample.truncate(LINES_TRIED);
        let legibility = |reversed: bool| {
            let turned = |strip: &Strip| Strip { angle: strip.angle + if reversed { PI } else { 0.0 }, ..*strip };
            let read = self.read(bitmap, &sample.iter().map(turned).collect::<Vec<_>>(), cancel)?;
            anyhow::Ok(read.iter().map(|words| sure_letters(&words.text, words.confidence)).sum::<f32>())
        };
        let (forwards, backwards) = (legibility(false)?, legibility(true)?);
        // A vertical strip is read from the top down.
        Ok(match is_sideways {
            true if backwards > 1.2 * forwards => Some(Turn::Right),
            true if forwards > 1.2 * backwards => Some(Turn::Left),
            false if backwards > 1.5 * forwards + 3.0 => Some(Turn::Over),
            _ => None,
        })
    }

    fn scan_upright(&self, bitmap: &Bitmap, strips: Vec<Strip>, cancel: &CancellationToken) -> Result<Scan> {
        let rulings = rulings::find(bitmap, &strips);
        let mut strips: Vec<Strip> = strips.into_iter().flat_map(|strip| strip.cut_at(&rulings)).collect();
        let truncated = strips.len() > MAX_LINES;
        strips.truncate(MAX_LINES);
        let slant = slant(&strips);
        let line = |Words { text, confidence, strip }| Line {
            text,
            confidence,
            rect: strip.levelled(slant),
            region: strip.bounds().in_image(0),
        };
        let lines = self.read(bitmap, &strips, cancel)?.into_iter().map(line).collect();
        Ok(Scan { width: bitmap.width() as f32, height: bitmap.height() as f32, lines, rulings, truncated })
    }

    fn read(&self, bitmap: &Bitmap, strips: &[Strip], cancel: &CancellationToken) -> Result<Vec<Words>> {
        let read = cores::share(strips, |&strip| {
            if cancel.is_cancelled() { Vec::new() } else { recognize::words(&self.recognizer, &bitmap.pixels, strip) }
        });
        ensure!(!cancel.is_cancelled(), "cancelled");
        let mut found: Vec<Words> = read.into_iter().flatten().collect();
        found.sort_by(|a, b| a.strip.y.total_cmp(&b.strip.y).then(a.strip.x.total_cmp(&b.strip.x)));
        Ok(found)
    }
}

/// Whether most of what was found as text was read with confidence.
fn reads_well(scan: &Scan, strips: &[Strip]) -> bool {
    let read: f32 = scan.lines.iter().filter(|line| line.confidence > 0.9).map(|line| line.rect.width()).sum();
    scan.truncated || read * 2.0 >= strips.iter().map(|strip| strip.length).sum()
}

/// Letters on their heads are read too, but few and with doubt.
fn sure_letters(text: &str, confidence: f32) -> f32 {
    text.chars().count() as f32 * confidence.powi(4)
}

/// How far the whole page is turned, as in a photo taken by hand: the median angle of its long lines.
fn slant(strips: &[Strip]) -> f32 {
    let long = strips.iter().filter(|strip| strip.length > 6.0 * strip.thickness && !strip.is_vertical());
    median(long.map(|strip| strip.angle)).unwrap_or(0.0)
}
