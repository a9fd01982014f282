//! Links, written out or behind words, with what their addresses suggest.

use super::mention::Mention;
use crate::extract::prose::names::Names;
use crate::extract::prose::score::{about, few, yes};
use crate::extract::prose::text::{Span, Text};
use crate::job::contact::find_urls;
use crate::job::text::pattern;

pub fn find<'t>(text: &'t Text<'_>, names: &Names) -> Vec<Mention<'t>> {
    let mut links: Vec<(Span, String, bool)> = Vec::new();
    for (at, line) in text.lines.iter().enumerate() {
        links.extend(find_urls(&line.text).into_iter().map(|url| (text.span_at(at, &url.range), url.value, false)));
        for (words, url) in &line.links {
            let start = line.text.find(words.as_str()).unwrap_or(0);
            links.push((text.span_at(at, &(start..start + words.len())), url.clone(), true));
        }
    }
    links.retain(|(_, url, _)| !pattern!(r"(?i-u)\.(?:png|jpe?g|gif|webp|svg)(?:$|\?)").is_match(url));
    links.sort_by_key(|(span, ..)| span.start);
    let count = links.len();
    let mentions = links.into_iter().map(|(span, url, is_behind_words)| {
        let address = url.to_ascii_lowercase();
        Mention::new(text, span.clone(), url, |facts| {
            let path = address.trim_end_matches('/').matches('/').count().saturating_sub(2);
            let looks = looks_of(&address);
            facts.both("address", looks, few(path));
            facts.weighted(["address", looks, ""], 2.0);
            facts.flag("has-a-query", address.contains('?'));
            facts.flag("has-an-id", pattern!("[0-9]{3}|/[0-9]+$").is_match(&address));
            facts.both("links", about(count), yes(is_behind_words));
            if is_behind_words {
                facts.weighted(["is-behind", "title", ""], 3.0 * names.titles.support(&span).min(1.0));
                facts.weighted(["is-behind", "company", looks], 2.0 * names.companies.support(&span).min(1.0));
                for at in span.clone().take(6) {
                    facts.is("says", text.word(at));
                    facts.both("says", "a", text.kind(at));
                }
            } else {
                facts.flag("has-no-scheme", !text.lower(&span).starts_with("http"));
            }
        })
    });
    mentions.collect()
}

fn looks_of(address: &str) -> &'static str {
    let kinds = [
        (
            "article",
            pattern!(
                r"mp\.weixin\.qq\.com|/discuss/|/blog|/news|/announcement|/article|/notice|medium\.com|zhihu\.com|yuque\.com"
            ),
        ),
        (
            "social",
            pattern!(r"//t\.me/|linkedin\.com/(?:in|company)/|twitter\.com|//x\.com|youtu|facebook|instagram|discord"),
        ),
        ("furniture", pattern!(r"log_?in|sign_?(?:in|up)|privacy|/terms|cookie|/about|benefits|subscribe|divers")),
        ("application", pattern!("apply|application|neitui|referr|recommendcode|mokahr|zhiye|hotjob")),
        ("hiring-system", pattern!(r"lever\.co|greenhouse|ashbyhq|workable|grnh\.se|breezy|workday|smartrecruiters")),
        ("jobs", pattern!(r"career|job|campus|zhaopin|recruit|talent|hiring|join|vacanc|position|//(?:hr|zp|xyzp)\.")),
        ("form", pattern!(r"forms?\.|/forms?/|wjx\.|jinshuju|typeform|tally\.so")),
        ("short", pattern!(r"//[a-z0-9]{1,5}\.[a-z]{2,3}/[a-z0-9_-]{4,10}$")),
        ("code", pattern!(r"github\.|gitlab\.|gitee\.")),
    ];
    kinds.into_iter().find(|(_, looks)| looks.is_match(address)).map_or("other", |(name, _)| name)
}
