//! Which of a text's values can be a job's: its own, and those that are said once for several jobs.

use std::ops::Range;

use super::find::Mention;
use super::label::Label;
use super::lexicon::Class;
use super::score::{Facts, about, few, yes};
use super::segment::Block;
use super::tagging::are_alike;
use super::text::Text;
use crate::job::Field;

/// The most mentions that a job takes from one part of the text, so that time stays linear.
const OWN: usize = 200;
const SHARED: usize = 24;
const NEXT_DOOR: usize = 4;

/// One field's mentions, laid over the blocks.
pub struct Layout<'a, 't> {
    text: &'t Text<'t>,
    blocks: &'a [Block],
    mentions: &'a [Mention<'t>],
    /// The mentions that stand in each block.
    held: Vec<Range<usize>>,
    /// How many blocks hold one: `one`, `some` or `all`.
    holders: &'static str,
    /// For each block, the first of the run of blocks that have its employer.
    employers: Vec<usize>,
    /// The lines of the longest block but the last, which runs on into what is said of all.
    usual_lines: usize,
    is_personal: bool,
    /// Each job is headed by a link to its own page or by its own place, and says all that is its own. Only the
    /// employer may go unsaid.
    are_cards: bool,
    /// For each block, whether it has the field's own label or, for a degree, requirements of its own.
    is_stated: Vec<bool>,
    /// For each block, whether a place follows its title in brackets. It then has none of those that are said once.
    brackets_its_place: Vec<bool>,
    /// The mentions in headings over groups of jobs, each with the first job under it. In order.
    headings: Vec<(usize, usize)>,
}

impl<'a, 't> Layout<'a, 't> {
    pub fn new(text: &'t Text<'t>, blocks: &'a [Block], field: Field, mentions: &'a [Mention<'t>]) -> Self {
        let from = |token: usize| mentions.partition_point(|mention| mention.span.start < token);
        let held: Vec<_> = blocks.iter().map(|block| from(block.span.start)..from(block.span.end)).collect();
        let holders = match held.iter().filter(|own| !own.is_empty()).count() {
            count if count == blocks.len() => "all",
            0 | 1 => "one",
            _ => "some",
        };
        let lines = |pair: &[Block]| text.line_at(pair[1].span.start) - text.line_at(pair[0].span.start);
        let has_its_label = |block: &Block| {
            let own = &text.lines[text.line_at(block.span.start)..=text.line_at(block.span.end - 1)];
            let states_it =
                |label| label == Label::Field(field) || (field == Field::Education && label == Label::NEEDS);
            own.iter().filter_map(|line| line.label).any(states_it)
        };
        let is_a_card = |block: &Block| {
            let title = block.titles().next().map(|title| title.span.start);
            title.is_some_and(|at| text.line_of(at).heading.is_some() && text.tokens[at].link.is_some())
        };
        let brackets_its_place = |block: &Block| {
            let opens = |end: usize| matches!(text.trailing(&(end - 1..end)).next(), Some(("(" | "（", _)));
            let is_placed =
                |end: usize| opens(end) && text.tokens.get(end + 1).is_some_and(|it| it.class == Class::Place);
            field == Field::Locations && blocks.len() > 1 && block.titles().any(|title| is_placed(title.span.end))
        };
        let opens_with_its_own = |(block, own): (&Block, &Range<usize>)| {
            !own.is_empty() && text.line_at(mentions[own.start].span.start) == text.line_at(block.span.start)
        };
        let are_rows = field == Field::Locations && blocks.iter().zip(&held).all(opens_with_its_own);
        Self {
            brackets_its_place: blocks.iter().map(brackets_its_place).collect(),
            is_stated: blocks.iter().map(has_its_label).collect(),
            headings: headings(text, blocks, mentions),
            usual_lines: blocks.windows(2).map(lines).max().unwrap_or(0),
            employers: employers(blocks),
            is_personal: Field::WAYS_TO_APPLY.contains(&field) && field != Field::ApplyUrl,
            are_cards: are_rows || (field != Field::Company && blocks.iter().all(is_a_card)),
            text,
            blocks,
            mentions,
            held,
            holders,
        }
    }

    fn has_several_employers(&self) -> bool {
        self.employers.last().is_some_and(|last| *last > 0)
    }

    fn block_of(&self, mention: usize) -> Option<usize> {
        self.held.partition_point(|own| own.start <= mention).checked_sub(1)
    }

    fn first_under(&self, mention: usize) -> Option<usize> {
        self.headings.binary_search_by_key(&mention, |(at, _)| *at).ok().map(|index| self.headings[index].1)
    }

    /// Whether a mention stands where the last job has run on into what is said of all.
    fn is_beyond_the_jobs(&self, mention: usize) -> bool {
        let last = self.text.line_at(self.blocks[self.blocks.len() - 1].span.start);
        self.text.line_at(self.mentions[mention].span.start) >= last + self.usual_lines.max(1)
    }

    /// The mentions that may give this job its value, in order.
    pub fn within_reach(&self, job: usize) -> Vec<usize> {
        let (own, end) = (&self.held[job], self.mentions.len());
        let parts = [
            0..SHARED.min(self.held[0].end),
            own.start.saturating_sub(NEXT_DOOR)..own.end.min(own.start + OWN),
            own.end..(own.end + NEXT_DOOR).min(end),
            self.held[self.employers[job]].start
                ..self.held[self.employers[job]].end.min(self.held[self.employers[job]].start + SHARED),
            end.saturating_sub(SHARED).max(self.held[self.held.len() - 1].start)..end,
        ];
        let mut near: Vec<usize> = parts.into_iter().flatten().collect();
        near.sort_unstable();
        near.dedup();
        let over = self.headings[..self.headings.partition_point(|(_, first)| *first <= job)].last();
        near.retain(|&at| self.first_under(at).is_none_or(|first| over.is_some_and(|(_, own)| *own == first)));
        // 薪资：面议 is not made good from the job next door, nor is one employer's value from another's.
        let is_closed_to = |block: usize| {
            let is_anothers = self.employers[block] != self.employers[job];
            block != job && (self.is_stated[job] || self.are_cards || is_anothers)
        };
        let is_shared =
            |at: usize| self.is_beyond_the_jobs(at) || (!self.is_stated[job] && self.first_under(at).is_some());
        near.retain(|&at| !self.block_of(at).is_some_and(is_closed_to) || is_shared(at));
        if self.brackets_its_place[job] {
            near.retain(|at| own.contains(at));
        }
        // The contact or the code of whoever keeps a list is not that of the employers on it.
        if self.is_personal && self.has_several_employers() {
            near.retain(|&at| self.block_of(at).is_some_and(|block| self.employers[block] == self.employers[job]));
        }
        near
    }

    /// Where a mention stands, as seen from a job.
    pub fn describe(&self, job: usize, mention: usize, facts: &mut Facts<'t>) {
        let (text, span) = (self.text, &self.mentions[mention].span);
        let line = text.line_at(span.start);
        let mut block = self.block_of(mention).filter(|_| !text.is_footer(line));
        if self.first_under(mention).is_some() {
            // Only the job's own heading is within its reach, and is as good as a word beside its title.
            block = Some(job);
            facts.both("from-the-title", "above", about(0));
            facts.is("own-mentions-before", few(0));
        } else if block == Some(job) {
            let head = self.blocks[job].titles().next().map_or(0, |title| title.span.start);
            let side = if span.start < head { "above" } else { "below" };
            facts.both("from-the-title", side, about(line.abs_diff(text.line_at(head))));
            facts.is("own-mentions-before", few(mention - self.held[job].start));
        }
        if self.blocks.len() == 1 {
            return facts.flag("only-job", true);
        }
        let last = self.blocks.len() - 1;
        let is_beyond = block == Some(last) && self.is_beyond_the_jobs(mention);
        let place = match block {
            None => "introduction",
            Some(block) if block == job => {
                if is_beyond {
                    "own-tail"
                } else {
                    "own"
                }
            }
            Some(_) if is_beyond => "tail",
            Some(block) if block == last => "last-job",
            Some(block) if block > job => "later-job",
            Some(block)
                if line + 1 >= text.line_at(self.blocks[block + 1].span.start)
                    && text.spans[line].start > self.blocks[block].span.start =>
            {
                "heading"
            }
            Some(_) => "earlier-job",
        };
        let employer = match block {
            _ if !self.has_several_employers() => "one-employer",
            Some(block) if self.employers[block] == self.employers[job] => "same-employer",
            _ => "other-employer",
        };
        facts.is("stands-in", place);
        facts.both("stands-with", place, employer);
        facts.both("held-by", place, self.holders);
        facts.both("has-its-own", place, yes(!self.held[job].is_empty()));
        facts.both("is-the-nearest-above", place, yes(mention + 1 == self.held[job].start));
        facts.both("is-set-apart", place, yes(text.lines[line].after_gap || text.lines[line].heading.is_some()));
    }
}

/// A city's name over its jobs holds until the next city's. One such heading alone may be about anything.
fn headings(text: &Text<'_>, blocks: &[Block], mentions: &[Mention<'_>]) -> Vec<(usize, usize)> {
    let first_under = |(at, mention): (usize, &Mention<'_>)| {
        let row = text.row_of(mention.span.start);
        let first = blocks.binary_search_by_key(&row.end, |block| block.span.start).ok()?;
        (text.line_of(row.start).heading.is_some() && mention.span.len() * 2 >= row.len()).then_some((at, first))
    };
    let all: Vec<(usize, usize)> = mentions.iter().enumerate().filter_map(first_under).collect();
    if all.iter().all(|(_, first)| *first == all[0].1) { Vec::new() } else { all }
}

/// For each block, the first of the run of blocks that have its employer.
pub fn employers(blocks: &[Block]) -> Vec<usize> {
    let (mut first, mut known) = (0, None);
    let runs = blocks.iter().enumerate().map(|(at, block)| {
        if let Some(name) = block.employer() {
            if known.is_some_and(|known| !are_alike(known, name)) {
                first = at;
            }
            known = Some(name);
        }
        first
    });
    runs.collect()
}
