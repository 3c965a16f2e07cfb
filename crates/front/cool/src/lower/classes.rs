//! Records, method tables and the making of objects.

use lectern_ir::debug::Member;
use lectern_ir::{FuncId, Method, Record, Shape, Type, Value};

use super::Lowerer;
use super::values::STRING;
use crate::ast::ExprKind;
use crate::program::{Body, ClassId, MethodId, Ty};

#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    record: Record,
    pub shape: Shape,
    /// It may be an ancestor's, and is none if a zeroed object is complete.
    initializer: Option<FuncId>,
    /// Whether `new` names the class anywhere. Only then can it have objects.
    pub is_instantiated: bool,
}

/// What depends on an object's class without being a method of the language. Each becomes a
/// hidden method, if the program needs it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Service {
    ClassName,
    Clone,
    /// `new SELF_TYPE`.
    Create,
}

impl Service {
    pub(super) const ALL: [Service; 3] = [Service::ClassName, Service::Clone, Service::Create];

    /// No COOL method starts with a capital.
    fn name(self) -> &'static str {
        ["ClassName", "Clone", "Create"][self as usize]
    }
}

impl Lowerer<'_> {
    pub(super) fn declare_classes(&mut self) {
        let program = self.program;
        let with_records = || program.preorder.iter().copied().filter(|class| !class.is_value());
        for class in with_records() {
            let types = self.b.types();
            let record = types.add_record(program.class_name(class), None);
            let shape = types.records[record].shape;
            self.layouts[class] = Layout { record, shape, ..Layout::default() };
        }
        for (id, expr) in &program.tree.exprs {
            if let (ExprKind::New(_), Ty::Class(class)) = (&expr.kind, program.types[id]) {
                self.layouts[class].is_instantiated = true;
            }
        }
        if let Some(main) = program.main {
            self.layouts[program.methods[main].class].is_instantiated = true;
        }
        for class in with_records() {
            self.class = class;
            self.declare_attributes(class);
        }
        for class in with_records() {
            for &method in &program.classes[class].methods {
                if let Body::Source { .. } = program.methods[method].body {
                    self.declare_method(method);
                }
            }
        }
    }

    fn declare_attributes(&mut self, class: ClassId) {
        let (program, record) = (self.program, self.layouts[class].record);
        if let Some(parent) = program.classes[class].parent {
            let parent = self.layouts[parent];
            self.b.types().set_parent(record, parent.record);
            self.layouts[class].initializer = parent.initializer;
        }
        let mut attributes = program.classes[class].attributes.clone();
        // With the widest first, no padding lies between them.
        attributes
            .sort_by_key(|&id| std::cmp::Reverse(self.type_of(program.attributes[id].ty).bits()));
        let mut has_work = false;
        for id in attributes {
            let attribute = &program.attributes[id];
            let (name, shape) =
                (program.tree.text(attribute.name.name), self.shape_of(attribute.ty));
            self.fields[id] = self.b.types().add_field(record, name, shape);
            if let Some(ty) = self.source_type(attribute.ty) {
                let member = Member { name: name.into(), ty, rank: id.as_u32(), guard: None };
                self.b.module.decls.debug.members.insert(self.fields[id], member);
            }
            has_work |= attribute.init.is_some() || attribute.ty == Ty::STRING;
        }
        if has_work {
            let name = format!("{}.Initialize", program.class_name(class));
            let (this, span) = (self.reference_to(class), program.class_span(class));
            self.layouts[class].initializer =
                Some(self.declare_function(&name, &[this], Type::Void, span));
        }
    }

    fn declare_method(&mut self, id: MethodId) {
        let (program, method) = (self.program, &self.program.methods[id]);
        if method.original != id && self.functions[method.original].is_none() {
            self.declare_method(method.original);
        }
        // An override has the signature of the original, whose SELF_TYPE is the wider one.
        self.class = program.methods[method.original].class;
        let formals = method.formals.iter().map(|&(_, ty)| self.type_of(ty));
        let params: Vec<Type> =
            [self.reference_to(method.class)].into_iter().chain(formals).collect();
        let (result, name) = (self.type_of(method.result), program.tree.text(method.name.name));
        if method.original == id {
            self.slots[id] = self.add_slot(name, method.class, &params, result);
        }
        let span = program.class_span(method.class).and(Some(method.name.span));
        let full_name = format!("{}.{name}", program.class_name(method.class));
        let function = self.declare_function(&full_name, &params, result, span);
        self.functions[id] = Some(function);
        self.implement(method.class, self.slots[method.original], function);
    }

    fn add_slot(&mut self, name: &str, class: ClassId, params: &[Type], result: Type) -> Method {
        let (owner, types) = (self.layouts[class].record, self.b.types());
        let sig = types.sig(params, result);
        types.methods.push(lectern_ir::MethodData { name: name.into(), owner, sig })
    }

    fn implement(&mut self, class: ClassId, slot: Method, function: FuncId) {
        self.b.types().records[self.layouts[class].record].methods.push((slot, function));
    }

    /// The defaults are set on the way up the chain of ancestors, and the initializers run on the
    /// way down, so that each initializer sees every default.
    pub(super) fn define_initializer(&mut self, class: ClassId) {
        let program = self.program;
        let inherited = program.classes[class].parent.and_then(|id| self.layouts[id].initializer);
        let Some(function) = self.layouts[class].initializer.filter(|&own| Some(own) != inherited)
        else {
            return;
        };
        self.begin(function, class);
        let source_type = self.source_type(Ty::SelfType);
        self.b.show_value("self", source_type, self.this);
        self.b.begin_body(None);
        let attributes =
            program.classes[class].attributes.iter().map(|&id| (id, &program.attributes[id]));
        for (id, _) in attributes.clone().filter(|(_, attribute)| attribute.ty == Ty::STRING) {
            let (place, empty) = (self.b.field(self.this, self.fields[id]), self.b.bytes(b""));
            self.b.store(place, empty);
        }
        if let Some(inherited) = inherited {
            self.b.call(inherited, &[self.this]);
        }
        for (id, attribute) in attributes {
            if let Some(init) = attribute.init {
                let value = self.expr_as(init, attribute.ty);
                let place = self.b.field(self.this, self.fields[id]);
                self.b.store(place, value);
            }
        }
        self.b.ret(None);
        self.b.end_function();
    }

    pub(super) fn new_object(&mut self, class: ClassId) -> Value {
        let object = self.b.new_record(self.layouts[class].record);
        if let Some(initializer) = self.layouts[class].initializer {
            self.b.call(initializer, &[object]);
        }
        object
    }

    fn service_result(&self, service: Service) -> Type {
        if service == Service::ClassName { STRING } else { self.reference_to(ClassId::OBJECT) }
    }

    pub(super) fn serve(&mut self, service: Service, object: Value) -> Value {
        let slot = self.services[service as usize].unwrap_or_else(|| {
            let (this, result) = (self.reference_to(ClassId::OBJECT), self.service_result(service));
            self.add_slot(service.name(), ClassId::OBJECT, &[this], result)
        });
        self.services[service as usize] = Some(slot);
        let callee = self.b.method(object, slot);
        self.b.call_value(callee, &[object])
    }

    pub(super) fn define_services(&mut self) {
        for (service, slot) in Service::ALL.into_iter().zip(self.services) {
            let Some(slot) = slot else { continue };
            for class in self.program.classes.keys().filter(|class| !class.is_value()) {
                if self.layouts[class].is_instantiated || class == ClassId::OBJECT {
                    self.define_service(service, slot, class);
                }
            }
        }
    }

    fn define_service(&mut self, service: Service, slot: Method, class: ClassId) {
        let class_name = self.program.class_name(class);
        let name = format!("{class_name}.{}", service.name());
        let (this, result) = (self.reference_to(class), self.service_result(service));
        let function =
            self.declare_function(&name, &[this], result, self.program.class_span(class));
        self.implement(class, slot, function);
        self.begin(function, class);
        let result = match service {
            Service::ClassName => self.b.bytes(class_name.as_bytes()),
            Service::Create => self.new_object(class),
            Service::Clone => {
                let clone = self.b.new_record(self.layouts[class].record);
                let (to, from) = (self.b.view(clone), self.b.view(self.this));
                self.b.copy(to, from);
                clone
            }
        };
        self.b.ret(Some(result));
        self.b.end_function();
    }
}
