//! Marks each reference to a variable that is never assigned with what the tests and checks before
//! it have shown: after `(car x)`, or in the first arm of `(if (pair? x) ...)`, `x` is a pair.

use cranelift_entity::SecondaryMap;
use lectern_source::with_stack;

use crate::kinds::{Kinds, Sort};
use crate::primitives::Prim;
use crate::program::{Constant, Expr, Lambda, Op, Program, Var};

/// How far into `and`, `or` and `not` a test is followed, which keeps the work linear.
const DEEPEST_TEST: u32 = 8;

pub(super) fn run(program: &mut Program) {
    let main = program[program.main].body;
    Refiner { program, known: SecondaryMap::with_default(Kinds::ALL), trail: vec![] }.walk(main);
}

struct Refiner<'p, 'a> {
    program: &'p mut Program<'a>,
    known: SecondaryMap<Var, Kinds>,
    /// What was known before each change.
    trail: Vec<(Var, Kinds)>,
}

impl Refiner<'_, '_> {
    fn walk(&mut self, expr: Expr) {
        match self.program[expr].op {
            Op::Constant(_) => {}
            Op::Ref(var, _) => self.program[expr].op = Op::Ref(var, self.known[var]),
            op => with_stack(|| self.compound(expr, op)),
        }
    }

    fn compound(&mut self, expr: Expr, op: Op) {
        let count = self.program.parts(expr).len();
        let part = |this: &Self, index: usize| this.program.parts(expr)[index];
        match op {
            Op::If | Op::Or => {
                self.walk(part(self, 0));
                for arm in 1..count {
                    self.conditionally(|this| {
                        this.assume(part(this, 0), arm + 1 < count, 0);
                        this.walk(part(this, arm));
                    });
                }
            }
            Op::Try => {
                (0..count).for_each(|index| self.conditionally(|this| this.walk(part(this, index))))
            }
            _ => (0..count).for_each(|index| self.walk(part(self, index))),
        }
        match op {
            Op::Prim(prim) => (0..count)
                .for_each(|index| self.learn(part(self, index), prim.demands(index).kinds())),
            Op::Call => self.learn(part(self, 0), Kinds::PROCEDURE),
            Op::Lambda(lambda) | Op::Loop(lambda) => self.procedure(lambda),
            Op::Fix(first) => {
                let group: Vec<Lambda> = self.program.group(first).collect();
                group.into_iter().for_each(|lambda| self.procedure(lambda));
            }
            _ => {}
        }
    }

    fn procedure(&mut self, lambda: Lambda) {
        self.conditionally(|this| this.walk(this.program[lambda].body));
    }

    /// Forgets afterwards what is learnt from code that may not run.
    fn conditionally(&mut self, walk: impl FnOnce(&mut Self)) {
        let mark = self.trail.len();
        walk(self);
        self.trail.drain(mark..).rev().for_each(|(var, kinds)| self.known[var] = kinds);
    }

    fn learn(&mut self, expr: Expr, kinds: Kinds) {
        if let Some(var) = self.program.named_var(expr)
            && !self.known[var].is_within(kinds)
            && !self.program[var].is_assigned
        {
            self.trail.push((var, self.known[var]));
            self.known[var] = self.known[var] & kinds;
        }
    }

    fn assume(&mut self, test: Expr, truth: bool, depth: u32) {
        if depth == DEEPEST_TEST {
            return;
        }
        let is_false = |expr: Expr| {
            matches!(self.program[expr].op, Op::Constant(Constant::Only(Kinds::FALSE)))
        };
        match (self.program[test].op, self.program.parts(test)) {
            (Op::Ref(..), _) => self.learn(test, if truth { !Kinds::FALSE } else { Kinds::FALSE }),
            (Op::Prim(Prim::Is(Sort::False)), &[operand]) => {
                self.assume(operand, !truth, depth + 1)
            }
            (Op::Prim(Prim::Is(sort)), &[operand]) => {
                self.learn(operand, if truth { sort.kinds() } else { sort.other_kinds() });
            }
            (Op::Sequence, &[.., last]) => self.assume(last, truth, depth + 1),
            (Op::If, &[first, second, otherwise]) if truth && is_false(otherwise) => {
                [first, second].into_iter().for_each(|part| self.assume(part, true, depth + 1));
            }
            (Op::Or, &[first, second]) if !truth => {
                [first, second].into_iter().for_each(|part| self.assume(part, false, depth + 1));
            }
            _ => {}
        }
    }
}
