//! Gives each call of a higher-order procedure a copy of its own. In the copy a parameter holds
//! just one procedure, so the flow analysis makes its calls direct and the optimizer can inline
//! them. Calls of templates are replaced by copies of their bodies.

use cranelift_entity::SecondaryMap;
use lectern_source::with_stack;
use rustc_hash::FxHashMap;

use crate::kinds::Kinds;
use crate::primitives::Prim;
use crate::program::{Expr, Exprs, Lambda, Op, Program, Role, Site, Var};

/// In expressions. Copying a larger procedure would gain too little.
const LARGEST_COPY: usize = 400;
/// Copies may add this many expressions, and half as many as the program has.
const BASIC_BUDGET: usize = 3000;

pub(super) fn run(program: &mut Program) {
    let mut specializer = Specializer {
        is_higher_order: higher_order(program),
        budget: BASIC_BUDGET + program.nodes.len() / 2,
        program,
        is_visited: SecondaryMap::new(),
        instance: SecondaryMap::new(),
        renamed: FxHashMap::default(),
        inlined_at: None,
    };
    specializer.visit(specializer.program.main);
}

/// The procedures that call a parameter, or pass one to where it is called.
fn higher_order(program: &Program) -> SecondaryMap<Lambda, bool> {
    let (mut called, mut passed) = (vec![], vec![]);
    for (expr, node) in &program.nodes {
        if let (Op::Call | Op::Prim(Prim::Apply), [operator, operands @ ..]) =
            (node.op, program.parts(expr))
        {
            match program.named_procedure(*operator) {
                Some(callee) => {
                    let pairs = program[callee].params.iter().zip(operands);
                    passed.extend(
                        pairs.filter_map(|(&to, &from)| {
                            Some((to.as_u32(), program.named_var(from)?))
                        }),
                    );
                }
                None => called.extend(program.named_var(*operator)),
            }
        }
    }
    passed.sort_unstable_by_key(|&(to, _)| to);
    let mut is_called: SecondaryMap<Var, bool> = SecondaryMap::new();
    while let Some(var) = called.pop() {
        if !std::mem::replace(&mut is_called[var], true) {
            let sources = &passed[passed.partition_point(|&(to, _)| to < var.as_u32())..];
            called.extend(
                sources.iter().take_while(|&&(to, _)| to == var.as_u32()).map(|&(_, from)| from),
            );
        }
    }
    let mut is_higher_order = SecondaryMap::new();
    for (lambda, procedure) in
        program.lambdas.iter().filter(|(_, procedure)| procedure.site.is_none())
    {
        is_higher_order[lambda] = procedure.params.iter().any(|&param| is_called[param]);
    }
    is_higher_order
}

struct Specializer<'p, 'a> {
    program: &'p mut Program<'a>,
    is_higher_order: SecondaryMap<Lambda, bool>,
    is_visited: SecondaryMap<Lambda, bool>,
    /// While a procedure or a copy of it is visited: the one that recursive calls go to.
    instance: SecondaryMap<Lambda, Option<Lambda>>,
    budget: usize,
    /// The variables of the copy under way.
    renamed: FxHashMap<Var, Var>,
    /// If that is of a template: its call.
    inlined_at: Option<Site<'a>>,
}

impl Specializer<'_, '_> {
    fn visit(&mut self, lambda: Lambda) {
        if !std::mem::replace(&mut self.is_visited[lambda], true) {
            self.visit_as(lambda, lambda);
        }
    }

    fn visit_as(&mut self, original: Lambda, instance: Lambda) {
        let outer = self.instance[original].replace(instance);
        with_stack(|| self.walk(self.program[instance].body));
        self.instance[original] = outer;
    }

    fn walk(&mut self, expr: Expr) {
        match self.program[expr].op {
            Op::Constant(_) | Op::Fix(_) => {}
            Op::Lambda(lambda) => self.visit(lambda),
            Op::Ref(var, _) => {
                self.program[var].procedure.into_iter().for_each(|lambda| self.visit(lambda))
            }
            Op::Call
                if let Some(callee) = self.program.named_procedure(self.program.parts(expr)[0]) =>
            {
                self.walk_parts(expr, 1);
                with_stack(|| self.known_call(expr, callee));
            }
            _ => self.walk_parts(expr, 0),
        }
    }

    fn walk_parts(&mut self, expr: Expr, first: usize) {
        let count = self.program.parts(expr).len();
        with_stack(|| (first..count).for_each(|index| self.walk(self.program.parts(expr)[index])));
    }

    fn known_call(&mut self, call: Expr, callee: Lambda) {
        let Some(clause) = self.program.clause_for(callee, self.program.parts(call).len() - 1)
        else {
            return self.visit(callee);
        };
        if self.program[clause].role == Role::Template {
            return self.inline(call, clause);
        }
        let instance = self.instance[callee].or_else(|| self.copy_for_call(callee));
        match instance {
            Some(instance) => {
                let (operator, var) = (self.program.parts(call)[0], self.program[instance].var);
                self.program[operator].op = Op::Ref(var.expect("it has a name"), Kinds::ALL);
            }
            None => self.visit(callee),
        }
    }

    fn copy_for_call(&mut self, callee: Lambda) -> Option<Lambda> {
        if !self.is_higher_order[callee] {
            return None;
        }
        let Some(size) = self.size(callee).filter(|&size| size <= self.budget) else {
            self.is_higher_order[callee] = false;
            return None;
        };
        self.budget -= size;
        self.renamed.clear();
        let copy = self.copy_procedure(callee);
        let var = self.program.vars.push(self.program[self.program[callee].var?].clone());
        let sibling = self.program[callee].sibling.replace(copy);
        self.program.name_procedure(var, copy, sibling);
        (self.is_visited[copy], self.is_higher_order[copy]) = (true, false);
        self.visit_as(callee, copy);
        Some(copy)
    }

    /// None if it is too large.
    fn size(&self, lambda: Lambda) -> Option<usize> {
        let (mut size, mut pending) = (0, vec![self.program[lambda].body]);
        while let Some(expr) = pending.pop() {
            size = Some(size + 1).filter(|size| size + pending.len() <= LARGEST_COPY)?;
            pending.extend(self.program.parts(expr));
            match self.program[expr].op {
                Op::Lambda(inner) => pending.push(self.program[inner].body),
                Op::Fix(first) => {
                    pending.extend(self.program.siblings(first).map(|l| self.program[l].body))
                }
                _ => {}
            }
        }
        Some(size)
    }

    fn inline(&mut self, call: Expr, template: Lambda) {
        self.renamed.clear();
        self.inlined_at = Some(self.program[call].site);
        let copy = self.copy_procedure(template);
        self.inlined_at = None;
        self.program.substitute_body(call, copy);
    }

    fn copy_procedure(&mut self, lambda: Lambda) -> Lambda {
        let copy = self.program.lambdas.push(self.program[lambda].clone());
        self.is_higher_order[copy] = self.is_higher_order[lambda];
        for index in 0..self.program[copy].params.len() {
            self.program[copy].params[index] = self.rename(self.program[lambda].params[index]);
        }
        self.program[copy].site = self.program[lambda].site.map(|site| self.rename(site));
        self.program[copy].body = self.copy(self.program[lambda].body);
        copy
    }

    fn rename(&mut self, var: Var) -> Var {
        let copy = self.program.vars.push(self.program[var].clone());
        self.renamed.insert(var, copy);
        copy
    }

    fn copy(&mut self, expr: Expr) -> Expr {
        let mut parts = Exprs::from_slice(self.program.parts(expr));
        with_stack(|| parts.iter_mut().for_each(|part| *part = self.copy(*part)));
        let current = |var: Var| self.renamed.get(&var).copied().unwrap_or(var);
        let site = self.program[expr].site;
        let site = match self.inlined_at {
            Some(call) => Site { who: site.who, ..call },
            None => Site { passed: site.passed.map(current), ..site },
        };
        let op = match self.program[expr].op {
            Op::Ref(var, kinds) => Op::Ref(current(var), kinds),
            Op::Set(var) => Op::Set(current(var)),
            Op::Define(var) => Op::Define(self.rename(var)),
            Op::Lambda(lambda) => Op::Lambda(self.copy_procedure(lambda)),
            Op::Fix(first) => Op::Fix(self.copy_group(first)),
            other => other,
        };
        self.program.add(op, &parts, site)
    }

    fn copy_group(&mut self, first: Lambda) -> Lambda {
        let group: Vec<Lambda> = self.program.siblings(first).collect();
        let rename =
            |&lambda: &Lambda| self.rename(self.program[lambda].var.expect("it has a name"));
        let vars: Vec<Var> = group.iter().map(rename).collect();
        let mut copies = None;
        for (lambda, var) in group.into_iter().zip(vars) {
            let copy = self.copy_procedure(lambda);
            self.program.name_procedure(var, copy, copies.replace(copy));
        }
        copies.expect("a group is not empty")
    }
}
