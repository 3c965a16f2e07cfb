//! Value numbering over the dominator tree, with the rules applied as it goes. It drops repeated
//! computations, checks and quiet calls, decides branches that a dominating one has settled, and
//! replaces a load by the value last loaded from or stored to its place.
//!
//! For memory it keeps the log of the writes on the way down the tree. A join adds one entry for
//! all that may have been written since its dominator. A value remembered for a place still holds
//! if no later entry of the log may change that place.

use cranelift_entity::{EntityRef, SecondaryMap};
use lectern_ir::analysis::Loop;
use lectern_ir::{Block, Flags, Function, Inst, Opcode, ShapeKind, Stage, Type, Value};

use crate::edit::ending;
use crate::effects::Write;
use crate::memory::Zones;
use crate::pipeline::{Context, FunctionPass};
use crate::scoped::ScopedMap;
use crate::simplify::{Knowledge, Simplify};

/// How many writes a remembered value is checked against before it is given up.
const LONGEST_LOG: usize = 48;
/// How many blocks are searched for the writes between a join and its dominator, for each edge.
const LONGEST_CLIMB: usize = 64;

#[derive(Default)]
pub(crate) struct NumberValues {
    simplify: Simplify,
    known: Known,
}

impl FunctionPass for NumberValues {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        cx.graph.require_dominators(function);
        self.known.reset(function, cx);
        self.simplify.sweep(function, cx, |cx| &cx.graph.dominators.preorder, &mut self.known);
    }
}

#[derive(Default)]
struct Known {
    twins: TwinTable,
    truths: ScopedMap<Value, Option<bool>>,
    /// For a place its contents, and for a call itself, with the length that the log then had.
    remembered: ScopedMap<Value, Option<(Value, u32)>>,
    log: Vec<Write>,
    /// The length of the log at the end of the open block at each depth.
    log_marks: Vec<usize>,
    /// What may be written from the end of a block's dominator to its start, and within it.
    before: SecondaryMap<Block, Zones>,
    within: SecondaryMap<Block, Zones>,
    within_loops: SecondaryMap<Loop, Zones>,
}

impl Known {
    fn reset(&mut self, function: &Function, cx: &mut Context) {
        let insts = cx.graph.cfg.order.iter().map(|&block| function[block].insts.len()).sum();
        self.twins.reset(insts);
        self.truths.reset(function.values.len());
        self.remembered.reset(function.values.len());
        self.log.clear();
        self.log_marks.clear();
        self.before.clear();
        self.within.clear();
        self.within_loops.clear();
        let has_loops = cx.graph.cfg.order.iter().any(|&block| cx.graph.has_retreating_edge(block));
        if has_loops && function.stage == Stage::Typed {
            cx.graph.require_loops(function);
            self.sum_up_loops(function, cx);
        }
    }

    fn sum_up_loops(&mut self, function: &Function, cx: &Context) {
        for &block in &cx.graph.cfg.order {
            let Some(this) = cx.graph.loops.of(block) else { continue };
            let insts = function[block].insts.iter().map(|&inst| &function[inst]);
            for write in insts.filter_map(|inst| cx.effects.write_of(function, cx.decls, inst)) {
                self.within_loops[this] |= write.zones();
            }
            if ending(function, block).op == Opcode::Try
                && cx.graph.loops.of(function[block].edges[1].target).is_some()
            {
                self.within_loops[this] = Zones::ALL;
            }
        }
        for (this, data) in &cx.graph.loops.all {
            if let Some(parent) = data.parent {
                self.within_loops[parent] = self.within_loops[parent] | self.within_loops[this];
            }
        }
    }

    /// What may be written after a block's dominator and before the block.
    fn written_before(&self, function: &Function, block: Block, cx: &Context) -> Zones {
        let graph = &*cx.graph;
        if graph.is_tangled(block) || graph.cfg.is_handler(function, block) {
            return Zones::ALL;
        }
        let mut zones = Zones::NONE;
        if graph.has_retreating_edge(block) {
            zones = self.within_loops[graph.loops.of(block).expect("it is a loop's header")];
        }
        let dominator = graph.dominators.parent(block);
        for &(pred, _) in graph.forward_preds(block) {
            let above = std::iter::successors(Some(pred), |&block| graph.dominators.parent(block));
            for (climbed, step) in above.take_while(|&step| Some(step) != dominator).enumerate() {
                if climbed == LONGEST_CLIMB {
                    return Zones::ALL;
                }
                zones |= self.before[step] | self.within[step];
            }
        }
        zones
    }

    /// The value remembered for a place or call, if no write since then passes the test.
    fn recall(&self, key: Value, spoils: impl Fn(&Write) -> bool) -> Option<Value> {
        let (value, seen) = self.remembered[key]?;
        let since = &self.log[seen as usize..];
        (since.len() <= LONGEST_LOG && !since.iter().any(spoils)).then_some(value)
    }

    fn remember(&mut self, key: Value, value: Value) {
        self.remembered.set(key, Some((value, self.log.len() as u32)));
    }

    fn contents(&self, function: &Function, place: Value, cx: &Context) -> Option<Value> {
        self.remembered[place]?;
        let access = cx.effects.access(function, cx.decls, place);
        self.recall(place, |write| write.may_change(&access, function))
    }

    fn learn(&mut self, function: &Function, condition: Value, truth: bool) {
        self.truths.set(condition, Some(truth));
        let settles_both = if truth { Opcode::And } else { Opcode::Or };
        if function[condition].op == settles_both {
            function[condition].args.iter().for_each(|&part| self.truths.set(part, Some(truth)));
        }
    }

    /// After `if p == null { return }`, the check that `p != null` is settled too.
    fn learn_from_opposite(&mut self, function: &mut Function, comparison: Value) {
        let cond = function[comparison].cond();
        function[comparison].imm = cond.negated() as i64;
        let opposite = self.twins.slot(function, comparison).and_then(|slot| self.twins.get(slot));
        function[comparison].imm = cond as i64;
        if let Some(truth) = opposite.and_then(|opposite| self.truths[opposite]) {
            self.truths.set(comparison, Some(!truth));
        }
    }

    /// An earlier call that must have given the same result.
    fn twin_of_call(&mut self, function: &Function, call: Value, cx: &Context) -> Option<Value> {
        let summary = cx.effects.of_callee(function, &function[call]);
        if !summary.is_quiet || summary.writes != Zones::NONE {
            return None;
        }
        let is_current = |twin| {
            summary.reads == Zones::NONE
                || self.recall(twin, |write| write.zones().meets(summary.reads)).is_some()
        };
        let slot = self.twins.slot(function, call)?;
        let twin = self
            .twins
            .get(slot)
            .filter(|&twin| dominates(function, twin, call, cx) && is_current(twin));
        if twin.is_none() {
            self.twins.put(slot, call);
            self.remember(call, call);
        }
        twin
    }

    fn twin_of_operation(
        &mut self,
        function: &Function,
        inst: Value,
        cx: &Context,
    ) -> Option<Value> {
        let slot = self.twins.slot(function, inst)?;
        // In preorder, a twin that does not dominate this block dominates no later one.
        let twin = self.twins.get(slot).filter(|&twin| dominates(function, twin, inst, cx));
        if twin.is_none() {
            self.twins.put(slot, inst);
        }
        twin
    }

    /// False if the store changes nothing.
    fn note_store(&mut self, function: &Function, store: &Inst, cx: &Context) -> bool {
        let (place, value) = (store.args[0], store.args[1]);
        if self.contents(function, place, cx) == Some(value) {
            return false;
        }
        self.note_write(function, store, cx);
        let is_exact = |shape| !matches!(cx.decls.types[shape], ShapeKind::Narrow { .. });
        if matches!(function[place].ty, Type::Place(shape) if is_exact(shape)) {
            self.remember(place, value);
        }
        true
    }

    fn note_write(&mut self, function: &Function, inst: &Inst, cx: &Context) {
        if let Some(write) = cx.effects.write_of(function, cx.decls, inst) {
            self.within[inst.block] |= write.zones();
            self.log.push(write);
        }
    }
}

impl Knowledge for Known {
    fn enter(&mut self, function: &Function, block: Block, cx: &Context) {
        let depth = cx.graph.dominators.depth(block);
        self.truths.enter(depth);
        if let Some((condition, truth)) = cx.graph.entry_condition(function, block) {
            self.learn(function, condition, truth);
        }
        if function.stage == Stage::Lowered {
            return;
        }
        self.remembered.enter(depth);
        if let Some(&mark) = self.log_marks.get(depth as usize) {
            self.log.truncate(mark);
            self.log_marks.truncate(depth as usize);
        }
        self.log_marks.push(self.log.len());
        let zones = self.written_before(function, block, cx);
        self.before[block] = zones;
        if zones != Zones::NONE {
            self.log.push(Write::Within(zones));
        }
    }

    fn truth(&self, condition: Value) -> Option<bool> {
        self.truths[condition]
    }

    fn eliminate(&mut self, function: &mut Function, value: Value, cx: &mut Context) -> bool {
        let inst = &function[value];
        let (op, pos) = (inst.op, inst.pos);
        let twin = match op {
            Opcode::Check => {
                self.learn(function, inst.args[0], true);
                None
            }
            Opcode::Load => {
                let contents = self.contents(function, inst.args[0], cx);
                self.remember(inst.args[0], contents.unwrap_or(value));
                contents
            }
            Opcode::Store if !self.note_store(function, inst, cx) => {
                cx.notes.add(function, pos, || "this store changes nothing".into());
                function.remove(value);
                return true;
            }
            Opcode::Copy | Opcode::Clear | Opcode::Call if function.stage == Stage::Typed => {
                self.note_write(function, inst, cx);
                (op == Opcode::Call).then(|| self.twin_of_call(function, value, cx)).flatten()
            }
            Opcode::Cmp if !is_pinned(function, inst) => {
                let twin = self.twin_of_operation(function, value, cx);
                if twin.is_none() {
                    self.learn_from_opposite(function, value);
                }
                twin
            }
            _ if op.has(Flags::PURE.or(Flags::GUARDED).or(Flags::CHECKS))
                && !is_pinned(function, inst) =>
            {
                self.twin_of_operation(function, value, cx)
            }
            _ => None,
        };
        if let Some(twin) = twin {
            cx.notes.add(function, pos, || match function[twin].pos.line {
                0 => format!("the result of this {} is already known", op.name()),
                line => format!("this {} reuses a value from line {line}", op.name()),
            });
            function.replace(value, twin);
        }
        twin.is_some()
    }
}

/// The collector may move an object, so the bits of a reference hold only where they are taken.
/// Lanes do not outlast their loop.
pub(crate) fn is_pinned(function: &Function, inst: &Inst) -> bool {
    inst.op == Opcode::Bitcast && (inst.ty == Type::Any || function[inst.args[0]].ty.is_traced())
        || inst.ty == Type::Lanes
}

fn dominates(function: &Function, earlier: Value, later: Value, cx: &Context) -> bool {
    cx.graph.dominators.dominates(function[earlier].block, function[later].block)
}

/// A hash set of instructions by what they compute, with open addressing. The keys are the
/// instructions themselves, so a slot is four bytes.
#[derive(Default)]
struct TwinTable {
    /// A value's index plus one, or 0.
    slots: Vec<u32>,
}

impl TwinTable {
    const MOST_PROBES: usize = 32;
    const SPREAD_BITS: u32 = 13;

    fn reset(&mut self, insts: usize) {
        self.slots.clear();
        self.slots.resize((2 * insts).next_power_of_two(), 0);
    }

    fn get(&self, slot: usize) -> Option<Value> {
        self.slots[slot].checked_sub(1).map(Value::from_u32)
    }

    fn put(&mut self, slot: usize, inst: Value) {
        self.slots[slot] = inst.as_u32() + 1;
    }

    /// Where an instruction's twin is or would go; none if that part of the table is full.
    #[inline]
    fn slot(&self, function: &Function, inst: Value) -> Option<usize> {
        const MIX: u64 = 0x9e37_79b9_7f4a_7c15;
        let inst = &function[inst];
        let commutes = inst.op.has(Flags::COMMUTES);
        let mut hash = (inst.imm as u64) << 8 | inst.op as u64;
        for arg in operands(inst) {
            let weight = if commutes { hash } else { hash.wrapping_mul(MIX).rotate_left(26) };
            hash = weight
                .wrapping_add((arg.index() as u64 + 1).wrapping_mul(arg.index() as u64 + MIX));
        }
        // Neighbours in the code get slots near each other, which keeps a large table in the cache.
        let latest = operands(inst).iter().max().map_or(0, |arg| arg.index());
        let start = 2 * latest + (hash.wrapping_mul(MIX) >> (64 - Self::SPREAD_BITS)) as usize;
        let mut probes =
            (start..start + Self::MOST_PROBES).map(|slot| slot & (self.slots.len() - 1));
        probes.find(|&slot| {
            self.get(slot).map(|other| &function[other]).is_none_or(|other| {
                (other.op, other.imm, other.ty) == (inst.op, inst.imm, inst.ty)
                    && (operands(other) == operands(inst)
                        || commutes && other.args[..] == [inst.args[1], inst.args[0]])
            })
        })
    }
}

/// What happens on a failure does not matter to a twin, which is reached only without one.
fn operands(inst: &Inst) -> &[Value] {
    &inst.args[..inst.op.failure_index().unwrap_or(inst.args.len())]
}
