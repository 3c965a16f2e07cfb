//! Half the calls of a recursion over a tree end at once, at the test for a leaf. Where the function
//! is too big to inline, that test alone is inlined, and spares those calls their frames.

use lectern_ir::{Block, Decls, Flags, Function, Inst, Opcode, Type, Value};

use crate::edit::{ending, size};

/// The most instructions in the test and the way out together.
const MOST_INSTS: usize = 8;
/// The most blocks that either may jump through.
const LONGEST_RUN: usize = 3;

/// A function that does the same: it returns early as this one does, or else calls it.
pub(super) fn guard_of(function: &Function, decls: &Decls) -> Option<Function> {
    let way_in = quiet_run(function, Function::ENTRY)?;
    let test = *way_in.last().filter(|&&block| ending(function, block).op == Opcode::Branch)?;
    let out = function[test].edges.iter().position(|edge| {
        quiet_run(function, edge.target).is_some_and(|way_out| {
            way_out.last().is_some_and(|&block| ending(function, block).op == Opcode::Return)
                && size(function, &way_in) + size(function, &way_out) <= MOST_INSTS
        })
    })?;

    let mut guard = function.clone();
    let (block, result) = (guard.add_block(), decls.signature(function.id).result);
    let callee = decls.symbol_value(&mut guard, lectern_ir::Symbol::Function(function.id));
    let args: Vec<Value> = [callee].into_iter().chain(function.params().iter().copied()).collect();
    // With no position of its own, the call takes that of the one which it replaces.
    let call = guard.append(block, Inst::new(Opcode::TailCall, Type::Void, &args));
    guard.demote_tail_call(call, result);
    guard[test].edges[1 - out] = block.into();
    Some(guard)
}

/// The blocks from this one up to a branch or a return, if they could run twice unnoticed.
fn quiet_run(function: &Function, first: Block) -> Option<Vec<Block>> {
    let next = |&block: &Block| {
        (ending(function, block).op == Opcode::Jump).then(|| function[block].edges[0].target)
    };
    let run: Vec<Block> = std::iter::successors(Some(first), next).take(LONGEST_RUN).collect();
    let is_quiet = |&inst: &Value| {
        let op = function[inst].op;
        op.has(Flags::PURE.or(Flags::GUARDED))
            || matches!(op, Opcode::Bind | Opcode::Jump | Opcode::Branch | Opcode::Return)
    };
    run.iter().flat_map(|&block| &function[block].insts).all(is_quiet).then_some(run)
}
