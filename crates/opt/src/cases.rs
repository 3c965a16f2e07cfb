//! Turns a chain of `else if` that compares one integer with constants into a `switch`, for which
//! the targets have jump tables.

use lectern_ir::{Block, Cond, Edge, Function, Opcode, Value};
use rustc_hash::FxHashSet;

use crate::edit::{ending, insert_at_end};
use crate::pipeline::{Context, FunctionPass};

/// A shorter chain is as quick as it is.
const FEWEST_TESTS: usize = 5;

/// A branch on whether `tested` is the constant `case`.
#[derive(Clone, Copy)]
struct Test {
    block: Block,
    tested: Value,
    case: Value,
    /// The edge taken if it is not.
    miss: usize,
}

#[derive(Default)]
pub(crate) struct FormSwitches {
    chain: Vec<Test>,
}

impl FunctionPass for FormSwitches {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        cx.graph.require_cfg(function);
        let mut changed = false;
        for &block in &cx.graph.cfg.order {
            let next = |previous: &Test| {
                let block = function[previous.block].edges[previous.miss].target;
                cx.graph
                    .is_link(function, block)
                    .then(|| test(function, block))?
                    .filter(|next| next.tested == previous.tested)
            };
            self.chain.clear();
            self.chain.extend(std::iter::successors(test(function, block), next));
            if self.chain.len() >= FEWEST_TESTS {
                let text = || format!("these {} tests become one switch", self.chain.len());
                cx.notes.add(function, ending(function, block).pos, text);
                form_switch(function, &self.chain);
                changed = true;
            }
        }
        if changed {
            cx.graph.invalidate();
            cx.request_follow_up();
        }
    }
}

/// None also for a block that an earlier switch has taken in.
fn test(function: &Function, block: Block) -> Option<Test> {
    let branch =
        Some(&function[*function[block].insts.last()?]).filter(|last| last.op == Opcode::Branch)?;
    let compare = Some(&function[branch.args[0]]).filter(|inst| inst.op == Opcode::Cmp)?;
    let (tested, case) = (compare.args[0], compare.args[1]);
    let miss = [Cond::Ne, Cond::Eq].iter().position(|&cond| cond == compare.cond())?;
    (function[case].op == Opcode::Const && function[case].ty.is_int()).then_some(Test {
        block,
        tested,
        case,
        miss,
    })
}

fn form_switch(function: &mut Function, chain: &[Test]) {
    let (head, last) = (chain[0].block, chain[chain.len() - 1]);
    let mut seen = FxHashSet::default();
    let reachable = chain.iter().filter(|test| seen.insert(test.case));
    let (cases, mut edges): (Vec<Value>, Vec<Edge>) = reachable
        .map(|test| (test.case, function[test.block].edges[1 - test.miss].clone()))
        .unzip();
    edges.push(function[last.block].edges[last.miss].clone());
    // Something further on may use a comparison too.
    let mut comparisons = vec![];
    for test in &chain[1..] {
        comparisons.append(&mut std::mem::take(&mut function[test.block]).insts);
        comparisons.pop();
    }
    comparisons.iter().for_each(|&inst| function[inst].block = head);
    insert_at_end(function, head, &mut comparisons);
    let switch = function.terminator(head);
    function[switch].op = Opcode::Switch;
    function[switch].args = [last.tested].into_iter().chain(cases).collect();
    function[head].edges = edges.into();
}
