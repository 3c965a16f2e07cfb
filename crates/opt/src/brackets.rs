//! Tests a lower and an upper bound at once: `a <= x && x <= b` holds if `x - a`, taken as
//! unsigned, is at most `b - a`. One branch is quicker than two, and easier to predict.

use lectern_ir::Cond::{self, UGt, ULe};
use lectern_ir::{Block, Function, Opcode, Type, Value};

use crate::edit::{Emitter, ending, insert_at_end};
use crate::graph::Graph;
use crate::pipeline::{Context, FunctionPass};
use crate::rules::build;

/// How many further tests are searched for the other bound.
const FURTHEST: usize = 3;

/// A branch that takes its edge `stay` only if `tested` is within one bound.
#[derive(Clone, Copy)]
struct Test {
    block: Block,
    stay: usize,
    tested: Value,
    is_lower: bool,
    bound: i64,
}

#[derive(Default)]
pub(crate) struct MergeBounds {
    insts: Vec<Value>,
}

impl FunctionPass for MergeBounds {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        cx.graph.require_cfg(function);
        for rank in 0..cx.graph.cfg.order.len() {
            let block = cx.graph.cfg.order[rank];
            let pair = (0..2).find_map(|stay| {
                let first = test(function, block, stay)?;
                Some((first, partner(function, cx.graph, first)?))
            });
            if let Some((first, second)) = pair {
                self.merge(function, first, second);
                let text = || "one unsigned comparison now tests both bounds".into();
                cx.notes.add(function, ending(function, block).pos, text);
                cx.request_follow_up();
            }
        }
    }
}

impl MergeBounds {
    fn merge(&mut self, function: &mut Function, first: Test, second: Test) {
        let (low, high) = (first.bound.min(second.bound), first.bound.max(second.bound));
        let [branch, spare] = [first, second].map(|test| function.terminator(test.block));
        let (tested, ty) = (first.tested, function[first.tested].ty);
        let out = &mut Emitter::at(function, branch, &mut self.insts);
        let distance = build!(out, ty, (Sub tested {low}));
        let cond = if first.stay == 0 { ULe } else { UGt };
        function[branch].args[0] =
            build!(out, Type::Bool, (Cmp<cond> distance {high.wrapping_sub(low)}));
        insert_at_end(function, first.block, &mut self.insts);
        function[spare].args[0] = function.number(Type::Bool, (second.stay == 0).into());
    }
}

fn test(function: &Function, block: Block, stay: usize) -> Option<Test> {
    let branch = Some(ending(function, block)).filter(|ending| ending.op == Opcode::Branch)?;
    let compare = Some(&function[branch.args[0]]).filter(|inst| inst.op == Opcode::Cmp)?;
    let tested = Some(compare.args[0]).filter(|&tested| function[tested].ty.is_int())?;
    let limit = function.bits_of(compare.args[1])?;
    let (is_lower, bound) = match if stay == 0 { compare.cond() } else { compare.cond().negated() }
    {
        Cond::Ge => (true, limit),
        Cond::Gt => (true, limit.checked_add(1)?),
        Cond::Le => (false, limit),
        Cond::Lt => (false, limit.checked_sub(1)?),
        _ => return None,
    };
    Some(Test { block, stay, tested, is_lower, bound })
}

/// The test of the other bound, if nothing lies between but tests that leave by the same way.
fn partner(function: &Function, graph: &Graph, first: Test) -> Option<Test> {
    let way_out = &function[first.block].edges[1 - first.stay];
    let next = |&(block, stay): &(Block, usize)| {
        let block = function[block].edges[stay].target;
        let out = function[block].edges.iter().position(|edge| edge == way_out);
        out.filter(|_| graph.is_link(function, block)).map(|out| (block, 1 - out))
    };
    let links = std::iter::successors(Some((first.block, first.stay)), next).skip(1).take(FURTHEST);
    links.filter_map(|(block, stay)| test(function, block, stay)).find(|second| {
        let (lower, upper) = if first.is_lower { (&first, second) } else { (second, &first) };
        second.tested == first.tested
            && second.is_lower != first.is_lower
            && lower.bound <= upper.bound
    })
}
