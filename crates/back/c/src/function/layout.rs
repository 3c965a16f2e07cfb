//! Decides where in the text each block goes, after Ramsey's "Beyond Relooper".
//!
//! A block with one way in stands where that way leaves its predecessor. Any other *follows* the
//! code of its immediate dominator, or the outermost loop that it lies outside of. Every jump then
//! leads to a label in a list of statements around it.

use cranelift_entity::{EntitySet, SecondaryMap};
use lectern_ir::analysis::{Cfg, Dominators, Loop, Loops};
use lectern_ir::{Block, Function, Opcode, Value};

use crate::facts::has_side_entry;

/// The most tests that one condition joins.
const MOST_TERMS: usize = 16;
/// A way out of a loop with more blocks than this is not written inside the loop.
const LARGEST_EXIT: u32 = 32;

/// What a branch tests, once the branches of `&&` and `||` are put together again.
#[derive(Clone)]
pub(super) enum Condition {
    Value(Value),
    Not(Box<Condition>),
    And(Box<[Condition; 2]>),
}

impl Condition {
    fn negated_if(self, is_negated: bool) -> Condition {
        if is_negated { Condition::Not(Box::new(self)) } else { self }
    }
}

pub(super) type Conditions = SecondaryMap<Block, Option<(Condition, usize)>>;

/// Merges each branch that `is_bare` of statements into the one before it, if they share a target.
pub(super) fn join_branches(
    body: &mut Function,
    cfg: &Cfg,
    is_bare: impl Fn(&Function, Block) -> bool,
) -> Conditions {
    let mut conditions = Conditions::new();
    let mut entries: SecondaryMap<Block, usize> = SecondaryMap::new();
    cfg.order.iter().for_each(|&block| entries[block] = cfg.preds(block).len());
    for &block in cfg.order.iter().rev() {
        let end = &body[body.terminator(block)];
        if end.op != Opcode::Branch {
            continue;
        }
        let (mut condition, mut terms) = (Condition::Value(end.args[0]), 1);
        loop {
            let edges = &body[block].edges;
            let joins = |&(first, second): &(usize, usize)| {
                let next = edges[first].target;
                conditions[next].as_ref().is_some_and(|(_, more)| terms + more <= MOST_TERMS)
                    && entries[next] == 1
                    && body[next].params.is_empty()
                    && body[next].edges[1 - second] == edges[1 - first]
                    && is_bare(body, next)
            };
            let Some((first, second)) = [(0, 0), (1, 1), (0, 1), (1, 0)].into_iter().find(joins)
            else {
                break;
            };
            let next = edges[first].target;
            let (later, more) = conditions[next].take().expect("it is a branch");
            let both = [condition.negated_if(first == 1), later.negated_if(second == 1)];
            (condition, terms) =
                (Condition::And(Box::new(both)).negated_if(first == 1), terms + more);
            entries[edges[1 - first].target] -= 1;
            body[block].edges[first] = body[next].edges[second].clone();
        }
        conditions[block] = Some((condition, terms));
    }
    conditions
}

pub(super) struct Layout {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    /// The blocks that stand on their one edge.
    pub inline: EntitySet<Block>,
    /// What comes after a block's code, and after the loop that it heads, latest first.
    pub followers: SecondaryMap<Block, Vec<Block>>,
    pub after_loop: SecondaryMap<Block, Vec<Block>>,
    /// How many blocks a block's code holds, with its followers.
    pub weights: SecondaryMap<Block, u32>,
}

impl Layout {
    pub(super) fn new(body: &Function, exceptional: &EntitySet<Block>) -> Layout {
        let cfg = Cfg::new(body);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let (inline, followers, after_loop, weights) = Default::default();
        let mut layout = Layout { cfg, dominators, loops, inline, followers, after_loop, weights };
        let blocks = layout.cfg.order[1..].to_vec();
        // The last way out of a loop, in the order of the source, is what comes after it.
        let mut ends: SecondaryMap<Loop, Option<(bool, usize)>> = SecondaryMap::new();
        let standing = |block| {
            let fails =
                matches!(body[body.terminator(block)].op, Opcode::Raise | Opcode::Unreachable);
            Some((!fails && !exceptional.contains(block), layout.cfg.rank(block)))
        };
        let left: Vec<Option<Loop>> = blocks
            .iter()
            .map(|&block| layout.loop_left(layout.dominators.parent(block)?, block))
            .collect();
        for (&block, left) in blocks.iter().zip(&left) {
            let preds =
                layout.cfg.preds(block).iter().map(|&(pred, _)| layout.loop_left(pred, block));
            for left in preds.chain([*left]).flatten() {
                ends[left] = ends[left].max(standing(block));
            }
        }
        for (&block, &left) in blocks.iter().zip(&left).rev() {
            layout.weights[block] += 1;
            let mut anchor = layout.dominators.parent(block).expect("it is not the entry");
            let is_single = layout.has_one_way_in(body, block);
            let is_short = layout.weights[block] <= LARGEST_EXIT;
            match left {
                Some(left) if !is_single || !is_short || ends[left] == standing(block) => {
                    anchor = layout.loops.all[left].header;
                    layout.after_loop[anchor].push(block);
                }
                _ if is_single => _ = layout.inline.insert(block),
                _ => layout.followers[anchor].push(block),
            }
            layout.weights[anchor] += layout.weights[block];
        }
        layout
    }

    /// The outermost loop around one block that another is not in.
    fn loop_left(&self, from: Block, block: Block) -> Option<Loop> {
        let around =
            std::iter::successors(self.loops.of(from), |&inner| self.loops.all[inner].parent);
        around.take_while(|&around| !self.loops.contains(around, block)).last()
    }

    /// The cases of a switch that do the same count as one way.
    fn has_one_way_in(&self, body: &Function, block: Block) -> bool {
        let preds = self.cfg.preds(block).iter();
        let mut ways = preds.filter(|&&(pred, _)| !self.dominators.dominates(block, pred));
        let &(first, edge) = ways.next().expect("the entry reaches it");
        let edges = &body[first].edges;
        let is_switch = body[body.terminator(first)].op == Opcode::Switch;
        ways.all(|&(pred, other)| {
            is_switch && pred == first && edges[other as usize] == edges[edge as usize]
        })
    }

    pub(super) fn is_header(&self, block: Block) -> bool {
        self.loops.of(block).is_some_and(|inner| self.loops.all[inner].header == block)
    }

    /// Whether a jump from later in the text may lead here, other than to repeat a loop.
    pub(super) fn is_reentered(&self, block: Block) -> bool {
        has_side_entry(&self.cfg, &self.dominators, block)
    }
}
