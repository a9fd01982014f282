use super::convolution::{Convolution, Depthwise, Window};
use super::{Detector, Features, Guess, Recognizer};
use crate::dense::{Activation, Dense};

/// Small whole numbers, so that sums are exact in any order.
fn number(a: usize, b: usize) -> f32 {
    ((a * 31 + b * 17 + a * b) % 7) as f32 - 3.0
}

fn features(height: usize, width: usize, channels: usize) -> Features {
    Features { height, width, channels, values: (0..height * width * channels).map(|i| number(i, i / 5)).collect() }
}

/// By the definition. `weight` takes a pixel of the window, an input channel and an output channel.
fn convolve(input: &Features, window: Window, biases: &[f32], weight: impl Fn(usize, usize, usize) -> f32) -> Features {
    let Window { size: [tall, wide], stride: [down, across] } = window;
    let mut output = Features::zeros(input.height.div_ceil(down), input.width.div_ceil(across), biases.len());
    output.update(|y, x, pixel| {
        pixel.copy_from_slice(biases);
        for tap in 0..tall * wide {
            let y = (y * down + tap / wide).wrapping_sub((tall - 1) / 2);
            let x = (x * across + tap % wide).wrapping_sub((wide - 1) / 2);
            if y < input.height && x < input.width {
                for (from, value) in input.pixel(y, x).iter().enumerate() {
                    pixel.iter_mut().enumerate().for_each(|(to, sum)| *sum += value * weight(tap, from, to));
                }
            }
        }
    });
    output
}

/// Every window of the networks, on pictures smaller than it and larger than a batch.
fn cases() -> impl Iterator<Item = (Window, usize, usize)> {
    let squares = [(1, 1), (2, 1), (3, 1), (3, 2), (7, 1)].map(|(size, stride)| Window::square(size, stride));
    let others = [Window { size: [3, 3], stride: [2, 1] }, Window { size: [1, 7], stride: [1, 1] }];
    squares.into_iter().chain(others).flat_map(|window| [(window, 1, 1), (window, 2, 5), (window, 13, 17)])
}

#[test]
fn a_convolution_follows_the_definition() {
    for (window, height, width) in cases() {
        for (channels, outputs) in [(1, 1), (3, 24), (5, 64), (12, 37)] {
            let (input, biases) = (features(height, width, channels), features(1, 1, outputs).values);
            let dense = Dense::new(window.area() * channels, &biases, Activation::Linear, number);
            let expected = convolve(&input, window, &biases, |tap, from, to| number(tap * channels + from, to));
            assert_eq!(Convolution { window, dense }.apply(&input), expected);
        }
    }
}

#[test]
fn a_depthwise_convolution_follows_the_definition() {
    for (window, height, width) in cases() {
        let (input, biases) = (features(height, width, 56), features(1, 1, 56).values);
        let expected =
            convolve(&input, window, &biases, |tap, from, to| if from == to { number(tap, to) } else { 0.0 });
        assert_eq!(Depthwise::new(window, biases, number).apply(&input), expected);
    }
}

#[test]
fn a_file_that_is_no_model_is_refused() {
    for file in [&b""[..], b"<html>Not found</html>"] {
        assert_eq!(Detector::load(file.to_vec()).err().unwrap().to_string(), "it is not an ONNX file");
    }
}

fn model(kind: &str) -> Vec<u8> {
    let folder = std::env::var("JOBDROP_OCR__MODEL_DIR").unwrap();
    std::fs::read(format!("{folder}/PP-OCRv6_{kind}_small.onnx")).unwrap()
}

/// Rows of plus signs. The figures that are expected of them are ONNX Runtime 1.32's.
fn pluses(height: usize, width: usize) -> Features {
    let mut picture = Features::zeros(height, width, 3);
    picture.update(|y, x, pixel| {
        let is_ink = matches!((x % 40, y % 48), (18..22, 10..38) | (6..34, 22..26));
        pixel.copy_from_slice(if is_ink { &[-0.9, -0.5, -0.2] } else { &[0.6, 0.8, 1.0] });
    });
    picture
}

#[test]
#[ignore = "needs the OCR models in JOBDROP_OCR__MODEL_DIR"]
fn the_detector_agrees_with_onnx_runtime() {
    let chances = Detector::load(model("det")).unwrap().chances(pluses(224, 160));
    let bands = chances.chunks(32 * 160).map(|band| band.iter().sum::<f32>());
    let columns = (0..4).map(|first| chances[first..].iter().step_by(4).sum());
    let expected = [1193.65, 131.19, 1208.83, 1100.86, 214.74, 1259.37, 860.03, 1516.27, 1509.47, 1483.27, 1459.66];
    for (sum, expected) in bands.chain(columns).zip(expected) {
        assert!((sum - expected).abs() < 0.1, "{sum} is not {expected}");
    }
}

#[test]
#[ignore = "needs the OCR models in JOBDROP_OCR__MODEL_DIR"]
fn the_recognizer_agrees_with_onnx_runtime() {
    let guesses = Recognizer::load(model("rec")).unwrap().guesses(&pluses(48, 136));
    let shown = |(step, guess): (usize, &Option<Guess>)| guess.map(|it| format!("{step} {} {:.3}", it.char, it.chance));
    let guesses: Vec<_> = guesses.iter().enumerate().filter_map(shown).collect();
    assert_eq!(guesses, ["2 + 0.973", "7 + 0.987", "12 + 0.987", "16 - 0.413"]);
}

#[test]
#[ignore = "needs the OCR models in JOBDROP_OCR__MODEL_DIR"]
fn another_network_is_refused() {
    assert!(Detector::load(model("rec")).err().unwrap().to_string().contains("another network"));
}
