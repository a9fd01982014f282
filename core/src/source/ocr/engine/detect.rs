//! Finds the lines of text. The network marks the core of each line; a rectangle is fitted to the core and grown.

use std::f32::consts::FRAC_PI_2;

use anyhow::{Result, ensure};
use image::RgbImage;
use jobdrop_nets::ocr::Detector;
use tokio_util::sync::CancellationToken;

use super::Strip;
use crate::source::image::Rect;

const BLOCK: usize = Detector::BLOCK;
/// The network's memory grows with its input, so a large picture goes through in bands of this many pixels.
const BAND_PIXELS: usize = 900_000;
const MAX_MAP_PIXELS: f32 = 16e6;
const MAX_MAP_WIDTH: f32 = 3200.0;
/// The first look takes a portrait picture at this width, where a phone's body text is 16 pixels tall.
const PORTRAIT_WIDTH: f32 = 416.0;
const LANDSCAPE_PIXELS: f32 = 900_000.0;
/// Lines thinner than this on the map run together or go missing, and earn a second, closer look.
const THINNEST: f32 = 12.0;
const COMFORTABLE: f32 = 18.0;
/// Out of 255: a pixel that may be text, and the mean of a core that is.
const MAYBE: u8 = 76;
const SURE: u64 = 128;

/// From the top down.
pub fn lines(detector: &Detector, image: &RgbImage, cancel: &CancellationToken) -> Result<Vec<Strip>> {
    let (width, height) = (image.width() as f32, image.height() as f32);
    let most = (MAX_MAP_PIXELS / (width * height)).sqrt().min(MAX_MAP_WIDTH / width).min(2.0);
    let most = most.min(MAX_MAP_PIXELS / BLOCK as f32 / height);
    let first =
        if height > 1.2 * width { PORTRAIT_WIDTH / width } else { (LANDSCAPE_PIXELS / (width * height)).sqrt() };
    let first = first.min(most);
    let look = |scale| Map::draw(detector, image, scale, cancel).map(Map::strips);

    let strips = look(first)?;
    let mut thicknesses: Vec<f32> = strips.iter().map(|strip| strip.thickness).collect();
    thicknesses.sort_by(f32::total_cmp);
    let closer = match thicknesses.get(thicknesses.len() / 4) {
        Some(thin) if thin * first >= THINNEST => first,
        Some(thin) => COMFORTABLE / thin,
        None => (2.0 * first).min(1.0),
    };
    if closer.min(most) > 1.2 * first { look(closer.min(most)) } else { Ok(strips) }
}

/// How likely each pixel of the scaled picture is to be text.
struct Map {
    likelihood: Vec<u8>,
    width: usize,
    scale: f32,
}

impl Map {
    fn draw(detector: &Detector, image: &RgbImage, scale: f32, cancel: &CancellationToken) -> Result<Self> {
        let side = |pixels: u32| ((pixels as f32 * scale).round() as usize).max(1);
        let (width, height) = (side(image.width()), side(image.height()));
        let padded = width.next_multiple_of(BLOCK);
        let bands = (padded * height).div_ceil(BAND_PIXELS + BAND_PIXELS / 5);
        let rows = height.div_ceil(bands).next_multiple_of(BLOCK);
        let mut likelihood = Vec::with_capacity(width * height);
        for top in (0..height).step_by(rows) {
            ensure!(!cancel.is_cancelled(), "cancelled");
            // A band sees a little of its neighbours, so that the maps meet without a seam.
            let (from, to) = (top.saturating_sub(BLOCK), (top + rows + BLOCK).min(height.next_multiple_of(BLOCK)));
            let band = Rect::new(0.0, from as f32 / scale, padded as f32 / scale, to as f32 / scale);
            let chances = detector.chances(Strip::upright(band).sample(image, padded, to - from));
            for row in chances.chunks(padded).skip(top - from).take(rows.min(height - top)) {
                likelihood.extend(row[..width].iter().map(|chance| (chance * 255.0) as u8));
            }
        }
        Ok(Self { likelihood, width, scale })
    }

    fn strips(mut self) -> Vec<Strip> {
        let mut strips = Vec::new();
        for seed in 0..self.likelihood.len() {
            if self.likelihood[seed] > MAYBE
                && let Some(core) = self.take_core(seed)
            {
                let Strip { x, y, length, thickness, angle } = fit(&core);
                if length.max(thickness) >= 3.0 && length.min(thickness) >= 2.0 {
                    let margin = 1.6 * length * thickness / (length + thickness);
                    let [x, y, length, thickness] = [x, y, length + margin, thickness + margin].map(|v| v / self.scale);
                    strips.push(if thickness > 2.0 * length {
                        Strip { x, y, length: thickness, thickness: length, angle: angle + FRAC_PI_2 }
                    } else {
                        Strip { x, y, length, thickness, angle }
                    });
                }
            }
        }
        strips
    }

    /// Erases the connected patch around `seed`. If it is text, returns both ends of each of its runs of pixels.
    fn take_core(&mut self, seed: usize) -> Option<Vec<(f32, f32)>> {
        let (map, width) = (&mut self.likelihood, self.width);
        let (mut pending, mut outline, mut sum, mut count) = (vec![seed], Vec::new(), 0, 0);
        while let Some(at) = pending.pop() {
            if map[at] <= MAYBE {
                continue;
            }
            let row = at - at % width;
            let start = (row..at).rev().take_while(|&i| map[i] > MAYBE).last().unwrap_or(at);
            let end = (at..row + width).find(|&i| map[i] <= MAYBE).unwrap_or(row + width);
            for i in start..end {
                sum += u64::from(std::mem::take(&mut map[i]));
                count += 1;
                let neighbours = [i.wrapping_sub(width), i + width];
                pending.extend(neighbours.into_iter().filter(|&i| map.get(i).is_some_and(|&chance| chance > MAYBE)));
            }
            outline.extend([start, end - 1].map(|i| ((i - row) as f32 + 0.5, (row / width) as f32 + 0.5)));
        }
        (sum >= SURE * count).then_some(outline)
    }
}

/// The smallest rectangle within 30° of level that holds the points. Level wins unless it is clearly worse.
fn fit(points: &[(f32, f32)]) -> Strip {
    let turned = |degrees: f32| {
        let angle = degrees.to_radians();
        let (sin, cos) = angle.sin_cos();
        let span = Rect::around(points.iter().map(|(x, y)| Rect::point(x * cos + y * sin, y * cos - x * sin)));
        let (x, y) = (span.mid_x() * cos - span.mid_y() * sin, span.mid_x() * sin + span.mid_y() * cos);
        Strip { x, y, length: span.width() + 1.0, thickness: span.height() + 1.0, angle }
    };
    let area = |strip: &Strip| strip.length * strip.thickness;
    let level = turned(0.0);
    let best_near = |centre: f32, step: f32, steps: i8| {
        let tries = (-steps..=steps).map(|i| turned(centre + f32::from(i) * step));
        tries.min_by(|a, b| area(a).total_cmp(&area(b))).unwrap_or(level)
    };
    let best = best_near(best_near(0.0, 3.0, 10).angle.to_degrees(), 0.25, 8);
    if area(&best) < 0.8 * area(&level) { best } else { level }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn map(is_text: impl Fn(f32, f32) -> bool) -> Map {
        let likelihood = (0..200 * 100).map(|i| if is_text((i % 200) as f32, (i / 200) as f32) { 250 } else { 0 });
        Map { likelihood: likelihood.collect(), width: 200, scale: 0.5 }
    }

    #[test]
    fn each_core_becomes_a_strip_in_the_pictures_own_pixels() {
        let strips = map(|x, y| x >= 100.0 && ((10.0..20.0).contains(&y) || y >= 90.0)).strips();
        let centres: Vec<_> = strips.iter().map(|strip| (strip.x, strip.y, strip.angle)).collect();
        assert_eq!(centres, [(300.0, 30.0, 0.0), (300.0, 190.0, 0.0)]);
        assert!(strips[0].thickness > 40.0 && strips[0].length > 220.0);
    }

    #[test]
    fn slanted_and_vertical_lines_keep_their_direction() {
        let slanted = map(|x, y| (y - 20.0 - x * 10_f32.to_radians().tan()).abs() < 5.0).strips();
        assert!((slanted[0].angle.to_degrees() - 10.0).abs() < 0.6, "{slanted:?}");
        assert!(map(|x, _| (50.0..60.0).contains(&x)).strips()[0].is_vertical());
    }
}
