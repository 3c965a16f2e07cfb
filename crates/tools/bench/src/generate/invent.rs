//! Invents programs in the model.
//!
//! Everything depends on the number that is read and reaches the one that is printed, so nothing
//! can be folded away. `x`, `y`, `z` and the arrays' elements stay in `0..WORD`, `sum` below
//! `MODULUS` and `n` at most 16. So nothing overflows or is negative, and all languages agree.

use fastrand::Rng;

use super::languages::C;
use super::model::Expression::{Real, ToReal, Variable};
use super::model::Operator::{And, DivideReals, Equal, Less, Or, Unequal};
use super::model::Statement::{Assign, Call, For, If, Store, While};
use super::model::{Block, Element, Expression, Statement};
use super::{Shape, Size};

const WORD: u32 = 65536;
const PRIME: u32 = 65521;
const MODULUS: u32 = 1_000_003;
/// Keeps the functions that only call others within what a Java method can hold.
const CALLS_IN_A_DRIVER: usize = 100;
/// The lines of a function, and of a program, that are not statements of its own choosing.
const FUNCTION_OVERHEAD: usize = 8;
const PROGRAM_OVERHEAD: usize = 18;

const X: Expression = Variable("x");
const Y: Expression = Variable("y");
const Z: Expression = Variable("z");
const N: Expression = Variable("n");
const I: Expression = Variable("i");
const J: Expression = Variable("j");
const K: Expression = Variable("k");
const D: Expression = Variable("d");
const SUM: Expression = Variable("sum");

/// The bodies of the functions. Each calls only itself and those before it.
pub(super) fn functions(size: &Size, has_data: bool) -> Vec<Block> {
    let mut inventor = Inventor { rng: Rng::with_seed(1), has_data };
    let mut functions = vec![];
    let mut room = size.lines - PROGRAM_OVERHEAD;
    while room > FUNCTION_OVERHEAD {
        let length = match size.shape {
            Shape::Loops => inventor.rng.usize(12..60),
            Shape::OneFunction => room,
            Shape::Decisions if inventor.rng.u8(..20) == 0 => inventor.rng.usize(150..500),
            Shape::Decisions => inventor.rng.usize(9..16),
        };
        let (body, lines) = inventor.function(size.shape, functions.len(), length.min(room));
        functions.push(body);
        room = room.saturating_sub(lines);
    }
    let workers = functions.len();
    for first in (0..workers).step_by(CALLS_IN_A_DRIVER) {
        let callees = first..workers.min(first + CALLS_IN_A_DRIVER);
        functions.push(callees.map(|callee| Call(callee, N)).collect());
    }
    let mut root = vec![Assign("k", X % 7 + 2)];
    if has_data {
        root.push(count("i", 16, vec![Store(data(I), X * (I + 3) % WORD)]));
    }
    let rounds = (workers..functions.len()).map(|driver| Call(driver, I + 8));
    root.push(count("i", K, rounds.collect()));
    functions.push(root);
    functions
}

struct Inventor {
    rng: Rng,
    /// Whether there are arrays and reals.
    has_data: bool,
}

impl Inventor {
    /// A body, and the lines that the function takes in C.
    fn function(&mut self, shape: Shape, number: usize, length: usize) -> (Block, usize) {
        let mut body = vec![Assign("y", X * self.constant() % WORD), Assign("z", X / 2 + N)];
        let mut lines = FUNCTION_OVERHEAD;
        while lines < length {
            let statements = match shape {
                // Only every fourth function is called, and it calls nothing, so runs stay short.
                Shape::Loops if !number.is_multiple_of(4) && self.rng.u8(..8) == 0 => {
                    vec![Call(self.rng.usize(..=number / 4) * 4, self.trips().into())]
                }
                Shape::Loops | Shape::OneFunction => self.computation(),
                // Any function is called, the caller too, with a count that soon runs out.
                Shape::Decisions if self.rng.u8(..5) == 0 => {
                    let call = Call(self.rng.usize(number.saturating_sub(40)..=number), N / 3);
                    vec![If(And.of(Less.of(1, N), self.condition()), vec![call], vec![])]
                }
                Shape::Decisions => vec![self.decision(if length > 100 { 3 } else { 0 })],
            };
            lines += statements.iter().map(|s| C.statement(s).lines().count()).sum::<usize>();
            body.extend(statements);
        }
        body.push(Assign("x", (SUM + X + Y + Z) % WORD));
        (body, lines)
    }

    /// Loops and arithmetic.
    fn computation(&mut self) -> Block {
        if self.has_data && self.rng.bool() {
            return self.computation_on_data();
        }
        match self.rng.u8(..8) {
            0 => vec![self.update(), self.update()],
            1 => vec![self.accumulate(), Assign("y", SUM % WORD)],
            2 => {
                let either = Or.of(self.condition(), self.condition());
                let rest = If(either, vec![self.update()], vec![self.accumulate()]);
                vec![If(self.condition(), vec![self.update()], vec![rest])]
            }
            3 => {
                let goes_on = And.of(Less.of(self.constant(), Y), self.condition());
                let digit = Assign("sum", (SUM + Y % 10) % MODULUS);
                vec![While(goes_on, vec![digit, Assign("y", Y / self.trips())]), self.update()]
            }
            4 => {
                let step = Assign("z", (Z * self.constant() + I * X) % PRIME);
                vec![count("i", self.trips(), vec![step, self.accumulate()])]
            }
            5 => {
                let step = Assign("y", (Y + I * self.constant()) % WORD);
                let test = And.of(Less.of(I * self.constant(), X), self.condition());
                vec![count("i", N, vec![If(test, vec![self.update()], vec![step])])]
            }
            6 => {
                let step = Assign("x", (self.value() + I * J) % PRIME);
                vec![count("i", self.trips(), vec![count("j", I + 1, vec![step])])]
            }
            _ => vec![self.update()],
        }
    }

    fn computation_on_data(&mut self) -> Block {
        match self.rng.u8(..6) {
            0 => vec![Store(table(self.value()), self.value() % WORD), self.accumulate()],
            1 => {
                let new = (load(data(I)) * self.constant() + table(I + X)) % PRIME;
                let add = Assign("sum", (SUM + data(I)) % MODULUS);
                vec![count("i", self.trips(), vec![Store(data(I), new), add])]
            }
            2 => {
                let is_greater = And.of(Less.of(X, data(I)), self.condition());
                let keep = vec![Assign("x", load(data(I)))];
                vec![count("i", N, vec![If(is_greater, keep, vec![self.update()])])]
            }
            3 => {
                let new = load(grid(J, I)) + load(data(J)) * self.constant() + self.value();
                let row = count("j", self.trips(), vec![Store(grid(I, J), new % WORD)]);
                vec![count("i", self.trips(), vec![row])]
            }
            4 => {
                let ratio = DivideReals.of(real(self.value()), real(Y + self.constant()));
                let is_large = Less.of(Real(self.constant() as f32), D);
                let bump = vec![Assign("x", (X + 1) % WORD)];
                vec![Assign("d", D * Real(0.375) + ratio), If(is_large, bump, vec![])]
            }
            _ => {
                let is_before = And.of(Less.of(0, K), Less.of(Z + self.constant(), data(K - 1)));
                let shift = vec![Store(data(K), load(data(K - 1))), Assign("k", K - 1)];
                let take = [Assign("z", load(data(I))), Assign("k", I)];
                let insert = [While(is_before, shift), Store(data(K), Z)];
                vec![For("i", 1.into(), N, take.into_iter().chain(insert).collect())]
            }
        }
    }

    /// Nested tests and tables of cases, as in a parser or a rule book.
    fn decision(&mut self, depth: u8) -> Statement {
        match self.rng.u8(if depth == 0 { 0..4 } else { 3..9 }) {
            0 => self.accumulate(),
            1 if self.has_data => Store(table(Z + self.constant()), self.value() % WORD),
            1 | 2 => self.update(),
            3 => If(self.condition(), vec![self.update()], vec![]),
            4 | 5 => If(self.condition(), self.decisions(depth - 1), self.decisions(depth - 1)),
            6 => If(Or.of(self.condition(), self.condition()), self.decisions(depth - 1), vec![]),
            7 => {
                let cases = self.trips();
                (0..cases).rev().fold(self.accumulate(), |rest, case| {
                    If(Equal.of(X % (cases + 1), case), self.decisions(0), vec![rest])
                })
            }
            _ => count("i", N, self.decisions(0)),
        }
    }

    fn decisions(&mut self, depth: u8) -> Block {
        (0..self.rng.u8(1..4)).map(|_| self.decision(depth)).collect()
    }

    /// The old value takes part, so that no earlier statement is dead.
    fn update(&mut self) -> Statement {
        let name = ["x", "y", "z"][self.rng.usize(..3)];
        let modulus = [WORD, PRIME, 8191][self.rng.usize(..3)];
        Assign(name, (Variable(name) + self.value()) % modulus)
    }

    fn accumulate(&mut self) -> Statement {
        Assign("sum", (SUM * self.constant() + self.value()) % MODULUS)
    }

    fn condition(&mut self) -> Expression {
        match self.rng.u8(..5) {
            0 => Less.of(Y, X),
            1 => Unequal.of(Y % self.trips(), 1),
            2 => Equal.of(Z % 2, 0),
            3 => Less.of(X + self.constant(), Z * self.trips()),
            _ => Less.of(self.value(), self.value()),
        }
    }

    /// Less than 2²⁷.
    fn value(&mut self) -> Expression {
        match self.rng.u8(..if self.has_data { 8 } else { 5 }) {
            0 => X * self.constant() + Y,
            1 => Y * self.constant() + N,
            2 => X / self.constant() + Z,
            3 => Z * 8 + Y / 4,
            4 => (X + Z) * self.trips(),
            5 => load(table(X + self.constant())),
            6 => load(data(Y % 16)),
            _ => load(grid(Y % 16, N % 16)) + self.constant(),
        }
    }

    fn constant(&mut self) -> u32 {
        self.rng.u32(3..1000)
    }

    fn trips(&mut self) -> u32 {
        self.rng.u32(3..=16)
    }
}

fn count(variable: &'static str, limit: impl Into<Expression>, body: Block) -> Statement {
    For(variable, 0.into(), limit.into(), body)
}

fn data(index: Expression) -> Element {
    Element("data", vec![index])
}

fn table(key: Expression) -> Element {
    Element("table", vec![key % 256])
}

fn grid(row: Expression, column: Expression) -> Element {
    Element("grid", vec![row, column])
}

fn load(element: Element) -> Expression {
    element.into()
}

fn real(integer: Expression) -> Expression {
    ToReal(Box::new(integer))
}
