//! Tells a table of openings from one of people, of past jobs or of something else.

use regex::Regex;

use super::Column;
use super::look::Profile;
use super::sheet::Sheet;
use crate::job::text::{key, pattern};
use crate::job::{Cleaner, Field};

pub fn is_about_jobs(sheet: &Sheet, columns: &[Column], profiles: &[Profile], cleaner: Cleaner<'_>) -> bool {
    use Field::*;
    let of_people = pattern!(
        "^(?:(?:考生|员工|候选人)?姓名|准考证号?|身份证号?码?|工号|学号|(?:first|last|full|employee|candidate|applicant)name|employeeid|employeeresidence|respondent(?:id)?|hiredate|dateofbirth|入职日期|出生日期)$"
    );
    let of_jobs = pattern!(
        "岗|职|招|聘|投递|内推|网申|薪|(?i-u:job|position|role|vacanc|opening|intern|appl[yi]|salary|stipend|hiring|career)"
    );
    let has_details = columns.iter().any(|it| matches!(it.field, Some(Locations | SalaryText | ApplyUrl | Headcount)));
    let says_so = |(column, profile): (&Column, &Profile)| match column.field {
        // A signature or a form's row has a title in it too.
        Some(Titles) if profile.fit(Titles) >= 0.2 && (column.sure || has_details) => true,
        Some(Titles) if profile.fit(Titles) >= 0.5 && sheet.lines.len() > 1 => true,
        Some(RecruitmentTypes | GraduationYears | ReferralCode | Education | EmploymentType) => !profile.is_empty(),
        _ => of_jobs.is_match(&column.header),
    };
    let cells = || sheet.lines.iter().take(20).flat_map(|line| &line.row.cells);
    let links_to_jobs = cells()
        .flat_map(|cell| cell.links.iter().chain([&cell.text]))
        .filter(|text| text.starts_with("http") && is_careers_link(text))
        .count();
    let names_both =
        [Company, Titles].iter().all(|&field| columns.iter().any(|column| column.field == Some(field) && column.sure));
    let has_terms =
        [Company, Titles, SalaryText, Locations].iter().all(|&field| columns.iter().any(|it| it.field == Some(field)));
    let lists_people = sheet.headers.iter().any(|header| of_people.is_match(&key(header)));
    let has_way_in = columns
        .iter()
        .any(|column| matches!(column.field, Some(ApplyUrl | ReferralCode | Headcount | Deadline)) && column.sure);
    let states_terms = columns.iter().any(|column| matches!(column.field, Some(ContactEmail | SalaryText | Education)));
    let is_history = lists_people || (!states_terms && looks_back(sheet, columns, cleaner));
    let has = |header: &Regex| sheet.headers.iter().any(|it| header.is_match(&key(it)));
    let lists_results =
        has(pattern!("^(?:(?:考生)?姓名|nameof(?:the)?candidate)$")) && has(pattern!("^准考证|成绩$|^rollno$"));
    !lists_results
        && (!is_history || has_way_in)
        && (names_both || has_terms || links_to_jobs > 0 || columns.iter().zip(profiles).any(says_so))
}

/// Whether the rows are jobs that someone has held, or interviews that they went to.
fn looks_back(sheet: &Sheet, columns: &[Column], cleaner: Cleaner<'_>) -> bool {
    let of_interviews = pattern!("^(?:日程|面经|[一二三终]面|面试(?:结果|题目?|问题|难度|体验))$");
    let term = pattern!(
        "^(?:[A-Za-z]{3,9}\\.? |[0-9]{1,2}/)?(?:19|20)[0-9]{2}(?:[./年][0-9]{1,2}月?)? ?(?:[-–—~至]+|to) ?",
        "(?:(?i-u:present|now|current)|至?今|(?:[A-Za-z]{3,9}\\.? |[0-9]{1,2}/)?(20[0-9]{2})(?:[./年][0-9]{1,2}月?)?)$",
    );
    let is_past = |text: &str| {
        let end = term.captures(text).map(|term| term.get(1).and_then(|year| year.as_str().parse::<i16>().ok()));
        end.is_some_and(|year| year.is_none_or(|year| year < cleaner.today.year()))
    };
    let lines = &sheet.lines[..sheet.lines.len().min(20)];
    let holds_terms = |(column, header): (usize, &String)| {
        let is_a_term =
            pattern!("^(?:(?:起止|任职|在职|工作|实习)?(?:时间|期间)|duration|period|dates?|years?|tenure)$");
        let terms = lines.iter().filter_map(|line| line.cell(column)).filter(|cell| is_past(&cell.text)).count();
        is_a_term.is_match(&key(header)) && terms * 2 > lines.len()
    };
    let has_places = columns.iter().any(|column| column.field == Some(Field::Locations));
    (!has_places && sheet.headers.iter().any(|header| of_interviews.is_match(header)))
        || sheet.headers.iter().enumerate().any(holds_terms)
}

pub fn is_careers_link(url: &str) -> bool {
    pattern!("(?i-u)job|career|campus|recruit|talent|zhaopin|zhiye|hire|hiring|join|apply|intern|position|greenhouse|lever|mokahr|[/.]hr[./]").is_match(url)
}
