//! The functions and methods that each body mentions.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::{Block, Decls, FuncId, Function, Inst, Method, Module, Opcode, parallel};

/// What the reachable code of one function mentions.
#[derive(Clone, Default)]
pub(super) struct Summary {
    /// One for each direct call, and for each check's failure function.
    pub callees: Vec<FuncId>,
    values: Vec<FuncId>,
    methods: Vec<Method>,
    pub calls_values: bool,
    /// A bit for each opcode.
    pub opcodes: u128,
}

const _: () = assert!(Opcode::ALL.len() <= u128::BITS as usize);

pub(super) fn summarize_all(module: &Module) -> SecondaryMap<FuncId, Summary> {
    let mut summaries = SecondaryMap::with_capacity(module.bodies.len());
    let work = |walk: &mut Walk, body: &Function| (body.id, walk.summarize(body));
    for (id, summary) in parallel::map_bodies(module.functions().collect(), work) {
        summaries[id] = summary;
    }
    summaries
}

#[derive(Default)]
pub(super) struct Walk {
    seen: EntitySet<Block>,
    pending: Vec<Block>,
}

impl Walk {
    pub(super) fn summarize(&mut self, body: &Function) -> Summary {
        let mut summary = Summary::default();
        self.seen.clear();
        self.pending.push(Function::ENTRY);
        while let Some(block) = self.pending.pop() {
            for inst in body[block].insts.iter().map(|&inst| &body[inst]) {
                summary.opcodes |= 1 << inst.op as u32;
                let callee = inst.op.callee_index();
                for (index, &arg) in inst.args.iter().enumerate() {
                    summary.note(&body[arg], callee == Some(index));
                }
            }
            for edge in body[block].edges.iter().rev() {
                edge.args.iter().for_each(|&arg| summary.note(&body[arg], false));
                self.pending.extend(self.seen.insert(edge.target).then_some(edge.target));
            }
        }
        summary
    }
}

impl Summary {
    #[inline]
    fn note(&mut self, operand: &Inst, is_callee: bool) {
        self.calls_values |= is_callee && operand.op != Opcode::Func;
        match operand.op {
            Opcode::Func if is_callee => self.callees.push(operand.handle()),
            Opcode::Func => self.values.push(operand.handle()),
            Opcode::Method | Opcode::Methods => self.methods.push(operand.handle()),
            _ => {}
        }
    }
}

/// A method's list is emptied when it is first asked for, so that each is gone through once.
pub(super) struct Implementations(SecondaryMap<Method, Vec<FuncId>>);

impl Implementations {
    pub(super) fn new(decls: &Decls) -> Implementations {
        let mut lists: SecondaryMap<Method, Vec<FuncId>> = SecondaryMap::new();
        for &(method, function) in decls.types.records.values().flat_map(|data| &data.methods) {
            lists[method].push(function);
        }
        Implementations(lists)
    }

    /// The functions that a body uses as values or as methods.
    pub(super) fn values(&mut self, summary: &Summary) -> impl Iterator<Item = FuncId> {
        let methods =
            summary.methods.iter().flat_map(|&method| std::mem::take(&mut self.0[method]));
        summary.values.iter().copied().chain(methods)
    }
}
