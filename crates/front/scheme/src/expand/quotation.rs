//! Constants and `quasiquote`. Each quoted pair, vector or string is built once, at the start.

use lectern_source::with_stack;

use super::{Expander, USER};
use crate::kinds::Kinds;
use crate::primitives::Prim;
use crate::program::{Constant, Expr, Exprs, FIXNUMS, Op};
use crate::read::{Datum, Form};

impl<'a> Expander<'a, '_> {
    pub(super) fn quoted(&mut self, form: &'a Form<'a>) -> Expr {
        let value = self.datum(form);
        if let Op::Constant(_) = self.program[value].op {
            return value;
        }
        let var = self.temporary();
        self.program[var].is_top_level = true;
        let definition = self.define(var, value);
        self.prologue.push(definition);
        self.read(var)
    }

    /// A symbol that only lends its bytes to the library.
    pub(super) fn text(&mut self, text: &'a str) -> Expr {
        let symbol = self.reader.symbol(text);
        self.add(Op::Constant(Constant::Symbol(symbol)), &[])
    }

    fn datum(&mut self, form: &'a Form<'a>) -> Expr {
        let constant = match form.datum {
            Datum::Boolean(truth) => Constant::Only(if truth { Kinds::TRUE } else { Kinds::FALSE }),
            Datum::Integer(value) if FIXNUMS.contains(&value) => Constant::Fixnum(value),
            Datum::Integer(_) | Datum::Unrepresentable => {
                return self
                    .error(form, "an exact number must be an integer from -2^60 to 2^60 - 1");
            }
            Datum::Flonum(value) => Constant::Flonum(value),
            Datum::Char(character) => Constant::Char(character),
            Datum::Symbol(symbol) => {
                if self.known_symbols.insert(symbol.text) {
                    self.symbols.push(symbol);
                }
                Constant::Symbol(symbol)
            }
            Datum::String(text) if self.context != USER => return self.text(text),
            Datum::String(text) => {
                let text = self.text(text);
                return self.library_call("symbol->string", &[text]);
            }
            Datum::List(items) | Datum::Dotted(items) | Datum::Vector(items, _) => {
                let items: Exprs =
                    with_stack(|| items.iter().map(|item| self.datum(item)).collect());
                return match form.datum {
                    Datum::List(_) => self.program.list(&items, self.site),
                    Datum::Dotted(_) => self.prim(Prim::Cons, &items),
                    _ => {
                        let vector = self.prim(Prim::Vector, &items);
                        self.padded(form, vector)
                    }
                };
            }
        };
        self.add(Op::Constant(constant), &[])
    }

    /// Brings a vector to the length that its literal states.
    fn padded(&mut self, literal: &Form, vector: Expr) -> Expr {
        match literal.datum {
            Datum::Vector(items, length) if items.len() < length as usize => {
                let length = self.fixnum(length.into());
                self.library_call("%pad-vector", &[vector, length])
            }
            _ => vector,
        }
    }

    /// `depth` counts the quasiquotes around the template, less the unquotes.
    pub(super) fn quasiquoted(&mut self, template: &'a Form<'a>, depth: u32) -> Expr {
        self.template_value(template, depth).unwrap_or_else(|| self.quoted(template))
    }

    /// None if nothing in the template is unquoted.
    fn template_value(&mut self, template: &'a Form<'a>, depth: u32) -> Option<Expr> {
        with_stack(|| match template.datum {
            Datum::Vector(items, _) => {
                let list = self.template_list(items, Tail::Null, depth)?;
                let vector = self.library_call("list->vector", &[list]);
                Some(self.padded(template, vector))
            }
            Datum::Dotted([items @ .., tail]) => {
                self.template_list(items, Tail::Template(tail), depth)
            }
            // `(a . ,b)` reads as `(a unquote b)`.
            Datum::List([items @ .., keyword, operand])
                if let Some(inner) = self.depth_after(keyword, depth) =>
            {
                let value = match inner {
                    0 if keyword.word() == "unquote" => Some(self.expr(operand)),
                    0 => {
                        Some(self.error(keyword, "`unquote-splicing` must be an element of a list"))
                    }
                    _ => self.template_list(std::slice::from_ref(operand), Tail::Null, inner).map(
                        |rest| {
                            let keyword = self.quoted(keyword);
                            self.prim(Prim::Cons, &[keyword, rest])
                        },
                    ),
                };
                let last_two = &template.items()[items.len()..];
                self.template_list(items, value.map_or(Tail::Items(last_two), Tail::Value), depth)
            }
            Datum::List(items) => self.template_list(items, Tail::Null, depth),
            _ => None,
        })
    }

    /// The depth inside a form that starts with this keyword, if it changes the depth.
    fn depth_after(&self, keyword: &Form, depth: u32) -> Option<u32> {
        let inner = match keyword.word() {
            "quasiquote" => depth + 1,
            "unquote" | "unquote-splicing" => depth - 1,
            _ => return None,
        };
        self.is_keyword(keyword, keyword.word()).then_some(inner)
    }

    fn template_list(&mut self, items: &'a [Form<'a>], tail: Tail<'a>, depth: u32) -> Option<Expr> {
        // Each item's value, and whether that is spliced.
        let value = |item: &'a Form<'a>| match item.items() {
            [keyword, operand] if depth == 1 && self.is_keyword(keyword, "unquote-splicing") => {
                (Some(self.expr(operand)), true)
            }
            _ => (self.template_value(item, depth), false),
        };
        let values: Vec<(Option<Expr>, bool)> = items.iter().map(value).collect();
        let tail_value = match tail {
            Tail::Value(value) => Some(value),
            Tail::Template(tail) => self.template_value(tail, depth),
            Tail::Null | Tail::Items(_) => None,
        };
        tail_value.or(values.iter().find_map(|&(value, _)| value))?;
        let mut list = tail_value.unwrap_or_else(|| match tail {
            Tail::Template(tail) => self.quoted(tail),
            Tail::Items(items) => {
                let items: Exprs = items.iter().map(|item| self.quoted(item)).collect();
                self.program.list(&items, self.site)
            }
            _ => self.only(Kinds::NULL),
        });
        let items: Vec<_> = items.iter().zip(values).collect();
        for run in items.chunk_by(|(_, a), (_, b)| !a.1 && !b.1).rev() {
            let value = |&(item, (value, _)): &(_, (Option<Expr>, _))| {
                value.unwrap_or_else(|| self.quoted(item))
            };
            let parts: Exprs = run.iter().map(value).chain([list]).collect();
            list = match run {
                [(_, (_, true))] => self.library_call("append", &parts),
                _ => self.prim(Prim::Cons, &parts),
            };
        }
        Some(list)
    }
}

/// What follows the items of a list in a template.
#[derive(Clone, Copy)]
enum Tail<'a> {
    Null,
    Template(&'a Form<'a>),
    /// Further items, with nothing unquoted in them.
    Items(&'a [Form<'a>]),
    Value(Expr),
}
