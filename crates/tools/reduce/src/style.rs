//! The little that the reducer knows of each language. It only guides the guesses: the front end
//! says which of them are programs.

use lectern_driver::Language;

pub(crate) struct Style {
    /// The simplest expressions and statements, the likeliest first.
    pub simple: &'static [&'static str],
    /// Whether a call is `(f a b)` rather than `f(a, b)`.
    pub is_prefix: bool,
    pub indent: usize,
}

impl Style {
    pub(crate) fn of(language: &Language) -> Style {
        let infix = |simple| Style { simple, is_prefix: false, indent: 4 };
        match language.name.split('-').next() {
            Some("scheme") => Style {
                simple: &[
                    "0", "'0", "1", "'1", "'()", "(true)", "(false)", "(nop)", "#f", "'#f", "()",
                ],
                is_prefix: true,
                indent: 2,
            },
            Some("cool") => infix(&["0", "1", "true", "false", "\"\"", "self"]),
            Some("ada" | "adacs") => infix(&["null;", "0", "1", "True", "False", "1.0", "\"\""]),
            _ => infix(&["0", "1", "true", "false", "\"\"", "{}"]),
        }
    }

    pub(crate) fn is_simple(&self, text: &[u8]) -> bool {
        self.simple.iter().any(|simple| simple.as_bytes().eq_ignore_ascii_case(text))
    }
}
