//! An interference graph with move edges. Nodes are numbered from 0.

use rustc_hash::FxHashSet;

use crate::RegSet;

/// Up to here the edges are a triangular bit matrix, of 1 MiB at most. Beyond, an edge is looked for
/// among the neighbours of the end that has fewer, which the cache is likely to hold.
const MOST_NODES_IN_MATRIX: usize = 4096;
/// A node with more neighbours than this is *crowded*. Edges between such nodes are hashed.
const MOST_NEIGHBOURS_SEARCHED: usize = 96;

#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// The colours that it may take: one for a precoloured node, and none for a node to ignore.
    pub allowed: RegSet,
    pub spill_cost: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub ends: [u32; 2],
    /// The gain if both ends get one colour.
    pub weight: f32,
}

/// A copy of a [`Graph`] to look at.
#[derive(Clone, Debug)]
pub struct Interference {
    pub nodes: Vec<Node>,
    pub neighbours: Vec<Vec<u32>>,
    pub moves: Vec<Move>,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub moves: Vec<Move>,
    neighbours: Vec<Vec<u32>>,
    matrix: Vec<u64>,
    crowded_edges: FxHashSet<(u32, u32)>,
}

impl Graph {
    /// Starts afresh with these nodes, given by their allowed colours, and no edges.
    pub fn reset(&mut self, allowed: impl Iterator<Item = RegSet>) {
        self.neighbours.iter_mut().take(self.nodes.len()).for_each(Vec::clear);
        self.nodes.clear();
        self.nodes.extend(allowed.map(|allowed| Node { allowed, spill_cost: 0.0 }));
        let count = self.nodes.len();
        self.neighbours.resize_with(count.max(self.neighbours.len()), Vec::new);
        self.moves.clear();
        self.crowded_edges.clear();
        self.matrix.clear();
        if count <= MOST_NODES_IN_MATRIX {
            self.matrix.resize(count * count / 128 + 1, 0);
        }
    }

    /// The word and the mask of an edge between two different nodes.
    fn bit(a: u32, b: u32) -> (usize, u64) {
        let (low, high) = (a.min(b) as usize, a.max(b) as usize);
        let bit = high * (high - 1) / 2 + low;
        (bit / 64, 1 << (bit % 64))
    }

    #[inline]
    pub fn interfere(&self, a: u32, b: u32) -> bool {
        if self.matrix.is_empty() {
            let (fewer, other) =
                std::cmp::min_by_key((a, b), (b, a), |&(end, _)| self.neighbours(end).len());
            return match self.is_crowded(fewer) {
                true => self.crowded_edges.contains(&(a.min(b), a.max(b))),
                false => self.neighbours(fewer).contains(&other),
            };
        }
        let (word, mask) = Graph::bit(a, b);
        self.matrix[word] & mask != 0
    }

    /// Joins two different nodes, and tells whether the edge is new.
    #[inline]
    pub fn add_edge(&mut self, a: u32, b: u32) -> bool {
        let is_new = if self.matrix.is_empty() {
            !self.interfere(a, b)
        } else {
            let (word, mask) = Graph::bit(a, b);
            let before = self.matrix[word];
            self.matrix[word] |= mask;
            before & mask == 0
        };
        if is_new {
            self.neighbours[a as usize].push(b);
            self.neighbours[b as usize].push(a);
            if self.matrix.is_empty() {
                [a, b].into_iter().for_each(|end| self.hash_if_crowded(end));
            }
        }
        is_new
    }

    fn is_crowded(&self, node: u32) -> bool {
        self.neighbours(node).len() > MOST_NEIGHBOURS_SEARCHED
    }

    /// Takes care of a node's latest edge, or of all if that has just made it crowded.
    fn hash_if_crowded(&mut self, node: u32) {
        let count = self.neighbours(node).len();
        let first = if count == MOST_NEIGHBOURS_SEARCHED + 1 { 0 } else { count - 1 };
        for index in (first..count).take_while(|_| count > MOST_NEIGHBOURS_SEARCHED) {
            let other = self.neighbours(node)[index];
            if self.is_crowded(other) {
                self.crowded_edges.insert((node.min(other), node.max(other)));
            }
        }
    }

    pub fn interference(&self) -> Interference {
        let neighbours = self.neighbours[..self.nodes.len()].to_vec();
        Interference { nodes: self.nodes.clone(), neighbours, moves: self.moves.clone() }
    }

    pub fn add_move(&mut self, a: u32, b: u32, weight: f32) {
        self.moves.push(Move { ends: [a, b], weight });
    }

    #[inline]
    pub fn neighbours(&self, node: u32) -> &[u32] {
        &self.neighbours[node as usize]
    }
}
