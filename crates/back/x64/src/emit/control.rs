//! Branches, calls, failures and exceptions.

use lectern_ir::{Cond, FuncId, Host, Opcode, Origin};
use lectern_machine::Class;

use super::Emission;
use super::moves::{Source, passed_in};
use crate::asm::Mnemonic::*;
use crate::asm::{Arg, Cc, Item, Link, Mem, Runtime, Size};
use crate::operations::Test;
use crate::registers::{RAX, RDI, SCRATCH};

pub(super) fn function_address(function: FuncId) -> Arg {
    Arg::Address(Link::Ir(Opcode::Func, function.as_u32()), 0)
}

pub(super) fn routine(entry: Runtime) -> Arg {
    Arg::Address(Link::Runtime(entry), 0)
}

pub(super) fn variable(entry: Runtime) -> Arg {
    Mem::of(Link::Runtime(entry)).into()
}

impl Emission<'_> {
    pub(super) fn branch(&mut self, test: Test, sources: &[Source]) {
        let cc = self.test(test, sources);
        let data = &self.code.blocks[self.block];
        let [yes, no] = [0, 1].map(|index| data.targets[index]);
        let is_next = |block| self.next == Some(self.out.destinations[block]);
        let is_likelier = self.code.blocks[no].frequency > self.code.blocks[yes].frequency;
        let swaps = is_next(yes) || is_likelier && !is_next(no);
        let (cc, taken, otherwise) = if swaps { (cc.negated(), no, yes) } else { (cc, yes, no) };
        self.jump(Some(cc), self.label_of(taken));
        self.go_to(otherwise);
    }

    pub(super) fn jump_table(&mut self, size: Size, tested: Source, cases: &[Source]) {
        let targets = &self.code.blocks[self.block].targets;
        let value = |case: &Source| if let Arg::Imm(value) = case.arg() { value } else { 0 };
        let least = cases.iter().map(value).min().unwrap_or(0);
        let default = self.label_of(targets[cases.len()]);
        let mut entries = vec![];
        for (case, &target) in cases.iter().zip(targets) {
            let index = value(case).abs_diff(least) as usize;
            entries.resize(entries.len().max(index + 1), Item::Entry(default));
            entries[index] = Item::Entry(self.label_of(target));
        }
        let index = self.in_scratch(tested);
        if least != 0 {
            let least =
                if i32::try_from(least).is_ok() { least.into() } else { self.pooled(least) };
            self.emit(Sub, size, [index, least]);
        }
        self.emit(Cmp, size, [index, (entries.len() as i64).into()]);
        self.jump(Some(Cc::of(Cond::UGe)), default);
        let table = self.new_label();
        let entry = Mem { index: Some(SCRATCH), shift: 3, ..Mem::of(Link::Label(table)) };
        self.emit(Jmp, Size::Q, [entry.into()]);
        self.out.data.push(Item::Label(table));
        self.out.data.append(&mut entries);
    }

    /// Puts the arguments in place, and gives the callee as the operand of a call or a jump.
    fn pass(&mut self, sources: &[Source]) -> Arg {
        // A callee and its arguments are always an instruction's last operands.
        let operands = self.code.operands_of(&self.code.insts[self.inst as usize]);
        let classes =
            operands[operands.len() - sources.len() + 1..].iter().map(|&o| self.code.class_of(o));
        let mut places = self.program.registers.argument_places();
        let mut moves: Vec<_> = classes
            .map(|class| passed_in(places.take(class)))
            .zip(sources[1..].iter().copied())
            .collect();
        self.frame.most_arguments = self.frame.most_arguments.max(moves.len());
        let callee = match sources[0] {
            Source::At(direct @ Arg::Address(..)) => direct,
            computed => moves.push_mut((RAX.into(), computed)).0,
        };
        self.transfer_all(&moves);
        callee
    }

    pub(super) fn call(&mut self, sources: &[Source], result: Arg) {
        let callee = self.pass(sources);
        self.call_function(callee);
        if let Some(vreg) =
            self.code.insts[self.inst as usize].result.filter(|_| result != Arg::None)
        {
            self.transfer(
                result,
                self.program.registers.result[self.code.vregs[vreg].kind.class() as usize].into(),
            );
        }
    }

    pub(super) fn call_function(&mut self, callee: Arg) {
        self.emit(Call, Size::Q, [callee]);
        let callee = match callee {
            Arg::Address(Link::Ir(Opcode::Func, id), _) => Some(FuncId::from_u32(id)),
            _ => None,
        };
        let is_host =
            callee.is_some_and(|id| matches!(self.decls.functions[id].origin, Origin::Host(_)));
        if !is_host || callee == Some(Host::Exit.id()) {
            self.add_call();
        }
        if self.program.raises && !is_host || self.program.collections.during_call_of(callee) {
            self.add_site(false);
        }
    }

    pub(super) fn tail_call(&mut self, sources: &[Source]) {
        let callee = self.pass(sources);
        self.epilogue();
        self.emit(Jmp, Size::Q, [callee]);
    }

    pub(super) fn ret(&mut self, result: Option<Source>) {
        if let Some(result) = result {
            let returns_float = self.decls.signature(self.function.id).result.is_float();
            let class = if returns_float { Class::Float } else { Class::Int };
            self.transfer(self.program.registers.result[class as usize].into(), result);
        }
        self.epilogue();
        self.emit(Ret, Size::L, []);
    }

    /// The sources are the failure function and its arguments.
    pub(super) fn fail_if(&mut self, cc: Cc, sources: &[Source]) {
        self.out_of_line(cc, |this| {
            this.call(sources, Arg::None);
            this.emit(Trap, Size::L, []);
        });
    }

    pub(super) fn raise(&mut self, exception: Source) {
        self.transfer(RDI.into(), exception);
        self.emit(Call, Size::Q, [routine(Runtime::Raise)]);
        self.add_call();
        self.add_site(false);
        self.emit(Trap, Size::L, []);
    }

    pub(super) fn caught(&mut self, result: Arg) {
        self.transfer(result, Source::At(variable(Runtime::Exception)));
    }
}
