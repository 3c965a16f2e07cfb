//! Functions: prototypes, definitions, calls and returns.

use cranelift_entity::EntityList;
use lectern_source::Span;

use super::declarations::Storage;
use super::{Checker, Context, Effect, Entity, ExprInfo};
use crate::Mode;
use crate::ast::{ExprId, ExprKind, Function, FunctionId, StmtId, StmtKind, VarId};
use crate::error::Problem;
use crate::types::Ty;

impl<'a> Checker<'a> {
    fn params(&self, function: FunctionId) -> &'a [VarId] {
        &self.tree[self.tree[function].params.unwrap_or_default()]
    }

    pub(super) fn function(&mut self, id: FunctionId, span: Span) {
        let Function { result, body, .. } = self.tree[id];
        let result = self.resolve_type(result.name, result.span);
        self.checked.functions[id].result = result;
        let first = self.declare_function(id);
        let context = Context { function: Some(first), result, ..Context::default() };
        let outer = std::mem::replace(&mut self.context, context);
        self.scoped(if body.is_some() { "function" } else { "prototype" }, span, |checker| {
            for &param in checker.params(id) {
                let base = checker.explicit_type(checker.tree[param].spec);
                let ty = checker.declared_type(param, base, Storage::Parameter);
                checker.add_variable(param, ty);
            }
            if first != id {
                checker.compare_with_first(id, first);
            }
            if let Some(body) = body {
                checker.function_body(id, first, body);
            }
        });
        self.context = outer;
    }

    /// Brings a function into scope, and gives its first declaration.
    fn declare_function(&mut self, id: FunctionId) -> FunctionId {
        let Function { ident, params, body, .. } = self.tree[id];
        let is_nested = body.is_some() && !self.is_at_file_level();
        let first = match is_nested || params.is_none() {
            true => id,
            false => *self.outer_functions.entry(ident.name).or_insert(id),
        };
        self.checked.functions[id].first = first;
        self.checked.functions[id].is_nested = is_nested;
        let earlier = self.checked.functions[first].definition;
        if body.is_some() && earlier.is_none() {
            self.checked.functions[first].definition = Some(id);
        }
        self.declare(
            ident,
            if params.is_some() { Entity::Function(first) } else { Entity::Unknown },
        );
        first
    }

    /// Requires a later declaration to agree with the first, and not to be a second definition.
    fn compare_with_first(&mut self, id: FunctionId, first: FunctionId) {
        let Function { ident, body, .. } = self.tree[id];
        let signature = |function| {
            let params = self.params(function).iter().map(|&param| {
                let (ty, declarator) = (self.checked.variables[param].ty, self.tree[param]);
                let is_borrowed = declarator.is_reference || self.checked.types.is_array(ty);
                (ty, is_borrowed.then_some(declarator.spec.is_const))
            });
            // No result can be `istream`, so that stands for an `auto` not yet deduced.
            let result = self.checked.functions[function].result.unwrap_or(Ty::INPUT);
            params.chain([(result, None)]).collect::<Vec<_>>()
        };
        let (this, that) = (signature(id), signature(first));
        let is_sound = this.iter().chain(&that).all(|&(ty, _)| ty != Ty::ERROR);
        let definition = self.checked.functions[first].definition.filter(|&other| other != id);
        let name = self.spell(ident.name);
        if this != that && is_sound {
            self.conflict(ident.span, Problem::Overloaded(name), Entity::Function(first));
            // Calls may mean either one, so the name means nothing outside this function too.
            self.checked.functions[first].result = Some(Ty::ERROR);
        } else if let Some(other) = definition.filter(|_| body.is_some()) {
            self.conflict(ident.span, Problem::Redeclared(name), Entity::Function(other));
        }
    }

    fn function_body(&mut self, id: FunctionId, first: FunctionId, body: StmtId) {
        let tree = self.tree;
        let StmtKind::Block(statements) = tree[body].kind else { return };
        tree[statements].iter().for_each(|&statement| self.statement(statement));
        let result = self.context.result.unwrap_or(Ty::VOID);
        self.checked.functions[first].result.get_or_insert(result);
        let name = tree.name(tree[id].ident.name);
        let needs_value = !matches!(result, Ty::VOID | Ty::ERROR) && name != "main";
        if needs_value && !self.context.is_unreachable && !self.has_syntax_errors {
            let end = tree[body].span.end;
            self.error(Span { start: end - 1, end }, Problem::MayNotReturn(name.into()));
        }
    }

    pub(super) fn return_statement(&mut self, value: Option<ExprId>, span: Span) {
        match (value, self.context.result) {
            (None, None) => self.deduce_result(Ty::VOID),
            (None, Some(Ty::VOID | Ty::ERROR)) => {}
            (None, Some(ty)) => _ = self.error(span, Problem::ReturnNeedsValue(self.type_name(ty))),
            (Some(value), None) => {
                let ty = match self.expression(value).ty {
                    Ty::INPUT => Ty::BOOL,
                    ty if self.checked.types.is_array(ty) => {
                        self.error(self.tree[value].span, Problem::WholeArray("returned"))
                    }
                    ty => ty,
                };
                self.deduce_result(ty);
            }
            (Some(value), Some(Ty::VOID)) => {
                if !matches!(self.expression(value).ty, Ty::VOID | Ty::ERROR) {
                    self.error(self.tree[value].span, Problem::ReturnsFromVoid);
                }
            }
            (Some(value), Some(ty)) => _ = self.initialiser(value, ty),
        }
    }

    fn deduce_result(&mut self, ty: Ty) {
        self.context.result = Some(ty);
        if let Some(function) = self.context.function {
            self.checked.functions[function].result = Some(ty);
        }
    }

    pub(super) fn call(&mut self, callee: ExprId, args: EntityList<ExprId>) -> ExprInfo {
        let args = &self.tree[args];
        let mut info = ExprInfo { effect: Effect::Calls, ..ExprInfo::default() };
        let function = match self.tree[callee].kind {
            ExprKind::Name(name) => self.scopes.lookup(name).copied().unwrap_or_default(),
            ExprKind::Field(object, name)
                if args.is_empty() && matches!(self.tree.name(name), "length" | "size") =>
            {
                return self.length_call(object);
            }
            _ => Entity::Unknown,
        };
        let Entity::Function(function) = function else {
            self.expression(callee);
            self.require(callee, false, "what is called", "a function");
            args.iter().for_each(|&arg| self.check_loosely(arg));
            return info;
        };
        let (span, params) = (self.tree[callee].span, self.params(function));
        let name = |checker: &Self| checker.spell(checker.tree[function].ident.name);
        self.checked.exprs[callee].entity = Entity::Function(function);
        self.checked.functions[function].first_call.get_or_insert(span);
        let result = self.checked.functions[function].result;
        info.ty = result.unwrap_or_else(|| self.error(span, Problem::ResultNotDeduced(name(self))));
        if args.len() != params.len() && info.ty != Ty::ERROR {
            let problem = Problem::ArgumentCount {
                name: name(self),
                expected: params.len(),
                given: args.len(),
            };
            self.conflict(span, problem, Entity::Function(function));
        }
        if args.len() != params.len() || info.ty == Ty::ERROR {
            args.iter().for_each(|&arg| self.check_loosely(arg));
            return info;
        }
        for (&arg, &param) in args.iter().zip(params) {
            let ty = self.checked.variables[param].ty;
            if self.checked.types.is_array(ty) {
                self.expression(arg);
                self.pass_array(arg, ty, self.tree[param].spec.is_const);
            } else {
                self.single_initialiser(param, arg, ty);
            }
            info.effect = info.effect.max(self.checked.exprs[arg].effect);
        }
        info
    }

    /// `object.length()` or `object.size()`.
    fn length_call(&mut self, object: ExprId) -> ExprInfo {
        let ExprInfo { ty, effect, .. } = self.expression(object);
        self.require(object, matches!(ty, Ty::STRING | Ty::BYTES), "what is measured", "a string");
        ExprInfo { ty: Ty::INT, effect, ..ExprInfo::default() }
    }

    /// Requires a body for each function that is called, and finds `main`.
    pub(super) fn check_definitions(&mut self) {
        if self.mode == Mode::Library {
            return;
        }
        for (id, function) in &self.tree.functions {
            let info = self.checked.functions[id];
            if let Some(span) = info.first_call
                && info.definition.is_none()
                && !self.has_syntax_errors
            {
                let problem = Problem::NeverDefined(self.spell(function.ident.name));
                self.conflict(span, problem, Entity::Function(id));
            }
        }
        let main = self.tree.names.get("main").and_then(|name| self.outer_functions.get(&name));
        match main.copied().filter(|&main| self.checked.functions[main].definition.is_some()) {
            Some(main) => self.check_main(main),
            None if self.mode == Mode::Fragment || self.has_syntax_errors => {}
            None => _ = self.error(Span::default(), Problem::NoMain),
        }
    }

    fn check_main(&mut self, main: FunctionId) {
        let argv = self.checked.types.array(Ty::STRING, None);
        let params = self.params(main).iter().map(|&param| self.checked.variables[param].ty);
        let types: Vec<Ty> =
            self.checked.functions[main].result.into_iter().chain(params).collect();
        if types == [Ty::INT] || types == [Ty::INT, argv] {
            self.checked.main = Some(main);
        } else if !types.contains(&Ty::ERROR) {
            self.error(self.tree[main].ident.span, Problem::BadMain);
        }
    }
}
