//! Puts the reader's own ballots beside the labels, and says which candidates are right.

use super::corpus::{Answer, Sample};
use super::marks::{self, Marked, plain, same_value};
use super::rights::Rights;
use super::solver::Lesson;
use crate::extract::prose::find::{FINDERS, Finder, Mention, place};
use crate::extract::prose::names::Names;
use crate::extract::prose::network::Kind;
use crate::extract::prose::onset::{self, Anchor};
use crate::extract::prose::reach::Layout;
use crate::extract::prose::segment::{self, Block, POSSIBLE_TITLE};
use crate::extract::prose::text::{Span, Text, are_apart};
use crate::extract::prose::weights::{Question, Weights};
use crate::extract::prose::{doubt, resolve, screen};
use crate::job::text::are_akin;
use crate::job::{Field, Record};

/// A sample, and what the questions fitted so far make of it.
pub struct Studied<'a> {
    pub sample: &'a Sample,
    pub text: Text<'a>,
    names: Names,
    blocks: Vec<Block>,
}

impl<'a> Studied<'a> {
    pub fn new(sample: &'a Sample, text: Text<'a>) -> Self {
        Self { sample, text, names: Names::default(), blocks: Vec::new() }
    }

    /// Answers the questions that come before `question`.
    pub fn catch_up(&mut self, question: Question, weights: &Weights) {
        match question {
            Question::TitleInText => self.names = Names::by_look(&self.text, weights),
            Question::Opening => self.names = Names::find(&self.text, weights),
            Question::Company => self.blocks = segment::blocks(&self.text, &self.names, POSSIBLE_TITLE, weights),
            _ => {}
        }
    }

    pub fn lessons(&self, question: Question, weights: &Weights, mut learn: impl FnMut(Lesson<'_>)) {
        let (text, names, jobs) = (&self.text, &self.names, &self.sample.jobs);
        let (ballot, field) = match question {
            Question::Trust => {
                // The jobs of one text are wrong together, so a long list counts as a few.
                for Marked { reading, is_wrong, .. } in
                    marks::mark(self.sample, text, weights).records.into_iter().take(3)
                {
                    let mut ballot = doubt::ballot(&reading);
                    // Our own long texts are read better than real ones that look as sure. This takes up the difference.
                    if self.sample.is_written() && reading.tokens > 60 {
                        ballot.facts.is("was-written", text.language);
                        ballot.runs[0].end += 1;
                    }
                    learn(Lesson::yes_or_no(ballot, !is_wrong));
                }
                return;
            }
            Question::Wording => return learn(Lesson::yes_or_no(screen::by_words(text), !jobs.is_empty())),
            Question::Opening => return learn(Lesson::yes_or_no(screen::by_signs(text, names), !jobs.is_empty())),
            // A résumé names titles and employers too, so what offers no job teaches nothing about names.
            _ if jobs.is_empty() || text.tokens.is_empty() => return,
            Question::NewJob => return self.beginnings(learn),
            Question::TitleInText => (names.second_look(text, &names.titles), Field::Titles),
            Question::CompanyInText => (names.second_look(text, &names.companies), Field::Company),
            _ => return FINDERS.iter().filter(|it| it.question == question).for_each(|it| self.values(it, &mut learn)),
        };
        if let Some(rights) = self.names_among(&ballot.spans, field) {
            learn(Lesson { ballot, rights });
        }
    }

    /// Which phrases the network should take for a kind of name. None if the labels do not say.
    pub fn first_look(&self, spans: &[Span], kind: Kind) -> Option<Rights> {
        let mut rights = match kind {
            Kind::Offer => self.names_among(spans, Field::Titles),
            _ if self.sample.jobs.is_empty() => None,
            Kind::Title => self.names_among(spans, Field::Titles),
            Kind::Company => self.names_among(spans, Field::Company),
            Kind::Place => self.names_among(spans, Field::Locations),
        }?;
        // An employer's name is that wherever it stands, while a title may also be somebody else's.
        if kind == Kind::Company {
            let mut all: Vec<usize> = rights.sets.concat();
            all.sort_by_key(|at| std::cmp::Reverse(spans[*at].len()));
            let mut taken = vec![false; self.text.tokens.len()];
            all.retain(|at| {
                let tokens = &mut taken[spans[*at].clone()];
                (!tokens.contains(&true)).then(|| tokens.fill(true)).is_some()
            });
            rights.sets = all.into_iter().map(|at| vec![at]).collect();
        }
        // 北京 in 北京星河科技 is not what says that the work is there, if anything else does.
        if kind == Kind::Place {
            let employers = self.mentions(spans, Field::Company).concat();
            let stands_free = |at: &usize| employers.iter().all(|name| are_apart(&spans[*name], &spans[*at]));
            rights.sets.iter_mut().filter(|set| set.iter().any(stands_free)).for_each(|set| set.retain(stands_free));
        }
        Some(rights)
    }

    /// Each labelled name must be tagged at one of the places where it stands.
    fn names_among(&self, spans: &[Span], field: Field) -> Option<Rights> {
        let is_labelled = self.sample.jobs.iter().all(|job| job.settles(field));
        is_labelled.then(|| Rights { sets: self.mentions(spans, field), are_rivals: false })
    }

    /// For each labelled name, the phrases that spell it.
    fn mentions(&self, spans: &[Span], field: Field) -> Vec<Vec<usize>> {
        let spelled = |span: &Span| match field {
            Field::Locations if span.len() <= 2 => match &place::values(&self.text, span)[..] {
                [only] if plain(self.text.written(span)).len() <= only.len() + 3 => plain(only),
                _ => plain(self.text.written(span)),
            },
            _ => plain(self.text.written(span)),
        };
        let phrases: Vec<String> = spans.iter().map(spelled).collect();
        let mut wanted: Vec<String> = self.sample.jobs.iter().flat_map(|job| names_in(&job.record, field)).collect();
        wanted.sort();
        wanted.dedup();
        let rights = wanted.iter().filter_map(|name| {
            // Where no phrase is the whole name, the longest part of it will do.
            let parts = phrases.iter().filter(|phrase| name.contains(*phrase) && phrase.len() * 2 > name.len());
            let nearest = parts.max_by_key(|phrase| phrase.len())?;
            Some((0..phrases.len()).filter(|at| phrases[*at] == *nearest).collect())
        });
        rights.collect()
    }

    fn beginnings(&self, mut learn: impl FnMut(Lesson<'_>)) {
        let anchors = segment::anchors(&self.text, &self.names, POSSIBLE_TITLE);
        let heads = self.heads(&anchors);
        let is_labelled = |anchor: &Anchor| self.sample.jobs.iter().any(|job| self.fit(anchor, job) > 0.0);
        let mut head = 0;
        for at in 1..anchors.len() {
            let begins = heads.contains(&at);
            // If a job's own name was missed, a stray name may well stand where it begins.
            if begins
                || is_labelled(&anchors[at])
                || heads.len() == self.sample.jobs.len()
                || self.sample.jobs.len() == 1
            {
                learn(Lesson::yes_or_no(onset::ballot(&self.text, &anchors, head, at), begins));
            }
            head = if begins { at } else { head };
        }
    }

    /// How well an anchor names a labelled job.
    fn fit(&self, anchor: &Anchor, job: &Answer) -> f32 {
        let written = plain(self.text.written(&anchor.name.span));
        let names = names_in(&job.record, if anchor.is_title { Field::Titles } else { Field::Company });
        let fits = names.iter().map(|name| if *name == written { 2.0 } else { f32::from(are_akin(name, &written)) });
        fits.fold(0.0, f32::max)
    }

    /// The anchors at which the labelled jobs begin: the ordered choice that names them best, with their own values
    /// close by.
    fn heads(&self, anchors: &[Anchor]) -> Vec<usize> {
        let jobs = &self.sample.jobs;
        if jobs.len() < 2 {
            return Vec::new();
        }
        let is_new_employer = |job: usize| job == 0 || jobs[job].record.company != jobs[job - 1].record.company;
        let line = |at: usize| self.text.line_at(anchors[at].name.span.start);
        let worth = |job: usize, at: usize| {
            let fit = self.fit(&anchors[at], &jobs[job]);
            let next = anchors[at + 1..].iter().find(|next| next.is_title && self.fit(next, &jobs[job]) == 0.0);
            let tokens = anchors[at].name.span.end..next.map_or(self.text.tokens.len(), |next| next.name.span.start);
            let record = &jobs[job].record;
            let own: String =
                tokens.clone().take(120).map(|token| plain(self.text.written(&(token..token + 1)))).collect();
            let values = record.salary_text.iter().chain(&record.apply_url).chain(&record.locations);
            let near = values.filter(|value| own.contains(&plain(value))).count().min(3) as f32;
            let is_alone = !(at > 0 && line(at - 1) == line(at) && anchors[at - 1].is_title);
            let names_it = fit > 0.0 && (anchors[at].is_title || record.titles.is_empty());
            names_it.then(|| 3.0 + fit + near / 2.0 + f32::from(is_alone) / 2.0 + tokens.len().min(40) as f32 / 60.0)
        };
        // best[at]: the best choice for the jobs so far among the anchors before `at`.
        let mut best: Vec<(f32, Vec<(usize, usize)>)> = vec![(0.0, Vec::new()); anchors.len() + 1];
        for job in 0..jobs.len() {
            let earlier = best.clone();
            for at in 0..anchors.len() {
                if best[at].0 > best[at + 1].0 {
                    best[at + 1] = best[at].clone();
                }
                if let Some(worth) = worth(job, at).map(|worth| worth + earlier[at].0).filter(|it| *it > best[at + 1].0)
                {
                    best[at + 1] = (worth, [&earlier[at].1[..], &[(job, at)]].concat());
                }
            }
        }
        let mut floor = 0;
        let chosen = best.pop().unwrap_or_default().1.into_iter().map(|(job, named_at)| {
            // The job's employer, or another of its titles, may come first.
            let is_its_own = |at: &usize| {
                let is_the_last_ones =
                    job > 0 && self.fit(&anchors[*at], &jobs[job - 1]) >= self.fit(&anchors[*at], &jobs[job]);
                self.fit(&anchors[*at], &jobs[job]) > 0.0
                    && !is_the_last_ones
                    && (anchors[*at].is_title || is_new_employer(job))
            };
            let head = (floor..named_at).rev().take_while(is_its_own).last().unwrap_or(named_at);
            floor = named_at + 1;
            head
        });
        chosen.collect()
    }

    /// The labelled jobs that a block is about.
    fn answers_for(&self, at: usize) -> Vec<&Answer> {
        let (jobs, block) = (&self.sample.jobs, &self.blocks[at]);
        let fit = |job: &Answer| block.anchors.iter().map(|anchor| self.fit(anchor, job)).sum::<f32>();
        let best = jobs.iter().map(fit).fold(0.0, f32::max);
        match jobs.get(at) {
            _ if jobs.len() == 1 => vec![&jobs[0]],
            Some(job) if jobs.len() == self.blocks.len() && fit(job) >= best => vec![job],
            _ => jobs.iter().filter(|job| best > 0.0 && fit(job) >= best).collect(),
        }
    }

    fn values(&self, finder: &Finder, learn: &mut impl FnMut(Lesson<'_>)) {
        let mentions = finder.mentions(&self.text, &self.names);
        let layout = Layout::new(&self.text, &self.blocks, finder.field, &mentions);
        let field = if finder.field == Field::SalaryText { Field::SalaryMin } else { finder.field };
        let value_of = |mention: &Mention<'_>| {
            let mut record = Record::default();
            resolve::fill(&self.text, finder.field, mention, &mut record);
            record
        };
        let values: Vec<Record> = mentions.iter().map(value_of).collect();
        for job in 0..self.blocks.len() {
            let answers = self.answers_for(job);
            if answers.is_empty() || !answers.iter().all(|answer| answer.settles(field)) {
                continue;
            }
            for contest in resolve::contests(finder, &mentions, &layout, job) {
                let right = |exactly: bool| {
                    let is_right = |at: &usize| {
                        answers
                            .iter()
                            .any(|it| same_value(finder.field, &values[contest.mentions[*at]], &it.record, exactly))
                    };
                    Some((0..contest.mentions.len()).filter(is_right).collect::<Vec<_>>()).filter(|it| !it.is_empty())
                };
                let sets = Vec::from_iter(right(true).or_else(|| right(false)));
                learn(Lesson { ballot: contest.ballot, rights: Rights { sets, are_rivals: true } });
            }
        }
    }
}

fn names_in(record: &Record, field: Field) -> Vec<String> {
    match field {
        Field::Titles => record.titles.iter().map(|name| plain(name)).collect(),
        Field::Locations => record.locations.iter().map(|name| plain(name)).collect(),
        _ => record.company.iter().map(|name| plain(name)).collect(),
    }
}
