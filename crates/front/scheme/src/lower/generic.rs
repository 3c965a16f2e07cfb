//! Generic arithmetic: on numbers that may be fixnums or flonums.
//!
//! A formula such as `(remainder (+ (* x 31) y) m)` tests each of its operands once. If all are
//! fixnums it is worked out in line, with nothing boxed. Otherwise each operation is a call.

use lectern_ir::{Block, Type};
use smallvec::SmallVec;

use super::control::Goal;
use super::values::{Val, representation};
use super::{Helper, Lowerer};
use crate::kinds::Kinds;
use crate::primitives::Prim;
use crate::program::{Expr, Op};

/// Deeper operations start a formula of their own, which keeps the work linear.
const DEEPEST: u32 = 4;

/// A formula is a list of these, in postfix order.
#[derive(Clone, Copy)]
enum Term {
    Operand(Val),
    Operation(Expr, Prim),
}

type Formula = SmallVec<[Term; 16]>;

impl Lowerer<'_, '_> {
    /// Whether it is arithmetic or a comparison whose operands may be two fixnums, and may not be.
    pub(super) fn is_generic(&self, expr: Expr) -> bool {
        let kinds = || self.program.parts(expr).iter().map(|&part| self.flow.kinds(part));
        matches!(self.program[expr].op, Op::Prim(prim) if prim.is_numeric())
            && kinds().all(|kinds| kinds.meets(Kinds::FIXNUM))
            && kinds().any(|kinds| kinds.meets(Kinds::FLONUM))
    }

    pub(super) fn generic(&mut self, expr: Expr, goal: Goal) {
        let mut formula = Formula::new();
        self.gather(expr, 0, &mut formula);
        self.locate(self.program[expr].site);
        let slow = self.b.new_block();
        for &term in &formula {
            if let Term::Operand(operand) = term {
                self.unless_fixnum(operand, slow);
            }
        }
        self.work_out(&formula, goal, |this, prim, operands| Val {
            ir: this.on_fixnums(prim, operands),
            kinds: result_kinds(prim) & !Kinds::FLONUM,
        });
        self.b.switch_to(slow);
        self.work_out(&formula, goal, Self::call_generic);
    }

    /// Evaluates the operands, and puts off the operations.
    fn gather(&mut self, expr: Expr, depth: u32, formula: &mut Formula) {
        match (self.program[expr].op, self.program.parts(expr)) {
            (Op::Prim(prim), &[left, right]) if depth < DEEPEST && self.is_generic(expr) => {
                // An operation may fail, so it cannot wait for anything that does more than read.
                let can_wait = self.only_reads(right, depth + 1);
                self.gather(left, if can_wait { depth + 1 } else { DEEPEST }, formula);
                self.gather(right, depth + 1, formula);
                formula.push(Term::Operation(expr, prim));
            }
            _ => formula.push(Term::Operand(self.value(expr))),
        }
    }

    /// Whether gathering it takes only variables and constants.
    fn only_reads(&self, expr: Expr, depth: u32) -> bool {
        matches!(self.program[expr].op, Op::Constant(_) | Op::Ref(..))
            || depth < DEEPEST
                && self.is_generic(expr)
                && self.program.parts(expr).iter().all(|&part| self.only_reads(part, depth + 1))
    }

    fn unless_fixnum(&mut self, operand: Val, other: Block) {
        if operand.kinds != Kinds::FIXNUM {
            let (is_fixnum, next) = (self.has_kind(operand, Kinds::FIXNUM), self.b.new_block());
            self.b.branch(is_fixnum, next, other);
            self.b.switch_to(next);
        }
    }

    fn work_out(
        &mut self,
        formula: &[Term],
        goal: Goal,
        operate: impl Fn(&mut Self, Prim, [Val; 2]) -> Val,
    ) {
        let mut stack: SmallVec<[Val; 8]> = SmallVec::new();
        for &term in formula {
            match term {
                Term::Operand(operand) => stack.push(operand),
                Term::Operation(expr, prim) => {
                    let [right, left] = [(); 2].map(|()| stack.pop().expect("it has two operands"));
                    self.locate(self.program[expr].site);
                    stack.push(operate(self, prim, [left, right]));
                }
            }
        }
        self.deliver(stack[0], goal);
    }

    fn call_generic(&mut self, prim: Prim, operands: [Val; 2]) -> Val {
        let kinds = result_kinds(prim);
        let signature = (&[Type::I64, Type::Any, Type::Any][..], representation(kinds));
        let function = self.helper(Helper::Generic(prim), "generic", signature, |this, params| {
            this.frame.given_site = Some(params[0]);
            let operands = [1, 2].map(|index| Val { ir: params[index], kinds: Kinds::ALL });
            let other = this.b.new_block();
            operands.into_iter().for_each(|operand| this.unless_fixnum(operand, other));
            let ir = this.on_fixnums(prim, operands);
            this.deliver(Val { ir, kinds }, Goal::Return);
            this.b.switch_to(other);
            let ir = this.on_flonums(prim, operands);
            this.deliver(Val { ir, kinds }, Goal::Return);
        });
        let site = self.site();
        let [left, right] = operands.map(|operand| self.convert(operand, Type::Any));
        Val { ir: self.b.call(function, &[site, left, right]), kinds }
    }
}

fn result_kinds(prim: Prim) -> Kinds {
    if let Prim::Compare(_) = prim { Kinds::BOOLEAN } else { Kinds::NUMBER }
}
