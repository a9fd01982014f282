//! Which field each column holds.

use super::*;

#[test]
fn a_header_of_two_rows_is_read_merged_or_not() {
    for header in [
        "单位|岗位|招聘条件|<\n^|^|学历|专业",
        "单位|岗位|招聘条件|\n||学历|专业",
        "基本信息||条件|\n单位|岗位|学历|专业",
    ] {
        assert_eq!(
            shown(plan(&format!("{header}\n星河|会计|本科及以上|审计学"))),
            ["星河 会计 本科 审计学"],
            "{header}"
        );
    }
}

#[test]
fn a_degree_and_a_class_in_columns_of_their_own_are_read() {
    let text = "招考单位|招考职位|学历|学位|是否限应届毕业生报考\n星河局|科员|研究生|博士|2026届高校毕业生\n星河局|科员|研究生|硕士以上|否";
    assert_eq!(shown(plan(text)), ["星河局 科员 2026年 博士", "星河局 科员 硕士"]);
}

#[test]
fn a_scrapers_headers_and_leftovers_are_understood() {
    let text = "jobname|com_name|jobarea|招聘发布日期|min salary|max salary
        <b>R&amp;D Lead</b>&nbsp;|Acme|Menlo Park, CA +2|2025-11-02 10:20|52 000,5|1.2E+05";
    assert_eq!(shown(plan(text)), ["Acme R&D Lead Menlo Park, CA 52000.5 120000 USD 年 2025-11-02"]);
}

#[test]
fn a_column_that_joins_several_fields_is_parted() {
    let text = "岗位 / 公司 / 城市|经验／学历|链接
        UI/UX设计师 / 星河 / 北京|3年/本科|https://a.example/1
        会计 · 云帆 · 上海|1年/大专|https://a.example/2
        出纳|不限|https://a.example/3";
    assert_eq!(
        shown(plan(text)),
        [
            "星河 UI/UX设计师 北京 本科 3年 https://a.example/1",
            "云帆 会计 上海 大专 1年 https://a.example/2",
            "出纳 不限 https://a.example/3",
        ]
    );
    let record = harvest(plan(text)).records.remove(0);
    assert_eq!(
        record.evidence[&Field::Education],
        Evidence::Cell { sheet: None, cell: "B2".into(), text: "本科".into() }
    );
    let text = "公司/岗位|薪资/福利\n星河/会计|200元/天\n云帆/UI/UX设计师|200元/天\n出纳|200元/天";
    let records = harvest(plan(text)).records;
    let titles: Vec<_> = records.iter().map(|record| record.titles.concat()).collect();
    assert_eq!(
        (titles, records[0].salary_text.as_deref()),
        (vec!["会计".to_owned(), "UI/UX设计师".into(), "出纳".into()], Some("200元/天"))
    );
    assert_eq!(shown(plan("公司|岗位/部门\n星河|UI/UX\n云帆|会计\n远山|出纳"))[0], "星河 UI/UX");
}

#[test]
fn an_unknown_column_of_years_and_degrees_gives_both() {
    let text = "公司|岗位|job_time\n星河|会计|3-5年,本科\n云帆|出纳|经验不限,大专";
    assert_eq!(shown(plan(text)), ["星河 会计 本科 3-5年", "云帆 出纳 大专 经验不限"]);
}

#[test]
fn of_two_columns_of_pay_the_fuller_is_read() {
    let record = harvest(plan("role|company|salary|SALARY\nCook|Acme|80000|AUD 80,000 / Year")).records.remove(0);
    assert_eq!(record.salary_currency.as_deref(), Some("AUD"));
}

#[test]
fn with_no_header_the_names_beside_the_titles_are_guessed_to_be_employers() {
    let text = "Data Analyst|Blue Heron|https://jobs.example.com/1\nSales Manager|Northwind|https://jobs.example.com/2";
    assert_eq!(
        plan(text).uncertain[0].columns[1],
        Column { header: "B".into(), field: Some(Field::Company), sure: false }
    );
    let is_warned = |record: &Record| record.warnings.iter().any(|it| it.field == Some(Field::Company));
    assert!(harvest(plan(text)).records.iter().all(is_warned));
    let plainly_employers = text.replace("Heron", "Heron Ltd").replace("wind", "wind Inc");
    assert!(!harvest(plan(&plainly_employers)).records.iter().any(is_warned));
}

#[test]
fn the_outer_of_two_departments_is_the_employer() {
    let record = harvest(plan("部门名称|用人司局|招考职位\n星河总局|档案馆|科员")).records.remove(0);
    assert_eq!((record.company.as_deref(), record.department.as_deref()), (Some("星河总局"), Some("档案馆")));
}

#[test]
fn cells_overrule_a_misleading_header() {
    let planned = plan("company|job_name|position|mood\n星河|后端|上海·浦东新区|好\n云帆|测试|杭州|好");
    assert_eq!(
        planned.uncertain[0].columns[2],
        Column { header: "position".into(), field: Some(Field::Locations), sure: false }
    );
    let record = &harvest(planned).records[0];
    assert_eq!((record.locations[0].as_str(), &record.extra["mood"]), ("上海", &"好".into()));
}

#[test]
fn a_site_column_of_careers_pages_is_where_to_apply_and_a_remark_may_give_the_place() {
    let text = "|公司|官网|备注|\n|-|-|-|
        |星河|[校招｜启动](https://mp.weixin.qq.com/s/a) [星河 | 招聘](https://campus.a.example.com/)|base杭州、苏州，可冲|
        |云帆|https://jobs.b.example.com/|base很多|";
    let Some(Block::Table(table)) = read_text(text).blocks.pop() else { panic!("no table") };
    let records = harvest(plan_by_rules(table, &Surroundings::default(), cleaner())).records;
    let found =
        |record: &Record| [Field::Locations, Field::ApplyUrl, Field::AnnouncementUrl].map(|field| record.get(field));
    assert_eq!(
        json!(found(&records[0])),
        json!([["杭州", "苏州"], "https://campus.a.example.com/", "https://mp.weixin.qq.com/s/a"])
    );
    assert_eq!(json!(found(&records[1])), json!([[], "https://jobs.b.example.com/", null]));
    assert_eq!(shown(plan("公司|岗位|官网\n星河|会计|https://a.example.com/")), ["星河 会计"]);
}

#[test]
fn a_country_is_the_place_only_where_no_city_is_given() {
    assert_eq!(shown(plan("Company|Title|Country\nAcme|Cook|Norway")), ["Acme Cook Norway"]);
    assert_eq!(shown(plan("Company|Title|Country|City\nAcme|Cook|Norway|Oslo")), ["Acme Cook Oslo"]);
}

#[test]
fn other_trades_headers_and_scrapers_habits_are_understood() {
    for (text, job) in [
        ("学校|学科|学段|人数|学历\n市一中|语文|高中|2|本科", "市一中 语文 本科 2"),
        ("University|Position|Area\nNorthfield|Lecturer|Robotics", "Northfield Lecturer"),
        ("job.title|comp.compName|job.requireEduLevel\n会计|星河|本科", "星河 会计 本科"),
        ("Company|Title|Salary\nAcme|Cook|-1", "Acme Cook"),
        ("Company|Title|Currency\n\x1b[32mAcme\x1b[0m|Cook|GBP.", "Acme Cook GBP"),
        ("公司|岗位|内推码/链接\n星河|会计|XH2026", "星河 会计 XH2026"),
    ] {
        assert_eq!(shown(plan(text)), [job]);
    }
}

#[test]
fn a_header_is_not_believed_over_cells_that_plainly_are_something_else() {
    assert_eq!(
        shown(plan("Posting|Salary\n结构工程师|30-50k\n声学专家|40-60k"))[0].split(' ').next(),
        Some("结构工程师")
    );
    let paid = harvest(plan("Role|Company|Annual base|Location\nData Engineer|Acme|CAD 120,000–140,000|Toronto"));
    assert_eq!(paid.records[0].get(Field::SalaryMin), 120_000);
    assert_eq!(paid.records[0].locations, ["Toronto"]);
}

#[test]
fn a_scrapers_odd_columns_give_their_values() {
    let text = "company|job|req|jobPeopNum|url
        星河科技|会计|本科/3-5年|2|//jobs.example.com/job/12
        青禾生物|测试工程师（杭州/北京）|大专/1-3年|1|//jobs.example.com/job/13";
    let records = harvest(plan(text)).records;
    assert_eq!(records[0].education, Some(crate::job::Education::Bachelor));
    assert_eq!(records[0].headcount, Some(2));
    assert_eq!(records[0].apply_url.as_deref(), Some("https://jobs.example.com/job/12"));
    assert_eq!(records[1].locations, ["杭州", "北京"]);

    let numbered = harvest(plan("number|company|job\n1|星河科技|会计\n2|青禾生物|出纳")).records;
    assert_eq!(numbered[1].headcount, None);
}

#[test]
fn rows_with_no_header_are_known_by_a_famous_employer_and_the_pay() {
    let planned = plan("Android|网易|25-35K|杭州\nFlutter|美团|20-30K|北京\nUnity|米哈游|30-50K|上海");
    assert_eq!(planned.uncertain.len(), 1);
    let record = harvest(planned).records.remove(1);
    assert_eq!((record.company.as_deref(), &record.titles[..]), (Some("美团"), &["Flutter".to_owned()][..]));
}

#[test]
fn a_joined_column_parts_although_one_of_its_names_is_unknown() {
    let record = harvest(plan("公司|岗位/城市/级别\n星河科技|驱动工程师，上海，资深")).records.remove(0);
    assert_eq!((record.titles.concat(), record.locations.concat()), ("驱动工程师".to_owned(), "上海".to_owned()));
}

#[test]
fn a_boards_own_link_yields_to_the_jobs() {
    let text = "Title|Company|Gigboard Link|Job Link
        Designer|Northwind|https://gigs.example.com/1|https://northwind.example/jobs/9";
    assert_eq!(shown(plan(text)), ["Northwind Designer https://northwind.example/jobs/9"]);
}

#[test]
fn a_fairs_hall_and_hours_and_the_day_of_applying_are_not_the_jobs() {
    let fair = "jobFairAddress|endTime|companyName|positionName|personsNum|workPlace
        南区体育馆|2026-03-04 18:00|星河科技|工艺员|5|浙江省-宁波市";
    assert_eq!(shown(plan(fair)), ["星河科技 工艺员 宁波 5"]);
    assert_eq!(shown(plan("公司|部门/岗位|投递时间\n星河|测试工程师|2025/11/03")), ["星河 测试工程师"]);
    assert_eq!(shown(plan("公司|岗位|投递时间\n星河|会计|2025/11/03-2026/01/09")), ["星河 会计 2026-01-09"]);
}

#[test]
fn headers_that_say_two_things_or_say_one_oddly_are_understood() {
    assert_eq!(
        shown(plan("Company|Role / apply|degree_req\nNorthwind|Chip Designer|Master")),
        ["Northwind Chip Designer 硕士"]
    );
    assert_eq!(shown(plan("公司|職稱|城市|薪酬\n星河|後端工程師|深圳|面议")), ["星河 後端工程師 深圳 面议"]);
    assert_eq!(shown(plan("岗位 / 公司 / 城市|学历\n算法工程师 · 星河 / 上海|本科")), ["星河 算法工程师 上海 本科"]);
    let sourced = "Employer|Role|Source\nNorthwind|Analyst|https://careers.northwind.example/7";
    assert_eq!(shown(plan(sourced)), ["Northwind Analyst https://careers.northwind.example/7"]);
}

#[test]
fn a_column_of_ids_is_no_employer() {
    let text = "post-48001111|web developer|Calgary (AB)|Salary $80,000.00 to $120,000.00 annually
        post-48002222|data analyst|Toronto (ON)|Salary $28.75 to $69.71 hourly";
    let jobs = harvest(plan(text)).records;
    assert_eq!((jobs[0].company.as_deref(), jobs[0].salary_currency.as_deref()), (None, Some("CAD")));
}

#[test]
fn a_long_header_is_known_in_either_number_and_a_tag_gives_the_degree() {
    let planned = plan("Company names|Job titles|Responsibility|Requirement\nNorthwind|Clerk|Filing|1-3年本科");
    assert!(planned.uncertain.is_empty());
    let job = harvest(planned).records.remove(0);
    assert_eq!((job.company.as_deref(), job.description.as_deref()), (Some("Northwind"), Some("Filing")));
    assert_eq!(job.get(Field::Education), "bachelor");
    assert_eq!(
        shown(plan("公司|岗位|任职要求\n星河|会计|统招硕士 / 经验不限\n星河|出纳|能带本科实习生")),
        ["星河 会计 硕士 统招硕士 / 经验不限", "星河 出纳 能带本科实习生"]
    );
}

#[test]
fn a_posts_grade_is_not_its_title_and_a_cell_down_the_side_makes_no_row_a_header() {
    let graded = "单位|招聘岗位|<|人数\n^|名称|类别等级|^\n星河研究院|文物修复|专技十二级|1";
    assert_eq!(harvest(plan(graded)).records[0].titles, ["文物修复"]);
    let framed = "需求信息|岗位|人数|月薪\n^|护理员|15|4500-6000\n^|康复治疗师|4|5000-7000\n^|社工|3|4200";
    assert_eq!(harvest(plan(framed)).records.len(), 3);
}

#[test]
fn a_list_of_those_who_were_hired_is_none_of_jobs() {
    let results = "岗位|招聘人数|姓名|准考证号|总成绩\n会计|1|张某|25060100114|84.36\n电工|1|李某|25060100207|82.90";
    assert!(harvest(plan(results)).records.is_empty());
    assert_eq!(harvest(plan("岗位|人数|笔试成绩|面试成绩\n会计|2|60分以上|70分以上")).records.len(), 1);
}

#[test]
fn a_headcount_in_a_title_fills_a_gap_and_is_never_lost() {
    let records = harvest(plan("岗位|人数\n教师（1名）|\n会计（2人）|3")).records;
    assert_eq!(Vec::from_iter(records.iter().map(|record| record.headcount)), [Some(1), Some(3)]);
    assert_eq!(records[1].extra["岗位"], "会计（2人）");
}

#[test]
fn a_deadline_that_was_put_off_or_is_one_of_several_is_not_sure() {
    let read = |prose: &str| {
        let around = Surroundings { prose: prose.to_owned(), ..Surroundings::default() };
        harvest(plan_by_rules(table("岗位|人数\n会计|1"), &around, cleaner())).records.remove(0)
    };
    assert_eq!(read("原定报名截止时间为2027年1月5日，现予延长。").deadline, None);
    assert!(read("报名截至2027年1月5日。").warnings.is_empty());
    assert_eq!(read("医疗岗报名截至2027年6月30日；行政岗报名截至2027年3月7日。").warnings.len(), 1);
}
