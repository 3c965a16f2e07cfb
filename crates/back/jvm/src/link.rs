//! Gathers the methods that a program needs, starting from its own functions and the JVM's `main`.

use std::collections::BTreeMap;
use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use lectern_classfile::access::{ABSTRACT, PUBLIC};
use lectern_classfile::{Kind, Member, Method, Opcode};
use lectern_ir::analysis::CallGraph;
use lectern_ir::{Bytes, FuncId, Global, Origin, Record};
use lectern_typed::Target;
use rustc_hash::FxHashSet;

use crate::aggregates::Helper;
use crate::calls::Entry;
use crate::literals::push_string;
use crate::routine::{Callee, INT, Routine, member};
use crate::support::{self, Support};
use crate::{Built, Error, MAIN, Program, Style};

/// How deep a program can recurse, with a margin.
const DEPTH: u64 = 1_600_000;
/// The stack for all that does not recurse.
const BASE_STACK: u64 = 16 << 20;
const LARGEST_STACK: u64 = 2 << 30;
/// What HotSpot's interpreter adds to a frame's locals and operands. Compiled frames are smaller.
const FRAME_OVERHEAD: u64 = 96;

/// The size from which a global may be what fills the heap.
const LARGE_GLOBAL: u64 = 64 << 10;

/// Something that is generated only if some code mentions it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Need {
    Call(Target, Entry),
    Resume(Option<Kind>),
    Helper(Helper),
    Support(Support),
    /// The object of a global that has one.
    Global(Global),
    Bytes(Bytes),
}

pub(crate) fn bytes_field(bytes: Bytes) -> Arc<Member> {
    member(MAIN, &format!("rt$text{}", bytes.as_u32()), "[B")
}

#[derive(Default)]
pub(crate) struct Linked {
    /// Those of `Main`. The program's own come first, in the order of its source.
    pub methods: Vec<Method>,
    pub virtuals: SecondaryMap<Record, Vec<Method>>,
}

pub(crate) struct Linker<'a> {
    program: &'a Program<'a>,
    bodies: BTreeMap<FuncId, Built>,
    linked: Linked,
    /// What has been asked for, of which the first `done` have been made.
    needs: Vec<Need>,
    done: usize,
    seen: FxHashSet<Need>,
    initializer: Routine,
}

impl<'a> Linker<'a> {
    pub(crate) fn link(
        program: &'a Program,
        bodies: BTreeMap<FuncId, Built>,
        graph: &CallGraph,
    ) -> Result<Linked, Error> {
        let mut linker = Linker {
            program,
            bodies,
            linked: Linked::default(),
            needs: vec![],
            done: 0,
            seen: FxHashSet::default(),
            initializer: Routine::new(&Callee::new("<clinit>", vec![], None)),
        };
        let decls = program.decls;
        let recursive: Vec<FuncId> =
            linker.bodies.keys().copied().filter(|&id| graph.is_recursive(id)).collect();
        let frames = recursive.iter().map(|&id| linker.frame_bytes(id, graph));
        let stack_bytes = (BASE_STACK + DEPTH * frames.max().unwrap_or(0)).min(LARGEST_STACK);

        let is_own = |&id: &FuncId| {
            decls.functions[id].origin == Origin::Program && !program.guards.contains(&id)
        };
        let own: Vec<FuncId> = linker.bodies.keys().copied().filter(is_own).collect();
        linker.ask(
            own.iter().map(|&id| Need::Call(Target::Function(id), program.calls.body_entry(id))),
        );
        linker.make_all()?;
        linker.add(support::write_main(stack_bytes as i64));
        linker.add(support::write_run(|code| start(code, program)));
        linker.add(support::write_stream_method());
        linker.add(write_function_line(program, &recursive));
        for (event, handler, plain) in [
            ("stack_overflow", decls.on_stack_overflow, "stack overflow"),
            ("heap_exhausted", decls.on_heap_exhausted, "out of memory"),
        ] {
            linker.add(write_handler(program, event, handler, plain));
        }
        linker.make_all()?;
        if !linker.initializer.ops.is_empty() {
            linker.initializer.ret();
            linker.add(linker.initializer.clone());
        }
        Ok(linker.linked)
    }

    /// The most stack that one level of recursion through this function is expected to take.
    fn frame_bytes(&self, id: FuncId, graph: &CallGraph) -> u64 {
        let codes = self.bodies[&id].methods.iter().filter_map(|method| method.code.as_ref());
        let slots = codes.map(|code| u64::from(code.max_locals) + u64::from(code.max_stack));
        let frame = FRAME_OVERHEAD + 8 * slots.max().unwrap_or(0);
        // The methods that split, dispatch and bounce lie on the stack too.
        let is_split = self.bodies[&id].methods.len() > 1;
        let bounces = self.program.calls.bounces(Target::Function(id));
        let helpers = 2 * u64::from(is_split) + u64::from(graph.calls_values(id));
        frame * (1 + u64::from(bounces)) + FRAME_OVERHEAD * helpers
    }

    fn ask(&mut self, needs: impl IntoIterator<Item = Need>) {
        self.needs.extend(needs.into_iter().filter(|&need| self.seen.insert(need)));
    }

    fn add(&mut self, routine: Routine) {
        self.add_built(self.program.build(routine));
    }

    fn add_built(&mut self, built: Built) {
        self.ask(built.needs);
        self.linked.methods.extend(built.methods);
    }

    fn make_all(&mut self) -> Result<(), Error> {
        while let Some(&need) = self.needs.get(self.done) {
            self.done += 1;
            self.make(need)?;
            let needs = std::mem::take(&mut self.initializer.needs);
            self.ask(needs);
        }
        Ok(())
    }

    fn make(&mut self, need: Need) -> Result<(), Error> {
        let Program { calls, data, decls, .. } = self.program;
        match need {
            Need::Call(Target::Function(id), entry) if entry == calls.body_entry(id) => {
                if let Some(built) = self.bodies.remove(&id) {
                    self.add_built(built);
                } else {
                    let Member { name, descriptor, .. } = &*calls.function(id).member;
                    let primitive = Support::named(&format!("{name}{descriptor}"));
                    let missing = || Error::NoPrimitive(decls.functions[id].name.clone());
                    self.ask([Need::Support(primitive.ok_or_else(missing)?)]);
                }
            }
            Need::Support(support) => self.add(support.write()),
            Need::Call(Target::Function(id), _) => self.add(calls.write_trampoline(id)),
            Need::Call(Target::Value(sig), entry) => self.add(calls.write_dispatch(sig, entry)),
            Need::Call(Target::Method(method), entry) => self.make_virtual(method, entry),
            Need::Resume(kind) => self.add(calls.write_resume(kind)),
            Need::Helper(helper) => self.add(data.write_helper(helper)),
            Need::Global(global) => self.make_global(global),
            Need::Bytes(bytes) => {
                push_string(&mut self.initializer, &decls.bytes[bytes]);
                self.initializer.invoke("rt$bytes(Ljava/lang/String;)[B");
                self.initializer.access(Opcode::Putstatic, &bytes_field(bytes));
                self.initializer.boundary();
            }
        }
        Ok(())
    }

    fn make_global(&mut self, global: Global) {
        let (Program { data, decls, .. }, code) = (self.program, &mut self.initializer);
        let (field, content) = &data.globals[global];
        let start = code.here();
        data.allocate(code, *content);
        code.access(Opcode::Putstatic, field);
        // The program has not begun, so its own function for this cannot run yet.
        if decls.types.size_of(decls.globals[global].shape) >= LARGE_GLOBAL {
            let allocated = code.catch(start, "java/lang/OutOfMemoryError");
            code.op(Opcode::Pop);
            code.die("there is not enough memory for the program's globals");
            code.place(allocated);
        }
        code.boundary();
    }

    fn make_virtual(&mut self, method: lectern_ir::Method, entry: Entry) {
        let (calls, owner) = (&self.program.calls, self.program.data.types.methods[method].owner);
        let implementations = &self.program.survey.implementations[method];
        if implementations.iter().all(|&(record, _)| record != owner) {
            let Member { name, descriptor, .. } =
                &*calls.callee(Target::Method(method), entry).member;
            self.linked.virtuals[owner].push(Method::new(
                PUBLIC | ABSTRACT,
                name,
                descriptor,
                None,
            ));
        }
        for &(record, function) in implementations {
            let routine = calls.write_override(method, entry, function);
            let built = self.program.build_in(&self.program.data.classes[record], routine);
            self.ask(built.needs);
            self.linked.virtuals[record].extend(built.methods);
        }
    }
}

/// Runs the program and pushes its exit status.
fn start(code: &mut Routine, program: &Program) {
    if program.options.style == Style::Model {
        code.invoke("rt$buffer_system_out()V");
    }
    if program.survey.has_handlers {
        code.invoke("rt$prepare_traces()V");
    }
    match program.decls.entry {
        Some(entry) => code.call(program.calls.function(entry)),
        None => code.int(0),
    }
}

/// From the hash code of a recursive function's method to the function's line; otherwise 0.
fn write_function_line(program: &Program, recursive: &[FuncId]) -> Routine {
    let mut code = Routine::new(&Callee::new("rt$function_line", vec![INT], Some(INT)));
    let arm = |&id: &FuncId| {
        let callee = program.calls.callee(Target::Function(id), program.calls.body_entry(id));
        let mix = |hash: i32, byte: u8| hash.wrapping_mul(31).wrapping_add(byte.into());
        (callee.member.name.bytes().fold(0, mix).into(), program.decls.functions[id].line)
    };
    let arms: BTreeMap<i64, u32> =
        recursive.iter().map(arm).filter(|&(_, line)| line > 0).collect();
    code.select(code.params()[0], arms, |code, line| code.return_int(line as i32));
    code.return_int(0);
    code
}

/// Calls the program's function for an event, or else ends with the `plain` message.
fn write_handler(program: &Program, event: &str, handler: Option<FuncId>, plain: &str) -> Routine {
    let mut code = Routine::new(&Callee::new(&format!("rt$on_{event}"), vec![INT], None));
    if let Some(handler) = handler {
        code.load_all(&code.params());
        code.call(program.calls.function(handler));
    } else {
        code.die(plain);
    }
    code.ret();
    code
}
