//! A text as lines and tokens, and the plain things that can be said of a place in it.

use std::ops::Range;

use jiff::civil::Date;

use super::label::Label;
use super::lexicon::Class;
use super::line::{self, Line};
use super::score::{Facts, about, yes};
use super::token::{Token, tokens};
use crate::job::date::{Calendar, Lean};
use crate::job::text::{after, before, has_han};
use crate::job::{Cleaner, Evidence, Field};

/// Tokens, counted through the whole text.
pub type Span = Range<usize>;

/// So many of a text's first lines are its headline.
pub const HEADLINE: usize = 2;

pub fn are_apart(one: &Span, other: &Span) -> bool {
    one.end <= other.start || other.end <= one.start
}

pub struct Text<'a> {
    pub cleaner: Cleaner<'a>,
    pub lines: Vec<Line>,
    pub tokens: Vec<Token>,
    /// Each line's tokens. None is empty.
    pub spans: Vec<Span>,
    /// `zh` or `en`.
    pub language: &'static str,
    /// The day that its dates are relative to.
    pub written_on: Date,
}

impl<'a> Text<'a> {
    pub fn new(source: &str, cleaner: Cleaner<'a>) -> Self {
        let lines = line::lines(source, cleaner.dictionaries);
        let (mut all, mut spans) = (Vec::new(), Vec::new());
        for (at, line) in lines.iter().enumerate() {
            let start = all.len();
            all.extend(tokens(at, line, cleaner));
            spans.push(start..all.len());
        }
        let chinese = lines.iter().filter(|line| has_han(&line.text)).count();
        let language = if chinese * 5 > lines.len() { "zh" } else { "en" };
        let past = Calendar { today: cleaner.today, lean: Lean::Past, order: None };
        let mut posted = lines.iter().filter(|line| line.label == Some(Label::Field(Field::PostedOn)));
        let written_on = posted.find_map(|line| Some(past.read(line.value()).first()?.date)).unwrap_or(cleaner.today);
        Self { cleaner, lines, tokens: all, spans, language, written_on }
    }

    #[inline]
    pub fn line_at(&self, token: usize) -> usize {
        self.tokens[token].line
    }

    #[inline]
    pub fn line_of(&self, token: usize) -> &Line {
        &self.lines[self.line_at(token)]
    }

    /// The tokens of the line that has this one.
    #[inline]
    pub fn row_of(&self, token: usize) -> Span {
        self.spans[self.line_at(token)].clone()
    }

    pub fn tokens_of(&self, lines: &Range<usize>) -> Span {
        self.spans[lines.start].start..self.spans[lines.end - 1].end
    }

    #[inline]
    pub fn class(&self, token: usize) -> Class {
        self.tokens[token].class
    }

    pub fn has(&self, span: Span, class: Class) -> bool {
        self.tokens[span].iter().any(|token| token.class == class)
    }

    /// Whether a span's line has this field's label.
    pub fn states(&self, span: &Span, field: Field) -> bool {
        self.line_of(span.start).label == Some(Label::Field(field))
    }

    /// A page's copyright line, which is about no job in particular.
    pub fn is_footer(&self, line: usize) -> bool {
        self.has(self.spans[line].clone(), Class::Rights) || self.lines[line].text.contains('©')
    }

    /// The bytes of its line that a span covers.
    #[inline]
    pub fn bytes(&self, span: &Span) -> Range<usize> {
        self.tokens[span.start].bytes.start..self.tokens[span.end - 1].bytes.end
    }

    /// A span within one line, as written.
    #[inline]
    pub fn written(&self, span: &Span) -> &str {
        &self.line_of(span.start).text[self.bytes(span)]
    }

    #[inline]
    pub fn lower(&self, span: &Span) -> &str {
        &self.line_of(span.start).lower[self.bytes(span)]
    }

    /// The last few words of a span's line before it, in lower case.
    pub fn before(&self, span: &Span) -> &str {
        before(&self.line_of(span.start).lower, self.bytes(span).start, 48)
    }

    /// The next few after it.
    pub fn after(&self, span: &Span) -> &str {
        after(&self.line_of(span.start).lower, self.bytes(span).end, 24)
    }

    /// The tokens that cover these bytes of a line.
    pub fn span_at(&self, line: usize, bytes: &Range<usize>) -> Span {
        let row = &self.spans[line];
        let tokens = &self.tokens[row.clone()];
        let first = tokens.partition_point(|token| token.bytes.end <= bytes.start).min(tokens.len() - 1);
        let end = tokens.partition_point(|token| token.bytes.start < bytes.end).max(first + 1);
        row.start + first..row.start + end
    }

    /// The tokens of a line that follow its label.
    pub fn value_of(&self, line: usize) -> Span {
        let row = &self.spans[line];
        if self.lines[line].value_at == 0 {
            return row.clone();
        }
        let label = self.tokens[row.clone()].partition_point(|token| token.bytes.start < self.lines[line].value_at);
        row.start + label..row.end
    }

    /// Enough of the line to show where a value stands.
    pub fn quote(&self, span: &Span) -> Evidence {
        let (line, bytes) = (&self.line_of(span.start).text, self.bytes(span));
        let start = bytes.start - before(line, bytes.start, 60).len();
        line::quote(&line[start..bytes.end + after(line, bytes.end, 60).len()])
    }

    /// A token as a fact's value: itself, unless only its class matters.
    #[inline]
    pub fn word(&self, token: usize) -> &str {
        let Token { line, bytes, stand_in, .. } = &self.tokens[token];
        stand_in.unwrap_or_else(|| &self.lines[*line].lower[bytes.clone()])
    }

    /// A token's class. A mark stands for itself, and an unknown Latin word for its case.
    #[inline]
    pub fn kind(&self, token: usize) -> &str {
        self.tokens[token].kind.unwrap_or_else(|| self.word(token))
    }

    #[inline]
    pub fn group(&self, token: usize) -> &'static str {
        self.tokens[token].group
    }

    #[inline]
    pub fn family(&self, token: usize) -> &'static str {
        self.tokens[token].family
    }

    #[inline]
    pub fn case(&self, token: usize) -> &'static str {
        self.tokens[token].case
    }

    /// How many of a span's tokens could tell one employer from another. 深圳公司 and 大型超市 have none.
    pub fn own_words(&self, span: &Span) -> usize {
        use Class::{Employer, Han, Latin, Number, Tool};
        self.tokens[span.clone()]
            .iter()
            .filter(|token| matches!(token.class, Han | Latin | Employer | Tool | Number))
            .count()
    }

    pub fn has_space_before(&self, token: usize) -> bool {
        token > self.row_of(token).start && self.tokens[token - 1].bytes.end < self.tokens[token].bytes.start
    }

    /// Where a paste has lost a line break or a bullet.
    pub fn has_wide_gap_before(&self, token: usize) -> bool {
        self.line_of(token).text[..self.tokens[token].bytes.start].ends_with("   ")
    }

    pub fn opens_a_link(&self, token: usize) -> bool {
        let link = self.tokens[token].link;
        link.is_some() && (token == self.row_of(token).start || self.tokens[token - 1].link != link)
    }

    /// The words and kinds of the tokens before a span, nearest first, and then `^`.
    pub fn leading(&self, span: &Span) -> impl Iterator<Item = (&str, &str)> {
        let tokens = (self.row_of(span.start).start..span.start).rev();
        tokens.map(|at| (self.word(at), self.kind(at))).chain(std::iter::repeat(("^", "^")))
    }

    /// Those after it, and then `$`.
    pub fn trailing(&self, span: &Span) -> impl Iterator<Item = (&str, &str)> {
        let tokens = span.end..self.row_of(span.end - 1).end;
        tokens.map(|at| (self.word(at), self.kind(at))).chain(std::iter::repeat(("$", "$")))
    }

    /// Where a line stands, how it is set, and what its neighbours are.
    pub fn describe_line<'t>(&'t self, at: usize, facts: &mut Facts<'t>) {
        let (line, row) = (&self.lines[at], &self.spans[at]);
        facts.both("line", about(at), self.language);
        facts.is("lines-left", about(self.lines.len() - at - 1));
        facts.both("form", line.form(), about(row.len()));
        facts.both("label", line.label_name(), self.language);
        facts.both("section", line.section_name(), line.form());
        facts.is("section", line.section_name());
        facts.flag("after-gap", line.after_gap);
        facts.flag("heads-a-part", line.heads_a_part);
        facts.flag("runs-on", line.runs_on);
        facts.flag("line-links", !line.links.is_empty());
        facts.is("line-ends", self.kind(row.end - 1));
        let mut classes: Vec<Class> = self.tokens[row.clone()].iter().map(|token| token.class).collect();
        classes.sort_unstable();
        classes.dedup();
        let share = if row.len() > 30 { 0.3 } else { 0.7 };
        classes.into_iter().for_each(|class| facts.weighted(["line-has", class.name(), ""], share));
    }

    /// The words on either side of a span. Those of the line above count too, where a value stands alone.
    pub fn describe_setting<'t>(&'t self, span: &Span, facts: &mut Facts<'t>) {
        let at = self.line_at(span.start);
        self.describe_line(at, facts);
        let (near_before, near_after) = (first_two(self.leading(span)), first_two(self.trailing(span)));
        facts.is("word-before", near_before[0].0);
        facts.is("word-after", near_after[0].0);
        facts.both("words-before", near_before[1].0, near_before[0].0);
        facts.both("words-after", near_after[0].0, near_after[1].0);
        facts.both("kinds-before", near_before[1].1, near_before[0].1);
        facts.both("kinds-after", near_after[0].1, near_after[1].1);
        facts.both("between", near_before[0].1, near_after[0].1);
        let mut clause = self.leading(span).take(3).take_while(|(word, kind)| word != kind);
        facts.weighted(["is-denied", yes(clause.any(|(_, kind)| kind == Class::Negation.name())), ""], 2.5);
        let above = at.checked_sub(1).filter(|_| span.start <= self.spans[at].start + 1);
        let lead = above.map_or(self.spans[at].start, |above| self.spans[above].start)..span.start;
        self.describe_nearby(lead.rev().take(10), ["near-before", "far-before"], facts);
        self.describe_nearby((span.end..self.spans[at].end).take(7), ["near-after", "far-after"], facts);
        // On a timeline the caption may stand under its date.
        let is_alone = *span == self.spans[at];
        if let Some(below) = self.spans.get(at + 1).filter(|_| is_alone && !self.lines[at + 1].after_gap) {
            self.describe_nearby(below.clone().take(4), ["near-below", "far-after"], facts);
        }
    }

    /// Words count as near until a clause ends.
    fn describe_nearby<'t>(
        &'t self,
        tokens: impl Iterator<Item = usize>,
        [near, far]: [&'static str; 2],
        facts: &mut Facts<'t>,
    ) {
        let mut is_near = true;
        for at in tokens {
            is_near &= !matches!(self.word(at), "，" | "。" | "；" | ";" | "！" | "|");
            if self.class(at) != Class::Mark {
                let (name, share) = if is_near { (near, 0.8) } else { (far, 0.4) };
                facts.weighted([name, self.word(at), ""], share);
                facts.weighted([name, "a", self.kind(at)], share);
                facts.weighted([name, "like", self.group(at)], share / 2.0);
            }
        }
    }
}

pub fn first_two<'a>(mut neighbours: impl Iterator<Item = (&'a str, &'a str)>) -> [(&'a str, &'a str); 2] {
    [neighbours.next().unwrap_or_default(), neighbours.next().unwrap_or_default()]
}
