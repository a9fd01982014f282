//! The same posting as someone else might have pasted it, so that the network does not lean on one layout.

use std::borrow::Cow;

use fastrand::Rng;

use super::corpus::Sample;
use crate::job::text::pattern;

/// What befalls a text, each as the chance that it befalls a line.
struct Mishaps {
    lost_line: f32,
    lost_gap: f32,
    lost_markup: f32,
    lost_label: f32,
    lost_break: f32,
}

impl Mishaps {
    fn draw(random: &mut Rng) -> Self {
        let mut in_some = |texts: f32, lines: f32| if random.f32() < texts { lines } else { 0.0 };
        Self {
            lost_line: in_some(0.6, 0.35),
            lost_gap: in_some(0.4, 1.0),
            lost_markup: in_some(0.4, 1.0),
            lost_label: in_some(0.3, 0.6),
            lost_break: in_some(0.2, 0.5),
        }
    }
}

/// Every labelled name is kept.
pub fn retell(sample: &Sample, random: &mut Rng) -> String {
    let records = sample.jobs.iter().map(|job| &job.record);
    let names = records.flat_map(|job| job.titles.iter().chain(&job.company).chain(&job.locations));
    let names: Vec<String> = names.map(|name| name.to_lowercase()).collect();
    let has_a_name = |words: &str| names.iter().any(|name| words.to_lowercase().contains(name));
    let (mishaps, mut retold) = (Mishaps::draw(random), String::new());
    for line in sample.text.lines() {
        let mut befalls = |chance: f32| random.f32() < chance;
        // What makes a text no posting may be in any one line.
        let is_spare = !has_a_name(line) && !sample.jobs.is_empty();
        if (is_spare && befalls(mishaps.lost_line)) || (line.trim().is_empty() && befalls(mishaps.lost_gap)) {
            continue;
        }
        let line = match befalls(mishaps.lost_markup) {
            true => pattern!(r"^(?:#+ |[-*•] )|\*\*").replace_all(line, ""),
            false => Cow::Borrowed(line),
        };
        let label = pattern!("^[^:：]{2,12}(?:：|: )").find(&line).map_or("", |label| label.as_str());
        let is_lost = has_a_name(&line) && !has_a_name(label) && befalls(mishaps.lost_label);
        retold += &line[if is_lost { label.len() } else { 0 }..];
        retold.push(if befalls(mishaps.lost_break) { ' ' } else { '\n' });
    }
    retold
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_retelling_loses_lines_and_labels_but_no_name() {
        let text = "## 星河科技\n\n岗位：会计\n地点：杭州\n- 双休\n- 包午餐";
        let jobs = serde_json::json!([{"company": "星河科技", "titles": ["会计"], "locations": ["杭州"]}]);
        let sample = serde_json::json!({"id": "", "source": "", "today": "2026-09-01", "text": text, "jobs": jobs});
        let (sample, mut random) = (serde_json::from_value(sample).unwrap(), Rng::with_seed(1));
        let retold = Vec::from_iter((0..100).map(|_| retell(&sample, &mut random)));
        for name in ["星河科技", "会计", "杭州"] {
            assert!(retold.iter().all(|text| text.contains(name)), "{name}");
        }
        for lost in ["##", "岗位：", "双休", "\n\n"] {
            assert!(retold.iter().any(|text| !text.contains(lost)), "{lost}");
        }
    }
}
