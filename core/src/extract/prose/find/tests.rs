use serde_json::json;

use crate::extract::prose::extract;
use crate::extract::prose::tests::{check, cleaner};
use crate::job::Field;

#[test]
fn a_perk_a_piece_rate_or_a_count_of_hours_is_not_the_pay() {
    check(&[
        ("招聘：仓管\n待遇：包住，满勤奖300元/月", json!([{"salary_text": null}])),
        ("招聘：仓管\n工资：面议（话补100元/月）", json!([{"salary_text": "面议", "salary_min": null}])),
        ("Job Title: Buyer\nSalary: Competitive + £4,000 car allowance", json!([{"salary_min": null}])),
        ("Acme is hiring a Buyer in Leeds.\nBenefits\n- £50/month gym stipend", json!([{"salary_min": null}])),
        ("星河招配送员 4-6元/单 月入7000-9000", json!([{"salary_min": 7000, "salary_max": 9000}])),
        ("招聘：仓管\n工资：5000-6000/单休", json!([{"salary_text": "5000-6000", "salary_period": "month"}])),
        ("招算法实习生，杭州\n每周至少24个小时，实习3个月以上", json!([{"salary_text": null}])),
    ]);
}

#[test]
fn a_range_in_words_with_two_tildes_or_over_two_lines_is_whole() {
    let range = json!([{"salary_min": 4200, "salary_max": 5500}]);
    check(&[("招聘：仓管\n薪资：五千至七千", json!([{"salary_min": 5000, "salary_max": 7000}]))]);
    check(&[("招聘：仓管\n工资：4200~~5500元", range.clone()), ("招聘：仓管\n月薪：4200-\n5500元", range)]);
}

#[test]
fn the_day_that_something_begins_is_no_deadline() {
    check(&[
        ("招运营实习生，10月8日前到岗，hr@example.com", json!([{"deadline": null}])),
        ("招聘：仓管\n报名时间：2026年10月8日开始，招满为止", json!([{"deadline": null, "until_filled": true}])),
        ("招聘：仓管\n报名时间：10月8日起至10月20日", json!([{"deadline": "2026-10-20"}])),
    ]);
}

#[test]
fn the_country_of_a_job_settles_the_order_of_its_day_and_month() {
    let ad = "Role: Buyer\nLocation: Sydney, Australia\nApplications close 02/10/2026";
    let day = json!([{"deadline": "2026-10-02"}]);
    check(&[(ad, day.clone()), ("誠聘：物業主任\n工作地點：香港\n截止日期：02/10/2026", day)]);
}

#[test]
fn a_street_an_interview_or_an_exception_is_not_the_place() {
    check(&[
        ("招聘店员\n星河超市(延安路店)\n电话13200000010", json!([{"locations": null}])),
        ("招焊工，沈阳面试，9000/月，13200000001", json!([{"locations": null}])),
        ("Role: Buyer\nLocation: Remote (excluding Colorado and Texas)", json!([{"locations": null}])),
    ]);
}

#[test]
fn a_word_in_another_sense_or_a_refusal_gives_no_value() {
    for (sentence, field) in [
        ("You will visit remote sites.", "workplace"),
        ("This isn't a remote role.", "workplace"),
        ("You know MS Excel and are able to master new tools.", "education"),
        ("A bachelor's degree is not required.", "education"),
        ("You will close deals of $40k-$200k ACV.", "salary_text"),
        ("To unsubscribe click https://example.com/u?id=7", "apply_url"),
        ("If you have not heard from us by 31 October 2026, you were not chosen.", "deadline"),
    ] {
        check(&[(&format!("Acme is hiring a Buyer in Denver, CO.\n{sentence}"), json!([{field: null}]))]);
    }
    let class = json!([{"graduation_years": [2027]}]);
    check(&[
        ("星河科技2027校招内推\n我是24届的学长\n岗位：测试工程师", class.clone()),
        ("星河科技招聘运营实习生\n要求：27届优先，26届勿投", class),
    ]);
}

#[test]
fn a_job_with_a_place_in_brackets_has_no_other() {
    check(&[(
        "Acme | Multiple roles | Berlin, Toronto, Vienna\n- Frontend Engineer (Berlin) €70k-€90k\n- SDK Engineer (Vienna) €60k-€80k",
        json!([{"locations": ["Berlin"]}, {"locations": ["Vienna"]}]),
    )]);
}

#[test]
fn a_linked_heading_takes_nothing_from_the_next_but_has_the_city_over_it() {
    let card =
        |title: &str, id: u32, pay: &str| format!("### [{title}](https://example.com/jobs/{id})\nFull-time{pay}\n");
    let (paid, unpaid) = (card("Buyer", 1, "\n$60,000 a year"), card("Quality Engineer", 2, ""));
    check(&[(
        &format!("# Careers at Acme\n## Chicago\n{paid}{unpaid}## Austin\n{}", card("Data Analyst", 3, "")),
        json!([{"locations": ["Chicago"], "salary_min": 60000}, {"locations": ["Chicago"], "salary_min": null},
               {"locations": ["Austin"], "salary_min": null}]),
    )]);
}

#[test]
fn a_list_keeps_all_its_items() {
    let cities = json!([{"locations": ["成都", "武汉", "西安", "香港", "厦门"]}]);
    check(&[
        ("星河科技招测试工程师\n地点:成都，武汉，西安，香港，厦门目前都可以base", cities),
        ("星河机器人 - 算法类/精密机械类/硬件类等 - 27届校招", json!([{"titles": ["算法类", "精密机械类", "硬件类"]}])),
        ("招聘岗位：收银、理货、防损、称重", json!([{"titles": ["收银", "理货", "防损", "称重"]}])),
    ]);
}

#[test]
fn terms_that_are_refused_are_not_the_jobs() {
    check(&[
        ("招测试工程师，非外包，武汉，15k", json!([{"employment_type": null}])),
        ("Role: Cleaner\n£12.60 an hour - Permanent, Part-time", json!([{"employment_type": "part_time"}])),
        ("招仓管，全职，兼职勿扰，武汉", json!([{"employment_type": "full_time"}])),
    ]);
}

#[test]
fn one_employers_link_or_deadline_is_not_the_next_ones() {
    check(&[(
        "1.小米招测试工程师，武汉\n投递：https://hr.example.com/1\n截止：10月8日\n\n2.蔚来招产品经理，合肥\n邮箱：hr@example.org",
        json!([{"apply_url": "https://hr.example.com/1"}, {"apply_url": null, "deadline": null}]),
    )]);
}

#[test]
fn titles_end_where_their_links_do_and_labels_may_take_a_dash() {
    check(&[
        (
            "Acme is hiring a [Data Analyst](https://example.com/jobs/1) and [Product Designer](https://example.com/jobs/2)",
            json!([{"titles": ["Data Analyst"]}, {"titles": ["Product Designer"]}]),
        ),
        (
            "Title- Senior Buyer\nLocation- Iowa City, IA\nCompany - Acme",
            json!([{"company": "Acme", "titles": ["Senior Buyer"], "locations": ["Iowa City, IA"]}]),
        ),
    ]);
}

#[test]
fn the_pay_is_the_whole_of_it() {
    check(&[
        ("星河招销售，底薪3200+提成，综合7000-11000，武汉", json!([{"salary_min": 7000, "salary_max": 11000}])),
        ("招聘：普工\n工资5200-6000元/月，加班另算，综合补贴200元/月", json!([{"salary_min": 5200}])),
        ("Role: Buyer\nSalary: £33,000 plus expenses", json!([{"salary_min": 33000}])),
        ("招聘：服务员\n工资：3800_4300", json!([{"salary_min": 3800, "salary_max": 4300}])),
        (
            "Title: Buyer\nMinimum Salary: $52,000\nMaximum Salary: $68,500",
            json!([{"salary_min": 52000, "salary_max": 68500}]),
        ),
    ]);
}

#[test]
fn a_postcode_a_firms_size_or_a_budget_is_not_the_pay() {
    let no_pay = json!([{"salary_min": null}]);
    check(&[
        ("Title: Buyer\nLancaster, PA 17601", no_pay.clone()),
        ("成本会计\n星河科技有限公司\n民营 | 500-2000人", no_pay.clone()),
        ("Acme is hiring a Buyer.\nYou get a $250/mo co-working space budget", no_pay),
    ]);
}

#[test]
fn a_split_week_is_hybrid_and_a_no_to_remote_is_on_site() {
    for (sentence, workplace) in [
        ("You will be 3 days a week in the office and remote otherwise.", json!("hybrid")),
        ("Work from home two days per week.", json!("hybrid")),
        ("Work Remotely:\nNo", json!("onsite")),
        ("Remote: Yes\nHybrid: No", json!("remote")),
        ("It is fully remote, with 2 days in the office per quarter.", json!("remote")),
        ("There is free on-site parking.", json!(null)),
    ] {
        check(&[(&format!("Acme is hiring a Buyer in Denver, CO.\n{sentence}"), json!([{"workplace": workplace}]))]);
    }
    check(&[
        ("星河招测试工程师，每周可居家办公两天", json!([{"workplace": "hybrid"}])),
        ("招聘：测试工程师\n是否远程：否", json!([{"workplace": "onsite"}])),
        ("招前端工程师\n要求：熟悉 H5/Hybrid 开发", json!([{"workplace": null}])),
    ]);
}

#[test]
fn the_degree_is_the_lowest_of_the_jobs_own() {
    check(&[
        ("招测试实习生\n要求：研究生、本科或大专在读", json!([{"education": "associate"}])),
        ("Role: Buyer\nYou hold a Diploma or Bachelor's degree.", json!([{"education": "associate"}])),
        ("Role: Buyer\nHigh school diploma required.", json!([{"education": "high_school"}])),
        ("Role: Buyer\nYou will have a high degree of autonomy.", json!([{"education": null}])),
        ("招聘：普工\n学历、经验不限", json!([{"education": "any"}])),
        ("招仓管，经验不限，武汉", json!([{"education": null}])),
        (
            "## 前端工程师\n要求：\n1. 本科及以上学历\n2. 熟悉 React\n## 测试工程师\n要求：\n1. 会写用例",
            json!([{"education": "bachelor"}, {"education": null}]),
        ),
    ]);
}

#[test]
fn a_period_for_applying_ends_on_its_last_day() {
    check(&[
        ("星河科技招测试工程师\n网申（9.15-10.25）", json!([{"deadline": "2026-10-25"}])),
        ("Role: Buyer\nClosing date: end of October 15, 2026", json!([{"deadline": "2026-10-15"}])),
        ("Role: Buyer\nApplications close at the end of October.", json!([{"deadline": "2026-10-31"}])),
    ]);
}

#[test]
fn a_link_that_a_line_break_cut_is_whole_and_takes_no_other_line() {
    let link = "https://careers.example.com/openings/engineering/apply?team=platform";
    check(&[
        (
            &format!("Role: Buyer\nApply: {link}\n&source=mail42"),
            json!([{"apply_url": format!("{link}&source=mail42")}]),
        ),
        (
            "Role: Buyer\nApply: https://example.com/jobs/senior-\nbuyer-leeds",
            json!([{"apply_url": "https://example.com/jobs/senior-buyer-leeds"}]),
        ),
        (&format!("Role: Buyer\nApply: {link}\n2026-09-01"), json!([{"apply_url": link}])),
        (
            "Role: Buyer\nApply: https://example.com/jobs/a1-\nThanks",
            json!([{"apply_url": "https://example.com/jobs/a1-"}]),
        ),
        (&format!("Role: Buyer\nApply: {link}\nThanks"), json!([{"apply_url": link}])),
    ]);
}

#[test]
fn a_place_has_its_state_and_no_postcode_and_a_list_of_them_may_end_abroad() {
    check(&[
        ("Buyer Job in Duluth\nDuluth, MN\nAcme needs a buyer.", json!([{"locations": ["Duluth, MN"]}])),
        ("Role: Buyer\nLocation: Leeds LS11 5DR", json!([{"locations": ["Leeds"]}])),
        ("Role: Buyer\nLocation: Across India", json!([{"locations": ["India"]}])),
        ("招聘：销售工程师\n工作地点：江西赣州", json!([{"locations": ["赣州"]}])),
        ("招聘：销售工程师\n工作地点：苏州、长沙、海外", json!([{"locations": ["苏州", "长沙", "海外"]}])),
    ]);
}

#[test]
fn a_job_has_the_employer_and_the_place_that_it_stands_under() {
    check(&[
        (
            "临沂青禾食品有限公司\n\n包装工:4人；学历：初中,3500-4200元\n\n叉车司机:2人；学历：初中,4500-5500元\n\n\
             联系电话：13200000001\n\n山东远山建材有限公司\n\n会计:1人；学历：大专,4000-5000元\n\n联系电话：13200000002",
            json!([{"company": "临沂青禾食品有限公司"}, {"company": "临沂青禾食品有限公司"}, {"company": "山东远山建材有限公司"}]),
        ),
        (
            "- [杭州] 网易 - 招聘 iOS 工程师\n- [上海] 携程 - 招聘测试工程师\n- [深圳] 大疆 - 招聘算法工程师",
            json!([{"locations": ["杭州"]}, {"locations": ["上海"]}, {"locations": ["深圳"]}]),
        ),
    ]);
}

#[test]
fn an_agencys_name_is_never_a_sure_employer() {
    let ad = "Payroll Officer\nHartwell Partners Ltd\nLeeds\nOur client is a busy logistics firm, and needs a payroll officer.";
    let [job] = &extract(ad, cleaner())[..] else { panic!("not one job") };
    assert!(job.company.is_none() || job.warnings.iter().any(|it| it.field == Some(Field::Company)), "{job:?}");
}

#[test]
fn a_form_that_is_filled_in_twice_is_two_jobs() {
    let form = |title: &str| {
        format!("## {title}\n- 工作地点：潍坊\n- 职位名称：{title}\n- 招聘人数：2\n### 岗位要求：\n1、踏实肯干\n")
    };
    check(&[(
        &(form("测试工程师") + &form("运维架构师")),
        json!([{"titles": ["测试工程师"]}, {"titles": ["运维架构师"]}]),
    )]);
}

#[test]
fn a_careers_page_with_no_opening_has_no_job() {
    let page =
        "# Join us | Fenwick Lab\nWe do not currently have any open positions.\nPostdocs may write to lab@example.com.";
    check(&[(page, json!([]))]);
}
