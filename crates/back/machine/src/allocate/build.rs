//! The interference graph, from a backward walk of each block: a result interferes with all that is
//! live after it. The same walk adds up spill costs, and notes which colours would save a move.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::color::Coloring;
use super::{Allocator, HUGE};
use crate::liveness::{Groups, Liveness};
use crate::{Code, Inst, Op, Operand, Passed, Reg, RegSet, Registers, Target, Tie, VReg};

/// Edges grow with the square of the pressure, so beyond this many live values the cheaper half is
/// spilled without colouring.
const HIGHEST_PRESSURE: usize = 64;
const HIGHEST_PRESSURE_IF_HUGE: usize = 28;

#[derive(Clone, Copy)]
pub(super) enum Hint {
    Reg(Reg),
    Like(VReg),
}

impl Default for Hint {
    fn default() -> Hint {
        Hint::Reg(Reg(0))
    }
}

/// Each is weighted by how often it happens.
#[derive(Clone, Copy, Default)]
struct Traffic {
    definitions: f32,
    uses: f32,
    /// The calls that a callee-saved register would carry it across.
    calls: f32,
    /// The calls that may move its object, so that it must be in the frame whatever its register.
    collections: f32,
    /// Whether it is used anywhere but just after its definition. If not, a spill frees no register.
    lasts: bool,
}

/// What each virtual register would like of its colour.
#[derive(Default)]
pub(super) struct Wishes {
    traffic: SecondaryMap<VReg, Traffic>,
    found: Vec<(VReg, Hint, f32)>,
    hints: Groups<Hint>,
    count: usize,
}

impl Wishes {
    /// Gives the wishes of merged nodes to their leaders, with the weightiest hints first.
    pub(super) fn pool(&mut self, coloring: &Coloring) {
        let leader = |vreg: VReg| VReg::from_u32(coloring.leader(vreg.as_u32()));
        for vreg in (0..self.count).map(VReg::new).filter(|&vreg| leader(vreg) != vreg) {
            let (part, whole) = (self.traffic[vreg], &mut self.traffic[leader(vreg)]);
            whole.definitions += part.definitions;
            whole.uses += part.uses;
            whole.calls += part.calls;
            whole.collections += part.collections;
        }
        for (vreg, hint, _) in self.found.drain(..) {
            match hint {
                Hint::Like(partner) if leader(partner) == leader(vreg) => {}
                Hint::Like(partner) => self.hints.add(leader(vreg), Hint::Like(leader(partner))),
                Hint::Reg(_) => self.hints.add(leader(vreg), hint),
            }
        }
        self.hints.sort(self.count);
    }

    pub(super) fn hints(&self, vreg: VReg) -> &[Hint] {
        self.hints.get(vreg)
    }

    /// The stores and loads that a callee-saved register would spare it.
    pub(super) fn cost_of_saving(&self, vreg: VReg) -> f32 {
        let Traffic { definitions, uses, calls, collections, .. } = self.traffic[vreg];
        if calls <= collections { 0.0 } else { calls.min(definitions) + calls.min(uses) }
    }
}

impl Allocator {
    /// Leaves something in `spills` if the pressure is too high to be worth colouring.
    pub(super) fn build<T: Target>(
        &mut self,
        code: &Code<T>,
        liveness: &Liveness,
        registers: &Registers,
    ) {
        let sets = registers.sets();
        self.graph.reset(code.vregs.values().map(|data| match data.spilled_to {
            Some(_) => RegSet::EMPTY,
            None => sets[data.kind.class() as usize],
        }));
        self.weigh(code, registers);
        let most =
            if code.vregs.len() > HUGE { HIGHEST_PRESSURE_IF_HUGE } else { HIGHEST_PRESSURE };
        for (block, data) in &code.blocks {
            self.live.reset(code.vregs.len());
            liveness.live_out(code, block).for_each(|vreg| self.make_live(vreg));
            for inst in code.insts_of(block).iter().rev() {
                if self.live.members().len() > most {
                    self.relieve_pressure(most / 2);
                }
                // After a spill the graph will not be used, and the walk only looks for more.
                match inst.result {
                    _ if self.spills.is_empty() => self.add_edges(code, inst, data.frequency),
                    Some(result) => self.live.remove(result),
                    None => {}
                }
                code.uses(inst).for_each(|used| self.make_live(used));
            }
        }
    }

    #[inline]
    fn make_live(&mut self, vreg: VReg) {
        if self.is_node(vreg) {
            self.live.insert(vreg);
        }
    }

    #[inline]
    fn is_node(&self, vreg: VReg) -> bool {
        !self.graph.nodes[vreg.index()].allowed.is_empty()
    }

    fn relieve_pressure(&mut self, kept: usize) {
        let mut live = self.live.members().to_vec();
        live.sort_by_key(|vreg| (self.graph.nodes[vreg.index()].spill_cost.to_bits(), *vreg));
        for &vreg in &live[..live.len() - kept] {
            self.live.remove(vreg);
            self.graph.nodes[vreg.index()].allowed = RegSet::EMPTY;
            self.spills.push((vreg, vreg));
        }
    }

    fn add_edges<T: Target>(&mut self, code: &Code<T>, inst: &Inst<T::Op>, frequency: f32) {
        let traits = Code::<T>::traits(inst);
        if let Some(result) = inst.result.filter(|&result| self.is_node(result)) {
            self.live.remove(result);
            let outliving = code.outliving(inst, traits.tie);
            let allowed = self.graph.nodes[result.index()].allowed;
            let may_share = self.coloring.exercise.is_by_the_book && matches!(inst.op, Op::Move);
            let copied = if may_share { code.uses(inst).next() } else { None };
            let live = self.live.members().iter().copied().filter(|&live| Some(live) != copied);
            for other in live.chain(outliving) {
                if !(self.graph.nodes[other.index()].allowed & allowed).is_empty() {
                    self.graph.add_edge(result.as_u32(), other.as_u32());
                }
            }
        }
        if let Op::Call { collects } = inst.op {
            for &vreg in self.live.members() {
                let traffic = &mut self.wishes.traffic[vreg];
                let moves = collects && code.vregs[vreg].kind.is_traced();
                *(if moves { &mut traffic.collections } else { &mut traffic.calls }) += frequency;
            }
        }
        if !traits.clobbers.is_empty() {
            self.live
                .members()
                .iter()
                .for_each(|vreg| self.graph.nodes[vreg.index()].allowed -= traits.clobbers);
        }
    }

    /// Finds the spill costs, the moves and the hints.
    fn weigh<T: Target>(&mut self, code: &Code<T>, registers: &Registers) {
        self.wishes.traffic.clear();
        self.wishes.traffic.resize(code.vregs.len());
        self.wishes.found.clear();
        self.wishes.count = code.vregs.len();
        for (block, data) in &code.blocks {
            let mut newest = None;
            for inst in code.insts_of(block) {
                // What a move joins may be merged with a longer range.
                let is_move = matches!(inst.op, Op::Move);
                for &operand in code.operands_of(inst) {
                    // An instruction that can read the slot itself needs no load of its own.
                    let (vreg, share) = match operand {
                        Operand::Reg(vreg) => (vreg, 1.0),
                        Operand::Any(vreg) if self.coloring.exercise.is_by_the_book => (vreg, 1.0),
                        Operand::Any(vreg) => (vreg, 0.7),
                        _ => continue,
                    };
                    self.wishes.traffic[vreg].uses += data.frequency * share;
                    self.wishes.traffic[vreg].lasts |= is_move || newest != Some(vreg);
                }
                if let Some(result) =
                    inst.result.filter(|&result| code.vregs[result].constant.is_none())
                {
                    self.wishes.traffic[result].definitions += data.frequency;
                }
                newest = inst.result.filter(|_| matches!(inst.op, Op::Target(_)));
                self.note_hints(code, inst, registers, data.frequency);
            }
        }
        for ((vreg, data), node) in code.vregs.iter().zip(&mut self.graph.nodes) {
            let Traffic { definitions, uses, lasts, .. } = self.wishes.traffic[vreg];
            node.spill_cost = match data.constant {
                _ if data.is_carrier => f32::INFINITY,
                Some(_) => uses / 2.0,
                None if !lasts && !self.coloring.exercise.is_by_the_book => f32::INFINITY,
                None => definitions + uses,
            };
        }
        self.wishes.found.sort_by_key(|&(.., weight)| std::cmp::Reverse(weight.to_bits()));
    }

    fn note_hints<T: Target>(
        &mut self,
        code: &Code<T>,
        inst: &Inst<T::Op>,
        registers: &Registers,
        weight: f32,
    ) {
        let operands = code.operands_of(inst);
        let found = &mut self.wishes.found;
        let mut wish =
            |vreg: Option<VReg>, hint| found.extend(vreg.map(|vreg| (vreg, hint, weight)));
        let result_register =
            |vreg: VReg| Hint::Reg(registers.result[code.vregs[vreg].kind.class() as usize]);
        let traits = Code::<T>::traits(inst);
        let partners = match (inst.op, traits.tie) {
            (Op::Move, _) | (_, Tie::First) => &operands[..1],
            (_, Tie::Any) => operands,
            _ => &[],
        };
        for (result, partner) in
            partners.iter().filter_map(|operand| inst.result.zip(operand.vreg()))
        {
            wish(Some(result), Hint::Like(partner));
            wish(Some(partner), Hint::Like(result));
            // Values of different kinds stay apart, so that a stack map never calls a number a pointer.
            let [to, from] = [result, partner].map(|vreg| code.vregs[vreg]);
            if matches!(inst.op, Op::Move)
                && to.kind == from.kind
                && to.spilled_to.or(from.spilled_to).is_none()
            {
                self.graph.add_move(result.as_u32(), partner.as_u32(), weight);
            }
        }
        match (inst.op, operands) {
            (Op::Param, &[Operand::Passed(Passed::In(reg))]) => wish(inst.result, Hint::Reg(reg)),
            (Op::Return, &[Operand::Any(vreg)]) => wish(Some(vreg), result_register(vreg)),
            (Op::Call { .. } | Op::TailCall, [_, arguments @ ..]) => {
                inst.result.into_iter().for_each(|vreg| wish(Some(vreg), result_register(vreg)));
                let mut places = registers.argument_places();
                for &argument in arguments {
                    if let Passed::In(reg) = places.take(code.class_of(argument)) {
                        wish(argument.vreg(), Hint::Reg(reg));
                    }
                }
            }
            _ => {}
        }
        if let Some((result, first)) = traits.fixed {
            wish(inst.result, Hint::Reg(result));
            wish(operands[0].vreg(), Hint::Reg(first));
        }
    }
}
