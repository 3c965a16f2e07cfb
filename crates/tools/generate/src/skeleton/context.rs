//! The state of one run of a generator, and the choice among rules.

use super::{Dice, Features, Fuel, Interval, Names, Text};
use crate::{DEFAULT_SIZE, Language, PlantedError, Program, Request};

#[derive(Debug)]
pub(crate) struct Context {
    pub(crate) dice: Dice,
    pub(crate) names: Names,
    pub(crate) fuel: Fuel,
    pub(crate) text: Text,
    /// The program's standard input.
    pub(crate) input: String,
    /// About how many lines to write.
    pub(crate) size: usize,
    /// The name for `--lang`, which a generator may narrow to a dialect.
    pub(crate) language: &'static str,
    /// The command that writes this program, for a comment.
    pub(crate) command: String,
    extension: &'static str,
    features: Features,
    /// Never rolled, only forked: the source of what holds for the whole program.
    taste: Dice,
    /// The line from which the program may risk a run-time error.
    risk_from: usize,
    /// The line from which an error is still to be planted.
    plant_from: Option<usize>,
    planted: Option<PlantedError>,
    nesting: usize,
    /// How many operators the outermost expression under way has.
    operators: usize,
}

impl Context {
    /// What one function, or one statement of the main program, may cost.
    pub(crate) const ALLOWANCE: u64 = 12_000;

    /// The most operators that [`Generator::nest`] puts one inside the other.
    const DEEPEST: usize = 4;
    /// The most in one expression, which calls with many arguments would otherwise spread over pages.
    const MOST_OPERATORS: usize = 40;

    pub(crate) fn new(request: &Request, language: &Language, features: Features) -> Self {
        let &Request { seed, size, invalid, .. } = request;
        let mut dice = Dice::new(seed);
        let mut command = format!("lectern generate --lang {} --seed {seed}", language.name);
        if size != DEFAULT_SIZE {
            command += &format!(" --size {size}");
        }
        let list: String = request.features.split_whitespace().collect();
        if !list.is_empty() {
            command += &format!(" --features {list}");
        }
        if invalid {
            command += " --invalid";
        }
        let plant_from = dice.below(size);
        // In a long program the risk comes late, so that most of it runs.
        let risk_from = size.saturating_sub(dice.below(DEFAULT_SIZE));
        Context {
            names: Names::new(&mut dice),
            fuel: Fuel::new(Self::ALLOWANCE),
            text: Text::new(),
            input: String::new(),
            size,
            language: language.name,
            command,
            extension: language.extension,
            features,
            taste: dice.fork(0),
            risk_from: if dice.chance(20) { risk_from } else { usize::MAX },
            plant_from: invalid.then_some(plant_from),
            planted: None,
            nesting: 0,
            operators: 0,
            dice,
        }
    }

    /// Whether the user allows all of these.
    pub(crate) fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    /// Whether they are allowed, and this is one of the two programs in three that use them.
    pub(crate) fn favours(&self, features: Features) -> bool {
        self.has(features) && self.taste.fork(features.0).chance(67)
    }

    /// Whether they are allowed, and a roll says to use them here.
    pub(crate) fn sometimes(&mut self, features: Features, percent: usize) -> bool {
        self.has(features) && self.dice.chance(percent)
    }

    /// How often a recursive function calls itself, and the bounds of the depth that ends it.
    pub(crate) fn recursion(&mut self) -> (u32, Interval) {
        let branches = self.dice.pick(&[1, 1, 2]);
        (branches, Interval::new(0, self.dice.between(2, if branches == 1 { 30 } else { 5 })))
    }

    /// Whether to leave out a guard here. In most programs the answer is always no.
    pub(crate) fn risks(&mut self, errors: Features) -> bool {
        self.lines() >= self.risk_from && self.sometimes(errors, 15)
    }

    /// The lines so far, less a planted one, so that planting changes nothing else.
    pub(crate) fn lines(&self) -> usize {
        self.text.lines() - usize::from(self.planted.is_some())
    }

    /// Starts a function's own account, and gives the one to put back after it.
    pub(crate) fn refuel(&mut self, allowance: u64) -> Fuel {
        std::mem::replace(&mut self.fuel, Fuel::new(allowance))
    }

    /// Makes the error due, if it is not yet planted. Call it before the last place for one.
    pub(crate) fn last_chance(&mut self) {
        self.plant_from = self.plant_from.map(|_| 0);
    }

    pub(crate) fn finish(self) -> Program {
        assert!(self.plant_from.is_none(), "the error was not planted");
        let Context { text, input, language, extension, planted, .. } = self;
        Program { text: text.finish(), input, language, extension, planted }
    }
}

/// One way to write something: the features that it needs, its weight, and a function that gives
/// None, having written nothing, where it does not apply. `A` says what is wanted.
pub(crate) struct Rule<G, A, T>(
    pub(crate) Features,
    pub(crate) usize,
    pub(crate) fn(&mut G, A) -> Option<T>,
);

/// One kind of static error: the features that it needs, a phrase for it, and a function that gives
/// one line with that error and changes nothing but the context's dice.
pub(crate) struct Mistake<G>(
    pub(crate) Features,
    pub(crate) &'static str,
    pub(crate) fn(&mut G) -> Option<String>,
);

pub(crate) trait Generator: Sized {
    /// Only so many of the newest functions are called, which keeps the time linear.
    const CALLABLE: usize = 12;

    fn context(&mut self) -> &mut Context;

    /// Tries the allowed rules in a random order, until one applies.
    ///
    /// Each program scales each rule's weight by a factor of its own. Programs that do much of a
    /// few things find more faults than an even mix (Groce et al., "Swarm Testing", 2012).
    fn choose<A: Clone, T>(&mut self, rules: &[Rule<Self, A, T>], wanted: A) -> Option<T> {
        let context = self.context();
        let mut taste = context.taste.fork(rules.iter().fold(0, |key, rule| {
            key.wrapping_mul(31).wrapping_add(rule.0.0).wrapping_add(rule.1 as u64)
        }));
        let weigh = |&Rule(needs, weight, _): &Rule<Self, A, T>| {
            weight * taste.pick(&[1, 10, 10, 30]) * usize::from(context.has(needs))
        };
        let mut weights: Vec<usize> = rules.iter().map(weigh).collect();
        loop {
            let index = self.context().dice.weighted(&weights)?;
            if let Some(made) = rules[index].2(self, wanted.clone()) {
                return Some(made);
            }
            weights[index] = 0;
        }
    }

    /// Writes an operator with operands one less deep, unless the depth is used up. Arguments and
    /// bindings start a new count, so the operators under way are limited too.
    fn nest<T>(
        &mut self,
        depth: usize,
        write: impl FnOnce(&mut Self, usize) -> Option<T>,
    ) -> Option<T> {
        let cx = self.context();
        let depth = depth.min(Context::DEEPEST - cx.nesting).checked_sub(1)?;
        cx.operators = if cx.nesting == 0 { 1 } else { cx.operators + 1 };
        if cx.operators > Context::MOST_OPERATORS {
            return None;
        }
        cx.nesting += 1;
        let made = write(self, depth);
        self.context().nesting -= 1;
        made
    }

    /// Writes a line with one of the mistakes, if the error is due and one applies. Call it wherever
    /// such a line may stand.
    fn offer_mistakes(&mut self, mistakes: &[Mistake<Self>]) {
        let context = self.context();
        if context.plant_from.is_none_or(|line| context.lines() < line) {
            return;
        }
        let dice = context.dice.clone();
        let mut weights: Vec<usize> = mistakes.iter().map(|m| context.has(m.0).into()).collect();
        while let Some(index) = self.context().dice.weighted(&weights) {
            let Mistake(_, what, write) = mistakes[index];
            if let Some(line) = write(self) {
                let context = self.context();
                context.text.line(line);
                context.planted = Some(PlantedError { line: context.text.lines(), what });
                context.plant_from = None;
                break;
            }
            weights[index] = 0;
        }
        self.context().dice = dice;
    }
}
