//! What one x86-64 instruction can do, which limits the statements of weeks 1 to 4.

use super::{Location, REGISTERS, Verifier, location};
use crate::read::{Datum, Form};

/// A statement of week 1, which is one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statement {
    pub operation: Operation,
    /// The name of a register.
    pub destination: &'static str,
    pub source: Operand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Move,
    Add,
    Subtract,
    Multiply,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(&'static str),
    Integer(i64),
}

/// The program must be valid.
pub(crate) fn week_one_statements(program: &Form) -> Vec<Statement> {
    let register = |form: &Form| REGISTERS.into_iter().find(|&name| name == form.word());
    let statement = |form: &Form| {
        let [_, target, value] = form.items() else { return None };
        let (operation, source) = match value.items() {
            [operator, _, right] if operator.word() == "+" => (Operation::Add, right),
            [operator, _, right] if operator.word() == "-" => (Operation::Subtract, right),
            [_, _, right] => (Operation::Multiply, right),
            _ => (Operation::Move, value),
        };
        let source = match source.datum {
            Datum::Integer(value) => Operand::Integer(value),
            _ => Operand::Register(register(source)?),
        };
        Some(Statement { operation, destination: register(target)?, source })
    };
    program.items()[1..].iter().map(|form| statement(form).expect("it was verified")).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode<'a> {
    /// A register, or a variable that will get one.
    Register(&'a str),
    Memory(&'a str),
    Immediate,
    /// A label, or an integer beyond 32 bits.
    Wide,
}

impl<'a> Verifier<'a> {
    fn mode(&self, form: &'a Form<'a>) -> Mode<'a> {
        let binding = form.symbol().and_then(|symbol| self.scopes.lookup(symbol.name));
        let word = binding.map_or(form, |binding| binding.meaning).word();
        match (form.datum, location(word)) {
            (Datum::Integer(value), _) if i32::try_from(value).is_ok() => Mode::Immediate,
            (Datum::Integer(_), _) => Mode::Wide,
            (_, Some(Location::Frame(_))) => Mode::Memory(word),
            _ if binding.is_some_and(|binding| binding.is_label) => Mode::Wide,
            _ => Mode::Register(word),
        }
    }

    pub(super) fn assignment_limits(&mut self, target: &'a Form<'a>, value: &'a Form<'a>) {
        let is_in_memory = matches!(self.mode(target), Mode::Memory(_));
        match value.items() {
            [_, left, _] if self.mode(left) != self.mode(target) => {
                self.error(
                    left.span,
                    format!("the first operand must be the destination, {target}"),
                );
            }
            [operator, ..] if operator.word() == "*" && is_in_memory => {
                self.error(target.span, "the destination of `*` must be a register");
            }
            [_, left, right] => self.operand_limits(left, right),
            _ if !is_in_memory => {}
            _ if self.mode(value) == Mode::Wide => {
                let rule = "a label or an integer beyond 32 bits can be moved only into a register";
                self.error(value.span, rule);
            }
            _ => self.operand_limits(target, value),
        }
    }

    pub(super) fn comparison_limits(&mut self, left: &'a Form<'a>, right: &'a Form<'a>) {
        match self.mode(left) {
            Mode::Register(_) | Mode::Memory(_) => self.operand_limits(left, right),
            _ => self.expected("a register or a frame variable as the first operand", left),
        }
    }

    fn operand_limits(&mut self, left: &'a Form<'a>, right: &'a Form<'a>) {
        let rule = match (self.mode(left), self.mode(right)) {
            (_, Mode::Wide) if right.symbol().is_some() => "a label cannot be an operand",
            (_, Mode::Wide) => "an integer operand must fit in 32 bits",
            (Mode::Memory(_), Mode::Memory(_)) => "one instruction cannot use two frame variables",
            _ => return,
        };
        self.error(right.span, rule);
    }
}
