//! Which calls are worth inlining. Sizes are in instructions.

use cranelift_entity::{EntitySet, SecondaryMap};
use lectern_ir::analysis::CallGraph;
use lectern_ir::{Decls, Flags, FuncId, Function, Module, Opcode, Value, parallel};

use crate::Options;
use crate::edit::{ending, local_of, size};
use crate::graph::Graph;
use crate::memory::{Root, root_of};

/// A body up to this size is no longer than the call, so it is inlined anywhere.
const TINY: usize = 6;
/// The limits for a call in a function that is itself called over and over, and for one in a loop.
const WARM: usize = 30;
const HOT: usize = 70;
/// The limit for the only call of a function, if that call is warm or hot.
const ONLY_CALL: usize = 150;
/// What a limit gains for each constant argument, and if a local's place or a new object is passed.
const PER_CONSTANT: usize = 3;
const FOR_LOCAL: usize = 40;
/// The largest function that is inlined into its own recursion, and how much that may add.
const RECURSIVE: usize = 32;
const RECURSIVE_GROWTH: usize = 100;
/// Any other caller may grow by its own size twice over, and this much.
const GROWTH: usize = 400;
/// The most bytes of locals that a call may bring into a recursive function, and into any other.
const RECURSIVE_FRAME: u64 = 64;
const FRAME: u64 = 4096;

#[derive(Clone, Copy, Default)]
pub(super) struct Profile {
    size: usize,
    frame: u64,
    returns: bool,
    has_loop: bool,
}

impl Profile {
    pub(super) fn new(function: &Function, decls: &Decls, graph: &mut Graph) -> Profile {
        graph.invalidate();
        graph.require_cfg(function);
        let blocks = &graph.cfg.order;
        let returns =
            |&block| matches!(ending(function, block).op, Opcode::Return | Opcode::TailCall);
        let mut profile = Profile {
            size: size(function, blocks),
            frame: 0,
            returns: blocks.iter().any(returns),
            has_loop: blocks.iter().any(|&block| graph.has_retreating_edge(block)),
        };
        if profile.size <= ONLY_CALL + FOR_LOCAL {
            let insts = blocks.iter().flat_map(|&block| &function[block].insts);
            let mut seen = EntitySet::new();
            for local in insts
                .flat_map(|&inst| &function[inst].args)
                .filter_map(|&arg| local_of(function, arg))
            {
                if seen.insert(local) {
                    profile.frame = profile
                        .frame
                        .saturating_add(decls.types.size_of(function.locals[local].shape));
                }
            }
        }
        profile
    }
}

#[derive(Clone, Copy, Default)]
struct Standing {
    profile: Profile,
    component: usize,
    callers: usize,
    self_calls: usize,
    /// It is called from a loop or a recursion, directly or not.
    is_warm: bool,
    never_inline: bool,
}

pub(super) struct Policy<'a> {
    calls: &'a CallGraph,
    functions: SecondaryMap<FuncId, Standing>,
    /// Otherwise every function stays, however few its callers.
    is_whole_program: bool,
    for_jit: bool,
    for_reader: bool,
}

impl<'a> Policy<'a> {
    pub(super) fn new(module: &mut Module, calls: &'a CallGraph, options: &Options) -> Policy<'a> {
        let mut functions: SecondaryMap<FuncId, Standing> = SecondaryMap::new();
        let surveys = parallel::map_functions(module, |graph: &mut Graph, function, decls| {
            let profile = Profile::new(function, decls, graph);
            (
                function.id,
                profile,
                if profile.has_loop { called_in_loops(function, graph) } else { vec![] },
            )
        });
        for (id, profile, repeated) in surveys {
            let decl = &module.decls.functions[id];
            functions[id] = Standing { profile, never_inline: decl.never_inline, ..functions[id] };
            repeated.into_iter().for_each(|callee| functions[callee].is_warm = true);
        }
        let is_whole_program = module.decls.entry.is_some();
        for (component, members) in calls.bottom_up.iter().enumerate().rev() {
            for &id in members {
                functions[id].component = component;
                functions[id].is_warm |=
                    calls.is_recursive(id) || calls.escapes(id) || !is_whole_program;
                for callee in calls.callees(id) {
                    functions[callee].callers += 1;
                    functions[callee].self_calls += usize::from(callee == id);
                    functions[callee].is_warm |= functions[id].is_warm;
                }
            }
        }
        let Options { for_jit, for_reader, .. } = *options;
        Policy { calls, functions, is_whole_program, for_jit, for_reader }
    }

    pub(super) fn update(&mut self, id: FuncId, profile: Option<Profile>) {
        self.functions[id].profile = profile.unwrap_or(self.functions[id].profile);
    }

    /// Whether a function may be inlined into its own recursion.
    pub(super) fn may_unroll(&self, id: FuncId) -> bool {
        self.calls.is_recursive(id) && self.functions[id].profile.size <= RECURSIVE
    }

    /// Whether the test for a recursion's base case may be inlined into it.
    pub(super) fn may_guard(&self, id: FuncId) -> bool {
        self.calls.is_recursive(id) && !self.functions[id].never_inline && !self.for_reader
    }

    /// The same for one call. The test would seldom hold in a recursion that does not fork.
    pub(super) fn judge_guard(
        &self,
        caller: &Function,
        call: Value,
        id: FuncId,
        loop_depth: u32,
        round: usize,
    ) -> Result<&'static str, &'static str> {
        let forks = || loop_depth > 0 || self.functions[id].self_calls > 1;
        match round == 0 && caller.id == id && caller[call].op == Opcode::Call && forks() {
            true => Ok("only its test for the base case, which ends many calls"),
            false => Err("it is recursive, and too big"),
        }
    }

    /// Whether another round could find anything new after these callees are inlined.
    pub(super) fn may_gain_calls(
        &self,
        caller: FuncId,
        callees: impl Iterator<Item = FuncId>,
    ) -> bool {
        let mut involved = callees.chain([caller]);
        involved.any(|id| self.calls.calls_values(id) || self.calls.is_recursive(id))
    }

    /// How many instructions a caller may gain.
    pub(super) fn budget(&self, caller: FuncId) -> usize {
        match self.may_unroll(caller) {
            true => RECURSIVE_GROWTH,
            false => GROWTH + 2 * self.functions[caller].profile.size,
        }
    }

    /// The reason for or against. An inlined call is paid for from the budget.
    pub(super) fn judge(
        &self,
        caller: &Function,
        call: Value,
        id: FuncId,
        loop_depth: u32,
        budget: &mut usize,
    ) -> Result<&'static str, &'static str> {
        let (callee, home) = (&self.functions[id], &self.functions[caller.id]);
        let (Profile { size, frame, returns, .. }, args) =
            (callee.profile, &caller[call].args[1..]);
        let refuse = |holds: bool, reason| if holds { Err(reason) } else { Ok(()) };
        refuse(callee.never_inline, "it is marked so")?;
        refuse(!returns, "it never returns")?;
        refuse(self.for_jit && callee.profile.has_loop, "the JVM compiles its loop best alone")?;
        let room = if self.calls.is_recursive(caller.id) { RECURSIVE_FRAME } else { FRAME };
        refuse(frame > room, "its locals are too big")?;
        let is_unrolling = callee.component == home.component;
        let blurs = self.calls.is_recursive(id) || callee.profile.has_loop;
        refuse(self.for_reader && blurs, "it reads best as a call")?;
        if size <= TINY && !is_unrolling {
            return Ok("it is no longer than the call");
        }
        let is_doomed =
            matches!(ending(caller, caller[call].block).op, Opcode::Unreachable | Opcode::Raise);
        refuse(is_doomed, "the call is on the way to a failure")?;

        let is_only_call = callee.callers == 1 && self.is_whole_program && !self.calls.escapes(id);
        let (mut limit, reason) = match (loop_depth > 0, home.is_warm) {
            _ if is_unrolling => (RECURSIVE, "it is small and recursive"),
            (true, _) | (_, true) if is_only_call && !callee.profile.has_loop => {
                (ONLY_CALL, "this is its only call")
            }
            (true, _) => (HOT, "the call is in a loop"),
            (false, true) => (WARM, "the caller runs often"),
            (false, false) => (TINY, "its arguments will simplify it"),
        };
        // The time goes into a callee's loops, not into its call.
        if callee.profile.has_loop && !is_unrolling {
            limit /= 2;
        }
        if !is_unrolling {
            limit += PER_CONSTANT
                * args.iter().filter(|&&arg| caller[arg].op.has(Flags::CONSTANT)).count();
            let is_local = |&arg: &Value| {
                caller[arg].ty.is_borrowed() && matches!(root_of(caller, arg), Root::Local(_))
            };
            // Once the call is inlined, a new object may prove not to escape.
            let is_new =
                |&arg: &Value| caller[arg].op == Opcode::New && (loop_depth > 0 || home.is_warm);
            limit +=
                if args.iter().any(|arg| is_local(arg) || is_new(arg)) { FOR_LOCAL } else { 0 };
        }
        refuse(size > limit.min(ONLY_CALL + FOR_LOCAL), "it is too big for this call")?;
        *budget = budget.checked_sub(size).ok_or("the caller has grown enough")?;
        Ok(reason)
    }
}

fn called_in_loops(function: &Function, graph: &mut Graph) -> Vec<FuncId> {
    graph.require_loops(function);
    let blocks = graph.cfg.order.iter().filter(|&&block| graph.loops.of(block).is_some());
    let insts = blocks.flat_map(|&block| &function[block].insts).map(|&inst| &function[inst]);
    insts
        .filter(|inst| inst.op == Opcode::Call)
        .filter_map(|call| function.function_of(call.args[0]))
        .collect()
}
