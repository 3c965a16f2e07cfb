//! From a checked program to typed IR.
//!
//! A class is a record and a method is a function that takes `self` first. A value's form follows
//! its static type: see [`values`].

mod basic;
mod case;
mod classes;
mod expressions;
mod values;

use cranelift_entity::SecondaryMap;
use lectern_ir::debug::{Meaning, SourceType};
use lectern_ir::{Args, Builder, Failure, Field, FuncId, Local, Method, Module, Type, Value};
use lectern_source::Span;

use crate::Places;
use crate::ast::VariableId;
use crate::program::{AttributeId, Body, ClassId, MethodId, Program, Ty};
use classes::{Layout, Service};

/// Adds a program that has no errors to a module that has the library's declarations.
pub fn lower(program: &Program, places: &dyn Places, module: &mut Module) {
    module.decls.files = places.file_names();
    let mut lowerer = Lowerer {
        program,
        places,
        b: Builder::new(module),
        layouts: SecondaryMap::new(),
        fields: SecondaryMap::new(),
        functions: SecondaryMap::new(),
        slots: SecondaryMap::new(),
        services: [None; Service::ALL.len()],
        locals: SecondaryMap::new(),
        uses_characters: false,
        class: ClassId::OBJECT,
        this: Value::default(),
        file: None,
    };
    lowerer.declare_classes();
    for &class in &program.preorder {
        lowerer.define_initializer(class);
        for &method in &program.classes[class].methods {
            lowerer.define_method(method);
        }
    }
    if let Some(main) = program.main {
        lowerer.define_entry(main);
    }
    lowerer.define_services();
}

struct Lowerer<'a> {
    program: &'a Program,
    places: &'a dyn Places,
    b: Builder<'a>,
    layouts: SecondaryMap<ClassId, Layout>,
    fields: SecondaryMap<AttributeId, Field>,
    /// None for a basic method that nothing overrides, which is expanded wherever it is called.
    functions: SecondaryMap<MethodId, Option<FuncId>>,
    /// What an original method and its overrides are dispatched by.
    slots: SecondaryMap<MethodId, Method>,
    services: [Option<Method>; Service::ALL.len()],
    locals: SecondaryMap<VariableId, Local>,
    uses_characters: bool,

    // The function under way.
    class: ClassId,
    this: Value,
    /// The name of its file, once a check has needed it.
    file: Option<Value>,
}

impl Lowerer<'_> {
    fn declare_function(
        &mut self,
        name: &str,
        params: &[Type],
        result: Type,
        at: Option<Span>,
    ) -> FuncId {
        let id = self.b.module.declare_function(name, params, result);
        if let Some(span) = at {
            let decl = &mut self.b.module.decls.functions[id];
            decl.file = self.places.file(span) as u32;
            decl.line = self.places.locate(span, 0).line;
        }
        id
    }

    /// Starts a function whose first parameter, if it has any, is `self`.
    fn begin(&mut self, function: FuncId, class: ClassId) -> Args {
        let params = self.b.begin_function(function);
        self.this = params.first().copied().unwrap_or_default();
        (self.class, self.file) = (class, None);

        params
    }

    fn define_method(&mut self, id: MethodId) {
        let Some(function) = self.functions[id] else { return };
        let method = &self.program.methods[id];
        let params = self.begin(function, method.class);
        let result = match &method.body {
            &Body::Basic(basic) => self.basic(basic, self.this, &params[1..]),
            Body::Source { formals, expr } => {
                let shape = self.shape_of(Ty::SelfType);
                let this = self.b.declare_local("self", shape);
                let source_type = self.source_type(Ty::SelfType);
                self.b.describe(this, source_type, true);
                let place = self.b.local(function, this);
                self.b.store(place, self.this);
                for (&formal, &param) in formals.iter().zip(&params[1..]) {
                    self.bind(formal, param);
                }
                let result = self.source_type(method.result);
                self.b.begin_body(result);
                self.expr_as(*expr, method.result)
            }
        };
        self.b.ret(Some(result));
        self.b.end_function();
    }

    /// `(new Main).main()`.
    fn define_entry(&mut self, main: MethodId) {
        let class = self.program.methods[main].class;
        let entry = self.declare_function("main", &[], Type::I32, self.program.class_span(class));
        self.begin(entry, class);
        self.b.start_program();
        // The usual routines learn only a line, which among several files would mislead.
        if self.b.module.decls.files.len() > 1 {
            self.b.make_entry("fail_cool_stack", "fail_cool_heap");
        }
        if self.uses_characters {
            self.b.call_routine("cool_make_characters", &[]);
        }
        let object = self.new_object(class);
        self.b.call(self.functions[main].expect("`main` has a body"), &[object]);
        let success = self.b.i32(0);
        self.b.ret(Some(success));
        self.b.end_function();
    }

    fn bind(&mut self, variable: VariableId, value: Value) {
        let (program, ty) = (self.program, self.program.variable_types[variable]);
        let shape = self.shape_of(ty);
        let name = program.tree.text(program.tree[variable].name.name);
        self.locals[variable] = self.b.declare_local(name, shape);
        let source_type = self.source_type(ty);
        self.b.describe(self.locals[variable], source_type, false);
        let place = self.b.local(self.b.body().id, self.locals[variable]);
        self.b.store(place, value);
    }

    fn source_type(&mut self, ty: Ty) -> Option<SourceType> {
        let meaning = if ty == Ty::OBJECT { Meaning::NumberOrBoolean } else { Meaning::Plain };
        Some(self.b.debug()?.intern(self.program.type_name(ty), meaning))
    }

    fn class_of(&self, ty: Ty) -> ClassId {
        if let Ty::Class(class) = ty { class } else { self.class }
    }

    fn locate(&mut self, span: Span) {
        self.b.locate(self.places.locate(span, self.b.line()));
    }

    /// Stops the program with a run-time error on the current line unless `condition` holds.
    fn check(&mut self, condition: Value, failure: &str, details: &[Value]) {
        let file = *self.file.get_or_insert_with(|| self.b.file_name());
        let mut args = Args::from_slice(&[file, self.b.line_number()]);
        args.extend_from_slice(details);
        self.b.check(condition, Failure { function: self.b.routine(failure), args: &args });
    }

    /// Stops the program with a run-time error that names the class of `value`.
    fn fail_for_class(&mut self, failure: &str, value: Value) {
        let (name, never) = (self.class_name(value), self.b.bool(false));
        self.check(never, failure, &[name]);
        self.b.unreachable();
    }

    /// One value or the other, each computed only if it is chosen.
    fn choose(
        &mut self,
        condition: Value,
        ty: Type,
        if_true: impl FnOnce(&mut Self) -> Value,
        if_false: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let [yes, no] = self.b.new_blocks();
        let meeting = self.b.meeting(ty);
        self.b.branch(condition, yes, no);
        self.b.switch_to(yes);
        let value = if_true(self);
        self.b.go_to(meeting, value);
        self.b.switch_to(no);
        let value = if_false(self);
        self.b.go_to(meeting, value);
        self.b.arrive(meeting)
    }
}
