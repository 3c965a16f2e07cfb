//! Subprogram bodies, and how parameters and results travel.
//!
//! A scalar goes by value. The first that must be copied back is the procedure's result, and each
//! further one is left in a place that the caller passes. A record goes as its place, and an array
//! as a slice, followed by its bounds if the formal is unconstrained.

use lectern_ir::{FuncId, Opcode, Shape, ShapeKind, Type, Value};

use super::arrays::Array;
use super::checks::Cause;
use super::objects::Binding;
use super::{Frame, Lowerer};
use crate::ast::Mode;
use crate::typed::{Body, ExprId, Formal, SubprogramId, TypeId};

#[derive(Clone, Copy)]
pub(super) enum Returned {
    /// As the IR's result, if there is one.
    Plainly,
    /// In a place that the caller passes first.
    InPlace,
    Vector,
    /// A vector, with its bounds in an array of this shape that the caller passes first.
    VectorAndBounds(Shape),
}

impl Lowerer<'_> {
    pub(super) fn returned(&mut self, ty: TypeId) -> Returned {
        match self.types.array(ty) {
            _ if !self.types.is_composite(ty) => Returned::Plainly,
            _ if self.layout(ty).is_inline => Returned::InPlace,
            Some((indices, _)) if self.types.is_unconstrained_array(ty) => {
                Returned::VectorAndBounds(
                    self.b.types().shape(ShapeKind::Array(Shape::I64, 2 * indices.len() as u32)),
                )
            }
            _ => Returned::Vector,
        }
    }

    /// An access value is copied in even for `out`, so that one left alone does not turn null.
    pub(super) fn is_copied_in(&self, formal: &Formal) -> bool {
        formal.mode != Mode::Out || self.types.designated(formal.ty).is_some()
    }

    pub(super) fn function(&mut self, id: SubprogramId) -> FuncId {
        if let Some(function) = self.functions[id] {
            return function;
        }
        let subprogram = &self.program.subprograms[id];
        if let Body::Library(name) = subprogram.body {
            return *self.functions[id].insert(self.b.routine(name));
        }
        let (params, result) = self.signature(id);
        let line = self.file.locate(subprogram.span).line;
        let function = self.b.declare_function(&subprogram.name, &params, result, line);
        let is_nested = id != self.program.main && self.outermost != Some(subprogram.parent);
        let parent = is_nested.then(|| self.function(subprogram.parent));
        self.b.module.decls.functions[function].parent = parent;
        *self.functions[id].insert(function)
    }

    fn signature(&mut self, id: SubprogramId) -> (Vec<Type>, Type) {
        let subprogram = &self.program.subprograms[id];
        let (ty, mut params) = (subprogram.result, vec![]);
        let mut result = match self.returned(ty) {
            Returned::Plainly => self.value_type(ty),
            Returned::InPlace => {
                params.push(Type::Place(self.layout(ty).shape));
                Type::Void
            }
            returned => {
                if let Returned::VectorAndBounds(shape) = returned {
                    params.push(Type::Place(shape));
                }
                let element = self.element_shape(ty);
                self.vector_type(element)
            }
        };
        for formal in &subprogram.formals {
            if let Some((indices, _)) = self.types.array(formal.ty) {
                params.push(Type::Slice(self.element_shape(formal.ty)));
                if self.types.is_unconstrained_array(formal.ty) {
                    params.extend(indices.iter().flat_map(|&index| [self.position_type(index); 2]));
                }
            } else if self.types.is_composite(formal.ty) {
                params.push(Type::Place(self.layout(formal.ty).shape));
            } else {
                let value = self.value_type(formal.ty);
                params.extend(self.is_copied_in(formal).then_some(value));
                match formal.mode {
                    Mode::In => {}
                    _ if result == Type::Void => result = value,
                    _ => params.push(Type::Place(self.layout(formal.ty).shape)),
                }
            }
        }
        (params, result)
    }

    /// Notes that a subprogram is declared, and whether its body has been elaborated.
    pub(super) fn set_elaborated(&mut self, id: SubprogramId, is_elaborated: bool) {
        if !self.program.subprograms[id].may_be_called_early {
            return;
        }
        if !is_elaborated {
            let flag = self.storage("", Shape::BOOL, true);
            self.elaborated.insert(id, flag);
        }
        let (place, value) = (self.place_of(self.elaborated[&id]), self.b.bool(is_elaborated));
        self.b.store(place, value);
    }

    pub(super) fn body(&mut self, id: SubprogramId) {
        let subprogram = &self.program.subprograms[id];
        let Body::Source(block) = &subprogram.body else { unreachable!("it has a body") };
        let function = self.function(id);
        let mut params = self.b.begin_function(function).into_iter();
        let inner =
            Frame { subprogram: id, has_nested: self.parents.contains(&id), ..Frame::default() };
        let outer = std::mem::replace(&mut self.frame, inner);
        self.locate(subprogram.span);
        if let Some(&flag) = self.elaborated.get(&id) {
            let place = self.place_of(flag);
            let is_elaborated = self.b.load(place);
            self.check(is_elaborated, Cause::Elaboration);
        }
        let has_place = matches!(
            self.returned(subprogram.result),
            Returned::InPlace | Returned::VectorAndBounds(_)
        );
        self.frame.result_place = has_place.then(|| params.next()).flatten();
        for formal in &subprogram.formals {
            self.receive(formal, &mut || params.next().expect("the signature has it"));
        }
        self.describe_subprogram(id);
        self.block(block);
        if subprogram.result == TypeId::VOID {
            self.return_statement(None);
        } else {
            let occurrence = self.occurrence(Cause::NoReturn);
            self.raise(occurrence);
        }
        self.b.end_function();
        self.frame = outer;
    }

    fn receive(&mut self, formal: &Formal, next: &mut impl FnMut() -> Value) {
        let Formal { object, ty, mode, .. } = *formal;
        if let Some((indices, _)) = self.types.array(ty) {
            let data = next();
            let array = match self.types.is_unconstrained_array(ty) {
                true => self.array_from_parts(
                    data,
                    &(0..2 * indices.len()).map(|_| next()).collect::<Vec<_>>(),
                ),
                false => Array::new(data, Default::default()),
            };
            self.bind_array(object, &array);
        } else if self.types.is_composite(ty) {
            self.bind_reference(object, next());
        } else if mode == Mode::In {
            let value = self.stored(next(), ty);
            self.bindings[object] = Some(Binding::Constant(self.bind_value(object, value)));
        } else {
            let value = if self.is_copied_in(formal) { next() } else { self.zero_of(ty).value };
            let place = self.bind_variable(object);
            self.b.store(place, value);
            let destination = (!self.frame.outputs.is_empty()).then(next);
            self.frame.outputs.push((place, ty, destination));
        }
    }

    pub(super) fn return_statement(&mut self, value: Option<ExprId>) {
        let mut result = value.and_then(|value| self.result(value));
        for (place, ty, destination) in self.frame.outputs.clone() {
            let value = self.load(place, ty).value;
            match destination {
                Some(destination) => self.b.store(destination, value),
                None => result = Some(value),
            }
        }
        self.release(0);
        self.b.ret(result);
    }

    fn result(&mut self, value: ExprId) -> Option<Value> {
        let (ty, place) =
            (self.program.subprograms[self.frame.subprogram].result, self.frame.result_place);
        match (self.returned(ty), place) {
            (Returned::Plainly, _) => return Some(self.scalar_as(value, ty).value),
            (Returned::InPlace, Some(place)) => {
                self.assign(place, ty, value, true);
                return None;
            }
            _ => {}
        }
        let array = self.array_as(value, ty);
        let array = self.owned(array, self.component(ty));
        for (place, (at, end)) in place.into_iter().cycle().zip((0..).zip(array.ends())) {
            let (at, end) = (self.b.i32(at), self.resize(self.unknown(end), Type::I64));
            let slot = self.b.element(place, at);
            self.b.store(slot, end.value);
        }
        Some(array.data)
    }

    /// Frees the stack arrays of the blocks being left, for a place where `kept` marks are in force.
    pub(super) fn release(&mut self, kept: usize) {
        if let Some(&mark) = self.frame.marks.get(kept) {
            self.b.op(Opcode::StackRelease, Type::Void, &[mark]);
        }
    }
}
