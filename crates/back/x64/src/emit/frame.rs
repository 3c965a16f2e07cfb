//! The frame, and what the collector and the unwinder are told of it.
//!
//! ```text
//! rsp ─► slots | locals, smallest first | callee-saved registers | return address
//! ```

use lectern_ir::{Cond, Local, Opcode, Shape};
use lectern_machine::{Block, Constant, Kind, Loc, Op, Operand, Root};

use super::Emission;
use super::control::{function_address, variable};
use super::moves::Source;
use crate::asm::Mnemonic::*;
use crate::asm::{Arg, Cc, Item, Label, Mem, Runtime, Size};
use crate::registers::{RDI, RSP, SCRATCH};

/// A smaller frame fits in the slack below the stack's limit.
const SMALL_FRAME: u32 = 4096;
/// More than any stack, so a frame that is cut to this size is never entered.
const LARGEST_FRAME: u64 = 0x7000_0000;
const MOST_WORDS_ZEROED_INLINE: i32 = 16;

#[derive(Default)]
pub(crate) struct Frame {
    /// Up to the return address.
    pub size: u32,
    /// How far below the stack's limit it may reach unnoticed.
    pub slack: u32,
    /// The offsets of the locals and resident slots that hold pointers. They are zeroed on entry,
    /// and are roots from then on.
    pub traced_locals: Vec<(u32, Shape)>,
    pub sites: Vec<Site>,
    pub most_arguments: usize,
}

/// A call from which the stack may be walked.
pub(crate) struct Site {
    pub after: Label,
    pub handler: Option<Label>,
    pub catches: u32,
    pub roots: Vec<Root>,
}

impl Emission<'_> {
    pub(super) fn plan_frame(&mut self) {
        let (types, locals) = (&self.decls.types, &self.function.locals);
        self.out.local_offsets.clear();
        let mut used = vec![];
        for operand in &self.code.operands {
            if let Operand::Const(Constant::Address { op: Opcode::Local, index, .. }) = *operand
                && self.out.local_offsets[Local::from_u32(index)].replace(0).is_none()
            {
                used.push(Local::from_u32(index));
            }
        }
        used.sort_by_key(|&local| (types.size_of(locals[local].shape), local));
        let mut end = u64::from(self.allocation.slot_count) * 8;
        for local in used {
            let shape = locals[local].shape;
            let offset = end.next_multiple_of(types.align_of(shape));
            end = offset.saturating_add(types.size_of(shape)).min(LARGEST_FRAME);
            self.out.local_offsets[local] = Some(offset as i32);
            if types.holds_traced(shape)
                && self.program.collections.are_possible
                && end < LARGEST_FRAME
            {
                self.frame.traced_locals.push((offset as u32, shape));
            }
        }
        for root in &self.allocation.resident_roots {
            let shape = if root.kind == Kind::Ref { Shape::ANY } else { Shape::ADDR };
            let Loc::Slot(slot) = root.loc else { unreachable!("a resident has a slot") };
            self.frame.traced_locals.push((slot * 8, shape));
        }
        self.frame.size = end.next_multiple_of(8) as u32 + 8 * self.allocation.to_preserve.len();
    }

    /// The part of the frame that pushes do not make.
    fn reserved(&self) -> i64 {
        (self.frame.size - 8 * self.allocation.to_preserve.len()).into()
    }

    pub(super) fn prologue(&mut self) {
        self.check_stack();
        self.allocation.to_preserve.iter().for_each(|reg| self.emit(Push, Size::Q, [reg.into()]));
        if self.reserved() > 0 {
            self.emit(Sub, Size::Q, [RSP.into(), self.reserved().into()]);
        }
        for index in 0..self.frame.traced_locals.len() {
            let (offset, shape) = self.frame.traced_locals[index];
            self.zero_words(offset as i32, (self.decls.types.size_of(shape) / 8) as i32);
        }
        let (mut moves, mut sources) = (vec![], vec![]);
        let params = self
            .code
            .insts_of(Block::default())
            .iter()
            .take_while(|inst| matches!(inst.op, Op::Param));
        for (inst, &to) in params.zip(&self.allocation.results) {
            self.gather_sources(inst, &mut sources);
            moves.push((self.destination(to), sources[0]));
        }
        self.frame.most_arguments = self.function.params().len();
        self.transfer_all(&moves);
    }

    /// Only recursion or a large frame can exhaust the stack. The test comes before the frame, so
    /// the failure function can take this one's place as if it had been called instead.
    fn check_stack(&mut self) {
        let is_small = self.frame.size <= SMALL_FRAME;
        self.frame.slack = if is_small { self.frame.size + 16 } else { 16 };
        if is_small && !self.program.calls.is_recursive(self.function.id) {
            return;
        }
        if !is_small {
            self.in_scratch(Source::AddressOf(Mem::at(RSP, -(self.frame.size as i32))));
        }
        self.emit(
            Cmp,
            Size::Q,
            [if is_small { RSP } else { SCRATCH }.into(), variable(Runtime::StackLimit)],
        );
        self.out_of_line(Cc::of(Cond::ULt), |this| {
            let line = this.decls.functions[this.function.id].line;
            this.transfer(RDI.into(), Source::At(i64::from(line).into()));
            this.emit(Jmp, Size::Q, [function_address(this.decls.stack_failure())]);
        });
    }

    fn zero_words(&mut self, offset: i32, words: i32) {
        if words <= MOST_WORDS_ZEROED_INLINE {
            return (0..words).for_each(|word| {
                self.transfer(Mem::at(RSP, offset + 8 * word).into(), Source::At(0.into()))
            });
        }
        let count = self.in_scratch(Source::At(i64::from(words).into()));
        let (again, word) =
            (self.here(), Mem { index: Some(SCRATCH), shift: 3, ..Mem::at(RSP, offset - 8) });
        self.emit(Mov, Size::Q, [word.into(), Arg::Imm(0)]);
        self.emit(Sub, Size::L, [count, 1.into()]);
        self.jump(Some(Cc::of(Cond::Ne)), again);
    }

    pub(super) fn epilogue(&mut self) {
        if self.reserved() > 0 {
            self.emit(Add, Size::Q, [RSP.into(), self.reserved().into()]);
        }
        self.allocation
            .to_preserve
            .iter()
            .rev()
            .for_each(|reg| self.emit(Pop, Size::Q, [reg.into()]));
    }

    /// Describes the call just emitted. Only the allocator's slow path keeps the registers.
    pub(super) fn add_site(&mut self, keeps_registers: bool) {
        let is_kept = |root: &Root| keeps_registers || matches!(root.loc, Loc::Slot(_));
        let roots = self.allocation.roots(self.inst).filter(is_kept).collect();
        let handler = self.code.blocks[self.block].handler.map(|handler| self.label_of(handler));
        let (after, catches) = (self.here(), handler.map_or(0, |_| self.catches()));
        self.frame.sites.push(Site { after, handler, catches, roots });
    }

    /// The kinds of exception that go no further than the handlers around this instruction.
    fn catches(&self) -> u32 {
        let around = self.function.scopes_around(self.code.insts[self.inst as usize].pos.scope);
        let known = around.filter_map(|scope| self.function.scopes[usize::from(scope)].catches);
        known.reduce(|all, more| all | more).unwrap_or(!0)
    }

    /// Lists the call just emitted for backtraces.
    pub(super) fn add_call(&mut self) {
        self.out.items.push(Item::Called(self.code.insts[self.inst as usize].pos));
    }
}
