//! Statements. Loops test at the top, as written; rotating them is the optimizer's job.

use lectern_ir::{Block, Value};
use lectern_source::with_stack;

use super::Lowerer;
use super::aggregates::Array;
use super::places::Access;
use crate::ast::{ExprId, Stmt, StmtId, StmtKind, VarId};
use crate::types::Ty;

/// A loop or a `switch`.
pub(super) struct JumpTarget {
    after: Block,
    /// Where `continue` goes; none for a `switch`.
    next: Option<Block>,
    /// How many stack marks lie outside it.
    marks: usize,
}

impl Lowerer<'_> {
    pub(super) fn statement(&mut self, id: StmtId) {
        let Stmt { kind, span } = self.tree[id];
        // A statement of constants alone would otherwise have no line to stop at.
        if self.b.debug().is_some() && matches!(kind, StmtKind::Expr(_) | StmtKind::Return(_)) {
            self.locate(span.start);
        }
        match kind {
            StmtKind::Error | StmtKind::Empty => {}
            StmtKind::Expr(expr) => self.discard(expr),
            StmtKind::Declaration(declarators) => {
                self.tree[declarators].iter().for_each(|&variable| self.declaration(variable));
            }
            StmtKind::Struct { variables, .. } => {
                variables.into_iter().for_each(|variables| self.statement(variables));
            }
            StmtKind::Function(function) => with_stack(|| self.function(function)),
            StmtKind::Label(_) => self.b.continue_in(self.labels[&id]),
            StmtKind::Return(value) => self.return_statement(value, span),
            StmtKind::Break | StmtKind::Continue => {
                let is_break = matches!(kind, StmtKind::Break);
                let exit = |target: &JumpTarget| {
                    Some((if is_break { target.after } else { target.next? }, target.marks))
                };
                let (block, marks) =
                    self.frame.targets.iter().rev().find_map(exit).expect("it was checked");
                self.locate(span.start);
                self.release_since(marks);
                self.b.jump(block);
            }
            _ => {
                if !matches!(kind, StmtKind::Block(_)) {
                    self.locate(span.start);
                }
                with_stack(|| self.compound_statement(id));
            }
        }
    }

    fn compound_statement(&mut self, id: StmtId) {
        let tree = self.tree;
        match tree[id].kind {
            StmtKind::Block(statements) => self.scoped(|this| {
                tree[statements].iter().for_each(|&statement| this.statement(statement));
            }),
            StmtKind::If { .. } => self.if_chain(id),
            StmtKind::While { condition, body } => self.loop_statement(Some(condition), None, body),
            StmtKind::DoWhile { body, condition } => {
                let [inside, test, after] = self.b.new_blocks();
                self.b.continue_in(inside);
                self.breakable(body, Some(test), after);
                self.b.continue_in(test);
                self.branch(condition, inside.into(), after.into());
                self.b.switch_to(after);
            }
            StmtKind::For { start, condition, step, body } => self.scoped(|this| {
                this.statement(start);
                this.loop_statement(condition, step, body);
            }),
            StmtKind::ForEach { variable, range, body } => {
                self.scoped(|this| this.for_each(variable, range, body))
            }
            StmtKind::Switch { value, body } => self.switch(id, value, body),
            _ => unreachable!("the statement is compound"),
        }
    }

    fn scoped(&mut self, lower: impl FnOnce(&mut Self)) {
        let marks = self.frame.marks.len();
        self.b.open_scope();
        lower(self);
        self.release_since(marks);
        self.frame.marks.truncate(marks);
        self.b.close_scope();
    }

    /// The statement under a header, which is a scope even without braces.
    fn body(&mut self, body: StmtId) {
        match self.tree[body].kind {
            StmtKind::Declaration(_) | StmtKind::Struct { .. } => {
                self.scoped(|this| this.statement(body))
            }
            _ => self.statement(body),
        }
    }

    fn breakable(&mut self, body: StmtId, next: Option<Block>, after: Block) {
        self.frame.targets.push(JumpTarget { after, next, marks: self.frame.marks.len() });
        self.body(body);
        self.frame.targets.pop();
    }

    fn if_chain(&mut self, first: StmtId) {
        let after = self.b.new_block();
        let mut arm = first;
        while let StmtKind::If { condition, then, otherwise } = self.tree[arm].kind {
            let yes = self.b.new_block();
            let no = if otherwise.is_some() { self.b.new_block() } else { after };
            self.branch(condition, yes.into(), no.into());
            self.b.switch_to(yes);
            self.body(then);
            self.b.jump(after);
            self.b.switch_to(no);
            let Some(otherwise) = otherwise else { return };
            arm = otherwise;
        }
        self.body(arm);
        self.b.continue_in(after);
    }

    fn loop_statement(&mut self, condition: Option<ExprId>, step: Option<ExprId>, body: StmtId) {
        let [test, after] = self.b.new_blocks();
        self.b.continue_in(test);
        if let Some(condition) = condition {
            let inside = self.b.new_block();
            self.branch(condition, inside.into(), after.into());
            self.b.switch_to(inside);
        }
        let next = if step.is_some() { self.b.new_block() } else { test };
        self.breakable(body, Some(next), after);
        if let Some(step) = step {
            self.b.continue_in(next);
            self.discard(step);
        }
        self.b.jump(test);
        self.b.switch_to(after);
    }

    fn for_each(&mut self, variable: VarId, range: ExprId, body: StmtId) {
        let ty = self.type_of(range);
        let is_text = ty == Ty::STRING;
        let source = if is_text { self.reference(range, ty).into() } else { self.array(range) };
        let count = if is_text {
            let text = self.b.load(source.data);
            self.b.call_routine("text_length", &[text])
        } else {
            self.length(&source)
        };
        let element_ty = self.checked.types.element(ty).expect("it was checked");
        let binds =
            self.tree[variable].is_reference && self.checked.variables[variable].ty == element_ty;
        let start = self.tree[variable].ident.span.start;
        self.count_up(count, |this, index, next, after| {
            this.locate(start);
            let access = if binds { Access::Lend } else { Access::Read };
            let element = match is_text {
                true => Array::from(this.character_at(source.data, index, access)),
                false => this.element(&source, index),
            };
            if binds {
                this.bind(variable, element)
            } else {
                this.copy_element(variable, element.data, element_ty)
            }
            this.breakable(body, Some(next), after);
            this.locate(start);
        });
    }

    fn copy_element(&mut self, variable: VarId, element: Value, element_ty: Ty) {
        let (place, ty) = (self.allocate(variable), self.checked.variables[variable].ty);
        if ty.is_aggregate() {
            return self.copy_struct(place, element, ty);
        }
        let value = self.b.load(element);
        let value = match ty {
            Ty::STRING => self.b.call_routine("text_share", &[value]),
            _ => self.convert(value, element_ty, ty),
        };
        self.b.store(place, value);
    }

    fn switch(&mut self, id: StmtId, value: ExprId, body: StmtId) {
        let switch = &self.checked.switches[&id];
        let value = self.value_as(value, self.type_of(value).promoted());
        switch.skipped.iter().for_each(|&variable| self.zeroed_local(variable));
        let (mut cases, mut default) = (vec![], None);
        for &(label, case) in &switch.labels {
            let block = self.b.new_block();
            self.labels.insert(label, block);
            match case {
                Some(case) => cases.push((case, block)),
                None => default = Some(block),
            }
        }
        let after = self.b.new_block();
        self.locate(self.tree[id].span.start);
        self.b.switch(value, &cases, default.unwrap_or(after));
        self.breakable(body, None, after);
        self.b.continue_in(after);
    }
}
