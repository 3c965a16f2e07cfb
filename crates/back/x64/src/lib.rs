//! The x86-64 target: from lowered IR to a static Linux executable, with no assembler or linker.
//!
//! ```text
//! tiles ─► (the machine layer) ─► emit ─► asm: encode, relax ─► link: tables, ELF
//! ```

mod asm;
mod debug;
mod emit;
mod link;
mod operations;
mod registers;
mod tiles;
mod watch;

use lectern_ir::analysis::CallGraph;
use lectern_ir::{Decls, FuncId, Function, Module, Objects, Opcode, Timings, Trace, parallel};
use lectern_machine::{Collections, Machine};
use lectern_source::Sources;

use asm::{Assembled, Assembler};
use emit::{Emitter, Frame};
use tiles::X64;
pub use watch::{AsmLine, Watched, candidates, watch};

/// The processors that the code must run on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cpu {
    Baseline,
    /// With AVX2 and BMI2.
    V3,
}

impl Cpu {
    pub fn of_host() -> Cpu {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") {
            return Cpu::V3;
        }
        Cpu::Baseline
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub cpu: Cpu,
    /// Narrows each class of registers to this many. No instruction needs more than four.
    pub registers: Option<usize>,
    /// Schedules instructions and aligns loops.
    pub optimize: bool,
    /// Checks each register allocation.
    pub verify: bool,
    /// Writes DWARF.
    pub debug: bool,
    pub gc_stress: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("this lectern was built without the x86-64 run-time image; use `-t c` or `-t jvm`")]
    NoImage,
    #[error("the program has no entry")]
    NoEntry,
    #[error("the program's code and globals need more than the 2 GiB that an executable can hold")]
    TooLarge,
}

/// A lowered module, whose bodies it uses up, as the bytes of an ELF file.
pub fn executable(
    module: &mut Module,
    options: &Options,
    timings: &Timings,
) -> Result<Vec<u8>, Error> {
    let program = Program::new(module, options);
    let functions = program.emit(module, timings, |worker, function, frame, decls| {
        let Worker { machine, emitter, assembler, .. } = worker;
        let (code, description) = timings.time("encode", || {
            if !options.debug {
                return (assembler.run(&emitter.items), None);
            }
            let (code, description) = debug::assemble(
                function,
                machine,
                (emitter, &frame),
                assembler,
                (decls, &program.registers),
            );
            (code, Some(description))
        });
        if !options.debug {
            // The code takes the instructions' room. Backtraces need only the scopes.
            (function.values, function.blocks) = Default::default();
        }
        Compiled { id: function.id, code, frame, description }
    });
    timings.time("link", || link::run(module, &program, &functions))
}

/// The program's own functions in AT&T syntax, with source lines as comments.
pub fn assembly(
    module: &mut Module,
    options: &Options,
    timings: &Timings,
    sources: &Sources,
) -> String {
    let listings = Program { has_line_comments: true, ..Program::new(module, options) }.emit(
        module,
        timings,
        |worker, function, _, decls| {
            let is_own = decls.functions[function.id].origin == lectern_ir::Origin::Program;
            is_own.then(|| asm::listing(function.id, &worker.emitter.items, decls, sources))
        },
    );
    listings.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

/// What the code of each function depends on in the rest of the program.
struct Program {
    options: Options,
    calls: CallGraph,
    collections: Collections,
    objects: Objects,
    registers: lectern_machine::Registers,
    /// Whether anything raises, so that any call may have to be unwound.
    raises: bool,
    has_line_comments: bool,
    is_watched: bool,
}

struct Compiled {
    id: FuncId,
    code: Assembled,
    frame: Frame,
    description: Option<debug::Description>,
}

#[derive(Default)]
struct Worker {
    machine: Machine<X64>,
    emitter: Emitter,
    assembler: Assembler,
}

impl Program {
    fn new(module: &Module, options: &Options) -> Program {
        let calls = CallGraph::new(module);
        let collections = Collections::new(module, &calls);
        let registers = registers::file(options.registers, collections.are_possible);
        let raises = module.bodies.keys().any(|id| calls.contains(id, Opcode::Raise));
        let objects = Objects::new(&module.decls.types);
        Program {
            options: *options,
            has_line_comments: false,
            calls,
            collections,
            objects,
            registers,
            raises,
            is_watched: false,
        }
    }

    /// Turns each function into [`asm::Item`]s, and hands them to `finish`.
    fn emit<R: Send>(
        &self,
        module: &mut Module,
        timings: &Timings,
        finish: impl Fn(&mut Worker, &mut Function, Frame, &Decls) -> R + Sync,
    ) -> Vec<R> {
        let Program { options, registers, collections, .. } = self;
        let (schedule, verify) = (options.optimize && !options.debug, options.verify);
        let functions = module.decls.functions.iter();
        let cold = &Vec::from_iter(functions.filter(|(_, decl)| decl.is_cold).map(|(id, _)| id));
        let options =
            lectern_machine::Options { registers, collections, cold, schedule, verify, timings };
        parallel::map_functions(module, |worker: &mut Worker, function, decls| {
            worker.machine.trace = Trace::new(self.is_watched);
            worker.emitter.marks = Trace::new(self.is_watched);
            worker.machine.compile(function, &options);
            let frame =
                timings.time("emit", || worker.emitter.run(function, &worker.machine, decls, self));
            finish(worker, function, frame, decls)
        })
    }
}
