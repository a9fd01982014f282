//! Text as lines without markup, each knowing its label and the section that it stands in.

use rustc_hash::FxHashSet;

use super::label::Label;
use super::markup;
use crate::job::text::{after, before, has_han, is_emoji, pattern, simplified};
use crate::job::{Dictionaries, Evidence, Field};
use crate::lang::is_han;

/// The level of a line that is all bold, below every real heading.
const BOLD: u8 = 7;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Marker {
    #[default]
    None,
    Bullet,
    Number,
    /// 一、二、三
    Numeral,
}

#[derive(Clone, Debug, Default)]
pub struct Line {
    pub text: String,
    /// The same bytes in lower case and Simplified Chinese, for matching.
    pub lower: String,
    /// The words of each link, and its target.
    pub links: Vec<(String, String)>,
    pub heading: Option<u8>,
    pub marker: Marker,
    pub after_gap: bool,
    /// It was cut from the line before it.
    pub runs_on: bool,
    /// It begins with a picture, as a bullet or to catch the eye.
    pub has_emoji: bool,
    pub struck: bool,
    /// It stands above the label with which each part of the text begins, as a job's title does.
    pub heads_a_part: bool,
    pub label: Option<Label>,
    pub value_at: usize,
    /// The label that governs this line: its own, or one above it.
    pub section: Option<Label>,
}

impl Line {
    /// The label as written.
    pub fn name(&self) -> &str {
        &self.text[..self.value_at]
    }

    /// What follows the label; the whole line if it has none.
    pub fn value(&self) -> &str {
        self.text[self.value_at..].trim()
    }

    /// How the line is set, which the like items of a list have in common.
    pub fn form(&self) -> &'static str {
        match (self.heading, self.marker) {
            (Some(1), _) => "h1",
            (Some(2), _) => "h2",
            (Some(BOLD), _) => "bold",
            (Some(_), _) => "h3",
            (None, Marker::Bullet) => "bullet",
            (None, Marker::Number) => "number",
            (None, Marker::Numeral) => "numeral",
            (None, Marker::None) if self.has_emoji => "emoji",
            (None, Marker::None) => "plain",
        }
    }

    pub fn label_name(&self) -> &'static str {
        self.label.map_or("-", Label::name)
    }

    pub fn section_name(&self) -> &'static str {
        self.section.map_or("-", Label::name)
    }

    pub fn quote(&self) -> Evidence {
        quote(&self.text)
    }
}

pub fn quote(text: &str) -> Evidence {
    Evidence::quote(after(text.trim(), 0, 200))
}

pub fn lines(text: &str, dictionaries: &Dictionaries) -> Vec<Line> {
    let text = markup::plain(text);
    let mut lines = Vec::new();
    let mut after_gap = false;
    for written in text.lines() {
        let before = lines.len();
        for piece in pieces(written).into_iter().flat_map(bounded) {
            let runs_on = lines.len() > before;
            let line = parse(piece, dictionaries);
            lines.extend(line.map(|line| Line { after_gap: std::mem::take(&mut after_gap), runs_on, ..line }));
        }
        after_gap = lines.len() == before;
    }
    // The name of a job app's screen, not of a section.
    if lines.first().is_some_and(|first| first.text == "职位详情") {
        lines.remove(0);
    }
    for at in heads_of_parts(&lines) {
        lines[at].heads_a_part = true;
    }
    assign_sections(&mut lines);
    lines
}

/// Cuts an endless line, at a sentence's end if it has one, so that work within a line stays small.
fn bounded(mut line: &str) -> impl Iterator<Item = &str> {
    const LONGEST: usize = 3000;
    std::iter::from_fn(move || {
        let most = &line[..line.floor_char_boundary(LONGEST)];
        let stop = pattern!("。|\\. ").find_iter(most).last().filter(|_| most.len() < line.len());
        let piece;
        (piece, line) = line.split_at(stop.map_or(most.len(), |stop| stop.end()));
        (!piece.is_empty()).then_some(piece)
    })
}

/// Splits a line where a paste lost its line breaks: before each label, and before 一、二、三 or ①②③.
fn pieces(line: &str) -> Vec<&str> {
    // `QualificationsStrong writing`.
    let glued =
        pattern!("^([A-Z][a-z]+(?: [A-Za-z][a-z]+){0,2})[A-Z][a-z]*[ ’']").captures(line).and_then(|it| it.get(1));
    let heading = glued.filter(|words| Label::built_in(words.as_str()).is_some_and(Label::opens_prose));
    let mut cuts = Vec::from_iter([0].into_iter().chain(heading.map(|words| words.end())));
    for hit in pattern!(r"【([^【】]{1,14})】|[:：]|[。；！)）件] ?([一二三四五六七八九十]、)|[。；：程宜项]([（(][一二三四五六七八九十][)）])|([①-⑳])").captures_iter(line) {
        let Some(whole) = hit.get(0) else { continue };
        let cut = match (hit.get(1), hit.get(2).or(hit.get(3)).or(hit.get(4))) {
            (Some(words), _) => Label::of(words.as_str()).filter(|_| !is_tag(words.as_str())).map(|_| whole.start()),
            (_, Some(numeral)) => Some(numeral.start()),
            _ => label_before(line, whole.start()),
        };
        let last = cuts[cuts.len() - 1];
        // What precedes must be more than the line's own bullet or number.
        let has_words = |cut: &usize| *cut > last && line[last..*cut].chars().filter(|c| c.is_alphabetic()).nth(1).is_some();
        cuts.extend(cut.filter(has_words));
    }
    cuts.push(line.len());
    let pieces = cuts.windows(2).map(|cut| &line[cut[0]..cut[1]]);
    let next_number = pattern!(r"([^0-9a-zA-Z=/.:_ -] ?)[0-9][.、] ?$");
    pieces
        .enumerate()
        .map(|(index, piece)| match next_number.captures(piece).and_then(|parts| parts.get(1)) {
            Some(kept) if index + 2 < cuts.len() => &piece[..kept.end()],
            _ => piece,
        })
        .collect()
}

/// Where the label that ends at a colon begins.
fn label_before(line: &str, colon: usize) -> Option<usize> {
    let end = line[..colon].trim_end_matches([' ', '*']).len();
    let window = before(line, end, 20);
    let start = end - window.len();
    let (at, label) = window
        .char_indices()
        .map(|(at, _)| start + at)
        .filter(|&at| !(line[..at].ends_with(|c: char| c.is_ascii_alphabetic()) && line.as_bytes()[at].is_ascii()))
        .find_map(|at| Some((at, Label::built_in(&line[at..end])?)))?;
    let (lead, words) = (line[..at].trim_end_matches('*'), &line[at..end]);
    let stands_apart = if words.is_ascii() {
        let goes_on_a_form =
            lead.contains(": ") && words.starts_with(char::is_uppercase) && matches!(label, Label::Field(_));
        goes_on_a_form
            || lead.ends_with("  ")
            || lead.trim_end().ends_with(|c: char| !c.is_ascii() || "|.;,".contains(c))
    } else {
        let is_distinct = words.chars().count() >= 4 && !lead.ends_with(['的', '和', '及', '与', '或']);
        !lead.ends_with(|c| is_han(c) || "、/&".contains(c))
            || is_distinct
            || label == Label::Field(Field::ReferralCode)
    };
    let near = before(lead, lead.len(), 100);
    let in_link = near.rfind('[') > near.rfind(']');
    // "诚聘：" belongs to the employer's name before it.
    let is_verb = label == Label::TITLES && !words.contains('位');
    (stands_apart && !in_link && !is_verb).then_some(at)
}

fn parse(written: &str, dictionaries: &Dictionaries) -> Option<Line> {
    let mut line = Line::default();
    let mut text = written.trim().trim_start_matches(['>', ' ']);
    let hashes = text.len() - text.trim_start_matches('#').len();
    if (1..=6).contains(&hashes)
        && text.matches('#').count() <= hashes + text.matches("C#").count() + text.matches("/#").count()
    {
        (line.heading, text) = (Some(hashes as u8), text[hashes..].trim_start());
    }
    if pattern!(r"^(?:[0-9]+\. )?\*\*[^*]+\*\*[:：]?$").is_match(text) {
        line.heading = line.heading.or(Some(BOLD));
    }
    line.struck = pattern!(r"^[-*0-9.、 ]*~~[^~]+~~$").is_match(text);

    let link = pattern!(r#"\[([^\[\]]*)\]\(((?:https?://|mailto:|tel:)(?:[^() ]|\([^() ]*\))+)(?: "[^"]*")?\)"#);
    let mut searched = 0;
    let text = link.replace_all(text, |parts: &regex::Captures<'_>| {
        let (words, target) = (parts[1].replace("**", ""), &parts[2]);
        match target.strip_prefix("mailto:").or(target.strip_prefix("tel:")).and_then(|rest| rest.split('?').next()) {
            Some(contact) if words.contains(contact) => words,
            Some(contact) => format!("{words} {contact}"),
            None if words.trim().starts_with("http") => format!(" {target} "),
            // Text that was copied from a portal has its words linked to searches for them.
            None if is_a_search(target) => {
                searched += words.len();
                words
            }
            None => {
                line.links.push((words.trim().to_owned(), target.to_owned()));
                words
            }
        }
    });
    line.has_emoji = text.starts_with(is_emoji);
    let text = text.replace("**", "").replace("~~", "").replace(is_emoji, " ").replace('\t', "  ");

    let marker = pattern!(
        r"^[ ?？]*(?:(?<bullet>[-*+•·・。–—]+)|(?<number>[0-9]{1,2} ?[、．)）,]|[0-9]{1,2}\.|0[1-9] |[(（][0-9]{1,2}[)）]|[①-⑳])",
        r"|(?<numeral>[一二三四五六七八九十]{1,3}[、.：:]|[(（][一二三四五六七八九十]{1,2}[)）]))? *",
    );
    let lead = marker.captures(&text)?;
    let rest = &text[lead.get(0)?.end()..];
    let is_figure = match lead[0].chars().last() {
        Some(',') if pattern!("^(?:[0-9]{2},)*[0-9]{3}(?:$|[^0-9])").is_match(rest) => true,
        Some('.' | ',') => pattern!(
            "^[0-9]+ ?(?:[-–—~/至到kKwW万千元日号€£$]|$",
            "|(?i-u:lpa|la(?:c|kh)s?|juta|jt|million|per|an hour|hourly|p[./]?h|to [0-9.]+|usd|gbp|euros?|eur)(?-u:\\b))"
        )
        .is_match(rest),
        // 03 薪资待遇 is numbered, and 03 October is not.
        _ => pattern!("0[1-9] +$").is_match(&lead[0]) && !pattern!("^[一-鿿&&[^月日号]]").is_match(rest),
    };
    let kinds = [("bullet", Marker::Bullet), ("number", Marker::Number), ("numeral", Marker::Numeral)];
    if !is_figure {
        line.marker = kinds.into_iter().find(|(name, _)| lead.name(name).is_some()).map_or(Marker::None, |kind| kind.1);
    }
    line.text =
        if is_figure { text.as_str() } else { rest }.trim().trim_end_matches(['(', '（', '?', '|']).trim().to_owned();
    line.lower = simplified(&line.text).to_ascii_lowercase();
    if let Some((label, value_at)) = split_label(&line.text, dictionaries) {
        (line.label, line.value_at) = (Some(label), value_at);
    } else if searched >= line.text.len() && pattern!("jobs|salar|招聘|工资").is_match(&line.lower) {
        line.label = Some(Label::Related);
    }
    line.text.contains(char::is_alphanumeric).then_some(line)
}

fn is_a_search(url: &str) -> bool {
    pattern!(r"//(?:www\.)?(?:baidu|so|sogou|google|bing)\.com/(?:s|web|search)\?|indeed\.com/(?:q-|salary|jobs\?)")
        .is_match(url)
}

/// 【内推】 and 【招聘】 mark a headline, and announce no value.
fn is_tag(words: &str) -> bool {
    ["内推", "招聘", "急招", "诚聘", "hiring", "remote"].contains(&&*words.to_lowercase())
}

fn split_label(text: &str, dictionaries: &Dictionaries) -> Option<(Label, usize)> {
    let marked = pattern!(r"^(?:[【\[「]([^】\]」]{1,40})[】\]」] ?[:：]?|([^:：]{1,45})[:：])")
        .captures(text)
        .and_then(|parts| {
            let words = parts.get(1).or(parts.get(2))?.as_str();
            let label = Label::of(words).or_else(|| Label::from_header(words.trim(), dictionaries))?;
            (parts.get(1).is_none() || !is_tag(words)).then_some((label, parts.get(0)?.end()))
        });
    let alone = || {
        let label =
            Label::of(text).filter(|&label| label != Label::Field(Field::Workplace) || text.len() > "remote".len());
        Some((label?, text.len()))
    };
    // Pictures and pages set a label apart by space alone.
    let spaced = || {
        let (words, value) =
            text.split_once("  ").or_else(|| text.split_once(' ').filter(|(words, _)| has_han(words)))?;
        let is_verb = ["招聘", "诚聘", "急招", "内推", "工作", "关于", "面向", "公司"].contains(&words);
        Some((Label::built_in(words).filter(|_| !is_verb)?, text.len() - value.len()))
    };
    // `Location - Leeds`, but not `Remote - US`.
    let dashed = || {
        let (whole, [words]) = pattern!("^([A-Za-z][A-Za-z ]{1,24}?) ?[-–—] ").captures(text)?.extract();
        let names_a_value = |label: &Label| matches!(label, Label::Field(field) if *field != Field::Workplace);
        Some((Label::built_in(words).filter(|label| names_a_value(label) && !label.opens_prose())?, whole.len()))
    };
    marked.or_else(alone).or_else(spaced).or_else(dashed)
}

/// Jobs that are described alike each begin with the same label, which is the first to recur.
fn heads_of_parts(lines: &[Line]) -> Vec<usize> {
    const LONGEST: usize = 120;
    // A form has labels that we do not know, too.
    let opening = |line: &Line| match line.label {
        Some(label) => Some(label.name().to_owned()),
        None => Some(pattern!("^([^:：，,。]{2,12})[:：] ?[^ ]").captures(&line.text)?[1].to_owned()),
    };
    let openings: Vec<Option<String>> = lines.iter().map(opening).collect();
    let mut seen = FxHashSet::default();
    let Some(first) = openings.iter().flatten().find(|opening| !seen.insert(*opening)) else { return Vec::new() };
    let is_a_head = |&at: &usize| {
        let line = &lines[at];
        let ends_a_list = line.marker == Marker::Bullet && at > 0 && lines[at - 1].marker == Marker::Bullet;
        openings[at + 1].as_ref() == Some(first)
            && line.label.is_none()
            && line.text.len() <= LONGEST
            && !line.text.ends_with(['。', '.'])
            && !ends_a_list
    };
    (0..lines.len() - 1).filter(is_a_head).collect()
}

fn assign_sections(lines: &mut [Line]) {
    // The label in force, the level of its heading, and whether it has had a value yet.
    let mut open: Option<(Label, Option<u8>, bool)> = None;
    for line in lines {
        let has_value = !line.value().is_empty();
        let in_prose = open.is_some_and(|(label, ..)| label.opens_prose());
        open = match (line.label, open) {
            (Some(label), _) if in_prose && has_value && line.marker != Marker::None && !label.opens_prose() => open,
            (Some(label), _) => Some((label, line.heading, has_value)),
            (None, Some((label, ..))) if line.heads_a_part && label.opens_prose() => None,
            (None, Some((label, level, filled))) => {
                let is_list = matches!(label, Label::TITLES | Label::Openings);
                let goes_on =
                    is_list || matches!(label, Label::Apply | Label::Field(Field::SalaryText | Field::Events));
                let ends = match line.heading.or((line.marker == Marker::Numeral && !is_list).then_some(BOLD)) {
                    // Other jobs' titles are set as large as the words above them.
                    Some(own) if label == Label::Related => own < level.unwrap_or(3),
                    Some(own) => level.map_or(own < BOLD || filled, |level| own <= level),
                    None if label == Label::About
                        && filled
                        && pattern!("热招|岗位|面向.*毕业生|[年月]薪").is_match(&line.text) =>
                    {
                        true
                    }
                    None if launches_a_round(line) => true,
                    None if matches!(label, Label::Place | Label::Field(Field::Locations)) && is_short_item(line) => {
                        false
                    }
                    None if label.opens_prose() || (goes_on && level.is_some()) => false,
                    None => filled && (!goes_on || (line.after_gap && !(is_list && line.marker != Marker::None))),
                };
                (!ends).then_some((label, level, true))
            }
            (None, None) => None,
        };
        line.section = open.map(|(label, ..)| label);
    }
}

/// The headline of the next posting, which a screenshot may show with no gap above it.
fn launches_a_round(line: &Line) -> bool {
    line.marker == Marker::None
        && pattern!("^[^，。]{2,30}[秋春校]招(?:正式)?(?:开啦|启动|开启|开始)[啦了!！]*$").is_match(&line.text)
}

fn is_short_item(line: &Line) -> bool {
    line.marker == Marker::Bullet && !line.after_gap && line.text.len() < 30
}

/// The sentences of a line, or with `commas` its clauses. Commas in numbers and dots in addresses split nothing.
pub fn clauses(text: &str, commas: bool) -> impl Iterator<Item = &str> {
    let breaks = if commas { pattern!("[。；！？，]|[.;!?,] |  ") } else { pattern!("[。；！？]|[.;!?] ") };
    let mut start = 0;
    let is_abbreviation = |end: usize| {
        pattern!(r"(?i-u)\b(?:sr|jr|inc|[a-z]|ph\.d|rs|jan|feb|aug|sept?|oct|nov|dec)$").is_match(before(text, end, 6))
    };
    let ends = breaks.find_iter(text).filter(move |hit| hit.as_str() != ". " || !is_abbreviation(hit.start()));
    let ends = ends.map(|hit| hit.range()).chain(std::iter::once(text.len()..text.len()));
    ends.map(move |end| text[std::mem::replace(&mut start, end.end)..end.start].trim()).filter(|part| !part.is_empty())
}
