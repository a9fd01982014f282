use proptest::prelude::*;

use crate::job::tests::{WORDS, check_with, cleaner, seeded};
use crate::job::{Evidence, Field, Record, SalaryPeriod, Setting};
use crate::lang::Lang;

fn fill(record: &mut Record, field: Field, text: &str) {
    cleaner().fill(record, field, text, Evidence::quote(text));
}

fn shown(record: &Record) -> String {
    let parts = [Field::SalaryMin, Field::SalaryMax, Field::SalaryCurrency, Field::SalaryPeriod, Field::SalaryMonths];
    parts.map(|part| record.show(part, Lang::En).unwrap_or("-".into())).join(" ")
}

/// Each case is `pay @ place`, of a job with this title.
fn check(title: &str, cases: &str) {
    check_with(cases, |case| {
        let (pay, place) = case.split_once('@').unwrap_or((case, ""));
        let mut record = Record { titles: vec![title.into()], ..Record::default() };
        fill(&mut record, Field::Locations, place);
        fill(&mut record, Field::SalaryText, pay);
        cleaner().finish(&mut record);
        shown(&record)
    });
}

#[test]
fn chinese_pay_is_read_in_every_usual_spelling() {
    check(
        "工程师",
        "15-25K·14薪 => 15000 25000 CNY month 14
        15-25 => 15000 25000 CNY month -
        年薪20-30 => 200000 300000 CNY year -
        25元 => 25 25 CNY - -
        日均180~240元 => 180 240 CNY day -
        每小时18刀 @ 多伦多 => 18 18 CAD hour -
        $NZ52,000 per year => 52000 52000 NZD year -
        Upto 45M gross @ Hanoi => - 45000000 VND month -
        15~25K, 14薪 => 15000 25000 CNY month 14
        20k-40k*16 => 20000 40000 CNY month 16
        20Kx14 => 20000 20000 CNY month 14
        8千-1.6万 => 8000 16000 CNY month -
        8000-1.2万 => 8000 12000 CNY month -
        月薪八千到一万五 => 8000 15000 CNY month -
        月薪2.2w - 3.5w => 22000 35000 CNY month -
        ３０－４０万／年 => 300000 400000 CNY year -
        本科综合年薪14w起 => 140000 - CNY year -
        20万年薪 => 200000 200000 CNY year -
        150-200元/天 => 150 200 CNY day -
        200/天 => 200 200 CNY day -
        6000元 每周双休 => 6000 6000 CNY month -
        5000+元/月 => 5000 - CNY month -
        1000元/次 => 1000 1000 CNY - -
        2万/学期 => 20000 20000 CNY - -
        180元/10小时 => 180 180 CNY - -
        4200一5500元 => 4200 5500 CNY month -
        4万2,000元至4万8000元/月 => 42000 48000 CNY month -
        D1：10-13K；D2：13-17K => 10000 17000 CNY month -
        a minimum of $65,000 and a maximum of $80,000 @ Boston => 65000 80000 USD year -
        N150,000 monthly @ Lagos => 150000 150000 NGN month -
        9-1.4万 => 9000 14000 CNY month -
        £24,000 rising to £27,500 @ Leeds => 24000 27500 GBP year -
        $2,100 per fortnight @ Sydney => 2100 2100 AUD - -
        1.5千以下 => - 1500 CNY month -
        3000-5000U/月 => 3000 5000 USDT month -
        25000-99999999 => 25000 - CNY month -
        0-1 => - - - - -
        面议 => - - - - -",
    );
}

#[test]
fn pay_abroad_is_read_in_its_local_spelling() {
    check(
        "Engineer",
        "Up to £60,000 per annum => - 60000 GBP year -
        £12.88ph => 12.88 12.88 GBP hour -
        45.000 - 55.000 € => 45000 55000 EUR year -
        15,50 €/Std. => 15.5 15.5 EUR hour -
        $90,000 - $120,000 CAD => 90000 120000 CAD year -
        US$45/hr - US$60/hr => 45 60 USD hour -
        AUD $2,000/month => 2000 2000 AUD month -
        between $148,200 and $239,800 @ Austin, TX => 148200 239800 USD year -
        $50-60,000 @ Boston => 50000 60000 USD year -
        $110k - $120k p.a. + super @ Perth WA => 110000 120000 AUD year -
        $32.50 - $38 p/h @ Auckland => 32.5 38 NZD hour -
        $800 + super per day @ Sydney => 800 800 AUD day -
        c$200K package @ Melbourne => 200000 200000 AUD year -
        $30 - $35 @ Brisbane => 30 35 AUD hour -
        RM3,000 – RM4,500 => 3000 4500 MYR month -
        Rp 5.000.000 – Rp 7.500.000 per month => 5000000 7500000 IDR month -
        5,5 - 7 juta/bulan => 5500000 7000000 IDR month -
        15-20 triệu/tháng => 15000000 20000000 VND month -
        ฿25,000 - ฿35,000 => 25000 35000 THB month -
        Php 25,000 to 30,000 monthly => 25000 30000 PHP month -
        P18,000 => 18000 18000 PHP month -
        ₹ 7,000 - 1,00,001 /month => 7000 100001 INR month -
        Rs. 15,000/- per month @ Pune => 15000 15000 INR month -
        3-6 LPA => 300000 600000 INR year -
        ₹5L - ₹15L /year => 500000 1500000 INR year -
        年収500万円〜800万円 => 5000000 8000000 JPY year -
        Annual salary of up to €70k => - 70000 EUR year -
        £45,000 HR Advisor, paid weekly => 45000 45000 GBP year -
        S$3,000 per fortnight => 3000 3000 SGD - -",
    );
}

#[test]
fn the_place_settles_a_shared_sign_and_never_overrides_a_stated_currency() {
    check(
        "Engineer",
        "$35,000 - $45,000 @ Hong Kong => 35000 45000 HKD month -
        $120,000 @ Sydney, Australia => 120000 120000 AUD year -
        $120,000 @ Berlin => 120000 120000 USD year -
        US$120,000 @ Sydney => 120000 120000 USD year -
        ¥6,000,000 @ Tokyo => 6000000 6000000 JPY year -
        Rs 80,000 @ Lahore => 80000 80000 PKR month -
        60-80k @ London => 60000 80000 GBP year -
        $120,000 @ Toronto; New York => 120000 120000 - year -
        $170-225K + equity @ Remote => 170000 225000 - year -
        $5k - $7k p.m. @ Kuala Lumpur => 5000 7000 MYR month -
        $1,200 a month @ Manila => 1200 1200 USD month -
        $38 an hour @ Dandenong => 38 38 AUD hour -
        $150,000 plus super => 150000 150000 AUD year -
        $25.98 => 25.98 25.98 - - -",
    );
    check(
        "工程师",
        "30-45K @ 香港 => 30000 45000 HKD month -
        30-45K @ 深圳、香港 => 30000 45000 CNY month -
        月薪40,000元 @ 台北 => 40000 40000 TWD month -
        2-3万 @ 东京 => 20000 30000 - - -
        $3000/月 @ 上海 => 3000 3000 USD month -
        8万加币/年 @ 北京 => 80000 80000 CAD year -
        3万-6万泰铢 => 30000 60000 THB month -",
    );
}

#[test]
fn an_inferred_currency_follows_a_corrected_place() {
    let mut record = Record::default();
    fill(&mut record, Field::SalaryText, "$90,000");
    for (place, currency) in [("Sydney", "AUD"), ("Toronto", "CAD")] {
        record.locations = vec![place.into()];
        cleaner().finish(&mut record);
        assert_eq!(record.salary_currency.as_deref(), Some(currency));
    }
    fill(&mut record, Field::SalaryCurrency, "美元");
    cleaner().finish(&mut record);
    assert_eq!(record.salary_currency.as_deref(), Some("USD"));
}

#[test]
fn with_no_known_place_the_site_or_the_description_settles_a_sign() {
    for (field, text, currency) in [
        (Field::ApplyUrl, "https://example.co.nz/jobs/1", Some("NZD")),
        (Field::ContactEmail, "hr@example.com.sg", Some("SGD")),
        (Field::Description, "A short walk from the centre of Sydney.", Some("AUD")),
        (Field::Description, "We have offices in Sydney and Toronto.", None),
        (Field::ApplyUrl, "https://example.co/jobs/1", None),
    ] {
        let mut record = Record { locations: vec!["Smallville".into()], ..Record::default() };
        fill(&mut record, Field::SalaryText, "$30 an hour");
        fill(&mut record, field, text);
        cleaner().finish(&mut record);
        assert_eq!(record.salary_currency.as_deref(), currency, "{text}");
    }
}

#[test]
fn local_customs_in_the_source_settle_a_sign_until_a_place_does() {
    for (place, source, currency) in [
        ("Smallville", "You get 12% superannuation and a van.", Some("AUD")),
        ("Newcastle", "Acme Pty Ltd offers salary packaging.", Some("AUD")),
        ("Smallville", "Near the MRT. Singaporeans only.", Some("SGD")),
        ("Smallville", "KiwiSaver or CPF, by where you live.", None),
        ("Auckland", "Acme Pty Ltd is Australian.", Some("NZD")),
    ] {
        let mut record = Record { locations: vec![place.into()], ..Record::default() };
        fill(&mut record, Field::SalaryText, "$30 an hour");
        cleaner().note_currency_clues(&mut record, source);
        for _ in 0..3 {
            cleaner().finish(&mut record);
            assert_eq!(record.salary_currency.as_deref(), currency, "{source}");
        }
        record.locations = vec!["Toronto".into()];
        cleaner().finish(&mut record);
        assert_eq!(record.salary_currency.as_deref(), Some("CAD"));
    }
}

#[test]
fn only_tiers_widen_a_range() {
    check(
        "工程师",
        "本科年薪10-25W，硕士年薪10-30W，博士年薪35-50W => 100000 500000 CNY year -
        最低5000，最高8000 => 5000 8000 CNY month -
        年薪30万，安家费50万 => 300000 300000 CNY year -
        22元/小时，综合4500-6000 => 22 22 CNY hour -
        260一天，综合工资7000-8000 => 260 260 CNY day -
        试用期4000，转正5000-6000 => 5000 6000 CNY month -
        15K-3年经验 => 15000 15000 CNY month -
        US$130k-160k + 401k => 130000 160000 USD year -
        US$130k - 401k match => 130000 130000 USD year -
        US$90k-110k | $150k+ Jobs => 90000 110000 USD year -
        US$90,000/year in the cheapest cities up to US$140,000 => 90000 140000 USD year -
        US$90,000/year with commission up to US$140,000 => 90000 90000 USD year -
        €25/hr - 4000 => 25 25 EUR hour -",
    );
}

#[test]
fn a_header_gives_what_a_cell_leaves_out() {
    let cases = "
        年薪（万元）: 18-25 => 180000 250000 CNY year -
        CTC (LPA): 4-6 => 400000 600000 INR year -
        Monthly salary (SGD): $4,000 => 4000 4000 SGD month -
        Salary ($): 90000 => 90000 90000 USD year -";
    check_with(cases, |case| {
        let (label, text) = case.split_once(": ").unwrap();
        let mut record = Record { locations: vec!["Berlin".into()], ..Record::default() };
        let setting = Setting { label, ..Setting::default() };
        cleaner().fill_in(setting, &mut record, Field::SalaryText, text, Evidence::quote(text));
        cleaner().finish(&mut record);
        shown(&record)
    });
}

#[test]
fn a_sum_in_running_text_comes_with_its_terms() {
    let cases = "
        2026届，3-5年经验，招10人，电话010-55550100，9:00-18:00，2024-2026 =>
        综合月薪：8000-12000元·13薪，安家费20万 => 月薪：8000-12000元·13薪; 20万
        招聘PHP 15-25K 年终奖丰厚 => 15-25K
        月薪5千-7千+年终奖金 => 月薪5千-7千
        Our library has 12k+ stars and 30k downloads =>
        A $5k bonus; we raised $20M. Pay is between $90k and $120k per year, plus 401(k). => $5k; between $90k and $120k per year
        5 days a week: RM2,500 RM3,000 => RM2,500; RM3,000
        Hourly rate: from $28.50 + super, 38 hours => Hourly rate: from $28.50 + super";
    check_with(cases, |text| {
        WORDS.find_salaries(text).into_iter().map(|pay| &text[pay.range]).collect::<Vec<_>>().join("; ")
    });
}

#[test]
fn lump_sums_and_audiences_are_not_evident_pay() {
    let text = "用户超5000万，融资2000万元。薪资15-25K·14薪，安家费20-30万";
    let found: Vec<_> = WORDS.find_evident_salaries(text).into_iter().map(|pay| &text[pay.range]).collect();
    assert_eq!(found, ["15-25K·14薪"]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_range_reads_the_same_in_every_unit(low in 2..90_u32, more in 1..90_u32) {
        let high = low + more;
        let tenths = |figure: u32| f64::from(figure) / 10.0;
        for text in [format!("{low}-{high}K"), format!("{low},000 ~ {high},000"), format!("{low}千至{}万", tenths(high))] {
            let pay = WORDS.parse_salary(&text).unwrap();
            prop_assert_eq!((pay.min, pay.max), (Some(f64::from(low * 1000)), Some(f64::from(high * 1000))));
        }
    }

    #[test]
    fn a_sum_is_found_whole_in_any_sentence(
        (sign, code) in prop::sample::select(vec![("RM", "MYR"), ("HK$", "HKD"), ("฿", "THB"), ("SGD ", "SGD"), ("€", "EUR")]),
        (per, period) in prop::sample::select(vec![(" p.a.", SalaryPeriod::Year), ("/月", SalaryPeriod::Month), (" a week", SalaryPeriod::Week)]),
        low in 10..90_u32,
        more in 1..90_u32,
        joiner in "-| – | to |~",
        lead in "|Salary: |3 openings, |薪资|2026\n",
        tail in "| \\+ 401k|, 5 days a week|，13人| \\+ bonus|\n2 years",
    ) {
        let sum = format!("{sign}{low},000{joiner}{sign}{},000{per}", low + more);
        let found = WORDS.find_salaries(&format!("{lead}{sum}{tail}"));
        prop_assert_eq!(found.iter().map(|it| it.range.clone()).collect::<Vec<_>>(), vec![lead.len()..lead.len() + sum.len(); 1]);
        let pay = found[0].value;
        prop_assert_eq!((pay.min, pay.max), (Some(f64::from(low * 1000)), Some(f64::from((low + more) * 1000))));
        prop_assert_eq!((pay.currency, pay.period), (Some(code), Some(period)));
    }

    #[test]
    fn sums_are_in_order_and_never_upside_down(
        text in "([0-9]{1,5}|,000|[-/.,+ ()$€k万元一五]|RM|USD|月薪|/月|以上|up to |per hour|14薪|\\PC){0,14}",
    ) {
        let found = WORDS.find_salaries(&text);
        prop_assert!(found.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
        for pay in found {
            prop_assert!(text.get(pay.range).is_some());
            prop_assert!(pay.value.min.zip(pay.value.max).is_none_or(|(min, max)| min <= max));
        }
    }
}
