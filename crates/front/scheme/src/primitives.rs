//! The operations that the compiler knows itself. The rest of Scheme is in `library/`, which alone
//! may use the names that start with `%`.

use lectern_ir::{Cond, Opcode};

use crate::kinds::{Kinds, Sort};
use crate::program::RecordType;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Prim {
    Is(Sort),
    /// Checks its operand, and does nothing else.
    Expect(Sort),
    /// Its operand, which must not be the mark of an unassigned variable.
    Defined,
    Eq,
    Eqv,

    Arithmetic(Operator),
    Compare(Cond),
    Division(Division),
    Inexact,
    /// The integer part of a flonum, which must fit a fixnum.
    Truncate,
    /// An operation of the IR on one flonum.
    Float(Opcode),
    CharCode,
    /// The code must be a character's.
    CodeChar,

    /// Pairs that hold all the operands but the last, which is the tail.
    Cons,
    /// A pair to build a list on, whose car is never read and whose cdr is `()`.
    StandIn,
    Get(Part),
    Put(Part),
    /// `set-cdr!` on a list that the library is still building, which makes no cycle.
    Link,
    /// A vector of the operands.
    Vector,
    /// The length must be valid, and each element must be set before it is read.
    Allocate(Sequence),
    Length(Sequence),
    Element(Sequence),
    SetElement(Sequence),
    /// Sets an element of a vector that the library is still building. The index must be valid.
    Initialize,
    Construct(RecordType),
    Field(RecordType, u32),
    SetField(RecordType, u32),
    RecordName,

    /// The list must be proper and fresh.
    Apply,
    /// Goes to the second part of the innermost `%try`.
    Escape,
    /// Whether the program could ever make a cycle of pairs or vectors.
    MayCycle,
    /// The line that a run-time error would name here.
    Line,
    /// Where the name that a run-time error would give starts in [`Prim::Names`].
    Who,
    /// Bytes that hold names, each ended by a zero.
    Names,
    /// An index into [`TABLES`].
    Table(u8),
    /// An index into [`ROUTINES`].
    Routine(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// Of integers, exact or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Division {
    Quotient,
    Remainder,
    Modulo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Car,
    Cdr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sequence {
    Vector,
    String,
    /// The UTF-8 of a symbol, or of a string literal in the library. Its elements are fixnums.
    Bytes,
}

impl Sequence {
    pub(crate) fn sort(self) -> Sort {
        [Sort::Vector, Sort::String, Sort::Symbol][self as usize]
    }

    pub(crate) fn element(self) -> Sort {
        [Sort::Anything, Sort::Char, Sort::Fixnum][self as usize]
    }
}

/// A function of the IR's library or of the host: its name here, its name there, its operands and
/// its result.
pub(crate) struct Routine(&'static str, pub &'static str, &'static [Sort], pub Kinds);

pub(crate) const ROUTINES: &[Routine] = {
    use Sort::{Boolean, Fixnum, Flonum, Symbol};
    &[
        Routine("%write-byte", "host_write_byte", &[Fixnum, Fixnum], Kinds::VOID),
        Routine("%write-bytes", "io_write_bytes_to", &[Fixnum, Symbol], Kinds::VOID),
        Routine("%write-decimal", "io_write_decimal_to", &[Fixnum, Fixnum], Kinds::VOID),
        Routine("%read-byte", "host_read_byte", &[], Kinds::FIXNUM),
        Routine("%exit", "host_exit", &[Fixnum], Kinds::NONE),
        Routine("%begin-report", "error_report_begin", &[Fixnum, Symbol], Kinds::VOID),
        Routine("%end-report", "error_report_end", &[], Kinds::NONE),
        Routine("%shortest-digits", "f64_shortest_digits", &[Flonum], Kinds::FIXNUM),
        Routine("%shortest-power", "f64_shortest_power", &[], Kinds::FIXNUM),
        Routine("%begin-numeral", "numeral_begin", &[], Kinds::VOID),
        Routine("%add-digit", "numeral_add_digit", &[Fixnum, Boolean], Kinds::VOID),
        Routine("%end-numeral", "numeral_to_f64", &[Fixnum], Kinds::FLONUM),
        Routine("%round", "f64_nearest", &[Flonum], Kinds::FLONUM),
        Routine("%sin", "host_sin", &[Flonum], Kinds::FLONUM),
        Routine("%cos", "host_cos", &[Flonum], Kinds::FLONUM),
        Routine("%tan", "host_tan", &[Flonum], Kinds::FLONUM),
        Routine("%exp", "host_exp", &[Flonum], Kinds::FLONUM),
        Routine("%log", "host_log", &[Flonum], Kinds::FLONUM),
        Routine("%atan2", "host_atan2", &[Flonum, Flonum], Kinds::FLONUM),
        Routine("%pow", "host_pow", &[Flonum, Flonum], Kinds::FLONUM),
    ]
};

macro_rules! tables {
    ($($name:literal),*) => {
        &[$((concat!("%", $name, "-table"), include_bytes!(concat!(env!("OUT_DIR"), "/", $name)))),*]
    };
}

/// The properties of characters, by the names of their primitives.
pub(crate) const TABLES: &[(&str, &[u8])] =
    tables!("upcase", "downcase", "alphabetic", "numeric", "whitespace");

impl Prim {
    /// The primitive of this name, and how many operands it takes.
    pub(crate) fn named(name: &str) -> Option<(Prim, usize)> {
        use Prim::*;
        Some(match name {
            "not" => (Is(Sort::False), 1),
            "boolean?" => (Is(Sort::Boolean), 1),
            "null?" => (Is(Sort::Null), 1),
            "pair?" => (Is(Sort::Pair), 1),
            "fixnum?" | "exact-integer?" => (Is(Sort::Fixnum), 1),
            "flonum?" => (Is(Sort::Flonum), 1),
            "number?" | "real?" => (Is(Sort::Number), 1),
            "char?" => (Is(Sort::Char), 1),
            "string?" => (Is(Sort::String), 1),
            "symbol?" => (Is(Sort::Symbol), 1),
            "vector?" => (Is(Sort::Vector), 1),
            "procedure?" => (Is(Sort::Procedure), 1),
            "eof-object?" => (Is(Sort::Eof), 1),
            "eq?" => (Eq, 2),
            "eqv?" => (Eqv, 2),
            "+" => (Arithmetic(Operator::Add), 2),
            "-" => (Arithmetic(Operator::Subtract), 2),
            "*" => (Arithmetic(Operator::Multiply), 2),
            "/" => (Arithmetic(Operator::Divide), 2),
            "quotient" => (Division(self::Division::Quotient), 2),
            "remainder" => (Division(self::Division::Remainder), 2),
            "modulo" => (Division(self::Division::Modulo), 2),
            "=" => (Compare(Cond::Eq), 2),
            "<" => (Compare(Cond::Lt), 2),
            "<=" => (Compare(Cond::Le), 2),
            ">" => (Compare(Cond::Gt), 2),
            ">=" => (Compare(Cond::Ge), 2),
            "inexact" | "exact->inexact" => (Inexact, 1),
            "char->integer" => (CharCode, 1),
            "cons" => (Cons, 2),
            "car" => (Get(Part::Car), 1),
            "cdr" => (Get(Part::Cdr), 1),
            "set-car!" => (Put(Part::Car), 2),
            "set-cdr!" => (Put(Part::Cdr), 2),
            "vector-length" => (Length(Sequence::Vector), 1),
            "vector-ref" => (Element(Sequence::Vector), 2),
            "vector-set!" => (SetElement(Sequence::Vector), 3),
            "string-length" => (Length(Sequence::String), 1),
            "string-ref" => (Element(Sequence::String), 2),
            "string-set!" => (SetElement(Sequence::String), 3),
            _ if name.starts_with('%') => return Prim::internal(name),
            _ => return None,
        })
    }

    fn internal(name: &str) -> Option<(Prim, usize)> {
        use Prim::*;
        Some(match name {
            "%expect-fixnum" => (Expect(Sort::Fixnum), 1),
            "%expect-number" => (Expect(Sort::Number), 1),
            "%truncate" => (Truncate, 1),
            "%negate" => (Float(Opcode::FNeg), 1),
            "%abs" => (Float(Opcode::FAbs), 1),
            "%sqrt" => (Float(Opcode::FSqrt), 1),
            "%char" => (CodeChar, 1),
            "%link!" => (Link, 2),
            "%new-vector" => (Allocate(Sequence::Vector), 1),
            "%initialize!" => (Initialize, 3),
            "%new-string" => (Allocate(Sequence::String), 1),
            "%new-bytes" => (Allocate(Sequence::Bytes), 1),
            "%byte-count" => (Length(Sequence::Bytes), 1),
            "%byte-ref" => (Element(Sequence::Bytes), 2),
            "%byte-set!" => (SetElement(Sequence::Bytes), 3),
            "%values" => (Construct(RecordType::VALUES), 1),
            "%values?" => (Is(Sort::Record(RecordType::VALUES)), 1),
            "%values-list" => (Field(RecordType::VALUES, 0), 1),
            "%port" => (Construct(RecordType::PORT), 1),
            "%port-stream" => (Field(RecordType::PORT, 0), 1),
            "%record-name" => (RecordName, 1),
            "%apply" => (Apply, 2),
            "%escape" => (Escape, 0),
            "%may-cycle?" => (MayCycle, 0),
            "%line" => (Line, 0),
            "%who" => (Who, 0),
            "%names" => (Names, 0),
            "%stand-in" => (StandIn, 0),
            "%record?" => (Is(Sort::AnyRecord), 1),
            _ if let Some(index) = TABLES.iter().position(|table| table.0 == name) => {
                (Table(index as u8), 0)
            }
            _ => {
                let index = ROUTINES.iter().position(|routine| routine.0 == name)?;
                (Routine(index as u8), ROUTINES[index].2.len())
            }
        })
    }

    /// Whether it takes two numbers, and has one way for fixnums and another for flonums.
    pub(crate) fn is_numeric(self) -> bool {
        matches!(self, Prim::Arithmetic(_) | Prim::Division(_) | Prim::Compare(_))
    }

    /// What an operand is checked to be.
    pub(crate) fn demands(self, operand: usize) -> Sort {
        use Prim::*;
        match (self, operand) {
            (Expect(sort), _) => sort,
            (Arithmetic(_) | Compare(_) | Inexact, _) => Sort::Number,
            (Division(_), _) => Sort::Integer,
            (CodeChar | Allocate(_), _) => Sort::Fixnum,
            (Truncate | Float(_), _) => Sort::Flonum,
            (CharCode, _) => Sort::Char,
            (Get(_) | Put(_), 0) => Sort::Pair,
            (Length(sequence) | Element(sequence) | SetElement(sequence), 0) => sequence.sort(),
            (Element(_) | SetElement(_), 1) => Sort::Fixnum,
            (SetElement(sequence), 2) => sequence.element(),
            (Field(record, _) | SetField(record, _), 0) => Sort::Record(record),
            (Apply, 0) => Sort::Procedure,
            (Routine(index), _) => ROUTINES[index as usize].2[operand],
            _ => Sort::Anything,
        }
    }

    /// The kinds of its result, where the operands have no say in them.
    pub(crate) fn gives(self) -> Kinds {
        use Prim::*;
        match self {
            Eq | Eqv | Compare(_) => Kinds::BOOLEAN,
            Truncate | CharCode | Length(_) | Line | Who => Kinds::FIXNUM,
            Inexact | Float(_) => Kinds::FLONUM,
            CodeChar => Kinds::CHAR,
            Expect(_) | Put(_) | Link | SetElement(_) | Initialize | SetField(..) => Kinds::VOID,
            Cons | StandIn => Kinds::PAIR,
            Vector => Kinds::VECTOR,
            Allocate(sequence) => sequence.sort().kinds(),
            Element(Sequence::String) => Kinds::CHAR,
            Element(Sequence::Bytes) => Kinds::FIXNUM,
            Construct(record) => Sort::Record(record).kinds(),
            RecordName | Names | Table(_) => Kinds::SYMBOL,
            Routine(index) => ROUTINES[index as usize].3,
            Is(_)
            | Defined
            | Arithmetic(_)
            | Division(_)
            | Get(_)
            | Element(Sequence::Vector)
            | Field(..)
            | Apply
            | Escape
            | MayCycle => Kinds::NONE,
        }
    }
}
