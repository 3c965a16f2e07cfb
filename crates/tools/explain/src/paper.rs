//! The processor of an exam paper: three-address code as the machine layer's own.

use std::ops::Range;

use cranelift_entity::EntityRef;
use lectern_explore::story::Notation;
use lectern_explore::{At, NOWHERE, SourceMap};
use lectern_ir::{Function, Opcode, Pos, Trace, Value};
use lectern_machine::{
    Block, BlockData, Capture, Code, Constant, Inst, Kind, Line, Machine, Op, Operand, Order, Reg,
    RegSet, Registers, Selector, Target, Tie, Tile, Traits, VReg,
};

use crate::code::{Program, Role, Statement};

/// As in the textbooks, a loop is guessed to go round this often.
const TRIPS: f32 = 10.0;

pub(crate) struct Paper;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Operation {
    pub latency: u8,
    pub duration: u8,
    pub is_two_address: bool,
}

/// A leaf of a pattern in the user's rules.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Leaf {
    /// Whatever the rules for this nonterminal can cover.
    Goal(usize),
    Variable,
    Constant,
    Number(i64),
    /// The variable with this number.
    Named(i64),
}

impl Target for Paper {
    type Op = Operation;
    type Symbol = Leaf;
    type Action = ();

    const READ_LATENCY: u32 = 0;

    /// The user's rules go to the matcher directly.
    fn tiles(_: Opcode) -> &'static [Tile<Paper>] {
        &[]
    }

    fn subtiles(_: Leaf) -> &'static [Tile<Paper>] {
        &[]
    }

    fn leaf_matches(leaf: Leaf, function: &Function, value: Value) -> bool {
        match leaf {
            Leaf::Goal(_) => true,
            Leaf::Variable => function[value].op == Opcode::Param,
            Leaf::Constant => function.bits_of(value).is_some(),
            Leaf::Number(number) => function.bits_of(value) == Some(number),
            Leaf::Named(variable) => {
                function[value].op == Opcode::Param && function[value].imm == variable
            }
        }
    }

    fn is_free_conversion(_: &Function, _: Value) -> bool {
        false
    }

    fn build(_: &mut Selector<Paper>, (): (), _: Value, _: &[Capture<Paper>]) -> Operation {
        unreachable!("there is no tile to build")
    }

    fn traits(Operation { latency, is_two_address, .. }: Operation) -> Traits {
        Traits {
            latency,
            tie: if is_two_address { Tie::First } else { Tie::None },
            ..Traits::PLAIN
        }
    }

    fn duration(operation: Operation) -> u32 {
        operation.duration.into()
    }
}

pub(crate) fn registers(count: u8) -> Registers {
    Registers {
        allocatable: [(0..count).map(Reg).collect(), (0..count).map(Reg).collect()],
        callee_saved: RegSet::EMPTY,
        arguments: [&[], &[]],
        result: [Reg(0); 2],
    }
}

/// A program as code. Variable `n` is virtual register `n`, and statement `n` is on line `n + 1`.
pub(crate) struct Sheet<'a> {
    pub program: &'a Program,
    pub map: &'a SourceMap,
    registers: &'a [String],
    /// See [`Sheet::with_memory`].
    memory: Option<VReg>,
    /// The statements that start blocks, and last the number of statements.
    starts: Vec<usize>,
}

impl<'a> Sheet<'a> {
    pub(crate) fn new(
        program: &'a Program,
        map: &'a SourceMap,
        registers: &'a [String],
    ) -> Sheet<'a> {
        let mut starts = vec![0, program.statements.len()];
        for (index, statement) in program.statements.iter().enumerate() {
            starts.extend(statement.target.as_ref().map(|target| program.labels[&target.text]));
            starts.extend(
                matches!(statement.role, Role::Jump | Role::Branch | Role::Return)
                    .then_some(index + 1),
            );
        }
        starts.sort_unstable();
        starts.dedup();
        Sheet { program, map, registers, memory: None, starts }
    }

    /// Makes memory one more variable, which a store writes and a load reads. So a load waits out
    /// the latency of a store.
    pub(crate) fn with_memory(self) -> Sheet<'a> {
        Sheet { memory: Some(VReg::new(self.program.variables.len())), ..self }
    }

    /// The statements from a label to a jump back to it, in the order of the jumps.
    pub(crate) fn loops(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.program.statements.len())
            .filter_map(|from| Some(self.target(from).filter(|&to| to <= from)?..from + 1))
    }

    /// The statements of each block, after the entry block, which has none. The last is empty too.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = (Block, Range<usize>)> {
        let ends = self.starts.iter().skip(1).chain(self.starts.last());
        self.starts.iter().zip(ends).map(|(&start, &end)| (self.block_at(start), start..end))
    }

    fn block_at(&self, statement: usize) -> Block {
        Block::new(1 + self.starts.partition_point(|&start| start < statement))
    }

    /// Where a statement jumps.
    pub(crate) fn target(&self, statement: usize) -> Option<usize> {
        Some(self.program.labels[&self.program.statements[statement].target.as_ref()?.text])
    }

    /// `inputs` are given their values on entry. With `has_moves`, a copy can be coalesced.
    pub(crate) fn machine(
        &self,
        inputs: &[VReg],
        has_moves: bool,
        operation: impl Fn(&Statement) -> Operation,
    ) -> Machine<Paper> {
        let mut machine = Machine::<Paper>::default();
        machine.trace = Trace::new(true);
        let (code, statements) = (&mut machine.code, &self.program.statements);
        for _ in 0..self.program.variables.len() + usize::from(self.memory.is_some()) {
            code.new_vreg(Kind::Int);
        }
        let input = |&vreg| Inst {
            op: Op::Param,
            order: Order::Fixed,
            result: Some(vreg),
            operands: 0..0,
            pos: Pos::default(),
        };
        code.insts.extend(inputs.iter().map(input));
        let entry = BlockData { insts: 0..inputs.len(), frequency: 1.0, ..Default::default() };
        code.blocks.push(BlockData { targets: [self.block_at(0)].into_iter().collect(), ..entry });
        let mut loops: Vec<_> = self.loops().collect();
        loops.sort_by_key(|body| (body.start, std::cmp::Reverse(body.end)));
        loops.dedup_by_key(|body| body.start);
        for (_, range) in self.blocks() {
            let first = code.insts.len();
            for index in range.clone() {
                let statement = &statements[index];
                let is_move = has_moves && statement.role == Role::Copy;
                push(
                    code,
                    statement,
                    index,
                    self.memory,
                    if is_move { Op::Move } else { Op::Target(operation(statement)) },
                );
            }
            let last = range.clone().last();
            let falls = last
                .is_some_and(|last| !matches!(statements[last].role, Role::Jump | Role::Return));
            let targets = last
                .and_then(|last| self.target(last))
                .into_iter()
                .chain(falls.then_some(range.end));
            let depth = loops.iter().filter(|body| body.contains(&range.start)).count();
            code.blocks.push(BlockData {
                insts: first..code.insts.len(),
                targets: targets.map(|target| self.block_at(target)).collect(),
                frequency: TRIPS.powi(depth.min(12) as i32),
                ..Default::default()
            });
        }
        machine
    }

    fn statement(&self, line: &Line) -> Option<&Statement> {
        self.program.statements.get((line.pos.line as usize).checked_sub(1)?)
    }
}

fn push(
    code: &mut Code<Paper>,
    statement: &Statement,
    index: usize,
    memory: Option<VReg>,
    op: Op<Operation>,
) {
    let (order, kind): (Order, fn(VReg) -> Operand) = match statement.role {
        Role::Copy => (Order::Free, Operand::Any),
        Role::Compute => (Order::Free, Operand::Reg),
        Role::Load => (Order::Reads, Operand::Reg),
        Role::Store => (Order::Writes, Operand::Reg),
        Role::Call => (Order::Writes, Operand::Any),
        Role::Jump | Role::Branch => (Order::Fixed, Operand::Reg),
        Role::Return => (Order::Fixed, Operand::Any),
    };
    let (first, constant) = (code.operands.len() as u32, Operand::Const(Constant::Int(0)));
    code.operands.extend(
        statement.operands.iter().map(|used| used.map_or(constant, |used| kind(VReg::new(used)))),
    );
    let is_reader = matches!(statement.role, Role::Load | Role::Call);
    code.operands.extend(memory.filter(|_| is_reader).map(kind));
    let result =
        statement.result.map(VReg::new).or(memory.filter(|_| statement.role == Role::Store));
    let pos = Pos { line: index as u32 + 1, ..Pos::default() };
    code.insts.push(Inst { op, order, result, operands: first..code.operands.len() as u32, pos });
}

impl Notation for Sheet<'_> {
    fn name(&self, vreg: VReg) -> String {
        self.program
            .variables
            .get_index(vreg.index())
            .map_or_else(|| vreg.to_string(), |(name, _)| name.clone())
    }

    fn register(&self, reg: Reg) -> String {
        self.registers[reg.0 as usize].clone()
    }

    fn text(&self, line: &Line, name: &dyn Fn(VReg) -> String) -> String {
        let vregs = line.result.into_iter().chain(line.uses());
        let names: Vec<String> =
            vregs.filter(|&vreg| Some(vreg) != self.memory).map(name).collect();
        match self.statement(line) {
            None => format!("{} on entry", names.concat()),
            Some(_) if line.name == Line::MOVE => names.join(&format!(" {} ", self.program.assign)),
            Some(statement) => {
                let names = names.iter().map(String::as_str).chain([""]);
                statement.pieces.iter().zip(names).flat_map(|(piece, name)| [piece, name]).collect()
            }
        }
    }

    fn at(&self, line: &Line) -> At {
        self.statement(line).map_or(NOWHERE, |statement| self.map.span(statement.span))
    }

    fn label(&self, block: Block) -> Option<String> {
        let start = self.starts[block.index().checked_sub(1)?];
        let mut targets =
            self.program.statements.iter().filter_map(|statement| statement.target.as_ref());
        Some(targets.find(|target| self.program.labels[&target.text] == start)?.text.clone())
    }
}
