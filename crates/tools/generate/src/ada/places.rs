//! Variables, and the elements and components within them.

use super::Ada;
use super::features::*;
use super::types::Type;
use crate::skeleton::{Interval, Variable};

impl Ada {
    /// Something of this type to read, with the variable that it is in.
    pub(super) fn place(&mut self, wanted: Type) -> Option<(String, Variable<Type>)> {
        let fits = |variable: &Variable<Type>| self.types.holds(variable.ty, wanted);
        let whole = self.scopes.pick(&mut self.cx.dice, fits)?;
        Some((self.part(&whole.name, whole.ty, wanted), whole))
    }

    /// Something of this type to write, in none of the variables that are `taken`, which it joins.
    pub(super) fn target(&mut self, wanted: Type, taken: &mut Vec<String>) -> Option<String> {
        // What a pure function's pointer leads to may not be its own.
        let is_own = |ty| ty == wanted || ty != Type::Pointer || !self.here.is_pure;
        let fits = |Variable { name, ty, .. }: &Variable<Type>| {
            self.types.holds(*ty, wanted) && is_own(*ty) && !taken.contains(name)
        };
        let whole = self.scopes.pick_writable(&mut self.cx.dice, fits)?;
        let target = self.part(&whole.name, whole.ty, wanted);
        taken.push(whole.name);
        Some(target)
    }

    /// The name of a whole variable.
    pub(super) fn variable(&mut self, ty: Type) -> Option<String> {
        Some(self.scopes.pick(&mut self.cx.dice, |variable| variable.ty == ty)?.name)
    }

    pub(super) fn writable(&mut self, fits: impl Fn(Type) -> bool) -> Option<Variable<Type>> {
        self.scopes.pick_writable(&mut self.cx.dice, |variable| fits(variable.ty))
    }

    /// Indexes, selects and dereferences `whole` until the wanted type, which it holds, is reached.
    pub(super) fn part(&mut self, whole: &str, ty: Type, wanted: Type) -> String {
        if ty == wanted {
            return whole.into();
        }
        if let Some(array) = self.types.array(ty).cloned() {
            let indexes: Vec<_> = array.dimensions.iter().map(|&range| self.index(range)).collect();
            return self.part(&format!("{whole} ({})", indexes.join(", ")), array.element, wanted);
        }
        if let (Type::Pointer, Some(pointee)) = (ty, self.types.pointee) {
            let dereference = if pointee == wanted { ".all" } else { "" };
            return self.part(&format!("{whole}{dereference}"), pointee, wanted);
        }
        let holders = self.types.components(ty).iter().filter(|c| self.types.holds(c.1, wanted));
        let (component, ty) = self.cx.dice.among(holders).expect("some part holds it").clone();
        self.part(&format!("{whole}.{component}"), ty, wanted)
    }

    fn index(&mut self, range: Interval) -> String {
        if self.dares(12) {
            let near = self.reduced(Interval::new(range.low - 1, range.high + 1));
            if !near.is_static {
                return near.code.text;
            }
        }
        self.within(range)
    }

    /// An `Integer` that lies in the interval.
    pub(super) fn within(&mut self, bounds: Interval) -> String {
        let affine = self.scopes.affine_index(&mut self.cx.dice, bounds);
        match affine.filter(|_| self.cx.dice.chance(90)) {
            Some(index) => index,
            None if self.cx.sometimes(OPERATORS, 40) => self.reduced(bounds).code.text,
            None => bounds.sample(&mut self.cx.dice).to_string(),
        }
    }

    /// Whether to let a check fail here, if it comes to that.
    pub(super) fn dares(&mut self, percent: usize) -> bool {
        self.here.may_raise && self.cx.dice.chance(percent) || self.cx.risks(ERRORS)
    }
}
