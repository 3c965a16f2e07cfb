//! What the checker can find wrong, and the words for it.

use lectern_source::{Diagnostic, Span, plural};

use crate::foreign;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CheckError {
    pub problem: Problem,
    pub span: Span,
    /// The declaration or label that it conflicts with.
    pub earlier: Option<Span>,
}

/// Names and types are spelt as in the source.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Problem {
    #[error("`{name}` is not declared")]
    Undeclared { name: String, suggestion: Option<String> },
    #[error("`{0}` is used before it is declared")]
    DeclaredLater(String),
    #[error("`{name}` is not a type")]
    UnknownType { name: String, suggestion: Option<String> },
    #[error("`{0}` is already declared in this scope")]
    Redeclared(String),
    #[error("`{0}` was declared before with other parameters or another result")]
    Overloaded(String),
    #[error("`{0}` is called but has no body")]
    NeverDefined(String),
    #[error("the program has no `main` function")]
    NoMain,
    #[error("`main` must be `int main()` or `int main(string argv[])`")]
    BadMain,
    #[error("a statement must stand inside a function")]
    OutsideFunction,

    #[error("`{0}` cannot have the type `void`")]
    VoidVariable(String),
    #[error("`{0}` is {1}, so it needs an initialiser")]
    NeedsInitialiser(String, &'static str),
    #[error("`auto` cannot tell a type here")]
    CannotDeduce,
    #[error("`{0}` is used before it is initialised")]
    UsedInOwnInitialiser(String),
    #[error("`{0}` is called before a `return` has given its result type")]
    ResultNotDeduced(String),
    #[error("a reference can only be a parameter or a local variable")]
    StoredReference,
    #[error("an array cannot hold references")]
    ArrayOfReferences,
    #[error("a struct holds only fields, with no `const` and no initialiser")]
    BadField,
    #[error("this array needs a size")]
    MissingSize,
    #[error("an array's size cannot be negative")]
    NegativeSize,
    #[error("{0} must be a constant")]
    NotConstant(&'static str),
    #[error("`{0}` is larger than the limit of 1 GiB")]
    TooLarge(String),
    #[error("with `{0}`, the globals are larger than the limit of 1.5 GiB")]
    GlobalsTooLarge(String),
    #[error("too many initialisers for `{0}`")]
    TooManyInitialisers(String),
    #[error("an array's initialiser must be a list in braces")]
    ArrayNeedsList,
    #[error("an array with rows of variable length can only be initialised with zeros")]
    VariableRows,
    #[error("a list in braces cannot stand here")]
    MisplacedList,

    #[error("expected `{expected}`, found `{found}`")]
    Mismatch { expected: String, found: String },
    #[error("{what} must be {expected}, not `{found}`")]
    WrongKind { what: &'static str, expected: &'static str, found: String },
    #[error("`{op}` does not apply to `{operand}`")]
    BadOperand { op: String, operand: String },
    #[error("`{op}` does not apply to `{left}` and `{right}`")]
    BadOperands { op: String, left: String, right: String },
    #[error("an array cannot be {0}")]
    WholeArray(&'static str),
    #[error("`{ty}` cannot be {action}")]
    Unsupported { ty: String, action: &'static str },
    #[error("only a variable, an element or a field can be {0}")]
    NotAPlace(&'static str),
    #[error("this is `const`, so it cannot be {0}")]
    Constant(&'static str),
    #[error("`{ty}` has no field `{name}`")]
    NoSuchField { ty: String, name: String, suggestion: Option<String> },
    #[error("`{0}` is a function, so it can only be called")]
    FunctionAsValue(String),
    #[error("`{0}` is a type, not a value")]
    TypeAsValue(String),
    #[error("`{name}` takes {}, but is given {given}", plural(*.expected, "argument"))]
    ArgumentCount { name: String, expected: usize, given: usize },

    #[error("a `void` function cannot return a value")]
    ReturnsFromVoid,
    #[error("this `return` needs a value of type `{0}`")]
    ReturnNeedsValue(String),
    #[error("`break` is outside any loop or `switch`")]
    StrayBreak,
    #[error("`continue` is outside any loop")]
    StrayContinue,
    #[error("this label is outside any `switch`")]
    StrayLabel,
    #[error("this `switch` already has {0}")]
    RepeatedLabel(String),
    #[error("a jump to this label would skip the initialisation of `{0}`")]
    SkipsInitialiser(String),

    /// A warning.
    #[error("`{0}` can reach its end without a `return`, and then returns zero")]
    MayNotReturn(String),
    /// A warning.
    #[error("this number is too large for `float`, so it is infinite")]
    InfiniteLiteral,
}

impl From<CheckError> for Diagnostic {
    fn from(CheckError { problem, span, earlier }: CheckError) -> Diagnostic {
        use Problem::*;
        let mut diagnostic = match problem {
            MayNotReturn(_) | InfiniteLiteral => Diagnostic::warning(span, problem.to_string()),
            _ => Diagnostic::error(span, problem.to_string()),
        };
        if let Some(earlier) = earlier {
            let label =
                if let RepeatedLabel(_) = problem { "the first one" } else { "declared here" };
            diagnostic = diagnostic.related(earlier, label);
        }
        match &problem {
            Undeclared { name, suggestion: None } | UnknownType { name, suggestion: None }
                if let Some(advice) = foreign::advice(name) =>
            {
                diagnostic.help(advice)
            }
            Undeclared { suggestion, .. }
            | UnknownType { suggestion, .. }
            | NoSuchField { suggestion, .. } => diagnostic.suggest(suggestion.as_deref()),
            DeclaredLater(_) => diagnostic.help("move it up, or put a prototype before this use"),
            Overloaded(_) => diagnostic.help("C-- has no overloading; give it another name"),
            NoMain => diagnostic.help("a program starts at `int main() { ... }`"),
            FunctionAsValue(name) => diagnostic.help(format!("write `{name}(...)`")),
            SkipsInitialiser(_) => diagnostic.help("put the declaration in a block of its own"),
            WholeArray("copied") => diagnostic.help("refer to it with `auto&`"),
            BadOperands { op, left, right }
                if op.starts_with('+') && (&**left, &**right) == ("string", "int") =>
            {
                diagnostic.help("to add one character, write `char(...)`")
            }
            _ => diagnostic,
        }
    }
}
