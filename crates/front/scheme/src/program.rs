//! The core language, into which weeks 10 to 15 and everyday Scheme are expanded.
//!
//! Every variable is unique, so a `let` is just a definition in a sequence: it is in scope wherever
//! it has run.

use std::ops::{Index, IndexMut, Range};

use cranelift_entity::PrimaryMap;
use smallvec::SmallVec;

use crate::kinds::Kinds;
use crate::primitives::Prim;
use crate::read::Symbol;

pub(crate) const FIXNUMS: Range<i64> = -(1 << 60)..1 << 60;

/// Longer lists of arguments travel as one list, since a target's calls are limited.
pub(crate) const MOST_ARGUMENTS: usize = 64;

macro_rules! handles {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub(crate) struct $name(u32);
        cranelift_entity::entity_impl!($name);
    )*};
}
pub(crate) use handles;

handles!(Expr, Var, Lambda, RecordType);

impl RecordType {
    /// What `values` gives for any number of values but one. It holds their list.
    pub(crate) const VALUES: RecordType = RecordType(0);
    /// It holds the number of a standard stream.
    pub(crate) const PORT: RecordType = RecordType(1);
}

pub(crate) type Exprs = SmallVec<[Expr; 8]>;

#[derive(Default)]
pub(crate) struct Program<'a> {
    pub nodes: PrimaryMap<Expr, Node<'a>>,
    pub vars: PrimaryMap<Var, Variable<'a>>,
    pub lambdas: PrimaryMap<Lambda, Procedure<'a>>,
    pub records: PrimaryMap<RecordType, Record<'a>>,
    /// The whole program, as a procedure of no parameters.
    pub main: Lambda,
    pub failures: Failures,
    /// For a debugger: no variable or procedure that the author named may be dissolved.
    pub keeps_all: bool,
    parts: Vec<Expr>,
}

/// The library's procedures that report a failed check.
#[derive(Clone, Copy, Default)]
pub(crate) struct Failures {
    /// `(text)`
    pub plain: Lambda,
    /// `(description value)`
    pub expected: Lambda,
    /// `(index length)`
    pub index: Lambda,
    /// `(least most given)`, where a negative `most` stands for no limit.
    pub arity: Lambda,
}

impl Failures {
    pub(crate) fn all(self) -> [Lambda; 4] {
        [self.plain, self.expected, self.index, self.arity]
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub op: Op<'a>,
    pub site: Site<'a>,
    parts: (u32, u32),
}

#[derive(Clone, Copy)]
pub(crate) enum Op<'a> {
    Constant(Constant<'a>),
    /// With the kinds that the tests and checks on the way here have left possible.
    Ref(Var, Kinds),
    Define(Var),
    Set(Var),
    Lambda(Lambda),
    /// Binds this procedure and its siblings, which may mention each other.
    Fix(Lambda),
    If,
    /// Of two parts.
    Or,
    /// Never empty.
    Sequence,
    /// The second part runs in place of the rest of the first, if that escapes.
    Try,
    Prim(Prim),
    /// The operator is the first part.
    Call,
    /// The first call of a procedure whose other calls are all its own tail calls.
    Loop(Lambda),
}

#[derive(Clone, Copy)]
pub(crate) enum Constant<'a> {
    Fixnum(i64),
    Flonum(f64),
    Char(char),
    Symbol(&'a Symbol<'a>),
    /// The only value of its kind, such as `#t`.
    Only(Kinds),
}

impl Constant<'_> {
    pub(crate) fn kinds(self) -> Kinds {
        match self {
            Constant::Fixnum(_) => Kinds::FIXNUM,
            Constant::Flonum(_) => Kinds::FLONUM,
            Constant::Char(_) => Kinds::CHAR,
            Constant::Symbol(_) => Kinds::SYMBOL,
            Constant::Only(kind) => kind,
        }
    }
}

/// Where an expression stands, and so what its run-time errors name. The library blames its caller.
#[derive(Clone, Copy, Default)]
pub(crate) struct Site<'a> {
    /// Into the source. The library's shared procedures have none.
    pub offset: Option<u32>,
    /// The procedure to name, in place of any that was passed.
    pub who: Option<&'a Symbol<'a>>,
    /// The hidden parameter that holds the caller's site.
    pub passed: Option<Var>,
}

#[derive(Clone, Default)]
pub(crate) struct Variable<'a> {
    /// None unless the program's author wrote it.
    pub name: Option<&'a Symbol<'a>>,
    pub is_assigned: bool,
    /// Whether it might be read before its definition has run. It then counts as assigned too.
    pub is_early: bool,
    pub is_top_level: bool,
    /// The procedure that a `Fix` binds it to.
    pub procedure: Option<Lambda>,
}

#[derive(Clone, Default)]
pub(crate) struct Procedure<'a> {
    pub name: Option<&'a Symbol<'a>>,
    pub offset: Option<u32>,
    pub role: Role,
    /// Whether it is the library's, and can neither overflow nor index out of range.
    pub is_trusted: bool,
    /// Whether it is the library's, and mostly waits on input or output.
    pub is_cold: bool,
    /// The variable that a `Fix` binds to it.
    pub var: Option<Var>,
    /// The hidden parameter by which a library procedure learns its caller's site.
    pub site: Option<Var>,
    pub params: SmallVec<[Var; 4]>,
    /// Whether the last parameter takes the list of the remaining arguments.
    pub has_rest: bool,
    pub body: Expr,
    /// The next procedure of its `Fix`.
    pub sibling: Option<Lambda>,
    /// What takes the calls whose number of arguments does not fit. Neither has free variables.
    pub next_clause: Option<Lambda>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Plain,
    /// It only looks at its arguments: it neither keeps, changes, calls nor returns them.
    Observer,
    /// It is tiny, and each direct call is replaced by a copy of it.
    Template,
    /// It stands in an [`Op::Loop`].
    Loop,
    /// Nothing mentions it any more.
    Dropped,
}

impl Procedure<'_> {
    pub(crate) fn required(&self) -> usize {
        self.params.len() - usize::from(self.has_rest)
    }

    pub(crate) fn accepts(&self, count: usize) -> bool {
        count == self.required() || self.has_rest && count > self.required()
    }
}

pub(crate) struct Record<'a> {
    pub name: &'a str,
    pub fields: Vec<&'a str>,
}

impl<'a> Program<'a> {
    pub(crate) fn node(&mut self, op: Op<'a>, parts: &[Expr], site: Site<'a>) -> Node<'a> {
        let start = self.parts.len() as u32;
        self.parts.extend_from_slice(parts);
        Node { op, site, parts: (start, self.parts.len() as u32) }
    }

    pub(crate) fn add(&mut self, op: Op<'a>, parts: &[Expr], site: Site<'a>) -> Expr {
        let node = self.node(op, parts, site);
        self.nodes.push(node)
    }

    /// Puts another expression in the place of one.
    pub(crate) fn replace(&mut self, expr: Expr, op: Op<'a>, parts: &[Expr]) {
        self[expr] = self.node(op, parts, self[expr].site);
    }

    pub(crate) fn parts(&self, expr: Expr) -> &[Expr] {
        let (start, end) = self[expr].parts;
        &self.parts[start as usize..end as usize]
    }

    /// The list of some values.
    pub(crate) fn list(&mut self, items: &[Expr], site: Site<'a>) -> Expr {
        let null = self.add(Op::Constant(Constant::Only(Kinds::NULL)), &[], site);
        match items {
            [] => null,
            _ => self.add(Op::Prim(Prim::Cons), &[items, &[null]].concat(), site),
        }
    }

    /// Puts the body of a procedure in the place of its only call.
    pub(crate) fn substitute_body(&mut self, call: Expr, lambda: Lambda) {
        let (site, mut parts) = (self[call].site, Exprs::from_slice(&self.parts(call)[1..]));
        if self[lambda].has_rest {
            let rest: Exprs = parts.drain(self[lambda].required()..).collect();
            parts.push(self.list(&rest, site));
        }
        for (index, part) in parts.iter_mut().enumerate() {
            *part = self.add(Op::Define(self[lambda].params[index]), &[*part], site);
        }
        parts.push(self[lambda].body);
        self.replace(call, Op::Sequence, &parts);
        self[lambda].role = Role::Dropped;
    }

    /// Makes `var` the name of a procedure, ready for a `Fix`.
    pub(crate) fn name_procedure(&mut self, var: Var, lambda: Lambda, sibling: Option<Lambda>) {
        self[var].procedure = Some(lambda);
        (self[lambda].var, self[lambda].sibling) = (Some(var), sibling);
    }

    /// The procedures of a `Fix`, including those that it no longer needs to bind.
    pub(crate) fn siblings(&self, first: Lambda) -> impl Iterator<Item = Lambda> {
        std::iter::successors(Some(first), |&lambda| self[lambda].sibling)
    }

    /// The procedures that a `Fix` binds.
    pub(crate) fn group(&self, first: Lambda) -> impl Iterator<Item = Lambda> {
        self.siblings(first).filter(|&l| !matches!(self[l].role, Role::Loop | Role::Dropped))
    }

    pub(crate) fn clauses(&self, first: Lambda) -> impl Iterator<Item = Lambda> {
        std::iter::successors(Some(first), |&lambda| self[lambda].next_clause)
    }

    /// The clause that takes a call with this many arguments.
    pub(crate) fn clause_for(&self, first: Lambda, count: usize) -> Option<Lambda> {
        self.clauses(first).find(|&clause| self[clause].accepts(count))
    }

    /// The variable that an expression merely names.
    pub(crate) fn named_var(&self, expr: Expr) -> Option<Var> {
        if let Op::Ref(var, _) = self[expr].op { Some(var) } else { None }
    }

    /// The procedure of a `Fix` that an expression merely names.
    pub(crate) fn named_procedure(&self, expr: Expr) -> Option<Lambda> {
        self[self.named_var(expr)?].procedure
    }
}

macro_rules! index_by {
    ($($handle:ty => $table:ident: $data:ident),*) => {$(
        impl<'a> Index<$handle> for Program<'a> {
            type Output = $data<'a>;

            fn index(&self, handle: $handle) -> &$data<'a> {
                &self.$table[handle]
            }
        }

        impl<'a> IndexMut<$handle> for Program<'a> {
            fn index_mut(&mut self, handle: $handle) -> &mut $data<'a> {
                &mut self.$table[handle]
            }
        }
    )*};
}

index_by!(Expr => nodes: Node, Var => vars: Variable, Lambda => lambdas: Procedure);

/// The least and the most arguments that any of some clauses takes, with -1 for no limit. A clause
/// is how many it requires, and whether it takes more.
pub(crate) fn arity_range(clauses: impl IntoIterator<Item = (usize, bool)>) -> (i64, i64) {
    clauses.into_iter().fold((i64::MAX, 0), |(least, most), (required, has_rest)| {
        let required = required as i64;
        (least.min(required), if has_rest || most < 0 { -1 } else { most.max(required) })
    })
}
