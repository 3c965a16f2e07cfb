//! Expressions of every type but the integers.

use super::Ada;
use super::features::*;
use super::types::{Type, WORD_LENGTH};
use crate::skeleton::{Code, Generator, Interval, Rule, values};

const LOGIC: u8 = 1;
pub(super) const RELATION: u8 = 2;
pub(super) const ADD: u8 = 3;
pub(super) const MULTIPLY: u8 = 4;
pub(super) const FACTOR: u8 = 5;
pub(super) const PRIMARY: u8 = 6;

/// The most that a floating variable holds, so that it can always be converted to an integer.
const MODEST: f64 = 10_000.0;

const ORDERS: [&str; 6] = ["=", "/=", "<", "<=", ">", ">="];

/// Each is given the depth of its operands.
const CONDITIONS: &[Rule<Ada, u32, Code>] = &[
    Rule(OPERATORS, 20, Ada::integer_comparison),
    Rule(OPERATORS, 8, Ada::comparison),
    Rule(OPERATORS, 10, Ada::logic),
    Rule(OPERATORS, 3, Ada::negation),
    Rule(OPERATORS, 2, Ada::guarded_division),
    Rule(EXTRAS, 2, Ada::membership),
    Rule(SUBPROGRAMS, 4, |ada, depth| ada.call_of(Type::Boolean, depth)),
];

fn relation(left: &Code, order: &str, right: &Code) -> Code {
    Code::new(RELATION, format!("{} {order} {}", left.at(ADD), right.at(ADD)))
}

impl Ada {
    /// A value that may be stored in a variable of this type, with operators up to `depth` deep.
    pub(super) fn expression(&mut self, ty: Type, depth: u32) -> Code {
        if ty.is_integer() {
            return self.integer_for(ty, depth);
        }
        if ty.is_floating() {
            return self.modest(ty, depth);
        }
        let compound = match ty {
            _ if depth == 0 || self.cx.dice.chance(15) => None,
            Type::Boolean => self.choose(CONDITIONS, depth - 1),
            _ if self.cx.dice.chance(30) => self.call_of(ty, depth - 1),
            Type::Enumeration => self.enumerated(),
            Type::String => self.rearranged_string(),
            _ => self.aggregate(ty, 1),
        };
        let has_literals = ty.is_printable();
        let is_literal =
            has_literals && self.cx.dice.chance(if ty == Type::Boolean { 6 } else { 25 });
        let simple =
            compound.or_else(|| self.place(ty).filter(|_| !is_literal).map(|p| Code::atom(p.0)));
        simple.unwrap_or_else(|| self.literal(ty))
    }

    /// An expression of some usual depth.
    pub(super) fn value(&mut self, ty: Type) -> Code {
        let depth = self.cx.dice.pick(&[1, 1, 2, 2, 3]);
        self.expression(ty, depth)
    }

    /// For a type without literals, a global, which nothing hides.
    pub(super) fn literal(&mut self, ty: Type) -> Code {
        let dice = &mut self.cx.dice;
        Code::atom(match ty {
            Type::Boolean => dice.pick(&["True", "False"]).into(),
            Type::Enumeration => dice.pick(&self.types.literals),
            Type::Float | Type::LongFloat => values::real(dice),
            Type::String if self.is_core => {
                format!("\"{:.<width$.width$}\"", values::word(dice), width = WORD_LENGTH as usize)
            }
            Type::String => format!("\"{}\"", values::word(dice)),
            Type::Integer(_) => {
                let bounds = self.of_type(String::new(), ty).bounds;
                let value = values::integer(&mut self.cx.dice, 32).clamp(bounds.low, bounds.high);
                return Code::new(ADD, value.to_string());
            }
            Type::List => "null".into(),
            _ => {
                let global = self.globals.iter().find(|global| global.ty == ty);
                global.expect("each type has a global").name.clone()
            }
        })
    }

    fn call_of(&mut self, ty: Type, depth: u32) -> Option<Code> {
        self.inner_call(|result| result == ty, depth).map(|(call, _)| Code::atom(call))
    }

    /// It is calm, since the order of its parts is open and it may be built in place.
    pub(super) fn aggregate(&mut self, ty: Type, depth: u32) -> Option<Code> {
        (self.cx.has(AGGREGATES) && ty.is_composite()).then_some(())?;
        self.cx.fuel.spend(self.types.size(ty));
        let parts = self.calmly(|ada| ada.associations(ty, depth));
        Some(Code::atom(format!("{}'({})", self.types.name(ty), parts.join(", "))))
    }

    /// Writes an expression with no side effect, and no exception that a handler would see.
    pub(super) fn calmly<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let here = self.here;
        (self.here.may_raise, self.here.is_pure) = (false, true);
        let result = write(self);
        self.here = here;
        result
    }

    fn associations(&mut self, ty: Type, depth: u32) -> Vec<String> {
        let part = |ada: &mut Self, ty: Type, depth| match ada.aggregate(ty, 0) {
            Some(inner) => inner,
            None => ada.expression(ty, depth),
        };
        let mut parts = vec![];
        if let Some(array) = self.types.array(ty).cloned() {
            let mut rest = format!("others => {}", part(self, array.element, 0));
            if array.dimensions.len() > 1 {
                rest = format!("others => ({rest})");
            } else if self.cx.dice.chance(60) {
                let index = array.dimensions[0].sample(&mut self.cx.dice);
                parts.push(format!("{index} => {}", part(self, array.element, depth)));
            }
            parts.push(rest);
        }
        let components = self.types.components(ty).to_vec();
        let is_named = components.len() == 1 || self.cx.dice.chance(50);
        for (name, ty) in components {
            let value = part(self, ty, depth);
            parts.push(if is_named { format!("{name} => {value}") } else { value.text });
        }
        parts
    }

    fn enumerated(&mut self) -> Option<Code> {
        if self.dares(50)
            && let Some(variable) = self.writable(|ty| ty == Type::Enumeration)
        {
            let step = self.cx.dice.pick(&["Succ", "Pred"]);
            return Some(Code::atom(format!("Sort'{step} ({})", variable.name)));
        }
        let position = self.within(Interval::new(0, self.types.literals.len() as i64 - 1));
        Some(Code::atom(format!("Sort'Val ({position})")))
    }

    /// In the core of the same length as any other, and in Ada/CS not much longer.
    fn rearranged_string(&mut self) -> Option<Code> {
        let one = self.cx.has(OPERATORS).then(|| self.variable(Type::String))??;
        let (other, cut) = (self.variable(Type::String)?, self.cx.dice.between(1, WORD_LENGTH - 1));
        self.cx.fuel.spend(6);
        if !self.is_core {
            let (from, count) =
                (self.within(Interval::new(1, 4)), self.within(Interval::new(0, 7)));
            let text = format!("{one} & {other} & \"0123456789\"");
            return Some(Code::atom(format!("Substr ({text}, {from}, {count})")));
        }
        let tail = self.cx.has(SLICES).then(|| format!("{one} ({} .. {WORD_LENGTH})", cut + 1))?;
        let head = match cut {
            1 => format!("Character'Val ({})", self.within(Interval::new(97, 122))),
            _ => format!("{other} (1 .. {cut})"),
        };
        // The bounds must slide, as they need not do where no variable is assigned.
        Some(Code::atom(format!("Word (String'({tail} & {head}))")))
    }

    /// A floating value, scaled down if it might be large.
    fn modest(&mut self, ty: Type, depth: u32) -> Code {
        let (code, magnitude) = self.real(ty, depth);
        let excess = (magnitude / MODEST).ceil();
        if excess > 1.0 {
            code.infix("/", MULTIPLY, &Code::atom(format!("{excess}.0")))
        } else {
            code
        }
    }

    /// With the most that its magnitude may be.
    fn real(&mut self, ty: Type, depth: u32) -> (Code, f64) {
        let digits = values::real(&mut self.cx.dice);
        let size: f64 = digits.parse().expect("it is a real literal");
        let literal = Code::atom(digits);
        if !self.cx.has(OPERATORS) || depth == 0 {
            let place = self.place(ty).filter(|_| self.cx.dice.chance(70));
            return place.map_or((literal, size), |(place, _)| (Code::atom(place), MODEST));
        }
        let ((left, most), name) = (self.real(ty, depth - 1), self.types.name(ty));
        match self.cx.dice.below(9) {
            0 => (left.infix("*", MULTIPLY, &literal), most * size),
            1 => (left.infix("/", MULTIPLY, &literal), most / size),
            2 => {
                let integer = self.reduced(Interval::new(-9, 40)).code;
                (left.infix("-", ADD, &Code::atom(format!("{name} ({integer})"))), most + 40.0)
            }
            3 => {
                let (right, _) = self.real(ty, 0);
                let positive = Code::new(ADD, format!("abs {} + 1.0", right.at(PRIMARY)));
                (left.infix("/", MULTIPLY, &positive), most)
            }
            4 => self.call_of(ty, 0).map_or((left, most), |call| (call, MODEST)),
            _ => {
                let (right, other) = self.real(ty, depth - 1);
                (left.infix(self.cx.dice.pick(&["+", "-"]), ADD, &right), most + other)
            }
        }
    }

    fn integer_comparison(&mut self, depth: u32) -> Option<Code> {
        let ty = self.types.scalar_that(&mut self.cx.dice, Type::is_integer)?;
        let (left, right) = (self.number(self.bits(ty), depth), self.number(self.bits(ty), depth));
        Some(relation(&left.code, self.cx.dice.pick(&ORDERS), &right.code))
    }

    /// The left operand is a name, whose type settles that of a literal on the right.
    fn comparison(&mut self, depth: u32) -> Option<Code> {
        let ty = self.types.any(&mut self.cx.dice, 20);
        self.cx.fuel.buy(self.types.size(ty))?;
        let (left, right) = (Code::atom(self.place(ty)?.0), self.expression(ty, depth));
        let orders = if ty.is_printable() { &ORDERS[..] } else { &ORDERS[..2] };
        Some(relation(&left, self.cx.dice.pick(orders), &right))
    }

    fn logic(&mut self, depth: u32) -> Option<Code> {
        let left = self.expression(Type::Boolean, depth.max(1));
        let right = self.expression(Type::Boolean, depth);
        let operators = ["and", "or", "and then", "or else", "xor"];
        let operator = operators[self.cx.dice.below(if self.cx.has(EXTRAS) { 5 } else { 4 })];
        // Only Ada/CS lets them be mixed without parentheses.
        let left = if self.is_core { Code::atom(left.at(RELATION)) } else { left };
        Some(left.infix(operator, LOGIC, &right))
    }

    fn negation(&mut self, depth: u32) -> Option<Code> {
        let operand = self.expression(Type::Boolean, depth);
        Some(Code::new(FACTOR, format!("not {}", operand.at(PRIMARY))))
    }

    /// `D > 0 and then 100 / D < X`, which raises unless the operator short-circuits.
    fn guarded_division(&mut self, _: u32) -> Option<Code> {
        let name = self.writable(|ty| ty == Type::INTEGER)?.name;
        let divisor = self.cx.dice.pick(&[name.clone(), format!("({name} / 50)")]);
        let test = format!("100 / {divisor} < {}", self.number(32, 0).code);
        Some(match self.cx.dice.chance(50) {
            true => Code::new(LOGIC, format!("{divisor} > 0 and then {test}")),
            false => Code::new(LOGIC, format!("{divisor} <= 0 or else {test}")),
        })
    }

    fn membership(&mut self, depth: u32) -> Option<Code> {
        let (value, low) = (self.number(32, depth).code, self.cx.dice.between(-5, 9));
        let (not, high) = (self.cx.dice.pick(&["", "not "]), low + self.cx.dice.between(-1, 200));
        Some(Code::new(RELATION, format!("{} {not}in {low} .. {high}", value.at(ADD))))
    }
}
