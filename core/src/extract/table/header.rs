//! What a header means, and which row is the header.

use super::look::{Look, is_role, look};
use crate::document::{Cell, Row};
use crate::job::text::{key, pattern, simplified, without_brackets};
use crate::job::{Cleaner, Dictionaries, Field, Header};

const LONGEST_HEADER: usize = 120;

/// A header's meaning, and whether the dictionaries hold it just so.
pub fn meaning(header: &str, words: &Dictionaries) -> Option<(Header, bool)> {
    if header.is_empty() || header.len() > LONGEST_HEADER {
        return None;
    }
    if let Some(known) = words.header(header) {
        return Some((known, true));
    }
    if header.starts_with("是否") {
        return Some((Header::Other, true));
    }
    let plain = without_brackets(header);
    if let Some(end) = end_of_pay(&plain, words) {
        return Some((Header::Field { field: end, rank: usize::MAX }, true));
    }
    // 招聘状态&&投递链接, 公司 Company, 研究生专业⏎名称及代码
    // In a flattened path such as job.requireEduLevel, only the end says what the column holds.
    let path = pattern!(r"^(?:[a-z]+\.)+").find(&plain).map_or(0, |path| path.end());
    let parts = pattern!("[一-鿿]+|[a-zA-Z][a-zA-Z _]*")
        .find_iter(&plain[path..])
        .filter_map(|part| words.header(part.as_str()));
    // The cells under 部门/岗位 and "Role / apply" are titles, and those under 状态/投递 are links.
    let parts: Vec<_> = parts.filter(|known| matches!(known, Header::Field { .. })).collect();
    let names_the_company = parts.iter().any(|&known| field_of(known) == Some(Field::Company));
    let by_part = parts.into_iter().min_by_key(|&known| match field_of(known) {
        Some(Field::Titles) if !names_the_company => 0,
        Some(Field::ApplyUrl) => 1,
        _ => 2,
    });
    if let Some(known) = by_part {
        return Some((known, true));
    }
    by_its_ends(&plain, words).map(|field| (Header::Field { field, rank: usize::MAX }, false))
}

/// Any name for the pay, with a word for one end of it: 薪酬low, `minWage`, 月薪上限.
fn end_of_pay(header: &str, words: &Dictionaries) -> Option<Field> {
    let header = key(header);
    let ends = [
        (
            Field::SalaryMin,
            pattern!(
                "^(?:最[低小少]|min(?:imum)?|low(?:est|er)?)|(?:下限|最[低小少]值?|min(?:imum)?|low(?:est|er)?|from|start)$"
            ),
        ),
        (
            Field::SalaryMax,
            pattern!(
                "^(?:最[高大多]|max(?:imum)?|high(?:est|er)?|upper)|(?:上限|最[高大多]值?|max(?:imum)?|high(?:est|er)?|upper|to|end)$"
            ),
        ),
    ];
    let names_pay = |rest: &str| rest != header && words.field_named(rest) == Some(Field::SalaryText);
    ends.into_iter().find(|(_, end)| names_pay(&end.replace(&header, ""))).map(|(field, _)| field)
}

/// Whether a header is about a fair, a talk or a test, whose place and time are not the job's.
pub fn is_of_an_event(header: &str) -> bool {
    pattern!("宣讲|招聘会|双选|[笔面考]试|举办|(?i-u:(?:^|[ _.-]|job|career)(?:fair|venue|event)|interview|exam(?:$|[ _.-]|s|ination|date|time))").is_match(header)
}

/// The field that a header stands in for in a table that has no better column, and its rank: the lowest wins.
pub fn stand_in(header: &str) -> Option<(Field, usize)> {
    const STAND_INS: [(Field, &str); 7] = [
        (
            Field::Company,
            "学校|学校名称|招聘学校|院校|高校|医院|医院名称|银行|university|school|hospital|cname|gsmc|firma|arbeitgeber",
        ),
        (Field::Titles, "任教学科|招聘学科|学科|职称|scheme|programme|zwmc|stellentitel|stelle|stellenbezeichnung"),
        (
            Field::Locations,
            "where|gzdd|ort|arbeitsort|地市|市州|省市|工作省份|所在省份|省份|省|province|工作国家|国家|国家地区|country|jobcountry|countries",
        ),
        (Field::SalaryText, "zwyx"),
        (Field::Experience, "经历|workyears|jobrequireworkyears"),
        (Field::Deadline, "bewerbungsfrist"),
        (Field::PostedOn, "issuedate"),
    ];
    let header = key(&simplified(Some(header).filter(|header| header.len() <= LONGEST_HEADER)?));
    STAND_INS.iter().find_map(|(field, names)| Some((*field, names.split('|').position(|name| name == header)?)))
}

pub fn field_of(header: Header) -> Option<Field> {
    if let Header::Field { field, .. } = header { Some(field) } else { None }
}

/// In both languages the last word says what a column holds (意向工作城市, Primary Location), unless that word says
/// nothing by itself (薪资情况, Salary Info).
fn by_its_ends(header: &str, words: &Dictionaries) -> Option<Field> {
    let spaced = pattern!("([a-z])([A-Z])").replace_all(header, "$1 $2").replace(['_', '.', '-'], " ");
    let vague = pattern!(
        "(?:名称及代码|名称|要求|情况|信息|详情|范围|区间|[0-9]+|(?i-u: (?:name|info|details|text|raw|required|req|requirement|desc)))$"
    );
    let core = vague.replace(spaced.trim(), "");
    let core = pattern!("^(?i-u:job|work|position)").replace(&core, "");
    let starts = core
        .char_indices()
        .filter(|&(at, c)| !c.is_ascii() || at == 0 || !core[..at].ends_with(|c: char| c.is_ascii_alphabetic()));
    let field = starts
        .filter(|&(at, _)| key(&core[at..]).chars().count() > 1)
        .find_map(|(at, _)| words.header(&core[at..]))
        .and_then(field_of)?;
    // 主管单位 and "parent company" are someone else, and any status is not the job's.
    let is_another = pattern!("主管|上级|原|母|推荐|发布[人者单公]|竞争|(?i-u:parent|previous|about|similar|search)")
        .is_match(&core);
    let is_a_venue = matches!(field, Field::Locations | Field::Deadline) && is_of_an_event(header);
    (field != Field::Closed && !is_another && !is_a_venue).then_some(field)
}

fn filled(row: &Row) -> impl Iterator<Item = &Cell> {
    row.cells.iter().filter(|cell| !cell.text.is_empty())
}

fn own(row: &Row) -> impl Iterator<Item = &Cell> {
    filled(row).filter(|cell| !cell.merged)
}

/// Whether enough of a row's cells are headers that we know. Cheap enough to ask of every row.
pub fn is_known(row: &Row, words: &Dictionaries) -> bool {
    let (mut fields, mut known, mut all) = (Vec::new(), 0, 0);
    for cell in own(row) {
        all += 1;
        let header = Some(&cell.text).filter(|text| text.len() <= LONGEST_HEADER).and_then(|text| words.header(text));
        known += usize::from(header.is_some());
        fields.extend(header.and_then(field_of).filter(|field| !fields.contains(field)));
        if all == 8 && known == 0 {
            return false;
        }
    }
    // A row of data may well say "Remote" and "Apply".
    let names_the_job = fields.iter().any(|field| matches!(field, Field::Company | Field::Titles));
    (fields.len() >= 2 && names_the_job && (known * 2 >= all || known >= 4) && !fills_in_a_title(row, words))
        || (fields.len() >= 3 && known * 3 >= all * 2)
}

/// A form's row has labels too: 岗位名称 | 成本会计 | 岗位编号 | CW-07.
fn fills_in_a_title(row: &Row, words: &Dictionaries) -> bool {
    let mut cells = own(row).map(|cell| cell.text.as_str());
    cells.next().is_some_and(|label| words.field_named(label) == Some(Field::Titles))
        && cells.next().is_some_and(|value| words.header(value).is_none() && is_role(value))
}

/// Whether a row could be a header that we do not know: short labels, none of which looks like a value.
pub fn is_plausible(row: &Row, cleaner: Cleaner<'_>) -> bool {
    let is_label = |cell: &&Cell| {
        cleaner.dictionaries.header(&cell.text).is_some()
            || stand_in(&cell.text).is_some()
            || (cell.text.len() <= LONGEST_HEADER
                && match look(&cell.text, cleaner) {
                    Look::Words | Look::Empty => cell.links.is_empty(),
                    Look::Like(Field::Titles | Field::Company | Field::Majors) => {
                        meaning(&cell.text, cleaner.dictionaries).is_some()
                    }
                    _ => false,
                })
    };
    let (labels, all) = (own(row).filter(is_label).count(), own(row).count());
    labels > 0 && labels * 8 >= all * 7
}

/// Whether `lower` is the second line of the header `upper`: sub-columns, units or a translation.
pub fn continues(upper: &Row, lower: &Row, cleaner: Cleaner<'_>) -> bool {
    let words = cleaner.dictionaries;
    let text_at = |column: usize| upper.cells.get(column).map_or("", |cell| cell.text.as_str());
    let is_covered =
        |(column, cell): (usize, &Cell)| cell.merged && !cell.text.is_empty() && cell.text == text_at(column);
    let is_unit = |cell: &Cell| pattern!(r"^[(（\[].{1,12}[)）\]]$|^[万千]?元(?:/.)?$|^人$").is_match(&cell.text);
    let is_subheading = |cell: &Cell| words.header(&cell.text).is_some() || words.degrees.exactly(&cell.text).is_some();
    let lacks_the_job = || {
        let names_the_job =
            |column: usize| matches!(words.field_named(text_at(column)), Some(Field::Company | Field::Titles));
        lower.cells.iter().enumerate().all(|(column, cell)| cell.text.is_empty() || !names_the_job(column))
    };
    let fills_a_gap =
        lower.cells.iter().enumerate().any(|(column, cell)| !cell.text.is_empty() && text_at(column).is_empty());
    // A cell may also run down the side of the header and of every row.
    let is_a_value = |cell: &Cell| matches!(look(&cell.text, cleaner), Look::Like(Field::SalaryText) | Look::Number);
    let is_a_post = || own(lower).any(is_a_value) && own(lower).any(|cell| is_role(&cell.text));
    (lower.cells.iter().enumerate().any(is_covered) && !is_a_post())
        || own(lower).all(is_unit)
        || is_known(lower, words)
        || (fills_a_gap && lacks_the_job() && own(lower).count() > 1 && own(lower).any(is_subheading))
}

/// One name for each column of a header that takes two rows.
pub fn combine(upper: &[String], lower: &Row, words: &Dictionaries) -> Vec<String> {
    let mut group = "";
    let name = |column: usize| {
        let above = upper.get(column).map_or("", String::as_str);
        let below = lower.cells.get(column).map_or("", |cell| cell.text.as_str());
        // Saved as CSV, a merged heading stands only over its first column.
        if !above.is_empty() || below.is_empty() {
            group = above;
        }
        let is_remark = without_brackets(below).is_empty();
        match (group, below) {
            (group, below) if below.is_empty() || below == group => group.to_owned(),
            (group, below) if is_remark => format!("{group}{below}"),
            (group, below) if words.header(&format!("{group}{below}")).is_some() => format!("{group}{below}"),
            (group, below) if group.is_empty() || words.header(below).is_some() => below.to_owned(),
            // In brackets it would be only an aside, and 岗位(等级) a title.
            (group, below) if pattern!("(?:等级|级别|类别|代码)$").is_match(below) => format!("{group}{below}"),
            (group, below) => format!("{group}({below})"),
        }
    };
    (0..upper.len().max(lower.cells.len())).map(name).collect()
}
