//! From lowered IR to instructions with registers, for any processor.
//!
//! ```text
//! select (tree patterns) ─► liveness ─► schedule ─► colour ⇄ spill ─► assign ─► check
//! ```
//!
//! A processor is a [`Target`]: its tiles, the traits of its operations, and its [`Registers`].

mod allocate;
mod code;
mod liveness;
mod registers;
mod schedule;
mod select;
#[cfg(test)]
mod tests;
mod variables;
mod watch;

use lectern_ir::{Function, Opcode, Timings, Trace, Value};

pub use allocate::color::{ColorEvent, Coloring, Exercise, MergeTest};
pub use allocate::graph::{Graph, Interference};
pub use allocate::{Allocation, Loc, Root, Step};
pub use code::{Block, BlockData, Code, Constant, Inst, Kind, Op, Operand, Order, VReg, VRegData};
pub use registers::{ArgumentPlaces, Class, Passed, Reg, RegSet, Registers, shuffle};
pub use schedule::Task;
pub use select::tiles::{Candidate, Capture, Cover, Matcher, Pattern, Tile, audit_tiles};
pub use select::{Collections, Selector};
pub use variables::{Binding, Knowledge, Tracker, Whereabouts};
pub use watch::{Event, Line, Snapshot};

pub trait Target: Sized + 'static {
    /// An operation of the processor's own.
    type Op: Copy + std::fmt::Debug;
    /// A leaf of a pattern, or a name for a set of subpatterns such as the addressing modes.
    type Symbol: Copy + std::fmt::Debug;
    /// What a tile stands for, from which [`Target::build`] makes the instruction.
    type Action: Copy;

    /// The cycles that reading memory adds to an operation's latency.
    const READ_LATENCY: u32 = 4;

    /// The tiles whose root is this opcode, largest first.
    fn tiles(op: Opcode) -> &'static [Tile<Self>];

    /// The tiles that a symbol names, largest first; none for a leaf.
    fn subtiles(symbol: Self::Symbol) -> &'static [Tile<Self>];

    fn leaf_matches(leaf: Self::Symbol, function: &Function, value: Value) -> bool;

    /// Whether a conversion leaves the bits of a register as they are, and so needs no code.
    fn is_free_conversion(function: &Function, value: Value) -> bool;

    /// Pushes the operands of a tile that matched at `root`, and gives its operation.
    fn build(
        selector: &mut Selector<Self>,
        action: Self::Action,
        root: Value,
        captures: &[Capture<Self>],
    ) -> Self::Op;

    fn traits(op: Self::Op) -> Traits;

    /// The cycles for which an operation keeps its unit from starting another.
    fn duration(_: Self::Op) -> u32 {
        1
    }

    /// What an operation is called in a [`Snapshot`].
    fn name(op: Self::Op) -> String {
        format!("{op:?}")
    }
}

/// What the scheduler and the allocator must know of an operation.
#[derive(Clone, Copy, Debug)]
pub struct Traits {
    /// Cycles until the result is ready.
    pub latency: u8,
    pub tie: Tie,
    /// The registers that a value cannot keep across it.
    pub clobbers: RegSet,
    /// Where the result is made, and where the first operand is wanted.
    pub fixed: Option<(Reg, Reg)>,
    /// It may collect garbage, keeping all registers and updating those in its stack map.
    pub collects: bool,
}

impl Traits {
    pub const PLAIN: Traits = Traits {
        latency: 1,
        tie: Tie::None,
        clobbers: RegSet::EMPTY,
        fixed: None,
        collects: false,
    };
}

/// Two-address operations save a move when the result shares an operand's register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tie {
    None,
    /// With the first operand; the result must then keep clear of the others.
    First,
    /// With any operand.
    Any,
}

pub struct Options<'a> {
    pub registers: &'a Registers,
    pub collections: &'a Collections,
    /// The functions whose calls are rare, in ascending order.
    pub cold: &'a [lectern_ir::FuncId],
    pub schedule: bool,
    /// Runs the allocation checker, which panics if it finds a fault.
    pub verify: bool,
    pub timings: &'a Timings,
}

/// The machine layer's buffers, which one thread reuses from function to function.
pub struct Machine<T: Target> {
    pub code: Code<T>,
    pub allocation: Allocation,
    pub trace: Trace<Event>,
    selection: select::Scratch,
    liveness: liveness::Liveness,
    scheduler: schedule::Scheduler,
    allocator: allocate::Allocator,
}

impl<T: Target> Default for Machine<T> {
    fn default() -> Self {
        Machine {
            code: Code::default(),
            allocation: Allocation::default(),
            trace: Trace::default(),
            selection: Default::default(),
            liveness: Default::default(),
            scheduler: Default::default(),
            allocator: Default::default(),
        }
    }
}

impl<T: Target> Machine<T> {
    /// Leaves a lowered function's instructions in `code`, and their registers in `allocation`.
    pub fn compile(&mut self, function: &Function, options: &Options) {
        let Machine { code, allocation, trace, liveness, .. } = self;
        let Options { registers, timings, .. } = *options;
        timings.time("select", || select::run(function, options, code, &mut self.selection, trace));
        timings.time("liveness", || liveness.compute(code));
        trace.record(|| Event::Selected(Snapshot::new(code, liveness), self.selection.values()));
        if options.schedule {
            timings.time("schedule", || self.scheduler.run(code, liveness, registers, trace));
        }
        let fits = timings.time("color", || self.allocator.color(code, liveness, registers, trace));
        assert!(fits, "an instruction needs more registers than there are");
        timings.time("assign", || self.allocator.assign(code, liveness, registers, allocation));
        // The next function is unlikely to need such buffers, and emitting this one needs the room.
        if code.vregs.len() > allocate::HUGE {
            (self.selection, self.allocator) = Default::default();
        }
        if options.verify
            && let Err(fault) = allocation.check(code, registers)
        {
            panic!("the register allocation is wrong: {fault}");
        }
    }
}
