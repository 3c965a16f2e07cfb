//! The user's expression as IR, and the user's patterns as the matcher's.

use indexmap::IndexSet;
use lectern_ir::{Flags, FuncId, Function, Inst, Opcode, Stage, Type, Value};
use lectern_machine::Pattern;

use super::term::Term;
use crate::Mistake;
use crate::paper::{Leaf, Paper};

const VARIABLES: [&str; 6] = ["var", "id", "temp", "name", "variable", "reg"];
const CONSTANTS: [&str; 6] = ["const", "num", "constant", "int", "imm", "number"];

/// The matcher only compares opcodes, so each operator borrows one.
pub(super) struct Tree<'a> {
    pub function: Function,
    /// By value.
    terms: Vec<&'a Term>,
    operators: IndexSet<(String, usize)>,
}

impl<'a> Tree<'a> {
    /// Also gives the root.
    pub(super) fn new(expression: &'a Term) -> Result<(Tree<'a>, Value), Mistake> {
        let function = Function::new(FuncId::default(), Stage::Lowered, []);
        let mut tree = Tree { function, terms: vec![], operators: IndexSet::new() };
        tree.add(expression).map(|root| (tree, root))
    }

    pub(super) fn term(&self, value: Value) -> &'a Term {
        self.terms[value.as_u32() as usize]
    }

    fn add(&mut self, term: &'a Term) -> Result<Value, Mistake> {
        let args: Vec<Value> =
            term.parts.iter().map(|part| self.add(part)).collect::<Result<_, _>>()?;
        let inst = match term.number() {
            Some(imm) => Inst { imm, ..Inst::new(Opcode::Const, Type::I64, &[]) },
            None if args.is_empty() => {
                Inst { imm: self.variable(&term.head), ..Inst::new(Opcode::Param, Type::I64, &[]) }
            }
            None => Inst::new(self.opcode(term)?, Type::I64, &args),
        };
        self.terms.push(term);
        Ok(self.function.create(Function::ENTRY, inst))
    }

    /// A number for a name.
    fn variable(&mut self, name: &str) -> i64 {
        self.operators.insert_full((name.into(), 0)).0 as i64
    }

    fn opcode(&mut self, term: &Term) -> Result<Opcode, Mistake> {
        let commuting = [
            ("+", Opcode::Add),
            ("*", Opcode::Mul),
            ("&", Opcode::And),
            ("|", Opcode::Or),
            ("^", Opcode::Xor),
        ];
        if let Some(&(_, op)) =
            commuting.iter().find(|(head, _)| *head == term.head && term.parts.len() == 2)
        {
            return Ok(op);
        }
        let (index, _) = self.operators.insert_full((term.head.clone(), term.parts.len()));
        let earlier = self.operators.iter().take(index).filter(|(_, parts)| *parts > 0).count();
        let mut spare =
            Opcode::ALL.iter().filter(|op| op.is_instruction() && !op.has(Flags::COMMUTES));
        spare.nth(earlier).copied().ok_or_else(|| {
            Mistake::at(term.span, "there are too many different operators", "leave out some rules")
        })
    }

    /// `goals` are the nonterminals. `leaves` gains what each leaf is.
    pub(super) fn pattern(
        &mut self,
        term: &Term,
        goals: &IndexSet<String>,
        leaves: &mut Vec<Leaf>,
    ) -> Result<Pattern<Paper>, Mistake> {
        if !term.parts.is_empty() {
            let parts: Vec<_> = term
                .parts
                .iter()
                .map(|part| self.pattern(part, goals, leaves))
                .collect::<Result<_, _>>()?;
            return Ok(Pattern::Node(self.opcode(term)?, parts.leak()));
        }
        let is_among =
            |words: &[&str]| words.iter().any(|word| term.head.eq_ignore_ascii_case(word));
        let unnumbered = term.head.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let leaf = match (
            goals.get_index_of(&term.head).or(goals.get_index_of(unnumbered)),
            term.number(),
        ) {
            (Some(goal), _) => Leaf::Goal(goal),
            (_, Some(number)) => Leaf::Number(number),
            _ if is_among(&VARIABLES) => Leaf::Variable,
            _ if is_among(&CONSTANTS) => Leaf::Constant,
            _ => Leaf::Named(self.variable(&term.head)),
        };
        Ok(Pattern::Symbol(*leaves.push_mut(leaf)))
    }
}
