//! Two ways to cover a tree, over whatever the real matcher says of each node.

use std::collections::HashMap;

use lectern_explore::story::tiling::{Tiling, leaves};
use lectern_ir::Value;
use lectern_machine::Candidate;

/// A value, and the nonterminal that it must be covered as; None for any.
pub(super) type Goal = (Value, Option<usize>);

/// The tiles to try for a goal, largest first.
#[derive(Default)]
pub(super) struct Choices {
    pub candidates: Vec<Candidate>,
    /// For each candidate and each of its leaves, what that leaf must become, if it needs a tile.
    pub leaves: Vec<Vec<Option<Goal>>>,
}

pub(super) type Table = HashMap<Goal, Choices>;

/// The candidate that was taken for each goal.
pub(super) type Plan = HashMap<Goal, usize>;

impl Choices {
    /// `goal_of` is given a candidate's index, a leaf's index and the leaf.
    pub(super) fn new(
        candidates: Vec<Candidate>,
        goal_of: impl Fn(usize, usize, Value) -> Option<Goal>,
    ) -> Choices {
        let of_candidate = |(index, candidate): (usize, &Candidate)| {
            let values = candidate.cover.iter().flat_map(leaves).enumerate();
            values.map(|(leaf, value)| goal_of(index, leaf, value)).collect()
        };
        Choices { leaves: candidates.iter().enumerate().map(of_candidate).collect(), candidates }
    }

    fn matching(&self) -> impl Iterator<Item = (usize, impl Iterator<Item = Goal> + Clone)> {
        let matching =
            (0..self.candidates.len()).filter(|&index| self.candidates[index].cover.is_some());
        matching.map(|index| (index, self.leaves[index].iter().flatten().copied()))
    }
}

/// Finds the choices for every goal that the root can lead to.
pub(super) fn tabulate(root: Goal, choices: impl Fn(Goal) -> Choices) -> Table {
    let (mut table, mut pending) = (Table::new(), vec![root]);
    while let Some(goal) = pending.pop() {
        table.entry(goal).or_insert_with(|| {
            let choices = choices(goal);
            pending.extend(choices.matching().flat_map(|(_, below)| below));
            choices
        });
    }
    table
}

/// Takes the first tile that matches, from the top down, and never goes back. It also gives the
/// goals for which there was none.
pub(super) fn munch(table: &Table, root: Goal) -> (Plan, Vec<Goal>) {
    fn visit(table: &Table, goal: Goal, path: &mut Vec<Goal>, found: &mut (Plan, Vec<Goal>)) {
        path.push(goal);
        // A rule such as `A -> R` covers nothing, so it must not lead back to where it came from.
        match table[&goal]
            .matching()
            .find(|(_, below)| !below.clone().any(|next| path.contains(&next)))
        {
            Some((index, below)) if *found.0.entry(goal).or_insert(index) == index => {
                below.for_each(|next| {
                    lectern_source::with_stack(|| visit(table, next, path, found))
                });
            }
            Some(_) => {}
            None => found.1.push(goal),
        }
        path.pop();
    }
    let mut found = Default::default();
    visit(table, root, &mut vec![], &mut found);
    found
}

/// Dynamic programming (Aho and Johnson): a goal's cost is the least of a tile's and its leaves'.
pub(super) fn cheapest(table: &Table, root: Goal) -> Option<Plan> {
    // Operands have lower numbers than their operations, so a sweep or two settles everything.
    let mut goals: Vec<Goal> = table.keys().copied().collect();
    goals.sort_unstable();
    let (mut costs, mut plan, mut is_settled) = (HashMap::<Goal, usize>::new(), Plan::new(), false);
    while !std::mem::replace(&mut is_settled, true) {
        for &goal in &goals {
            for (index, below) in table[&goal].matching() {
                let Some(rest) = below.map(|next| costs.get(&next)).sum::<Option<usize>>() else {
                    continue;
                };
                let cost = rest + usize::from(table[&goal].candidates[index].cost);
                if costs.get(&goal).is_none_or(|&known| cost < known) {
                    costs.insert(goal, cost);
                    plan.insert(goal, index);
                    is_settled = false;
                }
            }
        }
    }
    plan.contains_key(&root).then_some(plan)
}

/// Writes a tile's code from the places of its leaves, and gives that and its result's place.
pub(super) type Emit<'a> =
    &'a mut dyn FnMut(Goal, usize, Vec<(Value, Option<String>)>) -> (String, String);

/// A plan as tiles, with the code made from the bottom up. A goal with no tile stays a leaf.
pub(super) fn tiling<'t>(
    table: &'t Table,
    plan: &Plan,
    goal: Goal,
    emit: Emit,
) -> Option<(Tiling<'t>, String)> {
    let (&chosen, Choices { candidates, leaves: goals }) = (plan.get(&goal)?, &table[&goal]);
    let (mut below, mut places) = (vec![], vec![]);
    for (value, next) in candidates[chosen].cover.iter().flat_map(leaves).zip(&goals[chosen]) {
        let (tile, place) = next
            .and_then(|next| lectern_source::with_stack(|| tiling(table, plan, next, emit)))
            .unzip();
        below.extend(tile.map(|tile| (value, tile)));
        places.push((value, place));
    }
    let (code, place) = emit(goal, chosen, places);
    let own_leaves = goals.iter().map(|goals| goals.iter().filter(|goal| goal.is_none()).count());
    Some((Tiling { candidates, chosen, code, below, own_leaves: own_leaves.collect() }, place))
}
