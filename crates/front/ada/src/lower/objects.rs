//! Where objects and the bounds of subtypes live, and how declarations fill them.

use lectern_ir::{FuncId, Global, Local, Opcode, Shape, Type, Value};
use smallvec::SmallVec;

use super::Lowerer;
use super::arrays::{Array, Dimension};
use super::checks::Cause;
use super::scalars::{Bounds, RangeName, Scalar};
use crate::typed::{ExprId, ObjectId, Range, Role, TypeId};

#[derive(Clone, Copy)]
pub(super) enum Storage {
    Local(FuncId, Local),
    Global(Global),
}

/// A value that never changes. Its own function goes on using it as it is; only others load it.
#[derive(Clone, Copy)]
pub(super) struct Saved {
    pub scalar: Scalar,
    owner: FuncId,
    ty: Type,
    pub storage: Option<Storage>,
}

#[derive(Clone, Copy)]
pub(super) struct SavedRange {
    low: Saved,
    high: Saved,
    length: Saved,
    name: RangeName,
}

#[derive(Clone)]
pub(super) enum Binding {
    Variable(Storage),
    Constant(Saved),
    /// The place of a record parameter, or of what was renamed.
    Reference(Saved),
    /// The components, and the bounds unless the subtype has them.
    Array(Saved, Vec<SavedRange>),
}

impl SavedRange {
    /// Bounds that hold the range on every elaboration.
    pub(super) fn hull(&self) -> (i64, i64) {
        (self.low.scalar.low, self.high.scalar.high)
    }
}

impl Lowerer<'_> {
    /// Storage that the subprograms nested in this one can reach, if it is shared with them.
    pub(super) fn storage(&mut self, name: &str, shape: Shape, is_shared: bool) -> Storage {
        if !(is_shared && self.outermost == Some(self.frame.subprogram)) {
            return Storage::Local(self.b.body().id, self.b.declare_local(name, shape));
        }
        let decls = &mut self.b.module.decls;
        let global = decls.declare_global(if name.is_empty() { "bound" } else { name }, shape);
        Storage::Global(global)
    }

    pub(super) fn place_of(&mut self, storage: Storage) -> Value {
        match storage {
            Storage::Local(owner, local) => self.b.local(owner, local),
            Storage::Global(global) => self.b.global(global),
        }
    }

    /// Keeps a value. One with a name gets storage in any case, for a debugger to show.
    pub(super) fn save(
        &mut self,
        scalar: Scalar,
        name: &str,
        is_shared: bool,
        object: Option<ObjectId>,
    ) -> Saved {
        let ty = self.b.type_of(scalar.value);
        let storage = (!name.is_empty() || is_shared && scalar.constant().is_none()).then(|| {
            let shape = self.b.types().scalar(ty);
            let storage = self.storage(name, shape, is_shared);
            object.inspect(|&object| self.describe(object, storage, true));
            let place = self.place_of(storage);
            self.b.store(place, scalar.value);
            storage
        });
        Saved { scalar, owner: self.b.body().id, ty, storage }
    }

    pub(super) fn restore(&mut self, saved: Saved) -> Scalar {
        let value = match (saved.scalar.constant(), saved.storage) {
            _ if saved.owner == self.b.body().id => saved.scalar.value,
            (Some(constant), _) => self.b.int(saved.ty, constant),
            (None, storage) => {
                let place = self.place_of(storage.expect("the checker saw that it is shared"));
                self.b.load(place)
            }
        };
        Scalar { value, ..saved.scalar }
    }

    fn save_range(&mut self, dimension: Dimension, name: RangeName, is_shared: bool) -> SavedRange {
        let Dimension { bounds, length } = dimension;
        let [low, high, length] =
            [bounds.low, bounds.high, length].map(|part| self.save(part, "", is_shared, None));
        SavedRange { low, high, length, name: bounds.name.unwrap_or(name) }
    }

    pub(super) fn restore_range(&mut self, range: SavedRange) -> Dimension {
        let [low, high, length] =
            [range.low, range.high, range.length].map(|part| self.restore(part));
        Dimension { bounds: Bounds { low, high, name: Some(range.name) }, length }
    }

    pub(super) fn elaborate_subtype(&mut self, ty: TypeId, range: Range) {
        let bounds = self.bounds(range);
        let dimension = match self.types.is_float(ty) {
            true => Dimension { bounds, length: self.int(Type::I32, 0) },
            false => self.dimension(bounds),
        };
        let saved = self.save_range(dimension, RangeName::Subtype(ty), self.frame.has_nested);
        self.subtypes.insert(ty, saved);
    }

    pub(super) fn subtype_dimension(&mut self, ty: TypeId) -> Dimension {
        let bounds = match self.subtypes.get(&self.types.view(ty)) {
            Some(&range) => return self.restore_range(range),
            None if self.types.static_range(ty).is_some() => self.subtype_bounds(ty),
            None => {
                self.raise_too_early();
                self.subtype_bounds(self.types.base(ty))
            }
        };
        self.dimension(bounds)
    }

    /// A default expression, or a call, has reached ahead to what a private part has yet to declare.
    fn raise_too_early(&mut self) {
        let never = self.b.bool(false);
        self.check(never, Cause::Elaboration);
    }

    pub(super) fn binding(&mut self, id: ObjectId) -> Binding {
        if let Some(binding) = &self.bindings[id] {
            return binding.clone();
        }
        self.raise_too_early();
        let ty = self.program.objects[id].ty;
        let shape = self.layout(ty).shape;
        let storage = self.storage("", shape, false);
        let place = self.place_of(storage);
        self.zero(place);
        Binding::Variable(storage)
    }

    pub(super) fn bind_value(&mut self, id: ObjectId, scalar: Scalar) -> Saved {
        let object = &self.program.objects[id];
        self.save(scalar, &object.name, object.is_captured, Some(id))
    }

    pub(super) fn bind_variable(&mut self, id: ObjectId) -> Value {
        let object = &self.program.objects[id];
        let shape = self.layout(object.ty).shape;
        let is_shared = object.is_captured || self.types.is_array(object.ty);
        let storage = self.storage(&object.name, shape, is_shared);
        self.describe(id, storage, object.role == Role::Constant);
        self.bindings[id] = Some(Binding::Variable(storage));
        self.place_of(storage)
    }

    pub(super) fn bind_reference(&mut self, id: ObjectId, place: Value) {
        self.bindings[id] = Some(Binding::Reference(self.bind_value(id, self.unknown(place))));
    }

    pub(super) fn bind_array(&mut self, id: ObjectId, array: &Array) {
        let object = &self.program.objects[id];
        let own =
            if self.types.is_unconstrained_array(object.ty) { &array.dimensions[..] } else { &[] };
        let save = |(at, &dimension)| {
            self.save_range(dimension, RangeName::Dimension(id, at), object.is_captured)
        };
        let ranges = (0..).zip(own).map(save).collect();
        self.bindings[id] =
            Some(Binding::Array(self.bind_value(id, self.unknown(array.data)), ranges));
        self.describe_bounds(id, array);
    }

    pub(super) fn object_array(&mut self, id: ObjectId) -> Array {
        let ty = self.program.objects[id].ty;
        match self.binding(id) {
            Binding::Array(data, ranges) => {
                let dimensions: SmallVec<_> = match ranges.is_empty() {
                    true => self.dimensions(ty),
                    false => ranges.into_iter().map(|range| self.restore_range(range)).collect(),
                };
                Array::new(self.restore(data).value, dimensions)
            }
            Binding::Variable(storage) => {
                let place = self.place_of(storage);
                self.array_at(place, ty)
            }
            _ => unreachable!("an array is bound as one, or is inline"),
        }
    }

    /// Whether declaring an object may take room among the stack arrays. A global cannot hold a
    /// slice, so what the main procedure shares goes on the heap.
    pub(super) fn is_stack_array(&mut self, id: ObjectId) -> bool {
        let object = &self.program.objects[id];
        matches!(object.role, Role::Variable | Role::Constant)
            && self.types.is_array(object.ty)
            && !(object.is_captured && self.outermost == Some(object.owner))
            && !self.layout(object.ty).is_inline
    }

    pub(super) fn declare(&mut self, id: ObjectId, value: Option<ExprId>) {
        let object = &self.program.objects[id];
        let ty = object.ty;
        if !self.layout(ty).is_inline {
            let array = self.new_array_object(id, value);
            return self.bind_array(id, &array);
        }
        if self.types.is_composite(ty) {
            let place = self.bind_variable(id);
            self.b.clear(place);
            return self.initialize(place, ty, value);
        }
        let scalar = match value {
            Some(value) => self.scalar_as(value, ty),
            None => self.zero_of(ty),
        };
        if object.role == Role::Constant {
            self.bindings[id] = Some(Binding::Constant(self.bind_value(id, scalar)));
        } else {
            let place = self.bind_variable(id);
            self.b.store(place, scalar.value);
        }
    }

    fn new_array_object(&mut self, id: ObjectId, value: Option<ExprId>) -> Array {
        let (object, is_on_stack) = (&self.program.objects[id], self.is_stack_array(id));
        let (ty, component) = (object.ty, self.component(object.ty));
        let allocate = |this: &mut Self, dimensions| match is_on_stack {
            true => this.stack_array(dimensions, component),
            false => this.heap_array(dimensions, component),
        };
        if let Some(value) = value.filter(|_| self.types.is_unconstrained_array(ty)) {
            let source = self.array(value);
            let is_literal = self.b.body()[source.data].op == Opcode::Bytes;
            if source.is_fresh || is_literal && object.role == Role::Constant {
                return source;
            }
            let array = allocate(self, source.dimensions.clone());
            self.prepare_components(&array, component, false);
            self.copy_array(&array, &source, component);
            return array;
        }
        let dimensions = self.dimensions(ty);
        let array = allocate(self, dimensions);
        self.prepare_components(&array, component, value.is_none());
        if let Some(value) = value {
            self.assign_array(&array, value, true);
        }
        array
    }

    pub(super) fn rename(&mut self, id: ObjectId, renamed: ExprId) {
        let object = &self.program.objects[id];
        if self.types.is_array(object.ty) {
            let array = self.array(renamed);
            self.bind_array(id, &array);
        } else if object.role == (Role::Renaming { is_variable: true })
            || self.types.is_composite(object.ty)
        {
            let place = self.place(renamed);
            self.bind_reference(id, place);
        } else {
            let scalar = self.scalar(renamed);
            self.bindings[id] = Some(Binding::Constant(self.bind_value(id, scalar)));
        }
    }

    pub(super) fn zero_of(&mut self, ty: TypeId) -> Scalar {
        let wanted = self.value_type(ty);
        let value = self.b.int(wanted, 0);
        self.stored(value, ty)
    }

    /// Zeroes a place of any shape.
    pub(super) fn zero(&mut self, place: Value) {
        let Type::Place(shape) = self.b.type_of(place) else { unreachable!("it is a place") };
        match self.b.types().loaded_type(shape) {
            Some(ty) => {
                let zero = self.b.int(ty, 0);
                self.b.store(place, zero);
            }
            None => self.b.clear(place),
        }
    }
}
