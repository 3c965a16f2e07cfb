//! Natural loops and their nesting. A cycle with several ways in is not seen as a loop.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};

use super::{Cfg, Dominators};
use crate::Block;

handles! {
    Loop "loop";
}

#[derive(Clone, Debug)]
pub struct LoopData {
    pub header: Block,
    pub parent: Option<Loop>,
    /// 1 for an outermost loop.
    pub depth: u32,
    pub is_innermost: bool,
    /// Its blocks are `nested_order[first..first + size]`.
    first: u32,
    size: u32,
}

#[derive(Default)]
pub struct Loops {
    /// A loop comes before those that contain it.
    pub all: PrimaryMap<Loop, LoopData>,
    /// The order of the [`Cfg`], rearranged so that the blocks of each loop are consecutive.
    pub nested_order: Vec<Block>,
    innermost: SecondaryMap<Block, Option<Loop>>,
    position: SecondaryMap<Block, u32>,
    /// Union-find links toward the outermost loop found so far.
    outermost: Vec<Loop>,
    pending: Vec<Block>,
    next_free: Vec<u32>,
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Loops {
        let mut loops = Loops::default();
        loops.compute(cfg, dominators);
        loops
    }

    pub fn compute(&mut self, cfg: &Cfg, dominators: &Dominators) {
        self.all.clear();
        self.innermost.clear();
        self.outermost.clear();
        for &header in cfg.order.iter().rev() {
            let preds = cfg.preds(header).iter().rev().map(|&(pred, _)| pred);
            let preds = preds.take_while(|&pred| cfg.rank(pred) >= cfg.rank(header));
            self.pending.extend(preds.filter(|&pred| dominators.dominates(header, pred)));
            if !self.pending.is_empty() {
                self.collect(cfg, header);
            }
        }
        self.arrange(cfg);
    }

    /// Walks backward from the pending back edges, stepping over inner loops whole.
    fn collect(&mut self, cfg: &Cfg, header: Block) {
        let data =
            LoopData { header, parent: None, depth: 0, is_innermost: true, first: 0, size: 1 };
        let this = self.all.push(data);
        self.outermost.push(this);
        self.innermost[header] = Some(this);
        while let Some(block) = self.pending.pop() {
            let entered_at = match self.innermost[block].map(|inner| self.find_outermost(inner)) {
                Some(found) if found == this => continue,
                Some(inner) => {
                    self.outermost[inner.index()] = this;
                    self.all[inner].parent = Some(this);
                    self.all[this].is_innermost = false;
                    self.all[this].size += self.all[inner].size;
                    self.all[inner].header
                }
                None => {
                    self.innermost[block] = Some(this);
                    self.all[this].size += 1;
                    block
                }
            };
            self.pending.extend(cfg.preds(entered_at).iter().map(|&(pred, _)| pred));
        }
    }

    fn find_outermost(&mut self, mut inner: Loop) -> Loop {
        while self.outermost[inner.index()] != inner {
            let grandparent = self.outermost[self.outermost[inner.index()].index()];
            self.outermost[inner.index()] = grandparent;
            inner = grandparent;
        }
        inner
    }

    /// Each header reserves a run for its loop within its parent's.
    fn arrange(&mut self, cfg: &Cfg) {
        self.nested_order.clear();
        self.nested_order.resize(cfg.order.len(), Block::default());
        let next_free = &mut self.next_free;
        next_free.clear();
        next_free.resize(self.all.len() + 1, 0);
        let mut reserve = |within: Option<Loop>, size: u32, opens: Option<Loop>| {
            let slot = |of: Option<Loop>| of.map_or(0, |of| of.index() + 1);
            let first = next_free[slot(within)];
            next_free[slot(within)] += size;
            if opens.is_some() {
                next_free[slot(opens)] = first + 1;
            }
            first
        };
        for &block in &cfg.order {
            let position = match self.innermost[block] {
                Some(this) if self.all[this].header == block => {
                    let LoopData { parent, size, .. } = self.all[this];
                    self.all[this].depth = parent.map_or(1, |parent| self.all[parent].depth + 1);
                    self.all[this].first = reserve(parent, size, Some(this));
                    self.all[this].first
                }
                within => reserve(within, 1, None),
            };
            self.position[block] = position;
            self.nested_order[position as usize] = block;
        }
    }

    /// The innermost loop around a block.
    pub fn of(&self, block: Block) -> Option<Loop> {
        self.innermost[block]
    }

    /// How many loops are around a block.
    pub fn depth(&self, block: Block) -> u32 {
        self.of(block).map_or(0, |inner| self.all[inner].depth)
    }

    /// A loop's blocks, header first, with those of its inner loops.
    pub fn blocks(&self, of: Loop) -> &[Block] {
        let LoopData { first, size, .. } = self.all[of];
        &self.nested_order[first as usize..][..size as usize]
    }

    /// False for a block made since the analysis.
    #[inline]
    pub fn contains(&self, outer: Loop, block: Block) -> bool {
        let LoopData { first, size, .. } = self.all[outer];
        self.of(block).is_some() && self.position[block].wrapping_sub(first) < size
    }
}
