//! What the whole text says of one possible name: how it recurs, and what the lines that are set like its own hold.

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::lexicon::Class;
use super::score::{Facts, about, band, few, yes};
use super::tagging::{NEIGHBOURS, Name, Tagging, WORTH_A_LOOK};
use super::text::{HEADLINE, Span, Text, are_apart, first_two};
use crate::job::text::key;

const COUNTED_BYTES: usize = 6000;

/// What is counted once for the whole text.
pub struct Survey<'t> {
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
    pub fn of(text: &'t Text<'_>, own: &Tagging) -> Self {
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

    pub fn describe(&self, text: &'t Text<'_>, own: &Tagging, name: &Name, facts: &mut Facts<'t>) {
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
