//! Turns a `switch` that only chooses a small constant into a look-up in a table of bytes, which
//! cannot be mispredicted.

use cranelift_entity::EntityRef;
use lectern_ir::Cond::{Ne, ULt};
use lectern_ir::{Block, Decls, Edge, Function, Inst, Module, Opcode, Shape, Type, Value};

use crate::edit::{Emitter, branch, ending, jump};
use crate::pipeline::{Session, is_finished};
use crate::rules::build;

/// Fewer cases than this are as quick to test.
const FEWEST_CASES: usize = 4;
const MOST_ENTRIES: i64 = 512;

/// What the cases of a switch have in common.
struct Plan {
    first: i64,
    /// For each value from `first` on.
    entries: Vec<u8>,
    /// Where they all go; none if they return.
    target: Option<Block>,
    /// What they all pass there, but for the argument at `chosen`.
    args: Vec<Value>,
    chosen: usize,
}

pub(crate) fn run(module: &mut Module, session: &mut Session) {
    let Module { decls, bodies, .. } = module;
    for function in bodies.values_mut().flatten() {
        if is_finished(function, decls) {
            continue;
        }
        for block in function.blocks.keys() {
            if let Some(plan) = plan(function, block) {
                let text =
                    || format!("this switch becomes a table of {} bytes", plan.entries.len());
                session.notes.add(function, ending(function, block).pos, text);
                tabulate(function, decls, block, plan);
            }
        }
    }
}

/// The block that an edge goes to and its arguments, or no block and the result if it only returns.
fn destination<'f>(function: &'f Function, edge: &'f Edge) -> (Option<Block>, &'f [Value]) {
    match function[edge.target].insts[..] {
        [only] if function[only].op == Opcode::Return && edge.args.is_empty() => {
            (None, &function[only].args)
        }
        _ => (Some(edge.target), &edge.args),
    }
}

fn plan(function: &Function, block: Block) -> Option<Plan> {
    let switch =
        Some(&function[*function[block].insts.last()?]).filter(|last| last.op == Opcode::Switch)?;
    let (&tested, cases) = switch.args.split_first()?;
    let (default, edges) = function[block].edges.split_last()?;
    let values = || cases.iter().map(|&case| function[case].imm);
    let (first, last) = (values().min()?, values().max()?);
    if function[tested].ty != Type::I32
        || cases.len() < FEWEST_CASES
        || last - first >= MOST_ENTRIES
    {
        return None;
    }
    let (target, args) = destination(function, &edges[0]);
    let varies = |&at: &usize| {
        edges
            .iter()
            .chain([default])
            .any(|edge| destination(function, edge).1.get(at) != Some(&args[at]))
    };
    let chosen = (0..args.len()).find(varies)?;
    let entry = |edge| {
        let (own_target, own) = destination(function, edge);
        let is_alike = own_target == target
            && own.len() == args.len()
            && (0..args.len()).all(|at| at == chosen || own[at] == args[at]);
        let value = is_alike
            .then(|| own[chosen])
            .filter(|&value| matches!(function[value].ty, Type::I32 | Type::Bool))?;
        i8::try_from(function.bits_of(value)?).ok().map(i8::cast_unsigned)
    };
    let mut entries = vec![entry(default); (last - first + 1) as usize];
    for (value, edge) in values().zip(edges) {
        entries[(value - first) as usize] = entry(edge);
    }
    Some(Plan {
        first,
        entries: entries.into_iter().collect::<Option<_>>()?,
        target,
        args: args.to_vec(),
        chosen,
    })
}

fn tabulate(function: &mut Function, decls: &mut Decls, block: Block, mut plan: Plan) {
    let switch = function[block].insts.pop().expect("it ends in the switch");
    let (tested, pos) = (function[switch].args[0], function[switch].pos);
    let default = function[block].edges.pop().expect("a switch has a default");
    let (lookup, mut insts) = (function.add_block(), vec![]);

    let out = &mut Emitter { function, block, pos, insts: &mut insts };
    let index = build!(out, Type::I32, (Sub tested {plan.first}));
    let is_inside = build!(out, Type::I32, (Cmp<ULt> index {plan.entries.len() as i64}));
    function[block].insts.append(&mut insts);
    branch(function, block, pos, is_inside, [lookup.into(), default]);

    let bytes = decls.intern_bytes(&plan.entries).index() as i64;
    let table = function.constant(Opcode::Bytes, Type::Ref(Shape::BYTES), bytes);
    let out = &mut Emitter { function, block: lookup, pos, insts: &mut insts };
    let place = out.op(Opcode::Element, Type::Place(Shape::I8), &[table, index]);
    let entry = out.op(Opcode::Load, Type::I32, &[place]);
    let is_flag = out.ty(plan.args[plan.chosen]) == Type::Bool;
    plan.args[plan.chosen] =
        if is_flag { build!(out, Type::I32, (Cmp<Ne> entry 0)) } else { entry };
    function[lookup].insts = insts;
    match plan.target {
        Some(target) => jump(function, lookup, pos, Edge::new(target, &plan.args)),
        None => function.terminate(
            lookup,
            Inst::new(Opcode::Return, Type::Void, &plan.args).at(pos),
            [],
        ),
    }
}
