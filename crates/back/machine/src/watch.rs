//! What the passes tell those who watch them, and the way in for code that was not selected here,
//! such as an exercise on paper.

use std::ops::Range;

use cranelift_entity::PrimaryMap;
use lectern_ir::{Pos, Value};

use crate::liveness::Liveness;
use crate::{
    Block, BlockData, Candidate, Code, ColorEvent, Exercise, Interference, Machine, Op, Operand,
    Order, Registers, Target, Task, VReg, VRegData,
};

/// The decisions of the passes, in the order of these variants; those from `Built` on repeat.
#[derive(Clone, Debug)]
pub enum Event {
    /// The first candidate that matches was taken. Tiles come last first, and `following`
    /// instructions stand after this one's.
    Tiled {
        value: Value,
        candidates: Vec<Candidate>,
        following: usize,
    },
    /// With the values that the virtual registers hold.
    Selected(Snapshot, Vec<(VReg, Value)>),
    /// The instructions of `Selected` from `start` on are to be put in order, one for each task.
    Region {
        start: usize,
        tasks: Vec<Task>,
    },
    /// Tasks are named by their place in the region. `ready` are those that waited for no other,
    /// each with the cycle in which its operands arrive.
    Scheduled {
        cycle: u32,
        task: usize,
        ready: Vec<(usize, u32)>,
        is_short_of_registers: bool,
    },
    Built(Snapshot, Interference),
    /// Nodes are virtual registers.
    Color(ColorEvent),
    Spilled {
        vreg: VReg,
        rematerialized: bool,
    },
    Restart,
}

/// The code at one moment, with no target in its type.
#[derive(Clone, Debug)]
pub struct Snapshot {
    /// Each with what is live at its end.
    pub blocks: PrimaryMap<Block, (BlockData, Vec<VReg>)>,
    pub lines: Vec<Line>,
    pub vregs: PrimaryMap<VReg, VRegData>,
}

#[derive(Clone, Debug)]
pub struct Line {
    /// Stays the same from one snapshot to the next.
    pub identity: Range<u32>,
    pub name: String,
    pub order: Order,
    pub result: Option<VReg>,
    pub operands: Vec<Operand>,
    /// The operands that are still needed when the result is written.
    pub outliving: Vec<VReg>,
    pub pos: Pos,
}

impl Line {
    pub const MOVE: &str = "move";

    pub fn uses(&self) -> impl Iterator<Item = VReg> {
        self.operands.iter().filter_map(|operand| operand.vreg())
    }
}

impl Snapshot {
    pub(crate) fn new<T: Target>(code: &Code<T>, liveness: &Liveness) -> Snapshot {
        let name = |op| match op {
            Op::Target(op) => T::name(op),
            Op::Move => Line::MOVE.into(),
            Op::Call { .. } => "call".into(),
            Op::Bind(_) => "bind".into(),
            Op::TailCall => "tail_call".into(),
            _ => format!("{op:?}").to_lowercase(),
        };
        let lines = code.insts.iter().map(|inst| Line {
            identity: inst.operands.clone(),
            name: name(inst.op),
            order: inst.order,
            result: inst.result,
            operands: code.operands_of(inst).to_vec(),
            outliving: code.outliving(inst, Code::<T>::traits(inst).tie).collect(),
            pos: inst.pos,
        });
        let blocks = (code.blocks.iter())
            .map(|(block, data)| (data.clone(), liveness.live_out(code, block).collect()));
        Snapshot { blocks: blocks.collect(), lines: lines.collect(), vregs: code.vregs.clone() }
    }
}

impl<T: Target> Machine<T> {
    /// What `code` reads before it writes it.
    pub fn live_on_entry(&mut self) -> Vec<VReg> {
        self.liveness.compute(&mut self.code);
        self.liveness.live_in(Block::default()).to_vec()
    }

    /// Schedules one block of `code`, of 64 instructions at most, for so many units.
    pub fn schedule_block(&mut self, block: Block, registers: &Registers, units: usize) {
        let Machine { code, liveness, trace, scheduler, .. } = self;
        liveness.compute(code);
        trace.record(|| Event::Selected(Snapshot::new(code, liveness), vec![]));
        scheduler.start_block(code, liveness, block);
        scheduler.schedule(code, code.blocks[block].insts.clone(), registers, units, trace);
    }

    /// Colours and spills `code`. It fails if one instruction needs more registers than there are.
    pub fn color(&mut self, registers: &Registers, exercise: Exercise) -> bool {
        self.liveness.compute(&mut self.code);
        self.allocator.coloring.exercise = exercise;
        self.allocator.color(&mut self.code, &self.liveness, registers, &mut self.trace)
    }
}
