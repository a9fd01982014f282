//! The questions that the scorer answers, and the fitted weights by which it does.

use std::sync::LazyLock;

use super::network::Network;
use super::score::{Scorer, key_of_line};

macro_rules! questions {
    ($($(#[$doc:meta])* $question:ident $name:literal,)*) => {
        /// In the order in which they are asked. Each may use the answers to those before it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Question { $($(#[$doc])* $question,)* }

        impl Question {
            pub const ALL: &'static [Self] = &[$(Self::$question),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$question => $name,)* }
            }
        }
    };
}

questions! {
    /// Which phrases are titles, companies and places, by their look and the words around them? The network says.
    Look "look",
    /// Do these words name a position, given the other names in the text?
    TitleInText "title-in-text",
    CompanyInText "company-in-text",
    /// Does the text offer a job, by its words?
    Wording "wording",
    /// Does it, by its names and its set phrases?
    Opening "opening",
    /// Does another job begin at this name?
    NewJob "new-job",
    /// Is this the job's company? And so on.
    Company "company",
    Place "place",
    Workplace "workplace",
    Pay "pay",
    Deadline "deadline",
    Link "link",
    Degree "degree",
    Round "round",
    Class "class",
    Email "email",
    Phone "phone",
    Chat "chat",
    Code "code",
    /// Given how close those calls were, is the whole record right?
    Trust "trust",
}

#[derive(Default)]
pub struct Weights {
    pub network: Option<Network>,
    scorers: [Scorer; Question::ALL.len()],
    /// A record that is less likely than this to be right gets a warning.
    pub trusted_from: f32,
}

impl Weights {
    pub fn built_in() -> &'static Self {
        static SHARED: LazyLock<Weights> = LazyLock::new(|| {
            let mut weights = Weights::default();
            weights.read(include_str!("../../../data/reader/weights.tsv")).expect("a valid file of weights");
            weights
        });
        &SHARED
    }

    /// Adds what a file of weights, or a part of one, says.
    pub fn read(&mut self, file: &str) -> Option<()> {
        for part in file.split("\n[") {
            let mut lines = part.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
            let Some(head) = lines.next() else { continue };
            if let Some(("trusted-from", least)) = head.split_once('\t') {
                self.trusted_from = least.parse().ok()?;
                continue;
            }
            match Question::ALL.iter().find(|question| head.strip_suffix(']') == Some(question.name()))? {
                Question::Look => self.network = Some(Network::read(lines)?),
                question => self.scorers[*question as usize] = read_scorer(lines)?,
            }
        }
        Some(())
    }

    pub fn of(&self, question: Question) -> &Scorer {
        &self.scorers[question as usize]
    }
}

fn read_scorer<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Scorer> {
    let Scorer { mut weights, mut forest } = Scorer::default();
    for line in lines {
        match line.split_once('\t')? {
            ("input", fact) => _ = forest.inputs.insert(key_of_line(fact), forest.inputs.len()),
            ("tree", tree) => forest.trees.push(tree.parse().ok()?),
            (weight, fact) => _ = weights.insert(key_of_line(fact), weight.parse().ok()?),
        }
    }
    Some(Scorer { weights, forest })
}
