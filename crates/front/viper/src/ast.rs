//! The tree, as flat tables. Parentheses leave no node.

use std::fmt;

use cranelift_entity::PrimaryMap;
use lectern_source::{Ident, Name, Names, Span, handles};
use rustc_hash::FxHashSet;

handles! {
    pub FunctionId;
    pub VarId;
    pub StmtId;
    pub ExprId;
}

#[derive(Default)]
pub struct Tree {
    pub functions: PrimaryMap<FunctionId, Function>,
    pub variables: PrimaryMap<VarId, Variable>,
    pub statements: PrimaryMap<StmtId, Stmt>,
    pub exprs: PrimaryMap<ExprId, Expr>,
    /// A fragment's statements that stand outside any function.
    pub bare: Vec<StmtId>,
    pub(crate) names: Names,
    /// The names in text that a syntax error made the parser skip, which may have declared them.
    pub(crate) skipped_names: FxHashSet<Name>,
}

impl Tree {
    /// An empty tree, with room for what this many tokens usually make.
    pub(crate) fn for_tokens(count: usize) -> Tree {
        Tree {
            statements: PrimaryMap::with_capacity(count / 8),
            exprs: PrimaryMap::with_capacity(count / 2),
            ..Tree::default()
        }
    }

    pub fn name(&self, name: Name) -> &str {
        &self.names[name]
    }

    /// The value of the `return` that ends a function's statements.
    pub fn returned(&self, statements: &[StmtId]) -> Option<ExprId> {
        match self.statements[*statements.last()?].kind {
            StmtKind::Return(value) => Some(value),
            _ => None,
        }
    }
}

pub struct Function {
    pub ident: Ident,
    pub params: Vec<VarId>,
    /// [`Type::Error`] if the heading has a syntax error, so that the parameters are unsure too.
    pub result: Type,
    pub body: Block,
    pub span: Span,
}

/// A parameter, or what a declaration declares.
#[derive(Clone, Copy)]
pub struct Variable {
    pub ident: Ident,
    pub ty: Type,
    pub span: Span,
}

#[derive(Default)]
pub struct Block {
    pub statements: Vec<StmtId>,
    pub span: Span,
}

pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

pub enum StmtKind {
    /// What is left of a syntax error.
    Error,
    Expr(ExprId),
    Declaration(VarId, ExprId),
    If(ExprId, Block, Block),
    While(ExprId, Block),
    /// Without a syntax error, it is the last statement of a function.
    Return(ExprId),
}

pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The token that stands for it in a message: its operator, its name or the literal.
    pub anchor: Span,
}

pub enum ExprKind {
    /// What is left of a syntax error.
    Error,
    /// None if it does not fit in 32 bits.
    Integer(Option<i32>),
    Boolean(bool),
    /// What stands between the quotes.
    Text(Span),
    Variable(Name),
    Assign(Name, ExprId),
    Not(ExprId),
    Binary(Operator, ExprId, ExprId),
    Call(Name, Box<[ExprId]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Less,
    LessEqual,
    Equal,
}

impl Operator {
    pub fn is_arithmetic(self) -> bool {
        !matches!(self, Operator::Less | Operator::LessEqual | Operator::Equal)
    }
}

impl fmt::Display for Operator {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(["+", "-", "*", "/", "%", "<", "<=", "=="][*self as usize])
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Type {
    Int,
    Bool,
    Str,
    Void,
    /// The type of a mistake. It fits everywhere, so the mistake causes no other.
    Error,
    /// The checker has not been here.
    #[default]
    Unchecked,
}

impl Type {
    pub(crate) fn fits(self, other: Type) -> bool {
        self == other || self == Type::Error || other == Type::Error
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(["int", "bool", "str", "void", "error", "unchecked"][*self as usize])
    }
}
