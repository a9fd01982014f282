//! How each question's weights and trees are fitted. Chosen by the loss on held-out real texts.

use crate::extract::prose::weights::Question;

pub struct Pace {
    pub passes: usize,
    /// How often a real text is seen in a pass. A written one is seen once.
    pub real: usize,
    pub rate: f32,
    pub l1: f32,
    pub l2: f32,
    /// The share of the facts that is hidden each time, so that the others learn to do without them.
    pub dropout: f32,
    pub trees: usize,
}

impl Pace {
    pub fn of(question: Question) -> Self {
        use Question::*;
        let (passes, real, rate, l1, l2, dropout) = match question {
            TitleInText | CompanyInText => (8, 3, 0.05, 4.0, 50.0, 0.05),
            Wording => (20, 4, 0.3, 1.0, 2.0, 0.45),
            Opening => (16, 4, 0.08, 1.0, 300.0, 0.1),
            NewJob => (12, 3, 0.1, 1.5, 30.0, 0.1),
            Company | Place => (8, 3, 0.07, 2.5, 60.0, 0.05),
            Trust => (16, 3, 0.05, 0.0, 10.0, 0.0),
            _ => (10, 3, 0.1, 1.5, 20.0, 0.1),
        };
        let has_trees = matches!(question, TitleInText | CompanyInText | Opening | NewJob | Company | Place | Trust);
        Self { passes, real, rate, l1, l2, dropout, trees: if has_trees { 120 } else { 0 } }
    }
}
