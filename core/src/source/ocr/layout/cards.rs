//! Job apps and posters say what a value is by where it stands. This writes such labels out, and drops the recruiter,
//! whose own title would pass for an opening.

use super::paragraph::Paragraph;
use crate::job::text::{has_digit, pattern};

pub fn label(paragraphs: Vec<Paragraph>) -> Vec<Paragraph> {
    let recruiter = pattern!("^.{1,2}(女士|先生|小姐) ?([·•・.].*|.{1,4}活跃|在线)?$");
    let mut labelled: Vec<Paragraph> = Vec::new();
    let mut under_recruiter = false;
    for mut paragraph in paragraphs {
        let line = paragraph.pieces.join(" ");
        let employer = employer(&line, under_recruiter);
        under_recruiter = false;
        if recruiter.is_match(&paragraph.pieces[0]) && !has_digit(&line) {
            under_recruiter = !paragraph.pieces.remove(0).contains(['·', '•', '・']);
            if let [place] = &mut paragraph.pieces[..]
                && !under_recruiter
                && !pattern!("投递|申请|沟通").is_match(place)
            {
                place.insert_str(0, "工作地点：");
            }
        } else if let Some(name) = employer {
            paragraph.pieces = vec![format!("公司：{name}")];
            let mut heads = labelled.iter_mut().rev().take(4);
            if let Some(((title, pay), head)) = heads.find_map(|head| Some((title_and_pay(&head.pieces)?, head))) {
                head.pieces = vec![format!("公司：{name}\n岗位：{title}\n薪资：{pay}")];
                continue;
            }
        } else if paragraph.pieces.len() > 1 && labelled.last().is_some_and(|above| above.pieces == ["职位详情"]) {
            // Skill tags, such as Java, which alone would be a title.
            paragraph.pieces = vec![format!("任职要求：{}", paragraph.pieces.join("、"))];
        } else if let Some(step) = labelled.last_mut().filter(|step| is_dated_step(&step.pieces, &line)) {
            step.pieces = vec![format!("网申时间：{line}")];
            continue;
        }
        if !paragraph.pieces.is_empty() {
            labelled.push(paragraph);
        }
    }
    labelled
}

/// `橙子优选 B轮 20-99人`, or `橙子优选 · 人事经理` under the recruiter's name.
fn employer(line: &str, under_recruiter: bool) -> Option<&str> {
    let size_or_funding = pattern!("[0-9]+-[0-9]+人|[0-9]+人以[上下]|不需要融资|未融资|已上市|天使轮|[A-D]轮");
    let name = match size_or_funding.find_iter(line).collect::<Vec<_>>()[..] {
        [first, _, ..] => &line[..first.start()],
        _ => line.split_once(['·', '•', '・']).filter(|_| under_recruiter)?.0,
    };
    let name = name.trim_matches([' ', '|', '·', '•']);
    ((2..=24).contains(&name.chars().count()) && !name.contains(['：', '，'])).then_some(name)
}

fn title_and_pay(pieces: &[String]) -> Option<(String, String)> {
    let line = pieces.join(" ");
    let parts = pattern!("^([^：]*?[^：0-9. ]) ?((?:[0-9.]+[kK千万]?-[0-9.]+ ?[kK千万元]|(?:薪资)?面议).{0,8})$")
        .captures(&line)?;
    Some((parts[1].to_owned(), parts[2].to_owned()))
}

/// The first step of a poster's timeline, with its dates underneath.
fn is_dated_step(step: &[String], line: &str) -> bool {
    matches!(step, [step] if ["网申", "简历投递", "投递简历", "网申/内推", "报名"].contains(&&**step))
        && pattern!("^([0-9]|即日).*[-~—至].*[0-9]").is_match(line)
}
