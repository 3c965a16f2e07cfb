//! Deletes the instructions and block parameters that no effect depends on, by marking from the
//! effects. Values that only feed each other around a loop die too.

use cranelift_entity::EntityRef;
use lectern_ir::{Function, Opcode, Value};

use crate::edit::drop_dead_params;
use crate::pipeline::{Context, FunctionPass};

#[derive(Default)]
pub(crate) struct DeadCode {
    live: Vec<bool>,
    /// A parameter's place among its block's.
    position: Vec<u32>,
    pending: Vec<Value>,
}

impl FunctionPass for DeadCode {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        cx.graph.require_cfg(function);
        self.mark(function, cx);
        let mut removed_params = false;
        for &block in &cx.graph.cfg.order {
            for index in 0..function[block].params.len() {
                let param = function[block].params[index];
                if !self.live[param.index()] && block != Function::ENTRY {
                    function.remove(param);
                    removed_params = true;
                }
            }
            for index in 0..function[block].insts.len() {
                let inst = function[block].insts[index];
                let op = function[inst].op;
                if !self.live[inst.index()] && op != Opcode::Bind {
                    cx.notes.add(function, function[inst].pos, || {
                        format!("nothing uses this {}", op.name())
                    });
                    function.remove(inst);
                }
            }
        }
        if removed_params {
            drop_dead_params(function, &cx.graph.cfg.order);
        }
    }
}

impl DeadCode {
    fn mark(&mut self, function: &Function, cx: &Context) {
        self.live.clear();
        self.live.resize(function.values.len(), false);
        self.position.resize(function.values.len(), 0);
        for block in cx.graph.cfg.order.iter().map(|&block| &function[block]) {
            for (index, param) in (0..).zip(&block.params) {
                self.position[param.index()] = index;
            }
            for &inst in block.insts.iter().filter(|&&inst| function[inst].op.has_effect()) {
                self.keep(inst);
            }
        }
        while let Some(value) = self.pending.pop() {
            let inst = &function[value];
            inst.args.iter().for_each(|&arg| self.keep(arg));
            if inst.op == Opcode::Param {
                let index = self.position[value.index()] as usize;
                for &(pred, edge) in cx.graph.cfg.preds(inst.block) {
                    self.keep(function[pred].edges[edge as usize].args[index]);
                }
            }
        }
    }

    #[inline]
    fn keep(&mut self, value: Value) {
        if !std::mem::replace(&mut self.live[value.index()], true) {
            self.pending.push(value);
        }
    }
}
