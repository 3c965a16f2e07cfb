//! Constant propagation and the algebraic rules, in one sweep.
//!
//! Each block is visited after its forward predecessors. A branch on a constant becomes a jump at
//! once, so that code which it cuts off is never visited, and passes nothing to the join below.

use cranelift_entity::{EntitySet, SecondaryMap};
use lectern_ir::{Block, Function, Inst, Opcode, Type, Value};

use crate::edit::{Emitter, Incoming, drop_dead_params};
use crate::pipeline::{Context, FunctionPass};
use crate::rules;

/// What a caller of [`Simplify::sweep`] knows beyond the rules.
pub(crate) trait Knowledge {
    /// Called for every block, reached or not.
    fn enter(&mut self, _function: &Function, _block: Block, _cx: &Context) {}

    /// The value that a condition must have in the block last entered.
    fn truth(&self, _condition: Value) -> Option<bool> {
        None
    }

    /// Sees each instruction that no rule fits. True if it replaced or removed the instruction.
    fn eliminate(&mut self, _function: &mut Function, _inst: Value, _cx: &mut Context) -> bool {
        false
    }
}

impl Knowledge for () {}

#[derive(Default)]
pub(crate) struct Simplify {
    reached: EntitySet<Block>,
    incoming: SecondaryMap<Value, Incoming>,
    /// The instructions of this block that are still to be visited, the next one last.
    pending: Vec<Value>,
    order: Vec<Block>,
    changed_edges: bool,
    replaced_params: bool,
}

impl FunctionPass for Simplify {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        cx.graph.require_cfg(function);
        self.sweep(function, cx, |cx| &cx.graph.cfg.order, &mut ());
    }
}

impl Simplify {
    /// `order` must put each block after its forward predecessors.
    pub(crate) fn sweep(
        &mut self,
        function: &mut Function,
        cx: &mut Context,
        order: impl for<'c> Fn(&'c Context) -> &'c [Block],
        knowledge: &mut impl Knowledge,
    ) {
        let mut blocks = std::mem::take(&mut self.order);
        order(cx).clone_into(&mut blocks);
        self.incoming.clear();
        self.reached.clear();
        self.reached.insert(Function::ENTRY);
        for &block in &blocks {
            knowledge.enter(function, block, cx);
            if cx.graph.has_retreating_edge(block) {
                self.reached.insert(block);
            } else if self.reached.contains(block) {
                self.replace_params(function, block);
            } else {
                continue;
            }
            self.visit_insts(function, block, cx, knowledge);
            self.follow_edges(function, block);
        }
        if std::mem::take(&mut self.replaced_params) {
            drop_dead_params(function, &blocks);
        }
        if std::mem::take(&mut self.changed_edges) {
            cx.graph.invalidate();
        }
        self.order = blocks;
        function.declare_swept();
    }

    fn replace_params(&mut self, function: &mut Function, block: Block) {
        for index in 0..function[block].params.len() {
            let param = function[block].params[index];
            if let Incoming::Only(value) = self.incoming[param] {
                function.replace(param, value);
                self.replaced_params = true;
            }
        }
    }

    fn visit_insts(
        &mut self,
        function: &mut Function,
        block: Block,
        cx: &mut Context,
        knowledge: &mut impl Knowledge,
    ) {
        let mut kept = std::mem::take(&mut function[block].insts);
        self.pending.extend(kept.drain(..).rev());
        while let Some(inst) = self.pending.pop() {
            function.resolve_args(inst);
            let op = function[inst].op;
            if matches!(op, Opcode::Branch | Opcode::Check | Opcode::Select)
                && let Some(truth) = knowledge.truth(function[inst].args[0])
            {
                function[inst].args[0] = function.number(Type::Bool, truth.into());
            }
            if op == Opcode::Check && function.bits_of(function[inst].args[0]) == Some(1) {
                cx.notes.add(function, function[inst].pos, || "this check always passes".into());
                function.remove(inst);
                continue;
            }
            let waiting = self.pending.len();
            let out = &mut Emitter::at(function, inst, &mut self.pending);
            if let Some((rule, value)) = rules::rewrite(out, cx.decls, inst) {
                cx.notes.add(function, function[inst].pos, || format!("{}: {rule}", op.name()));
                function.replace(inst, value);
                self.pending[waiting..].reverse();
            } else if !knowledge.eliminate(function, inst, cx) {
                kept.push(inst);
            }
        }
        function[block].insts = kept;
        self.simplify_terminator(function, block, cx);
    }

    fn simplify_terminator(&mut self, function: &mut Function, block: Block, cx: &mut Context) {
        let terminator = function.terminator(block);
        let Inst { op: op @ (Opcode::Branch | Opcode::Switch), ref args, pos, .. } =
            function[terminator]
        else {
            return;
        };
        let tested = &function[args[0]];
        if tested.op == Opcode::Const {
            let taken = match op {
                Opcode::Branch => usize::from(tested.imm == 0),
                _ => args[1..].iter().position(|&case| case == args[0]).unwrap_or(args.len() - 1),
            };
            cx.notes.add(function, pos, || format!("this {} always goes one way", op.name()));
            function.redirect(block, function[block].edges[taken].clone());
            self.changed_edges = true;
        } else if op == Opcode::Branch
            && tested.op == Opcode::Xor
            && function.bits_of(tested.args[1]) == Some(1)
        {
            function[terminator].args[0] = tested.args[0];
            function[block].edges.swap(0, 1);
            self.changed_edges = true;
        }
    }

    fn follow_edges(&mut self, function: &mut Function, block: Block) {
        function.resolve_edges(block);
        for edge in &function[block].edges {
            self.reached.insert(edge.target);
            for (&param, &arg) in function[edge.target].params.iter().zip(&edge.args) {
                self.incoming[param] = self.incoming[param].meet(arg);
            }
        }
    }
}
