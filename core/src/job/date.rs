//! Dates: `2026/1/15`, `次年1月31日`, `下周五`, `Oct 24`, `03/04/2026`.

use jiff::civil::{Date, date};
use jiff::{Span, ToSpan};
use regex::Captures;
use serde::{Deserialize, Serialize};

use super::text::{Found, pattern, small_number};

/// Which way a date with no year lies from the day it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lean {
    Past,
    Future,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DayOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Day {
    pub date: Date,
    /// The other reading of `03/04/2026`, when nothing settles the order.
    pub or: Option<Date>,
}

/// How to read dates that leave something out.
#[derive(Clone, Copy, Debug)]
pub struct Calendar {
    /// The day the text was written.
    pub today: Date,
    pub lean: Lean,
    pub order: Option<DayOrder>,
}

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const MONTH: &str = "(?i-u:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|\
                     sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)";
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/// The dates in running text, in order. One with no year is taken to lie ahead, as a deadline does.
pub fn find_dates(text: &str, today: Date) -> Vec<Found<Date>> {
    let days = Calendar { today, lean: Lean::Future, order: None }.find(text);
    days.into_iter().map(|day| Found { range: day.range, value: day.value.date }).collect()
}

/// The order that a date such as `25/03/2026` proves.
pub fn order_shown(text: &str) -> Option<DayOrder> {
    let parts = pattern!("^[^0-9]*([0-9]{1,2})[-/.]([0-9]{1,2})(?:$|[^0-9])").captures(text)?;
    match (parts[1].parse::<u8>().ok()?, parts[2].parse::<u8>().ok()?) {
        (13..=31, 1..=12) => Some(DayOrder::DayFirst),
        (1..=12, 13..=31) => Some(DayOrder::MonthFirst),
        _ => None,
    }
}

impl Calendar {
    /// The dates in a text that is known to give one, where `20260115`, `1.15` and a serial number are dates too.
    pub fn read(self, text: &str) -> Vec<Day> {
        match self.bare(text.trim()) {
            Some(day) => vec![day],
            None => self.find(text).into_iter().map(|day| day.value).collect(),
        }
    }

    fn bare(self, text: &str) -> Option<Day> {
        if let Some(date) = year_first(text) {
            return Some(Day { date, or: None });
        }
        if let Some(parts) =
            pattern!(r"^(?:[0-9.]+ ?[-~至] ?)?([0-9]{1,2})\.([0-9]{1,2})$|^([0-9]{1,2})-([0-9]{1,2})(?:$|[ 发])")
                .captures(text)
        {
            let mut numbers = parts.iter().skip(1).flatten().filter_map(|part| part.as_str().parse().ok());
            return self.either_order(numbers.next()?, numbers.next()?, None, false);
        }
        if let Some(age) = pattern!("^([0-9]{1,3})(h|d|w|mo)$").captures(text).filter(|_| self.lean == Lean::Past) {
            return Some(Day { date: self.ago(age[1].parse().ok()?, &age[2])?, or: None });
        }
        let number = text.parse::<f64>().ok()? as i64;
        let instant = |second: i64| date(1970, 1, 1).checked_add((second / 86_400).days()).ok();
        let date = match number {
            36_526..=60_000 => date(1899, 12, 30).checked_add(number.days()).ok(),
            19_900_101..=20_991_231 => {
                Date::new((number / 10_000) as i16, (number / 100 % 100) as i8, (number % 100) as i8).ok()
            }
            1_000_000_000..=4_000_000_000 => instant(number),
            1_000_000_000_000..=4_000_000_000_000 => instant(number / 1000),
            _ => None,
        };
        Some(Day { date: date?, or: None })
    }

    pub fn find(self, text: &str) -> Vec<Found<Day>> {
        #[rustfmt::skip]
        let written = pattern!(
            "(?<y>(?:19|20)[0-9]{2}) ?[-/.] ?(?<m>[0-9]{1,2}) ?[-/.] ?(?<d>[0-9]{1,2})日?",
            "|(?:(?<zy>[0-9]{4}|1[01][0-9]|[0-9]{2}|[次明今本同]) ?年 ?)?(?<zm>[0-9]{1,2}|十[一二]?|[元一二三四五六七八九]) ?月 ?",
            "(?:(?<zd>[0-9]{1,2}) ?[日号]?|(?<hd>[一二三四五六七八九十]{1,3})[日号]|[底末])",
            "(?: ?[-~–—至到] ?(?<until>[0-9]{1,2})[日号])?",
            "|(?:网申|投递|报名|申请)[ (（:：]*[0-9]{1,2}\\.[0-9]{1,2} ?[-~–—至] ?(?<pm>[0-9]{1,2})\\.(?<pd>[0-9]{1,2})",
            "|(?i-u:\\bend of )(?<lm>", MONTH, ")(?-u:\\b)(?: (?<ld>[0-9]{1,2})(?:st|nd|rd|th)?(?-u:\\b))?(?:,? (?<ly>[0-9]{4}))?",
            "|(?<a>[0-9]{1,2})(?<mark>[-/.])(?<b>[0-9]{1,2})(?:[-/.](?<c>(?:19|20)[0-9]{2}|[0-9]{2}))?",
            "|(?<ed>[0-9]{1,2})(?: ?(?:st|nd|rd|th))?(?: of)?[ -]?(?<em>", MONTH, ")(?-u:\\b)\\.?(?:,? (?<ey>[0-9]{4})|-(?<sy>[0-9]{4}|[0-9]{2}))?",
            "|(?-u:\\b)(?<um>", MONTH, ")[.,]?[ -](?<ud>[0-9]{1,2})(?:st|nd|rd|th)?(?:(?:, ?|[ /-])(?<uy>[0-9]{4}))?",
            "|(?<week>下下|[下本这上])?个?(?:周|星期|礼拜)(?<weekday>[一二三四五六日天])",
            "|(?i-u:\\b(?<which>next|this) (?<dayname>mon|tues|wednes|thurs|fri|satur|sun)day)",
            "|(?<count>[0-9]{1,3})\\+? ?(?:个?(?<zunit>分钟|小时|天|周|月)前|(?i-u:(?<unit>minute|hour|day|week|month)s? ago))",
            "|(?<near>今天|今日|今晚|明天|明日|明晚|后天|昨天|前天|刚刚|本?月底|(?i-u:\\b(?:today|tomorrow|yesterday|just posted)\\b))",
        );
        let mut days: Vec<Found<Day>> = Vec::new();
        for parts in written.captures_iter(text) {
            let Some(range) = parts.get(0).map(|whole| whole.range()) else { continue };
            // Only the word before 2.20-3.25 shows it to be days, and is no part of the last.
            let range = parts.name("pm").map_or(range.start, |month| month.start())..range.end;
            let (lead, tail) = (&text[..range.start], &text[range.end..]);
            let is_digit = |c: char| c.is_ascii_digit();
            let ends_in_digit = text[range.clone()].ends_with(is_digit);
            if (lead.ends_with(is_digit) && text[range.start..].starts_with(is_digit))
                || (ends_in_digit && tail.starts_with(is_digit))
            {
                continue;
            }
            // The end of a range takes its year from the start, and a weekday after a date only repeats it.
            let previous = days.last().filter(|last| range.start - last.range.end <= 24).map(|last| last.value.date);
            if parts.name("weekday").is_some() && (previous.is_some() || !is_a_due_weekday(&parts, lead, tail)) {
                continue;
            }
            let day = match parts.name("a") {
                Some(_) => self.numeric(&parts, lead, tail),
                None => self.worded(&parts, previous).map(|date| Day { date, or: None }),
            };
            let Some(day) = day else { continue };
            let until = parts.name("until").and_then(|until| {
                let date = day.date.with().day(until.as_str().parse().ok()?).build().ok()?;
                Some(Found { range: until.start()..range.end, value: Day { date, or: None } })
            });
            let end = until.as_ref().map_or(range.end, |until| until.range.start);
            days.push(Found { range: range.start..end, value: day });
            days.extend(until);
        }
        days
    }

    fn numeric(self, parts: &Captures<'_>, lead: &str, tail: &str) -> Option<Day> {
        let (first, second) = (parts["a"].parse().ok()?, parts["b"].parse().ok()?);
        if lead.ends_with(|c: char| c.is_ascii_alphabetic() || "./=_$".contains(c)) {
            return None;
        }
        let Some(year) = parts.name("c") else {
            // 3-5, 1.5 and 24/7 are seldom dates.
            let is_due = pattern!("^ ?(?:日|号|前|之前|截止|报名)").is_match(tail)
                || pattern!("(?:截止|截至|日期|时间|即日起|(?i-u:ddl|deadline))[至到为 :：]*$")
                    .is_match(super::text::before(lead, lead.len(), 12));
            let is_measure =
                pattern!("^(?:[a-zA-Z/%]| ?[万千届年天人个月周岁名薪])").is_match(tail) || (first, second) == (24, 7);
            return if !is_measure && (is_due || &parts["mark"] == "/") {
                self.either_order(first, second, None, false)
            } else {
                None
            };
        };
        let near = |year: i16| (year - self.today.year()).abs();
        let (year, leading_year) = (full_year(year.as_str().parse().ok()?), full_year(first.into()));
        if parts["c"].len() == 2 && near(leading_year) <= 1 && near(leading_year) < near(year) {
            return Some(Day { date: Date::new(leading_year, second, parts["c"].parse().ok()?).ok()?, or: None });
        }
        self.either_order(first, second, Some(year), &parts["mark"] == ".")
    }

    fn either_order(self, first: i8, second: i8, year: Option<i16>, dotted: bool) -> Option<Day> {
        let on = |month, day| year.map_or_else(|| self.nearest(month, day), |year| Date::new(year, month, day).ok());
        let (month_first, day_first) = (on(first, second), on(second, first));
        let (date, other) = match self.order.or(dotted.then_some(DayOrder::DayFirst)) {
            Some(DayOrder::DayFirst) => (day_first.or(month_first)?, None),
            Some(DayOrder::MonthFirst) => (month_first.or(day_first)?, None),
            None => (month_first.or(day_first)?, day_first),
        };
        Some(Day { date, or: other.filter(|&other| other != date) })
    }

    fn worded(self, parts: &Captures<'_>, previous: Option<Date>) -> Option<Date> {
        let part = |names: &[&str]| names.iter().find_map(|name| parts.name(name)).map(|part| part.as_str());
        let shifted = |days: i64| self.today.checked_add(days.days()).ok();
        if let Some(word) = part(&["near"]) {
            return match word.to_ascii_lowercase().as_str() {
                "明天" | "明日" | "明晚" | "tomorrow" => shifted(1),
                "后天" => shifted(2),
                "昨天" | "yesterday" => shifted(-1),
                "前天" => shifted(-2),
                "月底" | "本月底" => Some(self.today.last_of_month()),
                _ => Some(self.today),
            };
        }
        if let Some(count) = part(&["count"]) {
            return self.ago(count.parse().ok()?, part(&["zunit", "unit"])?);
        }
        if let Some(name) = part(&["weekday", "dayname"]) {
            let weekday = small_number(name).map(i64::from).or_else(|| position(&WEEKDAYS, name).map(i64::from));
            let ahead = weekday.unwrap_or(7) - i64::from(self.today.weekday().to_monday_one_offset());
            return shifted(match part(&["week", "which"]).map(str::to_ascii_lowercase).as_deref() {
                Some("下下") => ahead + 14,
                Some("下" | "next") => ahead + 7,
                Some("上") => ahead - 7,
                Some(_) => ahead,
                None => ahead.rem_euclid(7),
            });
        }
        let month = part(&["m", "zm", "em", "um", "pm", "lm"]).map(|month| if month == "元" { "1" } else { month })?;
        let month = position(&MONTHS, month).or_else(|| small_number(month)?.try_into().ok())?;
        let day = part(&["d", "zd", "hd", "ed", "ud", "pd", "ld"])
            .and_then(small_number)
            .and_then(|day| i8::try_from(day).ok());
        let first = day.unwrap_or(1);
        let start = previous.unwrap_or(self.today);
        let date = match part(&["y", "zy", "ey", "sy", "uy", "ly"]) {
            Some("次") => Date::new(start.year() + 1, month, first).ok(),
            Some("明") => Date::new(self.today.year() + 1, month, first).ok(),
            Some("同") => Date::new(start.year(), month, first).ok(),
            Some("今" | "本") => Date::new(self.today.year(), month, first).ok(),
            Some(year) => Date::new(full_year(year.parse().ok()?), month, first).ok(),
            None if previous.is_some() => Self { today: start, lean: Lean::Future, ..self }.nearest(month, first),
            None => self.nearest(month, first),
        }?;
        Some(if day.is_some() { date } else { date.last_of_month() })
    }

    fn ago(self, count: i64, unit: &str) -> Option<Date> {
        let span = match unit.to_ascii_lowercase().as_str() {
            "天" | "day" | "d" => count.days(),
            "周" | "week" | "w" => count.weeks(),
            "月" | "month" | "mo" => count.months(),
            _ => Span::new(),
        };
        self.today.checked_sub(span).ok()
    }

    /// A deadline that passed in the last four months has passed; one that is further back is next year's.
    fn nearest(self, month: i8, day: i8) -> Option<Date> {
        let in_year = |shift: i16| Date::new(self.today.year() + shift, month, day).ok();
        let days_ahead = |date: &Date| date.duration_since(self.today).as_hours() / 24;
        match self.lean {
            Lean::Past => [0, -1].into_iter().filter_map(in_year).find(|date| days_ahead(date) <= 1),
            Lean::Future => in_year(-1)
                .filter(|date| days_ahead(date) >= -31)
                .or_else(|| in_year(0).filter(|date| days_ahead(date) >= -120))
                .or_else(|| in_year(1)),
        }
    }
}

/// `2026-01-15` or `2026/1/15`: most cells, read without a search.
fn year_first(text: &str) -> Option<Date> {
    let mut parts = text.splitn(3, ['-', '/', '.']);
    let year = parts.next()?.parse().ok().filter(|year| (1900..2100).contains(year))?;
    Date::new(year, parts.next()?.parse().ok()?, parts.next()?.parse().ok()?).ok()
}

/// 下周五 and 周五前 name a day; 周一至周五 and 每周三 do not.
fn is_a_due_weekday(parts: &Captures<'_>, lead: &str, tail: &str) -> bool {
    let stands_alone = lead.trim().is_empty() && tail.trim().is_empty();
    parts.name("week").is_some() || stands_alone || ["前", "之前", "截止"].iter().any(|word| tail.starts_with(word))
}

/// The place, from 1, of the name that `word` begins with.
fn position(names: &[&str], word: &str) -> Option<i8> {
    names
        .iter()
        .zip(1..)
        .find(|(name, _)| word.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(name)))
        .map(|name| name.1)
}

fn full_year(year: i16) -> i16 {
    match year {
        ..100 => 2000 + year,
        // As Taiwan counts.
        100..200 => 1911 + year,
        _ => year,
    }
}
