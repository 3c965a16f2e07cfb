//! What is learnt from seeing the whole program, before it is lowered.

mod closures;
mod flow;
mod loops;
mod propagate;
mod refine;
mod specialize;

use crate::program::Program;
pub(crate) use closures::Closures;
pub(crate) use flow::{Flow, Target};

pub(crate) fn analyze(program: &mut Program) -> (Flow, Closures) {
    propagate::check_early_variables(program);
    propagate::run(program);
    specialize::run(program);
    propagate::run(program);
    loops::run(program);
    propagate::run(program);
    refine::run(program);
    let flow = flow::run(program);
    let closures = closures::run(program, &flow);
    (flow, closures)
}
