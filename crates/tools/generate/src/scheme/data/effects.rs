//! Forms that stand for their effect.

use super::Scheme;
use super::kinds::{INT, Kind};
use crate::scheme::features::*;
use crate::scheme::sequence;
use crate::skeleton::{Fuel, Generator, Rule};

const EFFECTS: &[Rule<Scheme, usize, String>] = &[
    Rule(ASSIGNMENT, 10, |scheme, _| scheme.assignment(2)),
    Rule(ALWAYS, 8, |scheme, _| {
        let (vector, kind, length) = scheme.vector(|_| true).filter(|_| !scheme.here.is_calm)?;
        Some(format!("(vector-set! {vector} {} {})", scheme.index(length), scheme.operand(kind, 2)))
    }),
    Rule(ALWAYS, 5, |scheme, _| {
        let cell = scheme.variable(Kind::Cell).filter(|_| !scheme.here.is_calm)?;
        let (setter, kind) = scheme.dice().pick(&[("set-car!", INT), ("set-cdr!", Kind::Any)]);
        Some(format!("({setter} {cell} {})", scheme.operand(kind, 2)))
    }),
    Rule(ALWAYS, 3, |scheme, _| (!scheme.here.is_calm).then(|| scheme.some_call(None))?),
    Rule(ALWAYS, 3, |scheme, depth| {
        let depth = depth.checked_sub(1)?;
        let (yes, test) = (scheme.effects(depth)?, scheme.test(1));
        let no = scheme.dice().chance(40).then(|| scheme.effects(depth)).flatten();
        Some(match (no, scheme.page.week) {
            (Some(no), _) => format!("(if {test} {} {})", sequence(&yes), sequence(&no)),
            (None, 10) => format!("(if {test} {} (nop))", sequence(&yes)),
            (None, 15) => format!("(if {test} {})", sequence(&yes)),
            (None, BEYOND) => {
                format!("({} {test} {})", scheme.dice().pick(&["when", "unless"]), yes.join(" "))
            }
            (None, _) => format!("(if {test} {} (void))", sequence(&yes)),
        })
    }),
    Rule(CLOSURES, 6, |scheme, depth| scheme.repeat(depth.checked_sub(1)?)),
    Rule(EVERYDAY, 2, |scheme, _| {
        (!scheme.here.is_calm).then(|| scheme.page.cx.fuel.buy(Fuel::OUTPUT))??;
        let variable = scheme.scopes.pick(&mut scheme.page.cx.dice, |_| true)?;
        Some(format!("(show {})", scheme.shown(&variable.name, variable.ty)))
    }),
    Rule(EVERYDAY, 1, |scheme, _| {
        let (vector, kind, length) = scheme.vector(|_| true).filter(|_| !scheme.here.is_calm)?;
        scheme.page.cx.fuel.buy(length as u64)?;
        Some(format!("(vector-fill! {vector} {})", scheme.operand(kind, 1)))
    }),
    Rule(EVERYDAY.and(RECORDS), 4, |scheme, _| {
        let node = scheme.variable(Kind::Record).filter(|_| !scheme.here.is_calm)?;
        let (setter, kind) = scheme.dice().pick(&[("set-count!", INT), ("set-items!", Kind::List)]);
        Some(format!("({setter} {node} {})", scheme.operand(kind, 2)))
    }),
    Rule(EVERYDAY.and(CONTROL), 15, |scheme, _| scheme.leave()),
    Rule(EVERYDAY.and(ERRORS), 1, |scheme, _| {
        scheme.risks().then(|| {
            format!("(when {} (error \"stopped at\" {}))", scheme.test(1), scheme.value(INT, 0))
        })
    }),
];

impl Scheme {
    /// None if nothing in sight may change.
    pub(super) fn effect(&mut self, depth: usize) -> Option<String> {
        self.choose(EFFECTS, depth)
    }

    /// One or two.
    pub(super) fn effects(&mut self, depth: usize) -> Option<Vec<String>> {
        let first = self.effect(depth)?;
        let second = self.dice().chance(40).then(|| self.effect(depth)).flatten();
        Some([first].into_iter().chain(second).collect())
    }

    fn assignment(&mut self, depth: usize) -> Option<String> {
        let target = self.scopes.pick_writable(&mut self.page.cx.dice, |_| true)?;
        let value = Some(self.value(target.ty, depth)).filter(|value| *value != target.name);
        Some(format!("(set! {} {})", target.name, value.unwrap_or_else(|| self.fresh(target.ty))))
    }

    /// May call the continuation in sight.
    pub(super) fn leave(&mut self) -> Option<String> {
        let (exit, kind) = self.here.exit.clone()?;
        Some(format!("(when {} ({exit} {}))", self.test(1), self.value(kind, 1)))
    }
}
