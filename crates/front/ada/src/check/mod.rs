//! Resolves names and overloading, checks the rules of the language and builds the typed program.

mod aggregates;
mod attributes;
mod calls;
mod choices;
mod declarations;
mod definitions;
mod names;
mod operators;
mod parts;
mod predefined;
mod ranges;
mod readings;
mod resolve;
pub(crate) mod scopes;
mod statements;
mod units;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use lectern_source::{Diagnostic, Diagnostics, Name, Names, SourceFile, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use self::readings::Readings;
use self::scopes::{Entities, ScopeId, Symbols};
use crate::Dialect;
use crate::ast::{self, Op, Tree};
use crate::exact::Exact;
use crate::typed::{
    Expr, ExprId, ExprKind, LabelId, Program, Stmt, StmtId, StmtKind, SubprogramId, TypeId, Types,
};

pub(crate) struct Checked {
    pub program: Program,
    pub symbols: Symbols,
    /// What each expression of the syntax tree became.
    pub resolved: SecondaryMap<ast::ExprId, PackedOption<ExprId>>,
}

struct Checker<'a> {
    tree: &'a Tree,
    file: &'a SourceFile,
    dialect: Dialect,
    names: Names,
    diagnostics: &'a mut Diagnostics,
    program: Program,
    symbols: Symbols,
    resolved: SecondaryMap<ast::ExprId, PackedOption<ExprId>>,
    /// What each name that has been looked up denotes; nothing if it selects from a value.
    denoted: SecondaryMap<ast::ExprId, Option<Entities>>,
    readings: SecondaryMap<ast::ExprId, Readings>,
    /// By [`Op`].
    operator_names: Vec<Name>,
    /// Where each type's operators are declared.
    homes: SecondaryMap<TypeId, ScopeId>,
    /// The array types of one dimension that are in reach, any of which `&` may give.
    vector_types: Vec<TypeId>,
    string: TypeId,
    /// The library packages that `with` clauses have asked for.
    units: FxHashMap<&'static str, ScopeId>,
    /// The statements that elaborate the declarative part being checked.
    elaboration: Vec<StmtId>,
    frame: Frame,
    /// Inside a default expression, which may be evaluated in any subprogram.
    is_in_default: bool,
    has_calls_in_defaults: bool,
    /// Inside the right operand of a short circuit that its static left operand decides.
    is_unevaluated: bool,
    /// The name being resolved as the target of an assignment, which does not read it.
    target: Option<ast::ExprId>,
    /// The aggregate that may take its bounds from the variable that it is assigned to.
    assigned_value: Option<ast::ExprId>,
    /// How many private and incomplete types wait for their completion.
    uncompleted: usize,
    /// After a faulty `with` or `use` clause, an undeclared name is no news.
    has_lost_names: bool,
    /// The tree is sound only up to a syntax error, and what seems missing may come after that.
    is_cut_off: bool,
    labels: u32,
    statement_labels: FxHashMap<ast::StmtId, (scopes::EntityId, LabelId)>,
}

/// What is known of the subprogram or package body being checked.
#[derive(Default)]
struct Frame {
    subprogram: SubprogramId,
    /// None where `return` is not allowed.
    result: Option<TypeId>,
    has_return: bool,
    is_in_handler: bool,
    is_in_specification: bool,
    is_in_visible_part: bool,
    loops: Vec<LabelId>,
    /// The labels that an `exit` or a `goto` can reach from here.
    reachable: FxHashSet<LabelId>,
    label_names: FxHashMap<Name, Span>,
    /// How many calls of the program's subprograms it has so far.
    calls: u32,
}

pub(crate) fn check(
    tree: &Tree,
    mut names: Names,
    file: &SourceFile,
    dialect: Dialect,
    is_cut_off: bool,
    diagnostics: &mut Diagnostics,
) -> Checked {
    let count = tree.exprs.len();
    let mut checker = Checker {
        tree,
        file,
        dialect,
        operator_names: Op::ALL.iter().map(|op| names.intern(op.text())).collect(),
        names,
        diagnostics,
        program: Program::default(),
        symbols: Symbols::default(),
        resolved: SecondaryMap::with_capacity(count),
        denoted: SecondaryMap::with_capacity(count),
        readings: SecondaryMap::with_capacity(count),
        homes: SecondaryMap::new(),
        vector_types: vec![],
        string: TypeId::TEXT,
        units: FxHashMap::default(),
        elaboration: vec![],
        frame: Frame::default(),
        is_in_default: false,
        has_calls_in_defaults: false,
        is_unevaluated: false,
        target: None,
        assigned_value: None,
        uncompleted: 0,
        has_lost_names: false,
        is_cut_off,
        labels: 0,
        statement_labels: FxHashMap::default(),
    };
    checker.program.exprs.reserve(count);
    checker.root();
    let Checker { mut program, symbols, resolved, .. } = checker;
    program.types.reveal_all();
    Checked { program, symbols, resolved }
}

impl<'a> Checker<'a> {
    fn is_core(&self) -> bool {
        self.dialect == Dialect::Core
    }

    fn types(&self) -> &Types {
        &self.program.types
    }

    fn syntax(&self, expr: ast::ExprId) -> &'a ast::ExprKind {
        &self.tree.exprs[expr].kind
    }

    fn is_name(&self, expr: ast::ExprId, name: Name) -> bool {
        matches!(*self.syntax(expr), ast::ExprKind::Name(own) if own == name)
    }

    fn span(&self, expr: ast::ExprId) -> Span {
        self.tree.exprs[expr].span
    }

    fn spell(&self, span: Span) -> SmolStr {
        SmolStr::new(self.file.spell(span))
    }

    /// An expression in a message: quoted if it is short.
    fn quote(&self, expr: ast::ExprId) -> String {
        let text = self.file.slice(self.span(expr));
        match text.len() <= 60 && !text.contains(&b'\n') {
            true => format!("`{}`", String::from_utf8_lossy(text)),
            false => "this expression".to_owned(),
        }
    }

    /// A type in a message.
    fn describe(&self, ty: TypeId) -> String {
        let name = &self.types()[ty].name;
        match ty {
            TypeId::UNIVERSAL_INTEGER => "an integer".to_owned(),
            TypeId::UNIVERSAL_REAL => "a real number".to_owned(),
            _ if name.contains([' ', '`']) => name.to_string(),
            _ => format!("`{name}`"),
        }
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    fn push(&mut self, kind: ExprKind, ty: TypeId, span: Span) -> ExprId {
        self.program.exprs.push(Expr { kind, ty, span })
    }

    fn constant(&mut self, value: Exact, ty: TypeId, span: Span) -> ExprId {
        self.push(ExprKind::Static(value), ty, span)
    }

    /// Stands for an expression whose error has been reported.
    fn poison(&mut self) -> ExprId {
        self.push(ExprKind::Error, TypeId::ERROR, Span::default())
    }

    fn fail(&mut self, span: Span, message: impl Into<String>) -> ExprId {
        self.error(span, message);
        self.poison()
    }

    fn is_poison(&self, expr: ExprId) -> bool {
        self.types().is_error(self.program.type_of(expr))
    }

    fn statement_of(&mut self, kind: StmtKind, span: Span) -> StmtId {
        self.program.stmts.push(Stmt { kind, span })
    }

    /// Adds a step to the elaboration of the declarative part.
    fn elaborate(&mut self, kind: StmtKind, span: Span) {
        let stmt = self.statement_of(kind, span);
        self.elaboration.push(stmt);
    }

    fn new_label(&mut self) -> LabelId {
        self.labels += 1;
        LabelId::from_u32(self.labels - 1)
    }
}
