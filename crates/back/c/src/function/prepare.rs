//! Brings a private copy of a body nearer to C.
//!
//! Afterwards a `try` *follows* the instruction that it protects, and takes its second edge if that
//! raised or overflowed. A protected `raise` only sets the exception, and is followed by a jump.

use cranelift_entity::{EntitySet, SecondaryMap};
use lectern_ir::analysis::Cfg;
use lectern_ir::{Args, Block, Edge, Flags, Function, Inst, Local, Opcode, Pos, Type, Value};
use lectern_typed::known_outcome;

use crate::Program;

#[derive(Default)]
pub(super) struct Prepared {
    /// The variable of the source that a value was first bound to.
    pub bound: SecondaryMap<Value, Option<Local>>,
    /// The values of a function's own variables, rather than of an inlined one's.
    pub named: EntitySet<Value>,
    pub protected: EntitySet<Value>,
    /// The blocks that an exception leads to.
    pub exceptional: EntitySet<Block>,
}

pub(super) fn prepare(body: &mut Function, program: &Program) -> Prepared {
    let mut prepared = Prepared::default();
    let order = Cfg::new(body).order;
    for &block in &order {
        prepared.take_bindings(body, block);
        decide_constants(body, block);
        cut_at_last_call(body, block, program);
    }
    for &block in &order {
        let is_fresh = !prepared.protected.contains(body.terminator(block));
        if body[body.terminator(block)].op == Opcode::Try && is_fresh {
            prepared.move_try(body, block, program);
        }
    }
    loop_self_calls(body, program);
    skip_empty_blocks(body);
    return_early(body);
    join_blocks(body);
    set_arguments_apart(body);
    prepared
}

impl Prepared {
    fn take_bindings(&mut self, body: &mut Function, block: Block) {
        let mut insts = std::mem::take(&mut body[block].insts);
        insts.retain(|&inst| {
            let inst = &body[inst];
            if let (Opcode::Bind, &[value]) = (inst.op, &inst.args[..]) {
                let scope = &body.scopes[usize::from(inst.pos.scope)];
                let is_own = scope.function == body.id && self.named.insert(value);
                if is_own || self.bound[value].is_none() {
                    self.bound[value] = Some(inst.handle());
                }
            }
            inst.op != Opcode::Bind
        });
        body[block].insts = insts;
    }

    fn move_try(&mut self, body: &mut Function, block: Block, program: &Program) {
        let (first, handler) = (body[block].edges[0].clone(), body[block].edges[1].clone());
        body.redirect(block, first.clone());
        let block = first.target;
        let may_raise = |&inst: &Value| match body[inst].op {
            Opcode::Call => (body.function_of(body[inst].args[0]))
                .is_none_or(|callee| program.facts.functions[callee].may_raise),
            op => op.has(Flags::RAISES),
        };
        let Some(at) = body[block].insts.iter().position(may_raise) else { return };
        let value = body[block].insts[at];
        let Inst { op, pos, .. } = body[value];
        self.protected.insert(value);
        self.exceptional.insert(handler.target);
        if op == Opcode::Raise || program.facts.is_last_call(body, &body[value]) {
            body[block].insts.truncate(at + 1);
            return body.terminate(block, ending(Opcode::Jump, pos), [handler]);
        }
        let rest = split_after(body, block, at);
        let mut otherwise = handler;
        if let Some(failure) = op.failure_index() {
            let (call, failed): (Args, _) =
                (body[value].args.drain(failure..).collect(), body.add_block());
            let callee = body.function_of(call[0]).expect("a failure is a constant");
            let call = Inst::new(Opcode::Call, program.decls.signature(callee).result, &call);
            self.protected.insert(body.append(failed, call.at(pos)));
            self.exceptional.insert(failed);
            body.terminate(failed, ending(Opcode::Jump, pos), [otherwise]);
            otherwise = failed.into();
        }
        if op == Opcode::Check {
            body[value].op = Opcode::Branch;
            body[block].edges = [rest.into(), otherwise].into();
        } else {
            body.terminate(block, ending(Opcode::Try, pos), [rest.into(), otherwise]);
            self.protected.insert(body.terminator(block));
        }
    }
}

fn ending(op: Opcode, pos: Pos) -> Inst {
    Inst::new(op, Type::Void, &[]).at(pos)
}

/// Moves what follows an instruction, and the block's edges, to a new block.
fn split_after(body: &mut Function, block: Block, at: usize) -> Block {
    let (rest, insts) = (body.add_block(), body[block].insts.split_off(at + 1));
    body[rest].edges = std::mem::take(&mut body[block].edges);
    move_into(body, rest, insts);
    rest
}

fn move_into(body: &mut Function, block: Block, insts: Vec<Value>) {
    insts.iter().for_each(|&inst| body[inst].block = block);
    body[block].insts.extend(insts);
}

/// Takes the one way that a test of constants leaves, since compilers warn of the other's code.
fn decide_constants(body: &mut Function, block: Block) {
    let mut insts = std::mem::take(&mut body[block].insts);
    insts.retain(|&inst| {
        body[inst].op != Opcode::Check || known_outcome(body, body[inst].args[0]) != Some(true)
    });
    body[block].insts = insts;
    let end = &body[body.terminator(block)];
    if end.op == Opcode::Branch
        && let Some(holds) = known_outcome(body, end.args[0])
    {
        body.redirect(block, body[block].edges[usize::from(!holds)].clone());
    }
    let always_fails = |&inst: &Value| {
        body[inst].op == Opcode::Check && known_outcome(body, body[inst].args[0]).is_some()
    };
    if let Some(at) = body[block].insts.iter().position(always_fails) {
        let check = body[block].insts[at];
        body[check].args.remove(0);
        end_with_call(body, block, at);
    }
}

fn cut_at_last_call(body: &mut Function, block: Block, program: &Program) {
    let is_last = |&inst: &Value| program.facts.is_last_call(body, &body[inst]);
    if let Some(at) = body[block].insts.iter().position(is_last) {
        end_with_call(body, block, at);
    }
}

fn end_with_call(body: &mut Function, block: Block, at: usize) {
    let call = body[block].insts[at];
    body[call].op = Opcode::Call;
    body[block].insts.truncate(at + 1);
    body.terminate(block, ending(Opcode::Unreachable, body[call].pos), []);
}

/// Turns a function's tail calls to itself into jumps. A parameter that is only stored in its
/// variable stays so, and the others become the loop's.
fn loop_self_calls(body: &mut Function, program: &Program) {
    let order = Cfg::new(body).order;
    let calls_itself = |body: &Function, block: Block| {
        let end = &body[body.terminator(block)];
        end.op == Opcode::TailCall && body.function_of(end.args[0]) == Some(body.id)
    };
    if !order.iter().any(|&block| calls_itself(body, block)) {
        return;
    }
    let mut uses: SecondaryMap<Value, u32> = SecondaryMap::new();
    for block in order.iter().map(|&block| &body[block]) {
        let operands = block.insts.iter().flat_map(|&inst| &body[inst].args);
        operands
            .chain(block.edges.iter().flat_map(|edge| &edge.args))
            .for_each(|&arg| uses[arg] += 1);
    }
    let (header, mut insts) = (body.add_block(), std::mem::take(&mut body[Function::ENTRY].insts));
    body[header].edges = std::mem::take(&mut body[Function::ENTRY].edges);
    let mut homes: SecondaryMap<Value, Option<Value>> = SecondaryMap::new();
    let keeps_param = |&&inst: &&Value| match (body[inst].op, &body[inst].args[..]) {
        (Opcode::Store, &[place, param]) if body[param].op == Opcode::Param && uses[param] == 1 => {
            homes[param] = program.survey.private_local(body, place).map(|_| place);
            homes[param].is_some()
        }
        _ => false,
    };
    let prologue = insts.iter().take_while(keeps_param).count();
    move_into(body, header, insts.split_off(prologue));
    body[Function::ENTRY].insts = insts;

    let (params, mut first) = (Args::from_slice(body.params()), Edge::from(header));
    for (index, &param) in params.iter().enumerate().filter(|&(_, &param)| homes[param].is_none()) {
        let fresh = body.create(Function::ENTRY, body[param].clone());
        body[Function::ENTRY].params[index] = fresh;
        body[param].block = header;
        body[header].params.push(param);
        first.args.push(fresh);
    }
    body.terminate(Function::ENTRY, ending(Opcode::Jump, Pos::default()), [first]);
    for block in order.into_iter().chain([header]) {
        if calls_itself(body, block) {
            let call = body[block].insts.pop().expect("a block has a terminator");
            let (Inst { args, pos, .. }, mut again) = (body[call].clone(), Edge::from(header));
            for (&param, &arg) in params.iter().zip(&args[1..]) {
                match homes[param] {
                    Some(place) => {
                        let store = Inst::new(Opcode::Store, Type::Void, &[place, arg]);
                        body.append(block, store.at(pos));
                    }
                    None => again.args.push(arg),
                }
            }
            body.terminate(block, ending(Opcode::Jump, pos), [again]);
        }
    }
}

fn skip_empty_blocks(body: &mut Function) {
    for block in Cfg::new(body).order.into_iter().rev() {
        for index in 0..body[block].edges.len() {
            let target = &body[body[block].edges[index].target];
            if let ([], &[only]) = (&target.params[..], &target.insts[..])
                && body[only].op == Opcode::Jump
            {
                body[block].edges[index] = target.edges[0].clone();
            }
        }
    }
}

/// Returns a result where it is made, instead of passing it to a block that only returns it.
fn return_early(body: &mut Function) {
    for block in Cfg::new(body).order.into_iter().rev() {
        for index in 0..body[block].edges.len() {
            let Edge { target, ref args } = body[block].edges[index];
            if let (&[param], &[only]) = (&body[target].params[..], &body[target].insts[..])
                && (body[only].op, &body[only].args[..]) == (Opcode::Return, &[param])
            {
                let result = Args::from_slice(args);
                let from = if body[block].edges.len() == 1 {
                    block
                } else {
                    body.split_edge(block, index)
                };
                let end = body.terminator(from);
                (body[end].op, body[end].args) = (Opcode::Return, result);
                body[from].edges.clear();
            }
        }
    }
}

/// What a branch passes on the only way into a block is assigned after the branch, so that the
/// branch itself may be a loop's test.
fn set_arguments_apart(body: &mut Function) {
    let cfg = Cfg::new(body);
    for &block in &cfg.order {
        let mut ways =
            cfg.preds(block).iter().filter(|&&(pred, _)| cfg.rank(pred) < cfg.rank(block));
        if let (Some(&(pred, edge)), None) = (ways.next(), ways.next())
            && body[body.terminator(pred)].op == Opcode::Branch
            && !body[block].params.is_empty()
        {
            body.split_edge(pred, edge as usize);
        }
    }
}

/// An expression tree lies within one block, so straight-line code is best in one.
fn join_blocks(body: &mut Function) {
    let cfg = Cfg::new(body);
    for &block in &cfg.order {
        while let (Some(&end), [edge]) = (body[block].insts.last(), &body[block].edges[..])
            && body[end].op == Opcode::Jump
            && edge.args.is_empty()
            && cfg.preds(edge.target).len() == 1
        {
            let next = edge.target;
            let next = std::mem::take(&mut body[next]);
            body[block].insts.pop();
            body[block].edges = next.edges;
            move_into(body, block, next.insts);
        }
    }
}
