//! What the Java library cannot say in Java: the methods of `lectern/Native`.

use lectern_classfile::access;
use lectern_ir::{Cond, Failure, Opcode, Type, Value};

use super::{Job, Lowerer};
use crate::hooks::Hook;
use crate::program::{CLONEABLE, ClassId, MethodId, THROWABLE};

impl Lowerer<'_, '_> {
    /// A call of the library that needs no function of the method's own. None for any other.
    pub(super) fn intrinsic(&mut self, method: MethodId, args: &[Value]) -> Option<Value> {
        let definition =
            Some(self.program.method(method)).filter(|_| self.program.is_library(method.0))?;
        let name = definition.name.clone();
        if name == "arraycopy" {
            let class =
                self.exact_array(args[0]).filter(|&id| self.exact_array(args[2]) == Some(id))?;
            self.copy_elements(class, args.try_into().ok()?);
            return Some(args[0]);
        }
        if definition.access & access::NATIVE == 0 {
            return None;
        }
        let (params, result) = self.signature(method);
        let args: Vec<Value> =
            args.iter().zip(params).map(|(&a, ty)| self.convert(a, ty)).collect();
        let value = match name.as_str() {
            "sqrt" => self.b.op(Opcode::FSqrt, result, &args),
            "abs" => self.b.op(Opcode::FAbs, result, &args),
            "checkedAdd" => self.checked(Opcode::CheckedAdd, &args),
            "checkedSub" => self.checked(Opcode::CheckedSub, &args),
            "checkedMul" => self.checked(Opcode::CheckedMul, &args),
            "move" => {
                self.move_elements(args[..].try_into().expect("it has five parameters"));
                args[0]
            }
            "copyAlike" => self.call(Job::Copy, &args),
            "className" => self.call(Job::ClassName(ClassId::OBJECT), &args),
            "exceptionName" => {
                let throwable = self.program.library_class(THROWABLE);
                self.call(Job::ClassName(throwable), &args)
            }
            "cloneOf" => self.call(Job::Clone, &args),
            "identityHash" => self.identity_hash(args[0], args[1]),
            "literal" => self.literal_or_null(args[0]),
            "isInterface" => self.names_interface(args[0]),
            "unicodeTable" => {
                let which = self.b.body().bits_of(args[0]).expect("the library passes a constant");
                self.b.bytes(&crate::unicode::table(which))
            }
            routine => {
                let function = self.b.module.decls.routine(routine);
                let args = self.converted_for(function, &args);
                self.b.call(function, &args)
            }
        };
        Some(if result == Type::Void { value } else { self.convert(value, result) })
    }

    fn checked(&mut self, op: Opcode, operands: &[Value]) -> Value {
        let is_long = self.b.i32((self.b.type_of(operands[0]) == Type::I64).into());
        let (function, args) = self.failure(Hook::Overflow, &[is_long]);
        self.b.checked(op, operands[0], operands[1], Failure { function, args: &args })
    }

    /// A record keeps the first `fresh` number that it is offered. An array has no room for one, so
    /// all arrays share a number.
    fn identity_hash(&mut self, object: Value, fresh: Value) -> Value {
        const OF_ARRAYS: i32 = 0x1b6d3586;
        let field = self.layout.identity_hash.expect("the survey has seen this call");
        let shape = self.shape(ClassId::OBJECT);
        let is_record = self.b.is_instance(object, shape);
        let of_record = |this: &mut Self| {
            let record = this.convert(object, Type::Ref(shape));
            let place = this.b.field(record, field);
            let old = this.b.load(place);
            let is_set = this.b.compare_with_zero(Cond::Ne, old);
            let hash = this.b.op(Opcode::Select, Type::I32, &[is_set, old, fresh]);
            this.b.store(place, hash);
            hash
        };
        self.choose(is_record, Type::I32, of_record, |this| this.b.i32(OF_ARRAYS))
    }

    fn names_interface(&mut self, name: Value) -> Value {
        let mut found = self.b.bool(false);
        for class in self.program.classes.keys() {
            if self.program.is_interface(class) {
                let own = self.class_name(class);
                let is_it = self.b.compare(Cond::Eq, name, own);
                found = self.b.binary(Opcode::Or, found, is_it);
            }
        }
        found
    }

    /// The classes with objects, each before its ancestors, so that the first that fits is exact.
    fn exact_classes(&self) -> Vec<ClassId> {
        let mut classes: Vec<ClassId> = self.survey.instantiated.iter().copied().collect();
        classes.sort_unstable_by(|a, b| b.cmp(a));
        classes
    }

    pub(super) fn class_name_body(&mut self, bound: ClassId, object: Value) {
        let (mut name, mut classes) = (self.class_name(bound), self.exact_classes());
        classes.retain(|&class| class != bound && self.program.is_subtype(class, bound));
        for class in classes.into_iter().rev() {
            let (shape, own) = (self.shape(class), self.class_name(class));
            let fits = self.b.is_instance(object, shape);
            name = self.b.op(Opcode::Select, super::BYTES, &[fits, own, name]);
        }
        self.b.ret(Some(name));
    }

    pub(super) fn clone_body(&mut self, object: Value) {
        let cloneable = self.program.library_class(CLONEABLE);
        let mut classes = self.exact_classes();
        classes.retain(|&class| self.program.is_subtype(class, cloneable));
        self.by_class(object, &classes, |this, class, original| {
            let is_array = this.program.classes[class].is_array();
            let length = is_array.then(|| this.b.length(original));
            let op = if is_array { Opcode::NewVector } else { Opcode::New };
            let clone = this.b.op(op, this.b.type_of(original), length.as_slice());
            let (to, from) = (this.b.view(clone), this.b.view(original));
            this.b.copy(to, from);
            if let Some(hash) = this.layout.identity_hash.filter(|_| !is_array) {
                let (place, none) = (this.b.field(clone, hash), this.b.i32(0));
                this.b.store(place, none);
            }
            this.ret(clone);
        });
    }
}
