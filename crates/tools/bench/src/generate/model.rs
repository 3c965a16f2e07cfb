//! A program in no particular language.
//!
//! Every function takes the array `data`, a count `n` and a value `x`, and gives back `x`. Its
//! locals are the integers `y`, `z`, `k` and `sum` and the real `d`, which start as zero. The
//! arrays `table` and `grid` are global. The program reads `x`, calls its last function, and
//! prints the result.

use std::ops;

pub(super) type Block = Vec<Statement>;

pub(super) enum Statement {
    Assign(&'static str, Expression),
    Store(Element, Expression),
    /// Passes `x` through the function of that number, with a new `n`.
    Call(usize, Expression),
    If(Expression, Block, Block),
    /// The upper bound is left out.
    For(&'static str, Expression, Expression, Block),
    While(Expression, Block),
}

pub(super) enum Expression {
    Integer(u32),
    /// Exact in 32 bits, since that is the width of C--'s literals.
    Real(f32),
    Variable(&'static str),
    Load(Element),
    ToReal(Box<Expression>),
    Binary(Operator, Box<[Expression; 2]>),
}

/// An array, and one index or two.
pub(super) struct Element(pub &'static str, pub Vec<Expression>);

#[derive(Clone, Copy)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Quotient,
    Remainder,
    DivideReals,
    Less,
    Equal,
    Unequal,
    And,
    Or,
}

impl Operator {
    pub(super) const COUNT: usize = Operator::Or as usize + 1;

    pub(super) fn of(
        self,
        left: impl Into<Expression>,
        right: impl Into<Expression>,
    ) -> Expression {
        Expression::Binary(self, Box::new([left.into(), right.into()]))
    }

    pub(super) fn precedence(self) -> u8 {
        use Operator::*;
        match self {
            And | Or => 0,
            Less | Equal | Unequal => 1,
            Add | Subtract => 2,
            Multiply | Quotient | Remainder | DivideReals => 3,
        }
    }
}

impl From<u32> for Expression {
    fn from(value: u32) -> Expression {
        Expression::Integer(value)
    }
}

impl From<Element> for Expression {
    fn from(element: Element) -> Expression {
        Expression::Load(element)
    }
}

macro_rules! overload {
    ($($name:ident $method:ident $operator:ident),*) => {$(
        impl<Right: Into<Expression>> ops::$name<Right> for Expression {
            type Output = Expression;

            fn $method(self, right: Right) -> Expression {
                Operator::$operator.of(self, right)
            }
        }
    )*};
}

overload!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Quotient, Rem rem Remainder);
