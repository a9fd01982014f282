//! Takes out of a text what its medium put there: tags, emoji written as words, a form's empty boxes, a byline.

use std::borrow::Cow;

use regex::Captures;

use super::label::Label;
use crate::job::text::{fold, pattern};

pub fn plain(text: &str) -> String {
    let text = without_markup(&as_markdown(&without_page_settings(&fold(text))));
    unwrapped(&with_whole_links(&with_whole_emails(&without_bylines(&without_unticked(&text)))))
}

/// A static site's front matter mixes facts about the job with settings of its page.
fn without_page_settings(text: &str) -> Cow<'_, str> {
    pattern!("^---\n((?:.*\n){1,60}?)---\n").replace(text, |block: &Captures<'_>| {
        let is_setting = |line: &str| {
            let key = pattern!("^([a-z_]+):").captures(line);
            line.starts_with("# ") || key.is_some_and(|key| &key[1] == "summary" || Label::of(&key[1]).is_none())
        };
        let is_front_matter = block[1].lines().any(|line| line.starts_with("title:"));
        block[1]
            .lines()
            .filter(|line| !(is_front_matter && is_setting(line)))
            .flat_map(|line| [line, "\n"])
            .collect::<String>()
    })
}

/// Markdown files and forum posts may hold HTML's headings, lists and links.
fn as_markdown(text: &str) -> Cow<'_, str> {
    let tags = pattern!(
        r#"<a [^<>]*?href="(?<target>[^"<> ]*)"[^<>]*>(?<words>[^<>\n]*)</a>|<h(?<level>[1-6])(?: [^<>\n]*)?>|(?<item>\s*<li>)"#,
        "|</(?:h[1-6]|li)>|</?[uo]l>",
    );
    tags.replace_all(text, |tag: &Captures<'_>| match (tag.name("target"), tag.name("level")) {
        (Some(target), _) if target.as_str().contains(':') => format!("[{}]({})", &tag["words"], target.as_str()),
        (Some(_), _) => tag["words"].to_owned(),
        (_, Some(level)) => "#".repeat(level.as_str().parse().unwrap_or(1)) + " ",
        _ if tag.name("item").is_some() => "\n- ".to_owned(),
        _ => String::new(),
    })
}

fn without_markup(text: &str) -> String {
    let unseen = pattern!(
        r"(?s:<!--.*?-->)|!\[[^\]\n]*\]\([^)\n]*\)|</?(?:img|b|strong|font|span|div|u|center|details|summary|su[bp]|small|em|i)(?: [^>\n]*)?>|`",
        // Slack and WeChat write emoji as words.
        r"|(?m:^| )(?::[a-z][a-z0-9_]+:)+",
        r"|\[(?:哇|强|太阳|玫瑰|庆祝|烟花|爆竹|红包|礼物|爱心|握手|抱拳|胜利|加油|奋斗|呲牙|愉快|微笑|偷笑|捂脸|机智|嘿哈|耶|色|发|福|火|",
        r"鼓掌|勾引|拳头|合十|旺柴|好的|让我看看|社会社会|月亮|咖啡|蛋糕|拥抱|得意|坏笑|憨笑|转圈|跳跳|闪电|OK|666|图片|表情|[一-鿿]{1,4}R)\]",
    );
    let text = pattern!("<br ?/?>|</?p>").replace_all(text, "\n");
    let text = pattern!("([0-9kKuU元万]) ?/ ([月年天日时])").replace_all(&text, "$1/$2");
    // A range may be typed with two tildes, broken over two lines, or set in two boxes of a form.
    let text = pattern!(
        r"(?i-u:min(?:imum|\.)? (salary|pay|rate)|(salary|pay) min(?:imum)?)[:\s]+([^\n]{0,4}[0-9][0-9,.]*[kK]?)\s+",
        r"(?i-u:max(?:imum|\.)? (?:salary|pay|rate)|(?:salary|pay) max(?:imum)?)[:\s]+([^\n]{0,4}[0-9])",
    )
    .replace_all(&text, "$1$2: $3 - $4");
    let text = pattern!("([0-9kKwW千万元]) ?(?:~~+ ?([0-9])|[-~至]\n([0-9]{2,}(?:$|[^0-9.、)）])))")
        .replace_all(&text, "$1~$2$3");
    unseen.replace_all(&text, "").replace("&amp;", "&").replace("&nbsp;", " ").replace("&emsp;", " | ")
}

/// Boxes are choices only within a list or a line that has one ticked. Elsewhere they are bullets.
fn without_unticked(text: &str) -> String {
    let lists = pattern!(r"(?m)(?:^ *[-*] \[[ xX]\] .*\n?)+").replace_all(text, |list: &Captures<'_>| {
        let has_a_tick = pattern!(r"[-*] \[[xX]\] ").is_match(&list[0]);
        let items = list[0].split_inclusive('\n').filter(|item| !(has_a_tick && item.contains(" [ ] ")));
        items.map(|item| pattern!(r"\[[ xX]\] ").replace(item, "")).collect::<String>()
    });
    if !lists.contains('☑') {
        return lists.into_owned();
    }
    let clauses = pattern!("[^:：，。；\n]+").replace_all(&lists, |clause: &Captures<'_>| {
        let boxes_follow = clause[0].trim_end().ends_with(['☐', '□', '☑']);
        let unticked = if boxes_follow { pattern!("[^☐□☑]*[☐□]") } else { pattern!("[☐□][^☐□☑]*") };
        if clause[0].contains('☑') { unticked.replace_all(&clause[0], "").into_owned() } else { clause[0].to_owned() }
    });
    clauses.into_owned()
}

/// Chinese apps show the province that a post was sent from beside its time, and campus boards their own name.
fn without_bylines(text: &str) -> Cow<'_, str> {
    pattern!(
        "(?m)^([^:：\n]{0,30}20[0-9]{2}[-/年][0-9]{1,2}[-/月][0-9]{1,2}日? ?[0-9]{2}:[0-9]{2}) +(?:发[布表]于 ?)?[一-鿿]{2,3} *$",
        "|IP ?属地[:： ]*[一-鿿]{2,3}|^(?:发信[人站]|※ 来源)[:：].*\n?|^标  题[:：] ?",
    )
    .replace_all(text, "$1")
}

/// A narrow screen breaks an address anywhere, and `hr@example.co` is someone else's.
fn with_whole_emails(text: &str) -> Cow<'_, str> {
    let is_whole = |address: &str| pattern!(r"\.(?:com|cn|net|org|edu)$").is_match(address);
    pattern!("(?m)([a-zA-Z0-9]@[a-zA-Z0-9.-]*)\n([a-z0-9.-]+)($|[ ，。；（])").replace_all(
        text,
        |parts: &Captures<'_>| {
            let (start, end) = (&parts[1], &parts[2]);
            let is_open = end.starts_with('.') || !(is_whole(start) || start.contains('.') && end.contains('.'));
            let joined = format!("{start}{end}");
            if is_open && is_whole(&joined) { joined + &parts[3] } else { parts[0].to_owned() }
        },
    )
}

/// Mail and PDF break a long link too. Its rest is a line with no space that is no word, date or link in itself.
fn with_whole_links(text: &str) -> Cow<'_, str> {
    const NARROWEST: usize = 48;
    pattern!("(?m)(https?://[!-~]+)\n([a-zA-Z0-9%&=?/_-][a-zA-Z0-9%&=?/_.#-]+)$").replace_all(
        text,
        |parts: &Captures<'_>| {
            let (start, rest) = (&parts[1], &parts[2]);
            let is_open = start.ends_with(['-', '?', '&', '%']) && pattern!("^[a-z0-9].*[-/=0-9]").is_match(rest);
            let goes_on =
                pattern!("^[^.]*[a-z0-9][=&%][a-zA-Z0-9]|^[0-9a-f-]*(?:[a-f][0-9]|[0-9][a-f])[0-9a-f-]{4,}(?:$|[/?])");
            let is_broken = is_open || (start.len() >= NARROWEST && goes_on.is_match(rest));
            if is_broken { format!("{start}{rest}") } else { parts[0].to_owned() }
        },
    )
}

/// Mail and PDF break a paragraph at a fixed width, which would make each of its lines look like an item.
fn unwrapped(text: &str) -> String {
    const NARROWEST: usize = 56;
    let width = |line: &str| line.trim_end().chars().map(|c| if c.is_ascii() { 1 } else { 2 }).sum::<usize>();
    let lines: Vec<&str> = text.lines().collect();
    let widths: Vec<usize> = lines.iter().map(|line| width(line)).collect();
    let is_an_item = pattern!(r"^\s*(?:$|[^a-zA-Z一-鿿(“\x22]|[^:：，。,.]{1,30}[:：])");
    // Mail programs mark their own breaks with a space.
    let is_soft =
        |at: usize| (NARROWEST..80).contains(&widths[at]) && lines[at].ends_with(' ') && !lines[at].ends_with("  ");
    let is_flowed = (0..lines.len()).filter(|at| is_soft(*at)).count() * 4 > lines.len().max(16);
    let mut joined = String::with_capacity(text.len());
    for (at, line) in lines.iter().enumerate() {
        let next = lines.get(at + 1).map_or("", |next| next.trim_start());
        let near = &widths[at.saturating_sub(3)..(at + 4).min(lines.len())];
        let slack = if line.is_ascii() { 12 } else { 4 };
        let is_full = near.iter().all(|other| *other <= widths[at] + slack)
            && near.iter().filter(|other| widths[at].abs_diff(**other) <= slack).count() >= 3;
        let is_open = line.trim_end().ends_with(|c: char| c.is_alphabetic() || ",，、".contains(c));
        let is_prose = !line.contains(['|', '\t']) && !line.contains("://") && !line.starts_with('#');
        let goes_on = next.starts_with(char::is_lowercase) && !next.starts_with("http") && !next.contains('@');
        let is_wrapped = goes_on || (is_full && line.trim().len() > 40 && !line.contains("  ") && is_a_sentence(line));
        let is_broken = (NARROWEST..=130).contains(&widths[at]) && is_open && is_prose && is_wrapped;
        if (is_broken && !is_an_item.is_match(next)) || (is_flowed && is_soft(at) && !next.is_empty()) {
            joined.push_str(line.trim_end());
            joined.extend(line.trim_end().ends_with(|c: char| c.is_ascii()).then_some(' '));
        } else {
            joined.extend([*line, "\n"]);
        }
    }
    joined
}

/// The like lines of a list are full too, but have few small words.
fn is_a_sentence(line: &str) -> bool {
    pattern!("[的和与及、]|(?-u:\\b(?:the|and|of|to|is|in|for|with|will)\\b)").find_iter(line).count() >= 2
        && !pattern!("[0-9] ?[-~] ?[0-9]").is_match(line)
}
