//! Calls. `subprograms.rs` describes how parameters and results travel.

use lectern_ir::Value;
use lectern_source::Span;
use smallvec::SmallVec;

use super::Lowerer;
use super::arrays::Array;
use super::places::Target;
use super::subprograms::Returned;
use crate::ast::Mode;
use crate::typed::{Body, ExprId, ExprKind, Formal, SubprogramId, TypeId};

/// A scalar variable to update once the call has returned.
struct CopyBack {
    target: Target,
    formal: TypeId,
    /// Where the callee leaves the value; none if it is the result.
    place: Option<Value>,
}

impl Lowerer<'_> {
    /// `result_place` is for a result that is built in place, or for the bounds of a vector.
    pub(super) fn call(
        &mut self,
        callee: SubprogramId,
        arguments: &[ExprId],
        result_place: Option<Value>,
        span: Span,
    ) -> Value {
        let subprogram = &self.program.subprograms[callee];
        let is_library = matches!(subprogram.body, Body::Library(_));
        let mut values: SmallVec<[Value; 8]> = result_place.into_iter().collect();
        let mut copies = vec![];
        for (formal, &argument) in subprogram.formals.iter().zip(arguments) {
            if self.types.is_array(formal.ty) {
                let array = self.array_as(argument, formal.ty);
                values.push(self.b.view(array.data));
                // The library needs bounds only to tell where it stopped filling a string.
                if self.types.is_unconstrained_array(formal.ty)
                    && (!is_library || formal.mode == Mode::Out)
                {
                    values.extend(array.ends().take(if is_library { 1 } else { usize::MAX }));
                }
            } else if self.types.is_composite(formal.ty) {
                values.push(self.place(argument));
            } else if is_library && formal.ty == TypeId::TEXT {
                let text = self.text(argument);
                values.push(self.b.view(text.data));
            } else if formal.mode == Mode::In {
                values.push(self.scalar_as(argument, formal.ty).value);
            } else {
                let copy = self.pass_variable(formal, argument, copies.is_empty(), &mut values);
                copies.push(CopyBack {
                    formal: if is_library { self.types.base(formal.ty) } else { formal.ty },
                    ..copy
                });
            }
        }
        self.locate(span);
        let function = self.function(callee);
        // A library routine that can raise takes the line last.
        if self.b.module.decls.signature(function).params.len() > values.len() {
            values.push(self.b.line_number());
        }
        let result = self.b.call(function, &values);
        for CopyBack { target, formal, place } in copies {
            let scalar = match place {
                Some(place) => self.load(place, formal),
                None => self.stored(result, formal),
            };
            let scalar = match self.types.base(formal) == self.types.base(target.ty) {
                true => self.constrain_stored(scalar, formal, target.ty),
                false => self.convert(scalar, target.ty),
            };
            self.store(&target, scalar);
        }
        result
    }

    fn pass_variable(
        &mut self,
        formal: &Formal,
        argument: ExprId,
        is_first: bool,
        values: &mut SmallVec<[Value; 8]>,
    ) -> CopyBack {
        let expr = &self.program.exprs[argument];
        let target = self.target(if let ExprKind::Convert(variable) = expr.kind {
            variable
        } else {
            argument
        });
        if self.is_copied_in(formal) {
            let mut scalar = self.load(target.place, target.ty);
            if let ExprKind::Convert(_) = expr.kind {
                scalar = self.convert(scalar, expr.ty);
            }
            let is_checked = formal.mode == Mode::InOut;
            values.push(
                if is_checked { self.constrain_stored(scalar, expr.ty, formal.ty) } else { scalar }
                    .value,
            );
        }
        let place = (!is_first).then(|| {
            let shape = self.layout(formal.ty).shape;
            let place = self.b.temporary(shape);
            self.zero(place);
            values.push(place);
            place
        });
        CopyBack { target, formal: formal.ty, place }
    }

    pub(super) fn array_call(
        &mut self,
        callee: SubprogramId,
        arguments: &[ExprId],
        span: Span,
    ) -> Array {
        let subprogram = &self.program.subprograms[callee];
        let ty = subprogram.result;
        let array = match self.returned(ty) {
            _ if matches!(subprogram.body, Body::Library(_)) => {
                let data = self.call(callee, arguments, None, span);
                self.string(data)
            }
            Returned::InPlace => {
                let place = self.temporary(ty);
                self.call(callee, arguments, Some(place), span);
                return self.array_at(place, ty);
            }
            Returned::VectorAndBounds(shape) => {
                let place = self.b.temporary(shape);
                self.b.clear(place);
                let data = self.call(callee, arguments, Some(place), span);
                let ends = self.load_ends(place, ty);
                self.array_from_parts(data, &ends)
            }
            _ => Array::new(self.call(callee, arguments, None, span), self.dimensions(ty)),
        };
        Array { is_fresh: true, ..array }
    }

    fn load_ends(&mut self, place: Value, ty: TypeId) -> Vec<Value> {
        let (indices, _) = self.types.array(ty).expect("it is an array type");
        let load = |(at, &index): (i32, &TypeId)| {
            let at = self.b.i32(at);
            let slot = self.b.element(place, at);
            let end = self.b.load(slot);
            self.resize(self.unknown(end), self.position_type(index)).value
        };
        (0..).zip(indices.iter().flat_map(|index| [index, index])).map(load).collect()
    }
}
