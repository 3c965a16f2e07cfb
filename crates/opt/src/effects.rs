//! Sums up what each function does to memory, callees first, so that a call need not be taken to
//! change everything. Until this pass has run, it is.

use cranelift_entity::SecondaryMap;
use lectern_ir::analysis::CallGraph;
use lectern_ir::{
    Decls, Flags, FuncId, Function, Host, Inst, Module, Opcode, Pos, Value, parallel,
};

use crate::graph::Graph;
use crate::memory::{Access, Root, ZoneMap, Zones};
use crate::pipeline::Session;

#[derive(Clone, Copy)]
pub(crate) struct Summary {
    /// With what its failure functions read.
    pub reads: Zones,
    /// On the way to a normal return. A handler must take everything to have changed.
    pub writes: Zones,
    /// It has no input, output or allocation, so only memory can make two calls differ.
    pub is_quiet: bool,
}

impl Summary {
    const NOTHING: Summary = Summary { reads: Zones::NONE, writes: Zones::NONE, is_quiet: true };
    const ANYTHING: Summary = Summary { reads: Zones::ALL, writes: Zones::ALL, is_quiet: false };

    fn include(&mut self, other: Summary) {
        self.reads |= other.reads;
        self.writes |= other.writes;
        self.is_quiet &= other.is_quiet;
    }
}

pub(crate) struct Effects {
    zones: ZoneMap,
    summaries: SecondaryMap<FuncId, Summary>,
    /// What may be read once any instruction fails or runs out of stack or heap. That is everything
    /// in a program with exceptions.
    read_on_failure: Zones,
}

impl Default for Effects {
    fn default() -> Effects {
        let summaries = SecondaryMap::with_default(Summary::ANYTHING);
        Effects { zones: ZoneMap::default(), summaries, read_on_failure: Zones::ALL }
    }
}

/// A change of memory.
#[derive(Clone, Copy)]
pub(crate) enum Write {
    To(Access),
    Within(Zones),
}

impl Write {
    pub(crate) fn zones(&self) -> Zones {
        match *self {
            Write::To(Access { zones, .. }) | Write::Within(zones) => zones,
        }
    }

    #[inline]
    pub(crate) fn may_change(&self, read: &Access, function: &Function) -> bool {
        match self {
            Write::To(written) => written.may_overlap(read, function),
            Write::Within(zones) => zones.meets(read.zones),
        }
    }
}

impl Effects {
    pub(crate) fn access(&self, function: &Function, decls: &Decls, place: Value) -> Access {
        self.zones.access(function, decls, place)
    }

    /// The summary of what a call or a check calls.
    pub(crate) fn of_callee(&self, function: &Function, inst: &Inst) -> Summary {
        let callee =
            inst.op.callee_index().and_then(|index| function.function_of(inst.args[index]));
        callee.map_or(Summary::ANYTHING, |callee| self.summaries[callee])
    }

    /// What an instruction changes, if control goes on past it.
    #[inline]
    pub(crate) fn write_of(
        &self,
        function: &Function,
        decls: &Decls,
        inst: &Inst,
    ) -> Option<Write> {
        match inst.op {
            Opcode::Store | Opcode::Copy | Opcode::Clear => {
                Some(Write::To(self.access(function, decls, inst.args[0])))
            }
            op if op.has(Flags::WRITES) => Some(self.of_callee(function, inst).writes)
                .filter(|&zones| zones != Zones::NONE)
                .map(Write::Within),
            _ => None,
        }
    }

    /// What other code may read during an instruction that may raise, or after it has.
    pub(crate) fn exposed_by(&self, function: &Function, inst: &Inst) -> Zones {
        match inst.op.callee_index() {
            Some(_) => self.read_on_failure | self.of_callee(function, inst).reads,
            None => self.read_on_failure,
        }
    }
}

pub(crate) fn run(module: &mut Module, session: &mut Session) {
    let mut effects = Effects { zones: ZoneMap::new(&module.decls), ..Effects::default() };
    for &host in Host::ALL {
        // A primitive reaches the program's memory only through a slice, which `write` reads.
        if !host.signature().0.iter().any(|ty| ty.is_traced()) || host == Host::Write {
            let reads = if host == Host::Write { effects.zones.bytes() } else { Zones::NONE };
            effects.summaries[host.id()] = Summary { reads, writes: Zones::NONE, is_quiet: false };
        }
    }
    let mut own: SecondaryMap<FuncId, Option<Own>> = SecondaryMap::new();
    let surveyed = parallel::map_functions(module, |graph: &mut Graph, function, decls| {
        (function.id, survey(function, decls, &effects.zones, graph))
    });
    let has_exceptions = surveyed.iter().any(|(_, own)| own.raises);
    surveyed.into_iter().for_each(|(id, survey)| own[id] = Some(survey));

    for members in &CallGraph::new(module).bottom_up {
        members.iter().for_each(|&id| effects.summaries[id] = Summary::NOTHING);
        let mut total = Summary::NOTHING;
        for own in members.iter().flat_map(|&id| &own[id]) {
            total.include(own.summary);
            own.callees.iter().for_each(|&callee| total.include(effects.summaries[callee]));
            own.failures
                .iter()
                .for_each(|&failure| total.reads |= effects.summaries[failure].reads);
        }
        for function in members.iter().flat_map(|&id| &module.bodies[id]) {
            effects.summaries[function.id] = total;
            if total.is_quiet && total.writes == Zones::NONE {
                let pos = Pos { line: module.decls.functions[function.id].line, ..Pos::default() };
                session
                    .notes
                    .add(function, pos, || "changes nothing, so its calls can be merged".into());
            }
        }
    }
    // A library's callers are not known yet, and may have handlers.
    if !has_exceptions && module.decls.entry.is_some() {
        let exhaustion = [module.decls.on_stack_overflow, module.decls.on_heap_exhausted];
        let reads = exhaustion.into_iter().flatten().map(|id| effects.summaries[id].reads);
        effects.read_on_failure = reads.fold(Zones::NONE, |all, reads| all | reads);
    }
    session.effects = effects;
}

/// What one body does itself.
#[derive(Clone)]
struct Own {
    summary: Summary,
    callees: Vec<FuncId>,
    failures: Vec<FuncId>,
    raises: bool,
}

fn survey(function: &Function, decls: &Decls, zones: &ZoneMap, graph: &mut Graph) -> Own {
    graph.invalidate();
    graph.require_cfg(function);
    let mut own =
        Own { summary: Summary::NOTHING, callees: vec![], failures: vec![], raises: false };
    let shared = |place| match zones.access(function, decls, place) {
        Access { root: Root::Local(_), .. } => Zones::NONE,
        access => access.zones,
    };
    let insts = graph.cfg.order.iter().flat_map(|&block| &function[block].insts);
    for inst in insts.map(|&inst| &function[inst]) {
        let callee =
            inst.op.callee_index().and_then(|index| function.function_of(inst.args[index]));
        match (inst.op, callee) {
            (Opcode::Load, _) => own.summary.reads |= shared(inst.args[0]),
            (Opcode::Store | Opcode::Clear, _) => own.summary.writes |= shared(inst.args[0]),
            (Opcode::Copy, _) => {
                own.summary.writes |= shared(inst.args[0]);
                own.summary.reads |= shared(inst.args[1]);
            }
            (Opcode::Call | Opcode::TailCall, Some(callee)) => own.callees.push(callee),
            (_, Some(failure)) if own.failures.contains(&failure) => {}
            (_, Some(failure)) => own.failures.push(failure),
            (Opcode::Raise, _) => own.raises = true,
            (op, _) if op == Opcode::Try || op.has(Flags::READS.or(Flags::WRITES)) => {
                own.summary = Summary::ANYTHING
            }
            (op, _) => own.summary.is_quiet &= !op.has(Flags::ALLOCATES.or(Flags::EFFECT)),
        }
    }
    own
}
