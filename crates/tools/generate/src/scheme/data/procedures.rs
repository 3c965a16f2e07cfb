//! Named procedures, closures and calls.

use super::kinds::{INT, Kind, WORD};
use super::loops::COUNTER;
use super::values::Wanted;
use super::{Position, Scheme};
use crate::scheme::features::*;
use crate::skeleton::{Interval, Variable};

/// What a procedure that is passed as a value may cost. Calling one costs more than that, so none
/// calls another and no chain of them can grow.
pub(super) const CHEAP: u64 = 25;

/// A recursion that is no deeper than this may call itself twice.
const SHALLOW: i64 = 4;

#[derive(Clone)]
pub(super) struct Procedure {
    name: String,
    parameters: Vec<Kind>,
    pub result: Kind,
    is_pure: bool,
    /// If it is recursive, the most that a first parameter, which counts down, may be.
    depth: Option<i64>,
    /// Whether it takes more integers than it names.
    has_rest: bool,
    cost: u64,
}

pub(super) struct Written {
    name: String,
    formals: String,
    body: String,
}

impl Written {
    pub(super) fn binding(&self) -> String {
        format!("[{} (lambda ({}) {})]", self.name, self.formals, self.body)
    }

    pub(super) fn definition(&self) -> String {
        format!("(define ({}) {})", format!("{} {}", self.name, self.formals).trim_end(), self.body)
    }
}

impl Scheme {
    /// Writes a procedure at the top, and brings it into sight.
    pub(super) fn procedure(&mut self) -> Written {
        let (allowance, result) = (self.dice().pick(&[CHEAP, 300, 1500, 5000]), self.some_kind());
        self.named(allowance, result, 3)
    }

    fn named(&mut self, allowance: u64, result: Kind, depth: usize) -> Written {
        let count = self.dice().pick(&[0, 1, 1, 2, 2, 3, if depth > 2 { 8 } else { 1 }]);
        let mut own = Procedure {
            name: self.page.procedure(),
            parameters: (0..count).map(|_| self.some_kind()).collect(),
            result,
            is_pure: self.here.is_calm || self.dice().chance(50),
            depth: (allowance >= 300 && self.dice().chance(50))
                .then(|| self.dice().pick(&[SHALLOW, 9, 24])),
            has_rest: count > 0 && self.page.week == BEYOND && self.page.cx.sometimes(CONTROL, 15),
            cost: 0,
        };
        let ((formals, body), cost) = self.lambda(own.is_pure, allowance, |scheme| {
            let counter = own.depth.map(|depth| scheme.count_down(depth));
            let names = own.parameters.iter().map(|&kind| scheme.declare(kind));
            let mut names: Vec<String> = counter.iter().cloned().chain(names).collect();
            names.extend(own.has_rest.then(|| format!(". {}", scheme.declare(Kind::List))));
            let forms = match counter {
                Some(counter) => {
                    let effect = scheme.dice().chance(40).then(|| scheme.effect(0)).flatten();
                    effect.into_iter().chain([scheme.recursion(&own, &counter)]).collect()
                }
                None if depth > 2 && scheme.dice().chance(40) => vec![scheme.block((result, 2))],
                None => scheme.steps_to(result, if allowance > CHEAP { depth } else { 2 }),
            };
            (names.join(" "), scheme.body(&forms))
        });
        own.cost = cost;
        let name = own.name.clone();
        self.procedures.push(own);
        Written { name, formals, body }
    }

    /// Writes a procedure's body on an account of its own, and gives its cost too.
    fn lambda<T>(
        &mut self,
        is_pure: bool,
        allowance: u64,
        write: impl FnOnce(&mut Self) -> T,
    ) -> (T, u64) {
        let outer = self.page.cx.refuel(allowance);
        let made = self.within(Position { is_calm: is_pure, exit: None, ..self.here }, |scheme| {
            if is_pure {
                scheme.scopes.seal();
            }
            write(scheme)
        });
        (made, std::mem::replace(&mut self.page.cx.fuel, outer).spent())
    }

    /// Declares the parameter that bounds a recursion.
    fn count_down(&mut self, depth: i64) -> String {
        let name = self.page.variable();
        self.scopes.declare(Variable::bounded(&name, COUNTER, Interval::new(0, depth)));
        self.page.cx.fuel.enter_recursion(depth, if depth <= SHALLOW { 2 } else { 1 });
        name
    }

    /// A base case, and a tail call or a call whose result is added to or consed on.
    fn recursion(&mut self, own: &Procedure, counter: &str) -> String {
        let (zero, less) = (self.number(0), format!("(- {counter} {})", self.number(1)));
        let again = |scheme: &mut Self| scheme.call(own, Some(less.clone()));
        let (step, base) = match (own.result, self.dice().below(4)) {
            // The sum of up to 31 terms needs five more bits than each.
            (Kind::Int(bits @ WORD..), 0 | 1) => {
                let term = Kind::Int(bits - 6);
                let other = match own.depth == Some(SHALLOW) && own.is_pure {
                    true => again(self),
                    false => self.value(term, 1),
                };
                let (operator, rest) = (self.dice().pick(&["+", "+", "-"]), again(self));
                (self.after(operator, &other, &rest), term)
            }
            (Kind::List | Kind::Any, 0..=2) => {
                let item = self.value(INT, 1);
                let rest = again(self);
                (self.after("cons", &item, &rest), own.result)
            }
            _ => (again(self), own.result),
        };
        format!("(if (= {counter} {zero}) {} {step})", self.value(base, 1))
    }

    /// Applies a primitive to a value and a recursive call, in that order if it matters.
    fn after(&mut self, primitive: &str, value: &str, call: &str) -> String {
        if self.here.is_calm && !value.contains("set!") {
            return format!("({primitive} {value} {call})");
        }
        let name = self.page.variable();
        format!("(let ([{name} {value}]) ({primitive} {name} {call}))")
    }

    /// A procedure that sees the variables around it, and a call of it.
    pub(super) fn local_procedure(&mut self, (kind, depth): Wanted) -> Option<String> {
        let allowance = self.page.cx.fuel.left() / 3;
        (depth > 0 && allowance > CHEAP).then_some(())?;
        Some(self.scoped(|scheme| {
            let written = scheme.named(allowance, kind, depth.min(2));
            let own = scheme.procedures.last().expect("it was just written").clone();
            let mut forms: Vec<String> =
                scheme.dice().chance(50).then(|| scheme.effect(0)).flatten().into_iter().collect();
            scheme.page.cx.fuel.spend(own.cost);
            forms.push(scheme.call(&own, None));
            match scheme.page.week == BEYOND && scheme.dice().chance(60) {
                true => format!("(let () {} {})", written.definition(), forms.join(" ")),
                false => format!("(letrec ({}) {})", written.binding(), scheme.body(&forms)),
            }
        }))
    }

    /// Two procedures that end by calling each other.
    pub(super) fn mutual_recursion(&mut self, (kind, depth): Wanted) -> Option<String> {
        let rounds = self.dice().between(2, 40).min(self.page.cx.fuel.rounds() / 3);
        (depth > 0 && rounds > 1).then_some(())?;
        let (names, start) = ([(); 2].map(|()| self.page.procedure()), self.operand(kind, 0));
        let [zero, one, count] = [0, 1, rounds].map(|value| self.number(value));
        let [first, second] = [0, 1].map(|turn| {
            self.repeatedly(rounds / 2 + 1, |scheme| {
                let counter = scheme.page.variable();
                scheme.scopes.declare(Variable::bounded(
                    &counter,
                    COUNTER,
                    Interval::new(0, rounds),
                ));
                let (value, next) = (scheme.declare(kind), scheme.operand(kind, 1));
                let call = format!("({} (- {counter} {one}) {next})", names[1 - turn]);
                let body = format!("(if (= {counter} {zero}) {value} {call})");
                format!("[{} (lambda ({counter} {value}) {body})]", names[turn])
            })
        });
        Some(format!("(letrec ({first} {second}) ({} {count} {start}))", names[0]))
    }

    /// A `lambda`, in the form that the week allows.
    fn closure(&mut self, formals: &str, body: &str) -> String {
        let lambda = format!("(lambda ({formals}) {body})");
        if self.page.week > 12 {
            return lambda;
        }
        let name = self.page.procedure();
        format!("(letrec ([{name} {lambda}]) {name})")
    }

    pub(super) fn step(&mut self, depth: usize) -> Option<String> {
        let fits = |it: &&Procedure| {
            it.parameters == [INT]
                && it.result.conforms(INT)
                && it.is_pure
                && it.depth.is_none()
                && it.cost <= CHEAP
        };
        let named = self.page.cx.dice.among(self.procedures.iter().rev().take(40).filter(fits));
        if let Some(name) = named.map(|it| it.name.clone()).filter(|_| self.dice().chance(50)) {
            return Some(name);
        }
        (self.page.week >= 12).then(|| self.function(&[INT], INT, depth))
    }

    /// A cheap `lambda` with no effect.
    pub(super) fn function(&mut self, parameters: &[Kind], result: Kind, depth: usize) -> String {
        let ((names, body), _) = self.lambda(true, CHEAP, |scheme| {
            let names: Vec<String> = parameters.iter().map(|&kind| scheme.declare(kind)).collect();
            (names, scheme.value(result, depth.clamp(1, 2)))
        });
        self.closure(&names.join(" "), &body)
    }

    /// A counter that lives in a closure.
    pub(super) fn action(&mut self, depth: usize) -> String {
        let start = self.value(INT, 0);
        self.scoped(|scheme| {
            let count = scheme.declare(INT);
            let (next, _) = scheme.lambda(true, CHEAP, |scheme| scheme.integer(WORD, depth.min(1)));
            let body = scheme.body(&[
                format!("(set! {count} {})", next.unwrap_or(count.clone())),
                count.clone(),
            ]);
            format!("(let ([{count} {start}]) (lambda () {body}))")
        })
    }

    /// A call whose result will do as `wanted`; with none, a call for its effect.
    pub(super) fn some_call(&mut self, wanted: Option<Kind>) -> Option<String> {
        let (is_calm, left) = (self.here.is_calm, self.page.cx.fuel.left());
        let fits = |it: &&Procedure| {
            let serves = wanted.map_or(!it.is_pure, |kind| it.result.conforms(kind));
            serves && (it.is_pure || !is_calm) && it.cost <= left
        };
        let procedure =
            self.page.cx.dice.among(self.procedures.iter().rev().take(40).filter(fits))?.clone();
        self.page.cx.fuel.spend(procedure.cost);
        Some(self.call(&procedure, None))
    }

    pub(super) fn call(&mut self, procedure: &Procedure, counter: Option<String>) -> String {
        // Arguments may hold calls, but less often than they are made.
        let nesting = usize::from(self.dice().chance(100 / (procedure.parameters.len() + 1)));
        let counter = counter.or_else(|| {
            let count = self.dice().between(1, procedure.depth?);
            Some(self.number(count))
        });
        let mut words: Vec<String> = [procedure.name.clone()].into_iter().chain(counter).collect();
        words.extend(procedure.parameters.iter().map(|&kind| self.operand(kind, nesting)));
        if procedure.has_rest && self.dice().chance(40) {
            return format!("(apply {} {})", words.join(" "), self.operand(Kind::List, 0));
        }
        let more = if procedure.has_rest { self.dice().below(3) } else { 0 };
        words.extend((0..more).map(|_| self.operand(INT, 0)));
        format!("({})", words.join(" "))
    }
}
