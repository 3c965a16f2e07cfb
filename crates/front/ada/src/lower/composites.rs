//! What is done to a whole record or array, part by part: preparing, copying and comparing it.

use lectern_ir::{Block, Cond, Opcode, Type, Value};
use lectern_source::with_stack;

use super::Lowerer;
use super::arrays::Array;
use super::scalars::Scalar;
use crate::typed::{Field, TypeId};

impl<'a> Lowerer<'a> {
    fn field_list(&self, ty: TypeId) -> &'a [Field] {
        self.types.fields(ty).map_or(&[], |fields| fields)
    }

    /// Whether the tags choose the variant that a field is in; none if it is in no variant.
    pub(super) fn is_live(&mut self, record: Value, ty: TypeId, index: usize) -> Option<Value> {
        let (fields, mut is_live) = (self.field_list(ty), None);
        for (tag, wanted) in
            std::iter::successors(fields[index].guard, |&(tag, _)| fields[tag].guard)
        {
            let place = self.field(record, ty, tag);
            let (actual, wanted) = (self.load(place, fields[tag].ty), self.int(Type::I32, wanted));
            let matches = self.compare(Cond::Eq, actual, wanted);
            is_live =
                Some(is_live.map_or(matches, |inner| self.combine(Opcode::And, inner, matches)));
        }
        is_live
    }

    /// Allocates the vectors that zeroed storage should own, and perhaps gives it its defaults.
    pub(super) fn prepare(&mut self, place: Value, ty: TypeId, with_defaults: bool) {
        self.allocate_vectors(place, ty);
        if with_defaults {
            self.set_defaults(place, ty, false);
        }
    }

    pub(super) fn prepare_components(
        &mut self,
        array: &Array,
        component: TypeId,
        with_defaults: bool,
    ) {
        let layout = self.layout(component);
        if layout.owns_vectors || with_defaults && layout.has_defaults {
            self.for_each_component([array], |this, [place]| {
                this.prepare(place, component, with_defaults)
            });
        }
    }

    fn allocate_vectors(&mut self, place: Value, ty: TypeId) {
        let layout = self.layout(ty);
        if !layout.owns_vectors {
            return;
        }
        if !layout.is_inline {
            let dimensions = self.dimensions(ty);
            let vector = self.heap_array(dimensions, self.component(ty));
            self.b.store(place, vector.data);
        }
        if self.types.is_array(ty) {
            let array = self.array_at(place, ty);
            return with_stack(|| self.prepare_components(&array, self.component(ty), false));
        }
        for (index, field) in self.field_list(ty).iter().enumerate() {
            let part = self.field(place, ty, index);
            with_stack(|| self.allocate_vectors(part, field.ty));
        }
    }

    /// If the storage `is_used`, what has no default goes back to zero.
    fn set_defaults(&mut self, place: Value, ty: TypeId, is_used: bool) {
        if !(is_used || self.layout(ty).has_defaults) {
            return;
        }
        if self.types.is_array(ty) {
            let (array, component) = (self.array_at(place, ty), self.component(ty));
            self.for_each_component([&array], |this, [place]| {
                with_stack(|| this.set_defaults(place, component, is_used))
            });
        } else if self.types.is_composite(ty) {
            (0..self.field_list(ty).len())
                .for_each(|index| self.default_field(place, ty, index, is_used));
        } else {
            self.zero(place);
        }
    }

    fn default_field(&mut self, record: Value, ty: TypeId, index: usize, is_used: bool) {
        let field = &self.field_list(ty)[index];
        let (place, is_live) = (self.field(record, ty, index), self.is_live(record, ty, index));
        self.when(is_live, |this| match field.default {
            Some(value) => this.assign(place, field.ty, value, true),
            None if field.is_tag => {
                let first = this.subtype_bounds(field.ty).low;
                let first = this.constrain(first, field.ty);
                this.b.store(place, first.value);
            }
            None => with_stack(|| this.set_defaults(place, field.ty, is_used)),
        });
    }

    /// Gives the variant that a tag has just chosen its defaults.
    pub(super) fn reset_variant(&mut self, record: Value, ty: TypeId, tag: usize) {
        // A variant part comes last, so all that follows its tag is in it.
        let fields = self.field_list(ty);
        let is_inside = |index: &usize| fields[*index].guard.is_some_and(|(own, _)| own >= tag);
        (tag + 1..fields.len())
            .take_while(is_inside)
            .for_each(|index| self.default_field(record, ty, index, true));
    }

    /// Visits the components of arrays of one length side by side.
    pub(super) fn for_each_component<const N: usize>(
        &mut self,
        arrays: [&Array; N],
        visit: impl FnOnce(&mut Self, [Value; N]),
    ) {
        let (start, count) = (self.int(Type::I32, 0), self.count(&arrays[0].dimensions));
        self.for_each(start, count, |this, at| {
            let places = arrays.map(|array| this.b.element(array.data, at.value));
            visit(this, places);
        });
    }

    /// Copies between two places of one subtype.
    pub(super) fn copy(&mut self, to: Value, from: Value, ty: TypeId) {
        if !self.types.is_composite(ty) {
            let value = self.b.load(from);
            self.b.store(to, value);
        } else if !self.layout(ty).owns_vectors {
            self.b.copy(to, from);
        } else if self.types.is_array(ty) {
            let (to, from) = (self.array_at(to, ty), self.array_at(from, ty));
            with_stack(|| self.copy_array(&to, &from, self.component(ty)));
        } else {
            for (index, field) in self.field_list(ty).iter().enumerate() {
                let (to, from) = (self.field(to, ty, index), self.field(from, ty, index));
                with_stack(|| self.copy(to, from, field.ty));
            }
        }
    }

    /// Copies between arrays of one length. If their components own vectors they must not overlap.
    pub(super) fn copy_array(&mut self, to: &Array, from: &Array, component: TypeId) {
        if self.layout(component).owns_vectors {
            return self
                .for_each_component([to, from], |this, [to, from]| this.copy(to, from, component));
        }
        let are_alike = self.b.type_of(to.data) == self.b.type_of(from.data);
        let [to, from] = [to.data, from.data]
            .map(|data| if are_alike { self.whole(data) } else { self.b.view(data) });
        self.b.copy(to, from);
    }

    /// Goes on if two objects of one subtype are equal, and otherwise jumps.
    pub(super) fn require_equal(&mut self, left: Value, right: Value, ty: TypeId, unequal: Block) {
        if self.types.is_array(ty) {
            let (left, right) = (self.array_at(left, ty), self.array_at(right, ty));
            return with_stack(|| {
                self.require_equal_arrays(&left, &right, self.component(ty), unequal)
            });
        }
        if !self.types.is_composite(ty) {
            let (left, right) = (self.load(left, ty), self.load(right, ty));
            let is_equal = self.compare_scalars(Cond::Eq, left, right, ty);
            return self.b.continue_if(is_equal, unequal);
        }
        for (index, field) in self.field_list(ty).iter().enumerate() {
            let is_live = self.is_live(left, ty, index);
            self.when(is_live, |this| {
                let (left, right) = (this.field(left, ty, index), this.field(right, ty, index));
                with_stack(|| this.require_equal(left, right, field.ty, unequal));
            });
        }
    }

    pub(super) fn require_equal_arrays(
        &mut self,
        left: &Array,
        right: &Array,
        component: TypeId,
        unequal: Block,
    ) {
        let mut is_alike = self.have_same_lengths(&left.dimensions, &right.dimensions);
        if left.dimensions.len() > 1 {
            // Two arrays with no components are equal, whatever their lengths.
            let (own, other, zero) = (
                self.count(&left.dimensions),
                self.count(&right.dimensions),
                self.int(Type::I32, 0),
            );
            let larger = self.extreme(Cond::Gt, own, other);
            let are_empty = self.compare(Cond::Eq, larger, zero);
            is_alike = self.combine(Opcode::Or, is_alike, are_empty);
        }
        self.b.continue_if(is_alike, unequal);
        self.for_each_component([left, right], |this, [left, right]| {
            this.require_equal(left, right, component, unequal)
        });
    }

    /// Compares two values that are not composite, of which Ada/CS's strings are one kind.
    pub(super) fn compare_scalars(
        &mut self,
        cond: Cond,
        left: Scalar,
        right: Scalar,
        ty: TypeId,
    ) -> Value {
        if self.types.base(ty) != TypeId::TEXT {
            return self.compare(cond, left, right);
        }
        let (left, right) = (self.text_array(left.value), self.text_array(right.value));
        self.compare_arrays(cond, &left, &right, TypeId::CHARACTER)
    }

    /// Orders arrays as a dictionary does.
    pub(super) fn compare_arrays(
        &mut self,
        cond: Cond,
        left: &Array,
        right: &Array,
        component: TypeId,
    ) -> Value {
        let test = |this: &mut Self, yes: Block, no: Block| {
            if let Cond::Eq | Cond::Ne = cond {
                let (equal, unequal) = if cond == Cond::Eq { (yes, no) } else { (no, yes) };
                this.require_equal_arrays(left, right, component, unequal);
                return this.b.jump(equal);
            }
            let (own, other) = (left.dimensions[0].length, right.dimensions[0].length);
            let (start, common) = (this.int(Type::I32, 0), this.extreme(Cond::Lt, own, other));
            this.for_each(start, common, |this, at| {
                let [a, b] = [left, right].map(|array| {
                    let place = this.b.element(array.data, at.value);
                    this.load(place, component)
                });
                let differ = this.compare(Cond::Ne, a, b);
                this.when(Some(differ), |this| {
                    let holds = this.compare(cond, a, b);
                    this.b.branch(holds, yes, no);
                });
            });
            let holds = this.compare(cond, own, other);
            this.b.branch(holds, yes, no);
        };
        self.truth(test).value
    }
}
