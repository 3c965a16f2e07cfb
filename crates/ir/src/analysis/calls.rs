//! Which functions a program reaches, and which of them may recurse.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};

use crate::{Block, Decls, FuncId, Function, Inst, Method, Module, Opcode, Origin, parallel};

/// Keeps exactly the bodies that the program can reach, asking `load` for any that is absent. A
/// fragment, having no entry, keeps all its own functions.
pub fn reach(module: &mut Module, mut load: impl FnMut(FuncId) -> Option<Function>) {
    let decls = &module.decls;
    let mut pending: Vec<FuncId> = decls.roots().collect();
    if decls.entry.is_none() {
        let is_own = |&id: &FuncId| decls.functions[id].origin == Origin::Program;
        pending.extend(module.bodies.keys().filter(is_own));
    }
    let mut implementations = Implementations::new(decls);
    let mut summaries = summarize_all(module);
    let (mut reached, mut walk) = (EntitySet::new(), Walk::default());
    while let Some(id) = pending.pop() {
        if !reached.insert(id) {
            continue;
        }
        if module.bodies[id].is_none() {
            module.bodies[id] = load(id);
            summaries[id] =
                module.bodies[id].as_ref().map(|body| walk.summarize(body)).unwrap_or_default();
        }
        pending.extend(
            summaries[id].callees.iter().copied().chain(implementations.values(&summaries[id])),
        );
    }
    for (_, body) in module.bodies.iter_mut().filter(|(id, _)| !reached.contains(*id)) {
        *body = None;
    }
}

/// What the reachable code of one function mentions.
#[derive(Clone, Default)]
struct Summary {
    /// One for each direct call, and for each check's failure function.
    callees: Vec<FuncId>,
    values: Vec<FuncId>,
    methods: Vec<Method>,
    calls_values: bool,
    /// A bit for each opcode.
    opcodes: u128,
}

const _: () = assert!(Opcode::ALL.len() <= u128::BITS as usize);

fn summarize_all(module: &Module) -> SecondaryMap<FuncId, Summary> {
    let mut summaries = SecondaryMap::with_capacity(module.bodies.len());
    let work = |walk: &mut Walk, body: &Function| (body.id, walk.summarize(body));
    for (id, summary) in parallel::map_bodies(module.functions().collect(), work) {
        summaries[id] = summary;
    }
    summaries
}

#[derive(Default)]
struct Walk {
    seen: EntitySet<Block>,
    pending: Vec<Block>,
}

impl Walk {
    fn summarize(&mut self, body: &Function) -> Summary {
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
struct Implementations(SecondaryMap<Method, Vec<FuncId>>);

impl Implementations {
    fn new(decls: &Decls) -> Implementations {
        let mut lists: SecondaryMap<Method, Vec<FuncId>> = SecondaryMap::new();
        for &(method, function) in decls.types.records.values().flat_map(|data| &data.methods) {
            lists[method].push(function);
        }
        Implementations(lists)
    }

    /// The functions that a body uses as values or as methods.
    fn values(&mut self, summary: &Summary) -> impl Iterator<Item = FuncId> {
        let methods =
            summary.methods.iter().flat_map(|&method| std::mem::take(&mut self.0[method]));
        summary.values.iter().copied().chain(methods)
    }
}

/// The calls among the bodies of a module. A call of a function value may reach any function that
/// is used as a value or as a method.
pub struct CallGraph {
    /// The functions with bodies in strongly connected components, callees before callers.
    pub bottom_up: Vec<Vec<FuncId>>,
    /// One entry for each direct call or check. One more node stands for "any function value".
    callees: SecondaryMap<FuncId, Vec<FuncId>>,
    unknown: FuncId,
    opcodes: SecondaryMap<FuncId, u128>,
    escaping: EntitySet<FuncId>,
    recursive: EntitySet<FuncId>,
}

impl CallGraph {
    pub fn new(module: &Module) -> CallGraph {
        let unknown = module.bodies.next_key();
        let mut callees: SecondaryMap<FuncId, Vec<FuncId>> = SecondaryMap::new();
        let mut escaping = EntitySet::new();
        let mut opcodes = SecondaryMap::new();
        let mut implementations = Implementations::new(&module.decls);
        for (id, summary) in summarize_all(module).iter_mut() {
            callees[unknown]
                .extend(implementations.values(summary).filter(|&value| escaping.insert(value)));
            callees[id] = std::mem::take(&mut summary.callees);
            callees[id].extend(summary.calls_values.then_some(unknown));
            opcodes[id] = summary.opcodes;
        }
        let recursive = EntitySet::new();
        let mut graph =
            CallGraph { bottom_up: vec![], callees, unknown, opcodes, escaping, recursive };
        graph.find_components(module);
        graph
    }

    /// The functions that it calls directly, once for each call or check.
    pub fn callees(&self, function: FuncId) -> impl Iterator<Item = FuncId> {
        self.callees[function].iter().copied().filter(|&callee| callee != self.unknown)
    }

    pub fn calls_values(&self, function: FuncId) -> bool {
        self.callees[function].last() == Some(&self.unknown)
    }

    /// Whether it is used as a value or as a method, so that not all its callers are known.
    pub fn escapes(&self, function: FuncId) -> bool {
        self.escaping.contains(function)
    }

    /// Whether its reachable code has an instruction of this kind.
    pub fn contains(&self, function: FuncId, op: Opcode) -> bool {
        self.opcodes[function] >> op as u32 & 1 != 0
    }

    pub fn is_recursive(&self, function: FuncId) -> bool {
        self.recursive.contains(function)
    }

    /// Tarjan's algorithm, with an explicit stack.
    fn find_components(&mut self, module: &Module) {
        const DONE: usize = usize::MAX;
        // 0 if unvisited; otherwise the least 1-based place on `open` that it is known to reach.
        let mut low = vec![0; self.unknown.index() + 1];
        let mut open: Vec<FuncId> = vec![];
        let mut path: Vec<(FuncId, usize, usize)> = vec![];
        for root in module.functions().map(|body| body.id) {
            let mut entering = (low[root.index()] == 0).then_some(root);
            loop {
                if let Some(node) = entering.take() {
                    open.push(node);
                    low[node.index()] = open.len();
                    path.push((node, open.len(), 0));
                }
                let Some((node, place, next)) = path.last_mut() else { break };
                if let Some(&callee) = self.callees[*node].get(*next) {
                    if low[callee.index()] == 0 {
                        entering = Some(callee);
                    } else {
                        low[node.index()] = low[node.index()].min(low[callee.index()]);
                        *next += 1;
                    }
                    continue;
                }
                if low[node.index()] == *place {
                    let mut members = open.split_off(*place - 1);
                    members.iter().for_each(|member| low[member.index()] = DONE);
                    if members.len() > 1 || self.callees[*node].contains(node) {
                        self.recursive.extend(members.iter().copied());
                    }
                    members.retain(|&id| module.bodies.get(id).is_some_and(Option::is_some));
                    self.bottom_up.extend((!members.is_empty()).then_some(members));
                }
                path.pop();
            }
        }
    }
}
