//! A local procedure that is entered from one place needs no function of its own: its body goes to
//! that place, as a loop if it calls itself there, which it may do in tail position only. This is
//! the simplest case of contification (Fluet and Weeks, 2001).

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::program::{Expr, Exprs, Lambda, Op, Program, Role};

/// How the live part of the program mentions a procedure.
#[derive(Clone, Default)]
struct Mentions {
    is_live: bool,
    /// Whether it is mentioned other than by a call that it accepts.
    is_value: bool,
    calls: SmallVec<[Expr; 2]>,
}

pub(super) fn run(program: &mut Program) {
    let mentions = mentions(program);
    // Inner procedures come later in the table, and are settled first.
    for lambda in program.lambdas.keys().rev() {
        let (Mentions { is_live, is_value, calls }, procedure) =
            (&mentions[lambda], &program[lambda]);
        let is_local = procedure.var.is_some_and(|var| !program[var].is_top_level);
        if !is_live {
            program[lambda].role = Role::Dropped;
        } else if *is_value || !is_local || procedure.site.is_some() {
            continue;
        } else if let [call] = calls[..] {
            if !(program.keeps_all && procedure.var.is_some_and(|var| program[var].name.is_some()))
            {
                program.substitute_body(call, lambda);
            }
        } else if !procedure.has_rest
            && let Some(entry) = only_entry(program, lambda, calls)
        {
            let arguments = Exprs::from_slice(&program.parts(entry)[1..]);
            program.replace(entry, Op::Loop(lambda), &arguments);
            program[lambda].role = Role::Loop;
        }
    }
}

fn mentions(program: &Program) -> SecondaryMap<Lambda, Mentions> {
    let mut mentions: SecondaryMap<Lambda, Mentions> =
        SecondaryMap::with_capacity(program.lambdas.len());
    let mut mention = |first: Lambda, call: Option<Expr>, pending: &mut Vec<Expr>| {
        mentions[first].calls.extend(call);
        for clause in program.clauses(first) {
            mentions[clause].is_value |= call.is_none();
            if !std::mem::replace(&mut mentions[clause].is_live, true) {
                pending.push(program[clause].body);
            }
        }
    };
    let mut pending = vec![];
    for root in program.failures.all().into_iter().chain([program.main]) {
        mention(root, None, &mut pending);
    }
    while let Some(expr) = pending.pop() {
        match (program[expr].op, program.parts(expr)) {
            (Op::Call, [operator, operands @ ..])
                if let Some(callee) = program.named_procedure(*operator)
                    && program[callee].accepts(operands.len()) =>
            {
                mention(callee, Some(expr), &mut pending);
                pending.extend(operands);
            }
            (Op::Ref(var, _), _) if let Some(lambda) = program[var].procedure => {
                mention(lambda, None, &mut pending)
            }
            (Op::Lambda(lambda), _) => mention(lambda, None, &mut pending),
            (_, parts) => pending.extend(parts),
        }
    }
    mentions
}

/// The one call that is not the procedure's own tail call, if all the others are.
fn only_entry(program: &Program, lambda: Lambda, calls: &[Expr]) -> Option<Expr> {
    // All the calls are folded in, and the tail calls out again.
    let mut entry = calls.iter().fold(0, |folded, call| folded ^ call.as_u32());
    let (mut left, mut tails) = (calls.len(), vec![program[lambda].body]);
    while left > 1 {
        let expr = tails.pop()?;
        match (program[expr].op, program.parts(expr)) {
            (Op::If, [_, arms @ ..]) => tails.extend(arms),
            (Op::Or | Op::Sequence, [.., last]) => tails.push(*last),
            (Op::Loop(inner), _) => tails.push(program[inner].body),
            (Op::Call, [operator, ..]) if program.named_procedure(*operator) == Some(lambda) => {
                (left, entry) = (left - 1, entry ^ expr.as_u32());
            }
            _ => {}
        }
    }
    Some(Expr::from_u32(entry))
}
