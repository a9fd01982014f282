//! Sums of money, one by one and as the tiers of one offer.

use std::cell::LazyCell;

use super::mention::Mention;
use crate::extract::prose::label::Label;
use crate::extract::prose::lexicon::Class;
use crate::extract::prose::names::Names;
use crate::extract::prose::score::{Facts, about, few, yes};
use crate::extract::prose::text::{Span, Text};
use crate::job::contact::find_phones;
use crate::job::text::{has_digit, pattern};
use crate::job::{Choice, Field, salary};

const PAY: Option<Label> = Some(Label::Field(Field::SalaryText));
const MOST_TIERS: usize = 5;

pub fn find<'t>(text: &'t Text<'_>, _: &Names) -> Vec<Mention<'t>> {
    let sums: Vec<Span> = (0..text.lines.len()).flat_map(|line| sums_in(text, line)).collect();
    // The sums that the words beside them show to be pay, in the last line that was looked at.
    let (mut mentions, mut evident) = (Vec::new(), (None, Vec::new()));
    for (index, sum) in sums.iter().enumerate() {
        let is_close = |pair: &[Span]| text.line_at(pair[1].start) <= text.line_at(pair[0].start) + 1;
        let near = &sums[index..(index + MOST_TIERS).min(sums.len())];
        let line = text.line_at(sum.start);
        if evident.0 != Some(line) {
            evident = (Some(line), text.cleaner.dictionaries.find_evident_salaries(&text.lines[line].text));
        }
        let is_evident = evident.1.iter().any(|found| found.range.contains(&text.bytes(sum).start));
        let mut figures = None;
        for count in 1..=1 + near.windows(2).take_while(|pair| is_close(pair)).count() {
            let tiers = &near[..count];
            let quoted =
                |tier: &Span| if count == 1 { text.written(tier) } else { text.written(&with_its_lead(text, tier)) };
            let value = tiers.iter().map(quoted).collect::<Vec<_>>().join("，");
            let Some(pay) = text.cleaner.dictionaries.parse_salary_under(text.line_of(sum.start).name(), &value) else {
                continue;
            };
            // Sums that do not read as tiers are no more than the first of them.
            if count > 1 && Some((pay.min, pay.max)) == figures {
                continue;
            }
            figures = Some((pay.min, pay.max));
            mentions.push(Mention::new(text, sum.clone(), value, |facts| {
                let period = pay.period.map_or("-", |period| period.variant().name);
                let digits = pay.min.or(pay.max).map_or(0, |amount| amount.max(1.0).log10() as usize);
                facts.both("size", ["1", "2", "3", "4", "5", "6", "7", "8+"][digits.min(7)], period);
                facts.both("is-a-range", yes(pay.min != pay.max), yes(pay.has_currency_or_sign()));
                facts.is("period", period);
                facts.weighted(["is-evident", yes(is_evident), ""], 2.0);
                facts.both("sums", about(sums.len()), few(index));
                facts.flag("is-only-a-number", text.class(sum.start) != Class::Money);
                facts.flag("follows-a-sum", index > 0 && is_close(&sums[index - 1..=index]));
                describe_tiers(text, tiers, facts);
            }));
        }
    }
    mentions
}

/// `$71-59K` is one sum, which the cleaner questions, and not $71.
fn with_a_lower_end(text: &Text<'_>, at: usize) -> Span {
    let whole = at..at + 3;
    let falls = whole.end <= text.row_of(at).end && salary::is_backwards(text.written(&whole), None);
    if falls { whole } else { at..at + 1 }
}

/// 硕士：18-25万
fn with_its_lead(text: &Text<'_>, sum: &Span) -> Span {
    let is_a_lead = |at: &usize| {
        text.class(*at) != Class::Money && (text.class(*at) != Class::Mark || matches!(text.word(*at), "：" | ":"))
    };
    let line = text.value_of(text.line_at(sum.start)).start.min(sum.start);
    (line..sum.start).rev().take(5).take_while(is_a_lead).last().unwrap_or(sum.start)..sum.end
}

/// Under a label a bare number is a sum too.
fn sums_in(text: &Text<'_>, line: usize) -> Vec<Span> {
    let value = text.value_of(line);
    let sums = text.spans[line].clone().filter(|at| text.class(*at) == Class::Money);
    let mut sums: Vec<Span> = sums.map(|at| with_a_lower_end(text, at)).collect();
    sums.dedup_by(|next, last| next.start < last.end);
    // Beside 月入8000, 5元/单 only says how that comes about.
    if sums.iter().any(|sum| pattern!("[月年]").is_match(text.written(sum))) {
        sums.retain(|sum| !salary::has_other_period(text.written(sum)));
    }
    // In 3000+提成，综合8000-12000 the first is a part of the second.
    if let Some(total) = sums.iter().position(|sum| is_a_total(text, sum)) {
        sums.drain(..total);
    }
    if !sums.is_empty() {
        let extras = text.cleaner.dictionaries.find_extras(&text.lines[line].text);
        sums.retain(|sum| !extras.iter().any(|extra| extra.contains(&text.bytes(sum).start)));
        return sums;
    }
    let is_announced = text.lines[line].label == PAY || text.lines[line].section == PAY;
    if value.is_empty() || !has_digit(text.written(&value)) {
        return sums;
    }
    let bare = pattern!("[0-9][0-9,.]{2,}(?: ?[-~–—至到] ?[0-9][0-9,.]{2,})?");
    let phones = LazyCell::new(|| find_phones(&text.lines[line].text));
    let numbers = bare.find_iter(&text.lines[line].text);
    let found = numbers
        .filter(|it| !phones.iter().any(|phone| phone.range.contains(&it.start())))
        .map(|number| text.span_at(line, &number.range()));
    let is_short = text.lines.len() <= 4 || value.len() <= 12;
    let is_plain = |span: &Span| span.clone().all(|at| matches!(text.class(at), Class::Number | Class::Mark));
    let is_a_sum = |span: &Span| {
        let written = text.written(span);
        written.len() < 20
            && (is_announced
                || (is_short && !pattern!("^(?:19|20)[0-9]{2}(?:$|[^0-9])").is_match(written)
                    || written.starts_with("2000")))
    };
    found.filter(|span| is_plain(span) && is_a_sum(span)).take(2).map(|span| with_its_open_end(text, span)).collect()
}

/// 3000及以上
fn with_its_open_end(text: &Text<'_>, number: Span) -> Span {
    let words = salary::open_end(text.after(&number)).map_or(0, str::len);
    let bytes = text.bytes(&number);
    text.span_at(text.line_at(number.start), &(bytes.start..bytes.end + words))
}

fn is_a_total(text: &Text<'_>, sum: &Span) -> bool {
    let opening = [text.before(sum), text.lower(sum)].concat();
    pattern!("[+＋][^。；]*[，,= （(]月?综合(?:月?薪[资酬]?|工资|月?收入|到手|可达|[:： ])*[0-9][^，,。；]*$")
        .is_match(&opening)
}

fn describe_tiers<'t>(text: &'t Text<'_>, tiers: &[Span], facts: &mut Facts<'t>) {
    facts.is("tiers", few(tiers.len()));
    for pair in tiers.windows(2) {
        facts.is("tier-on-same-line", yes(text.line_at(pair[0].start) == text.line_at(pair[1].start)));
        let lead = (pair[0].end..pair[1].start).rev().take(6);
        lead.for_each(|at| facts.weighted(["tier-after", text.kind(at), ""], 0.7));
        facts.is("tier-before", text.trailing(&pair[1]).next().unwrap_or_default().1);
        let [one, other] = [0, 1].map(|at| text.cleaner.dictionaries.parse_salary(text.written(&pair[at])));
        let lows = one.zip(other).and_then(|(one, other)| one.min.zip(other.min));
        facts.is("tier-is-comparable", yes(lows.is_some_and(|(one, other)| (0.4..2.5).contains(&(other / one)))));
    }
}
