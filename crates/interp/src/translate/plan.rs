//! Decides where each value of a function lives, by linear scan (Poletto and Sarkar, 1999).
//! Reusing registers keeps frames small enough for deep recursion.
//!
//! ```text
//! window = parameters | variables and constants | values | outgoing arguments | scratch
//! ```

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use lectern_ir::analysis::Cfg;
use lectern_ir::{Block, Edge, Flags, Function, Inst, Opcode, ShapeKind, Type, Types, Value};

use crate::bytecode::Reg;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Home {
    /// A constant that is made where it is needed.
    #[default]
    Nowhere,
    Register(Reg),
    /// Computed straight into the place of this argument of the next call.
    Argument(u32),
    /// A comparison or an address that its users compute as part of their own op.
    Folded,
    /// A constant that a loop needs, made once on entry.
    Hoisted(Reg),
    /// The place of a scalar local that is only loaded and stored, and so lives in a register.
    Variable(Reg),
}

#[derive(Default)]
pub(super) struct Plan {
    pub homes: SecondaryMap<Value, Home>,
    /// Instructions are numbered along the blocks in order; parameters have their block's start.
    pub positions: SecondaryMap<Value, u32>,
    /// The registers below the outgoing arguments.
    pub frame: u32,
    pub most_arguments: u32,
    /// As in `Program::roots`.
    pub roots: Vec<(Reg, Range<u32>)>,
}

#[derive(Clone, Copy, Default)]
struct Uses {
    count: u32,
    /// How many are as the place of a load or store, or as the comparison of a branch or check.
    foldable: u32,
    /// The position of the last.
    end: u32,
    /// A parameter that it is passed to, whose register would save a move.
    passed_to: Option<Value>,
    is_wanted_in_loop: bool,
}

pub(super) fn plan(body: &Function, cfg: &Cfg, types: &Types) -> Plan {
    let mut planner = Planner {
        body,
        cfg,
        plan: Plan::default(),
        uses: SecondaryMap::with_capacity(body.values.len()),
        spans: SecondaryMap::new(),
        loop_ends: SecondaryMap::new(),
    };
    planner.number();
    planner.fold();
    planner.find_ends();
    let is_scalar =
        |ty| matches!(ty, Type::Place(shape) if matches!(types[shape], ShapeKind::Scalar(_)));
    let fixed = planner.place_constants(is_scalar);
    planner.place_in_passing();
    planner.scan(fixed);
    planner.list_roots(types);
    planner.plan
}

/// The edges by which control leaves the end of a block. The edge to a handler belongs to the
/// protected block, all through which its arguments and the handler's live values must last.
fn exits<'a>(
    body: &'a Function,
    cfg: &Cfg,
    block: Block,
) -> impl Iterator<Item = &'a Edge> + use<'a> {
    let handler = cfg.protector(body, block).map(|protector| &body[protector].edges[1]);
    body[block].edges.iter().chain(handler)
}

struct Planner<'a> {
    body: &'a Function,
    cfg: &'a Cfg,
    plan: Plan,
    uses: SecondaryMap<Value, Uses>,
    /// The positions of a block's start and its terminator.
    spans: SecondaryMap<Block, (u32, u32)>,
    /// The last position from which an edge leads back to a block; 0 if none does.
    loop_ends: SecondaryMap<Block, u32>,
}

impl<'a> Planner<'a> {
    fn insts(&self, block: Block) -> impl DoubleEndedIterator<Item = Value> + use<'a> {
        let body = self.body;
        body[block].insts.iter().copied().filter(move |&inst| body[inst].op != Opcode::Bind)
    }

    /// Numbers the instructions, counts uses and finds loops.
    fn number(&mut self) {
        let (body, mut position) = (self.body, 0);
        for &block in &self.cfg.order {
            position += 1;
            let start = position;
            body[block].params.iter().for_each(|&param| self.plan.positions[param] = start);
            for value in self.insts(block) {
                let inst = &body[value];
                position += 1;
                self.plan.positions[value] = position;
                inst.args.iter().for_each(|&arg| self.uses[arg].count += 1);
                if matches!(inst.op, Opcode::Load | Opcode::Store) {
                    self.uses[inst.args[0]].foldable += 1;
                }
                let callee = match inst.op {
                    Opcode::Call | Opcode::TailCall => Some(0),
                    op => op.failure_index(),
                };
                let arguments = callee.map_or(0, |index| inst.args.len() - index - 1);
                self.plan.most_arguments = self.plan.most_arguments.max(arguments as u32);
            }
            self.spans[block] = (start, position);
            for edge in exits(body, self.cfg, block) {
                for (&arg, &param) in edge.args.iter().zip(&body[edge.target].params) {
                    self.uses[arg].count += 1;
                    self.uses[arg].passed_to = Some(param);
                }
                if self.cfg.rank(edge.target) <= self.cfg.rank(block) {
                    self.loop_ends[edge.target] = position;
                }
            }
        }
    }

    fn fold(&mut self) {
        for &block in &self.cfg.order {
            for value in self.insts(block) {
                let (inst, uses) = (&self.body[value], self.uses[value]);
                match inst.op {
                    Opcode::Field | Opcode::Element if uses.count == uses.foldable => {
                        self.plan.homes[value] = Home::Folded;
                    }
                    Opcode::Branch | Opcode::Check => {
                        let condition = inst.args[0];
                        if matches!(self.body[condition].op, Opcode::Cmp | Opcode::FCmp) {
                            // A branch can compare as fast as it can test a stored result.
                            self.uses[condition].foldable += 1;
                            if self.uses[condition].foldable == self.uses[condition].count {
                                self.plan.homes[condition] = Home::Folded;
                            }
                        }
                    }
                    _ => {}
                }
            }
        }
    }

    /// Finds the last position at which each value may be needed. One that is used in a loop that
    /// began after it was made is needed until that loop ends.
    fn find_ends(&mut self) {
        let body = self.body;
        // Loops that overlap, as only irreducible ones do, are stretched until they nest.
        let mut open: Vec<Block> = vec![];
        for &block in self.cfg.order.iter().rev() {
            let (start, mut end) = (self.spans[block].0, self.loop_ends[block]);
            if end > start {
                while let Some(inner) = open.pop_if(|inner| self.spans[*inner].0 <= end) {
                    end = end.max(self.loop_ends[inner]);
                }
                self.loop_ends[block] = end;
                open.push(block);
            }
        }
        let mut loops: Vec<(u32, u32)> = vec![];
        for &block in &self.cfg.order {
            let (start, end) = self.spans[block];
            while loops.pop_if(|&mut (_, end)| end < start).is_some() {}
            if self.loop_ends[block] > start {
                loops.push((start, self.loop_ends[block]));
            }
            for value in self.insts(block) {
                if self.plan.homes[value] != Home::Folded {
                    self.use_operands(value, self.plan.positions[value], &loops);
                }
            }
            for &arg in exits(body, self.cfg, block).flat_map(|edge| &edge.args) {
                self.use_at(arg, end, &loops);
            }
        }
    }

    fn use_operands(&mut self, user: Value, position: u32, loops: &[(u32, u32)]) {
        let inst = &self.body[user];
        for (index, &arg) in inst.args.iter().enumerate() {
            if self.plan.homes[arg] == Home::Folded {
                self.use_operands(arg, position, loops);
                continue;
            }
            self.use_at(arg, position, loops);
            let can_be_immediate = match inst.op {
                Opcode::Add | Opcode::Sub | Opcode::Cmp => index == 1,
                Opcode::Call | Opcode::TailCall | Opcode::Switch | Opcode::Return => true,
                op => op.failure_index().is_some_and(|failure| index >= failure),
            };
            self.uses[arg].is_wanted_in_loop |= !loops.is_empty() && !can_be_immediate;
        }
    }

    fn use_at(&mut self, value: Value, position: u32, loops: &[(u32, u32)]) {
        let made = self.plan.positions[value];
        let outermost_since = loops.get(loops.partition_point(|&(start, _)| start <= made));
        let end = outermost_since.map_or(position, |&(_, end)| end + 1);
        self.uses[value].end = self.uses[value].end.max(end);
    }

    /// Gives registers of their own to variables and to the constants of loops, after those of
    /// the parameters, and returns the first that is left.
    fn place_constants(&mut self, is_scalar: impl Fn(Type) -> bool) -> Reg {
        let mut next = self.body.params().len() as Reg;
        for (value, inst) in self.body.values.iter() {
            let uses = self.uses[value];
            if uses.count == 0 || !inst.op.has(Flags::CONSTANT) {
                continue;
            }
            let is_variable = inst.op == Opcode::Local && uses.count == uses.foldable;
            self.plan.homes[value] = if is_variable && is_scalar(inst.ty) {
                Home::Variable(next)
            } else if uses.is_wanted_in_loop {
                Home::Hoisted(next)
            } else {
                continue;
            };
            next += 1;
        }
        next
    }

    /// Saves the moves of values that only pass between neighbours in a block: out of a variable
    /// that keeps its value meanwhile, into a variable, or into an argument.
    fn place_in_passing(&mut self) {
        let body = self.body;
        let mut next_store: SecondaryMap<Value, u32> = SecondaryMap::with_default(u32::MAX);
        for &block in self.cfg.order.iter().rev() {
            let mut next: Option<Value> = None;
            let mut next_call: Option<Value> = None;
            for value in self.insts(block).rev() {
                let (inst, uses) = (&body[value], self.uses[value]);
                let variable = |inst: &Inst| match self.plan.homes[inst.args[0]] {
                    Home::Variable(register) => Some(register),
                    _ => None,
                };
                let stored_to = (next.map(|next| &body[next]))
                    .filter(|next| next.op == Opcode::Store && next.args[1] == value)
                    .and_then(variable);
                let passed_as = next_call
                    .filter(|_| uses.count == 1)
                    .and_then(|call| body[call].args[1..].iter().position(|&arg| arg == value));
                if inst.op == Opcode::Load
                    && let Some(register) = variable(inst)
                    && uses.end <= self.spans[block].1
                    && uses.end <= next_store[inst.args[0]]
                {
                    self.plan.homes[value] = Home::Register(register);
                } else if let Some(register) = stored_to.filter(|_| uses.count == 1) {
                    self.plan.homes[value] = Home::Register(register);
                } else if let Some(index) = passed_as {
                    self.plan.homes[value] = Home::Argument(index as u32);
                }
                match inst.op {
                    Opcode::Store => next_store[inst.args[0]] = self.plan.positions[value],
                    Opcode::Call | Opcode::TailCall => next_call = Some(value),
                    _ => {}
                }
                next = Some(value);
            }
        }
    }

    /// Gives a register to every value that has no home yet. A result may take that of an operand.
    fn scan(&mut self, fixed: Reg) {
        let body = self.body;
        let mut free: BTreeSet<Reg> = (0..body.params().len() as Reg).collect();
        let mut active: BinaryHeap<Reverse<(u32, Reg)>> = BinaryHeap::new();
        self.plan.frame = fixed;
        for &block in &self.cfg.order {
            for value in body[block].params.iter().copied().chain(self.insts(block)) {
                if body[value].ty == Type::Void || self.plan.homes[value] != Home::Nowhere {
                    continue;
                }
                let position = self.plan.positions[value];
                while let Some(&Reverse((end, register))) = active.peek()
                    && end <= position
                {
                    active.pop();
                    free.insert(register);
                }
                let preferred = match self.uses[value].passed_to.map(|to| self.plan.homes[to]) {
                    Some(Home::Register(register)) => free.take(&register),
                    _ => None,
                };
                let register = preferred.or_else(|| free.pop_first()).unwrap_or_else(|| {
                    self.plan.frame += 1;
                    self.plan.frame - 1
                });
                self.plan.homes[value] = Home::Register(register);
                active.push(Reverse((self.uses[value].end.max(position + 1), register)));
            }
        }
    }

    fn list_roots(&mut self, types: &Types) {
        for (value, inst) in self.body.values.iter().filter(|(_, inst)| inst.ty.is_traced()) {
            let live = self.plan.positions[value] + 1..self.uses[value].end;
            self.plan.roots.push(match (self.plan.homes[value], inst.ty) {
                (Home::Register(register), _) => (register, live),
                (Home::Argument(index), _) => (self.plan.frame + index, live),
                (Home::Variable(register), Type::Place(shape)) if types.holds_traced(shape) => {
                    (register, 0..u32::MAX)
                }
                _ => continue,
            });
        }
    }
}
