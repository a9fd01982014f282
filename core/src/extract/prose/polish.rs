//! What can be mended only once a text's jobs have all their values.

use rustc_hash::FxHashMap;

use super::doubt::Reading;
use crate::extract::inherit;
use crate::job::text::{key, pattern};
use crate::job::{Field, Record};

/// Takes off a record's titles the employer's name, and asides such as （多名） that describe the vacancy.
pub fn trim_titles(record: &mut Record) {
    let aside = pattern!(
        " ?[(（](?:多名|若干名?|招?[0-9一两二三四五]+ ?[人名位个]|急[招聘缺]?|热招|大量|需求量大|长期|(?i-u:urgent|hot|new|x[0-9]+|",
        "[0-9]+ (?:positions?|openings?|posts?|vacancies)))[)）]$|等(?:领域|方向|[岗职]位)?$",
        "|^[A-Z][0-9]{5,} ?[-–_] ?",
    );
    let announced = pattern!("^(.+[生师员家理])招[聘募](?: ?[(（][^)）]*[)）])?$");
    let mut titles: Vec<String> = Vec::new();
    for title in &record.titles {
        let own = record.company.as_deref().and_then(|company| without_employer(title, company)).unwrap_or(title);
        let own =
            announced.captures(own).map_or_else(|| aside.replace(own, ""), |parts| parts.extract::<1>().1[0].into());
        titles.extend(titles.iter().all(|earlier| key(earlier) != key(&own)).then(|| own.into_owned()));
    }
    record.titles = titles;
}

/// 知乎推荐算法实习生, `Tester - Acme`. Not "Salesforce Developer", whose employer is also its subject.
fn without_employer<'a>(title: &'a str, company: &str) -> Option<&'a str> {
    let joint = |c: char| " -–—|_@,".contains(c);
    let after = title.strip_prefix(company).filter(|rest| !rest.starts_with(' ') || rest[1..].starts_with(joint));
    let after = after.filter(|rest| !(company.is_ascii() && rest.starts_with(|c: char| c.is_ascii_alphabetic())));
    let before = || title.strip_suffix(company).filter(|rest| rest.trim_end().ends_with(joint));
    after.or_else(before).map(|rest| rest.trim_matches(joint)).filter(|rest| rest.chars().count() >= 3)
}

/// A page often shows a job's card and then its details, or all its jobs again for narrow screens.
pub fn join_repeats(readings: &mut Vec<Reading>) {
    let mut last_with: FxHashMap<Vec<String>, usize> = FxHashMap::default();
    for mut next in std::mem::take(readings) {
        let repeats = |at: &usize| is_a_repeat(&readings[*at].record, &next.record, at + 1 == readings.len());
        if let Some(at) = last_with.get(&next.record.titles).copied().filter(repeats) {
            inherit::fill_gaps(&mut readings[at].record, &next.record, Field::ALL);
            readings[at].verdicts.append(&mut next.verdicts);
        } else {
            last_with.insert(next.record.titles.clone(), readings.len());
            readings.push(next);
        }
    }
}

/// With other jobs between them, two are one only if neither has a value that the other lacks.
fn is_a_repeat(one: &Record, other: &Record, are_adjacent: bool) -> bool {
    let agrees = |field: Field| match (one.has(field), other.has(field)) {
        (true, true) => one.agrees_on(field, other),
        (here, there) => are_adjacent || here == there,
    };
    !one.titles.is_empty() && one.closed == other.closed && TELLING.into_iter().chain(Field::WAYS_TO_APPLY).all(agrees)
}

/// The fields in which two jobs of one title may differ, besides the ways to apply.
const TELLING: [Field; 12] = {
    use Field::*;
    [
        Company,
        Department,
        JobCode,
        Locations,
        RecruitmentTypes,
        Education,
        SalaryText,
        Headcount,
        Description,
        Requirements,
        Deadline,
        GraduationYears,
    ]
};

#[cfg(test)]
mod tests {
    use super::*;

    fn job(company: &str, titles: &[&str], city: Option<&str>) -> Record {
        let (titles, locations) =
            (titles.iter().map(|it| it.to_string()).collect(), city.iter().map(|it| it.to_string()));
        Record { company: Some(company.into()), titles, locations: locations.collect(), ..Record::default() }
    }

    #[test]
    fn a_title_loses_its_employer_and_its_headcount_and_nothing_else() {
        for (company, titles, wanted) in [
            ("星河", &["星河算法实习生", "会计（多名）", "测试（2人）"][..], &["算法实习生", "会计", "测试"][..]),
            ("星河", &["产品实习生招聘（金融方向）", "质量等领域", "校园招聘"], &["产品实习生", "质量", "校园招聘"]),
            ("星河", &["R20417-数据库管理员", "ISO9001-体系工程师"], &["数据库管理员", "ISO9001-体系工程师"]),
            ("Acme", &["Data Engineer - Acme", "Data Engineer"], &["Data Engineer"]),
            (
                "Salesforce",
                &["Salesforce Developer", "Head of Salesforce"],
                &["Salesforce Developer", "Head of Salesforce"],
            ),
            ("Meta", &["Metadata Librarian", "研发岗(机械、电气)"], &["Metadata Librarian", "研发岗(机械、电气)"]),
        ] {
            let mut record = job(company, titles, None);
            trim_titles(&mut record);
            assert_eq!(record.titles, wanted);
        }
    }

    #[test]
    fn a_job_that_is_shown_twice_is_one_unless_its_values_differ() {
        let cities = [None, Some("杭州"), Some("北京")];
        let mut readings =
            Vec::from(cities.map(|city| Reading { record: job("星河", &["会计"], city), ..Reading::default() }));
        join_repeats(&mut readings);
        assert_eq!(Vec::from_iter(readings.iter().map(|it| it.record.locations.concat())), ["杭州", "北京"]);

        let titles = ["会计", "出纳", "会计", "出纳"];
        let mut readings =
            Vec::from(titles.map(|title| Reading { record: job("星河", &[title], None), ..Reading::default() }));
        join_repeats(&mut readings);
        assert_eq!(Vec::from_iter(readings.iter().map(|it| it.record.titles.concat())), ["会计", "出纳"]);

        let with_email = |email: &str| Record { contact_email: Some(email.into()), ..job("星河", &["会计"], None) };
        let emails = ["a@example.com", "b@example.com"];
        let mut readings = Vec::from(emails.map(|email| Reading { record: with_email(email), ..Reading::default() }));
        join_repeats(&mut readings);
        assert_eq!(readings.len(), 2);
    }
}
