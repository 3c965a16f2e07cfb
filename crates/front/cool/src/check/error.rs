//! The static errors as values, which each message format puts into its own words.

use lectern_source::{Name, Span};

use crate::ast::{Binary, Unary};
use crate::program::{AttributeId, ClassId, MethodId, Ty};

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    /// The class in whose text it lies.
    pub class: ClassId,
    /// The token that stands for the faulty construct.
    pub anchor: Span,
    /// The part of that construct that is to blame.
    pub focus: Span,
    /// It rests on a guess that the checker made to go on after an earlier error.
    pub is_consequence: bool,
}

/// A place where a name is declared or a class is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    Attribute(Name),
    Formal(Name),
    /// The return type of this method.
    Result(Name),
    Let(Name),
    Branch(Name),
    New,
    /// The type of the receiver of a dispatch.
    Receiver,
    /// After `@`.
    StaticDispatch,
}

/// Who wants a value of some type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    Attribute(Name),
    Result(Name),
    Let(Name),
    Assignment(Name),
    Argument { method: Name, formal: Name },
    StaticDispatch,
    If,
    While,
    Operand(Unary),
}

/// How an override departs from the method that it overrides.
#[derive(Clone, Copy, Debug)]
pub enum Departure {
    Result { found: Ty, original: Ty },
    FormalCount { found: usize },
    Formal { found: Ty, original: Ty },
}

#[derive(Clone, Debug)]
pub enum ErrorKind {
    BasicClassRedefined(Name),
    ClassRedefined(ClassId),
    FinalParent(Name),
    UndefinedParent(Name),
    /// Each class on `path` inherits from the next, and the last from the first. `heirs` are the
    /// other classes that lead into it.
    Cycle {
        path: Vec<ClassId>,
        heirs: Vec<ClassId>,
    },

    /// It names the first attribute, which may be inherited.
    AttributeRedefined(AttributeId),
    MethodRedefined(MethodId),
    BadOverride(MethodId, Departure),
    NoMainClass,
    NoMainMethod,
    MainHasFormals,

    SelfDeclared(Site),
    SelfTypeMisused(Site),
    UndefinedClass(Site, Name),
    FormalRedefined {
        name: Name,
        first: Span,
    },
    BranchRepeated {
        ty: Name,
        first: Span,
    },
    Undeclared {
        name: Name,
        is_assigned: bool,
        suggestion: Option<Name>,
    },
    SelfAssigned,
    Mismatch {
        demand: Demand,
        found: Ty,
        wanted: Ty,
    },
    UndefinedMethod {
        name: Name,
        class: ClassId,
        is_static: bool,
    },
    ArgumentCount {
        method: MethodId,
        found: usize,
        is_static: bool,
    },
    NotInts(Binary, Ty, Ty),
    Incomparable(Ty, Ty),
    IntTooLarge,
}
