//! How each procedure gets at its free variables.
//!
//! A variable that is bound only once in a run is a global, and is free nowhere. A procedure that
//! is only ever called by name takes its free variables as arguments (lambda lifting). The others
//! are closures, and one with no free variables is made once for the whole run.

use cranelift_entity::SecondaryMap;
use lectern_source::with_stack;
use rustc_hash::FxHashSet;

use super::{Flow, Target};
use crate::primitives::Prim;
use crate::program::{Expr, Lambda, Op, Program, Role, Var};

/// A procedure with more free variables becomes a closure, lest its callers all carry them.
const MOST_LIFTED: usize = 8;

#[derive(Default)]
pub(crate) struct Closures {
    pub free: SecondaryMap<Lambda, Vec<Var>>,
    pub is_closure: SecondaryMap<Lambda, bool>,
    pub is_global: SecondaryMap<Var, bool>,
    pub is_captured: SecondaryMap<Var, bool>,
    /// Whether its tail calls can lead to an unknown procedure, whose result is never unboxed.
    pub ends_anywhere: SecondaryMap<Lambda, bool>,
}

pub(super) fn run(program: &Program, flow: &Flow) -> Closures {
    let mut analysis = Analysis {
        program,
        flow,
        closures: Closures::default(),
        function: program.main,
        runs_once: true,
        owners: SecondaryMap::new(),
        creators: SecondaryMap::new(),
        users: SecondaryMap::new(),
        tail_callers: SecondaryMap::new(),
        open_ended: vec![],
        needs: vec![],
    };
    analysis.walk(program[program.main].body, true);
    analysis.spread_free_variables();
    while let Some(lambda) = analysis.open_ended.pop() {
        if !std::mem::replace(&mut analysis.closures.ends_anywhere[lambda], true) {
            analysis.open_ended.extend(&analysis.tail_callers[lambda]);
        }
    }
    analysis.closures
}

struct Analysis<'p, 'a> {
    program: &'p Program<'a>,
    flow: &'p Flow,
    closures: Closures,
    /// The procedure being walked. A loop is part of the procedure around it.
    function: Lambda,
    runs_once: bool,
    /// The procedure that binds each variable, and whether it does so only once.
    owners: SecondaryMap<Var, (Lambda, bool)>,
    creators: SecondaryMap<Lambda, Lambda>,
    /// The procedures that mention each one's name.
    users: SecondaryMap<Lambda, Vec<Lambda>>,
    tail_callers: SecondaryMap<Lambda, Vec<Lambda>>,
    open_ended: Vec<Lambda>,
    /// Procedures with variables that they must be able to reach.
    needs: Vec<(Lambda, Var)>,
}

impl Analysis<'_, '_> {
    fn walk(&mut self, expr: Expr, is_tail: bool) {
        if !self.flow.is_reached(expr) {
            return;
        }
        let (program, node) = (self.program, &self.program[expr]);
        let mut parts = program.parts(expr);
        match node.op {
            Op::Ref(var, _) | Op::Set(var) => self.mention(var, true),
            Op::Define(var) => self.bind(var),
            Op::Lambda(lambda) => {
                self.closures.is_closure[lambda] = true;
                self.procedure(lambda);
            }
            Op::Fix(first) => {
                program
                    .group(first)
                    .flat_map(|lambda| program[lambda].var)
                    .for_each(|var| self.bind(var));
                program.group(first).for_each(|lambda| self.procedure(lambda));
            }
            Op::Call => {
                if let Some(var) =
                    program.named_var(parts[0]).filter(|&var| program[var].procedure.is_some())
                {
                    self.mention(var, false);
                    parts = &parts[1..];
                }
                match self.flow.target(program, expr) {
                    Target::Clause(callee) if is_tail => {
                        self.tail_callers[callee].push(self.function)
                    }
                    Target::Unknown if is_tail => self.open_ended.push(self.function),
                    _ => {}
                }
            }
            Op::Prim(Prim::Apply) if is_tail => self.open_ended.push(self.function),
            _ => {}
        }
        if let (Op::Call | Op::Prim(_), Some(site)) = (node.op, node.site.passed) {
            self.mention(site, true);
        }
        let first_tail = match node.op {
            Op::If => 1,
            Op::Or | Op::Sequence => parts.len() - 1,
            _ => usize::MAX,
        };
        for (index, &part) in parts.iter().enumerate() {
            with_stack(|| self.walk(part, is_tail && index >= first_tail));
        }
        if let Op::Loop(lambda) = node.op {
            self.body(lambda, self.function, is_tail);
        }
    }

    fn procedure(&mut self, lambda: Lambda) {
        self.creators[lambda] = self.function;
        self.body(lambda, lambda, true);
    }

    fn body(&mut self, lambda: Lambda, function: Lambda, is_tail: bool) {
        let (outer, procedure) = ((self.function, self.runs_once), &self.program[lambda]);
        (self.function, self.runs_once) = (function, false);
        procedure.params.iter().chain(&procedure.site).for_each(|&param| self.bind(param));
        with_stack(|| self.walk(procedure.body, is_tail));
        (self.function, self.runs_once) = outer;
    }

    fn bind(&mut self, var: Var) {
        self.owners[var] = (self.function, self.runs_once);
        self.closures.is_global[var] |= self.program[var].is_top_level;
    }

    fn mention(&mut self, var: Var, is_value: bool) {
        match self.program[var].procedure {
            Some(lambda) if self.program[lambda].role == Role::Loop => {}
            Some(lambda) => {
                self.closures.is_closure[lambda] |= is_value;
                if self.users[lambda].last() != Some(&self.function) {
                    self.users[lambda].push(self.function);
                }
            }
            None if self.program[var].is_top_level || self.owners[var].0 == self.function => {}
            None if self.owners[var].1 => self.closures.is_global[var] = true,
            None => self.needs.push((self.function, var)),
        }
    }

    fn spread_free_variables(&mut self) {
        let (closures, mut seen) = (&mut self.closures, FxHashSet::default());
        while let Some((lambda, var)) = self.needs.pop() {
            let name = self.program[lambda].var;
            if self.owners[var].0 == lambda || name == Some(var) || !seen.insert((lambda, var)) {
                continue;
            }
            closures.is_captured[var] = true;
            let (free, users) = (&mut closures.free[lambda], self.users[lambda].iter());
            free.push(var);
            let was_closure = closures.is_closure[lambda];
            if !was_closure && free.len() <= MOST_LIFTED {
                self.needs.extend(users.map(|&user| (user, var)));
                continue;
            }
            closures.is_closure[lambda] = true;
            let new = if was_closure { &free[free.len() - 1..] } else { &free[..] };
            self.needs.extend(new.iter().map(|&var| (self.creators[lambda], var)));
            if let Some(name) = name.filter(|_| new.len() == free.len()) {
                self.needs.extend(users.map(|&user| (user, name)));
            }
        }
    }
}
