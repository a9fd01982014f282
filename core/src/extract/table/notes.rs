//! What the notes around a table say, and which rows each is about.

use std::collections::HashSet;

use super::Layout;
use super::sheet::Line;
use crate::job::contact::{find_emails, find_urls};
use crate::job::text::{fold, pattern};
use crate::job::{Cleaner, Evidence, Field, Record};

const MOST_NOTES: usize = 100;
/// So few employers may well be one group's, and share the way to apply.
const FEW_EMPLOYERS: usize = 5;

/// One value that a note gives.
#[derive(Clone)]
pub struct Note {
    field: Field,
    value: Record,
    /// The words before its label, which may name an employer.
    subject: String,
    /// The label is someone's own (字节内推码, 群主微信), and so never holds for all.
    is_owned: bool,
}

/// Finds the labelled values of a note such as `报名截止：1月15日；简历发送至 hr@example.com`.
pub fn read(notes: &mut Vec<Note>, text: &str, cleaner: Cleaner<'_>) {
    use Field::*;
    let text = fold(text);
    // The place under a title of its own is that job's.
    let describes_a_job =
        pattern!("(?m)^[-* ]*(?:[岗职]位(?:名称)?|(?i-u:role|position|job title)) ?[:：] ?[^ \n]").is_match(&text);
    for clause in text.split(['\n', '；', '。']).filter(|clause| clause.len() < 1000).take(2000) {
        let mut add = |field: Field, text: &str, subject: &str, is_owned: bool| {
            let mut value = Record::default();
            if notes.len() < MOST_NOTES && cleaner.fill(&mut value, field, text, Evidence::quote(clause.trim())) {
                let subject = subject.trim_matches(|c: char| !c.is_alphabetic() || c == '的').to_lowercase();
                notes.push(Note { field, value, subject, is_owned });
            }
        };
        let labels =
            pattern!("([一-鿿]{2,12}|[A-Za-z][A-Za-z ]{2,32})[*】 ]*(?:：|:(?: |[^/])|: *$)").captures_iter(clause);
        let labels: Vec<_> = labels.filter_map(|label| label.get(1)).collect();
        let mut opening = labels.first().map_or("", |first| &clause[..first.start()]);
        for (index, found) in labels.iter().enumerate() {
            let end = labels.get(index + 1).map_or(clause.len(), |next| next.start());
            let value = clause[found.end()..end].trim_start_matches(['*', '】', ' ', ':', '：']);
            let Some((owner, label, field)) = owned_label(found.as_str(), cleaner) else {
                // 星河科技：内推码：A1
                opening = if value.is_empty() { found.as_str() } else { opening };
                continue;
            };
            let is_said_once = match field {
                Locations if describes_a_job => false,
                Company | Locations => !["单位", "地址", "公司地址"].contains(&label) && value.len() < 100,
                ApplyUrl => !["链接", "网址", "link", "url"].contains(&label.to_lowercase().as_str()),
                other => matches!(other, Deadline | PostedOn | ContactEmail | ContactPhone | ContactIm | ReferralCode),
            };
            if is_said_once {
                let value = if field == ContactIm { format!("{label} {value}") } else { value.to_owned() };
                add(field, &value, if owner.is_empty() { opening } else { owner }, !owner.is_empty());
            }
        }
        let closing = pattern!(
            "(?:(?:报名|投递|申请|网申)截[止至](?:时间|日期)?[为是至到]? ?|",
            "(?i-u:(?:submit(?:ted)?|sent|received|reach|apply)[a-z ]{0,60} (?:on or before|no later than|latest by) |apply by ))",
            "((?:[A-Z][a-z]{2,8} )?[0-9][^，,]+(?:, 20[0-9]{2})?)",
        );
        let is_outdated = |found: &str| clause.split(found).next().is_some_and(|lead| lead.contains("原定"));
        if let Some((found, [day])) = closing.captures(clause).map(|it| it.extract()).filter(|it| !is_outdated(it.0)) {
            add(Deadline, day, clause.split(found).next().unwrap_or_default(), false);
        }
        if pattern!("简历|投递|报名|(?i-u:resume|\\bcv\\b|to apply)").is_match(clause) && find_urls(clause).is_empty()
        {
            for email in find_emails(clause).iter().take(1) {
                add(ContactEmail, &email.value, &clause[..email.range.start], false);
            }
        }
    }
}

/// Parts `字节内推码` into whose it is and the longest label that we know.
fn owned_label<'a>(words: &'a str, cleaner: Cleaner<'_>) -> Option<(&'a str, &'a str, Field)> {
    let starts = words.char_indices().filter(|&(at, c)| at == 0 || !c.is_ascii() || words[..at].ends_with(' '));
    starts
        .map(|(at, _)| words.split_at(at))
        .find_map(|(owner, label)| Some((owner, label, cleaner.dictionaries.field_named(label)?)))
}

impl Note {
    pub fn is_about(&self, company: &str) -> bool {
        let company = company.to_lowercase();
        company.chars().nth(1).is_some()
            && self.subject.chars().nth(1).is_some()
            && (company.starts_with(&self.subject) || self.subject.contains(&company))
    }

    pub fn write(&self, record: &mut Record) {
        self.value.evidence.keys().for_each(|&field| record.copy(field, &self.value));
        record.warnings.extend(self.value.warnings.iter().cloned());
    }
}

/// Puts into `shared` what holds for every row, and gives back the notes that name an employer in the table.
///
/// Over a list of many employers, a code or a contact that names none is the list-keeper's own. One recruitment drive
/// for many offices, which numbers its posts or counts their places, does share its deadline and its way to apply.
pub fn share_out(
    mut notes: Vec<Note>,
    shared: &mut Record,
    lines: &[Line],
    layout: &Layout,
    cleaner: Cleaner<'_>,
) -> Vec<Note> {
    use Field::*;
    if notes.is_empty() {
        return notes;
    }
    let cells = |field| {
        let rows = lines.iter().filter(|line| line.lone_cell().is_none());
        layout
            .column_of(field)
            .into_iter()
            .flat_map(move |column| rows.clone().filter_map(move |line| line.cell(column)))
    };
    let mut employers: HashSet<&str> = cells(Company).map(|cell| cell.text.as_str()).collect();
    employers.retain(|name| name.len() > 16 || cleaner.dictionaries.ditto.exactly(name).is_none());
    let is_one_drive =
        shared.has(Company) || [JobCode, Headcount].iter().any(|&field| layout.column_of(field).is_some());
    let has_own_ways = [ApplyUrl, ReferralCode, ContactEmail].into_iter().any(|field| cells(field).next().is_some())
        || cells(Company).chain(cells(Titles)).any(|cell| !cell.links.is_empty());

    let own =
        notes.extract_if(.., |note| employers.len() > 1 && employers.iter().any(|name| note.is_about(name))).collect();
    for note in &notes {
        let is_a_second = |day: &_| note.field == Deadline && !note.is_owned && note.value.deadline != Some(*day);
        if let Some(day) = shared.deadline.filter(is_a_second) {
            let doubt = phrase!(
                "The notes give several deadlines. Check that {day} is this job's.",
                "说明里有多个截止日期，请核对 {day} 是否适用于这个岗位。"
            );
            shared.warn(Deadline, doubt);
        }
        if shared.has(note.field) || (note.is_owned && !employers.iter().any(|name| note.is_about(name))) {
            continue;
        }
        let is_a_way = matches!(note.field, ApplyUrl | ContactEmail | ContactPhone);
        match note.field {
            _ if employers.len() <= 1 => note.write(shared),
            ReferralCode | ContactIm => {}
            _ if is_one_drive && !(is_a_way && has_own_ways) => note.write(shared),
            _ if has_own_ways || employers.len() > FEW_EMPLOYERS => {}
            field => {
                note.write(shared);
                let doubt = phrase!(
                    "This way to apply is given once for several employers. Check that it is this one's.",
                    "这个投递方式是表格里统一写的，而表中有多家单位，请核对是否适用于这一家。"
                );
                if is_a_way {
                    shared.warn(field, doubt);
                }
            }
        }
    }
    own
}
