//! The text of an expression, with what it takes to put parentheses only where they help.

use std::fmt;

/// C's precedence, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Choice,
    Or,
    And,
    Compare,
    Sum,
    Product,
    Prefix,
    Postfix,
}

#[derive(Clone)]
pub(crate) struct Expr {
    pub text: String,
    pub level: Level,
    /// Integers are signed, but arithmetic that may wrap is done in the unsigned type.
    pub is_unsigned: bool,
}

impl Expr {
    pub(crate) fn new(text: String, level: Level) -> Expr {
        Expr { text, level, is_unsigned: false }
    }

    pub(crate) fn word(text: impl Into<String>) -> Expr {
        let text = text.into();
        let level = if text.starts_with('-') { Level::Prefix } else { Level::Postfix };
        Expr::new(text, level)
    }

    pub(crate) fn call(function: &str, args: impl IntoIterator<Item = impl fmt::Display>) -> Expr {
        let args: Vec<String> = args.into_iter().map(|arg| arg.to_string()).collect();
        Expr::new(format!("{function}({})", args.join(", ")), Level::Postfix)
    }

    pub(crate) fn unsigned(self) -> Expr {
        Expr { is_unsigned: true, ..self }
    }

    /// The text for where nothing looser than `level` may stand.
    pub(crate) fn at(&self, level: Level) -> String {
        if self.level >= level { self.text.clone() } else { format!("({})", self.text) }
    }

    pub(crate) fn prefixed(&self, operator: &str) -> Expr {
        let would_merge = operator == "-" && self.text.starts_with('-');
        let operand = self.at(if would_merge { Level::Postfix } else { Level::Prefix });
        Expr::new(format!("{operator}{operand}"), Level::Prefix)
    }

    pub(crate) fn cast(&self, to: &str) -> Expr {
        self.prefixed(&format!("({to})"))
    }

    pub(crate) fn suffixed(&self, suffix: &str) -> Expr {
        Expr::new(self.at(Level::Postfix) + suffix, Level::Postfix)
    }

    /// Mixtures that readers get wrong, and compilers warn of, have parentheses too.
    pub(crate) fn binary(&self, operator: &str, right: &Expr) -> Expr {
        use Level::*;
        let (level, left_level, right_level) = match operator {
            "*" | "/" | "%" => (Product, Product, Prefix),
            "+" | "-" => (Sum, Sum, Product),
            "&" | "|" | "^" | "<<" | ">>" => (Choice, Prefix, Prefix),
            "&&" => (And, And, And),
            "||" => {
                let unless_or = |side: &Expr| if side.level == Or { Or } else { Compare };
                (Or, unless_or(self), unless_or(right))
            }
            _ => (Compare, if self.text.starts_with('!') { Postfix } else { Sum }, Sum),
        };
        let text = format!("{} {operator} {}", self.at(left_level), right.at(right_level));
        Expr::new(text, level)
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

/// A condition, spelled both ways.
pub(crate) struct Test {
    pub holds: Expr,
    pub fails: Expr,
}

impl Test {
    pub(crate) fn of(holds: Expr) -> Test {
        Test { fails: holds.prefixed("!"), holds }
    }

    pub(crate) fn negated(self) -> Test {
        Test { holds: self.fails, fails: self.holds }
    }

    pub(crate) fn and(self, other: Test) -> Test {
        let holds = self.holds.binary("&&", &other.holds);
        Test { holds, fails: self.fails.binary("||", &other.fails) }
    }

    pub(crate) fn or(self, other: Test) -> Test {
        self.negated().and(other.negated()).negated()
    }
}
