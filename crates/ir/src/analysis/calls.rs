//! The call graph, and which functions may recurse.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};

use super::summary::{Implementations, summarize_all};
use crate::{FuncId, Module, Opcode};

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
