//! Graph colouring by iterated coalescing (George and Appel), with Briggs's optimism.
//!
//! A node is *significant* if it has at least as many neighbours as allowed colours. Any other can
//! be taken out and coloured last, whatever its neighbours get.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::graph::Graph;
use crate::{Reg, RegSet};

/// Briggs's test looks at both ends' neighbours, so it is skipped for the largest nodes.
const MOST_NEIGHBOURS_FOR_BRIGGS: usize = 200;
/// A move that has been refused this often is given up, which bounds the work.
const MOST_ATTEMPTS: u8 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MergeTest {
    /// The merged node would have too few significant neighbours to be in trouble.
    Briggs,
    /// Each significant neighbour of one end is already a neighbour of the other.
    George,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColorEvent {
    Simplify(u32),
    Coalesce {
        kept: u32,
        merged: u32,
        test: MergeTest,
    },
    /// Neither test lets the ends of a move merge. Unless that is final, it waits for a degree to
    /// fall.
    Refuse {
        ends: [u32; 2],
        is_final: bool,
    },
    /// The ends of a move interfere, or have no colour in common.
    Constrained([u32; 2]),
    /// The node's moves are given up, so that it can be simplified.
    Freeze(u32),
    /// Only significant nodes were left; this one goes next, and may still find a colour.
    Optimistic(u32),
    /// With no colour, the node must be spilled.
    Select(u32, Option<Reg>),
}

/// What an exercise on paper may lay down. The compiler lays down nothing.
#[derive(Clone, Debug, Default)]
pub struct Exercise {
    /// These are significant for ever, and never leave the graph.
    pub precolored: Vec<(u32, Reg)>,
    /// The optimistic pushes to make, in this order, before costs decide.
    pub spill_first: Vec<u32>,
    /// The colours to choose where they are free.
    pub wanted: Vec<(u32, Reg)>,
    /// A move is tried any number of times, a copy does not interfere with its source, and all
    /// uses cost the same.
    pub is_by_the_book: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Significant,
    /// Insignificant, but waiting on a move.
    MoveRelated,
    Simplifiable,
    /// On the stack, merged, or never part of the graph.
    Gone,
}

#[derive(Clone, Copy)]
struct Node {
    status: Status,
    degree: u32,
    colors: u32,
    open_moves: u32,
    /// Itself, or the node that it was merged into.
    leader: u32,
    color: Option<Reg>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum MoveStatus {
    Pending,
    Blocked,
    Closed,
}

#[derive(Default)]
pub struct Coloring {
    pub exercise: Exercise,
    nodes: Nodes,
    moves: Vec<(MoveStatus, u8)>,
    /// By node: its moves that wait for a degree to fall.
    blocked: Vec<Vec<u32>>,
    // The work lists may hold entries whose status has since changed.
    simplifiable: Vec<u32>,
    pending_moves: Vec<u32>,
    move_related: Vec<u32>,
    /// Cheapest first, by the bits of the cost for each neighbour.
    significant: BinaryHeap<Reverse<(u32, u32)>>,
    stack: Vec<u32>,
}

impl Coloring {
    /// Takes the graph apart, merging what it safely can on the way.
    pub fn simplify(&mut self, graph: &mut Graph, mut report: impl FnMut(ColorEvent)) {
        self.start(graph);
        loop {
            if let Some(node) = self.simplifiable.pop() {
                report(ColorEvent::Simplify(node));
                self.take_out(graph, node);
            } else if let Some(index) = self.pending_moves.pop() {
                self.coalesce(graph, index, &mut report);
            } else if let Some(node) = self.move_related.pop() {
                if self.nodes[node].status == Status::MoveRelated {
                    report(ColorEvent::Freeze(node));
                    self.freeze(graph, node);
                }
            } else if let Some(node) = self.spill_candidate(graph) {
                report(ColorEvent::Optimistic(node));
                self.freeze(graph, node);
                self.take_out(graph, node);
            } else {
                break;
            }
        }
        (0..self.nodes.0.len() as u32).for_each(|node| self.nodes[node].leader = self.find(node));
    }

    fn spill_candidate(&mut self, graph: &Graph) -> Option<u32> {
        let may_go = |node: Node| node.status == Status::Significant && node.color.is_none();
        for index in 0..self.exercise.spill_first.len() {
            let node = self.find(self.exercise.spill_first[index]);
            if may_go(self.nodes[node]) {
                return Some(node);
            }
        }
        loop {
            let Reverse((cost, node)) = self.significant.pop()?;
            if !may_go(self.nodes[node]) {
                continue;
            }
            // Costs only rise as neighbours go, so an entry that is up to date is the least.
            if self.cost(graph, node) <= cost {
                return Some(node);
            }
            self.significant.push(Reverse((self.cost(graph, node), node)));
        }
    }

    /// Puts the nodes back in reverse. `choose` picks one of the colours that are left, if any are.
    pub fn select(
        &mut self,
        graph: &Graph,
        mut choose: impl FnMut(&Coloring, u32, RegSet) -> Reg,
        mut report: impl FnMut(ColorEvent),
    ) {
        while let Some(node) = self.stack.pop() {
            let taken = graph.neighbours(node).iter().filter_map(|&other| self.color(other));
            let free = taken.fold(graph.nodes[node as usize].allowed, |free, color| free - color);
            let mut wanted = self.exercise.wanted.iter();
            let wanted = wanted.find(|&&(by, reg)| self.leader(by) == node && free.contains(reg));
            let own_choice = || (!free.is_empty()).then(|| choose(self, node, free));
            self.nodes[node].color = wanted.map(|&(_, reg)| reg).or_else(own_choice);
            report(ColorEvent::Select(node, self.nodes[node].color));
        }
    }

    /// The node that stands for all that were merged with this one.
    #[inline]
    pub fn leader(&self, node: u32) -> u32 {
        self.nodes[node].leader
    }

    #[inline]
    pub fn color(&self, node: u32) -> Option<Reg> {
        self.nodes[self.leader(node)].color
    }

    fn start(&mut self, graph: &mut Graph) {
        self.nodes.0.clear();
        self.nodes.0.extend((0..).zip(&graph.nodes).map(|(leader, node)| Node {
            status: if node.allowed.is_empty() { Status::Gone } else { Status::Significant },
            degree: graph.neighbours(leader).len() as u32,
            colors: node.allowed.len(),
            open_moves: 0,
            leader,
            color: None,
        }));
        for &(node, color) in &self.exercise.precolored {
            (self.nodes[node].color, self.nodes[node].degree) = (Some(color), u32::MAX / 2);
            let others = self.exercise.precolored.iter().filter(|&&(_, other)| other != color);
            others.for_each(|&(other, _)| _ = graph.add_edge(node, other));
        }
        self.blocked.resize_with(self.nodes.0.len().max(self.blocked.len()), Vec::new);
        self.blocked[..self.nodes.0.len()].iter_mut().for_each(Vec::clear);
        // The heaviest moves get the first chance.
        graph.moves.sort_by(|a, b| a.weight.total_cmp(&b.weight));
        self.moves.clear();
        self.moves.resize(graph.moves.len(), (MoveStatus::Pending, 0));
        self.pending_moves.extend(0..graph.moves.len() as u32);
        graph.moves.iter().flat_map(|m| m.ends).for_each(|end| self.nodes[end].open_moves += 1);
        for node in 0..self.nodes.0.len() as u32 {
            self.reclassify(node);
            if self.nodes[node].status == Status::Significant {
                self.significant.push(Reverse((self.cost(graph, node), node)));
            }
        }
    }

    /// Chaitin's measure. The bits of floats that are not negative are in the floats' order.
    fn cost(&self, graph: &Graph, node: u32) -> u32 {
        (graph.nodes[node as usize].spill_cost / self.nodes[node].degree.max(1) as f32).to_bits()
    }

    fn is_significant(&self, node: u32) -> bool {
        self.nodes[node].degree >= self.nodes[node].colors
    }

    /// Moves a node that is no longer significant to the list where it belongs.
    fn reclassify(&mut self, node: u32) {
        let Node { status, open_moves, .. } = self.nodes[node];
        if matches!(status, Status::Gone | Status::Simplifiable) || self.is_significant(node) {
            return;
        }
        if open_moves == 0 {
            self.nodes[node].status = Status::Simplifiable;
            self.simplifiable.push(node);
        } else if status == Status::Significant {
            self.nodes[node].status = Status::MoveRelated;
            self.move_related.push(node);
        }
    }

    fn take_out(&mut self, graph: &Graph, node: u32) {
        self.nodes[node].status = Status::Gone;
        self.stack.push(node);
        for &other in graph.neighbours(node) {
            self.lower_degree(graph, other);
        }
    }

    #[inline]
    fn lower_degree(&mut self, graph: &Graph, node: u32) {
        let data = &mut self.nodes[node];
        data.degree = data.degree.wrapping_sub(1);
        if data.status == Status::Significant && data.degree + 1 == data.colors {
            self.unblock(node);
            for &other in graph.neighbours(node) {
                if self.nodes[other].open_moves > 0 {
                    self.unblock(other);
                }
            }
            self.reclassify(node);
        }
    }

    fn unblock(&mut self, node: u32) {
        for index in self.blocked[node as usize].drain(..) {
            let status = &mut self.moves[index as usize].0;
            if *status == MoveStatus::Blocked {
                *status = MoveStatus::Pending;
                self.pending_moves.push(index);
            }
        }
    }

    fn find(&mut self, mut node: u32) -> u32 {
        while self.nodes[node].leader != node {
            self.nodes[node].leader = self.nodes[self.nodes[node].leader].leader;
            node = self.nodes[node].leader;
        }
        node
    }

    fn coalesce(&mut self, graph: &mut Graph, index: u32, report: &mut impl FnMut(ColorEvent)) {
        let mut ends = graph.moves[index as usize].ends.map(|end| self.find(end));
        ends.sort_by_key(|&end| (self.nodes[end].color.is_some(), graph.neighbours(end).len()));
        let [merged, kept] = ends;
        let allowed = graph.nodes[kept as usize].allowed & graph.nodes[merged as usize].allowed;
        if kept == merged || allowed.is_empty() || graph.interfere(kept, merged) {
            if kept != merged {
                report(ColorEvent::Constrained([kept, merged]));
            }
            return self.close(graph, index);
        }
        if let Some(test) = self.merge_test(graph, kept, merged, allowed) {
            report(ColorEvent::Coalesce { kept, merged, test });
            self.merge(graph, kept, merged, allowed);
            return self.close(graph, index);
        }
        let (status, attempts) = &mut self.moves[index as usize];
        (*status, *attempts) =
            (MoveStatus::Blocked, *attempts + u8::from(!self.exercise.is_by_the_book));
        let is_final = *attempts == MOST_ATTEMPTS;
        report(ColorEvent::Refuse { ends: [kept, merged], is_final });
        if is_final {
            return self.close(graph, index);
        }
        ends.iter().for_each(|&end| self.blocked[end as usize].push(index));
    }

    /// A reason why merging cannot make the graph harder to colour.
    fn merge_test(&self, graph: &Graph, a: u32, b: u32, allowed: RegSet) -> Option<MergeTest> {
        let significant = |node| {
            let neighbours = graph.neighbours(node).iter().copied();
            neighbours.filter(|&other| self.nodes[other].status == Status::Significant)
        };
        let briggs = || {
            // A neighbour of both loses an edge by the merge.
            let stays = |&other: &u32| {
                self.nodes[other].degree > self.nodes[other].colors || !graph.interfere(other, b)
            };
            let of_b_alone = significant(b).filter(|&other| !graph.interfere(other, a));
            significant(a).filter(stays).chain(of_b_alone).nth(allowed.len() as usize - 1).is_none()
        };
        let george = |whole: u32, part: u32| {
            graph.nodes[whole as usize].allowed == allowed
                && significant(part).all(|other| graph.interfere(other, whole))
        };
        // A precoloured node stands for a register, whose neighbours are not all in the graph.
        let is_small = graph.neighbours(a).len() <= MOST_NEIGHBOURS_FOR_BRIGGS
            && self.nodes[a].color.is_none();
        if is_small && briggs() {
            return Some(MergeTest::Briggs);
        }
        (george(a, b) || is_small && george(b, a)).then_some(MergeTest::George)
    }

    fn merge(&mut self, graph: &mut Graph, kept: u32, merged: u32, allowed: RegSet) {
        (self.nodes[merged].status, self.nodes[merged].leader) = (Status::Gone, kept);
        self.nodes[kept].open_moves += std::mem::take(&mut self.nodes[merged].open_moves);
        self.nodes[kept].colors = allowed.len();
        self.unblock(merged);
        graph.nodes[kept as usize].allowed = allowed;
        graph.nodes[kept as usize].spill_cost += graph.nodes[merged as usize].spill_cost;
        for index in 0..graph.neighbours(merged).len() {
            let other = graph.neighbours(merged)[index];
            if self.nodes[other].status == Status::Gone {
                continue;
            }
            if graph.add_edge(kept, other) {
                self.nodes[kept].degree += 1;
            } else {
                self.lower_degree(graph, other);
            }
        }
        if self.is_significant(kept) {
            self.nodes[kept].status = Status::Significant;
            self.significant.push(Reverse((self.cost(graph, kept), kept)));
        }
    }

    fn close(&mut self, graph: &Graph, index: u32) {
        self.moves[index as usize].0 = MoveStatus::Closed;
        for end in graph.moves[index as usize].ends {
            let end = self.find(end);
            self.nodes[end].open_moves -= 1;
            self.reclassify(end);
        }
    }

    /// No move is pending at this point, so all of the node's open moves are blocked ones.
    fn freeze(&mut self, graph: &Graph, node: u32) {
        while let Some(index) = self.blocked[node as usize].pop() {
            if self.moves[index as usize].0 == MoveStatus::Blocked {
                self.close(graph, index);
            }
        }
    }
}

/// The nodes, by the numbers that the graph gives them.
#[derive(Default)]
struct Nodes(Vec<Node>);

impl std::ops::Index<u32> for Nodes {
    type Output = Node;

    fn index(&self, node: u32) -> &Node {
        &self.0[node as usize]
    }
}

impl std::ops::IndexMut<u32> for Nodes {
    fn index_mut(&mut self, node: u32) -> &mut Node {
        &mut self.0[node as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Colours a graph and gives the events, having checked that no edge has one colour twice.
    fn color(k: u32, nodes: u32, edges: &[(u32, u32)], moves: &[(u32, u32)]) -> Vec<ColorEvent> {
        let (mut graph, mut coloring, mut events) = (Graph::default(), Coloring::default(), vec![]);
        graph.reset((0..nodes).map(|_| RegSet((1 << k) - 1)));
        edges.iter().for_each(|&(a, b)| _ = graph.add_edge(a, b));
        moves.iter().for_each(|&(a, b)| graph.add_move(a, b, 1.0));
        coloring.simplify(&mut graph, |event| events.push(event));
        coloring.select(
            &graph,
            |_, _, free| free.iter().next().unwrap(),
            |event| events.push(event),
        );
        for &(a, b) in edges {
            assert!(coloring.color(a).is_none() || coloring.color(a) != coloring.color(b));
        }
        let selected = events
            .iter()
            .filter(|e| matches!(e, ColorEvent::Select(..) | ColorEvent::Coalesce { .. }));
        assert_eq!(selected.count(), nodes as usize);
        events
    }

    fn spills(events: &[ColorEvent]) -> usize {
        events.iter().filter(|event| matches!(event, ColorEvent::Select(_, None))).count()
    }

    #[test]
    fn optimism_colours_a_square_with_two() {
        let events = color(2, 4, &[(0, 1), (1, 2), (2, 3), (3, 0)], &[]);
        assert!(matches!(events[0], ColorEvent::Optimistic(_)));
        assert_eq!(spills(&events), 0);
    }

    #[test]
    fn a_triangle_spills_with_two() {
        assert_eq!(spills(&color(2, 3, &[(0, 1), (1, 2), (2, 0)], &[])), 1);
    }

    #[test]
    fn george_merges_what_briggs_refuses() {
        let events = color(2, 5, &[(0, 1), (1, 2), (2, 3), (3, 0), (4, 1)], &[(0, 4)]);
        assert_eq!(events[0], ColorEvent::Coalesce { kept: 0, merged: 4, test: MergeTest::George });
    }

    #[test]
    fn a_move_that_would_close_a_triangle_is_frozen() {
        let events = color(2, 4, &[(0, 1), (1, 2), (2, 3)], &[(0, 3)]);
        assert!(matches!(events[..2], [ColorEvent::Refuse { .. }, ColorEvent::Freeze(_)]));
        assert_eq!(spills(&events), 0);
    }

    #[test]
    fn random_graphs_get_proper_colourings() {
        let mut state = 1u64;
        let mut pairs = |count: u32| -> Vec<(u32, u32)> {
            let mut next = || {
                state = state * 48271 % 2147483647;
                (state % 20) as u32
            };
            (0..count).map(|_| (next(), next())).filter(|(a, b)| a != b).collect()
        };
        for round in 0..2000 {
            color(2 + round % 4, 20, &pairs(round % 70), &pairs(round % 23));
        }
    }
}
