//! Does eight rounds of a counted loop at a time, one in each lane, in lowered code.
//!
//! ```text
//! if the loop is long, and its arrays do not overlap in a way that matters {
//!     while more than eight rounds are left {
//!         load and compute; both sides of a branch run, and masks choose
//!         if any lane fails a check or leaves the loop { break }
//!         store
//!     }
//! }
//! the loop as it was, from the first round that is not done
//! ```
//!
//! A group of rounds stores nothing until it is known to be uneventful. So the plain loop is the one
//! that fails, leaves or hands values on, exactly as before. Floats are never summed out of order.

mod carried;
mod group;
mod lanes;
mod streams;

use lectern_ir::Cond::{Gt, Lt, ULt};
use lectern_ir::analysis::Loop;
use lectern_ir::{Block, Edge, Function, Opcode, Type, Types, Value};

use crate::edit::{Emitter, branch, ending, insert_at_end, jump, passed, size};
use crate::graph::Graph;
use crate::nest::{self, Counted};
use crate::pipeline::{Context, FunctionPass};
use crate::rules::build;
use carried::Carried;
use group::Group;
use lanes::Lanes;
use streams::Streams;

const ROUNDS: i64 = 8;
/// Shorter loops do not repay the tests before them. Longer ones could wrap an index.
const FEWEST_ROUNDS: i64 = 13;
const MOST_ROUNDS: i64 = 1 << 30;
/// The largest loop, and the most of it that may lie under a condition, since that now always runs.
const MOST_INSTS: usize = 90;
const MOST_CONDITIONAL_INSTS: usize = 32;

#[derive(Default)]
pub(crate) struct Vectorize;

/// Why a loop stays as it is.
type Refusal = &'static str;

/// The loop under study.
#[derive(Clone, Copy)]
struct Subject<'a> {
    graph: &'a Graph,
    types: &'a Types,
    this: Loop,
    counted: &'a Counted,
    /// 1 or -1.
    step: i64,
    entry: &'a Edge,
}

impl FunctionPass for Vectorize {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        if !cx.options.has_lanes || !nest::require_preheaders(function, cx.graph) {
            return;
        }
        let (graph, types, mut changed) = (&*cx.graph, &cx.decls.types, false);
        for (this, data) in graph.loops.all.iter().filter(|(_, data)| data.is_innermost) {
            let Some(counted) = nest::counted(function, graph, this) else { continue };
            let step = if counted.counts_up { 1 } else { -1 };
            if function.bits_of(counted.step) != Some(step)
                || nest::is_understudy(function, graph, this, &counted)
            {
                continue;
            }
            let entry = &function[nest::preheader(graph, this)].edges[0].clone();
            let subject = Subject { graph, types, this, counted: &counted, step, entry };
            let outcome = subject.vectorize(function);
            changed |= outcome.is_ok();
            cx.notes.add(function, ending(function, data.header).pos, || match outcome {
                Ok(()) => format!("this loop does {ROUNDS} rounds at a time, in lanes"),
                Err(reason) => format!("this loop is not vectorized: {reason}"),
            });
        }
        if changed {
            cx.graph.invalidate();
            cx.request_follow_up();
        }
    }
}

impl Subject<'_> {
    fn blocks(&self) -> &[Block] {
        self.graph.loops.blocks(self.this)
    }

    fn is_invariant(&self, function: &Function, value: Value) -> bool {
        nest::is_invariant(function, self.graph, self.this, value)
    }

    fn is_in_every_round(&self, block: Block) -> bool {
        nest::is_in_every_round(self.graph, self.this, block)
    }

    /// The new code is linked in last, so a refusal on the way leaves only unreached blocks.
    fn vectorize(self, function: &mut Function) -> Result<(), Refusal> {
        self.weigh(function)?;
        let carried = Carried::find(function, self)?;
        let mut streams = Streams::find(function, self, &carried)?;
        let pos = ending(function, self.entry.target).pos;
        let [tests, ahead, head, after] = [(); 4].map(|()| function.add_block());

        let mut insts = vec![];
        let out = &mut Emitter { function, block: tests, pos, insts: &mut insts };
        let are_apart = streams.prepare(out, self)?;
        function[tests].insts = insts;
        branch(function, tests, pos, are_apart, [ahead.into(), self.entry.clone()]);

        let mut lanes = Lanes::new(function, ahead, head, pos);
        let starts = carried.starts(&mut lanes, self);
        for block in [head, after] {
            for &start in &starts {
                lanes.function.add_param(block, lanes.function[start].ty);
            }
        }
        let mut next = Group::run(&mut lanes, self, &carried, &streams, after)?;
        let last = lanes.block;
        lanes.block = after;
        let resumed = carried.resume(&mut lanes, self);
        lanes.emit(Opcode::EndLanes, None, Type::Void, &[]);
        jump(function, after, pos, resumed);

        let stop = self.link(function, tests);
        jump(function, ahead, pos, Edge::new(head, &starts));
        let (done, mut insts) = (function[head].params[0], vec![]);
        let out = &mut Emitter { function, block: last, pos, insts: &mut insts };
        let done = build!(out, Type::I64, (Add done {ROUNDS * self.step}));
        let cond = if self.counted.counts_up { Lt } else { Gt };
        let goes_on = build!(out, Type::I64, (Cmp<cond> done stop));
        function[last].insts.append(&mut insts);
        next.insert(0, done);
        branch(function, last, pos, goes_on, [head, after].map(|to| Edge::new(to, &next)));
        Ok(())
    }

    fn weigh(self, function: &Function) -> Result<(), Refusal> {
        let conditional = self.blocks().iter().filter(|&&block| !self.is_in_every_round(block));
        if size(function, self.blocks()) > MOST_INSTS
            || conditional.map(|&block| size(function, &[block])).sum::<usize>()
                > MOST_CONDITIONAL_INSTS
        {
            return Err("it is too big");
        }
        match nest::known_rounds(function, self.counted, self.entry) {
            Some(rounds) if rounds < FEWEST_ROUNDS => Err("it is too short"),
            _ => Ok(()),
        }
    }

    /// Sends a long enough loop to `tests`, and gives the counter's distance from its first value
    /// at which the groups stop. At least one round is left over.
    fn link(self, function: &mut Function, tests: Block) -> Value {
        let block = nest::preheader(self.graph, self.this);
        let &Counted { counter, limit, is_strict, counts_up, .. } = self.counted;
        let (first, pos) = (passed(function, self.entry, counter), ending(function, block).pos);
        let mut insts = vec![];
        let out = &mut Emitter { function, block, pos, insts: &mut insts };
        let [low, high] = if counts_up { [first, limit] } else { [limit, first] };
        let rounds = build!(out, Type::I64, (Add (Sub (Sext high) (Sext low)) {!is_strict}));
        let is_long = build!(out, Type::I64, (Cmp<ULt> (Sub rounds {FEWEST_ROUNDS}) {MOST_ROUNDS}));
        let stop = build!(out, Type::I64, (Mul (Sub rounds {ROUNDS}) {self.step}));
        insert_at_end(function, block, &mut insts);
        function[block].insts.pop();
        branch(function, block, pos, is_long, [tests.into(), self.entry.clone()]);
        stop
    }
}
