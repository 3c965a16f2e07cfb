//! Inlining, callees first, so that each is already tidy and its size is true.
//!
//! The functions go in *waves* by their height in the call graph. Those of one wave copy only from
//! earlier waves, or from snapshots of their own recursion, so they can be worked on in parallel.

mod guard;
mod policy;
mod splice;

use cranelift_entity::SecondaryMap;
use lectern_ir::analysis::{CallGraph, reach};
use lectern_ir::{FuncId, Function, Module, Opcode, Timings, Value, parallel};

use crate::graph::Graph;
use crate::pipeline::{Notes, Session, Worker, is_finished};
use policy::{Policy, Profile};
use splice::Splicer;

/// Tidying may turn the call of a value into a direct one, and a recursive body brings new calls.
const ROUNDS: usize = 3;

pub(crate) fn run(module: &mut Module, session: &mut Session) {
    let calls = CallGraph::new(module);
    let mut policy = Policy::new(module, &calls, session.options);
    let untimed = Timings::default();
    for wave in waves(&calls, module) {
        let mut bodies: Vec<Function> =
            wave.iter().flat_map(|&id| module.bodies[id].take()).collect();
        let snapshot = |body: &Function| match body.id {
            id if policy.may_unroll(id) => Some(body.clone()),
            id if policy.may_guard(id) => guard::guard_of(body, &module.decls),
            _ => None,
        };
        let snapshots: Vec<Function> = bodies.iter().filter_map(snapshot).collect();
        let nested = session.nested(&untimed);
        let inliner = Inliner { module, snapshots: &snapshots, policy: &policy, session: &nested };
        let results = parallel::map_bodies(bodies.iter_mut().collect(), |scratch, body| {
            inliner.inline_into(body, scratch)
        });
        for (body, (profile, notes)) in bodies.into_iter().zip(results) {
            let id = body.id;
            policy.update(id, profile);
            session.notes.append(notes);
            module.bodies[id] = Some(body);
        }
    }
}

/// Drops the functions that are no longer called.
pub(crate) fn drop_unreached(module: &mut Module, _: &mut Session) {
    reach(module, |_| None);
}

/// Each wave is in order of declaration.
fn waves(calls: &CallGraph, module: &Module) -> Vec<Vec<FuncId>> {
    let mut heights: SecondaryMap<FuncId, usize> = SecondaryMap::new();
    let mut waves: Vec<Vec<FuncId>> = vec![];
    for members in &calls.bottom_up {
        let callees = members.iter().flat_map(|&id| calls.callees(id));
        let height = callees.map(|callee| heights[callee]).max().unwrap_or(0);
        let is_open = |&&id: &&FuncId| {
            !module.decls.functions[id].is_cold
                && module.bodies[id].as_ref().is_some_and(|body| !is_finished(body, &module.decls))
        };
        for &id in members.iter().filter(is_open) {
            heights[id] = height + 1;
            waves.resize(waves.len().max(height + 1), vec![]);
            waves[height].push(id);
        }
    }
    waves.iter_mut().for_each(|wave| wave.sort_unstable());
    waves
}

struct Inliner<'a> {
    module: &'a Module,
    snapshots: &'a [Function],
    policy: &'a Policy<'a>,
    session: &'a Session<'a>,
}

#[derive(Default)]
struct Scratch {
    graph: Graph,
    splicer: Splicer,
    worker: Worker,
}

/// A call that is to be inlined.
struct Site<'a> {
    call: Value,
    callee: &'a Function,
    /// The `try` that protects the call. Inlining before it moves it to another block.
    guard: Option<Value>,
}

impl Inliner<'_> {
    /// Gives the function's new profile, if it changed.
    fn inline_into(
        &self,
        caller: &mut Function,
        scratch: &mut Scratch,
    ) -> (Option<Profile>, Notes) {
        let decls = &self.module.decls;
        let (mut profile, mut notes) = (None, self.session.fresh_notes());
        let mut budget = self.policy.budget(caller.id);
        for round in 0..=ROUNDS {
            // A last round takes only the calls that cost nothing to inline.
            if round == ROUNDS {
                budget = 0;
            }
            let sites = self.choose(caller, round, &mut budget, &mut scratch.graph, &mut notes);
            if sites.is_empty() {
                break;
            }
            for block in sites
                .chunk_by(|a, b| caller[a.call].block == caller[b.call].block)
                .collect::<Vec<_>>()
            {
                scratch.splicer.inline_in_block(caller, block, decls);
            }
            caller.sweep();
            scratch.worker.run(crate::AFTER_INLINING, caller, decls, self.session, &mut notes);
            profile = Some(Profile::new(caller, decls, &mut scratch.graph));
            if !self.policy.may_gain_calls(caller.id, sites.iter().map(|site| site.callee.id)) {
                break;
            }
        }
        (profile, notes)
    }

    fn choose(
        &self,
        caller: &Function,
        round: usize,
        budget: &mut usize,
        graph: &mut Graph,
        notes: &mut Notes,
    ) -> Vec<Site<'_>> {
        graph.invalidate();
        graph.require_cfg(caller);
        let insts = graph.cfg.order.iter().flat_map(|&block| &caller[block].insts);
        let calls =
            insts.filter(|&&inst| matches!(caller[inst].op, Opcode::Call | Opcode::TailCall));
        let with_body =
            |&call: &Value| Some((call, self.body(caller.function_of(caller[call].args[0])?)?));
        let candidates: Vec<(Value, &Function)> = calls.filter_map(with_body).collect();
        if !candidates.is_empty() {
            graph.require_loops(caller);
        }
        let mut sites = vec![];
        for (call, callee) in candidates {
            let (name, block) = (&self.module.decls.functions[callee.id].name, caller[call].block);
            let depth = graph.loops.depth(block);
            let is_guard =
                self.module.bodies[callee.id].is_none() && !self.policy.may_unroll(callee.id);
            let verdict = match is_guard {
                true => self.policy.judge_guard(caller, call, callee.id, depth, round),
                false => self.policy.judge(caller, call, callee.id, depth, budget),
            };
            if verdict.is_ok() {
                let guard =
                    graph.cfg.protector(caller, block).map(|block| caller.terminator(block));
                sites.push(Site { call, callee, guard });
            }
            if verdict.is_ok() || round == 0 {
                notes.add(caller, caller[call].pos, || match verdict {
                    Ok(reason) => format!("inlined {name}: {reason}"),
                    Err(reason) => format!("did not inline {name}: {reason}"),
                });
            }
        }
        sites
    }

    fn body(&self, id: FuncId) -> Option<&Function> {
        let snapshot = || {
            Some(&self.snapshots[self.snapshots.binary_search_by_key(&id, |body| body.id).ok()?])
        };
        self.module.bodies[id].as_ref().or_else(snapshot)
    }
}
