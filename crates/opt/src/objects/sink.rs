//! Puts off a `new` until the values of its fields are ready. Stores that follow an allocation with
//! no call or other allocation between need neither zeroing before them nor a write barrier.

use lectern_ir::{Flags, Function, Opcode, Value};

use crate::pipeline::{Context, FunctionPass};

/// How far past a `new` to look for its stores.
const WINDOW: usize = 64;

#[derive(Default)]
pub(crate) struct SinkAllocations;

impl FunctionPass for SinkAllocations {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        if !function.values.values().any(|inst| inst.op == Opcode::New) {
            return;
        }
        cx.graph.require_cfg(function);
        for &block in &cx.graph.cfg.order {
            let mut insts = std::mem::take(&mut function[block].insts);
            // Backward, so that an object follows the objects that it holds.
            for start in (0..insts.len()).rev() {
                let object = insts[start];
                if function[object].op != Opcode::New {
                    continue;
                }
                if let Some(length) = initialization(function, &insts[start..]) {
                    // The sort is stable, so both kinds keep their order.
                    insts[start..start + length]
                        .sort_by_key(|&inst| builds(function, inst, object));
                    let text = || "this object is now allocated once its fields are ready".into();
                    cx.notes.add(function, function[object].pos, text);
                }
            }
            function[block].insts = insts;
        }
    }
}

/// How many of these instructions, of which the first is a `new`, run up to the last store that
/// nothing can have seen the object before. None if no call or allocation interrupts them.
fn initialization(function: &Function, insts: &[Value]) -> Option<usize> {
    let (object, mut is_interrupted, mut length) = (insts[0], false, None);
    for (index, &value) in insts.iter().enumerate().take(WINDOW).skip(1) {
        let inst = &function[value];
        if builds(function, value, object) {
            if inst.op == Opcode::Store && is_interrupted {
                length = Some(index + 1);
            }
        } else if inst.args.iter().any(|&arg| arg == object || is_field(function, arg, object)) {
            break;
        } else {
            is_interrupted |= inst.op.has(Flags::RAISES);
        }
    }
    length
}

/// Whether an instruction makes the object, finds one of its fields or stores to one.
fn builds(function: &Function, inst: Value, object: Value) -> bool {
    let is_store = function[inst].op == Opcode::Store;
    inst == object
        || is_field(function, if is_store { function[inst].args[0] } else { inst }, object)
}

fn is_field(function: &Function, place: Value, object: Value) -> bool {
    function[place].op == Opcode::Field && function[place].args[0] == object
}
