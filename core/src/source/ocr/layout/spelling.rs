//! Slips of OCR that can be told from the page itself.

use regex::Captures;

use crate::job::text::pattern;
use crate::lang::is_han;
use crate::source::ocr::{Line, Scan};

pub fn mend(scan: &mut Scan) {
    let sure: Vec<Vec<char>> =
        scan.lines.iter().filter(|line| line.confidence > 0.97).map(|line| line.text.chars().collect()).collect();
    // In most typefaces a capital I and a small l are the same stroke.
    let acronym = pattern!("(^|[^!-~]|[(+])((?:Open|Gen)?Al|AlGC|APl|[UB]l|Cl/CD|lT|lC|loT)($|[^!-~]|[),+]|/[A-Z])");
    // Al Ain is a town.
    let arabic_name = pattern!("(?:^|[ ,])Al [A-Z][a-z]");
    let of_computing = pattern!(
        "Al (?:Agent|Architect|Consult|Data|Dev|Engineer|Infra|Intern|Lab|Lead|Platform|Product|Research|S[cop]|Train)"
    );
    for line in &mut scan.lines {
        let capitalised = |found: &Captures<'_>| format!("{}{}{}", &found[1], found[2].replace('l', "I"), &found[3]);
        if !arabic_name.is_match(&line.text) || of_computing.is_match(&line.text) {
            line.text = acronym.replace_all(&line.text, capitalised).into_owned();
        }
        if !line.text.contains(is_han) {
            // The spaces around the dot that parts a line's facts are read only now and then.
            line.text = pattern!("([^ ]) ?[·•・] ?").replace_all(&line.text, "$1 · ").into_owned();
        }
        if let Some(name) = plainly_printed(line, &sure) {
            line.text = name;
        }
    }
}

/// A logo's lettering is often misread by one character, while the same name stands elsewhere in plain print.
fn plainly_printed(line: &Line, sure: &[Vec<char>]) -> Option<String> {
    let read: Vec<char> = line.text.chars().collect();
    if line.confidence > 0.88 || !(4..=8).contains(&read.len()) || !read.iter().copied().all(is_han) {
        return None;
    }
    let differences = |other: &&[char]| other.iter().zip(&read).filter(|(a, b)| a != b).count();
    let others =
        sure.iter().flat_map(|text| text.windows(read.len())).filter(|other| other.iter().copied().all(is_han));
    others.min_by_key(differences).filter(|other| differences(other) == 1).map(String::from_iter)
}
