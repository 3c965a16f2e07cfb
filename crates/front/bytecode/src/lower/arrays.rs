//! Arrays.
//!
//! Where the static type has arrays of subtypes, an access tests for the type itself and leaves the
//! others to a function. Only a store there can raise `ArrayStoreException`.

use lectern_ir::{Cond, Opcode, Shape, ShapeKind, Type, Value};

use super::{Job, Lowerer};
use crate::hooks::Hook;
use crate::program::ClassId;

impl Lowerer<'_, '_> {
    /// The type of an array, if its IR type tells it exactly.
    pub(super) fn exact_array(&self, array: Value) -> Option<ClassId> {
        let Type::Ref(shape) = self.b.type_of(array) else { return None };
        self.layout.arrays.get(&shape).copied()
    }

    /// An array that is not null: a vector, or else with the static type that it is a subtype of.
    /// `primitive` is the shape of the elements that the instruction expects, if it says.
    fn open(
        &mut self,
        array: Value,
        class: Option<ClassId>,
        primitive: Option<Shape>,
    ) -> (Value, Option<ClassId>) {
        self.require_present(array);
        if self.b.module.decls.types.element_of(self.b.type_of(array)).is_some() {
            return (array, None);
        }
        let ty = match class {
            Some(class) => self.class_type(class),
            // It can only be null.
            None => {
                Type::Ref(self.b.types().shape(ShapeKind::Vector(primitive.unwrap_or(Shape::ANY))))
            }
        };
        (self.convert(array, ty), class.filter(|_| ty == Type::Any))
    }

    /// Does `direct` with the vector if the array is exactly of this type, and otherwise calls.
    fn access(
        &mut self,
        (array, class): (Value, Option<ClassId>),
        job: fn(ClassId) -> Job,
        rest: &[Value],
        direct: impl FnOnce(&mut Self, Value) -> Value,
    ) -> Value {
        let Some(class) = class else { return direct(self, array) };
        let function = self.function(job(class));
        let result = self.b.module.decls.signature(function).result;
        let indirect = |this: &mut Self| {
            let site = (!rest.is_empty()).then(|| this.site());
            this.call(job(class), &[site.as_slice(), &[array], rest].concat())
        };
        if !self.survey.instantiated.contains(&class) {
            return indirect(self);
        }
        let shape = self.shape(class);
        let is_exact = self.b.is_instance(array, shape);
        let on_vector = |this: &mut Self| {
            let vector = this.convert(array, Type::Ref(shape));
            direct(this, vector)
        };
        self.choose(is_exact, result, on_vector, indirect)
    }

    pub(super) fn array_length(&mut self, class: Option<ClassId>) -> Value {
        let array = self.pop();
        let opened = self.open(array, class, None);
        self.access(opened, Job::Length, &[], |this, vector| this.b.length(vector))
    }

    pub(super) fn load_element(
        &mut self,
        class: Option<ClassId>,
        primitive: Option<Shape>,
    ) -> Value {
        let [array, index] = self.pop_array();
        let opened = self.open(array, class, primitive);
        self.access(opened, Job::Load, &[index], |this, vector| {
            let place = this.element(vector, index, this.checks_indices());
            this.b.load(place)
        })
    }

    pub(super) fn store_element(&mut self, class: Option<ClassId>, primitive: Option<Shape>) {
        let [array, index, value] = self.pop_array();
        let opened = self.open(array, class, primitive);
        self.access(opened, Job::Store, &[index, value], |this, vector| {
            this.store_in_vector(vector, index, value, this.checks_indices());
            value
        });
    }

    fn checks_indices(&self) -> bool {
        self.here.method.is_some_and(|method| self.program.checks_indices(method.0))
    }

    fn element(&mut self, vector: Value, index: Value, checked: bool) -> Value {
        if checked {
            let length = self.b.length(vector);
            let is_inside = self.b.compare(Cond::ULt, index, length);
            self.check(is_inside, Hook::Index, &[index, length]);
        }
        let place = self.b.element(vector, index);
        let types = &self.b.module.decls.types;
        match types.record_of(self.b.type_of(place)) {
            Some(cell) => self.b.field(place, types.records[cell].fields[0]),
            None => place,
        }
    }

    fn store_in_vector(&mut self, vector: Value, index: Value, mut value: Value, checked: bool) {
        let place = self.element(vector, index, checked);
        if self.b.type_of(place) == Type::Place(Shape::U8) {
            value = self.narrowed(value, "Z");
        }
        let element = self.exact_array(vector).and_then(|id| self.program.classes[id].element);
        if let Some(element) = element.filter(|&element| element != ClassId::OBJECT) {
            let ty = self.record_type(element);
            if !self.b.module.decls.types.is_subtype(self.b.type_of(value), ty) {
                let fits = self.is_null_or_instance(value, element);
                self.check(fits, Hook::Store, &[value]);
            }
        }
        self.store_in(place, value);
    }

    /// Does `work`, which must end its block, for whichever of these classes the object has.
    pub(super) fn by_class(
        &mut self,
        object: Value,
        classes: &[ClassId],
        mut work: impl FnMut(&mut Self, ClassId, Value),
    ) {
        for &class in classes {
            let shape = self.shape(class);
            let fits = self.b.is_instance(object, shape);
            self.leave_if(fits, |this| {
                let exact = this.convert(object, Type::Ref(shape));
                work(this, class, exact);
            });
        }
    }

    pub(super) fn access_body(&mut self, job: Job, class: ClassId, params: &[Value]) {
        let has_site = job != Job::Length(class);
        self.here.site = has_site.then_some(params[0]);
        let params = &params[usize::from(has_site)..];
        let checked = self.survey.hooks[Hook::Index as usize].is_some();
        let mut subtypes = self.arrays_of(class);
        subtypes.retain(|&other| other != class);
        self.by_class(params[0], &subtypes, |this, _, vector| {
            let result = match *params {
                [_, index] => {
                    let place = this.element(vector, index, checked);
                    this.b.load(place)
                }
                [_, index, value] => {
                    this.store_in_vector(vector, index, value, checked);
                    value
                }
                _ => this.b.length(vector),
            };
            this.ret(result);
        });
    }

    /// `System.arraycopy` between two vectors of one type.
    pub(super) fn copy_elements(&mut self, class: ClassId, args: [Value; 5]) {
        let [from, from_start, to, to_start, count] = args;
        [from, to].into_iter().for_each(|array| self.require_present(array));
        let (from_length, to_length) = (self.b.length(from), self.b.length(to));
        let starts = self.b.binary(Opcode::Or, from_start, to_start);
        let mut signs = self.b.binary(Opcode::Or, starts, count);
        for (length, start) in [(from_length, from_start), (to_length, to_start)] {
            let room = self.b.binary(Opcode::Sub, length, start);
            let spare = self.b.binary(Opcode::Sub, room, count);
            let both = self.b.binary(Opcode::Or, room, spare);
            signs = self.b.binary(Opcode::Or, signs, both);
        }
        let is_inside = self.b.compare_with_zero(Cond::Ge, signs);
        let kind = match self.program.classes[class].element {
            Some(_) => "object array".to_owned(),
            None => self.shown(class).replace("[]", ""),
        };
        let kind = self.b.bytes(kind.as_bytes());
        let details = [kind, from_length, from_start, to_length, to_start, count];
        self.check(is_inside, Hook::Copy, &details);
        self.move_elements(args);
    }

    /// As [`Self::copy_elements`], with no checks.
    pub(super) fn move_elements(&mut self, [from, from_start, to, to_start, count]: [Value; 5]) {
        let [from, to] = [(from, from_start), (to, to_start)].map(|(array, start)| {
            let whole = self.b.view(array);
            self.b.op(Opcode::Subslice, self.b.type_of(whole), &[whole, start, count])
        });
        self.b.copy(to, from);
    }

    /// Copies between two arrays if they are of one type, and tells whether they are.
    pub(super) fn copy_body(&mut self, params: &[Value]) {
        let &[from, from_start, to, to_start, count] = params else { unreachable!("it has five") };
        self.by_class(from, &self.arrays_of(ClassId::OBJECT), |this, class, from| {
            this.by_class(to, &[class], |this, _, to| {
                this.here.present.extend([from, to]);
                this.copy_elements(class, [from, from_start, to, to_start, count]);
                this.return_truth(true);
            });
            this.return_truth(false);
        });
        self.return_truth(false);
    }

    fn return_truth(&mut self, truth: bool) {
        let truth = self.b.bool(truth);
        self.b.ret(Some(truth));
    }
}
