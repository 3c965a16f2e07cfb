//! Weeks 10 to 15, and everyday Scheme.
//!
//! Each variable keeps one [`Kind`] of value, and each integer a known number of bits, so no check
//! fails and nothing overflows. Only cells and vectors are ever changed, and they hold nothing that
//! can hold them, so there are no cycles.

mod effects;
mod kinds;
mod library;
mod loops;
mod numbers;
mod procedures;
mod values;

use kinds::{Element, Kind, WORD};
use procedures::Procedure;

use super::features::*;
use super::page::Page;
use super::{on_page, sequence};
use crate::skeleton::{self, Context, Scopes, Variable};

struct Scheme {
    page: Page,
    scopes: Scopes<Kind>,
    /// Those in sight.
    procedures: Vec<Procedure>,
    /// The names of the weeks' helpers.
    remainder: String,
    plain_step: String,
    here: Position,
}

#[derive(Clone, Default)]
struct Position {
    /// No output, and no change to anything older.
    is_calm: bool,
    /// A continuation that may be called here, and what it takes.
    exit: Option<(String, Kind)>,
    /// How many loops are around it.
    nesting: usize,
}

on_page!(Scheme);

pub(super) fn write(mut page: Page) -> Page {
    let mark = if page.week < 12 { '$' } else { '.' };
    let (remainder, plain_step) = (page.name("remainder", mark), page.name("halfway", mark));
    let (scopes, procedures, here) = (Scopes::new(), vec![], Position::default());
    let mut scheme = Scheme { page, scopes, procedures, remainder, plain_step, here };
    if scheme.page.week == BEYOND {
        scheme.everyday()
    } else {
        scheme.weekly()
    }
    scheme.page
}

impl Scheme {
    fn weekly(&mut self) {
        let mut helpers = self.helpers().into_iter();
        Page::letrec(
            self,
            |scheme| &mut scheme.page,
            |scheme| {
                helpers.next().or_else(|| {
                    (!scheme.page.is_full(55)).then(|| scheme.procedure()).map(|it| it.binding())
                })
            },
        );
        self.page.cx.refuel(Context::ALLOWANCE);
        let (log, nothing) = (self.page.name("log", '.'), self.constant("()"));
        let count = self.dice().between(3, 6) as usize;
        let bindings = self.bindings(count);
        self.page.line(2, "(let ");
        self.page.form(&format!("([{log} (cons {nothing} {nothing})] {bindings})"));
        self.page.line(4, "(begin");
        self.run(6, |scheme, value| {
            let name = scheme.page.variable();
            format!("(let ([{name} {value}]) (set-cdr! {log} (cons {name} (cdr {log}))))")
        });
        // The order of these is open, so none may have an effect.
        let variables = self.scopes.in_sight().into_iter().filter(|it| it.ty != Kind::Action);
        let shown = variables.rev().map(|it| self.shown(&it.name, it.ty));
        let all =
            shown.fold(format!("(cdr {log})"), |rest, value| format!("(cons {value} {rest})"));
        self.page.last_step(6, &all);
        self.page.append(")))");
    }

    /// The weeks have no division, and need a procedure that is sure to be in sight.
    fn helpers(&mut self) -> [String; 2] {
        let [n, m, r, x] = ["n", "m", "r", "x"].map(|stem| self.page.name(stem, '.'));
        let [zero, seven] = ["0", "7"].map(|text| self.constant(text));
        let Scheme { remainder, plain_step, .. } = self;
        [
            format!(
                "[{remainder} (lambda ({n} {m}) (if (< {n} {zero}) (- {zero} ({remainder} (- {zero} {n}) {m})) \
                 (if (< {n} {m}) {n} (if (< (- {n} {m}) {m}) (- {n} {m}) \
                 (let ([{r} ({remainder} {n} (+ {m} {m}))]) (if (< {r} {m}) {r} (- {r} {m})))))))]"
            ),
            format!(
                "[{plain_step} (lambda ({x}) (if (< {x} {zero}) (+ {x} {seven}) (- {x} {seven})))]"
            ),
        ]
    }

    fn everyday(&mut self) {
        for definition in library::definitions(&self.page.cx) {
            self.page.step(0, definition);
        }
        self.page.cx.refuel(Context::ALLOWANCE);
        for _ in 0..self.dice().between(2, 5) {
            self.global();
        }
        while !self.page.is_full(60) {
            let definition = self.procedure().definition();
            self.page.line(0, "");
            self.page.step(0, &definition);
        }
        self.page.line(0, "");
        self.run(0, |_, value| format!("(show {value})"));
        for Variable { name, ty, .. } in self.scopes.in_sight() {
            let shown = self.shown(&name, ty);
            self.page.last_step(0, &format!("(show {shown})"));
        }
    }

    fn global(&mut self) {
        let (kind, value) = match self.page.cx.sometimes(INPUT, 35) {
            true => {
                let number = skeleton::values::integer(self.dice(), WORD);
                self.page.cx.input += &format!("{number}\n");
                (Kind::Int(WORD), "(let ([datum (read)]) (if (fixnum? datum) datum 7))".into())
            }
            false => {
                let kind = self.some_kind();
                (kind, self.value(kind, 2))
            }
        };
        let name = self.declare(kind);
        self.page.step(0, &format!("(define {name} {value})"));
    }

    /// The main program: a call of each procedure, then whatever fills the page.
    fn run(&mut self, indent: usize, show: impl Fn(&mut Self, &str) -> String) {
        let (mut uncalled, least) = (self.procedures.clone(), self.page.cx.lines() + 6);
        while self.page.cx.lines() < least || !self.page.is_full(95) || !uncalled.is_empty() {
            self.page.cx.refuel(Context::ALLOWANCE);
            let effect = self.dice().chance(40).then(|| self.effect(2)).flatten();
            let step = effect.unwrap_or_else(|| {
                let procedure = uncalled.pop();
                let kind = procedure.as_ref().map_or_else(|| self.some_kind(), |it| it.result);
                let value = match procedure {
                    Some(procedure) => self.call(&procedure, None),
                    None => self.value(kind, 3),
                };
                let shown = self.shown(&value, kind);
                show(self, &shown)
            });
            self.page.step(indent, &step);
        }
    }

    /// What prints a value in the same way everywhere.
    fn shown(&self, value: &str, kind: Kind) -> String {
        let [zero, one] = ["0", "1"].map(|text| self.constant(text));
        match kind {
            Kind::Step => format!("({value} {one})"),
            Kind::Action => format!("({value})"),
            Kind::Vector(Element::Step, _) => format!("((vector-ref {value} {zero}) {one})"),
            Kind::Record => format!("(parts {value})"),
            _ => value.into(),
        }
    }

    fn constant(&self, text: &str) -> String {
        format!("{}{text}", if self.page.week < 15 || text == "()" { "'" } else { "" })
    }

    fn number(&self, value: i64) -> String {
        self.constant(&value.to_string())
    }

    /// Several forms where a `lambda` or a `let` has its body.
    fn body(&self, forms: &[String]) -> String {
        if self.page.week < 15 { sequence(forms) } else { forms.join(" ") }
    }

    fn declare(&mut self, kind: Kind) -> String {
        let name = self.page.variable();
        self.scopes.declare(Variable::new(&name, kind));
        name
    }

    /// Declares variables in the open scope, and gives what a `let` needs for them.
    fn bindings(&mut self, count: usize) -> String {
        let kinds: Vec<Kind> = (0..count).map(|_| self.some_kind()).collect();
        let value =
            |&kind: &Kind| if count == 1 { self.value(kind, 2) } else { self.operand(kind, 1) };
        let values: Vec<String> = kinds.iter().map(value).collect();
        let bind = |(kind, value)| {
            let may_hide = self.page.week >= 15 && self.dice().chance(10);
            let hidden = may_hide.then(|| self.scopes.hide_one(&mut self.page.cx.dice)).flatten();
            let name = hidden.unwrap_or_else(|| self.page.variable());
            self.scopes.declare(Variable::new(&name, kind));
            format!("[{name} {value}]")
        };
        kinds.into_iter().zip(values).map(bind).collect::<Vec<_>>().join(" ")
    }

    /// Writes something in a scope and a position of its own.
    fn within<T>(&mut self, here: Position, write: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, procedures) = (std::mem::replace(&mut self.here, here), self.procedures.len());
        self.scopes.open();
        let made = write(self);
        self.scopes.close();
        self.procedures.truncate(procedures);
        self.here = outer;
        made
    }

    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.within(self.here.clone(), write)
    }

    fn calmly<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.within(Position { is_calm: true, exit: None, ..self.here }, |scheme| {
            scheme.scopes.seal();
            write(scheme)
        })
    }

    /// A value whose place in the order of evaluation is open.
    fn operand(&mut self, kind: Kind, depth: usize) -> String {
        match self.page.week == BEYOND && self.page.cx.favours(ORDER) {
            true => self.value(kind, depth),
            false => self.calmly(|scheme| scheme.value(kind, depth)),
        }
    }

    fn risks(&mut self) -> bool {
        self.page.cx.risks(ERRORS)
    }
}
