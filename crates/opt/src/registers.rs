//! Keeps a global, a field or an element in a register across a loop that loads and stores it, and
//! changes it no other way. The loop gets a temporary local in its stead, for `promote-locals`.
//!
//! Memory is brought up to date on the ways out. If something in the loop may read it, as a callee
//! or a handler may, the stores stay where they are and only the loads go.

use lectern_ir::analysis::Loop;
use lectern_ir::{Block, Flags, Function, Inst, Opcode, Shape, Type, Value};

use crate::edit::{Emitter, ending, insert_at_end, temporary};
use crate::hoist::is_readable;
use crate::memory::{Access, Root};
use crate::nest::{self, LoopWrites, is_invariant};
use crate::pipeline::{Context, FunctionPass};

/// More would only be spilled.
const MOST_PLACES: usize = 6;
/// With more ways out than this, the stores stay.
const MOST_EXITS: usize = 4;

#[derive(Default)]
pub(crate) struct KeepInRegisters {
    writes: LoopWrites,
    insts: Vec<Value>,
}

impl FunctionPass for KeepInRegisters {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        if !nest::require_preheaders(function, cx.graph) {
            return;
        }
        let (locals, blocks) = (function.locals.len(), function.blocks.len());
        for this in nest::low_loops(cx.graph).into_iter().rev() {
            self.writes.collect(function, this, cx);
            let mut kept = 0;
            for index in 0..self.writes.places.len() {
                let access = self.writes.places[index];
                let is_temporary =
                    matches!(access.root, Root::Local(local) if local.as_u32() as usize >= locals);
                if kept < MOST_PLACES
                    && !is_temporary
                    && self.is_candidate(function, this, &access, cx)
                {
                    kept += usize::from(self.keep(function, this, &access, cx));
                }
            }
        }
        if function.blocks.len() > blocks {
            cx.graph.invalidate();
        }
        if function.locals.len() > locals {
            cx.request_follow_up();
        }
    }
}

impl KeepInRegisters {
    fn is_candidate(&self, function: &Function, this: Loop, access: &Access, cx: &Context) -> bool {
        let Type::Place(shape) = function[access.place].ty else { return false };
        let is_rival =
            |other: &Access| other.place != access.place && other.may_overlap(access, function);
        is_invariant(function, cx.graph, this, access.place)
            && cx.decls.types.loaded_type(shape).is_some_and(|ty| is_readable(access, ty))
            && !self.writes.elsewhere.meets(access.zones)
            && !self.writes.places.iter().any(is_rival)
    }

    /// False if the loop never loads the place.
    fn keep(
        &mut self,
        function: &mut Function,
        this: Loop,
        access: &Access,
        cx: &mut Context,
    ) -> bool {
        let (blocks, place) = (cx.graph.loops.blocks(this), access.place);
        let insts =
            || blocks.iter().flat_map(|&block| &function[block].insts).map(|&inst| &function[inst]);
        let Some(load) = insts().find(|inst| inst.op == Opcode::Load && inst.args[0] == place)
        else {
            return false;
        };
        let (ty, pos) = (load.ty, load.pos);
        let overlaps =
            |other| cx.effects.access(function, cx.decls, other).may_overlap(access, function);
        let is_watched = insts().any(|inst| match inst.op {
            Opcode::Load => inst.args[0] != place && overlaps(inst.args[0]),
            Opcode::Copy => overlaps(inst.args[1]),
            Opcode::Try => true,
            op => {
                op.has(Flags::RAISES) && cx.effects.exposed_by(function, inst).meets(access.zones)
            }
        });
        let edges = blocks
            .iter()
            .flat_map(|&block| (0..function[block].edges.len()).map(move |edge| (block, edge)));
        let is_exit = |&(block, edge): &(Block, usize)| {
            !cx.graph.loops.contains(this, function[block].edges[edge].target)
        };
        let exits: Vec<(Block, usize)> = edges.filter(is_exit).collect();
        let Type::Place(shape) = function[place].ty else { unreachable!("it is loaded from") };
        // A byte may lie in a constant, which a store that never runs does not touch.
        let may_be_constant =
            shape == Shape::I8 && !matches!(access.root, Root::Global(_) | Root::Local(_));
        // A debugger looks for a variable in memory.
        // An outdated reference in memory would keep all that it leads to from being collected.
        let may_collect = |inst: &Inst| inst.op == Opcode::Call || inst.op.has(Flags::ALLOCATES);
        let would_leak = ty.is_traced() && insts().any(may_collect);
        let keeps_stores = is_watched
            || would_leak
            || may_be_constant
            || exits.len() > MOST_EXITS
            || cx.options.debug;

        let local = temporary(function, shape);
        let stand_in = function.local_place(local);
        for &block in blocks {
            self.redirect(function, block, place, stand_in, keeps_stores);
        }
        self.transfer(function, nest::preheader(cx.graph, this), ty, place, stand_in);
        for (block, edge) in exits.into_iter().filter(|_| !keeps_stores) {
            let exit = function.split_edge(block, edge);
            self.transfer(function, exit, ty, stand_in, place);
        }
        cx.notes.add(function, pos, || match keeps_stores {
            true => {
                "this stays in a register across the loop, and is also stored as it changes".into()
            }
            false => "this stays in a register across the loop, and is stored after it".into(),
        });
        true
    }

    fn redirect(
        &mut self,
        function: &mut Function,
        block: Block,
        place: Value,
        stand_in: Value,
        keeps_stores: bool,
    ) {
        self.insts.append(&mut function[block].insts);
        for inst in self.insts.drain(..) {
            let op = function[inst].op;
            if matches!(op, Opcode::Load | Opcode::Store) && function[inst].args[0] == place {
                if op == Opcode::Store && keeps_stores {
                    function.append(block, function[inst].clone());
                }
                function[inst].args[0] = stand_in;
            }
            function[block].insts.push(inst);
        }
    }

    fn transfer(
        &mut self,
        function: &mut Function,
        block: Block,
        ty: Type,
        from: Value,
        to: Value,
    ) {
        let mut out =
            Emitter { pos: ending(function, block).pos, function, block, insts: &mut self.insts };
        let value = out.op(Opcode::Load, ty, &[from]);
        out.store(to, value);
        insert_at_end(function, block, &mut self.insts);
    }
}
