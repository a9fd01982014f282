//! PDF and Word files, good and bad, through `jobdrop extract`.

use std::io::{Cursor, Write};

use serde_json::json;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::support::cli::{Cli, Outcome};

/// A PDF whose pages have these content streams. `/L` is Helvetica and `/C` a Chinese font that is not embedded.
fn pdf(pages: &[String], trailer: &str) -> Vec<u8> {
    annotated_pdf(pages, &[], trailer)
}

fn annotated_pdf(pages: &[String], annotations: &[String], trailer: &str) -> Vec<u8> {
    let listed: String = (0..annotations.len()).map(|at| format!("{} 0 R ", 3 + 2 * pages.len() + at)).collect();
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 3 + 2 * page)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} >>", pages.len()),
    ];
    for content in pages {
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Annots [{listed}] /Contents {} 0 R \
             /Resources << /Font << \
             /L << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >> \
             /C << /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H /DescendantFonts [<< \
             /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light /DW 1000 \
             /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >> >>] >> >> >> >>",
            objects.len() + 2
        ));
        objects.push(format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()));
    }
    objects.extend(annotations.iter().map(|annotation| format!("<< /Type /Annot {annotation} >>")));
    let (mut file, mut index) = ("%PDF-1.4\n".to_owned(), String::new());
    for (object, number) in objects.iter().zip(1..) {
        index += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (objects.len() + 1, file.len());
    file += &format!("xref\n0 {size}\n0000000000 65535 f \n{index}");
    file += &format!("trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{start}\n%%EOF\n");
    file.into_bytes()
}

fn print(x: usize, y: usize, text: &str) -> String {
    let (font, hex): (_, String) = if text.is_ascii() {
        ("L", text.bytes().map(|byte| format!("{byte:02x}")).collect())
    } else {
        ("C", text.encode_utf16().map(|unit| format!("{unit:04x}")).collect())
    };
    format!("BT /{font} 10 Tf {x} {y} Td <{hex}> Tj ET\n")
}

/// Cells of 100 by 40 points. An empty cell is merged with the one above it.
fn table(rows: &[[&str; 4]], ruled: bool) -> String {
    let mut content = String::new();
    for (row, cells) in rows.iter().enumerate() {
        for (column, text) in cells.iter().enumerate().filter(|(_, text)| !text.is_empty()) {
            let height = 40 * (1 + rows[row + 1..].iter().take_while(|below| below[column].is_empty()).count());
            let (x, top) = (50 + 100 * column, 760 - 40 * row);
            if ruled {
                content += &format!("{x} {} 100 {height} re S\n", top - height);
            }
            content.extend(text.lines().enumerate().map(|(line, text)| print(x + 4, top - 15 - 12 * line, text)));
        }
    }
    content
}

fn docx(write_body: impl FnOnce(&mut dyn Write)) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_level(Some(1));
    let relation = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationships><Relationship Id="r1" Type="{kind}" {target}/></Relationships>"#)
    };
    let link = r#"Target="https://jobs.example.com/a?x=1&amp;y=2" TargetMode="External""#;
    for (name, content) in [
        ("[Content_Types].xml", r#"<Types><Default Extension="xml" ContentType="application/xml"/></Types>"#.into()),
        ("_rels/.rels", relation("officeDocument", r#"Target="word/document.xml""#)),
        ("word/_rels/document.xml.rels", relation("hyperlink", link)),
    ] {
        zip.start_file(name, options).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.start_file("word/document.xml", options).unwrap();
    zip.write_all(
        br#"<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"
        xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><w:body>"#,
    )
    .unwrap();
    write_body(&mut zip);
    zip.write_all(b"</w:body></w:document>").unwrap();
    zip.finish().unwrap().into_inner()
}

fn run(text: &str) -> String {
    format!("<w:r><w:t>{text}</w:t></w:r>")
}

/// A cell `<` is part of the one to its left.
fn word_table(rows: &[&[&str]]) -> String {
    let cell = |same: &[&str]| {
        let lines: String = same[0].lines().map(|line| format!("<w:p>{}</w:p>", run(line))).collect();
        format!(r#"<w:tc><w:tcPr><w:gridSpan w:val="{}"/></w:tcPr>{lines}</w:tc>"#, same.len())
    };
    let row = |row: &&[&str]| format!("<w:tr>{}</w:tr>", String::from_iter(row.chunk_by(|_, it| *it == "<").map(cell)));
    format!("<w:tbl>{}</w:tbl>", String::from_iter(rows.iter().map(row)))
}

fn word_text(text: &str) -> String {
    text.lines().map(|line| format!("<w:p>{}</w:p>", run(line))).collect()
}

async fn read_word(parts: &[String]) -> Outcome {
    Cli::new().extract("jobs.docx", docx(|out| out.write_all(parts.concat().as_bytes()).unwrap())).await
}

#[tokio::test]
async fn a_page_that_a_browser_printed_keeps_the_characters_that_are_also_radicals() {
    let marked = format!("/Span <</ActualText <FEFF5DE5> >> BDC {} EMC\n", print(100, 766, "工"));
    let page =
        [print(50, 780, "公司：星河科技"), print(50, 766, "岗位：测试"), marked, print(110, 766, "程师")].concat();
    let outcome = Cli::new().extract("job.pdf", pdf(&[page], "")).await;
    assert_eq!(outcome.column("titles"), json!([["测试工程师"]]));
}

#[tokio::test]
async fn a_notice_gives_its_tables_rows_what_they_lack_and_is_no_job_itself() {
    let notice = [
        word_text("青禾水务有限公司招聘公告\n因二期水厂投产，现面向社会公开招聘。\n工作地点：绍兴"),
        word_table(&[&["岗位", "专业"], &["化验员（2人）", "化学"], &["电工×3", "不限"]]),
        word_text("应聘条件：大专及以上学历。\n薪资：5000-7000元/月\n请于2027年3月5日前将简历发送至 hr@example.com"),
    ];
    let outcome = read_word(&notice).await;
    assert_eq!(outcome.column("titles"), json!([["化验员"], ["电工"]]));
    assert_eq!(outcome.column("headcount"), json!([2, 3]));
    let fields = ["company", "locations", "education", "salary_max", "deadline"];
    for record in outcome.records() {
        let wanted = json!(["青禾水务有限公司", ["绍兴"], "associate", 7000, "2027-03-05"]);
        assert_eq!(json!(fields.map(|field| &record[field])), wanted);
    }
}

#[tokio::test]
async fn what_a_notice_says_of_its_head_office_or_of_one_table_is_not_sure_of_every_row() {
    let posts = |title: &str| word_table(&[&["岗位", "人数"], &[title, "2"]]);
    let introduced =
        [word_text("青禾水务有限公司招聘公告\n公司总部位于北京，员工500人，其中博士20人。"), posts("会计")];
    let record = &read_word(&introduced).await.records()[0];
    assert!(record["education"].is_null() && (record["locations"].is_null() || record["warnings"] != json!([])));

    let sections =
        [word_text("青禾水务有限公司招聘\n社招\n薪资：10-15K"), posts("会计"), word_text("实习"), posts("财务实习生")];
    assert!(read_word(&sections).await.records()[1]["salary_min"].is_null());
}

#[tokio::test]
async fn a_registration_form_gives_its_posts_and_none_of_its_other_rows() {
    let form = word_table(&[
        &["单位全称", "远山模具有限公司", "<", "<"],
        &["单位性质", "民营", "联系电话", "0574-55550123"],
        &["岗位", "人数", "学历", "月工资"],
        &["钳工", "4", "不限", "6000-8000"],
        &["质检员", "2", "大专", "5000"],
        &["福利待遇", "包吃住", "<", "<"],
    ]);
    let outcome = read_word(&[form]).await;
    assert_eq!(outcome.column("titles"), json!([["钳工"], ["质检员"]]));
    assert_eq!(outcome.column("company"), json!(["远山模具有限公司", "远山模具有限公司"]));
}

#[tokio::test]
async fn tables_that_only_lay_out_a_page_or_hold_signatures_give_no_rows() {
    let columns = word_table(&[&[
        "Job Title: Dental Nurse\nLocation: Leeds\nSalary: £26,000 per year",
        "Job Title: Receptionist\nLocation: York\nSalary: £23,000 per year",
    ]]);
    let outcome = read_word(&[columns, word_table(&[&["Employee", "General Manager"]])]).await;
    assert_eq!(outcome.column("titles"), json!([["Dental Nurse"], ["Receptionist"]]));
    assert_eq!(outcome.column("salary_min"), json!([26000, 23000]));
}

#[tokio::test]
async fn a_job_description_that_is_one_large_form_is_one_job() {
    let form = word_table(&[
        &["一、基本信息", "<", "<", "<"],
        &["岗位名称", "成本会计", "岗位编号", "CW-07"],
        &["直接上级", "财务经理", "直接下级", "车间统计员"],
        &["二、职责与权重", "<", "<", "<"],
        &["成本核算", "归集料工费，每月出具成本分析表", "<", "60%"],
        &["存货管理", "组织月度盘点", "<", "40%"],
        &["教育水平", "本科，会计专业", "<", "<"],
        &["知识技能", "三年以上制造业经验", "<", "<"],
    ]);
    let outcome = read_word(&[word_text("远山乳业有限公司岗位说明书"), form]).await;
    assert_eq!(outcome.column("titles"), json!([["成本会计"]]));
}

#[tokio::test]
async fn a_form_with_labels_in_two_languages_is_one_job() {
    let form = word_table(&[
        &["职位名称\nJob Title", "应付会计", "职级\nGrade", "G5"],
        &["工作地点\nLocation", "大连", "学历\nEducation", "本科"],
    ]);
    let text = word_text("远山流体有限公司\n岗位职责：核对供应商发票，安排每周付款，按月编制账龄报告，配合年度审计。");
    let outcome = read_word(&[text, form]).await;
    assert_eq!((outcome.column("titles"), outcome.column("locations")), (json!([["应付会计"]]), json!([["大连"]])));
}

#[tokio::test]
async fn a_pdf_of_prose_is_read_as_text() {
    let lines = ["Acme is hiring a Backend Engineer", "Location: Berlin", "Salary: EUR 70,000 - 90,000", "- 1 -"];
    let page = lines.iter().enumerate().map(|(line, text)| print(50, 780 - 14 * line, text)).collect();
    let record = &Cli::new().extract("job.pdf", pdf(&[page], "")).await.records()[0];
    let found = ["company", "titles", "locations", "salary_max"].map(|field| &record[field]);
    assert_eq!(json!(found), json!(["Acme", ["Backend Engineer"], ["Berlin"], 90000]));
}

#[tokio::test]
async fn a_running_header_is_read_once() {
    let header = print(30, 820, "Backend Engineer - Berlin - Acme");
    let bodies = [
        ["Acme is hiring a Backend Engineer", "Responsibilities:", "Design the services behind our shop"],
        ["Keep them running day and night", "Requirements:", "Five years of Rust"],
    ];
    let pages = bodies.iter().zip(1..).map(|(lines, page)| {
        let body: String = lines.iter().zip(0..).map(|(text, line)| print(50, 740 - 14 * line, text)).collect();
        format!("{header}{body}{}", print(30, 20, &format!("Printed from acme.example  Page {page} of 2")))
    });
    let records = Cli::new().extract("job.pdf", pdf(&Vec::from_iter(pages), "")).await.records();
    let [record] = &records[..] else { panic!("{records:?}") };
    assert!(!record["description"].as_str().unwrap().contains("Berlin"), "{record}");
    assert_eq!(record["requirements"], "Five years of Rust");
}

#[tokio::test]
async fn a_word_form_belongs_to_the_job_that_its_heading_names() {
    let row = |cells: [&str; 2]| {
        format!("<w:tr>{}</w:tr>", cells.map(|text| format!("<w:tc><w:p>{}</w:p></w:tc>", run(text))).concat())
    };
    let rows = [
        ["Reports to", "Head of Finance"],
        ["Location", "Leeds"],
        ["Salary", "£31,000"],
        ["Closing date", "15 January 2027"],
    ];
    let body = format!(
        "<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>Payroll Officer</w:t></w:r></w:p><w:tbl>{}</w:tbl><w:p>{}</w:p>",
        rows.map(row).concat(),
        run("Northmoor Housing Ltd is looking for someone to run its monthly payroll. Send your CV to hr@example.com"),
    );
    let records = Cli::new().extract("job.docx", docx(|out| out.write_all(body.as_bytes()).unwrap())).await.records();
    let found = ["titles", "locations", "salary_min", "deadline"].map(|field| &records[0][field]);
    assert_eq!((records.len(), json!(found)), (1, json!([["Payroll Officer"], ["Leeds"], 31000, "2027-01-15"])));
}

#[tokio::test]
async fn a_ruled_table_is_rebuilt_with_its_merged_and_wrapped_cells_across_pages() {
    let first = [
        ["公司名称", "岗位", "工作地点", "招聘人数"],
        ["星河科技", "分布式存储系统研发\n工程师", "北京", "3"],
        ["", "产品经理", "上海", "1"],
    ];
    let second = [["云杉网络", "设计师", "杭州", "2"]];
    let pages = [table(&first, true) + &print(290, 30, "1"), table(&second, true)];
    let outcome = Cli::new().extract("jobs.pdf", pdf(&pages, "")).await;
    assert_eq!(outcome.column("company"), json!(["星河科技", "星河科技", "云杉网络"]));
    assert_eq!(outcome.column("titles"), json!([["分布式存储系统研发工程师"], ["产品经理"], ["设计师"]]));
    assert_eq!(outcome.column("headcount"), json!([3, 1, 2]));
}

#[tokio::test]
async fn a_row_that_a_page_break_cuts_is_one_row_under_the_tables_caption() {
    let header = ["公司名称", "岗位", "工作地点", "任职要求"];
    let first = print(200, 790, "二〇二七届秋招岗位表")
        + &table(&[header, ["星河科技", "会计", "北京", "持有中级会计职称"]], true);
    let second = table(&[header, [" ", " ", " ", "者优先"], ["云杉网络", "设计师", "杭州", "会画画"]], true);
    let outcome = Cli::new().extract("jobs.pdf", pdf(&[first, second], "")).await;
    assert_eq!(outcome.column("requirements"), json!(["持有中级会计职称者优先", "会画画"]));
    assert_eq!(outcome.column("recruitment_types"), json!([["autumn"], ["autumn"]]));
}

#[tokio::test]
async fn a_table_without_rules_is_rebuilt_from_its_alignment() {
    let rows = [
        ["Company", "Title", "Location", "Deadline"],
        ["Acme", "Backend\nEngineer", "Berlin", "2026-10-01"],
        ["Contoso", "Designer", "Austin, TX", "2026-11-01"],
    ];
    let outcome = Cli::new().extract("jobs.pdf", pdf(&[table(&rows, false)], "")).await;
    assert_eq!(outcome.column("titles"), json!([["Backend Engineer"], ["Designer"]]));
    assert_eq!(outcome.column("deadline"), json!(["2026-10-01", "2026-11-01"]));
}

#[tokio::test]
async fn a_pdf_that_cannot_be_read_is_refused_with_the_cause() {
    let page = print(50, 780, "Acme is hiring a Backend Engineer");
    let key = "ab".repeat(32);
    let lock = format!("/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >> /ID [<01> <01>]");
    let cli = Cli::new();
    cli.extract("a.pdf", pdf(std::slice::from_ref(&page), &lock)).await.assert_ends(2, "password");
    let whole = pdf(&vec![page.clone(); 10], "");
    cli.extract("a.pdf", &whole[..whole.len() / 2]).await.assert_ends(2, "damaged");
    cli.extract("a.pdf", pdf(&vec![page; 501], "")).await.assert_ends(2, "501 pages");
    cli.extract("a.pdf", b"%PDF-1.4\n\x00\x01 and then nothing").await.assert_ends(2, "damaged");
}

#[tokio::test]
async fn a_word_document_keeps_its_links_and_drops_what_was_deleted() {
    let body = format!(
        "<w:p>{}{}</w:p><w:p>{}<w:del>{}</w:del>{}</w:p><w:p><w:hyperlink r:id=\"r1\">{}</w:hyperlink></w:p>",
        run("星河科技招聘"),
        run("R&amp;D工程师"),
        run("工作地点："),
        run("北京"),
        run("上海"),
        run("点此投递"),
    );
    let record =
        &Cli::new().extract("job.docx", docx(|out| out.write_all(body.as_bytes()).unwrap())).await.records()[0];
    let found = ["titles", "locations", "apply_url"].map(|field| &record[field]);
    assert_eq!(json!(found), json!([["R&D工程师"], ["上海"], "https://jobs.example.com/a?x=1&y=2"]));
}

#[tokio::test]
async fn a_word_table_repeats_its_merged_cells() {
    let cell = |text: &str| match text {
        "" => "<w:tc><w:tcPr><w:vMerge/></w:tcPr><w:p/></w:tc>".to_owned(),
        _ => format!("<w:tc><w:tcPr><w:vMerge w:val=\"restart\"/></w:tcPr><w:p>{}</w:p></w:tc>", run(text)),
    };
    let rows = [["公司", "岗位", "地点"], ["星河科技", "后端工程师", "北京"], ["", "产品经理", "上海"]];
    let rows: String = rows.iter().map(|row| format!("<w:tr>{}</w:tr>", row.map(cell).concat())).collect();
    let outcome = Cli::new().extract("jobs.docx", docx(|out| write!(out, "<w:tbl>{rows}</w:tbl>").unwrap())).await;
    assert_eq!(outcome.column("company"), json!(["星河科技", "星河科技"]));
}

#[tokio::test]
async fn a_word_row_that_starts_further_in_keeps_its_columns() {
    let cells =
        |texts: &[&str]| texts.iter().map(|text| format!("<w:tc><w:p>{}</w:p></w:tc>", run(text))).collect::<String>();
    let (header, row) = (cells(&["序号", "公司", "岗位"]), cells(&["星河科技", "会计"]));
    let table =
        format!(r#"<w:tbl><w:tr>{header}</w:tr><w:tr><w:trPr><w:gridBefore w:val="1"/></w:trPr>{row}</w:tr></w:tbl>"#);
    let outcome = Cli::new().extract("jobs.docx", docx(|out| out.write_all(table.as_bytes()).unwrap())).await;
    assert_eq!(outcome.column("titles"), json!([["会计"]]));
}

#[tokio::test]
async fn a_word_form_says_what_is_ticked_however_its_boxes_are_made() {
    let symbol = |font: &str, code: &str| format!(r#"<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>"#);
    let letter = |letter: &str| {
        format!(
            r#"<w:r><w:rPr><w:rFonts w:ascii="Wingdings 2" w:hAnsi="Wingdings 2"/></w:rPr><w:t>{letter}</w:t></w:r>"#
        )
    };
    let field = |state: u8| {
        let data = format!(r#"<w:ffData><w:checkBox><w:default w:val="{state}"/></w:checkBox></w:ffData>"#);
        format!(
            r#"<w:r><w:fldChar w:fldCharType="begin">{data}</w:fldChar></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>"#
        )
    };
    for (empty, ticked) in [
        (symbol("Wingdings 2", "00A3"), symbol("Wingdings 2", "0052")),
        (symbol("Wingdings", "F0A8"), symbol("Wingdings", "F0FE")),
        (letter("£"), letter("R")),
        (field(0), field(1)),
        (run("☐"), run("☒")),
    ] {
        let (job, label) = (run("星河科技招聘会计"), run("工作地点："));
        let body = format!("<w:p>{job}</w:p><w:p>{label}{empty}{}{ticked}{}</w:p>", run("南京"), run("苏州"));
        let outcome = Cli::new().extract("form.docx", docx(|out| out.write_all(body.as_bytes()).unwrap())).await;
        assert_eq!(outcome.column("locations"), json!([["苏州"]]), "{ticked}");
    }
}

#[tokio::test]
async fn a_pdf_form_gives_what_was_entered_and_not_what_was_struck_out() {
    let lines = ["公司：星河科技", "岗位", "地点：　　南京　　　苏州", "邮箱", "Salary: 9K 12K"];
    let page = lines.iter().enumerate().map(|(line, text)| print(50, 780 - 20 * line, text)).collect();
    let title: String = "会计".encode_utf16().map(|unit| format!("{unit:04x}")).collect();
    let annotations = [
        format!("/Subtype /Widget /FT /Tx /Rect [120 755 300 773] /V <feff{title}>"),
        "/Subtype /Widget /FT /Btn /Rect [88 738 98 748] /AS /Off".into(),
        "/Subtype /Widget /FT /Btn /Rect [138 738 148 748] /AS /Yes /V /Yes".into(),
        "/Subtype /FreeText /Rect [120 715 300 733] /Contents (hr@xinghe.example.com)".into(),
        "/Subtype /StrikeOut /Rect [83 697 97 710] /QuadPoints [83 710 97 710 83 697 97 697]".into(),
    ];
    let record = &Cli::new().extract("form.pdf", annotated_pdf(&[page], &annotations, "")).await.records()[0];
    let found = ["titles", "locations", "contact_email", "salary_text"].map(|field| &record[field]);
    assert_eq!(json!(found), json!([["会计"], ["苏州"], "hr@xinghe.example.com", "12K"]));
}

#[tokio::test]
async fn a_word_document_that_unpacks_without_end_is_refused() {
    let megabyte = vec![b' '; 1 << 20];
    let bomb = docx(|out| (0..201).for_each(|_| out.write_all(&megabyte).unwrap()));
    Cli::new().extract("bomb.docx", bomb).await.assert_ends(2, " MB");
}

/// Each `<p>` makes the parser copy every formatting element that is still open: 20 million nodes from 200 kB.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_file_that_exhausts_its_parser_fails_alone() {
    let open: String = (0..500).map(|n| format!("<b id={n}>")).collect();
    let cli = Cli::new();
    cli.file("bomb.html", format!("<html><body><p>{open}{}", "<p>x".repeat(40_000)));
    cli.file("job.txt", "星河科技招后端工程师，北京，15-25K");
    let outcome = cli.run(&["extract", "bomb.html", "job.txt"]).await;
    assert!(outcome.stderr.contains("900 MB of memory"), "{}", outcome.stderr);
    assert_eq!(outcome.column("company"), json!(["星河科技"]));
}
