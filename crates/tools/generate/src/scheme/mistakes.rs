//! Effects with one static error each.

use std::ops::RangeInclusive;

use super::features::*;
use super::page::Page;
use crate::skeleton::Mistake;

fn during(weeks: RangeInclusive<u32>, page: &Page, text: &str) -> Option<String> {
    weeks.contains(&page.week).then(|| page.indented(text))
}

/// From rows of the weeks in which a form is wrong, a phrase for it, and the form.
macro_rules! mistakes {
    ($($weeks:expr, $what:literal, $text:literal;)*) => {
        pub(super) const MISTAKES: &[Mistake<Page>] =
            &[$(Mistake(ALWAYS, $what, |page| during($weeks, page, $text))),*];
    };
}

mistakes! {
    1..=5, "a name that is no register", "(set! rsp 1)";
    1..=5, "a constant beyond 64 bits", "(set! rax 9223372036854775808)";
    1..=5, "an operator that does not exist", "(set! rax (/ rax 2))";
    1..=5, "a `set!` with no value", "(set! rax)";
    1..=4, "a first operand that is not the destination", "(set! rax (+ rbx rax))";
    1..=4, "an operand beyond 32 bits", "(set! rax (+ rax 2147483648))";
    2..=4, "a move between frame variables", "(set! fv0 fv1)";
    2..=4, "a product in a frame variable", "(set! fv0 (* fv0 rax))";
    2..=5, "a shift by more than 63", "(set! rax (sra rax 64))";
    2..=5, "a label that is not bound", "(set! rax unheard$0)";
    3..=10, "an effect as a predicate", "(if (nop) (nop) (nop))";
    3..=10, "an `if` with one arm", "(if (true) (nop))";
    6..=9, "a variable that is not bound", "(if (< unheard.0 1) (nop) (nop))";
    6..=9, "a register", "(if (< rax 1) (nop) (nop))";
    6..=9, "a value as an effect", "(+ 1 2)";
    6..=7, "memory before week 8", "(mset! 0 0 0)";
    10..=14, "a constant with no quote", "(set-car! (cons 1 '2) '3)";
    10..=14, "a variable that is not bound", "(set-car! unheard.0 '1)";
    10..=15, "a primitive with too few arguments", "(vector-set! (make-vector '1) '0)";
    10..=15, "a fixnum beyond 61 bits", "(set-car! (cons '1 '2) '1152921504606846976)";
    11..=12, "a `lambda` outside a `letrec`", "(lambda () '1)";
    15..=15, "a symbol as data", "'unheard";
    15..=15, "a primitive as a value", "(cons car 1)";
    15..=BEYOND, "a variable that is not bound", "(cons unheard-of 1)";
    15..=BEYOND, "an assignment to what is not bound", "(set! unheard-of 1)";
    15..=BEYOND, "a parameter that is repeated", "(lambda (twin twin) 1)";
    15..=BEYOND, "a binding with no value", "(let ([lonely]) 1)";
    15..=BEYOND, "an empty body", "(lambda ())";
    15..=BEYOND, "an `if` with four parts", "(if 1 2 3 4)";
}
