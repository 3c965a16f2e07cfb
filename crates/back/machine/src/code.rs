//! Machine instructions over virtual registers. Block parameters have become moves, so this is no
//! longer SSA.

use std::ops::Range;

use cranelift_entity::{PrimaryMap, entity_impl};
use lectern_ir::{Opcode, Pos};
use smallvec::SmallVec;

use crate::{Binding, Class, Passed, Target, Tie, Traits};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VReg(u32);
entity_impl!(VReg, "v");

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "b");

/// What a virtual register holds, as far as the collector cares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Int,
    Float,
    /// Several numbers, in a whole float register.
    Lanes,
    /// An `any`.
    Ref,
    /// An address that may lie inside a heap object.
    Interior,
}

impl Kind {
    pub fn class(self) -> Class {
        if matches!(self, Kind::Float | Kind::Lanes) { Class::Float } else { Class::Int }
    }

    /// The size of its slot.
    pub fn words(self) -> u32 {
        if self == Kind::Lanes { 4 } else { 1 }
    }

    pub fn is_traced(self) -> bool {
        matches!(self, Kind::Ref | Kind::Interior)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// An integer; one of 32 bits is zero-extended.
    Int(i64),
    Float(i64),
    /// The address that a constant of the IR names, with a displacement.
    Address {
        op: Opcode,
        index: u32,
        offset: i32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// Must be in a register.
    Reg(VReg),
    /// May also be in a frame slot, or turn into a constant.
    Any(VReg),
    /// The same, but read after the result is written: an argument of a failure function.
    Late(VReg),
    Const(Constant),
    /// Where a parameter arrives.
    Passed(Passed),
    /// Means something to the target alone, such as the form of the operands that follow.
    Form(u32),
}

impl Operand {
    #[inline]
    pub fn vreg(self) -> Option<VReg> {
        match self {
            Operand::Reg(vreg) | Operand::Any(vreg) | Operand::Late(vreg) => Some(vreg),
            _ => None,
        }
    }
}

/// The operations that every processor has, and the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op<O> {
    /// Its result, like that of `Param` and `Call`, may go straight to a frame slot.
    Move,
    /// The parameters come first, and arrive all at once.
    Param,
    /// The callee, then the arguments. Only a call that `collects` can move objects.
    Call {
        collects: bool,
    },
    TailCall,
    Return,
    Raise,
    Jump,
    Unreachable,
    /// An index into [`Code::bindings`]. It has neither operands nor a result.
    Bind(u32),
    Target(O),
}

/// How far the scheduler may move an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    Free,
    /// Stays between the writes around it, and after earlier checks.
    Reads,
    /// Stays in order with writes and other checks.
    Checks,
    Writes,
    /// Nothing moves across it.
    Fixed,
}

#[derive(Clone, Debug)]
pub struct Inst<O> {
    pub op: Op<O>,
    pub order: Order,
    pub result: Option<VReg>,
    /// A run of [`Code::operands`].
    pub operands: Range<u32>,
    pub pos: Pos,
}

impl<O> Inst<O> {
    pub fn operand_range(&self) -> Range<usize> {
        self.operands.start as usize..self.operands.end as usize
    }
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// A run of [`Code::insts`]; the last is the terminator.
    pub insts: Range<usize>,
    /// The terminator's targets. A block with several is the only predecessor of each.
    pub targets: SmallVec<[Block; 2]>,
    /// Where an exception goes. No other edge leads there, nor then to the target.
    pub handler: Option<Block>,
    /// How often it is guessed to run for each call of the function.
    pub frequency: f32,
    /// For a loop's header, the loop's last block; its blocks are consecutive.
    pub loop_end: Option<Block>,
    pub in_innermost_loop: bool,
}

impl BlockData {
    pub fn successors(&self) -> impl Iterator<Item = Block> {
        self.targets.iter().copied().chain(self.handler)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct VRegData {
    pub kind: Kind,
    /// Its one value, if that is a constant: it is then made again rather than stored.
    pub constant: Option<Constant>,
    /// It has lost its claim to a register, and lives in the slot of this virtual register.
    pub spilled_to: Option<VReg>,
    /// It is spilled, and too costly to follow, so its slot is its own for the whole function.
    pub is_resident: bool,
    /// It carries a spilled value to or from one instruction, so spilling it would not help.
    pub is_carrier: bool,
}

pub struct Code<T: Target> {
    /// In an order in which only loops lead backward; the first is the entry.
    pub blocks: PrimaryMap<Block, BlockData>,
    /// The order in memory, with rarely used blocks last.
    pub layout: Vec<Block>,
    pub insts: Vec<Inst<T::Op>>,
    pub operands: Vec<Operand>,
    pub vregs: PrimaryMap<VReg, VRegData>,
    pub bindings: Vec<Binding>,
}

impl<T: Target> Default for Code<T> {
    fn default() -> Self {
        let (blocks, vregs) = (PrimaryMap::new(), PrimaryMap::new());
        Code { blocks, layout: vec![], insts: vec![], operands: vec![], vregs, bindings: vec![] }
    }
}

impl<T: Target> Code<T> {
    pub fn insts_of(&self, block: Block) -> &[Inst<T::Op>] {
        &self.insts[self.blocks[block].insts.clone()]
    }

    #[inline]
    pub fn operands_of(&self, inst: &Inst<T::Op>) -> &[Operand] {
        &self.operands[inst.operand_range()]
    }

    #[inline]
    pub fn uses(&self, inst: &Inst<T::Op>) -> impl Iterator<Item = VReg> {
        self.operands_of(inst).iter().filter_map(|operand| operand.vreg())
    }

    /// The operands that are still needed when the result is written.
    #[inline]
    pub(crate) fn outliving(&self, inst: &Inst<T::Op>, tie: Tie) -> impl Iterator<Item = VReg> {
        let operands = self.operands_of(inst);
        let outlives = move |operand: &&Operand| {
            matches!(operand, Operand::Late(_))
                || tie == Tie::First && operand.vreg() != operands[0].vreg()
        };
        operands.iter().filter(outlives).filter_map(|operand| operand.vreg())
    }

    pub fn class_of(&self, operand: Operand) -> Class {
        match operand {
            Operand::Const(Constant::Float(_)) => Class::Float,
            _ => operand.vreg().map_or(Class::Int, |vreg| self.vregs[vreg].kind.class()),
        }
    }

    #[inline]
    pub(crate) fn traits(inst: &Inst<T::Op>) -> Traits {
        if let Op::Target(op) = inst.op { T::traits(op) } else { Traits::PLAIN }
    }

    pub fn new_vreg(&mut self, kind: Kind) -> VReg {
        self.vregs.push(VRegData {
            kind,
            constant: None,
            spilled_to: None,
            is_resident: false,
            is_carrier: false,
        })
    }

    /// Makes an instruction with one operand, and leaves it to the caller to place it.
    pub(crate) fn unary(
        &mut self,
        op: Op<T::Op>,
        to: VReg,
        from: Operand,
        pos: Pos,
    ) -> Inst<T::Op> {
        let first = self.operands.len() as u32;
        self.operands.push(from);
        let order = if self.vregs[to].constant.is_some() { Order::Free } else { Order::Fixed };
        Inst { op, order, result: Some(to), operands: first..first + 1, pos }
    }
}
