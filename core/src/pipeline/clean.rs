//! The last step for every record, whatever found it: fill its gaps, add what its values imply, count what is no job.

use super::backdrop::Backdrop;
use crate::extract::{Harvest, Skipped, inherit, prose};
use crate::job::{Cleaner, Evidence, Field, Query, Record, SearchKeys};
use crate::lang::{Lang, Phrase};

pub fn clean(mut harvest: Harvest, backdrop: &Backdrop, context: Option<&str>, cleaner: Cleaner<'_>) -> Harvest {
    if let Some(announcement) = &backdrop.announcement {
        inherit::from_announcement(&mut harvest.records, announcement);
    }
    let remarks = backdrop.remark.as_deref().into_iter().chain(context).filter(|_| !harvest.records.is_empty());
    let remarks: Vec<Record> = remarks.map(|remark| prose::context(remark, cleaner)).collect();

    harvest.records.retain_mut(|record| {
        remarks.iter().for_each(|remark| inherit::from_remark(record, remark));
        if let Some(url) = backdrop.url.as_ref().filter(|_| record.announcement_url.is_none()) {
            record.announcement_url = Some(url.to_string());
            record.evidence.insert(Field::AnnouncementUrl, Evidence::quote(url.as_str()));
        }
        if let Some(day) = backdrop.posted_on.filter(|_| record.posted_on.is_none()) {
            record.posted_on = Some(day);
            record.evidence.insert(Field::PostedOn, Evidence::quote(day.to_string()));
        }
        record.set_aside_confidential();
        cleaner.finish(record);
        if !record.is_a_job() {
            harvest.skipped.push(Skipped { row: None, reason: not_a_job() });
        }
        record.is_a_job()
    });
    if let Some(words) = &backdrop.filter {
        keep_matches(&mut harvest, &Query::parse(words), cleaner);
    }
    harvest
}

fn keep_matches(harvest: &mut Harvest, query: &Query, cleaner: Cleaner<'_>) {
    let (condition, en, zh) = (query.condition(cleaner.today), query.describe(Lang::En), query.describe(Lang::Zh));
    let others =
        harvest.records.extract_if(.., |record| !condition.holds_for(&SearchKeys::of(record), record.deadline));
    let reason = phrase!("not a match for: {en}", "不符合条件：{zh}");
    harvest.skipped.extend(others.map(|_| Skipped { row: None, reason: reason.clone() }));
}

pub fn not_a_job() -> Phrase {
    phrase!("no title, nor a company with a way to apply", "既没有岗位，也没有公司加投递方式")
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;
    use serde_json::{Value, json};

    use super::*;
    use crate::job::Dictionaries;

    fn cleaned(records: Value, announcement: Value) -> Harvest {
        let backdrop = Backdrop { announcement: serde_json::from_value(announcement).unwrap(), ..Backdrop::default() };
        let dictionaries = Dictionaries::with_extensions(&[]).unwrap();
        let cleaner = Cleaner { dictionaries: &dictionaries, today: date(2026, 9, 1) };
        clean(Harvest::of(serde_json::from_value(records).unwrap()), &backdrop, None, cleaner)
    }

    #[test]
    fn an_announcement_fills_gaps_and_overrides_nothing() {
        let records = json!([{"titles": ["后端"]}, {"titles": ["前端"], "deadline": "2026-09-09"}]);
        let harvest = cleaned(records, json!({"company": "星河", "deadline": "2026-10-31", "headcount": 9}));
        let deadlines: Vec<_> = harvest.records.iter().map(|record| record.get(Field::Deadline)).collect();
        assert_eq!(deadlines, ["2026-10-31", "2026-09-09"]);
        assert!(harvest.records.iter().all(|record| record.has(Field::Company) && !record.has(Field::Headcount)));
    }

    #[test]
    fn an_announcements_place_holds_only_for_a_table_that_gives_none() {
        let places = |records: Value| {
            let harvest = cleaned(records, json!({"company": "星河", "locations": ["宁波"]}));
            Vec::from_iter(harvest.records.iter().map(|record| record.locations.concat()))
        };
        assert_eq!(places(json!([{"titles": ["后端"]}, {"titles": ["前端"]}])), ["宁波", "宁波"]);
        assert_eq!(places(json!([{"titles": ["后端"], "locations": ["成都"]}, {"titles": ["前端"]}])), ["成都", ""]);
    }

    #[test]
    fn the_keeper_of_a_list_is_not_its_employers_contact() {
        let records = json!([{"company": "星河", "titles": ["后端"]}, {"company": "远山", "titles": ["前端"]}]);
        let harvest = cleaned(records, json!({"contact_email": "keeper@example.com"}));
        assert!(harvest.records.iter().all(|record| record.contact_email.is_none()));
    }

    #[test]
    fn what_is_no_job_is_counted() {
        let harvest = cleaned(json!([{"company": "星河"}, {"titles": ["后端"]}]), Value::Null);
        assert_eq!((harvest.records.len(), harvest.skipped.len()), (1, 1));
    }
}
