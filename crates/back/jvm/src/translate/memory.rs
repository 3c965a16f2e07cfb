//! Places, slices, loads, stores and allocation.

use std::sync::Arc;

use lectern_classfile::descriptor::class_of;
use lectern_classfile::{Member, Opcode as Jvm};
use lectern_ir::{Inst, Opcode, Shape, ShapeKind, Type, Value};

use super::Translator;
use crate::aggregates::{Helper, construct};
use crate::data::{Content, ELEMENTS, Holder};
use crate::link::Need;
use crate::routine::{OBJECT, OBJECTS, Vars, member};

/// How to reach a scalar, once what it needs is on the stack.
enum Address {
    Variables(Vars),
    Static(Arc<Member>),
    /// The object is on the stack.
    Field(Arc<Member>),
    /// The array and the index are on the stack.
    Element,
}

impl Translator<'_> {
    fn shape_at(&self, place: Value) -> Shape {
        match self.body[place].ty {
            Type::Place(shape) | Type::Slice(shape) | Type::Ref(shape) => shape,
            _ => unreachable!("memory is reached through a place, a slice or a reference"),
        }
    }

    /// Pushes what a `local`, `global`, `field` or `element` needs. For an aggregate that is the
    /// object itself.
    fn address(&mut self, place: Value) -> Address {
        let (inst, shape) = (&self.body[place], self.shape_at(place));
        let is_scalar = self.data.is_scalar(shape);
        let mut index = 0;
        match inst.op {
            Opcode::Local => {
                let home = &self.homes[inst.handle()];
                if !home.is_object {
                    return Address::Variables(home.vars.clone());
                }
                self.code.load(home.vars[0]);
            }
            Opcode::Global => {
                let (field, content) = &self.data.globals[inst.handle()];
                if let Content::Scalar(_) = content {
                    return Address::Static(field.clone());
                }
                self.code.access(Jvm::Getstatic, field);
                self.code.needs.push(Need::Global(inst.handle()));
            }
            Opcode::Field => {
                let part;
                (part, index) = self.data.field(inst.handle());
                self.push(inst.args[0]);
                if let (Holder::Member(field), Content::Scalar(_)) = (&part.holder, part.content) {
                    return Address::Field(field.clone());
                }
                self.data.get_part(&mut self.code, part);
            }
            Opcode::Element => {
                self.push_from(inst.args[0], inst.args[1]);
                if !is_scalar {
                    self.code.load_element(self.data.array_of(shape), self.data.stored(shape));
                }
                return Address::Element;
            }
            _ => {
                self.push(place);
                return Address::Element;
            }
        }
        if is_scalar {
            self.code.int(index);
        }
        Address::Element
    }

    /// Pushes a place as a value. If it is a scalar's, the survey has put that in an array.
    pub(super) fn push_place(&mut self, place: Value) {
        let address = self.address(place);
        debug_assert!(matches!(address, Address::Element));
    }

    /// Pushes the JVM array behind anything that can be indexed.
    fn push_array(&mut self, array: Value) {
        let ty = self.body[array].ty;
        if self.data.is_window(ty) {
            let vars = self.hold(array);
            return self.code.load(vars[0]);
        }
        self.push(array);
        if let Type::Ref(vector) = ty
            && self.data.wrapped.contains(vector)
        {
            self.code.access(Jvm::Getfield, &self.elements_field(vector));
        }
    }

    fn elements_field(&self, vector: Shape) -> Arc<Member> {
        let element = self.data.types.element_of(Type::Ref(vector)).expect("it is a vector");
        let class = class_of(self.data.stored(vector)).expect("it is wrapped in a class");
        member(class, ELEMENTS, self.data.array_of(element))
    }

    /// Pushes the JVM array, and the index in it of the element at `index`.
    fn push_from(&mut self, array: Value, index: Value) {
        if self.data.is_window(self.body[array].ty) {
            self.push_start(array);
            self.push(index);
            self.code.op(Jvm::Iadd);
        } else {
            self.push_array(array);
            self.push(index);
        }
    }

    /// Pushes the JVM array of a slice, and the index in it of the first element.
    fn push_start(&mut self, slice: Value) {
        let vars = self.hold(slice);
        self.code.load(vars[0]);
        match vars.get(1) {
            Some(&offset) => self.code.load(offset),
            None => self.code.int(0),
        }
    }

    pub(super) fn push_length(&mut self, array: Value) {
        if self.data.is_window(self.body[array].ty) {
            let vars = self.hold(array);
            self.code.load(vars[2]);
        } else {
            self.push_array(array);
            self.code.op(Jvm::Arraylength);
        }
    }

    /// From a JVM array to the slice of all of it.
    fn make_slice(&mut self, ty: Type) {
        if self.data.is_window(ty) {
            self.code.each(&[Jvm::Dup, Jvm::Arraylength, Jvm::Iconst0, Jvm::Swap]);
        }
    }

    pub(super) fn view(&mut self, inst: &Inst) {
        if self.data.is_window(self.body[inst.args[0]].ty) {
            return self.push(inst.args[0]);
        }
        self.push_array(inst.args[0]);
        self.make_slice(inst.ty);
    }

    pub(super) fn subslice(&mut self, inst: &Inst) {
        self.push_from(inst.args[0], inst.args[1]);
        self.push(inst.args[2]);
    }

    pub(super) fn load(&mut self, inst: &Inst) {
        let shape = self.shape_at(inst.args[0]);
        match self.address(inst.args[0]) {
            Address::Variables(vars) => return self.code.load_all(&vars),
            Address::Static(field) => self.code.access(Jvm::Getstatic, &field),
            Address::Field(field) => self.code.access(Jvm::Getfield, &field),
            Address::Element => {
                self.code.load_element(self.data.array_of(shape), self.data.stored(shape));
            }
        }
        if shape == Shape::U8 {
            self.narrow(shape);
        }
        if let [array, numbers @ ..] = &self.data.values(inst.ty)[..]
            && !numbers.is_empty()
        {
            let packed = self.code.keep(OBJECTS);
            self.code.load(packed);
            self.code.invoke("rt$packed_array([Ljava/lang/Object;)Ljava/lang/Object;");
            self.code.cast(OBJECT, array);
            for index in 0..numbers.len() {
                self.code.load(packed);
                self.code.int(index as i32);
                self.code.invoke("rt$packed_number([Ljava/lang/Object;I)I");
            }
        }
    }

    pub(super) fn store(&mut self, store: Value) {
        if self.is_origin(store) {
            return;
        }
        let [place, value] = self.body[store].args[..] else { unreachable!("a store has two") };
        let (shape, address) = (self.shape_at(place), self.address(place));
        self.push(value);
        let count = self.data.values(self.body[value].ty).len();
        if count > 1 && !matches!(address, Address::Variables(_)) {
            (count..3).for_each(|_| self.code.int(0));
            self.code.invoke("rt$pack(Ljava/lang/Object;II)[Ljava/lang/Object;");
        }
        match address {
            Address::Variables(vars) => {
                self.narrow(shape);
                self.code.store_all(&vars);
            }
            Address::Static(field) => self.code.access(Jvm::Putstatic, &field),
            Address::Field(field) => self.code.access(Jvm::Putfield, &field),
            Address::Element => self.code.store_element(self.data.array_of(shape)),
        }
    }

    /// Leaves of an `int` what a load from this shape would give.
    fn narrow(&mut self, shape: Shape) {
        match shape {
            Shape::I8 => self.code.op(Jvm::I2b),
            Shape::I16 => self.code.op(Jvm::I2s),
            Shape::U16 => self.code.op(Jvm::I2c),
            Shape::U8 => {
                self.code.int(0xff);
                self.code.op(Jvm::Iand);
            }
            _ => {}
        }
    }

    pub(super) fn copy(&mut self, to: Value, from: Value) {
        let shape = self.shape_at(to);
        if let Type::Slice(_) = self.body[to].ty {
            self.push_start(from);
            self.push_start(to);
            self.push_length(to);
            return self.data.copy_run(&mut self.code, shape);
        }
        let content = self.data.content(shape);
        self.push(from);
        self.data.begin_copy(&mut self.code, content);
        self.push(to);
        self.data.finish_copy(&mut self.code, content);
    }

    pub(super) fn clear(&mut self, clear: Value) {
        let target = self.body[clear].args[0];
        let shape = self.shape_at(target);
        if let Type::Slice(_) = self.body[target].ty {
            self.push_start(target);
            self.push_length(target);
            self.code.call(&self.data.helper(Helper::ClearRun(shape)));
        } else if self.is_origin(clear) {
            self.data.allocate(&mut self.code, self.data.content(shape));
            self.code.store(self.homes[self.body[target].handle()].vars[0]);
        } else {
            self.push(target);
            self.data.clear(&mut self.code, self.data.content(shape));
        }
    }

    /// `new`, `new_vector` or `stack_array`.
    pub(super) fn allocate(&mut self, value: Value) {
        let (inst, shape) = (&self.body[value], self.shape_at(value));
        self.push_all(&inst.args);
        // The line of an allocation that fails is read from the stack trace.
        self.number_line(inst.pos);
        if inst.op == Opcode::StackArray {
            let start = self.code.here();
            self.data.allocate_run(&mut self.code, shape);
            let allocated = self.code.catch(start, "java/lang/OutOfMemoryError");
            self.code.op(Jvm::Pop);
            self.code.int(inst.pos.line as i32);
            self.code.invoke("rt$on_stack_overflow(I)V");
            self.code.unreachable();
            self.code.place(allocated);
            return self.make_slice(inst.ty);
        }
        let ShapeKind::Vector(element) = self.data.types[shape] else {
            return self.data.allocate(&mut self.code, self.data.content(shape));
        };
        self.data.allocate_run(&mut self.code, element);
        if self.data.wrapped.contains(shape) {
            let field = self.elements_field(shape);
            construct(&mut self.code, &field.class);
            self.code.each(&[Jvm::DupX1, Jvm::Swap]);
            self.code.access(Jvm::Putfield, &field);
        }
    }
}
