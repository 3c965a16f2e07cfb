//! The machine's blocks: those of the IR, one more on each edge that may need moves, a guess at how
//! often each runs, and their order in memory.

use cranelift_entity::{EntityRef, SecondaryMap};
use lectern_ir::analysis::{Cfg, Dominators, Loops};
use lectern_ir::{self as ir, Function, Opcode};

use crate::{Block, BlockData, Code, Target};

/// A loop is guessed to go round this often.
const TRIPS: f32 = 8.0;
/// The chance of a way that can only end in a failure.
const RARELY: f32 = 0.001;
/// Either side of an even branch is given this share. With a half, the end of a chain of tests would
/// count for nothing, though that is where a loop's work usually is.
const EITHER_SIDE: f32 = 0.7;
/// Keeps deep nests of loops or branches within the range of a float.
const EXTREME: f32 = 1e12;

/// What a machine block is made from.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Block(ir::Block),
    /// The moves on an edge, which is given by its block and index.
    Edge(ir::Block, usize),
}

#[derive(Clone, Copy, Default)]
struct Guess {
    frequency: f32,
    is_cold: bool,
}

#[derive(Default)]
pub(super) struct Blocks {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    /// One for each machine block.
    pub sources: Vec<Source>,
    /// Each IR block's own machine block, and the last of those on its edges.
    span: SecondaryMap<ir::Block, (Block, Block)>,
    guesses: SecondaryMap<ir::Block, Guess>,
    out_of_line: Vec<Block>,
}

impl Blocks {
    pub(super) fn plan<T: Target>(
        &mut self,
        function: &Function,
        cold: &[ir::FuncId],
        code: &mut Code<T>,
    ) {
        self.cfg.compute(function);
        self.dominators.compute(&self.cfg);
        self.loops.compute(&self.cfg, &self.dominators);
        self.guess(function, cold);
        self.sources.clear();
        for index in 0..self.loops.nested_order.len() {
            self.create(function, self.loops.nested_order[index], code);
        }
        for (block, &source) in code.blocks.values_mut().zip(&self.sources) {
            let (Source::Block(from) | Source::Edge(from, _)) = source;
            // The targets that are no edge blocks were left as handles of the IR.
            let is_edge = matches!(source, Source::Edge(..));
            for (index, target) in block.targets.iter_mut().enumerate() {
                if is_edge || !self.needs_block(function, from, index) {
                    *target = self.span[ir::Block::new(target.index())].0;
                }
            }
        }
        for (id, data) in &self.loops.all {
            let last = *self.loops.blocks(id).last().expect("a loop has its header");
            code.blocks[self.span[data.header].0].loop_end = Some(self.span[last].1);
        }
        self.lay_out(code);
    }

    /// Whether an edge's moves fit neither at the end of its block nor at the start of its target.
    fn needs_block(&self, function: &Function, block: ir::Block, index: usize) -> bool {
        let edge = &function[block].edges[index];
        let is_shared = !edge.args.is_empty() || self.cfg.preds(edge.target).len() > 1;
        match function[function.terminator(block)].op {
            Opcode::Try => false,
            Opcode::Jump => is_shared && self.cfg.protector(function, block).is_some(),
            _ => is_shared,
        }
    }

    /// A `try` becomes a jump, and its handler edge moves to the protected block, so that what the
    /// handler needs stays live there.
    fn create<T: Target>(&mut self, function: &Function, block: ir::Block, code: &mut Code<T>) {
        let frequency = self.guesses[block].frequency;
        let in_innermost_loop =
            self.loops.of(block).is_some_and(|id| self.loops.all[id].is_innermost);
        let this =
            code.blocks.push(BlockData { frequency, in_innermost_loop, ..Default::default() });
        self.sources.push(Source::Block(block));
        let is_try = function[function.terminator(block)].op == Opcode::Try;
        for (index, edge) in
            function[block].edges.iter().enumerate().take(if is_try { 1 } else { usize::MAX })
        {
            let target = if self.needs_block(function, block, index) {
                self.create_on_edge(function, block, index, code)
            } else {
                Block::new(edge.target.index())
            };
            code.blocks[this].targets.push(target);
        }
        if let Some(protector) = self.cfg.protector(function, block) {
            code.blocks[this].handler = Some(self.create_on_edge(function, protector, 1, code));
        }
        self.span[block] = (this, Block::new(code.blocks.len() - 1));
    }

    fn create_on_edge<T: Target>(
        &mut self,
        function: &Function,
        block: ir::Block,
        index: usize,
        code: &mut Code<T>,
    ) -> Block {
        self.sources.push(Source::Edge(block, index));
        let targets = smallvec::smallvec![Block::new(function[block].edges[index].target.index())];
        let frequency = self.flow(function, block, index);
        code.blocks.push(BlockData { frequency, targets, ..Default::default() })
    }

    fn guess(&mut self, function: &Function, cold: &[ir::FuncId]) {
        let is_cold = |id| cold.binary_search(&id).is_ok();
        let is_rare_call = |&inst: &ir::Value| {
            function[inst].op == Opcode::Call
                && function.function_of(function[inst].args[0]).is_some_and(is_cold)
        };
        let has_rare_calls = !cold.is_empty() && !is_cold(function.id);
        self.guesses.clear();
        for &block in self.cfg.order.iter().rev() {
            let edges = &function[block].edges;
            self.guesses[block].is_cold = match function[function.terminator(block)].op {
                Opcode::Unreachable | Opcode::Raise => true,
                _ => {
                    !edges.is_empty() && edges.iter().all(|edge| self.guesses[edge.target].is_cold)
                }
            } || function[block].is_rare
                || self.cfg.is_handler(function, block)
                || has_rare_calls && function[block].insts.iter().any(is_rare_call);
        }
        self.guesses[Function::ENTRY] = Guess { frequency: 1.0, is_cold: false };
        for &block in &self.cfg.order[1..] {
            let preds = self.cfg.preds(block).iter();
            let forward = preds.filter(|&&(pred, _)| self.cfg.rank(pred) < self.cfg.rank(block));
            let inflow: f32 =
                forward.map(|&(pred, edge)| self.flow(function, pred, edge as usize)).sum();
            let header =
                self.loops.of(block).map_or(Function::ENTRY, |id| self.loops.all[id].header);
            let parent = self.dominators.parent(block).unwrap_or(header);
            let most = self.guesses[header].frequency.min(self.guesses[parent].frequency);
            let frequency = if header == block { inflow * TRIPS } else { inflow.min(most) };
            self.guesses[block].frequency = frequency.clamp(1.0 / EXTREME, EXTREME);
        }
    }

    /// How often an edge is taken.
    fn flow(&self, function: &Function, block: ir::Block, index: usize) -> f32 {
        let (edges, Guess { frequency, is_cold }) = (&function[block].edges, self.guesses[block]);
        let odds = |edge: &ir::Edge| match self.loops.of(block) {
            _ if self.guesses[edge.target].is_cold && !is_cold => RARELY,
            Some(inner) if !self.loops.contains(inner, edge.target) => 1.0 / (TRIPS - 1.0),
            _ => 1.0,
        };
        let total = if edges.len() > 2 { edges.len() as f32 } else { edges.iter().map(odds).sum() };
        let share = odds(&edges[index]) / total;
        frequency * if share == 0.5 { EITHER_SIDE } else { share }
    }

    /// An edge's block stays in line only where that saves a jump: on a way back, or where the
    /// edge leads to the next block anyway.
    fn lay_out<T: Target>(&mut self, code: &mut Code<T>) {
        code.layout.clear();
        for (id, &source) in code.blocks.keys().zip(&self.sources) {
            let in_line = match source {
                Source::Block(block) => !self.guesses[block].is_cold,
                Source::Edge(block, _) => {
                    let (target, (first, last)) = (code.blocks[id].targets[0], self.span[block]);
                    let is_near = target <= first || target.index() == last.index() + 1;
                    is_near && id <= last && !self.guesses[block].is_cold
                }
            };
            if in_line { &mut code.layout } else { &mut self.out_of_line }.push(id);
        }
        code.layout.append(&mut self.out_of_line);
    }
}
