use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::job::Dictionaries;

pub(super) fn cleaner() -> Cleaner<'static> {
    static DICTIONARIES: LazyLock<Dictionaries> = LazyLock::new(Dictionaries::default);
    Cleaner { dictionaries: &DICTIONARIES, today: jiff::civil::date(2026, 9, 10) }
}

/// How a record differs from the fields in `expected`, where null means blank.
fn differences(record: &Record, expected: &Value) -> Vec<String> {
    let record = serde_json::to_value(record).unwrap();
    let fields = expected.as_object().unwrap().iter().filter(|(field, value)| &record[field] != *value);
    fields.map(|(field, value)| format!("{field} is {}, not {value}", record[field])).collect()
}

#[track_caller]
pub(super) fn check(cases: &[(&str, Value)]) {
    let mut faults = Vec::new();
    for (text, expected) in cases {
        let (records, expected) = (extract(text, cleaner()), expected.as_array().unwrap());
        let mut wrong: Vec<_> = records.iter().zip(expected).flat_map(|(got, want)| differences(got, want)).collect();
        if records.len() != expected.len() {
            wrong.push(format!("records for {:?}", records.iter().map(|record| &record.titles).collect::<Vec<_>>()));
        }
        faults.extend((!wrong.is_empty()).then(|| format!("{text}\n  => {}", wrong.join("\n  => "))));
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n\n"));
}

/// What each text of `cases.txt` gives. After a refit, read what has changed.
#[test]
fn the_cases_are_read_as_before() {
    let mut shown = String::new();
    for case in include_str!("cases.txt").split('§').skip(1) {
        let (heading, text) = case.split_once('\n').unwrap();
        shown += &format!("§{heading}\n{text}");
        for record in extract(text, cleaner()) {
            let values = Field::ALL.iter().filter(|field| record.has(**field));
            let values: Vec<_> = values.map(|field| format!("{}={}", field.name(), record.get(*field))).collect();
            shown += &format!("  => {}\n", values.join(" "));
            record.warnings.iter().for_each(|warning| shown += &format!("     ! {}\n", warning.message));
        }
    }
    insta::assert_snapshot!("cases", shown);
}

#[test]
fn a_digest_gives_each_employer_its_own_job() {
    check(&[
        (
            "今日校招汇总 9.10\n1. 华为 2027届 软件开发 深圳 截止10.15 https://career.example.com/1\n\
             2. 比亚迪 2027届 电池研发 西安 截止10.20 https://job.example.com/2",
            json!([{"company": "华为", "titles": ["软件开发"], "locations": ["深圳"], "deadline": "2026-10-15"},
                   {"company": "比亚迪", "titles": ["电池研发"], "apply_url": "https://job.example.com/2"}]),
        ),
        (
            "腾讯IEG招游戏客户端开发，深圳，25-40K\n\n另外网易雷火也在招数值策划，杭州，20-30K",
            json!([{"locations": ["深圳"], "salary_min": 25000}, {"titles": ["数值策划"], "locations": ["杭州"]}]),
        ),
        (
            "中建三局招土建施工员，武汉，8-12K\n\n中建四局招安全员，广州，7-10K\n\n中建八局招造价员，上海，9-13K",
            json!([{"company": "中建三局"}, {"company": "中建四局"}, {"company": "中建八局"}]),
        ),
        (
            "3 new roles from Revolut:\n- Backend Engineer, London, £80-110k\n- Data Scientist, Madrid, €60-80k\n\
             - Product Designer, Lisbon, €50-65k",
            json!([{"company": "Revolut"}, {"company": "Revolut"}, {"company": "Revolut", "salary_min": 50000}]),
        ),
    ]);
}

#[test]
fn no_word_vetoes_a_name() {
    check(&[
        ("成都星河科技招后端工程师", json!([{"company": "成都星河科技", "titles": ["后端工程师"]}])),
        ("星河科技招公司法务，北京，15-25K", json!([{"company": "星河科技", "titles": ["公司法务"]}])),
        (
            "Our client, a fintech in London, is hiring a Senior Data Engineer. £85-100k + equity",
            json!([{"company": null, "locations": ["London"], "salary_max": 100000}]),
        ),
    ]);
}

#[test]
fn what_is_ruled_out_or_replaced_is_not_taken() {
    check(&[
        ("建设银行2027年春季校园招聘\n岗位：客户经理", json!([{"graduation_years": [2027]}])),
        ("星河科技校招（2027届）\n岗位：后端工程师\n不招26届", json!([{"graduation_years": [2027]}])),
        ("星河科技招后端工程师，北京，暂不招收实习生", json!([{"recruitment_types": null}])),
        ("星河科技招后端工程师\n原定12月31日截止，现延长至1月15日", json!([{"deadline": "2027-01-15"}])),
    ]);
}

#[test]
fn a_bonus_and_half_of_a_falling_range_are_not_the_pay() {
    check(&[
        ("Truck Driver\nPerth WA\n$4,000 sign-on bonus", json!([{"salary_min": null}])),
        ("Acme is hiring a Tax Accountant in Sydney\nSalary: $88-72K", json!([{"salary_min": null}])),
        (
            "Storeperson wanted at Acme Pty Ltd\n$34 per hour\nWe pay superannuation weekly.",
            json!([{"salary_min": 34, "salary_currency": "AUD"}]),
        ),
    ]);
}

#[test]
fn the_keeper_of_a_list_is_not_its_employers_contact() {
    let text = "内推汇总，有问题加我微信 keeper_01，我的内推码 KEEP01\n1. 美团 后端开发 北京 https://a.example/1\n\
                2. 携程 产品经理 上海 https://b.example/2\n3. 得物 测试开发 杭州 https://c.example/3";
    let job = json!({"contact_im": null, "referral_code": null});
    check(&[(text, json!([job, job, job]))]);
}

#[test]
fn a_remark_closes_the_job_that_it_names() {
    check(&[(
        "美团招后端开发，北京，25-35K\n携程招产品经理，上海，20-30K\n美团那个已经招满了",
        json!([{"company": "美团", "closed": true}, {"company": "携程", "closed": null}]),
    )]);
}

#[test]
fn what_is_no_opening_never_publishes_by_itself() {
    for text in [
        "有人冒充中国移动招聘客服专员，月薪8000，让加微信 kf88888，是诈骗！",
        "云杉电商招刷单员，日赚300，加微信 sd12345",
        "付费内推字节跳动后端开发，北京，保offer，加微信 nt12345",
        "星河科技招后端工程师，北京，15-25K\n已经截止了，别投了",
        "星河科技招客服专员，北京，6-8K，入职需缴纳服装押金300元，简历发 hr@example.com",
        "Acme is hiring a Data Entry Clerk in Leeds. A registration fee of £40 applies. Write to hr@example.com",
        "Dear Hiring Manager,\nI am writing to apply for the Data Engineer role at Acme in Berlin.\nSincerely",
    ] {
        assert!(extract(text, cleaner()).iter().all(|record| !record.warnings.is_empty()), "{text}");
    }
    let honest = "公司：星河科技\n岗位：客服专员\n地点：北京\n不收取押金，谨防诈骗";
    check(&[(honest, json!([{"warnings": []}]))]);
}

#[test]
fn a_name_from_a_footer_or_a_description_is_never_sure() {
    for text in
        ["# 职位\n销售经理\n工作地点：北京\n版权所有 江城人才网络有限公司", "我们公司招一个招聘专员，base 成都，8-10k"]
    {
        let [record] = &extract(text, cleaner())[..] else { panic!("{text}") };
        assert!(
            record.company.is_none() || record.warnings.iter().any(|it| it.field == Some(Field::Company)),
            "{text}"
        );
    }
}

#[test]
fn a_close_call_is_named_and_its_runners_up_are_offered() {
    let verdicts = vec![
        doubt::Verdict::on(weights::Question::Company, Field::Company, "骑行圈", 0.5, false)
            .offering(vec!["远山单车".into()]),
        doubt::Verdict::on(weights::Question::Pay, Field::SalaryText, "8-10K", 0.99, false),
    ];
    let record = doubt::with_warnings(doubt::Reading { verdicts, ..Default::default() }, Weights::built_in());
    let [warning] = &record.warnings[..] else { panic!("{:?}", record.warnings) };
    assert_eq!(
        (&*warning.message_zh, &warning.alternatives[..]),
        ("公司不确定：骑行圈？", &["远山单车".to_owned()][..])
    );
}

#[test]
fn a_paragraph_that_mail_has_wrapped_reads_as_one() {
    let wrapped = "Northmoor Libraries is looking for a well organised Collections\n\
                   Librarian to join the team in Leeds. The post reports to the Head\n\
                   of Research Services and works with the staff of the city archive.";
    let whole = &wrapped.replace('\n', " ");
    let titles = |text: &str| extract(text, cleaner()).into_iter().map(|record| record.titles).collect::<Vec<_>>();
    assert!(titles(whole)[0][0].ends_with("Collections Librarian"));
    assert_eq!(titles(wrapped), titles(whole));
}

const TALK: &[&str] = &[
    "我们是一个求职服务平台，提供简历修改和模拟面试。招聘岗位发布请写信至 ads@example.com",
    "星河大学2026年公开招聘拟录用人员名单公示\n姓名 岗位\n王五 辅导员\n如有异议请写信至 office@example.com",
    "基本情况\n五年后端工程师，坐标杭州\n简要经历\n星河科技 后端工程师\n技术方向\nGo、Rust\n邮箱 me@example.com",
    "第二个改成上海",
    "有哪些杭州的后端岗？",
    "把没有警告的都发布",
    "下面几张都是字节的",
    "把后端工程师的薪资改成20-30K",
    "帮我找一下北京 20-30K 的产品经理",
    "今年秋招好难，后端都不招人了",
    "请问星河科技还招后端工程师吗",
    "我昨天面了字节的算法工程师，给了30-40k",
    "收到，谢谢",
    "any remote jobs?",
    "is Acme still hiring engineers",
    "publish the backend engineer one",
    "I just got an offer as a data engineer, $120k!",
    "【求职】三年前端开发，本科，坐标杭州，期望 15-20K，邮箱 me@example.com",
    "张三\n求职意向：后端工程师\n教育背景\n江城大学 本科\n工作经历\n星河科技 后端工程师\n工作职责：开发\n邮箱 me@example.com",
    "Location: Berlin\nRemote: yes\nWilling to relocate: no\nTechnologies: Rust\nRésumé/CV: on request\nEmail: me@example.com",
    "江城举办春季招聘会\n记者在现场看到，星河科技招聘算法工程师，月薪2-3万。\n不少学生排队投递简历。",
    "王五，前端开发3年，期望18-22k，邮箱 me@example.com",
    "候选人：王五\n应聘岗位：测试工程师\n期望薪资：15-18K",
    "【面试通知】\n岗位：测试工程师\n地点：杭州\n请带上简历，有问题写信到 hr@example.com",
    "把招聘专员的薪资改成8-10K",
    "27届秋招交流群来了，群里有内推和面经，扫码加入",
];

#[test]
fn talk_resumes_and_adverts_are_not_postings() {
    let mistaken = |text: &&&str| likeness(text) != Likeness::Talk || !extract(text, cleaner()).is_empty();
    assert_eq!(TALK.iter().filter(mistaken).collect::<Vec<_>>(), [""; 0].iter().collect::<Vec<_>>());
}

#[test]
fn postings_are_recognised_even_when_short() {
    let postings = [
        "星河科技招后端工程师，北京，15-25K",
        "星河科技招聘产品经理",
        "Acme is hiring a backend engineer in Berlin, €70-90k",
        "Acme is hiring a product designer",
        "Acme | Data Engineer | Remote",
        "岗位：后端工程师\n地点：北京",
        "我们组招前端实习生啦，有兴趣的吗？简历发 hr@example.com",
        "星河2027届秋招启动，内推码 AB12CD",
        "将星资本招聘投资经理，北京，20-30K",
        "Make is hiring a Data Engineer in Lyon, €60-80k",
        "Hiring: senior Go dev, remote, DM me",
        "急招服务员两名，包吃住，4500一月",
    ];
    let missed: Vec<_> = postings.into_iter().filter(|text| likeness(text) != Likeness::Posting).collect();
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
fn hearsay_about_pay_is_no_posting() {
    for text in ["Senior engineers at Acme make $300k easily", "腾讯产品经理一般 25-35k"] {
        assert_ne!(likeness(text), Likeness::Posting, "{text}");
    }
}

#[test]
fn a_remark_gives_values_for_what_follows() {
    for (remark, expected) in [
        ("下面几张都是字节的", json!({"company": "字节"})),
        ("这些都是云杉的岗位", json!({"company": "云杉"})),
        ("这批都是国企，北京", json!({"company": null, "company_type": "state_owned", "locations": ["北京"]})),
        (
            "以下都是27届秋招，10月31日截止",
            json!({"company": null, "graduation_years": [2027], "deadline": "2026-10-31"}),
        ),
        ("the next ones are all from Acme", json!({"company": "Acme"})),
        ("These are remote", json!({"company": null, "workplace": "remote"})),
    ] {
        assert_eq!(differences(&context(remark, cleaner()), &expected), [""; 0], "{remark}");
    }
    for remark in ["帮我看看", "这是我朋友发的", "这些都是新的", "这是字节的吗", "here you go", "these are great"]
    {
        assert_eq!(context(remark, cleaner()), Record::default(), "{remark}");
    }
}

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "\n", "\n\n", " ", "，", "。", "：", ":", "|", "-", " - ", "、", "/", "(", ")", "（", "）", "【", "】", "[", "]", "## ",
    "1. ", "一、", "**", "公司", "岗位", "职责", "要求", "薪资", "地点", "招聘", "招", "星河科技", "字节", "后端工程师", "技术类",
    "北京", "15-25K", "月薪", "27届", "截止", "10月1日", "内推码", "AB12", "https://a.example/job", "[投递](https://a.example)",
    "hr@example.com", "Acme", " is hiring ", " at ", " in ", "Engineer", "Remote", "é", "İ", "🔥",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn any_text_gives_only_values_that_it_holds_and_each_has_evidence(
        fragments in prop::collection::vec(prop::sample::select(FRAGMENTS), 0..40),
    ) {
        let text = fragments.concat();
        context(&text, cleaner());
        for record in extract(&text, cleaner()) {
            for &field in Field::ALL.iter().filter(|&&field| record.has(field)) {
                prop_assert!(record.evidence.contains_key(&field), "no evidence for {:?}", field);
            }
            prop_assert!(record.salary_min.is_none() || text.contains(|c: char| c.is_ascii_digit()));
            prop_assert!(record.referral_code.is_none() || text.contains("内推码"));
        }
    }
}

#[test]
fn a_decimal_sum_is_no_numbered_item_and_a_class_may_stand_before_the_employer() {
    check(&[
        (
            "Support Engineer\nNorthwind Systems\nPune\n4.75 Lacs PA\nWe are hiring engineers to support our customers.",
            json!([{"salary_min": 475_000, "salary_currency": "INR"}]),
        ),
        (
            "Data Analyst\nNorthwind Systems\nPune\n6,50,000 - 11,00,000 P.A.\nWe are hiring an analyst for our reports.",
            json!([{"salary_min": 650_000, "salary_max": 1_100_000}]),
        ),
        ("Northwind is hiring a Bookkeeper in Leeds\n32,500 per year", json!([{"salary_min": 32_500}])),
        ("Northwind is hiring a Barista in Leeds\n12.60 per hour", json!([{"salary_min": 12.6}])),
        (
            "2027 星河科技校招内推\n内推码：XH27AB\n投递链接：https://jobs.example.com/s/1",
            json!([{"company": "星河科技", "graduation_years": [2027]}]),
        ),
    ]);
}

#[test]
fn a_weight_or_a_floor_area_is_no_pay_and_a_bare_number_may_be_open_ended() {
    check(&[
        (
            "Northwind is hiring a Stock Clerk\nYou must be able to lift up to 40 pounds.",
            json!([{"salary_text": null}]),
        ),
        ("星河科技招仓库主管，苏州\n单仓面积 8W 平米", json!([{"salary_text": null}])),
        ("星河科技招会计\n海口\n4500及以上", json!([{"salary_min": 4500, "salary_max": null}])),
    ]);
}

#[test]
fn a_department_or_a_job_site_is_never_a_sure_employer() {
    for text in ["综合服务中心招聘会计，北京", "市场部招聘会计，北京", "Data Engineer | FindJobs.example | Remote"]
    {
        let job = extract(text, cleaner()).remove(0);
        assert!(job.company.is_none() || job.warnings.iter().any(|it| it.field == Some(Field::Company)), "{text}");
    }
}

#[test]
fn a_letterhead_never_publishes_as_a_job_of_its_own() {
    let text = "NOVA MOTORS 星驰汽车\n向光而生\n结构工程师 上海 20-30K\n测试工程师 苏州 15-25K\n投递：https://jobs.example.com/a";
    let jobs = extract(text, cleaner());
    assert!(jobs.len() > 1 && jobs.iter().all(|job| !job.titles.is_empty() || !job.warnings.is_empty()));
}

#[test]
fn a_form_or_a_numbered_list_that_lost_its_line_breaks_is_read_as_lines() {
    check(&[
        (
            "Job Title: Stores Officer Organisation: Lakeshore Mills Duty Station: Jinja, Uganda",
            json!([{"titles": ["Stores Officer"], "company": "Lakeshore Mills", "locations": ["Jinja, Uganda"]}]),
        ),
        (
            "Copywriter\nCompany DescriptionHeron Press Ltd publishes field guides.\nQualificationsStrong writing skills",
            json!([{"titles": ["Copywriter"], "company": "Heron Press Ltd", "requirements": "Strong writing skills"}]),
        ),
        (
            "今日岗位 ①星河科技 后端工程师 北京 https://a.example.com/1 ②远山能源 电气工程师 成都 https://b.example.com/2",
            json!([{"company": "星河科技", "locations": ["北京"]}, {"company": "远山能源", "locations": ["成都"]}]),
        ),
    ]);
}

#[test]
fn titles_that_are_each_translated_count_once() {
    let text = "青禾家居招聘\n结构工程师\nStructural Engineer\n品牌经理\nBrand Manager\n简历发至 hr@example.com";
    check(&[(text, json!([{"titles": ["结构工程师", "品牌经理"]}]))]);
}

#[test]
fn a_withheld_name_is_no_company() {
    for name in ["保密", "不便透露", "某互联网大厂", "某光伏设备公司", "Private Advertiser"] {
        check(&[(&format!("公司：{name}\n岗位：后端工程师\n地点：北京"), json!([{"company": null}]))]);
    }
}

#[test]
fn a_job_beyond_the_networks_first_passage_is_found() {
    let job = |n: usize| {
        format!(
            "岗位：{}\n职责：负责{n}号线的日常工作，按时完成各项任务。\n要求：认真负责。\n\n",
            ["会计", "司机"][n % 2]
        )
    };
    let text = format!("星河科技招聘\n\n{}岗位：电气工程师\n职责：维护设备。", String::from_iter((0..120).map(job)));
    let records = extract(&text, cleaner());
    assert_eq!((records.len(), &records[120].titles[..]), (121, &["电气工程师".to_owned()][..]));
}

#[test]
fn a_sum_that_is_repeated_with_its_currency_settles_a_bare_dollar() {
    let text = "Hiring a WordPress Developer\nSalary: $18 to $22 an hour\n\
                You will lead calls with our Australian clients in Sydney time. We pay US$18-22 an hour.";
    check(&[(text, json!([{"salary_min": 18, "salary_currency": "USD"}]))]);
}

#[test]
fn an_accent_that_is_a_character_of_its_own_ends_no_word() {
    let text = "Cafe\u{301} Northwind is hiring a Data Engineer\nLocation: Leeds\nAsk for Ba\u{301}rbara at the desk.";
    assert_eq!(extract(text, cleaner()), extract(&text.replace("e\u{301}", "é").replace("a\u{301}", "á"), cleaner()));
}

#[test]
fn pay_with_no_unit_is_kept_and_questioned() {
    for text in ["星河科技招后端工程师，北京，薪资15-25，简历发 hr@example.com", "星河科技招后端工程师\n薪资：15-25"]
    {
        let job = extract(text, cleaner()).remove(0);
        assert_eq!(job.salary_text.as_deref(), Some("15-25"), "{text}");
        assert!(job.warnings.iter().any(|warning| warning.field == Some(Field::SalaryText)), "{text}");
    }
    check(&[("星河科技招后端工程师，北京，工资10-15号发", json!([{"salary_text": null}]))]);
}

#[test]
fn two_spellings_are_one_place_and_two_towns_of_one_name_are_two() {
    let text = Text::new("", cleaner());
    assert!(find::place::are_one(&text, "Leeds, UK", "Leeds, United Kingdom"));
    assert!(!find::place::are_one(&text, "Portland, OR", "Portland, ME"));
    assert!(!find::place::are_one(&text, "Leeds, UK", "York, UK"));
}

#[test]
fn a_job_with_two_titles_and_one_with_an_odd_title_each_have_their_own_part() {
    let farm = "青禾农场招聘\n一、职位名称：场长\n工作地点：南阳\n招聘人数：1人\n岗位要求：\n1、五年以上管理经验\n\
                二、职位名称：农艺师、植保员\n工作地点：信阳\n招聘人数：3人\n岗位要求：\n1、农学相关专业";
    let part = |title: &str, city: &str| format!("{title}\n工作地点：{city}\n招聘人数：2人\n学历要求：本科\n");
    let works =
        ["远山矿业有限公司招聘\n".into(), part("采矿工程师", "赣州"), part("安全员", "南昌"), part("董办", "九江")];
    check(&[
        (farm, json!([{"titles": ["场长"]}, {"titles": ["农艺师", "植保员"], "locations": ["信阳"]}])),
        (&works.concat(), json!([{"locations": ["赣州"]}, {"locations": ["南昌"]}, {"titles": ["董办"]}])),
    ]);
}

#[test]
fn a_career_or_an_offer_gives_a_job_only_when_a_person_vouches_for_it() {
    for text in [
        "# 个人信息\n- 周某/女/1995\n- 期望职位：测试工程师\n- 期望城市：成都\n# 星河科技有限公司（2019年7月 ~ 至今）\n负责支付系统的测试",
        "Work Experience\nData Analyst - Northwind Ltd\nPune, India\nMarch 2019 to Present\n• Built the sales dashboards",
        "YOE: 3\nCurrent CTC: 14 LPA\nDate of the Offer: May 2026\nCompany: Acme\nTitle: Software Engineer\nSalary: 24 LPA",
    ] {
        assert_eq!(extract(text, cleaner()), [], "{text}");
        let jobs = extract_vouched(text, cleaner());
        assert!(!jobs.is_empty() && jobs.iter().all(|job| !job.warnings.is_empty()), "{text}");
    }
}

#[test]
fn a_city_over_some_jobs_is_theirs_alone_and_linked_titles_are_a_job_each() {
    let job = |title: &str| format!("### {title}\nRequirements:\n- A year of experience\n");
    let (leeds, bristol) =
        (job("Warehouse Operative") + &job("Payroll Clerk"), job("Delivery Driver") + &job("Store Manager"));
    let links = ["Band Teacher", "School Nurse", "Bus Driver"].iter().zip(1..);
    let links: String =
        links.map(|(title, id)| format!("[{title}](https://jobs.example.com/view?id={id})\n")).collect();
    let place = |city: &str| json!({"locations": [city]});
    let link = |id: u32| json!({"apply_url": format!("https://jobs.example.com/view?id={id}")});
    check(&[
        (
            &format!("# Northwind Ltd is hiring\n## Leeds\n{leeds}## Bristol\n{bristol}"),
            json!([place("Leeds"), place("Leeds"), place("Bristol"), place("Bristol")]),
        ),
        (&format!("# Job openings - Elm Valley School District\n{links}"), json!([link(1), link(2), link(3)])),
    ]);
}

#[test]
fn a_title_is_not_doubled_by_its_translation_and_a_description_is_no_employer() {
    check(&[
        ("星河科技招聘\n平面设计师\nGRAPHIC DESIGNER\n岗位职责：负责海报设计", json!([{"titles": ["平面设计师"]}])),
        ("我们是一支快而稳的团队，现招前端工程师，简历发 hr@example.com", json!([{"company": null}])),
    ]);
}
