//! What a debugger is told of types, objects and subprograms. Without `-g` all of it does nothing.

use lectern_ir::Field;
use lectern_ir::debug::{Dimension, Meaning, Member, SourceType, Variable};
use lectern_source::with_stack;

use super::Lowerer;
use super::arrays::Array;
use super::objects::Storage;
use crate::typed::{ObjectId, SubprogramId, TypeId, TypeKind};

impl Lowerer<'_> {
    fn source_type(&mut self, ty: TypeId) -> Option<SourceType> {
        self.b.debug()?;
        let types = self.types;
        let meaning = match types.kind(ty) {
            TypeKind::Character => Meaning::Character,
            TypeKind::Enumeration(literals) => {
                Meaning::Enumeration(literals.iter().map(|literal| literal.to_string()).collect())
            }
            TypeKind::Array { indices, component, .. } => {
                let constraint = types.index_constraint(ty);
                let dimension = |(at, &index): (usize, &TypeId)| {
                    let range = constraint.and_then(|subtypes| types.static_range(subtypes[at]));
                    let length = |(low, high): (i64, i64)| {
                        if low > high { 0 } else { high.abs_diff(low).saturating_add(1) }
                    };
                    Dimension {
                        index: self.source_type(index).filter(|_| !types.is_integer(index)),
                        first: range.map(|(low, _)| low),
                        length: range.map(length),
                    }
                };
                let dimensions = indices.iter().enumerate().map(dimension).collect();
                Meaning::Array(with_stack(|| self.source_type(*component))?, dimensions)
            }
            _ => Meaning::Plain,
        };
        Some(self.b.debug()?.intern(&types[ty].name, meaning))
    }

    pub(super) fn describe(&mut self, id: ObjectId, storage: Storage, is_constant: bool) {
        let ty = self.source_type(self.program.objects[id].ty);
        self.describe_storage(storage, ty, is_constant);
    }

    fn describe_storage(&mut self, storage: Storage, ty: Option<SourceType>, is_constant: bool) {
        match storage {
            Storage::Local(_, local) => self.b.describe(local, ty, is_constant),
            Storage::Global(global) => {
                let (line, owner) = (self.b.line(), Some(self.b.body().id));
                self.b.module.decls.globals[global].debug =
                    Variable { ty, is_constant, line, owner, ..Variable::default() };
            }
        }
    }

    /// Keeps the bounds that the array's subtype does not tell.
    pub(super) fn describe_bounds(&mut self, id: ObjectId, array: &Array) {
        let Some(integer) = self.b.plain_type("Integer") else { return };
        let (object, types) = (&self.program.objects[id], self.types);
        let subtypes = types.index_constraint(object.ty);
        let dimensions = match subtypes {
            Some(all) if all.iter().all(|&index| types.static_range(index).is_some()) => return,
            Some(_) => self.dimensions(object.ty),
            None => array.dimensions.clone(),
        };
        for (at, dimension) in dimensions.iter().enumerate() {
            for (end, bound) in [("First", dimension.bounds.low), ("Last", dimension.bounds.high)] {
                let name = Dimension::attribute(&object.name, end, at);
                let ty = self.b.type_of(bound.value);
                let shape = self.b.types().scalar(ty);
                let storage = self.storage(&name, shape, object.is_captured);
                self.describe_storage(storage, Some(integer), true);
                let place = self.place_of(storage);
                self.b.store(place, bound.value);
            }
        }
    }

    /// The fields of a record, or of the box around what an access value designates.
    pub(super) fn describe_members(&mut self, ty: TypeId, fields: &[Field]) {
        for (at, &field) in fields.iter().enumerate() {
            let Some(integer) = self.b.plain_type("Integer") else { return };
            let (name, ty, guard) = match self.types.fields(ty).map(|own| &own[at]) {
                Some(own) => (own.spelling.to_string(), self.source_type(own.ty), own.guard),
                None if at == 0 => ("all".to_owned(), self.source_type(ty), None),
                None => {
                    let end = if at % 2 == 1 { "First" } else { "Last" };
                    (Dimension::attribute("all", end, (at - 1) / 2), None, None)
                }
            };
            let guard = guard.map(|(tag, value)| (fields[tag], value));
            let member = Member { name, ty: ty.unwrap_or(integer), rank: at as u32, guard };
            self.b.module.decls.debug.members.insert(field, member);
        }
    }

    /// Comes between a subprogram's parameters and its declarations.
    pub(super) fn describe_subprogram(&mut self, id: SubprogramId) {
        let subprogram = &self.program.subprograms[id];
        let result = self.source_type(subprogram.result);
        self.b.begin_body(result.filter(|_| subprogram.result != TypeId::VOID));
        let link = self.functions[id].zip(self.functions[subprogram.parent]);
        if let Some(debug) = self.b.debug() {
            debug.enclosing.extend(link.filter(|_| id != self.program.main));
        }
    }
}
