//! Refits the reader and prints its cross-validated scores. See `docs/reading.md`.
//!
//!     cargo run --release --example fit -- [--misses] core/training/*.jsonl MORE.jsonl
//!     cargo run --release --example fit -- [--misses] --calibrate UNSEEN.jsonl

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use jobdrop_core::extract::prose::fit::{calibrate, refit};
use jobdrop_core::source::sandbox;

fn main() -> anyhow::Result<ExitCode> {
    // Pages are parsed in a child process, which is this program.
    if let Some(code) = sandbox::serve_if_asked() {
        return Ok(code);
    }
    let (flags, files): (Vec<PathBuf>, Vec<PathBuf>) = std::env::args_os()
        .skip(1)
        .map(PathBuf::from)
        .partition(|argument| argument == "--misses" || argument == "--calibrate");
    let has = |flag: &str| flags.iter().any(|given| given == flag);
    anyhow::ensure!(!files.is_empty(), "name the files of labelled texts to fit on");
    let weights = Path::new(env!("CARGO_MANIFEST_DIR")).join("data/reader/weights.tsv");
    let run = if has("--calibrate") { calibrate } else { refit };
    print!("{}", run(&files, &weights, has("--misses"))?);
    Ok(ExitCode::SUCCESS)
}
