//! Integer expressions, each with bounds on its value.

use super::Ada;
use super::expressions::{ADD, FACTOR, MULTIPLY, PRIMARY};
use super::features::*;
use super::types::Type;
use crate::skeleton::{Code, Generator, Interval, Rule, values};

#[derive(Clone, Debug)]
pub(super) struct Number {
    pub(super) code: Code,
    pub(super) bounds: Interval,
    /// Whether the compiler may work it out, and so must refuse it if it fails a check.
    pub(super) is_static: bool,
    /// If so, it may not be written twice.
    pub(super) has_call: bool,
}

/// The bits of the type, 32 or 64, and how deep the operands may be.
type Wanted = (u32, u32);

const COMPOUND: &[Rule<Ada, Wanted, Number>] = &[
    Rule(OPERATORS, 24, Ada::arithmetic),
    Rule(OPERATORS, 9, Ada::division),
    Rule(OPERATORS, 3, Ada::sign),
    Rule(OPERATORS.and(MOD), 1, Ada::square),
    Rule(EXTRAS, 3, Ada::extremum),
    Rule(OPERATORS, 3, Ada::of_other_type),
    Rule(SUBPROGRAMS, 7, Ada::integer_call),
    Rule(OVERLOADING, 1, Ada::own_operator),
];

fn base_name(bits: u32) -> &'static str {
    if bits == 64 { "Long_Integer" } else { "Integer" }
}

impl Number {
    pub(super) fn literal(value: i64) -> Number {
        let code = Code::new(if value < 0 { ADD } else { PRIMARY }, value.to_string());
        Number { code, bounds: Interval::new(value, value), is_static: true, has_call: false }
    }

    pub(super) fn unknown(text: impl Into<String>, bounds: Interval) -> Number {
        Number { code: Code::atom(text), bounds, is_static: false, has_call: false }
    }

    fn magnitude(&self) -> i64 {
        self.bounds.low.saturating_abs().max(self.bounds.high.saturating_abs())
    }

    fn infix(&self, operator: &str, level: u8, right: &Number, bounds: Interval) -> Number {
        Number {
            code: self.code.infix(operator, level, &right.code),
            bounds,
            is_static: self.is_static && right.is_static,
            has_call: self.has_call || right.has_call,
        }
    }

    /// With `+`, `-` or `*`: the result's bounds if it does not overflow, and whether it might.
    pub(super) fn apply(&self, operator: &str, right: &Number, bits: u32) -> (Number, bool) {
        let ends = |number: &Number| [number.bounds.low, number.bounds.high].map(i128::from);
        let results = ends(self).map(|one| {
            ends(right).map(|other| match operator {
                "+" => one + other,
                "-" => one - other,
                _ => one * other,
            })
        });
        let (results, all) = (results.as_flattened(), Interval::signed(bits));
        let clamp = |value: i128| value.clamp(all.low.into(), all.high.into()) as i64;
        let bounds = results.iter().fold(Interval::new(all.high, all.low), |bounds, &result| {
            Interval::new(bounds.low.min(clamp(result)), bounds.high.max(clamp(result)))
        });
        let level = if operator == "*" { MULTIPLY } else { ADD };
        let may_overflow = results.iter().any(|&result| result != clamp(result).into());
        (self.infix(operator, level, right, bounds), may_overflow)
    }

    fn plus(self, offset: i64) -> Number {
        match offset {
            0 => self,
            _ => self.apply(if offset < 0 { "-" } else { "+" }, &Self::literal(offset.abs()), 64).0,
        }
    }

    fn absolute(self) -> Number {
        let code = Code::new(FACTOR, format!("abs {}", self.code.at(PRIMARY)));
        Number { code, bounds: Interval::new(0, self.magnitude()), ..self }
    }

    fn converted(self, name: &str) -> Number {
        Number { code: Code::atom(format!("{name} ({})", self.code)), ..self }
    }
}

impl Ada {
    pub(super) fn number(&mut self, bits: u32, depth: u32) -> Number {
        if depth > 0
            && self.cx.dice.chance(85)
            && let Some(number) = self.choose(COMPOUND, (bits, depth - 1))
        {
            return number;
        }
        let variable = if self.cx.dice.chance(78) { self.integer_place(bits) } else { None };
        variable.unwrap_or_else(|| {
            let width = if self.cx.dice.chance(75) { 11 } else { bits };
            Number::literal(values::integer(&mut self.cx.dice, width).max(-i64::MAX))
        })
    }

    pub(super) fn integer_place(&mut self, bits: u32) -> Option<Number> {
        let ty = self.types.scalar_that(&mut self.cx.dice, Type::is_integer)?;
        let (place, whole) = self.place(ty)?;
        let mut number = self.of_type(place, ty);
        number.bounds = whole.interval.unwrap_or(number.bounds);
        number.is_static = self.constants.contains(&whole.name);
        // An index may have a call in it.
        number.has_call = whole.name != number.code.text && self.cx.has(EFFECTS);
        Some(self.in_base(number, ty, bits))
    }

    /// What is known of a name or a call whose type is an integer type.
    pub(super) fn of_type(&self, text: String, ty: Type) -> Number {
        Number::unknown(text, self.types.integer(ty).map_or(Interval::signed(32), |i| i.bounds))
    }

    /// Converts it from its type to `Integer` or `Long_Integer`.
    pub(super) fn in_base(&mut self, number: Number, ty: Type, bits: u32) -> Number {
        if self.types.integer(ty).is_none_or(|integer| integer.base == base_name(bits)) {
            return number;
        }
        self.checked(number, Interval::signed(bits)).converted(base_name(bits))
    }

    /// A value for a variable of this integer type.
    pub(super) fn integer_for(&mut self, ty: Type, depth: u32) -> Code {
        let number = self.number(self.bits(ty), depth);
        self.storable(number, ty)
    }

    /// Of the type in which values for this one are computed.
    pub(super) fn bits(&self, ty: Type) -> u32 {
        if self.types.integer(ty).is_some_and(|it| it.base == base_name(64)) { 64 } else { 32 }
    }

    pub(super) fn storable(&mut self, number: Number, ty: Type) -> Code {
        let integer = self.types.integer(ty).expect("it is an integer type").clone();
        let number = match integer.is_checked {
            true => self.checked(number, integer.bounds),
            false => self.fit(number, integer.bounds),
        };
        let is_new = integer.base != base_name(self.bits(ty));
        if is_new { number.converted(&integer.name).code } else { number.code }
    }

    /// For a place where the language checks these bounds.
    fn checked(&mut self, number: Number, bounds: Interval) -> Number {
        if bounds.contains(number.bounds) || number.is_static || !self.dares(40) {
            return self.fit(number, bounds);
        }
        Number { bounds, ..number }
    }

    /// Some variable, brought into the interval.
    pub(super) fn reduced(&mut self, bounds: Interval) -> Number {
        let whole = self.scopes.pick(&mut self.cx.dice, |variable| variable.ty == Type::INTEGER);
        let Some(whole) = whole else { return Number::literal(bounds.low) };
        let mut number = self.of_type(whole.name.clone(), whole.ty);
        number.bounds = whole.interval.unwrap_or(number.bounds);
        number.is_static = self.constants.contains(&whole.name);
        self.fit(number, bounds)
    }

    /// Makes sure that it lies within the bounds.
    pub(super) fn fit(&mut self, number: Number, bounds: Interval) -> Number {
        if bounds.contains(number.bounds) {
            return number;
        }
        let is_roomy = bounds.low <= 0 && bounds.high >= 1000;
        let (count, low) = match is_roomy {
            true => (self.cx.dice.pick(&[256, 997, 1000, 10_007, 1_000_003]).min(bounds.high), 0),
            false => (bounds.count(), bounds.low),
        };
        if !self.cx.has(OPERATORS) || count == 1 {
            return Number::literal(Interval::new(low, low + count - 1).sample(&mut self.cx.dice));
        }
        let signed = Interval::new(1 - count, count - 1);
        let (divisor, may_be_negative) =
            (Number::literal(count), is_roomy && bounds.contains(signed));
        let small = if signed.contains(number.bounds) && !self.cx.has(MOD) {
            number
        } else if may_be_negative && self.cx.sometimes(EXTRAS, 60) {
            number.infix("rem", MULTIPLY, &divisor, signed)
        } else if self.cx.has(MOD) {
            number.infix("mod", MULTIPLY, &divisor, Interval::new(0, count - 1))
        } else if !number.has_call && number.code.text.len() <= 40 {
            let rounded = format!("{} / {count} * {count}", number.code.at(MULTIPLY));
            let code = number.code.infix("-", ADD, &Code::new(MULTIPLY, rounded));
            Number { code, bounds: signed, ..number }
        } else {
            let divisor = Number::literal(number.magnitude() / count + 1);
            number.infix("/", MULTIPLY, &divisor, signed)
        };
        if may_be_negative || small.bounds.low >= 0 { small } else { small.absolute() }.plus(low)
    }

    /// `+`, `-` or `*`, whose operands are reduced unless an overflow is impossible or welcome.
    pub(super) fn combine(&mut self, left: Number, sign: &str, right: Number, bits: u32) -> Number {
        let (result, may_overflow) = left.apply(sign, &right, bits);
        if !may_overflow || !result.is_static && self.dares(60) {
            return result;
        }
        let safe = Interval::signed(if sign == "*" { bits / 2 } else { bits - 1 });
        self.fit(left, safe).apply(sign, &self.fit(right, safe), bits).0
    }

    fn arithmetic(&mut self, (bits, depth): Wanted) -> Option<Number> {
        let (left, right) = (self.number(bits, depth), self.number(bits, depth));
        let operator = self.cx.dice.pick(&["+", "-", "*"]);
        Some(self.combine(left, operator, right, bits))
    }

    /// It may be negated, or divided by -1.
    fn negatable(&mut self, bits: u32, depth: u32) -> Number {
        let (number, high) = (self.number(bits, depth), Interval::signed(bits).high);
        let has_room = number.bounds.low >= -high;
        if has_room || !number.is_static && self.dares(40) {
            return number;
        }
        self.fit(number, Interval::new(-high, high))
    }

    fn division(&mut self, (bits, depth): Wanted) -> Option<Number> {
        let mut right = Number::literal(values::divisor(&mut self.cx.dice, bits).max(-i64::MAX));
        if self.cx.dice.chance(35) {
            let (low, high) = self.cx.dice.pick(&[(1, 16), (1, 7), (-9, -2)]);
            let any = self.number(bits, 0);
            let is_risky = !any.is_static && self.dares(50);
            right =
                self.fit(any, Interval::new(if is_risky { -3 } else { low }, high.max(low + 1)));
            if is_risky && right.is_static {
                return None;
            }
        }
        let may_be_zero = right.bounds.contains(Interval::new(0, 0));
        let left = if may_be_zero { self.negatable(bits, depth) } else { self.number(bits, depth) };
        let (most, below) = (left.magnitude(), right.magnitude().max(1) - 1);
        let (operator, bounds) = match self.cx.dice.below(5) {
            0 | 1 if self.cx.has(MOD) && right.bounds.low > 0 => ("mod", Interval::new(0, below)),
            0 | 1 if self.cx.has(MOD) => ("mod", Interval::new(-below, below)),
            2 if self.cx.has(EXTRAS) => ("rem", Interval::new(-below, below)),
            _ if right.bounds.low > 0 => {
                let (bounds, least) = (left.bounds, right.bounds.low);
                ("/", Interval::new(bounds.low.min(0) / least, bounds.high.max(0) / least))
            }
            _ => ("/", Interval::new(-most, most)),
        };
        Some(limited(left.infix(operator, MULTIPLY, &right, bounds), bits))
    }

    fn sign(&mut self, (bits, depth): Wanted) -> Option<Number> {
        let number = self.negatable(bits, depth);
        if self.cx.dice.chance(50) {
            return Some(limited(number.absolute(), bits));
        }
        let code = Code::new(ADD, format!("-{}", number.code.at(MULTIPLY)));
        let (low, high) = (number.bounds.high.saturating_neg(), number.bounds.low.saturating_neg());
        Some(limited(Number { code, bounds: Interval::new(low, high), ..number }, bits))
    }

    fn square(&mut self, (bits, depth): Wanted) -> Option<Number> {
        let number = self.number(bits, depth);
        let number = self.fit(number, Interval::signed(bits / 2));
        let code = Code::new(FACTOR, format!("{} ** 2", number.code.at(PRIMARY)));
        Some(Number { code, bounds: Interval::new(0, number.magnitude().pow(2)), ..number })
    }

    fn extremum(&mut self, (bits, depth): Wanted) -> Option<Number> {
        let (left, right) = (self.number(bits, depth), self.number(bits, 0));
        let (name, better) =
            self.cx.dice.pick(&[("Min", i64::min as fn(_, _) -> _), ("Max", i64::max)]);
        let (one, other) = (left.bounds, right.bounds);
        let bounds = Interval::new(better(one.low, other.low), better(one.high, other.high));
        let code =
            Code::atom(format!("{}'{name} ({}, {})", base_name(bits), left.code, right.code));
        Some(Number { code, ..left.infix("", ADD, &right, bounds) })
    }

    fn of_other_type(&mut self, (bits, depth): Wanted) -> Option<Number> {
        let ty = self.types.scalar_that(&mut self.cx.dice, |ty| !ty.is_integer())?;
        let value = self.expression(ty, depth);
        let number = Number { is_static: true, has_call: true, ..self.as_integer(value, ty)? };
        Some(self.in_base(number, Type::INTEGER, bits))
    }

    /// An `Integer` that depends on a scalar or a string.
    pub(super) fn as_integer(&mut self, value: Code, ty: Type) -> Option<Number> {
        let name = self.types.name(ty);
        let (text, high) = match ty {
            Type::Integer(_) => {
                let number = self.of_type(value.text, ty);
                return Some(self.in_base(number, ty, 32));
            }
            Type::Boolean | Type::Enumeration if self.is_core => {
                (format!("{name}'Pos ({value})"), 9)
            }
            Type::Boolean | Type::Enumeration => (format!("Integer'Val ({value})"), 9),
            Type::Float | Type::LongFloat => {
                let text = format!("Integer ({} * 100.0)", value.at(MULTIPLY));
                return Some(Number::unknown(text, Interval::signed(22)));
            }
            // Only a name can be indexed or have an attribute.
            Type::String if value.text.starts_with('"') => return None,
            Type::String if self.is_core => (format!("Character'Pos ({value} (2))"), 255),
            Type::String => (format!("{value}'Len"), 100),
            _ => return None,
        };
        Some(Number::unknown(text, Interval::new(0, high)))
    }

    fn integer_call(&mut self, (bits, depth): Wanted) -> Option<Number> {
        let (call, ty) = self.inner_call(Type::is_integer, depth)?;
        let number = Number { has_call: true, ..self.of_type(call, ty) };
        Some(self.in_base(number, ty, bits))
    }

    /// The program's `+` of a Boolean and an Integer.
    fn own_operator(&mut self, (bits, depth): Wanted) -> Option<Number> {
        let left = (self.has_overloads && bits == 32).then(|| self.expression(Type::Boolean, 1))?;
        let right = self.number(bits, depth);
        let (code, most) = (left.infix("+", ADD, &right.code), right.bounds);
        let bounds = Interval::new(most.low.min(0), most.high.max(0));
        Some(Number { code, bounds, is_static: false, has_call: true })
    }
}

/// What goes beyond its type has raised an exception.
fn limited(number: Number, bits: u32) -> Number {
    let (bounds, all) = (number.bounds, Interval::signed(bits));
    let clamp = |value: i64| value.clamp(all.low, all.high);
    Number { bounds: Interval::new(clamp(bounds.low), clamp(bounds.high)), ..number }
}
