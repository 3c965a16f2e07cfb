//! Which values reach each place, and which code can run at all.
//!
//! Kinds flow along the edges of a graph. A place knows which procedure it holds only if that is a
//! single one; procedures that meet *escape*, and every call of an unknown procedure may reach them
//! (sub-0CFA: Ashley and Dybvig, 1998). Pairs and vectors that meet share their contents from then
//! on (one-level flow: Das, 2000). Each place changes a bounded number of times, so the work is
//! linear. A procedure or an arm joins the graph only once it is found to be reachable.

mod graph;
mod rules;

use cranelift_entity::{PrimaryMap, SecondaryMap};

use crate::kinds::Kinds;
use crate::program::{Expr, Lambda, Program, RecordType, Var};
use graph::{Callee, Fact, Slot};
pub(super) use rules::run;

#[derive(Default)]
pub(crate) struct Flow {
    facts: PrimaryMap<Slot, Fact>,
    exprs: SecondaryMap<Expr, Slot>,
    vars: SecondaryMap<Var, Slot>,
    results: SecondaryMap<Lambda, Slot>,
    fields: SecondaryMap<RecordType, Vec<Slot>>,
    /// The clauses that `apply` or a call of an unknown procedure may reach.
    pub is_dispatched: SecondaryMap<Lambda, bool>,
    /// The numbers of arguments that such calls have or such clauses require, in ascending order.
    pub arities: Vec<usize>,
}

/// Where a call goes.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    /// The operator is never a procedure.
    Nowhere,
    Clause(Lambda),
    /// To a procedure that takes another number of arguments.
    Misfit(Lambda),
    Unknown,
}

impl Flow {
    /// None if the expression never runs, or never returns.
    pub(crate) fn kinds(&self, expr: Expr) -> Kinds {
        self.facts[self.exprs[expr]].kinds
    }

    pub(crate) fn var_kinds(&self, var: Var) -> Kinds {
        self.facts[self.vars[var]].kinds
    }

    pub(crate) fn result_kinds(&self, lambda: Lambda) -> Kinds {
        self.facts[self.results[lambda]].kinds
    }

    pub(crate) fn field_kinds(&self, record: RecordType, field: usize) -> Kinds {
        self.fields[record].get(field).map_or(Kinds::NONE, |&slot| self.facts[slot].kinds)
    }

    pub(crate) fn is_reached(&self, expr: Expr) -> bool {
        self.exprs[expr] != Slot::UNREACHED
    }

    pub(crate) fn target(&self, program: &Program, call: Expr) -> Target {
        let parts = program.parts(call);
        match self.facts[self.exprs[parts[0]]].callee {
            Callee::None => Target::Nowhere,
            Callee::One(lambda) => program
                .clause_for(lambda, parts.len() - 1)
                .map_or(Target::Misfit(lambda), Target::Clause),
            Callee::Many => Target::Unknown,
        }
    }
}
