//! How a program starts, how its classes are initialized, and what happens when it runs out of room.

use lectern_ir::analysis::CallGraph;
use lectern_ir::{Block, Cond, Edge, FuncId, Opcode, ShapeKind, Type, Value};

use super::{BYTES, Job, Lowerer};
use crate::hooks::Hook;
use crate::program::{ClassId, MethodId};

const STRING: &str = "Ljava/lang/String;";

/// The states of a class's initialization, which starts at 0.
const STARTED: i32 = 1;
const FAILED: i32 = 2;

/// Follows each string among the literals. It is no byte of modified UTF-8.
const END_OF_LITERAL: u8 = 0;

impl Lowerer<'_, '_> {
    fn begin_cold(&mut self, name: &str, params: &[Type], result: Type) -> (FuncId, Option<Value>) {
        let id = self.b.module.declare_function(name, params, result);
        self.make_cold(id);
        (id, self.begin(id).first().copied())
    }

    pub(super) fn define_entry(&mut self, main: MethodId) {
        let (entry, _) = self.begin_cold("main", &[], Type::I32);
        self.b.module.decls.entry = Some(entry);
        self.make_literals();
        for &field in &self.survey.fields {
            let definition = self.program.field(field);
            let is_static = definition.access & lectern_classfile::access::STATIC != 0;
            if let Some(constant) = definition.value.clone().filter(|_| is_static) {
                let (place, value) = (self.static_field(field), self.constant(&constant));
                self.store_in(place, value);
            }
        }
        for &initializer in &self.survey.early {
            self.call(Job::Method(initializer), &[]);
        }
        let arguments = match self.survey.hooks[Hook::Arguments as usize] {
            Some(arguments) => self.call(Job::Method(arguments), &[]),
            None => self.b.int(Type::Any, 0),
        };
        let run = |this: &mut Self| {
            if matches!(this.survey.initializers.get(&main.0), Some(Some(_))) {
                this.call(Job::Initialize(main.0), &[]);
            }
            // A debugger stops for what reaches this handler. Other handlers tell nothing of what
            // they catch, so they must not be inlined into its scope.
            let (function, is_debugged) =
                (this.function(Job::Method(main)), this.b.debug().is_some());
            this.b.module.decls.functions[function].never_inline |= is_debugged;
            this.b.open_scope_catching(is_debugged.then_some(0));
            this.call(Job::Method(main), &[arguments]);
            this.b.close_scope();
            let success = this.b.i32(0);
            this.b.ret(Some(success));
        };
        if let Some(report) = self.survey.hooks[Hook::Uncaught as usize] {
            let thrown = self.catching(run);
            let status = self.call(Job::Method(report), &[thrown]);
            self.ret(status);
        } else {
            run(self);
        }
        self.b.end_function();
        self.b.module.decls.on_heap_exhausted = Some(self.function(self.hook(Hook::Heap)));
    }

    /// Does `work`, which must end its block, and goes on in its handler with what was thrown.
    fn catching(&mut self, work: impl FnOnce(&mut Self)) -> Value {
        let handler = self.b.new_block();
        self.b.set_handler(Some(handler));
        work(self);
        self.b.set_handler(None);
        self.b.switch_to(handler);
        self.b.op(Opcode::Caught, Type::Any, &[])
    }

    fn literal_place(&mut self, index: Value) -> Value {
        let global = self.literals.unwrap_or_else(|| {
            let string = self.descriptor_shape(STRING);
            let all =
                self.b.types().shape(ShapeKind::Array(string, self.survey.literals.len() as u32));
            *self.literals.insert(self.b.module.decls.declare_global("lectern.literals", all))
        });
        let all = self.b.global(global);
        self.b.element(all, index)
    }

    pub(super) fn literal(&mut self, index: usize) -> Value {
        let index = self.b.i32(index as i32);
        let place = self.literal_place(index);
        let string = self.b.load(place);
        self.here.present.insert(string);
        string
    }

    pub(super) fn literal_or_null(&mut self, index: Value) -> Value {
        let (count, ty) =
            (self.b.i32(self.survey.literals.len() as i32), self.descriptor_type(STRING));
        let exists = self.b.compare(Cond::ULt, index, count);
        let load = |this: &mut Self| {
            let place = this.literal_place(index);
            this.b.load(place)
        };
        self.choose(exists, ty, load, |this| this.b.int(ty, 0))
    }

    /// All the strings are made at the start, from one constant, so that `ldc` is one load.
    fn make_literals(&mut self) {
        let encoded = self.survey.literals.iter().map(|literal| literal.encoded());
        let text: Vec<u8> =
            encoded.flat_map(|each| each.iter().chain(&[END_OF_LITERAL])).copied().collect();
        let (text, count) = (self.b.bytes(&text), self.b.i32(self.survey.literals.len() as i32));
        let (again, [zero, one]) = (self.b.new_block(), [0, 1].map(|value| self.b.i32(value)));
        let index = self.b.add_param(again, Type::I32);
        self.b.jump(Edge::new(again, &[zero]));
        self.b.switch_to(again);
        let has_more = self.b.compare(Cond::Lt, index, count);
        self.leave_if(has_more, |this| {
            let string = this.call(this.hook(Hook::Literal), &[text]);
            let place = this.literal_place(index);
            this.b.store(place, string);
            let next = this.b.binary(Opcode::Add, index, one);
            this.b.jump(Edge::new(again, &[next]));
        });
    }

    /// A stack overflow tells only the line where the function begins. That names a method if just
    /// one that recurses begins there.
    pub(super) fn define_stack_failure(&mut self) {
        let graph = CallGraph::new(self.b.module);
        let mut starts: Vec<(i64, MethodId)> = vec![];
        for &method in self.survey.methods.keys().filter(|id| !self.program.is_library(id.0)) {
            let function = self.functions[&Job::Method(method)];
            let line = self.b.module.decls.functions[function].line;
            starts.extend(
                (line != 0 && graph.is_recursive(function)).then_some((line.into(), method)),
            );
        }
        starts.sort_by_key(|&(line, _)| line);
        let unique = starts.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() == 1);
        let unique: Vec<(i64, MethodId)> = unique.flatten().copied().collect();

        let (id, line) = self.begin_cold("lectern.stackOverflow", &[Type::I32], Type::Void);
        self.b.module.decls.on_stack_overflow = Some(id);
        let cases: Vec<(i64, Block)> =
            unique.iter().map(|each| (each.0, self.b.new_block())).collect();
        let [unknown, known] = self.b.new_blocks();
        let (site, none) = (self.b.add_param(known, BYTES), self.b.int(BYTES, 0));
        self.b.switch(line.expect("it takes a line"), &cases, unknown);
        self.b.switch_to(unknown);
        self.b.jump(Edge::new(known, &[none]));
        for (&(_, method), &(_, block)) in unique.iter().zip(&cases) {
            let site = self.b.bytes(self.program.site(method, self.first_line(method)).as_bytes());
            self.b.switch_to(block);
            self.b.jump(Edge::new(known, &[site]));
        }
        self.b.switch_to(known);
        self.call(self.hook(Hook::Stack), &[site]);
        self.b.end_function();
    }

    fn state(&mut self, class: ClassId) -> Value {
        let name = format!("{}.<state>", self.shown(class));
        let declare = || self.b.module.decls.declare_global(&name, lectern_ir::Shape::I32);
        let global = *self.states.entry(class).or_insert_with(declare);
        self.b.global(global)
    }

    fn compare_state(&mut self, class: ClassId, cond: Cond, state: i32) -> Value {
        let (place, state) = (self.state(class), self.b.i32(state));
        let current = self.b.load(place);
        self.b.compare(cond, current, state)
    }

    fn set_state(&mut self, class: ClassId, state: i32) {
        let (place, state) = (self.state(class), self.b.i32(state));
        self.b.store(place, state);
    }

    /// Runs a class's static initializers on first use. Those of the class at work, of the main
    /// class and of their ancestors have certainly been started.
    pub(super) fn initialize(&mut self, class: ClassId) {
        let starts_it =
            |method: MethodId| self.program.ancestry(method.0).any(|each| each == class);
        let has_work = matches!(self.survey.initializers.get(&class), Some(Some(_)));
        if has_work && !self.here.method.into_iter().chain(self.survey.main).any(starts_it) {
            let is_due = self.compare_state(class, Cond::Ne, STARTED);
            self.choose(
                is_due,
                Type::Void,
                |this| this.call(Job::Initialize(class), &[]),
                |_| is_due,
            );
        }
    }

    pub(super) fn initializer_body(&mut self, class: ClassId) {
        let initializer = self.survey.initializers[&class].as_ref().expect("it has work to do");
        let is_started = self.compare_state(class, Cond::Eq, STARTED);
        self.leave_if(is_started, |this| this.b.ret(None));
        let (is_sound, name) =
            (self.compare_state(class, Cond::Ne, FAILED), self.class_name(class));
        self.check(is_sound, Hook::Uninitialized, &[name]);
        self.set_state(class, STARTED);
        let thrown = self.catching(|this| {
            let before = initializer.before.iter().map(|&other| Job::Initialize(other));
            before.chain(initializer.own.map(Job::Method)).for_each(|job| _ = this.call(job, &[]));
            this.b.ret(None);
        });
        self.set_state(class, FAILED);
        self.call(self.hook(Hook::Initializer), &[thrown]);
    }
}
