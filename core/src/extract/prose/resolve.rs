//! Gives each job its likeliest values, and keeps how sure each is.

use super::doubt::{Reading, Verdict};
use super::find::{Finder, Mention, place};
use super::lexicon::Class;
use super::line::Marker;
use super::names::Names;
use super::reach::Layout;
use super::score::{Ballot, few};
use super::segment::Block;
use super::tagging::{Name, are_alike};
use super::text::Text;
use super::weights::{Question, Weights};
use crate::job::text::{are_akin, has_han, key};
use crate::job::{Field, Record, Setting};

/// A value that is less likely than this is left out. One that is not sure is kept, with a warning.
const WORTH_KEEPING: f32 = 0.33;
const WORTH_LISTING: f32 = 0.5;
const WORTH_OFFERING: f32 = 0.03;
const MOST_OFFERED: usize = 3;
const MOST_TITLES: usize = 60;

/// The mentions that compete for one value of one job.
pub struct Contest<'t> {
    pub ballot: Ballot<'t>,
    pub mentions: Vec<usize>,
}

/// One contest among all the mentions or, where a field is a list, one for each value.
pub fn contests<'t>(
    finder: &Finder,
    mentions: &[Mention<'t>],
    layout: &Layout<'_, 't>,
    job: usize,
) -> Vec<Contest<'t>> {
    let near = layout.within_reach(job);
    let mut values: Vec<Vec<usize>> = Vec::new();
    for at in near {
        match values.iter_mut().find(|same| mentions[same[0]].value.eq_ignore_ascii_case(&mentions[at].value)) {
            Some(same) => same.push(at),
            None => values.push(vec![at]),
        }
    }
    let mut contests: Vec<Contest<'t>> = Vec::new();
    for (rank, same) in values.iter().enumerate() {
        if finder.takes_several() || contests.is_empty() {
            contests.push(Contest { ballot: Ballot::default(), mentions: Vec::new() });
        }
        let open = contests.len() - 1;
        for &at in same {
            contests[open].mentions.push(at);
            contests[open].ballot.propose(0..1, |facts| {
                facts.0.extend(&mentions[at].facts.0);
                facts.both("value", few(rank), few(values.len() - 1));
                facts.is("times-said", few(same.len()));
                layout.describe(job, at, facts);
            });
        }
    }
    contests
}

/// A value, with the likeliest of its mentions and the chance of them all.
struct Standing<'a, 't> {
    mention: &'a Mention<'t>,
    key: String,
    chance: f32,
    /// All its mentions do.
    needs_a_look: bool,
}

pub fn resolve(
    text: &Text<'_>,
    names: &Names,
    finder: &Finder,
    blocks: &[Block],
    weights: &Weights,
    readings: &mut [Reading],
) {
    let mentions = finder.mentions(text, names);
    if mentions.is_empty() {
        return;
    }
    let layout = Layout::new(text, blocks, finder.field, &mentions);
    for (job, reading) in readings.iter_mut().enumerate() {
        let mut ranked: Vec<(&Mention<'_>, f32)> = Vec::new();
        for Contest { ballot, mentions: entered } in contests(finder, &mentions, &layout, job) {
            ranked.extend(entered.iter().map(|&at| &mentions[at]).zip(ballot.chances(weights.of(finder.question))));
        }
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut standings: Vec<Standing<'_, '_>> = Vec::new();
        for (mention, chance) in ranked {
            match standings.iter_mut().find(|known| known.mention.value.eq_ignore_ascii_case(&mention.value)) {
                Some(known) => {
                    known.chance += chance;
                    known.needs_a_look &= mention.needs_a_look;
                }
                None => standings.push(Standing {
                    mention,
                    key: key(&mention.value),
                    chance,
                    needs_a_look: mention.needs_a_look,
                }),
            }
        }
        if finder.field == Field::Company {
            let is_a_title = |Standing { mention, key: own, .. }: &Standing<'_, '_>| {
                reading.record.titles.iter().any(|title| key(title) == *own)
                    && names.titles.support(&mention.span) > names.companies.support(&mention.span)
            };
            standings.retain(|standing| !is_a_title(standing));
        }
        if finder.field == Field::Locations {
            share_within_lists(text, &mut standings);
        }
        standings.sort_by(|a, b| b.chance.total_cmp(&a.chance));
        if finder.takes_several() {
            take_several(text, finder, &standings, reading);
        } else {
            take_one(text, finder, &standings, reading);
        }
    }
}

/// Of 北京、上海、深圳 all are the job's or none is, so the least likely are lifted towards the others.
fn share_within_lists(text: &Text<'_>, standings: &mut [Standing<'_, '_>]) {
    let mut order: Vec<&mut Standing<'_, '_>> = standings.iter_mut().collect();
    order.sort_by_key(|standing| standing.mention.span.start);
    for list in order.chunk_by_mut(|one, next| place::are_listed_together(text, one.mention, next.mention)) {
        let best = list.iter().map(|standing| standing.chance).fold(0.0, f32::max);
        let mean = list.iter().map(|standing| standing.chance).sum::<f32>() / list.len() as f32;
        let floor = (best + mean) / 2.0;
        list.iter_mut().for_each(|standing| standing.chance = standing.chance.max(floor));
    }
}

fn take_one(text: &Text<'_>, finder: &Finder, standings: &[Standing<'_, '_>], reading: &mut Reading) {
    let Some((best, others)) = standings.split_first() else { return };
    // A longer or shorter form of a name is no rival to it.
    let is_akin = |other: &&Standing<'_, '_>| finder.field == Field::Company && are_akin(&other.key, &best.key);
    let chance = best.chance + others.iter().filter(is_akin).map(|other| other.chance).sum::<f32>();
    let chance = if best.needs_a_look { chance.min(0.5) } else { chance };
    if chance >= WORTH_KEEPING && fill(text, finder.field, best.mention, &mut reading.record) {
        let rivals = others.iter().filter(|other| other.chance >= WORTH_OFFERING).take(MOST_OFFERED);
        let alternatives = rivals.map(|other| other.mention.value.clone()).collect();
        reading.verdicts.push(verdict(text, finder, best.mention, chance).offering(alternatives));
    }
}

fn take_several<'a, 't>(text: &Text<'_>, finder: &Finder, standings: &[Standing<'a, 't>], reading: &mut Reading) {
    let mut kept: Vec<&Standing<'a, 't>> = Vec::new();
    for standing in standings.iter().filter(|standing| standing.chance >= WORTH_LISTING) {
        let is_akin = |other: &&Standing<'_, '_>| {
            are_akin(&other.key, &standing.key) || place::are_one(text, &other.mention.value, &standing.mention.value)
        };
        if finder.field != Field::Locations || !kept.iter().any(is_akin) {
            kept.push(standing);
        }
    }
    let all = kept.clone();
    kept.retain(|wider| !all.iter().any(|town| place::opens_the_address_of(text, wider.mention, town.mention)));
    let Some(weakest) = kept.last() else { return };
    // `Plymouth, MN` says which Plymouth.
    let fullest = |own: &Standing<'a, 't>| {
        let adds_a_region = |other: &&Standing<'_, '_>| {
            let rest = other.mention.value.strip_prefix(&own.mention.value);
            other.chance >= WORTH_KEEPING / 2.0 && rest.is_some_and(|rest| rest.starts_with(", "))
        };
        standings.iter().find(adds_a_region).unwrap_or(own).mention
    };
    let mut list: Vec<&Mention<'_>> = kept.iter().map(|standing| fullest(standing)).collect();
    list.sort_by_key(|mention| mention.span.start);
    for mention in &list {
        fill(text, finder.field, mention, &mut reading.record);
    }
    if !reading.record.has(finder.field) {
        return;
    }
    let list: Vec<String> = list.iter().map(|mention| mention.value.clone()).collect();
    let left_out = standings.iter().filter(|it| (WORTH_OFFERING..WORTH_LISTING).contains(&it.chance));
    let others = left_out.map(|standing| standing.mention.value.clone()).filter(|value| !list.contains(value));
    let alternatives = instead_of(&fullest(weakest).value, &list, others.collect());
    reading.verdicts.push(verdict(text, finder, fullest(weakest), weakest.chance).offering(alternatives));
}

fn verdict(text: &Text<'_>, finder: &Finder, mention: &Mention<'_>, chance: f32) -> Verdict {
    Verdict::on(finder.question, finder.field, &mention.value, chance, text.states(&mention.span, finder.field))
}

/// A list without its doubtful item, and then with each of `others` in its place.
fn instead_of(doubtful: &str, list: &[String], others: Vec<String>) -> Vec<String> {
    let rest: Vec<&str> = list.iter().map(String::as_str).filter(|item| *item != doubtful).collect();
    let replaced = others.iter().map(|other| [&rest[..], &[other.as_str()]].concat().join("; "));
    (!rest.is_empty()).then(|| rest.join("; ")).into_iter().chain(replaced).take(MOST_OFFERED).collect()
}

pub fn fill(text: &Text<'_>, field: Field, mention: &Mention<'_>, record: &mut Record) -> bool {
    let label = if field == Field::SalaryText { text.line_of(mention.span.start).name() } else { "" };
    text.cleaner.fill_in(
        Setting { label, ..Setting::default() },
        record,
        field,
        &mention.value,
        text.quote(&mention.span),
    )
}

/// A Chinese page often sets a title in English under itself.
fn translates(text: &Text<'_>, name: &Name, original: &Name) -> bool {
    let line = text.line_of(name.span.start);
    text.line_at(name.span.start) == text.line_at(original.span.start) + 1
        && (line.text.is_ascii() && line.marker == Marker::None && text.has(name.span.clone(), Class::Role))
        && has_han(&original.key)
}

/// A block's titles, each once and in its likeliest form.
pub fn name_the_job(text: &Text<'_>, names: &Names, block: &Block, reading: &mut Reading) {
    let mut ranked: Vec<&Name> = block.titles().take(MOST_TITLES).collect();
    ranked.sort_by(|a, b| b.chance.total_cmp(&a.chance));
    let mut kept: Vec<&Name> = Vec::new();
    for name in ranked {
        // Side by side in a list, 测试 and 测试开发 are two.
        let repeats = |other: &&Name| {
            let lines_apart = text.line_at(other.span.start).abs_diff(text.line_at(name.span.start));
            let is_listed =
                lines_apart <= 1 && text.line_of(other.span.start).form() == text.line_of(name.span.start).form();
            text.lower(&other.span) == text.lower(&name.span) || (are_alike(other, name) && !is_listed)
        };
        if !kept.iter().any(repeats) {
            kept.push(name);
        }
    }
    // In a longer list one English title among Chinese ones is a job of its own.
    let is_a_translation = |name: &Name| kept.iter().any(|original| translates(text, name, original));
    let originals: Vec<&Name> = kept.iter().copied().filter(|name| !is_a_translation(name)).collect();
    if originals.len() * 2 == kept.len() {
        kept = originals;
    }
    let sureness = |name: &Name| {
        let forms = block.titles().take(MOST_TITLES).filter(|other| are_alike(name, other));
        forms.map(|form| names.titles.support(&form.span)).fold(0.0, f32::max)
    };
    let Some(&weakest) = kept.iter().min_by(|a, b| sureness(a).total_cmp(&sureness(b))) else { return };
    kept.sort_by_key(|name| name.span.start);
    let record = &mut reading.record;
    record.titles = kept.iter().map(|name| text.written(&name.span).to_owned()).collect();
    record.evidence.insert(Field::Titles, text.quote(&kept[0].span));

    let from = names.titles.names.partition_point(|name| name.span.start < block.span.start);
    let own = names.titles.names[from..].iter().take_while(|name| name.span.start < block.span.end);
    let mut rivals: Vec<&Name> =
        own.filter(|it| it.chance >= WORTH_OFFERING && kept.iter().all(|own| own.key != it.key)).collect();
    rivals.sort_by(|a, b| b.chance.total_cmp(&a.chance));
    rivals.dedup_by(|a, b| a.key == b.key);
    let rivals = rivals.iter().take(MOST_OFFERED).map(|name| text.written(&name.span).to_owned()).collect();
    let doubtful = text.written(&weakest.span);
    let alternatives = instead_of(doubtful, &record.titles, rivals);
    let is_stated = text.states(&weakest.span, Field::Titles);
    let verdict = Verdict::on(Question::TitleInText, Field::Titles, doubtful, sureness(weakest), is_stated);
    reading.verdicts.push(verdict.offering(alternatives));
}
