//! Where instructions fall in a method's bytes, and the widening of branches that do not reach.

use crate::{Code, Form, Instruction, Item, Label, Opcode, Operand};

/// The most bytes of code in one method.
pub const MAX_CODE_BYTES: usize = 65535;

/// How far a short branch goes, less what a switch's padding can grow by when code shrinks.
const REACH: usize = i16::MAX as usize - 3;

/// The byte offsets of a method's items and labels.
pub(crate) struct Layout {
    /// One for each item, then the length of the code.
    pub(crate) offsets: Vec<usize>,
    labels: Vec<Option<usize>>,
}

impl Layout {
    /// `ldc_is_wide` says which `ldc` instructions will be written as `ldc_w`.
    pub(crate) fn of<'a>(
        code: &'a Code,
        mut ldc_is_wide: impl FnMut(&'a Instruction) -> bool,
    ) -> Layout {
        let mut offsets = Vec::with_capacity(code.items.len() + 1);
        let mut labels = vec![None; code.label_count()];
        let mut offset = 0;
        for item in &code.items {
            offsets.push(offset);
            match item {
                Item::Instruction(instruction) => {
                    let widened = instruction.opcode == Opcode::Ldc && ldc_is_wide(instruction);
                    offset += instruction.size(offset) + usize::from(widened);
                }
                Item::Label(label) => labels[label.index()] = Some(offset),
                _ => {}
            }
        }
        offsets.push(offset);
        Layout { offsets, labels }
    }

    pub(crate) fn length(&self) -> usize {
        self.offsets[self.offsets.len() - 1]
    }

    /// `None` if the label was never placed.
    pub(crate) fn label(&self, label: Label) -> Option<usize> {
        self.labels[label.index()]
    }
}

/// The bytes between a switch's opcode and its operands, which are aligned to four.
pub(crate) fn switch_padding(offset: usize) -> usize {
    3 - offset % 4
}

impl Instruction {
    /// Its size in bytes at this offset, taking `ldc` in its short form.
    pub(crate) fn size(&self, offset: usize) -> usize {
        let cases = || self.targets().count() - 1;
        match self.opcode.form() {
            Form::Plain | Form::Slot(_) => 1,
            Form::Local if self.is_wide() => 4,
            Form::Increment if self.is_wide() => 6,
            Form::Local | Form::Byte | Form::Constant | Form::Primitive => 2,
            Form::Increment | Form::Short | Form::WideConstant | Form::Branch => 3,
            Form::Field | Form::Method | Form::Class => 3,
            Form::MultiArray => 4,
            Form::FarBranch | Form::InterfaceMethod | Form::CallSite => 5,
            Form::Table => 1 + switch_padding(offset) + 12 + 4 * cases(),
            Form::Lookup => 1 + switch_padding(offset) + 8 + 8 * cases(),
        }
    }
}

impl Code {
    /// Its size in bytes if every `ldc` is long, before any branch is widened.
    pub fn size_bound(&self) -> usize {
        Layout::of(self, |_| true).length()
    }

    /// Rewrites each branch that 16 bits may not reach with `goto_w`, until all reach. This works
    /// on the model, since the new branch targets need frames and Jasmin 2.4 needs the same text.
    pub(crate) fn widen_branches(&mut self) {
        loop {
            let layout = Layout::of(self, |_| true);
            let misses = |at: usize, instruction: &Instruction| {
                let far = |target: usize| target.abs_diff(layout.offsets[at]) > REACH;
                instruction.opcode.form() == Form::Branch
                    && instruction.targets().filter_map(|label| layout.label(label)).any(far)
            };
            if layout.length() <= REACH
                || !self.instructions().any(|(at, instruction)| misses(at, instruction))
            {
                return;
            }
            for (at, item) in std::mem::take(&mut self.items).into_iter().enumerate() {
                match item {
                    Item::Instruction(branch) if misses(at, &branch) => self.push_far(branch),
                    item => self.items.push(item),
                }
            }
        }
    }

    fn push_far(&mut self, branch: Instruction) {
        self.span = branch.span;
        match branch.opcode.negated() {
            Some(negated) => {
                let skip = self.new_label();
                self.push(negated, Operand::Label(skip));
                self.push(Opcode::GotoW, branch.operand);
                self.place(skip);
            }
            None if branch.opcode == Opcode::Jsr => self.push(Opcode::JsrW, branch.operand),
            None => self.push(Opcode::GotoW, branch.operand),
        }
    }
}
