//! The syntax tree. Expressions lie in one table and name each other by id.

use std::ops::Index;

use cranelift_entity::PrimaryMap;
use lectern_source::{Ident, Name, Names, Span, handles};
use rustc_hash::FxHashSet;

handles! {
    pub ExprId;
    /// A formal parameter, or a variable of `let` or `case`.
    pub VariableId;
    pub StringId;
}

/// The text behind tokens: names and digits, and strings with their escapes resolved.
#[derive(Default)]
pub struct Symbols {
    pub names: Names,
    pub strings: PrimaryMap<StringId, Vec<u8>>,
}

impl Symbols {
    pub fn name(&mut self, text: &str) -> Name {
        self.names.intern(text)
    }

    pub fn text(&self, name: Name) -> &str {
        &self.names[name]
    }
}

/// The classes of all the files of a program.
#[derive(Default)]
pub struct Tree {
    pub symbols: Symbols,
    pub classes: Vec<Class>,
    pub exprs: PrimaryMap<ExprId, Expr>,
    pub variables: PrimaryMap<VariableId, Declaration>,
    /// The names in the text that syntax errors left out, which may have declared them.
    pub skipped_names: FxHashSet<Name>,
}

/// `name : type`.
#[derive(Clone, Copy)]
pub struct Declaration {
    pub name: Ident,
    pub ty: Ident,
}

pub struct Class {
    pub name: Ident,
    /// `Object` if the source names none.
    pub parent: Ident,
    pub features: Vec<Feature>,
    /// It starts at the keyword.
    pub span: Span,
}

pub enum Feature {
    Attribute(Attribute),
    Method(Method),
}

pub struct Attribute {
    pub declared: Declaration,
    pub init: Option<ExprId>,
}

pub struct Method {
    pub name: Ident,
    pub formals: Vec<VariableId>,
    pub result: Ident,
    pub body: ExprId,
}

pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The token that stands for the whole: its operator, keyword or name.
    pub anchor: Span,
}

pub enum ExprKind {
    /// The digits as written.
    Int(Name),
    Bool(bool),
    String(StringId),
    /// `self` too.
    Variable(Name),
    Assign(Name, ExprId),
    New(Ident),
    Unary(Unary, ExprId),
    Binary(Binary, ExprId, ExprId),
    Dispatch(Box<Dispatch>),
    If {
        test: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    While {
        test: ExprId,
        body: ExprId,
    },
    /// Never empty.
    Block(Box<[ExprId]>),
    /// Several bindings make nested nodes.
    Let {
        variable: VariableId,
        init: Option<ExprId>,
        body: ExprId,
    },
    /// It has a branch at least.
    Case {
        subject: ExprId,
        branches: Box<[Branch]>,
    },
}

pub struct Dispatch {
    /// For `f(x)`, a `self` with an empty span.
    pub receiver: ExprId,
    /// The class after `@`.
    pub class: Option<Ident>,
    pub method: Ident,
    pub args: Vec<ExprId>,
}

#[derive(Clone, Copy)]
pub struct Branch {
    pub variable: VariableId,
    pub body: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Not,
    IsVoid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Less,
    LessEqual,
    Equal,
}

impl Unary {
    pub fn symbol(self) -> &'static str {
        ["~", "not", "isvoid"][self as usize]
    }
}

impl Binary {
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "<", "<=", "="][self as usize]
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Binary::Less | Binary::LessEqual | Binary::Equal)
    }
}

impl Tree {
    pub fn text(&self, name: Name) -> &str {
        self.symbols.text(name)
    }
}

impl Index<ExprId> for Tree {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id]
    }
}

impl Index<VariableId> for Tree {
    type Output = Declaration;

    fn index(&self, id: VariableId) -> &Declaration {
        &self.variables[id]
    }
}
