//! From colours to locations: saves and restores around calls, and stack maps.
//!
//! A value has a *home*, its slot or its constant. It is saved just before the first call that
//! would destroy it, and restored just before the first use after that, so a path with no call
//! pays nothing. Where paths meet, each is brought to one agreed [`State`].

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};

use super::color::Coloring;
use super::{Allocation, Allocator, Loc, Root, Step, slots};
use crate::code::VRegData;
use crate::liveness::{LiveSet, Liveness};
use crate::{Block, Code, Inst, Op, Operand, Order, Reg, RegSet, Registers, Target, VReg};

/// Longer loops are not searched for what they leave alone.
const LONGEST_LOOP_SEARCHED: usize = 2_000;

/// By the register that each live value was given.
#[derive(Clone, Copy, Default)]
struct State {
    /// Its home holds the value.
    saved: RegSet,
    /// Only its home does.
    stale: RegSet,
}

#[derive(Default)]
pub(super) struct Scratch {
    entries: SecondaryMap<Block, State>,
    exits: SecondaryMap<Block, State>,
    /// For each safepoint of the block under way, last first, a run of `survivors`.
    safepoints: Vec<Range<usize>>,
    survivors: Vec<VReg>,
}

struct Assigner<'a, T: Target> {
    code: &'a Code<T>,
    liveness: &'a Liveness,
    coloring: &'a Coloring,
    callee_saved: RegSet,
    scratch: &'a mut Scratch,
    out: &'a mut Allocation,
    state: State,
}

impl Allocator {
    pub(crate) fn assign<T: Target>(
        &mut self,
        code: &Code<T>,
        liveness: &Liveness,
        registers: &Registers,
        out: &mut Allocation,
    ) {
        out.steps.clear();
        out.runs.clear();
        out.roots.clear();
        out.operands.clear();
        out.operands.resize(code.operands.len(), Loc::Reg(Reg(0)));
        out.results.clear();
        out.results.resize(code.insts.len(), Loc::Reg(Reg(0)));
        let colors = code.vregs.keys().filter_map(|vreg| self.coloring.color(vreg.as_u32()));
        // An exception skips the epilogues of the frames that it leaves, so the function that
        // catches it answers for all the callee-saved registers.
        let catches = code.blocks.values().any(|block| block.handler.is_some());
        let used = colors.fold(RegSet::EMPTY, |set, reg| set | reg);
        out.to_preserve =
            if catches { registers.callee_saved } else { registers.callee_saved & used };

        let (coloring, scratch, state) = (&self.coloring, &mut self.assignment, State::default());
        let callee_saved = registers.callee_saved;
        let mut assigner = Assigner { code, liveness, coloring, callee_saved, scratch, out, state };
        for block in code.blocks.keys() {
            assigner.find_survivors(block, &mut self.live);
            assigner.block(block);
        }
        code.blocks.keys().for_each(|block| assigner.reconcile(block));
        let residents =
            code.vregs.iter().filter(|(_, data)| data.is_resident && data.kind.is_traced());
        out.resident_roots = residents
            .map(|(vreg, data)| Root { loc: Loc::Slot(vreg.as_u32()), kind: data.kind })
            .collect();
        let owner = |vreg| home_owner(code, coloring, vreg);
        slots::share(code, liveness, owner, out);
    }
}

/// Merged registers share one slot, which is named after one of them until slots are numbered.
fn home_owner<T: Target>(code: &Code<T>, coloring: &Coloring, vreg: VReg) -> VReg {
    code.vregs[vreg].spilled_to.unwrap_or_else(|| VReg::from_u32(coloring.leader(vreg.as_u32())))
}

impl<T: Target> Assigner<'_, T> {
    fn color(&self, vreg: VReg) -> Option<Reg> {
        self.coloring.color(vreg.as_u32())
    }

    fn home(&self, vreg: VReg) -> Loc {
        match self.code.vregs[vreg].constant {
            Some(_) => Loc::Const(vreg),
            None => Loc::Slot(home_owner(self.code, self.coloring, vreg).as_u32()),
        }
    }

    fn colors_of(&self, vregs: impl Iterator<Item = VReg>) -> RegSet {
        vregs.filter_map(|vreg| self.color(vreg)).fold(RegSet::EMPTY, |set, reg| set | reg)
    }

    fn is_safepoint(inst: &Inst<T::Op>) -> bool {
        matches!(inst.op, Op::Call { .. }) || Code::<T>::traits(inst).collects
    }

    /// Notes what lives across each call and allocation of a block.
    fn find_survivors(&mut self, block: Block, live: &mut LiveSet) {
        let (code, insts) = (self.code, self.code.insts_of(block));
        self.scratch.survivors.clear();
        let Some(first) = insts.iter().position(Self::is_safepoint) else { return };
        let matters = |&vreg: &VReg| {
            let data = code.vregs[vreg];
            data.spilled_to.is_none() || data.kind.is_traced() && !data.is_resident
        };
        live.reset(code.vregs.len());
        self.liveness.live_out(code, block).filter(matters).for_each(|vreg| live.insert(vreg));
        for inst in insts[first..].iter().rev() {
            inst.result.into_iter().for_each(|result| live.remove(result));
            if Self::is_safepoint(inst) {
                let Scratch { safepoints, survivors, .. } = self.scratch;
                safepoints.push(survivors.len()..survivors.len() + live.members().len());
                survivors.extend(live.members());
            }
            code.uses(inst).filter(matters).for_each(|used| live.insert(used));
        }
    }

    fn block(&mut self, block: Block) {
        let (data, start) = (&self.code.blocks[block], self.out.steps.len());
        self.state = self.entry_state(block);
        self.scratch.entries[block] = self.state;
        let for_handler = data.handler.map_or(&[][..], |handler| self.liveness.live_in(handler));
        // An exception destroys every register.
        for_handler.iter().for_each(|&vreg| self.save(vreg));
        data.insts.clone().for_each(|index| self.inst(index, for_handler));
        let end = self.out.steps.len();
        self.out.runs[block] = [start..end - 1, 0..0, end - 1..end];
        self.scratch.exits[block] = self.state;
    }

    fn entry_state(&self, block: Block) -> State {
        let live = self.colors_of(self.liveness.live_in(block).iter().copied());
        let mut state = State { saved: live, stale: live };
        for &pred in self.liveness.preds.get(block).iter().filter(|&&pred| pred < block) {
            if self.code.blocks[pred].handler != Some(block) {
                let exit = self.scratch.exits[pred];
                state = State { saved: state.saved & exit.saved, stale: state.stale & exit.stale };
            }
        }
        match self.code.blocks[block].loop_end {
            Some(last) if !live.is_empty() => self.loop_state(block, last, state),
            _ => state,
        }
    }

    /// What a loop does not change is saved once ahead of it, and what it does not use is not
    /// restored in it.
    fn loop_state(&self, header: Block, last: Block, entry: State) -> State {
        let code = self.code;
        if code.blocks[last].insts.end - code.blocks[header].insts.start > LONGEST_LOOP_SEARCHED {
            return State::default();
        }
        let (mut changed, mut used, mut calls, mut collects) =
            (RegSet::EMPTY, RegSet::EMPTY, 0.0, false);
        let mut caught = RegSet::EMPTY;
        for block in (header.index()..=last.index()).map(Block::new) {
            let handler = code.blocks[block].handler.iter();
            caught |= self
                .colors_of(handler.flat_map(|&handler| self.liveness.live_in(handler)).copied());
            for inst in code.insts_of(block) {
                if !self.is_merged_move(inst) {
                    changed |= self.colors_of(inst.result.into_iter());
                    used |= self.colors_of(code.uses(inst));
                }
                if let Op::Call { collects: this_collects } = inst.op {
                    calls += code.blocks[block].frequency;
                    collects |= this_collects;
                }
            }
        }
        let live = self.liveness.live_in(header).iter().copied();
        let caught = caught & self.colors_of(live.clone());
        let at_risk = self
            .colors_of(live.filter(|&vreg| calls > 0.0 && self.is_lost_in_call(vreg, collects)))
            - changed;
        let always_calls = calls >= code.blocks[header].frequency / 2.0;
        let stale =
            if always_calls { at_risk } else { at_risk - used } | (entry.stale - changed - used);
        State { saved: ((entry.saved | caught) - changed) | at_risk, stale }
    }

    fn is_lost_in_call(&self, vreg: VReg, collects: bool) -> bool {
        let is_volatile = self.color(vreg).is_some_and(|reg| !self.callee_saved.contains(reg));
        is_volatile || collects && self.code.vregs[vreg].kind.is_traced()
    }

    fn is_merged_move(&self, inst: &Inst<T::Op>) -> bool {
        matches!(inst.op, Op::Move)
            && (inst.result.zip(self.code.uses(inst).next()))
                .is_some_and(|(to, from)| self.home(to) == self.home(from))
    }

    fn inst(&mut self, index: usize, for_handler: &[VReg]) {
        let (code, inst) = (self.code, &self.code.insts[index]);
        for at in inst.operand_range() {
            let Some(vreg) = code.operands[at].vreg() else { continue };
            if matches!(inst.op, Op::Target(_)) && !matches!(code.operands[at], Operand::Late(_)) {
                self.restore(vreg);
            }
            self.out.operands[at] = self.location(vreg);
        }
        if Self::is_safepoint(inst) {
            self.safepoint(index);
        } else if inst.order == Order::Checks || matches!(inst.op, Op::Raise) {
            for &vreg in for_handler {
                self.add_root(index, vreg, self.home(vreg));
            }
        }
        self.out.steps.push(Step::Inst(index as u32));
        let Some(result) = inst.result else { return };
        if self.is_merged_move(inst) {
            self.out.results[index] = self.out.operands[inst.operands.start as usize];
            return;
        }
        if let Some(reg) = self.color(result) {
            self.state.stale -= reg;
            self.state.saved -= reg;
        }
        self.out.results[index] = self.location(result);
    }

    fn safepoint(&mut self, index: usize) {
        let op = self.code.insts[index].op;
        for at in self.scratch.safepoints.pop().expect("each safepoint was noted") {
            let vreg = self.scratch.survivors[at];
            if let Op::Call { collects } = op
                && self.is_lost_in_call(vreg, collects)
            {
                self.save(vreg);
                self.state.stale |= self.colors_of([vreg].into_iter());
            }
            if matches!(op, Op::Call { collects: false }) {
                continue;
            }
            let location = self.location(vreg);
            self.add_root(index, vreg, location);
            if matches!(location, Loc::Reg(reg) if self.state.saved.contains(reg)) {
                self.add_root(index, vreg, self.home(vreg));
            }
        }
    }

    fn add_root(&mut self, index: usize, vreg: VReg, loc: Loc) {
        let VRegData { kind, is_resident, .. } = self.code.vregs[vreg];
        if kind.is_traced() && !is_resident {
            self.out.roots.push((index as u32, Root { loc, kind }));
        }
    }

    /// The register if that holds the value, and otherwise the home.
    fn location(&self, vreg: VReg) -> Loc {
        let reg = self.color(vreg).filter(|&reg| !self.state.stale.contains(reg));
        reg.map_or_else(|| self.home(vreg), Loc::Reg)
    }

    fn save(&mut self, vreg: VReg) {
        let Some(reg) = self.color(vreg).filter(|&reg| !self.state.saved.contains(reg)) else {
            return;
        };
        self.state.saved |= reg;
        if let to @ Loc::Slot(_) = self.home(vreg) {
            self.out.steps.push(Step::Transfer { to, from: Loc::Reg(reg) });
        }
    }

    fn restore(&mut self, vreg: VReg) {
        let Some(reg) = self.color(vreg).filter(|&reg| self.state.stale.contains(reg)) else {
            return;
        };
        self.state.stale -= reg;
        self.out.steps.push(Step::Transfer { to: Loc::Reg(reg), from: self.home(vreg) });
    }

    /// Brings the end of a block to the state that its one target expects. A block with several
    /// targets has handed each its own state.
    fn reconcile(&mut self, block: Block) {
        let [target] = self.code.blocks[block].targets[..] else { return };
        let (wanted, start) = (self.scratch.entries[target], self.out.steps.len());
        self.state = self.scratch.exits[block];
        if (wanted.saved - self.state.saved).is_empty()
            && (self.state.stale - wanted.stale).is_empty()
        {
            return;
        }
        for &vreg in self.liveness.live_in(target) {
            let Some(reg) = self.color(vreg) else { continue };
            if wanted.saved.contains(reg) {
                self.save(vreg);
            }
            if !wanted.stale.contains(reg) {
                self.restore(vreg);
            }
        }
        self.out.runs[block][1] = start..self.out.steps.len();
    }
}
