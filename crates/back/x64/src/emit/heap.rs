//! The inline halves of allocation and of the write barrier. The run-time image has the rest.

use lectern_ir::{Cond, Objects, Shape};
use lectern_machine::Reg;
use lectern_runtime::abi::YOUNG_BIT;

use super::Emission;
use super::control::{function_address, routine, variable};
use super::moves::Source;
use crate::Cpu;
use crate::asm::Mnemonic::*;
use crate::asm::{Arg, Cc, Mem, Runtime, Size};
use crate::registers::{HEAP, RDI, SCRATCH};

impl Emission<'_> {
    pub(super) fn allocate(&mut self, shape: Shape, length: u32, to: Reg) {
        let (objects, types) = (&self.program.objects, &self.decls.types);
        let element = types
            .element_of(lectern_ir::Type::Ref(shape))
            .map_or(0, |element| types.size_of(element));
        let size =
            (objects.size(types, shape) + element * u64::from(length)).next_multiple_of(8) as i64;
        let line = self.code.insts[self.inst as usize].pos.line;
        let retry = self.here();
        self.emit(Add, Size::Q, [HEAP.into(), size.into()]);
        self.emit(Cmp, Size::Q, [HEAP.into(), variable(Runtime::HeapLimit)]);
        self.out_of_line(Cc::of(Cond::UGt), |this| {
            this.in_scratch(Source::At(size.into()));
            this.emit(Call, Size::Q, [routine(Runtime::Refill)]);
            this.add_site(true);
            this.jump(Some(Cc::of(Cond::Ne)), retry);
            this.transfer(RDI.into(), Source::At(i64::from(line).into()));
            this.call_function(function_address(this.decls.heap_failure()));
            this.emit(Trap, Size::L, []);
        });
        let tag = if objects.is_pair(shape) { Objects::PAIR_TAG } else { 0 };
        self.emit(Lea, Size::Q, [to.into(), Mem::at(HEAP, (tag - size) as i32).into()]);
        if !objects.is_pair(shape) {
            self.emit(Mov, Size::Q, [Mem::at(to, 0).into(), objects.header(shape).into()]);
        }
        if length != 0 {
            let place = Mem::at(to, Objects::LENGTH_OFFSET as i32);
            self.emit(Mov, Size::L, [place.into(), i64::from(length).into()]);
        }
    }

    /// A new object is most often put into another young one.
    pub(super) fn barrier_for_young(&mut self, slot: Arg) {
        let done = self.new_label();
        self.emit(Lea, Size::Q, [SCRATCH.into(), slot]);
        self.emit(Bt, Size::Q, [SCRATCH.into(), i64::from(YOUNG_BIT).into()]);
        self.out_of_line(Cc::CARRY.negated(), |this| {
            this.emit(Call, Size::Q, [routine(Runtime::Remember)]);
            this.jump(None, done);
        });
        self.place(done);
    }

    /// Only a pointer into the nursery from outside it is of interest. One bit of each address
    /// tells, and testing both at once spares a branch that is hard to predict.
    pub(super) fn barrier(&mut self, slot: Arg, value: Arg) {
        let done = self.new_label();
        match slot {
            Arg::Mem(Mem { base: Some(object), link: None, .. })
                if self.program.options.cpu == Cpu::V3 =>
            {
                self.emit(AndNot, Size::Q, [SCRATCH.into(), object.into(), value]);
            }
            _ => {
                self.emit(Lea, Size::Q, [SCRATCH.into(), slot]);
                self.emit(Not, Size::Q, [SCRATCH.into()]);
                self.emit(And, Size::Q, [SCRATCH.into(), value]);
            }
        }
        self.emit(Bt, Size::Q, [SCRATCH.into(), i64::from(YOUNG_BIT).into()]);
        self.out_of_line(Cc::CARRY, |this| {
            this.emit(Test, Size::B, [value, Objects::INT_TAG.into()]);
            this.jump(Some(Cc::of(Cond::Ne)), done);
            this.emit(Lea, Size::Q, [SCRATCH.into(), slot]);
            this.emit(Call, Size::Q, [routine(Runtime::Remember)]);
            this.jump(None, done);
        });
        self.place(done);
    }
}
