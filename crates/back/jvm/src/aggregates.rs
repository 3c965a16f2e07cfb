//! Making, copying and clearing the objects that stand for inline records and arrays.
//!
//! The methods of [`Data`] write an operation in place, and call a [`Helper`] where it needs a loop
//! or goes through a record's parts.

use lectern_classfile::Opcode;
use lectern_classfile::descriptor::dimensions;
use lectern_ir::{Record, Shape};

use crate::data::{Content, Data, Holder, Part};
use crate::link::Need;
use crate::routine::{Callee, INT, OBJECTS, Op, Routine, Var, member};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Helper {
    New(Record),
    /// `from, to`.
    Copy(Record),
    Clear(Record),
    /// `count`.
    NewRun(Shape),
    /// `from, start, to, start, count`, as in `System.arraycopy`.
    CopyRun(Shape),
    /// `array, start, count`.
    ClearRun(Shape),
}

impl Data<'_> {
    /// Pushes a zeroed object.
    pub(crate) fn allocate(&self, code: &mut Routine, content: Content) {
        let is_scalar = |part: &Part| matches!(part.content, Content::Scalar(_));
        match content {
            Content::Scalar(shape) => code.zero(self.stored(shape)),
            Content::Record(record)
                if self.has_classes && self.all_parts(record).all(is_scalar) =>
            {
                construct(code, &self.classes[record]);
            }
            Content::Record(record) => code.call(&self.helper(Helper::New(record))),
            Content::Run(element, count) => {
                code.int(count);
                self.allocate_run(code, element);
            }
        }
    }

    /// From a length to a zeroed array.
    pub(crate) fn allocate_run(&self, code: &mut Routine, element: Shape) {
        let (mut lengths, mut inner) = (vec![], self.content(element));
        let array = self.array_of(element);
        while let (Content::Run(element, count), true) =
            (inner, lengths.len() + 1 < dimensions(array))
        {
            lengths.push(count);
            inner = self.content(element);
        }
        if let Content::Scalar(_) = inner {
            lengths.iter().for_each(|&length| code.int(length));
            code.ops.push(Op::NewArray(array.clone(), lengths.len() as u8 + 1));
        } else {
            code.call(&self.helper(Helper::NewRun(element)));
        }
    }

    /// Copies one aggregate to another, given the means to push each.
    fn copy(
        &self,
        code: &mut Routine,
        content: Content,
        to: impl FnOnce(&mut Routine),
        from: impl FnOnce(&mut Routine),
    ) {
        from(code);
        self.begin_copy(code, content);
        to(code);
        self.finish_copy(code, content);
    }

    /// Follows the push of an aggregate to copy from.
    pub(crate) fn begin_copy(&self, code: &mut Routine, content: Content) {
        if let Content::Run(..) = content {
            code.int(0);
        }
    }

    /// Follows the push of an aggregate to copy to.
    pub(crate) fn finish_copy(&self, code: &mut Routine, content: Content) {
        match content {
            Content::Record(record) => code.call(&self.helper(Helper::Copy(record))),
            Content::Run(element, count) => {
                code.int(0);
                code.int(count);
                self.copy_run(code, element);
            }
            Content::Scalar(_) => unreachable!("a scalar is stored, not copied"),
        }
    }

    /// Takes the arguments of [`Helper::CopyRun`].
    pub(crate) fn copy_run(&self, code: &mut Routine, element: Shape) {
        if self.is_scalar(element) {
            code.invoke("java/lang/System/arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V");
        } else {
            code.call(&self.helper(Helper::CopyRun(element)));
        }
    }

    /// Zeroes the aggregate on the stack.
    pub(crate) fn clear(&self, code: &mut Routine, content: Content) {
        let helper = match content {
            Content::Record(record) => Helper::Clear(record),
            Content::Run(element, count) => {
                code.int(0);
                code.int(count);
                Helper::ClearRun(element)
            }
            Content::Scalar(_) => unreachable!("a scalar is stored, not cleared"),
        };
        code.call(&self.helper(helper));
    }

    /// From a record to one of its parts.
    pub(crate) fn get_part(&self, code: &mut Routine, part: &Part) {
        match &part.holder {
            Holder::Member(field) => code.access(Opcode::Getfield, field),
            Holder::Index(index) => {
                code.int(*index);
                code.load_element(OBJECTS, self.descriptor(part.content));
            }
        }
    }

    pub(crate) fn helper(&self, helper: Helper) -> Callee {
        let object = |record| self.descriptor(Content::Record(record)).clone();
        let array = |element| self.array_of(element).clone();
        let (verb, params, result) = match helper {
            Helper::New(record) => ("new", vec![], Some(object(record))),
            Helper::Copy(record) => ("copy", vec![object(record); 2], None),
            Helper::Clear(record) => ("clear", vec![object(record)], None),
            Helper::NewRun(element) => ("new", vec![INT], Some(array(element))),
            Helper::CopyRun(element) => {
                ("copy", vec![array(element), INT, array(element), INT, INT], None)
            }
            Helper::ClearRun(element) => ("clear", vec![array(element), INT, INT], None),
        };
        let name = match helper {
            Helper::New(record) | Helper::Copy(record) | Helper::Clear(record) => {
                format!("rt${verb}${}", self.classes[record])
            }
            Helper::NewRun(element) | Helper::CopyRun(element) | Helper::ClearRun(element) => {
                format!("rt${verb}_array{}", element.as_u32())
            }
        };
        Callee::new(&name, params, result).for_need(Need::Helper(helper))
    }

    pub(crate) fn write_helper(&self, helper: Helper) -> Routine {
        let mut code = Routine::new(&self.helper(helper));
        match (helper, &code.params()[..]) {
            (Helper::New(record), _) => self.write_new(&mut code, record),
            (Helper::Copy(record), &[from, to]) => self.write_copy(&mut code, record, from, to),
            (Helper::Clear(record), &[object]) => self.write_clear(&mut code, record, object),
            (Helper::NewRun(element), &[count]) => {
                let descriptor = self.array_of(element);
                code.load(count);
                code.new_array(descriptor);
                let array = code.keep(descriptor);
                for_each_index(&mut code, count, |code, index| {
                    code.load_all(&[array, index]);
                    self.allocate(code, self.content(element));
                    code.store_element(descriptor);
                });
                code.load(array);
            }
            (Helper::CopyRun(element), &[from, from_start, to, to_start, count]) => {
                self.write_copy_run(&mut code, element, [from, from_start], [to, to_start], count);
            }
            (Helper::ClearRun(element), &[array, start, count]) => {
                let descriptor = self.array_of(element);
                for_each_index(&mut code, count, |code, index| {
                    code.load_all(&[array, start, index]);
                    code.op(Opcode::Iadd);
                    if self.is_scalar(element) {
                        code.zero(self.stored(element));
                        code.store_element(descriptor);
                    } else {
                        code.load_element(descriptor, self.stored(element));
                        self.clear(code, self.content(element));
                    }
                });
            }
            _ => unreachable!("a helper has the parameters that it declares"),
        }
        code.ret();
        code
    }

    fn write_new(&self, code: &mut Routine, record: Record) {
        if self.has_classes {
            construct(code, &self.classes[record]);
        } else {
            code.int(self.parts[record].len() as i32);
            code.new_array(OBJECTS);
        }
        let object = code.keep(self.descriptor(Content::Record(record)));
        for part in self.all_parts(record) {
            if !matches!(part.content, Content::Scalar(_)) {
                put_part(code, object, part, |code| self.allocate(code, part.content));
                code.boundary();
            }
        }
        code.load(object);
    }

    fn write_copy(&self, code: &mut Routine, record: Record, from: Var, to: Var) {
        for part in self.all_parts(record) {
            let get = |object| {
                move |code: &mut Routine| {
                    code.load(object);
                    self.get_part(code, part);
                }
            };
            match part.content {
                Content::Scalar(_) => put_part(code, to, part, get(from)),
                content => self.copy(code, content, get(to), get(from)),
            }
            code.boundary();
        }
    }

    fn write_clear(&self, code: &mut Routine, record: Record, object: Var) {
        for part in self.all_parts(record) {
            if let Content::Scalar(shape) = part.content {
                put_part(code, object, part, |code| code.zero(self.stored(shape)));
            } else {
                code.load(object);
                self.get_part(code, part);
                self.clear(code, part.content);
            }
            code.boundary();
        }
    }

    /// The runs may overlap, so one that moves up is copied from its end.
    fn write_copy_run(
        &self,
        code: &mut Routine,
        element: Shape,
        from: [Var; 2],
        to: [Var; 2],
        count: Var,
    ) {
        for_each_index(code, count, |code, step| {
            let (index, chosen) = (code.variable("I"), code.new_label());
            code.load(step);
            code.store(index);
            code.load_all(&[to[1], from[1]]);
            code.jump(Opcode::IfIcmple, chosen);
            code.load_all(&[count, step]);
            code.each(&[Opcode::Isub, Opcode::Iconst1, Opcode::Isub]);
            code.store(index);
            code.place(chosen);
            let get = |[array, start]: [Var; 2]| {
                move |code: &mut Routine| {
                    code.load_all(&[array, start, index]);
                    code.op(Opcode::Iadd);
                    code.load_element(self.array_of(element), self.stored(element));
                }
            };
            self.copy(code, self.content(element), get(to), get(from));
        });
    }
}

pub(crate) fn construct(code: &mut Routine, class: &str) {
    code.ops.push(Op::Class(Opcode::New, class.into()));
    code.op(Opcode::Dup);
    code.access(Opcode::Invokespecial, &member(class, "<init>", "()V"));
}

fn put_part(code: &mut Routine, object: Var, part: &Part, push: impl FnOnce(&mut Routine)) {
    code.load(object);
    match &part.holder {
        Holder::Member(field) => {
            push(code);
            code.access(Opcode::Putfield, field);
        }
        Holder::Index(index) => {
            code.int(*index);
            push(code);
            code.op(Opcode::Aastore);
        }
    }
}

pub(crate) fn for_each_index(code: &mut Routine, count: Var, body: impl FnOnce(&mut Routine, Var)) {
    code.int(0);
    let index = code.keep("I");
    let (test, done) = (code.here(), code.new_label());
    code.load_all(&[index, count]);
    code.jump(Opcode::IfIcmpge, done);
    body(code, index);
    code.ops.push(Op::Increment(index, 1));
    code.goto(test);
    code.place(done);
}
