//! The checked program: every name resolved, every expression typed, static ones folded, and
//! packages flattened into the declarations around them.

mod types;

use cranelift_entity::PrimaryMap;
use lectern_source::{Name, Span, handles};
use smallvec::SmallVec;
use smol_str::SmolStr;

pub(crate) use self::types::{Constraint, Field, TypeId, TypeKind, Types};
use crate::ast::{Mode, Op};
use crate::exact::Exact;

handles! {
    pub(crate) ExprId;
    pub(crate) StmtId;
    pub(crate) ObjectId;
    pub(crate) SubprogramId;
    pub(crate) ExceptionId;
    pub(crate) LabelId;
}

#[derive(Default)]
pub(crate) struct Program {
    pub types: Types,
    pub exprs: PrimaryMap<ExprId, Expr>,
    pub stmts: PrimaryMap<StmtId, Stmt>,
    pub objects: PrimaryMap<ObjectId, Object>,
    pub subprograms: PrimaryMap<SubprogramId, Subprogram>,
    /// Their full names, in capitals.
    pub exceptions: PrimaryMap<ExceptionId, String>,
    /// What runs: the main procedure, or else [`SubprogramId::ROOT`].
    pub main: SubprogramId,
}

impl SubprogramId {
    /// The implicit procedure around all the text.
    pub(crate) const ROOT: SubprogramId = SubprogramId(0);
}

/// The predefined exceptions, which the library knows by these numbers.
impl ExceptionId {
    pub(crate) const CONSTRAINT_ERROR: ExceptionId = ExceptionId(0);
    pub(crate) const PROGRAM_ERROR: ExceptionId = ExceptionId(1);
    pub(crate) const STORAGE_ERROR: ExceptionId = ExceptionId(2);
    /// In Ada/CS, `Invalid_Input`.
    pub(crate) const DATA_ERROR: ExceptionId = ExceptionId(3);
    /// In Ada/CS, `Eof_Error`.
    pub(crate) const END_ERROR: ExceptionId = ExceptionId(4);
    /// Only Ada/CS has it.
    pub(crate) const NUMERIC_ERROR: ExceptionId = ExceptionId(5);
}

pub(crate) struct Object {
    pub name: SmolStr,
    pub ty: TypeId,
    pub role: Role,
    pub owner: SubprogramId,
    /// Whether a subprogram other than its owner may use it.
    pub is_captured: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Variable,
    Constant,
    /// A constant whose value the private part has yet to give.
    Deferred,
    Parameter(Mode),
    LoopVariable,
    Renaming {
        is_variable: bool,
    },
}

pub(crate) struct Subprogram {
    pub name: SmolStr,
    pub span: Span,
    pub formals: Vec<Formal>,
    /// [`TypeId::VOID`] for a procedure.
    pub result: TypeId,
    /// The subprogram that it is declared in.
    pub parent: SubprogramId,
    pub body: Body,
    pub is_called: bool,
    /// Whether a call might come before its body is elaborated, which raises `Program_Error`.
    pub may_be_called_early: bool,
}

#[derive(Clone)]
pub(crate) struct Formal {
    pub name: Name,
    pub object: ObjectId,
    pub ty: TypeId,
    pub mode: Mode,
    pub default: Option<ExprId>,
}

pub(crate) enum Body {
    Missing,
    Source(Block),
    /// The name of a function in lectern's library.
    Library(&'static str),
}

pub(crate) struct Expr {
    pub kind: ExprKind,
    /// For a name, the subtype that it was declared with.
    pub ty: TypeId,
    pub span: Span,
}

pub(crate) enum ExprKind {
    Error,
    Static(Exact),
    Null,
    /// A string literal, as the positions of its characters.
    Bytes(Vec<u8>),
    Object(ObjectId),
    Field(ExprId, usize),
    Index(ExprId, SmallVec<[ExprId; 4]>),
    Slice(ExprId, Range),
    Dereference(ExprId),
    /// With one argument for each formal, in the formals' order.
    Call(SubprogramId, SmallVec<[ExprId; 4]>),
    Unary(Op, ExprId),
    Binary(Op, ExprId, ExprId),
    /// Arrays and single components, joined.
    Concatenation(Vec<ExprId>),
    Membership(ExprId, Range),
    /// To this expression's subtype. Discrete values convert by position.
    Convert(ExprId),
    /// Checks that the value belongs to this expression's subtype.
    Qualify(ExprId),
    /// `'First` or `'Last`.
    Bound(Range, End),
    /// Of an array in one dimension, or of an Ada/CS string.
    Length(ExprId, usize),
    /// The next float up (`+`) or down (`-`).
    Adjacent(Op, ExprId),
    /// `'Image` and `'Value`.
    Image(ExprId),
    Value(ExprId),
    /// A value for each field, save those of other variants.
    Record(Vec<Option<ExprId>>),
    Array(Box<Aggregate>),
    New(Box<Allocation>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum End {
    First,
    Last,
}

#[derive(Clone, Copy)]
pub(crate) enum Range {
    /// Unless it is empty, it must lie within `parent`.
    Explicit {
        low: ExprId,
        high: ExprId,
        parent: TypeId,
    },
    Subtype(TypeId),
    /// The bounds of an array in one dimension.
    Of(ExprId, usize),
}

/// One dimension of an array aggregate. In all but the last, the values are aggregates too.
#[derive(Default)]
pub(crate) struct Aggregate {
    pub positional: Vec<ExprId>,
    /// Disjoint, not empty and in order.
    pub named: Vec<(i64, i64, ExprId)>,
    /// The only choice, if it is not static or is empty.
    pub computed: Option<(Range, ExprId)>,
    pub others: Option<ExprId>,
}

pub(crate) struct Allocation {
    pub subtype: TypeId,
    /// The constraint of `new T (ranges)`.
    pub bounds: Vec<Range>,
    pub value: Option<ExprId>,
}

pub(crate) struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

/// Elaborating a declaration is a statement like any other.
pub(crate) enum StmtKind {
    Object(ObjectId, Option<ExprId>),
    Renaming(ObjectId, ExprId),
    /// Fixes the bounds of a subtype that are known only at run time.
    Subtype(TypeId, Range),
    Specification(SubprogramId),
    Body(SubprogramId),
    Assign(ExprId, ExprId),
    Call(ExprId),
    If {
        arms: Vec<(ExprId, Vec<StmtId>)>,
        otherwise: Vec<StmtId>,
    },
    Case(ExprId, Choices<(i64, i64)>),
    Loop {
        exit: LabelId,
        scheme: Scheme,
        body: Vec<StmtId>,
    },
    Block(Block),
    /// A `goto` or an `exit`, perhaps under a condition.
    Jump(LabelId, Option<ExprId>),
    Label(LabelId),
    Return(Option<ExprId>),
    Raise(Option<ExceptionId>),
    Read(ExprId),
    Write {
        item: ExprId,
        width: Option<ExprId>,
    },
}

pub(crate) enum Scheme {
    Forever,
    While(ExprId),
    For { variable: ObjectId, range: Range, is_reverse: bool },
}

/// The alternatives of a `case`, or a set of handlers.
pub(crate) struct Choices<T> {
    pub arms: Vec<(Vec<T>, Vec<StmtId>)>,
    pub others: Option<Vec<StmtId>>,
}

pub(crate) struct Block {
    pub decls: Vec<StmtId>,
    pub stmts: Vec<StmtId>,
    pub handlers: Option<Choices<ExceptionId>>,
}

impl Program {
    pub(crate) fn static_value(&self, expr: ExprId) -> Option<&Exact> {
        match &self.exprs[expr].kind {
            ExprKind::Static(value) => Some(value),
            _ => None,
        }
    }

    /// A subprogram's parameters and result, as the source would write them.
    pub(crate) fn profile(&self, id: SubprogramId) -> String {
        let Subprogram { formals, result, .. } = &self.subprograms[id];
        let spell = |formal: &Formal| {
            let mode = if formal.mode == Mode::In {
                String::new()
            } else {
                format!("{} ", formal.mode.text())
            };
            format!("{} : {mode}{}", self.objects[formal.object].name, self.types[formal.ty].name)
        };
        let formals: Vec<String> = formals.iter().map(spell).collect();
        let mut text =
            if formals.is_empty() { String::new() } else { format!(" ({})", formals.join("; ")) };
        if *result != TypeId::VOID {
            text += &format!(" return {}", self.types[*result].name);
        }
        text
    }

    pub(crate) fn type_of(&self, expr: ExprId) -> TypeId {
        self.exprs[expr].ty
    }
}
