//! Instruction selection: trees, the tiles on them, and the rules that each tile beat.

use indexmap::IndexSet;
use lectern_ir::Value;
use lectern_machine::{Candidate, Cover};
use lectern_source::with_stack;
use rustc_hash::FxBuildHasher;
use serde::{Serialize, Serializer};

use super::{count, list, names};
use crate::{At, Deck, NOWHERE};

pub type TileDeck = Deck<Figure, Mark>;

/// A tile that was chosen, with those under it.
pub struct Tiling<'a> {
    pub candidates: &'a [Candidate],
    pub chosen: usize,
    pub code: String,
    /// Each with the leaf that it computes, in the order of the leaves.
    pub below: Vec<(Value, Tiling<'a>)>,
    /// By candidate, the leaves that count for its size. Empty if only operations do.
    pub own_leaves: Vec<usize>,
}

/// How a value is drawn.
pub struct Label {
    pub text: String,
    pub at: At,
    /// For a leaf that no tile computes: whether it is part of the instruction, as a constant is.
    pub is_covered: bool,
}

#[derive(Default, Serialize)]
pub struct Figure {
    /// Name, pattern and cost.
    #[serde(serialize_with = "in_order")]
    pub rules: IndexSet<(&'static str, String, u8), FxBuildHasher>,
    pub trees: Vec<Tree>,
}

fn in_order<S: Serializer>(
    rules: &IndexSet<(&str, String, u8), FxBuildHasher>,
    out: S,
) -> Result<S::Ok, S::Error> {
    out.collect_seq(rules)
}

#[derive(Default, Serialize)]
pub struct Tree {
    /// In preorder.
    pub nodes: Vec<Node>,
    /// From the top down, as they are chosen.
    pub tiles: Vec<Tile>,
    /// The tiles from the bottom up, as their code is emitted.
    pub order: Vec<usize>,
}

/// A text, a place in the source, the parent, and the tile that covers it.
#[derive(Serialize)]
pub struct Node(pub String, pub At, pub Option<usize>, pub Option<usize>);

#[derive(Serialize)]
pub struct Tile {
    pub rule: usize,
    pub code: String,
    /// Each rule that was tried, with the operations that it would cover if it matches.
    tried: Vec<(usize, Option<usize>)>,
    #[serde(skip)]
    own_leaves: Vec<usize>,
    #[serde(skip)]
    root: usize,
    #[serde(skip)]
    is_swapped: bool,
}

#[derive(Serialize)]
pub struct Mark {
    pub tree: usize,
    /// How many of its tiles are there, and the one that has just been placed.
    pub placed: usize,
    pub tile: Option<usize>,
}

impl Figure {
    /// `label` is told whether the value is a leaf of its tile.
    pub fn add(&mut self, tiling: &Tiling, label: &dyn Fn(Value, bool) -> Label) -> usize {
        let mut builder = Builder { figure: self, tree: Tree::default(), label };
        builder.tile(tiling, None);
        let tree = builder.tree;
        self.trees.push(tree);
        self.trees.len() - 1
    }

    /// A tree of one node that no tile covers.
    pub fn add_bare(&mut self, text: String, at: At) -> usize {
        self.trees.push(Tree { nodes: vec![Node(text, at, None, None)], ..Tree::default() });
        self.trees.len() - 1
    }

    pub fn cost(&self, tree: usize) -> usize {
        self.trees[tree].tiles.iter().map(|tile| usize::from(self.rules[tile.rule].2)).sum()
    }
}

struct Builder<'a> {
    figure: &'a mut Figure,
    tree: Tree,
    label: &'a dyn Fn(Value, bool) -> Label,
}

impl Builder<'_> {
    fn tile(&mut self, tiling: &Tiling, parent: Option<usize>) {
        let tried = tiling.candidates.iter().map(|Candidate { name, pattern, cost, cover }| {
            (
                self.figure.rules.insert_full((name, pattern.clone(), *cost)).0,
                cover.as_ref().map(size),
            )
        });
        let tried: Vec<_> = tried.collect();
        let (index, root, code) =
            (self.tree.tiles.len(), self.tree.nodes.len(), tiling.code.clone());
        self.tree.tiles.push(Tile {
            rule: tried[tiling.chosen].0,
            code,
            tried,
            own_leaves: tiling.own_leaves.clone(),
            root,
            is_swapped: false,
        });
        let cover =
            tiling.candidates[tiling.chosen].cover.as_ref().expect("the chosen tile matches");
        with_stack(|| self.cover(cover, tiling, index, parent));
        self.tree.order.push(index);
    }

    fn cover(&mut self, cover: &Cover, tiling: &Tiling, tile: usize, parent: Option<usize>) {
        match cover {
            Cover::Leaf(leaf) => match tiling.below.iter().find(|(value, _)| value == leaf) {
                Some((_, below)) => self.tile(below, parent),
                None => {
                    let Label { text, at, is_covered } = (self.label)(*leaf, true);
                    self.tree.nodes.push(Node(text, at, parent, is_covered.then_some(tile)));
                }
            },
            Cover::Operation { value, parts, is_swapped } => {
                let (Label { text, at, .. }, node) =
                    ((self.label)(*value, false), self.tree.nodes.len());
                self.tree.nodes.push(Node(text, at, parent, Some(tile)));
                self.tree.tiles[tile].is_swapped |= is_swapped;
                for index in 0..parts.len() {
                    let part = &parts[if *is_swapped { parts.len() - 1 - index } else { index }];
                    self.cover(part, tiling, tile, Some(node));
                }
            }
        }
    }
}

/// How many operations a match covers.
fn size(cover: &Cover) -> usize {
    match cover {
        Cover::Leaf(_) => 0,
        Cover::Operation { parts, .. } => 1 + parts.iter().map(size).sum::<usize>(),
    }
}

/// The leaves of a match, in the order of its pattern.
pub fn leaves(cover: &Cover) -> Vec<Value> {
    match cover {
        Cover::Leaf(value) => vec![*value],
        Cover::Operation { parts, .. } => parts.iter().flat_map(leaves).collect(),
    }
}

/// A step for each tile of a tree that maximal munch covered. `prefix` starts the titles.
pub fn tell_munch(deck: &mut TileDeck, tree: usize, prefix: &str) {
    for index in 0..deck.figure.trees[tree].tiles.len() {
        let Figure { rules, trees } = &deck.figure;
        let tile = &trees[tree].tiles[index];
        let (Node(label, at, ..), name) = (&trees[tree].nodes[tile.root], rules[tile.rule].0);
        let text = format!("At `{label}`, {}", reason(tile, &deck.figure));
        let title = format!("{prefix}{name}");
        let title = if prefix.is_empty() { format!("{title} at {label}") } else { title };
        deck.say(title, text, *at, Mark { tree, placed: index + 1, tile: Some(index) });
    }
}

/// Why a tile's rule was taken, and not the others that were tried.
fn reason(tile: &Tile, Figure { rules, .. }: &Figure) -> String {
    let rule = |place: usize| &rules[tile.tried[place].0];
    let name = |place: usize| {
        let (name, pattern, _) = rule(place);
        let is_shared = (0..tile.tried.len()).any(|other| other != place && rule(other).0 == *name);
        if is_shared { pattern.as_str() } else { name }
    };
    let parts = |place: usize| {
        [tile.tried[place].1.unwrap_or(0), tile.own_leaves.get(place).copied().unwrap_or(0)]
    };
    let extent = |place: usize| match parts(place) {
        [0, 0] => "nothing".to_owned(),
        [0, _] => "the leaf".to_owned(),
        [operations, 0] => count(operations, "operation"),
        [operations, 1] => format!("{} and 1 leaf", count(operations, "operation")),
        [operations, leaves] => format!("{} and {leaves} leaves", count(operations, "operation")),
    };
    let size = |place: usize| parts(place).iter().sum::<usize>();
    let chosen = tile
        .tried
        .iter()
        .position(|&(rule, size)| rule == tile.rule && size.is_some())
        .unwrap_or(0);
    let swapped = if tile.is_swapped { " with its operands swapped" } else { "" };
    let mut text = format!("`{}` matches{swapped} and covers {}.", name(chosen), extent(chosen));
    let rivals = (chosen + 1..tile.tried.len()).filter(|&place| tile.tried[place].1.is_some());
    let rivals = Vec::from_iter(rivals.map(|place| {
        let why = match rule(place).2 {
            _ if size(place) < size(chosen) => format!("covers {}", extent(place)),
            cost if cost > rule(chosen).2 => format!("costs {cost}, against {}", rule(chosen).2),
            _ => "comes later".into(),
        };
        format!("`{}` (which {why})", name(place))
    }));
    if !rivals.is_empty() {
        text += &format!(" It wins over {}.", list(rivals));
    }
    if chosen > 0 {
        text += &format!(" Tried first, with no match: {}.", names((0..chosen).map(name)));
    }
    text
}

/// A step that shows a whole tree with all its tiles.
pub fn tell_whole(deck: &mut TileDeck, tree: usize, title: &str, text: String) {
    let placed = deck.figure.trees[tree].tiles.len();
    deck.say(title, text, NOWHERE, Mark { tree, placed, tile: None });
}
