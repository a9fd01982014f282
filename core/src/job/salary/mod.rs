//! Pay: `15-25K·14薪`, `8千-1.6万`, `$170-225K`, `RM 3,500 - RM 4,500 per month`, `12-18 LPA`.

mod amount;
mod opening;
mod sum;
pub(super) mod terms;
#[cfg(test)]
mod tests;

use std::ops::Range;

use amount::Unit;
use sum::{OTHER_PERIOD, Scanner, Sum};
pub use sum::{Salary, open_end};

use super::Dictionaries;
use super::currency::Mark;
use super::text::{Found, after, before, pattern};
use crate::lang::is_han;

/// The ISO 4217 code (or USDT) that a sign, a code or a name stands for. A bare `$` stands for none.
pub fn currency(text: &str) -> Option<&'static str> {
    Mark::named(text)?.code()
}

impl Dictionaries {
    /// The sums in running text that could be pay, bonuses among them. Each range covers the
    /// sum's currency and period, so that it reads the same on its own.
    pub fn find_salaries(&self, text: &str) -> Vec<Found<Salary>> {
        self.sums(text, None).into_iter().filter(|sum| could_be_pay(text, sum)).map(found).collect()
    }

    /// Those of [`Self::find_salaries`] that the words beside them show to be pay.
    pub fn find_evident_salaries(&self, text: &str) -> Vec<Found<Salary>> {
        let is_evident = |sum: &Sum| {
            let Salary { min, max, period, months, .. } = sum.salary;
            let is_range = min.zip(max).is_some_and(|(min, max)| min < max);
            period.is_some() || follows_pay_word(text, sum) || (is_money(sum) && (is_range || months.is_some()))
        };
        let sums = self.sums(text, None).into_iter();
        sums.filter(|sum| could_be_pay(text, sum) && is_evident(sum) && !self.is_lump_sum(text, sum))
            .map(found)
            .collect()
    }

    /// Where the sums stand that are a perk, or are named as a bonus or a grant and have no period.
    pub fn find_extras(&self, text: &str) -> Vec<Range<usize>> {
        let is_extra =
            |sum: &Sum| if sum.salary.period.is_none() { self.is_lump_sum(text, sum) } else { is_a_perk(text, sum) };
        self.sums(text, None).into_iter().filter(is_extra).map(|sum| sum.range).collect()
    }

    /// The pay in a text that is known to state it. Tiers give their whole span. `None` when it has no figure.
    pub fn parse_salary(&self, text: &str) -> Option<Salary> {
        self.parse_salary_under("", text)
    }

    /// Like [`Self::parse_salary`], under a header such as `年薪（万元）` that gives what the text leaves out.
    pub fn parse_salary_under(&self, header: &str, text: &str) -> Option<Salary> {
        let mut salary = plain_range(text).or_else(|| self.main_sum(text, Unit::in_label(header)))?;
        salary.period = salary.period.or_else(|| self.periods.first(header));
        Some(
            salary.with_mark(
                salary
                    .mark()
                    .into_iter()
                    .chain(Mark::in_label(header))
                    .reduce(|own, header| if own.agrees_with(header) { own.or_clearer(header) } else { own }),
            ),
        )
    }

    /// The first sum that is no extra, widened by the tiers that follow it.
    fn main_sum(&self, text: &str, label_unit: Option<Unit>) -> Option<Salary> {
        let mut sums = self.sums(text, label_unit);
        sums.retain(|sum| !self.is_lump_sum(text, sum));
        let preferences: [&dyn Fn(&Sum) -> bool; 2] = [
            &|sum| {
                is_money(sum)
                    || sum.salary.period.is_some()
                    || sum.salary.max.or(sum.salary.min) >= Some(1000.0) && !is_a_year(sum)
            },
            &|sum| !pattern!("试用|(?i-u:probation)").is_match(lead(text, sum)),
        ];
        for is_preferred in preferences {
            if sums.iter().any(is_preferred) {
                sums.retain(is_preferred);
            }
        }
        let (first, others) = sums.split_first()?;
        // `$90,000 in our lowest market up to $150,000`
        let runs_up_to = |sum: &Sum| {
            let between = &text[first.range.end..sum.range.start];
            first.salary.min == first.salary.max
                && first.salary.max < sum.salary.max
                && pattern!("^[a-zA-Z ]{0,50}$").is_match(between)
                && !pattern!("(?i-u)\\b(?:plus|with|and|ote|earn|commission)").is_match(between)
                && text[sum.range.clone()].is_ascii()
        };
        let completes_it = |sum: &Sum| sum.salary.min.is_none() && (first.salary.max.is_none() || runs_up_to(sum));
        // `年薪25-40万；年薪15-22万`
        let opening = |sum: &Sum| text[sum.range.clone()].split(|c: char| !is_han(c)).next().unwrap_or_default();
        let repeats_it = |sum: &Sum| opening(sum).ends_with('薪') && opening(sum) == opening(first);
        let tiers = others.iter().filter(|sum| completes_it(sum) || repeats_it(sum) || self.is_tier(text, sum));
        let mut salary = span(std::iter::once(first).chain(tiers).map(|sum| sum.salary))?;
        salary.months = salary.months.or_else(|| months(text));
        if others.is_empty() && salary.period.is_none() && !has_other_period(text) {
            // `月薪（含绩效）8000`, `Hourly, $25`
            let named = self.periods.find(&text[..first.range.start]).next();
            salary.period =
                named.filter(|period| text[..period.range.start].trim().is_empty()).map(|period| period.value);
        }
        Some(salary)
    }

    fn sums(&self, text: &str, label_unit: Option<Unit>) -> Vec<Sum> {
        Scanner { text, periods: &self.periods, label_unit }.sums()
    }

    /// Pay for another degree, rank or city.
    fn is_tier(&self, text: &str, sum: &Sum) -> bool {
        let rank = pattern!(
            "[初中高]级|资深|专家|教授|讲师|[类档]|[DLPT][0-9]|(?i-u:junior|\\bmid|senior|staff|principal|level|band|grade|tier|zone)"
        );
        let lead = lead(text, sum);
        self.degrees.occurs_in(lead) || rank.is_match(lead) || !self.find_places(lead).is_empty()
    }

    fn is_lump_sum(&self, text: &str, sum: &Sum) -> bool {
        let (lead, tail) = (lead(text, sum), after(text, sum.range.end, 20).split(is_break).next().unwrap_or_default());
        let named_before = self.lump_sums.find(lead).last().is_some_and(|word| {
            let between = &lead[word.range.end..];
            // An intern's 补贴 by the day or the month is the pay.
            let is_stipend = lead[..word.range.start].ends_with("实习");
            let names_pay =
                pattern!("[0-9薪]|(?i-u:salary|base)").is_match(between) || text[sum.range.clone()].contains('薪');
            !is_stipend && !names_pay
        });
        let is_next = |word: Found<()>| {
            ["", "的", "科研", "住房", "signing", "sign-on", "sign on", "in"].contains(&tail[..word.range.start].trim())
        };
        named_before
            || is_a_perk(text, sum)
            || (!tail.starts_with(' ') || tail.is_ascii()) && self.lump_sums.find(tail).next().is_some_and(is_next)
    }
}

/// Money for one purpose is not the pay, even by the month.
fn is_a_perk(text: &str, sum: &Sum) -> bool {
    const CHINESE: &str =
        "(?:[全满]勤|工龄)[奖金]*|(?:餐|饭|话|车|房|油|交通|住房|租房|通讯|夜班|高温)费?(?:[补津][贴助]?)";
    const ENGLISH: &str = "(?i-u:(?:car|travel|meal|housing|phone|internet|gym|wellness|wellbeing|learning|training|\
                           development|equipment|office|welcome|joining|referral|retention) \
                           (?:allowance|stipend|budget|bonus))";
    const FOR_COSTS: &str = "(?: (?:co-?working|space|wfh|monthly|limit|on|for|work|related)){1,5} (?:budget|expenses)";
    let is_named_before =
        pattern!("(?:", CHINESE, "|", ENGLISH, ")(?: of|每[月天])?[ :：]*$").is_match(lead(text, sum));
    let is_named_after = pattern!(
        "^(?:的(?:",
        CHINESE,
        ")| (?:annual |home )?",
        ENGLISH,
        "| for (?:training|learning)|",
        FOR_COSTS,
        ")"
    );
    is_named_before || is_named_after.is_match(after(text, sum.range.end, 50))
}

fn found(sum: Sum) -> Found<Salary> {
    Found { range: sum.range, value: sum.salary }
}

fn is_break(c: char) -> bool {
    "，,。；;\n|、+＋".contains(c)
}

/// The words of its clause that come before a sum.
fn lead<'a>(text: &'a str, sum: &Sum) -> &'a str {
    before(text, sum.range.start, 24).rsplit(is_break).next().unwrap_or_default()
}

fn is_money(sum: &Sum) -> bool {
    sum.has_unit || sum.salary.has_currency_or_sign()
}

fn is_a_year(sum: &Sum) -> bool {
    [sum.salary.min, sum.salary.max]
        .into_iter()
        .flatten()
        .all(|end| (1950.0..2100.0).contains(&end) && end % 50.0 != 0.0)
}

fn follows_pay_word(text: &str, sum: &Sum) -> bool {
    let pay_word = pattern!(
        "薪|工资|待遇|报酬|收入|給与|lương|เงินเดือน|(?i-u:salary|\\bpay|compensation|remuneration|income|stipend|wage|\\brate|\\bctc|gaji|gehalt)"
    );
    // A label may have its line to itself.
    let line = before(text, sum.range.start, 24).trim_end().rsplit(is_break).next().unwrap_or_default();
    pay_word.is_match(line)
}

/// A bare number needs a period or a word for pay beside it, or the look of a range of wages.
fn could_be_pay(text: &str, sum: &Sum) -> bool {
    let Salary { min, max, period, months, .. } = sum.salary;
    let most = max.or(min).unwrap_or_default();
    let is_round_range = min.zip(max).is_some_and(|(min, max)| {
        min >= 500.0 && min < max && max <= min * 5.0 && min % 50.0 == 0.0 && max % 50.0 == 0.0
    });
    let is_bare_pay = match period {
        Some(period) => most >= if period == super::SalaryPeriod::Hour { 7.0 } else { 50.0 },
        None if has_other_period(&text[sum.range.clone()]) => most >= 50.0,
        None => is_round_range || (most >= 100.0 && (months.is_some() || follows_pay_word(text, sum))),
    };
    let is_funding = most >= 3e6 && text[sum.range.clone()].contains(['$', '€', '£']);
    if is_money(sum) { !is_funding } else { is_bare_pay && !is_a_year(sum) }
}

/// `15-25K·14薪` fills whole sheets, and needs none of the searching that other spellings do.
fn plain_range(text: &str) -> Option<Salary> {
    let (range, months) = match text.split_once('·') {
        Some((range, months)) => {
            (range, Some(months.strip_suffix('薪')?.parse().ok().filter(|months| (12..=24).contains(months))?))
        }
        None => (text, None),
    };
    let (low, high) = range.strip_suffix(['k', 'K'])?.split_once('-')?;
    let thousands = |figure: &str| Some(f64::from(figure.parse::<u8>().ok()?) * 1e3);
    let (min, max) = (thousands(low.trim_end_matches(['k', 'K']))?, thousands(high)?);
    (min < max).then_some(Salary { min: Some(min), max: Some(max), months, ..Salary::default() })
}

/// The whole span of several tiers. Those in another currency, period or order of size than the first are left out.
pub fn span(tiers: impl IntoIterator<Item = Salary>) -> Option<Salary> {
    tiers.into_iter().reduce(|whole, tier| {
        let size = |salary: Salary| salary.min.or(salary.max).unwrap_or_default();
        let is_alike = whole.mark().zip(tier.mark()).is_none_or(|(whole, tier)| whole.agrees_with(tier))
            && whole.period.zip(tier.period).is_none_or(|(whole, tier)| whole == tier)
            && (0.1..=10.0).contains(&(size(tier) / size(whole)));
        if !is_alike {
            return whole;
        }
        let widened = Salary {
            min: whole.min.into_iter().chain(tier.min).reduce(f64::min),
            max: tier.max.map(|max| whole.max.map_or(max, |other| other.max(max))),
            period: whole.period.or(tier.period),
            months: whole.months.or(tier.months),
            ..whole
        };
        widened.with_mark(whole.mark().into_iter().chain(tier.mark()).reduce(Mark::or_clearer))
    })
}

/// Whether a text that was `read` so holds a range from high to low: `30-20K`, but not `8千-1.2万` or `20K-14薪`.
pub fn is_backwards(text: &str, read: Option<Salary>) -> bool {
    let rises = read.and_then(|it| it.min.zip(it.max)).is_some_and(|(min, max)| min < max && max <= min * 10.0);
    let falls = || {
        let range = pattern!(
            r"^[^0-9]*([0-9][0-9,]*(?:\.[0-9]+)?) ?([kKwW千万])? ?(?:[-~–—至到]|to) ?[$€£¥]?([0-9][0-9,]*(?:\.[0-9]+)?) ?([kKwW千万])?"
        );
        let ends = range.captures(text)?;
        let [first, second] = [1, 3].map(|end| ends[end].replace(',', "").parse::<f64>().ok());
        // Otherwise the second number counts something else.
        let is_alike = ends.get(4).is_some() || (ends.get(2).is_none() && second? * 10.0 >= first?);
        Some(is_alike && first? > second?)
    };
    !rises && falls() == Some(true)
}

/// Whether a header speaks of the currency: `Salary ($)`, `CTC (LPA)`.
pub(super) fn marks_currency(header: &str) -> bool {
    Mark::in_label(header).or_else(|| Unit::in_label(header)?.implies).is_some()
}

pub(super) fn months(text: &str) -> Option<u32> {
    let found = pattern!("(1[2-9]|2[0-4]) ?薪|[*xX×] ?(1[2-9]|2[0-4])(?:$|[^0-9])").captures(text)?;
    found.get(1).or(found.get(2))?.as_str().parse().ok()
}

/// Whether pay is by something that a record has no period for, so that its size says nothing.
pub fn has_other_period(text: &str) -> bool {
    pattern!("课时|", OTHER_PERIOD).is_match(text)
}
