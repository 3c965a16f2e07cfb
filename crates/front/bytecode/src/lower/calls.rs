//! Fields and calls.

use lectern_classfile::Name;
use lectern_classfile::Opcode::{self as Jvm, *};
use lectern_classfile::descriptor::Signature;
use lectern_ir::{Args, Method, MethodData, Type, Value};

use super::{Job, Lowerer};
use crate::hooks::{Hook, RUNTIME};
use crate::program::{ClassId, FieldId, MethodId};
use crate::survey::Link;

impl Lowerer<'_, '_> {
    pub(super) fn access_field(&mut self, opcode: Jvm, id: FieldId) {
        let stored = matches!(opcode, Putstatic | Putfield).then(|| self.pop());
        let place = if matches!(opcode, Getstatic | Putstatic) {
            self.initialize(id.0);
            self.static_field(id)
        } else {
            let (object, ty) = (self.pop(), self.record_type(id.0));
            self.require_present(object);
            let object = self.convert(object, ty);
            self.b.field(object, self.layout.fields[&id])
        };
        let descriptor = self.program.field(id).descriptor.clone();
        let Some(value) = stored else {
            let value = self.b.load(place);
            // The library uses the arrays in its fields only once they are there.
            if !self.here.is_user && descriptor.starts_with('[') {
                self.here.present.insert(value);
            }
            return self.push(value);
        };
        let value = if descriptor == "Z" { self.narrowed(value, "Z") } else { value };
        self.store_in(place, value);
    }

    pub(super) fn store_in(&mut self, place: Value, value: Value) {
        let Type::Place(shape) = self.b.type_of(place) else { unreachable!("it is a place") };
        let ty = self.b.types().loaded_type(shape).expect("it holds one value");
        let value = self.convert(value, ty);
        self.b.store(place, value);
    }

    pub(super) fn static_field(&mut self, id: FieldId) -> Value {
        let global = self.statics.get(&id).copied().unwrap_or_else(|| {
            let field = self.program.field(id).clone();
            let name = format!("{}.{}", self.shown(id.0), field.name);
            let shape = self.descriptor_shape(&field.descriptor);
            let global = self.b.module.decls.declare_global(&name, shape);
            if !self.program.is_library(id.0) {
                self.b.module.decls.globals[global].debug.ty = self.source_type(&field.descriptor);
            }
            self.statics.insert(id, global);
            global
        });
        self.b.global(global)
    }

    pub(super) fn invoke(&mut self, link: Link) {
        let (method, dispatch) = match link {
            Link::Call(method) => (method, None),
            Link::Dispatch(index) => (self.dispatched(index).1, Some(index)),
            _ => unreachable!("it is a call"),
        };
        let definition = self.program.method(method);
        let signature = Signature::parse(&definition.descriptor).expect("it has been verified");
        let (is_static, has_result) = (definition.is_static(), signature.result.is_some());
        let is_constructor = definition.name == "<init>";
        let start =
            self.here.stack.len() - signature.parameters().count() - usize::from(!is_static);
        let args: Args = self.here.stack.drain(start..).collect();
        if is_constructor && method.0 == ClassId::OBJECT {
            return;
        }
        match dispatch.map(|index| self.dispatched(index).0) {
            _ if is_static => self.initialize(method.0),
            Some(interface)
                if self.program.is_interface(interface) && method.0 != ClassId::OBJECT =>
            {
                let (fits, name) =
                    (self.is_instance(args[0], interface), self.class_name(interface));
                self.check(fits, Hook::Interface, &[args[0], name]);
            }
            _ if is_constructor => {}
            _ => self.require_present(args[0]),
        }
        if let Some(result) = dispatch.is_none().then(|| self.intrinsic(method, &args)).flatten() {
            return self.here.stack.extend(has_result.then_some(result));
        }
        self.leave_site(method, dispatch);
        let result = match dispatch {
            Some(index) => self.dispatch(index, &args),
            None => self.call(Job::Method(method), &args),
        };
        self.here.stack.extend(has_result.then_some(result));
    }

    fn dispatched(&self, index: usize) -> (ClassId, MethodId) {
        *self.survey.dispatches.get_index(index).expect("the survey made it").0
    }

    /// An exception takes its place from a static field, which a call that may make one sets.
    fn leave_site(&mut self, method: MethodId, dispatch: Option<usize>) {
        let Some(caller) = self.here.method.filter(|_| self.here.is_user) else { return };
        let makes_exception = |method: MethodId| {
            self.program.method(method).name == "<init>" && self.program.is_throwable(method.0)
        };
        let may_throw =
            |target: MethodId| self.program.is_library(target.0) && !self.is_quiet(target);
        let is_needed = match dispatch {
            Some(index) => self.survey.dispatches[index].iter().any(|&(_, each)| may_throw(each)),
            None if makes_exception(method) => !makes_exception(caller),
            None => may_throw(method),
        };
        if is_needed {
            let runtime = self.program.library_class(RUNTIME);
            let field = self.program.resolve_field(runtime, "site", "[B").expect("it is there");
            let (place, site) = (self.static_field(field), self.site());
            self.b.store(place, site);
        }
    }

    /// The library declares all that it throws, but for a null where an object must be.
    fn is_quiet(&self, method: MethodId) -> bool {
        let definition = self.program.method(method);
        let (parameters, _) = definition.descriptor.split_once(')').expect("it is a method's");
        definition.throws.is_empty() && !parameters.contains(['L', '['])
    }

    fn dispatch(&mut self, index: usize, args: &[Value]) -> Value {
        let (method, met) = (self.dispatched(index).1, &self.survey.dispatches[index]);
        let (_, result) = self.signature(method);
        let Some(&(_, first)) = met.first() else {
            // No receiver exists, so the check before has failed.
            return if result == Type::Void { args[0] } else { self.b.int(result, 0) };
        };
        if met.iter().all(|&(_, target)| target == first) {
            return self.call(Job::Method(first), args);
        }
        let by_table = |this: &mut Self| {
            let slot = this.slot(index);
            let sig = this.b.types().methods[slot].sig;
            let params = this.b.types()[sig].params.clone();
            let args: Args =
                args.iter().zip(params).map(|(&arg, ty)| this.convert(arg, ty)).collect();
            let callee = this.b.method(args[0], slot);
            this.b.call_value(callee, &args)
        };
        let meets_arrays = met.iter().any(|&(class, _)| self.program.classes[class].is_array());
        if !meets_arrays || self.b.module.decls.types.record_of(self.b.type_of(args[0])).is_some() {
            return by_table(self);
        }
        let object = self.shape(ClassId::OBJECT);
        let is_record = self.b.is_instance(args[0], object);
        self.choose(is_record, result, by_table, |this| this.call(Job::Method(method), args))
    }

    /// The IR method of a dispatch. All belong to the record of `Object`, so that a call through an
    /// interface costs no more than another.
    fn slot(&mut self, index: usize) -> Method {
        if let Some(&slot) = self.slots.get(&index) {
            return slot;
        }
        let method = self.dispatched(index).1;
        let lectern_classfile::Method { name, descriptor, .. } = self.program.method(method);
        let selector =
            (name.clone(), descriptor.clone(), self.program.confinement(method).map(Name::from));
        let slot = self.selectors.get(&selector).copied().unwrap_or_else(|| {
            let (mut params, result) = self.signature(method);
            params[0] = self.record_type(ClassId::OBJECT);
            let (owner, sig) = (self.record(ClassId::OBJECT), self.b.types().sig(&params, result));
            let name = format!("{}.{index}", selector.0);
            self.b.types().methods.push(MethodData { name, owner, sig })
        });
        self.selectors.insert(selector, slot);
        self.slots.insert(index, slot);
        for &(class, target) in &self.survey.dispatches[index] {
            let is_object = target.0 == ClassId::OBJECT;
            let function =
                self.function(if is_object { Job::Bridge(target) } else { Job::Method(target) });
            let record =
                self.record(if self.program.is_interface(target.0) { class } else { target.0 });
            let methods = &mut self.b.types().records[record].methods;
            methods.extend((!methods.contains(&(slot, function))).then_some((slot, function)));
        }
        slot
    }
}
