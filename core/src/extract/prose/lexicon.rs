//! What is known of single words: the class of those about hiring, and the group of everyday ones.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::RegexSet;
use rustc_hash::FxHashMap;

macro_rules! classes {
    ($($class:ident)*) => {
        /// The first are the keys of `words.toml`, which explains them. Then come those of the dictionaries, the values
        /// that exact code reads, and all other words by their script.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub enum Class { $($class,)* }

        impl Class {
            pub fn name(self) -> &'static str {
                match self { $(Self::$class => stringify!($class),)* }
            }
        }
    };
}

classes! {
    Role Trade Subject Tool Rank Organisation Sector Team Employer Boast Hiring Opening Apply Duty Wish Pay Perk Where Street
    Due Event Elsewhere Site Rights Person Seeker Negation Joint Pronoun Particle
    Place Round Degree Workplace Terms Closed
    Url Email Money Date Cohort
    Han Latin Number Mark
}

/// In lower case.
static CLASSES: LazyLock<FxHashMap<String, Class>> = LazyLock::new(|| {
    let file = include_str!("../../../data/reader/words.toml");
    let lists: BTreeMap<Class, String> = toml::from_str(file).expect("a valid file of words");
    let words = lists.iter().flat_map(|(class, words)| words.split_whitespace().map(move |word| (word, *class)));
    words.map(|(word, class)| (word.to_ascii_lowercase(), class)).collect()
});

struct Groups {
    names: Vec<&'static str>,
    of_word: FxHashMap<&'static str, u16>,
}

static GROUPS: LazyLock<Groups> = LazyLock::new(|| {
    let mut groups = Groups { names: Vec::new(), of_word: FxHashMap::default() };
    let lines = include_str!("../../../data/reader/groups.txt").lines().filter(|line| !line.starts_with('#'));
    for ((name, words), number) in lines.filter_map(|line| line.split_once(' ')).zip(0..) {
        groups.names.push(name);
        groups.of_word.extend(words.split(' ').map(|word| (word, number)));
    }
    groups
});

/// What a dictionary of names says of some words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    Town,
    /// A person, a brand, a people or the like.
    Proper,
}

static NAMES: LazyLock<FxHashMap<&'static str, Known>> = LazyLock::new(|| {
    let lines = include_str!("../../../data/reader/names.txt").lines().filter_map(|line| line.split_once('\t'));
    let known = |kind: &str| if kind == "Town" { Known::Town } else { Known::Proper };
    lines.flat_map(|(kind, names)| names.split('|').map(move |name| (name, known(kind)))).collect()
});

/// Unlike a place of the dictionaries, such a town is only evidence, as many are also somebody's name.
pub fn known_as(words: &str) -> Option<Known> {
    NAMES.get(words).copied()
}

pub fn class_of(word: &str) -> Option<Class> {
    CLASSES.get(word).copied()
}

pub fn is_a_known_employer(name: &str) -> bool {
    class_of(&name.to_ascii_lowercase()) == Some(Class::Employer)
}

/// `Senior Engineers`, 资深工程师, `Bar Staff`.
pub fn ends_in_a_role(words: &str) -> bool {
    let last = words.rsplit([' ', '/']).next().unwrap_or_default().to_lowercase();
    let is_a_role = |word: &str| class_of(word) == Some(Class::Role);
    match last.is_ascii() {
        true => is_a_role(&last) || last == "staff" || last.strip_suffix('s').is_some_and(is_a_role),
        false => last.char_indices().any(|(at, _)| is_a_role(&last[at..])),
    }
}

/// `zh5.9`, where `zh5` is the family. It lets what was learned of one word hold for its like.
pub fn group_of(word: &str) -> Option<&'static str> {
    GROUPS.of_word.get(word).map(|number| GROUPS.names[usize::from(*number)])
}

/// The keys of a file that lists patterns under each, in order, and a set with one expression for each key.
pub fn patterns(file: &str, frame: impl Fn(String) -> String) -> (Vec<String>, RegexSet) {
    let file: toml::Table = file.parse().expect("a valid file of patterns");
    let any_of = |list: &toml::Value| {
        frame(list.as_array().into_iter().flatten().filter_map(toml::Value::as_str).collect::<Vec<_>>().join("|"))
    };
    (file.keys().cloned().collect(), RegexSet::new(file.values().map(any_of)).expect("valid patterns"))
}
