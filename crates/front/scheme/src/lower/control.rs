//! Expressions. Each is lowered toward a goal, so that tests become branches and tail positions
//! stay tail positions (Dybvig, Hieb and Butler, "Destination-driven code generation", 1990).

use lectern_ir::{Block, Edge, Opcode, Type};
use lectern_source::with_stack;

use super::Lowerer;
use super::values::{Val, representation};
use crate::kinds::{Kinds, Sort};
use crate::primitives::Prim;
use crate::program::{Expr, Op};

/// Where control goes with the value of an expression.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    Return,
    /// To a block with a parameter of this type, or for `Void` with none.
    Join(Block, Type),
    /// To the first block if the value is true, and otherwise to the second.
    Test(Block, Block),
}

impl Lowerer<'_, '_> {
    /// Ends the block.
    pub(super) fn emit(&mut self, expr: Expr, goal: Goal) {
        let is_tail = matches!(goal, Goal::Return);
        with_stack(|| match (self.program[expr].op, self.program.parts(expr), goal) {
            (Op::If, &[test, yes, no], _) => self.conditional(test, [yes, no], goal),
            (Op::Or, &[first, rest], _) => self.either(first, rest, goal),
            (Op::Sequence, ..) => self.sequence(expr, |this, last| this.emit(last, goal)),
            (Op::Loop(lambda), operands, _) => self.enter_loop(lambda, operands, goal),
            (Op::Prim(Prim::Is(Sort::False)), &[operand], Goal::Test(yes, no)) => {
                self.emit(operand, Goal::Test(no, yes))
            }
            (Op::Prim(_), _, Goal::Test(..)) if self.is_generic(expr) => self.generic(expr, goal),
            (Op::Prim(prim), ..) => {
                let value = self.primitive(expr, prim, is_tail);
                self.deliver(value, goal);
            }
            (Op::Call, ..) => {
                let value = self.call(expr, is_tail);
                self.deliver(value, goal);
            }
            _ => {
                // An arm that is only a constant has no code, and yet a debugger can stop there.
                if self.b.debug().is_some() {
                    self.locate(self.program[expr].site);
                }
                let value = self.value(expr);
                self.deliver(value, goal);
            }
        });
    }

    pub(super) fn deliver(&mut self, value: Val, goal: Goal) {
        match goal {
            _ if value.kinds.is_empty() => self.b.unreachable(),
            Goal::Return => {
                let ty = Some(self.frame.result).filter(|&ty| ty != Type::Void);
                let result = ty.map(|ty| self.convert(value, ty));
                self.b.ret(result);
            }
            Goal::Join(block, Type::Void) => self.b.jump(block),
            Goal::Join(block, ty) => {
                let value = self.convert(value, ty);
                self.b.jump(Edge::new(block, &[value]));
            }
            Goal::Test(yes, _) if !value.kinds.meets(Kinds::FALSE) => self.b.jump(yes),
            Goal::Test(_, no) if value.kinds == Kinds::FALSE => self.b.jump(no),
            Goal::Test(yes, no) => {
                let is_true = self.has_kind(value, !Kinds::FALSE);
                self.b.branch(is_true, yes, no);
            }
        }
    }

    pub(super) fn value(&mut self, expr: Expr) -> Val {
        let (node, kinds) = (&self.program[expr], self.flow.kinds(expr));
        match node.op {
            Op::Constant(constant) => self.constant(constant),
            Op::Ref(var, _) => self.read(var, kinds),
            Op::Lambda(lambda) => {
                self.locate(node.site);
                Val { ir: self.closure(lambda), kinds }
            }
            Op::Fix(first) => {
                self.fix(first);
                Val::only(kinds)
            }
            op => with_stack(|| self.compound_value(expr, op, kinds)),
        }
    }

    fn compound_value(&mut self, expr: Expr, op: Op, kinds: Kinds) -> Val {
        match (op, self.program.parts(expr)) {
            (Op::Define(var) | Op::Set(var), &[value]) => {
                // Quoted data are built at the start, which is no time to stop at their lines.
                let is_quoted = self.program[var].is_top_level && self.program[var].name.is_none();
                let hides_lines = self.frame.hides_lines;
                self.frame.hides_lines |= is_quoted && self.b.debug().is_some();
                let value = self.value(value);
                self.locate(self.program[expr].site);
                self.frame.hides_lines = hides_lines;
                if let Op::Set(_) = op {
                    self.assign(var, value)
                } else {
                    self.bind(var, value)
                }
                Val::only(kinds)
            }
            (Op::Prim(prim), _) => self.primitive(expr, prim, false),
            (Op::Call, _) => self.call(expr, false),
            (Op::Sequence, _) => self.sequence(expr, Self::value),
            (Op::If, &[test, yes, no]) if let Some(arm) = self.only_arm([yes, no]) => {
                self.effect(test);
                self.value(arm)
            }
            (Op::Try, &[body, cleanup]) => self.joined(kinds, |this, goal| {
                let handler = this.b.new_block();
                let outer = this.frame.handler.replace(handler);
                this.emit(body, goal);
                this.frame.handler = outer;
                this.b.switch_to(handler);
                this.b.op(Opcode::Caught, Type::Any, &[]);
                this.emit(cleanup, goal);
            }),
            _ => self.joined(kinds, |this, goal| this.emit(expr, goal)),
        }
    }

    /// The value that some paths bring together.
    pub(super) fn joined(&mut self, kinds: Kinds, paths: impl FnOnce(&mut Self, Goal)) -> Val {
        let (join, mut value) = (self.b.new_block(), Val::only(kinds));
        let ty = if value.is_only() { Type::Void } else { representation(kinds) };
        if ty != Type::Void {
            value.ir = self.b.add_param(join, ty);
        }
        paths(self, Goal::Join(join, ty));
        self.b.switch_to(join);
        value
    }

    fn effect(&mut self, expr: Expr) {
        match self.program[expr].op {
            Op::Constant(_) | Op::Ref(..) | Op::Lambda(_) => {}
            Op::If | Op::Or | Op::Loop(_) => {
                _ = self.joined(Kinds::VOID, |this, goal| this.emit(expr, goal))
            }
            Op::Sequence => with_stack(|| self.sequence(expr, Self::effect)),
            _ => _ = self.value(expr),
        }
    }

    fn sequence<T>(&mut self, expr: Expr, last: impl FnOnce(&mut Self, Expr) -> T) -> T {
        let (&result, effects) = self.program.parts(expr).split_last().expect("it is not empty");
        let is_named = |&part: &Expr| matches!(self.program[part].op, Op::Define(var) if self.program[var].name.is_some());
        let is_scope = effects.iter().any(is_named);
        if is_scope {
            self.b.open_scope();
        }
        effects.iter().for_each(|&effect| self.effect(effect));
        let result = last(self, result);
        if is_scope {
            self.b.close_scope();
        }
        result
    }

    /// The arm that runs, if the other never does.
    fn only_arm(&self, [yes, no]: [Expr; 2]) -> Option<Expr> {
        (self.flow.is_reached(yes) != self.flow.is_reached(no))
            .then(|| if self.flow.is_reached(yes) { yes } else { no })
    }

    fn conditional(&mut self, test: Expr, arms: [Expr; 2], goal: Goal) {
        if !arms.iter().all(|&arm| self.flow.is_reached(arm)) {
            self.effect(test);
            return match self.only_arm(arms) {
                Some(arm) => self.emit(arm, goal),
                None => self.b.unreachable(),
            };
        }
        let shortcuts = arms.map(|arm| match self.program[arm].op {
            Op::Constant(constant) => shortcut(constant.kinds(), goal),
            _ => None,
        });
        let blocks = shortcuts.map(|shortcut| shortcut.unwrap_or_else(|| self.b.new_block()));
        self.emit(test, Goal::Test(blocks[0], blocks[1]));
        for index in (0..2).filter(|&index| shortcuts[index].is_none()) {
            self.b.switch_to(blocks[index]);
            self.emit(arms[index], goal);
        }
    }

    fn either(&mut self, first: Expr, rest: Expr, goal: Goal) {
        if !self.flow.is_reached(rest) {
            let value = self.value(first);
            return self.deliver(value, goal);
        }
        let (next, true_kinds) = (self.b.new_block(), self.flow.kinds(first) & !Kinds::FALSE);
        if let Some(target) = shortcut(true_kinds, goal) {
            self.emit(first, Goal::Test(target, next));
        } else {
            let (found, mut value) = (self.b.new_block(), Val::only(true_kinds));
            if value.is_only() {
                self.emit(first, Goal::Test(found, next));
            } else {
                value = self.value(first);
                self.deliver(value, Goal::Test(found, next));
            }
            self.b.switch_to(found);
            self.deliver(value.narrowed(true_kinds), goal);
        }
        self.b.switch_to(next);
        self.emit(rest, goal);
    }
}

/// The block that a value goes to, if that needs no code. It is `#f`, or else it is never `#f`.
fn shortcut(kinds: Kinds, goal: Goal) -> Option<Block> {
    match goal {
        Goal::Test(yes, no) => Some(if kinds == Kinds::FALSE { no } else { yes }),
        Goal::Join(block, Type::Void) => Some(block),
        _ => None,
    }
}
