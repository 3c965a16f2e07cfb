//! Turns a global into a constant if the program sets it only once, to a number, before anything
//! else can run. That is how a size or a modulus is often declared.

use cranelift_entity::SecondaryMap;
use lectern_ir::{Flags, Function, Global, Module, Opcode, ShapeKind, Type, Value, parallel};

use crate::objects::is_whole_and_typed;
use crate::pipeline::{Session, is_finished};

pub(crate) fn run(module: &mut Module, session: &mut Session) {
    let entry = module.decls.entry.filter(|_| is_whole_and_typed(module));
    let Some(entry) = entry.and_then(|entry| module.bodies[entry].as_ref()) else { return };
    let mut constants: SecondaryMap<Global, Option<i64>> = SecondaryMap::new();
    let opening = entry[Function::ENTRY].insts.iter().map(|&inst| &entry[inst]);
    for inst in opening.take_while(|inst| !inst.op.has(Flags::READS.or(Flags::RAISES))) {
        if let (Opcode::Store, &[place, value]) = (inst.op, &inst.args[..])
            && let (Some(global), Type::Place(shape)) = (global_of(entry, place), entry[place].ty)
            && matches!(module.decls.types[shape], ShapeKind::Scalar(ty) if !ty.is_traced())
        {
            constants[global] = entry.bits_of(value);
        }
    }
    if constants.is_empty() {
        return;
    }
    let mut changes: SecondaryMap<Global, u32> = SecondaryMap::new();
    for changed in parallel::map_functions(module, |_: &mut (), function, _| may_change(function)) {
        changed.into_iter().for_each(|global| changes[global] += 1);
    }
    let Module { decls, bodies, .. } = module;
    for function in bodies.values_mut().flatten().filter(|body| !is_finished(body, decls)) {
        for load in function.values.keys() {
            if function[load].op == Opcode::Load
                && let Some(global) = global_of(function, function[load].args[0])
                && let Some(bits) = constants[global].filter(|_| changes[global] == 1)
            {
                let text = || format!("{} never changes", decls.globals[global].name);
                session.notes.add(function, function[load].pos, text);
                let constant = function.number(function[load].ty, bits);
                function.replace(load, constant);
            }
        }
    }
}

fn global_of(function: &Function, value: Value) -> Option<Global> {
    (function[value].op == Opcode::Global).then(|| function[value].handle())
}

/// A global for each use of its place other than a load.
fn may_change(function: &Function) -> Vec<Global> {
    let uses = function.blocks.values().flat_map(|block| {
        let insts = block.insts.iter().map(|&inst| &function[inst]);
        let operands = insts
            .filter(|inst| !matches!(inst.op, Opcode::Load | Opcode::Bind))
            .flat_map(|inst| &inst.args);
        operands.chain(block.edges.iter().flat_map(|edge| &edge.args))
    });
    uses.filter_map(|&used| global_of(function, used)).collect()
}
