//! One sum: an amount or a range, with the words around it that give its currency, period and open end.

use std::ops::Range;

use super::amount::{Amount, Unit, next_number};
use super::opening::{Opening, names_pay};
use crate::job::currency::{Mark, SharedSign};
use crate::job::text::{Found, after, before, has_han, pattern};
use crate::job::{SalaryPeriod, Vocabulary};

/// What pay may be by, besides the periods that a record has.
pub(super) const OTHER_PERIOD: &str = concat!(
    "[/每一](?:课时|季度?|学期|[次节单场件篇课])|/(?:[2-9]|[12][0-9])个?(?:小时|天)|",
    "(?i-u:(?:per |a |/ ?)?(?:fortnight(?:ly)?|(?:bi|semi)-?(?:week|month)(?:ly)?)\\b|",
    "(?:per |/ ?)(?:session|shift|visit|project|lesson|class|course|quarter|semester|term|mile|word|task)\\b|a shift\\b)",
);

/// Only what the text says. A currency or a period that it implies is added by `Cleaner::finish`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Salary {
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// Named beyond doubt: `HK$`, `€`, `加币`.
    pub currency: Option<&'static str>,
    /// Written instead of a currency, which it leaves to the place: `$`, `¥`, `元`, `Rs`.
    pub sign: Option<&'static SharedSign>,
    pub period: Option<SalaryPeriod>,
    pub months: Option<u32>,
}

impl Salary {
    pub fn has_currency_or_sign(&self) -> bool {
        self.mark().is_some()
    }

    pub(super) fn mark(&self) -> Option<Mark> {
        self.currency.map(Mark::Code).or(self.sign.map(Mark::Shared))
    }

    pub(super) fn with_mark(self, mark: Option<Mark>) -> Self {
        Self { currency: mark.and_then(Mark::code), sign: mark.and_then(Mark::shared), ..self }
    }
}

pub(super) struct Sum {
    pub range: Range<usize>,
    pub salary: Salary,
    pub has_unit: bool,
}

pub(super) struct Scanner<'a> {
    pub text: &'a str,
    pub periods: &'a Vocabulary<SalaryPeriod>,
    /// The unit of figures that have none.
    pub label_unit: Option<Unit>,
}

/// An amount and the terms that follow it.
struct End {
    amount: Amount,
    period: Option<SalaryPeriod>,
    has_other_period: bool,
    is_floor: bool,
    is_ceiling: bool,
}

impl Scanner<'_> {
    /// Every number that counts nothing but money, in order. No two overlap.
    pub fn sums(&self) -> Vec<Sum> {
        let mut sums: Vec<Sum> = Vec::new();
        let (mut from, mut floor) = (0, 0);
        while let Some(number) = next_number(self.text, from) {
            from = number.end;
            let Some(low) = self.end(number, floor) else { continue };
            let high = self.high_end(&low);
            from = high.as_ref().unwrap_or(&low).amount.range.end;
            if let Some(sum) = self.sum(low, high, floor) {
                from = sum.range.end;
                sums.push(sum);
                floor = from;
            }
        }
        sums
    }

    fn end(&self, number: Range<usize>, floor: usize) -> Option<End> {
        let amount = Amount::around(self.text, number, floor, self.label_unit)?;
        let mut end = End { amount, period: None, has_other_period: false, is_floor: false, is_ceiling: false };
        // They come in any order: `5000+元/月`, `3万/月以上`, `$60/hr USD`.
        while self
            .take_open_end(&mut end)
            .or_else(|| self.take_other_period(&mut end))
            .or_else(|| self.take_period(&mut end))
            .or_else(|| self.take_currency(&mut end))
            .or_else(|| self.take_superannuation(&mut end))
            .is_some()
        {}
        Some(end)
    }

    fn take_open_end(&self, end: &mut End) -> Option<()> {
        let rest = &self.text[end.amount.range.end..];
        let words = open_end(rest).filter(|_| !end.is_floor && !end.is_ceiling)?;
        end.is_ceiling = words.ends_with(['下', '内']);
        end.is_floor = !end.is_ceiling;
        end.amount.range.end += words.len();
        Some(())
    }

    fn take_period(&self, end: &mut End) -> Option<()> {
        let at = end.amount.range.end;
        let tail = after(self.text, at, 48);
        let period = self.periods.find(tail).next().filter(|_| end.period.is_none() && !end.has_other_period)?;
        let (gap, word, rest) = (&tail[..period.range.start], &tail[period.range.clone()], &tail[period.range.end..]);
        let connects = pattern!(
            r"^(?:[ /(（\[\]每个人]|左右|税[前后]|不等|(?i-u:\b(?:per|an?|each|every|pro|par|por|gross|nett?|brutto|base|basic|",
            r"salary|fixed|ctc|ote|in hand)\b|\nper\b))*$",
        );
        let is_a_rate = word.starts_with('/') || gap.contains('/') || gap.to_ascii_lowercase().contains("per");
        let describes_the_next_word = pattern!(
            "^(?:[0-9一两双单休工上班后内以制]|(?i-u: (?:shifts?|pay|bonus|contract|leave|fixed|term|exp|[0-9]\\b)))"
        );
        // A bare `hour` or `小时` after a bare number is what it counts, as in 30个小时.
        let is_counted = matches!(gap.trim(), "" | "个")
            && end.amount.mark.is_none()
            && end.amount.unit.is_none()
            && !names_pay(word)
            && !word.starts_with('一');
        // `$80,000 HR Advisor`
        let is_a_title = ["HR", "PM", "PH", "PA"].contains(&word) && pattern!("^ [A-Z][a-z]").is_match(rest);
        if !connects.is_match(gap)
            || (!is_a_rate && (is_counted || is_a_title || describes_the_next_word.is_match(rest)))
        {
            return None;
        }
        let closing = pattern!("^[)）\\]]").find(rest).filter(|_| gap.contains(['(', '（', '[']));
        end.amount.range.end = at + period.range.end + closing.map_or(0, |bracket| bracket.end());
        end.period = Some(period.value);
        Some(())
    }

    /// `/课时` and `per fortnight` have no field, but without them the sum would pass for a month's pay.
    fn take_other_period(&self, end: &mut End) -> Option<()> {
        let rest = &self.text[end.amount.range.end..];
        // 6000/单休, 20k/节日福利.
        let ends_there = |words: &regex::Match<'_>| !rest[words.end()..].starts_with(['休', '日', '假', '奖', '性']);
        let words = pattern!("^ ?(?:", OTHER_PERIOD, ")").find(rest).filter(ends_there);
        end.amount.range.end += words.filter(|_| end.period.is_none() && !end.has_other_period)?.end();
        end.has_other_period = true;
        Some(())
    }

    fn take_currency(&self, end: &mut End) -> Option<()> {
        let at = end.amount.range.end;
        let opening = pattern!("^ ?[(（]").find(&self.text[at..]).map_or(0, |bracket| bracket.end());
        let mut word = end.amount.suffix_at(self.text, at + opening)?;
        if opening > 0 {
            word.range.end += pattern!("^[)）]").find(&self.text[word.range.end..])?.end();
        }
        let is_news = end.amount.mark.is_none_or(|mark| mark.or_clearer(word.value) != mark);
        is_news.then(|| end.amount.take(word))
    }

    /// Only Australians add `super` to their dollars.
    fn take_superannuation(&self, end: &mut End) -> Option<()> {
        let words = pattern!(r"^ ?(?i-u:(?:\+|plus|inc\.?|incl\.?|including) ?(?:[0-9.]+% )?super(?:annuation)?\b)");
        let words = words.find(&self.text[end.amount.range.end..])?;
        let value = Mark::Code("AUD");
        let range = end.amount.range.end..end.amount.range.end + words.end();
        end.amount.mark.is_none_or(|mark| mark.agrees_with(value)).then(|| end.amount.take(Found { range, value }))
    }

    /// The other end of the range that `low` opens.
    fn high_end(&self, low: &End) -> Option<End> {
        let at = low.amount.range.end;
        let joiner = pattern!(
            r"^ *(?:\\?[-~–—―〜至到]+(?: ?(?i-u:up ?to))?|[一_]|(?i-u:(?:rising )?to|up ?to|bis|hingga|sampai|s/d|(and))|à|đến|ถึง) *"
        );
        let joiner = joiner.captures(&self.text[at..])?;
        let is_between = || pattern!("(?i-u:between) $").is_match(before(self.text, low.amount.range.start, 8));
        let start = at + joiner[0].len();
        // The search is kept short, or a text full of dashes would be searched once for each.
        let near = &self.text[..start + after(self.text, start, 40).len()];
        let high = self.end(next_number(near, start)?, start).filter(|high| high.amount.range.start == start)?;

        let marks_agree = low.amount.mark.zip(high.amount.mark).is_none_or(|(low, high)| low.agrees_with(high));
        let periods_agree = low.period.zip(high.period).is_none_or(|(low, high)| low == high);
        let (least, most) = self.scaled(&low.amount, &high.amount);
        let is_bare = |end: &End| end.amount.mark.is_none() && end.amount.unit.is_none();
        // `15K-2年经验` is no range, but all of `3-5年` is left out.
        let changes_subject = !is_bare(low) && self.counts_something_else(&high.amount);
        let widest = if low.period.is_some() && high.period.is_none() { 10.0 } else { 100.0 };
        let is_in_scale = least <= most && (least <= 1.0 || most <= least * widest || is_unbounded(most));
        let is_one_range =
            marks_agree && periods_agree && !changes_subject && (is_in_scale || is_bare(low) && is_bare(&high));
        (is_one_range && (joiner.get(1).is_none() || is_between())).then_some(high)
    }

    /// A unit is shared (`15-25K`, `$50-60,000`), unless the bare figure is already in full (`8000-1.2万`).
    fn scaled(&self, low: &Amount, high: &Amount) -> (f64, f64) {
        let in_unit = |amount: &Amount, shared: Option<Unit>| match shared.or(self.label_unit) {
            Some(unit)
                if amount.unit.is_none()
                    && (amount.figure < 1000.0 || amount.figure < high.figure && high.unit.is_some()) =>
            {
                amount.figure * unit.size
            }
            _ => amount.value(),
        };
        let (least, most) = (in_unit(low, high.unit), in_unit(high, low.unit));
        let least = if least > most { low.value() } else { least };
        let drops_its_thousands = least < 1000.0 && most >= 10_000.0 && (most / 3.0..=most).contains(&(least * 1e3));
        (if drops_its_thousands { least * 1e3 } else { least }, most)
    }

    fn counts_something_else(&self, amount: &Amount) -> bool {
        let (written, rest) = (&self.text[amount.range.clone()], &self.text[amount.range.end..]);
        let never_pay = pattern!("^(?: ?[%亿億]|(?i-u:[bt]\\b| ?(?:bn|billion|trillion)\\b))");
        let is_a_pension =
            pattern!("^(?:40[13]|457) ?[kK]").is_match(written) || pattern!("^ ?\\([kKbB]\\)").is_match(rest);
        let counter = pattern!(
            "^(?:\\+? ?(?:[薪人名届个天周岁年月日号次家位倍险点时分字条台款项所门]|小时|余|多[人名家]|用户|员工|粉丝|客户|[平㎡亩]|m²)|:[0-9]|",
            "(?i-u:(?:st|nd|rd|th)\\b|\\+? ?(?:hours?|hrs?|days?|weeks?|months?|years?|yrs?|users|employees|people|customers|staff|stars|downloads|followers|am|km)\\b))"
        );
        let ends_in_its_figure = written
            .trim_end_matches('+')
            .ends_with(|c: char| c.is_ascii_digit() || "kKwW千万萬一二两三四五六七八九十".contains(c));
        never_pay.is_match(rest)
            || is_a_pension
            || (amount.mark.is_none()
                && ends_in_its_figure
                && counter.is_match(rest)
                && !starts_another_word(amount, rest))
    }

    fn sum(&self, low: End, high: Option<End>, floor: usize) -> Option<Sum> {
        let last = high.as_ref().unwrap_or(&low);
        let unit = last.amount.unit.or(low.amount.unit);
        let written_mark = [low.amount.mark, last.amount.mark].into_iter().flatten().reduce(Mark::or_clearer);
        let lead = before(self.text, low.amount.range.start, 60);
        let lead = &lead[floor.saturating_sub(low.amount.range.start - lead.len()).min(lead.len())..];

        let is_glued = pattern!("[a-zA-Z_=#&?%]$|[0-9][.:/]$").is_match(lead)
            && !pattern!("(?i-u:salary|ctc|upto|pay)$").is_match(lead);
        let is_spelled = self.text[low.amount.range.clone()].starts_with(|c| "一二两三四五六七八九十".contains(c));
        let is_doubtful = unit.is_some_and(|unit| unit.is_doubtful)
            && last.period.is_none()
            && !pattern!("(?i-u:ctc|salary)[ :]*(?i-u:up ?to )?$").is_match(lead)
            && !pattern!("^ (?i-u:gross|nett?\\b)").is_match(&self.text[last.amount.range.end..]);
        let is_other = self.counts_something_else(&last.amount) && (low.amount.mark.is_none() || high.is_none());
        // Part of a link or a code, or a time of day: `0900-1600`.
        let (written, rest) = (&self.text[low.amount.range.start..], &self.text[last.amount.range.end..]);
        let is_a_code = pattern!("://[!-~]*$").is_match(lead)
            || (unit.is_none() && pattern!("^0[0-9]").is_match(written))
            || (written_mark.is_none() && pattern!("^[a-wyzA-WYZ][a-zA-Z0-9]{2}").is_match(rest) && high.is_none());
        if is_other
            || is_a_code
            || (is_spelled && unit.is_none())
            || (written_mark.is_none() && (is_glued || is_doubtful))
        {
            return None;
        }

        let (least, most) = self.scaled(&low.amount, &last.amount);
        let (least, most) = ((least * 100.0).round() / 100.0, (most * 100.0).round() / 100.0);
        // Job boards store "not given" as 0-1.
        let is_placeholder = least == 0.0 && most == 1.0;
        if is_placeholder || most <= 0.0 || most >= 1e10 || most < least {
            return None;
        }

        let opening = Opening::read(lead, self.periods);
        let (min, max) = match high {
            Some(_) if is_unbounded(most) => (Some(least), None),
            Some(_) => (Some(least), Some(most)),
            None if low.is_ceiling || opening.is_ceiling => (None, Some(most)),
            None if low.is_floor || opening.is_floor => (Some(least), None),
            None => (Some(least), Some(most)),
        };
        let months = months_after(self.text, last.amount.range.end);
        let is_yearly = unit.or(self.label_unit).is_some_and(|unit| unit.is_yearly);
        let salary = Salary {
            min,
            max,
            period: last.period.or(low.period).or(is_yearly.then_some(SalaryPeriod::Year)).or(opening.period),
            months: months.as_ref().map(|months| months.value),
            ..Salary::default()
        };
        let implied = unit.or(self.label_unit).and_then(|unit| unit.implies);
        // `Rs 5 lakh` says more than `Rs`.
        let mark = written_mark
            .filter(|&mark| implied.is_none() || Some(mark) != Mark::named("Rs"))
            .or(opening.mark)
            .or(implied);
        let range =
            low.amount.range.start - opening.length..months.map_or(last.amount.range.end, |months| months.range.end);
        Some(Sum { range, salary: salary.with_mark(mark), has_unit: unit.is_some() })
    }
}

/// In `15-25K 年终奖`, 年 opens a word and counts nothing.
fn starts_another_word(amount: &Amount, rest: &str) -> bool {
    let is_large = amount.unit.is_some() || amount.figure >= 2100.0;
    let is_counted = pattern!("^\\+? ?(?:用户|员工|粉丝|客户|平[米方])").is_match(rest);
    is_large
        && !is_counted
        && ((rest.starts_with(' ') && has_han(after(rest, 0, 2)))
            || pattern!("^\\+?(?:年[终底假]|周末|月[休结]|日结)").is_match(rest))
}

/// Job boards store "no upper limit" as a row of nines.
fn is_unbounded(most: f64) -> bool {
    [9_999_999.0, 99_999_999.0, 999_999_999.0].contains(&most)
}

fn months_after(text: &str, at: usize) -> Option<Found<u32>> {
    let months =
        pattern!(r"^(?:[ ·•・,，*xX×/(（\\]*(1[2-9]|2[0-4]) ?薪| ?\\?[*xX×] ?(1[2-9]|2[0-4])(?:个月|(?-u:\b)))");
    let months = months.captures(&text[at..])?;
    let closing = pattern!("^[)）]").find(&text[at + months[0].len()..]).filter(|_| months[0].contains(['(', '（']));
    let value = months.get(1).or(months.get(2))?.as_str().parse().ok()?;
    Some(Found { range: at..at + months[0].len() + closing.map_or(0, |bracket| bracket.end()), value })
}

/// The words with which `rest` leaves the sum before it open at one end: 及以上, `onwards`.
pub fn open_end(rest: &str) -> Option<&str> {
    let words = pattern!("^(?: ?(?:起步?|[及或]?以[上下内]|(?i-u:and (?:above|up)|or more|onwards)(?-u:\\b))|\\++)");
    let (words, beyond) = rest.split_at(words.find(rest)?.end());
    // `3000+提成` and `$90k+ super` add something to a fixed sum.
    let adds = words.starts_with('+')
        && pattern!("^(?:[0-9a-zA-Z$]|[一-鿿]| (?i-u:super|bonus|comm|equity|benefits))").is_match(beyond)
        && !beyond.starts_with(['元', '每']);
    (!adds).then_some(words)
}
