//! Which functions a program reaches.

use cranelift_entity::EntitySet;

use super::summary::{Implementations, Walk, summarize_all};
use crate::{FuncId, Function, Module, Origin};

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
