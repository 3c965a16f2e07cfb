//! The figures of `explain color`, as text.

use lectern_explore::Rows;
use lectern_explore::story::coloring::{Node, Round};

use crate::text;

/// The code, with a column for each range.
pub(super) fn chart(round: &Round) -> String {
    let mut nodes: Vec<&Node> = round.nodes.iter().filter(|node| !node.runs.is_empty()).collect();
    nodes.sort_by_key(|node| node.runs[0]);
    let header = [String::new()].into_iter().chain(nodes.iter().map(|node| node.name.clone()));
    let rows = round.code.text.iter().enumerate().map(|(row, text)| {
        let cell = |node: &&Node| {
            let is_live =
                |point: usize| node.runs.iter().any(|run| (run[0]..=run[1]).contains(&point));
            [[" ", "┬"], ["┴", "│"]][usize::from(is_live(2 * row))]
                [usize::from(is_live(2 * row + 1))]
            .to_owned()
        };
        [text.clone()].into_iter().chain(nodes.iter().map(cell)).collect()
    });
    text::table([header.collect()].into_iter().chain(rows).collect())
}

/// The graph as lines that could be typed in again.
pub(super) fn edges(round: &Round) -> String {
    let name = |node: usize| round.nodes[node].name.as_str();
    let mut later: Vec<Vec<&str>> = vec![vec![]; round.nodes.len()];
    for (index, node) in round.nodes.iter().enumerate() {
        node.neighbours
            .iter()
            .flatten()
            .for_each(|&earlier| later[earlier as usize].push(name(index)));
    }
    let edges = later.iter().enumerate().filter(|(_, others)| !others.is_empty());
    let edges = edges.map(|(node, others)| format!("{} - {}\n", name(node), others.join(", ")));
    let moves =
        round.moves.iter().map(|&[a, b]| format!("{} = {}\n", name(a as usize), name(b as usize)));
    edges.chain(moves).collect()
}

pub(super) fn result(code: &Rows) -> String {
    let row = |(index, text): (usize, &String)| {
        vec![text.clone(), code.aside.get(index).cloned().unwrap_or_default()]
    };
    text::table(code.text.iter().enumerate().map(row).collect())
}
