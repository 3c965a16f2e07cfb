//! Code over virtual registers, with each one's live range beside it.

use cranelift_entity::{EntityRef, SecondaryMap};
use lectern_machine::{Line, Snapshot, VReg};

use super::Notation;
use super::coloring::Node;
use crate::{NOWHERE, Rows};

/// With more nodes than this, ranges that never meet share a lane.
const MOST_OWN_LANES: usize = 10;

pub(super) struct Ranges {
    pub code: Rows,
    /// For each line of the snapshot, its row.
    pub rows: Vec<usize>,
    /// One for each virtual register.
    pub nodes: Vec<Node>,
}

/// A spilled value is named after its slot, and its carriers are numbered after it.
pub(super) fn names(code: &Snapshot, notation: &dyn Notation) -> Vec<String> {
    let name = |(vreg, data): (VReg, &lectern_machine::VRegData)| match data.is_carrier {
        true => format!("t{}", vreg.index()),
        false => notation.name(vreg),
    };
    let mut names: Vec<String> = code.vregs.iter().map(name).collect();
    let mut carriers: SecondaryMap<VReg, u32> = SecondaryMap::new();
    for line in code.lines.iter().filter(|line| line.name == Line::MOVE) {
        let Some((to, from)) = line.result.zip(line.uses().next()) else { continue };
        for (carrier, spilled) in [(to, from), (from, to)] {
            if code.vregs[carrier].is_carrier && code.vregs[spilled].spilled_to.is_some() {
                carriers[spilled] += 1;
                names[carrier.index()] =
                    format!("{}.{}", names[spilled.index()], carriers[spilled]);
            }
        }
    }
    for (vreg, _) in code.vregs.iter().filter(|(_, data)| data.spilled_to.is_some()) {
        names[vreg.index()] = format!("slot({})", names[vreg.index()]);
    }
    names
}

pub(super) fn ranges(code: &Snapshot, notation: &dyn Notation) -> Ranges {
    let mut nodes: Vec<Node> =
        names(code, notation).into_iter().map(|name| Node::new(name, NOWHERE)).collect();
    let (mut listing, mut rows) = (Rows::default(), vec![]);
    for (block, (data, live_out)) in &code.blocks {
        let top = listing.text.len();
        notation.label(block).into_iter().for_each(|label| listing.push(label + ":", NOWHERE));
        for line in &code.lines[data.insts.clone()] {
            rows.push(listing.text.len());
            let (mut text, at) =
                (notation.text(line, &|vreg| nodes[vreg.index()].name.clone()), notation.at(line));
            if rows.len() == data.insts.end {
                text += &notation.targets(&data.targets);
            }
            listing.push(format!("  {text}"), at);
            for vreg in line.result.into_iter().chain(line.uses()) {
                let node = &mut nodes[vreg.index()];
                node.at = if node.at == NOWHERE { at } else { node.at };
            }
        }
        if listing.text.len() > top {
            let lines = code.lines[data.insts.clone()].iter().zip(&rows[data.insts.clone()]);
            walk_back(lines, top..listing.text.len(), live_out, &mut nodes);
        }
    }
    for (node, data) in nodes.iter_mut().zip(code.vregs.values()) {
        node.runs.retain(|_| data.spilled_to.is_none());
        node.runs.sort_unstable();
        node.runs.dedup_by(|next, last| {
            let joins = next[0] <= last[1] + 1;
            last[1] = if joins { last[1].max(next[1]) } else { last[1] };
            joins
        });
    }
    assign_lanes(&mut nodes);
    Ranges { code: listing, rows, nodes }
}

/// Extends the block's live-out set backward. Row `r` reads at point `2r`, and writes at `2r + 1`.
fn walk_back<'a>(
    lines: impl DoubleEndedIterator<Item = (&'a Line, &'a usize)>,
    rows: std::ops::Range<usize>,
    live_out: &[VReg],
    nodes: &mut [Node],
) {
    let mut live_until: rustc_hash::FxHashMap<VReg, usize> =
        live_out.iter().map(|&vreg| (vreg, 2 * rows.end - 1)).collect();
    for (line, &row) in lines.rev() {
        if let Some(result) = line.result {
            let end = live_until.remove(&result).unwrap_or(2 * row + 1);
            nodes[result.index()].runs.push([2 * row + 1, end]);
        }
        line.outliving.iter().for_each(|&used| _ = live_until.entry(used).or_insert(2 * row + 1));
        line.uses().for_each(|used| _ = live_until.entry(used).or_insert(2 * row));
    }
    for (vreg, end) in live_until {
        nodes[vreg.index()].runs.push([2 * rows.start, end]);
    }
}

fn assign_lanes(nodes: &mut [Node]) {
    let mut live: Vec<&mut Node> = nodes.iter_mut().filter(|node| !node.runs.is_empty()).collect();
    live.sort_by_key(|node| node.runs[0]);
    let (shares, mut lane_ends) = (live.len() > MOST_OWN_LANES, Vec::new());
    for node in live {
        let free = lane_ends.iter().position(|&end| shares && end + 1 < node.runs[0][0]);
        node.lane = free.unwrap_or(lane_ends.len());
        lane_ends.resize(lane_ends.len().max(node.lane + 1), 0);
        lane_ends[node.lane] = node.runs[node.runs.len() - 1][1];
    }
}
