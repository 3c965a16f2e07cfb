//! The special forms, but for definitions and quotation.

use super::{Dialect, Expander, Formals, USER};
use crate::kinds::Kinds;
use crate::primitives::Prim;
use crate::program::{Expr, Exprs, Lambda, Op, Var};
use crate::read::{Datum, Form};

/// The rest of R7RS's syntax. To read the parts of such a form as a call's would only add errors.
const UNSUPPORTED: [&str; 9] = [
    "case-lambda",
    "cond-expand",
    "define-values",
    "delay",
    "delay-force",
    "guard",
    "let*-values",
    "let-values",
    "parameterize",
];

/// How each special form is written.
pub(super) fn shape(keyword: &str) -> Option<&'static str> {
    Some(match keyword {
        "quote" => "(quote datum)",
        "quasiquote" => "(quasiquote template)",
        "unquote" => "(unquote expression)",
        "unquote-splicing" => "(unquote-splicing expression)",
        "lambda" => "(lambda parameters body ...+)",
        "if" => "(if test then [else])",
        "set!" => "(set! name value)",
        "begin" => "(begin expression ...+)",
        "let" => "(let [name] ((name value) ...) body ...+)",
        "let*" => "(let* ((name value) ...) body ...+)",
        "letrec" => "(letrec ((name value) ...) body ...+)",
        "letrec*" => "(letrec* ((name value) ...) body ...+)",
        "and" => "(and expression ...)",
        "or" => "(or expression ...)",
        "when" => "(when test expression ...+)",
        "unless" => "(unless test expression ...+)",
        "cond" => "(cond (test expression ...) ...+)",
        "case" => "(case key ((datum ...) expression ...+) ...+)",
        "do" => "(do ((name initial [step]) ...) (test result ...) command ...)",
        "define" => "(define name value)` or `(define (name parameter ...) body ...+)",
        "define-record-type" => {
            "(define-record-type name (constructor field ...) predicate (field accessor [modifier]) ...)"
        }
        _ => return None,
    })
}

/// The end of a `cond` or `case`, from one clause on.
enum Clause {
    Otherwise(Expr),
    /// The value of the test, if it is true.
    Test(Expr),
    Conditional(Expr, Expr),
    /// As `Conditional`, after the definition of the variable that holds the test.
    Passing(Expr, Expr, Expr),
}

impl<'a> Expander<'a, '_> {
    /// None if the keyword is no special form's.
    pub(super) fn special_form(
        &mut self,
        form: &'a Form<'a>,
        keyword: &str,
        parts: &'a [Form<'a>],
    ) -> Option<Expr> {
        let is_weekly = self.dialect == Dialect::Weekly;
        Some(match (keyword, parts) {
            ("quote", [datum]) => self.quoted(datum),
            ("quasiquote", [template]) => self.quasiquoted(template, 1),
            ("lambda", [formals, body @ ..]) if !body.is_empty() => {
                let lambda = self.lambda(Formals::of(formals), body);
                self.add(Op::Lambda(lambda), &[])
            }
            ("if", [_, _] | [_, _, _]) => {
                let mut parts = self.exprs(parts);
                if parts.len() == 2 {
                    parts.push(self.void());
                }
                self.add(Op::If, &parts)
            }
            ("set!", [name, value]) => self.assignment(name, value),
            ("begin", [_, ..]) => self.begin(parts),
            ("let", [name, bindings, body @ ..]) if name.symbol().is_some() && !body.is_empty() => {
                self.named_let(name, bindings, body)
            }
            ("let", [bindings, body @ ..]) if !body.is_empty() => self.parallel_let(bindings, body),
            ("let*", [bindings, body @ ..]) if !body.is_empty() => {
                self.sequential_let(bindings, body)
            }
            ("letrec" | "letrec*", [bindings, body @ ..]) if !body.is_empty() => {
                let bindings = self.bindings(bindings);
                self.letrec(&bindings, body)
            }
            ("and", []) => self.only(Kinds::TRUE),
            ("and", _) => {
                let tests = self.exprs(parts).into_iter().rev();
                tests.reduce(|rest, test| {
                    let no = self.only(Kinds::FALSE);
                    self.add(Op::If, &[test, rest, no])
                })?
            }
            ("or", _) => {
                let tests = self.exprs(parts);
                self.any_of(&tests)
            }
            ("when" | "unless", [test, body @ ..]) if !body.is_empty() => {
                let [test, body, void] = [self.expr(test), self.body(body), self.void()];
                self.add(
                    Op::If,
                    &if keyword == "when" { [test, body, void] } else { [test, void, body] },
                )
            }
            ("cond", [_, ..]) => self.clauses(parts, None),
            ("case", [key, clauses @ ..]) if !clauses.is_empty() => {
                let (var, key) = (self.temporary(), self.expr(key));
                let parts = [self.define(var, key), self.clauses(clauses, Some(var))];
                self.sequence(&parts)
            }
            ("do", [bindings, exit, commands @ ..]) if !exit.items().is_empty() => {
                self.do_loop(bindings, exit.items(), commands)
            }
            ("define" | "define-record-type", _) => {
                self.error(form, "a definition must stand at top level or in a body")
            }
            ("unquote" | "unquote-splicing", _) => {
                self.error(form, format!("`{keyword}` must stand in a list inside a `quasiquote`"))
            }
            ("import", _) => self.error(form, "`import` must stand at the start of the program"),
            ("define-syntax" | "let-syntax" | "letrec-syntax", _) => {
                self.error(&form.items()[0], "macros are not supported")
            }
            _ if UNSUPPORTED.contains(&keyword) => {
                self.error(&form.items()[0], format!("`{keyword}` is not supported"))
            }
            ("true", []) if is_weekly => self.only(Kinds::TRUE),
            ("false", []) if is_weekly => self.only(Kinds::FALSE),
            ("nop", []) if is_weekly => self.void(),
            ("%eof", []) if self.context != USER => self.only(Kinds::EOF),
            ("%try", [_, _]) if self.context != USER => {
                let parts = self.exprs(parts);
                self.add(Op::Try, &parts)
            }
            _ => return shape(keyword).map(|_| self.malformed(form)),
        })
    }

    pub(super) fn malformed(&mut self, form: &Form) -> Expr {
        let keyword = form.items()[0].word();
        let shape = shape(keyword).expect("it is a special form");
        self.error(form, format!("`{keyword}` must have the form `{shape}`"))
    }

    fn begin(&mut self, forms: &'a [Form<'a>]) -> Expr {
        let parts = self.exprs(forms);
        self.sequence(&parts)
    }

    fn any_of(&mut self, tests: &[Expr]) -> Expr {
        let any = tests.iter().copied().rev().reduce(|rest, test| self.add(Op::Or, &[test, rest]));
        any.unwrap_or_else(|| self.only(Kinds::FALSE))
    }

    fn assignment(&mut self, name: &'a Form<'a>, value: &'a Form<'a>) -> Expr {
        let value = self.expr(value);
        let Some(symbol) = name.symbol() else {
            return self.error(name, format!("expected a variable to assign, found {name}"));
        };
        let var = match self.binding(symbol) {
            Some(binding) => {
                self.record_use(&binding);
                binding.var
            }
            None if self.context != USER => self.library_variable(symbol.text),
            None if self.builtin(symbol).is_none() => return self.unbound(name),
            None => {
                return self.error(name, format!("{name} is built in: `define` it to replace it"));
            }
        };
        self.program[var].is_assigned = true;
        self.add(Op::Set(var), &[value])
    }

    /// The well-formed ones among `((name value) ...)`.
    fn bindings(&mut self, form: &'a Form<'a>) -> Vec<&'a [Form<'a>]> {
        self.binding_list(form, 2, "(name value)")
    }

    fn binding_list(
        &mut self,
        form: &'a Form<'a>,
        longest: usize,
        shape: &str,
    ) -> Vec<&'a [Form<'a>]> {
        if form.list().is_none() {
            self.error(form, format!("expected a list of bindings, found {form}"));
        }
        let mut is_sound = |binding: &&Form| {
            let is_sound = (2..=longest).contains(&binding.items().len());
            if !is_sound {
                self.error(binding, format!("a binding must have the form `{shape}`"));
            }
            is_sound
        };
        form.items().iter().filter(|binding| is_sound(binding)).map(Form::items).collect()
    }

    fn initial_values(&mut self, bindings: &[&'a [Form<'a>]]) -> Exprs {
        bindings.iter().map(|binding| self.expr(&binding[1])).collect()
    }

    fn parallel_let(&mut self, bindings: &'a Form<'a>, body: &'a [Form<'a>]) -> Expr {
        let bindings = self.bindings(bindings);
        let values = self.initial_values(&bindings);
        self.bind_all(bindings.iter().map(|binding| &binding[0]), &values, body)
    }

    /// Expands a body with names bound to values.
    pub(super) fn bind_all(
        &mut self,
        names: impl Iterator<Item = &'a Form<'a>>,
        values: &[Expr],
        body: &'a [Form<'a>],
    ) -> Expr {
        self.scoped(|this| {
            let mut parts: Exprs =
                names.zip(values).map(|(name, &value)| this.bind(name, value)).collect();
            parts.push(this.body(body));
            this.sequence(&parts)
        })
    }

    fn bind(&mut self, name: &'a Form<'a>, value: Expr) -> Expr {
        let var = self.declare(name, None);
        self.at(name, |this| this.define(var, value))
    }

    fn sequential_let(&mut self, bindings: &'a Form<'a>, body: &'a [Form<'a>]) -> Expr {
        let (bindings, mut parts) = (self.bindings(bindings), Exprs::new());
        for binding in &bindings {
            let value = self.expr(&binding[1]);
            self.scopes.open();
            parts.push(self.bind(&binding[0], value));
        }
        parts.push(self.body(body));
        bindings.iter().for_each(|_| self.scopes.close());
        self.sequence(&parts)
    }

    fn named_let(
        &mut self,
        name: &'a Form<'a>,
        bindings: &'a Form<'a>,
        body: &'a [Form<'a>],
    ) -> Expr {
        let bindings = self.bindings(bindings);
        let values = self.initial_values(&bindings);
        self.scoped(|this| {
            let (var, names) =
                (this.declare(name, None), bindings.iter().map(|binding| &binding[0]));
            let lambda = this.procedure(names, false, |this, _| this.body(body));
            this.program[lambda].name = name.symbol();
            this.enter_loop(var, lambda, &values)
        })
    }

    fn do_loop(
        &mut self,
        bindings: &'a Form<'a>,
        exit: &'a [Form<'a>],
        commands: &'a [Form<'a>],
    ) -> Expr {
        let bindings = self.binding_list(bindings, 3, "(name initial [step])");
        let (values, var) = (self.initial_values(&bindings), self.temporary());
        let lambda =
            self.procedure(bindings.iter().map(|binding| &binding[0]), false, |this, params| {
                let (test, result) = (this.expr(&exit[0]), this.begin(&exit[1..]));
                let mut parts = this.exprs(commands);
                let step = |(binding, &param): (&&'a [Form<'a>], &Var)| match binding.get(2) {
                    Some(step) => this.expr(step),
                    None => this.read(param),
                };
                let steps: Exprs = bindings.iter().zip(params).map(step).collect();
                let again = this.read(var);
                parts.push(this.call(again, &steps));
                let round = this.sequence(&parts);
                this.add(Op::If, &[test, result, round])
            });
        self.enter_loop(var, lambda, &values)
    }

    /// Binds a variable to a procedure that mentions it, and calls that.
    fn enter_loop(&mut self, var: Var, lambda: Lambda, arguments: &[Expr]) -> Expr {
        let mut parts = Exprs::new();
        if self.program[var].is_assigned {
            let (void, value) = (self.void(), self.add(Op::Lambda(lambda), &[]));
            parts.extend([self.define(var, void), self.add(Op::Set(var), &[value])]);
        } else {
            self.program.name_procedure(var, lambda, None);
            parts.push(self.add(Op::Fix(lambda), &[]));
        }
        let callee = self.read(var);
        parts.push(self.call(callee, arguments));
        self.sequence(&parts)
    }

    /// The clauses of a `cond`, or with a key those of a `case`.
    fn clauses(&mut self, forms: &'a [Form<'a>], key: Option<Var>) -> Expr {
        let clause =
            |(index, form)| self.at(form, |this| this.clause(form, key, index + 1 == forms.len()));
        let clauses: Vec<Clause> = forms.iter().enumerate().map(clause).collect();
        let void = self.void();
        clauses.into_iter().rfold(void, |rest, clause| match clause {
            Clause::Otherwise(result) => result,
            Clause::Test(test) => self.add(Op::Or, &[test, rest]),
            Clause::Conditional(test, result) => self.add(Op::If, &[test, result, rest]),
            Clause::Passing(definition, test, result) => {
                let choice = self.add(Op::If, &[test, result, rest]);
                self.sequence(&[definition, choice])
            }
        })
    }

    fn clause(&mut self, form: &'a Form<'a>, key: Option<Var>, is_last: bool) -> Clause {
        let [selector, body @ ..] = form.items() else {
            return Clause::Otherwise(self.error(form, format!("expected a clause, found {form}")));
        };
        let is_else = self.is_keyword(selector, "else");
        if is_else && !is_last {
            self.error(selector, "the `else` clause must be the last");
        }
        if body.is_empty() && (is_else || key.is_some()) {
            self.error(form, "this clause needs at least one expression");
        }
        let receiver = match body {
            [arrow, receiver] if self.is_keyword(arrow, "=>") => Some(receiver),
            _ => None,
        };
        let result = |this: &mut Self, passed: Option<Var>| match receiver.zip(passed) {
            Some((receiver, passed)) => {
                let (receiver, passed) = (this.expr(receiver), this.read(passed));
                this.call(receiver, &[passed])
            }
            None => this.body(body),
        };
        match key {
            _ if is_else => Clause::Otherwise(result(self, key)),
            Some(var) => Clause::Conditional(self.matches(var, selector), result(self, key)),
            None if body.is_empty() => Clause::Test(self.expr(selector)),
            None if receiver.is_none() => {
                Clause::Conditional(self.expr(selector), result(self, None))
            }
            None => {
                let (var, test) = (self.temporary(), self.expr(selector));
                Clause::Passing(self.define(var, test), self.read(var), result(self, Some(var)))
            }
        }
    }

    /// Whether the key of a `case` is among some data.
    fn matches(&mut self, key: Var, data: &'a Form<'a>) -> Expr {
        let Datum::List(data) = data.datum else {
            return self.error(data, format!("expected a list of data or `else`, found {data}"));
        };
        let test = |datum| {
            let operands = [self.read(key), self.quoted(datum)];
            self.prim(Prim::Eqv, &operands)
        };
        let tests: Exprs = data.iter().map(test).collect();
        self.any_of(&tests)
    }
}
