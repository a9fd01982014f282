//! Which phrases are titles, companies and places: first by their look, then in the light of the whole text.

use std::cmp::Ordering;

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::lexicon::Class;
use super::phrases;
use super::score::{Ballot, Facts, about, band, few, yes};
use super::text::{Span, Text, are_apart, first_two};
use super::weights::{Question, Weights};
use crate::job::text::{are_akin, key};

/// Below this a phrase is not looked at again.
const WORTH_A_LOOK: f32 = 0.004;
const COUNTED_BYTES: usize = 6000;
/// In lines.
const HEADLINE: usize = 2;
const LINES_AT_ONCE: usize = 16;
/// How far comparisons between names reach, so that time stays linear.
const NEIGHBOURS: usize = 40;

#[derive(Clone, Debug)]
pub struct Name {
    pub span: Span,
    pub key: String,
    pub chance: f32,
}

pub fn are_alike(one: &Name, other: &Name) -> bool {
    are_akin(&one.key, &other.key)
}

/// The phrases that may be one kind of name, in the order of their starts. They may overlap.
#[derive(Clone, Debug, Default)]
pub struct Tagging {
    pub names: Vec<Name>,
    /// For each token, the probability that it is part of such a name.
    cover: Vec<f32>,
}

#[derive(Clone, Debug, Default)]
pub struct Names {
    pub titles: Tagging,
    pub companies: Tagging,
    pub places: Tagging,
}

impl Tagging {
    fn add(&mut self, text: &Text<'_>, ballot: &Ballot<'_>, chances: Vec<f32>) {
        self.cover.resize(text.tokens.len(), 0.0);
        for (candidate, chance) in ballot.candidates.iter().zip(chances) {
            let span = candidate.span.clone();
            self.cover[span.clone()].iter_mut().for_each(|cover| *cover += chance);
            if chance >= WORTH_A_LOOK {
                self.names.push(Name { key: key(text.written(&span)), span, chance });
            }
        }
    }

    /// The probability that some name stands here, whatever its exact ends.
    pub fn support(&self, span: &Span) -> f32 {
        self.cover.get(span.clone()).unwrap_or_default().iter().copied().fold(0.0, f32::max)
    }

    pub fn best(&self) -> f32 {
        self.support(&(0..self.cover.len()))
    }

    /// The likeliest phrase at each place where a name is at least this likely.
    pub fn picked(&self, least: f32) -> Vec<&Name> {
        let mut ranked: Vec<&Name> = self.names.iter().filter(|name| self.support(&name.span) >= least).collect();
        ranked.sort_by(|a, b| b.chance.total_cmp(&a.chance));
        let mut taken = vec![false; self.cover.len()];
        ranked.retain(|name| {
            let is_free = name.chance * 4.0 >= least && !taken[name.span.clone()].contains(&true);
            is_free.then(|| taken[name.span.clone()].fill(true)).is_some()
        });
        ranked.sort_by_key(|name| name.span.start);
        ranked
    }

    /// The names near the one at `index`, itself among them.
    pub fn around(&self, index: usize) -> &[Name] {
        &self.names[index.saturating_sub(NEIGHBOURS)..(index + NEIGHBOURS).min(self.names.len())]
    }
}

impl Names {
    pub fn by_look(text: &Text<'_>, weights: &Weights) -> Self {
        let mut names = Self::default();
        for first in (0..text.lines.len()).step_by(LINES_AT_ONCE) {
            let ballot = phrases::ballot(text, first..(first + LINES_AT_ONCE).min(text.lines.len()));
            let [titles, companies, places] = ballot.chances_for_each(&weights.by_look);
            names.titles.add(text, &ballot, titles);
            names.companies.add(text, &ballot, companies);
            names.places.add(text, &ballot, places);
        }
        names
    }

    pub fn find(text: &Text<'_>, weights: &Weights) -> Self {
        let first = Self::by_look(text, weights);
        let in_text = |own: &Tagging, question: Question| {
            let (mut tagging, ballot) = (Tagging::default(), first.second_look(text, own));
            tagging.add(text, &ballot, ballot.chances(weights.of(question)));
            tagging
        };
        let titles = in_text(&first.titles, Question::TitleInText);
        let companies = in_text(&first.companies, Question::CompanyInText);
        Self { titles, companies, places: first.places }
    }

    /// Weighs each of `own` against its rivals, its repetitions, and the lines that are set like its own.
    pub fn second_look<'t>(&self, text: &'t Text<'_>, own: &Tagging) -> Ballot<'t> {
        let survey = Survey::of(text, own);
        let (titles, mut ballot) = (self.titles.picked(0.3), Ballot::default());
        for (index, name) in own.names.iter().enumerate() {
            ballot.propose(name.span.clone(), |facts| {
                facts.chance("look", name.chance);
                self.describe_overlaps(text, &name.span, facts);
                let holds_it = |title: &&&Name| title.key.len() > name.key.len() && title.key.contains(&name.key);
                let longer =
                    titles.iter().take(NEIGHBOURS).filter(holds_it).map(|title| self.titles.support(&title.span));
                facts.weighted(["is-in-a-longer-title", text.language, ""], 2.0 * longer.fold(0.0, f32::max).min(1.0));
                describe_kin(name, own.around(index), facts);
                survey.describe(text, own, name, facts);
            });
        }
        ballot
    }

    /// What else the same words, and those of the lines around them, are taken for.
    pub fn describe_overlaps<'t>(&self, text: &'t Text<'_>, span: &Span, facts: &mut Facts<'t>) {
        let at = text.line_at(span.start);
        let row = &text.spans[at];
        for (kind, tagging) in [("title", &self.titles), ("company", &self.companies), ("place", &self.places)] {
            let near = |line: Option<usize>| line.and_then(|line| text.spans.get(line)).map(|row| tagging.support(row));
            for (name, chance) in [
                ("is-part-of", tagging.support(span)),
                ("follows", tagging.support(&(row.start.max(span.start.saturating_sub(6))..span.start))),
                ("precedes", tagging.support(&(span.end..row.end.min(span.end + 6)))),
                ("line-names", tagging.support(row)),
                ("line-above-names", near(at.checked_sub(1)).unwrap_or(0.0)),
                ("line-below-names", near(Some(at + 1)).unwrap_or(0.0)),
            ] {
                facts.weighted([name, kind, ""], chance.min(1.0));
            }
        }
    }
}

/// How likely the same words are elsewhere, and their longer and shorter forms.
pub fn describe_kin(name: &Name, others: &[Name], facts: &mut Facts<'_>) {
    let (mut same, mut longer, mut shorter, mut earlier, mut later) = (0.0, 0.0, 0.0, 0.0, 0.0);
    for other in others.iter().filter(|other| are_apart(&name.span, &other.span)) {
        let best: &mut f32 = match other.key.len().cmp(&name.key.len()) {
            Ordering::Equal if other.key == name.key => &mut same,
            Ordering::Greater if other.key.contains(&name.key) => &mut longer,
            Ordering::Less if name.key.contains(&other.key) => &mut shorter,
            _ if other.span.start < name.span.start => &mut earlier,
            _ => &mut later,
        };
        *best = best.max(other.chance);
    }
    for (kin, chance) in [
        ("same-elsewhere", same),
        ("longer-elsewhere", longer),
        ("shorter-elsewhere", shorter),
        ("unlike-earlier", earlier),
        ("unlike-later", later),
    ] {
        facts.both(kin, band(chance), band(name.chance));
        facts.weighted([kin, "", ""], chance);
    }
}

/// What is counted once for the whole text.
struct Survey<'t> {
    best: f32,
    likely: usize,
    has_parts: bool,
    /// The chance that the headline holds a name.
    headline: f32,
    /// For each way of setting a line: how many there are, and the sum of their chances of holding a name.
    patterns: FxHashMap<[&'static str; 3], (f32, f32)>,
    /// For each line, the nearest above and below that are set like it.
    like_lines: Vec<(Option<usize>, Option<usize>)>,
    /// For each setting of a name: the first that have it, and their chances.
    frames: FxHashMap<Frame<'t>, Vec<(Span, f32)>>,
    /// The opening of the text, in lower case.
    opening: String,
    /// The same as written.
    cased: String,
    /// The likeliest name.
    leader: Option<Name>,
    /// The letters of the first few links and addresses.
    addresses: String,
}

impl<'t> Survey<'t> {
    fn of(text: &'t Text<'_>, own: &Tagging) -> Self {
        let mut patterns: FxHashMap<_, (f32, f32)> = FxHashMap::default();
        let (mut like_lines, mut last_like) = (vec![(None, None); text.lines.len()], FxHashMap::default());
        for (at, row) in text.spans.iter().enumerate() {
            if let Some(above) = last_like.insert(outline_of(text, at), at) {
                (like_lines[at].0, like_lines[above].1) = (Some(above), Some(at));
            }
            let (lines, named) = patterns.entry(pattern_of(text, at)).or_default();
            (*lines, *named) = (*lines + 1.0, *named + own.support(row).min(1.0));
        }
        let mut frames: FxHashMap<Frame<'t>, Vec<(Span, f32)>> = FxHashMap::default();
        for name in &own.names {
            for frame in frames_of(text, &name.span) {
                let framed = frames.entry(frame).or_default();
                framed.extend(
                    (framed.len() < NEIGHBOURS && name.chance > 0.05).then(|| (name.span.clone(), name.chance)),
                );
            }
        }
        let (mut opening, mut cased) = (String::new(), String::new());
        for line in &text.lines {
            if opening.len() < COUNTED_BYTES {
                opening.extend([&*line.lower, "\n"]);
                cased.extend([&*line.text, "\n"]);
            }
        }
        let picked = own.picked(WORTH_A_LOOK);
        let leader = picked.iter().max_by(|a, b| own.support(&a.span).total_cmp(&own.support(&b.span)));
        let leader = leader.map(|&name| name.clone());
        let written = (0..text.tokens.len()).filter(|at| matches!(text.class(*at), Class::Url | Class::Email));
        let written = written.map(|at| text.lower(&(at..at + 1)));
        let behind_words = text.lines.iter().flat_map(|line| &line.links).map(|(_, url)| url.as_str());
        let addresses = written.chain(behind_words).take(NEIGHBOURS).map(key).collect::<Vec<_>>().join(" ");
        let headline = text.spans.iter().take(HEADLINE).map(|row| own.support(row)).fold(0.0, f32::max);
        let has_parts = text.lines.iter().filter(|line| line.heads_a_part).count() > 1;
        Self {
            has_parts,
            headline,
            best: own.best(),
            likely: own.picked(0.5).len(),
            patterns,
            like_lines,
            frames,
            opening,
            cased,
            leader,
            addresses,
        }
    }

    fn describe(&self, text: &'t Text<'_>, own: &Tagging, name: &Name, facts: &mut Facts<'t>) {
        let (span, at) = (&name.span, text.line_at(name.span.start));
        let (line, row, support) = (&text.lines[at], &text.spans[at], own.support(span));
        facts.both("is-best", yes(support >= self.best), text.language);
        facts.both("best", band(self.best), band(support));
        facts.both("likely", about(self.likely), band(support));
        facts.both("line", about(at), yes(support >= self.best));
        facts.is("section", line.section_name());
        facts.is("form", line.form());
        if self.has_parts {
            facts.weighted(["heads-a-part", yes(line.heads_a_part), yes(span.start == row.start)], 2.0);
        }
        facts.both("text-length", about(text.tokens.len() / 40), yes(support >= self.best));
        facts.is("last-kind", text.kind(span.end - 1));
        facts.is("size", about(span.len()));
        facts.is("first-kind", text.kind(span.start));
        facts.both("fills", yes(span.start == text.value_of(at).start), yes(span.end == row.end));
        facts.chance("support", support);

        let (lines, named) = self.patterns[&pattern_of(text, at)];
        if lines > 1.5 {
            let peers = (named - own.support(row).min(1.0)) / (lines - 1.0);
            let fills = yes(span.len() * 2 >= text.value_of(at).len());
            facts.both("peers-name", band(peers), fills);
            facts.weighted(["peers-name", line.form(), yes(span.start == text.value_of(at).start)], peers);
        }
        let (above, below) = (self.like_lines[at].0, self.like_lines[at].1);
        let names = |other: Option<usize>| other.map_or("-", |other| band(own.support(&text.spans[other])));
        let opens = yes(span.start == text.value_of(at).start);
        facts.both("like-lines-name", names(above), names(below));
        for other in above.into_iter().chain(below) {
            facts.weighted(["like-line-names", line.form(), opens], own.support(&text.spans[other]).min(1.0));
        }
        // The items of a list stand between the same marks.
        for (likeness, frame) in ["framed-alike", "begun-alike", "ended-alike"].into_iter().zip(frames_of(text, span)) {
            let others = self.frames[&frame].iter().filter(|(other, _)| are_apart(other, span));
            let others: f32 = others.map(|(_, chance)| chance).sum();
            facts.weighted([likeness, "", ""], others.min(3.0).sqrt());
            facts.both(likeness, band(others / 2.0), band(support));
        }
        let ([(mark_before, _), _], [(mark_after, _), _]) =
            (first_two(text.leading(span)), first_two(text.trailing(span)));
        let before = own.support(&(row.start.max(span.start.saturating_sub(2))..span.start));
        let after = own.support(&(span.end..row.end.min(span.end + 2)));
        facts.weighted(["listed-after", mark_before, ""], before.min(1.0));
        facts.weighted(["listed-before", mark_after, ""], after.min(1.0));

        let times = self.count(text.lower(span));
        self.describe_extent(text, span, times, facts);
        let is_in_the_headline = at < HEADLINE;
        facts.both("headline-names", band(self.headline), if is_in_the_headline { "this" } else { line.form() });
        if is_in_the_headline {
            facts.both("heads-the-text", band(support), yes(span.start == row.start));
            facts.both("headline-share", few(span.len() * 3 / row.len()), text.language);
        }
        facts.flag("is-abbreviated", is_abbreviated(text, span));
        facts.both("recurs", about(times.min(5)), text.language);
        // A name keeps its capitals wherever it stands.
        if text.case(span.start) == "Aa" {
            let small = memmem::find_iter(self.cased.as_bytes(), text.lower(span)).count();
            facts.both("in-small-letters", few(small), few(span.len()));
        }
        facts.both("recurs-as", about(times.min(3)), text.kind(span.start));
        if let Some(leader) = self.leader.as_ref().filter(|it| are_apart(&it.span, span)) {
            let there = text.line_at(leader.span.start);
            let is_alike = pattern_of(text, there) == pattern_of(text, at);
            let side = if leader.span.start < span.start { "after-the-leader" } else { "before-the-leader" };
            facts.both(side, about(there.abs_diff(at)), yes(is_alike));
            facts.both(
                "ends-like-the-leader",
                yes(text.kind(span.end - 1) == text.kind(leader.span.end - 1)),
                yes(is_alike),
            );
            let words = |span: &Span| {
                span.clone().filter(|at| text.class(*at) != Class::Mark).map(|at| text.lower(&(at..at + 1)))
            };
            let shared = words(span).filter(|word| words(&leader.span).any(|other| other == *word)).count();
            facts.both("shares-with-the-leader", few(shared), yes(is_alike));
            facts.both("leader-stands", few(there), yes(span.len() * 2 >= text.value_of(at).len()));
        }
        let first_word = key(text.lower(&(span.start..span.start + 1)));
        let is_spelled = |key: &str| key.len() >= 3 && self.addresses.contains(key);
        facts.flag("in-an-address", is_spelled(&name.key));
        facts.flag("begins-an-address", is_spelled(&first_word) && text.class(span.start) == Class::Latin);
    }

    fn count(&self, words: &str) -> usize {
        memmem::find_iter(self.opening.as_bytes(), words).count()
    }

    /// A whole name recurs in different settings. A part of one mostly has the same word beside it.
    fn describe_extent(&self, text: &'t Text<'_>, span: &Span, times: usize, facts: &mut Facts<'t>) {
        let row = text.row_of(span.start);
        let is_a_word = |at: &usize| row.contains(at) && text.class(*at) != Class::Mark;
        let count = |span: Span| self.count(text.lower(&span));
        let share = |part: usize, whole: usize| match (part, whole) {
            (_, ..2) => "once",
            _ if part >= whole => "always",
            (2.., _) => "often",
            _ => "seldom",
        };
        if is_a_word(&span.end) {
            facts.both("goes-on", share(count(span.start..span.end + 1), times), text.case(span.end));
        }
        if let Some(before) = span.start.checked_sub(1).filter(is_a_word) {
            facts.both("is-led", share(count(before..span.end), times), text.case(before));
        }
        if span.len() > 1 {
            facts.both("keeps-its-end", share(times, count(span.start..span.end - 1)), text.kind(span.end - 1));
            facts.both("keeps-its-start", share(times, count(span.start + 1..span.end)), text.kind(span.start));
        }
    }
}

/// Centre for Computing History (CCH).
fn is_abbreviated(text: &Text<'_>, span: &Span) -> bool {
    let short = span.end + 1;
    let initial = |at: usize| text.written(&(at..at + 1)).chars().next();
    short < text.row_of(span.start).end
        && text.word(span.end) == "("
        && text.case(short) == "AA"
        && initial(short) == initial(span.start)
}

fn pattern_of(text: &Text<'_>, at: usize) -> [&'static str; 3] {
    let line = &text.lines[at];
    let below = text.lines.get(at + 1).filter(|_| line.label.is_none()).map_or("-", |next| next.label_name());
    let size = if text.spans[at].len() > 16 { "long" } else { below };
    [line.form(), line.label.or(line.section.filter(|_| line.heading.is_none())).map_or("-", |it| it.name()), size]
}

/// A line's form, and what ends its first phrase: `1. 会计：` is like `2. 出纳：`.
fn outline_of<'t>(text: &'t Text<'_>, at: usize) -> [&'t str; 3] {
    let line = &text.lines[at];
    let is_a_stop = |at: &usize| matches!(text.word(*at), "：" | ":" | "，" | "。" | "；" | "|" | "–" | ".");
    let value = text.value_of(at);
    let stop =
        value.clone().take(12).find(is_a_stop).map_or(if value.len() > 12 { "…" } else { "$" }, |at| text.word(at));
    [line.form(), line.label_name(), stop]
}

type Frame<'t> = [&'t str; 5];

/// A phrase's setting: on both sides, before it, and after it.
fn frames_of<'t>(text: &'t Text<'_>, span: &Span) -> [Frame<'t>; 3] {
    let line = text.line_of(span.start);
    let ([(before, _), _], [(after, _), (_, later)]) = (first_two(text.leading(span)), first_two(text.trailing(span)));
    let below = text.lines.get(text.line_at(span.start) + 1).map_or("$", |next| next.label_name());
    let beyond = if after == "$" { below } else { later };
    let (form, section) = (line.form(), line.section_name());
    [
        ["both", form, section, before, after],
        ["before", form, section, before, line.label_name()],
        ["after", form, "", after, beyond],
    ]
}
