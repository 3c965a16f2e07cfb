//! Where values are live, as spans of positions in the function's statements.
//!
//! Each value's blocks are found by walking back from its uses to its definition (Boissinot and
//! others, "Computing Liveness Sets for SSA-Form Programs").

use std::collections::BTreeMap;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use lectern_ir::analysis::Cfg;
use lectern_ir::{Block, Function, Value};
use lectern_typed::{Plan, Trees};

/// The steps allowed for each value of the function, and in any case. Past them no lifetime is
/// known, which only leaves more copies in the code.
const BUDGET_PER_VALUE: usize = 32;
const BUDGET_BASE: usize = 100_000;

/// Disjoint spans, as the end for each start.
#[derive(Default)]
pub(super) struct Spans(BTreeMap<u32, u32>);

impl Spans {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Range<u32>> {
        self.0.iter().map(|(&start, &end)| start..end)
    }

    pub(super) fn meets(&self, span: Range<u32>) -> bool {
        self.0.range(..span.end).next_back().is_some_and(|(_, &end)| end > span.start)
    }

    pub(super) fn insert(&mut self, span: Range<u32>) {
        self.0.insert(span.start, span.end);
    }
}

pub(super) struct Lifetimes<'a> {
    body: &'a Function,
    cfg: &'a Cfg,
    /// Where a statement or a parameter is written. A statement reads just before that.
    pub written_at: SecondaryMap<Value, u32>,
    blocks: SecondaryMap<Block, Range<u32>>,
    /// In order of value: the block and the statement that read it.
    reads: Vec<(Value, Block, u32)>,
    /// The last value that was found live at a block's start.
    live_in: SecondaryMap<Block, Option<Value>>,
    pub budget: usize,
}

impl<'a> Lifetimes<'a> {
    pub(super) fn new(body: &'a Function, cfg: &'a Cfg, trees: &Trees) -> Lifetimes<'a> {
        let (mut written_at, mut blocks) = (SecondaryMap::new(), SecondaryMap::new());
        let (mut reads, mut operands, mut position) = (vec![], vec![], 0);
        for &block in &cfg.order {
            let start = position;
            body[block].params.iter().for_each(|&param| written_at[param] = start);
            for &root in body[block].insts.iter().filter(|&&v| trees.plans[v] == Plan::Statement) {
                position += 2;
                written_at[root] = position;
                operands.extend_from_slice(&body[root].args);
                if root == body.terminator(block) {
                    operands.extend(body[block].edges.iter().flat_map(|edge| &edge.args));
                }
                while let Some(operand) = operands.pop() {
                    match trees.plans[operand] {
                        Plan::Inline | Plan::Deferred => {
                            operands.extend_from_slice(&body[operand].args)
                        }
                        _ => reads.push((operand, block, position)),
                    }
                }
            }
            blocks[block] = start..position;
        }
        reads.sort_unstable();
        let budget = BUDGET_BASE + BUDGET_PER_VALUE * body.values.len();
        Lifetimes { body, cfg, written_at, blocks, reads, live_in: SecondaryMap::new(), budget }
    }

    /// For a statement or a parameter, once. None if the budget is spent.
    pub(super) fn of(&mut self, value: Value) -> Option<Spans> {
        let (home, born) = (self.body[value].block, self.written_at[value]);
        let reads = &self.reads[self.reads.partition_point(|read| read.0 < value)..];
        let reads = reads.iter().take_while(|read| read.0 == value);
        let mut pending: Vec<(Block, u32)> = reads.map(|&(_, block, end)| (block, end)).collect();
        let mut found = vec![(born, born + 1)];
        while let Some((block, end)) = pending.pop() {
            self.budget = self.budget.checked_sub(1)?;
            found.push((if block == home { born } else { self.blocks[block].start }, end));
            if block != home && self.live_in[block].replace(value) != Some(value) {
                pending.extend(
                    self.cfg.preds(block).iter().map(|&(pred, _)| (pred, self.blocks[pred].end)),
                );
            }
        }
        found.sort_unstable();
        found.dedup_by(|next, last| {
            let touches = next.0 <= last.1;
            last.1 = if touches { last.1.max(next.1) } else { last.1 };
            touches
        });
        Some(Spans(found.into_iter().collect()))
    }
}
