//! The words of C++ that C-- lacks. None is reserved, so they only explain a mistake that has been
//! found anyway.

use lectern_source::{Diagnostic, Span};

const ADVICE: &[(&[&str], &str)] = &[
    (&["short", "signed", "size_t", "unsigned"], "the integer types are `char`, `int` and `long`"),
    (&["extern", "inline", "static"], "leave it out; a variable that must last can be global"),
    (&["constexpr", "enum"], "write a constant as `const int N = 10;`"),
    (&["class", "private", "public"], "use a `struct`, and functions that take it"),
    (&["template", "typedef"], "write the type itself wherever it is needed"),
    (&["goto"], "use `break`, `continue` or `return`"),
    (&["sizeof"], "keep an array's length in a constant or a variable"),
    (&["static_cast"], "write a cast as `(int) x` or `int(x)`"),
    (&["and", "not", "or"], "the logical operators are `&&`, `||` and `!`"),
    (&["delete", "new", "vector"], "use an array, whose size may vary if it is local"),
    (&["cerr", "fixed", "printf", "puts", "setprecision", "setw"], "all output is `cout << x`"),
    (&["getchar", "getline", "ios", "ios_base", "scanf"], "all input is `cin >> x`"),
    (
        &["abs", "max", "memset", "min", "pow", "rand", "sort", "sqrt", "swap", "to_string"],
        "C-- has no library of functions, so define it in the program",
    ),
];

/// What to do without a word, if it is one that C++ has and C-- has not.
pub(crate) fn advice(word: &str) -> Option<&'static str> {
    ADVICE.iter().find(|(words, _)| words.contains(&word)).map(|&(_, advice)| advice)
}

pub(crate) fn refusal(word: &str, span: Span) -> Diagnostic {
    advice(word)
        .into_iter()
        .fold(Diagnostic::error(span, format!("C-- has no `{word}`")), Diagnostic::help)
}
