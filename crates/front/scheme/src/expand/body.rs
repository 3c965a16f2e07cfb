//! Bodies and `letrec`, whose definitions may all mention each other.
//!
//! Each procedure is bound just before the first item that can reach it, so most variables are
//! plainly defined before any use. Only the rest are assigned and checked. This follows Waddell,
//! Sarkar and Dybvig, "Fixing letrec" (2005).

use super::{Binding, Expander, Formals};
use crate::kinds::Kinds;
use crate::program::{Expr, Op, Var};
use crate::read::Form;

/// A body that is being expanded.
pub(super) struct Body {
    lambda_depth: u32,
    /// The item that is being expanded.
    current: u32,
    /// Each item with an item whose variable it mentions, in order.
    uses: Vec<(u32, u32)>,
}

/// A definition or an expression of a body.
pub(super) struct Item<'a> {
    form: &'a Form<'a>,
    var: Option<Var>,
    source: Source<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Form(&'a Form<'a>),
    Procedure(Formals<'a>, &'a [Form<'a>]),
    Body(&'a [Form<'a>]),
    Expanded(Expr),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Waiting,
    /// It is mentioned, but its definition is still to come.
    Early,
    Bound,
}

impl<'a> Expander<'a, '_> {
    pub(super) fn body(&mut self, forms: &'a [Form<'a>]) -> Expr {
        if !forms.iter().any(|form| self.definer(form).is_some()) {
            let parts = self.exprs(forms);
            return self.sequence(&parts);
        }
        self.scoped(|this| {
            let (mut items, outer_marks) = (vec![], this.record_marks.len());
            this.scan(forms, &mut items);
            if let Some(last) = items.last().filter(|last| last.var.is_some()) {
                this.error(last.form, "a body must end with an expression, not a definition");
            }
            let mut parts = this.record_marks.split_off(outer_marks);
            parts.push(this.items(&items));
            this.sequence(&parts)
        })
    }

    /// Also tells whether the program ends with an expression.
    pub(super) fn program_body(&mut self, forms: &'a [Form<'a>]) -> (Expr, bool) {
        let mut items = vec![];
        self.scan(forms, &mut items);
        (self.items(&items), items.last().is_some_and(|last| last.var.is_none()))
    }

    pub(super) fn letrec(&mut self, bindings: &[&'a [Form<'a>]], body: &'a [Form<'a>]) -> Expr {
        self.scoped(|this| {
            let mut items = vec![];
            for binding in bindings {
                this.add_definition(
                    &binding[0],
                    &binding[0],
                    Source::Form(&binding[1]),
                    &mut items,
                );
            }
            items.push(Item { form: &body[0], var: None, source: Source::Body(body) });
            this.items(&items)
        })
    }

    /// Whether a variable is mentioned, outside any `lambda`, before the end of its definition.
    pub(super) fn is_premature(&self, binding: &Binding) -> bool {
        binding.definition.is_some_and(|(body, item)| {
            let body = &self.bodies[body as usize];
            item >= body.current && body.lambda_depth == self.lambda_depth
        })
    }

    pub(super) fn record_use(&mut self, binding: &Binding) {
        if let Some((body, item)) = binding.definition {
            let body = &mut self.bodies[body as usize];
            body.uses.push((body.current, item));
        }
    }

    /// The keyword of a form that may hold definitions.
    fn definer(&self, form: &Form<'a>) -> Option<&'a str> {
        let head = form.items().first()?;
        let may_define = matches!(head.word(), "define" | "begin" | "define-record-type");
        (may_define && self.is_keyword(head, head.word())).then(|| head.word())
    }

    /// Declares what the forms define, and lists their items.
    fn scan(&mut self, forms: &'a [Form<'a>], items: &mut Vec<Item<'a>>) {
        for form in forms {
            match (self.definer(form), form.items()) {
                (Some("begin"), [_, forms @ ..]) if !forms.is_empty() => {
                    lectern_source::with_stack(|| self.scan(forms, items));
                }
                (Some("define"), [_, name, value]) if name.symbol().is_some() => {
                    self.add_definition(form, name, Source::Form(value), items);
                }
                (Some("define"), [_, heading, body @ ..])
                    if !body.is_empty()
                        && let Some((name, formals)) = Formals::of_heading(heading) =>
                {
                    self.add_definition(form, name, Source::Procedure(formals, body), items);
                }
                (Some("define-record-type"), _) => self.record_type(form, items),
                (Some(_), _) => {
                    let source = Source::Expanded(self.malformed(form));
                    // Uses of the name are not further mistakes.
                    match form.items().get(1).map(|name| name.items().first().unwrap_or(name)) {
                        Some(name) if name.symbol().is_some() => {
                            self.add_definition(form, name, source, items)
                        }
                        _ => items.push(Item { form, var: None, source }),
                    }
                }
                (None, _) => items.push(Item { form, var: None, source: Source::Form(form) }),
            }
        }
    }

    pub(super) fn add_definition(
        &mut self,
        form: &'a Form<'a>,
        name: &'a Form<'a>,
        source: Source<'a>,
        items: &mut Vec<Item<'a>>,
    ) {
        let is_top_level = self.scopes.depth() == 0;
        let earlier = name.symbol().and_then(|symbol| self.scopes.lookup_here(symbol.name));
        let var = match earlier.filter(|_| is_top_level) {
            Some(&Binding { var, .. }) => {
                self.program[var].is_assigned = true;
                var
            }
            None => self.declare(name, Some((self.bodies.len() as u32, items.len() as u32))),
        };
        self.program[var].is_top_level = is_top_level;
        items.push(Item { form, var: Some(var), source });
    }

    fn items(&mut self, items: &[Item<'a>]) -> Expr {
        let depth = self.bodies.len();
        self.bodies.push(Body { lambda_depth: self.lambda_depth, current: 0, uses: vec![] });
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            let value = self.at(item.form, |this| match item.source {
                Source::Form(form) => this.expr(form),
                Source::Procedure(formals, body) => {
                    let lambda = this.lambda(formals, body);
                    this.add(Op::Lambda(lambda), &[])
                }
                Source::Body(forms) => this.body(forms),
                Source::Expanded(value) => value,
            });
            item.var.inspect(|&var| self.christen(var, value));
            values.push(value);
            self.bodies[depth].current += 1;
        }
        let body = self.bodies.pop().expect("it was pushed");
        self.arrange(items, &values, &body.uses)
    }

    fn arrange(&mut self, items: &[Item<'a>], values: &[Expr], uses: &[(u32, u32)]) -> Expr {
        let used_by = |user: usize| {
            let first = uses.partition_point(|&(item, _)| (item as usize) < user);
            let own = uses[first..].iter().take_while(move |&&(item, _)| item as usize == user);
            own.map(|&(_, used)| used as usize)
        };
        let procedure =
            |this: &Self, item: usize| match (items[item].var, this.program[values[item]].op) {
                (Some(var), Op::Lambda(lambda)) if !this.program[var].is_assigned => {
                    Some((var, lambda))
                }
                _ => None,
            };
        let mut states = vec![State::Waiting; items.len()];
        let (mut parts, mut reached) = (vec![], vec![]);
        let mut defined = rustc_hash::FxHashSet::default();
        for (index, item) in items.iter().enumerate() {
            if procedure(self, index).is_some() {
                continue;
            }
            let mut group = None;
            reached.extend(used_by(index));
            while let Some(used) = reached.pop() {
                match (states[used], procedure(self, used), items[used].var) {
                    (State::Waiting, Some((var, lambda)), _) => {
                        states[used] = State::Bound;
                        self.program.name_procedure(var, lambda, group.replace(lambda));
                        reached.extend(used_by(used));
                    }
                    (State::Waiting, None, Some(var)) => {
                        states[used] = State::Early;
                        (self.program[var].is_early, self.program[var].is_assigned) = (true, true);
                        let unassigned = self.only(Kinds::UNASSIGNED);
                        parts.push(self.define(var, unassigned));
                    }
                    _ => {}
                }
            }
            parts.extend(group.map(|first| self.add(Op::Fix(first), &[])));
            let is_early = std::mem::replace(&mut states[index], State::Bound) == State::Early;
            parts.push(self.at(item.form, |this| match item.var {
                None => values[index],
                Some(var) if !defined.insert(var) || is_early => {
                    this.add(Op::Set(var), &[values[index]])
                }
                Some(var) => this.define(var, values[index]),
            }));
        }
        if items.last().is_some_and(|last| last.var.is_some()) {
            parts.push(self.void());
        }
        self.sequence(&parts)
    }
}
