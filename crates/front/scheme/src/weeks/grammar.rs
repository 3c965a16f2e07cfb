//! Which forms there are, and where each may stand.

use lectern_source::with_stack;

use super::Feature::*;
use super::table::{Class, keyword};
use super::{Verifier, location};
use crate::program::FIXNUMS;
use crate::read::{Datum, Form};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Tail,
    Value,
    Predicate,
    Effect,
    /// An operand on the register machine.
    Trivial,
}

impl<'a> Verifier<'a> {
    /// Program = (begin Statement+) | (letrec ([label Lambda]*) Body) | Expr
    pub(super) fn program(&mut self, form: &'a Form<'a>) {
        if self.has(NestedLetrec) {
            self.form(form, Context::Tail);
        } else if self.has(Procedures) {
            match form.after("letrec") {
                Some([bindings, body]) => self.letrec(bindings, |this| this.body(body, &[])),
                _ => self.expected("a program, `(letrec ([label (lambda ...)] ...) body)`", form),
            }
        } else {
            match form.after("begin") {
                Some([]) => self.error(form.span, "a program needs at least one statement"),
                Some(statements) => self.forms(statements, Context::Effect),
                None => self.expected("a program, `(begin statement ...)`", form),
            }
        }
    }

    pub(super) fn forms(&mut self, forms: &'a [Form<'a>], context: Context) {
        forms.iter().for_each(|form| self.form(form, context));
    }

    pub(super) fn form(&mut self, form: &'a Form<'a>, context: Context) {
        if self.errors.len() >= self.enough {
            return;
        }
        let [head, parts @ ..] = form.items() else { return self.atom(form, context) };
        let is_shadowed = head.symbol().is_some_and(|head| self.scopes.lookup(head.name).is_some());
        with_stack(|| match keyword(head.word()).filter(|_| !is_shadowed) {
            Some((feature, ..)) if !self.has(feature) => {
                self.lacks(feature, &format!("{head} in this place"), form);
            }
            Some((_, class, _)) if !self.allows(class, context) => self.misplaced(form, context),
            Some((.., Some(count))) => self.primitive(form, count),
            Some(_) => self.special(form, head.word(), parts, context),
            None if self.allows(Class::Call, context) => self.call(head, parts),
            None => self.misplaced(form, context),
        });
    }

    fn allows(&self, class: Class, context: Context) -> bool {
        !self.has(Contexts)
            || match (class, context) {
                (Class::Control | Class::Call, Context::Tail) => true,
                (Class::Control, Context::Predicate | Context::Effect) => self.has(Conditions),
                (Class::Control, Context::Value) | (Class::Value, Context::Tail) => {
                    self.has(Parameters)
                }
                (Class::Call, Context::Value | Context::Effect) => self.has(NonTailCalls),
                (Class::Value, Context::Value)
                | (Class::Predicate, Context::Predicate)
                | (Class::Effect, Context::Effect) => true,
                _ => false,
            }
    }

    fn misplaced(&mut self, form: &Form, context: Context) {
        let wanted = match context {
            Context::Trivial => "a variable or a constant",
            Context::Tail if self.has(Registers) => "a jump, such as `(r15)`",
            Context::Value if self.has(BitOperators) && self.has(Registers) => {
                "an operand, or `+ - * logand logor sra` of two"
            }
            Context::Value if self.has(Registers) => "an operand, or `+ - *` of two",
            Context::Value if !self.has(NonTailCalls) => "a value that is not a call",
            Context::Tail | Context::Value => "a value",
            Context::Predicate => "a predicate, such as a comparison",
            Context::Effect if !self.has(Conditions) => "a `set!` statement",
            Context::Effect => "an effect",
        };
        self.expected(wanted, form);
    }

    fn operand_context(&self) -> Context {
        if self.has(Parameters) { Context::Value } else { Context::Trivial }
    }

    fn atom(&mut self, form: &'a Form<'a>, context: Context) {
        if context != Context::Trivial && !self.allows(Class::Value, context) {
            return self.misplaced(form, context);
        }
        match form.datum {
            Datum::Symbol(symbol) => self.reference(form, symbol),
            Datum::Dotted(_) => self.error(form.span, "an improper list is not a form"),
            Datum::Integer(_) if self.has(Words) => {}
            _ if self.has(Words) => self.expected("a variable or a 64-bit integer", form),
            Datum::Vector(..) => self.error(form.span, "a vector must be quoted"),
            Datum::Integer(_) | Datum::Boolean(_) | Datum::List(_) if !self.has(Sugar) => {
                self.error(form.span, format!("{form} must be quoted before week 15"));
            }
            _ => self.datum(form),
        }
    }

    /// Datum = fixnum | #t | #f | () | (Datum . Datum) | #(Datum*)
    fn datum(&mut self, form: &Form) {
        match form.datum {
            Datum::Boolean(_) | Datum::List([]) => {}
            Datum::Integer(value) if FIXNUMS.contains(&value) => {}
            Datum::Integer(_) | Datum::Unrepresentable => {
                self.error(form.span, "a number must be a fixnum, from -2^60 to 2^60 - 1");
            }
            Datum::List(items) | Datum::Dotted(items) | Datum::Vector(items, _) => {
                if !self.has(ComplexForms) {
                    return self.lacks(ComplexForms, "quoted pairs or vectors", form);
                }
                with_stack(|| items.iter().for_each(|item| self.datum(item)));
            }
            _ => self.expected("a fixnum, a boolean, `()`, a pair or a vector", form),
        }
    }

    fn primitive(&mut self, form: &'a Form<'a>, count: usize) {
        let (head, operands) = (&form.items()[0], &form.items()[1..]);
        let errors = self.errors.len();
        if operands.len() != count {
            let (plural, given) = (if count == 1 { "" } else { "s" }, operands.len());
            self.error(form.span, format!("{head} takes {count} operand{plural}, not {given}"));
        }
        self.forms(operands, self.operand_context());
        match (head.word(), operands) {
            _ if self.errors.len() > errors => {}
            ("sra", [_, count]) if !matches!(count.datum, Datum::Integer(0..=63)) => {
                self.error(count.span, "the count of `sra` must be a literal from 0 to 63");
            }
            ("<" | "<=" | "=" | ">=" | ">", [left, right]) if self.has(MachineLimits) => {
                self.comparison_limits(left, right);
            }
            _ => {}
        }
    }

    fn special(
        &mut self,
        form: &'a Form<'a>,
        keyword: &str,
        parts: &'a [Form<'a>],
        context: Context,
    ) {
        let has_sugar = self.has(Sugar);
        let is_body = |forms: &[Form]| forms.len() == 1 || has_sugar && !forms.is_empty();
        let body = if has_sugar { "body ...+" } else { "body" };
        match (keyword, parts) {
            ("begin", [effects @ .., last]) => {
                self.forms(effects, Context::Effect);
                self.form(last, context);
            }
            ("begin", _) => self.error(form.span, "`begin` needs at least one form"),
            ("if", [test, arms @ ..]) if arms.len() == 2 || has_sugar && arms.len() == 1 => {
                self.form(test, Context::Predicate);
                self.forms(arms, context);
            }
            ("if", _) if has_sugar => self.malformed(form, "(if test then [else])"),
            ("if", _) => self.malformed(form, "(if test then else)"),
            ("let", [bindings, forms @ ..]) if is_body(forms) => {
                self.let_form(bindings, |this| this.forms(forms, context));
            }
            ("letrec", [bindings, forms @ ..]) if is_body(forms) => {
                self.letrec(bindings, |this| this.forms(forms, context));
            }
            ("let" | "letrec", _) => {
                self.malformed(form, &format!("({keyword} ([name value] ...) {body})"))
            }
            ("lambda", [parameters, forms @ ..]) if is_body(forms) => {
                self.lambda(parameters, forms)
            }
            ("lambda", _) => self.malformed(form, &format!("(lambda (name ...) {body})")),
            ("quote", [datum]) => self.datum(datum),
            ("quote", _) => self.malformed(form, "(quote datum)"),
            ("set!", [target, value]) => self.assignment(target, value),
            ("set!", _) => self.malformed(form, "(set! variable value)"),
            _ => self.forms(parts, context),
        }
    }

    /// The `lambda` of a `letrec`, in the weeks that allow nothing else there.
    pub(super) fn procedure(&mut self, form: &'a Form<'a>) {
        match form.after("lambda") {
            Some(parts) => self.special(form, "lambda", parts, Context::Value),
            None => self.expected("a `lambda`", form),
        }
    }

    fn assignment(&mut self, target: &'a Form<'a>, value: &'a Form<'a>) {
        let errors = self.errors.len();
        self.variable(target);
        self.form(value, Context::Value);
        if self.has(MachineLimits) && self.errors.len() == errors {
            self.assignment_limits(target, value);
        }
    }

    fn call(&mut self, callee: &'a Form<'a>, operands: &'a [Form<'a>]) {
        self.form(callee, self.operand_context());
        if !self.has(Registers) {
            return self.forms(operands, Context::Value);
        }
        if let Datum::Integer(_) = callee.datum {
            self.error(callee.span, "the target of a jump cannot be an integer");
        }
        for operand in operands {
            if !self.has(LiveLists) {
                return self.lacks(LiveLists, "list of live locations in a jump", operand);
            } else if location(operand.word()).is_none() {
                self.expected("a live register or frame variable", operand);
            }
        }
    }
}
