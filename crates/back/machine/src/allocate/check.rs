//! An independent check of an allocation, after the one in Fallin's regalloc2.
//!
//! It runs the allocated code symbolically, to a fixed point, keeping the set of facts "this
//! location holds this virtual register". Every operand must be backed by a fact. A collection keeps
//! only the pointers that its stack map lists, and all that the map lists must be pointers. It
//! knows nothing of liveness, colours or saving.

use std::collections::BTreeSet;

use cranelift_entity::{EntityRef, SecondaryMap};

use super::{Allocation, Loc, Step};
use crate::{Block, Code, Op, Operand, Order, RegSet, Registers, Target, VReg};

/// In order, and each once. Most instructions go through them all, which a tree makes slow.
type Facts = Vec<(Loc, VReg)>;

struct Checker<'a, T: Target> {
    code: &'a Code<T>,
    allocation: &'a Allocation,
    registers: &'a Registers,
    entries: SecondaryMap<Block, Option<Facts>>,
    pending: BTreeSet<Block>,
}

impl Allocation {
    pub fn check<T: Target>(&self, code: &Code<T>, registers: &Registers) -> Result<(), String> {
        let (entries, pending) = (SecondaryMap::new(), BTreeSet::new());
        let mut checker = Checker { code, allocation: self, registers, entries, pending };
        checker.flow(Block::new(0), Facts::new());
        // Facts are only ever lost, so one that is missing now is missing at the fixed point.
        while let Some(block) = checker.pending.pop_first() {
            checker.block(block).map_err(|fault| format!("in {block}: {fault}"))?;
        }
        Ok(())
    }
}

fn held_at(facts: &Facts, loc: Loc) -> impl Iterator<Item = VReg> {
    let from = &facts[facts.partition_point(|fact| fact.0 < loc)..];
    from.iter().take_while(move |fact| fact.0 == loc).map(|fact| fact.1)
}

fn learn(facts: &mut Facts, more: impl Iterator<Item = (Loc, VReg)>) {
    for fact in more {
        if let Err(place) = facts.binary_search(&fact) {
            facts.insert(place, fact);
        }
    }
}

impl<T: Target> Checker<'_, T> {
    fn flow(&mut self, target: Block, facts: Facts) {
        let holds = |fact: &(Loc, VReg)| facts.binary_search(fact).is_ok();
        let merged = match &self.entries[target] {
            Some(known) if known.iter().all(holds) => return,
            Some(known) => known.iter().copied().filter(holds).collect(),
            None => facts,
        };
        self.entries[target] = Some(merged);
        self.pending.insert(target);
    }

    fn block(&mut self, block: Block) -> Result<(), String> {
        let mut facts = self.entries[block].clone().unwrap_or_default();
        for step in self.allocation.steps(block) {
            match step {
                Step::Transfer { to, from } => {
                    let held = self.held(&facts, from);
                    self.write(&mut facts, to, held)?;
                }
                Step::Inst(index) => {
                    let op = self.code.insts[index as usize].op;
                    self.inst(block, index, &mut facts)
                        .map_err(|fault| format!("{op:?} {fault}"))?;
                }
            }
        }
        for &target in &self.code.blocks[block].targets {
            self.flow(target, facts.clone());
        }
        Ok(())
    }

    fn held(&self, facts: &Facts, loc: Loc) -> Vec<VReg> {
        if let Loc::Const(vreg) = loc { vec![vreg] } else { held_at(facts, loc).collect() }
    }

    fn write(&self, facts: &mut Facts, loc: Loc, held: Vec<VReg>) -> Result<(), String> {
        let may_write = match loc {
            Loc::Reg(reg) => {
                let unpreserved = self.registers.callee_saved - self.allocation.to_preserve;
                self.registers.allocatable.iter().any(|regs| regs.contains(&reg))
                    && !unpreserved.contains(reg)
            }
            Loc::Slot(slot) => slot < self.allocation.slot_count,
            Loc::Const(_) => false,
        };
        facts.retain(|&(at, _)| at != loc);
        learn(facts, held.into_iter().map(|vreg| (loc, vreg)));
        if may_write { Ok(()) } else { Err(format!("writes {loc:?}, which is not the function's")) }
    }

    fn inst(&mut self, block: Block, index: u32, facts: &mut Facts) -> Result<(), String> {
        let (code, inst) = (self.code, &self.code.insts[index as usize]);
        let traits = Code::<T>::traits(inst);
        self.read_operands(index, facts, false)?;
        let mut held = match inst.op {
            Op::Move if code.uses(inst).next().is_some() => {
                self.held(facts, self.allocation.operands[inst.operands.start as usize])
            }
            _ => vec![],
        };
        let is_call = matches!(inst.op, Op::Call { .. });
        let collects = traits.collects || matches!(inst.op, Op::Call { collects: true });
        let lost = if is_call { RegSet(!0) - self.registers.callee_saved } else { traits.clobbers };
        facts.retain(|fact| !matches!(fact.0, Loc::Reg(reg) if lost.contains(reg)));
        if collects {
            self.collect(index, facts)?;
        }
        let fails = inst.order == Order::Checks;
        if let Some(handler) = code.blocks[block].handler
            && (is_call || collects || fails || matches!(inst.op, Op::Raise))
        {
            let mut unwound = facts.clone();
            if fails {
                self.collect(index, &mut unwound)?;
            }
            unwound.retain(|fact| matches!(fact.0, Loc::Slot(_)));
            self.flow(handler, unwound);
        }
        if let Some(result) = inst.result {
            let loc = self.allocation.results[index as usize];
            if matches!(inst.op, Op::Target(_)) && !matches!(loc, Loc::Reg(_)) {
                return Err(format!("needs a register for {result}"));
            }
            // A move in place leaves the other copies of the value as good as they were.
            let source = code.uses(inst).next().filter(|_| matches!(inst.op, Op::Move));
            let copies: Vec<Loc> =
                facts.iter().filter(|fact| Some(fact.1) == source).map(|fact| fact.0).collect();
            facts.retain(|fact| fact.1 != result);
            held.retain(|&vreg| vreg != result);
            self.write(facts, loc, held)?;
            learn(facts, copies.into_iter().chain([loc]).map(|loc| (loc, result)));
        }
        self.read_operands(index, facts, true)
    }

    fn read_operands(&self, index: u32, facts: &Facts, late: bool) -> Result<(), String> {
        for at in self.code.insts[index as usize].operand_range() {
            let (operand, loc) = (self.code.operands[at], self.allocation.operands[at]);
            let Some(vreg) = operand.vreg().filter(|_| late == matches!(operand, Operand::Late(_)))
            else {
                continue;
            };
            if matches!(operand, Operand::Reg(_)) && !matches!(loc, Loc::Reg(_)) {
                return Err(format!("needs {vreg} in a register"));
            }
            if loc != Loc::Const(vreg) && facts.binary_search(&(loc, vreg)).is_err() {
                return Err(format!("reads {vreg} from {loc:?}, which may not hold it"));
            }
        }
        Ok(())
    }

    /// The collector moves objects, and updates exactly what the stack map lists.
    fn collect(&self, index: u32, facts: &mut Facts) -> Result<(), String> {
        let kind = |vreg: VReg| self.code.vregs[vreg].kind;
        let mut listed: BTreeSet<Loc> =
            self.allocation.resident_roots.iter().map(|root| root.loc).collect();
        for root in self.allocation.roots(index) {
            if !held_at(facts, root.loc).any(|vreg| kind(vreg) == root.kind)
                || !listed.insert(root.loc)
            {
                return Err(format!("has {:?} in its stack map wrongly", root.loc));
            }
        }
        facts.retain(|&(loc, vreg)| !kind(vreg).is_traced() || listed.contains(&loc));
        Ok(())
    }
}
