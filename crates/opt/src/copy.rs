//! Duplicates blocks within a function, for jump threading and the passes on loops.
//!
//! A copy gives each value a second definition, so a region is first *closed*: whatever is defined
//! inside and used outside is passed out through block parameters. Each use outside lies under
//! exactly one *outlet*, a block outside whose immediate dominator is inside, and takes its value
//! from a parameter of that block. `clean-flow` and `dead-code` drop the parameters not needed.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use lectern_ir::analysis::Loop;
use lectern_ir::{Block, Edge, Function, Opcode, Value};

use crate::edit::{block_like, ending};
use crate::graph::Graph;

/// A region that needs more new parameters than this stays open.
const MOST_PARAMS: usize = 96;

#[derive(Clone, Default)]
struct Region {
    exports: Vec<Value>,
    outlets: usize,
    is_open: bool,
}

#[derive(Default)]
pub(crate) struct Copier {
    /// Each block's region, named by its entry block.
    region_of: SecondaryMap<Block, Option<Block>>,
    regions: SecondaryMap<Block, Region>,
    exported: EntitySet<Value>,
    /// The value that each new parameter stands for, in order of creation.
    originals: Vec<Value>,
    /// The stand-in for an exported value, or the copy of a value.
    twins: SecondaryMap<Value, Option<Value>>,
    twin_blocks: SecondaryMap<Block, Option<Block>>,
}

impl Copier {
    /// Closes disjoint regions, each given with its one entry first. A `try` in one needs its
    /// protected block there too, and one of several blocks needs a preheader. The edges keep their targets.
    pub(crate) fn close<'r>(
        &mut self,
        function: &mut Function,
        graph: &Graph,
        regions: impl Iterator<Item = &'r [Block]>,
    ) {
        self.region_of.clear();
        self.regions.clear();
        for region in regions {
            region.iter().for_each(|&block| self.region_of[block] = Some(region[0]));
        }
        self.find_exports(function, graph);
        self.twins.clear();
        let first = function.values.len();
        self.add_params(function, graph);
        if !self.originals.is_empty() {
            self.rename(function, graph, first);
        }
        self.twins.clear();
    }

    /// Closes the loops for which there is a plan, but none within another, and gives the plans.
    pub(crate) fn close_loops<P>(
        &mut self,
        function: &mut Function,
        graph: &Graph,
        plan: impl Fn(&Function, Loop) -> Option<P>,
    ) -> Vec<P> {
        let is_chosen = |this: Loop| {
            let blocks = graph.loops.blocks(this);
            !function[blocks[0]].is_rare
                && plan(function, this).is_some()
                && blocks.iter().all(|&block| {
                    ending(function, block).op != Opcode::Try
                        || graph.loops.contains(this, function[block].edges[0].target)
                })
        };
        let (mut chosen, mut is_taken) = (vec![], SecondaryMap::<Loop, bool>::new());
        for (this, data) in graph.loops.all.iter().rev() {
            let is_within = data.parent.is_some_and(|parent| is_taken[parent]);
            if is_within || is_chosen(this) {
                is_taken[this] = true;
                chosen.extend((!is_within).then_some(this));
            }
        }
        chosen.reverse();
        if !chosen.is_empty() {
            self.close(function, graph, chosen.iter().map(|&this| graph.loops.blocks(this)));
        }
        // Closing renames what one loop takes from another, so the plans are made anew.
        chosen.retain(|&this| self.is_closed(graph.loops.all[this].header));
        chosen.into_iter().filter_map(|this| plan(function, this)).collect()
    }

    /// Copies a closed loop, for when a faster version does not apply.
    pub(crate) fn fallback(&mut self, function: &mut Function, blocks: &[Block]) -> Block {
        let header = self.duplicate(function, blocks, true);
        blocks.iter().for_each(|&block| function[self.twin_block(block)].is_rare = true);
        header
    }

    /// Whether the region with this entry could be closed, and so may be copied.
    pub(crate) fn is_closed(&self, entry: Block) -> bool {
        !self.regions[entry].is_open
    }

    fn find_exports(&mut self, function: &Function, graph: &Graph) {
        self.exported.clear();
        for &block in &graph.cfg.order {
            let here = self.region_of[block];
            let operands = function[block].insts.iter().flat_map(|&inst| &function[inst].args);
            for &value in operands.chain(function[block].edges.iter().flat_map(|edge| &edge.args)) {
                if let Some(region) = self.region_of[function[value].block]
                    && Some(region) != here
                    && self.exported.insert(value)
                {
                    self.regions[region].exports.push(value);
                    // A `method` cannot be passed along an edge.
                    self.regions[region].is_open |= function[value].op == Opcode::Method;
                }
            }
            if let Some(region) = self.region_left_at(block, graph) {
                self.regions[region].outlets += 1;
            }
        }
        for &entry in graph.cfg.order.iter().filter(|&&block| self.region_of[block] == Some(block))
        {
            // An entry that is itself an outlet will define stand-ins, which it must export in turn.
            if let Some(above) =
                self.region_left_at(entry, graph).filter(|&above| self.is_closed(above))
            {
                let inherited = self.regions[above].exports.clone();
                self.regions[entry].exports.extend(inherited);
            }
            let region = &mut self.regions[entry];
            region.is_open |= region.exports.len() * region.outlets > MOST_PARAMS;
        }
    }

    /// The region of which a block is an outlet.
    fn region_left_at(&self, block: Block, graph: &Graph) -> Option<Block> {
        let above = self.region_of[graph.dominators.parent(block)?];
        above.filter(|_| above != self.region_of[block])
    }

    fn add_params(&mut self, function: &mut Function, graph: &Graph) {
        self.originals.clear();
        for &block in &graph.cfg.order {
            let region = self.region_left_at(block, graph).filter(|&region| self.is_closed(region));
            for &value in region.iter().flat_map(|&region| &self.regions[region].exports) {
                if graph.dominators.dominates(function[value].block, block) {
                    function.add_param(block, function[value].ty);
                    self.originals.push(value);
                }
            }
        }
    }

    /// The new parameters are numbered from `first` on. An outlet's subtree is consecutive in
    /// preorder, so its stand-ins simply overwrite those of the outlet before.
    fn rename(&mut self, function: &mut Function, graph: &Graph, first: usize) {
        let original = |param: Value| Some(self.originals[param.index().checked_sub(first)?]);
        let mut passed = vec![];
        for &block in &graph.dominators.preorder {
            for &param in &function[block].params {
                if let Some(value) = original(param) {
                    self.twins[value] = Some(param);
                }
            }
            for index in 0..function[block].edges.len() {
                let Edge { target, ref args } = function[block].edges[index];
                passed.extend(
                    function[target].params[args.len()..].iter().flat_map(|&p| original(p)),
                );
                function[block].edges[index].args.extend(passed.drain(..));
            }
            rename_uses(function, block, |function, value| {
                let is_outside = || self.region_of[function[value].block] != self.region_of[block];
                self.twins[value].filter(|_| is_outside())
            });
        }
    }

    /// Copies a closed region, and gives the copy of its entry. Edges that leave it, and with
    /// `is_loop` false those back to the entry, keep their targets.
    pub(crate) fn duplicate(
        &mut self,
        function: &mut Function,
        region: &[Block],
        is_loop: bool,
    ) -> Block {
        for &block in region {
            let twin = block_like(function, block);
            self.twin_blocks[block] = Some(twin);
            for (&param, &copy) in function[block].params.iter().zip(&function[twin].params) {
                self.twins[param] = Some(copy);
            }
            function[twin].edges = function[block].edges.clone();
            for index in 0..function[block].insts.len() {
                let inst = function[block].insts[index];
                self.twins[inst] = Some(function.append(twin, function[inst].clone()));
            }
        }
        let entry = self.twin_block(region[0]);
        for &block in region {
            let twin = self.twin_block(block);
            rename_uses(function, twin, |function, value| {
                self.twins[value]
                    .filter(|_| self.region_of[function[value].block] == Some(region[0]))
            });
            for edge in &mut function[twin].edges {
                let is_inside = self.region_of[edge.target] == Some(region[0]);
                if is_inside && (is_loop || edge.target != region[0]) {
                    edge.target = self.twin_block(edge.target);
                }
            }
        }
        entry
    }

    /// The latest copy of a block.
    pub(crate) fn twin_block(&self, block: Block) -> Block {
        self.twin_blocks[block].expect("it has been copied")
    }
}

fn rename_uses(
    function: &mut Function,
    block: Block,
    rename: impl Fn(&Function, Value) -> Option<Value>,
) {
    for index in 0..function[block].insts.len() {
        let inst = function[block].insts[index];
        for index in 0..function[inst].args.len() {
            if let Some(new) = rename(function, function[inst].args[index]) {
                function[inst].args[index] = new;
            }
        }
    }
    for edge in 0..function[block].edges.len() {
        for index in 0..function[block].edges[edge].args.len() {
            if let Some(new) = rename(function, function[block].edges[edge].args[index]) {
                function[block].edges[edge].args[index] = new;
            }
        }
    }
}
