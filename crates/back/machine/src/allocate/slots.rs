//! Numbers the frame's slots, letting values share one when their lives do not overlap. Frames
//! must be small for deep recursion to fit.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;

use super::{Allocation, Loc, Step};
use crate::liveness::Liveness;
use crate::{Code, Target, VReg};

/// Replaces the names of slots, which are those of their `owner`s, by numbers from 0.
pub(super) fn share<T: Target>(
    code: &Code<T>,
    liveness: &Liveness,
    owner: impl Fn(VReg) -> VReg,
    out: &mut Allocation,
) {
    let mut lives: SecondaryMap<VReg, Option<(usize, usize)>> = SecondaryMap::new();
    for_each_slot(out, |name| {
        let vreg = VReg::from_u32(*name);
        lives[vreg] =
            Some(if code.vregs[vreg].is_resident { (0, usize::MAX) } else { (usize::MAX, 0) });
    });
    out.slot_count = 0;
    if lives.is_empty() {
        return;
    }
    // A life is taken as one run of instructions, from the first mention to the last.
    let mut mention = |vreg: VReg, at: usize| {
        if let Some((first, last)) = &mut lives[owner(vreg)] {
            (*first, *last) = (at.min(*first), at.max(*last));
        }
    };
    for (block, data) in &code.blocks {
        liveness.live_in(block).iter().for_each(|&vreg| mention(vreg, data.insts.start));
        liveness.live_out(code, block).for_each(|vreg| mention(vreg, data.insts.end - 1));
        for (at, inst) in data.insts.clone().zip(code.insts_of(block)) {
            code.uses(inst).chain(inst.result).for_each(|vreg| mention(vreg, at));
        }
    }
    let mut by_start: Vec<_> =
        lives.iter().filter_map(|(vreg, life)| Some(((*life)?, vreg))).collect();
    by_start.sort_unstable();
    let mut numbers: SecondaryMap<VReg, u32> = SecondaryMap::new();
    // One heap for each size of slot.
    let mut heaps: [BinaryHeap<Reverse<(usize, u32)>>; 2] = Default::default();
    for ((first, last), vreg) in by_start {
        let words = code.vregs[vreg].kind.words();
        let by_end = &mut heaps[usize::from(words > 1)];
        numbers[vreg] = match by_end.peek() {
            Some(&Reverse((end, number))) if end < first => {
                by_end.pop();
                number
            }
            _ => {
                out.slot_count += words;
                out.slot_count - words
            }
        };
        by_end.push(Reverse((last, numbers[vreg])));
    }
    for_each_slot(out, |name| *name = numbers[VReg::from_u32(*name)]);
}

fn for_each_slot(out: &mut Allocation, mut visit: impl FnMut(&mut u32)) {
    let mut visit = |loc: &mut Loc| {
        if let Loc::Slot(slot) = loc {
            visit(slot);
        }
    };
    out.operands.iter_mut().chain(&mut out.results).for_each(&mut visit);
    out.roots.iter_mut().for_each(|(_, root)| visit(&mut root.loc));
    out.resident_roots.iter_mut().for_each(|root| visit(&mut root.loc));
    for step in &mut out.steps {
        if let Step::Transfer { to, from } = step {
            visit(to);
            visit(from);
        }
    }
}
