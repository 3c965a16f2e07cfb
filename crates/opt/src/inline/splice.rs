//! Copies a callee's body in place of a call.

use cranelift_entity::{EntityRef, SecondaryMap};
use lectern_ir::analysis::Cfg;
use lectern_ir::{
    Args, Block, Decls, Edge, Flags, Function, Inst, Local, Opcode, Pos, Scope, Type, Value,
};

use super::Site;
use crate::edit::jump;

#[derive(Default)]
pub(super) struct Splicer {
    cfg: Cfg,
    /// The caller's counterparts of the callee's parts.
    values: SecondaryMap<Value, Option<Value>>,
    blocks: SecondaryMap<Block, Block>,
    locals: SecondaryMap<Local, Option<Local>>,
    scopes: Vec<u16>,
    call_pos: Pos,
}

impl Splicer {
    /// Inlines calls of one block, given in their order there.
    pub(super) fn inline_in_block(&mut self, caller: &mut Function, sites: &[Site], decls: &Decls) {
        let mut block = caller[sites[0].call].block;
        let handler = sites[0].guard.map(|guard| {
            // Only the call could raise here; what replaces it is protected piece by piece.
            let protector = caller[guard].block;
            let handler = caller[protector].edges[1].clone();
            caller.redirect(protector, block.into());
            handler
        });
        let insts = std::mem::take(&mut caller[block].insts);
        let edges = std::mem::take(&mut caller[block].edges);
        let mut sites = sites.iter().peekable();
        for inst in insts {
            let Some(site) = sites.next_if(|site| site.call == inst) else {
                caller[inst].block = block;
                caller[block].insts.push(inst);
                continue;
            };
            let rest = (caller[inst].op == Opcode::Call).then(|| caller.add_block());
            self.copy_body(caller, site, block, rest, handler.as_ref(), decls);
            let Some(rest) = rest else { return };
            if caller[inst].ty != Type::Void {
                let result = caller.add_param(rest, caller[inst].ty);
                caller.replace(inst, result);
            }
            block = rest;
        }
        caller[block].edges = edges;
    }

    /// The callee's entry goes on in `start`. Its returns jump to `rest`, or after a tail call stay.
    fn copy_body(
        &mut self,
        caller: &mut Function,
        &Site { call, callee, .. }: &Site,
        start: Block,
        rest: Option<Block>,
        handler: Option<&Edge>,
        decls: &Decls,
    ) {
        self.prepare(caller, call, callee, start);
        for rank in 0..self.cfg.order.len() {
            let source = self.cfg.order[rank];
            let handler = handler.filter(|_| self.cfg.protector(callee, source).is_none());
            let mut block = self.blocks[source];
            for &value in &callee[source].insts {
                let mut inst = self.translate(caller, callee, &callee[value]);
                let Inst { op, pos, .. } = inst;
                if let (Opcode::Return, Some(rest)) = (op, rest) {
                    jump(caller, block, pos, Edge::new(rest, &inst.args));
                    continue;
                }
                let returns_to = rest.filter(|_| op == Opcode::TailCall);
                if returns_to.is_some() {
                    (inst.op, inst.ty) = (Opcode::Call, decls.signature(callee.id).result);
                }
                let handler = handler.filter(|_| op.has(Flags::RAISES));
                if let Some(handler) = handler {
                    let protected = caller.add_block();
                    let edges = [protected.into(), handler.clone()];
                    caller.terminate(block, Inst::new(Opcode::Try, Type::Void, &[]).at(pos), edges);
                    block = protected;
                }
                let copy = caller.append(block, inst);
                self.values[value] = Some(copy);
                if let Some(rest) = returns_to {
                    let results = if caller[copy].ty == Type::Void { &[][..] } else { &[copy] };
                    jump(caller, block, pos, Edge::new(rest, results));
                } else if op.has(Flags::ENDS_BLOCK) {
                    for edge in &callee[source].edges {
                        let args = self.operands(caller, callee, &edge.args);
                        caller[block].edges.push(Edge { target: self.blocks[edge.target], args });
                    }
                } else if handler.is_some() {
                    let next = caller.add_block();
                    jump(caller, block, pos, next.into());
                    block = next;
                }
            }
        }
    }

    /// Makes the counterparts of the callee's scopes, blocks and parameters.
    fn prepare(&mut self, caller: &mut Function, call: Value, callee: &Function, start: Block) {
        self.cfg.compute(callee);
        self.values.clear();
        self.locals.clear();
        self.scopes.clear();
        self.call_pos = caller[call].pos;
        let root = Scope { is_inlined_call: true, ..Scope::new(callee.id, self.call_pos) };
        // The library has no positions, and so no use for scopes.
        if callee.values.values().any(|inst| inst.pos.line != 0) {
            self.scopes.push(caller.add_scope(root));
            for scope in &callee.scopes[1..] {
                let scope = Scope { opened_at: self.pos(scope.opened_at), ..*scope };
                self.scopes.push(caller.add_scope(scope));
            }
        }
        self.blocks[Function::ENTRY] = start;
        for (&param, &arg) in callee.params().iter().zip(&caller[call].args[1..]) {
            self.values[param] = Some(arg);
        }
        for &source in &self.cfg.order[1..] {
            let block = caller.add_block();
            self.blocks[source] = block;
            for &param in &callee[source].params {
                self.values[param] = Some(caller.add_param(block, callee[param].ty));
            }
        }
    }

    fn pos(&self, pos: Pos) -> Pos {
        match self.scopes.get(usize::from(pos.scope)) {
            Some(&scope) if pos.line != 0 => Pos { scope, ..pos },
            _ => self.call_pos,
        }
    }

    fn translate(&mut self, caller: &mut Function, callee: &Function, inst: &Inst) -> Inst {
        let imm = match inst.op {
            Opcode::Bind if inst.mark().is_none() => {
                self.local(caller, callee, inst.handle()).index() as i64
            }
            _ => inst.imm,
        };
        Inst {
            imm,
            args: self.operands(caller, callee, &inst.args),
            pos: self.pos(inst.pos),
            ..*inst
        }
    }

    /// Blocks are copied after their dominators, so only a constant can be new.
    fn operands(&mut self, caller: &mut Function, callee: &Function, args: &[Value]) -> Args {
        let translate = |&arg: &Value| {
            let Inst { op, ty, imm, .. } = callee[arg];
            let value = match self.values[arg] {
                Some(value) => return value,
                None if op == Opcode::Local => {
                    let local = self.local(caller, callee, callee[arg].handle());
                    caller.local_place(local)
                }
                None => caller.constant(op, ty, imm),
            };
            *self.values[arg].insert(value)
        };
        args.iter().map(translate).collect()
    }

    fn local(&mut self, caller: &mut Function, callee: &Function, local: Local) -> Local {
        if let Some(copy) = self.locals[local] {
            return copy;
        }
        let mut data = callee.locals[local].clone();
        data.declared_at = self.pos(data.declared_at);
        data.debug.within =
            data.debug.within.map(|(whole, at)| (self.local(caller, callee, whole), at));
        *self.locals[local].insert(caller.locals.push(data))
    }
}
