//! What the checker can find wrong, as values that a course can put into its own words.

use lectern_source::{Diagnostic, SourceFile, Span, plural};
use rustc_hash::FxHashSet;

use crate::ast::{Operator, Type};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckError {
    pub problem: Problem,
    /// One token: the anchor of an expression, a declared name or `return`.
    pub span: Span,
    /// The declaration that it conflicts with.
    pub declared: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("the function `{0}` is already defined")]
    RepeatedFunction(String),
    #[error("there is already a parameter called `{0}`")]
    RepeatedParameter(String),
    #[error("`{0}` is already declared in this scope")]
    RepeatedVariable(String),
    #[error("the program has no `main` function")]
    NoMain,
    #[error("`main` cannot have parameters")]
    MainHasParameters,
    #[error("`main` must return `int`")]
    MainResult,

    #[error("`{name}` is not declared")]
    UndeclaredVariable { name: String, suggestion: Option<String>, is_function: bool },
    #[error("there is no function called `{name}`")]
    UndeclaredFunction { name: String, suggestion: Option<String> },
    #[error("integer constant out of range")]
    IntegerOutOfRange,

    #[error("expected `{expected}`, found `{found}`")]
    Mismatch { expected: Type, found: Type },
    #[error("`{op}` takes `int` operands, not `{found}`")]
    BadOperand { op: Operator, found: Type },
    #[error("`!` takes a `bool` operand, not `{0}`")]
    BadNegation(Type),
    #[error("`==` cannot compare `{0}` with `{1}`")]
    Incomparable(Type, Type),
    #[error("`{name}` takes {}, but is given {given}", plural(*.expected, "argument"))]
    ArgumentCount { name: String, expected: usize, given: usize },
    #[error("cannot print a void value")]
    PrintsVoid,

    #[error("a `void` function cannot return a value")]
    UnexpectedResult,
    /// It has no `return`, or returns what is `void`.
    #[error("`{name}` must end by returning a value of type `{expected}`")]
    MissingResult { name: String, expected: Type },
}

/// The errors in lectern's own words. An undeclared name counts once on each line.
pub(crate) fn diagnose(
    errors: Vec<CheckError>,
    file: &SourceFile,
) -> impl Iterator<Item = Diagnostic> {
    let mut seen = FxHashSet::default();
    let is_new = move |error: &CheckError| match error.problem {
        Problem::UndeclaredVariable { .. } | Problem::UndeclaredFunction { .. } => {
            seen.insert((file.slice(error.span), file.locate(error.span).line))
        }
        _ => true,
    };
    errors.into_iter().filter(is_new).map(Diagnostic::from)
}

impl From<CheckError> for Diagnostic {
    fn from(CheckError { problem, span, declared }: CheckError) -> Diagnostic {
        use Problem::*;
        let mut error = Diagnostic::error(span, problem.to_string());
        error.related.extend(declared.map(|span| (span, "declared here".to_owned())));
        match problem {
            UndeclaredVariable { name, is_function: true, .. } => {
                error.help(format!("it is a function; call it with `{name}(...)`"))
            }
            UndeclaredVariable { suggestion, .. } | UndeclaredFunction { suggestion, .. } => {
                error.suggest(suggestion.as_deref())
            }
            RepeatedFunction(_) if declared.is_none() => error.help("it is built in"),
            NoMain => error.help("a program starts at `def main(): int { ... }`"),
            IntegerOutOfRange => error.help("an `int` lies from -2147483648 to 2147483647"),
            BadOperand { op: Operator::Add, found: Type::Str } => {
                error.help("strings cannot be joined; print them one after the other")
            }
            BadNegation(Type::Int | Type::Str) => {
                error.help("`!` binds most tightly; to negate a comparison, write `!(a == b)`")
            }
            _ => error,
        }
    }
}
