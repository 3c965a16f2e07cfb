//! Loops, which are local procedures in all but name.

use super::kinds::{INT, Kind};
use super::values::Wanted;
use super::{Position, Scheme};
use crate::scheme::features::*;
use crate::scheme::sequence;
use crate::skeleton::{Interval, Names, Variable, values};

const DEEPEST: usize = 2;

/// How long a list is taken to be.
pub(super) const LIST_LENGTH: i64 = 16;

/// What a counter needs for the longest loop.
pub(super) const COUNTER: Kind = Kind::Int(8);

/// A variable of a loop: its name, its first value and its next.
type Carried = [String; 3];

impl Scheme {
    /// Writes what runs up to so many times.
    pub(super) fn repeatedly<T>(&mut self, rounds: i64, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.page.cx.fuel.enter(rounds);
        let made =
            self.within(Position { nesting: self.here.nesting + 1, ..self.here.clone() }, write);
        self.page.cx.fuel.leave(outer);
        made
    }

    /// The same with a counter, whose name `write` is given.
    fn looping<T>(&mut self, rounds: i64, write: impl FnOnce(&mut Self, &str) -> T) -> T {
        let counter = self.page.name(&Names::counter(self.here.nesting), '.');
        self.repeatedly(rounds, |scheme| {
            scheme.scopes.declare(Variable::bounded(
                &counter,
                COUNTER,
                Interval::new(0, rounds - 1),
            ));
            write(scheme, &counter)
        })
    }

    /// Often the length of a vector in sight.
    fn rounds(&mut self) -> Option<i64> {
        let length =
            self.vector(|_| true).filter(|_| self.dice().chance(70)).map(|(.., length)| length);
        let rounds = length
            .unwrap_or_else(|| values::length(self.dice()))
            .min(self.page.cx.fuel.rounds() / 3);
        (rounds > 1 && self.here.nesting < DEEPEST).then_some(rounds)
    }

    /// A counter's first and next value, and the test for its end.
    fn counting(&mut self, counter: &str, rounds: i64) -> (Carried, String) {
        let [zero, one, last, limit] = [0, 1, rounds - 1, rounds].map(|value| self.number(value));
        let (start, operator, done) = match self.dice().below(3) {
            0 => (last, "-", format!("(< {counter} {zero})")),
            1 => (zero, "+", format!("(>= {counter} {limit})")),
            _ => (zero, "+", format!("(= {counter} {limit})")),
        };
        ([counter.into(), start, format!("({operator} {counter} {one})")], done)
    }

    /// A loop in one of the forms that the week has.
    fn spell(
        &mut self,
        carried: &[Carried],
        done: &str,
        result: &str,
        mut steps: Vec<String>,
    ) -> String {
        let column =
            |index: usize| carried.iter().map(|it| &it[index][..]).collect::<Vec<_>>().join(" ");
        let rows = |count: usize| {
            carried
                .iter()
                .map(|it| format!("[{}]", it[..count].join(" ")))
                .collect::<Vec<_>>()
                .join(" ")
        };
        if self.page.week == BEYOND && self.dice().chance(45) {
            let body: String = steps.iter().map(|step| format!(" {step}")).collect();
            return format!("(do ({}) ({done} {result}){body})", rows(3));
        }
        let name = self.page.procedure();
        steps.push(format!("({name} {})", column(2)));
        let body = format!("(if {done} {result} {})", sequence(&steps));
        match self.page.week {
            BEYOND => format!("(let {name} ({}) {body})", rows(2)),
            _ => format!(
                "(letrec ([{name} (lambda ({}) {body})]) ({name} {}))",
                column(0),
                column(1)
            ),
        }
    }

    /// Does one thing for each number below `rounds`.
    pub(super) fn count_up(
        &mut self,
        rounds: i64,
        step: impl FnOnce(&mut Self, &str) -> String,
    ) -> String {
        self.looping(rounds, |scheme, counter| {
            let ((counter, done), step) = (scheme.counting(counter, rounds), step(scheme, counter));
            let result = scheme.constant("#f");
            scheme.spell(&[counter], &done, &result, vec![step])
        })
    }

    /// A loop of effects.
    pub(super) fn repeat(&mut self, depth: usize) -> Option<String> {
        let rounds = self.rounds()?;
        if self.page.week == BEYOND && rounds >= LIST_LENGTH && self.dice().chance(40) {
            // The steps may lengthen this very list, so that each such loop would multiply it.
            let list = format!(
                "(let ([items {}]) (list-tail items (max 0 (- (length items) {LIST_LENGTH}))))",
                self.value(Kind::List, 1)
            );
            return self.repeatedly(LIST_LENGTH, |scheme| {
                let (item, steps) = (scheme.declare(INT), scheme.effects(depth)?.join(" "));
                Some(format!("(for-each (lambda ({item}) {steps}) {list})"))
            });
        }
        self.looping(rounds, |scheme, counter| {
            let (steps, (counter, done)) =
                (scheme.effects(depth)?, scheme.counting(counter, rounds));
            let result = scheme.constant("#t");
            Some(scheme.spell(&[counter], &done, &result, steps))
        })
    }

    /// A loop that carries a value, and perhaps walks a list.
    pub(super) fn fold(&mut self, (kind, depth): Wanted) -> Option<String> {
        let rounds = self.rounds().filter(|_| depth > 0)?;
        let start = self.operand(kind, 0);
        let list = self.dice().chance(35).then(|| self.operand(Kind::List, 1));
        Some(self.looping(rounds, |scheme, counter| {
            let (counter, mut done) = scheme.counting(counter, rounds);
            let (mut carried, sum) = (vec![counter], scheme.declare(kind));
            if let Some(list) = list {
                let rest = scheme.page.variable();
                // Its first item does for a variable.
                scheme.scopes.declare(Variable::read_only(&format!("(car {rest})"), INT));
                done = format!("(if (null? {rest}) {} {done})", scheme.constant("#t"));
                carried.push([rest.clone(), list, format!("(cdr {rest})")]);
            }
            let steps = scheme.dice().chance(40).then(|| scheme.effects(depth - 1)).flatten();
            carried.push([sum.clone(), start, scheme.operand(kind, depth.min(2))]);
            scheme.spell(&carried, &done, &sum, steps.unwrap_or_default())
        }))
    }
}
