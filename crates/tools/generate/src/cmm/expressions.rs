//! Expressions, each of exactly the type that is asked for.

use super::Cmm;
use super::features::*;
use super::types::Type;
use crate::skeleton::{Code, Generator, Interval, Rule, values};

pub(super) const ASSIGN: u8 = 2;
const CHOICE: u8 = 3;
const OR: u8 = 4;
const AND: u8 = 5;
const BIT_OR: u8 = 6;
const BIT_XOR: u8 = 7;
pub(super) const BIT_AND: u8 = 8;
const EQUAL: u8 = 9;
const ORDER: u8 = 10;
const SHIFT: u8 = 11;
pub(super) const ADD: u8 = 12;
pub(super) const MULTIPLY: u8 = 13;
pub(super) const PREFIX: u8 = 14;

/// Without `extremes`, about the most that a floating variable holds.
pub(super) const MODEST: f64 = 10_000.0;

/// A type, and how deep the operands may be.
type Wanted = (Type, u32);

const COMPOUND: &[Rule<Cmm, Wanted, Code>] = &[
    Rule(OPERATORS, 20, Cmm::arithmetic),
    Rule(OPERATORS, 8, Cmm::division),
    Rule(OPERATORS, 2, Cmm::quotient_and_remainder),
    Rule(OPERATORS, 3, Cmm::unary),
    Rule(OPERATORS, 20, Cmm::comparison),
    Rule(OPERATORS, 12, Cmm::logic),
    Rule(OPERATORS, 2, Cmm::guarded_division),
    Rule(OPERATORS.and(EFFECTS), 3, Cmm::guarded_effect),
    Rule(BITWISE, 6, Cmm::bitwise),
    Rule(BITWISE, 5, Cmm::shift),
    Rule(CASTS, 6, Cmm::cast),
    Rule(EXTRAS, 3, Cmm::conditional),
    Rule(EXTRAS, 2, Cmm::extremum),
    Rule(EXTRAS.and(EFFECTS), 2, Cmm::inner_assignment),
    Rule(FUNCTIONS, 8, Cmm::inner_call),
    Rule(TEXT, 2, Cmm::string_query),
    Rule(STRUCTS, 2, Cmm::field_of_call),
];

pub(super) fn integer_literal(value: i64) -> Code {
    match value {
        i64::MIN | -0x8000_0000 => Code::new(ADD, format!("{} - 1", value + 1)),
        ..0 => Code::new(PREFIX, value.to_string()),
        _ => Code::atom(value.to_string()),
    }
}

fn prefix(operator: &str, operand: &Code) -> Code {
    // Two signs together would be one token.
    let clashes = matches!(operator, "-" | "+") && operand.text.starts_with(['-', '+']);
    let operand = if clashes { format!("({operand})") } else { operand.at(PREFIX) };
    Code::new(PREFIX, format!("{operator}{operand}"))
}

fn choice(condition: &Code, yes: &Code, no: &Code) -> Code {
    Code::new(CHOICE, format!("{} ? {} : {}", condition.at(OR), yes.at(OR), no.at(CHOICE)))
}

impl Cmm {
    /// A value of any type but an array, with operators up to `depth` deep.
    pub(super) fn expression(&mut self, ty: Type, depth: u32) -> Code {
        if ty.is_floating() && !self.cx.has(EXTREMES) {
            return self.modest(ty, depth, MODEST);
        }
        if depth > 0
            && self.cx.dice.chance(85)
            && let Some(code) = self.choose(COMPOUND, (ty, depth - 1))
        {
            return code;
        }
        let percent = if ty == Type::Bool { 92 } else { 78 };
        let unknown = if self.cx.dice.chance(percent) { self.unknown(ty) } else { None };
        unknown.unwrap_or_else(|| self.literal(ty))
    }

    /// A simple value that does not fold to a constant.
    fn unknown(&mut self, ty: Type) -> Option<Code> {
        if let Some(place) = self.place(ty) {
            return Some(Code::atom(place));
        }
        let integer = Code::atom(self.variable(|ty| ty == Type::Int)?.name);
        match ty {
            Type::Bool if self.cx.has(OPERATORS) => {
                let order = self.cx.dice.pick(&["<", "<=", ">", ">="]);
                Some(integer.infix(order, ORDER, &self.expression(Type::Int, 0)))
            }
            _ => (ty < Type::String && self.cx.has(CASTS)).then(|| self.cast_to(ty, &integer)),
        }
    }

    /// An expression of some usual depth.
    pub(super) fn value(&mut self, ty: Type) -> Code {
        let depth = self.cx.dice.pick(&[1, 1, 2, 2, 3]);
        self.expression(ty, depth)
    }

    /// A value that may still need an implicit conversion to the type.
    pub(super) fn convertible(&mut self, ty: Type) -> Code {
        let source = if self.cx.sometimes(CASTS, 12) { self.source_for(ty) } else { None };
        self.value(source.unwrap_or(ty))
    }

    /// Another type whose every value may be converted to this one.
    fn source_for(&mut self, to: Type) -> Option<Type> {
        let (has_extremes, has_dialect) = (self.cx.has(EXTREMES), self.cx.has(DIALECT));
        let has_extras = self.cx.has(EXTRAS);
        self.types.scalar_that(&mut self.cx.dice, |from| match to {
            _ if from == to || from.max(to) > Type::Double => false,
            Type::Bool => has_extras,
            Type::Float | Type::Double => has_extremes,
            _ => has_dialect || !from.is_floating(),
        })
    }

    pub(super) fn calmly<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let was_calm = std::mem::replace(&mut self.here.is_calm, true);
        let result = write(self);
        self.here.is_calm = was_calm;
        result
    }

    pub(super) fn literal(&mut self, ty: Type) -> Code {
        let dice = &mut self.cx.dice;
        match ty {
            Type::Bool => Code::atom(dice.pick(&["true", "false"])),
            Type::Char => Code::atom(format!("'{}'", dice.pick(&['a', 'z', 'A', '0', '+', '~']))),
            Type::String => Code::atom(format!("\"{}\"", values::word(dice))),
            Type::Int | Type::Long => {
                let value = values::integer(dice, ty.bits());
                self.typed_integer(ty, value)
            }
            Type::Float | Type::Double => {
                let mut digits = values::real(dice);
                if self.cx.sometimes(EXTREMES.and(EXTRAS), 8) {
                    digits = self.cx.dice.pick(&["0.0", "1e-30", "3e38", "2147483648.0"]).into();
                }
                let literal = self.typed_real(ty, digits);
                if self.cx.dice.chance(20) { prefix("-", &literal) } else { literal }
            }
            Type::Struct(_) | Type::Array(_) => {
                let fields = self.types.fields(ty).to_vec();
                let parts: Vec<_> = fields.iter().map(|&(_, ty)| self.initialiser(ty, 0)).collect();
                Code::atom(format!("{}{{{}}}", self.types.name(ty), parts.join(", ")))
            }
        }
    }

    fn typed_integer(&mut self, ty: Type, value: i64) -> Code {
        let literal = integer_literal(value);
        if ty == Type::Int && value > 12 && self.cx.sometimes(EXTRAS, 15) {
            Code::atom(format!("{value:#x}"))
        } else if ty == Type::Int || i32::try_from(value).is_err() {
            literal
        } else if self.cx.has(EXTRAS) {
            Code::new(PREFIX, format!("{value}L"))
        } else {
            self.cast_to(ty, &literal)
        }
    }

    pub(super) fn typed_real(&mut self, ty: Type, digits: String) -> Code {
        if ty == Type::Double {
            self.cast_to(ty, &Code::atom(digits))
        } else if !self.cx.has(DIALECT) || self.cx.sometimes(EXTRAS, 20) {
            Code::atom(digits + "f")
        } else {
            Code::atom(digits)
        }
    }

    pub(super) fn cast_to(&self, ty: Type, operand: &Code) -> Code {
        Code::new(PREFIX, format!("({}) {}", self.types.name(ty), operand.at(PREFIX)))
    }

    /// A floating value of at most about `limit`, which every Java prints alike.
    pub(super) fn modest(&mut self, ty: Type, depth: u32, limit: f64) -> Code {
        let digits = values::real(&mut self.cx.dice);
        let size: f64 = digits.parse().expect("it is a real literal");
        let literal = self.typed_real(ty, digits);
        let has_operators = self.cx.has(OPERATORS);
        match self.cx.dice.below(if depth > 0 && has_operators { 8 } else { 3 }) {
            0 | 1 if has_operators => {
                let Some(place) = self.place(ty).map(Code::atom) else { return literal };
                if limit >= MODEST {
                    return place;
                }
                let divisor = self.typed_real(ty, format!("{}.0", (MODEST / limit).ceil()));
                place.infix("/", MULTIPLY, &divisor)
            }
            2 if self.cx.has(CASTS) => {
                let integer = self.within(Interval::new(-9, 40));
                self.cast_to(ty, &integer)
            }
            3 | 4 => {
                let left = self.modest(ty, depth - 1, limit / 2.0);
                let mut right = self.modest(ty, depth - 1, limit / 2.0);
                if self.cx.sometimes(CASTS, 25) {
                    right = self.within(Interval::new(-9, 40));
                }
                left.infix(self.cx.dice.pick(&["+", "-"]), ADD, &right)
            }
            5 if limit / size >= 100.0 => {
                self.modest(ty, depth - 1, limit / size).infix("*", MULTIPLY, &literal)
            }
            6 if limit * size >= 100.0 => {
                self.modest(ty, depth - 1, limit * size).infix("/", MULTIPLY, &literal)
            }
            7 => prefix("-", &self.modest(ty, depth - 1, limit)),
            _ => literal,
        }
    }

    /// Two operands that balance to the type.
    fn operands(&mut self, (ty, depth): Wanted) -> (Code, Code) {
        let lower = self.types.scalar_that(&mut self.cx.dice, |other| other < ty);
        let other = lower.filter(|_| self.cx.sometimes(CASTS, 15)).unwrap_or(ty);
        let (one, other) = (self.expression(ty, depth), self.expression(other, depth));
        if self.cx.dice.chance(50) { (one, other) } else { (other, one) }
    }

    fn arithmetic(&mut self, wanted: Wanted) -> Option<Code> {
        let (left, right) = wanted.0.is_number().then(|| self.operands(wanted))?;
        let (operator, level) = self.cx.dice.pick(&[("+", ADD), ("-", ADD), ("*", MULTIPLY)]);
        Some(left.infix(operator, level, &right))
    }

    fn division(&mut self, (ty, depth): Wanted) -> Option<Code> {
        let left = ty.is_number().then(|| self.expression(ty, depth))?;
        let operator = if ty.is_integer() { self.cx.dice.pick(&["/", "%"]) } else { "/" };
        Some(left.infix(operator, MULTIPLY, &self.divisor(ty, depth)))
    }

    /// Both of the same operands, which one division can give.
    fn quotient_and_remainder(&mut self, (ty, _): Wanted) -> Option<Code> {
        let dividend = ty.is_integer().then(|| self.variable(|other| other == ty))??.name;
        let divisor = self.calmly(|cmm| cmm.divisor(ty, 0)).at(PREFIX);
        Some(Code::new(ADD, format!("{dividend} / {divisor} - {dividend} % {divisor}")))
    }

    pub(super) fn divisor(&mut self, ty: Type, depth: u32) -> Code {
        if ty.is_floating() || self.cx.risks(ERRORS) {
            return self.expression(ty, depth);
        }
        match self.cx.dice.below(8) {
            0 => self.within(Interval::new(1, 16)),
            1 => self.within(Interval::new(-9, -2)),
            // These may be -1, by which C++ cannot divide the least integer.
            2 if self.cx.has(DIALECT.and(BITWISE)) => {
                self.expression(ty, depth).infix("|", BIT_OR, &integer_literal(1))
            }
            3 if self.cx.sometimes(DIALECT, 20) => integer_literal(-1),
            _ => integer_literal(values::divisor(&mut self.cx.dice, ty.bits())),
        }
    }

    fn unary(&mut self, (ty, depth): Wanted) -> Option<Code> {
        let operator = match ty {
            Type::Bool => "!",
            Type::Int | Type::Long if self.cx.sometimes(BITWISE, 40) => "~",
            _ if ty.is_number() => self.cx.dice.pick(&["-", "-", "-", "+"]),
            _ => return None,
        };
        Some(prefix(operator, &self.expression(ty, depth)))
    }

    fn bitwise(&mut self, wanted: Wanted) -> Option<Code> {
        let (left, right) = wanted.0.is_integer().then(|| self.operands(wanted))?;
        let (operator, level) = self.cx.dice.pick(&[("&", BIT_AND), ("|", BIT_OR), ("^", BIT_XOR)]);
        Some(left.infix(operator, level, &right))
    }

    fn shift(&mut self, (ty, depth): Wanted) -> Option<Code> {
        let mut left = ty.is_integer().then(|| self.expression(ty, depth))?;
        let operator = self.cx.dice.pick(&["<<", ">>", ">>"]);
        if operator == ">>" && !self.cx.has(DIALECT) {
            left = left.infix("&", BIT_AND, &integer_literal(Interval::signed(ty.bits()).high));
        }
        Some(left.infix(operator, SHIFT, &self.shift_count(ty)))
    }

    pub(super) fn shift_count(&mut self, ty: Type) -> Code {
        match self.cx.dice.below(6) {
            0 if self.cx.has(DIALECT) => self.expression(Type::Int, 0),
            0 | 1 => self.within(Interval::new(0, i64::from(ty.bits()) - 1)),
            _ => integer_literal(self.cx.dice.between(1, 8)),
        }
    }

    fn comparison(&mut self, (ty, depth): Wanted) -> Option<Code> {
        let compared = (ty == Type::Bool).then(|| self.types.scalar(&mut self.cx.dice))?;
        let (left, right) = if compared == Type::String {
            // C++ would compare two literals by address.
            let left = self.cx.has(TEXT).then(|| self.place(compared))??;
            (Code::atom(left), self.expression(compared, 0))
        } else {
            self.operands((compared, depth))
        };
        let operators = ["==", "!=", "<", "<=", ">", ">="];
        let index = self.cx.dice.below(if compared == Type::Bool { 2 } else { 6 });
        let level = if index < 2 { EQUAL } else { ORDER };
        // With a NaN, the negation of a comparison is not the opposite comparison.
        if compared.is_floating()
            && self.cx.sometimes(EXTREMES, 25)
            && let Some(name) = self.variable(Type::is_floating).map(|variable| variable.name)
        {
            let nan = Code::atom(format!("({name} - {name}) / ({name} - {name})"));
            let test = nan.infix(operators[index], level, &right);
            // A `!` before a branch only swaps its arms, but `== false` is computed.
            return Some(match self.cx.dice.below(4) {
                0 => test,
                1 => prefix("!", &test),
                _ => Code::atom(format!("({test})")).infix("==", EQUAL, &Code::atom("false")),
            });
        }
        Some(left.infix(operators[index], level, &right))
    }

    fn logic(&mut self, (ty, depth): Wanted) -> Option<Code> {
        let left = (ty == Type::Bool).then(|| self.expression(ty, depth.max(1)))?;
        let (operator, level) = self.cx.dice.pick(&[("&&", AND), ("||", OR)]);
        Some(left.infix(operator, level, &self.expression(ty, depth)))
    }

    /// `d > 0 && x / d < y`, which fails unless the operator short-circuits.
    fn guarded_division(&mut self, (ty, _): Wanted) -> Option<Code> {
        (ty == Type::Bool).then_some(())?;
        let divisor = match self.variable(|ty| ty == Type::Int) {
            Some(variable) if self.cx.dice.chance(50) => variable.name,
            Some(variable) => format!("({} % 2)", variable.name),
            None => self.cx.dice.pick(&["0", "0", "3"]).into(),
        };
        let (dividend, other) = (self.expression(Type::Int, 0), self.expression(Type::Int, 0));
        let test = format!("{} / {divisor} < {}", dividend.at(MULTIPLY), other.at(SHIFT));
        Some(match self.cx.dice.chance(50) {
            true => Code::new(AND, format!("{divisor} > 0 && {test}")),
            false => Code::new(OR, format!("{divisor} <= 0 || {test}")),
        })
    }

    /// `c && f()`, where the call must not always happen.
    fn guarded_effect(&mut self, (ty, _): Wanted) -> Option<Code> {
        let result = (ty == Type::Bool).then(|| self.cx.dice.pick(&[ty, Type::Int]))?;
        let mut right = self.inner_call((result, 0))?;
        if result == Type::Int {
            right = right.infix(">", ORDER, &self.literal(result));
        }
        let (operator, level) = self.cx.dice.pick(&[("&&", AND), ("||", OR)]);
        Some(self.expression(ty, 1).infix(operator, level, &right))
    }

    fn cast(&mut self, (ty, depth): Wanted) -> Option<Code> {
        if ty.is_integer()
            && self.cx.sometimes(EXTRAS, 25)
            && let Some(x) = self.variable(Type::is_floating).map(|variable| variable.name)
        {
            let name = self.types.name(ty);
            return Some(Code::new(CHOICE, format!("{x} > -1e9 && {x} < 1e9 ? ({name}) {x} : 0")));
        }
        let source = self.source_for(ty)?;
        let operand = self.expression(source, depth);
        Some(self.cast_to(ty, &operand))
    }

    fn conditional(&mut self, (ty, depth): Wanted) -> Option<Code> {
        let condition = self.expression(Type::Bool, 1);
        Some(choice(&condition, &self.expression(ty, depth), &self.expression(ty, depth)))
    }

    /// A minimum, a maximum or an absolute value.
    fn extremum(&mut self, (ty, _): Wanted) -> Option<Code> {
        let one = Code::atom(ty.is_number().then(|| self.place(ty))??);
        if self.cx.dice.chance(30) {
            let is_negative = one.infix("<", ORDER, &integer_literal(0));
            return Some(choice(&is_negative, &prefix("-", &one), &one));
        }
        let other = self.expression(ty, 0);
        let order = self.cx.dice.pick(&["<", "<=", ">", ">="]);
        Some(choice(&one.infix(order, ORDER, &other), &one, &other))
    }

    fn inner_assignment(&mut self, (ty, depth): Wanted) -> Option<Code> {
        let target = (ty.is_number() && !self.here.is_calm).then(|| self.target(ty))??;
        let step = self.cx.dice.pick(&["++", "--"]);
        let operator = self.cx.dice.pick(&["=", "+=", "-=", "*="]);
        Some(match self.cx.dice.below(5) {
            0 => Code::atom(format!("{target}{step}")),
            1 => Code::new(PREFIX, format!("{step}{target}")),
            2 => Code::atom(format!("({target}{step}, {})", self.expression(ty, depth))),
            _ => Code::new(ASSIGN, format!("{target} {operator} {}", self.expression(ty, depth))),
        })
    }

    fn inner_call(&mut self, (ty, depth): Wanted) -> Option<Code> {
        let may_act = self.cx.has(EFFECTS) && !self.here.is_calm;
        let callee = self.callee(|f| f.result == Some(ty) && (f.is_pure || may_act))?;
        self.call(callee, depth).map(Code::atom)
    }

    fn field_of_call(&mut self, (ty, depth): Wanted) -> Option<Code> {
        let whole = self.types.value(&mut self.cx.dice);
        let (field, _) = self.types.fields(whole).iter().find(|field| field.1 == ty)?.clone();
        Some(Code::atom(format!("{}.{field}", self.inner_call((whole, depth))?)))
    }

    fn string_query(&mut self, (ty, _): Wanted) -> Option<Code> {
        let text = self.variable(|ty| ty == Type::String)?.name;
        let index = self.cx.dice.below(6);
        match ty {
            Type::Int => Some(Code::new(PREFIX, format!("(int) {text}.length()"))),
            Type::Char if self.cx.risks(ERRORS) => Some(Code::atom(format!("{text}[{index}]"))),
            Type::Char => {
                Some(Code::new(CHOICE, format!("{text}.size() > {index} ? {text}[{index}] : '?'")))
            }
            _ => None,
        }
    }
}
