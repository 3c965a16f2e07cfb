//! The syntax tree. Ada's grammar cannot tell a call from an index, a slice, a conversion or a
//! constraint, so all of those are [`ExprKind::Apply`] until the checker knows the names.

use cranelift_entity::PrimaryMap;
use lectern_source::{Ident, Name, Span, handles};

handles! {
    pub(crate) ExprId;
    pub(crate) StmtId;
    pub(crate) DeclId;
    pub(crate) DefinitionId;
}

#[derive(Default)]
pub(crate) struct Tree {
    pub exprs: PrimaryMap<ExprId, Expr>,
    pub stmts: PrimaryMap<StmtId, Stmt>,
    pub decls: PrimaryMap<DeclId, Decl>,
    pub definitions: PrimaryMap<DefinitionId, Definition>,
    /// The context clauses and the main procedure, or the packages of an Ada/CS program. Only a
    /// fragment has statements here.
    pub root: Block,
}

pub(crate) struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

/// A literal's value is the text of its span.
pub(crate) enum ExprKind {
    Error,
    Integer,
    Real,
    Character(u8),
    String,
    Null,
    /// An identifier, or an operator in quotes.
    Name(Name),
    Select(ExprId, Ident),
    /// `prefix.all`.
    Dereference(ExprId),
    Apply(ExprId, Vec<Association>),
    Attribute(ExprId, Ident),
    /// `mark'(operand)`.
    Qualified(ExprId, ExprId),
    Aggregate(Vec<Association>),
    Parenthesized(ExprId),
    Unary(Op, ExprId),
    Binary(Op, ExprId, ExprId),
    Membership {
        value: ExprId,
        range: ExprId,
        is_negated: bool,
    },
    Allocator(ExprId),
    /// `low .. high`.
    Range(ExprId, ExprId),
    /// `mark range low .. high`.
    Constrained(ExprId, ExprId),
    /// `mark range <>`.
    Unbounded(ExprId),
    Others,
}

/// `[choice {| choice} =>] value`.
#[derive(Clone)]
pub(crate) struct Association {
    pub choices: Vec<ExprId>,
    pub value: ExprId,
}

macro_rules! operators {
    ($($op:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Op { $($op),* }

        impl Op {
            pub(crate) const ALL: &[Op] = &[$(Op::$op),*];

            pub(crate) fn text(self) -> &'static str {
                match self { $(Op::$op => $text),* }
            }
        }
    };
}

operators! {
    And "and"  Or "or"  Xor "xor"  AndThen "and then"  OrElse "or else"
    Equal "="  NotEqual "/="  Less "<"  LessEqual "<="  Greater ">"  GreaterEqual ">="
    Plus "+"  Minus "-"  Concatenate "&"  Times "*"  Divide "/"  Mod "mod"  Rem "rem"  Power "**"
    Abs "abs"  Not "not"  Min "'Min"  Max "'Max"
}

impl Op {
    /// The operator that a program may declare under this name.
    pub(crate) fn named(name: &str) -> Option<Op> {
        let is_function = |op: &Op| !matches!(op, Op::AndThen | Op::OrElse | Op::Min | Op::Max);
        Op::ALL.iter().copied().filter(is_function).find(|op| op.text() == name)
    }

    pub(crate) fn is_comparison(self) -> bool {
        use Op::*;
        matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }

    pub(crate) fn takes(self, operands: usize) -> bool {
        match self {
            Op::Plus | Op::Minus => matches!(operands, 1 | 2),
            Op::Abs | Op::Not => operands == 1,
            _ => operands == 2,
        }
    }
}

pub(crate) struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

pub(crate) enum StmtKind {
    Error,
    Null,
    Assign(ExprId, ExprId),
    /// Several for Ada/CS's `P(a; b)`.
    Calls(Vec<ExprId>),
    If {
        arms: Vec<(ExprId, Vec<StmtId>)>,
        otherwise: Vec<StmtId>,
    },
    Case(ExprId, Vec<Arm>),
    Loop {
        label: Option<Ident>,
        scheme: Scheme,
        body: Vec<StmtId>,
    },
    Block(Option<Ident>, Block),
    Exit {
        label: Option<ExprId>,
        condition: Option<ExprId>,
    },
    Return(Option<ExprId>),
    Raise(Option<ExprId>),
    Goto(ExprId),
    Label(Ident),
}

pub(crate) enum Scheme {
    Forever,
    While(ExprId),
    For { variable: Ident, is_reverse: bool, range: ExprId },
}

/// An alternative of a `case`, or a handler.
pub(crate) struct Arm {
    pub choices: Vec<ExprId>,
    pub body: Vec<StmtId>,
    pub span: Span,
}

#[derive(Default)]
pub(crate) struct Block {
    pub decls: Vec<DeclId>,
    pub stmts: Vec<StmtId>,
    pub handlers: Vec<Arm>,
}

pub(crate) struct Decl {
    pub kind: DeclKind,
    pub span: Span,
}

pub(crate) enum DeclKind {
    /// What was left of a declaration with a syntax error.
    Error(Vec<Ident>),
    Objects {
        objects: Objects,
        is_constant: bool,
    },
    Numbers(Vec<Ident>, ExprId),
    Exceptions(Vec<Ident>),
    Renaming {
        name: Ident,
        mark: ExprId,
        object: ExprId,
    },
    Type(Ident, DefinitionId),
    Subtype(Ident, ExprId),
    Subprogram(Heading, Option<Block>),
    Package(Box<Package>),
    PackageRenaming(Ident, ExprId),
    With(Vec<ExprId>),
    Use(Vec<ExprId>),
}

/// `names : definition [:= value]`, of variables, components or parameters.
pub(crate) struct Objects {
    pub names: Vec<Ident>,
    pub definition: DefinitionId,
    pub value: Option<ExprId>,
}

pub(crate) struct Heading {
    pub name: Ident,
    pub formals: Vec<(Mode, Objects)>,
    pub result: Option<ExprId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    In,
    Out,
    InOut,
}

impl Mode {
    pub(crate) fn text(self) -> &'static str {
        ["in", "out", "in out"][self as usize]
    }
}

/// A specification, a body, or in Ada/CS both in one piece.
pub(crate) struct Package {
    pub name: Ident,
    pub visible: Option<Vec<DeclId>>,
    pub private: Vec<DeclId>,
    pub body: Option<Block>,
}

pub(crate) struct Definition {
    pub kind: DefinitionKind,
    pub span: Span,
}

pub(crate) enum DefinitionKind {
    Subtype(ExprId),
    /// A character literal is named with its quotes.
    Enumeration(Vec<Ident>),
    Integer(ExprId),
    Float {
        digits: ExprId,
        range: Option<ExprId>,
    },
    Derived(ExprId),
    Access(ExprId),
    Array {
        indices: Vec<ExprId>,
        component: DefinitionId,
    },
    Record(Components),
    Private,
    Incomplete,
}

#[derive(Default)]
pub(crate) struct Components {
    pub fields: Vec<Objects>,
    pub variant: Option<Box<VariantPart>>,
}

pub(crate) struct VariantPart {
    pub tag: Ident,
    pub mark: ExprId,
    pub arms: Vec<(ExprId, Components)>,
}
