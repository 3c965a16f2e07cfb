//! The variables in sight. `T` is the language's type, or for a language with dynamic types the
//! kind of value that the generator keeps in the variable.

use super::{Context, Dice, Interval, values};

#[derive(Clone, Debug)]
pub(crate) struct Variable<T> {
    pub(crate) name: String,
    pub(crate) ty: T,
    /// Whether random code may assign it, pass it by reference or hide it.
    pub(crate) writable: bool,
    /// Bounds that always hold, as for a loop's counter.
    pub(crate) interval: Option<Interval>,
}

impl<T> Variable<T> {
    pub(crate) fn new(name: &str, ty: T) -> Self {
        Variable { name: name.into(), ty, writable: true, interval: None }
    }

    pub(crate) fn read_only(name: &str, ty: T) -> Self {
        Variable { writable: false, ..Variable::new(name, ty) }
    }

    pub(crate) fn bounded(name: &str, ty: T, interval: Interval) -> Self {
        Variable { interval: Some(interval), ..Variable::read_only(name, ty) }
    }
}

#[derive(Debug)]
struct Scope {
    /// The index of its first variable.
    start: usize,
    /// Variables below this index may not be written from here.
    sealed: usize,
    /// The outer variables that it hides.
    hides: Vec<usize>,
}

#[derive(Debug)]
pub(crate) struct Scopes<T> {
    /// Each with whether it is hidden.
    variables: Vec<(Variable<T>, bool)>,
    scopes: Vec<Scope>,
}

/// Only the oldest and the newest variables are candidates, which keeps the time linear.
const OLDEST: usize = 24;
const NEWEST: usize = 48;

impl<T: Clone> Scopes<T> {
    /// With the outermost scope open.
    pub(crate) fn new() -> Self {
        Scopes { variables: vec![], scopes: vec![Scope { start: 0, sealed: 0, hides: vec![] }] }
    }

    fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("the outermost scope stays open")
    }

    pub(crate) fn open(&mut self) {
        let sealed = self.scope().sealed;
        self.scopes.push(Scope { start: self.variables.len(), sealed, hides: vec![] });
    }

    /// Makes all that is declared so far read-only until this scope closes, for a pure function.
    pub(crate) fn seal(&mut self) {
        self.scope().sealed = self.variables.len();
    }

    pub(crate) fn close(&mut self) {
        let scope = self.scopes.pop().expect("a scope is open");
        self.variables.truncate(scope.start);
        for index in scope.hides {
            self.variables[index].1 = false;
        }
    }

    /// The name must be new, or come from [`Scopes::hide_one`].
    pub(crate) fn declare(&mut self, variable: Variable<T>) {
        self.variables.push((variable, false));
    }

    /// Hides a writable variable of an outer scope, and gives its name to be declared again.
    pub(crate) fn hide_one(&mut self, dice: &mut Dice) -> Option<String> {
        self.hide_one_that(dice, |_| true)
    }

    pub(crate) fn hide_one_that(
        &mut self,
        dice: &mut Dice,
        fits: impl Fn(&Variable<T>) -> bool,
    ) -> Option<String> {
        let start = self.scope().start;
        let fits = |variable: &Variable<T>| variable.writable && fits(variable);
        let outer = self.candidates().filter(|&index| index < start);
        let index = dice.among(outer.filter(|&index| fits(&self.variables[index].0)))?;
        self.variables[index].1 = true;
        self.scope().hides.push(index);
        Some(self.variables[index].0.name.clone())
    }

    /// A name to declare: so often one that hides an outer variable, and else a new one.
    pub(crate) fn new_name(&mut self, cx: &mut Context, percent: usize) -> String {
        let outer = cx.dice.chance(percent).then(|| self.hide_one(&mut cx.dice)).flatten();
        outer.unwrap_or_else(|| cx.names.noun())
    }

    /// A variable that cannot change and lies within the bounds, to be a loop's limit.
    pub(crate) fn limit(&self, dice: &mut Dice, bounds: Interval) -> Option<String> {
        let fits = |variable: &Variable<T>| variable.interval.is_some_and(|i| bounds.contains(i));
        self.pick(dice, fits).map(|variable| variable.name)
    }

    /// Some counter, scaled and shifted to lie within the bounds: a name, a sum or a difference.
    pub(crate) fn affine_index(&self, dice: &mut Dice, bounds: Interval) -> Option<String> {
        let fits = |v: &Variable<T>| v.interval.is_some_and(|i| i.count() <= bounds.count());
        let Variable { name, interval, .. } = self.pick(dice, fits)?;
        (0..3).find_map(|_| values::affine_index(dice, &name, interval?, bounds))
    }

    /// How many variables all open scopes hold.
    pub(crate) fn count(&self) -> usize {
        self.variables.len()
    }

    /// The variables of the innermost scope.
    pub(crate) fn innermost(&self) -> Vec<Variable<T>> {
        self.in_sight_from(self.scopes.last().map_or(0, |scope| scope.start))
    }

    /// All variables that are not hidden.
    pub(crate) fn in_sight(&self) -> Vec<Variable<T>> {
        self.in_sight_from(0)
    }

    fn in_sight_from(&self, start: usize) -> Vec<Variable<T>> {
        let in_sight = self.variables[start..].iter().filter(|(_, hidden)| !hidden);
        in_sight.map(|(variable, _)| variable.clone()).collect()
    }

    fn candidates(&self) -> impl Iterator<Item = usize> {
        let count = self.variables.len();
        let newest = count.saturating_sub(NEWEST);
        (0..OLDEST.min(newest)).chain(newest..count).filter(|&index| !self.variables[index].1)
    }

    /// A variable to read. New ones are likelier, so that values flow on.
    pub(crate) fn pick(
        &self,
        dice: &mut Dice,
        fits: impl Fn(&Variable<T>) -> bool,
    ) -> Option<Variable<T>> {
        self.pick_from(0, dice, fits)
    }

    /// A variable to write.
    pub(crate) fn pick_writable(
        &self,
        dice: &mut Dice,
        fits: impl Fn(&Variable<T>) -> bool,
    ) -> Option<Variable<T>> {
        let sealed = self.scopes.last().map_or(0, |scope| scope.sealed);
        self.pick_from(sealed, dice, |variable| variable.writable && fits(variable))
    }

    fn pick_from(
        &self,
        first: usize,
        dice: &mut Dice,
        fits: impl Fn(&Variable<T>) -> bool,
    ) -> Option<Variable<T>> {
        let candidates = self.candidates().filter(|&index| index >= first);
        let fitting: Vec<_> =
            candidates.map(|index| &self.variables[index].0).filter(|v| fits(v)).collect();
        let count = fitting.len();
        (count > 0).then(|| fitting[dice.below(count).max(dice.below(count))].clone())
    }
}
