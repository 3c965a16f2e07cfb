//! The kinds of value that the generator tells apart.

use super::Scheme;
use crate::scheme::features::*;
use crate::skeleton::{Variable, values};

/// The bits of the integers in data structures. The product of two is still a fixnum.
pub(super) const WORD: u32 = 30;
pub(super) const FIXNUM: u32 = 61;
pub(super) const INT: Kind = Kind::Int(WORD);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Below 2 to the power of one less than this, with either sign.
    Int(u32),
    Bool,
    /// Of integers. Its pairs never change.
    List,
    /// A pair of an integer and an `Any`, both of which may change.
    Cell,
    /// With its length, which is not 0.
    Vector(Element, i64),
    /// Whatever conforms to it, or a pair of an integer and an `Any` that never changes.
    Any,
    /// A cheap procedure from an integer to an integer, with no effect.
    Step,
    /// A cheap procedure with no parameter, that changes a variable and gives an integer.
    Action,
    Real,
    /// Never empty.
    Text,
    Char,
    Symbol,
    /// A `node`: a count and a list.
    Record,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Element {
    Int,
    List,
    Any,
    Step,
}

impl Element {
    pub(super) fn kind(self) -> Kind {
        match self {
            Element::Int => INT,
            Element::List => Kind::List,
            Element::Any => Kind::Any,
            Element::Step => Kind::Step,
        }
    }
}

impl Kind {
    pub(super) fn conforms(self, wanted: Kind) -> bool {
        match (self, wanted) {
            (Kind::Int(bits), Kind::Int(room)) => bits <= room,
            (Kind::Int(bits), Kind::Any) => bits <= WORD,
            (Kind::Bool | Kind::List | Kind::Vector(Element::Int, _), Kind::Any) => true,
            (Kind::Real | Kind::Text | Kind::Char | Kind::Symbol, Kind::Any) => true,
            _ => self == wanted,
        }
    }
}

impl Scheme {
    pub(super) fn some_kind(&mut self) -> Kind {
        let (week, cx) = (self.page.week, &mut self.page.cx);
        let is_everyday = week == BEYOND;
        match cx.dice.below(28) {
            0 => Kind::Bool,
            1..=4 => Kind::List,
            5 | 6 => Kind::Cell,
            7..=10 => {
                let element =
                    [Element::Int, Element::Int, Element::List, Element::Any, Element::Step];
                let length =
                    if week < 12 { cx.dice.between(1, 3) } else { values::length(&mut cx.dice) };
                // A few lengths only, so that one vector often does for another.
                Kind::Vector(
                    cx.dice.pick(&element),
                    if length < 4 { length } else { [8, 33][usize::from(length > 30)] },
                )
            }
            11 | 12 => Kind::Any,
            13 | 14 => Kind::Step,
            15 if week >= 14 => Kind::Action,
            16 | 17 if is_everyday && cx.favours(FLONUMS) => Kind::Real,
            18..=20 if is_everyday && cx.favours(TEXT) => {
                cx.dice.pick(&[Kind::Text, Kind::Text, Kind::Char, Kind::Symbol])
            }
            21 if is_everyday && cx.favours(RECORDS) => Kind::Record,
            22 => Kind::Int(FIXNUM),
            23 => Kind::Int(12),
            _ => INT,
        }
    }

    pub(super) fn variable(&mut self, kind: Kind) -> Option<String> {
        Some(self.scopes.pick(&mut self.page.cx.dice, |it| it.ty.conforms(kind))?.name)
    }

    /// A vector in sight whose elements are as wanted, with their kind and their number.
    pub(super) fn vector(&mut self, fits: impl Fn(Kind) -> bool) -> Option<(String, Kind, i64)> {
        let is_vector =
            |it: &Variable<Kind>| matches!(it.ty, Kind::Vector(of, _) if fits(of.kind()));
        match self.scopes.pick(&mut self.page.cx.dice, is_vector)? {
            Variable { name, ty: Kind::Vector(element, length), .. } => {
                Some((name, element.kind(), length))
            }
            _ => None,
        }
    }
}
