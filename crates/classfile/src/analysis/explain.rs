//! The wording of faults that concern more than one instruction.

use lectern_source::{Diagnostic, Span};

use super::{Block, Context, Frame, Type, Value};
use crate::{Instruction, Item};

impl Context<'_> {
    fn span(&self, at: Option<usize>) -> Span {
        at.map_or(self.method.span, |at| self.instruction(at).span)
    }

    pub(super) fn show_origin(&self, problem: Diagnostic, value: &Value) -> Diagnostic {
        match value.pushed_by {
            Some(_) => {
                problem.related(self.span(value.pushed_by), format!("this pushes the {}", value.ty))
            }
            None => problem,
        }
    }

    /// Points at the nearest store to a slot above the instruction that reads it.
    pub(super) fn show_last_store(
        &self,
        problem: Diagnostic,
        at: usize,
        slot: usize,
    ) -> Diagnostic {
        let stores = |instruction: &Instruction| {
            instruction.slot().map(usize::from) == Some(slot)
                && instruction.opcode.effect().is_some_and(|(popped, _)| !popped.is_empty())
        };
        let mut above = self.code.items[..at].iter().rev();
        match above.find(|item| matches!(item, Item::Instruction(store) if stores(store))) {
            Some(Item::Instruction(store)) => {
                problem.related(store.span, format!("the nearest store to local {slot}"))
            }
            _ => problem,
        }
    }

    pub(super) fn runs_off_the_end(&self, at: usize) -> Diagnostic {
        let message = format!("execution runs past the end of `{}`", self.method.name);
        Diagnostic::error(self.span(Some(at)), message)
            .help("every path must end in a return instruction, `athrow` or `goto`")
    }

    /// How a path from an instruction comes to `start`, as the subject and verb of a sentence.
    fn path(&self, from: Option<usize>, start: usize) -> &'static str {
        let Some(from) = from else { return "the method starts" };
        let instruction = self.instruction(from);
        if instruction.targets().any(|label| self.position(label) == start) {
            "this jump arrives"
        } else if instruction.opcode.falls_through() && self.next_instruction(from + 1) == start {
            "this falls through"
        } else {
            "control passes from here"
        }
    }

    /// "`Loop`", if a label with a name stands before this instruction.
    fn place(&self, start: usize) -> String {
        let before = self.code.items[..start].iter().rev();
        let mut marks = before.take_while(|item| !matches!(item, Item::Instruction(_)));
        let name = marks.find_map(|item| match item {
            Item::Label(label) => self.code.label_name(*label),
            _ => None,
        });
        name.map_or("this instruction".into(), |name| format!("`{name}`"))
    }

    pub(super) fn stack_clash(
        &self,
        block: &Block,
        from: Option<usize>,
        stack: &[Value],
    ) -> Diagnostic {
        let (old, new) = (block.entry.clone().unwrap_or_default(), stack.to_vec());
        let new = Frame { locals: vec![], stack: new };
        let (place, old_text, new_text) =
            (self.place(block.start), old.stack_text(), new.stack_text());
        let arrival = |from, text: &str| format!("{} with {text}", self.path(from, block.start));
        let error = |message| Diagnostic::error(self.span(Some(block.start)), message);
        if block.declared {
            let message = format!(
                "the frame at {place} has the stack {old_text}, but a path brings {new_text}"
            );
            return error(message).related(self.span(from), arrival(from, &new_text));
        }
        let difference = if old.stack.len() == new.stack.len() { "types" } else { "heights" };
        let message = format!(
            "paths reach {place} with different stack {difference}: {old_text} and {new_text}"
        );
        let problem = error(message)
            .related(self.span(block.reached_from), arrival(block.reached_from, &old_text))
            .related(self.span(from), arrival(from, &new_text));
        let (low, high) = if old.stack.len() < new.stack.len() { (old, new) } else { (new, old) };
        match high.stack.get(low.stack.len()) {
            Some(extra @ Value { pushed_by: Some(_), ty }) => {
                problem.related(self.span(extra.pushed_by), format!("this {ty} is left over"))
            }
            _ => problem,
        }
    }

    pub(super) fn local_clash(
        &self,
        start: usize,
        from: Option<usize>,
        slot: usize,
        declared: &Type,
        found: &Type,
    ) -> Diagnostic {
        let (place, declared, found) = (self.place(start), declared.described(), found.described());
        let message = format!(
            "the frame at {place} has {declared} in local {slot}, but a path brings {found}"
        );
        Diagnostic::error(self.span(Some(start)), message)
            .related(self.span(from), format!("{} with {found}", self.path(from, start)))
    }
}
