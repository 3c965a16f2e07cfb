//! If-conversion: a branch whose two sides only compute a few values, and perhaps store to the same
//! place, becomes `select`, which cannot be mispredicted. Both sides then always run, so they must be cheap.

pub(crate) mod filter;
mod opening;

use lectern_ir::{Block, Edge, Flags, Function, Inst, Opcode, ShapeKind, Type, Types, Value};

use crate::edit::{Emitter, ending, insert_at_end};
use crate::graph::Graph;
use crate::memory::split_index;
use crate::number::is_pinned;
use crate::pipeline::{Context, FunctionPass};

/// The most that the instructions of both sides and the selects may cost, roughly in cycles.
const BUDGET: usize = 7;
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
    /// The store that it ends with.
    store: Option<Value>,
}

impl FunctionPass for IfConvert {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        cx.graph.require_cfg(function);
        let mut changed = false;
        // Backward, so that an inner branch is a plain side by the time that its outer one is seen.
        for &block in cx.graph.cfg.order.iter().rev() {
            opening::share(function, block, cx.graph);
            if let Some(sides) = convertible(function, block, cx.graph, &cx.decls.types) {
                cx.notes.add(function, ending(function, block).pos, || {
                    "this branch becomes a select".into()
                });
                self.convert(function, block, sides, &cx.decls.types);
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
    let may_load =
        read_one_object(function, edges, types) || read_one_row(function, block, edges, types);
    let [yes, no] = edges.map(|edge| side(function, edge, graph, may_load));
    let [stored, other] = [&yes, &no].map(|side| side.store.map(|store| &function[store].args));
    if yes.edge.target != no.edge.target || stored.map(|args| args[0]) != other.map(|args| args[0])
    {
        return None;
    }
    let mut cost = yes.cost + no.cost;
    let stored = stored.zip(other).map(|(a, b)| (&a[1], &b[1]));
    let choices = yes.edge.args.iter().zip(&no.edge.args).chain(stored).filter(|(a, b)| a != b);
    let is_single = choices.clone().count() == 1;
    for (&a, &b) in choices {
        if is_single
            && [[a, b], [b, a]]
                .into_iter()
                .any(|arms| is_record_holder(function, block, arms, graph))
        {
            return None;
        }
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

/// Whether a branch compares with the element at an index that a loop carries, as in
/// `if a[j] < a[best] { best = j }`. That seldom changes, and a `select` would put the load on the
/// loop's chain of dependences.
fn is_record_holder(
    function: &Function,
    block: Block,
    [index, rival]: [Value; 2],
    graph: &Graph,
) -> bool {
    let is_its_element = |&compared: &Value| {
        let Inst { op: Opcode::Load, ref args, .. } = function[compared] else { return false };
        let Inst { op: Opcode::Element, ref args, .. } = function[args[0]] else { return false };
        args[1] == index
            || function[args[1]].op == Opcode::Sub && function[args[1]].args[0] == index
            || split_index(function, args[1]).0 == Some(index)
    };
    function[index].op == Opcode::Param
        && !function[rival].args.contains(&index)
        && graph.has_retreating_edge(function[index].block)
        && function[ending(function, block).args[0]].args.iter().any(is_its_element)
}

/// Whether each side only loads a field of the same object, as a step down a tree does. The object
/// then exists whichever way the branch goes, and its fields most likely share a cache line.
fn read_one_object(function: &Function, edges: [&Edge; 2], types: &Types) -> bool {
    let [yes, no] = edges.map(|edge| {
        let field = only_read(function, edge, Opcode::Field)?;
        Some((field.args[0], types.fields[field.handle()].owner))
    });
    yes.is_some() && yes == no
}

/// The same for a tree in parallel arrays: each side only loads an element whose index the branch
/// has used already, in an array that is no longer.
fn read_one_row(function: &Function, block: Block, edges: [&Edge; 2], types: &Types) -> bool {
    let length = |element: &Inst| match function[element.args[0]].ty {
        Type::Place(shape) if let ShapeKind::Array(_, length) = types[shape] => Some(length),
        _ => None,
    };
    let compared = function[ending(function, block).args[0]].args.iter().map(|&arg| &function[arg]);
    let places =
        compared.filter(|inst| inst.op == Opcode::Load).map(|load| &function[load.args[0]]);
    let is_known = |element: &Inst| {
        let mut keys = places
            .clone()
            .filter(|key| key.op == Opcode::Element && key.args[1] == element.args[1]);
        keys.any(|key| length(key).is_some_and(|least| length(element) >= Some(least)))
    };
    edges.iter().all(|edge| only_read(function, edge, Opcode::Element).is_some_and(is_known))
}

/// The step to the place that a side loads a number or a reference from, if it does nothing else.
fn only_read<'f>(function: &'f Function, edge: &Edge, step: Opcode) -> Option<&'f Inst> {
    let insts = function[edge.target].insts.iter().copied();
    let mut insts = insts.filter(|&inst| function[inst].op != Opcode::Bind);
    let (place, load, last) = (insts.next()?, insts.next()?, insts.next()?);
    let is_read =
        [place, load, last].map(|inst| function[inst].op) == [step, Opcode::Load, Opcode::Jump];
    (is_read && function[load].args[0] == place).then(|| &function[place])
}

fn side(function: &Function, edge: &Edge, graph: &Graph, may_load: bool) -> Side {
    let data = &function[edge.target];
    let is_private = graph.cfg.preds(edge.target).len() == 1 && data.params.is_empty();
    let last = data.insts.iter().rev().skip(1).find(|&&inst| function[inst].op != Opcode::Bind);
    let store = last.copied().filter(|&inst| function[inst].op == Opcode::Store);
    let others = data.insts.iter().filter(|&&inst| Some(inst) != store);
    let costs = others.map(|&inst| cost(function, inst, may_load));
    match is_private.then(|| costs.sum()).flatten() {
        Some(cost) => Side { block: Some(edge.target), edge: data.edges[0].clone(), cost, store },
        None => Side { block: None, edge: edge.clone(), cost: 0, store: None },
    }
}

/// None for what must not run on the other side's behalf.
fn cost(function: &Function, inst: Value, may_load: bool) -> Option<usize> {
    let constant = || function.bits_of(function[inst].args[1]);
    match function[inst].op {
        Opcode::Mul if matches!(constant(), Some(3 | 5 | 9)) => Some(1),
        Opcode::Div | Opcode::Rem
            if constant().is_some_and(|by| by > 0 && by.count_ones() == 1) =>
        {
            Some(2)
        }
        Opcode::Field | Opcode::Element | Opcode::Load if may_load => Some(1),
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
    fn convert(
        &mut self,
        function: &mut Function,
        block: Block,
        [yes, no]: [Side; 2],
        types: &Types,
    ) {
        let branch = function.terminator(block);
        for side in [yes.block, no.block].into_iter().flatten() {
            let mut insts = std::mem::take(&mut function[side].insts);
            insts.pop();
            insts.retain(|&inst| {
                function[inst].op != Opcode::Store && function[inst].mark().is_none()
            });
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
        if let Some((first, second)) = yes.store.zip(no.store) {
            let (place, a, b) = (
                out.function[first].args[0],
                out.function[first].args[1],
                out.function[second].args[1],
            );
            let Type::Place(shape) = out.ty(place) else { unreachable!("it is stored to") };
            let ty = types.loaded_type(shape).expect("it is stored to");
            let value = if a == b { a } else { out.op(Opcode::Select, ty, &[condition, a, b]) };
            out.store(place, value);
        }
        insert_at_end(function, block, &mut self.insts);
        function.redirect(block, edge);
    }
}
