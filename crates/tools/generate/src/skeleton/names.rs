//! Names that no language reserves or predefines, in any letter case. Each is given out once.

use super::Dice;

const NOUNS: &[&str] = &[
    "acorn", "apple", "badge", "basin", "bead", "berry", "brick", "cargo", "cedar", "chalk",
    "cider", "coin", "comet", "coral", "crate", "daisy", "ember", "fern", "flint", "frost", "gem",
    "grain", "hazel", "heron", "ivy", "jade", "kelp", "kite", "lemon", "lily", "maple", "melon",
    "mint", "moss", "oak", "olive", "onyx", "opal", "otter", "pearl", "pine", "plum", "quill",
    "raven", "reed", "robin", "sage", "slate", "stone", "tulip", "wheat", "wren",
];

const VERBS: &[&str] = &[
    "blend", "brew", "carve", "churn", "climb", "drift", "forge", "gather", "grind", "hatch",
    "knead", "mend", "mingle", "polish", "prune", "ripple", "scatter", "sift", "simmer", "spin",
    "stir", "sweep", "tally", "tumble", "twist", "wander", "weave", "weigh", "whisk",
];

const COUNTERS: &[&str] = &["i", "j", "k", "m", "n", "p", "q"];

#[derive(Clone, Debug)]
pub(crate) struct Names {
    nouns: Supply,
    verbs: Supply,
}

#[derive(Clone, Debug)]
struct Supply {
    words: Vec<&'static str>,
    given: usize,
}

impl Supply {
    fn new(words: &[&'static str], dice: &mut Dice) -> Self {
        let mut words = words.to_vec();
        for last in 1..words.len() {
            words.swap(last, dice.below(last + 1));
        }
        Supply { words, given: 0 }
    }

    fn next(&mut self) -> String {
        self.given += 1;
        numbered(&self.words, self.given - 1)
    }
}

/// Each word in turn, then each with a 2, and so on.
fn numbered(words: &[&str], index: usize) -> String {
    let word = words[index % words.len()];
    match index / words.len() {
        0 => word.into(),
        round => format!("{word}{}", round + 1),
    }
}

impl Names {
    pub(crate) fn new(dice: &mut Dice) -> Self {
        Names { nouns: Supply::new(NOUNS, dice), verbs: Supply::new(VERBS, dice) }
    }

    /// For a variable, a field or a type.
    pub(crate) fn noun(&mut self) -> String {
        self.nouns.next()
    }

    /// A noun with a capital.
    pub(crate) fn title(&mut self) -> String {
        Self::capitalized(&self.noun())
    }

    /// For a function.
    pub(crate) fn verb(&mut self) -> String {
        self.verbs.next()
    }

    /// For the counter of a loop inside so many others. These names repeat.
    pub(crate) fn counter(depth: usize) -> String {
        numbered(COUNTERS, depth)
    }

    pub(crate) fn capitalized(name: &str) -> String {
        name[..1].to_uppercase() + &name[1..]
    }
}
