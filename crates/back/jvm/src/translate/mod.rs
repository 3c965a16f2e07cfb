//! From a function of the IR to a [`Routine`].

mod control;
mod locals;
mod memory;
mod printing;
mod trees;
mod values;

use cranelift_entity::SecondaryMap;
use lectern_classfile::{Kind, Opcode as Jvm};
use lectern_ir::analysis::{Cfg, Dominators, Loops};
use lectern_ir::{Block, Function, Local, Opcode, Pos, Type, Value};
use lectern_typed::{Plan, Target, Trees, excerpt, file_of};

pub(crate) use self::control::is_bound;
use self::locals::Home;
use crate::calls::Entry;
use crate::data::Data;
use crate::routine::{Label, Op, Routine, Vars};
use crate::{Program, Style};

/// Buffers that serve one function after another.
#[derive(Default)]
pub(crate) struct Scratch {
    cfg: Cfg,
    dominators: Dominators,
    loops: Loops,
    trees: Trees,
}

pub(crate) fn translate(body: &Function, program: &Program, scratch: &mut Scratch) -> Routine {
    let Scratch { cfg, dominators, loops, trees } = scratch;
    cfg.compute(body);
    dominators.compute(cfg);
    let order = if program.options.style == Style::Model {
        &cfg.order
    } else {
        loops.compute(cfg, dominators);
        &loops.nested_order
    };
    trees.compute(body, order, program);

    let entry = program.calls.body_entry(body.id);
    let mut code = Routine::new(program.calls.callee(Target::Function(body.id), entry));
    let line = program.decls.functions[body.id].line;
    code.ops.splice(..0, (line != 0).then_some(Op::Line(line)));
    if entry == Entry::Step {
        program.calls.write_parking(&mut code, body.id);
    }
    let mut translator = Translator {
        body,
        program,
        data: &program.data,
        cfg,
        trees,
        code,
        vars: SecondaryMap::new(),
        homes: SecondaryMap::new(),
        labels: SecondaryMap::new(),
        line: 0,
        commented_line: 0,
    };
    let mut params = translator.code.params().into_iter();
    for &param in body.params() {
        translator.vars[param] =
            params.by_ref().take(program.data.values(body[param].ty).len()).collect();
    }
    order.iter().for_each(|&block| translator.labels[block] = translator.code.new_label());
    translator.code.place(translator.labels[Function::ENTRY]);
    translator.house_locals(order, dominators);
    order.iter().for_each(|&block| translator.block(block));
    translator.code
}

struct Translator<'a> {
    body: &'a Function,
    program: &'a Program<'a>,
    data: &'a Data<'a>,
    cfg: &'a Cfg,
    trees: &'a Trees,
    code: Routine,
    /// Filled when a value is first mentioned.
    vars: SecondaryMap<Value, Vars>,
    homes: SecondaryMap<Local, Home>,
    labels: SecondaryMap<Block, Label>,
    line: u32,
    commented_line: u32,
}

impl Translator<'_> {
    fn block(&mut self, block: Block) {
        if block != Function::ENTRY {
            self.code.boundary();
            self.code.place(self.labels[block]);
        }
        let protector = self.cfg.protector(self.body, block);
        let start = protector.map(|_| self.code.here());
        let (&terminator, insts) = self.body[block].insts.split_last().expect("a block has an end");
        for &value in insts {
            if self.trees.plans[value] == Plan::Statement && self.vars[value].is_empty() {
                self.statement(value);
                if protector.is_none() {
                    self.code.boundary();
                }
            }
        }
        if !matches!(self.body[terminator].op, Opcode::Jump | Opcode::Try | Opcode::Unreachable) {
            self.locate(self.body[terminator].pos);
        }
        match protector.zip(start) {
            Some((protector, start)) => self.end_protected(block, start, protector),
            None => self.terminator(block),
        }
    }

    fn statement(&mut self, value: Value) {
        let inst = &self.body[value];
        self.locate(inst.pos);
        self.compute(value);
        if self.trees.uses[value] > 0 {
            let vars = self.vars_of(value);
            self.code.store_all(&vars);
            return;
        }
        self.discard(inst.ty);
    }

    /// Pops a value of this type.
    fn discard(&mut self, ty: Type) {
        for unused in self.data.values(ty).iter().rev() {
            self.code.op(if Kind::of(unused).slots() == 2 { Jvm::Pop2 } else { Jvm::Pop });
        }
    }

    /// Notes the source line of the code that follows.
    fn locate(&mut self, pos: Pos) {
        if pos.line != 0 && pos.line != self.commented_line {
            self.commented_line = pos.line;
            let file = file_of(self.program.decls, self.body, pos);
            if let Some(line) =
                self.program.options.sources.and_then(|all| excerpt(all, file, pos.line))
            {
                self.code.ops.push(Op::Comment(line.into()));
            }
        }
        self.number_line(pos);
    }

    fn number_line(&mut self, pos: Pos) {
        if pos.line != 0 && pos.line != self.line {
            self.line = pos.line;
            self.code.ops.push(Op::Line(pos.line));
        }
    }

    fn fresh_vars(&mut self, ty: Type) -> Vars {
        self.data.values(ty).iter().map(|descriptor| self.code.variable(descriptor)).collect()
    }

    fn vars_of(&mut self, value: Value) -> Vars {
        if self.vars[value].is_empty() {
            self.vars[value] = self.fresh_vars(self.body[value].ty);
        }
        self.vars[value].clone()
    }

    /// Whether it is a parameter or the result of a statement, and so lies in variables.
    fn is_held(&self, value: Value) -> bool {
        !self.vars[value].is_empty()
            || self.body[value].op == Opcode::Param
            || self.trees.plans[value] == Plan::Statement
    }

    /// Pushes all the JVM values that stand for an operand.
    fn push(&mut self, value: Value) {
        if self.is_held(value) {
            let vars = self.vars_of(value);
            self.code.load_all(&vars);
        } else {
            self.compute(value);
        }
    }

    fn push_all(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.push(value));
    }

    /// The variables that hold an operand, which are new unless it is held anyway.
    fn hold(&mut self, value: Value) -> Vars {
        if self.is_held(value) {
            return self.vars_of(value);
        }
        self.push(value);
        let vars = self.fresh_vars(self.body[value].ty);
        self.code.store_all(&vars);
        vars
    }
}
