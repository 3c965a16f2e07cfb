//! Instruction selection by maximal munch.
//!
//! It goes backward through the function, so every use is seen before its definition. A pure value
//! gets code only if some tile has asked for it in a register; otherwise tiles have covered it.

mod blocks;
pub(crate) mod tiles;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use lectern_ir::analysis::CallGraph;
use lectern_ir::{
    self as ir, Flags, FuncId, Function, Host, Module, Opcode, Pos, Trace, Type, Value, eval,
};
use rustc_hash::FxHashMap;

use crate::{
    Binding, Class, Code, Constant, Event, Inst, Kind, Op, Operand, Options, Order, Target, VReg,
};
use blocks::{Blocks, Source};

/// Which calls may collect garbage. Across the others, a reference is like any integer.
pub struct Collections {
    functions: EntitySet<FuncId>,
    /// Whether anything in the program allocates.
    pub are_possible: bool,
}

impl Collections {
    pub fn new(module: &Module, calls: &CallGraph) -> Collections {
        let mut functions = EntitySet::new();
        functions.insert(Host::Allocate.id());
        let allocates = |id: FuncId| {
            calls.contains(id, Opcode::Allocate)
                || calls.callees(id).any(|callee| callee == Host::Allocate.id())
        };
        functions.extend(calls.bottom_up.iter().flatten().copied().filter(|&id| allocates(id)));
        let are_possible = functions.iter().count() > 1;
        // Any call may find the stack exhausted, so the second round sees if that can collect.
        for _ in 0..2 {
            let all_do = functions.contains(module.decls.stack_failure());
            for component in calls.bottom_up.iter().filter(|_| are_possible) {
                let collects = |&id: &FuncId| {
                    calls.calls_values(id) || calls.callees(id).any(|f| functions.contains(f))
                };
                if all_do || component.iter().any(collects) {
                    functions.extend(component.iter().copied());
                }
            }
        }
        Collections { functions, are_possible }
    }

    /// The callee is given if it is known.
    pub fn during_call_of(&self, callee: Option<FuncId>) -> bool {
        self.are_possible && callee.is_none_or(|callee| self.functions.contains(callee))
    }
}

#[derive(Clone, Copy, Default)]
struct Facts {
    uses: u32,
    /// Two instructions have the same epoch if they share a block and no write lies between.
    epoch: u32,
    vreg: Option<VReg>,
}

#[derive(Default)]
pub(crate) struct Scratch {
    blocks: Blocks,
    values: SecondaryMap<Value, Facts>,
    /// The constants that loops want in registers, by the block that loads them beforehand.
    hoisted: SecondaryMap<ir::Block, Vec<VReg>>,
    hoisted_vregs: FxHashMap<(ir::Block, Constant), VReg>,
    /// The constants that the instruction under way wants loaded.
    wanted: Vec<VReg>,
    /// The `bind` behind each [`Op::Bind`].
    binds: Vec<Value>,
}

pub struct Selector<'a, T: Target> {
    pub function: &'a Function,
    options: &'a Options<'a>,
    code: &'a mut Code<T>,
    scratch: &'a mut Scratch,
    block: ir::Block,
    pos: Pos,
}

pub(crate) fn run<T: Target>(
    function: &Function,
    options: &Options,
    code: &mut Code<T>,
    scratch: &mut Scratch,
    trace: &mut Trace<Event>,
) {
    code.blocks.clear();
    code.insts.clear();
    code.operands.clear();
    code.vregs.clear();
    scratch.blocks.plan(function, options.cold, code);
    scratch.gather_facts(function);
    let (block, pos) = (Function::ENTRY, Pos::default());
    let mut selector = Selector { function, options, code, scratch, block, pos };
    let mut captures = vec![];
    for id in selector.code.blocks.keys().rev() {
        let start = selector.code.insts.len();
        match selector.scratch.blocks.sources[id.index()] {
            Source::Block(block) => selector.block(block, &mut captures, trace),
            Source::Edge(block, index) => {
                selector.pos = function[function.terminator(block)].pos;
                selector.generic(Op::Jump, None, &[]);
                selector.pass_arguments(&function[block].edges[index]);
            }
        }
        selector.code.blocks[id].insts = start..selector.code.insts.len();
    }
    code.bindings = std::mem::take(&mut selector.scratch.binds)
        .into_iter()
        .map(|bind| selector.binding(bind))
        .collect();
    code.insts.reverse();
    let total = code.insts.len();
    code.blocks.values_mut().for_each(|b| b.insts = total - b.insts.end..total - b.insts.start);
}

/// The operations that need no tile.
fn is_generic(op: Opcode) -> bool {
    use Opcode::*;
    matches!(op, Call | TailCall | Return | Raise | Jump | Try | Unreachable | Bind)
}

impl Scratch {
    pub(crate) fn values(&self) -> Vec<(VReg, Value)> {
        self.values.iter().filter_map(|(value, facts)| Some((facts.vreg?, value))).collect()
    }

    fn gather_facts(&mut self, function: &Function) {
        self.values.clear();
        self.values.resize(function.values.len());
        self.hoisted_vregs.clear();
        let mut epoch = 0;
        for block in self.blocks.cfg.order.iter().map(|&block| &function[block]) {
            epoch += 1;
            for &value in block.insts.iter().filter(|&&value| function[value].op != Opcode::Bind) {
                self.values[value].epoch = epoch;
                epoch += u32::from(function[value].op.has(Flags::WRITES.or(Flags::EFFECT)));
                function[value].args.iter().for_each(|&arg| self.values[arg].uses += 1);
            }
            block
                .edges
                .iter()
                .flat_map(|edge| &edge.args)
                .for_each(|&arg| self.values[arg].uses += 1);
        }
    }
}

impl<T: Target> Selector<'_, T> {
    fn block(
        &mut self,
        block: ir::Block,
        captures: &mut Vec<tiles::Capture<T>>,
        trace: &mut Trace<Event>,
    ) {
        let function = self.function;
        self.block = block;
        for &value in function[block].insts.iter().rev() {
            let inst = &function[value];
            let result = self.scratch.values[value].vreg;
            if result.is_none() && !inst.op.has_effect() && inst.op != Opcode::Bind {
                continue;
            }
            self.pos = inst.pos;
            let result = (inst.ty != Type::Void).then(|| self.vreg(value));
            match inst.op {
                Opcode::Call => {
                    let collects =
                        self.options.collections.during_call_of(function.function_of(inst.args[0]));
                    self.generic(Op::Call { collects }, result, &inst.args);
                }
                Opcode::Bind => {
                    self.generic(Op::Bind(self.scratch.binds.len() as u32), None, &[]);
                    self.scratch.binds.push(value);
                }
                Opcode::TailCall => self.generic(Op::TailCall, None, &inst.args),
                Opcode::Return => self.generic(Op::Return, None, &inst.args),
                Opcode::Raise => self.generic(Op::Raise, None, &inst.args),
                Opcode::Unreachable => self.generic(Op::Unreachable, None, &[]),
                Opcode::Jump | Opcode::Try => {
                    self.generic(Op::Jump, None, &[]);
                    // A protected block leaves its moves to a block on the edge.
                    if self.scratch.blocks.cfg.protector(function, block).is_none() {
                        self.pass_arguments(&function[block].edges[0]);
                    }
                }
                _ => {
                    let matcher = tiles::Matcher::<T>::new(function, &self.scratch.values);
                    let (tile, reads) = matcher.munch(value, captures);
                    trace.record(|| {
                        let candidates = matcher.candidates(T::tiles(inst.op), value);
                        Event::Tiled { value, candidates, following: self.code.insts.len() }
                    });
                    self.tile(
                        tile.action.expect("a tile has an action"),
                        reads,
                        value,
                        result,
                        captures,
                    );
                }
            }
            if inst.op.has(Flags::ENDS_BLOCK) {
                self.scratch.wanted.append(&mut self.scratch.hoisted[block]);
            }
            while let Some(vreg) = self.scratch.wanted.pop() {
                let constant = self.code.vregs[vreg].constant.expect("only constants are wanted");
                self.unary(Op::Move, vreg, Operand::Const(constant));
            }
        }
        if block == Function::ENTRY {
            self.parameters();
        }
    }

    fn tile(
        &mut self,
        action: T::Action,
        covers_read: bool,
        root: Value,
        result: Option<VReg>,
        captures: &[tiles::Capture<T>],
    ) {
        let (inst, first) = (&self.function[root], self.code.operands.len() as u32);
        let op = Op::Target(T::build(self, action, root, captures));
        for &arg in inst.op.failure_index().map_or(&[][..], |at| &inst.args[at..]) {
            let operand = self.any(arg);
            self.push(operand.vreg().map_or(operand, Operand::Late));
        }
        let order = match inst.op {
            op if op.has(Flags::CHECKS) => Order::Checks,
            Opcode::Write | Opcode::WriteLanes | Opcode::Barrier => Order::Writes,
            op if op.has_effect() => Order::Fixed,
            op if covers_read || op.has(Flags::READS.or(Flags::GUARDED)) => Order::Reads,
            _ => Order::Free,
        };
        let operands = first..self.code.operands.len() as u32;
        self.code.insts.push(Inst { op, order, result, operands, pos: self.pos });
    }

    fn generic(&mut self, op: Op<T::Op>, result: Option<VReg>, args: &[Value]) {
        let first = self.code.operands.len() as u32;
        for &arg in args {
            let operand = self.any(arg);
            self.push(operand);
        }
        let operands = first..self.code.operands.len() as u32;
        self.code.insts.push(Inst { op, order: Order::Fixed, result, operands, pos: self.pos });
    }

    fn unary(&mut self, op: Op<T::Op>, to: VReg, from: Operand) {
        let inst = self.code.unary(op, to, from, self.pos);
        self.code.insts.push(inst);
    }

    /// The moves happen all at once, so an argument that is a parameter of the same block is
    /// copied first. Coalescing takes away the copies that were not needed.
    fn pass_arguments(&mut self, edge: &ir::Edge) {
        let mut copies = vec![];
        for (&param, &arg) in self.function[edge.target].params.iter().zip(&edge.args).rev() {
            let source = self.look_through(arg);
            if source == param || self.scratch.values[param].uses == 0 {
                continue;
            }
            let (to, mut from) = (self.vreg(param), self.any(source));
            if self.function[source].op == Opcode::Param
                && self.function[source].block == edge.target
            {
                let copy = self.code.new_vreg(self.kind(self.function[source].ty));
                copies.push((copy, std::mem::replace(&mut from, Operand::Any(copy))));
            }
            self.unary(Op::Move, to, from);
        }
        copies.into_iter().for_each(|(copy, from)| self.unary(Op::Move, copy, from));
    }

    fn parameters(&mut self) {
        let mut places = self.options.registers.argument_places();
        for &param in self.function.params() {
            let is_float = self.function[param].ty.is_float();
            let place = places.take(if is_float { Class::Float } else { Class::Int });
            if let Some(vreg) = self.scratch.values[param].vreg {
                self.unary(Op::Param, vreg, Operand::Passed(place));
            }
        }
    }

    /// Only once all is selected is it known whether a value has a register.
    fn binding(&self, bind: Value) -> Binding {
        let inst = &self.function[bind];
        if let Some(mark) = inst.mark() {
            return Binding::Mark(mark);
        }
        let (local, value) = (inst.handle(), inst.args.first().map(|&arg| self.look_through(arg)));
        let constant = value.and_then(|value| self.constant(value));
        match (constant, value.and_then(|value| self.scratch.values[value].vreg)) {
            (Some(constant), _) => Binding::Constant(local, constant),
            (None, Some(vreg)) => Binding::Register(local, vreg),
            (None, None) => Binding::Lost(local),
        }
    }

    fn kind(&self, ty: Type) -> Kind {
        match ty {
            Type::F32 | Type::F64 => Kind::Float,
            Type::Lanes => Kind::Lanes,
            Type::Any if self.options.collections.are_possible => Kind::Ref,
            Type::Addr if self.options.collections.are_possible => Kind::Interior,
            _ => Kind::Int,
        }
    }

    fn vreg(&mut self, value: Value) -> VReg {
        let kind = self.kind(self.function[value].ty);
        *self.scratch.values[value].vreg.get_or_insert_with(|| self.code.new_vreg(kind))
    }

    fn look_through(&self, mut value: Value) -> Value {
        while T::is_free_conversion(self.function, value) {
            value = self.function[value].args[0];
        }
        value
    }

    // What a target builds its operands with.

    pub fn push(&mut self, operand: Operand) {
        self.code.operands.push(operand);
    }

    pub fn constant(&self, value: Value) -> Option<Constant> {
        let ir::Inst { op, ty, imm, .. } = self.function[value];
        op.has(Flags::CONSTANT).then(|| match op {
            Opcode::Const if ty.is_float() => Constant::Float(imm),
            Opcode::Const => Constant::Int(eval::unsigned(ty, imm) as i64),
            _ => Constant::Address { op, index: imm as u32, offset: 0 },
        })
    }

    /// A value wherever it is: in a register, in a slot, or as a constant.
    pub fn any(&mut self, value: Value) -> Operand {
        let value = self.look_through(value);
        self.constant(value).map_or_else(|| Operand::Any(self.vreg(value)), Operand::Const)
    }

    /// A value in a register. A loop's constant is loaded once ahead of the loop, and if that
    /// costs a register that is needed, the allocator moves it back.
    pub fn reg(&mut self, value: Value) -> Operand {
        let value = self.look_through(value);
        let Some(constant) = self.constant(value) else { return Operand::Reg(self.vreg(value)) };
        let Scratch {
            blocks: Blocks { loops, dominators, .. },
            hoisted,
            hoisted_vregs,
            wanted,
            ..
        } = self.scratch;
        let mut make = |list: &mut Vec<VReg>| {
            let is_float = matches!(constant, Constant::Float(_));
            let vreg = self.code.new_vreg(if is_float { Kind::Float } else { Kind::Int });
            self.code.vregs[vreg].constant = Some(constant);
            *list.push_mut(vreg)
        };
        Operand::Reg(
            match loops.of(self.block).and_then(|id| dominators.parent(loops.all[id].header)) {
                Some(ahead) => *hoisted_vregs
                    .entry((ahead, constant))
                    .or_insert_with(|| make(&mut hoisted[ahead])),
                None => make(wanted),
            },
        )
    }
}
