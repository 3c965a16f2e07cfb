//! The procedures that are written in Scheme, in `library/`. A definition is read and expanded
//! only when the program reaches it, and then becomes part of the program.
//!
//! - `define` makes a variable, or one procedure for all callers, which pass it their site.
//! - `define-observer` does the same for a procedure that only looks at its arguments.
//! - `define-checked` does the same for a procedure whose sums may overflow. The others are trusted
//!   to keep their sums and indices in range.
//! - `define-inline` is expanded in place of each call, so it must not call itself.
//! - Consecutive definitions of a name are clauses: the first that fits the arguments is taken.
//! - A string literal is a run of bytes, not a string.

use rustc_hash::FxHashMap;

use super::{Expander, Formals};
use crate::program::{Constant, Expr, Exprs, Failures, Lambda, Op, Role, Site, Var};
use crate::read::Form;

static FILES: [&str; 5] = [
    include_str!("../../library/control.ss"),
    include_str!("../../library/lists.ss"),
    include_str!("../../library/numbers.ss"),
    include_str!("../../library/text.ss"),
    include_str!("../../library/vectors.ss"),
];

/// Every program has some of these, so they had better compile fast than run fast.
static COLD_FILES: [&str; 4] = [
    include_str!("../../library/errors.ss"),
    include_str!("../../library/input.ss"),
    include_str!("../../library/numerals.ss"),
    include_str!("../../library/output.ss"),
];

/// The variable for the list of the program's symbols, which the expander defines.
const SYMBOLS: &str = "%symbols";

pub(super) struct Library<'a> {
    /// The text of each name's definitions.
    texts: FxHashMap<&'static str, &'static str>,
    definitions: FxHashMap<&'a str, &'a [Form<'a>]>,
    /// The variables, and the shared procedures by name and clause.
    vars: FxHashMap<(&'a str, usize), Var>,
    /// The procedures that stand for built-in names used as values.
    pub values: FxHashMap<&'a str, Var>,
    /// The copies of built-in procedures that very long bodies call, by name and count of arguments.
    pub copies: FxHashMap<(&'a str, usize), Var>,
    /// The first procedure of the `Fix` that binds them all.
    group: Option<Lambda>,
    contexts: u32,
}

/// The name that a definition starts with.
fn defined_name(definition: &str) -> &str {
    let (_, rest) = definition.split_once(' ').expect("a name follows the keyword");
    rest.trim_start_matches('(').split([' ', ')', '\n']).next().unwrap_or(rest)
}

impl<'a> Library<'a> {
    pub(super) fn new() -> Library<'a> {
        let mut texts = FxHashMap::with_capacity_and_hasher(400, Default::default());
        for file in FILES.into_iter().chain(COLD_FILES) {
            let line_starts = file.match_indices('\n').map(|(at, _)| at + 1);
            let mut starts = line_starts.filter(|&at| file[at..].starts_with('(')).peekable();
            while let Some(start) = starts.next() {
                let name = defined_name(&file[start..]);
                while starts.next_if(|&next| defined_name(&file[next..]) == name).is_some() {}
                let earlier =
                    texts.insert(name, &file[start..*starts.peek().unwrap_or(&file.len())]);
                debug_assert!(earlier.is_none(), "the clauses of `{name}` are apart");
            }
        }
        let (definitions, vars, values, copies) = Default::default();
        Library { texts, definitions, vars, values, copies, group: None, contexts: 0 }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        name == SYMBOLS || self.texts.contains_key(name)
    }

    pub(super) fn is_variable(&self, name: &str) -> bool {
        name == SYMBOLS || self.texts.get(name).is_some_and(|text| text.starts_with("(define %"))
    }

    pub(super) fn public_names(&self) -> impl Iterator<Item = &'a str> {
        self.texts.keys().copied().filter(|name| !name.starts_with('%'))
    }
}

fn formals<'a>(definition: &Form<'a>) -> Formals<'a> {
    Formals::of_heading(&definition.items()[1]).expect("it defines a procedure").1
}

fn arity(definition: &Form) -> (usize, bool) {
    let Formals { names, has_rest } = formals(definition);
    (names.len() - usize::from(has_rest), has_rest)
}

impl<'a> Expander<'a, '_> {
    fn definitions(&mut self, name: &'a str) -> &'a [Form<'a>] {
        let Some(text) = self.library.texts.get(name) else { return &[] };
        let read = || self.reader.text(text.as_bytes(), 0).expect("the library is well formed");
        self.library.definitions.entry(name).or_insert_with(read)
    }

    pub(super) fn clause_arities(
        &mut self,
        name: &'a str,
    ) -> impl Iterator<Item = (usize, bool)> + use<'a> {
        self.definitions(name).iter().map(arity)
    }

    /// None if no clause takes so many arguments.
    pub(super) fn clause_call(&mut self, name: &'a str, arguments: &[Expr]) -> Option<Expr> {
        let count = arguments.len();
        let fits =
            |&(_, (required, has_rest)): &_| count == required || has_rest && count > required;
        let (clause, (required, has_rest)) = self.clause_arities(name).enumerate().find(fits)?;
        let mut packed = Exprs::from_slice(&arguments[..required]);
        if has_rest {
            packed.push(self.program.list(&arguments[required..], self.site));
        }
        Some(self.packed_call(name, clause, &packed))
    }

    /// Calls the last clause, with its list of further arguments ready made.
    pub(super) fn variadic_clause_call(&mut self, name: &'a str, arguments: &[Expr]) -> Expr {
        let last = self.definitions(name).len() - 1;
        self.packed_call(name, last, arguments)
    }

    fn packed_call(&mut self, name: &'a str, clause: usize, arguments: &[Expr]) -> Expr {
        let definition = &self.definitions(name)[clause];
        if definition.after("define-inline").is_some() {
            let (names, body) = (formals(definition).names, &definition.items()[2..]);
            return self.in_library(self.site, |this| this.bind_all(names.iter(), arguments, body));
        }
        let var = self.shared_procedure(name, clause);
        let callee = self.read(var);
        self.call(callee, arguments)
    }

    fn in_library<T>(&mut self, site: Site<'a>, expand: impl FnOnce(&mut Self) -> T) -> T {
        self.library.contexts += 1;
        let outer = (self.context, self.site);
        (self.context, self.site) = (self.library.contexts, site);
        let result = expand(self);
        (self.context, self.site) = outer;
        result
    }

    fn shared_procedure(&mut self, name: &'a str, clause: usize) -> Var {
        if let Some(&var) = self.library.vars.get(&(name, clause)) {
            return var;
        }
        let (var, passed) = (self.temporary(), Some(self.temporary()));
        self.library.vars.insert((name, clause), var);
        let definition = &self.definitions(name)[clause];
        let formals = Formals { has_rest: false, ..formals(definition) };
        let site = Site { passed, ..Site::default() };
        let lambda = self.in_library(site, |this| this.lambda(formals, &definition.items()[2..]));
        let procedure = &mut self.program[lambda];
        (procedure.name, procedure.site) = (Some(self.reader.symbol(name)), passed);
        procedure.is_trusted = definition.after("define-checked").is_none();
        let text = self.library.texts[name].as_ptr();
        procedure.is_cold =
            COLD_FILES.iter().any(|file| file.as_bytes().as_ptr_range().contains(&text));
        if definition.after("define-observer").is_some() {
            procedure.role = Role::Observer;
        }
        self.bind_in_library(var, lambda);
        var
    }

    pub(super) fn bind_in_library(&mut self, var: Var, lambda: Lambda) {
        self.program[var].is_top_level = true;
        self.program.name_procedure(var, lambda, self.library.group.replace(lambda));
    }

    pub(super) fn library_variable(&mut self, name: &'a str) -> Var {
        if let Some(&var) = self.library.vars.get(&(name, 0)) {
            return var;
        }
        let var = self.temporary();
        self.program[var].is_top_level = true;
        self.library.vars.insert((name, 0), var);
        if let [definition] = self.definitions(name) {
            let definition = self.in_library(Site::default(), |this| {
                let value = this.expr(&definition.items()[2]);
                this.define(var, value)
            });
            // The making of a constant may need the variable, but never the other way round.
            self.prologue.insert(0, definition);
        }
        var
    }

    /// The definitions that come before the program's own.
    pub(super) fn finish_library(&mut self) -> Vec<Expr> {
        let [plain, expected, index, arity] =
            ["%fail", "%fail-expected", "%fail-index", "%fail-arity"].map(|name| {
                let var = self.shared_procedure(name, 0);
                self.program[var].procedure.expect("it is bound")
            });
        self.program.failures = Failures { plain, expected, index, arity };
        let mut parts =
            Vec::from_iter(self.library.group.map(|first| self.add(Op::Fix(first), &[])));
        if let Some(&var) = self.library.vars.get(&(SYMBOLS, 0)) {
            let symbols = std::mem::take(&mut self.symbols).into_iter();
            let symbols: Exprs = symbols
                .map(|symbol| self.add(Op::Constant(Constant::Symbol(symbol)), &[]))
                .collect();
            let list = self.program.list(&symbols, self.site);
            parts.push(self.define(var, list));
        }
        parts.append(&mut self.prologue);
        parts
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::expand::Dialect;
    use crate::read::Reader;

    #[test]
    fn every_definition_expands() {
        let arena = bumpalo::Bump::new();
        let mut reader = Reader::new(&arena);
        let mut expander = Expander::new(Dialect::Everyday, &mut reader);
        for name in Library::new().texts.into_keys() {
            let name = expander.reader.symbol(name);
            expander.in_library(Site::default(), |this| {
                this.builtin_value(this.builtin(name).unwrap())
            });
        }
        assert!(expander.program.lambdas.len() > expander.library.texts.len());
    }
}
