//! The code for one group of rounds. The lanes are in the order of memory, so in a loop that counts
//! down the last lane is the earliest round.

use lectern_ir::{Block, Cond, Edge, Flags, Inst, Opcode, Shape, Type, Value};
use rustc_hash::FxHashMap;

use super::carried::{self, Carried};
use super::lanes::{Lanes, Parts};
use super::streams::{Position, Streams};
use super::{ROUNDS, Refusal, Subject};
use crate::edit::{branch, ending, jump, passed};

const NO_LANES: Refusal = "it has an operation that lanes lack";
const REGISTER_BYTES: i64 = 32;

/// The lanes that reach some code; none if all do.
type Mask = Option<Parts>;

pub(super) struct Group<'a, 'f> {
    lanes: &'a mut Lanes<'f>,
    subject: Subject<'a>,
    streams: &'a Streams,
    /// How far the counters have moved before this group.
    moved: Value,
    /// The way to the plain loop, which then does this group's rounds.
    retreat: Edge,
    /// The lanes that call for a retreat, as far as that has not been tested yet.
    trouble: Mask,
    values: FxHashMap<Value, Parts>,
    edge_masks: FxHashMap<(Block, u32), Mask>,
    writes: Vec<(Value, Parts, Mask)>,
}

impl<'a, 'f> Group<'a, 'f> {
    /// Fills the current block and more, and gives the partial results for the next group.
    pub(super) fn run(
        lanes: &'a mut Lanes<'f>,
        subject: Subject<'a>,
        carried: &Carried,
        streams: &'a Streams,
        after: Block,
    ) -> Result<Vec<Value>, Refusal> {
        let params = lanes.function[lanes.block].params.clone();
        let reduced = carried.reductions.iter().map(|reduction| reduction.param);
        let values = reduced.zip(carried.partials(lanes.function, &params)).collect();
        let (moved, retreat) = (params[0], Edge::new(after, &params));
        let (trouble, edge_masks, writes) = Default::default();
        let mut group =
            Group { lanes, subject, streams, moved, retreat, trouble, values, edge_masks, writes };
        for &counter in &carried.counters {
            let first = passed(group.lanes.function, subject.entry, counter);
            let counts = group.count_from(first);
            group.values.insert(counter, counts);
        }
        for &block in subject.blocks() {
            let mask = group.enter(block)?;
            for inst in group.lanes.function[block].insts.clone() {
                group.lanes.pos = group.lanes.function[inst].pos;
                group.instruction(inst, &mask, carried)?;
            }
        }
        group.test_trouble();
        for (inst, value, mask) in std::mem::take(&mut group.writes) {
            group.lanes.pos = group.lanes.function[inst].pos;
            group.write(inst, value, mask)?;
        }
        let mut partials = vec![];
        for reduction in &carried.reductions {
            partials.extend(group.get(reduction.next)?.values);
        }
        Ok(partials)
    }

    /// How many rounds from the group's first the lowest lane is.
    fn lowest(&self) -> i64 {
        if self.subject.step > 0 { 0 } else { 1 - ROUNDS }
    }

    /// A counter that starts from `first`.
    fn count_from(&mut self, first: Value) -> Parts {
        let (first, lowest) = (self.lanes.splat(first), self.lowest());
        let start = self.lanes.once(|lanes| {
            let numbers = lanes.numbers();
            let numbers = lanes.apply_constant(Opcode::LanesAdd, &numbers, lowest);
            lanes.apply(Opcode::LanesAdd, &numbers, &first)
        });
        let moved = self.lanes.emit(Opcode::Trunc, None, Type::I32, &[self.moved]);
        let moved = self.lanes.spread(moved);
        self.lanes.apply(Opcode::LanesAdd, &start, &moved)
    }

    fn get(&mut self, value: Value) -> Result<Parts, Refusal> {
        let ty = self.lanes.function[value].ty;
        match self.values.get(&value) {
            Some(parts) => Ok(parts.clone()),
            None if self.subject.is_invariant(self.lanes.function, value) && !ty.is_traced() => {
                Ok(self.lanes.splat(value))
            }
            None => Err(NO_LANES),
        }
    }

    /// Gives a block's mask, and its parameters their values.
    fn enter(&mut self, block: Block) -> Result<Mask, Refusal> {
        if block == self.subject.entry.target {
            return Ok(None);
        }
        let preds = self.subject.graph.cfg.preds(block);
        for param in self.lanes.function[block].params.clone() {
            let mut merged: Option<Parts> = None;
            for &(pred, edge) in preds {
                let function = &self.lanes.function;
                let arg =
                    self.get(passed(function, &function[pred].edges[edge as usize], param))?;
                merged = Some(match (merged, &self.edge_masks[&(pred, edge)]) {
                    (Some(other), Some(mask)) => self.lanes.select(mask, &arg, &other),
                    _ => arg,
                });
            }
            self.values.insert(param, merged.expect("a block has a predecessor"));
        }
        if self.subject.is_in_every_round(block) {
            return Ok(None);
        }
        let masks: Option<Vec<_>> =
            preds.iter().map(|pred| self.edge_masks[pred].clone()).collect();
        Ok(masks.into_iter().flatten().reduce(|a, b| self.lanes.apply(Opcode::LanesOr, &a, &b)))
    }

    fn within(&mut self, mask: &Mask, condition: Parts) -> Parts {
        match mask {
            Some(mask) => self.lanes.apply(Opcode::LanesAnd, &condition, mask),
            None => condition,
        }
    }

    fn retreat_if(&mut self, mask: &Mask, condition: Parts) {
        let condition = self.within(mask, condition);
        self.trouble = Some(match self.trouble.take() {
            Some(earlier) => self.lanes.apply(Opcode::LanesOr, &earlier, &condition),
            None => condition,
        });
    }

    fn test_trouble(&mut self) {
        let Some(trouble) = self.trouble.take() else { return };
        let (any, next) = (self.lanes.any(&trouble), self.lanes.function.add_block());
        let Lanes { ref mut function, block, pos, .. } = *self.lanes;
        branch(function, block, pos, any, [self.retreat.clone(), next.into()]);
        self.lanes.block = next;
    }

    /// A condition or its opposite, which for a comparison of integers costs no more.
    fn truth(&mut self, condition: Value, wanted: bool) -> Result<Parts, Refusal> {
        let (test, holds) = (self.lanes.function[condition].clone(), self.get(condition)?);
        Ok(match test.op {
            _ if wanted => holds,
            Opcode::Cmp if self.values.contains_key(&condition) => {
                let (a, b) = (self.get(test.args[0])?, self.get(test.args[1])?);
                self.lanes.compare(test.cond().negated(), &a, &b)
            }
            _ => self.lanes.not(&holds),
        })
    }

    fn instruction(&mut self, value: Value, mask: &Mask, carried: &Carried) -> Result<(), Refusal> {
        let inst = self.lanes.function[value].clone();
        match inst.op {
            // No line of a group is the line of one round.
            Opcode::Bind if inst.mark().is_some() => {}
            // A debugger must not show the value from before the loop.
            Opcode::Bind => self.lanes.once(|lanes| {
                lanes.function.append(lanes.block, Inst { args: Default::default(), ..inst });
            }),
            Opcode::Jump | Opcode::Branch => self.leave(inst.block, mask)?,
            // A group never raises, so only a handler within the loop is in the way.
            Opcode::Try => {
                let Subject { graph, this, .. } = self.subject;
                let is_inside = |edge: &Edge| graph.loops.contains(this, edge.target);
                if !self.lanes.function[inst.block].edges.iter().map(is_inside).eq([true, false]) {
                    return Err("it raises or handles exceptions");
                }
                self.edge_masks.insert((inst.block, 0), mask.clone());
            }
            Opcode::Check => {
                let fails = self.truth(inst.args[0], false)?;
                self.retreat_if(mask, fails);
            }
            Opcode::Read => {
                let parts = self.read(value, mask)?;
                self.values.insert(value, parts);
            }
            Opcode::Write => self.plan_write(value, mask)?,
            op if op.has(Flags::CHECKS) => {
                let operands = [self.get(inst.args[0])?, self.get(inst.args[1])?];
                let result = self.lanes.compute(&inst, &operands).ok_or(NO_LANES)?;
                let fails = match carried.reductions.iter().find(|sum| sum.chain.contains(&value)) {
                    Some(sum) => {
                        let first = passed(self.lanes.function, self.subject.entry, sum.param);
                        carried::may_overflow(self.lanes, first, &result)
                    }
                    None => {
                        let all = [&operands[0], &operands[1], &result];
                        self.lanes.overflows(op, all).ok_or(NO_LANES)?
                    }
                };
                self.retreat_if(mask, fails);
                self.values.insert(value, result);
            }
            op if op.has_effect() => return Err(NO_LANES),
            // What only goes into an address is never asked for, and need not have lanes.
            _ => {
                if let Some(parts) = self.compute(&inst) {
                    self.values.insert(value, parts);
                }
            }
        }
        Ok(())
    }

    fn compute(&mut self, inst: &Inst) -> Option<Parts> {
        let operands: Vec<Parts> =
            inst.args.iter().map(|&arg| self.get(arg).ok()).collect::<Option<_>>()?;
        if (inst.op, inst.ty) == (Opcode::Select, Type::I32)
            && let Some(op) = carried::min_or_max(self.lanes.function, inst)
        {
            return Some(self.lanes.apply(op, &operands[1], &operands[2]));
        }
        self.lanes.compute(inst, &operands)
    }

    /// Deals a block's lanes to its edges. The test that ends a round is known to pass.
    fn leave(&mut self, block: Block, mask: &Mask) -> Result<(), Refusal> {
        let (Subject { graph, this, entry, .. }, function) = (self.subject, &*self.lanes.function);
        let targets: Vec<Block> = function[block].edges.iter().map(|edge| edge.target).collect();
        if targets.contains(&entry.target) {
            return Ok(());
        }
        let (condition, forks) =
            (ending(function, block).args.first().copied(), !graph.leaves(function, this, block));
        for (edge, &target) in (0..).zip(&targets) {
            let taken = match condition {
                Some(condition) if !graph.loops.contains(this, target) => {
                    let test = &self.lanes.function[condition];
                    if test.op == Opcode::Cmp && test.cond() == [Cond::Ne, Cond::Eq][edge as usize]
                    {
                        return Err("it ends at the first difference, which is seldom far");
                    }
                    let leaves = self.truth(condition, edge == 0)?;
                    self.retreat_if(mask, leaves);
                    continue;
                }
                Some(condition) if forks => {
                    let holds = self.truth(condition, edge == 0)?;
                    Some(self.within(mask, holds))
                }
                _ => mask.clone(),
            };
            self.edge_masks.insert((block, edge), taken);
        }
        Ok(())
    }

    /// The address of each register's worth.
    fn addresses(&mut self, stream: usize, further: i64, shape: Shape) -> Vec<Value> {
        let (size, lowest) = (self.subject.types.size_of(shape) as i64, self.lowest());
        let lanes = &mut *self.lanes;
        let shift = lanes.function.number(Type::I32, size.ilog2().into());
        let bytes = lanes.emit(Opcode::Shl, None, Type::I64, &[self.moved, shift]);
        let here =
            lanes.emit(Opcode::Offset, None, Type::Addr, &[self.streams.start(stream), bytes]);
        let address = |part: i64| {
            let bytes =
                lanes.function.number(Type::I64, (further + lowest) * size + part * REGISTER_BYTES);
            lanes.emit(Opcode::Offset, None, Type::Addr, &[here, bytes])
        };
        (0..=size / 8).map(address).collect()
    }

    /// Whatever guards a read has passed in every lane before it is made. A loop with a later test
    /// of a counter, which may guard the next round's read, is refused.
    fn read(&mut self, inst: Value, mask: &Mask) -> Result<Parts, Refusal> {
        self.test_trouble();
        let (position, shape) =
            (self.streams.access(inst).position, self.lanes.function[inst].handle());
        let ty =
            self.subject.types.loaded_type(shape).filter(|ty| !ty.is_traced()).ok_or(NO_LANES)?;
        let mask = mask.as_ref().filter(|_| !self.streams.needs_no_mask(inst));
        let (stream, further) = match position {
            Position::Moving(stream, further) => (stream, further),
            Position::Fixed(mut address) => {
                // If no lane wants it, it may not exist, and any other place will do.
                if let Some(mask) = mask {
                    let (is_wanted, other) = (self.lanes.any(mask), self.lanes.spare_place());
                    address = self.lanes.emit(
                        Opcode::Select,
                        None,
                        Type::Addr,
                        &[is_wanted, address, other],
                    );
                }
                let value = self.lanes.emit(Opcode::Read, Some(shape), ty, &[address]);
                return Ok(self.lanes.spread(value));
            }
        };
        let (addresses, masks) = (self.addresses(stream, further, shape), self.fit(mask, shape)?);
        let lane = Some(if ty == Type::Bool { Shape::U8 } else { shape });
        let read = |(part, &address): (usize, &Value)| {
            let args: Vec<Value> = [address].into_iter().chain(masks.get(part).copied()).collect();
            self.lanes.emit(Opcode::ReadLanes, lane, Type::Lanes, &args)
        };
        let parts = Parts { ty, values: addresses.iter().enumerate().map(read).collect() };
        let zero = self.lanes.constant(&parts, 0);
        Ok(if ty == Type::Bool { self.lanes.apply(Opcode::LanesSub, &zero, &parts) } else { parts })
    }

    /// A mask for an access; nothing if there is none.
    fn fit(&mut self, mask: Option<&Parts>, shape: Shape) -> Result<Vec<Value>, Refusal> {
        match (mask, self.subject.types.size_of(shape) as usize / 4) {
            (None, _) => Ok(vec![]),
            (Some(_), 0) => Err("only some of its rounds touch an array of bytes"),
            (Some(mask), count) => Ok(self.lanes.resize(mask, count).values.to_vec()),
        }
    }

    fn plan_write(&mut self, inst: Value, mask: &Mask) -> Result<(), Refusal> {
        let streams = self.streams;
        for &(_, moved) in streams.collisions.iter().filter(|collision| collision.0 == inst) {
            let zero = self.lanes.function.number(Type::I32, 0);
            let (here, there) = (self.count_from(zero), self.lanes.splat(moved));
            let collides = self.lanes.compare(Cond::Eq, &here, &there);
            self.retreat_if(mask, collides);
        }
        let value = self.get(self.lanes.function[inst].args[1])?;
        self.writes.push((inst, value, mask.clone()));
        Ok(())
    }

    fn write(&mut self, inst: Value, mut value: Parts, mut mask: Mask) -> Result<(), Refusal> {
        let (position, shape) =
            (self.streams.access(inst).position, self.lanes.function[inst].handle());
        let Position::Moving(stream, further) = position else { unreachable!("it is refused") };
        // Storing the old value again is quicker than a masked store. A byte may lie in a constant.
        if shape != Shape::I8
            && let Some(mask) = mask.take_if(|_| self.streams.is_sure(position))
        {
            let old = self.read(inst, &None)?;
            value = self.lanes.select(&mask, &value, &old);
        }
        let (size, is_bool) = (self.subject.types.size_of(shape), shape == Shape::BOOL);
        if size < 4 {
            value = self.lanes.resize(&value, 1);
            value = self.lanes.apply_constant(
                Opcode::LanesAnd,
                &value,
                if is_bool { 1 } else { (1 << (8 * size)) - 1 },
            );
        }
        let skipped = mask.as_ref().map(|mask| {
            let any = self.lanes.any(mask);
            let Lanes { ref mut function, block, pos, .. } = *self.lanes;
            let targets = [(); 2].map(|()| function.add_block());
            branch(function, block, pos, any, targets.map(Edge::from));
            self.lanes.block = targets[0];
            targets[1]
        });
        let (addresses, masks) =
            (self.addresses(stream, further, shape), self.fit(mask.as_ref(), shape)?);
        for (part, (address, &value)) in addresses.into_iter().zip(&value.values).enumerate() {
            let args: Vec<Value> =
                [address, value].into_iter().chain(masks.get(part).copied()).collect();
            self.lanes.emit(
                Opcode::WriteLanes,
                Some(if is_bool { Shape::U8 } else { shape }),
                Type::Void,
                &args,
            );
        }
        if let Some(next) = skipped {
            jump(self.lanes.function, self.lanes.block, self.lanes.pos, next.into());
            self.lanes.block = next;
        }
        Ok(())
    }
}
