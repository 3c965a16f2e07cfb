//! If-conversion: a branch whose two sides only compute a few values and meet again becomes
//! `select`, which cannot be mispredicted. Both sides then always run, so they must be cheap.

use lectern_ir::{Block, Edge, Flags, Function, Opcode, Types, Value};

use crate::edit::{Emitter, ending, insert_at_end};
use crate::graph::Graph;
use crate::number::is_pinned;
use crate::pipeline::{Context, FunctionPass};

/// The most that the instructions of both sides and the selects may cost, roughly in cycles.
const BUDGET: usize = 6;
const SELECT_COST: usize = 1;

#[derive(Default)]
pub(crate) struct IfConvert {
    insts: Vec<Value>,
}

/// One side of a branch: the block on it, if there is one, and its edge to the join.
struct Side {
    block: Option<Block>,
    edge: Edge,
    cost: usize,
}

impl FunctionPass for IfConvert {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        cx.graph.require_cfg(function);
        let mut changed = false;
        // Backward, so that an inner branch is a plain side by the time that its outer one is seen.
        for &block in cx.graph.cfg.order.iter().rev() {
            if let Some(sides) = convertible(function, block, cx.graph, &cx.decls.types) {
                cx.notes.add(function, ending(function, block).pos, || {
                    "this branch becomes a select".into()
                });
                self.convert(function, block, sides);
                changed = true;
            }
        }
        if changed {
            cx.graph.invalidate();
            cx.request_follow_up();
        }
    }
}

fn convertible(
    function: &Function,
    block: Block,
    graph: &Graph,
    types: &Types,
) -> Option<[Side; 2]> {
    if ending(function, block).op != Opcode::Branch || awaits_division(function, block) {
        return None;
    }
    let edges = [0, 1].map(|index| &function[block].edges[index]);
    let may_load = read_one_object(function, edges, types);
    let [yes, no] = edges.map(|edge| side(function, edge, graph, may_load));
    if yes.edge.target != no.edge.target {
        return None;
    }
    let mut cost = yes.cost + no.cost;
    let choices = yes.edge.args.iter().zip(&no.edge.args).filter(|(a, b)| a != b);
    for (&a, &b) in choices {
        let ty = function[a].ty;
        if ty.is_borrowed() || ty.is_float() && !is_min_or_max(function, block, a, b) {
            return None;
        }
        cost += SELECT_COST;
    }
    (cost <= BUDGET).then_some([yes, no])
}

/// Whether a branch tests the outcome of a division. A predicted branch lets the next division
/// start meanwhile, and a `select` would make all that follows wait.
fn awaits_division(function: &Function, block: Block) -> bool {
    const STEPS: u32 = 3;
    fn divides(function: &Function, block: Block, value: Value, steps: u32) -> bool {
        let inst = &function[value];
        match inst.op {
            // One from further back, as from before a loop, is over by now.
            _ if inst.block != block => false,
            Opcode::Div | Opcode::Rem | Opcode::UDiv | Opcode::URem => {
                function.bits_of(inst.args[1]).is_none()
            }
            op if steps > 0 && op.has(Flags::PURE) => {
                inst.args.iter().any(|&arg| divides(function, block, arg, steps - 1))
            }
            _ => false,
        }
    }
    divides(function, block, ending(function, block).args[0], STEPS)
}

/// Whether each side only loads a field of the same object, as a step down a tree does. The object
/// then exists whichever way the branch goes, and its fields most likely share a cache line.
fn read_one_object(function: &Function, edges: [&Edge; 2], types: &Types) -> bool {
    let [yes, no] = edges.map(|edge| {
        let insts = function[edge.target].insts.iter().copied();
        let mut insts = insts.filter(|&inst| function[inst].op != Opcode::Bind);
        let (field, load, last) = (insts.next()?, insts.next()?, insts.next()?);
        let is_read = [field, load, last].map(|inst| function[inst].op)
            == [Opcode::Field, Opcode::Load, Opcode::Jump];
        (is_read && function[load].args[0] == field)
            .then(|| (function[field].args[0], types.fields[function[field].handle()].owner))
    });
    yes.is_some() && yes == no
}

fn side(function: &Function, edge: &Edge, graph: &Graph, may_load: bool) -> Side {
    let data = &function[edge.target];
    let is_private = graph.cfg.preds(edge.target).len() == 1 && data.params.is_empty();
    let costs = data.insts.iter().map(|&inst| cost(function, inst, may_load));
    match is_private.then(|| costs.sum()).flatten() {
        Some(cost) => Side { block: Some(edge.target), edge: data.edges[0].clone(), cost },
        None => Side { block: None, edge: edge.clone(), cost: 0 },
    }
}

/// None for what must not run on the other side's behalf.
fn cost(function: &Function, inst: Value, may_load: bool) -> Option<usize> {
    match function[inst].op {
        Opcode::Field | Opcode::Load if may_load => Some(1),
        Opcode::Jump | Opcode::Bind => Some(0),
        Opcode::Mul
        | Opcode::FAdd
        | Opcode::FSub
        | Opcode::FMul
        | Opcode::IntToFloat
        | Opcode::FloatToInt => Some(3),
        Opcode::FDiv | Opcode::FSqrt | Opcode::IsInstance => None,
        op => (op.has(Flags::PURE) && !is_pinned(function, &function[inst])).then_some(1),
    }
}

/// Processors have an instruction for this one choice between floats, and for no other.
fn is_min_or_max(function: &Function, block: Block, a: Value, b: Value) -> bool {
    let condition = &function[ending(function, block).args[0]];
    condition.op == Opcode::FCmp && (condition.args[..] == [a, b] || condition.args[..] == [b, a])
}

impl IfConvert {
    fn convert(&mut self, function: &mut Function, block: Block, [yes, no]: [Side; 2]) {
        let branch = function.terminator(block);
        for side in [yes.block, no.block].into_iter().flatten() {
            let mut insts = std::mem::take(&mut function[side].insts);
            insts.pop();
            for &inst in &insts {
                function[inst].block = block;
                // The variable now has this value or its old one, until the join binds it anew.
                if function[inst].op == Opcode::Bind {
                    function[inst].args.clear();
                }
            }
            self.insts.append(&mut insts);
        }
        let (condition, mut edge) = (function[branch].args[0], yes.edge);
        let mut out = Emitter::at(function, branch, &mut self.insts);
        for (index, (arg, &other)) in edge.args.iter_mut().zip(&no.edge.args).enumerate() {
            if *arg != other {
                let ty = out.ty(out.function[edge.target].params[index]);
                *arg = out.op(Opcode::Select, ty, &[condition, *arg, other]);
            }
        }
        insert_at_end(function, block, &mut self.insts);
        function.redirect(block, edge);
    }
}
