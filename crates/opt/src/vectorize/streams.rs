//! A loop's accesses to memory. Each must stay in one place, or be a *stream* that moves on by one
//! element a round. A group does all its reads before any write, which is right only if no round
//! reads what one of the seven before it wrote.

use lectern_ir::Cond::{UGe, ULt};
use lectern_ir::{Flags, Function, Inst, Opcode, Shape, Type, Value};

use super::carried::Carried;
use super::{MOST_ROUNDS, ROUNDS, Refusal, Subject};
use crate::edit::{Emitter, passed};
use crate::rules::build;

/// The most pairs of streams whose distance is tested before a loop.
const MOST_TESTS: usize = 8;
const DEEPEST_INDEX: u32 = 5;
const FARTHEST_NEIGHBOUR: i64 = 1 << 16;

/// An index as one counter, plus or minus invariants, plus a constant.
#[derive(Clone, Default)]
struct Index {
    terms: Vec<(Value, Opcode)>,
    constant: i64,
}

/// Accesses whose indexes differ only in their constants share a start.
struct Stream {
    base: Value,
    shape: Shape,
    index: Index,
    /// Its address in the first round, once prepared.
    start: Value,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    /// A stream's number, and how many elements further on.
    Moving(usize, i64),
    Fixed(Value),
}

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub inst: Value,
    pub position: Position,
    shape: Shape,
    writes: bool,
    is_sure: bool,
    /// How many checks and ways out of the loop come before it.
    guards: usize,
}

pub(super) struct Streams {
    streams: Vec<Stream>,
    /// In the order of the loop.
    accesses: Vec<Access>,
    /// A write, with how far the counter has moved when it meets a place that every round reads.
    pub collisions: Vec<(Value, Value)>,
}

impl Streams {
    pub(super) fn find(
        function: &Function,
        subject: Subject,
        carried: &Carried,
    ) -> Result<Streams, Refusal> {
        let mut found = Streams { streams: vec![], accesses: vec![], collisions: vec![] };
        let mut guards = 0;
        for &inst in subject.blocks().iter().flat_map(|&block| &function[block].insts) {
            let writes = match function[inst].op {
                Opcode::Read => false,
                Opcode::Write => true,
                Opcode::Call | Opcode::Allocate => {
                    return Err("it calls or allocates");
                }
                op => {
                    let leaves = op == Opcode::Branch
                        && subject.graph.leaves(function, subject.this, function[inst].block);
                    guards += usize::from(leaves || op.has(Flags::CHECKS));
                    if (leaves || op == Opcode::Check) && found.may_rely_on(function, subject, inst)
                    {
                        return Err("a test after a read may be what keeps its index in range");
                    }
                    continue;
                }
            };
            let (address, shape) = (function[inst].args[0], function[inst].handle());
            let position = match subject.is_invariant(function, address) {
                true => Some(Position::Fixed(address)).filter(|_| !writes),
                false => found.position(function, subject, carried, address, shape),
            };
            let position = position.ok_or("it does not go through memory element by element")?;
            let is_sure = subject.is_in_every_round(function[inst].block);
            found.accesses.push(Access { inst, position, shape, writes, is_sure, guards });
        }
        if found.streams.is_empty() && carried.reductions.is_empty() {
            return Err("it has no arrays or sums");
        }
        Ok(found)
    }

    /// Whether the reads so far may be safe only because a guard passed in the round before, as
    /// with an index that a subtype keeps in range. A group would make them ahead of that guard.
    fn may_rely_on(&self, function: &Function, subject: Subject, guard: Value) -> bool {
        let Inst { op, block, ref args, .. } = function[guard];
        let closes = op == Opcode::Branch
            && function[block].edges.iter().any(|edge| edge.target == subject.entry.target);
        let runs_ahead = |access: &Access| {
            !access.writes && (!access.is_sure || matches!(access.position, Position::Moving(..)))
        };
        !closes
            && self.accesses.iter().any(runs_ahead)
            && may_tell_of_counter(function, subject, args[0], DEEPEST_INDEX)
    }

    fn position(
        &mut self,
        function: &Function,
        subject: Subject,
        carried: &Carried,
        address: Value,
        shape: Shape,
    ) -> Option<Position> {
        let offset = Some(&function[address]).filter(|inst| inst.op == Opcode::Offset)?;
        let (base, distance) = (offset.args[0], &function[offset.args[1]]);
        let (wide, shift) = match distance.op {
            Opcode::Shl => (&function[distance.args[0]], function.bits_of(distance.args[1])?),
            _ => (distance, 0),
        };
        let mut index = Index::default();
        let is_stream = subject.is_invariant(function, base)
            && i64::from(subject.types.size_of(shape).ilog2()) == shift
            && wide.op == Opcode::Zext
            && index.add(function, subject, carried, wide.args[0], Opcode::Add, DEEPEST_INDEX)
            && index.terms.iter().filter(|term| carried.counters.contains(&term.0)).count() == 1;
        if !is_stream {
            return None;
        }
        index.terms.sort_by_key(|term| term.0);
        let is_twin = |other: &Stream| {
            (other.base, other.shape, &other.index.terms) == (base, shape, &index.terms)
                && (other.index.constant - index.constant).abs() < FARTHEST_NEIGHBOUR
        };
        let (number, constant) = (self.streams.iter().position(is_twin), index.constant);
        let number = number.unwrap_or_else(|| {
            self.streams.push(Stream { base, shape, index, start: base });
            self.streams.len() - 1
        });
        Some(Position::Moving(number, constant - self.streams[number].index.constant))
    }

    /// Computes where the streams start, and gives the condition under which groups are right.
    pub(super) fn prepare(
        &mut self,
        out: &mut Emitter,
        subject: Subject,
    ) -> Result<Value, Refusal> {
        for stream in &mut self.streams {
            let mut index = out.function.number(Type::I32, stream.index.constant);
            for &(term, sign) in &stream.index.terms {
                let term = passed(out.function, subject.entry, term);
                index = out.op(sign, Type::I32, &[index, term]);
            }
            // The index of a round that skips the access may be negative.
            let (base, shift) = (stream.base, subject.types.size_of(stream.shape).ilog2());
            stream.start = build!(out, Type::Addr, (Offset base (Shl (Sext index) {shift})));
        }
        let size = |access: Access| subject.types.size_of(access.shape);
        let (mut condition, mut tested) = (out.function.number(Type::Bool, 1), vec![]);
        for (at, &write) in self.accesses.iter().enumerate().filter(|(_, access)| access.writes) {
            for (other_at, &other) in self.accesses.iter().enumerate() {
                let is_rival = other_at != at
                    && (!other.writes || other_at > at)
                    && self.may_overlap(out.function, subject, write, other);
                if !is_rival {
                    continue;
                }
                if size(write) != size(other) {
                    return Err("it clears or copies records that it may also read");
                }
                // `other` touches in each round what `write` does so many rounds later.
                let forbidden = match other.writes {
                    true => 1..=ROUNDS - 1,
                    false => 1 - ROUNDS..=if other_at > at { 0 } else { -1 },
                };
                match (write.position, other.position) {
                    (Position::Moving(a, x), Position::Moving(b, y)) if a == b => {
                        if forbidden.contains(&((y - x) * subject.step)) {
                            return Err("a round reads what one just before it wrote");
                        }
                    }
                    (_, Position::Fixed(_)) => {
                        let distance = self.distance(out, subject, write, other);
                        let is_near = build!(out, Type::I64, (Cmp<ULt> (Add distance {2 * MOST_ROUNDS}) {4 * MOST_ROUNDS}));
                        let (moved, never) =
                            (build!(out, Type::I32, (Trunc distance)), -subject.step);
                        let never = out.function.number(Type::I32, never);
                        self.collisions.push((
                            write.inst,
                            out.op(Opcode::Select, Type::I32, &[is_near, moved, never]),
                        ));
                    }
                    (a, b) if tested.contains(&(a, b, forbidden.clone())) => {}
                    (a, b) => {
                        let distance = self.distance(out, subject, write, other);
                        let (least, count) = (*forbidden.start(), forbidden.clone().count() as i64);
                        let is_safe = build!(out, Type::I64, (Cmp<UGe> (Sub (Mul distance {subject.step}) {least}) {count}));
                        condition = build!(out, Type::Bool, (And condition is_safe));
                        tested.push((a, b, forbidden));
                    }
                }
            }
        }
        if tested.len() + self.collisions.len() > MOST_TESTS {
            return Err("too many of its arrays may overlap");
        }
        Ok(condition)
    }

    /// Memory is only ever used under one shape, except that integers clear and copy small
    /// aggregates.
    fn may_overlap(&self, function: &Function, subject: Subject, a: Access, b: Access) -> bool {
        let variable = |access: Access| {
            let mut base = match access.position {
                Position::Moving(stream, _) => self.streams[stream].base,
                Position::Fixed(address) => address,
            };
            while function[base].op == Opcode::Offset {
                base = function[base].args[0];
            }
            matches!(function[base].op, Opcode::Global | Opcode::Local).then_some(base)
        };
        let kind = |shape| {
            let shape = if shape == Shape::BOOL { Shape::U8 } else { shape };
            (subject.types.size_of(shape), subject.types.loaded_type(shape))
        };
        let may_clear = |access: Access| {
            let is_word = access.writes && matches!(access.shape, Shape::I32 | Shape::I64);
            is_word && function.bits_of(function[access.inst].args[1]) == Some(0)
        };
        let may_copy = |access: Access| {
            let words = self.accesses.iter().filter(|word| word.writes && word.shape == Shape::I64);
            words
                .map(|word| [word.inst, function[word.inst].args[1]])
                .any(|pair| function[pair[1]].op == Opcode::Read && pair.contains(&access.inst))
        };
        let is_raw = |access: Access| may_clear(access) || may_copy(access);
        (kind(a.shape) == kind(b.shape) || is_raw(a) || is_raw(b))
            && variable(a).zip(variable(b)).is_none_or(|(a, b)| a == b)
    }

    /// In elements, in the first round.
    fn distance(&self, out: &mut Emitter, subject: Subject, from: Access, to: Access) -> Value {
        let [(from, x), (to_address, y)] = [from, to].map(|access| match access.position {
            Position::Moving(stream, further) => (self.streams[stream].start, further),
            Position::Fixed(address) => (address, 0),
        });
        let shift = subject.types.size_of(to.shape).ilog2();
        build!(out, Type::I64, (Add (Sar (Sub (Bitcast to_address) (Bitcast from)) {shift}) {y - x}))
    }

    pub(super) fn access(&self, inst: Value) -> Access {
        *self.accesses.iter().find(|access| access.inst == inst).expect("it was found")
    }

    pub(super) fn start(&self, stream: usize) -> Value {
        self.streams[stream].start
    }

    /// Whether every round touches the place of a read, with no further guard to pass on the way.
    pub(super) fn needs_no_mask(&self, read: Value) -> bool {
        let Access { position, guards, .. } = self.access(read);
        let mut sure = self.accesses.iter().filter(|access| access.is_sure);
        sure.any(|access| access.position == position && access.guards <= guards)
    }

    /// Whether every round touches a position, so that any lane may once all guards have passed.
    pub(super) fn is_sure(&self, position: Position) -> bool {
        self.accesses.iter().any(|access| access.is_sure && access.position == position)
    }
}

/// Whether a value may depend on a counter other than through memory.
fn may_tell_of_counter(function: &Function, subject: Subject, value: Value, depth: u32) -> bool {
    let Inst { op, ref args, .. } = function[value];
    let operands = &args[..op.failure_index().unwrap_or(args.len())];
    match op {
        _ if subject.is_invariant(function, value) => false,
        Opcode::Read => false,
        _ if op == Opcode::Param || depth == 0 => true,
        _ => operands.iter().any(|&arg| may_tell_of_counter(function, subject, arg, depth - 1)),
    }
}

impl Index {
    /// False if the value is no sum of invariants and counters that count for, not against.
    fn add(
        &mut self,
        function: &Function,
        subject: Subject,
        carried: &Carried,
        value: Value,
        sign: Opcode,
        depth: u32,
    ) -> bool {
        let inst = &function[value];
        let opposite = if sign == Opcode::Add { Opcode::Sub } else { Opcode::Add };
        let right_sign = match inst.op {
            _ if inst.ty != Type::I32 || depth == 0 => return false,
            Opcode::Const => {
                self.constant += if sign == Opcode::Add { inst.imm } else { -inst.imm };
                return true;
            }
            _ if subject.is_invariant(function, value)
                || sign == Opcode::Add && carried.counters.contains(&value) =>
            {
                self.terms.push((value, sign));
                return true;
            }
            Opcode::Add | Opcode::CheckedAdd => sign,
            Opcode::Sub | Opcode::CheckedSub => opposite,
            _ => return false,
        };
        self.add(function, subject, carried, inst.args[0], sign, depth - 1)
            && self.add(function, subject, carried, inst.args[1], right_sign, depth - 1)
    }
}
