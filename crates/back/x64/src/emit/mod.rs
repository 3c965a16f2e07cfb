//! From allocated operations to lines of assembly. What rarely runs, such as a check's failure, is
//! collected apart and put after the function's body.

mod arithmetic;
mod control;
mod frame;
mod heap;
mod lanes;
mod moves;

use cranelift_entity::{EntityRef, SecondaryMap};
use lectern_ir::{Decls, Function, Local, Pos, Trace};
use lectern_machine::{Allocation, Binding, Block, Code, Kind, Machine, Op, Reg, Step};
use rustc_hash::FxHashMap;

use crate::Program;
use crate::asm::{Arg, Asm, Cc, Item, Label, Mnemonic, Size};
use crate::debug::Point;
use crate::operations::X64Op;
use crate::tiles::X64;
pub(crate) use frame::Frame;
use moves::Source;

const LOOP_ALIGNMENT: u8 = 32;
/// A block this short that returns, or ends a turn of a loop, is copied rather than jumped to.
const LONGEST_COPIED_BLOCK: usize = 5;

#[derive(Default)]
pub(crate) struct Emitter {
    pub items: Vec<Item>,
    /// Where in `items` each step starts, and with none where the body ends.
    pub marks: Trace<(usize, Option<Step>)>,
    cold: Vec<Item>,
    data: Vec<Item>,
    /// The labels of the 8-byte constants in `data`.
    pool: FxHashMap<i64, Label>,
    /// Where a jump to each block really goes, past blocks with nothing in them.
    destinations: SecondaryMap<Block, Block>,
    /// Under `-g`, what the code is for, in the order in which it was made.
    pub points: Vec<(Label, Point)>,
    pub local_offsets: SecondaryMap<Local, Option<i32>>,
    /// The operands of the instruction under way.
    sources: Vec<Source>,
}

struct Emission<'a> {
    function: &'a Function,
    code: &'a Code<X64>,
    allocation: &'a Allocation,
    decls: &'a Decls,
    program: &'a Program,
    out: &'a mut Emitter,
    frame: Frame,
    labels: u32,
    /// The block under way, the one after it in memory, and the instruction under way.
    block: Block,
    next: Option<Block>,
    inst: u32,
    /// Whether the block under way is a copy, in place of a jump to it.
    is_copying: bool,
    /// The file and line last marked.
    line: (u32, u32),
}

impl Emitter {
    /// Leaves the function's lines in `items`.
    pub(crate) fn run(
        &mut self,
        function: &Function,
        machine: &Machine<X64>,
        decls: &Decls,
        program: &Program,
    ) -> Frame {
        self.items.clear();
        self.pool.clear();
        self.points.clear();
        let Machine { code, allocation, .. } = machine;
        let (frame, labels, block) = (Frame::default(), code.blocks.len() as u32, Block::new(0));
        let mut emission = Emission {
            function,
            code,
            allocation,
            decls,
            program,
            out: self,
            frame,
            labels,
            block,
            next: None,
            inst: 0,
            is_copying: false,
            line: (0, 0),
        };
        emission.function();
        let frame = emission.frame;
        self.marks.record(|| (self.items.len(), None));
        self.items.append(&mut self.cold);
        self.items.extend((!self.data.is_empty()).then_some(Item::Align(8)));
        self.items.append(&mut self.data);
        frame
    }
}

impl Emission<'_> {
    fn function(&mut self) {
        self.find_destinations();
        self.plan_frame();
        self.mark_line(Pos { line: self.decls.functions[self.function.id].line, ..Pos::default() });
        self.prologue();
        let is_kept = |block: &Block| self.out.destinations[*block] == *block;
        let kept: Vec<Block> = self.code.layout.iter().copied().filter(is_kept).collect();
        for (index, &block) in kept.iter().enumerate() {
            let data = &self.code.blocks[block];
            if data.loop_end.is_some() && data.in_innermost_loop && self.program.options.optimize {
                self.out.items.push(Item::Align(LOOP_ALIGNMENT));
            }
            self.place(self.label_of(block));
            self.next = kept.get(index + 1).copied();
            self.block(block);
        }
    }

    /// A block's steps, without its jump and the moves that coalescing has made idle.
    fn work_in(&self, block: Block) -> impl Iterator<Item = Step> {
        let (code, allocation) = (self.code, self.allocation);
        allocation.steps(block).filter(move |&step| {
            let Step::Inst(index) = step else { return true };
            let inst = &code.insts[index as usize];
            let is_idle = || {
                allocation.results[index as usize]
                    == allocation.operands[inst.operands.start as usize]
            };
            match inst.op {
                Op::Jump => false,
                Op::Bind(index) => matches!(code.bindings[index as usize], Binding::Mark(_)),
                Op::Move => code.uses(inst).next().is_none() || !is_idle(),
                _ => true,
            }
        })
    }

    fn find_destinations(&mut self) {
        let code = self.code;
        // A loop's header always stays, so following the others ends.
        for (block, data) in code.blocks.iter().rev() {
            let target = data.targets.first().copied().unwrap_or(block);
            let is_header = |block: Block| code.blocks[block].loop_end.is_some();
            let can_go =
                block.index() != 0 && !is_header(block) && (target > block || is_header(target));
            self.out.destinations[block] = match can_go && self.work_in(block).next().is_none() {
                true if target > block => self.out.destinations[target],
                true => target,
                false => block,
            };
        }
    }

    fn block(&mut self, block: Block) {
        self.block = block;
        self.add_point(Point::Block(block));
        for step in self.allocation.steps(block) {
            self.add_point(Point::Step(step));
            self.out.marks.record(|| (self.out.items.len(), Some(step)));
            match step {
                Step::Transfer { to, from } => {
                    self.transfer(self.destination(to), self.source_at(from))
                }
                Step::Inst(index) => self.instruction(index),
            }
        }
    }

    fn instruction(&mut self, index: u32) {
        let inst = &self.code.insts[index as usize];
        self.inst = index;
        if !matches!(inst.op, Op::Move | Op::Jump | Op::Bind(_)) {
            self.mark_line(inst.pos);
        }
        let mut sources = std::mem::take(&mut self.out.sources);
        self.gather_sources(inst, &mut sources);
        let result = inst
            .result
            .map_or(Arg::None, |_| self.destination(self.allocation.results[index as usize]));
        match inst.op {
            Op::Move if inst.result.is_some_and(|to| self.code.vregs[to].kind == Kind::Lanes) => {
                self.move_lanes(result, sources[0].arg())
            }
            Op::Move => self.transfer(result, sources[0]),
            // The prologue has dealt with them all.
            Op::Param => {}
            Op::Call { .. } => self.call(&sources, result),
            Op::TailCall => self.tail_call(&sources),
            Op::Return => self.ret(sources.first().copied()),
            Op::Raise => self.raise(sources[0]),
            Op::Jump => self.go_to(self.code.blocks[self.block].targets[0]),
            Op::Unreachable => self.emit(Mnemonic::Trap, Size::L, []),
            // A line needs an address of its own, where no later line has changed anything yet.
            Op::Bind(index) => {
                if let Binding::Mark(_) = self.code.bindings[index as usize] {
                    self.mark_line(inst.pos);
                    self.emit(Mnemonic::Nop, Size::L, []);
                }
            }
            Op::Target(op) => self.operation(op, result, &sources),
        }
        self.out.sources = sources;
    }

    fn operation(&mut self, op: X64Op, result: Arg, sources: &[Source]) {
        let to = if let Arg::Reg(to) = result { to } else { Reg(0) };
        match op {
            X64Op::Binary(mnemonic, size) => {
                self.binary(mnemonic, size, to, sources[0], sources[1])
            }
            X64Op::Checked(mnemonic, size) => {
                self.two_address(mnemonic, size, to, sources[0], sources[1]);
                self.fail_if(Cc::OVERFLOW, &sources[2..]);
            }
            X64Op::Shift(mnemonic, size) => self.shift(mnemonic, size, to, sources[0], sources[1]),
            X64Op::Negate(size) => {
                self.transfer(result, sources[0]);
                self.emit(Mnemonic::Neg, size, [result]);
            }
            X64Op::Divide { is_signed, wants_remainder, size } => {
                self.divide(is_signed, size, sources[0], sources[1]);
                self.take_from_pair(result, wants_remainder);
            }
            X64Op::MultiplyHigh(mnemonic) => {
                self.multiply_high(mnemonic, sources[0], sources[1]);
                self.take_from_pair(result, true);
            }
            X64Op::Unary(mnemonic, size) => self.emit(mnemonic, size, [result, sources[0].arg()]),
            X64Op::Partial(mnemonic, size) => {
                if sources[0].arg() != result {
                    self.emit(Mnemonic::FXor, Size::L, [result, result]);
                }
                self.emit(mnemonic, size, [result, sources[0].arg()]);
            }
            X64Op::Sign(mnemonic, size) => self.change_sign(mnemonic, size, to, sources[0]),
            X64Op::FloatToInt { from, to: size } => {
                self.float_to_int(from, size, to, sources[0].arg())
            }
            X64Op::Store(mnemonic, size) => {
                self.emit(mnemonic, size, [sources[0].arg(), sources[1].arg()])
            }
            X64Op::Set(test) => {
                let cc = self.test(test, sources);
                self.emit_if(cc, Mnemonic::Set, Size::B, [result]);
                self.emit(Mnemonic::Movzb, Size::L, [result, result]);
            }
            X64Op::Select(test) => self.select(test, to, sources),
            X64Op::Branch(test) => self.branch(test, sources),
            X64Op::Check(test) => {
                let cc = self.test(test, sources);
                self.fail_if(cc.negated(), &sources[2..]);
            }
            X64Op::JumpTable(size) => self.jump_table(size, sources[0], &sources[1..]),
            X64Op::Allocate(shape, length) => self.allocate(shape, length, to),
            X64Op::Barrier if sources.len() == 1 => self.barrier_for_young(sources[0].arg()),
            X64Op::Barrier => self.barrier(sources[0].arg(), sources[1].arg()),
            X64Op::Caught => self.caught(result),
            X64Op::Lanes(op, shape) => self.lanes(op, shape, result, sources),
        }
    }

    fn go_to(&mut self, target: Block) {
        let target = self.out.destinations[target];
        if self.next == Some(target) {
            return;
        }
        if self.is_worth_copying(target) && !std::mem::replace(&mut self.is_copying, true) {
            self.block(target);
            self.is_copying = false;
            return;
        }
        self.jump(None, self.label_of(target));
    }

    fn is_worth_copying(&self, block: Block) -> bool {
        let data = &self.code.blocks[block];
        let goes_back =
            || data.targets.iter().any(|&target| self.out.destinations[target] <= block);
        let saves_a_jump = match self.code.insts[data.insts.end - 1].op {
            Op::Return => true,
            Op::Target(X64Op::Branch(_)) => data.in_innermost_loop && goes_back(),
            _ => false,
        };
        saves_a_jump
            && self.program.options.optimize
            && self.work_in(block).nth(LONGEST_COPIED_BLOCK).is_none()
    }

    // Lines of assembly.

    fn emit<const N: usize>(&mut self, mnemonic: Mnemonic, size: Size, args: [Arg; N]) {
        self.out.items.push(Item::Inst(Asm::new(mnemonic, size, args)));
    }

    fn emit_if<const N: usize>(&mut self, cc: Cc, mnemonic: Mnemonic, size: Size, args: [Arg; N]) {
        self.out.items.push(Item::Inst(Asm { cc, ..Asm::new(mnemonic, size, args) }));
    }

    fn jump(&mut self, cc: Option<Cc>, label: Label) {
        self.out.items.push(Item::Jump(cc, label));
    }

    fn label_of(&self, block: Block) -> Label {
        Label(self.out.destinations[block].as_u32())
    }

    fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    fn place(&mut self, label: Label) {
        self.out.items.push(Item::Label(label));
    }

    fn here(&mut self) -> Label {
        let label = self.new_label();
        self.place(label);
        label
    }

    /// Jumps on a condition to code that is put after the function's body.
    fn out_of_line(&mut self, cc: Cc, emit: impl FnOnce(&mut Self)) {
        let label = self.new_label();
        self.jump(Some(cc), label);
        std::mem::swap(&mut self.out.items, &mut self.out.cold);
        self.place(label);
        self.add_point(Point::OutOfLine);
        if self.program.has_line_comments {
            self.out.items.push(Item::Line { file: self.line.0, line: self.line.1 });
        }
        emit(self);
        std::mem::swap(&mut self.out.items, &mut self.out.cold);
    }

    fn add_point(&mut self, point: Point) {
        if self.program.options.debug {
            let label = self.here();
            self.out.points.push((label, point));
        }
    }

    fn mark_line(&mut self, pos: Pos) {
        if self.program.has_line_comments && pos.line != 0 {
            let file = self.decls.functions[self.function.scopes[pos.scope as usize].function].file;
            if std::mem::replace(&mut self.line, (file, pos.line)) != self.line {
                self.out.items.push(Item::Line { file, line: pos.line });
            }
        }
    }
}
