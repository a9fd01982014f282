//! Where does each job begin? Only at a title or at another employer's name, and the scorer says at which.

use rustc_hash::FxHashSet;

use super::lexicon::Class;
use super::names::Names;
use super::onset::{self, Anchor, NEIGHBOURS, labels_begin_again};
use super::tagging::{Name, are_alike};
use super::text::{Span, Text};
use super::weights::{Question, Weights};
use crate::job::Field;
use crate::job::text::key;

const LIKELY_TITLE: f32 = 0.38;
/// With no likely title, the best is still kept, with a warning.
pub const POSSIBLE_TITLE: f32 = 0.2;
/// And less than that, if a posting would otherwise give nothing.
pub const CONCEIVABLE_TITLE: f32 = 0.05;
const LIKELY_EMPLOYER: f32 = 0.35;
/// The least chance that a job begins where a form does.
const FORM_AGAIN: f32 = 0.8;

/// The stretch of a text that is about one job.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub span: Span,
    pub anchors: Vec<Anchor>,
    /// How sure the least sure decision is, of those that made it begin and go on.
    pub sureness: f32,
}

impl Block {
    pub fn titles(&self) -> impl Iterator<Item = &Name> {
        self.anchors.iter().filter(|anchor| anchor.is_title).map(|anchor| &anchor.name)
    }

    pub fn employer(&self) -> Option<&Name> {
        self.anchors.iter().find(|anchor| !anchor.is_title).map(|anchor| &anchor.name)
    }
}

/// The titles, and the employers too if there are several, in order.
pub fn anchors(text: &Text<'_>, names: &Names, least_title: f32) -> Vec<Anchor> {
    let mut likely = names.titles.picked(LIKELY_TITLE.min(names.titles.best()).max(least_title));
    likely.retain(|name| names.titles.support(&name.span) >= names.companies.throughout(&name.span));
    // So faint a title needs a word for a position.
    likely.retain(|name| {
        names.titles.support(&name.span) >= CONCEIVABLE_TITLE || text.has(name.span.clone(), Class::Role)
    });
    let heads = other_heads_of_parts(text, names, &likely);
    let mut employers = names.companies.picked(LIKELY_EMPLOYER);
    employers.retain(|name| names.titles.support(&name.span) < names.companies.support(&name.span));
    employers.retain(|name| !text.is_footer(text.line_at(name.span.start)));
    if employers.iter().all(|name| are_alike(name, employers[0])) {
        employers.clear();
    }
    let anchor = |is_title: bool| move |name: &Name| Anchor { name: name.clone(), is_title };
    let titles = likely.into_iter().chain(&heads).map(anchor(true));
    let mut anchors: Vec<Anchor> = titles.chain(employers.into_iter().map(anchor(false))).collect();
    anchors.sort_by_key(|anchor| anchor.name.span.start);
    anchors.dedup_by(|next, last| next.name.span.start < last.name.span.end);
    anchors
}

/// Where parts are described alike and one is headed by a title, so are the others, however odd theirs looks.
fn other_heads_of_parts(text: &Text<'_>, names: &Names, titles: &[&Name]) -> Vec<Name> {
    const LONGEST: usize = 8;
    let line_of = |name: &Name| text.line_at(name.span.start);
    let named: FxHashSet<usize> = titles.iter().map(|name| line_of(name)).collect();
    let (named, unnamed): (Vec<usize>, Vec<usize>) =
        (0..text.lines.len()).filter(|line| text.lines[*line].heads_a_part).partition(|line| named.contains(line));
    let Some(&model) = named.first().filter(|_| !unnamed.is_empty()) else { return Vec::new() };
    let conceivable = names.titles.picked(CONCEIVABLE_TITLE);
    let head = |line: usize| {
        let from = conceivable.partition_point(|name| line_of(name) < line);
        let own = conceivable[from..].iter().take_while(|name| line_of(name) == line);
        own.max_by(|a, b| a.chance.total_cmp(&b.chance)).map(|&name| name.clone()).or_else(|| {
            let span = text.spans[line].clone();
            let is_set_alike = text.lines[line].form() == text.lines[model].form() && span.len() <= LONGEST;
            let is_nothing_else = names.companies.support(&span).max(names.places.support(&span)) < LIKELY_EMPLOYER;
            (is_set_alike && is_nothing_else && named.len() >= unnamed.len()).then(|| Name {
                key: key(text.written(&span)),
                span,
                chance: CONCEIVABLE_TITLE,
            })
        })
    };
    unnamed.iter().copied().filter_map(head).collect()
}

/// One block for the whole text, or one for each job. What precedes the first is said of them all.
pub fn blocks(text: &Text<'_>, names: &Names, least_title: f32, weights: &Weights) -> Vec<Block> {
    let anchors = anchors(text, names, least_title);
    let mut blocks = vec![Block { sureness: 1.0, ..Block::default() }];
    for (at, anchor) in anchors.iter().enumerate() {
        let open = blocks.len() - 1;
        let chance = match blocks[open].anchors.len() {
            0 => 0.0,
            _ if link_to_other_pages(text, &anchors[at - 1], anchor) => 1.0,
            held => {
                let least = if fills_the_form_again(text, &blocks[open], anchor) { FORM_AGAIN } else { 0.0 };
                onset::ballot(text, &anchors, at - held, at).chance_of_yes(weights.of(Question::NewJob)).max(least)
            }
        };
        let sureness = chance.max(1.0 - chance);
        blocks[open].sureness = blocks[open].sureness.min(sureness);
        if chance > 0.5 {
            let may_give_one_up = !anchors[0].is_title && blocks[open].anchors.len() > 1;
            let heading = blocks[open].anchors.pop_if(|last| may_give_one_up && heads_the_next_job(text, last, anchor));
            blocks.push(Block { span: 0..0, anchors: heading.into_iter().chain([anchor.clone()]).collect(), sureness });
        } else {
            blocks[open].anchors.push(anchor.clone());
        }
    }
    match &mut blocks[..] {
        [first, rest @ ..] if !rest.is_empty() && is_a_summary(first, rest) => drop(blocks.remove(0)),
        [first, rest @ ..] => drop_the_listed(text, first, rest),
        [] => {}
    }
    let mut end = text.tokens.len();
    for at in (0..blocks.len()).rev() {
        let floor = at.checked_sub(1).and_then(|earlier| blocks[earlier].anchors.last()).map(|it| it.name.span.end);
        let start = match blocks[at].anchors.first() {
            Some(first) if blocks.len() > 1 => start_of_item(text, first.name.span.start, floor.unwrap_or(0)),
            _ => 0,
        };
        blocks[at].span = start..std::mem::replace(&mut end, start);
    }
    blocks
}

/// In a text that names each employer before its jobs, the name just above a title is not the last job's.
fn heads_the_next_job(text: &Text<'_>, employer: &Anchor, title: &Anchor) -> bool {
    const NEAR: usize = 4;
    let line = text.line_at(employer.name.span.start);
    !employer.is_title
        && title.is_title
        && employer.name.span.start == text.value_of(line).start
        && text.line_at(title.name.span.start) <= line + NEAR
}

/// The open job had its title under a label, and here is another title with the same labels after it.
fn fills_the_form_again(text: &Text<'_>, open: &Block, Anchor { name, is_title }: &Anchor) -> bool {
    let (line, titles) = (text.line_at(name.span.start), || open.titles().take(NEIGHBOURS));
    *is_title
        && (text.states(&name.span, Field::Titles) || text.lines[line].heads_a_part)
        && titles().any(|title| text.states(&title.span, Field::Titles) && text.line_at(title.span.start) + 2 < line)
        && !titles().any(|title| are_alike(title, name))
        && labels_begin_again(text, text.line_at(open.anchors[0].name.span.start), line + 1)
}

/// A record has one link, so titles that each link to a page of their own are a job each.
fn link_to_other_pages(text: &Text<'_>, one: &Anchor, other: &Anchor) -> bool {
    let target = |Anchor { name, is_title }: &Anchor| {
        let mut links = text.line_of(name.span.start).links.iter().filter(|_| *is_title);
        links.find(|(words, _)| words.contains(text.written(&name.span))).map(|(_, target)| target)
    };
    target(one).zip(target(other)).is_some_and(|(one, other)| one != other)
}

/// A headline that lists what is then described, or that names only the employer.
fn is_a_summary(first: &Block, rest: &[Block]) -> bool {
    let later = || rest.iter().take(NEIGHBOURS).flat_map(Block::titles);
    let restated = first.titles().take(NEIGHBOURS).filter(|title| later().any(|it| are_alike(title, it))).count();
    match first.titles().count() {
        0 => rest.iter().all(|block| block.employer().is_none()),
        1 => false,
        titles => restated * 2 > titles,
    }
}

/// A list of the jobs may have run into the first of them, which then has the others' titles above its own.
fn drop_the_listed(text: &Text<'_>, first: &mut Block, rest: &[Block]) {
    let Some(own_line) = first.titles().last().map(|own| text.line_at(own.span.start)) else { return };
    let is_described_later =
        |name: &Name| rest.iter().take(NEIGHBOURS).flat_map(Block::titles).any(|it| it.key == name.key);
    first.anchors.retain(|Anchor { name, .. }| text.line_at(name.span.start) >= own_line || !is_described_later(name));
}

/// The start of the line that has this token or, if the job before is on it too, of the clause.
fn start_of_item(text: &Text<'_>, token: usize, floor: usize) -> usize {
    let row = text.row_of(token);
    if floor <= row.start {
        return row.start;
    }
    let ends_a_clause = |at: &usize| matches!(text.word(*at), "。" | "；" | ";" | "." | "，" | "," | "！" | "!");
    (floor..token).rev().find(ends_a_clause).map_or(token, |mark| mark + 1)
}
