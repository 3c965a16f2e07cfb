//! A function's statements, between their making and their printing.

use lectern_ir::{Block, Pos};

use super::variables::Var;
use crate::expr::Test;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Label {
    Start(Block),
    /// The next round of the loop that this block heads.
    Repeat(Block),
}

pub(super) struct Statement {
    pub kind: Kind,
    pub pos: Pos,
    /// The variables in its own text, leaving aside the statements within it.
    pub mentions: Vec<Var>,
    /// Its place in preorder, once that is known.
    pub number: usize,
}

pub(super) enum Kind {
    /// With its semicolon.
    Plain(String),
    /// What follows the variable's name, as ` = 1` or ` += 2`.
    Assign(Var, String),
    Goto(Label),
    Label(Label),
    Break,
    Continue,
    If {
        test: Test,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    Loop {
        form: LoopForm,
        body: Vec<Statement>,
    },
    /// Each arm has its `case` or `default` labels.
    Switch {
        value: String,
        arms: Vec<(Vec<String>, Vec<Statement>)>,
    },
}

pub(super) enum LoopForm {
    Endless,
    While(String),
    /// The test, and the step's assignment.
    For(String, Var, String),
    DoWhile(String, Pos),
}

impl Statement {
    pub(super) fn new(kind: Kind) -> Statement {
        Statement { kind, pos: Pos::default(), mentions: vec![], number: 0 }
    }

    /// The lists of statements within it.
    pub(super) fn parts(&mut self) -> Vec<&mut Vec<Statement>> {
        match &mut self.kind {
            Kind::If { then, otherwise, .. } => vec![then, otherwise],
            Kind::Loop { body, .. } => vec![body],
            Kind::Switch { arms, .. } => arms.iter_mut().map(|(_, arm)| arm).collect(),
            _ => vec![],
        }
    }
}
