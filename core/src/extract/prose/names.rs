//! Which phrases are titles, companies and places: first by their look, then in the light of the whole text.

use std::cmp::Ordering;

use super::network::Kind;
use super::phrases;
use super::score::{Ballot, Facts, band, chances, odds};
use super::survey::Survey;
use super::tagging::{NEIGHBOURS, Name, Tagging};
use super::text::{Span, Text, are_apart};
use super::weights::{Question, Weights};

/// Log-odds at which a phrase is not even a rival.
const NEGLIGIBLE: f32 = -7.0;

#[derive(Clone, Debug, Default)]
pub struct Names {
    pub titles: Tagging,
    pub companies: Tagging,
    pub places: Tagging,
    /// The chance that the likeliest title is of a job that is offered.
    pub offer: f32,
}

impl Names {
    pub fn by_look(text: &Text<'_>, weights: &Weights) -> Self {
        let mut taggings = Kind::ALL.map(|_| Tagging::default());
        for (lines, scores) in weights.network.iter().flat_map(|network| network.look_at(text)) {
            let phrases = phrases::within(text, lines);
            for (kind, tagging) in Kind::ALL.into_iter().zip(&mut taggings) {
                let scored = phrases.iter().map(|phrase| (phrase.clone(), scores.of(kind, phrase)));
                let (spans, scores): (Vec<_>, Vec<_>) = scored.filter(|(_, score)| *score > NEGLIGIBLE).unzip();
                let chances = chances(&spans, &odds(&scores));
                tagging.add(text, spans, chances);
            }
        }
        let [titles, companies, places, offers] = taggings;
        Self { titles, companies, places, offer: offers.best() }
    }

    pub fn find(text: &Text<'_>, weights: &Weights) -> Self {
        let first = Self::by_look(text, weights);
        let in_text = |own: &Tagging, question: Question| {
            let (mut tagging, ballot) = (Tagging::default(), first.second_look(text, own));
            let chances = ballot.chances(weights.of(question));
            tagging.add(text, ballot.spans, chances);
            tagging
        };
        let titles = in_text(&first.titles, Question::TitleInText);
        let companies = in_text(&first.companies, Question::CompanyInText);
        Self { titles, companies, ..first }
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
