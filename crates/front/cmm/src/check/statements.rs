//! Statements, and whether control can get past them.

use lectern_source::{Span, with_stack};
use rustc_hash::FxHashMap;

use super::{Checker, Entity, Switch};
use crate::ast::{ExprId, Stmt, StmtId, StmtKind};
use crate::error::{CheckError, Problem};
use crate::types::Ty;

/// A loop or a `switch`.
#[derive(Default)]
pub(super) struct JumpTarget {
    has_break: bool,
    has_continue: bool,
    switch: Option<Box<OpenSwitch>>,
}

struct OpenSwitch {
    ty: Ty,
    found: Switch,
    seen: FxHashMap<Option<i64>, Span>,
    /// How many variables were live at the `switch`.
    outer_variables: usize,
}

impl Checker<'_> {
    pub(super) fn statement(&mut self, id: StmtId) {
        let Stmt { kind, span } = self.tree[id];
        if !self.reported.is_empty() {
            self.reported.clear();
        }
        match kind {
            StmtKind::Error | StmtKind::Empty => {}
            StmtKind::Expr(expr) => _ = self.expression(expr),
            StmtKind::Declaration(declarators) => self.declaration(declarators),
            StmtKind::Struct { ident, fields, variables } => {
                self.structure(ident, fields);
                variables.into_iter().for_each(|variables| self.statement(variables));
            }
            StmtKind::Label(value) => self.label(id, value),
            StmtKind::Return(value) => {
                self.return_statement(value, span);
                self.context.is_unreachable = true;
            }
            StmtKind::Break | StmtKind::Continue => self.jump(kind, span),
            _ => with_stack(|| self.compound_statement(id)),
        }
    }

    fn compound_statement(&mut self, id: StmtId) {
        let Stmt { kind, span } = self.tree[id];
        match kind {
            StmtKind::Function(function) => self.function(function, span),
            StmtKind::Block(statements) => self.scoped("block", span, |checker| {
                checker.tree[statements].iter().for_each(|&statement| checker.statement(statement));
            }),
            StmtKind::If { .. } => self.if_chain(id),
            StmtKind::While { condition, body } => self.loop_statement(Some(condition), None, body),
            StmtKind::DoWhile { body, condition } => {
                let target = self.breakable(body, JumpTarget::default());
                let is_tested = !self.context.is_unreachable || target.has_continue;
                self.condition(condition);
                let may_end = is_tested && self.constant_truth(condition) != Some(true);
                self.context.is_unreachable = !may_end && !target.has_break;
            }
            StmtKind::For { start, condition, step, body } => self.scoped("for", span, |checker| {
                checker.statement(start);
                checker.loop_statement(condition, step, body);
            }),
            StmtKind::ForEach { variable, range, body } => self.scoped("for", span, |checker| {
                checker.expression(range);
                checker.range_variable(variable, range);
                let was_unreachable = checker.context.is_unreachable;
                checker.breakable(body, JumpTarget::default());
                checker.context.is_unreachable = was_unreachable;
            }),
            StmtKind::Switch { value, body } => self.switch(id, value, body),
            _ => unreachable!("the statement is compound"),
        }
    }

    /// The statement under a header, which is a scope even without braces.
    fn body(&mut self, body: StmtId) {
        match self.tree[body].kind {
            StmtKind::Declaration(_) | StmtKind::Function(_) | StmtKind::Struct { .. } => {
                self.scoped("block", self.tree[body].span, |checker| checker.statement(body));
            }
            _ => self.statement(body),
        }
    }

    fn if_chain(&mut self, first: StmtId) {
        let was_unreachable = self.context.is_unreachable;
        let mut all_leave = true;
        let mut next = Some(first);
        while let Some(arm) = next.take() {
            if let StmtKind::If { condition, then, otherwise } = self.tree[arm].kind {
                self.condition(condition);
                self.body(then);
                all_leave &= otherwise.is_some() || was_unreachable;
                next = otherwise;
            } else {
                self.body(arm);
            }
            all_leave &= std::mem::replace(&mut self.context.is_unreachable, was_unreachable);
        }
        self.context.is_unreachable = all_leave;
    }

    fn loop_statement(&mut self, condition: Option<ExprId>, step: Option<ExprId>, body: StmtId) {
        let was_unreachable = self.context.is_unreachable;
        condition.into_iter().for_each(|condition| _ = self.condition(condition));
        step.into_iter().for_each(|step| _ = self.expression(step));
        let is_endless =
            condition.is_none_or(|condition| self.constant_truth(condition) == Some(true));
        let target = self.breakable(body, JumpTarget::default());
        self.context.is_unreachable = was_unreachable || is_endless && !target.has_break;
    }

    fn breakable(&mut self, body: StmtId, target: JumpTarget) -> JumpTarget {
        self.context.targets.push(target);
        self.body(body);
        self.context.targets.pop().expect("it was pushed above")
    }

    fn jump(&mut self, kind: StmtKind, span: Span) {
        let is_break = matches!(kind, StmtKind::Break);
        let mut targets = self.context.targets.iter_mut().rev();
        match targets.find(|target| is_break || target.switch.is_none()) {
            Some(target) if is_break => target.has_break |= !self.context.is_unreachable,
            Some(target) => target.has_continue = true,
            None if is_break => _ = self.error(span, Problem::StrayBreak),
            None => _ = self.error(span, Problem::StrayContinue),
        }
        self.context.is_unreachable = true;
    }

    fn switch(&mut self, id: StmtId, value: ExprId, body: StmtId) {
        let ty = self.expression(value).ty;
        self.require(value, ty.is_integer(), "the value of a `switch`", "an integer");
        let switch = OpenSwitch {
            ty: if ty.is_integer() { ty.promoted() } else { Ty::LONG },
            found: Switch::default(),
            seen: FxHashMap::default(),
            outer_variables: self.context.live.len(),
        };
        let target = JumpTarget { switch: Some(Box::new(switch)), ..JumpTarget::default() };
        let target = self.breakable(body, target);
        let switch = target.switch.expect("it was set above");
        self.context.is_unreachable &= !target.has_break && switch.seen.contains_key(&None);
        self.checked.switches.insert(id, switch.found);
    }

    fn label(&mut self, id: StmtId, value: Option<ExprId>) {
        let span = self.tree[id].span;
        self.context.is_unreachable = false;
        let targets = &mut self.context.targets;
        let Some(position) = targets.iter().rposition(|target| target.switch.is_some()) else {
            self.error(span, Problem::StrayLabel);
            return;
        };
        let mut switch = targets[position].switch.take().expect("it was found above");
        self.enter_scopes_by_jump(&mut switch, span);
        let case = value.map(|value| self.case_value(value, switch.ty));
        if case != Some(None) {
            let case = case.flatten();
            switch.found.labels.push((id, case));
            if let earlier @ Some(_) = switch.seen.insert(case, span) {
                let what = case.map_or("a `default`".into(), |case| format!("a `case` for {case}"));
                self.checked.errors.push(CheckError {
                    problem: Problem::RepeatedLabel(what),
                    span,
                    earlier,
                });
            }
        }
        self.context.targets[position].switch = Some(switch);
    }

    fn case_value(&mut self, value: ExprId, switch_ty: Ty) -> Option<i64> {
        let (ty, span) = (self.expression(value).ty, self.tree[value].span);
        self.require(value, ty.is_integer(), "a `case` label", "an integer");
        if !ty.is_integer() {
            return None;
        }
        let case = self.constant_as(value, Ty::LONG);
        if case.is_none() {
            self.error(span, Problem::NotConstant("a `case` label"));
        } else if case != self.constant_as(value, switch_ty) {
            let (expected, found) = (self.type_name(switch_ty), self.type_name(ty));
            self.error(span, Problem::Mismatch { expected, found });
        }
        case
    }

    /// As in C++, a jump to a label may skip only declarations that do nothing but zero.
    fn enter_scopes_by_jump(&mut self, switch: &mut OpenSwitch, label: Span) {
        for position in (switch.outer_variables..self.context.live.len()).rev() {
            let id = self.context.live[position];
            let (declarator, variable) = (self.tree[id], &mut self.checked.variables[id]);
            if std::mem::replace(&mut variable.is_skipped, true) {
                break;
            }
            let is_dynamic = self.checked.types[variable.ty].is_dynamic;
            if declarator.initialiser.is_some() || variable.is_loop_variable || is_dynamic {
                let problem = Problem::SkipsInitialiser(self.spell(declarator.ident.name));
                self.conflict(label, problem, Entity::Variable(id));
            } else {
                switch.found.skipped.push(id);
            }
        }
    }
}
