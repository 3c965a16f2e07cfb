//! Variables, elements and fields, and integers that stay within bounds.

use super::Cmm;
use super::expressions::{ADD, BIT_AND, MULTIPLY, PREFIX, integer_literal};
use super::features::*;
use super::types::Type;
use crate::skeleton::{Code, Interval, Variable};

impl Cmm {
    /// Something of this type to read.
    pub(super) fn place(&mut self, wanted: Type) -> Option<String> {
        let fits = |variable: &Variable<Type>| self.types.holds(variable.ty, wanted);
        let variable = self.scopes.pick(&mut self.cx.dice, fits)?;
        Some(self.part(variable.name, variable.ty, wanted))
    }

    /// Something of this type to write.
    pub(super) fn target(&mut self, wanted: Type) -> Option<String> {
        let fits = |variable: &Variable<Type>| self.types.holds(variable.ty, wanted);
        let variable = self.scopes.pick_writable(&mut self.cx.dice, fits)?;
        Some(self.part(variable.name, variable.ty, wanted))
    }

    /// A whole variable, whose name may be repeated with the same meaning.
    pub(super) fn variable(&mut self, fits: impl Fn(Type) -> bool) -> Option<Variable<Type>> {
        self.scopes.pick(&mut self.cx.dice, |variable| fits(variable.ty))
    }

    pub(super) fn writable(&mut self, fits: impl Fn(Type) -> bool) -> Option<Variable<Type>> {
        self.scopes.pick_writable(&mut self.cx.dice, |variable| fits(variable.ty))
    }

    /// An element of some array.
    pub(super) fn element(&mut self, wanted: Type) -> Option<String> {
        let fits = |v: &Variable<Type>| v.ty.is_array() && self.types.holds(v.ty, wanted);
        let array = self.scopes.pick(&mut self.cx.dice, fits)?;
        Some(self.part(array.name, array.ty, wanted))
    }

    /// Indexes and selects from `whole`, which holds the wanted type, until that is reached.
    pub(super) fn part(&mut self, whole: String, ty: Type, wanted: Type) -> String {
        if ty == wanted {
            return whole;
        }
        if let Some((element, length)) = self.types.array(ty) {
            let index = self.index(length);
            return self.part(format!("{whole}[{index}]"), element, wanted);
        }
        let fields = self.types.fields(ty).iter().filter(|f| self.types.holds(f.1, wanted));
        let (field, ty) = self.cx.dice.among(fields).expect("some field holds it").clone();
        self.part(format!("{whole}.{field}"), ty, wanted)
    }

    fn index(&mut self, length: i64) -> Code {
        let slack = i64::from(self.cx.risks(ERRORS));
        let low = -slack * self.cx.dice.between(0, 1);
        self.within(Interval::new(low, length - 1 + slack))
    }

    /// An `int` that lies in the interval.
    pub(super) fn within(&mut self, bounds: Interval) -> Code {
        if self.cx.dice.chance(90)
            && let Some(index) = self.scopes.affine_index(&mut self.cx.dice, bounds)
        {
            return if index.contains(' ') { Code::new(ADD, index) } else { Code::atom(index) };
        }
        if bounds.count() > 1 && self.cx.sometimes(OPERATORS, 45) {
            return self.reduced(bounds);
        }
        integer_literal(bounds.sample(&mut self.cx.dice))
    }

    /// Any `int`, brought into the interval by a mask or by remainders.
    pub(super) fn reduced(&mut self, bounds: Interval) -> Code {
        // Mostly a whole variable, or indexes would nest without end.
        let any = match self.variable(|ty| ty == Type::Int) {
            Some(variable) if self.cx.dice.chance(85) => Code::atom(variable.name),
            _ => self.expression(Type::Int, 0),
        };
        let count = bounds.count();
        let from_zero = if self.cx.sometimes(BITWISE, 60) {
            any.infix("&", BIT_AND, &integer_literal((1 << count.ilog2()) - 1))
        } else {
            Code::new(MULTIPLY, format!("({} % {count} + {count}) % {count}", any.at(PREFIX)))
        };
        match bounds.low {
            0 => from_zero,
            low => {
                from_zero.infix(if low < 0 { "-" } else { "+" }, ADD, &integer_literal(low.abs()))
            }
        }
    }
}
