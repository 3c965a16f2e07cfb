//! Expressions of any type, and those of `Int`, `Bool` and `String`.

use super::Cool;
use super::features::*;
use super::plan::Type;
use crate::skeleton::{Code, Generator, Rule, Variable, values};

/// The levels of precedence. `<-` and `let` are loose.
pub(super) const LOOSE: u8 = 0;
const NOT: u8 = 1;
const COMPARISON: u8 = 2;
pub(super) const SUM: u8 = 3;
pub(super) const PRODUCT: u8 = 4;
pub(super) const PREFIX: u8 = 5;
pub(super) const ATOM: u8 = 6;

/// A type, and how deep the operands may nest.
pub(super) type Wanted = (Type, usize);

const ANY_TYPE: &[Rule<Cool, Wanted, Code>] = &[
    Rule(ALWAYS, 4, Cool::particular),
    Rule(METHODS, 10, |cool, (ty, depth)| cool.call(Some(ty), depth)),
    Rule(ALWAYS, 2, |cool, (ty, depth)| {
        let [test, yes, no] = [Type::Bool, ty, ty].map(|ty| cool.value(ty, depth));
        Some(Code::atom(format!("if {test} then {yes} else {no} fi")))
    }),
    Rule(ALWAYS, 1, |cool, (ty, depth)| {
        cool.scopes.open();
        let (binding, body) = (cool.binding(), cool.value(ty, depth));
        cool.scopes.close();
        Some(Code::new(LOOSE, format!("let {binding} in {body}")))
    }),
    Rule(CASE, 1, Cool::case),
    Rule(EFFECTS, 2, |cool, (ty, depth)| {
        let target = cool.scopes.pick_writable(&mut cool.cx.dice, |variable| variable.ty == ty)?;
        Some(Code::new(LOOSE, cool.assign(&target, depth)))
    }),
    Rule(EFFECTS, 1, |cool, (ty, depth)| {
        let first = cool.assignment(depth)?;
        Some(Code::atom(format!("{{ {first}; {}; }}", cool.value(ty, depth))))
    }),
];

const INTEGERS: &[Rule<Cool, usize, Code>] = &[
    Rule(ALWAYS, 10, |cool, depth| {
        let operator = cool.cx.dice.pick(&["+", "-", "*"]);
        let right_depth = cool.cx.dice.below(depth + 1);
        let [left, right] = [depth, right_depth].map(|depth| cool.value(Type::Int, depth));
        Some(cool.arithmetic(left, operator, right))
    }),
    Rule(ALWAYS, 2, |cool, depth| {
        let divisor = literal(values::divisor(&mut cool.cx.dice, 32));
        Some(cool.value(Type::Int, depth).infix("/", PRODUCT, &divisor))
    }),
    Rule(ALWAYS, 2, |cool, _| {
        let (value, divisor) = (cool.variable(Type::Int)?, values::divisor(&mut cool.cx.dice, 32));
        Some(remainder(&value, &literal(divisor)))
    }),
    Rule(ALWAYS, 2, |cool, _| {
        let (value, divisor) = (cool.variable(Type::Int)?, cool.variable(Type::Int)?);
        let result = match cool.cx.dice.chance(50) {
            true => remainder(&value, &divisor),
            false => value.infix("/", PRODUCT, &divisor),
        };
        // The least `Int` over -1 overflows too.
        let test = if cool.cx.has(OVERFLOW) { "=" } else { "<=" };
        let guarded = Code::atom(format!("if {divisor} {test} 0 then {value} else {result} fi"));
        Some(if cool.cx.risks(ERRORS) { result } else { guarded })
    }),
    Rule(ALWAYS, 1, |cool, depth| {
        let value = cool.value(Type::Int, depth);
        Some(Code::new(PREFIX, format!("~{}", cool.term(value, 2).at(PREFIX))))
    }),
    Rule(STRINGS, 2, |cool, depth| {
        Some(Code::atom(format!("{}.length()", cool.value(Type::String, depth).at(ATOM))))
    }),
    Rule(METHODS.and(CLASSES), 4, |cool, depth| {
        let class = cool.some_class()?;
        Some(Code::atom(format!("{}.digest()", cool.value(Type::Class(class), depth).at(ATOM))))
    }),
];

const TRUTHS: &[Rule<Cool, usize, Code>] = &[
    Rule(ALWAYS, 10, |cool, depth| {
        let operator = cool.cx.dice.pick(&["<", "<", "<=", "="]);
        Some(cool.comparison(Type::Int, operator, depth))
    }),
    Rule(ALWAYS, 2, |cool, depth| {
        Some(Code::new(NOT, format!("not {}", cool.value(Type::Bool, depth).at(NOT))))
    }),
    Rule(ALWAYS, 1, |cool, depth| Some(cool.comparison(Type::Bool, "=", depth))),
    Rule(STRINGS, 2, |cool, depth| Some(cool.comparison(Type::String, "=", depth))),
    Rule(CLASSES, 1, |cool, depth| {
        let class = cool.some_class()?;
        Some(cool.comparison(Type::Class(class), "=", depth))
    }),
    // Only a variable is sure to have `Object` as its static type.
    Rule(CASE, 2, |cool, _| {
        let mut any = || cool.scopes.pick(&mut cool.cx.dice, |variable| variable.ty == Type::Any);
        Some(Code::new(COMPARISON, format!("{} = {}", any()?.name, any()?.name)))
    }),
    Rule(VOID.and(CLASSES), 3, |cool, depth| {
        let class = cool.some_class()?;
        Some(Code::new(
            PREFIX,
            format!("isvoid {}", cool.value(Type::Maybe(class), depth).at(ATOM)),
        ))
    }),
];

const TEXTS: &[Rule<Cool, usize, Code>] = &[
    Rule(METHODS, 4, |cool, depth| {
        let (left, right) = (cool.value(Type::String, depth), cool.value(Type::String, depth));
        Some(Code::atom(format!("clip({}.concat({right}))", left.at(ATOM))))
    }),
    // With a literal on one side, a string grows by little in each step.
    Rule(ALWAYS, 2, |cool, depth| {
        let (value, word) = (cool.value(Type::String, depth), cool.fresh(Type::String));
        let (left, right) = if cool.cx.dice.chance(70) { (value, word) } else { (word, value) };
        Some(Code::atom(format!("{}.concat({right})", left.at(ATOM))))
    }),
    Rule(ALWAYS, 4, |cool, _| {
        let (text, start, length) =
            (cool.variable(Type::String)?, cool.small(5), cool.cx.dice.below(4));
        let part = format!("{text}.substr({start}, {length})");
        let fits = format!("{start} + {length} <= {text}.length()");
        let guarded = format!("if {fits} then {part} else {text} fi");
        Some(Code::atom(if cool.cx.risks(ERRORS) { part } else { guarded }))
    }),
    Rule(CASE, 2, |cool, depth| {
        Some(Code::atom(format!("{}.type_name()", cool.value(Type::Any, depth).at(ATOM))))
    }),
];

/// The least `Int` has no literal.
pub(super) fn literal(value: i64) -> Code {
    match value {
        0.. => Code::atom(value.to_string()),
        -2_147_483_647.. => Code::new(PREFIX, format!("~{}", -value)),
        _ => Code::new(SUM, "~2147483647 - 1"),
    }
}

fn remainder(value: &Code, divisor: &Code) -> Code {
    value.infix("-", SUM, &value.infix("/", PRODUCT, divisor).infix("*", PRODUCT, divisor))
}

impl Cool {
    pub(super) fn arithmetic(&self, left: Code, operator: &str, right: Code) -> Code {
        match operator {
            "*" => left.infix(operator, PRODUCT, &right),
            _ => self.term(left, 2).infix(operator, SUM, &self.term(right, 2)),
        }
    }

    /// The value as one of `count` terms. Under SPIM a sum that overflows ends the run, but a
    /// product wraps. So `x * 2 / 2` drops the top bit to make room, and keeps a small `x` as it is.
    pub(super) fn term(&self, value: Code, count: usize) -> Code {
        let is_small = value.text.trim_start_matches('~').parse::<u16>().is_ok();
        if self.cx.has(OVERFLOW) || is_small || count < 2 {
            return value;
        }
        let room = literal(count.next_power_of_two() as i64);
        value.infix("*", PRODUCT, &room).infix("/", PRODUCT, &room)
    }

    pub(super) fn value(&mut self, ty: Type, depth: usize) -> Code {
        self.cx.fuel.spend(u64::from(depth > 0));
        let nested = self.nest(depth, |cool, depth| {
            // Whatever the program's taste, much of it computes.
            let plain = cool.cx.dice.chance(55).then(|| cool.particular((ty, depth))).flatten();
            plain.or_else(|| cool.choose(ANY_TYPE, (ty, depth)))
        });
        nested.unwrap_or_else(|| {
            let variable = self.cx.dice.chance(75).then(|| self.variable(ty)).flatten();
            variable.unwrap_or_else(|| self.fresh(ty))
        })
    }

    fn particular(&mut self, (ty, depth): Wanted) -> Option<Code> {
        match ty {
            Type::Int => self.choose(INTEGERS, depth),
            Type::Bool => self.choose(TRUTHS, depth),
            Type::String => self.choose(TEXTS, depth),
            _ => self.object((ty, depth)),
        }
    }

    /// A value that is made from little or nothing.
    pub(super) fn fresh(&mut self, ty: Type) -> Code {
        if ty == Type::Bool && self.cx.dice.chance(85) {
            return self.comparison(Type::Int, "<", 0);
        }
        let dice = &mut self.cx.dice;
        match ty {
            Type::Int => literal(values::integer(dice, 32)),
            Type::Bool => Code::atom(dice.pick(&["true", "false"])),
            Type::String if dice.chance(8) => Code::atom(dice.pick(&[r#""\t\"""#, r#""a\\b""#])),
            Type::String => Code::atom(format!("\"{}\"", values::word(dice))),
            _ => self.plain_object(ty),
        }
    }

    pub(super) fn variable(&mut self, ty: Type) -> Option<Code> {
        let mut dice = self.cx.dice.clone();
        let variable = self.scopes.pick(&mut dice, |variable| self.conforms(variable.ty, ty));
        self.cx.dice = dice;
        Some(Code::atom(variable?.name))
    }

    /// From 0 to `most`, with no effect.
    pub(super) fn small(&mut self, most: i64) -> Code {
        let fits =
            |it: &Variable<Type>| it.interval.is_some_and(|it| it.low >= 0 && it.high <= most);
        match self.scopes.pick(&mut self.cx.dice, fits).filter(|_| self.cx.dice.chance(60)) {
            Some(counter) => Code::atom(counter.name),
            None => literal(self.cx.dice.between((most + 1) / 2, most)),
        }
    }

    fn comparison(&mut self, ty: Type, operator: &str, depth: usize) -> Code {
        let [left, mut right] = [depth, 0].map(|depth| self.value(ty, depth).at(SUM));
        if left == right {
            right = self.fresh(ty).at(SUM);
        }
        Code::new(COMPARISON, format!("{left} {operator} {right}"))
    }

    /// Declares a variable in the open scope.
    pub(super) fn binding(&mut self) -> String {
        let ty = match self.plan.some_type(&mut self.cx) {
            Type::Class(_) | Type::Maybe(_) | Type::Any if self.here.in_initialiser => Type::Int,
            Type::Class(_) if self.cx.sometimes(SELF_TYPE, 15) => Type::Own,
            ty => ty,
        };
        let has_default = matches!(ty, Type::Int | Type::Bool | Type::String | Type::Maybe(_));
        let start = match has_default && self.cx.dice.chance(12) {
            true => String::new(),
            false => format!(" <- {}", self.value(ty, 1).at(NOT)),
        };
        let name = self.scopes.new_name(&mut self.cx, 10);
        self.scopes.declare(Variable::new(&name, ty));
        format!("{name} : {}{start}", self.plan.name(ty))
    }
}
