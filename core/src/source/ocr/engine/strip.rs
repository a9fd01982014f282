//! The turned rectangle that a line of text lies in, and the pixels under it.

use image::RgbImage;
use jobdrop_nets::ocr::Features;

use crate::source::image::Rect;
use crate::source::ocr::Rulings;

/// The share of a strip's thickness that its letters fill; the rest is margin.
const INK: f32 = 0.72;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Strip {
    /// The centre.
    pub x: f32,
    pub y: f32,
    pub length: f32,
    pub thickness: f32,
    /// The direction of reading, in radians clockwise from rightwards.
    pub angle: f32,
}

impl Strip {
    pub fn upright(rect: Rect) -> Self {
        Self { x: rect.mid_x(), y: rect.mid_y(), length: rect.width(), thickness: rect.height(), angle: 0.0 }
    }

    pub fn is_vertical(self) -> bool {
        self.angle.abs() > 1.0
    }

    /// The size of the letters.
    pub fn em(self) -> f32 {
        INK * self.thickness
    }

    /// The stretch between two distances from the start.
    pub fn part(self, from: f32, to: f32) -> Self {
        let (sin, cos) = self.angle.sin_cos();
        let shift = from.midpoint(to) - self.length / 2.0;
        Self { x: self.x + shift * cos, y: self.y + shift * sin, length: to - from, ..self }
    }

    /// The detector's thickness is off by up to a fifth; the room that the letters take along the line is steadier.
    pub fn sized_for(self, text: &str) -> Self {
        let advance = |c: char| match c {
            ' ' | '.' | ',' | ':' | '|' | 'i' | 'l' | 'I' | '·' => 0.27,
            'A'..='Z' => 0.65,
            _ if c.is_ascii() => 0.55,
            _ => 1.0,
        };
        let inked = text.trim_matches(['，', '。', '；', '：', '、', '（', '）', '【', '】']);
        let ems =
            inked.chars().map(advance).sum::<f32>() + 0.35 * (text.chars().count() - inked.chars().count()) as f32;
        Self { thickness: (self.length / ems / INK).clamp(0.8 * self.thickness, 1.15 * self.thickness), ..self }
    }

    pub fn bounds(self) -> Rect {
        let (sin, cos) = self.angle.sin_cos();
        let across = (self.length * cos.abs() + self.thickness * sin.abs()) / 2.0;
        let down = (self.length * sin.abs() + self.thickness * cos.abs()) / 2.0;
        Rect::new(self.x - across, self.y - down, self.x + across, self.y + down)
    }

    /// Where the letters would be on a page turned back by `slant`, were they level themselves.
    pub fn levelled(self, slant: f32) -> Rect {
        let (sin, cos) = slant.sin_cos();
        let (x, y) = (self.x * cos + self.y * sin, self.y * cos - self.x * sin);
        let (across, down) = (self.length / 2.0, self.em() / 2.0);
        Rect::new(x - across, y - down, x + across, y + down)
    }

    /// The detector runs the text of narrow table cells together; the lines between the cells part it again.
    pub fn cut_at(self, rulings: &Rulings) -> Vec<Self> {
        if self.angle != 0.0 {
            return vec![self];
        }
        let bounds = self.bounds();
        let crosses = |ruling: &&Rect| {
            ruling.top < bounds.top && ruling.bottom > bounds.bottom && ruling.height() > 1.5 * self.thickness
        };
        let mut cuts: Vec<f32> = rulings.down.iter().filter(crosses).map(|down| down.mid_x() - bounds.left).collect();
        cuts.retain(|cut| (0.0..self.length).contains(cut));
        if cuts.is_empty() {
            return vec![self];
        }
        cuts.extend([-1.0, self.length + 1.0]);
        cuts.sort_by(f32::total_cmp);
        let parts = cuts.windows(2).map(|pair| self.part(pair[0] + 1.0, pair[1] - 1.0));
        parts.filter(|part| part.length > 0.6 * self.thickness).collect()
    }

    /// The pixels under the strip as both networks take them: blue, green and red, from -1 to 1.
    pub fn sample(self, image: &RgbImage, width: usize, height: usize) -> Features {
        let (sin, cos) = self.angle.sin_cos();
        let (step_along, step_across) = (self.length / width as f32, self.thickness / height as f32);
        // A bilinear sample covers two pixels. Shrinking further takes several, or thin strokes would fall between.
        let taps = (step_along.max(step_across) / 1.6).ceil().clamp(1.0, 4.0) as usize;
        let offsets: Vec<f32> = (0..taps).map(|tap| (tap as f32 + 0.5) / taps as f32).collect();
        let gain = 1.0 / (127.5 * (taps * taps) as f32);
        let source = Source::new(image);
        let mut pixels = vec![[-1.0; 3]; width * height];
        for (row, pixels) in pixels.chunks_exact_mut(width).enumerate() {
            for down in &offsets {
                let across = (row as f32 + down) * step_across - self.thickness / 2.0;
                for right in &offsets {
                    let along = right * step_along - self.length / 2.0;
                    let (x, y) = (self.x + along * cos - across * sin, self.y + along * sin + across * cos);
                    for (column, [blue, green, red]) in pixels.iter_mut().enumerate() {
                        let gone = column as f32 * step_along;
                        let [r, g, b] = source.at(x + gone * cos, y + gone * sin);
                        *blue += b * gain;
                        *green += g * gain;
                        *red += r * gain;
                    }
                }
            }
        }
        Features { height, width, channels: 3, values: pixels.into_flattened() }
    }
}

struct Source<'a> {
    pixels: &'a [[u8; 3]],
    width: usize,
    last_x: f32,
    last_y: f32,
}

impl<'a> Source<'a> {
    fn new(image: &'a RgbImage) -> Self {
        let (last_x, last_y) = ((image.width() - 1) as f32, (image.height() - 1) as f32);
        Self { pixels: image.as_chunks().0, width: image.width() as usize, last_x, last_y }
    }

    /// Bilinear; beyond the picture, its edge goes on.
    fn at(&self, x: f32, y: f32) -> [f32; 3] {
        let (x, y) = ((x - 0.5).clamp(0.0, self.last_x), (y - 0.5).clamp(0.0, self.last_y));
        let (column, row) = (x as u32, y as u32);
        let (rightward, downward) = (x - column as f32, y - row as f32);
        let first = row as usize * self.width + column as usize;
        let (right, below) = ((x < self.last_x) as usize, (y < self.last_y) as usize * self.width);
        let (a, b) = (self.pixels[first], self.pixels[first + right]);
        let (c, d) = (self.pixels[first + below], self.pixels[first + below + right]);
        let mix = |channel: usize| {
            let upper = a[channel] as f32 + (b[channel] as f32 - a[channel] as f32) * rightward;
            let lower = c[channel] as f32 + (d[channel] as f32 - c[channel] as f32) * rightward;
            upper + (lower - upper) * downward
        };
        [mix(0), mix(1), mix(2)]
    }
}
