//! Expressions of any kind, and the making of lists, cells and vectors.

use super::Scheme;
use super::kinds::{Element, INT, Kind, WORD};
use crate::scheme::features::*;
use crate::skeleton::{Generator, Rule, values};

/// A kind, and how deep the operands may nest.
pub(super) type Wanted = (Kind, usize);

const ANY_KIND: &[Rule<Scheme, Wanted, String>] = &[
    Rule(ALWAYS, 8, Scheme::particular),
    Rule(ALWAYS, 10, |scheme, (kind, _)| scheme.some_call(Some(kind))),
    Rule(ALWAYS, 6, |scheme, (kind, _)| {
        let (vector, _, length) = scheme.vector(|element| element.conforms(kind))?;
        Some(format!("(vector-ref {vector} {})", scheme.index(length)))
    }),
    Rule(ALWAYS, 3, |scheme, (kind, depth)| {
        let test = scheme.test(depth.min(1));
        Some(format!("(if {test} {} {})", scheme.value(kind, depth), scheme.value(kind, depth / 2)))
    }),
    Rule(ALWAYS, 2, |scheme, (kind, depth)| (depth > 0).then(|| scheme.block((kind, depth)))),
    Rule(ALWAYS, 1, |scheme, (kind, depth)| {
        let effect = scheme.effect(depth.checked_sub(1)?)?;
        Some(format!("(begin {effect} {})", scheme.value(kind, depth)))
    }),
    Rule(CLOSURES, 5, Scheme::fold),
    Rule(CLOSURES, 2, Scheme::local_procedure),
    Rule(CLOSURES, 1, Scheme::mutual_recursion),
    Rule(LAMBDA, 1, |scheme, (kind, depth)| {
        let of = (depth > 0).then(|| scheme.some_kind())?;
        let argument = scheme.value(of, depth);
        let (name, body) = scheme.scoped(|scheme| (scheme.declare(of), scheme.value(kind, depth)));
        Some(format!("((lambda ({name}) {body}) {argument})"))
    }),
    Rule(EVERYDAY, 2, Scheme::selection),
    Rule(EVERYDAY.and(CONTROL), 3, Scheme::control),
];

const LISTS: &[Rule<Scheme, usize, String>] = &[
    Rule(ALWAYS, 6, |scheme, depth| {
        Some(format!("(cons {} {})", scheme.operand(INT, depth), scheme.operand(Kind::List, depth)))
    }),
    Rule(ALWAYS, 2, |scheme, _| scheme.of_list("cdr", Kind::List)),
    Rule(EVERYDAY, 10, |scheme, depth| scheme.built_in(Kind::List, depth)),
];

const ANYTHING: &[Rule<Scheme, usize, String>] = &[
    Rule(ALWAYS, 8, |scheme, depth| {
        let kind = Some(scheme.some_kind())
            .filter(|kind| kind.conforms(Kind::Any) && *kind != Kind::Any)?;
        Some(scheme.value(kind, depth))
    }),
    Rule(ALWAYS, 3, |scheme, depth| Some(scheme.pair(depth))),
    Rule(ALWAYS, 3, |scheme, depth| Some(format!("(cdr {})", scheme.value(Kind::Cell, depth)))),
    Rule(SUGAR, 2, |scheme, depth| {
        let (operator, test) = (scheme.dice().pick(&["and", "or"]), scheme.test(depth.min(1)));
        Some(format!("({operator} {test} {})", scheme.value(Kind::Any, depth)))
    }),
    Rule(DIALECT, 1, |scheme, _| {
        let step = scheme.variable(Kind::Step).filter(|_| scheme.page.week >= 12);
        Some(step.unwrap_or("(void)".into()))
    }),
    Rule(EVERYDAY, 2, |scheme, depth| scheme.built_in(Kind::Any, depth)),
];

impl Scheme {
    pub(super) fn value(&mut self, kind: Kind, depth: usize) -> String {
        self.page.cx.fuel.spend(1);
        let nested = self.nest(depth, |scheme, depth| {
            // Whatever the program's taste, much of it computes.
            let plain =
                scheme.dice().chance(45).then(|| scheme.particular((kind, depth))).flatten();
            plain.or_else(|| scheme.choose(ANY_KIND, (kind, depth)))
        });
        nested.unwrap_or_else(|| {
            let share = if matches!(kind, Kind::Int(_) | Kind::Real | Kind::Any) { 75 } else { 90 };
            let variable = self.dice().chance(share).then(|| self.variable(kind)).flatten();
            variable.unwrap_or_else(|| self.fresh(kind))
        })
    }

    fn particular(&mut self, (kind, depth): Wanted) -> Option<String> {
        match kind {
            Kind::Int(bits) => self.integer(bits, depth),
            Kind::Bool if self.page.week == 10 => {
                Some(format!("(if {} '#t '#f)", self.predicate(depth)))
            }
            Kind::Bool => Some(self.predicate(depth)),
            Kind::List => self.choose(LISTS, depth),
            Kind::Any => self.choose(ANYTHING, depth),
            Kind::Cell => Some(self.pair(depth)),
            Kind::Step => self.step(depth),
            Kind::Action => Some(self.action(depth)),
            Kind::Vector(element, length) if self.page.week < BEYOND || self.dice().chance(50) => {
                Some(self.new_vector(element, length, depth))
            }
            _ => self.built_in(kind, depth),
        }
    }

    /// A value that is made from little or nothing.
    pub(super) fn fresh(&mut self, kind: Kind) -> String {
        match kind {
            Kind::Int(bits) => {
                let value = self.literal(bits);
                self.number(value)
            }
            Kind::Bool => {
                let truth = self.dice().pick(&["#t", "#f"]);
                self.constant(truth)
            }
            Kind::List if self.page.week >= 14 && self.dice().chance(70) => {
                let count = self.dice().between(1, 6);
                format!("'({})", self.literals(count))
            }
            Kind::List if self.dice().chance(50) => format!("(cons {} '())", self.value(INT, 0)),
            Kind::List => "'()".into(),
            Kind::Any => {
                let kind = self.dice().pick(&[INT, INT, Kind::Bool, Kind::List]);
                self.fresh(kind)
            }
            Kind::Cell => self.pair(0),
            Kind::Vector(element, length) => self.new_vector(element, length, 0),
            Kind::Step => self.plain_step.clone(),
            Kind::Action => self.action(0),
            Kind::Real => {
                format!("{}{}", self.dice().pick(&["", "", "-"]), values::real(self.dice()))
            }
            Kind::Text => {
                format!("\"{}{}\"", values::word(self.dice()), self.dice().pick(&["s", "!", "é"]))
            }
            Kind::Char => self.dice().pick(&["#\\a", "#\\e", "#\\Z", "#\\7", "#\\space"]).into(),
            Kind::Symbol => self.dice().pick(&["'red", "'green", "'blue"]).into(),
            Kind::Record => {
                format!("(make-node {} {})", self.value(INT, 0), self.value(Kind::List, 0))
            }
        }
    }

    fn literals(&mut self, count: i64) -> String {
        (0..count).map(|_| self.literal(WORD).to_string()).collect::<Vec<_>>().join(" ")
    }

    fn pair(&mut self, depth: usize) -> String {
        format!("(cons {} {})", self.operand(INT, depth), self.operand(Kind::Any, depth))
    }

    fn new_vector(&mut self, element: Element, length: i64, depth: usize) -> String {
        let (kind, week) = (element.kind(), self.page.week);
        self.page.cx.fuel.spend(length as u64);
        if element == Element::Int
            && week >= 14
            && length <= 8
            && self.page.cx.sometimes(DIALECT, 20)
        {
            return format!("'#({})", self.literals(length));
        }
        if week == BEYOND && (length > 3 || self.dice().chance(50)) && self.dice().chance(60) {
            return format!("(make-vector {length} {})", self.value(kind, depth));
        }
        if week == BEYOND && length <= 3 {
            let elements: Vec<String> = (0..length).map(|_| self.operand(kind, depth)).collect();
            return format!("(vector {})", elements.join(" "));
        }
        let (name, size) = (self.page.variable(), self.number(length));
        let set = |scheme: &mut Self, index: &str| {
            format!("(vector-set! {name} {index} {})", scheme.operand(kind, depth.min(1)))
        };
        let mut steps: Vec<String> = match length {
            ..=3 => (0..length)
                .map(|index| {
                    let index = self.number(index);
                    set(self, &index)
                })
                .collect(),
            _ => vec![self.count_up(length, set)],
        };
        steps.push(name.clone());
        format!("(let ([{name} (make-vector {size})]) {})", self.body(&steps))
    }

    /// A `let`, with effects before its value.
    pub(super) fn block(&mut self, (kind, depth): Wanted) -> String {
        self.scoped(|scheme| {
            let count = scheme.dice().between(1, 2) as usize;
            let bindings = scheme.bindings(count);
            let forms = scheme.steps_to(kind, depth);
            format!("(let ({bindings}) {})", scheme.body(&forms))
        })
    }

    /// Some effects, and then a value.
    pub(super) fn steps_to(&mut self, kind: Kind, depth: usize) -> Vec<String> {
        let count = self.dice().below(3);
        let mut forms: Vec<String> =
            (0..count).filter_map(|_| self.effect(depth.saturating_sub(1))).collect();
        forms.push(self.value(kind, depth));
        forms
    }

    /// A `case` on small numbers, or a `cond`.
    fn selection(&mut self, (kind, depth): Wanted) -> Option<String> {
        let depth = depth.checked_sub(1)?.min(1);
        if self.dice().chance(40) {
            let (one, first) = (self.test(1), self.value(kind, depth));
            let (other, second) = (self.test(1), self.value(kind, depth));
            return Some(format!(
                "(cond [{one} {first}] [{other} {second}] [else {}])",
                self.value(kind, 0)
            ));
        }
        let (mut text, mut key) = (format!("(case {}", self.value(Kind::Int(4), 1)), -3);
        for _ in 0..self.dice().between(2, 6) {
            key += self.dice().between(1, 2);
            let keys = if self.dice().chance(25) {
                format!("{key} {}", key + 50)
            } else {
                key.to_string()
            };
            text += &format!(" [({keys}) {}]", self.value(kind, depth * usize::from(key < 2)));
        }
        Some(format!("{text} [else {}])", self.value(kind, 0)))
    }

    /// A continuation that the body may call, or two values at once.
    fn control(&mut self, (kind, depth): Wanted) -> Option<String> {
        (depth > 0).then_some(())?;
        if self.dice().chance(65) {
            let name = self.page.variable();
            let here = super::Position { exit: Some((name.clone(), kind)), ..self.here };
            let body = self.within(here, |scheme| {
                let effect = scheme.repeat(1).or_else(|| scheme.leave()).unwrap_or_default();
                format!("{effect} {}", scheme.value(kind, depth - 1))
            });
            return Some(format!("(call/cc (lambda ({name}) {}))", body.trim_start()));
        }
        let kinds = [kind, self.some_kind()];
        let [one, other] = kinds.map(|kind| self.operand(kind, depth - 1));
        let ([first, second], body) = self
            .scoped(|scheme| (kinds.map(|kind| scheme.declare(kind)), scheme.value(kind, depth)));
        Some(format!(
            "(call-with-values (lambda () (values {one} {other})) (lambda ({first} {second}) {body}))"
        ))
    }
}
