//! Unrolls the small counted loops at the bottom of a nest, in lowered code, where the later rounds'
//! addresses are the first one's plus a constant. The loop itself stays for the last few rounds, so
//! whatever uses its values afterwards is none the wiser.

use lectern_ir::Cond::Lt;
use lectern_ir::analysis::Loop;
use lectern_ir::{Args, Edge, Flags, Function, Inst, Opcode, Type, Value};
use rustc_hash::FxHashMap;

use crate::edit::{Emitter, block_like, branch, ending, insert_at_end, passed, size};
use crate::graph::Graph;
use crate::memory::split_index;
use crate::nest::{self, Counted, is_invariant};
use crate::pipeline::{Context, FunctionPass};
use crate::rules::build;

const ROUNDS: i64 = 4;
/// In a longer loop the counting is too small a part to matter.
const MOST_INSTS: usize = 14;

#[derive(Default)]
pub(crate) struct Unroll;

impl FunctionPass for Unroll {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        if !nest::require_preheaders(function, cx.graph) {
            return;
        }
        let blocks = function.blocks.len();
        for this in cx.graph.loops.all.keys() {
            if let Some(counted) = candidate(function, cx.graph, this) {
                let pos = ending(function, cx.graph.loops.all[this].header).pos;
                cx.notes.add(function, pos, || format!("this loop does {ROUNDS} rounds at a time"));
                unroll(function, cx.graph, this, &counted);
            }
        }
        if function.blocks.len() > blocks {
            cx.graph.invalidate();
            cx.request_follow_up();
        }
    }
}

fn candidate(function: &Function, graph: &Graph, this: Loop) -> Option<Counted> {
    let &[block] = graph.loops.blocks(this) else { return None };
    let is_plain = |&inst: &Value| !function[inst].op.has(Flags::RAISES.or(Flags::EFFECT));
    // A chain of carried values, or a stream of plain stores, sets a pace that unrolling cannot beat.
    let is_worthwhile = graph.loops.all[this].depth > 1
        && function[block].params.len() == 1
        && size(function, &[block]) <= MOST_INSTS
        && function[block].insts.iter().all(is_plain)
        && function[block].insts.iter().filter(|&&inst| function[inst].op == Opcode::Read).count()
            > 1;
    let counted = nest::counted(function, graph, this).filter(|_| is_worthwhile)?;
    let is_plain = counted.counts_up && function.bits_of(counted.step) == Some(1);
    (is_plain && !nest::is_understudy(function, graph, this, &counted)).then_some(counted)
}

fn unroll(function: &mut Function, graph: &Graph, this: Loop, counted: &Counted) {
    let (header, preheader) = (graph.loops.all[this].header, nest::preheader(graph, this));
    let (entry, limit) = (function[preheader].edges[0].clone(), counted.limit);
    let first = passed(function, &entry, counted.counter);
    let (pos, unrolled, mut insts) =
        (ending(function, header).pos, block_like(function, header), vec![]);

    // A negative start reads as a large one, so nothing below can wrap.
    let out = &mut Emitter { function, block: preheader, pos, insts: &mut insts };
    let is_long = build!(out, Type::I64, (Cmp<Lt> (Add (Zext first) {ROUNDS}) (Sext limit)));
    let stop = build!(out, Type::I32, (Add limit {-ROUNDS}));
    insert_at_end(function, preheader, &mut insts);
    function[preheader].insts.pop();
    branch(function, preheader, pos, is_long, [Edge::new(unrolled, &[first]), entry]);

    let (start, body) = (function[unrolled].params[0], function[header].insts.clone());
    let out = &mut Emitter { function, block: unrolled, pos, insts: &mut insts };
    let mut copies: FxHashMap<Value, Value> = FxHashMap::default();
    for round in 0..ROUNDS {
        copies.insert(counted.counter, build!(out, Type::I32, (Add start {round})));
        for &inst in &body[..body.len() - 1] {
            out.pos = out.function[inst].pos;
            let copy = match stride(out.function, graph, this, inst, counted.counter)
                .zip(copies.get(&inst))
            {
                Some((stride, &previous)) => build!(out, Type::Addr, (Offset previous {stride})),
                None => {
                    let Inst { op, ty, imm, ref args, .. } = out.function[inst];
                    let args: Args =
                        args.iter().map(|arg| *copies.get(arg).unwrap_or(arg)).collect();
                    out.emit(Inst { imm, ..Inst::new(op, ty, &args) })
                }
            };
            copies.insert(inst, copy);
        }
    }
    out.pos = pos;
    let next = build!(out, Type::I32, (Add start {ROUNDS}));
    let goes_on = build!(out, Type::I32, (Cmp<Lt> next stop));
    function[unrolled].insts = insts;
    branch(
        function,
        unrolled,
        pos,
        goes_on,
        [unrolled, header].map(|target| Edge::new(target, &[next])),
    );
}

/// How far the address of an element moves from round to round. Its index is in range in every
/// round, and so does not wrap. A predicated filter's may not be, but that loop still has two blocks.
fn stride(
    function: &Function,
    graph: &Graph,
    this: Loop,
    address: Value,
    counter: Value,
) -> Option<i64> {
    let offset = Some(&function[address]).filter(|inst| inst.op == Opcode::Offset)?;
    let distance = &function[offset.args[1]];
    let (index, stride) = match distance.op {
        Opcode::Shl => {
            (&function[distance.args[0]], 1 << (function.bits_of(distance.args[1])? & 63))
        }
        Opcode::Mul => (&function[distance.args[0]], function.bits_of(distance.args[1])?),
        _ => (distance, 1),
    };
    let follows_counter =
        index.op == Opcode::Zext && split_index(function, index.args[0]).0 == Some(counter);
    (follows_counter && is_invariant(function, graph, this, offset.args[0])).then_some(stride)
}
