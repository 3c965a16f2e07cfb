//! Sees through the variables that are never assigned: to constants, to other variables and to
//! procedures. It goes through the table of expressions, in no order of the program's.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use crate::kinds::Kinds;
use crate::primitives::Prim;
use crate::program::{Constant, Expr, Op, Program, Var, Variable};

pub(super) fn check_early_variables(program: &mut Program) {
    if !program.vars.values().any(|variable| variable.is_early) {
        return;
    }
    for expr in program.nodes.keys() {
        if let Some(var) = program.named_var(expr).filter(|&var| program[var].is_early) {
            let unchecked = program.nodes.push(program[expr]);
            program.replace(expr, Op::Prim(Prim::Defined), &[unchecked]);
            program[expr].site.who = program[var].name;
        }
    }
}

pub(super) fn run(program: &mut Program) {
    let mut same: SecondaryMap<Var, PackedOption<Expr>> =
        SecondaryMap::with_capacity(program.vars.len());
    for expr in program.nodes.keys() {
        match program[expr].op {
            Op::Define(var) if !program[var].is_assigned => {
                let value = program.parts(expr)[0];
                match program[value].op {
                    Op::Lambda(lambda) => {
                        program.name_procedure(var, lambda, None);
                        program.replace(expr, Op::Fix(lambda), &[]);
                    }
                    // The definition stays, for a debugger to show.
                    Op::Constant(_) => same[var] = value.into(),
                    Op::Ref(other, _) if !program[other].is_assigned => {
                        same[var] = value.into();
                        if !(program.keeps_all && program[var].name.is_some()) {
                            program.replace(expr, Op::Constant(Constant::Only(Kinds::VOID)), &[]);
                        }
                    }
                    _ => {}
                }
            }
            Op::Call => name_operator(program, expr),
            _ => {}
        }
    }
    let mut chain = vec![];
    for expr in program.nodes.keys() {
        let mut last = expr;
        while let Some(next) = program.named_var(last).and_then(|var| same[var].expand()) {
            chain.push(std::mem::replace(&mut last, next));
        }
        chain.drain(..).for_each(|link| program[link].op = program[last].op);
    }
}

/// Turns `((lambda ...) argument ...)` into the call of a named procedure.
fn name_operator(program: &mut Program, call: Expr) {
    let operator = program.parts(call)[0];
    if let Op::Lambda(lambda) = program[operator].op {
        let var = program.vars.push(Variable::default());
        program.name_procedure(var, lambda, None);
        program[operator].op = Op::Ref(var, Kinds::ALL);
        let parts = [
            program.add(Op::Fix(lambda), &[], program[call].site),
            program.nodes.push(program[call]),
        ];
        program.replace(call, Op::Sequence, &parts);
    }
}
