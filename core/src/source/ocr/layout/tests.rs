use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::job::Dictionaries;
use crate::source::image::Rect;
use crate::source::ocr::Rulings;

const EM: f32 = 20.0;

/// Lines as (left, top, text), all in one size.
fn scan(width: f32, height: f32, lines: &[(u32, u32, &str)]) -> Scan {
    let line = |&(left, top, text): &(u32, u32, &str)| {
        let ems: f32 = text.chars().map(|c| if c.is_ascii() { 0.5 } else { 1.0 }).sum();
        let rect = Rect::new(left as f32, top as f32, left as f32 + ems * EM, top as f32 + EM);
        Line { text: text.to_owned(), confidence: 1.0, rect, region: rect.in_image(0) }
    };
    Scan { width, height, lines: lines.iter().map(line).collect(), ..Scan::default() }
}

/// Lines as (left, top, size, text).
fn poster(lines: &[(u32, u32, f32, &str)]) -> Scan {
    let mut page = scan(900.0, 1200.0, &Vec::from_iter(lines.iter().map(|&(left, top, _, text)| (left, top, text))));
    for (Line { rect, .. }, (_, _, size, _)) in page.lines.iter_mut().zip(lines) {
        *rect = Rect::new(rect.left, rect.top, rect.left + rect.width() * size / EM, rect.top + size);
    }
    page
}

fn labels() -> Labels<'static> {
    let ends_in_a_role = |words: &str| ["Engineer", "Cook", "Driver"].iter().any(|role| words.ends_with(role));
    Labels { dictionaries: Dictionaries::built_in(), ends_in_a_role }
}

/// Each part as text, a table's cells parted by `¦`.
fn read(scans: Vec<Scan>) -> Vec<String> {
    let row = |row: &Row| row.cells.iter().map(|cell| &*cell.text).collect::<Vec<_>>().join("¦");
    let block = |block: &Block| match block {
        Block::Text(text) => text.clone(),
        Block::Table(table) => table.rows.iter().map(row).collect::<Vec<_>>().join("\n"),
        other => panic!("{other:?}"),
    };
    let parts = arrange(scans, labels()).parts;
    parts.iter().map(|part| part.iter().map(block).collect::<Vec<_>>().join("\n--\n")).collect()
}

#[test]
fn wrapped_lines_are_joined_and_ended_ones_are_not() {
    let page = scan(
        360.0,
        300.0,
        &[
            (20, 10, "要求：熟悉分布式系统与数据库的原"),
            (20, 40, "理，有开源经历"),
            (20, 70, "投递：https://jobs.example.com/c"),
            (20, 100, "ampus/27"),
            (20, 130, "We build ledgers for many small"),
            (20, 160, "businesses."),
            (20, 190, "高级后端开发工程师（交易系统）"),
            (20, 220, "算法工程师（推荐）"),
        ],
    );
    let expected = "要求：熟悉分布式系统与数据库的原理，有开源经历\n投递：https://jobs.example.com/campus/27\n\
                    We build ledgers for many small businesses.\n高级后端开发工程师（交易系统）\n算法工程师（推荐）";
    assert_eq!(read(vec![page]), [expected]);
}

#[test]
fn cards_are_read_down_and_labels_across() {
    let page = scan(
        600.0,
        400.0,
        &[
            (20, 10, "销售经理"),
            (320, 10, "财务会计"),
            (20, 40, "薪资：8-15K"),
            (320, 40, "薪资：5-7K"),
            (20, 200, "工作地点"),
            (200, 200, "杭州"),
            (20, 230, "联系电话"),
            (200, 230, "0571-55550123"),
        ],
    );
    assert_eq!(
        read(vec![page]),
        ["销售经理\n薪资：8-15K\n\n财务会计\n薪资：5-7K\n\n工作地点：杭州\n联系电话：0571-55550123"]
    );
}

#[test]
fn an_unruled_table_keeps_wrapped_cells_in_their_rows() {
    let page = scan(
        700.0,
        400.0,
        &[
            (20, 10, "公司"),
            (200, 10, "岗位"),
            (450, 10, "工作地点"),
            (200, 55, "电气工程师、财务专"),
            (20, 68, "东岭能源"),
            (450, 68, "西安"),
            (200, 81, "员"),
            (20, 125, "微光游戏"),
            (200, 125, "游戏策划"),
            (450, 125, "广州"),
            (20, 190, "简历请发送至 hr@example.com 并注明岗位"),
        ],
    );
    let expected = "公司¦岗位¦工作地点\n东岭能源¦电气工程师、财务专员¦西安\n微光游戏¦游戏策划¦广州\n--\n\
                    简历请发送至 hr@example.com 并注明岗位";
    assert_eq!(read(vec![page]), [expected]);
}

#[test]
fn a_missing_ruling_merges_cells_and_a_cut_address_is_dropped() {
    let mut page = scan(
        700.0,
        200.0,
        &[
            (10, 10, "公司"),
            (160, 10, "岗位"),
            (310, 10, "投递链接"),
            (10, 70, "东岭能源"),
            (160, 50, "电气工程师"),
            (310, 50, "https://example.com/campus/20"),
            (160, 90, "财务专员"),
            (310, 90, "https://example.com/7"),
        ],
    );
    let across = [(0.0, 0.0), (0.0, 40.0), (150.0, 80.0), (0.0, 120.0)].map(|(left, y)| Rect::new(left, y, 600.0, y));
    let down = [0.0, 150.0, 300.0, 600.0].map(|x| Rect::new(x, 0.0, x, 120.0));
    page.rulings = Rulings { across: across.into(), down: down.into() };
    assert_eq!(read(vec![page]), ["公司¦岗位¦投递链接\n东岭能源¦电气工程师¦\n东岭能源¦财务专员¦https://example.com/7"]);
}

#[test]
fn an_address_that_ends_in_dots_is_dropped_and_remembered() {
    let page = scan(900.0, 100.0, &[(10, 10, "Apply at https: //jobs.example.com/ca..")]);
    let reading = arrange(vec![page], labels());
    assert!(matches!(&reading.parts[0][..], [Block::Text(text)] if text.trim() == "Apply at"));
    assert_eq!(reading.clipped, ["https://jobs.example.com/ca"]);
}

#[test]
fn a_chat_loses_its_clock_names_and_replies() {
    let page = scan(
        500.0,
        1000.0,
        &[
            (40, 15, "9:41"),
            (420, 15, "87%"),
            (180, 70, "求职交流群(238)"),
            (200, 130, "昨天 20:15"),
            (80, 180, "云帆网络-林老师"),
            (95, 225, "星河科技招聘"),
            (95, 253, "岗位：后端工程师"),
            (80, 320, "上海-阿哲"),
            (95, 365, "算法工程师还招吗"),
            (300, 440, "收到，谢谢"),
        ],
    );
    assert_eq!(read(vec![page]), ["星河科技招聘\n岗位：后端工程师"]);
}

#[test]
fn what_two_screenshots_share_is_read_once() {
    let (title, bar) = ("职位详情页", "向招聘者提问");
    let first = [
        (20, 60, title),
        (20, 200, "岗位：数据分析师"),
        (20, 490, "地点：杭州市"),
        (20, 520, "薪资：20-30K"),
        (20, 560, bar),
    ];
    let second = [
        (20, 60, title),
        (20, 120, "地点：杭州市"),
        (20, 150, "薪资：20-30K"),
        (20, 180, "学历：本科"),
        (20, 560, bar),
    ];
    let parts = read(vec![scan(400.0, 600.0, &first), scan(400.0, 600.0, &second)]);
    let lines: Vec<&str> = parts.iter().flat_map(|part| part.split_whitespace()).collect();
    assert_eq!(lines, [title, "岗位：数据分析师", "地点：杭州市", "薪资：20-30K", "学历：本科", bar]);
}

#[test]
fn posters_from_one_template_stay_whole() {
    let poster =
        |title| scan(400.0, 600.0, &[(20, 100, "星河科技有限公司"), (20, 200, title), (20, 300, "地点：杭州市")]);
    let parts = read(vec![poster("岗位：数据分析师"), poster("岗位：产品经理")]);
    assert!(parts.len() == 2 && parts.iter().all(|part| part.contains("星河") && part.contains("杭州")), "{parts:?}");
}

#[test]
fn a_misread_logo_and_acronyms_are_mended() {
    let mut page =
        scan(900.0, 200.0, &[(10, 10, "远山智熊"), (10, 40, "加入远山智能"), (10, 70, "Al产品经理、Ul/UX, Alibaba")]);
    page.lines[0].confidence = 0.8;
    assert_eq!(read(vec![page]), ["远山智能\n加入远山智能\nAI产品经理、UI/UX, Alibaba"]);
}

#[test]
fn a_full_line_that_happens_to_be_centred_still_wraps() {
    let page = scan(
        508.0,
        200.0,
        &[(100, 10, "内推码：XH7K2P"), (100, 40, "投递链接：https://jobs.example."), (100, 70, "com/27")],
    );
    assert_eq!(read(vec![page]), ["内推码：XH7K2P\n投递链接：https://jobs.example.com/27"]);
}

#[test]
fn a_sites_menu_and_suggested_searches_are_dropped() {
    let menu = [(10, 10, "首页"), (100, 10, "题库"), (200, 10, "面经"), (300, 10, "内推")];
    let searches = [(10, 60, "热门搜索："), (200, 60, "星河科技"), (400, 60, "产品经理")];
    let page = scan(900.0, 200.0, &[&menu[..], &searches, &[(10, 120, "Acme ·Berlin·Full-time")]].concat());
    assert_eq!(read(vec![page]), ["Acme · Berlin · Full-time"]);
}

#[test]
fn a_job_apps_skill_tags_are_requirements() {
    let page = scan(
        600.0,
        400.0,
        &[
            (20, 10, "后端工程师 25-40K·14薪"),
            (20, 45, "王女士"),
            (20, 80, "澜图科技·招聘经理"),
            (20, 115, "职位详情"),
            (20, 150, "Java"),
            (120, 150, "MySQL"),
        ],
    );
    assert_eq!(
        read(vec![page]),
        ["公司：澜图科技\n岗位：后端工程师\n薪资：25-40K·14薪\n职位详情\n任职要求：Java、MySQL"]
    );
}

#[test]
fn large_type_is_a_heading_and_a_broken_title_is_whole_again() {
    let page = poster(&[
        (20, 10, 60.0, "Senior Site"),
        (20, 80, 60.0, "Reliability Engineer"),
        (20, 200, 30.0, "Line Cook"),
        (20, 238, 30.0, "Van Driver"),
        (20, 320, 20.0, "Deadline"),
        (20, 350, 40.0, "9 May 2027"),
        (20, 430, 20.0, "Write to us about what you have built, and why you would like to join."),
    ]);
    let expected = "# Senior Site Reliability Engineer\n\n## Line Cook\n## Van Driver\n\nDeadline\n9 May 2027\n\n\
                    Write to us about what you have built, and why you would like to join.";
    assert_eq!(read(vec![page])[0].replace("\n\n", "\n"), expected.replace("\n\n", "\n"));
}

#[test]
fn cards_are_known_by_their_sizes_and_pay_at_the_edge_stays_with_its_title() {
    let cards = poster(&[
        (20, 10, 24.0, "咖啡师"),
        (420, 10, 24.0, "储备店长"),
        (20, 45, 20.0, "每周3天"),
        (420, 45, 20.0, "大专以上"),
        (20, 75, 20.0, "年满18岁"),
        (420, 75, 20.0, "会排班"),
    ]);
    assert_eq!(read(vec![cards]), ["咖啡师\n每周3天\n年满18岁\n\n储备店长\n大专以上\n会排班"]);

    let list = [
        (20, 18, "前厅经理"),
        (700, 10, "9-12K"),
        (20, 48, "湖州 五年经验 大专学历"),
        (20, 98, "西点师"),
        (700, 90, "6-8K"),
        (20, 128, "杭州 一年经验 学历不限"),
    ];
    let page = read(vec![scan(900.0, 300.0, &list)]).concat();
    assert!(page.contains("前厅经理 | 9-12K") && page.contains("西点师 | 6-8K"), "{page}");
}

#[test]
fn short_items_stay_apart_and_a_sentence_goes_on_in_small_letters() {
    let lines = [
        (20, 10, "Confident with a camera"),
        (20, 40, "Based near the old harbour"),
        (20, 70, "You keep our books and"),
        (20, 100, "pay our suppliers."),
        (20, 130, "三年以上精细化工装置经验"),
        (20, 160, "持有加氢工艺作业证"),
    ];
    let expected = "Confident with a camera\nBased near the old harbour\nYou keep our books and pay our suppliers.\n\
                    三年以上精细化工装置经验\n持有加氢工艺作业证";
    assert_eq!(read(vec![scan(320.0, 300.0, &lines)]), [expected]);
}

#[test]
fn a_label_that_is_spread_out_is_whole_and_an_arabic_name_is_no_acronym() {
    let lines = [(20, 10, "岗"), (80, 10, "位"), (160, 10, "会计"), (20, 200, "Location"), (200, 200, ": Al Ain")];
    assert_eq!(read(vec![scan(900.0, 300.0, &lines)]), ["岗位：会计\n\nLocation: Al Ain"]);
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_line_is_lost_or_doubled_wherever_it_stands(places in prop::collection::vec((0..6_u32, 0..400_u32), 1..30)) {
        let texts: Vec<String> = (0..places.len()).map(|i| format!("第{i}条")).collect();
        let mut lines: Vec<_> = places.iter().zip(&texts).map(|((x, y), text)| (x * 110, 40 + y, &**text)).collect();
        lines.extend([(0, 0, "公司"), (220, 0, "岗位"), (440, 0, "工作地点")]);
        let page = read(vec![scan(700.0, 500.0, &lines)]).concat();
        for text in &texts {
            prop_assert_eq!(page.matches(text).count(), 1, "{} in {}", text, page);
        }
    }
}

#[test]
fn a_job_apps_card_names_the_employer_and_not_the_recruiter() {
    let page = scan(
        600.0,
        400.0,
        &[
            (20, 10, "电商运营专员"),
            (500, 10, "8-12K"),
            (20, 45, "橙子优选 不需要融资 20-99人"),
            (20, 80, "陈女士 · 人事经理"),
            (460, 80, "杭州 滨江区"),
        ],
    );
    assert_eq!(read(vec![page]), ["公司：橙子优选\n岗位：电商运营专员\n薪资：8-12K\n工作地点：杭州 滨江区"]);
}
