//! What is known of the integers at one point of a function: an interval for each, and bounds of
//! the form `a <= b + k` between them. A bound speaks of true integers, so a sum is looked through
//! only where it cannot have wrapped. Proofs chain bounds, as in Bodík, Gupta and Sarkar's "ABCD".

use std::cell::Cell;

use lectern_ir::{Cond, Function, Opcode, Type, Value};

use super::interval::Interval;
use crate::graph::Graph;
use crate::scoped::ScopedMap;

/// The steps that one proof may take, and the longest chain in it.
const FUEL: u32 = 24;
const LONGEST_CHAIN: u32 = 5;
/// A parameter is followed back along its edges if it has no more than this many.
const MOST_EDGES: usize = 4;

/// A place in `Facts::bounds` counted from 1, or 0 for the empty list.
type List = u32;

#[derive(Clone, Copy, Default)]
struct Known {
    range: Interval,
    /// Its upper bounds, then its lower ones.
    bounds: [List; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    /// `value <= other + slack`.
    Upper,
    /// `other <= value + slack`.
    Lower,
}

#[derive(Clone, Copy)]
struct Bound {
    other: Value,
    slack: i64,
    next: List,
}

#[derive(Default)]
pub(super) struct Facts {
    known: ScopedMap<Value, Known>,
    bounds: Vec<Bound>,
}

/// The facts, with the function that they are about.
#[derive(Clone, Copy)]
pub(super) struct Prover<'a> {
    pub facts: &'a Facts,
    pub function: &'a Function,
    pub graph: &'a Graph,
}

impl Facts {
    pub(super) fn reset(&mut self, function: &Function) {
        self.known.reset(function.values.len());
        self.bounds.clear();
    }

    /// Opens a scope at this depth of the dominator tree.
    pub(super) fn enter(&mut self, depth: u32) {
        self.known.enter(depth);
    }

    #[inline]
    pub(super) fn range(&self, function: &Function, value: Value) -> Interval {
        let inst = &function[value];
        match inst.op {
            Opcode::Const => Interval::point(inst.imm),
            _ => Interval::of(inst.ty).meet(self.known[value].range),
        }
    }

    /// Records a value's range where it is defined, which holds wherever the value is seen.
    pub(super) fn define(&mut self, value: Value, range: Interval) {
        self.known.lasting(value).range = range;
    }

    /// The same for a bound, whose other value must be defined earlier.
    pub(super) fn define_bound(
        &mut self,
        function: &Function,
        value: Value,
        side: Side,
        other: Value,
        slack: i64,
    ) {
        if function[other].op != Opcode::Const {
            let list = &mut self.known.lasting(value).bounds[side as usize];
            self.bounds.push(Bound { other, slack, next: *list });
            *list = self.bounds.len() as List;
        }
    }

    /// Takes a condition to have this value for the rest of the scope.
    pub(super) fn assume(&mut self, function: &Function, condition: Value, truth: bool) {
        let inst = &function[condition];
        let settles_both = if truth { Opcode::And } else { Opcode::Or };
        let parts = if inst.op == settles_both { &inst.args[..] } else { &[condition] };
        for &part in parts {
            if let Some((cond, a, b)) = comparison(function, part, truth) {
                self.assume_comparison(function, cond, a, b);
            }
        }
    }

    fn assume_comparison(&mut self, function: &Function, cond: Cond, a: Value, b: Value) {
        let slack = -i64::from(matches!(cond, Cond::Lt | Cond::ULt));
        match cond {
            Cond::Eq => {
                self.assume_at_most(function, a, b, 0);
                self.assume_at_most(function, b, a, 0);
            }
            Cond::Ne => {
                let (Interval { low, high }, excluded) =
                    (self.range(function, a), self.range(function, b));
                if low < high && excluded == Interval::point(low) {
                    self.narrow(function, a, Interval::new(low + 1, high));
                } else if low < high && excluded == Interval::point(high) {
                    self.narrow(function, a, Interval::new(low, high - 1));
                }
            }
            Cond::ULt | Cond::ULe if !self.range(function, b).is_natural() => {}
            Cond::ULt | Cond::ULe => {
                self.narrow(function, a, Interval::new(0, i64::MAX));
                self.assume_at_most(function, a, b, slack);
            }
            _ => self.assume_at_most(function, a, b, slack),
        }
    }

    /// `a <= b + slack`.
    fn assume_at_most(&mut self, function: &Function, a: Value, b: Value, slack: i64) {
        let (left, right) = (self.range(function, a), self.range(function, b));
        self.narrow(function, a, Interval::new(i64::MIN, right.high.saturating_add(slack)));
        self.narrow(function, b, Interval::new(left.low.saturating_sub(slack), i64::MAX));
        let ((a, a_offset), (b, b_offset)) = (self.split(function, a), self.split(function, b));
        if function[a].op == Opcode::Const || function[b].op == Opcode::Const {
            return;
        }
        let slack = slack + b_offset - a_offset;
        for (value, side, other) in [(a, Side::Upper, b), (b, Side::Lower, a)] {
            let mut known = self.known[value];
            self.bounds.push(Bound { other, slack, next: known.bounds[side as usize] });
            known.bounds[side as usize] = self.bounds.len() as List;
            self.known.set(value, known);
        }
    }

    /// What holds of `x + c` also tells of `x`.
    fn narrow(&mut self, function: &Function, value: Value, limits: Interval) {
        let old = self.range(function, value);
        let range = limits.meet(old);
        if range == old {
            return;
        }
        self.known.set(value, Known { range, ..self.known[value] });
        let (base, offset) = self.split(function, value);
        if base != value
            && function[base].op != Opcode::Const
            && let Some(range) = range.shifted(-offset, function[value].ty)
        {
            let range = range.meet(self.range(function, base));
            self.known.set(base, Known { range, ..self.known[base] });
        }
    }

    /// A value as another and a small constant, where the sum is exact.
    #[inline]
    pub(super) fn split(&self, function: &Function, value: Value) -> (Value, i64) {
        let inst = &function[value];
        let exact = match inst.op {
            Opcode::Sext => Some((inst.args[0], 0)),
            Opcode::Add | Opcode::CheckedAdd | Opcode::CheckedSub => {
                function.bits_of(inst.args[1]).and_then(|bits| {
                    let (base, bits) = (inst.args[0], i64::from(i32::try_from(bits).ok()?));
                    let offset = if inst.op == Opcode::CheckedSub { -bits } else { bits };
                    let is_exact = inst.op != Opcode::Add
                        || self.range(function, base).shifted(offset, inst.ty).is_some()
                        || self.range(function, value).shifted(-offset, inst.ty).is_some();
                    is_exact.then_some((base, offset))
                })
            }
            _ => None,
        };
        exact.unwrap_or((value, 0))
    }
}

/// The comparison of integers that holds when a condition has this value, never with `>` or `>=`.
pub(super) fn comparison(
    function: &Function,
    condition: Value,
    truth: bool,
) -> Option<(Cond, Value, Value)> {
    let inst = Some(&function[condition]).filter(|inst| inst.op == Opcode::Cmp)?;
    let (a, b) = (inst.args[0], inst.args[1]);
    let cond = if truth { inst.cond() } else { inst.cond().negated() };
    let is_reversed = matches!(cond, Cond::Gt | Cond::Ge | Cond::UGt | Cond::UGe);
    function[a].ty.is_int().then(|| if is_reversed { (cond.swapped(), b, a) } else { (cond, a, b) })
}

/// One side of an inequality under proof. None stands for zero.
type Term = Option<Value>;

impl Prover<'_> {
    /// A value's range, with what has been learnt of its base since it was defined.
    #[inline]
    pub(super) fn range(self, value: Value) -> Interval {
        let own = self.facts.range(self.function, value);
        match self.facts.split(self.function, value) {
            (base, _) if base == value => own,
            (base, offset) => {
                let range = self.facts.range(self.function, base).shifted(offset, Type::I64);
                range.map_or(own, |range| range.meet(own))
            }
        }
    }

    /// The value that a condition must have.
    pub(super) fn decide(self, condition: Value) -> Option<bool> {
        let inst = &self.function[condition];
        if matches!(inst.op, Opcode::And | Opcode::Or) {
            let neutral = inst.op == Opcode::And;
            let [a, b] = [0, 1].map(|index| self.decide_comparison(inst.args[index]));
            return if a == Some(neutral) || b == Some(!neutral) {
                b
            } else {
                a.filter(|&a| a != neutral)
            };
        }
        self.decide_comparison(condition)
    }

    fn decide_comparison(self, condition: Value) -> Option<bool> {
        [true, false].into_iter().find(|&truth| self.proves(condition, truth))
    }

    /// Whether a condition must hold, which is all that a check asks.
    pub(super) fn proves_all(self, condition: Value) -> bool {
        match self.function[condition].op {
            Opcode::Cmp => self.proves(condition, true),
            _ => self.decide(condition) == Some(true),
        }
    }

    fn proves(self, condition: Value, truth: bool) -> bool {
        let Some((cond, a, b)) = comparison(self.function, condition, truth) else { return false };
        match cond {
            Cond::Eq => self.range(a).low == self.range(a).high && self.range(a) == self.range(b),
            Cond::Ne => self.is_at_most(a, b, -1) || self.is_at_most(b, a, -1),
            _ => {
                self.is_at_most(a, b, -i64::from(matches!(cond, Cond::Lt | Cond::ULt)))
                    && (!cond.is_unsigned() || self.is_natural(a))
            }
        }
    }

    /// `a <= b + slack`.
    pub(super) fn is_at_most(self, a: Value, b: Value, slack: i64) -> bool {
        self.search(Some(a), Some(b), slack.into(), Side::Upper, 0, &Cell::new(FUEL))
    }

    pub(super) fn is_natural(self, value: Value) -> bool {
        self.search(None, Some(value), 0, Side::Lower, 0, &Cell::new(FUEL))
    }

    /// Raises `a` along its upper bounds while `side` is `Upper`, and then lowers `b`.
    fn search(
        self,
        a: Term,
        b: Term,
        slack: i128,
        side: Side,
        depth: u32,
        fuel: &Cell<u32>,
    ) -> bool {
        let range = |term: Term| {
            term.map_or(Interval::point(0), |value| self.facts.range(self.function, value))
        };
        if i128::from(range(a).high) <= i128::from(range(b).low) + slack {
            return true;
        }
        if a == b {
            return slack >= 0;
        }
        if depth == LONGEST_CHAIN
            || fuel.get() == 0
            || i128::from(range(a).low) > i128::from(range(b).high) + slack
        {
            return false;
        }
        fuel.set(fuel.get() - 1);
        let raise = |a, by: i64, depth| {
            self.search(Some(a), b, slack - i128::from(by), Side::Upper, depth, fuel)
        };
        let lower = |b, by: i64, depth| {
            self.search(a, Some(b), slack - i128::from(by), Side::Lower, depth, fuel)
        };
        // Looking through a sum loses nothing, so nothing else need be tried.
        let split = |term: Term| term.map(|value| (value, self.facts.split(self.function, value)));
        if let Some((value, (base, offset))) = split(b)
            && base != value
        {
            return self.search(a, Some(base), slack + i128::from(offset), side, depth, fuel);
        }
        if let Some((value, (base, offset))) = split(a)
            && base != value
        {
            return raise(base, offset, depth);
        }
        side == Side::Upper
            && a.is_some_and(|a| self.any_bound(a, Side::Upper, |a, by| raise(a, by, depth + 1)))
            || b.is_some_and(|b| self.any_bound(b, Side::Lower, |b, by| lower(b, by, depth + 1)))
    }

    /// Whether the proof goes through by one of a value's bounds, or by all that it may be.
    fn any_bound(
        self,
        value: Value,
        side: Side,
        goes_through: impl Fn(Value, i64) -> bool,
    ) -> bool {
        let bound = |list: List| list.checked_sub(1).map(|index| self.facts.bounds[index as usize]);
        let bounds =
            std::iter::successors(bound(self.facts.known[value].bounds[side as usize]), |this| {
                bound(this.next)
            });
        if bounds.take(FUEL as usize).any(|bound| goes_through(bound.other, bound.slack)) {
            return true;
        }
        let (inst, function) = (&self.function[value], self.function);
        if inst.op != Opcode::Param
            || inst.block == Function::ENTRY
            || self.graph.has_retreating_edge(inst.block)
        {
            return false;
        }
        let preds = self.graph.cfg.preds(inst.block);
        let index = function[inst.block]
            .params
            .binary_search(&value)
            .ok()
            .filter(|_| preds.len() <= MOST_EDGES);
        index.is_some_and(|index| {
            preds.iter().all(|&(pred, edge)| {
                goes_through(function[pred].edges[edge as usize].args[index], 0)
            })
        })
    }
}
