//! Where does each job begin? Only at a title or at another employer's name, and the scorer says at which.

use rustc_hash::FxHashSet;

use super::label::Label;
use super::lexicon::Class;
use super::names::{Name, Names, are_alike};
use super::score::{Ballot, Facts, about, band, few, yes};
use super::text::{Span, Text, are_apart};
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
const NEIGHBOURS: usize = 30;

/// A name at which a job may begin.
#[derive(Clone, Debug)]
pub struct Anchor {
    pub name: Name,
    pub is_title: bool,
}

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
    let likely = names.titles.picked(LIKELY_TITLE.min(names.titles.best()).max(least_title));
    let heads =
        [other_heads_of_parts(text, names, &likely), rest_of_lists(text, &likely), next_in_lists(text, names, &likely)]
            .concat();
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

/// In 岗位：前台、客房、礼宾 every item is a title, if one is.
fn rest_of_lists(text: &Text<'_>, titles: &[&Name]) -> Vec<Name> {
    const LONGEST: usize = 24;
    let lists = titles.chunk_by(|one, next| text.line_at(one.span.start) == text.line_at(next.span.start));
    let rest = lists.filter(|known| text.states(&known[0].span, Field::Titles)).flat_map(|known| {
        let tokens: Vec<usize> = text.value_of(text.line_at(known[0].span.start)).collect();
        let items = tokens.split(|at| text.word(*at) == "、").filter_map(|item| Some(*item.first()?..item.last()? + 1));
        let items: Vec<Span> = items.collect();
        let is_bare = |item: &Span| {
            text.written(item).len() <= LONGEST
                && !text.has(item.clone(), Class::Mark)
                && !text.written(item).contains('等')
        };
        let is_a_list = known.iter().any(|title| items.contains(&title.span));
        let is_missed = move |item: &Span| is_a_list && known.iter().all(|title| are_apart(&title.span, item));
        items.into_iter().filter(move |item| is_bare(item) && is_missed(item))
    });
    rest.map(|span| Name { key: key(text.written(&span)), span, chance: LIKELY_TITLE }).collect()
}

/// Of 算法工程师/结构工程师 or 研发岗、质量岗, one that looks sure makes the other a title, if they end alike.
fn next_in_lists(text: &Text<'_>, names: &Names, titles: &[&Name]) -> Vec<Name> {
    let may_be_listed = |title: &&Name| text.line_of(title.span.start).lower.contains(['/', '、']);
    if text.language != "zh" || !titles.iter().any(may_be_listed) {
        return Vec::new();
    }
    let ending = |name: &Name| (text.class(name.span.end - 1), name.key.ends_with(['类', '岗']));
    let are_next = |one: &Name, next: &Name| {
        next.span.start == one.span.end + 1
            && text.line_at(one.span.start) == text.line_at(next.span.start)
            && matches!(text.word(one.span.end), "/" | "、")
            && ending(one) == ending(next)
            && (ending(one).0 == Class::Role || ending(one).1)
    };
    let is_known = |name: &Name| titles.binary_search_by_key(&name.span.start, |title| title.span.start).is_ok();
    let conceivable = names.titles.picked(CONCEIVABLE_TITLE);
    let lists = conceivable.chunk_by(|one, next| are_next(one, next)).filter(|list| list.iter().any(|it| is_known(it)));
    lists.flatten().filter(|name| !is_known(name)).map(|&name| name.clone()).collect()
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
                ballot(text, &anchors, at - held, at).chance_of_yes(weights.of(Question::NewJob)).max(least)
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

/// Does a job begin at `anchors[at]`, given that the open one began at `anchors[head]`?
pub fn ballot<'t>(text: &'t Text<'_>, anchors: &[Anchor], head: usize, at: usize) -> Ballot<'t> {
    let (last, this) = (&anchors[at - 1], &anchors[at]);
    let open = &anchors[head.max(at.saturating_sub(NEIGHBOURS))..at];
    let later = &anchors[at + 1..(at + NEIGHBOURS).min(anchors.len())];
    let lines = [&anchors[head], last, this].map(|anchor| text.line_at(anchor.name.span.start));
    let [head_line, last_line, this_line] = lines.map(|line| &text.lines[line]);
    let step = match (last.is_title, this.is_title) {
        (true, true) => "title-title",
        (true, false) => "title-employer",
        (false, true) => "employer-title",
        (false, false) => "employer-employer",
    };
    let between = last.name.span.end..this.name.span.start;
    let following = this.name.span.end..later.first().map_or(text.tokens.len(), |next| next.name.span.start);
    let is_its_like = |other: &&Anchor| other.is_title == this.is_title;
    let is_its_twin = |other: &Anchor| is_its_like(&other) && are_alike(&other.name, &this.name);
    let apart = about(lines[2] - lines[1]);

    Ballot::yes_or_no(|facts| {
        facts.both("step", step, apart);
        facts.both("tokens-between", about(between.len()), yes(lines[1] == lines[2]));
        facts.both("step-is-like-the-head", step, yes(anchors[head].is_title == this.is_title));
        facts.both("has-its-like", step, few(open.iter().filter(is_its_like).count()));
        facts.both("repeats", step, yes(open.iter().any(is_its_twin)));
        facts.both("is-repeated", yes(later.iter().any(is_its_twin)), few(head));
        facts.both("chance", step, band(this.name.chance));
        facts.both("head-chance", band(anchors[head].name.chance), few(lines[0]));
        let is_bare = |gap: &Span| gap.clone().all(|at| matches!(text.class(at), Class::Mark | Class::Joint));
        let gaps = [yes(between.len() < 4 && is_bare(&between)), yes(following.len() < 4 && is_bare(&following))];
        facts.weighted(["bare-list", gaps[0], if last.is_title && this.is_title { gaps[1] } else { step }], 2.0);
        facts.both("tokens-around", about(between.len() / 3), about(following.len() / 3));
        facts.both("far-apart", about(between.len() / 20), yes(head_line.form() == this_line.form()));
        facts.chance("own-chance", this.name.chance);
        facts.chance("last-chance", last.name.chance);
        facts.both("anchors-left", few(later.len()), few(at));
        facts.both("forms", head_line.form(), this_line.form());
        facts.both("same-form", yes(head_line.form() == this_line.form()), yes(lines[0] == lines[2]));
        // The items of one list are all jobs, or all titles of one.
        if let Some(earlier) =
            at.checked_sub(2).map(|earlier| &anchors[earlier]).filter(|it| it.is_title == last.is_title)
        {
            let setting = |anchor: &Anchor| {
                let (span, line) = (&anchor.name.span, text.line_of(anchor.name.span.start));
                (anchor.is_title, line.form(), line.label, text.leading(span).next().unwrap_or_default().1)
            };
            let is_a_run = setting(earlier) == setting(last) && setting(last) == setting(this);
            let gap = lines[1] - text.line_at(earlier.name.span.start);
            if is_a_run && few(gap) == few(lines[2] - lines[1]) {
                facts.weighted(["goes-on-as-it-began", yes(head == at - 1), ""], 2.0);
            }
        }
        if lines[1] < lines[2] {
            facts.weighted(["heads-a-part", yes(this_line.heads_a_part), yes(head_line.heads_a_part)], 2.0);
            let has_a_part = open.iter().any(|it| text.line_of(it.name.span.start).heads_a_part);
            let follows = if has_a_part {
                "a-part"
            } else if open.iter().any(is_its_twin) {
                "its-listing"
            } else {
                "-"
            };
            facts.weighted(["part-after", yes(this_line.heads_a_part), follows], 3.0);
            facts.weighted(["labels-begin-again", yes(labels_begin_again(text, lines[0], lines[2])), step], 2.0);
        }
        facts.both("labels", head_line.label_name(), this_line.label_name());
        facts.both("section", this_line.section_name(), yes(last_line.section == this_line.section));
        facts.both("after-gap", yes(this_line.after_gap && lines[1] < lines[2]), step);
        facts.both("opens-line", yes(this.name.span.start == text.value_of(lines[2]).start), step);
        facts.is("line-length", about(text.spans[lines[2]].len()));
        if let Some(next) = later.first() {
            facts.both("next", yes(next.is_title), few(text.line_at(next.name.span.start) - lines[2]));
        }
        let (word_before, word_after) = (text.leading(&this.name.span).next(), text.trailing(&this.name.span).next());
        facts.is("word-before", word_before.unwrap_or_default().0);
        facts.is("word-after", word_after.unwrap_or_default().0);
        if open.len() > 1 && this.is_title {
            let restated =
                |title: &&Anchor| is_its_twin(title) || later.iter().any(|it| are_alike(&it.name, &title.name));
            facts.flag("open-is-restated", open.iter().filter(restated).count() * 2 > open.len());
        }
        // Names that share a line share what stands under it.
        let below = later.iter().map(|next| next.name.span.start).find(|start| text.line_at(*start) > lines[2]);
        let own = if lines[1] < lines[2] { following.start..below.unwrap_or(text.tokens.len()) } else { following };
        describe_details(text, between, own, facts);
    })
}

/// Whether the first label under line `at` is one that the job at `head` has had already.
fn labels_begin_again(text: &Text<'_>, head: usize, at: usize) -> bool {
    const NEAR: usize = 4;
    const FAR: usize = 80;
    let next = text.lines[at..].iter().take(NEAR).find_map(|line| line.label);
    next.is_some() && text.lines[head..at].iter().take(FAR).any(|line| line.label == next)
}

/// Jobs that are described separately each have details of the same kinds.
fn describe_details<'t>(text: &'t Text<'_>, between: Span, following: Span, facts: &mut Facts<'t>) {
    const READ: usize = 400;
    let details = |span: Span| {
        use Class::{Closed, Date, Degree, Duty, Email, Money, Number, Place, Round, Url, Workplace};
        let tokens = &text.tokens[span.start..span.end.min(span.start + READ)];
        let classes = [Money, Place, Url, Email, Degree, Duty, Date, Round, Workplace, Number, Closed].into_iter();
        let mut found: Vec<&str> =
            classes.filter(|class| tokens.iter().any(|it| it.class == *class)).map(Class::name).collect();
        let lines = &text.lines[text.line_at(span.start - 1)..=text.line_at(span.start + tokens.len() - 1)];
        found.extend(lines.first().filter(|line| !line.links.is_empty()).map(|_| Url.name()));
        found.extend(lines.iter().skip(1).filter_map(|line| line.label).map(Label::name));
        found.sort_unstable();
        found.dedup();
        found
    };
    let (before, after) = (details(between), details(following));
    for (name, mark) in [("own-pay", Class::Money), ("own-link", Class::Url)] {
        facts.weighted([name, yes(before.contains(&mark.name())), yes(after.contains(&mark.name()))], 1.5);
    }
    let has_work = |details: &[&str]| details.contains(&Label::DUTIES.name()) || details.contains(&Label::NEEDS.name());
    facts.weighted(["own-work", yes(has_work(&before)), yes(has_work(&after))], 1.5);
    let shared = before.iter().filter(|detail| after.contains(detail)).count();
    facts.is("shared-details", about(shared));
    facts.both("details", few(before.len()), few(after.len()));
    for &detail in &before {
        facts.is(if after.contains(&detail) { "both-have" } else { "only-the-last-has" }, detail);
    }
    after.iter().filter(|detail| !before.contains(detail)).for_each(|detail| facts.is("only-this-has", detail));
}
