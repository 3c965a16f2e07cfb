//! The fifteen languages, each as its difference from the one before.

macro_rules! features {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(crate) enum Feature { $($(#[$doc])* $name),* }
    };
}

features! {
    /// Registers are variables, and a call is a jump.
    Registers,
    /// Each statement is one x86-64 instruction.
    MachineLimits,
    /// Integers are bare 64-bit words.
    Words,
    /// `+ - *`, `begin` and the rest that no week is without.
    Basics,
    Assignment,
    /// A program is a `letrec` of labelled procedures.
    Procedures,
    Labels,
    FrameVariables,
    /// `logand logor sra`.
    BitOperators,
    /// `if`, comparisons and nested `begin`.
    Conditions,
    /// A form is a value, a predicate or an effect, and may stand only where one is wanted.
    Contexts,
    /// `(true) (false) (nop)`.
    ContextConstants,
    Locate,
    Locals,
    /// A jump lists the live locations.
    LiveLists,
    /// Procedures have parameters, and operands nest.
    Parameters,
    NonTailCalls,
    /// `alloc mref mset!`.
    Memory,
    /// `let`, with suffixes that are unique in the whole program.
    Let,
    /// Scheme's data, its primitives and `quote`.
    Data,
    NestedLetrec,
    /// A `lambda` sees the variables around it; `procedure?`.
    Closures,
    /// `lambda` anywhere.
    Lambda,
    /// Any right-hand side in `letrec`, and quoted pairs and vectors.
    ComplexForms,
    /// Any name, bare constants, `and or not`, one-armed `if` and implicit `begin`.
    Sugar,
}

use Feature::*;

/// What each week adds, and what it drops.
const CHANGES: [(&[Feature], &[Feature]); 15] = [
    (&[Basics, Registers, MachineLimits, Words, Assignment, Contexts], &[]),
    (&[Procedures, Labels, FrameVariables, BitOperators], &[]),
    (&[Conditions, ContextConstants, Locate], &[]),
    (&[Locals, LiveLists], &[Locate]),
    (&[], &[MachineLimits]),
    (&[Parameters], &[Registers, FrameVariables, LiveLists]),
    (&[NonTailCalls], &[]),
    (&[Memory], &[]),
    (&[Let], &[Locals, Assignment]),
    (&[Data], &[Words, BitOperators, Memory]),
    (&[NestedLetrec], &[Procedures, Contexts, ContextConstants]),
    (&[Closures], &[Labels]),
    (&[Lambda], &[]),
    (&[Assignment, ComplexForms], &[]),
    (&[Sugar], &[]),
];

/// One week's language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Week {
    number: u8,
    features: u32,
}

impl Week {
    /// None unless the number is from 1 to 15.
    pub fn numbered(number: u8) -> Option<Week> {
        (1..=CHANGES.len()).contains(&number.into()).then(|| Week::new(number))
    }

    pub(crate) fn new(number: u8) -> Week {
        let set = |features: &[Feature]| features.iter().map(|&f| 1 << f as u32).sum::<u32>();
        let changes = CHANGES[..number as usize].iter();
        Week { number, features: changes.fold(0, |had, (new, old)| had & !set(old) | set(new)) }
    }

    pub(crate) fn number(self) -> u8 {
        self.number
    }

    pub(crate) fn has(self, feature: Feature) -> bool {
        self.features & 1 << feature as u32 != 0
    }

    /// The week nearest to this one that has a feature.
    pub(super) fn nearest_with(self, feature: Feature) -> u8 {
        let having = (1..=15).filter(|&number| Week::new(number).has(feature));
        having.min_by_key(|number| number.abs_diff(self.number)).expect("some week has it")
    }
}

/// What a form is, which decides where it may stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    /// It takes on the class of its last part.
    Control,
    Value,
    Predicate,
    Effect,
    Call,
}

/// The feature that brings a keyword, its class, and how many operands it has if it is a primitive.
pub(super) fn keyword(word: &str) -> Option<(Feature, Class, Option<usize>)> {
    use Class::*;
    Some(match word {
        "begin" => (Basics, Control, None),
        "if" => (Conditions, Control, None),
        "let" => (Let, Control, None),
        "letrec" => (NestedLetrec, Control, None),
        "and" | "or" => (Sugar, Control, None),
        "lambda" => (Lambda, Value, None),
        "quote" => (Data, Value, None),
        "set!" => (Assignment, Effect, None),
        "+" | "-" | "*" => (Basics, Value, Some(2)),
        "logand" | "logor" | "sra" => (BitOperators, Value, Some(2)),
        "<" | "<=" | "=" | ">=" | ">" => (Conditions, Predicate, Some(2)),
        "true" | "false" => (ContextConstants, Predicate, Some(0)),
        "nop" => (ContextConstants, Effect, Some(0)),
        "alloc" => (Memory, Value, Some(1)),
        "mref" => (Memory, Value, Some(2)),
        "mset!" => (Memory, Effect, Some(3)),
        "void" => (Data, Value, Some(0)),
        "car" | "cdr" | "make-vector" | "vector-length" => (Data, Value, Some(1)),
        "cons" | "vector-ref" => (Data, Value, Some(2)),
        "boolean?" | "fixnum?" | "null?" | "pair?" | "vector?" => (Data, Predicate, Some(1)),
        "eq?" => (Data, Predicate, Some(2)),
        "set-car!" | "set-cdr!" => (Data, Effect, Some(2)),
        "vector-set!" => (Data, Effect, Some(3)),
        "procedure?" => (Closures, Predicate, Some(1)),
        "not" => (Sugar, Predicate, Some(1)),
        _ => return None,
    })
}
