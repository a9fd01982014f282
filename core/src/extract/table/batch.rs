//! Rows to records.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::look::{Look, Profile, is_link_label, look};
use super::sheet::{Line, letter, with_links};
use super::topic::is_careers_link;
use super::{Column, implied};
use crate::document::{Cell, Flaw};
use crate::extract::{Harvest, Skipped, inherit};
use crate::job::date::DayOrder;
use crate::job::names::find_classes;
use crate::job::text::{after, has_digit, pattern};
use crate::job::{Cleaner, Education, Evidence, Field, Record, Setting};
use crate::lang::Lang;

/// Evidence names its cell, so the start of a long one is enough.
const EVIDENCE_CHARS: usize = 200;

/// At most 500 rows, with all that is needed to read them.
#[derive(Debug, Serialize, Deserialize)]
pub struct Batch {
    pub(super) sheet: Option<String>,
    pub(super) columns: Vec<Column>,
    pub(super) day_orders: Vec<Option<DayOrder>>,
    pub(super) entries: Vec<Entry>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Entry {
    /// What holds for the rows that follow.
    Section(Box<Record>),
    Row {
        line: Line,
        company_guessed: bool,
    },
    Skipped(Skipped),
}

impl Batch {
    /// Every row ends as a finished record, or as skipped with a reason. Blocks.
    pub fn read(self, cleaner: Cleaner<'_>) -> Harvest {
        let mut order: Vec<usize> = (0..self.columns.len()).collect();
        order.sort_by_key(|&column| (self.columns[column].field.is_none(), self.columns[column].field));
        let (mut harvest, mut seen) = (Harvest::default(), Seen::new());
        let (mut section, may_not_be_employers) = (&Record::default(), self.may_not_be_employers(cleaner));
        for entry in &self.entries {
            match entry {
                Entry::Section(shared) => section = shared,
                Entry::Skipped(skipped) => harvest.skipped.push(skipped.clone()),
                Entry::Row { line, company_guessed } => {
                    let mut reader =
                        RowReader { batch: &self, line, cleaner, record: Record::default(), is_struck_off: false };
                    reader.read_closing();
                    order.iter().for_each(|&column| reader.read_cell(column, &mut seen));
                    let mut record = reader.finish(section, *company_guessed);
                    if may_not_be_employers && record.has(Field::Company) {
                        let doubt = phrase!(
                            "No column is headed as the company's, so this one is a guess.",
                            "表格里没有标明公司的一列，这是猜测的，请核对。"
                        );
                        record.warn(Field::Company, doubt);
                    }
                    if record.is_a_job() {
                        harvest.records.push(record);
                    } else {
                        let reason = phrase!(
                            "no title, and no company with a way to apply",
                            "没有岗位名称，也没有公司及投递方式"
                        );
                        harvest.skipped.push(Skipped { row: Some(line.row.number), reason });
                    }
                }
            }
        }
        harvest
    }

    /// Neither the header of the company's column nor its cells say that it is that.
    fn may_not_be_employers(&self, cleaner: Cleaner<'_>) -> bool {
        self.columns.iter().position(|it| it.field == Some(Field::Company) && !it.sure).is_some_and(|column| {
            let cells = self.entries.iter().filter_map(|entry| match entry {
                Entry::Row { line, .. } => line.cell(column),
                _ => None,
            });
            Profile::of(cells, cleaner).likeliest() != Some(Field::Company)
        })
    }
}

/// One title with how many are wanted: `会计（2人）`, `司机×6`.
fn counted(cell: &str) -> Option<(&str, &str)> {
    let parts = pattern!(r"^([^、，,;；\n]+?)\s*(?:[(（]([0-9]{1,3} ?[人名]|0[0-9])[)）]|×([0-9]{1,3}))$");
    let parts =
        Some(cell).filter(|it| it.ends_with([')', '）']) || it.contains('×')).and_then(|it| parts.captures(it))?;
    Some((parts.get(1)?.as_str(), parts.get(2).or(parts.get(3))?.as_str()))
}

/// What each text of a column was read as, or `None` if it was not understood.
type Seen<'a> = HashMap<(usize, &'a str), Option<Box<Record>>>;

struct RowReader<'a> {
    batch: &'a Batch,
    line: &'a Line,
    cleaner: Cleaner<'a>,
    record: Record,
    /// The whole job is struck, so its struck cells are the values that it had.
    is_struck_off: bool,
}

impl<'a> RowReader<'a> {
    fn evidence(&self, column: usize, text: &str) -> Evidence {
        let text = after(text, 0, EVIDENCE_CHARS).to_owned();
        Evidence::Cell { sheet: self.batch.sheet.clone(), cell: self.line.address(column), text }
    }

    fn fill(&mut self, column: usize, field: Field, text: &str) -> bool {
        let setting = Setting { label: &self.batch.columns[column].header, day_order: self.batch.day_orders[column] };
        let evidence = self.evidence(column, text);
        self.cleaner.fill_in(setting, &mut self.record, field, text, evidence)
    }

    /// Like `fill`, for the columns that repeat a few values down a whole sheet: each value is cleaned once.
    fn fill_repeated(&mut self, column: usize, field: Field, text: &'a str, seen: &mut Seen<'a>) -> bool {
        let values = seen.entry((column, text)).or_insert_with(|| {
            let (setting, mut values) =
                (Setting { label: &self.batch.columns[column].header, day_order: None }, Box::default());
            self.cleaner.fill_in(setting, &mut values, field, text, Evidence::quote("")).then_some(values)
        });
        let Some(values) = values else { return false };
        if !values.warnings.is_empty() || values.evidence.keys().any(|&field| self.record.has(field)) {
            return self.fill(column, field, text);
        }
        for &field in values.evidence.keys() {
            self.record.copy(field, values);
            self.record.evidence.insert(field, self.evidence(column, text));
        }
        true
    }

    fn keep(&mut self, column: usize, cell: &Cell) {
        self.record.extra.insert(self.batch.columns[column].header.clone(), with_links(cell).into());
    }

    /// A struck or locked name closes the job. So does such a link, unless the row has another.
    fn read_closing(&mut self) {
        let is_ended = |cell: &Cell| {
            let says_so = || cell.text.len() < 24 && self.cleaner.dictionaries.closed.exactly(&cell.text).is_some();
            cell.struck || cell.text.contains('🔒') || says_so()
        };
        let (line, columns) = (self.line, self.batch.columns.iter().enumerate());
        let cells = columns.filter_map(|(at, column)| Some((at, column.field?, line.cell(at)?)));
        let has_open_link = || cells.clone().any(|(_, field, cell)| field == Field::ApplyUrl && !is_ended(cell));
        let closing = cells.clone().find(|&(_, field, cell)| match field {
            Field::Company | Field::Titles => is_ended(cell),
            Field::ApplyUrl => is_ended(cell) && !has_open_link(),
            _ => false,
        });
        if let Some((column, _, cell)) = closing {
            self.record.closed = true;
            self.record.evidence.insert(Field::Closed, self.evidence(column, &cell.text));
            self.is_struck_off = true;
        }
    }

    /// A struck cell of an open job is an old value, unless the words beside it say that the job has closed.
    fn cell(&self, column: usize) -> Option<&'a Cell> {
        let says_closed = |cell: &Cell| self.cleaner.dictionaries.closed.occurs_in(&cell.text);
        self.line.cell(column).filter(|cell| !cell.struck || self.is_struck_off || says_closed(cell))
    }

    /// Warns if a cell's flaw spoils its field, and says whether nothing in it is left to read.
    fn is_spoiled(&mut self, cell: &Cell, field: Field) -> bool {
        use Field::{ContactIm, ContactPhone, JobCode, ReferralCode};
        let (flaw, warned, is_spoiled) = match cell.flaw {
            Some(flaw @ Flaw::Scrambled) => (flaw, Field::SalaryText, Field::PAY.contains(&field)),
            Some(flaw @ Flaw::Exponent) if matches!(field, JobCode | ContactPhone | ContactIm | ReferralCode) => {
                (flaw, field, true)
            }
            Some(flaw @ (Flaw::Uncalculated | Flaw::Picture)) if cell.links.is_empty() => (flaw, field, true),
            _ => return false,
        };
        flaw.report(&mut self.record, warned);
        is_spoiled
    }

    fn read_cell(&mut self, column: usize, seen: &mut Seen<'a>) {
        use Field::*;
        let (Some(cell), field) = (self.cell(column), self.batch.columns[column].field) else { return };
        if field.is_some_and(|field| self.is_spoiled(cell, field))
            || (cell.links.is_empty() && self.cleaner.dictionaries.is_empty_value(&cell.text))
        {
            return;
        }
        let Some(field) = field else { return self.keep(column, cell) };
        let is_taken =
            self.batch.columns[..column].iter().any(|earlier| earlier.field == Some(field)) && self.record.has(field);
        let is_read = match field {
            Description | Requirements | Benefits | Events | Notes => self.read_prose(column, field, cell),
            Titles if let Some((title, count)) = counted(&cell.text) => {
                let counts = self.batch.columns.iter().position(|column| column.field == Some(Headcount));
                if counts.and_then(|counts| self.cell(counts)).is_some() || !self.fill(column, Headcount, count) {
                    self.keep(column, cell);
                }
                self.fill(column, Titles, title)
            }
            Titles if cell.text.contains('\n') => self.read_card(column, cell),
            Titles | Locations | Majors | RecruitmentTypes | GraduationYears => {
                self.fill_repeated(column, field, &cell.text, seen)
            }
            _ if is_taken => return self.keep(column, cell),
            ApplyUrl if self.holds_a_code(column, cell) => self.fill(column, ReferralCode, &cell.text),
            ApplyUrl | AnnouncementUrl | ContactEmail => self.read_link(column, field, cell),
            CompanyType | Education | EmploymentType | SalaryText => {
                self.fill_repeated(column, field, &cell.text, seen)
            }
            Closed if self.record.closed => true,
            SalaryCurrency => {
                self.fill(column, field, &cell.text)
                    || self.fill(column, field, cell.text.trim_end_matches(['.', '。']))
            }
            _ => self.fill(column, field, &cell.text),
        };
        if !is_read {
            self.keep(column, cell);
            let holds_a_value = match field {
                Deadline | SalaryMin | SalaryMax | Headcount => has_digit(&cell.text),
                ApplyUrl => cell.text.contains("://") || cell.text.starts_with("www."),
                _ => false,
            };
            if holds_a_value {
                let (text, en, zh) = (after(&cell.text, 0, 60), field.label(Lang::En), field.label(Lang::Zh));
                self.record.warn(
                    field,
                    phrase!(
                        "{en}: “{text}” could not be read. Please fill it in.",
                        "{zh}“{text}”未能识别，请手动填写。"
                    ),
                );
            }
        }
    }

    /// A scraper may leave a board's whole card in the title's cell: the title, then the place, the pay and so on.
    fn read_card(&mut self, column: usize, cell: &Cell) -> bool {
        use Field::{Education, Experience, Locations, SalaryText, Titles};
        let fact = |line: &str| match look(line, self.cleaner) {
            Look::Like(field @ (Locations | SalaryText | Experience | Education)) => Some(field),
            _ => None,
        };
        let (title, rest) = cell.text.split_once('\n').unwrap_or_default();
        let facts: Vec<_> = rest.lines().filter_map(|line| Some((fact(line.trim())?, line))).collect();
        if facts.len() < 2 {
            return self.fill(column, Titles, &cell.text);
        }
        for (field, line) in facts {
            if self.batch.columns.iter().all(|column| column.field != Some(field)) {
                self.fill(column, field, line);
            }
        }
        self.keep(column, cell);
        self.fill(column, Titles, title)
    }

    fn read_prose(&mut self, column: usize, field: Field, cell: &Cell) -> bool {
        let text = with_links(cell);
        let earlier = self.record.show(field, Lang::En);
        self.fill(column, field, &earlier.map_or_else(|| text.clone(), |earlier| format!("{earlier}\n{text}")))
    }

    /// Under 内推码/链接, each row gives one or the other.
    fn holds_a_code(&self, column: usize, cell: &Cell) -> bool {
        self.batch.columns[column].header.contains("推码")
            && cell.links.is_empty()
            && cell.text.bytes().all(|byte| byte.is_ascii_alphanumeric())
    }

    /// A cell with more in it than its link is also kept whole.
    fn read_link(&mut self, column: usize, field: Field, cell: &Cell) -> bool {
        // A list often gives the notice and the careers page side by side.
        let is_notice = |link: &&String| link.starts_with("https://mp.weixin.qq.com/s");
        let mut links: Vec<&String> = cell.links.iter().collect();
        links.sort_by_key(|link| is_notice(link) != (field == Field::AnnouncementUrl));
        let target = links.iter().copied().find(|link| self.fill(column, field, link));
        if let Some(notice) = links.into_iter().find(is_notice).filter(|&notice| Some(notice) != target)
            && self.batch.columns.iter().all(|column| column.field != Some(Field::AnnouncementUrl))
        {
            self.fill(column, Field::AnnouncementUrl, notice);
        }
        let is_read = target.is_some() || (!cell.text.is_empty() && self.fill(column, field, &cell.text));
        let value = self.record.show(field, Lang::En).unwrap_or_default();
        if target.is_some() && self.batch.columns.iter().all(|column| column.field != Some(Field::RecruitmentTypes)) {
            self.fill(column, Field::RecruitmentTypes, &cell.text);
        }
        let is_only_a_label = target.is_some() && is_link_label(&cell.text) && cell.text.len() <= 18;
        if is_read && !is_only_a_label && !value.contains(cell.text.trim_end_matches('/')) && cell.text != "🔒" {
            self.keep(column, cell);
        }
        is_read
    }

    /// A title's link leads to the job. A company's does too, if the table has no other and it is not a home page.
    fn read_name_links(&mut self) {
        let has_link_column = self.batch.columns.iter().any(|column| column.field == Some(Field::ApplyUrl));
        for field in [Field::Titles, Field::Company] {
            let Some(column) = self.batch.columns.iter().position(|column| column.field == Some(field)) else {
                continue;
            };
            let Some(cell) = self.cell(column).filter(|cell| !cell.links.is_empty()) else { continue };
            let link = &cell.links[0];
            let is_home_page =
                || pattern!("^[a-zA-Z]+://[^/]+/?(?:[a-z]{2}/?)?$").is_match(link) && !is_careers_link(link);
            let leads_to_job = field == Field::Titles || (!has_link_column && !is_home_page());
            if !(leads_to_job && self.record.apply_url.is_none() && self.fill(column, Field::ApplyUrl, link)) {
                self.keep(column, cell);
            }
        }
    }

    /// Public-sector sheets narrow two fields in columns of their own: 研究生 by the 学位, and who counts as 应届.
    fn read_conditions(&mut self) {
        for (column, Column { header, field, .. }) in self.batch.columns.iter().enumerate() {
            let Some(cell) = self.cell(column) else { continue };
            if header.starts_with("学位") && self.record.education == Some(Education::Master) {
                if self.cleaner.dictionaries.degrees.find(&cell.text).map(|degree| degree.value).min()
                    == Some(Education::Doctorate)
                {
                    self.fill(column, Field::Education, &cell.text);
                }
            } else if (matches!(field, Some(Field::Notes | Field::Requirements))
                || header.contains('届')
                || header.contains("对象")
                || header.contains("身份"))
                && cell.text.contains(['届', '毕'])
                && !self.record.has(Field::GraduationYears)
                && !find_classes(&cell.text).is_empty()
            {
                self.fill(column, Field::GraduationYears, &cell.text);
            }
        }
    }

    /// Many lists have no column for a code, a round or a degree, and put it in a remark or in the title.
    fn read_what_has_no_column(&mut self, section: &Record) {
        let cells = self.batch.columns.iter().enumerate();
        let cells: Vec<_> = cells.filter_map(|(at, column)| Some((at, column.field, &*self.cell(at)?.text))).collect();
        for &(column, own, text) in &cells {
            for (field, value) in implied::stated(own, text, self.cleaner) {
                if !self.record.has(field) {
                    self.fill(column, field, value);
                }
            }
        }
        for (column, own, text) in cells {
            let is_a_list = own == Some(Field::Titles) && self.record.titles.len() != 1;
            let lacks = |field: Field| match field {
                _ if is_a_list || self.record.has(field) => false,
                Field::GraduationYears => true,
                Field::SalaryText if Field::PAY.iter().any(|&part| self.record.has(part)) => false,
                _ => !section.has(field),
            };
            for (field, value) in implied::suggested(own, text, lacks, self.cleaner.dictionaries) {
                self.fill(column, field, value);
            }
        }
    }

    /// A town that is unknown or ambiguous alone takes the state from its own column, for searches and its currency.
    fn read_region(&mut self) {
        let is_a_state =
            |column: &Column| ["state", "province"].iter().any(|it| column.header.eq_ignore_ascii_case(it));
        let state = self.batch.columns.iter().position(is_a_state).and_then(|column| self.cell(column));
        let (Some(Cell { text: state, .. }), [town]) = (state, &mut self.record.locations[..]) else { return };
        let (words, both) = (self.cleaner.dictionaries, format!("{town}, {state}"));
        let is_bare = !town.contains(state) && !town.contains(',');
        if is_bare && words.is_region(state) && words.locate(town) != words.locate(&both) {
            *town = both;
        }
    }

    /// A value under no header, in a table that has headers, means that a separator was not quoted.
    fn check_alignment(&mut self) {
        let columns = &self.batch.columns;
        let named =
            (0..columns.len()).rposition(|column| columns[column].header != letter(column)).map_or(0, |last| last + 1);
        let is_stray = |column: usize| columns[column].field.is_none() && self.cell(column).is_some();
        if named > 1 && (named..columns.len()).any(is_stray) {
            let doubt = phrase!(
                "This row has more cells than the header, so its values may be shifted.",
                "这一行的单元格比表头多，内容可能错位。"
            );
            self.record.warn(None, doubt);
        }
    }

    fn finish(mut self, section: &Record, company_guessed: bool) -> Record {
        self.read_name_links();
        self.read_region();
        self.read_conditions();
        self.read_what_has_no_column(section);
        self.check_alignment();
        let mut record = self.record;
        // A heading cannot turn a row of nothing into a job.
        if record.has(Field::Titles) || record.has(Field::Company) {
            let says_when = record.has(Field::Deadline) || record.until_filled;
            let is_settled = |field: &Field| says_when && matches!(field, Field::Deadline | Field::UntilFilled);
            let said: Vec<Field> = section.evidence.keys().copied().filter(|field| !is_settled(field)).collect();
            inherit::fill_gaps(&mut record, section, &said);
        }
        // Round-ups often give only who is hiring and the notice, inside which one applies.
        if let Some(notice) = record.announcement_url.clone().filter(|_| !record.is_a_job() && record.company.is_some())
        {
            record.apply_url = Some(notice);
            record
                .evidence
                .extend(record.evidence.get(&Field::AnnouncementUrl).cloned().map(|it| (Field::ApplyUrl, it)));
            let doubt = phrase!(
                "The row has no link for applying, so its notice's stands in.",
                "这一行没有投递链接，暂用公告链接代替。"
            );
            record.warn(Field::ApplyUrl, doubt);
        }
        if company_guessed {
            let doubt = phrase!(
                "The company's cell is blank, so it was taken from the row above.",
                "公司一栏为空，已沿用上一行的公司。"
            );
            record.warn(Field::Company, doubt);
        }
        self.cleaner.finish(&mut record);
        record
    }
}
