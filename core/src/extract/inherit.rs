//! What is said once holds for the jobs that it is about, and fills their gaps.

use crate::job::text::are_akin;
use crate::job::{Evidence, Field, Record};

/// What an announcement says once for all its positions.
const SAID_ONCE: [Field; 14] = {
    use Field::*;
    [
        Company,
        CompanyType,
        Industry,
        RecruitmentTypes,
        GraduationYears,
        Events,
        PostedOn,
        Deadline,
        UntilFilled,
        ApplyUrl,
        ContactEmail,
        ContactPhone,
        ContactIm,
        ReferralCode,
    ]
};

/// It says these for a table that has none of them.
const TERMS: [&[Field]; 3] = [&[Field::Locations], &[Field::Education], &Field::PAY];

/// Gives each job what the text around them says. The introduction to a list of many employers speaks of the list.
pub fn from_announcement(jobs: &mut [Record], announcement: &Record) {
    let mut companies = jobs.iter().filter_map(|job| job.company.as_ref());
    let first = companies.next();
    if companies.all(|company| Some(company) == first) && jobs.iter().all(|job| may_share_employer(job, announcement)) {
        let is_unsaid = |fields: &&[Field]| !jobs.iter().any(|job| fields.iter().any(|field| job.has(*field)));
        let unsaid = TERMS.into_iter().filter(is_unsaid);
        let fields: Vec<Field> = unsaid.flatten().copied().chain(SAID_ONCE).collect();
        jobs.iter_mut().for_each(|job| fill_gaps(job, announcement, &fields));
    }
}

pub fn drop_terms(announcement: &mut Record) {
    TERMS.concat().into_iter().for_each(|field| announcement.clear(field));
}

/// Over several tables, the terms may be those of one. And contacts and codes in a text that names no employer may be
/// those of whoever keeps the list.
pub fn keep_what_holds_for_all(announcement: &mut Record) {
    drop_terms(announcement);
    if announcement.company.is_none() {
        Field::WAYS_TO_APPLY
            .into_iter()
            .filter(|field| *field != Field::ApplyUrl)
            .for_each(|field| announcement.clear(field));
    }
}

/// Gives a job what its sender said of it, unless that was said of another employer.
pub fn from_remark(job: &mut Record, remark: &Record) {
    if may_share_employer(job, remark) {
        fill_gaps(job, remark, Field::ALL);
    }
}

/// 字节 may be 字节跳动, but not 美团.
fn may_share_employer(record: &Record, other: &Record) -> bool {
    let name = |record: &Record| record.company.as_deref().map(str::to_lowercase);
    name(record).zip(name(other)).is_none_or(|(one, other)| are_akin(&one, &other))
}

/// Copies those of `fields` that a record lacks or has only inferred, each with its evidence and its warnings.
pub fn fill_gaps(record: &mut Record, from: &Record, fields: &[Field]) {
    // Parts of two salaries would make a third that nobody offered.
    let has_pay =
        [Field::SalaryText, Field::SalaryMin, Field::SalaryMax].map(|field| record.has(field)).contains(&true);
    let has_only_months = !from.has(Field::SalaryText) && !from.has(Field::SalaryMin);
    let is_inferred = |record: &Record, field| matches!(record.evidence.get(&field), Some(Evidence::Inferred { .. }));
    for &field in fields {
        let is_gap = !record.has(field) || (is_inferred(record, field) && !is_inferred(from, field));
        let would_mix = has_pay && Field::PAY.contains(&field) && !(field == Field::SalaryMonths && has_only_months);
        if is_gap && from.has(field) && !would_mix {
            // A guess takes its warning with it.
            if record.has(field) {
                record.warnings.retain(|warning| warning.field != Some(field));
            }
            record.copy(field, from);
            record.warnings.extend(from.warnings.iter().filter(|warning| warning.field == Some(field)).cloned());
        }
    }
}
