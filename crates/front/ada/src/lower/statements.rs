//! Statements, blocks and handlers.

use lectern_ir::{Block, Cond, Edge, Opcode, Type};
use lectern_source::{Span, with_stack};

use super::Lowerer;
use super::checks::Cause;
use super::objects::Binding;
use super::scalars::{Bounds, Scalar, limits};
use crate::typed::{self, Choices, ExceptionId, ExprId, ObjectId, Range, Scheme, StmtId, StmtKind};

/// A wider range of a `case` is tested by comparison, not value by value.
const WIDEST_SWITCHED_RANGE: u64 = 64;

impl Lowerer<'_> {
    fn statements(&mut self, stmts: &[StmtId]) {
        for &stmt in stmts {
            if let StmtKind::Label(label) = self.program.stmts[stmt].kind {
                self.labels.insert(label, (self.b.new_block(), self.frame.marks.len()));
            }
        }
        for &stmt in stmts {
            with_stack(|| self.statement(stmt));
        }
    }

    fn statement(&mut self, id: StmtId) {
        let stmt = &self.program.stmts[id];
        if !matches!(stmt.kind, StmtKind::Body(_) | StmtKind::Specification(_)) {
            self.locate(stmt.span);
        }
        match stmt.kind {
            StmtKind::Object(object, value) => self.declare(object, value),
            StmtKind::Renaming(object, renamed) => self.rename(object, renamed),
            StmtKind::Subtype(ty, range) => self.elaborate_subtype(ty, range),
            StmtKind::Specification(subprogram) => self.set_elaborated(subprogram, false),
            StmtKind::Body(subprogram) => {
                self.set_elaborated(subprogram, true);
                self.body(subprogram);
            }
            StmtKind::Assign(target, value) => self.assignment(target, value),
            StmtKind::Call(call) => _ = self.scalar(call),
            StmtKind::If { ref arms, ref otherwise } => {
                let end = self.b.new_block();
                for (position, (condition, body)) in arms.iter().enumerate() {
                    let is_last = position + 1 == arms.len() && otherwise.is_empty();
                    let next = if is_last { end } else { self.b.new_block() };
                    self.require(*condition, next);
                    self.statements(body);
                    if !is_last {
                        self.b.jump(end);
                        self.b.switch_to(next);
                    }
                }
                self.statements(otherwise);
                self.b.continue_in(end);
            }
            StmtKind::Case(selector, ref choices) => self.case(selector, choices),
            StmtKind::Loop { exit: label, ref scheme, ref body } => {
                let exit = self.b.new_block();
                self.labels.insert(label, (exit, self.frame.marks.len()));
                match *scheme {
                    Scheme::For { variable, range, is_reverse } => {
                        self.for_loop(variable, range, is_reverse, body, exit, stmt.span)
                    }
                    Scheme::While(condition) => self.plain_loop(Some(condition), body, exit),
                    Scheme::Forever => self.plain_loop(None, body, exit),
                }
                self.b.switch_to(exit);
            }
            StmtKind::Block(ref block) => {
                self.b.open_scope();
                self.block(block);
                self.b.close_scope();
            }
            StmtKind::Jump(label, condition) => {
                let ((target, marks), stay) = (self.labels[&label], self.b.new_block());
                condition.inspect(|&condition| self.require(condition, stay));
                self.release(marks);
                self.b.jump(target);
                self.b.switch_to(stay);
            }
            StmtKind::Label(label) => self.b.continue_in(self.labels[&label].0),
            StmtKind::Return(value) => self.return_statement(value),
            StmtKind::Raise(Some(exception)) => {
                let occurrence = self.occurrence_of(exception, Cause::Explicit);
                self.raise(occurrence);
            }
            StmtKind::Raise(None) => {
                self.b.raise(*self.frame.caught.last().expect("it is in a handler"))
            }
            StmtKind::Read(item) => self.read(item),
            StmtKind::Write { item, width } => self.write(item, width),
        }
    }

    pub(super) fn block(&mut self, block: &typed::Block) {
        let marks = self.frame.marks.len();
        let outer_marks = std::mem::replace(&mut self.frame.outer_marks, marks);
        self.statements(&block.decls);
        match &block.handlers {
            Some(handlers) => self.handled(&block.stmts, handlers),
            None => self.statements(&block.stmts),
        }
        self.release(marks);
        self.frame.marks.truncate(marks);
        self.frame.outer_marks = outer_marks;
    }

    /// An exception frees no stack array on its way. Instead the handler that catches it frees all
    /// that were made since its statements began, so code with no handler pays nothing.
    fn handled(&mut self, stmts: &[StmtId], handlers: &Choices<ExceptionId>) {
        let mark = self.has_stack_arrays.then(|| self.b.op(Opcode::StackMark, Type::I64, &[]));
        let [handler, end] = self.b.new_blocks();
        let outer = self.b.set_handler(Some(handler));
        let kinds = handlers.arms.iter().flat_map(|(names, _)| names);
        let named = kinds.fold(0, |set, name| set | 1 << name.as_u32().min(31));
        self.b.open_scope_catching(Some(if handlers.others.is_some() { !0 } else { named }));
        self.statements(stmts);
        self.b.close_scope();
        self.b.set_handler(outer);
        self.b.jump(end);

        self.b.switch_to(handler);
        let caught = self.b.op(Opcode::Caught, Type::Any, &[]);
        if let Some(mark) = mark {
            self.b.op(Opcode::StackRelease, Type::Void, &[mark]);
        }
        let (occurrence, shift) = (self.b.op(Opcode::Unbox, Type::I64, &[caught]), self.b.i32(32));
        let exception = self.b.binary(Opcode::Shr, occurrence, shift);
        let (arms, others) = self.blocks_for(handlers);
        let cases = handlers.arms.iter().zip(&arms).flat_map(|((names, _), &arm)| {
            names.iter().map(move |name| (name.as_u32().into(), arm))
        });
        self.b.switch(exception, &cases.collect::<Vec<_>>(), others);
        self.frame.caught.push(caught);
        self.arms(handlers, &arms, others, end, |this| this.b.raise(caught));
        self.frame.caught.pop();
    }

    fn blocks_for<T>(&mut self, choices: &Choices<T>) -> (Vec<Block>, Block) {
        (choices.arms.iter().map(|_| self.b.new_block()).collect(), self.b.new_block())
    }

    fn arms<T>(
        &mut self,
        choices: &Choices<T>,
        arms: &[Block],
        others: Block,
        end: Block,
        unmatched: impl FnOnce(&mut Self),
    ) {
        for (&arm, (_, body)) in arms.iter().zip(&choices.arms) {
            self.b.switch_to(arm);
            self.statements(body);
            self.b.jump(end);
        }
        self.b.switch_to(others);
        match &choices.others {
            Some(body) => self.statements(body),
            None => unmatched(self),
        }
        self.b.continue_in(end);
    }

    fn case(&mut self, selector: ExprId, choices: &Choices<(i64, i64)>) {
        let value = self.scalar(selector);
        let value = self.position(value);
        let ((arms, others), end) = (self.blocks_for(choices), self.b.new_block());
        let (mut cases, mut wide) = (vec![], vec![]);
        for ((ranges, _), &arm) in choices.arms.iter().zip(&arms) {
            let possible =
                ranges.iter().map(|&(low, high)| (low.max(value.low), high.min(value.high)));
            for (low, high) in possible.filter(|(low, high)| low <= high) {
                match high.abs_diff(low) < WIDEST_SWITCHED_RANGE {
                    true => cases.extend((low..=high).map(|case| (case, arm))),
                    false => wide.push((low, high, arm)),
                }
            }
        }
        let (rest, ty) = (self.b.new_block(), self.b.type_of(value.value));
        self.b.switch(value.value, &cases, rest);
        self.b.switch_to(rest);
        for (low, high, arm) in wide {
            let bounds = Bounds { low: self.int(ty, low), high: self.int(ty, high), name: None };
            let (is_inside, next) = (self.is_in(value, bounds), self.b.new_block());
            self.b.branch(is_inside, arm, next);
            self.b.switch_to(next);
        }
        self.b.jump(others);
        // Only a variable that was never assigned can match no choice.
        let occurrence = self.occurrence(Cause::Range);
        self.arms(choices, &arms, others, end, |this| this.raise(occurrence));
    }

    fn plain_loop(&mut self, condition: Option<ExprId>, body: &[StmtId], exit: Block) {
        let head = self.b.new_block();
        self.b.continue_in(head);
        condition.inspect(|&condition| self.require(condition, exit));
        self.statements(body);
        self.b.jump(head);
    }

    /// A loop ends in the step and then the test, which is the form that the optimizer knows.
    /// Where a step past the last value might overflow, the counter runs one behind the variable.
    fn for_loop(
        &mut self,
        variable: ObjectId,
        range: Range,
        is_reverse: bool,
        body: &[StmtId],
        exit: Block,
        span: Span,
    ) {
        let Bounds { low, high, name } = self.bounds(range);
        let (head, ty) = (self.b.new_block(), self.b.type_of(low.value));
        let (first, last, step, cond) =
            if is_reverse { (high, low, -1, Cond::Gt) } else { (low, high, 1, Cond::Lt) };
        let lags = if is_reverse { low.low == limits(ty).0 } else { high.high == limits(ty).1 };
        // From 1 on, the lagging counter is also the offset into most arrays.
        let lags = lags || !is_reverse && low.constant() == Some(1);
        let (counter, start) =
            (self.b.add_param(head, ty), if lags { self.plus(first, -step) } else { first });
        let is_entered = self.compare(Cond::Le, low, high);
        self.b.branch(is_entered, Edge::new(head, &[start.value]), exit);

        self.b.switch_to(head);
        self.b.open_scope();
        let step = self.b.int(ty, step);
        let value = if lags { self.b.binary(Opcode::Add, counter, step) } else { counter };
        let within = name.or(low.within.filter(|_| low.within == high.within));
        let known = Scalar { value, low: low.low.min(high.high), high: high.high, within };
        let wanted = self.value_type(self.program.objects[variable].ty);
        let known = self.resize(known, wanted);
        self.bindings[variable] = Some(Binding::Constant(self.bind_value(variable, known)));
        self.statements(body);
        self.b.close_scope();

        self.locate(span);
        let (next, cond) = match lags {
            true => (value, cond),
            false => (self.b.binary(Opcode::Add, counter, step), cond.swapped().negated()),
        };
        let has_more = self.b.compare(cond, next, last.value);
        self.b.branch(has_more, Edge::new(head, &[next]), exit);
    }
}
