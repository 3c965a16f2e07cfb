//! S-expressions, as the reader gives them.

use std::fmt::{self, Display};

use lectern_source::{Name, Outline, Span, with_stack};

/// A datum and where it was written.
#[derive(Clone, Copy)]
pub(crate) struct Form<'a> {
    pub datum: Datum<'a>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub(crate) enum Datum<'a> {
    Boolean(bool),
    Integer(i64),
    /// An exact number that is no 64-bit integer: a fraction, or one that is too large.
    Unrepresentable,
    Flonum(f64),
    Char(char),
    String(&'a str),
    Symbol(&'a Symbol<'a>),
    List(&'a [Form<'a>]),
    /// The last form is the tail, and is no list.
    Dotted(&'a [Form<'a>]),
    /// With the length, up to which the last element repeats.
    Vector(&'a [Form<'a>], u32),
}

/// There is one for each spelling.
pub(crate) struct Symbol<'a> {
    pub name: Name,
    pub text: &'a str,
}

impl<'a> Form<'a> {
    pub(crate) fn symbol(&self) -> Option<&'a Symbol<'a>> {
        if let Datum::Symbol(symbol) = self.datum { Some(symbol) } else { None }
    }

    /// The spelling of a symbol; empty for any other datum.
    pub(crate) fn word(&self) -> &'a str {
        self.symbol().map_or("", |symbol| symbol.text)
    }

    pub(crate) fn list(&self) -> Option<&'a [Form<'a>]> {
        if let Datum::List(items) = self.datum { Some(items) } else { None }
    }

    /// The parts of a proper list; none for any other datum.
    pub(crate) fn items(&self) -> &'a [Form<'a>] {
        self.list().unwrap_or_default()
    }

    /// What follows the keyword, if this is a list that starts with it.
    pub(crate) fn after(&self, keyword: &str) -> Option<&'a [Form<'a>]> {
        self.items().split_first().filter(|(head, _)| head.word() == keyword).map(|(_, rest)| rest)
    }

    pub(crate) fn outline(&self, outline: &mut Outline) {
        let (label, items) = match self.datum {
            Datum::List(items) => ("list", items),
            Datum::Dotted(items) => ("dotted list", items),
            Datum::Vector(items, _) => ("vector", items),
            _ => return outline.leaf(self.to_string(), self.span),
        };
        outline.open(label, self.span);
        with_stack(|| items.iter().for_each(|item| item.outline(outline)));
        outline.close();
    }
}

/// How a message names a form.
impl Display for Form<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.datum {
            Datum::Boolean(truth) => write!(out, "`#{}`", if truth { 't' } else { 'f' }),
            Datum::Integer(value) => write!(out, "the integer {value}"),
            Datum::Unrepresentable => write!(out, "a number that is no 64-bit integer"),
            Datum::Flonum(value) => write!(out, "the flonum {value:?}"),
            Datum::Char(character) => write!(out, "the character {character:?}"),
            Datum::String(_) => write!(out, "a string"),
            Datum::Symbol(symbol) => write!(out, "`{}`", symbol.text.escape_debug()),
            Datum::List([]) => write!(out, "`()`"),
            Datum::List([head, ..]) if head.symbol().is_some() => {
                write!(out, "`({} ...)`", head.word().escape_debug())
            }
            Datum::List(_) => write!(out, "a list"),
            Datum::Dotted(_) => write!(out, "an improper list"),
            Datum::Vector(..) => write!(out, "a vector"),
        }
    }
}
