//! Register allocation in the manner of Chaitin and Briggs: build the interference graph, colour
//! it, spill what found no colour, and start again.
//!
//! Calls put no edges in the graph. A value that lives across one may still take a register that
//! the call destroys; [`assign`] then saves and restores it, as late as it can.

mod assign;
mod build;
mod check;
pub(crate) mod color;
pub(crate) mod graph;
mod slots;
mod spill;

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use lectern_ir::Trace;

use crate::liveness::{LiveSet, Liveness};
use crate::{Block, Code, Event, Kind, Reg, RegSet, Registers, Snapshot, Target, VReg};
use build::{Hint, Wishes};
use color::Coloring;
use graph::Graph;

/// A function with more virtual registers than this is compiled more sparingly.
pub(crate) const HUGE: usize = 50_000;
/// After this many rounds everything is spilled, which always works.
const MOST_ROUNDS: u32 = 12;
/// What it costs to push and pop one more callee-saved register, for each call of the function.
const PUSH_AND_POP: f32 = 2.0;

/// Where a value is at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Loc {
    Reg(Reg),
    /// A word of the frame.
    Slot(u32),
    /// Nowhere: it is this virtual register's constant.
    Const(VReg),
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// An index into [`Code::insts`].
    Inst(u32),
    /// A save or a restore.
    Transfer { to: Loc, from: Loc },
}

/// An entry of a stack map.
#[derive(Clone, Copy, Debug)]
pub struct Root {
    pub loc: Loc,
    pub kind: Kind,
}

#[derive(Default)]
pub struct Allocation {
    /// Beside [`Code::operands`], for those that are virtual registers.
    pub operands: Vec<Loc>,
    /// Beside [`Code::insts`], for those that have a result.
    pub results: Vec<Loc>,
    pub slot_count: u32,
    /// The slots that are roots all along, and so must be zeroed on entry.
    pub resident_roots: Vec<Root>,
    /// The callee-saved registers that the function must preserve.
    pub to_preserve: RegSet,
    steps: Vec<Step>,
    /// For each block, runs of `steps`: its body, the transfers that its successor needs, and its
    /// terminator.
    runs: SecondaryMap<Block, [Range<usize>; 3]>,
    /// Sorted by instruction.
    pub(crate) roots: Vec<(u32, Root)>,
}

impl Allocation {
    pub fn steps(&self, block: Block) -> impl Iterator<Item = Step> {
        self.runs[block].iter().flat_map(|run| &self.steps[run.clone()]).copied()
    }

    /// Where the frame's other live pointers are while an instruction collects, fails or raises.
    pub fn roots(&self, inst: u32) -> impl Iterator<Item = Root> {
        let rest = &self.roots[self.roots.partition_point(|&(at, _)| at < inst)..];
        rest.iter().take_while(move |&&(at, _)| at == inst).map(|&(_, root)| root)
    }
}

#[derive(Default)]
pub(crate) struct Allocator {
    graph: Graph,
    pub coloring: Coloring,
    wishes: Wishes,
    live: LiveSet,
    /// Those that have just been spilled, each with the one whose slot it shares.
    spills: Vec<(VReg, VReg)>,
    assignment: assign::Scratch,
}

impl Allocator {
    /// Changes the code until every virtual register that is not spilled has a colour. It fails
    /// if one instruction needs more registers than there are.
    pub(crate) fn color<T: Target>(
        &mut self,
        code: &mut Code<T>,
        liveness: &Liveness,
        registers: &Registers,
        trace: &mut Trace<Event>,
    ) -> bool {
        let residents = code.vregs.iter().filter(|(_, data)| data.is_resident);
        self.spills.extend(residents.map(|(vreg, _)| (vreg, vreg)));
        for round in 1.. {
            if self.spills.is_empty() {
                self.build(code, liveness, registers);
                self.spills.iter().for_each(|&(vreg, _)| code.vregs[vreg].is_resident = true);
            }
            if self.spills.is_empty() {
                let graph = &self.graph;
                trace.record(|| Event::Built(Snapshot::new(code, liveness), graph.interference()));
                self.color_graph(code, registers, trace);
                if self.spills.is_empty() {
                    break;
                }
            }
            if round == MOST_ROUNDS {
                let rest = code
                    .vregs
                    .iter()
                    .filter(|(_, data)| data.spilled_to.is_none() && !data.is_carrier);
                self.spills = rest.map(|(vreg, _)| (vreg, vreg)).collect();
            }
            for (vreg, owner) in self.spills.drain(..) {
                let data = &mut code.vregs[vreg];
                if data.is_carrier {
                    return false;
                }
                data.spilled_to = Some(owner);
                trace.record(|| Event::Spilled { vreg, rematerialized: data.constant.is_some() });
            }
            // The new registers live within one block, so liveness stays as it is.
            spill::rewrite(code);
            trace.record(|| Event::Restart);
        }
        true
    }

    fn color_graph<T: Target>(
        &mut self,
        code: &Code<T>,
        registers: &Registers,
        trace: &mut Trace<Event>,
    ) {
        let Allocator { graph, coloring, wishes, .. } = self;
        coloring.simplify(graph, |event| trace.record(|| Event::Color(event)));
        wishes.pool(coloring);
        let mut preserved = RegSet::EMPTY;
        let choose = |coloring: &Coloring, node: u32, free: RegSet| {
            let vreg = VReg::from_u32(node);
            let best =
                best_kind(wishes.cost_of_saving(vreg), free, registers.callee_saved, preserved);
            let order = &registers.allocatable[code.vregs[vreg].kind.class() as usize];
            let hinted = hinted_color(wishes, coloring, vreg, best, 1);
            let chosen = hinted.or_else(|| order.iter().copied().find(|&reg| best.contains(reg)));
            let chosen = chosen.expect("some colour is free");
            preserved |= registers.callee_saved & chosen.into();
            chosen
        };
        coloring.select(graph, choose, |event| trace.record(|| Event::Color(event)));
        for (vreg, data) in &code.vregs {
            if data.spilled_to.is_none() && coloring.color(vreg.as_u32()).is_none() {
                self.spills.push((vreg, VReg::new(coloring.leader(vreg.as_u32()) as usize)));
            }
        }
    }
}

/// Narrows the free colours to the cheapest kind: those that calls destroy, those that the function
/// preserves already, or those that it would have to preserve as well.
fn best_kind(cost_of_saving: f32, free: RegSet, callee_saved: RegSet, preserved: RegSet) -> RegSet {
    let (volatile, paid_for) = (free - callee_saved, free & preserved);
    let preference = match cost_of_saving {
        0.0 => [volatile | paid_for, free, free],
        ..=PUSH_AND_POP => [paid_for, volatile, free],
        _ => [paid_for, free & callee_saved, free],
    };
    preference.into_iter().find(|set| !set.is_empty()).unwrap_or(free)
}

/// A colour that would save a move: a partner's, or failing that one that the partner hopes for.
fn hinted_color(
    wishes: &Wishes,
    coloring: &Coloring,
    vreg: VReg,
    free: RegSet,
    depth: u32,
) -> Option<Reg> {
    const MOST_HINTS: usize = 8;
    let hints = || wishes.hints(vreg).iter().take(MOST_HINTS);
    let direct = hints().filter_map(|hint| match *hint {
        Hint::Reg(reg) => Some(reg),
        Hint::Like(partner) => coloring.color(partner.as_u32()),
    });
    direct.into_iter().find(|&reg| free.contains(reg)).or_else(|| {
        hints().find_map(|hint| match *hint {
            Hint::Like(partner) if depth > 0 => {
                hinted_color(wishes, coloring, partner, free, depth - 1)
            }
            _ => None,
        })
    })
}
