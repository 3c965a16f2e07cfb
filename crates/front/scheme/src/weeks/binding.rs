//! The forms that bind names, and the rules of scope and uniqueness.

use lectern_source::Diagnostic;

use super::Feature::*;
use super::grammar::Context;
use super::names::{label_suffix, uvar_suffix};
use super::table::keyword;
use super::{Location, Verifier, location};
use crate::read::{Form, Symbol};

pub(super) struct Binding<'a> {
    /// The name as it was bound, or the location that `locate` gave it.
    pub meaning: &'a Form<'a>,
    pub is_label: bool,
    lambda_depth: u32,
}

impl<'a> Verifier<'a> {
    pub(super) fn reference(&mut self, form: &Form, symbol: &Symbol) {
        let word = symbol.text;
        if let Some(binding) = self.scopes.lookup(symbol.name) {
            if !binding.is_label && binding.lambda_depth < self.lambda_depth && !self.has(Closures)
            {
                self.lacks(
                    Closures,
                    &format!("closures, so this `lambda` cannot see {form}"),
                    form,
                );
            }
            return;
        }
        let rule = match location(word).filter(|_| self.has(Registers)) {
            Some(Location::Frame(_)) if !self.has(FrameVariables) => {
                return self.lacks(FrameVariables, "frame variables", form);
            }
            Some(_) => return,
            None if !self.has(Procedures) && self.has(Registers) => {
                "is not one of the 15 registers"
            }
            None if keyword(word).is_some_and(|(feature, ..)| self.has(feature)) => {
                "is not a value: it may stand only at the head of a form"
            }
            None if self.has(Sugar) || label_suffix(word).or(uvar_suffix(word)).is_some() => {
                "is not bound"
            }
            None if self.has(Registers) => {
                "is no register, frame variable, label or bound variable"
            }
            None => "is no primitive, and no variable such as `x.1`",
        };
        self.error(form.span, format!("{form} {rule}"));
    }

    /// The target of a `set!`.
    pub(super) fn variable(&mut self, form: &Form) {
        let is_label =
            |symbol: &Symbol| self.scopes.lookup(symbol.name).is_some_and(|b| b.is_label);
        match form.symbol().filter(|symbol| !is_label(symbol)) {
            Some(symbol) => self.reference(form, symbol),
            None => self.expected("a variable to assign", form),
        }
    }

    /// Body = Tail | (locate ([uvar Loc]*) Tail) | (locals (uvar*) Tail)
    pub(super) fn body(&mut self, form: &'a Form<'a>, parameters: &'a [Form<'a>]) {
        self.scopes.open();
        parameters.iter().for_each(|name| self.bind(name, name, false));
        let mut names: Vec<&Form> = parameters.iter().collect();
        match (form.after("locate"), form.after("locals")) {
            _ if !self.has(Locate) && !self.has(Locals) => self.form(form, Context::Tail),
            (Some([bindings, tail]), _) if self.has(Locate) => {
                for (name, place) in self.bindings(bindings) {
                    if location(place.word()).is_none() {
                        self.expected("a register or a frame variable", place);
                    }
                    self.bind(name, place, false);
                    names.push(name);
                }
                self.form(tail, Context::Tail);
            }
            (_, Some([locals, tail])) if self.has(Locals) => {
                for name in self.names(locals) {
                    self.bind(name, name, false);
                    names.push(name);
                }
                self.form(tail, Context::Tail);
            }
            _ if self.has(Locate) => self.expected("`(locate ([uvar location] ...) tail)`", form),
            _ => self.expected("`(locals (uvar ...) tail)`", form),
        }
        self.scopes.close();
        if !self.has(Let) {
            for suffix in names.iter().filter_map(|name| uvar_suffix(name.word())) {
                self.suffixes.remove(suffix);
            }
        }
    }

    pub(super) fn lambda(&mut self, parameters: &'a Form<'a>, body: &'a [Form<'a>]) {
        let names = self.names(parameters);
        if !names.is_empty() && !self.has(Parameters) {
            self.lacks(Parameters, "parameters", parameters);
        }
        self.lambda_depth += 1;
        if let [body] = body {
            self.body(body, names);
        } else {
            self.scope(names.iter(), false, |this| this.forms(body, Context::Value));
        }
        self.lambda_depth -= 1;
    }

    pub(super) fn let_form(&mut self, bindings: &'a Form<'a>, body: impl FnOnce(&mut Self)) {
        let bindings = self.bindings(bindings);
        bindings.iter().for_each(|(_, value)| self.form(value, Context::Value));
        self.scope(bindings.iter().map(|&(name, _)| name), false, body);
    }

    pub(super) fn letrec(&mut self, bindings: &'a Form<'a>, body: impl FnOnce(&mut Self)) {
        let bindings = self.bindings(bindings);
        self.scope(bindings.iter().map(|&(name, _)| name), self.has(Labels), |this| {
            for (_, value) in &bindings {
                match this.has(ComplexForms) {
                    true => this.form(value, Context::Value),
                    false => this.procedure(value),
                }
            }
            body(this);
        });
    }

    fn scope(
        &mut self,
        names: impl Iterator<Item = &'a Form<'a>>,
        are_labels: bool,
        body: impl FnOnce(&mut Self),
    ) {
        self.scopes.open();
        names.for_each(|name| self.bind(name, name, are_labels));
        body(self);
        self.scopes.close();
    }

    fn names(&mut self, form: &'a Form<'a>) -> &'a [Form<'a>] {
        if form.list().is_none() {
            self.expected("a proper list of names", form);
        }
        form.items()
    }

    fn bindings(&mut self, form: &'a Form<'a>) -> Vec<(&'a Form<'a>, &'a Form<'a>)> {
        if form.list().is_none() {
            self.expected("a list of bindings", form);
        }
        let mut bindings = vec![];
        for binding in form.items() {
            match binding.items() {
                [name, value] => bindings.push((name, value)),
                _ => self.expected("a binding, `[name value]`", binding),
            }
        }
        bindings
    }

    fn bind(&mut self, name: &'a Form<'a>, meaning: &'a Form<'a>, is_label: bool) {
        let Some(symbol) = name.symbol() else { return self.expected("a name", name) };
        let clash = |rule: String, first: &Form| {
            Diagnostic::error(name.span, rule).related(first.span, "first used here")
        };
        if self.has(Sugar) {
            let first = self.scopes.lookup_here(symbol.name);
            self.errors
                .extend(first.map(|first| clash(format!("{name} is bound twice"), first.meaning)));
        } else if let Some(suffix) = if is_label { label_suffix } else { uvar_suffix }(symbol.text)
        {
            let rule =
                |first| clash(format!("the suffix of {name} is not unique: {first} has it"), first);
            self.errors.extend(self.suffixes.insert(suffix, name).map(rule));
        } else {
            self.expected(
                if is_label { "a label, such as `f$1`" } else { "a uvar, such as `x.1`" },
                name,
            );
        }
        self.scopes
            .declare(symbol.name, Binding { meaning, is_label, lambda_depth: self.lambda_depth });
    }
}
