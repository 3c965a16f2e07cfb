//! Statements, blocks and handlers.

use lectern_source::{Diagnostic, Ident, Span, with_stack};
use rustc_hash::FxHashMap;

use super::Checker;
use super::choices::Coverage;
use super::scopes::{EntityKind, Intrinsic, Labelled};
use crate::ast::{self, Arm, Association};
use crate::typed::{
    Block, Choices, ExceptionId, ExprId, LabelId, Range, Role, Scheme, StmtId, StmtKind, TypeId,
    Types,
};

impl Checker<'_> {
    /// Checks a block or a body in the current scope.
    pub(super) fn block(&mut self, block: &ast::Block) -> Block {
        let (outer, vector_types) =
            (std::mem::take(&mut self.elaboration), self.vector_types.len());
        self.declarations(&block.decls);
        let decls = std::mem::replace(&mut self.elaboration, outer);
        let block = self.block_statements(block, decls);
        self.vector_types.truncate(vector_types);
        block
    }

    /// Ends a declarative part, which is where labels are declared, and checks what follows it.
    pub(super) fn block_statements(&mut self, block: &ast::Block, decls: Vec<StmtId>) -> Block {
        self.require_completions(self.symbols.current(), true);
        self.declare_labels(&block.stmts);
        block.handlers.iter().for_each(|handler| self.declare_labels(&handler.body));
        let stmts = self.statements(&block.stmts);
        let handlers = (!block.handlers.is_empty()).then(|| self.handlers(&block.handlers));
        Block { decls, stmts, handlers }
    }

    fn declare_labels(&mut self, stmts: &[ast::StmtId]) {
        for &stmt in stmts {
            with_stack(|| match &self.tree.stmts[stmt].kind {
                ast::StmtKind::If { arms, otherwise } => {
                    arms.iter().for_each(|(_, body)| self.declare_labels(body));
                    self.declare_labels(otherwise);
                }
                ast::StmtKind::Case(_, arms) => {
                    arms.iter().for_each(|arm| self.declare_labels(&arm.body))
                }
                ast::StmtKind::Loop { label, body, .. } => {
                    self.declare_label(stmt, *label, Labelled::Loop);
                    self.declare_labels(body);
                }
                ast::StmtKind::Block(label, _) => self.declare_label(stmt, *label, Labelled::Block),
                ast::StmtKind::Label(label) => {
                    self.declare_label(stmt, Some(*label), Labelled::Statement)
                }
                _ => {}
            });
        }
    }

    fn declare_label(&mut self, stmt: ast::StmtId, name: Option<Ident>, labelled: Labelled) {
        let Some(name) = name else { return };
        let earlier = self.frame.label_names.insert(name.name, name.span);
        if let Some(earlier) =
            earlier.filter(|_| self.is_core() && self.symbols.here(name.name).next().is_none())
        {
            let message = format!("this body has two labels `{}`", self.spell(name.span));
            let error = Diagnostic::error(name.span, message);
            self.report(error.related(earlier, "the first"));
        }
        let label = self.new_label();
        let entity = self.declare(name, EntityKind::Label(label, labelled));
        self.statement_labels.insert(stmt, (entity, label));
    }

    fn statements(&mut self, stmts: &[ast::StmtId]) -> Vec<StmtId> {
        let is_label =
            |stmt: &&ast::StmtId| matches!(self.tree.stmts[**stmt].kind, ast::StmtKind::Label(_));
        let labels: Vec<LabelId> =
            stmts.iter().filter(is_label).map(|stmt| self.statement_labels[stmt].1).collect();
        self.frame.reachable.extend(&labels);
        let mut checked = Vec::with_capacity(stmts.len());
        for &stmt in stmts {
            let span = self.tree.stmts[stmt].span;
            if let ast::StmtKind::Calls(calls) = &self.tree.stmts[stmt].kind {
                for &call in calls {
                    let kind = self.call_statement(call);
                    checked.push(self.statement_of(kind, self.span(call)));
                }
            } else if let Some(kind) = with_stack(|| self.statement(stmt, span)) {
                checked.push(self.statement_of(kind, span));
            }
        }
        for label in labels {
            self.frame.reachable.remove(&label);
        }
        checked
    }

    fn statement(&mut self, stmt: ast::StmtId, span: Span) -> Option<StmtKind> {
        Some(match self.tree.stmts[stmt].kind {
            ast::StmtKind::Error => {
                self.frame.has_return = true;
                return None;
            }
            ast::StmtKind::Null | ast::StmtKind::Calls(_) => return None,
            ast::StmtKind::Assign(target, value) => self.assignment(target, value),
            ast::StmtKind::If { ref arms, ref otherwise } => {
                let arms = arms
                    .iter()
                    .map(|(test, body)| (self.condition(*test), self.statements(body)))
                    .collect();
                StmtKind::If { arms, otherwise: self.statements(otherwise) }
            }
            ast::StmtKind::Case(selector, ref arms) => self.case(selector, arms, span),
            ast::StmtKind::Loop { ref scheme, ref body, .. } => {
                self.loop_statement(stmt, scheme, body)
            }
            ast::StmtKind::Block(_, ref block) => {
                self.open_labelled(stmt);
                let block = self.block(block);
                self.symbols.close();
                StmtKind::Block(block)
            }
            ast::StmtKind::Exit { label, condition } => {
                let exit = match label {
                    Some(label) => self.jump_target(label, Labelled::Loop),
                    None => self.frame.loops.last().copied().or_else(|| {
                        self.error(span, "`exit` must be inside a loop of the same subprogram");
                        None
                    }),
                };
                let condition = condition.map(|condition| self.condition(condition));
                StmtKind::Jump(exit?, condition)
            }
            ast::StmtKind::Goto(_) if self.is_cut_off => return None,
            ast::StmtKind::Goto(label) => {
                StmtKind::Jump(self.jump_target(label, Labelled::Statement)?, None)
            }
            ast::StmtKind::Label(_) => StmtKind::Label(self.statement_labels[&stmt].1),
            ast::StmtKind::Return(value) => self.return_statement(value, span),
            ast::StmtKind::Raise(Some(name)) => StmtKind::Raise(Some(self.exception(name)?)),
            ast::StmtKind::Raise(None) => {
                if !self.frame.is_in_handler {
                    self.error(span, "`raise` needs an exception's name, except in a handler");
                }
                StmtKind::Raise(None)
            }
        })
    }

    /// Opens the scope of a block or a loop, which its label names.
    fn open_labelled(&mut self, stmt: ast::StmtId) -> Option<LabelId> {
        let scope = self.symbols.open_anonymous();
        let &(entity, label) = self.statement_labels.get(&stmt)?;
        self.symbols.entities[entity].region = Some(scope);
        Some(label)
    }

    fn jump_target(&mut self, name: ast::ExprId, wanted: Labelled) -> Option<LabelId> {
        let (what, rule) = match wanted {
            Labelled::Loop => ("the label of a loop", "`exit` can only leave a loop that it is in"),
            _ => ("a statement label", "`goto` cannot enter a compound statement or leave a body"),
        };
        let label = self.denote_as(name, what, |this, entity| match this.kind_of(entity) {
            EntityKind::Label(label, labelled) if labelled == wanted => Some(label),
            _ => None,
        })?;
        if !self.frame.reachable.contains(&label) {
            self.error(self.span(name), rule);
        }
        Some(label)
    }

    fn assignment(&mut self, target: ast::ExprId, value: ast::ExprId) -> StmtKind {
        self.target = Some(target);
        // Where the target is overloaded, the value may decide.
        if self.readings(target).len() > 1 && self.are_sound([value]) {
            let mut fitting = self.readings(target);
            fitting.retain(|reading| self.may_be(value, reading.ty));
            if !fitting.is_empty() {
                self.readings[target] = fitting;
            }
        }
        let variable = self.resolve_in_class(target, |_, ty| ty != TypeId::VOID, "a variable");
        self.require_variable(target, variable, "assigned");
        self.assigned_value = Some(value);
        StmtKind::Assign(variable, self.expression(value, self.program.type_of(variable)))
    }

    fn call_statement(&mut self, call: ast::ExprId) -> StmtKind {
        let (callee, arguments) = match self.syntax(call) {
            ast::ExprKind::Apply(callee, arguments) => (*callee, &arguments[..]),
            _ => (call, &[][..]),
        };
        let entity =
            self.operator_named_by(callee).is_none().then(|| self.denote(callee).first().copied());
        match entity.flatten().map(|entity| self.kind_of(entity)) {
            Some(EntityKind::Intrinsic(Intrinsic::Read)) => self.read(arguments, self.span(call)),
            Some(EntityKind::Intrinsic(Intrinsic::Write)) => self.write(arguments, self.span(call)),
            _ => StmtKind::Call(self.resolve(call, TypeId::VOID)),
        }
    }

    fn item(&mut self, expr: ast::ExprId) -> ExprId {
        let is_item = |types: &Types, ty| {
            types.is_scalar(ty) || matches!(types.base(ty), TypeId::TEXT | TypeId::LINE_END)
        };
        let item = self.resolve_in_class(
            expr,
            is_item,
            "a number, a string, an enumeration value or `Next`",
        );
        self.finish(item)
    }

    fn read(&mut self, arguments: &[Association], span: Span) -> StmtKind {
        let [Association { value, .. }] = *arguments else {
            let message = "`Read` takes one variable; separate several with `;`";
            return StmtKind::Call(self.fail(span, message));
        };
        self.target = Some(value);
        let item = self.item(value);
        if self.program.type_of(item) != TypeId::LINE_END {
            self.require_variable(value, item, "read into");
        }
        StmtKind::Read(item)
    }

    fn write(&mut self, arguments: &[Association], span: Span) -> StmtKind {
        if !matches!(arguments.len(), 1 | 2) {
            let message = "`Write` takes an item and perhaps a width; separate items with `;`";
            return StmtKind::Call(self.fail(span, message));
        }
        let item = self.item(arguments[0].value);
        let width = arguments.get(1).map(|width| {
            let takes_width = self.program.type_of(item) != TypeId::LINE_END;
            if !self.are_sound([width.value])
                || takes_width && self.may_be(width.value, TypeId::INTEGER)
            {
                return self.expression(width.value, TypeId::INTEGER);
            }
            let message = "after a comma comes an item's width; separate items with `;`";
            self.fail(self.span(width.value), message)
        });
        StmtKind::Write { item, width }
    }

    fn case(&mut self, selector: ast::ExprId, arms: &[Arm], span: Span) -> StmtKind {
        let value =
            self.resolve_in_class(selector, Types::is_discrete, "an integer or enumeration value");
        let value = self.finish(value);
        let (types, nominal) = (self.types(), self.program.type_of(value));
        let is_name = !matches!(self.syntax(selector), ast::ExprKind::Parenthesized(_));
        let (ty, own_range) =
            (types.base(nominal), types.static_range(nominal).filter(|_| is_name));
        let all = own_range.or(types.static_range(ty));
        let (mut choices, mut coverage) =
            (Choices { arms: vec![], others: None }, Coverage::default());
        for (position, arm) in arms.iter().enumerate() {
            if self.is_others(&arm.choices, position + 1 == arms.len()) {
                choices.others = Some(self.statements(&arm.body));
                continue;
            }
            let mut ranges = vec![];
            for &choice in &arm.choices {
                let (range, at) = (self.case_choice(choice, ty), self.span(choice));
                let Some((low, high)) = self.cover(&mut coverage, range, ty, at) else { continue };
                if let Some(all) = all.filter(|all| self.is_core() && (low < all.0 || high > all.1))
                {
                    let message = format!(
                        "this choice is outside the selector's range, {}",
                        self.spell_range(ty, all)
                    );
                    self.error(at, message);
                }
                ranges.push((low, high));
            }
            choices.arms.push((ranges, self.statements(&arm.body)));
        }
        if let (None, Some(all)) = (&choices.others, all) {
            self.require_coverage(
                &coverage,
                all,
                ty,
                Span { end: self.span(selector).end, ..span },
            );
        }
        StmtKind::Case(value, choices)
    }

    /// A universal selector takes choices of any integer type.
    fn case_choice(&mut self, choice: ast::ExprId, ty: TypeId) -> Option<Range> {
        let own = match *self.syntax(choice) {
            _ if ty != TypeId::UNIVERSAL_INTEGER => ty,
            ast::ExprKind::Range(low, high) => self.common_type(&[low, high], self.span(choice)),
            _ if self.is_range(choice) => self.denoted_type(choice).unwrap_or(TypeId::INTEGER),
            _ => self.common_type(&[choice], self.span(choice)),
        };
        self.choice(choice, if self.covers(own, ty) { own } else { ty })
    }

    fn loop_statement(
        &mut self,
        stmt: ast::StmtId,
        scheme: &ast::Scheme,
        body: &[ast::StmtId],
    ) -> StmtKind {
        let exit = self.open_labelled(stmt).unwrap_or_else(|| self.new_label());
        let scheme = match *scheme {
            ast::Scheme::Forever => Scheme::Forever,
            ast::Scheme::While(condition) => Scheme::While(self.condition(condition)),
            ast::Scheme::For { variable: name, is_reverse, range } => {
                let entity = self.declare(name, EntityKind::Pending);
                let (range, ty) = self.discrete_range(range, None);
                let is_known =
                    matches!(range, Range::Subtype(_)) || self.static_bounds(range).is_some();
                let ty = match is_known {
                    true => self.subtype_of_range(range, ty, name.span),
                    false => self.types().base(ty),
                };
                let variable = self.new_object(self.spell(name.span), ty, Role::LoopVariable);
                self.symbols.entities[entity].kind = EntityKind::Object(variable, None);
                Scheme::For { variable, range, is_reverse }
            }
        };
        self.frame.loops.push(exit);
        self.frame.reachable.insert(exit);
        let body = self.statements(body);
        self.frame.reachable.remove(&exit);
        self.frame.loops.pop();
        self.symbols.close();
        StmtKind::Loop { exit, scheme, body }
    }

    fn return_statement(&mut self, value: Option<ast::ExprId>, span: Span) -> StmtKind {
        self.frame.has_return = true;
        let message = match (self.frame.result, value) {
            (Some(TypeId::VOID), None) => return StmtKind::Return(None),
            (None, _) => "`return` belongs in a subprogram",
            (Some(TypeId::VOID), Some(_)) => "a procedure returns no value",
            (Some(_), None) => "a function must return a value",
            (Some(result), Some(value)) => {
                return StmtKind::Return(Some(self.expression(value, result)));
            }
        };
        StmtKind::Return(Some(self.fail(span, message)))
    }

    fn exception(&mut self, name: ast::ExprId) -> Option<ExceptionId> {
        self.denote_as(name, "an exception", |this, entity| match this.kind_of(entity) {
            EntityKind::Exception(id) => Some(id),
            _ => None,
        })
    }

    fn handlers(&mut self, arms: &[Arm]) -> Choices<ExceptionId> {
        let was_in_handler = std::mem::replace(&mut self.frame.is_in_handler, true);
        let (mut handlers, mut seen) =
            (Choices { arms: vec![], others: None }, FxHashMap::default());
        for (position, arm) in arms.iter().enumerate() {
            if self.is_others(&arm.choices, position + 1 == arms.len()) {
                handlers.others = Some(self.statements(&arm.body));
                continue;
            }
            let mut exceptions = vec![];
            for &choice in &arm.choices {
                let Some(exception) = self.exception(choice) else { continue };
                match seen.insert(exception, self.span(choice)) {
                    None => exceptions.push(exception),
                    // Real Ada lets one handler repeat a name.
                    Some(_) if self.is_core() && exceptions.contains(&exception) => {}
                    Some(earlier) => {
                        let message = format!("{} is handled twice", self.quote(choice));
                        let error = Diagnostic::error(self.span(choice), message);
                        self.report(error.related(earlier, "first here"));
                    }
                }
            }
            handlers.arms.push((exceptions, self.statements(&arm.body)));
        }
        self.frame.is_in_handler = was_in_handler;
        handlers
    }
}
