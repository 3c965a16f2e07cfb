//! The features of Scheme. Each of the first fifteen is what one step of the course adds, and
//! counts only with all those before it.

use crate::skeleton::{Context, features};
use crate::{FeatureSet, Features};

features! {
    LABELS "labels" "Week 2: blocks, jumps, frame variables and bit operators";
    CONDITIONS "conditions" "Week 3: locate, if and predicates";
    LOCALS "locals" "Week 4: locals and live locations";
    OPERANDS "operands" "Week 5: any operands";
    PARAMETERS "parameters" "Week 6: parameters, nested operands and tail calls";
    CALLS "calls" "Week 7: other calls";
    MEMORY "memory" "Week 8: alloc, mref and mset!";
    LET "let" "Week 9: let";
    DATA "data" "Week 10: pairs, vectors and their primitives";
    EXPRESSIONS "expressions" "Week 11: any expression in any context";
    CLOSURES "closures" "Week 12: closures";
    LAMBDA "lambda" "Week 13: lambda anywhere";
    ASSIGNMENT "assignment" "Week 14: set! and quoted data";
    SUGAR "sugar" "Week 15: plain names and constants, and, or, not";
    EVERYDAY "everyday" "Beyond the course: define, cond, do, output and the list procedures";
    TEXT "text" "With everyday: strings, characters and symbols";
    FLONUMS "flonums" "With everyday: inexact numbers";
    CONTROL "control" "With everyday: call/cc, values, apply and rest parameters";
    RECORDS "records" "With everyday: define-record-type";
    INPUT "input" "With everyday: read";
    ORDER "order" "With everyday: side effects in operands, whose order Scheme leaves open";
    DIALECT "dialect" "What Chez Scheme does otherwise: printed procedures, changed constants";
    ERRORS "errors" "From week 10: a run-time error in some programs";
}

pub(super) const ALWAYS: Features = Features::NONE;

/// The number of everyday Scheme, as if it were a week.
pub(super) const BEYOND: u32 = 16;

/// The features of a week. They are the lowest bits.
const fn week(number: u32) -> Features {
    Features((1 << (number - 1)) - 1)
}

/// The latest week that the features allow.
pub(super) fn week_of(cx: &Context) -> u32 {
    (1..=BEYOND).rfind(|&number| cx.has(week(number))).unwrap_or(1)
}

macro_rules! weeks {
    ($($number:literal)*) => {
        /// As `--lang` takes them.
        pub(super) const LANGUAGE_NAMES: [&str; BEYOND as usize] =
            [$(concat!("scheme-", $number),)* "scheme"];

        pub(super) const SETS: &[FeatureSet] = &[
            $(FeatureSet::new(
                concat!("week-", $number),
                week($number).and(DIALECT),
                concat!("The course's language of week ", $number),
            ),)*
            FeatureSet::new(
                "portable",
                Features::ALL.without(Features::of(&[RECORDS, ORDER, DIALECT, ERRORS])),
                "What Chez Scheme runs alike: no records, order, dialect or errors",
            ),
        ];
    };
}

weeks!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
