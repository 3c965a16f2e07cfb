//! Deletes the instructions and block parameters that no effect depends on, by marking from the
//! effects. Values that only feed each other around a loop die too.

use cranelift_entity::EntityRef;
use lectern_ir::analysis::Cfg;
use lectern_ir::{Block, Flags, Function, Inst, Opcode, Value};

use crate::edit::drop_dead_params;
use crate::pipeline::{Context, FunctionPass, Notes};

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unseen,
    /// Nothing had used it by the time that it was reached.
    PassedOver,
    Live,
}

#[derive(Default)]
pub(crate) struct DeadCode {
    states: Vec<State>,
    /// A parameter's place among its block's.
    position: Vec<u32>,
    pending: Vec<Value>,
}

impl FunctionPass for DeadCode {
    fn run(&mut self, function: &mut Function, cx: &mut Context) {
        cx.graph.require_cfg(function);
        self.mark(function, &cx.graph.cfg);
        let mut removed_params = false;
        for &block in &cx.graph.cfg.order {
            for index in 0..function[block].params.len() {
                let param = function[block].params[index];
                if !self.is_live(param) && block != Function::ENTRY {
                    function.remove(param);
                    removed_params = true;
                }
            }
            if !function[block].insts.iter().all(|&inst| self.is_live(inst)) {
                self.remove_insts(function, block, cx.notes);
            }
        }
        function.declare_swept();
        if removed_params {
            drop_dead_params(function, &cx.graph.cfg.order);
        }
    }
}

impl DeadCode {
    /// Goes backward, so that most values are known to be live before they are reached. Only those
    /// that come round a loop wait in `pending`.
    fn mark(&mut self, function: &Function, cfg: &Cfg) {
        self.states.clear();
        self.states.resize(function.values.len(), State::Unseen);
        self.position.resize(function.values.len(), 0);
        for block in cfg.order.iter().rev().map(|&block| &function[block]) {
            for &inst in block.insts.iter().rev() {
                self.reach(function, cfg, inst, function[inst].op.has_effect());
            }
            for (index, &param) in (0..).zip(&block.params) {
                self.position[param.index()] = index;
                self.reach(function, cfg, param, false);
            }
        }
        while let Some(value) = self.pending.pop() {
            self.keep_inputs(function, cfg, value);
        }
    }

    #[inline]
    fn reach(&mut self, function: &Function, cfg: &Cfg, value: Value, is_needed: bool) {
        if is_needed || self.is_live(value) {
            self.states[value.index()] = State::Live;
            self.keep_inputs(function, cfg, value);
        } else {
            self.states[value.index()] = State::PassedOver;
        }
    }

    #[inline]
    fn keep_inputs(&mut self, function: &Function, cfg: &Cfg, value: Value) {
        let inst = &function[value];
        inst.args.iter().for_each(|&arg| self.keep(arg));
        if inst.op == Opcode::Param {
            let index = self.position[value.index()] as usize;
            for &(pred, edge) in cfg.preds(inst.block) {
                self.keep(function[pred].edges[edge as usize].args[index]);
            }
        }
    }

    #[inline]
    fn keep(&mut self, value: Value) {
        if std::mem::replace(&mut self.states[value.index()], State::Live) == State::PassedOver {
            self.pending.push(value);
        }
    }

    fn is_live(&self, value: Value) -> bool {
        self.states[value.index()] == State::Live
    }

    fn remove_insts(&self, function: &mut Function, block: Block, notes: &mut Notes) {
        let mut insts = std::mem::take(&mut function[block].insts);
        insts.retain(|&inst| {
            let op = function[inst].op;
            if op == Opcode::Bind {
                // A constant has no state, and the function's parameters all stay.
                let stays = |arg: Value| {
                    let Inst { op, block, .. } = function[arg];
                    self.is_live(arg)
                        || op.has(Flags::CONSTANT)
                        || (op, block) == (Opcode::Param, Function::ENTRY)
                };
                if !function[inst].args.iter().all(|&arg| stays(arg)) {
                    function[inst].args.clear();
                }
            } else if !self.is_live(inst) {
                notes.add(function, function[inst].pos, || {
                    format!("nothing uses this {}", op.name())
                });
                function.remove(inst);
                return false;
            }
            true
        });
        function[block].insts = insts;
    }
}
