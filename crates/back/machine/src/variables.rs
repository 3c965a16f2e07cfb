//! Where the source's variables are in allocated code, for a debugger.
//!
//! Like the allocation checker, this runs the code symbolically to a fixed point, keeping facts of
//! the form "this location holds that". A `bind` gives a variable the locations of a virtual
//! register, a move copies facts, and whatever may change a location destroys them. So a variable
//! is either found with its right value or not found at all, whatever the allocator did.

use std::collections::BTreeSet;

use cranelift_entity::{EntityRef, SecondaryMap};
use lectern_ir::Local;
use lectern_ir::debug::Mark;

use crate::{
    Allocation, Block, Code, Constant, Loc, Op, Order, RegSet, Registers, Step, Target, VReg,
};

/// Past this the oldest facts are forgotten, which keeps the work linear.
const MOST_FACTS: usize = 200;

/// What an [`Op::Bind`] says.
#[derive(Clone, Copy, Debug)]
pub enum Binding {
    Mark(Mark),
    /// The variable exists from here on. Unless it lives in memory, its value is unknown.
    Lost(Local),
    Constant(Local, Constant),
    Register(Local, VReg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whereabouts {
    At(Loc),
    Constant(Constant),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Register(VReg),
    Variable(Local),
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Fact {
    at: Whereabouts,
    owner: Owner,
    /// Whether a collection would leave it behind.
    is_traced: bool,
}

/// What is known at one point.
#[derive(Clone, Default)]
pub struct Knowledge {
    facts: Vec<Fact>,
    /// A bit for each local that has been bound on every way here.
    pub declared: Vec<u64>,
}

impl Knowledge {
    /// A variable may be in several places; the oldest comes first.
    pub fn variables(&self) -> impl Iterator<Item = (Local, Whereabouts)> {
        self.facts.iter().filter_map(|fact| match fact.owner {
            Owner::Variable(local) => Some((local, fact.at)),
            Owner::Register(_) => None,
        })
    }

    fn forget_registers(&mut self, lost: RegSet) {
        self.facts
            .retain(|f| !matches!(f.at, Whereabouts::At(Loc::Reg(reg)) if lost.contains(reg)));
    }

    fn overwrite(&mut self, loc: Loc) {
        self.facts.retain(|fact| fact.at != Whereabouts::At(loc));
    }

    /// Adds what `change` makes of each fact.
    fn derive(&mut self, change: impl Fn(Fact) -> Option<Fact>) {
        for index in 0..self.facts.len() {
            self.facts.extend(change(self.facts[index]));
        }
    }

    fn copy(&mut self, to: Loc, from: Loc) {
        if to != from {
            self.overwrite(to);
            let (from, at) = (Whereabouts::At(from), Whereabouts::At(to));
            self.derive(|fact| (fact.at == from).then_some(Fact { at, ..fact }));
        }
    }

    /// Keeps what `other` knows too, and tells whether that lost anything.
    fn meet(&mut self, other: &Knowledge) -> bool {
        let before = self.facts.len();
        self.facts.retain(|fact| other.facts.contains(fact));
        let mut changed = self.facts.len() < before;
        for (word, &other) in self.declared.iter_mut().zip(&other.declared) {
            changed |= std::mem::replace(word, *word & other) & !other != 0;
        }
        changed
    }
}

pub struct Tracker<'a, T: Target> {
    code: &'a Code<T>,
    allocation: &'a Allocation,
    callee_saved: RegSet,
    /// Whether any variable is in a register; none is without optimization.
    follows_registers: bool,
    entries: SecondaryMap<Block, Option<Knowledge>>,
}

impl<'a, T: Target> Tracker<'a, T> {
    pub fn new(
        code: &'a Code<T>,
        allocation: &'a Allocation,
        registers: &Registers,
        locals: usize,
    ) -> Self {
        let mut tracker = Tracker {
            code,
            allocation,
            callee_saved: registers.callee_saved,
            follows_registers: code.bindings.iter().any(|it| matches!(it, Binding::Register(..))),
            entries: SecondaryMap::new(),
        };
        let mut pending = BTreeSet::from([Block::new(0)]);
        let nothing = Knowledge { facts: vec![], declared: vec![0; locals.div_ceil(64)] };
        tracker.entries[Block::new(0)] = Some(nothing);
        while let Some(block) = pending.pop_first() {
            let mut known = tracker.on_entry(block);
            for step in allocation.steps(block) {
                tracker.begin(&mut known, step);
                if let Some(handler) =
                    code.blocks[block].handler.filter(|_| tracker.may_raise(step))
                {
                    let mut unwound = tracker.out_of_line(&known);
                    unwound.forget_registers(RegSet(!0));
                    pending.extend(tracker.flow(handler, &unwound));
                }
                tracker.finish(&mut known, step);
            }
            for &target in &code.blocks[block].targets {
                pending.extend(tracker.flow(target, &known));
            }
        }
        tracker
    }

    /// Gives the target if it must be visited again.
    fn flow(&mut self, target: Block, known: &Knowledge) -> Option<Block> {
        match &mut self.entries[target] {
            Some(entry) => entry.meet(known).then_some(target),
            first => {
                *first = Some(known.clone());
                Some(target)
            }
        }
    }

    fn may_raise(&self, step: Step) -> bool {
        let Step::Inst(index) = step else { return false };
        let inst = &self.code.insts[index as usize];
        matches!(inst.op, Op::Call { .. } | Op::Raise)
            || inst.order == Order::Checks
            || Code::<T>::traits(inst).collects
    }

    pub fn on_entry(&self, block: Block) -> Knowledge {
        self.entries[block].clone().unwrap_or_default()
    }

    /// What holds in a step's rare path, which may make any call.
    pub fn out_of_line(&self, during: &Knowledge) -> Knowledge {
        let mut known = during.clone();
        known.forget_registers(RegSet(!0) - self.callee_saved);
        known.facts.retain(|fact| !fact.is_traced);
        known
    }

    /// Where a move or a transfer copies to and from.
    fn as_copy(&self, step: Step) -> Option<(Loc, Loc)> {
        match step {
            Step::Transfer { to, from } => Some((to, from)),
            Step::Inst(index) => {
                let (inst, out) = (&self.code.insts[index as usize], self.allocation);
                let is_copy = matches!(inst.op, Op::Move) && self.code.uses(inst).next().is_some();
                is_copy.then(|| {
                    (out.results[index as usize], out.operands[inst.operands.start as usize])
                })
            }
        }
    }

    /// Leaves what holds all through a step.
    pub fn begin(&self, known: &mut Knowledge, step: Step) {
        if let Some((to, from)) = self.as_copy(step) {
            return if to != from {
                known.overwrite(to)
            };
        }
        let Step::Inst(index) = step else { return };
        let inst = &self.code.insts[index as usize];
        let traits = Code::<T>::traits(inst);
        known.forget_registers(match inst.op {
            Op::Call { .. } | Op::Raise => RegSet(!0) - self.callee_saved,
            Op::Return | Op::TailCall => RegSet(!0),
            _ => traits.clobbers,
        });
        if traits.collects || matches!(inst.op, Op::Call { collects: true }) {
            let roots = || {
                self.allocation.roots(index).chain(self.allocation.resident_roots.iter().copied())
            };
            let is_updated = |fact: &Fact| roots().any(|root| fact.at == Whereabouts::At(root.loc));
            known.facts.retain(|fact| !fact.is_traced || is_updated(fact));
        }
        if inst.result.is_some() {
            known.overwrite(self.allocation.results[index as usize]);
        }
    }

    /// Goes on from [`Tracker::begin`] to what holds after the step.
    pub fn finish(&self, known: &mut Knowledge, step: Step) {
        if let Some((to, from)) = self.as_copy(step) {
            known.copy(to, from);
        }
        if let Step::Inst(index) = step {
            let inst = &self.code.insts[index as usize];
            if let Op::Bind(binding) = inst.op {
                bind(known, self.code.bindings[binding as usize]);
            } else if let Some(vreg) = inst.result.filter(|_| self.follows_registers) {
                let (at, owner) = (
                    Whereabouts::At(self.allocation.results[index as usize]),
                    Owner::Register(vreg),
                );
                // The other copies of what is moved are the result's too.
                let source =
                    self.as_copy(step).and(self.code.uses(inst).next()).map(Owner::Register);
                let is_traced = self.code.vregs[vreg].kind.is_traced();
                known.facts.retain(|fact| fact.owner != owner);
                known.derive(|fact| {
                    (Some(fact.owner) == source && fact.at != at).then_some(Fact {
                        owner,
                        is_traced,
                        ..fact
                    })
                });
                known.facts.push(Fact { at, owner, is_traced });
            }
        }
        known.facts.drain(..known.facts.len().saturating_sub(MOST_FACTS));
    }
}

fn bind(known: &mut Knowledge, binding: Binding) {
    let local = match binding {
        Binding::Mark(_) => return,
        Binding::Lost(local) | Binding::Constant(local, _) | Binding::Register(local, _) => local,
    };
    let owner = Owner::Variable(local);
    if let Some(word) = known.declared.get_mut(local.index() / 64) {
        *word |= 1 << (local.index() % 64);
    }
    known.facts.retain(|fact| fact.owner != owner);
    match binding {
        Binding::Constant(_, constant) => {
            known.facts.push(Fact { at: Whereabouts::Constant(constant), owner, is_traced: false })
        }
        Binding::Register(_, vreg) => known
            .derive(|fact| (fact.owner == Owner::Register(vreg)).then_some(Fact { owner, ..fact })),
        _ => {}
    }
}
