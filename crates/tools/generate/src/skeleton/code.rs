//! Infix expressions with no more parentheses than they need, so that they test a parser's
//! precedence and grouping.

use std::fmt;

#[derive(Clone, Debug)]
pub(crate) struct Code {
    pub(crate) text: String,
    /// How tightly its outermost operator binds. Each language numbers its own levels.
    level: u8,
}

impl Code {
    pub(crate) fn new(level: u8, text: impl Into<String>) -> Self {
        Code { text: text.into(), level }
    }

    /// What never needs parentheses.
    pub(crate) fn atom(text: impl Into<String>) -> Self {
        Code::new(u8::MAX, text)
    }

    /// The text for a place that needs at least this level.
    pub(crate) fn at(&self, level: u8) -> String {
        if self.level < level { format!("({})", self.text) } else { self.text.clone() }
    }

    /// With an operator that groups to the left.
    pub(crate) fn infix(&self, operator: &str, level: u8, right: &Code) -> Code {
        Code::new(level, format!("{} {operator} {}", self.at(level), right.at(level + 1)))
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
