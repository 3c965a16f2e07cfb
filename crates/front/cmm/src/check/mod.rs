//! Names and types: one walk over the tree, which records what it learns in side tables.

mod constants;
mod conversions;
mod declarations;
mod expressions;
mod functions;
mod statements;

use cranelift_entity::SecondaryMap;
use lectern_source::{Ident, MOST_SUGGESTIONS, Name, Scopes, Span, closest};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Mode;
use crate::ast::{ExprId, FunctionId, StmtId, StmtKind, Tree, VarId};
use crate::error::{CheckError, Problem};
use crate::types::{Ty, Types};

/// What a name stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Entity {
    /// Nothing, or something whose declaration had a mistake.
    #[default]
    Unknown,
    Variable(VarId),
    /// A function's first declaration.
    Function(FunctionId),
    Type(Ty),
    /// A field, by its position in its struct.
    Field(u32),
    Endl,
    Cin,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Category {
    #[default]
    Value,
    Place,
    ConstPlace,
}

/// What evaluating an expression can change, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effect {
    #[default]
    None,
    /// What a function can reach.
    Calls,
    Assigns,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ExprInfo {
    pub ty: Ty,
    pub category: Category,
    pub effect: Effect,
    pub entity: Entity,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Variable {
    pub ty: Ty,
    pub is_global: bool,
    /// The function that declares it; none at the top level.
    pub owner: Option<FunctionId>,
    /// The value of a `const` with a constant initialiser.
    pub constant: Option<i64>,
    pub is_used: bool,
    /// Whether a reference, a `?:` or a nested function can reach it.
    pub is_aliased: bool,
    /// Whether its own initialiser mentions it.
    pub is_used_early: bool,
    /// Whether a `switch` can jump over its declaration.
    pub is_skipped: bool,
    is_loop_variable: bool,
    /// Set while an initialiser must not mention it.
    is_unbound: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FunctionInfo {
    /// The first declaration of the same function, whose entry holds all that follows.
    pub first: FunctionId,
    /// None until `auto` is deduced.
    pub result: Option<Ty>,
    pub definition: Option<FunctionId>,
    pub is_nested: bool,
    first_call: Option<Span>,
}

/// One item of a brace initialiser, once every omitted brace has been put back.
#[derive(Debug)]
pub(crate) struct Part {
    /// The element or field of the enclosing aggregate.
    pub index: u32,
    /// How many aggregates enclose it inside the outermost.
    pub depth: u32,
    /// None for an aggregate, whose own parts follow.
    pub value: Option<ExprId>,
}

#[derive(Debug, Default)]
pub(crate) struct Switch {
    /// Each label's statement, with its value unless it is `default`.
    pub labels: Vec<(StmtId, Option<i64>)>,
    /// The variables whose declarations it can jump over.
    pub skipped: Vec<VarId>,
}

/// What happened to the symbol table, in order.
pub(crate) enum ScopeEvent {
    Open(&'static str, Span),
    Declare(Ident, Entity),
    Close,
}

/// What the checker keeps only if it is to be shown.
#[derive(Default)]
pub(crate) struct Trail {
    pub scope_events: Vec<ScopeEvent>,
    /// The type that each implicit conversion gives.
    pub conversions: FxHashMap<ExprId, Ty>,
}

#[derive(Default)]
pub(crate) struct Checked {
    pub types: Types,
    pub exprs: SecondaryMap<ExprId, ExprInfo>,
    pub variables: SecondaryMap<VarId, Variable>,
    pub functions: SecondaryMap<FunctionId, FunctionInfo>,
    /// For each list that initialises an aggregate, its parts in preorder.
    pub lists: FxHashMap<ExprId, Vec<Part>>,
    pub switches: FxHashMap<StmtId, Switch>,
    pub main: Option<FunctionId>,
    /// The result type of a fragment's bare statements, if it has any.
    pub fragment_result: Option<Ty>,
    pub trail: Option<Trail>,
    pub errors: Vec<CheckError>,
}

/// What is known of the function being checked.
#[derive(Default)]
struct Context {
    function: Option<FunctionId>,
    /// None until `auto` is deduced.
    result: Option<Ty>,
    is_unreachable: bool,
    /// The loops and switches around the statement, innermost last.
    targets: Vec<statements::JumpTarget>,
    /// Its variables that are in scope, in order.
    live: Vec<VarId>,
}

struct Checker<'a> {
    tree: &'a Tree,
    mode: Mode,
    checked: Checked,
    scopes: Scopes<Entity>,
    context: Context,
    /// The functions that are not nested, which a prototype in any scope names.
    outer_functions: FxHashMap<Name, FunctionId>,
    /// The undeclared names that the current statement has been told of.
    reported: FxHashSet<Name>,
    bytes_of_globals: u64,
    huge_literals: Vec<ExprId>,
    has_syntax_errors: bool,
}

pub(crate) fn check(
    tree: &Tree,
    mode: Mode,
    has_syntax_errors: bool,
    keeps_trail: bool,
) -> Checked {
    let mut checked = Checked { trail: keeps_trail.then(Trail::default), ..Checked::default() };
    checked.exprs.resize(tree.exprs.len());
    checked.variables.resize(tree.declarators.len());
    let mut checker = Checker {
        tree,
        mode,
        checked,
        scopes: Scopes::default(),
        context: Context::default(),
        outer_functions: FxHashMap::default(),
        reported: FxHashSet::default(),
        bytes_of_globals: 0,
        huge_literals: vec![],
        has_syntax_errors,
    };
    checker.predeclare();
    checker.program();
    checker.checked
}

impl Checker<'_> {
    fn predeclare(&mut self) {
        let bytes = (self.mode == Mode::Library).then_some(("bytes", Entity::Type(Ty::BYTES)));
        for (word, entity) in
            [("endl", Entity::Endl), ("cin", Entity::Cin)].into_iter().chain(bytes)
        {
            if let Some(name) = self.tree.names.get(word) {
                self.scopes.declare(name, entity);
            }
        }
    }

    fn program(&mut self) {
        let tree = self.tree;
        let items = &tree[tree.items];
        let is_bare = |&item: &StmtId| !tree[item].kind.is_item();
        let has_statements = self.mode == Mode::Fragment && items.iter().any(is_bare);
        self.open_scope("file", Span::default());
        // Bare statements with no function beside them are a function's body, with its locals.
        let is_body = has_statements && tree.functions.is_empty();
        if is_body {
            self.scopes.open();
        }
        // A broken function header can leave its body's statements outside.
        let has_broken_item = items.iter().any(|&item| matches!(tree[item].kind, StmtKind::Error));
        for run in items.chunk_by(|a, b| is_bare(a) == is_bare(b)) {
            if is_bare(&run[0]) && !has_statements {
                if !has_broken_item {
                    self.error(tree[run[0]].span, Problem::OutsideFunction);
                }
            } else {
                run.iter().for_each(|&item| self.statement(item));
            }
        }
        self.checked.fragment_result =
            has_statements.then(|| self.context.result.unwrap_or(Ty::VOID));
        self.check_definitions();
        for literal in std::mem::take(&mut self.huge_literals) {
            if self.type_of(literal) == Ty::FLOAT {
                self.error(tree[literal].span, Problem::InfiniteLiteral);
            }
        }
    }

    fn is_at_file_level(&self) -> bool {
        self.scopes.depth() == 1
    }

    fn open_scope(&mut self, what: &'static str, span: Span) {
        self.scopes.open();
        self.record(ScopeEvent::Open(what, span));
    }

    /// Checks something in a scope of its own.
    fn scoped(&mut self, what: &'static str, span: Span, check: impl FnOnce(&mut Self)) {
        let live = self.context.live.len();
        self.open_scope(what, span);
        check(self);
        self.record(ScopeEvent::Close);
        self.scopes.close();
        self.context.live.truncate(live);
    }

    fn record(&mut self, event: ScopeEvent) {
        if let Some(trail) = &mut self.checked.trail {
            trail.scope_events.push(event);
        }
    }

    fn record_conversion(&mut self, expr: ExprId, to: Ty) {
        if let Some(trail) = &mut self.checked.trail
            && ![to, Ty::ERROR].contains(&self.checked.exprs[expr].ty)
        {
            trail.conversions.insert(expr, to);
        }
    }

    fn declare(&mut self, ident: Ident, mut entity: Entity) {
        if let Some(&earlier) = self.scopes.lookup_here(ident.name) {
            if earlier == entity || self.tree.name(ident.name).is_empty() {
                return;
            }
            if earlier != Entity::Unknown && entity != Entity::Unknown {
                self.conflict(ident.span, Problem::Redeclared(self.spell(ident.name)), earlier);
                // Later uses may mean either one.
                entity = Entity::Unknown;
            }
        }
        self.scopes.declare(ident.name, entity);
        self.record(ScopeEvent::Declare(ident, entity));
    }

    fn wants_suggestions(&self) -> bool {
        self.checked.errors.len() < MOST_SUGGESTIONS
    }

    /// The name in scope, or among `words`, that a misspelt one most likely stands for.
    fn suggestion(&self, misspelt: Name, words: &[&str]) -> Option<String> {
        if !self.wants_suggestions() {
            return None;
        }
        let names = self.scopes.names().map(|name| self.tree.name(name));
        closest(self.tree.name(misspelt), names.chain(words.iter().copied())).map(String::from)
    }

    fn spell(&self, name: Name) -> String {
        self.tree.name(name).into()
    }

    fn type_of(&self, expr: ExprId) -> Ty {
        self.checked.exprs[expr].ty
    }

    fn type_name(&self, ty: Ty) -> String {
        self.checked.types.name(ty)
    }

    /// Reports a problem, and gives the type that keeps it from cascading.
    fn error(&mut self, span: Span, problem: Problem) -> Ty {
        self.checked.errors.push(CheckError { problem, span, earlier: None });
        Ty::ERROR
    }

    /// Reports a problem, pointing also to a declaration.
    fn conflict(&mut self, span: Span, problem: Problem, with: Entity) -> Ty {
        let earlier = match with {
            Entity::Variable(variable) => Some(self.tree[variable].ident.span),
            Entity::Function(function) => Some(self.tree[function].ident.span),
            _ => None,
        };
        self.checked.errors.push(CheckError { problem, span, earlier });
        Ty::ERROR
    }

    /// Reports that an expression is not the kind of thing that its place needs, unless it is.
    fn require(&mut self, expr: ExprId, holds: bool, what: &'static str, expected: &'static str) {
        let ty = self.type_of(expr);
        if !holds && ty != Ty::ERROR {
            let found = self.type_name(ty);
            self.error(self.tree[expr].span, Problem::WrongKind { what, expected, found });
        }
    }
}
