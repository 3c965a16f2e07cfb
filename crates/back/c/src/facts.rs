//! What each function may do, and what the whole program therefore needs.

use cranelift_entity::{EntitySet, SecondaryMap};
use lectern_ir::analysis::{CallGraph, Cfg, Dominators, Loops};
use lectern_ir::{Block, Decls, FuncId, Function, Host, Inst, Local, Module, Opcode, Type};
use lectern_typed::{Survey, Target};
use rustc_hash::FxHashSet;

/// A larger frame is only made once the stack is known to have room for it.
pub(crate) const LARGE_FRAME: u64 = 64 << 10;
/// A program that can allocate no more than this many bytes in all needs no collector.
const UNCOLLECTED_BYTES: u64 = 64 << 20;
/// What a vector counts for if its length is not a constant.
const UNKNOWN_BYTES: u64 = UNCOLLECTED_BYTES / 8;

#[derive(Clone, Copy, Default)]
pub(crate) struct Habits {
    pub never_returns: bool,
    pub may_raise: bool,
    pub is_recursive: bool,
    /// The bytes of its locals.
    pub frame: u64,
}

#[derive(Default)]
pub(crate) struct Facts {
    pub functions: SecondaryMap<FuncId, Habits>,
    /// The targets whose tail calls may go on without end.
    pub bouncing: FxHashSet<Target>,
    /// Those, and the methods and values that may stand for one.
    pub parking: FxHashSet<Target>,
    pub has_stack_arrays: bool,
    pub needs_collector: bool,
    /// A generous bound on the stack that a chain of calls takes between two checks.
    pub unchecked_stack: u64,
}

impl Facts {
    pub(crate) fn of(module: &Module, survey: &Survey) -> Facts {
        let mut facts = Facts { bouncing: survey.endless_chains(), ..Facts::default() };
        facts.find_parking(survey);
        facts.functions[Host::Exit.id()].never_returns = true;
        let (graph, mut allocates) = (CallGraph::new(module), false);
        for &id in graph.bottom_up.iter().flatten() {
            let body = module.bodies[id].as_ref().expect("the graph lists bodies");
            let has = |op| graph.contains(id, op);
            let has_allocation = has(Opcode::New) || has(Opcode::NewVector);
            let (frame, is_recursive) = (frame(body, &module.decls), graph.is_recursive(id));
            let may_be_exhausted =
                has_allocation || has(Opcode::StackArray) || is_recursive || frame > LARGE_FRAME;
            let may_raise = may_be_exhausted
                || has(Opcode::Raise)
                || graph.calls_values(id)
                || graph.callees(id).any(|callee| facts.functions[callee].may_raise);
            let never_returns = frame <= LARGE_FRAME && !facts.may_return(body);
            facts.functions[id] = Habits { never_returns, may_raise, is_recursive, frame };
            facts.has_stack_arrays |= has(Opcode::StackArray);
            facts.unchecked_stack += 2 * frame.min(LARGE_FRAME) + 16 * body.values.len() as u64;
            allocates |= has_allocation;
        }
        facts.needs_collector =
            allocates && facts.allocated_bytes(module, survey, &graph) > UNCOLLECTED_BYTES;
        facts
    }

    fn find_parking(&mut self, survey: &Survey) {
        let bounces = |id: &FuncId| self.bouncing.contains(&Target::Function(*id));
        let values = survey.function_values.iter().filter(|(_, all)| all.iter().any(bounces));
        let methods = survey.implementations.iter();
        let methods = methods.filter(|(_, all)| all.iter().any(|(_, id)| bounces(id)));
        self.parking = self.bouncing.clone();
        self.parking.extend(values.map(|(&sig, _)| Target::Value(sig)));
        self.parking.extend(methods.map(|(method, _)| Target::Method(method)));
    }

    /// Whether this is a call of a function that is known never to return. A tail call of a
    /// function to itself is not: it is a jump, and as a call it would fill the stack.
    pub(crate) fn is_last_call(&self, body: &Function, inst: &Inst) -> bool {
        let is_last = |id: FuncId| {
            self.functions[id].never_returns && (inst.op, id) != (Opcode::TailCall, body.id)
        };
        matches!(inst.op, Opcode::Call | Opcode::TailCall)
            && body.function_of(inst.args[0]).is_some_and(is_last)
    }

    fn may_return(&self, body: &Function) -> bool {
        let (mut seen, mut pending) = (EntitySet::new(), vec![Function::ENTRY]);
        while let Some(block) = pending.pop() {
            if body[block].insts.iter().any(|&inst| self.is_last_call(body, &body[inst])) {
                continue;
            }
            let end = &body[body.terminator(block)];
            match end.op {
                Opcode::TailCall if body.function_of(end.args[0]) == Some(body.id) => {}
                Opcode::Return | Opcode::TailCall => return true,
                _ => {
                    let targets = body[block].edges.iter().map(|edge| edge.target);
                    pending.extend(targets.filter(|&target| seen.insert(target)));
                }
            }
        }
        false
    }

    /// A bound on all that the program allocates, from how often each function may be called.
    fn allocated_bytes(&self, module: &Module, survey: &Survey, graph: &CallGraph) -> u64 {
        let types = &module.decls.types;
        let mut calls: SecondaryMap<FuncId, u64> = SecondaryMap::new();
        module.decls.entry.inspect(|&entry| calls[entry] = 1);
        let repeats = if survey.has_handlers { u64::MAX } else { 1 };
        let failures = [module.decls.on_stack_overflow, module.decls.on_heap_exhausted];
        failures.into_iter().flatten().for_each(|failure| calls[failure] = repeats);
        let mut total: u64 = 0;
        for &id in graph.bottom_up.iter().flatten().rev() {
            let body = module.bodies[id].as_ref().expect("the graph lists bodies");
            let runs = match self.functions[id].never_returns && !survey.has_handlers {
                _ if graph.is_recursive(id) || module.decls.entry.is_none() => u64::MAX,
                true => 1,
                false if graph.escapes(id) => u64::MAX,
                false => calls[id],
            };
            let cfg = Cfg::new(body);
            let dominators = Dominators::new(&cfg);
            let loops = Loops::new(&cfg, &dominators);
            let has_hidden_loop =
                cfg.order.iter().any(|&block| has_side_entry(&cfg, &dominators, block));
            for &block in &cfg.order {
                let runs =
                    if has_hidden_loop || loops.of(block).is_some() { u64::MAX } else { runs };
                for inst in body[block].insts.iter().map(|&inst| &body[inst]) {
                    let callee =
                        inst.op.callee_index().and_then(|at| body.function_of(inst.args[at]));
                    callee.inspect(|&callee| calls[callee] = calls[callee].saturating_add(runs));
                    let bytes = match (inst.op, inst.ty, types.element_of(inst.ty)) {
                        (Opcode::New, Type::Ref(shape), _) => types.size_of(shape),
                        (Opcode::NewVector, _, Some(element)) => match body.bits_of(inst.args[0]) {
                            Some(length) => types.size_of(element).saturating_mul(length as u64),
                            None => UNKNOWN_BYTES,
                        },
                        _ => continue,
                    };
                    total = total.saturating_add(bytes.saturating_add(32).saturating_mul(runs));
                }
            }
        }
        total
    }
}

/// Whether a block lies on a cycle that has another way in, and so is no loop.
pub(crate) fn has_side_entry(cfg: &Cfg, dominators: &Dominators, block: Block) -> bool {
    let mut preds = cfg.preds(block).iter();
    preds.any(|&(pred, _)| cfg.rank(pred) > cfg.rank(block) && !dominators.dominates(block, pred))
}

fn frame(body: &Function, decls: &Decls) -> u64 {
    let (mut seen, mut bytes) = (EntitySet::<Local>::new(), 0_u64);
    for block in Cfg::new(body).order.iter().map(|&block| &body[block]) {
        let operands = block.insts.iter().flat_map(|&inst| &body[inst].args);
        for operand in operands.chain(block.edges.iter().flat_map(|edge| &edge.args)) {
            let operand = &body[*operand];
            if operand.op == Opcode::Local && seen.insert(operand.handle()) {
                bytes =
                    bytes.saturating_add(decls.types.size_of(body.locals[operand.handle()].shape));
            }
        }
    }
    bytes
}
