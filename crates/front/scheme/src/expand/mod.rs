//! S-expressions to the core language. Names are resolved before forms are recognised, so that
//! nothing is reserved, and derived forms are built as core expressions, so that no binding can
//! disturb them.

mod body;
mod builtins;
mod library;
mod quotation;
mod records;
mod syntax;

use lectern_source::{Diagnostic, Scopes, closest, with_stack};
use rustc_hash::FxHashSet;

use crate::kinds::Kinds;
use crate::primitives::Prim;
use crate::program::{
    Constant, Expr, Exprs, Lambda, MOST_ARGUMENTS, Op, Procedure, Program, Record, Site, Var,
    Variable,
};
use crate::read::{Datum, Form, Reader, Symbol};
use library::Library;

/// The context of the program's own text.
const USER: u32 = 0;

/// Suggestions take time in proportion to the program, so only the first errors get one.
const MOST_SUGGESTIONS: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// A verified program of weeks 10 to 15.
    Weekly,
    Everyday,
}

pub(crate) fn expand<'a>(
    forms: &'a [Form<'a>],
    dialect: Dialect,
    reader: &mut Reader<'a>,
) -> Result<Program<'a>, Vec<Diagnostic>> {
    let mut expander = Expander::new(dialect, reader);
    expander.top_level(forms);
    if expander.errors.is_empty() { Ok(expander.program) } else { Err(expander.errors) }
}

struct Expander<'a, 'r> {
    reader: &'r mut Reader<'a>,
    program: Program<'a>,
    dialect: Dialect,
    scopes: Scopes<Binding>,
    /// Each expansion of library text has a context of its own, and sees no other's bindings.
    context: u32,
    /// The site of the expressions being made.
    site: Site<'a>,
    lambda_depth: u32,
    /// How many operands the innermost procedure has given to built-in procedures.
    operands_in_place: usize,
    bodies: Vec<body::Body>,
    /// The definitions of the marks of the record types in the bodies being scanned.
    record_marks: Vec<Expr>,
    library: Library<'a>,
    /// The definitions of quoted data and of the library's variables, which run first.
    prologue: Vec<Expr>,
    /// The symbols that are data, which `string->symbol` must find.
    symbols: Vec<&'a Symbol<'a>>,
    known_symbols: FxHashSet<&'a str>,
    names_output: bool,
    errors: Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
struct Binding {
    var: Var,
    context: u32,
    /// The body that defines it, and the item there.
    definition: Option<(u32, u32)>,
}

/// The parameters of a `lambda`.
#[derive(Clone, Copy)]
struct Formals<'a> {
    names: &'a [Form<'a>],
    has_rest: bool,
}

impl<'a> Formals<'a> {
    fn of(form: &'a Form<'a>) -> Formals<'a> {
        match form.datum {
            Datum::List(names) => Formals { names, has_rest: false },
            Datum::Dotted(names) => Formals { names, has_rest: true },
            _ => Formals { names: std::slice::from_ref(form), has_rest: true },
        }
    }

    /// The name and the parameters in a heading such as `(f x . rest)`.
    fn of_heading(form: &'a Form<'a>) -> Option<(&'a Form<'a>, Formals<'a>)> {
        let Formals { names, has_rest } = Formals::of(form);
        let (name, names) =
            names.split_first().filter(|(_, names)| names.len() >= has_rest.into())?;
        Some((name, Formals { names, has_rest }))
    }
}

impl<'a, 'r> Expander<'a, 'r> {
    fn new(dialect: Dialect, reader: &'r mut Reader<'a>) -> Self {
        let mut program = Program::default();
        program.records.push(Record { name: "values", fields: vec!["list"] });
        program.records.push(Record { name: "port", fields: vec!["stream"] });
        Expander {
            reader,
            program,
            dialect,
            scopes: Scopes::default(),
            context: USER,
            site: Site::default(),
            lambda_depth: 0,
            operands_in_place: 0,
            bodies: vec![],
            record_marks: vec![],
            library: Library::new(),
            prologue: vec![],
            symbols: vec![],
            known_symbols: FxHashSet::default(),
            names_output: false,
            errors: vec![],
        }
    }

    fn top_level(&mut self, forms: &'a [Form<'a>]) {
        let imports = forms.iter().take_while(|form| form.after("import").is_some()).count();
        let (mut result, has_value) = self.program_body(&forms[imports..]);
        if self.dialect == Dialect::Weekly {
            result = self.library_call("%print-result", &[result]);
        } else if forms.len() == 1 && has_value && !self.names_output {
            result = self.library_call("%write-result", &[result]);
        }
        let mut parts = self.finish_library();
        parts.push(result);
        let body = self.sequence(&parts);
        let name = Some(self.reader.symbol("program"));
        self.program.main =
            self.program.lambdas.push(Procedure { name, body, ..Default::default() });
    }

    fn expr(&mut self, form: &'a Form<'a>) -> Expr {
        self.at(form, |this| match form.datum {
            Datum::Symbol(symbol) => this.reference(form, symbol),
            Datum::List([head, parts @ ..]) => with_stack(|| this.combination(form, head, parts)),
            Datum::Dotted(_) => this.error(form, "an improper list is not an expression"),
            _ => this.quoted(form),
        })
    }

    fn exprs(&mut self, forms: &'a [Form<'a>]) -> Exprs {
        forms.iter().map(|form| self.expr(form)).collect()
    }

    /// Places what `expand` makes at a form, unless the form is the library's.
    fn at<T>(&mut self, form: &Form, expand: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.site;
        if self.context == USER {
            self.site = Site { offset: Some(form.span.start), ..Site::default() };
        }
        let result = expand(self);
        self.site = outer;
        result
    }

    fn combination(
        &mut self,
        form: &'a Form<'a>,
        head: &'a Form<'a>,
        parts: &'a [Form<'a>],
    ) -> Expr {
        if let Some(symbol) = head.symbol()
            && self.visible(symbol).is_none()
        {
            if let Some(expr) = self.special_form(form, symbol.text, parts) {
                return expr;
            }
            if let Some(builtin) = self.builtin(symbol) {
                return self.builtin_form(builtin, parts);
            }
        }
        let (callee, arguments) = (self.expr(head), self.exprs(parts));
        self.call(callee, &arguments)
    }

    fn call(&mut self, callee: Expr, arguments: &[Expr]) -> Expr {
        if arguments.len() > MOST_ARGUMENTS {
            let list = self.program.list(arguments, self.site);
            return self.prim(Prim::Apply, &[callee, list]);
        }
        let parts: Exprs = [callee].into_iter().chain(arguments.iter().copied()).collect();
        self.add(Op::Call, &parts)
    }

    // Names.

    fn binding(&self, symbol: &Symbol) -> Option<Binding> {
        self.scopes.lookup(symbol.name).copied().filter(|binding| binding.context == self.context)
    }

    /// A built-in procedure that the program defines anew keeps its meaning until the definition.
    fn visible(&self, symbol: &'a Symbol<'a>) -> Option<Binding> {
        self.binding(symbol).filter(|binding| {
            let is_pending = self.program[binding.var].is_top_level && self.is_premature(binding);
            !is_pending || self.builtin(symbol).is_none()
        })
    }

    /// Whether a form is this keyword, and no variable hides it.
    fn is_keyword(&self, form: &Form, keyword: &str) -> bool {
        form.symbol().is_some_and(|symbol| symbol.text == keyword && self.binding(symbol).is_none())
    }

    fn reference(&mut self, form: &Form, symbol: &'a Symbol<'a>) -> Expr {
        match self.visible(symbol) {
            Some(binding) if self.is_premature(&binding) => {
                let unassigned = self.only(Kinds::UNASSIGNED);
                self.site.who = Some(symbol);
                self.prim(Prim::Defined, &[unassigned])
            }
            Some(binding) => {
                self.record_use(&binding);
                self.read(binding.var)
            }
            None => match self.builtin(symbol) {
                Some(builtin) => self.builtin_value(builtin),
                None => self.unbound(form),
            },
        }
    }

    fn unbound(&mut self, form: &Form) -> Expr {
        if syntax::shape(form.word()).is_some() || matches!(form.word(), "else" | "=>") {
            return self
                .error(form, format!("{form} is a keyword, and means nothing in this place"));
        }
        let mut error = Diagnostic::error(form.span, format!("{form} is not defined"));
        if self.errors.len() < MOST_SUGGESTIONS {
            let bound = self.scopes.names().filter_map(|name| self.scopes.lookup(name));
            let bound = bound.filter_map(|binding| Some(self.program[binding.var].name?.text));
            error = error.suggest(closest(form.word(), bound.chain(self.library.public_names())));
        }
        self.errors.push(error);
        self.void()
    }

    fn temporary(&mut self) -> Var {
        self.program.vars.push(Variable::default())
    }

    /// Binds a name in the innermost scope.
    fn declare(&mut self, form: &Form<'a>, definition: Option<(u32, u32)>) -> Var {
        let name = form.symbol().filter(|_| self.context == USER);
        let var = self.program.vars.push(Variable { name, ..Variable::default() });
        let Some(symbol) = form.symbol() else {
            self.error(form, format!("expected a name, found {form}"));
            return var;
        };
        if self.scopes.lookup_here(symbol.name).is_some() {
            self.error(form, format!("{form} is bound twice"));
        }
        self.scopes.declare(symbol.name, Binding { var, context: self.context, definition });
        var
    }

    fn scoped<T>(&mut self, expand: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.open();
        let result = expand(self);
        self.scopes.close();
        result
    }

    // Procedures.

    fn lambda(&mut self, formals: Formals<'a>, body: &'a [Form<'a>]) -> Lambda {
        self.procedure(formals.names.iter(), formals.has_rest, |this, _| this.body(body))
    }

    /// A procedure, whose body is made with its parameters in scope.
    fn procedure(
        &mut self,
        names: impl Iterator<Item = &'a Form<'a>>,
        has_rest: bool,
        body: impl FnOnce(&mut Self, &[Var]) -> Expr,
    ) -> Lambda {
        let offset = self.site.offset;
        let lambda =
            self.program.lambdas.push(Procedure { offset, has_rest, ..Default::default() });
        self.lambda_depth += 1;
        let outer_operands = std::mem::take(&mut self.operands_in_place);
        self.scoped(|this| {
            let params: smallvec::SmallVec<_> =
                names.map(|name| this.declare(name, None)).collect();
            this.program[lambda].body = with_stack(|| body(this, &params));
            this.program[lambda].params = params;
        });
        self.operands_in_place = outer_operands;
        self.lambda_depth -= 1;
        if self.program[lambda].required() > MOST_ARGUMENTS {
            self.take_arguments_as_list(lambda);
        }
        lambda
    }

    fn take_arguments_as_list(&mut self, lambda: Lambda) {
        let (required, has_rest) = (self.program[lambda].required(), self.program[lambda].has_rest);
        let mut list = self.temporary();
        let params = std::mem::replace(&mut self.program[lambda].params, [list][..].into());
        let most = if has_rest { -1 } else { required as i64 };
        let limits = [self.fixnum(required as i64), self.fixnum(most), self.read(list)];
        let mut parts = vec![self.library_call("%expect-count", &limits)];
        for (index, param) in params.into_iter().enumerate() {
            let (mut value, whole) = (self.read(list), self.read(list));
            if index < required {
                value = self.library_call("car", &[value]);
                list = self.temporary();
                let rest = self.library_call("cdr", &[whole]);
                parts.push(self.define(list, rest));
            }
            parts.push(self.define(param, value));
        }
        parts.push(self.program[lambda].body);
        self.program[lambda].body = self.sequence(&parts);
        self.program[lambda].has_rest = true;
    }

    // Core expressions.

    fn add(&mut self, op: Op<'a>, parts: &[Expr]) -> Expr {
        self.program.add(op, parts, self.site)
    }

    fn prim(&mut self, prim: Prim, operands: &[Expr]) -> Expr {
        self.add(Op::Prim(prim), operands)
    }

    fn fixnum(&mut self, value: i64) -> Expr {
        self.add(Op::Constant(Constant::Fixnum(value)), &[])
    }

    fn only(&mut self, kind: Kinds) -> Expr {
        self.add(Op::Constant(Constant::Only(kind)), &[])
    }

    fn void(&mut self) -> Expr {
        self.only(Kinds::VOID)
    }

    fn read(&mut self, var: Var) -> Expr {
        self.add(Op::Ref(var, Kinds::ALL), &[])
    }

    /// The definition of a variable. A `lambda` is known by the variable's name from then on.
    fn define(&mut self, var: Var, value: Expr) -> Expr {
        self.christen(var, value);
        self.add(Op::Define(var), &[value])
    }

    fn christen(&mut self, var: Var, value: Expr) {
        if let Op::Lambda(lambda) = self.program[value].op {
            self.program[lambda].name = self.program[lambda].name.or(self.program[var].name);
        }
    }

    fn sequence(&mut self, parts: &[Expr]) -> Expr {
        match *parts {
            [] => self.void(),
            [only] => only,
            _ => self.add(Op::Sequence, parts),
        }
    }

    /// Reports a mistake, and gives an expression to go on with.
    fn error(&mut self, form: &Form, message: impl Into<String>) -> Expr {
        let message = message.into();
        assert!(self.context == USER, "a mistake in the library: {message}");
        self.errors.push(Diagnostic::error(form.span, message));
        self.void()
    }
}
