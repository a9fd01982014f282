//! The normalisers, through the door that every source uses.

use std::sync::LazyLock;

use jiff::civil::date;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::lang::Lang;

pub(super) static WORDS: LazyLock<Dictionaries> = LazyLock::new(Dictionaries::default);

/// On a Wednesday.
pub(super) fn cleaner() -> Cleaner<'static> {
    Cleaner { dictionaries: &WORDS, today: date(2025, 12, 17) }
}

pub(super) fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() }
}

fn cleaned(field: Field, text: &str) -> Record {
    let mut record = Record::default();
    cleaner().fill(&mut record, field, text, Evidence::quote(text));
    record
}

/// Each line is `text => value`, the value as English readers see it.
fn check(field: Field, cases: &str) {
    check_with(cases, |text| cleaned(field, text).show(field, Lang::En).unwrap_or_default());
}

pub(super) fn check_with(cases: &str, read: impl Fn(&str) -> String) {
    let cases = cases.lines().filter_map(|line| line.split_once("=>")).map(|(text, want)| (text.trim(), want.trim()));
    let misses: Vec<_> =
        cases.map(|(text, want)| (text, read(text), want)).filter(|(_, got, want)| got != want).collect();
    assert!(misses.is_empty(), "(text, got, want): {misses:#?}");
}

#[test]
fn deadlines_are_resolved_against_the_day_of_sending() {
    check(
        Field::Deadline,
        "2026/1/15 => 2026-01-15
        2026.01.15 23:59 => 2026-01-15
        2026-01-15T08:00:00Z => 2026-01-15
        20260115 => 2026-01-15
        46037 => 2026-01-15
        1月15日 => 2026-01-15
        一月十五日 => 2026-01-15
        民國115年1月20日 => 2026-01-20
        元月6日 => 2026-01-06
        即日起至1.6 => 2026-01-06
        July, 30/2026 => 2026-07-30
        1.15 => 2026-01-15
        11月30日 => 2025-11-30
        次年1月31日 => 2026-01-31
        2026年2月底 => 2026-02-28
        下周五 => 2025-12-26
        12月19日（周五）17:00 => 2025-12-19
        2024年12月1日至1月5日 => 2025-01-05
        12月20日-28日 => 2025-12-28
        Jan 15th, 2026 => 2026-01-15
        15 th of January 2026 => 2026-01-15
        15-Jan-26 => 2026-01-15
        15/01/2026 => 2026-01-15
        1/15/26 => 2026-01-15
        05.01.2026 => 2026-01-05
        12月1日起，招满为止 =>
        2026年2月30日 =>
        2026年6月 =>
        尽快投递 =>",
    );
    check(Field::PostedOn, "Dec 20 => 2024-12-20\n3天前 => 2025-12-14\n2d => 2025-12-15\n11-03发布 => 2025-11-03");
}

#[test]
fn a_day_and_month_that_could_be_swapped_get_a_warning() {
    assert_eq!(cleaned(Field::Deadline, "03/04/2026").warnings.len(), 1);
    assert_eq!(cleaned(Field::Deadline, "04/04/2026").warnings, []);
}

#[test]
fn places_come_one_each() {
    check(
        Field::Locations,
        "上海·浦东新区 => 上海
        上海南京深圳 => 上海; 南京; 深圳
        青岛市上海市,合肥市, => 青岛; 上海; 合肥
        广东省深圳市南山区 => 深圳
        北京市朝阳区 => 北京
        上海市黄浦区南京东路 => 上海
        江苏省苏州市昆山市 => 苏州
        广东、上海 => 广东; 上海
        全国多地,海外 => 全国; 海外
        ⻓沙/⼴州 => 长沙; 广州
        鼓楼区 => 鼓楼区
        中国上海 => 上海
        广州中山 => 广州; 中山
        吉林省吉林市 => 吉林
        上海市四川北路 => 上海
        美国加州旧金山 => 旧金山
        San Francisco, CA => San Francisco, CA
        Toronto, ON, Canada; SF => Toronto, ON, Canada; SF
        Thane, Navi Mumbai, Mumbai => Thane; Navi Mumbai; Mumbai
        Austin, TX, Denver, CO => Austin, TX; Denver, CO
        Melbourne  Sydney => Melbourne; Sydney
        New  York => New York
        Maadi, Cairo, Egypt => Maadi, Cairo, Egypt
        Maadi, Cairo => Maadi, Cairo
        Full-time, Cairo => Cairo
        Hybrid remote in Leeds => Leeds
        Diss, Norfolk => Diss, Norfolk
        Zomba, Malawi => Zomba, Malawi
        Lyon, Rhône, France => Lyon, Rhône, France
        China, Shanghai => China, Shanghai
        UK, Berlin, Amsterdam => UK; Berlin; Amsterdam
        Singapore, Tokyo => Singapore; Tokyo
        Edinburgh, Scotland. => Edinburgh, Scotland
        Washington, D.C. => Washington, D.C.
        London (ON) => London (ON)
        London, Paris, France => London; Paris, France
        Remote in USA => USA
        Remote, US$12–16 an hour =>
        These are remote positions =>
        Berlin (Hybrid) => Berlin
        Work from home =>",
    );
    assert_eq!(cleaned(Field::Locations, "远程").workplace, Some(Workplace::Remote));
}

#[test]
fn a_location_is_traced_to_its_country_and_currency() {
    let cases = "
        深圳南山区 => Nanshan, Shenzhen, Guangdong, China: CNY
        昆山 => Kunshan, Suzhou, Jiangsu, China: CNY
        Suzhou, Anhui => Suzhou, Anhui, China: CNY
        Kwun Tong, Hong Kong, China => Kwun Tong, Hong Kong, China: HKD
        臺北市 => Taipei, Taiwan, China: TWD
        Cambridge => Cambridge, England, United Kingdom: GBP
        Cambridge, MA => Cambridge, Massachusetts, United States: USD
        London (ON) => London, Ontario, Canada: CAD
        Perth WA 6000 => Perth, Western Australia, Australia: AUD
        Paris, TX => Texas, United States: USD
        Fargo, ND => North Dakota, United States: USD
        Toronto, CA => Toronto, Ontario, Canada: CAD
        Chennai, TN, IN => Chennai, Tamil Nadu, India: INR
        Hyderabad, Pakistan => Hyderabad, Sindh, Pakistan: PKR
        Reading => Reading, England, United Kingdom: GBP
        singapore => Singapore, Republic of Singapore: SGD
        海外 => Overseas: -
        Atlantis =>";
    check_with(cases, |text| {
        let Some(place) = WORDS.locate(text) else { return String::new() };
        let lineage: Vec<_> = place.lineage().map(|place| place.name(Lang::En)).collect();
        format!("{}: {}", lineage.join(", "), place.currency().unwrap_or("-"))
    });
}

#[test]
fn a_place_is_the_same_in_both_languages() {
    let place = |name| WORDS.place(name).unwrap();
    assert_eq!(place("上海"), place("shanghai"));
    assert_eq!(place("Bangalore").name(Lang::Zh), "班加罗尔");
    assert!(place("广东").contains(place("Shenzhen")) && !place("深圳").contains(place("广东")));
}

#[test]
fn a_name_that_is_also_a_word_is_doubted_until_its_neighbours_confirm_it() {
    let cases = "
        阿里招聘，朝阳行业，地点杭州 => 阿里? 朝阳? 杭州
        佛山、中山 => 佛山 中山
        中山市 => 中山
        南京路 => 南京?
        Mobile Engineer in Reading, UK => Mobile? Reading UK
        Join us in IT or HR, reading logs IN Austin, TX => Austin TX";
    check_with(cases, |text| {
        let shown = |found: Found<gazetteer::Mention>| {
            text[found.range].to_owned() + if found.value.is_ambiguous { "?" } else { "" }
        };
        WORDS.places_in(text).into_iter().map(shown).collect::<Vec<_>>().join(" ")
    });
}

#[test]
fn an_operator_adds_places_to_those_that_are_known() {
    let ours =
        "[provinces]\n'新疆' = ['霍尔果斯|Khorgos']\n[[country]]\nnames = 'Fiji'\ncurrency = 'FJD'\nplaces = ['Suva']";
    let words = Dictionaries::with_extensions(&[("ours.toml".into(), ours.into())]).unwrap();
    assert_eq!(["Khorgos", "Suva"].map(|name| words.place(name).unwrap().currency()), [Some("CNY"), Some("FJD")]);
}

#[test]
fn titles_are_split_only_between_positions() {
    check(
        Field::Titles,
        "C++、C#,.NET开发，UI/UX => C++; C#; .NET开发; UI/UX
        硬件研发岗(机械、电气),系统研发岗 => 硬件研发岗(机械、电气); 系统研发岗
        Senior Engineer, Payments 🛂 => Senior Engineer, Payments
        规划类 智慧类 => 规划类; 智慧类
        1.算法工程师；2.3D 设计师等 => 算法工程师; 2.3D 设计师",
    );
}

#[test]
fn a_company_loses_its_decoration() {
    check(
        Field::Company,
        "🔥【星河科技】2026届校招 => 星河科技
        **Northwind** => Northwind
        Northwind  Actively hiring => Northwind
        星河（上海星河科技有限公司） => 上海星河科技有限公司
        星河科技（上海）有限公司 => 星河科技（上海）有限公司
        星河 ✅×4 => 星河
        4399游戏 => 4399游戏",
    );
}

#[test]
fn classes_rounds_and_degrees_are_normalised() {
    check(
        Field::GraduationYears,
        "25届 => 2025
        24-26届 => 2024; 2025; 2026
        2025和2026年毕业生 => 2025; 2026
        2026,2027,2028届 => 2026; 2027; 2028
        2025年9月-2026年8月 => 2026
        35岁以下 =>",
    );
    check(Field::RecruitmentTypes, "实习, 秋招专场 => Internship; Autumn round\n春招（提前批） => Early spring round");
    check(
        Field::Education,
        "本科, 硕士, 博士 => Bachelor\n博士研究生 => Doctorate\n本科，专业不限 => Bachelor\n不限 => Any",
    );
    assert_eq!(cleaned(Field::RecruitmentTypes, "2027校园招聘").graduation_years, [2027]);
    check(Field::Majors, "本科及以上学历，会计、审计相关专业 => 会计; 审计");
    check(Field::Headcount, "招3人 => 3\n两名 => 2\n2.0 => 2\n若干 =>");
}

#[test]
fn a_round_implies_its_class() {
    for (round, today, year) in
        [("秋招", date(2025, 9, 1), 2026), ("秋招", date(2026, 2, 1), 2026), ("春招", date(2026, 3, 1), 2026)]
    {
        let mut record = cleaned(Field::RecruitmentTypes, round);
        Cleaner { today, ..cleaner() }.finish(&mut record);
        assert_eq!(record.graduation_years, [year]);
        assert_eq!(record.evidence[&Field::GraduationYears], Evidence::Inferred { text: round.into() });
    }
}

#[test]
fn ways_to_apply_are_restored_and_never_guessed() {
    check(
        Field::ApplyUrl,
        "jobs.example.com/a?b=1。 => https://jobs.example.com/a?b=1
        [投递](https://example.com/a_(b)) => https://example.com/a_(b)
        https://example.com/s?city=北京&p=2 => https://example.com/s?city=北京&p=2
        https://example.com/s?team=a|b => https://example.com/s?team=a|b
        https://example.com/a|https://example.com/b => https://example.com/a
        https://example.com/jo... =>
        hr#example.com =>
        javascript:alert(1) =>
        投递 =>",
    );
    check(Field::ContactEmail, "hr#example.com => hr@example.com\n邮箱：a.b[at]example[dot]com => a.b@example.com");
    check(Field::ContactPhone, "王老师 0571-55550101 => 0571-55550101");
    check(Field::ReferralCode, "内推码：NTAb3x9 => NTAb3x9\n见公告 =>");
}

#[test]
fn whatever_a_record_shows_reads_back() {
    for &field in Field::ALL {
        let mut values = vec![serde_json::from_str::<Value>(field.spec().example).unwrap()];
        match field.spec().kind {
            Kind::Choice(all) => values.extend(all.iter().map(|one| json!(one.name))),
            Kind::ChoiceList(all) => values.push(all.iter().map(|one| one.name).collect()),
            _ => {}
        }
        for value in values {
            let record: Record = serde_json::from_value(json!({ field.name(): value })).unwrap();
            let shown = [Lang::En, Lang::Zh].map(|lang| record.show(field, lang).unwrap());
            for text in shown.iter().map(String::as_str).chain(value.as_str()) {
                assert_eq!(cleaned(field, text).get(field), value, "{text}");
            }
        }
    }
}

#[test]
fn every_synonym_names_its_own_field() {
    for &field in Field::ALL {
        let spec = field.spec();
        for name in spec.synonyms.split('|').chain([spec.name, spec.en, spec.zh]) {
            assert_eq!(WORDS.field_named(name), Some(field), "{name}");
        }
    }
}

#[test]
fn an_operator_extends_the_lists_and_is_told_of_mistakes() {
    let file = |content: &str| Dictionaries::with_extensions(&[("ours.toml".into(), content.into())]);
    let words =
        file("places = ['霍尔果斯']\n[headers]\ntitles = ['坑位']\n[company_type]\nprivate = ['大厂']").unwrap();
    assert_eq!(words.field_named("坑位："), Some(Field::Titles));
    assert_eq!(words.company_types.first("互联网大厂"), Some(CompanyType::Private));
    assert_eq!(words.split_places("霍尔果斯上海"), ["霍尔果斯", "上海"]);
    let error = format!("{:#}", file("[headers]\ntitel = []").unwrap_err());
    assert!(error.contains("ours.toml") && error.contains("titel"), "{error}");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_text_breaks_a_normaliser(text in "([0-9]{1,5}|[-/.,:：;、 ()（）$@#kw\n]|[年月日万千届薪起至周五下]|上海|广东|http://|a\\.cn|May|\\PC){0,16}") {
        for &field in Field::ALL {
            let mut record = Record::default();
            if !cleaner().fill(&mut record, field, &text, Evidence::quote("")) {
                prop_assert_eq!(&record, &Record::default());
            }
            cleaner().finish(&mut record);
            let once = record.clone();
            cleaner().finish(&mut record);
            prop_assert_eq!(once, record);
        }
        let folded = text::fold(&text);
        prop_assert_eq!(text::fold(&folded), &*folded);
    }

    #[test]
    fn a_date_reads_the_same_in_every_spelling(year in 2001..2060_i16, month in 1..=12_i8, day in 1..=28_i8) {
        let day = date(year, month, day);
        for format in ["%Y-%m-%d", "%Y/%-m/%-d", "%Y年%-m月%-d日", "%Y%m%d", "%d.%m.%Y", "%b %-d, %Y", "%-d %B %Y"] {
            prop_assert_eq!(cleaned(Field::Deadline, &day.strftime(format).to_string()).deadline, Some(day));
        }
    }
}
