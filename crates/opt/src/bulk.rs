//! A loop that only zeroes an array, or copies one to another, has all its rounds but the last done
//! by one `clear` or `copy` if they are many. The loop itself stays, for short runs and for that
//! last round, so whatever uses its counter afterwards is none the wiser.

use lectern_ir::Cond::Gt;
use lectern_ir::analysis::Loop;
use lectern_ir::{Block, Flags, Function, Inst, Opcode, Type, Value};

use crate::edit::{Emitter, branch, insert_at_end, jump, passed};
use crate::nest::{self, Counted, is_invariant};
use crate::pipeline::{Context, FunctionPass};
use crate::rules::build;

/// Fewer rounds than this cost less than a call.
const FEWEST_ROUNDS: i64 = 32;

#[derive(Default)]
pub(crate) struct MoveInBulk;

impl FunctionPass for MoveInBulk {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        if !nest::require_preheaders(function, cx.graph) {
            return;
        }
        let blocks = function.blocks.len();
        for this in cx.graph.loops.all.keys() {
            if let Some((counted, store)) = only_store(function, this, cx)
                && let Some(places) = places(function, this, &counted, store, cx)
            {
                cx.notes.add(function, function[store].pos, || {
                    "many rounds of this loop are done at once".into()
                });
                add_shortcut(function, nest::preheader(cx.graph, this), &counted, store, &places);
            }
        }
        if function.blocks.len() > blocks {
            cx.graph.invalidate();
        }
    }
}

/// The store of a one-block loop that counts up by one, and does and keeps nothing else.
fn only_store(function: &Function, this: Loop, cx: &Context) -> Option<(Counted, Value)> {
    let &[block] = cx.graph.loops.blocks(this) else { return None };
    let counted = nest::counted(function, cx.graph, this)?;
    let acts = |&&inst: &&Value| {
        function[inst].op.has_effect() && !function[inst].op.has(Flags::ENDS_BLOCK)
    };
    let mut effects = function[block].insts.iter().filter(acts);
    let store = *effects.next().filter(|&&inst| function[inst].op == Opcode::Store)?;
    let is_plain = counted.counts_up
        && function.bits_of(counted.step) == Some(1)
        && function[block].params.len() == 1;
    (is_plain && effects.next().is_none()).then_some((counted, store))
}

/// The element that is stored to, and for a copy the one that is loaded.
fn places(
    function: &Function,
    this: Loop,
    counted: &Counted,
    store: Value,
    cx: &Context,
) -> Option<Vec<Value>> {
    let (to, value) = (function[store].args[0], &function[function[store].args[1]]);
    let access = |place| cx.effects.access(function, cx.decls, place);
    let places = match (value.op, &value.args[..]) {
        (Opcode::Const, _) if value.imm == 0 => vec![to],
        (Opcode::Load, &[from])
            if function[from].ty == function[to].ty
                && !access(to).may_overlap(&access(from), function) =>
        {
            vec![to, from]
        }
        _ => return None,
    };
    let is_swept = |&place: &Value| {
        let Inst { op, args, .. } = &function[place];
        *op == Opcode::Element
            && args[1] == counted.counter
            && is_invariant(function, cx.graph, this, args[0])
    };
    places.iter().all(is_swept).then_some(places)
}

/// No check is left in the loop, so every index that it would use is in range.
fn add_shortcut(
    function: &mut Function,
    preheader: Block,
    counted: &Counted,
    store: Value,
    places: &[Value],
) {
    let mut entry = function[preheader].edges[0].clone();
    let (first, limit) = (passed(function, &entry, counted.counter), counted.limit);
    let (pos, shortcut, mut insts) = (function[store].pos, function.add_block(), vec![]);

    let out = &mut Emitter { function, block: preheader, pos, insts: &mut insts };
    let is_long = build!(out, Type::I64, (Cmp<Gt> (Sub (Sext limit) (Sext first)) {FEWEST_ROUNDS}));
    insert_at_end(function, preheader, &mut insts);
    function[preheader].insts.pop();
    branch(function, preheader, pos, is_long, [shortcut.into(), entry.clone()]);

    let out = &mut Emitter { function, block: shortcut, pos, insts: &mut insts };
    let last = build!(out, Type::I32, (Add limit {-i64::from(counted.is_strict)}));
    let count = build!(out, Type::I32, (Sub last first));
    let run = |&place: &Value| {
        let (Type::Place(element), array) = (out.ty(place), out.function[place].args[0]) else {
            unreachable!("it is an element")
        };
        let ty = Type::Slice(element);
        let whole = if out.ty(array) == ty { array } else { out.op(Opcode::View, ty, &[array]) };
        out.op(Opcode::Subslice, ty, &[whole, first, count])
    };
    let runs: Vec<Value> = places.iter().map(run).collect();
    out.op(if runs.len() == 1 { Opcode::Clear } else { Opcode::Copy }, Type::Void, &runs);
    function[shortcut].insts = insts;
    entry.args[0] = last;
    jump(function, shortcut, pos, entry);
}
