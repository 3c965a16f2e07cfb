//! Which functions a program reaches, and which of them may recurse.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};

use super::Cfg;
use crate::{Decls, FuncId, Function, Method, Module, Opcode, Origin};

/// Keeps exactly the bodies that the program can reach, asking `load` for any that is absent. A
/// fragment, having no entry, keeps all its own functions.
pub fn reach(module: &mut Module, mut load: impl FnMut(FuncId) -> Option<Function>) {
    let decls = &module.decls;
    let mut pending: Vec<FuncId> = decls.roots().collect();
    if decls.entry.is_none() {
        let is_own = |&id: &FuncId| decls.functions[id].origin == Origin::Program;
        pending.extend(module.bodies.keys().filter(is_own));
    }
    let mut references = References::new(decls);
    let mut reached = EntitySet::new();
    while let Some(id) = pending.pop() {
        if !reached.insert(id) {
            continue;
        }
        let body = &mut module.bodies[id];
        if body.is_none() {
            *body = load(id);
        }
        if let Some(body) = body {
            references.scan(body, |reference| match reference {
                Reference::Call(function) | Reference::Value(function) => pending.push(function),
                Reference::UnknownCall => {}
            });
        }
    }
    for (_, body) in module.bodies.iter_mut().filter(|(id, _)| !reached.contains(*id)) {
        *body = None;
    }
}

enum Reference {
    /// A direct call, or a check's failure function.
    Call(FuncId),
    /// A function used as a value or as a method.
    Value(FuncId),
    UnknownCall,
}

struct References {
    /// Emptied when the method is first seen, so each implementation is reported once.
    implementations: SecondaryMap<Method, Vec<FuncId>>,
    cfg: Cfg,
}

impl References {
    fn new(decls: &Decls) -> References {
        let mut implementations: SecondaryMap<Method, Vec<FuncId>> = SecondaryMap::new();
        for &(method, function) in decls.types.records.values().flat_map(|data| &data.methods) {
            implementations[method].push(function);
        }
        References { implementations, cfg: Cfg::default() }
    }

    fn scan(&mut self, body: &Function, mut found: impl FnMut(Reference)) {
        self.cfg.compute(body);
        for block in self.cfg.order.iter().map(|&block| &body[block]) {
            let mut visit = |value, is_callee: bool| {
                let value: &crate::Inst = &body.values[value];
                match value.op {
                    Opcode::Func if is_callee => found(Reference::Call(value.handle())),
                    Opcode::Func => found(Reference::Value(value.handle())),
                    Opcode::Method | Opcode::Methods => {
                        let functions = self.implementations[value.handle()].drain(..);
                        functions.map(Reference::Value).for_each(&mut found);
                    }
                    _ => {}
                }
                if is_callee && value.op != Opcode::Func {
                    found(Reference::UnknownCall);
                }
            };
            for inst in block.insts.iter().map(|&inst| &body[inst]) {
                let callee = inst.op.callee_index();
                for (index, &arg) in inst.args.iter().enumerate() {
                    visit(arg, callee == Some(index));
                }
            }
            block.edges.iter().flat_map(|edge| &edge.args).for_each(|&arg| visit(arg, false));
        }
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
    escaping: EntitySet<FuncId>,
    recursive: EntitySet<FuncId>,
}

impl CallGraph {
    pub fn new(module: &Module) -> CallGraph {
        let unknown = module.bodies.next_key();
        let mut callees: SecondaryMap<FuncId, Vec<FuncId>> = SecondaryMap::new();
        let mut escaping = EntitySet::new();
        let mut references = References::new(&module.decls);
        for body in module.functions() {
            references.scan(body, |reference| match reference {
                Reference::Call(callee) => callees[body.id].push(callee),
                Reference::UnknownCall => callees[body.id].push(unknown),
                Reference::Value(function) if escaping.insert(function) => {
                    callees[unknown].push(function);
                }
                Reference::Value(_) => {}
            });
        }
        let recursive = EntitySet::new();
        let mut graph = CallGraph { bottom_up: vec![], callees, unknown, escaping, recursive };
        graph.find_components(module);
        graph
    }

    /// The functions that it calls directly, once for each call or check.
    pub fn callees(&self, function: FuncId) -> impl Iterator<Item = FuncId> {
        self.callees[function].iter().copied().filter(|&callee| callee != self.unknown)
    }

    pub fn calls_values(&self, function: FuncId) -> bool {
        self.callees[function].contains(&self.unknown)
    }

    /// Whether it is used as a value or as a method, so that not all its callers are known.
    pub fn escapes(&self, function: FuncId) -> bool {
        self.escaping.contains(function)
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
