//! Expressions.

use super::features::*;
use super::{Function, Type, Viper};
use crate::skeleton::{Code, Generator, Interval, Rule, values};

const ASSIGN: u8 = 1;
const EQUAL: u8 = 2;
const ORDER: u8 = 3;
const ADD: u8 = 4;
const MULTIPLY: u8 = 5;
const NOT: u8 = 6;

/// A type, and how deep the operands may be.
type Wanted = (Type, u32);

const COMPOUND: &[Rule<Viper, Wanted, Code>] = &[
    Rule(ARITHMETIC, 20, Viper::arithmetic),
    Rule(ARITHMETIC, 10, Viper::division),
    Rule(LOGIC, 20, Viper::comparison),
    Rule(LOGIC, 4, Viper::negation),
    Rule(CALLS, 8, Viper::inner_call),
    Rule(EFFECTS, 2, Viper::inner_assignment),
    Rule(CHAR_AT.and(DIALECT), 5, Viper::any_character),
];

impl Viper {
    pub(super) fn expression(&mut self, ty: Type, depth: u32) -> Code {
        let is_compound = depth > 0 && self.cx.dice.chance(if ty == Type::Str { 40 } else { 88 });
        if is_compound && let Some(code) = self.choose(COMPOUND, (ty, depth - 1)) {
            return code;
        }
        let variable = self.scopes.pick(&mut self.cx.dice, |variable| variable.ty == ty);
        let variable = variable.filter(|_| self.cx.dice.chance(78));
        Code::atom(variable.map_or_else(|| self.literal(ty), |variable| variable.name))
    }

    pub(super) fn value(&mut self, ty: Type) -> Code {
        let depth = self.cx.dice.pick(&[1, 2, 2, 3]);
        self.expression(ty, depth)
    }

    pub(super) fn literal(&mut self, ty: Type) -> String {
        let dice = &mut self.cx.dice;
        match ty {
            Type::Int => match values::integer(dice, 32) {
                value @ 0.. if dice.chance(4) => format!("{}{value}", dice.pick(&["+", "0"])),
                value => value.to_string(),
            },
            Type::Bool => dice.pick(&["true", "false"]).into(),
            Type::Str => {
                let ending =
                    if dice.chance(10) { dice.pick(&["\\t|", " # no comment"]) } else { "" };
                format!("{0}{1}{ending}{0}", self.quote, values::word(dice))
            }
        }
    }

    /// An `int` that lies in the interval, which starts at 0 or above.
    pub(super) fn within(&mut self, bounds: Interval) -> Code {
        let variable = self.scopes.pick(&mut self.cx.dice, |variable| variable.ty == Type::Int);
        let Some(any) = variable.filter(|_| self.cx.sometimes(ARITHMETIC, 60)) else {
            return Code::atom(bounds.sample(&mut self.cx.dice).to_string());
        };
        let (count, low) = (bounds.count(), bounds.low);
        let offset = if low == 0 { String::new() } else { format!(" + {low}") };
        Code::new(ADD, format!("({} % {count} + {count}) % {count}{offset}", any.name))
    }

    fn arithmetic(&mut self, (ty, depth): Wanted) -> Option<Code> {
        let left = (ty == Type::Int).then(|| self.expression(ty, depth))?;
        let (operator, level) = self.cx.dice.pick(&[("+", ADD), ("-", ADD), ("*", MULTIPLY)]);
        Some(left.infix(operator, level, &self.expression(ty, depth)))
    }

    fn division(&mut self, (ty, depth): Wanted) -> Option<Code> {
        let left = (ty == Type::Int).then(|| self.expression(ty, depth))?;
        let right = match self.cx.dice.below(6) {
            _ if self.cx.risks(ERRORS) => self.within(Interval::new(0, 2)),
            0 => self.within(Interval::new(1, 9)),
            // An odd number is not zero, even after an overflow.
            1 => Code::new(ADD, format!("{} * 2 - 1", self.expression(ty, depth).at(MULTIPLY))),
            _ => Code::atom(values::divisor(&mut self.cx.dice, 32).to_string()),
        };
        Some(left.infix(self.cx.dice.pick(&["/", "%"]), MULTIPLY, &right))
    }

    fn comparison(&mut self, (ty, depth): Wanted) -> Option<Code> {
        let compared = (ty == Type::Bool).then(|| self.any_type())?;
        let operators = [("==", EQUAL), ("<", ORDER), ("<=", ORDER)];
        let index = self.cx.dice.below(if compared == Type::Int { 3 } else { 1 });
        let (left, right) = (self.expression(compared, depth), self.expression(compared, depth));
        Some(left.infix(operators[index].0, operators[index].1, &right))
    }

    fn negation(&mut self, (ty, depth): Wanted) -> Option<Code> {
        let operand = (ty == Type::Bool).then(|| self.expression(ty, depth))?;
        Some(Code::new(NOT, format!("!{}", operand.at(NOT))))
    }

    pub(super) fn inner_assignment(&mut self, (ty, depth): Wanted) -> Option<Code> {
        let target = self.scopes.pick_writable(&mut self.cx.dice, |variable| variable.ty == ty)?;
        let value = self.expression(ty, depth);
        // Always in parentheses as an operand, since it would take in all that follows.
        Some(Code::new(ASSIGN, format!("{} = {value}", target.name)))
    }

    fn any_character(&mut self, (ty, depth): Wanted) -> Option<Code> {
        let text = (ty == Type::Str).then(|| self.expression(ty, depth))?;
        Some(Code::atom(format!("charAt({text}, {} % 4)", self.expression(Type::Int, 0))))
    }

    fn inner_call(&mut self, (ty, _): Wanted) -> Option<Code> {
        self.affordable_call(Some(ty)).map(Code::atom)
    }

    pub(super) fn affordable_call(&mut self, result: Option<Type>) -> Option<String> {
        let left = self.cx.fuel.left();
        let newest = self.functions.iter().rev().take(Self::CALLABLE);
        let callee = self.cx.dice.among(newest.filter(|f| f.result == result && f.cost <= left))?;
        let callee = callee.clone();
        self.cx.fuel.spend(callee.cost);
        Some(self.call(&callee, None))
    }

    /// `depth` is the first argument of a recursive call.
    pub(super) fn call(&mut self, callee: &Function, depth: Option<&str>) -> String {
        let mut arguments = vec![];
        for parameter in &callee.parameters {
            let is_nested = self.cx.dice.chance(if callee.parameters.len() > 3 { 10 } else { 50 });
            arguments.push(match (parameter.interval, depth) {
                (Some(_), Some(depth)) => depth.into(),
                (Some(bounds), None) => self.within(bounds).text,
                (None, _) => self.expression(parameter.ty, is_nested.into()).text,
            });
        }
        format!("{}({})", callee.name, arguments.join(", "))
    }
}
