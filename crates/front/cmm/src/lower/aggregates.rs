//! Arrays and structs: indexing, initialising and copying.

use lectern_ir::{Cond, Opcode, Type, Value};
use lectern_source::with_stack;
use smallvec::SmallVec;

use super::Lowerer;
use super::places::Access;
use crate::Mode;
use crate::ast::{ExprId, ExprKind};
use crate::check::Part;
use crate::types::Ty;

pub(super) struct Array {
    /// Anything that `element` takes.
    pub data: Value,
    /// Empty, unless the rows have variable length. Then `data` is flat, and these are the lengths
    /// of the dimensions that it merges, outermost first.
    pub lengths: SmallVec<[Value; 4]>,
}

impl From<Value> for Array {
    fn from(data: Value) -> Array {
        Array { data, lengths: SmallVec::new() }
    }
}

impl Lowerer<'_> {
    pub(super) fn array(&mut self, expr: ExprId) -> Array {
        let ty = self.type_of(expr);
        if ty == Ty::BYTES {
            return self.value(expr).into();
        }
        if !self.checked.types[ty].is_dynamic {
            return self.place(expr, Access::Read).into();
        }
        if let Some(variable) = self.named_variable(expr) {
            self.locate_operator(expr);
            return self.variable_array(variable);
        }
        with_stack(|| match self.tree[self.tree.without_parens(expr)].kind {
            ExprKind::Index(array, index) => self.indexed(expr, array, index),
            ExprKind::Comma(first, last) => {
                self.discard(first);
                self.array(last)
            }
            _ => unreachable!("nothing else gives an array of variable length"),
        })
    }

    /// The element or row that `expr`, which is `array[index]`, stands for.
    pub(super) fn indexed(&mut self, expr: ExprId, array: ExprId, index: ExprId) -> Array {
        let array = self.array(array);
        let index = self.index_value(index);
        self.locate_operator(expr);
        let length = self.length(&array);
        let index = self.check_index(index, length);
        self.element(&array, index)
    }

    pub(super) fn length(&mut self, array: &Array) -> Value {
        array.lengths.first().copied().unwrap_or_else(|| self.b.length(array.data))
    }

    /// The element or row at an index that is in range.
    pub(super) fn element(&mut self, array: &Array, index: Value) -> Array {
        let [_, row @ ..] = &array.lengths[..] else {
            return self.b.element(array.data, index).into();
        };
        let size =
            row[1..].iter().fold(row[0], |size, &length| self.b.binary(Opcode::Mul, size, length));
        let start = self.b.binary(Opcode::Mul, index, size);
        let data =
            self.b.op(Opcode::Subslice, self.b.type_of(array.data), &[array.data, start, size]);
        Array { data, lengths: if row.len() > 1 { row.into() } else { SmallVec::new() } }
    }

    /// An index, at its full width.
    pub(super) fn index_value(&mut self, index: ExprId) -> Value {
        self.value_as(index, self.type_of(index).promoted())
    }

    /// Gives the index as an `i32`.
    pub(super) fn check_index(&mut self, index: Value, length: Value) -> Value {
        let is_long = self.b.type_of(index) == Type::I64;
        let constants = self.b.body().bits_of(index).zip(self.b.body().bits_of(length));
        let is_safe = constants.is_some_and(|(index, length)| (0..length).contains(&index));
        if !is_safe && self.mode != Mode::Library {
            let limit = if is_long { self.convert(length, Ty::INT, Ty::LONG) } else { length };
            let is_inside = self.b.compare(Cond::ULt, index, limit);
            self.check(is_inside, self.index_failure(index), &[index, length]);
        }
        if is_long { self.convert(index, Ty::LONG, Ty::INT) } else { index }
    }

    pub(super) fn index_failure(&self, index: Value) -> &'static str {
        if self.b.type_of(index) == Type::I64 { "fail_long_index" } else { "fail_index" }
    }

    /// Gives a place its first value.
    pub(super) fn initialise(&mut self, place: Value, ty: Ty, value: ExprId, is_zeroed: bool) {
        if !ty.is_aggregate() {
            let value = self.kept_value(value, ty);
            self.b.store(place, value);
        } else if let ExprKind::List(_) = self.tree[value].kind {
            if !is_zeroed {
                self.b.clear(place);
            }
            self.fill(place, ty, &self.checked.lists[&value]);
        } else {
            let source = self.place(value, Access::Read);
            self.move_struct(place, source, value);
        }
    }

    fn fill(&mut self, place: Value, ty: Ty, parts: &[Part]) {
        let types = &self.checked.types;
        let mut enclosing = vec![(place, ty)];
        for &Part { index, depth, value } in parts {
            enclosing.truncate(depth as usize + 1);
            let (whole, whole_ty) = enclosing[depth as usize];
            let (place, ty) = match types.element(whole_ty) {
                Some(element) => {
                    let (index, length) = (self.b.i32(index as i32), self.b.length(whole));
                    self.check_index(index, length);
                    (self.b.element(whole, index), element)
                }
                None => {
                    let field = self.b.field(whole, self.fields[whole_ty][index as usize]);
                    (field, types.fields(whole_ty)[index as usize].1)
                }
            };
            match value {
                Some(value) => with_stack(|| self.initialise(place, ty, value, true)),
                None => enclosing.push((place, ty)),
            }
        }
    }

    /// A temporary that holds an expression's value.
    pub(super) fn temporary(&mut self, expr: ExprId, ty: Ty) -> Value {
        let place = self.b.temporary(self.shapes[ty]);
        self.initialise(place, ty, expr, false);
        place
    }

    /// The place of a struct's value: a copy, if the original `may_change` before it is used.
    pub(super) fn struct_value(&mut self, expr: ExprId, may_change: bool) -> Value {
        match may_change && !self.is_fresh(expr) {
            true => self.temporary(expr, self.type_of(expr)),
            false => self.place(expr, Access::Read),
        }
    }

    /// Copies the struct that `expr` gave at `from`.
    pub(super) fn move_struct(&mut self, to: Value, from: Value, expr: ExprId) {
        match self.is_fresh(expr) {
            true => self.b.copy(to, from),
            false => self.copy_struct(to, from, self.type_of(expr)),
        }
    }

    /// Copies a struct whose original lives on.
    pub(super) fn copy_struct(&mut self, to: Value, from: Value, ty: Ty) {
        self.b.copy(to, from);
        self.share_strings(to, ty);
    }
}
