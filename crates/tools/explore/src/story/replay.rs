//! Follows the colouring's events on a copy of the graph, to give the reason for each.

use lectern_machine::{ColorEvent, Exercise, Interference, MergeTest, Reg};

use super::coloring::Action;
use super::{count, list, names};

/// A step's title and text, and what it does to which nodes.
type Told = (String, String, Action, Vec<u32>);

pub(super) struct Replay<'a> {
    graph: Interference,
    names: Vec<&'a str>,
    registers: &'a [String],
    exercise: &'a Exercise,
    /// For a leader, itself and all that were merged into it; for the others, nothing.
    members: Vec<Vec<u32>>,
    leaders: Vec<u32>,
    /// By node: the other ends of its moves.
    partners: Vec<Vec<u32>>,
    /// On the stack, or merged.
    is_gone: Vec<bool>,
    was_optimistic: Vec<bool>,
    colors: Vec<Option<Reg>>,
}

impl<'a> Replay<'a> {
    pub(super) fn new(
        graph: &Interference,
        names: Vec<&'a str>,
        registers: &'a [String],
        exercise: &'a Exercise,
    ) -> Replay<'a> {
        let (mut colors, mut partners) = (vec![None; names.len()], vec![vec![]; names.len()]);
        exercise.precolored.iter().for_each(|&(node, reg)| colors[node as usize] = Some(reg));
        for [a, b] in graph.moves.iter().map(|each| each.ends) {
            partners[a as usize].push(b);
            partners[b as usize].push(a);
        }
        Replay {
            graph: graph.clone(),
            members: (0..names.len() as u32).map(|node| vec![node]).collect(),
            leaders: (0..names.len() as u32).collect(),
            is_gone: graph.nodes.iter().map(|node| node.allowed.is_empty()).collect(),
            was_optimistic: vec![false; names.len()],
            partners,
            colors,
            names,
            registers,
            exercise,
        }
    }

    pub(super) fn summary(&self) -> String {
        let nodes = || (0..self.names.len() as u32).filter(|&node| !self.is_gone[node as usize]);
        let edges = nodes().map(|node| self.neighbours(node).count()).sum::<usize>() / 2;
        let sizes = [(nodes().count(), "node"), (edges, "edge"), (self.graph.moves.len(), "move")];
        let mut text =
            format!("The graph has {}.", list(sizes.map(|(number, noun)| count(number, noun))));
        let (least, most) = (nodes().map(|n| self.k(n)).min(), nodes().map(|n| self.k(n)).max());
        text += &match least.zip(most) {
            None => String::new(),
            Some((least, k)) if least == k => {
                format!(" With k = {k}, a node of degree {k} or more is significant.")
            }
            Some((least, most)) => format!(
                " A node may take one of k registers, and is significant with degree k or more; \
                 here k is {least} to {most}."
            ),
        };
        if !self.exercise.precolored.is_empty() {
            let fixed = self.name_all(self.exercise.precolored.iter().map(|&(node, _)| node));
            text += &format!(" Precoloured, and so never removed and always significant: {fixed}.");
        }
        text
    }

    pub(super) fn colors(&self) -> Vec<Option<Reg>> {
        (0..self.names.len() as u32).map(|node| self.color(node)).collect()
    }

    pub(super) fn tell(&mut self, event: ColorEvent) -> Told {
        let (verb, text, action, nodes) = match event {
            ColorEvent::Simplify(node) => {
                ("Simplify", self.simplify(node), Action::Push, vec![node])
            }
            ColorEvent::Optimistic(node) => {
                ("Push", self.optimistic(node), Action::Optimistic, vec![node])
            }
            ColorEvent::Coalesce { kept, merged, test } => {
                ("Coalesce", self.coalesce(kept, merged, test), Action::Merge, vec![kept, merged])
            }
            ColorEvent::Refuse { ends, is_final } => {
                let action = if is_final { Action::Close } else { Action::Look };
                ("Cannot merge", self.refuse(ends, is_final), action, ends.into())
            }
            ColorEvent::Constrained(ends) => {
                let text = format!(
                    "{} cannot share a register, so the move between them stays.",
                    self.name_all(ends)
                );
                ("Constrained", text, Action::Close, ends.into())
            }
            ColorEvent::Freeze(node) => ("Freeze", self.freeze(node), Action::Freeze, vec![node]),
            ColorEvent::Select(node, None) => {
                ("Spill", self.select(node, None), Action::Spill, vec![node])
            }
            ColorEvent::Select(node, color) => {
                ("Select", self.select(node, color), Action::Select, vec![node])
            }
        };
        let subjects: Vec<String> = nodes.iter().map(|&node| self.name(node)).collect();
        let (mut title, mut nodes) = (format!("{verb} {}", subjects.join(", ")), nodes);
        match event {
            ColorEvent::Simplify(node) => self.is_gone[node as usize] = true,
            ColorEvent::Optimistic(node) => {
                (self.is_gone[node as usize], self.was_optimistic[node as usize]) = (true, true);
                title += " optimistically";
            }
            ColorEvent::Coalesce { kept, merged, .. } => self.merge(kept, merged),
            ColorEvent::Select(node, Some(reg)) => {
                self.colors[node as usize] = Some(reg);
                title += &format!(": {}", self.registers[reg.0 as usize]);
                nodes.push(reg.0.into());
            }
            _ => {}
        }
        (title, text, action, nodes)
    }

    fn simplify(&self, node: u32) -> String {
        let (name, degree, k) = (self.name(node), self.neighbours(node).count(), self.k(node));
        let neighbours = match degree {
            0 => String::new(),
            _ => format!(" ({})", self.name_all(self.neighbours(node))),
        };
        format!(
            "`{name}` has degree {degree}{neighbours}, below k = {k}, so a colour will be left \
             for it. It goes on the stack."
        )
    }

    fn optimistic(&self, node: u32) -> String {
        let (name, degree) = (self.name(node), self.neighbours(node).count());
        let cost = self.graph.nodes[node as usize].spill_cost;
        let reason = match self.exercise.spill_first.iter().any(|&asked| self.leader(asked) == node)
        {
            true => "was asked for".to_owned(),
            false if cost.is_infinite() => {
                "carries a spilled value, as do all that could go in its place".to_owned()
            }
            false => format!(
                "has the least spill cost for its degree ({} / {degree})",
                (cost * 100.0).round() / 100.0
            ),
        };
        format!(
            "Every node that is left is significant. `{name}` {reason}, so it is the candidate for \
             a spill. It goes on the stack all the same, since its neighbours may share colours."
        )
    }

    fn freeze(&self, node: u32) -> String {
        format!(
            "Nothing can be simplified or coalesced. `{}` has degree {}, below k = {}, and waits \
             only for its moves. They are given up, so that it can be simplified.",
            self.name(node),
            self.neighbours(node).count(),
            self.k(node)
        )
    }

    fn coalesce(&self, kept: u32, merged: u32, test: MergeTest) -> String {
        let (k, degree) = (self.shared_k(kept, merged), self.joint_neighbours(kept, merged).len());
        let reason = match test {
            MergeTest::Briggs if degree < k => {
                format!("Their combined degree is {degree}, below k = {k}")
            }
            MergeTest::Briggs => format!(
                "Their combined degree is {degree}, not below k = {k}. But Briggs's test passes: \
                 {}, fewer than k",
                self.briggs(kept, merged)
            ),
            MergeTest::George => {
                let is_forward = self.george_fails(kept, merged).is_none();
                let (whole, part) = if is_forward { (kept, merged) } else { (merged, kept) };
                let significant = self.neighbours(part).filter(|&other| self.is_significant(other));
                let (significant, briggs) =
                    (Vec::from_iter(significant), self.briggs_fails(kept, merged));
                let or_fixed = if self.is_precolored(whole) { " or is precoloured" } else { "" };
                let [whole, part] = [whole, part].map(|node| self.name(node));
                match self.name_all(significant.iter().copied()) {
                    _ if significant.is_empty() => format!(
                        "{briggs} But George's test passes: `{part}` has no significant neighbour"
                    ),
                    all => format!(
                        "{briggs} But George's test passes: each significant neighbour of `{part}` \
                         ({all}) already interferes with `{whole}`{or_fixed}"
                    ),
                }
            }
        };
        format!(
            "A move joins {}. {reason}. They become one node, and the move goes.",
            self.name_all([kept, merged])
        )
    }

    fn refuse(&self, [kept, merged]: [u32; 2], is_final: bool) -> String {
        let obstacle = |whole, part| {
            let other = self.george_fails(whole, part)?;
            let [other, part, whole] = [other, part, whole].map(|node| self.name(node));
            Some(format!("`{other}` is a significant neighbour of `{part}`, and not of `{whole}`"))
        };
        let reverse = obstacle(merged, kept).filter(|_| !self.is_precolored(kept));
        let george = match (obstacle(kept, merged), reverse) {
            (Some(one), Some(other)) => format!(" both ways: {one}; {other}"),
            (Some(one), None) => format!(": {one}"),
            (None, _) => format!(
                ": the merge would leave `{}` fewer registers to choose from",
                self.name(kept)
            ),
        };
        let end = if is_final {
            "The move has been tried too often, and stays."
        } else {
            "The move waits for a degree to fall."
        };
        let (both, briggs) = (self.name_all([kept, merged]), self.briggs_fails(kept, merged));
        format!("A move joins {both}. {briggs} George's test fails{george}. {end}")
    }

    fn briggs_fails(&self, kept: u32, merged: u32) -> String {
        match self.shared_k(kept, merged) {
            _ if self.is_precolored(kept) => "Briggs's test is not for precoloured nodes.".into(),
            k if self.stay_significant(kept, merged).len() < k => {
                "Briggs's test is skipped for so large a node.".into()
            }
            k => format!(
                "Briggs's test fails: {}, not fewer than k = {k}.",
                self.briggs(kept, merged)
            ),
        }
    }

    fn briggs(&self, a: u32, b: u32) -> String {
        match self.stay_significant(a, b) {
            none if none.is_empty() => "the merged node would have 0 significant neighbours".into(),
            some => format!(
                "the merged node would have {} ({})",
                count(some.len(), "significant neighbour"),
                self.name_all(some)
            ),
        }
    }

    /// The neighbours that would be significant after a merge, in which those of both lose an edge.
    fn stay_significant(&self, a: u32, b: u32) -> Vec<u32> {
        let mut neighbours = self.joint_neighbours(a, b);
        neighbours.retain(|&other| {
            let lost = usize::from(self.interfere(other, a) && self.interfere(other, b));
            self.is_precolored(other) || self.neighbours(other).count() - lost >= self.k(other)
        });
        neighbours
    }

    /// A neighbour of `part` that keeps it from merging into `whole`.
    fn george_fails(&self, whole: u32, part: u32) -> Option<u32> {
        let differs = |other| self.color(other).zip(self.color(whole)).is_some_and(|(a, b)| a != b);
        let is_harmless =
            |other| !self.is_significant(other) || self.interfere(other, whole) || differs(other);
        self.neighbours(part).find(|&other| !is_harmless(other))
    }

    fn select(&self, node: u32, color: Option<Reg>) -> String {
        let register = |reg: Reg| &self.registers[reg.0 as usize];
        let mut coloured: Vec<u32> =
            self.graph.neighbours[node as usize].iter().map(|&other| self.leader(other)).collect();
        coloured.retain(|&other| self.color(other).is_some());
        coloured.sort_unstable();
        coloured.dedup();
        let taken = coloured
            .iter()
            .filter_map(|&other| Some((self.name(other), register(self.color(other)?))));
        let mut text = match coloured.len() {
            0 => format!("`{}` comes back, and has no neighbour with a colour. ", self.name(node)),
            _ => format!(
                "`{}` comes back beside {}. ",
                self.name(node),
                list(taken.map(|(name, register)| format!("`{name}` (in `{register}`)")))
            ),
        };
        let Some(color) = color else {
            return text + "No colour is left, so it must be spilled.";
        };
        let wanted = self
            .exercise
            .wanted
            .iter()
            .find(|&&(by, _)| self.leader(by) == node)
            .map(|&(_, reg)| reg);
        let mut partners =
            self.members[node as usize].iter().flat_map(|&member| &self.partners[member as usize]);
        let partner = partners.find(|&&other| self.color(other) == Some(color));
        text += &format!("It takes `{}`", register(color));
        text += &match (wanted, partner) {
            (Some(wanted), _) if wanted == color => ", as was asked.".into(),
            (Some(wanted), _) => {
                format!(", since `{}`, which was asked for, is not free.", register(wanted))
            }
            (_, Some(&partner)) => {
                format!(", which saves the move between it and `{}`.", self.names[partner as usize])
            }
            _ => ".".to_owned(),
        };
        if self.was_optimistic[node as usize] {
            text += " Optimism has paid off: Chaitin's allocator would have spilled it.";
        }
        text
    }

    fn merge(&mut self, kept: u32, merged: u32) {
        for other in self.neighbours(merged).collect::<Vec<_>>() {
            if !self.interfere(other, kept) {
                self.graph.neighbours[kept as usize].push(other);
                self.graph.neighbours[other as usize].push(kept);
            }
        }
        let (part, members) =
            (self.graph.nodes[merged as usize], std::mem::take(&mut self.members[merged as usize]));
        let whole = &mut self.graph.nodes[kept as usize];
        (whole.allowed, whole.spill_cost) =
            (whole.allowed & part.allowed, whole.spill_cost + part.spill_cost);
        members.iter().for_each(|&member| self.leaders[member as usize] = kept);
        self.members[kept as usize].extend(members);
        self.is_gone[merged as usize] = true;
    }

    fn name(&self, node: u32) -> String {
        let name = |&member: &u32| self.names[member as usize];
        match &self.members[node as usize][..] {
            [first, rest @ ..] if rest.len() > 2 => format!("{}&{} more", name(first), rest.len()),
            members => members.iter().map(name).collect::<Vec<_>>().join("&"),
        }
    }

    fn name_all(&self, nodes: impl IntoIterator<Item = u32>) -> String {
        let mut nodes: Vec<u32> = nodes.into_iter().collect();
        nodes.sort_unstable();
        names(nodes.into_iter().map(|node| self.name(node)))
    }

    fn leader(&self, node: u32) -> u32 {
        self.leaders[node as usize]
    }

    fn color(&self, node: u32) -> Option<Reg> {
        self.colors[self.leader(node) as usize]
    }

    /// Only until the first node is selected.
    fn is_precolored(&self, node: u32) -> bool {
        self.color(node).is_some()
    }

    fn k(&self, node: u32) -> usize {
        self.graph.nodes[node as usize].allowed.len() as usize
    }

    fn shared_k(&self, a: u32, b: u32) -> usize {
        (self.graph.nodes[a as usize].allowed & self.graph.nodes[b as usize].allowed).len() as usize
    }

    fn neighbours(&self, node: u32) -> impl Iterator<Item = u32> {
        self.graph.neighbours[node as usize]
            .iter()
            .copied()
            .filter(|&other| !self.is_gone[other as usize])
    }

    fn joint_neighbours(&self, a: u32, b: u32) -> Vec<u32> {
        self.neighbours(a)
            .chain(self.neighbours(b).filter(|&other| !self.interfere(other, a)))
            .collect()
    }

    fn interfere(&self, a: u32, b: u32) -> bool {
        let [of_a, of_b] = [a, b].map(|node| &self.graph.neighbours[node as usize]);
        if of_a.len() < of_b.len() { of_a.contains(&b) } else { of_b.contains(&a) }
    }

    fn is_significant(&self, node: u32) -> bool {
        self.is_precolored(node)
            || self.neighbours(node).nth(self.k(node).saturating_sub(1)).is_some()
    }
}
