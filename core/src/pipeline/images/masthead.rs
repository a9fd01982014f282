//! A poster or a job page often names its employer only as a logo at the top.

use crate::job::text::{key, pattern};
use crate::job::{Cleaner, Evidence, Field, Record};
use crate::source::ocr::Scan;

/// When no job has an employer, offers the name that heads the first picture, with a warning.
pub fn name_employer(records: &mut [Record], text: &str, scans: &[Scan], cleaner: Cleaner<'_>) {
    let (Some(first), Some(scan)) = (text.trim_start_matches(['#', ' ']).lines().next(), scans.first()) else { return };
    let Some(line) = scan.lines.iter().find(|line| line.text == first) else { return };
    let is_name = pattern!("^([A-Z][A-Za-z&.]+ ?){0,3}([一-鿿]{2,8})?$").is_match(first);
    let is_other = pattern!(
        "招|聘|加入|[我你您]|职|岗|详情|介绍|简介|要求|福利|公告|通知|(?i-u:hiring|join|job|career|about|apply|open)"
    );
    // The largest words are the slogan or the title.
    let is_modest = scan.lines.iter().any(|other| other.em() > 1.3 * line.em());
    let is_a_value =
        |record: &Record| record.titles.iter().chain(&record.locations).any(|it| key(it).contains(&key(first)));
    if !is_name
        || !is_modest
        || is_other.is_match(first)
        || line.rect.top > 0.2 * scan.height
        || cleaner.dictionaries.field_named(first).is_some()
        || records.iter().any(|record| record.has(Field::Company) || is_a_value(record))
    {
        return;
    }
    for record in records {
        if cleaner.fill(record, Field::Company, first, Evidence::quote(first)) {
            let doubt = phrase!(
                "This name heads the image. Check that it is the employer.",
                "这是图片顶部的名称，请确认它是招聘单位。"
            );
            record.warn(Field::Company, doubt);
        }
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;
    use crate::job::Dictionaries;
    use crate::source::image::Rect;
    use crate::source::ocr::Line;

    #[test]
    fn a_small_name_at_the_top_is_the_employer_and_a_slogan_is_not() {
        let cleaner = Cleaner { dictionaries: Dictionaries::built_in(), today: date(2026, 9, 1) };
        for (top, size, is_employer) in [
            ("极目出行", 20.0, true),
            ("Fernway Health", 20.0, true),
            ("逐光而行", 90.0, false),
            ("加入我们", 20.0, false),
        ] {
            let line = |text: &str, rect: Rect| Line {
                text: text.to_owned(),
                confidence: 1.0,
                rect,
                region: rect.in_image(0),
            };
            let lines = vec![
                line(top, Rect::new(0.0, 0.0, 99.0, size)),
                line("算法工程师", Rect::new(0.0, 200.0, 99.0, 240.0)),
            ];
            let mut jobs = [Record::default()];
            name_employer(&mut jobs, top, &[Scan { height: 900.0, lines, ..Scan::default() }], cleaner);
            assert_eq!(
                (jobs[0].company.as_deref(), jobs[0].warnings.len()),
                (is_employer.then_some(top), is_employer.into())
            );
        }
    }
}
