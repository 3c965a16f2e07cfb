//! Where each round of a loop loads the element that the round before stored, as in
//! `a[i] = a[i - 1] + x`, the value comes round in a register instead. Such a load lies on the
//! loop's longest chain of dependences.

use lectern_ir::analysis::Loop;
use lectern_ir::{Flags, Function, Inst, Opcode, ShapeKind, Type, Value};

use crate::edit::{Emitter, ending, insert_at_end, passed};
use crate::memory::{Access, split_index};
use crate::nest::{self, LoopWrites, is_invariant};
use crate::pipeline::{Context, FunctionPass};
use crate::rules::build;

#[derive(Default)]
pub(crate) struct CarryStores {
    writes: LoopWrites,
}

impl FunctionPass for CarryStores {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        if !nest::require_preheaders(function, cx.graph) {
            return;
        }
        for (this, data) in cx.graph.loops.all.iter().filter(|(_, data)| data.is_innermost) {
            let Some(counted) = nest::counted(function, cx.graph, this) else { continue };
            let Some(step) = function.bits_of(counted.step) else { continue };
            // The first round's load moves before the loop, so nothing may guard it.
            for index in 0..function[data.header].insts.len() {
                let load = function[data.header].insts[index];
                if function[load].op.has(Flags::RAISES) {
                    break;
                }
                if function[load].op == Opcode::Load
                    && let Some(stored) =
                        self.stored_before(function, this, load, counted.counter, step, cx)
                {
                    cx.notes.add(function, function[load].pos, || {
                        "this load takes what the round before stored".into()
                    });
                    carry(function, this, load, stored, counted.counter, cx);
                }
            }
        }
    }
}

impl CarryStores {
    /// The value that each round stores where the next one's `load` reads.
    fn stored_before(
        &mut self,
        function: &Function,
        this: Loop,
        load: Value,
        counter: Value,
        step: i64,
        cx: &Context,
    ) -> Option<Value> {
        let element = |place: Value| match function[place] {
            Inst { op: Opcode::Element, ty: Type::Place(shape), ref args, .. }
                if matches!(cx.decls.types[shape], ShapeKind::Scalar(_)) =>
            {
                let (base, offset) = split_index(function, args[1]);
                (base == Some(counter) && is_invariant(function, cx.graph, this, args[0]))
                    .then_some((args[0], offset))
            }
            _ => None,
        };
        let (array, offset) = element(function[load].args[0]).filter(|_| step != 0)?;
        let sure = cx
            .graph
            .loops
            .blocks(this)
            .iter()
            .filter(|&&block| nest::is_in_every_round(cx.graph, this, block));
        let mut insts = sure.flat_map(|&block| &function[block].insts).map(|&inst| &function[inst]);
        let store = insts.find(|inst| {
            inst.op == Opcode::Store && element(inst.args[0]) == Some((array, offset + step))
        })?;

        self.writes.collect(function, this, cx);
        let [read, written] = [&function[load], store]
            .map(|inst| cx.effects.access(function, cx.decls, inst.args[0]));
        let interferes = |other: &&Access| {
            other.may_overlap(&read, function) || other.may_overlap(&written, function)
        };
        let is_alone = self.writes.places.iter().filter(interferes).count() == 1
            && !self.writes.elsewhere.meets(read.zones);
        is_alone.then(|| store.args[1])
    }
}

fn carry(
    function: &mut Function,
    this: Loop,
    load: Value,
    stored: Value,
    counter: Value,
    cx: &Context,
) {
    let (header, preheader) = (cx.graph.loops.all[this].header, nest::preheader(cx.graph, this));
    let (ty, place) = (function[load].ty, function[function[load].args[0]].clone());
    let first = passed(function, &function[preheader].edges[0], counter);
    let (array, (_, offset)) = (place.args[0], split_index(function, place.args[1]));
    let mut insts = vec![];
    let out = &mut Emitter {
        pos: ending(function, preheader).pos,
        function,
        block: preheader,
        insts: &mut insts,
    };
    let index = build!(out, Type::I32, (Add first {offset}));
    let element = out.op(Opcode::Element, place.ty, &[array, index]);
    let initial = out.op(Opcode::Load, ty, &[element]);
    insert_at_end(function, preheader, &mut insts);

    let carried = function.add_param(header, ty);
    for &(pred, edge) in cx.graph.cfg.preds(header) {
        function[pred].edges[edge as usize].args.push(if pred == preheader {
            initial
        } else {
            stored
        });
    }
    function.replace(load, carried);
}
