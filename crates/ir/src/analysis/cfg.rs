//! The order of the blocks, and their predecessors.

use cranelift_entity::EntityRef;

use crate::{Block, Function, Opcode};

const UNREACHED: u32 = u32::MAX;

#[derive(Default)]
pub struct Cfg {
    /// Reverse postorder, in which a block's first edge leads to the earlier code. For structured
    /// code that is the order of the source.
    pub order: Vec<Block>,
    rank: Vec<u32>,
    /// The predecessors of block `b` are `preds[pred_starts[b]..pred_starts[b + 1]]`.
    pred_starts: Vec<u32>,
    preds: Vec<(Block, u32)>,
    stack: Vec<(Block, bool)>,
}

impl Cfg {
    pub fn new(function: &Function) -> Cfg {
        let mut cfg = Cfg::default();
        cfg.compute(function);
        cfg
    }

    pub fn compute(&mut self, function: &Function) {
        self.search(function);
        let mut total = 0;
        for count in &mut self.pred_starts {
            total += *count;
            *count = total;
        }
        // Each entry now marks the end of its run; filling backward moves it to the start.
        self.preds.resize(total as usize, Default::default());
        let last = self.order.len() - 1;
        for (finished, &block) in self.order.iter().enumerate() {
            self.rank[block.index()] = (last - finished) as u32;
            for (index, edge) in function[block].edges.iter().enumerate().rev() {
                let start = &mut self.pred_starts[edge.target.index()];
                *start -= 1;
                self.preds[*start as usize] = (block, index as u32);
            }
        }
        self.order.reverse();
    }

    /// Lists the blocks in postorder, and counts the edges into each.
    fn search(&mut self, function: &Function) {
        self.order.clear();
        self.pred_starts.clear();
        self.pred_starts.resize(function.blocks.len() + 1, 0);
        self.rank.clear();
        self.rank.resize(function.blocks.len(), UNREACHED);
        self.stack.push((Function::ENTRY, false));
        while let Some((block, is_finished)) = self.stack.pop() {
            if is_finished {
                self.order.push(block);
            } else if std::mem::replace(&mut self.rank[block.index()], 0) == UNREACHED {
                self.stack.push((block, true));
                for edge in &function[block].edges {
                    self.pred_starts[edge.target.index()] += 1;
                    self.stack.push((edge.target, false));
                }
            }
        }
    }

    /// A reachable block's index in [`Cfg::order`].
    #[inline]
    pub fn rank(&self, block: Block) -> usize {
        self.rank[block.index()] as usize
    }

    /// The edges into a block, each as its source and its index there, in [`Cfg::order`].
    #[inline]
    pub fn preds(&self, block: Block) -> &[(Block, u32)] {
        let starts = &self.pred_starts[block.index()..];
        &self.preds[starts[0] as usize..starts[1] as usize]
    }

    /// For a protected block, the block that ends in its `try`.
    pub fn protector(&self, function: &Function, block: Block) -> Option<Block> {
        match *self.preds(block) {
            [(pred, 0)] if function[function.terminator(pred)].op == Opcode::Try => Some(pred),
            _ => None,
        }
    }

    /// Whether an exception edge leads here, so that a protected block may have run in part.
    pub fn is_handler(&self, function: &Function, block: Block) -> bool {
        let is_try = |pred| function[function.terminator(pred)].op == Opcode::Try;
        self.preds(block).iter().any(|&(pred, edge)| edge == 1 && is_try(pred))
    }
}
