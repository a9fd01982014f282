//! The cross-validated scores, by language, by field and by source.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use super::marks::{Outcome, SCORED};
use crate::extract::prose::screen::POSTING_FROM;

/// A smaller source is counted only in the totals.
const LISTED_FROM: usize = 15;

pub fn write(outcomes: &[Outcome<'_>], trusted_from: f32, list_misses: bool) -> Result<String, fmt::Error> {
    let mut report = String::new();
    for outcome in outcomes.iter().filter(|_| list_misses) {
        for miss in &outcome.misses {
            writeln!(report, "{}: {miss} (F1 {:.2})", outcome.sample.id, outcome.f1)?;
        }
    }
    let mut sources: BTreeMap<&str, Vec<&Outcome<'_>>> = BTreeMap::new();
    outcomes.iter().for_each(|outcome| sources.entry(&outcome.sample.source).or_default().push(outcome));
    writeln!(report, "{:52} texts    F1  no job  wrong  hands-free  passed over", "")?;
    for (source, outcomes) in sources.iter().filter(|(_, outcomes)| outcomes.len() >= LISTED_FROM) {
        row(&mut report, source, outcomes, trusted_from)?;
    }
    let (written, real): (Vec<_>, Vec<_>) = outcomes.iter().partition(|outcome| outcome.sample.is_written());
    row(&mut report, "all written", &written, trusted_from)?;
    for language in ["zh", "en"] {
        let own: Vec<_> = real.iter().copied().filter(|outcome| outcome.language == language).collect();
        row(&mut report, &format!("all real, {language}"), &own, trusted_from)?;
    }
    row(&mut report, "all real", &real, trusted_from)?;

    for least in [0.6, 0.7, 0.75, 0.8, 0.85, 0.9] {
        row(&mut report, &format!("all real, if trusted from {least}"), &real, least)?;
    }

    writeln!(report, "\npicked up from  real postings  real others  written others")?;
    for least in [0.2, 0.3, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7] {
        let picked_up = |outcomes: &[&Outcome<'_>], has_jobs: bool| {
            let own = outcomes.iter().filter(|outcome| outcome.sample.jobs.is_empty() != has_jobs);
            own.clone().filter(|outcome| outcome.opening >= least).count() as f32 / own.count().max(1) as f32
        };
        let [postings, others, talk] = [picked_up(&real, true), picked_up(&real, false), picked_up(&written, false)];
        writeln!(report, "{least:14.2} {postings:14.3} {others:12.3} {talk:15.3}")?;
    }

    writeln!(report, "\n{:20} labels  precision  recall", "real texts")?;
    for (at, field) in SCORED.iter().enumerate() {
        let [earned, wanted, given] = [0, 1, 2].map(|column| real.iter().map(|it| it.fields[at][column]).sum::<f32>());
        writeln!(report, "{:20} {wanted:6} {:10.2} {:7.2}", field.name(), earned / given, earned / wanted)?;
    }
    Ok(report)
}

fn row(report: &mut String, name: &str, outcomes: &[&Outcome<'_>], trusted_from: f32) -> fmt::Result {
    let (others, postings): (Vec<&Outcome<'_>>, Vec<_>) = outcomes.iter().partition(|it| it.sample.jobs.is_empty());
    let shown =
        |part: f32, whole: usize| if whole == 0 { "-".to_owned() } else { format!("{:.3}", part / whole as f32) };
    let f1 = |outcomes: &[&Outcome<'_>]| shown(outcomes.iter().map(|outcome| outcome.f1).sum(), outcomes.len());
    let share = |part: usize, whole: usize| shown(part as f32, whole);
    let records = outcomes.iter().flat_map(|outcome| &outcome.records);
    let unattended: Vec<_> = records.filter(|record| record.is_unattended(trusted_from)).collect();
    let named = outcomes.iter().flat_map(|outcome| &outcome.sample.jobs).filter(|job| job.names_its_employer());
    writeln!(
        report,
        "{name:52.52} {:5} {:>5} {:>7} {:>6} {:>11} {:>12}",
        outcomes.len(),
        f1(&postings),
        f1(&others),
        share(unattended.iter().filter(|record| record.is_wrong).count(), unattended.len()),
        share(unattended.iter().filter(|record| record.is_wanted).count(), named.count()),
        share(postings.iter().filter(|outcome| outcome.opening < POSTING_FROM).count(), postings.len()),
    )
}
