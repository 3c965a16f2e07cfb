//! Names and types. A node's children are checked first, left to right, and then the node itself.

use cranelift_entity::SecondaryMap;
use lectern_source::{MOST_SUGGESTIONS, Name, Scopes, Span, closest, with_stack};
use rustc_hash::FxHashMap;

use crate::ast::{
    Block, ExprId, ExprKind, Function, FunctionId, Operator, StmtId, StmtKind, Tree, Type, VarId,
};
use crate::error::{CheckError, Problem};

/// How much is checked, and how checking goes on after a mistake.
#[derive(Clone, Copy)]
pub struct Rules {
    pub needs_main: bool,
    /// The type of a use of an undeclared name.
    pub undeclared: Type,
    /// The type of arithmetic on an operand that is no `int`.
    pub bad_arithmetic: Type,
    /// What these refuse is left [`Type::Unchecked`], with all that is beneath it.
    pub covers_statement: fn(&StmtKind) -> bool,
    pub covers_expr: fn(&ExprKind) -> bool,
}

impl Default for Rules {
    /// Everything is checked, and no mistake causes another.
    fn default() -> Rules {
        Rules {
            needs_main: true,
            undeclared: Type::Error,
            bad_arithmetic: Type::Error,
            covers_statement: |_| true,
            covers_expr: |_| true,
        }
    }
}

#[derive(Default)]
pub struct Checked {
    pub types: SecondaryMap<ExprId, Type>,
    /// In the order found: the functions' names, then each function in turn.
    pub errors: Vec<CheckError>,
    /// What each variable, assignment and call names.
    pub(crate) entities: SecondaryMap<ExprId, Option<Entity>>,
    pub(crate) main: Option<FunctionId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entity {
    Variable(VarId),
    Function(FunctionId),
    Print,
    PrintLine,
    Input,
    CharAt,
}

const BUILT_IN: [(&str, Entity); 4] = [
    ("print", Entity::Print),
    ("println", Entity::PrintLine),
    ("input", Entity::Input),
    ("charAt", Entity::CharAt),
];

pub fn check_tree(tree: &Tree, rules: Rules) -> Checked {
    let built_in = BUILT_IN.iter().filter_map(|&(name, it)| Some((tree.names.get(name)?, it)));
    let mut checker = Checker {
        tree,
        rules,
        functions: built_in.collect(),
        variables: Scopes::default(),
        function: None,
        has_returned: false,
        checked: Checked::default(),
    };
    checker.checked.types.resize(tree.exprs.len());
    checker.checked.entities.resize(tree.exprs.len());
    checker.declare_functions();
    tree.functions.values().for_each(|function| checker.function(function));
    checker.function = None;
    checker.statements(&tree.bare);
    checker.checked
}

struct Checker<'a> {
    tree: &'a Tree,
    rules: Rules,
    /// Functions have a name space of their own.
    functions: FxHashMap<Name, Entity>,
    variables: Scopes<VarId>,
    /// None among a fragment's bare statements, which may return anything.
    function: Option<&'a Function>,
    has_returned: bool,
    checked: Checked,
}

impl<'a> Checker<'a> {
    fn declare_functions(&mut self) {
        for (id, Function { ident, .. }) in &self.tree.functions {
            let first = *self.functions.entry(ident.name).or_insert(Entity::Function(id));
            if first != Entity::Function(id) {
                let problem = Problem::RepeatedFunction(self.spell(ident.name));
                self.conflict(problem, ident.span, Some(first));
            } else if self.tree.name(ident.name) == "main" {
                self.checked.main = Some(id);
            }
        }
        if self.rules.needs_main && self.checked.main.is_none() {
            self.report(Problem::NoMain, Span::default());
        }
    }

    fn function(&mut self, function: &'a Function) {
        let Function { ident, params, result, body, .. } = function;
        if self.tree.name(ident.name) == "main" {
            if !params.is_empty() {
                self.report(Problem::MainHasParameters, ident.span);
            }
            if !result.fits(Type::Int) {
                self.report(Problem::MainResult, ident.span);
            }
        }
        (self.function, self.has_returned) = (Some(function), false);
        self.variables.open();
        params.iter().for_each(|&param| self.declare(param, Problem::RepeatedParameter));
        self.statements(&body.statements);
        self.variables.close();
        // A last statement that could not be parsed may have been the `return`.
        let last = body.statements.last().map(|&last| &self.tree.statements[last].kind);
        if !self.has_returned && !matches!(last, Some(StmtKind::Error)) {
            self.returns(Type::Void, ident.span);
        }
    }

    fn returns(&mut self, found: Type, at: Span) {
        self.has_returned = true;
        let Some(&Function { ident, result: expected, .. }) = self.function else { return };
        match (expected, found) {
            _ if found.fits(expected) => {}
            (Type::Void, _) => self.report(Problem::UnexpectedResult, at),
            (_, Type::Void) => {
                let name = self.spell(ident.name);
                self.report(Problem::MissingResult { name, expected }, ident.span);
            }
            _ => self.report(Problem::Mismatch { expected, found }, at),
        }
    }

    /// Of two variables with one name in one scope, the first stays.
    fn declare(&mut self, variable: VarId, repeated: fn(String) -> Problem) {
        let ident = self.tree.variables[variable].ident;
        match self.variables.lookup_here(ident.name) {
            Some(&first) => {
                let problem = repeated(self.spell(ident.name));
                self.conflict(problem, ident.span, Some(Entity::Variable(first)));
            }
            None => self.variables.declare(ident.name, variable),
        }
    }

    fn block(&mut self, block: &Block) {
        self.variables.open();
        with_stack(|| self.statements(&block.statements));
        self.variables.close();
    }

    fn statements(&mut self, statements: &[StmtId]) {
        statements.iter().for_each(|&statement| self.statement(statement));
    }

    fn statement(&mut self, id: StmtId) {
        let statement = &self.tree.statements[id];
        match statement.kind {
            ref kind if !(self.rules.covers_statement)(kind) => {}
            StmtKind::Error => {}
            StmtKind::Expr(expr) => _ = self.expr(expr),
            StmtKind::Declaration(variable, value) => {
                self.expr(value);
                self.declare(variable, Problem::RepeatedVariable);
                self.require(value, self.tree.variables[variable].ty);
            }
            StmtKind::If(condition, ref then, ref otherwise) => {
                self.condition(condition);
                self.block(then);
                self.block(otherwise);
            }
            StmtKind::While(condition, ref body) => {
                self.condition(condition);
                self.block(body);
            }
            StmtKind::Return(value) => {
                let (found, start) = (self.expr(value), statement.span.start);
                self.returns(found, Span { start, end: start + "return".len() as u32 });
            }
        }
    }

    fn condition(&mut self, condition: ExprId) {
        self.expr(condition);
        self.require(condition, Type::Bool);
    }

    /// Holds an expression that is already checked to a type.
    fn require(&mut self, expr: ExprId, expected: Type) {
        let found = self.checked.types[expr];
        if !found.fits(expected) {
            self.report(Problem::Mismatch { expected, found }, self.tree.exprs[expr].anchor);
        }
    }

    fn expr(&mut self, id: ExprId) -> Type {
        let expr = &self.tree.exprs[id];
        let ty = match expr.kind {
            ref kind if !(self.rules.covers_expr)(kind) => Type::Unchecked,
            ExprKind::Error => Type::Error,
            ExprKind::Integer(value) => {
                if value.is_none() {
                    self.report(Problem::IntegerOutOfRange, expr.anchor);
                }
                Type::Int
            }
            ExprKind::Boolean(_) => Type::Bool,
            ExprKind::Text(_) => Type::Str,
            ExprKind::Variable(name) => self.variable(id, name).unwrap_or(self.rules.undeclared),
            ExprKind::Assign(name, value) => {
                with_stack(|| self.expr(value));
                let ty = self.variable(id, name).inspect(|&ty| self.require(value, ty));
                ty.unwrap_or(self.rules.undeclared)
            }
            ExprKind::Not(operand) => {
                let found = with_stack(|| self.expr(operand));
                if !found.fits(Type::Bool) {
                    self.report(Problem::BadNegation(found), expr.anchor);
                }
                Type::Bool
            }
            ExprKind::Binary(op, left, right) => {
                let operands = with_stack(|| [self.expr(left), self.expr(right)]);
                self.binary(op, operands, expr.anchor)
            }
            ExprKind::Call(name, ref args) => {
                with_stack(|| args.iter().for_each(|&arg| _ = self.expr(arg)));
                self.call(id, name, args)
            }
        };
        self.checked.types[id] = ty;
        ty
    }

    fn binary(&mut self, op: Operator, [left, right]: [Type; 2], at: Span) -> Type {
        let problem = match op {
            Operator::Equal => (!left.fits(right)).then_some(Problem::Incomparable(left, right)),
            _ => [left, right]
                .into_iter()
                .find(|operand| !operand.fits(Type::Int))
                .map(|found| Problem::BadOperand { op, found }),
        };
        let is_sound = problem.is_none() && left != Type::Error && right != Type::Error;
        problem.into_iter().for_each(|problem| self.report(problem, at));
        match op.is_arithmetic() {
            true if is_sound => Type::Int,
            true => self.rules.bad_arithmetic,
            false => Type::Bool,
        }
    }

    /// The type of the variable that `expr` names, if it is declared.
    fn variable(&mut self, expr: ExprId, name: Name) -> Option<Type> {
        if let Some(&variable) = self.variables.lookup(name) {
            self.checked.entities[expr] = Some(Entity::Variable(variable));
            return Some(self.tree.variables[variable].ty);
        }
        let visible = self.variables.names().map(|name| self.tree.name(name));
        let problem = Problem::UndeclaredVariable {
            name: self.spell(name),
            suggestion: self.suggest(name, visible.chain(["true", "false"])),
            is_function: self.functions.contains_key(&name),
        };
        self.undeclared(expr, name, problem);
        None
    }

    fn call(&mut self, expr: ExprId, name: Name, args: &[ExprId]) -> Type {
        let tree = self.tree;
        let Some(&callee) = self.functions.get(&name) else {
            let defined = tree.functions.values().map(|function| tree.name(function.ident.name));
            let suggestion = self.suggest(name, defined.chain(BUILT_IN.map(|(name, _)| name)));
            let problem = Problem::UndeclaredFunction { name: self.spell(name), suggestion };
            self.undeclared(expr, name, problem);
            return self.rules.undeclared;
        };
        self.checked.entities[expr] = Some(callee);
        match callee {
            Entity::Function(id) => {
                let Function { params, result, .. } = &tree.functions[id];
                if *result != Type::Error {
                    let params = params.iter().map(|&param| tree.variables[param].ty);
                    self.arguments(expr, name, args, params);
                }
                *result
            }
            Entity::Input => {
                self.arguments(expr, name, args, [Type::Str].into_iter());
                Type::Int
            }
            Entity::CharAt => {
                self.arguments(expr, name, args, [Type::Str, Type::Int].into_iter());
                Type::Str
            }
            _ => {
                // The type that everything fits stands for the parameter's `any`.
                self.arguments(expr, name, args, [Type::Error].into_iter());
                if let &[arg] = args
                    && self.checked.types[arg] == Type::Void
                {
                    self.report(Problem::PrintsVoid, tree.exprs[arg].anchor);
                }
                Type::Void
            }
        }
    }

    fn arguments(
        &mut self,
        call: ExprId,
        name: Name,
        args: &[ExprId],
        params: impl ExactSizeIterator<Item = Type>,
    ) {
        let (expected, given) = (params.len(), args.len());
        if expected == given {
            return args.iter().zip(params).for_each(|(&arg, param)| self.require(arg, param));
        }
        let problem = Problem::ArgumentCount { name: self.spell(name), expected, given };
        self.conflict(problem, self.tree.exprs[call].anchor, self.checked.entities[call]);
    }

    fn undeclared(&mut self, expr: ExprId, name: Name, problem: Problem) {
        if !self.tree.skipped_names.contains(&name) {
            self.report(problem, self.tree.exprs[expr].anchor);
        }
    }

    fn suggest(&self, name: Name, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
        let is_worth_it = self.checked.errors.len() < MOST_SUGGESTIONS
            && !self.tree.skipped_names.contains(&name);
        is_worth_it.then(|| closest(self.tree.name(name), candidates))?.map(str::to_owned)
    }

    fn spell(&self, name: Name) -> String {
        self.tree.name(name).to_owned()
    }

    fn report(&mut self, problem: Problem, span: Span) {
        self.conflict(problem, span, None);
    }

    fn conflict(&mut self, problem: Problem, span: Span, with: Option<Entity>) {
        let declared = match with {
            Some(Entity::Variable(id)) => Some(self.tree.variables[id].ident.span),
            Some(Entity::Function(id)) => Some(self.tree.functions[id].ident.span),
            _ => None,
        };
        self.checked.errors.push(CheckError { problem, span, declared });
    }
}
