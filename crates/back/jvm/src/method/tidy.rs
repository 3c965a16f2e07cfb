//! Clears away the jumps, labels and lines that translating block by block leaves behind.

use cranelift_entity::{EntitySet, SecondaryMap};
use lectern_classfile::Opcode;

use crate::routine::{Label, Op, Routine};

/// Ends the search through a cycle of `goto`.
const MOST_HOPS: usize = 8;

/// Sends jumps straight to where they end up, and removes those that are not needed, with all code
/// that is never reached.
pub(super) fn jumps(routine: &mut Routine) {
    let ops = &mut routine.ops;
    thread(ops);
    remove_unreached(ops);
    remove_idle_labels(ops);
    fall_through(ops);
    remove_idle_labels(ops);
}

/// For each label, the index of the op that runs after it.
fn positions(ops: &[Op]) -> SecondaryMap<Label, usize> {
    let (mut positions, mut next) = (SecondaryMap::new(), ops.len());
    for (at, op) in ops.iter().enumerate().rev() {
        match op {
            Op::Label(label) => positions[*label] = next,
            op if op.is_remark() => {}
            _ => next = at,
        }
    }
    positions
}

fn thread(ops: &mut [Op]) {
    let positions = positions(ops);
    let mut finals: SecondaryMap<Label, Label> = SecondaryMap::new();
    // Labels that stand together all become the first of them.
    let mut firsts: SecondaryMap<Label, Label> = SecondaryMap::new();
    let labels = ops.iter().filter_map(|op| if let Op::Label(l) = op { Some(*l) } else { None });
    let labels: Vec<Label> = labels.collect();
    for together in labels.chunk_by(|&a, &b| positions[a] == positions[b]) {
        together.iter().for_each(|&label| firsts[label] = together[0]);
    }
    for &label in &labels {
        let onward = |&label: &Label| match ops.get(positions[label]) {
            Some(Op::Jump(Opcode::Goto, next)) => Some(*next),
            _ => None,
        };
        let last = std::iter::successors(Some(label), onward).take(MOST_HOPS).last();
        finals[label] = firsts[last.unwrap_or(label)];
    }
    ops.iter_mut().for_each(|op| op.retarget(|label| finals[label]));
}

fn remove_unreached(ops: &mut Vec<Op>) {
    let positions = positions(ops);
    let (mut reached, mut pending) = (vec![false; ops.len()], vec![0]);
    while let Some(start) = pending.pop() {
        for (op, reached) in ops[start..].iter().zip(&mut reached[start..]) {
            if std::mem::replace(reached, true) {
                break;
            }
            pending.extend(op.targets().map(|label| positions[label]));
            if !op.falls_through() {
                break;
            }
        }
    }
    let mut reached = reached.into_iter();
    ops.retain(|op| reached.next() == Some(true) || op.is_remark() || matches!(op, Op::Label(_)));
}

fn remove_idle_labels(ops: &mut Vec<Op>) {
    let mut used = EntitySet::new();
    for op in ops.iter() {
        used.extend(op.targets());
        if let Op::Catch { start, .. } = op {
            used.insert(*start);
        }
    }
    ops.retain(|op| !matches!(op, Op::Label(label) if !used.contains(*label)));
}

/// Drops `goto next`, and turns `if next; goto elsewhere` into one jump.
fn fall_through(ops: &mut Vec<Op>) {
    let mut kept: Vec<Op> = Vec::with_capacity(ops.len());
    // The jumps at the end of `kept` with nothing but remarks between them, by index.
    let mut jumps: Vec<usize> = vec![];
    let mut is_after_label = false;
    for op in ops.drain(..) {
        match op {
            Op::Label(label) => {
                if let [.., last] = jumps[..]
                    && matches!(kept[last], Op::Jump(Opcode::Goto, target) if target == label)
                {
                    kept.remove(last);
                    jumps.pop();
                } else if let [.., test, last] = jumps[..]
                    && let Op::Jump(Opcode::Goto, elsewhere) = kept[last]
                    && let Op::Jump(opcode, target) = kept[test]
                    && let Some(negated) = opcode.negated().filter(|_| target == label)
                {
                    kept[test] = Op::Jump(negated, elsewhere);
                    kept.remove(last);
                    jumps.clear();
                }
                is_after_label = true;
            }
            Op::Jump(..) => {
                if std::mem::take(&mut is_after_label) {
                    jumps.clear();
                }
                jumps.push(kept.len());
            }
            _ if op.is_remark() => {}
            _ => jumps.clear(),
        }
        kept.push(op);
    }
    *ops = kept;
}

/// Drops each line number that no instruction has.
pub(super) fn lines(routine: &mut Routine) {
    let mut has_instruction = false;
    for op in routine.ops.iter_mut().rev() {
        match op {
            Op::Line(_) if std::mem::take(&mut has_instruction) => {}
            Op::Line(_) => *op = Op::Boundary,
            Op::Label(_) | Op::Comment(_) | Op::Boundary | Op::Catch { .. } => {}
            _ => has_instruction = true,
        }
    }
}
