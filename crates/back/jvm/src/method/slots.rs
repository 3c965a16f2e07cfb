//! Gives variables their slots, by Chaitin's coalescing and then greedy colouring. There are always
//! enough slots, so nothing is spilled.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::liveness::{Liveness, Row};
use crate::routine::{Op, Routine, Var};

pub(super) type Slots = SecondaryMap<Var, Option<u16>>;

/// Also zeroes each variable that some path reads before writing, which the verifier would refuse
/// even if that path is never taken.
pub(super) fn assign(routine: &mut Routine) -> Slots {
    let liveness = Liveness::of(routine);
    let mut graph = Interference::of(routine, &liveness);
    let unset: Vec<Var> =
        liveness.at_entry().iter().filter(|&var| !routine.arrives_in_slot(var)).collect();
    let code = std::mem::take(&mut routine.ops);
    for var in unset {
        routine.zero(&routine.vars[var].descriptor.clone());
        routine.store(var);
    }
    routine.ops.extend(code);

    for pair in routine.ops.windows(2) {
        if let [Op::Load(from), Op::Store(to)] = *pair {
            graph.coalesce(from, to, routine);
        }
    }
    graph.colour(routine)
}

struct Interference {
    /// Exact for the leaders only.
    neighbours: Vec<Row>,
    /// Union-find links. The earliest variable leads, so a parameter does.
    leaders: Vec<Var>,
}

impl Interference {
    fn of(routine: &Routine, liveness: &Liveness) -> Interference {
        let mut neighbours = vec![Row::empty(routine); routine.vars.len()];
        let mut join = |a: Var, b: Var| {
            if a != b {
                neighbours[a.index()].set(b, true);
                neighbours[b.index()].set(a, true);
            }
        };
        liveness.for_each_write(|at, written, live| {
            // A copy may share the slot of its source, as long as neither changes.
            let source = match routine.ops[..=at] {
                [.., Op::Load(source), Op::Store(_)] => source,
                _ => written,
            };
            live.iter().filter(|&var| var != source).for_each(|var| join(written, var));
        });
        let entry = liveness.at_entry();
        entry.iter().for_each(|a| entry.iter().for_each(|b| join(a, b)));
        Interference { neighbours, leaders: routine.vars.keys().collect() }
    }

    fn leader(&mut self, mut var: Var) -> Var {
        while self.leaders[var.index()] != var {
            self.leaders[var.index()] = self.leaders[self.leaders[var.index()].index()];
            var = self.leaders[var.index()];
        }
        var
    }

    fn coalesce(&mut self, a: Var, b: Var, routine: &Routine) {
        let (a, b) = (self.leader(a), self.leader(b));
        let (leader, follower) = (a.min(b), a.max(b));
        let stays_apart = leader == follower
            || routine.arrives_in_slot(follower)
            || [a, b].iter().any(|&var| routine.vars[var].name.is_some())
            || self.neighbours[leader.index()].contains(follower);
        if !stays_apart {
            let gained = self.neighbours[follower.index()].clone();
            gained.iter().for_each(|var| self.neighbours[var.index()].set(leader, true));
            self.neighbours[leader.index()].add_all(&gained);
            self.leaders[follower.index()] = leader;
        }
    }

    fn colour(mut self, routine: &Routine) -> Slots {
        let (mut slots, mut next) = (Slots::new(), 0);
        let span =
            |var: Var, slot: u16| usize::from(slot)..usize::from(slot + routine.kind(var).slots());
        // The slots of the named variables, which no other may use.
        let mut reserved: Vec<bool> = vec![];
        for (var, data) in &routine.vars {
            if routine.arrives_in_slot(var) || data.name.is_some() {
                slots[var] = Some(next);
                next += routine.kind(var).slots();
                reserved.resize(next.into(), data.name.is_some());
            }
        }
        let mut taken = vec![];
        for var in routine.ops.iter().filter_map(Op::variable) {
            let leader = self.leader(var);
            if slots[leader].is_none() {
                taken.clone_from(&reserved);
                for neighbour in self.neighbours[leader.index()].iter() {
                    if let Some(held) = slots[neighbour].map(|slot| span(neighbour, slot)) {
                        taken.resize(taken.len().max(held.end), false);
                        taken[held].fill(true);
                    }
                }
                let is_free = |&slot: &u16| span(var, slot).all(|at| taken.get(at) != Some(&true));
                slots[leader] = (0..).find(is_free);
            }
            slots[var] = slots[leader];
        }
        slots
    }
}
