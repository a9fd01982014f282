//! What speaks for and against another job's beginning at a name.

use super::label::Label;
use super::lexicon::Class;
use super::score::{Ballot, Facts, about, band, few, yes};
use super::tagging::{Name, are_alike};
use super::text::{Span, Text};

/// How many anchors on either side one is compared with, so that time stays linear.
pub const NEIGHBOURS: usize = 30;

/// A name at which a job may begin.
#[derive(Clone, Debug)]
pub struct Anchor {
    pub name: Name,
    pub is_title: bool,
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
        describe_likeness(text, &between, &following, facts);
        // Names that share a line share what stands under it.
        let below = later.iter().map(|next| next.name.span.start).find(|start| text.line_at(*start) > lines[2]);
        let own = if lines[1] < lines[2] { following.start..below.unwrap_or(text.tokens.len()) } else { following };
        describe_details(text, between, own, facts);
    })
}

/// The cards of a list are built alike: each title is followed by as many lines, or by the same button.
fn describe_likeness<'t>(text: &'t Text<'_>, between: &Span, following: &Span, facts: &mut Facts<'t>) {
    const COMPARED: usize = 30;
    let lines_under = |gap: &Span| text.line_at(gap.start - 1) + 1..text.line_at(gap.end.min(text.tokens.len() - 1));
    let (last, this) = (lines_under(between), lines_under(following));
    facts.both("lines-under", about(last.len()), if last.len() == this.len() { "same" } else { few(this.len()) });
    let words = |gap: &Span| {
        let words = gap.clone().filter(|at| text.class(*at) != Class::Mark).take(COMPARED);
        Vec::from_iter(words.map(|at| text.word(at)))
    };
    let (before, after) = (words(between), words(following));
    facts.both("goes-on-alike", few(before.iter().zip(&after).take_while(|(a, b)| a == b).count()), few(last.len()));
    let shared = before.iter().filter(|word| after.contains(word)).count();
    facts.weighted(["share-words", "", ""], shared as f32 / (before.len() as f32 + 2.0));
    if !last.is_empty() && !this.is_empty() {
        let [one, other] = [last.start, this.start].map(|line| (text.lines[line].form(), text.spans[line].len() > 8));
        facts.both("first-lines-under", yes(one == other), yes(one.1));
    }
}

/// Whether the first label under line `at` is one that the job at `head` has had already.
pub fn labels_begin_again(text: &Text<'_>, head: usize, at: usize) -> bool {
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
