//! The order of the reader's steps, from a text's names to its jobs.

use std::ops::Range;

use super::doubt::{Reading, Verdict};
use super::find::FINDERS;
use super::label::Label;
use super::names::Names;
use super::resolve;
use super::segment::{self, Block, CONCEIVABLE_TITLE, POSSIBLE_TITLE};
use super::tagging::WORTH_A_LOOK;
use super::text::Text;
use super::weights::{Question, Weights};
use super::{closed, polish, reach, screen, stated};
use crate::extract::inherit;
use crate::job::Field;

const SURELY_AN_OPENING: f32 = 0.8;
const EVIDENT_TITLE: f32 = 0.6;

/// The jobs that a text offers.
pub fn offered(text: &Text<'_>, weights: &Weights) -> Vec<Reading> {
    among(text, &Names::find(text, weights), weights)
}

/// The jobs of a text that a person says is a posting, however little it reads like one.
pub fn vouched_for(text: &Text<'_>, weights: &Weights) -> Vec<Reading> {
    let names = Names::find(text, weights);
    read(text, &names, screen::chance(text, &names, weights), &[POSSIBLE_TITLE, WORTH_A_LOOK], weights)
}

/// Like [`offered`], or with less work none if the text can hold no more than one.
pub fn listed(text: &Text<'_>, weights: &Weights) -> Vec<Reading> {
    let names = Names::find(text, weights);
    if may_be_several(text, &names) { among(text, &names, weights) } else { Vec::new() }
}

pub fn may_be_several(text: &Text<'_>, names: &Names) -> bool {
    segment::anchors(text, names, CONCEIVABLE_TITLE).len() > 1
}

/// Like [`offered`], given the text's names.
pub fn among(text: &Text<'_>, names: &Names, weights: &Weights) -> Vec<Reading> {
    let chance = screen::chance(text, names, weights);
    if chance < screen::POSTING_FROM {
        return Vec::new();
    }
    let least_titles: &[f32] =
        if chance >= SURELY_AN_OPENING { &[POSSIBLE_TITLE, CONCEIVABLE_TITLE] } else { &[POSSIBLE_TITLE] };
    read(text, names, chance, least_titles, weights)
}

/// Rather than give no job, it settles for the next of `least_titles`.
fn read(text: &Text<'_>, names: &Names, chance: f32, least_titles: &[f32], weights: &Weights) -> Vec<Reading> {
    let jobs = |least_title: f32| {
        let mut readings = in_blocks(text, names, least_title, weights);
        readings.retain(|reading| reading.record.is_a_job());
        readings.iter_mut().for_each(|reading| polish::trim_titles(&mut reading.record));
        polish::join_repeats(&mut readings);
        readings
    };
    let mut readings = least_titles.iter().copied().map(jobs).find(|jobs| !jobs.is_empty()).unwrap_or_default();
    // A name alone, above jobs that all have titles, may be only their letterhead.
    if let [first, rest @ ..] = &mut readings[..]
        && first.record.titles.is_empty()
        && !rest.is_empty()
        && rest.iter().all(|reading| !reading.record.titles.is_empty())
    {
        first.verdicts.push(Verdict::on_the_record(Question::NewJob, 0.5));
    }
    for reading in &mut readings {
        reading.verdicts.insert(0, Verdict::on_the_record(Question::Opening, chance));
        text.cleaner.finish(&mut reading.record);
    }
    readings
}

/// What each block of a text says, however little that is.
pub fn described(text: &Text<'_>, names: &Names, weights: &Weights) -> Vec<Reading> {
    in_blocks(text, names, POSSIBLE_TITLE, weights)
}

fn in_blocks(text: &Text<'_>, names: &Names, least_title: f32, weights: &Weights) -> Vec<Reading> {
    if text.tokens.is_empty() {
        return Vec::new();
    }
    resolved(text, names, &segment::blocks(text, names, least_title, weights), weights)
}

/// What a text says as the announcement of jobs that are listed elsewhere.
pub fn announced(text: &Text<'_>, names: &Names, weights: &Weights) -> Option<Reading> {
    let whole = Block { span: 0..text.tokens.len(), anchors: Vec::new(), sureness: 1.0 };
    let mut reading = (!whole.span.is_empty()).then(|| resolved(text, names, &[whole], weights))?.pop()?;
    text.cleaner.finish(&mut reading.record);
    Some(reading)
}

/// The jobs whose titles are likelier than not. With its real titles in a table, a text's best may be anything.
pub fn evident(text: &Text<'_>, names: &Names, chance: f32, weights: &Weights) -> Vec<Reading> {
    if chance < screen::POSTING_FROM { Vec::new() } else { read(text, names, chance, &[EVIDENT_TITLE], weights) }
}

fn resolved(text: &Text<'_>, names: &Names, blocks: &[Block], weights: &Weights) -> Vec<Reading> {
    let mut readings =
        vec![Reading { jobs: blocks.len(), tokens: text.tokens.len(), ..Reading::default() }; blocks.len()];
    for (block, reading) in blocks.iter().zip(&mut readings) {
        reading.verdicts.push(Verdict::on_the_record(Question::NewJob, block.sureness));
        resolve::name_the_job(text, names, block, reading);
    }
    for finder in &FINDERS {
        resolve::resolve(text, names, finder, blocks, weights, &mut readings);
    }
    add_what_is_stated(text, blocks, &mut readings);
    for (block, Reading { record, .. }) in blocks.iter().zip(&mut readings) {
        if record.has(Field::SalaryText) && !record.has(Field::SalaryCurrency) {
            let lines = &text.lines[text.line_at(block.span.start)..=text.line_at(block.span.end - 1)];
            text.cleaner.note_currency_clues(record, &String::from_iter(lines.iter().flat_map(|it| [&*it.text, "\n"])));
        }
    }
    closed::mark(text, blocks, &mut readings);
    readings
}

fn add_what_is_stated(text: &Text<'_>, blocks: &[Block], readings: &mut [Reading]) {
    let lines = |block: &Block| text.line_at(block.span.start)..text.line_at(block.span.end - 1) + 1;
    let (start, tail) = (lines(&blocks[0]).start, start_of_tail(text, blocks.iter().map(lines).collect()));
    let has_one_employer = reach::employers(blocks).iter().all(|first| *first == 0);
    let mut shared = [0..start, tail..text.lines.len()].map(|lines| stated::read(text, lines));
    shared.iter_mut().for_each(|record| record.clear(Field::Headcount));
    for (block, Reading { record, .. }) in blocks.iter().zip(readings) {
        let own = lines(block);
        inherit::fill_gaps(record, &stated::read(text, own.start..own.end.min(tail)), Field::ALL);
        for shared in shared.iter().filter(|_| has_one_employer) {
            inherit::fill_gaps(record, shared, Field::ALL);
        }
        stated::name_an_internship(record);
    }
}

/// Where the last job ends and what is said of all begins: at a label that no other job has.
fn start_of_tail(text: &Text<'_>, jobs: Vec<Range<usize>>) -> usize {
    let [first, .., last] = &jobs[..] else { return text.lines.len() };
    let mut seen: Vec<Label> = Vec::new();
    for label in text.lines[first.start..last.start].iter().filter_map(|line| line.label) {
        seen.extend((!seen.contains(&label)).then_some(label));
    }
    let is_shared = |at: &usize| text.lines[*at].label.is_some_and(|label| !seen.contains(&label));
    (last.start + 1..last.end).find(is_shared).unwrap_or(last.end)
}
