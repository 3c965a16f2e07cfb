//! Integers that stay within their bits, and predicates.

use super::Scheme;
use super::kinds::{FIXNUM, INT, Kind, WORD};
use crate::scheme::features::*;
use crate::skeleton::{Generator, Interval, Rule, Variable, values};

/// What the weeks' own `remainder` costs.
const REMAINDER: u64 = 8;

/// Fewer bits than this are not worth dividing among operands.
const FEW: u32 = 8;

/// The room in bits, and how deep the operands may nest.
type Room = (u32, usize);

const INTEGERS: &[Rule<Scheme, Room, String>] = &[
    Rule(ALWAYS, 10, |scheme, (bits, depth)| {
        let (operator, half) = (scheme.dice().pick(&["+", "-"]), Kind::Int(bits - 1));
        (bits > FEW).then(|| {
            format!(
                "({operator} {} {})",
                scheme.operand(half, depth),
                scheme.operand(half, depth / 2)
            )
        })
    }),
    Rule(ALWAYS, 6, |scheme, (bits, depth)| {
        let (left, right) = match bits {
            _ if scheme.risks() => (FIXNUM, WORD),
            60.. => (WORD, WORD),
            36.. => (WORD, bits - WORD),
            18.. => (12, bits - 12),
            _ => return None,
        };
        Some(format!(
            "(* {} {})",
            scheme.operand(Kind::Int(left), depth),
            scheme.operand(Kind::Int(right), depth / 2)
        ))
    }),
    Rule(ALWAYS, 8, |scheme, (bits, depth)| {
        let most = Interval::signed(bits.min(WORD)).high;
        let any = values::divisor(scheme.dice(), bits.min(WORD)).abs().clamp(2, most);
        let divisor = scheme.dice().pick(&[any, most, most - 2]);
        (bits <= WORD).then(|| scheme.reduced(divisor, depth))
    }),
    Rule(EVERYDAY, 4, |scheme, (bits, depth)| {
        let operator = scheme.dice().pick(&["quotient", "quotient", "remainder"]);
        let value = scheme.operand(Kind::Int(bits), depth);
        let divisor = match scheme.variable(INT).filter(|_| scheme.dice().chance(40)) {
            Some(divisor) if scheme.risks() => divisor,
            Some(divisor) => format!("(if (zero? {divisor}) 1 {divisor})"),
            None => values::divisor(scheme.dice(), 40).to_string(),
        };
        Some(format!("({operator} {value} {divisor})"))
    }),
    Rule(EVERYDAY, 2, |scheme, (bits, depth)| {
        let [one, other] = [depth, 0].map(|depth| scheme.operand(Kind::Int(bits), depth));
        Some(match scheme.dice().pick(&["min", "max", "gcd", "abs", "-"]) {
            operator @ ("abs" | "-") => format!("({operator} {one})"),
            operator => format!("({operator} {one} {other})"),
        })
    }),
    Rule(EVERYDAY, 1, |scheme, (bits, depth)| {
        let operands = (bits > FEW)
            .then(|| [depth, 0, 0].map(|depth| scheme.operand(Kind::Int(bits - 2), depth)))?;
        Some(format!("({} {})", scheme.dice().pick(&["+", "-"]), operands.join(" ")))
    }),
    Rule(ALWAYS, 1, |scheme, (bits, _)| {
        (bits > FEW)
            .then(|| scheme.vector(|_| true))?
            .map(|(vector, ..)| format!("(vector-length {vector})"))
    }),
    Rule(ALWAYS, 14, |scheme, (bits, depth)| {
        (bits >= WORD).then(|| scheme.choose(PARTS, depth))?
    }),
];

/// Integers out of other values.
const PARTS: &[Rule<Scheme, usize, String>] = &[
    Rule(ALWAYS, 3, |scheme, depth| Some(format!("(car {})", scheme.value(Kind::Cell, depth)))),
    Rule(ALWAYS, 3, |scheme, _| scheme.of_list("car", INT)),
    Rule(ALWAYS, 3, |scheme, depth| {
        scheme.page.cx.fuel.buy(super::procedures::CHEAP + 1)?;
        Some(format!("({} {})", scheme.operand(Kind::Step, depth), scheme.operand(INT, depth)))
    }),
    Rule(ASSIGNMENT, 3, |scheme, _| {
        let action = scheme.variable(Kind::Action).filter(|_| !scheme.here.is_calm)?;
        scheme.page.cx.fuel.buy(super::procedures::CHEAP + 1).map(|()| format!("({action})"))
    }),
    Rule(ALWAYS, 3, Scheme::sort_out),
    Rule(EVERYDAY, 6, |scheme, depth| scheme.built_in(INT, depth)),
];

const PREDICATES: &[Rule<Scheme, usize, String>] = &[
    Rule(ALWAYS, 10, |scheme, depth| {
        let relation = scheme.dice().pick(&["<", "<=", "=", ">=", ">"]);
        let [left, right] = [depth, 0].map(|depth| scheme.operand(Kind::Int(FIXNUM), depth));
        let right = if left == right { scheme.fresh(INT) } else { right };
        Some(format!("({relation} {left} {right})"))
    }),
    Rule(ALWAYS, 2, |scheme, depth| {
        let test = scheme.dice().pick(&["null?", "pair?"]);
        Some(format!("({test} {})", scheme.value(Kind::List, depth)))
    }),
    Rule(ALWAYS, 3, |scheme, depth| {
        let tests = ["null?", "pair?", "fixnum?", "boolean?", "vector?", "procedure?"];
        let count = tests.len() - usize::from(scheme.page.week < 12);
        Some(format!(
            "({} {})",
            scheme.dice().pick(&tests[..count]),
            scheme.value(Kind::Any, depth)
        ))
    }),
    Rule(ALWAYS, 2, |scheme, _| {
        let kind = scheme.dice().pick(&[Kind::Cell, Kind::Bool, INT]);
        Some(format!("(eq? {} {})", scheme.variable(kind)?, scheme.operand(kind, 0)))
    }),
    Rule(ALWAYS, 3, |scheme, depth| {
        let depth = depth.checked_sub(1)?;
        let [one, other] = [(); 2].map(|()| scheme.test(depth));
        Some(match (scheme.page.week, scheme.dice().below(3)) {
            (15.., 0) => format!("(and {one} (not {other}))"),
            (15.., _) => format!("({} {one} {other})", scheme.dice().pick(&["and", "or"])),
            (10, _) => format!("(if {one} {other} {})", scheme.dice().pick(&["(true)", "(false)"])),
            (_, turn) => format!("(if {one} {other} {})", ["'#t", "'#f"][turn % 2]),
        })
    }),
    Rule(EVERYDAY, 6, |scheme, depth| scheme.built_in(Kind::Bool, depth)),
];

impl Scheme {
    pub(super) fn integer(&mut self, bits: u32, depth: usize) -> Option<String> {
        self.choose(INTEGERS, (bits, depth))
    }

    /// A literal whose negation fits as well.
    pub(super) fn literal(&mut self, bits: u32) -> i64 {
        values::integer(self.dice(), bits).max(-Interval::signed(bits).high)
    }

    /// The remainder of a large number.
    fn reduced(&mut self, divisor: i64, depth: usize) -> String {
        let is_everyday = self.page.week == BEYOND;
        self.page.cx.fuel.spend(if is_everyday { 0 } else { REMAINDER });
        let value = self.arithmetic(depth);
        let operator =
            if is_everyday && self.dice().chance(50) { "modulo" } else { &self.remainder };
        format!("({operator} {value} {})", self.number(divisor))
    }

    /// A sum or a product of integers of the usual size, which seldom fits in one.
    fn arithmetic(&mut self, depth: usize) -> String {
        let operator = self.dice().pick(&["+", "-", "*"]);
        let kind =
            if operator == "*" || self.dice().chance(50) { INT } else { Kind::Int(FIXNUM - 1) };
        match self.variable(Kind::Int(FIXNUM)).filter(|_| self.dice().chance(15)) {
            Some(variable) => variable,
            None => format!(
                "({operator} {} {})",
                self.operand(kind, depth),
                self.operand(kind, depth / 2)
            ),
        }
    }

    /// From 0 to one less than `length`.
    pub(super) fn index(&mut self, length: i64) -> String {
        let fits =
            |it: &Variable<Kind>| it.interval.is_some_and(|it| it.low >= 0 && it.high < length);
        let counter =
            self.scopes.pick(&mut self.page.cx.dice, fits).filter(|_| self.dice().chance(85));
        let (zero, limit) = (self.number(0), self.number(length));
        match (counter, self.variable(INT).filter(|_| self.dice().chance(50))) {
            (Some(Variable { name, interval: Some(values), .. }), _) => {
                match self.dice().below(4) {
                    0 => format!("(- {} {name})", self.number(length - 1)),
                    1 if values.high + 1 < length || self.risks() => {
                        format!("(+ {name} {})", self.number(1))
                    }
                    _ => name,
                }
            }
            (_, Some(any)) if self.risks() => any,
            (_, Some(any)) if self.page.week == BEYOND => format!("(modulo {any} {length})"),
            (_, Some(any)) => {
                format!("(if (< {any} {zero}) {zero} (if (< {any} {limit}) {any} {zero}))")
            }
            _ => {
                let index = Interval::new(0, length - 1).sample(self.dice());
                self.number(index)
            }
        }
    }

    /// The `car` or `cdr` of a list that may be empty.
    pub(super) fn of_list(&mut self, part: &str, kind: Kind) -> Option<String> {
        let (list, otherwise) = (self.variable(Kind::List)?, self.value(kind, 0));
        Some(match self.dice().chance(50) {
            _ if self.risks() => format!("({part} {list})"),
            true => format!("(if (null? {list}) {otherwise} ({part} {list}))"),
            false => format!("(if (pair? {list}) ({part} {list}) {otherwise})"),
        })
    }

    /// Tests what an `Any` holds, and makes an integer of it.
    fn sort_out(&mut self, depth: usize) -> Option<String> {
        let (value, name, zero) =
            (self.value(Kind::Any, depth), self.page.variable(), self.number(0));
        let mut arms = vec![
            ("pair?", format!("(car {name})")),
            ("vector?", format!("(vector-ref {name} {zero})")),
            (
                "fixnum?",
                self.scoped(|scheme| {
                    scheme.scopes.declare(Variable::read_only(&name, INT));
                    scheme.value(INT, depth.min(1))
                }),
            ),
        ];
        if self.page.week == BEYOND && self.page.cx.has(TEXT) {
            arms.push(("string?", format!("(string-length {name})")));
            arms.push(("char?", format!("(char->integer {name})")));
        }
        let first = self.dice().below(arms.len());
        arms.rotate_left(first);
        arms.truncate(self.dice().between(1, 3) as usize);
        let otherwise =
            if self.risks() { format!("(+ {name} {zero})") } else { self.value(INT, 0) };
        let choice = if self.page.week == BEYOND {
            let arms: String =
                arms.iter().map(|(test, arm)| format!("[({test} {name}) {arm}] ")).collect();
            format!("(cond {arms}[else {otherwise}])")
        } else {
            arms.iter()
                .fold(otherwise, |rest, (test, arm)| format!("(if ({test} {name}) {arm} {rest})"))
        };
        Some(format!("(let ([{name} {value}]) {choice})"))
    }

    /// What may stand as the test of an `if`.
    pub(super) fn test(&mut self, depth: usize) -> String {
        let is_plain = self.page.week > 10 && self.dice().chance(25);
        let variable = is_plain.then(|| self.variable(Kind::Bool)).flatten();
        variable.unwrap_or_else(|| self.predicate(depth))
    }

    pub(super) fn predicate(&mut self, depth: usize) -> String {
        self.choose(PREDICATES, depth).expect("a comparison always applies")
    }
}
