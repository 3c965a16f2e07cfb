//! The inner loop. It leaves whatever is rare or large to [`Machine::run`].

use std::mem::take;

use cranelift_entity::EntityRef;
use lectern_ir::{Cond, FuncId, Opcode, Type, eval};

use crate::Fault;
use crate::bytecode::{Code, NUMBERS, Pc, slice, slice_length};
use crate::machine::{Frame, Machine};
use crate::memory::{HEADER, Memory};

/// Why the loop ended. The machine's frame is then at the op after the cause.
pub(crate) enum Stop {
    /// The frame is ready for this function, which is not translated yet or does not fit.
    Enter(FuncId),
    /// The op needs the machine's help.
    Slow,
    /// The entry function returned this.
    Finished(i64),
    OutOfSteps,
    Fault(Fault),
}

impl Machine<'_> {
    pub(crate) fn execute(&mut self) -> Stop {
        let ops = &self.program.ops[..];
        let mut memory = Memory(&mut self.memory);
        let mut pc = self.now.pc as usize;
        let mut window = &mut self.registers[self.now.base as usize..];

        let stop = loop {
            let op = &ops[pc];
            pc += 1;

            macro_rules! reg {
                ($field:ident) => {
                    window[op.$field as usize]
                };
            }
            macro_rules! imm {
                ($field:ident) => {
                    i64::from(op.$field as i32)
                };
            }
            macro_rules! or_fault {
                ($result:expr) => {
                    match $result {
                        Ok(value) => value,
                        Err(fault) => break Stop::Fault(fault),
                    }
                };
            }
            macro_rules! evaluate {
                ($opcode:expr, $ty:expr) => {{
                    let result = eval::binary($opcode, $ty, reg!(b), reg!(c));
                    reg!(a) = or_fault!(result.ok_or(Fault::ZeroDivisor))
                }};
            }
            macro_rules! binary {
                ($opcode:ident $ty:ident) => {
                    evaluate!(Opcode::$opcode, Type::$ty)
                };
            }
            macro_rules! checked {
                ($opcode:ident $ty:ident) => {
                    match eval::binary(Opcode::$opcode, Type::$ty, reg!(b), reg!(c)) {
                        Some(result) => reg!(a) = result,
                        None => pc = op.d as usize,
                    }
                };
            }
            macro_rules! jump_if {
                ($cond:ident, $right:expr) => {
                    jump_if!(eval::compare(Cond::$cond, Type::I64, reg!(a), $right))
                };
                ($condition:expr) => {
                    if $condition {
                        // Without the hint this becomes a conditional move, which no processor
                        // predicts.
                        std::hint::cold_path();
                        pc = op.d as usize;
                    }
                };
            }
            macro_rules! holds {
                ($ty:expr, $left:ident, $right:ident) => {
                    eval::compare(Cond::ALL[op.detail[0] as usize], $ty, reg!($left), reg!($right))
                };
            }
            macro_rules! address {
                (offset) => {
                    (reg!(b) as u32).wrapping_add(op.c)
                };
                (indexed) => {
                    (reg!(b) as u32).wrapping_add((reg!(c) as u32).wrapping_mul(op.d))
                };
            }
            macro_rules! load {
                ($int:ident $mode:ident) => {
                    reg!(a) = $int::from_le_bytes(or_fault!(memory.read(address!($mode)))).into()
                };
            }
            macro_rules! store {
                ($int:ident $mode:ident) => {
                    or_fault!(memory.write(address!($mode), (reg!(a) as $int).to_le_bytes()))
                };
            }
            macro_rules! bytes {
                () => {
                    (reg!(c) as u64).saturating_mul(op.d.into())
                };
            }
            macro_rules! allocate {
                ($length:expr, $bytes:expr) => {{
                    let size = u64::saturating_add($bytes, HEADER.into());
                    let Some(cell) = self.heap.allocate_quickly(size) else { break Stop::Slow };
                    memory.set_header(cell + HEADER, op.b, $length);
                    reg!(a) = (cell + HEADER).into();
                }};
            }
            macro_rules! callee {
                ($function:expr) => {{
                    let function: usize = $function;
                    let entry = self.program.entries.get(function).ok_or(Fault::BadCall);
                    (function, or_fault!(entry))
                }};
            }
            macro_rules! enter {
                ($function:expr, $entry:expr) => {{
                    let Frame { base, locals_top, .. } = self.now;
                    if !self.limits.admit($entry, base, locals_top, self.frames.len()) {
                        break Stop::Enter(FuncId::new($function));
                    }
                    self.now.locals_top += $entry.locals;
                    pc = $entry.pc as usize;
                }};
            }
            macro_rules! call {
                ($function:expr) => {{
                    let (function, entry) = callee!($function);
                    self.frames.push(Frame { pc: pc as Pc, result: op.a, ..self.now });
                    self.now.base += op.c;
                    window = &mut self.registers[self.now.base as usize..];
                    enter!(function, entry)
                }};
            }
            macro_rules! tail_call {
                ($function:expr) => {{
                    let (function, entry) = callee!($function);
                    for index in 0..op.d as usize {
                        window[index] = window[op.c as usize + index];
                    }
                    let caller = self.frames.last();
                    self.now.locals_top =
                        caller.map_or(self.layout.locals.start, |caller| caller.locals_top);
                    enter!(function, entry)
                }};
            }
            let number = |index: usize| NUMBERS[op.detail[index] as usize];
            let opcode = || Opcode::ALL[op.detail[0] as usize];

            match op.code {
                Code::Move => reg!(a) = reg!(b),
                Code::Const => reg!(a) = imm!(c) << 32 | i64::from(op.b),
                Code::Local => reg!(a) = (self.now.locals_top - op.b).into(),
                Code::Select => reg!(a) = if reg!(b) != 0 { reg!(c) } else { reg!(d) },

                Code::Add32 => binary!(Add I32),
                Code::Sub32 => binary!(Sub I32),
                Code::Mul32 => binary!(Mul I32),
                Code::Div32 => binary!(Div I32),
                Code::Rem32 => binary!(Rem I32),
                Code::Shl32 => binary!(Shl I32),
                Code::Shr32 => binary!(Shr I32),
                Code::Sar32 => binary!(Sar I32),
                Code::Add64 => binary!(Add I64),
                Code::Sub64 => binary!(Sub I64),
                Code::Mul64 => binary!(Mul I64),
                Code::Div64 => binary!(Div I64),
                Code::Rem64 => binary!(Rem I64),
                Code::Shl64 => binary!(Shl I64),
                Code::Shr64 => binary!(Shr I64),
                Code::Sar64 => binary!(Sar I64),
                Code::And => binary!(And I64),
                Code::Or => binary!(Or I64),
                Code::Xor => binary!(Xor I64),
                Code::FAdd32 => binary!(FAdd F32),
                Code::FSub32 => binary!(FSub F32),
                Code::FMul32 => binary!(FMul F32),
                Code::FDiv32 => binary!(FDiv F32),
                Code::FAdd64 => binary!(FAdd F64),
                Code::FSub64 => binary!(FSub F64),
                Code::FMul64 => binary!(FMul F64),
                Code::FDiv64 => binary!(FDiv F64),
                Code::Binary => evaluate!(opcode(), number(1)),
                Code::Compare => reg!(a) = holds!(number(1), b, c).into(),
                Code::CheckedAdd32 => checked!(CheckedAdd I32),
                Code::CheckedSub32 => checked!(CheckedSub I32),
                Code::CheckedMul32 => checked!(CheckedMul I32),
                Code::CheckedAdd64 => checked!(CheckedAdd I64),
                Code::CheckedSub64 => checked!(CheckedSub I64),
                Code::CheckedMul64 => checked!(CheckedMul I64),
                Code::AddImm32 => reg!(a) = eval::wrap(Type::I32, reg!(b).wrapping_add(imm!(c))),
                Code::AddImm64 => reg!(a) = reg!(b).wrapping_add(imm!(c)),
                Code::Unary => {
                    let result = eval::unary(opcode(), number(1), number(2), reg!(b));
                    reg!(a) = result.expect("the translator chose an operation on one number");
                }
                Code::Trunc => reg!(a) = eval::wrap(Type::I32, reg!(b)),
                Code::BoxInt => reg!(a) = reg!(b) << 3 | 1,
                Code::UnboxInt => reg!(a) = reg!(b) >> 3,
                Code::IsInt => reg!(a) = reg!(b) & 1,

                Code::LoadI8 => load!(i8 offset),
                Code::LoadU8 => load!(u8 offset),
                Code::LoadI16 => load!(i16 offset),
                Code::LoadU16 => load!(u16 offset),
                Code::LoadI32 => load!(i32 offset),
                Code::LoadU32 => load!(u32 offset),
                Code::Load64 => load!(i64 offset),
                Code::Store8 => store!(u8 offset),
                Code::Store16 => store!(u16 offset),
                Code::Store32 => store!(u32 offset),
                Code::Store64 => store!(u64 offset),
                Code::GetI8 => load!(i8 indexed),
                Code::GetU8 => load!(u8 indexed),
                Code::GetI16 => load!(i16 indexed),
                Code::GetU16 => load!(u16 indexed),
                Code::GetI32 => load!(i32 indexed),
                Code::GetU32 => load!(u32 indexed),
                Code::Get64 => load!(i64 indexed),
                Code::Put8 => store!(u8 indexed),
                Code::Put16 => store!(u16 indexed),
                Code::Put32 => store!(u32 indexed),
                Code::Put64 => store!(u64 indexed),
                Code::Element => reg!(a) = address!(indexed).into(),
                Code::Slice => reg!(a) = slice(reg!(b) as u32, reg!(c) as u32),
                Code::SliceLength => reg!(a) = slice_length(reg!(b)),
                // An empty slice may be the zero of its type, which points nowhere.
                Code::Copy | Code::Clear if reg!(c) == 0 => {}
                Code::Copy => or_fault!(memory.copy(reg!(a) as u32, reg!(b) as u32, bytes!())),
                Code::Clear => or_fault!(memory.range(reg!(a) as u32, bytes!())).fill(0),
                Code::New => allocate!(0, op.d.into()),
                Code::NewVector => allocate!(reg!(c) as u32, bytes!()),
                Code::StackMark => reg!(a) = self.arrays_top.into(),
                Code::ByClass if reg!(b) == 0 || reg!(b) & 1 != 0 => reg!(a) = 0,
                Code::ByClass => {
                    let (class, _) = or_fault!(memory.header(reg!(b) as u32));
                    let entry = self.program.class_tables[op.c as usize].get(class as usize);
                    reg!(a) = (*or_fault!(entry.ok_or(Fault::BadClass))).into();
                }

                Code::Step => match &mut self.program.steps_left {
                    Some(left @ 1..) => *left -= 1,
                    _ => break Stop::OutOfSteps,
                },
                Code::Jump => pc = op.d as usize,
                Code::JumpEq => jump_if!(Eq, reg!(b)),
                Code::JumpNe => jump_if!(Ne, reg!(b)),
                Code::JumpLt => jump_if!(Lt, reg!(b)),
                Code::JumpLe => jump_if!(Le, reg!(b)),
                Code::JumpULt => jump_if!(ULt, reg!(b)),
                Code::JumpULe => jump_if!(ULe, reg!(b)),
                Code::JumpEqImm => jump_if!(Eq, imm!(b)),
                Code::JumpNeImm => jump_if!(Ne, imm!(b)),
                Code::JumpLtImm => jump_if!(Lt, imm!(b)),
                Code::JumpGeImm => jump_if!(Ge, imm!(b)),
                Code::JumpULtImm => jump_if!(ULt, imm!(b)),
                Code::JumpUGeImm => jump_if!(UGe, imm!(b)),
                Code::JumpFloat32 => jump_if!(holds!(Type::F32, a, b) == (op.c != 0)),
                Code::JumpFloat64 => jump_if!(holds!(Type::F64, a, b) == (op.c != 0)),
                Code::Switch => pc = self.program.switches[op.b as usize].target(reg!(a)) as usize,
                Code::Call => call!(op.b as usize),
                Code::CallValue => call!((reg!(b) as usize).wrapping_sub(1)),
                Code::TailCall => tail_call!(op.b as usize),
                Code::TailCallValue => tail_call!((reg!(b) as usize).wrapping_sub(1)),
                Code::Return => {
                    let result = reg!(a);
                    let Some(caller) = self.frames.pop() else { break Stop::Finished(result) };
                    (self.now.base, self.now.locals_top) = (caller.base, caller.locals_top);
                    pc = caller.pc as usize;
                    window = &mut self.registers[caller.base as usize..];
                    window[caller.result as usize] = result;
                }
                Code::Caught => reg!(a) = take(&mut self.exception),
                Code::Fault => break Stop::Fault(self.program.faults[op.b as usize]),
                Code::Raise | Code::Host | Code::StackArray | Code::StackRelease => {
                    break Stop::Slow;
                }
            }
        };
        self.now.pc = pc as Pc;
        stop
    }
}
