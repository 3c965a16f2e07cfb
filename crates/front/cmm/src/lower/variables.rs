//! Where variables live, and what their declarations do.

use lectern_ir::debug::{self, Dimension, Meaning, SourceType};
use lectern_ir::{FuncId, Global, Local, Opcode, Shape, Type, Value};
use smallvec::SmallVec;

use super::Lowerer;
use super::aggregates::Array;
use crate::Mode;
use crate::ast::{Declarator, ExprId, ExprKind, VarId};
use crate::check::Entity;
use crate::types::Ty;

#[derive(Clone, Copy, Default)]
pub(super) enum Slot {
    #[default]
    Undeclared,
    Global(Global),
    Local(Home),
    /// A local that holds the variable's place or slice.
    Indirect(Home),
}

#[derive(Clone, Copy)]
pub(super) struct Home {
    owner: FuncId,
    local: Local,
    /// The local's place in its owner, which saves looking it up at every use.
    place: Value,
}

impl Lowerer<'_> {
    /// The place of a variable, or the slice of an array of variable length.
    pub(super) fn variable_place(&mut self, id: VarId) -> Value {
        match self.slots[id] {
            Slot::Undeclared => unreachable!("a variable is declared before it is used"),
            Slot::Global(global) => self.b.global(global),
            Slot::Local(home) => self.home_place(home),
            Slot::Indirect(home) => {
                let holder = self.home_place(home);
                self.b.load(holder)
            }
        }
    }

    fn home_place(&mut self, Home { owner, local, place }: Home) -> Value {
        if owner == self.b.body().id { place } else { self.b.local(owner, local) }
    }

    pub(super) fn variable_array(&mut self, id: VarId) -> Array {
        let mut array = Array::from(self.variable_place(id));
        if let Slot::Indirect(Home { owner, .. }) = self.slots[id] {
            for &length in self.lengths.get(&id).into_iter().flatten() {
                let holder = self.b.local(owner, length);
                array.lengths.push(self.b.load(holder));
            }
        }
        array
    }

    /// The variable that an expression merely names.
    pub(super) fn named_variable(&self, expr: ExprId) -> Option<VarId> {
        let expr = self.tree.without_parens(expr);
        match (self.tree[expr].kind, self.checked.exprs[expr].entity) {
            (ExprKind::Name(_), Entity::Variable(id)) => Some(id),
            _ => None,
        }
    }

    /// Whether an expression names a variable that lies in this function's frame.
    pub(super) fn is_own_variable(&self, expr: ExprId) -> bool {
        let slot = self.named_variable(expr).map(|id| self.slots[id]);
        matches!(slot, Some(Slot::Local(home)) if home.owner == self.b.body().id)
    }

    /// None unless a debugger wants it.
    pub(super) fn source_type(&mut self, ty: Ty) -> Option<SourceType> {
        self.b.debug()?;
        let (types, mut element, mut dimensions) = (&self.checked.types, ty, vec![]);
        while let Some((part, length)) = types.as_array(element) {
            dimensions.push(Dimension {
                index: None,
                first: Some(0),
                length: length.map(u64::from),
            });
            element = part;
        }
        let meaning = match ty {
            Ty::CHAR => Meaning::Character,
            _ if dimensions.is_empty() => Meaning::Plain,
            _ => Meaning::Array(self.source_type(element)?, dimensions),
        };
        Some(self.b.debug()?.intern(&types.name(ty), meaning))
    }

    fn declare_local(&mut self, id: VarId, shape: Shape) -> Home {
        let name = self.tree.name(self.tree[id].ident.name);
        let (owner, local) = (self.b.body().id, self.b.declare_local(name, shape));
        let variable = self.checked.variables[id];
        let source_type = self.source_type(variable.ty);
        self.b.describe(local, source_type, variable.constant.is_some());
        Home { owner, local, place: self.b.local(owner, local) }
    }

    /// The place of a local variable that holds its own value.
    pub(super) fn allocate(&mut self, id: VarId) -> Value {
        if let Slot::Undeclared = self.slots[id] {
            let variable = self.checked.variables[id];
            // Only a `char&` needs a `char` to be a byte.
            let is_widened = variable.ty == Ty::CHAR && !variable.is_aliased;
            let shape = if is_widened { Shape::I32 } else { self.shapes[variable.ty] };
            self.slots[id] = Slot::Local(self.declare_local(id, shape));
        }
        self.variable_place(id)
    }

    /// Makes a variable refer to a place or an array.
    pub(super) fn bind(&mut self, id: VarId, target: Array) {
        let ty = self.b.type_of(target.data);
        let shape = self.b.types().scalar(ty);
        let home = self.declare_local(id, shape);
        self.slots[id] = Slot::Indirect(home);
        self.b.store(home.place, target.data);
        for (dimension, length) in target.lengths.into_iter().enumerate() {
            if let Some(int) = self.source_type(Ty::INT) {
                let name = self.tree.name(self.tree[id].ident.name);
                self.b.show_value(
                    &Dimension::attribute(name, "Length", dimension),
                    Some(int),
                    length,
                );
            }
            let local = self.b.declare_local("", Shape::I32);
            self.lengths.entry(id).or_default().push(local);
            let holder = self.b.local(home.owner, local);
            self.b.store(holder, length);
        }
    }

    pub(super) fn parameter(&mut self, id: VarId, value: Value) {
        let ty = self.checked.variables[id].ty;
        self.locate(self.tree[id].ident.span.start);
        if self.tree[id].is_reference || self.checked.types.is_array(ty) {
            return self.bind(id, value.into());
        }
        let place = self.allocate(id);
        if ty.is_aggregate() {
            self.copy_struct(place, value, ty)
        } else {
            self.b.store(place, value)
        }
    }

    pub(super) fn declaration(&mut self, id: VarId) {
        let Declarator { ident, is_reference, initialiser, .. } = self.tree[id];
        let variable = self.checked.variables[id];
        let ty = variable.ty;
        if variable.is_global {
            return self.global(id);
        }
        self.locate(ident.span.start);
        match initialiser {
            Some(value) if is_reference => {
                let is_array = self.checked.types.is_array(ty);
                let target =
                    if is_array { self.array(value) } else { self.reference(value, ty).into() };
                self.bind(id, target);
            }
            _ if self.checked.types[ty].is_dynamic => self.variable_length_array(id),
            Some(value) => {
                let place = self.allocate(id);
                if variable.is_used_early {
                    self.set_to_zero(place, ty);
                }
                self.initialise(place, ty, value, variable.is_used_early);
            }
            None => self.zeroed_local(id),
        }
    }

    pub(super) fn zeroed_local(&mut self, id: VarId) {
        let place = self.allocate(id);
        self.set_to_zero(place, self.checked.variables[id].ty);
    }

    fn set_to_zero(&mut self, place: Value, ty: Ty) {
        if ty.is_aggregate() {
            return self.b.clear(place);
        }
        let zero = self.zero(ty);
        self.b.store(place, zero);
    }

    fn global(&mut self, id: VarId) {
        let Declarator { ident, initialiser, .. } = self.tree[id];
        let variable = self.checked.variables[id];
        if self.mode == Mode::Library && variable.constant.is_some() {
            return;
        }
        let (ty, is_constant) = (self.source_type(variable.ty), variable.constant.is_some());
        let line = ty.map_or(0, |_| self.line_of(ident.span));
        let decls = &mut self.b.module.decls;
        let global = decls.declare_global(self.tree.name(ident.name), self.shapes[variable.ty]);
        decls.globals[global].debug =
            debug::Variable { ty, is_constant, line, ..Default::default() };
        self.slots[id] = Slot::Global(global);
        if let Some(value) = initialiser {
            assert!(self.mode != Mode::Library, "the library's globals start as zero");
            self.locate(ident.span.start);
            let place = self.b.global(global);
            self.initialise(place, variable.ty, value, true);
        }
    }

    /// However many of its dimensions vary, it is one flat array.
    fn variable_length_array(&mut self, id: VarId) {
        let Declarator { sizes, initialiser, .. } = self.tree[id];
        let (types, whole) = (&self.checked.types, self.checked.variables[id].ty);
        let (mut part, mut total, mut lengths) = (whole, self.b.i32(1), SmallVec::new());
        for &size in &self.tree[sizes] {
            let Some((element, _)) = types.as_array(part).filter(|_| types[part].is_dynamic) else {
                break;
            };
            let length = self.value_as(size, Ty::LONG);
            self.locate(self.tree[size].span.start);
            let line = self.b.line_number();
            total = self.b.call_routine("array_grow_size", &[line, total, length]);
            lengths.push(length);
            part = element;
        }
        let has_rows = lengths.len() > 1;
        if !has_rows {
            lengths.clear();
        }
        for length in &mut lengths {
            *length = self.convert(*length, Ty::LONG, Ty::INT);
        }
        let data = self.stack_array(part, total);
        self.bind(id, Array { data, lengths });
        // The checker lets only zeros initialise rows of variable length.
        if let Some(list) = initialiser.filter(|_| !has_rows) {
            self.initialise(data, whole, list, true);
        }
    }

    /// A zeroed array that lives until its scope is left.
    pub(super) fn stack_array(&mut self, part: Ty, length: Value) -> Value {
        let mark = self.b.op(Opcode::StackMark, Type::I64, &[]);
        self.frame.marks.push(mark);
        self.b.op(Opcode::StackArray, Type::Slice(self.shapes[part]), &[length])
    }

    /// Frees the stack arrays after the first `kept`.
    pub(super) fn release_since(&mut self, kept: usize) {
        if let Some(&mark) = self.frame.marks.get(kept) {
            self.b.op(Opcode::StackRelease, Type::Void, &[mark]);
        }
    }
}
