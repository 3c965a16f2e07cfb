//! From surveyed bytecode to typed IR.
//!
//! A method is a function, declared when it is first mentioned. The JVM's locals are the IR's, and
//! the operand stack holds SSA values, which become block parameters where paths meet.

mod arrays;
mod calls;
mod flow;
mod frame;
mod handlers;
mod instructions;
mod locals;
mod natives;
mod start;
mod study;
mod types;

use std::collections::VecDeque;

use lectern_classfile::descriptor::Signature;
use lectern_classfile::{Name, access};
use lectern_ir::{
    Args, Builder, Cond, Failure, FuncId, Global, Method, Module, Opcode, Type, Value,
};
use lectern_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Source;
use crate::hooks::{FATAL, Hook, RUNTIME};
use crate::program::{ClassId, FieldId, MethodId, Program, lines};
use crate::survey::Survey;
use types::{BYTES, Layout};

pub(crate) fn lower(program: &mut Program, survey: &Survey, module: &mut Module) {
    module.decls.files = program.sources.files().iter().map(|file| file.name.clone()).collect();
    let mut lowerer = Lowerer {
        program,
        survey,
        b: Builder::new(module),
        layout: Layout::default(),
        functions: FxHashMap::default(),
        pending: VecDeque::new(),
        slots: FxHashMap::default(),
        selectors: FxHashMap::default(),
        statics: FxHashMap::default(),
        states: FxHashMap::default(),
        literals: None,
        here: Here::default(),
    };
    lowerer.declare_fields();
    for &method in survey.methods.keys() {
        if !lowerer.program.is_library(method.0) {
            lowerer.function(Job::Method(method));
        }
    }
    if let Some(main) = survey.main {
        lowerer.define_entry(main);
    }
    lowerer.define_pending();
    if survey.main.is_some() {
        lowerer.define_stack_failure();
        lowerer.define_pending();
    }
}

/// A function of the module.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Job {
    Method(MethodId),
    /// A method of `Object`, with a record as its receiver.
    Bridge(MethodId),
    /// Runs a class's static initializers, unless they have been started.
    Initialize(ClassId),
    /// An access to an array that may be of this type or of a subtype.
    Load(ClassId),
    Store(ClassId),
    Length(ClassId),
    /// Of an instance of this class.
    ClassName(ClassId),
    /// What depends on the class of any object or array.
    Clone,
    Copy,
}

struct Lowerer<'a, 'p> {
    program: &'a mut Program<'p>,
    survey: &'a Survey,
    b: Builder<'a>,
    layout: Layout,
    functions: FxHashMap<Job, FuncId>,
    pending: VecDeque<Job>,
    /// By index in the survey's dispatches.
    slots: FxHashMap<usize, Method>,
    /// By name, descriptor, and the package that it is confined to.
    selectors: FxHashMap<(Name, Name, Option<Name>), Method>,
    statics: FxHashMap<FieldId, Global>,
    /// How far each class's initialization has got.
    states: FxHashMap<ClassId, Global>,
    literals: Option<Global>,
    here: Here,
}

/// The function under way.
#[derive(Default)]
struct Here {
    /// None in a function that lowering makes up.
    method: Option<MethodId>,
    /// Whether it is the program's own.
    is_user: bool,
    /// As the line table gives it.
    line: Option<u16>,
    /// How a stack trace names this line, once something has asked.
    site: Option<Value>,
    stack: Vec<Value>,
    /// References that need no check for null.
    present: FxHashSet<Value>,
    aliases: Vec<frame::Alias>,
}

impl Lowerer<'_, '_> {
    fn function(&mut self, job: Job) -> FuncId {
        if let Some(&known) = self.functions.get(&job) {
            return known;
        }
        let array = |this: &Self, class, job| format!("{}.{job}", this.shown(class));
        let (name, params, result) = match job {
            Job::Method(method) | Job::Bridge(method) => {
                let (mut params, result) = self.signature(method);
                if job == Job::Bridge(method) {
                    params[0] = self.record_type(ClassId::OBJECT);
                }
                let name = &self.program.method(method).name;
                (format!("{}.{name}", self.shown(method.0)), params, result)
            }
            Job::Initialize(class) => {
                (format!("{}.<initialize>", self.shown(class)), vec![], Type::Void)
            }
            Job::Load(class) => {
                let element = self.element_type(class);
                (array(self, class, "load"), vec![BYTES, Type::Any, Type::I32], element)
            }
            Job::Store(class) => {
                let params = vec![BYTES, Type::Any, Type::I32, self.element_type(class)];
                (array(self, class, "store"), params, Type::Void)
            }
            Job::Length(class) => (array(self, class, "length"), vec![Type::Any], Type::I32),
            Job::ClassName(class) => {
                (format!("{}.<name>", self.shown(class)), vec![self.class_type(class)], BYTES)
            }
            Job::Clone => ("lectern.clone".into(), vec![Type::Any], Type::Any),
            Job::Copy => {
                let params = vec![Type::Any, Type::I32, Type::Any, Type::I32, Type::I32];
                ("lectern.copy".into(), params, Type::Bool)
            }
        };
        let id = self.b.module.declare_function(&name, &params, result);
        match job {
            Job::Method(method) => self.describe(id, method),
            Job::Initialize(_) | Job::ClassName(_) => self.make_cold(id),
            _ => {}
        }
        self.functions.insert(job, id);
        self.pending.push_back(job);
        id
    }

    /// Gives a method's function its place in the source, and hints for the optimizer.
    fn describe(&mut self, id: FuncId, method: MethodId) {
        let (program, definition) = (&*self.program, self.program.method(method));
        let first_line = self.first_line(method);
        let decl = &mut self.b.module.decls.functions[id];
        match program.classes[method.0].source {
            Some(Source::Jasmin(file)) => {
                decl.file = file as u32;
                decl.line = program.sources.files()[file].locate(definition.span).line;
            }
            Some(Source::Compiled(file)) => {
                decl.file = file as u32;
                decl.line = first_line.map_or(0, u32::from);
            }
            None if [RUNTIME, FATAL].contains(&program.name(method.0).as_str())
                || program.is_throwable(method.0)
                || self.survey.early.contains(&method) =>
            {
                return self.make_cold(id);
            }
            // Every build compiles the streams anew, which costs more than optimizing them saves.
            None if program.classes[method.0].package() != "java/lang" => {
                decl.never_inline = definition.access & access::PUBLIC != 0;
                decl.is_cold = true;
            }
            None => {}
        }
        // Inlined into the handler of uncaught exceptions, every check would need an edge to it.
        let is_thread = definition.name == "run" && definition.descriptor == "()V";
        decl.never_inline |= is_thread || Some(method) == self.survey.main;
    }

    fn first_line(&self, method: MethodId) -> Option<u16> {
        lines(&self.program.code(method)?.items).next()
    }

    fn make_cold(&mut self, id: FuncId) {
        let decl = &mut self.b.module.decls.functions[id];
        (decl.is_cold, decl.never_inline) = (true, true);
    }

    fn signature(&mut self, method: MethodId) -> (Vec<Type>, Type) {
        let class = self.program.classes[method.0].class.clone();
        let definition = &class.methods[method.1];
        let signature = Signature::parse(&definition.descriptor).expect("it has been verified");
        let mut params: Vec<Type> = vec![];
        params.extend((!definition.is_static()).then(|| self.class_type(method.0)));
        params.extend(signature.parameters().map(|each| self.descriptor_type(each)));
        (params, signature.result.map_or(Type::Void, |result| self.descriptor_type(result)))
    }

    fn define_pending(&mut self) {
        while let Some(job) = self.pending.pop_front() {
            let params = self.begin(self.functions[&job]);
            match job {
                Job::Method(method) => self.method_body(method, &params),
                Job::Bridge(method) => {
                    let result = self.call(Job::Method(method), &params);
                    self.ret(result);
                }
                Job::Initialize(class) => self.initializer_body(class),
                Job::Load(class) | Job::Store(class) | Job::Length(class) => {
                    self.access_body(job, class, &params);
                }
                Job::ClassName(class) => self.class_name_body(class, params[0]),
                Job::Clone => self.clone_body(params[0]),
                Job::Copy => self.copy_body(&params),
            }
            self.b.end_function();
            let function = self.b.module.bodies[self.functions[&job]].as_mut();
            frame::tie(function.expect("it has just ended"), &self.here.aliases);
        }
    }

    fn begin(&mut self, function: FuncId) -> Args {
        self.here = Here::default();
        self.b.begin_function(function)
    }

    /// Returns what a call gave, which may be nothing.
    fn ret(&mut self, result: Value) {
        let wanted = self.b.module.decls.signature(self.b.body().id).result;
        let result = (wanted != Type::Void).then(|| self.convert(result, wanted));
        self.b.ret(result);
    }

    fn converted_for(&mut self, function: FuncId, args: &[Value]) -> Args {
        let convert = |(index, &arg): (usize, &Value)| {
            self.convert(arg, self.b.module.decls.signature(function).params[index])
        };
        args.iter().enumerate().map(convert).collect()
    }

    fn call(&mut self, job: Job, args: &[Value]) -> Value {
        let function = self.function(job);
        let args = self.converted_for(function, args);
        self.b.call(function, &args)
    }

    fn hook(&self, hook: Hook) -> Job {
        Job::Method(self.survey.hooks[hook as usize].expect("the survey has reached it"))
    }

    /// Null in the library, whose failures are placed at the program's call.
    fn site(&mut self) -> Value {
        self.here.site.unwrap_or_else(|| {
            let site = match self.here.method.filter(|_| self.here.is_user) {
                Some(method) => self.b.bytes(self.program.site(method, self.here.line).as_bytes()),
                None => self.b.int(BYTES, 0),
            };
            *self.here.site.insert(site)
        })
    }

    /// Throws the hook's exception unless the condition holds.
    fn check(&mut self, condition: Value, hook: Hook, details: &[Value]) {
        let (function, args) = self.failure(hook, details);
        self.b.check(condition, Failure { function, args: &args });
    }

    fn failure(&mut self, hook: Hook, details: &[Value]) -> (FuncId, Args) {
        let (function, site) = (self.function(self.hook(hook)), self.site());
        (function, self.converted_for(function, &[&[site], details].concat()))
    }

    fn is_present(&self, reference: Value) -> bool {
        self.b.body()[reference].op.has(lectern_ir::Flags::ALLOCATES)
            || self.here.present.contains(&reference)
    }

    fn require_present(&mut self, reference: Value) {
        if !self.is_present(reference) {
            let exists = self.b.compare_with_zero(Cond::Ne, reference);
            self.check(exists, Hook::Null, &[]);
        }
    }

    fn truth(&mut self, condition: Value) -> Value {
        self.b.op(Opcode::Zext, Type::I32, &[condition])
    }

    /// Does `work`, which must end its block, if the condition holds.
    fn leave_if(&mut self, condition: Value, work: impl FnOnce(&mut Self)) {
        let [yes, no] = self.b.new_blocks();
        self.b.branch(condition, yes, no);
        self.b.switch_to(yes);
        work(self);
        self.b.switch_to(no);
    }

    /// One value or the other, each computed only if it is chosen. `ty` may be void.
    fn choose(
        &mut self,
        condition: Value,
        ty: Type,
        if_true: impl FnOnce(&mut Self) -> Value,
        if_false: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let meeting = self.b.meeting(ty);
        let meet = |this: &mut Self, value: Value| {
            let value = if ty == Type::Void { value } else { this.convert(value, ty) };
            this.b.go_to(meeting, value);
        };
        self.leave_if(condition, |this| {
            let value = if_true(this);
            meet(this, value);
        });
        let value = if_false(self);
        meet(self, value);
        self.b.arrive(meeting)
    }

    fn locate(&mut self, span: Span) {
        let Some(method) = self.here.method else { return };
        match self.program.classes[method.0].source {
            Some(Source::Jasmin(file)) => {
                self.b.locate(self.program.sources.files()[file].locate(span));
            }
            Some(Source::Compiled(_)) => {
                let line = self.here.line.map_or(0, u32::from);
                self.b.locate(lectern_source::Location { line, column: 0 });
            }
            None => {}
        }
    }
}
