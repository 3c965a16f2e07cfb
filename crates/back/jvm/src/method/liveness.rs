//! Which variables of a routine are live, by backward iteration to a fixed point.
//!
//! The routine is no longer than a method, so plain rows of bits are small enough.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::routine::{Label, Op, Routine, Var};

/// A set of variables.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Row(smallvec::SmallVec<[u64; 2]>);

impl Row {
    pub(super) fn empty(routine: &Routine) -> Row {
        Row(smallvec::smallvec![0; routine.vars.len().div_ceil(64)])
    }

    pub(super) fn set(&mut self, var: Var, is_member: bool) {
        let (word, bit) = (&mut self.0[var.index() / 64], 1 << (var.index() % 64));
        *word = if is_member { *word | bit } else { *word & !bit };
    }

    pub(super) fn contains(&self, var: Var) -> bool {
        self.0[var.index() / 64] >> (var.index() % 64) & 1 == 1
    }

    pub(super) fn add_all(&mut self, other: &Row) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Var> {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            let bits = cranelift_bitset::ScalarBitSet(word).into_iter();
            bits.map(move |bit| Var::new(index * 64 + usize::from(bit)))
        })
    }
}

pub(super) struct Liveness<'a> {
    routine: &'a Routine,
    /// The ops from one label to the next. Jumps may leave from anywhere within.
    stretches: Vec<Range<usize>>,
    stretch_of: SecondaryMap<Label, usize>,
    /// For each stretch, the handlers of the protected ranges that it lies in.
    handlers: Vec<smallvec::SmallVec<[Label; 2]>>,
    /// One for each stretch, and an empty one for the end.
    live_in: Vec<Row>,
}

impl<'a> Liveness<'a> {
    pub(super) fn of(routine: &'a Routine) -> Liveness<'a> {
        let (mut stretches, mut stretch_of, mut start) = (vec![], SecondaryMap::new(), 0);
        for (at, op) in routine.ops.iter().enumerate() {
            if let Op::Label(label) = op {
                stretches.push(std::mem::replace(&mut start, at)..at);
                stretch_of[*label] = stretches.len();
            }
        }
        stretches.push(start..routine.ops.len());
        let mut handlers = vec![smallvec::SmallVec::new(); stretches.len()];
        for (last, stretch) in stretches.iter().enumerate() {
            for op in &routine.ops[stretch.clone()] {
                if let Op::Catch { start, handler, .. } = *op {
                    handlers[stretch_of[start]..=last]
                        .iter_mut()
                        .for_each(|list| list.push(handler));
                }
            }
        }
        let live_in = vec![Row::empty(routine); stretches.len() + 1];
        let mut liveness = Liveness { routine, stretches, stretch_of, handlers, live_in };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for stretch in (0..liveness.stretches.len()).rev() {
                let live = liveness.walk(stretch, &mut |_, _, _| {});
                changed |= live != liveness.live_in[stretch];
                liveness.live_in[stretch] = live;
            }
        }
        liveness
    }

    pub(super) fn at_entry(&self) -> &Row {
        &self.live_in[0]
    }

    /// Shows each op that writes a variable: its index, the variable, and what is live after it.
    pub(super) fn for_each_write(&self, mut visit: impl FnMut(usize, Var, &Row)) {
        (0..self.stretches.len()).for_each(|stretch| _ = self.walk(stretch, &mut visit));
    }

    fn walk(&self, stretch: usize, visit: &mut impl FnMut(usize, Var, &Row)) -> Row {
        let mut live = self.live_in[stretch + 1].clone();
        for at in self.stretches[stretch].clone().rev() {
            match &self.routine.ops[at] {
                Op::Load(var) => live.set(*var, true),
                op @ (Op::Store(var) | Op::Increment(var, _)) => {
                    visit(at, *var, &live);
                    live.set(*var, matches!(op, Op::Increment(..)));
                    // A handler may take over before the write, and find the old value.
                    for &handler in &self.handlers[stretch] {
                        live.add_all(&self.live_in[self.stretch_of[handler]]);
                    }
                }
                op => {
                    if !op.falls_through() {
                        live.0.fill(0);
                    }
                    op.targets().for_each(|to| live.add_all(&self.live_in[self.stretch_of[to]]));
                }
            }
        }
        live
    }
}

#[cfg(test)]
mod tests {
    use lectern_classfile::Opcode;

    use super::*;
    use crate::routine::Callee;

    #[test]
    fn a_handler_keeps_alive_what_its_range_overwrites() {
        let mut routine = Routine::new(&Callee::new("f", vec![], Some("I".into())));
        let value = routine.variable("I");
        let start = routine.here();
        routine.int(1);
        routine.store(value);
        let after = routine.catch(start, "java/lang/Throwable");
        routine.op(Opcode::Pop);
        routine.place(after);
        routine.load(value);
        routine.op(Opcode::Ireturn);
        assert!(Liveness::of(&routine).at_entry().contains(value));
    }
}
