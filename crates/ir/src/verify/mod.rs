//! The verifier: everything that passes and back ends take for granted about the IR.

mod declarations;
mod typing;

use std::fmt;

use cranelift_entity::SecondaryMap;

use crate::analysis::{Cfg, Dominators};
use crate::{Block, Decls, Flags, Function, Inst, Module, Opcode, Pos, Stage, Value};

#[derive(Clone, Debug)]
pub struct VerifyError {
    pub pos: Pos,
    pub message: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} (line {})", self.message, self.pos.line)
    }
}

/// What is wrong with the declarations, and the first fault of each function.
pub fn verify(module: &Module) -> Vec<VerifyError> {
    let mut errors = declarations::verify(module);
    errors.extend(module.functions().filter_map(|body| verify_function(body, &module.decls).err()));
    errors
}

/// The first fault of a function that has been swept.
pub fn verify_function(body: &Function, decls: &Decls) -> Result<(), VerifyError> {
    let cfg = Cfg::new(body);
    let dominators = Dominators::new(&cfg);
    let mut verifier = Verifier { body, decls, cfg, dominators, index: SecondaryMap::new() };
    verifier.run().map_err(|(value, fault)| {
        let decl = &decls.functions[body.id];
        let (pos, what) = match value.map(|value| &body[value]) {
            Some(inst) => (inst.pos, format!("`{}` in ", inst.op.name())),
            None => (Pos { line: decl.line, ..Pos::default() }, String::new()),
        };
        VerifyError { pos, message: format!("{what}@{}: {fault}", decl.name) }
    })
}

/// The message of the first rule that is broken.
type Checked = Result<(), String>;

fn require(holds: bool, rule: &str) -> Checked {
    if holds { Ok(()) } else { Err(rule.into()) }
}

struct Verifier<'a> {
    body: &'a Function,
    decls: &'a Decls,
    cfg: Cfg,
    dominators: Dominators,
    /// Each reachable value's place in its block, from 1.
    index: SecondaryMap<Value, u32>,
}

impl Verifier<'_> {
    fn run(&mut self) -> Result<(), (Option<Value>, String)> {
        let body = self.body;
        self.header().map_err(|fault| (None, fault))?;
        for &block in &self.cfg.order {
            let data = &body[block];
            require(!data.insts.is_empty(), "a block is empty").map_err(|fault| (None, fault))?;
            for (index, &value) in (1..).zip(data.params.iter().chain(&data.insts)) {
                let is_param = index as usize <= data.params.len();
                let (op, is_last) = (body[value].op, value == body.terminator(block));
                let is_new = std::mem::replace(&mut self.index[value], index) == 0;
                require(is_new && body[value].block == block, "it is not where it says it is")
                    .and(require(
                        if is_param { op == Opcode::Param } else { op.is_instruction() },
                        "it does not belong there",
                    ))
                    .and(require(
                        op.has(Flags::ENDS_BLOCK) == is_last,
                        "a block ends in its one terminator",
                    ))
                    .and(self.value_type(body[value].ty))
                    .map_err(|fault| (Some(value), fault))?;
            }
        }
        for &block in &self.cfg.order {
            for &value in &body[block].insts {
                self.instruction(value).map_err(|fault| (Some(value), fault))?;
            }
            self.edges(block).map_err(|fault| (Some(body.terminator(block)), fault))?;
        }
        Ok(())
    }

    fn header(&self) -> Checked {
        let signature = self.decls.signature(self.body.id);
        let params = self.body.params().iter().map(|&param| self.body[param].ty);
        require(
            params.eq(self.staged(&signature.params)),
            "its parameters are not those declared",
        )?;
        require(!signature.result.is_borrowed(), "a place or a slice cannot be returned")?;
        require(self.cfg.preds(Function::ENTRY).is_empty(), "an edge leads to the entry block")
    }

    fn instruction(&self, value: Value) -> Checked {
        let inst = &self.body[value];
        self.stage(inst)?;
        for (position, &arg) in inst.args.iter().enumerate() {
            self.operand(arg, value)?;
            let is_callee = position == 0 && inst.op.callee_index() == Some(0);
            require(
                is_callee || self.body[arg].op != Opcode::Method,
                "a `method` may only be called",
            )?;
        }
        if inst.op == Opcode::Caught {
            let before = self.body[inst.block].insts.iter().take_while(|&&other| other != value);
            let is_fresh = !before.into_iter().any(|&other| self.body[other].op.has(Flags::RAISES));
            require(is_fresh, "it must come before anything that may raise")?;
        }
        self.types_of(inst)
    }

    fn stage(&self, inst: &Inst) -> Checked {
        match self.body.stage {
            Stage::Typed => require(!inst.op.has(Flags::LOWERED), "only lowered code has this"),
            Stage::Lowered => require(!inst.op.has(Flags::TYPED), "only typed code has this"),
        }
    }

    fn operand(&self, arg: Value, user: Value) -> Checked {
        let (defined, block) = (&self.body[arg], self.body[user].block);
        if defined.op.has(Flags::CONSTANT) {
            return self.stage(defined).and(self.constant(defined));
        }
        let dominates = match self.index[arg] {
            0 => false,
            index if defined.block == block => index < self.index[user],
            _ => self.dominators.dominates(defined.block, block),
        };
        require(dominates, "an operand is not defined on every path to here")
    }

    fn edges(&self, block: Block) -> Checked {
        let terminator = self.body.terminator(block);
        let (inst, edges) = (&self.body[terminator], &self.body[block].edges);
        let expected = match inst.op {
            Opcode::Jump => 1,
            Opcode::Branch | Opcode::Try => 2,
            Opcode::Switch => inst.args.len(),
            _ => 0,
        };
        if edges.len() != expected {
            return Err(format!(
                "it needs {}, and has {}",
                lectern_source::plural(expected, "edge"),
                edges.len()
            ));
        }
        for edge in edges {
            for &arg in &edge.args {
                self.operand(arg, terminator)?;
                require(self.body[arg].op != Opcode::Method, "a `method` may only be called")?;
            }
            let params = self.body[edge.target].params.iter().map(|&param| self.body[param].ty);
            self.arguments(&edge.args, &params.collect::<Vec<_>>())?;
        }
        if inst.op == Opcode::Try { self.protected_block(edges[0].target) } else { Ok(()) }
    }

    fn protected_block(&self, block: Block) -> Checked {
        use Opcode::*;
        let ops = || self.body[block].insts.iter().map(|&inst| self.body[inst].op);
        let is_private = self.cfg.preds(block).len() == 1 && self.body[block].params.is_empty();
        require(is_private, "a protected block has no other predecessor and no parameter")?;
        let stores = ops().any(|op| matches!(op, Store | Copy | Clear));
        require(!stores, "a protected block has no `store`, `copy` or `clear`")?;
        let raising = ops().filter(|op| op.has(Flags::RAISES)).count();
        let is_lowered = self.body.stage == Stage::Lowered;
        require(
            raising <= 1 || is_lowered,
            "one instruction of a protected block at most may raise",
        )?;
        let ends_plainly = matches!(ops().next_back(), Some(Jump | Raise | Unreachable));
        require(ends_plainly, "a protected block ends in `jump`, `raise` or `unreachable`")
    }
}
