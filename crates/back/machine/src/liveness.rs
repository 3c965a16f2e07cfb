//! Liveness by path exploration: each use is followed backward until it meets a definition. The
//! work is the size of the answer, however large the function (Brandner and others, "Computing
//! Liveness Sets for SSA-Form Programs", section 5).
//!
//! The answer itself can be quadratic, so past a budget the far-flung registers are made residents
//! of the frame, whose liveness nobody needs.

use cranelift_entity::EntityRef;

use crate::{Block, Code, Target, VReg};

// How many findings of "live on entry" there may be. Once the first two are used up, a register
// still gets the third.
const BLOCKS_FOR_FREE: usize = 50_000;
const BLOCKS_AN_INSTRUCTION: usize = 5;
const BLOCKS_A_MENTION: usize = 16;

/// Lists of items by dense key, built from pairs with a counting sort.
#[derive(Default)]
pub(crate) struct Groups<T> {
    pairs: Vec<(u32, T)>,
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Groups<T> {
    pub(crate) fn add(&mut self, key: impl EntityRef, item: T) {
        self.pairs.push((key.index() as u32, item));
    }

    /// Makes the pairs added since the last call the whole content.
    pub(crate) fn sort(&mut self, keys: usize) {
        self.starts.clear();
        self.starts.resize(keys + 1, 0);
        self.pairs.iter().for_each(|&(key, _)| self.starts[key as usize] += 1);
        (1..=keys).for_each(|key| self.starts[key] += self.starts[key - 1]);
        self.items.resize(self.pairs.len(), T::default());
        while let Some((key, item)) = self.pairs.pop() {
            self.starts[key as usize] -= 1;
            self.items[self.starts[key as usize] as usize] = item;
        }
    }

    #[inline]
    pub(crate) fn get(&self, key: impl EntityRef) -> &[T] {
        &self.items[self.starts[key.index()] as usize..self.starts[key.index() + 1] as usize]
    }
}

#[derive(Default)]
pub(crate) struct Liveness {
    pub preds: Groups<Block>,
    live_in: Groups<VReg>,
    defined_in: Groups<Block>,
    /// The blocks that use a register before they define it.
    exposed_in: Groups<Block>,
    /// By register: the last block that defined it.
    last_definer: Vec<Option<Block>>,
    /// By block: the last register found defined there, and the last found live on entry.
    marks: Vec<[Option<VReg>; 2]>,
    pending: Vec<Block>,
}

impl Liveness {
    pub(crate) fn compute<T: Target>(&mut self, code: &mut Code<T>) {
        self.survey(code);
        self.marks.clear();
        self.marks.resize(code.blocks.len(), [None; 2]);
        let budget = BLOCKS_FOR_FREE + BLOCKS_AN_INSTRUCTION * code.insts.len();
        for (vreg, data) in &mut code.vregs {
            let (uses, found) = (self.exposed_in.get(vreg).len(), self.live_in.pairs.len());
            let mentions = uses + self.defined_in.get(vreg).len();
            if uses > 0 && !self.explore(vreg, budget.max(found + BLOCKS_A_MENTION * mentions)) {
                self.live_in.pairs.truncate(found);
                data.is_resident = true;
            }
        }
        self.live_in.sort(code.blocks.len());
    }

    /// Finds where a register is live, unless that makes more than `most` findings in all.
    fn explore(&mut self, vreg: VReg, most: usize) -> bool {
        self.defined_in
            .get(vreg)
            .iter()
            .for_each(|block| self.marks[block.index()][0] = Some(vreg));
        self.pending.clear();
        self.pending.extend(self.exposed_in.get(vreg));
        while let Some(block) = self.pending.pop() {
            if self.marks[block.index()][1].replace(vreg) != Some(vreg) {
                self.live_in.add(block, vreg);
                if self.live_in.pairs.len() > most {
                    return false;
                }
                let passes_through = |pred: &&Block| self.marks[pred.index()][0] != Some(vreg);
                self.pending.extend(self.preds.get(block).iter().filter(passes_through));
            }
        }
        true
    }

    fn survey<T: Target>(&mut self, code: &Code<T>) {
        self.last_definer.clear();
        self.last_definer.resize(code.vregs.len(), None);
        for (block, data) in &code.blocks {
            data.successors().for_each(|successor| self.preds.add(successor, block));
            for inst in code.insts_of(block) {
                for used in
                    code.uses(inst).filter(|used| self.last_definer[used.index()] != Some(block))
                {
                    self.exposed_in.add(used, block);
                }
                if let Some(result) = inst.result {
                    self.last_definer[result.index()] = Some(block);
                    self.defined_in.add(result, block);
                }
            }
        }
        self.preds.sort(code.blocks.len());
        self.defined_in.sort(code.vregs.len());
        self.exposed_in.sort(code.vregs.len());
    }

    pub(crate) fn live_in(&self, block: Block) -> &[VReg] {
        self.live_in.get(block)
    }

    /// A register that several successors need comes once for each.
    pub(crate) fn live_out<T: Target>(
        &self,
        code: &Code<T>,
        block: Block,
    ) -> impl Iterator<Item = VReg> {
        code.blocks[block].successors().flat_map(|successor| self.live_in(successor)).copied()
    }
}

/// A set with constant-time insertion, removal and clearing (Briggs and Torczon).
#[derive(Default)]
pub(crate) struct LiveSet {
    members: Vec<VReg>,
    places: Vec<u32>,
}

impl LiveSet {
    pub(crate) fn reset(&mut self, vregs: usize) {
        self.members.clear();
        self.places.resize(vregs.max(self.places.len()), 0);
    }

    #[inline]
    pub(crate) fn contains(&self, vreg: VReg) -> bool {
        self.members.get(self.places[vreg.index()] as usize) == Some(&vreg)
    }

    #[inline]
    pub(crate) fn insert(&mut self, vreg: VReg) {
        if !self.contains(vreg) {
            self.places[vreg.index()] = self.members.len() as u32;
            self.members.push(vreg);
        }
    }

    #[inline]
    pub(crate) fn remove(&mut self, vreg: VReg) {
        if self.contains(vreg) {
            let place = self.places[vreg.index()];
            self.members.swap_remove(place as usize);
            if let Some(moved) = self.members.get(place as usize) {
                self.places[moved.index()] = place;
            }
        }
    }

    pub(crate) fn members(&self) -> &[VReg] {
        &self.members
    }
}
