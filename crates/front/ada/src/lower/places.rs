//! Names as places, assignment, and allocators.

use lectern_ir::{Cond, Opcode, Type, Value};
use lectern_source::with_stack;

use super::Lowerer;
use super::arrays::{Array, Dimensions};
use super::checks::Cause;
use super::objects::Binding;
use super::scalars::Scalar;
use crate::typed::{Allocation, ExprId, ExprKind, TypeId, TypeKind};

/// A variable that is not composite, about to be stored to.
pub(super) struct Target {
    pub place: Value,
    pub ty: TypeId,
    /// If it is the tag of a variant part: the record's place, its type and the tag's field.
    tag_of: Option<(Value, TypeId, usize)>,
}

impl Lowerer<'_> {
    /// The place of a name, or of a record value. An array has one only as a component.
    pub(super) fn place(&mut self, id: ExprId) -> Value {
        let expr = &self.program.exprs[id];
        with_stack(|| match expr.kind {
            ExprKind::Object(object) => match self.binding(object) {
                Binding::Variable(storage) => self.place_of(storage),
                Binding::Reference(place) => self.restore(place).value,
                _ => unreachable!("constants and arrays are not asked for a place"),
            },
            ExprKind::Field(record, index) => {
                let place = self.place(record);
                self.locate(expr.span);
                self.live_field(place, self.program.type_of(record), index)
            }
            ExprKind::Index(array, ref indices) => {
                let array = self.array(array);
                self.index(&array, indices, expr.span)
            }
            ExprKind::Dereference(access) => {
                let object = self.follow(access);
                self.designated_place(object, expr.ty)
            }
            ExprKind::Convert(operand) | ExprKind::Qualify(operand) => self.place(operand),
            _ => {
                let place = self.temporary(expr.ty);
                self.assign(place, expr.ty, id, true);
                place
            }
        })
    }

    /// A new object of a subtype that is inline, ready to be assigned.
    pub(super) fn temporary(&mut self, ty: TypeId) -> Value {
        let shape = self.layout(ty).shape;
        let place = self.b.temporary(shape);
        self.b.clear(place);
        self.prepare(place, ty, false);
        place
    }

    pub(super) fn field(&mut self, record: Value, ty: TypeId, index: usize) -> Value {
        let field = self.fields(ty)[index];
        self.b.field(record, field)
    }

    fn live_field(&mut self, record: Value, ty: TypeId, index: usize) -> Value {
        if let Some(is_live) = self.is_live(record, ty, index) {
            self.check(is_live, Cause::Variant);
        }
        self.field(record, ty, index)
    }

    /// An access value that is not null.
    pub(super) fn follow(&mut self, access: ExprId) -> Value {
        let object = self.scalar(access).value;
        self.locate(self.program.exprs[access].span);
        let is_present = self.b.compare_with_zero(Cond::Ne, object);
        self.check(is_present, Cause::Null);
        object
    }

    fn designated_place(&mut self, object: Value, ty: TypeId) -> Value {
        self.layout(ty);
        if self.types.fields(ty).is_some() {
            self.b.view(object)
        } else {
            self.field(object, ty, 0)
        }
    }

    pub(super) fn designated_array(&mut self, object: Value, ty: TypeId) -> Array {
        let place = self.field(object, ty, 0);
        if !self.types.is_unconstrained_array(ty) {
            return self.array_at(place, ty);
        }
        let data = self.b.load(place);
        let fields = self.fields(ty);
        let ends: Vec<Value> = fields[1..]
            .iter()
            .map(|&field| {
                let place = self.b.field(object, field);
                self.b.load(place)
            })
            .collect();
        self.array_from_parts(data, &ends)
    }

    /// Whether an access value is null, or its array has the bounds that an access subtype asks.
    pub(super) fn designates_subtype(&mut self, object: Value, ty: TypeId) -> Value {
        let test = |this: &mut Self, yes, no| {
            let is_present = this.b.compare_with_zero(Cond::Ne, object);
            this.b.continue_if(is_present, yes);
            let array = this.designated_array(object, this.types.followed(ty));
            let fits = this.has_bounds_of(&array.dimensions, ty);
            this.b.branch(fits, yes, no);
        };
        self.truth(test).value
    }

    pub(super) fn load(&mut self, place: Value, ty: TypeId) -> Scalar {
        let mut value = self.b.load(place);
        // Characters share the signed bytes of the IR's strings.
        if matches!(self.types.kind(ty), TypeKind::Character) {
            let mask = self.b.i32(0xff);
            value = self.b.binary(Opcode::And, value, mask);
        }
        self.stored(value, ty)
    }

    pub(super) fn target(&mut self, id: ExprId) -> Target {
        let expr = &self.program.exprs[id];
        if let ExprKind::Field(record, index) = expr.kind
            && let whole = self.program.type_of(record)
            && self.types.fields(whole).is_some_and(|fields| fields[index].is_tag)
        {
            let record = self.place(record);
            return Target {
                place: self.live_field(record, whole, index),
                ty: expr.ty,
                tag_of: Some((record, whole, index)),
            };
        }
        Target { place: self.place(id), ty: expr.ty, tag_of: None }
    }

    /// Stores a value that has been checked.
    pub(super) fn store(&mut self, target: &Target, scalar: Scalar) {
        let Some((record, ty, tag)) = target.tag_of else {
            return self.b.store(target.place, scalar.value);
        };
        let old = self.load(target.place, target.ty);
        let is_new = self.compare(Cond::Ne, old, scalar);
        self.when(Some(is_new), |this| {
            this.b.store(target.place, scalar.value);
            this.reset_variant(record, ty, tag);
        });
    }

    pub(super) fn assignment(&mut self, target: ExprId, value: ExprId) {
        let ty = self.program.type_of(target);
        if self.types.is_array(ty) {
            let array = self.array(target);
            self.assign_array(&array, value, false);
        } else if self.types.is_composite(ty) {
            let place = self.place(target);
            self.assign(place, ty, value, false);
        } else {
            let target = self.target(target);
            let scalar = self.scalar_as(value, ty);
            self.store(&target, scalar);
        }
    }

    /// Gives a value to the object or component at a place. If that `is_new`, nothing can see it
    /// yet, so the value may be built right there.
    pub(super) fn assign(&mut self, place: Value, ty: TypeId, value: ExprId, is_new: bool) {
        if self.types.is_array(ty) {
            let array = self.array_at(place, ty);
            return self.assign_array(&array, value, is_new);
        }
        if !self.types.is_composite(ty) {
            let scalar = self.scalar_as(value, ty);
            return self.b.store(place, scalar.value);
        }
        let expr = &self.program.exprs[value];
        with_stack(|| match expr.kind {
            ExprKind::Qualify(operand) => self.assign(place, ty, operand, is_new),
            ExprKind::Call(callee, ref arguments) if is_new => {
                _ = self.call(callee, arguments, Some(place), expr.span)
            }
            ExprKind::Record(ref values) if is_new => {
                let fields = self.types.fields(ty).expect("it is a record");
                for (index, (field, value)) in fields.iter().zip(values).enumerate() {
                    if let Some(value) = *value {
                        let part = self.field(place, ty, index);
                        self.assign(part, field.ty, value, true);
                    }
                }
            }
            _ => {
                let source = self.place(value);
                self.copy(place, source, ty);
            }
        });
    }

    /// Fills zeroed storage, with a value or with its type's defaults.
    pub(super) fn initialize(&mut self, place: Value, ty: TypeId, value: Option<ExprId>) {
        self.prepare(place, ty, value.is_none());
        if let Some(value) = value {
            self.assign(place, ty, value, true);
        }
    }

    pub(super) fn allocate(&mut self, allocation: &Allocation, access: TypeId) -> Value {
        let ty = self.types.followed(access);
        let record = self.record_of(ty);
        if !self.types.is_array(ty) {
            self.fields(ty);
            let object = self.b.new_record(record);
            let place = self.designated_place(object, ty);
            self.initialize(place, ty, allocation.value);
            return object;
        }
        let (indices, component) = self.types.array(ty).expect("it is an array");
        let source = allocation.value.map(|value| self.array(value));
        let dimensions: Dimensions = match &source {
            Some(source) => source.dimensions.clone(),
            None if allocation.bounds.is_empty() => self.dimensions(allocation.subtype),
            None => (allocation.bounds.iter().zip(indices.iter()))
                .map(|(&range, &index)| {
                    let bounds = self.bounds(range);
                    let bounds = self.bounds_within(bounds, index);
                    self.dimension(bounds)
                })
                .collect(),
        };
        let fields = self.fields(ty);
        let object = self.b.new_record(record);
        let place = self.b.field(object, fields[0]);
        if !self.types.is_unconstrained_array(ty) {
            let fits = self.has_bounds_of(&dimensions, ty);
            self.check(fits, Cause::Length);
            self.prepare(place, ty, source.is_none());
            if let Some(source) = source {
                let array = self.array_at(place, ty);
                self.copy_array(&array, &source, component);
            }
            return object;
        }
        let array = match source {
            Some(source) => self.owned(source, component),
            None => {
                let array = self.heap_array(dimensions, component);
                self.prepare_components(&array, component, true);
                array
            }
        };
        debug_assert!(matches!(self.b.type_of(array.data), Type::Ref(_)));
        for (&field, value) in fields.iter().zip([array.data].into_iter().chain(array.ends())) {
            let place = self.b.field(object, field);
            self.b.store(place, value);
        }
        object
    }
}
