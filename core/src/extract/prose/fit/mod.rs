//! Fits the reader's weights on labelled texts, and says how well they do on sources that they were not fitted on.
//!
//! The questions are fitted in order. Each learns from the answers to earlier ones as they come out on unseen text,
//! that is, with weights for which the text's source was held out.

mod census;
mod corpus;
mod course;
mod grower;
mod lessons;
mod marks;
mod pace;
mod report;
mod retelling;
mod rights;
mod solver;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;

use self::corpus::{FOLDS, Sample};
use self::course::Course;
use self::lessons::Studied;
use self::marks::Outcome;
use self::solver::{Problem, Solution};
use super::text::Text;
use super::weights::{Question, Weights};
use crate::job::{Cleaner, Dictionaries};

const HEADER: &str = "\
# The reader's weights, fitted by `cargo run --release --example fit`. Do not edit.
# Under `[look]` are the network's layers and, in base 64, a vector of signed bytes for each fact.
# Under each other `[question]`, a line has a weight in log-odds and the fact that earns it. Then its trees add
# theirs. They count the inputs from 0: `7>0.5 -0.02 +0.11` adds 0.11 where input 7 is above a half, and else -0.02.
";

/// Scores the weights in `file` on texts that they were not fitted on, and sets by those how sure a record must be to
/// go without a warning. Returns the report.
pub fn calibrate(files: &[PathBuf], file: &Path, list_misses: bool) -> anyhow::Result<String> {
    let (samples, mut weights) = (corpus::read(files)?, Weights::default());
    let written = std::fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let questions = written.find("\n[").map(|at| &written[at..]).filter(|all| weights.read(all).is_some());
    let questions = questions.with_context(|| format!("{} holds no weights", file.display()))?;
    let outcomes: Vec<_> = samples.iter().map(|sample| marks::mark(sample, &read(sample), &weights)).collect();
    conclude(&outcomes, questions, file, list_misses)
}

/// Reads `files` of labelled JSON Lines, writes the weights to `output`, and returns the report.
pub fn refit(files: &[PathBuf], output: &Path, list_misses: bool) -> anyhow::Result<String> {
    let samples = corpus::read(files)?;
    let mut studied: Vec<Studied<'_>> = samples.iter().map(|sample| Studied::new(sample, read(sample))).collect();
    let mut held_out: [Weights; FOLDS] = Default::default();
    let (mut fitted, mut losses) = (String::new(), String::from("\nsquared errors on held-out real texts:"));
    for &question in Question::ALL {
        let whole = if question == Question::Look {
            let course = Course::new(&studied);
            solve_all(question, &mut held_out, |fold| course.solve(fold))
        } else {
            let mut problem = Problem::default();
            for text in &mut studied {
                text.catch_up(question, &held_out[text.sample.fold]);
                text.lessons(question, &held_out[text.sample.fold], |lesson| problem.add(text.sample, lesson));
            }
            problem.forget_rare_facts();
            let grower = problem.grower(question);
            solve_all(question, &mut held_out, |fold| problem.solve(question, fold, &grower))
        };
        write!(losses, " {} {:.0}", question.name(), whole.loss)?;
        fitted += &whole.lines;
    }

    let outcomes: Vec<_> =
        studied.iter().map(|text| marks::mark(text.sample, &text.text, &held_out[text.sample.fold])).collect();
    Ok(conclude(&outcomes, &fitted, output, list_misses)? + &losses)
}

/// Gives each fold the weights that were fitted without it. Returns those fitted on all, with the folds' losses.
fn solve_all(
    question: Question,
    held_out: &mut [Weights],
    solve: impl Fn(Option<usize>) -> Solution + Sync,
) -> Solution {
    let part = |lines: String| format!("\n[{}]\n{lines}", question.name());
    std::thread::scope(|threads| {
        let folds = held_out.iter_mut().enumerate().map(|(fold, weights)| {
            let solve = &solve;
            threads.spawn(move || {
                let Solution { lines, loss } = solve(Some(fold));
                weights.read(&part(lines)).expect("what was just written");
                loss
            })
        });
        let folds = Vec::from_iter(folds);
        let lines = part(solve(None).lines);
        Solution { lines, loss: folds.into_iter().map(|fold| fold.join().expect("a fold")).sum() }
    })
}

fn read(sample: &Sample) -> Text<'static> {
    Text::new(&sample.text, Cleaner { dictionaries: Dictionaries::built_in(), today: sample.today })
}

fn conclude(outcomes: &[Outcome<'_>], questions: &str, output: &Path, list_misses: bool) -> anyhow::Result<String> {
    let trusted_from = marks::trusted_from(outcomes);
    let file = format!("{HEADER}\ntrusted-from\t{trusted_from:.2}\n{questions}");
    std::fs::write(output, file).with_context(|| format!("cannot write {}", output.display()))?;
    Ok(report::write(outcomes, trusted_from, list_misses)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refit_is_repeatable_and_reads_held_out_texts_and_a_calibration_keeps_its_weights() {
        let folder = tempfile::tempdir().unwrap();
        let (texts, output) = (folder.path().join("texts.jsonl"), folder.path().join("weights.tsv"));
        let lines = (0..30).map(|n| {
            let (company, title) = (["星河科技", "青禾生物", "远山能源"][n % 3], ["工程师", "会计", "实验员", "司机"][n % 4]);
            let (text, jobs) = match n % 5 {
                0 => ("收到，谢谢".to_owned(), serde_json::json!([])),
                _ => (format!("{company}招{title}"), serde_json::json!([{"company": company, "titles": [title]}])),
            };
            let sample = serde_json::json!({"id": "", "source": n.to_string(), "today": "2026-09-01", "text": text, "jobs": jobs});
            format!("{sample}\n")
        });
        std::fs::write(&texts, String::from_iter(lines)).unwrap();
        let fit = || (refit(std::slice::from_ref(&texts), &output, false).unwrap(), std::fs::read(&output).unwrap());
        let (report, weights) = fit();
        let total = report.lines().find(|line| line.starts_with("all real  ")).unwrap();
        let f1: f32 = total.split_whitespace().nth(3).unwrap().parse().unwrap();
        assert!(f1 > 0.8, "{report}");
        assert_eq!(weights, fit().1);

        let calibrated = |text: &str, title: &str| {
            let jobs = serde_json::json!([{"company": "星河科技", "titles": [title]}]);
            let sample = serde_json::json!({"id": "", "source": "", "today": "2026-09-01", "text": text, "jobs": jobs});
            std::fs::write(&texts, sample.to_string()).unwrap();
            calibrate(std::slice::from_ref(&texts), &output, true).unwrap()
        };
        assert!(!calibrated("星河科技招会计", "会计").contains("titles: "));
        assert!(calibrated("星河科技招会计", "出纳").contains(r#"titles: ["会计"], not ["出纳"]"#));
        let questions = |file: Vec<u8>| String::from_utf8(file).unwrap().split_once("\n[").unwrap().1.to_owned();
        assert_eq!(questions(weights), questions(std::fs::read(&output).unwrap()));
    }
}
