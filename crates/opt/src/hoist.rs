//! Moves what is the same in every round of a loop to its preheader, inner loops first.
//!
//! What cannot fail moves from anywhere. A check, or an instruction that may rely on one, moves
//! only from the loop's *opening*: the code that the first round is sure to reach, with nothing
//! before it that could end the program, leave the loop or show that it ran. A field of an object
//! cannot fail if its reference is known before the loop not to be null.

use lectern_ir::analysis::Loop;
use lectern_ir::{Args, Block, Cond, Flags, Function, Inst, Opcode, ShapeKind, Stage, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::edit::{compared_with_null, insert_at_end};
use crate::graph::Graph;
use crate::memory::{Access, Root, Zones};
use crate::nest::{self, LoopWrites, is_invariant};
use crate::number::is_pinned;
use crate::pipeline::{Context, FunctionPass};

const MOST_WITNESSES: usize = 8;

#[derive(Default)]
pub(crate) struct Hoist {
    writes: LoopWrites,
    hoisted: Vec<Value>,
    twins: FxHashMap<(Opcode, Type, i64, Args), Value>,
    /// What the opening has written so far; none once it is over.
    opening: Option<Zones>,
    /// For each reference, the first few blocks by the end of which it is known not to be null.
    present: FxHashMap<Value, SmallVec<[Block; MOST_WITNESSES]>>,
}

impl FunctionPass for Hoist {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        if !nest::require_preheaders(function, cx.graph) {
            return;
        }
        self.find_present(function, cx.graph);
        for this in nest::low_loops(cx.graph) {
            self.writes.collect(function, this, cx);
            self.opening = Some(Zones::NONE);
            let preheader = nest::preheader(cx.graph, this);
            for index in 0..cx.graph.loops.blocks(this).len() {
                let block = cx.graph.loops.blocks(this)[index];
                if cx.graph.loops.of(block) == Some(this) {
                    self.hoist_from(function, block, this, preheader, cx);
                }
                if cx.graph.loops.of(block) != Some(this) || cx.graph.leaves(function, this, block)
                {
                    self.opening = None;
                }
            }
            if function.stage == Stage::Lowered {
                self.merge_twins(function);
            }
            for inst in self.hoisted.iter().map(|&inst| &function[inst]) {
                cx.notes.add(function, inst.pos, || {
                    format!("moved this {} out of its loop", inst.op.name())
                });
            }
            insert_at_end(function, preheader, &mut self.hoisted);
        }
    }
}

impl Hoist {
    fn find_present(&mut self, function: &Function, graph: &Graph) {
        self.present.clear();
        for &block in graph.cfg.order.iter().filter(|_| function.stage == Stage::Typed) {
            let tested = graph.entry_condition(function, block).and_then(|(condition, holds)| {
                let reference = compared_with_null(function, condition)?;
                (holds == (function[condition].cond() == Cond::Ne)).then_some(reference)
            });
            let used = function[block]
                .insts
                .iter()
                .filter_map(|&inst| object_of(function, &function[inst]));
            tested.into_iter().chain(used).for_each(|object| self.note_present(object, block));
        }
    }

    /// Equal values from different branches meet in the preheader, where each would hold a
    /// register. In typed code they are left to a later `number-values`.
    fn merge_twins(&mut self, function: &mut Function) {
        self.twins.clear();
        self.hoisted.retain(|&value| {
            function.resolve_args(value);
            let Inst { op, ty, imm, ref args, .. } = function[value];
            let first = *self.twins.entry((op, ty, imm, args.clone())).or_insert(value);
            let is_needless = first != value && op.has(Flags::PURE);
            if is_needless {
                function.replace(value, first);
            }
            !is_needless
        });
    }

    fn note_present(&mut self, object: Value, block: Block) {
        let blocks = self.present.entry(object).or_default();
        if blocks.len() < MOST_WITNESSES && blocks.last() != Some(&block) {
            blocks.push(block);
        }
    }

    fn is_present(&self, object: Value, at: Block, graph: &Graph) -> bool {
        let mut witnesses = self.present.get(&object).into_iter().flatten();
        witnesses.any(|&block| graph.dominators.dominates(block, at))
    }

    fn hoist_from(
        &mut self,
        function: &mut Function,
        block: Block,
        this: Loop,
        preheader: Block,
        cx: &Context,
    ) {
        let is_sure = self.opening.is_some() && nest::is_in_every_round(cx.graph, this, block);
        let mut insts = std::mem::take(&mut function[block].insts);
        insts.retain(|&value| {
            function.resolve_args(value);
            let inst = &function[value];
            let opening = self.opening.filter(|_| is_sure);
            if inst.args.iter().all(|&arg| is_invariant(function, cx.graph, this, arg))
                && self.may_move(function, inst, opening, preheader, cx)
            {
                if let Some(object) = object_of(function, inst) {
                    self.note_present(object, preheader);
                }
                function[value].block = preheader;
                self.hoisted.push(value);
                return false;
            }
            if inst.op == Opcode::Try || inst.op.has(Flags::RAISES.or(Flags::EFFECT)) {
                self.opening = None;
            } else if let Some(written) = &mut self.opening
                && let Some(write) = cx.effects.write_of(function, cx.decls, inst)
            {
                *written |= write.zones();
            }
            true
        });
        function[block].insts = insts;
    }

    fn may_move(
        &self,
        function: &Function,
        inst: &Inst,
        opening: Option<Zones>,
        preheader: Block,
        cx: &Context,
    ) -> bool {
        match inst.op {
            op if op.has(Flags::PURE) => !is_pinned(function, inst),
            op if op.has(Flags::GUARDED) => {
                opening.is_some()
                    || cannot_fail(function, inst, cx)
                    || object_of(function, inst)
                        .is_some_and(|object| self.is_present(object, preheader, cx.graph))
            }
            op if op.has(Flags::CHECKS) => {
                opening.is_some_and(|written| !written.meets(cx.effects.exposed_by(function, inst)))
            }
            Opcode::Load => {
                let access = cx.effects.access(function, cx.decls, inst.args[0]);
                (opening.is_some() || is_readable(&access, inst.ty))
                    && !self.writes.may_change(&access, function)
            }
            _ => false,
        }
    }
}

/// The reference that an instruction looks into, if all that it relies on is that this is not null.
fn object_of(function: &Function, inst: &Inst) -> Option<Value> {
    let looks_inside = matches!(inst.op, Opcode::Field | Opcode::Length | Opcode::View);
    looks_inside.then(|| inst.args[0]).filter(|&whole| matches!(function[whole].ty, Type::Ref(_)))
}

/// Any place that has been computed can be read, but a reference in a local that has not been
/// filled yet would mislead the collector.
pub(crate) fn is_readable(access: &Access, ty: Type) -> bool {
    !ty.is_traced() || matches!(access.root, Root::Global(_) | Root::Heap)
}

/// Whether a guarded instruction is safe with no guard.
pub(crate) fn cannot_fail(function: &Function, inst: &Inst, cx: &Context) -> bool {
    let whole = &function[inst.args[0]];
    match (inst.op, whole.ty) {
        (Opcode::Div | Opcode::Rem | Opcode::UDiv | Opcode::URem, _) => {
            function.bits_of(inst.args[1]).is_some_and(|divisor| divisor != 0)
        }
        (Opcode::Field | Opcode::Length | Opcode::View, ty) => {
            ty.is_borrowed() || matches!(whole.op, Opcode::New | Opcode::NewVector | Opcode::Bytes)
        }
        (Opcode::Element, Type::Place(shape)) => match cx.decls.types[shape] {
            ShapeKind::Array(_, length) => function
                .bits_of(inst.args[1])
                .is_some_and(|index| (0..length.into()).contains(&index)),
            _ => false,
        },
        _ => false,
    }
}
