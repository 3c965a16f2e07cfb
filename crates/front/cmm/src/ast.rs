//! The syntax tree. Nodes lie in flat tables and name each other by id, so later stages keep what
//! they learn in side tables, and no tree is too deep to drop.

use std::ops::Index;

use cranelift_entity::{EntityList, ListPool, PrimaryMap};
use lectern_source::{Ident, Name, Names, Span, handles};
use rustc_hash::FxHashSet;

use crate::types::Ty;

macro_rules! nodes {
    ($($id:ident => $table:ident: $node:ident $(, $pool:ident)?;)*) => {$(
        handles! { pub(crate) $id; }

        impl Index<$id> for Tree {
            type Output = $node;

            fn index(&self, id: $id) -> &$node {
                &self.$table[id]
            }
        }

        $(impl Index<EntityList<$id>> for Tree {
            type Output = [$id];

            fn index(&self, list: EntityList<$id>) -> &[$id] {
                list.as_slice(&self.$pool)
            }
        })?
    )*};
}

nodes! {
    ExprId => exprs: Expr, expr_lists;
    StmtId => stmts: Stmt, stmt_lists;
    VarId => declarators: Declarator, declarator_lists;
    FunctionId => functions: Function;
}

#[derive(Default)]
pub(crate) struct Tree {
    /// What stands at the top level of the file.
    pub items: EntityList<StmtId>,
    pub exprs: PrimaryMap<ExprId, Expr>,
    pub stmts: PrimaryMap<StmtId, Stmt>,
    pub declarators: PrimaryMap<VarId, Declarator>,
    pub functions: PrimaryMap<FunctionId, Function>,
    pub expr_lists: ListPool<ExprId>,
    pub stmt_lists: ListPool<StmtId>,
    pub declarator_lists: ListPool<VarId>,
    pub strings: Vec<Vec<u8>>,
    pub names: Names,
    /// The names in text that the parser skipped, which may have declared them.
    pub skipped_names: FxHashSet<Name>,
}

impl Tree {
    /// An empty tree with room for what this many tokens usually give.
    pub(crate) fn for_tokens(count: usize) -> Tree {
        Tree {
            exprs: PrimaryMap::with_capacity(count * 3 / 4),
            stmts: PrimaryMap::with_capacity(count / 6),
            ..Tree::default()
        }
    }

    pub(crate) fn name(&self, name: Name) -> &str {
        &self.names[name]
    }

    pub(crate) fn without_parens(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Paren(inner) = self[expr].kind {
            expr = inner;
        }
        expr
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// Where its operator or field name starts.
    pub operator: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum ExprKind {
    /// Its mistake has been reported.
    Error,
    /// The size in `[]`.
    Omitted,
    Bool(bool),
    Char(i8),
    Int(i32),
    Long(i64),
    /// Read at both precisions, since its context decides which it has.
    Float {
        single: f32,
        double: f64,
        has_suffix: bool,
    },
    /// An index into [`Tree::strings`].
    String(u32),
    Name(Name),
    Paren(ExprId),
    Unary(UnaryOp, ExprId),
    /// `++` or `--`.
    Increment {
        op: BinaryOp,
        target: ExprId,
        is_prefix: bool,
    },
    Binary(BinaryOp, ExprId, ExprId),
    And(ExprId, ExprId),
    Or(ExprId, ExprId),
    Comma(ExprId, ExprId),
    Assign {
        op: Option<BinaryOp>,
        target: ExprId,
        value: ExprId,
    },
    Conditional {
        condition: ExprId,
        yes: ExprId,
        no: ExprId,
    },
    Cast(TypeName, ExprId),
    Index(ExprId, ExprId),
    Field(ExprId, Name),
    Call(ExprId, EntityList<ExprId>),
    /// `cout` with its items.
    Print(EntityList<ExprId>),
    /// A brace initialiser.
    List(EntityList<ExprId>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    Plus,
    Minus,
    Not,
    Complement,
}

impl UnaryOp {
    pub(crate) fn symbol(self) -> &'static str {
        ["+", "-", "!", "~"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    BitAnd,
    BitOr,
    BitXor,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl BinaryOp {
    pub(crate) fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "==", "!=", "<", "<=", ">", ">="]
            [self as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TypeName {
    Auto,
    BuiltIn(Ty),
    Named(Name),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TypeSpec {
    pub name: TypeName,
    pub is_const: bool,
    pub span: Span,
}

/// A variable, a parameter or a field.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Declarator {
    pub spec: TypeSpec,
    /// Empty for a parameter with no name.
    pub ident: Ident,
    pub is_reference: bool,
    pub sizes: EntityList<ExprId>,
    pub initialiser: Option<ExprId>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Function {
    pub result: TypeSpec,
    pub ident: Ident,
    /// None if they could not be parsed.
    pub params: Option<EntityList<VarId>>,
    /// A block; none for a prototype.
    pub body: Option<StmtId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum StmtKind {
    /// Its mistake has been reported.
    Error,
    Empty,
    Expr(ExprId),
    Declaration(EntityList<VarId>),
    Function(FunctionId),
    /// The fields are declarations, as are any variables after the closing brace.
    Struct {
        ident: Ident,
        fields: EntityList<StmtId>,
        variables: Option<StmtId>,
    },
    Block(EntityList<StmtId>),
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    While {
        condition: ExprId,
        body: StmtId,
    },
    DoWhile {
        body: StmtId,
        condition: ExprId,
    },
    For {
        start: StmtId,
        condition: Option<ExprId>,
        step: Option<ExprId>,
        body: StmtId,
    },
    ForEach {
        variable: VarId,
        range: ExprId,
        body: StmtId,
    },
    Switch {
        value: ExprId,
        body: StmtId,
    },
    /// `case` with its value, or `default`.
    Label(Option<ExprId>),
    Return(Option<ExprId>),
    Break,
    Continue,
}

impl StmtKind {
    /// Whether it may stand outside a function.
    pub(crate) fn is_item(self) -> bool {
        use StmtKind::*;
        matches!(self, Error | Empty | Declaration(_) | Function(_) | Struct { .. })
    }
}
