//! The kinds of value, as sets for the flow analysis and as the sorts that programs test for.

use std::ops::{BitAnd, BitOr, Not};

use crate::program::RecordType;

/// A set of kinds, one bit each.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Kinds(u64);

const NAMES: [&str; 14] = [
    "fixnum",
    "flonum",
    "#f",
    "#t",
    "()",
    "void",
    "eof",
    "unassigned",
    "char",
    "string",
    "symbol",
    "pair",
    "vector",
    "procedure",
];

impl Kinds {
    pub(crate) const NONE: Kinds = Kinds(0);
    pub(crate) const FIXNUM: Kinds = Kinds(1);
    pub(crate) const FLONUM: Kinds = Kinds(1 << 1);
    pub(crate) const FALSE: Kinds = Kinds(1 << 2);
    pub(crate) const TRUE: Kinds = Kinds(1 << 3);
    pub(crate) const NULL: Kinds = Kinds(1 << 4);
    pub(crate) const VOID: Kinds = Kinds(1 << 5);
    pub(crate) const EOF: Kinds = Kinds(1 << 6);
    /// What a variable holds before its definition has run.
    pub(crate) const UNASSIGNED: Kinds = Kinds(1 << 7);
    pub(crate) const CHAR: Kinds = Kinds(1 << 8);
    pub(crate) const STRING: Kinds = Kinds(1 << 9);
    pub(crate) const SYMBOL: Kinds = Kinds(1 << 10);
    pub(crate) const PAIR: Kinds = Kinds(1 << 11);
    pub(crate) const VECTOR: Kinds = Kinds(1 << 12);
    pub(crate) const PROCEDURE: Kinds = Kinds(1 << 13);
    /// The remaining bits are record types.
    pub(crate) const RECORDS: Kinds = Kinds(u64::MAX << NAMES.len());
    /// The bit that all record types share for which no other is left.
    pub(crate) const LATE_RECORDS: Kinds = Kinds(1 << 63);
    pub(crate) const ALL: Kinds = Kinds(u64::MAX);

    pub(crate) const NUMBER: Kinds = Kinds(Kinds::FIXNUM.0 | Kinds::FLONUM.0);
    pub(crate) const BOOLEAN: Kinds = Kinds(Kinds::FALSE.0 | Kinds::TRUE.0);
    pub(crate) const CONTAINERS: Kinds = Kinds(Kinds::PAIR.0 | Kinds::VECTOR.0);

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn meets(self, other: Kinds) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) fn is_within(self, other: Kinds) -> bool {
        !self.meets(!other)
    }

    /// Each kind by itself.
    pub(crate) fn each(self) -> impl Iterator<Item = Kinds> {
        let rests = std::iter::successors(Some(self.0), |&rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(|rest| Kinds(rest & rest.wrapping_neg()))
    }

    /// The number of the first kind in the set.
    pub(crate) fn index(self) -> usize {
        self.0.trailing_zeros() as usize
    }

    pub(crate) fn from_index(index: u8) -> Kinds {
        Kinds(1 << index)
    }

    /// The record type that is this one kind.
    pub(crate) fn record_type(self) -> RecordType {
        RecordType::from_u32((self.index() - NAMES.len()) as u32)
    }

    pub(crate) fn spell(self) -> String {
        let name = |kind: Kinds| NAMES.get(kind.index()).copied().unwrap_or("record");
        let mut names: Vec<&str> = self.each().map(name).collect();
        names.dedup();
        if names.is_empty() { "nothing".to_owned() } else { names.join(" | ") }
    }
}

impl BitOr for Kinds {
    type Output = Kinds;

    fn bitor(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }
}

impl BitAnd for Kinds {
    type Output = Kinds;

    fn bitand(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }
}

impl Not for Kinds {
    type Output = Kinds;

    fn not(self) -> Kinds {
        Kinds(!self.0)
    }
}

/// What a predicate tests for, or a primitive demands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sort {
    Anything,
    Fixnum,
    Flonum,
    Number,
    /// Kinds do not tell whether a flonum is whole, so whoever demands this tests that too.
    Integer,
    False,
    Boolean,
    Null,
    Eof,
    Char,
    String,
    Symbol,
    Pair,
    Vector,
    Procedure,
    AnyRecord,
    Record(RecordType),
}

impl Sort {
    /// The kinds that its values have, and how a message names it.
    fn row(self) -> (Kinds, &'static str) {
        match self {
            Sort::Anything => (Kinds::ALL, "a value"),
            Sort::Fixnum => (Kinds::FIXNUM, "an exact integer"),
            Sort::Flonum => (Kinds::FLONUM, "an inexact number"),
            Sort::Number => (Kinds::NUMBER, "a number"),
            Sort::Integer => (Kinds::NUMBER, "an integer"),
            Sort::False => (Kinds::FALSE, "#f"),
            Sort::Boolean => (Kinds::BOOLEAN, "a boolean"),
            Sort::Null => (Kinds::NULL, "the empty list"),
            Sort::Eof => (Kinds::EOF, "the end of the file"),
            Sort::Char => (Kinds::CHAR, "a character"),
            Sort::String => (Kinds::STRING, "a string"),
            Sort::Symbol => (Kinds::SYMBOL, "a symbol"),
            Sort::Pair => (Kinds::PAIR, "a pair"),
            Sort::Vector => (Kinds::VECTOR, "a vector"),
            Sort::Procedure => (Kinds::PROCEDURE, "a procedure"),
            Sort::AnyRecord => (Kinds::RECORDS, "a record"),
            Sort::Record(record) => {
                (Kinds(1 << (record.as_u32() + NAMES.len() as u32).min(63)), "a record")
            }
        }
    }

    pub(crate) fn kinds(self) -> Kinds {
        self.row().0
    }

    pub(crate) fn description(self) -> &'static str {
        self.row().1
    }

    /// The kinds that a value may have if it is not of this sort.
    pub(crate) fn other_kinds(self) -> Kinds {
        if self.kinds() == Kinds::LATE_RECORDS { Kinds::ALL } else { !self.kinds() }
    }
}
