//! Calls of the built-in procedures, and those procedures as values.

use super::{Dialect, Expander, USER};
use crate::primitives::{Operator, Part, Prim};
use crate::program::{Constant, Expr, Exprs, Lambda, Op, Procedure, Role, Site, Var};
use crate::read::{Datum, Form, Symbol};

const OUTPUT_PROCEDURES: [&str; 5] = ["display", "write", "newline", "write-char", "write-string"];

/// A vector of up to this constant length is filled without a loop.
const SHORT_VECTOR: i64 = 8;

/// One procedure has so many operands of built-in procedures worked on in place. Its further calls
/// go to shared copies, in a tenth of the code: a loop is a procedure of its own, so they run once.
const MOST_OPERANDS_IN_PLACE: usize = 10_000;

/// A primitive, some clauses in the library, or both.
#[derive(Clone, Copy)]
pub(super) struct Builtin<'a> {
    name: &'a Symbol<'a>,
    primitive: Option<(Prim, usize)>,
}

/// The letters between `c` and `r` in a name from `caar` to `cddddr`.
fn path(name: &str) -> Option<&str> {
    let letters = name.strip_prefix('c')?.strip_suffix('r')?;
    let is_path =
        (2..=4).contains(&letters.len()) && letters.bytes().all(|b| b == b'a' || b == b'd');
    is_path.then_some(letters)
}

impl<'a> Expander<'a, '_> {
    pub(super) fn builtin(&self, name: &'a Symbol<'a>) -> Option<Builtin<'a>> {
        let is_hidden = self.context == USER && name.text.starts_with('%');
        self.any_builtin(name).filter(|_| !is_hidden)
    }

    fn any_builtin(&self, name: &'a Symbol<'a>) -> Option<Builtin<'a>> {
        let primitive = Prim::named(name.text);
        let exists =
            primitive.is_some() || self.library.has(name.text) || path(name.text).is_some();
        exists.then_some(Builtin { name, primitive })
    }

    /// A call as it is written.
    pub(super) fn builtin_form(&mut self, builtin: Builtin<'a>, operands: &'a [Form<'a>]) -> Expr {
        if self.context == USER {
            self.note_mention(builtin);
            // The message of `error` is the program's own.
            self.site.who = Some(builtin.name).filter(|name| name.text != "error");
            // The commonest output of all needs no string.
            if let ("display" | "write-string", [Form { datum: Datum::String(text), .. }]) =
                (builtin.name.text, operands)
            {
                let text = self.text(text);
                return self.library_call("%put", &[text]);
            }
        }
        let arguments = self.exprs(operands);
        if self.context == USER && self.dialect == Dialect::Everyday {
            self.operands_in_place += arguments.len();
            if self.operands_in_place > MOST_OPERANDS_IN_PLACE {
                return self.shared_call(builtin, &arguments);
            }
        }
        self.builtin_call(builtin, &arguments)
    }

    fn shared_call(&mut self, builtin: Builtin<'a>, arguments: &[Expr]) -> Expr {
        match (builtin.primitive, arguments) {
            (Some((Prim::Arithmetic(_), _)), [first, rest @ ..]) if rest.len() > 1 => {
                rest.iter().fold(*first, |left, &right| self.shared_call(builtin, &[left, right]))
            }
            _ if arguments.len() > 3 => self.builtin_call(builtin, arguments),
            _ => {
                let var = self.shared_copy(builtin, arguments.len());
                let callee = self.read(var);
                self.call(callee, arguments)
            }
        }
    }

    fn shared_copy(&mut self, builtin: Builtin<'a>, count: usize) -> Var {
        let key = (builtin.name.text, count);
        if let Some(&var) = self.library.copies.get(&key) {
            return var;
        }
        let (var, site) = (self.temporary(), Site::default());
        let lambda = self
            .template(site, count, false, |this, operands| this.builtin_call(builtin, operands));
        (self.program[lambda].name, self.program[lambda].role) = (Some(builtin.name), Role::Plain);
        self.bind_in_library(var, lambda);
        self.library.copies.insert(key, var);
        var
    }

    /// A call that the expander itself needs.
    pub(super) fn library_call(&mut self, name: &'static str, arguments: &[Expr]) -> Expr {
        let name = self.reader.symbol(name);
        self.builtin_call(self.any_builtin(name).expect("the library has it"), arguments)
    }

    fn note_mention(&mut self, builtin: Builtin) {
        self.names_output |= self.context == USER && OUTPUT_PROCEDURES.contains(&builtin.name.text);
    }

    fn builtin_call(&mut self, builtin: Builtin<'a>, arguments: &[Expr]) -> Expr {
        let name = builtin.name.text;
        match (builtin.primitive, name, arguments) {
            (Some((prim, count)), ..) if count == arguments.len() => self.prim(prim, arguments),
            (Some((prim @ Prim::Arithmetic(_), _)), _, [first, rest @ ..]) if !rest.is_empty() => {
                rest.iter().fold(*first, |left, &right| self.prim(prim, &[left, right]))
            }
            (Some((Prim::Arithmetic(Operator::Add | Operator::Multiply), _)), _, [_]) => {
                self.library_call("%number", arguments)
            }
            (_, "vector", _) => self.prim(Prim::Vector, arguments),
            (_, "make-vector", &[length, ref fill @ ..])
                if let Op::Constant(Constant::Fixnum(length @ 0..=SHORT_VECTOR)) =
                    self.program[length].op
                    && fill.len() <= 1 =>
            {
                let (var, fill) =
                    (self.temporary(), fill.first().copied().unwrap_or_else(|| self.fixnum(0)));
                let elements: Exprs = (0..length).map(|_| self.read(var)).collect();
                let parts = [self.define(var, fill), self.prim(Prim::Vector, &elements)];
                self.sequence(&parts)
            }
            (_, _, &[pair]) if let Some(letters) = path(name) => {
                letters.bytes().rfold(pair, |pair, letter| {
                    self.prim(
                        Prim::Get(if letter == b'a' { Part::Car } else { Part::Cdr }),
                        &[pair],
                    )
                })
            }
            _ => self
                .clause_call(name, arguments)
                .unwrap_or_else(|| self.wrong_count(builtin, arguments)),
        }
    }

    /// How many arguments each clause requires, and whether it takes more.
    fn arities(&mut self, builtin: Builtin<'a>) -> Vec<(usize, bool)> {
        let own = builtin.primitive.map(|(_, count)| count).or(path(builtin.name.text).map(|_| 1));
        own.map(|count| (count, false))
            .into_iter()
            .chain(self.clause_arities(builtin.name.text))
            .collect()
    }

    fn wrong_count(&mut self, builtin: Builtin<'a>, arguments: &[Expr]) -> Expr {
        assert!(self.context == USER, "the library misuses `{}`", builtin.name.text);
        let (least, most) = crate::program::arity_range(self.arities(builtin));
        let counts = [least, most, arguments.len() as i64].map(|count| self.fixnum(count));
        let failure = self.library_call("%fail-arity", &counts);
        self.sequence(&[arguments, &[failure]].concat())
    }

    /// There is one procedure for each name, so that `(eq? car car)` holds.
    pub(super) fn builtin_value(&mut self, builtin: Builtin<'a>) -> Expr {
        let name = builtin.name.text;
        self.note_mention(builtin);
        if self.library.is_variable(name) {
            let var = self.library_variable(name);
            return self.read(var);
        }
        if let Some(&var) = self.library.values.get(name) {
            return self.read(var);
        }
        let (first, mut previous) = (self.temporary(), None);
        self.library.values.insert(name, first);
        for (required, has_rest) in self.arities(builtin) {
            let site = Site { who: Some(builtin.name), ..Site::default() };
            let lambda =
                self.template(site, required, has_rest, |this, arguments| match has_rest {
                    true => this.variadic_clause_call(name, arguments),
                    false => this.builtin_call(builtin, arguments),
                });
            let var = if previous.is_some() { self.temporary() } else { first };
            self.bind_in_library(var, lambda);
            if let Some(previous) = previous.replace(lambda) {
                self.program[previous].next_clause = Some(lambda);
            }
        }
        self.read(first)
    }

    /// A tiny procedure whose errors name `site.who` and its caller's line.
    pub(super) fn template(
        &mut self,
        site: Site<'a>,
        required: usize,
        has_rest: bool,
        body: impl FnOnce(&mut Self, &[Expr]) -> Expr,
    ) -> Lambda {
        let passed = Some(self.temporary());
        let params: smallvec::SmallVec<_> =
            (0..required + usize::from(has_rest)).map(|_| self.temporary()).collect();
        let outer = std::mem::replace(&mut self.site, Site { passed, ..site });
        let arguments: Exprs = params.iter().map(|&param| self.read(param)).collect();
        let body = body(self, &arguments);
        self.site = outer;
        let (name, role) = (site.who, Role::Template);
        self.program.lambdas.push(Procedure {
            name,
            role,
            site: passed,
            params,
            has_rest,
            body,
            ..Default::default()
        })
    }
}
