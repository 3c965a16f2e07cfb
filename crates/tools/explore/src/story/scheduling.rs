//! List scheduling: the graph of dependences, the priorities, and the ready list at each choice.

use cranelift_entity::EntityRef;
use lectern_machine::{Event, Line, Order, Snapshot, Task};
use serde::Serialize;

use super::{Notation, count, list, ranges};
use crate::{At, Deck, NOWHERE};

pub type ScheduleDeck = Deck<Vec<Region>, Mark>;

#[derive(Serialize)]
pub struct Region {
    /// In the source's order; they are numbered from 1 for the reader.
    pub nodes: Vec<Node>,
    pub issues: Vec<Issue>,
}

#[derive(Serialize)]
pub struct Node {
    pub text: String,
    at: At,
    pub latency: u32,
    pub duration: u32,
    pub priority: u32,
    /// The earlier nodes that it must follow, and why.
    pub follows: Vec<(usize, Dependence)>,
    emitted: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Dependence {
    /// It reads the other's result.
    Data,
    /// It overwrites what the other reads.
    Anti,
    /// Both write one variable.
    Output,
    /// Memory, checks and jumps keep their order.
    Order,
}

#[derive(Serialize)]
pub struct Issue {
    pub node: usize,
    pub cycle: u32,
    /// The nodes that wait for no other, each with the cycle in which its operands arrive.
    pub ready: Vec<(usize, u32)>,
}

#[derive(Clone, Serialize)]
pub struct Mark {
    pub region: usize,
    pub has_priorities: bool,
    /// How many of the region's issues have happened.
    pub issued: usize,
    pub focus: Vec<usize>,
}

impl Region {
    /// When the last result arrives.
    pub fn cycles(&self) -> u32 {
        let end = |issue: &Issue| issue.cycle + self.nodes[issue.node].latency;
        self.issues.iter().map(end).max().unwrap_or(0)
    }

    fn name(&self, node: usize) -> String {
        format!("({}) `{}`", node + 1, self.nodes[node].text)
    }
}

/// `introduce` may add steps after a region's graph is built, and before its priorities.
pub fn of_code(
    events: &[Event],
    notation: &dyn Notation,
    introduce: impl Fn(&mut ScheduleDeck, Mark),
) -> ScheduleDeck {
    let mut deck = Deck::new(vec![]);
    let Some(code) = selected(events) else { return deck };
    let names = ranges::names(code, notation);
    let regions = events.iter().enumerate().filter_map(|(index, event)| match event {
        Event::Region { start, tasks } => {
            Some((*start, tasks, &events[index + 1..][..tasks.len()]))
        }
        _ => None,
    });
    let mut regions: Vec<_> = regions.collect();
    regions.sort_by_key(|&(start, ..)| start);
    for (start, tasks, choices) in regions {
        let lines = &code.lines[start..];
        let mut ancestors = vec![];
        let nodes = tasks.iter().enumerate().map(|(index, task)| Node {
            text: notation.text(&lines[index], &|vreg| names[vreg.index()].clone()),
            at: notation.at(&lines[index]),
            latency: task.latency,
            duration: task.duration,
            priority: task.priority,
            follows: dependences(task, lines, &mut ancestors),
            emitted: notation.emitted(&lines[index]),
        });
        let mut mark =
            Mark { region: deck.figure.len(), has_priorities: false, issued: 0, focus: vec![] };
        deck.figure.push(Region { nodes: nodes.collect(), issues: vec![] });
        tell_graph(&mut deck, mark.clone());
        introduce(&mut deck, mark.clone());
        mark.has_priorities = true;
        tell_priorities(&mut deck, mark.clone());
        for choice in choices {
            let Event::Scheduled { cycle, task, ready, is_short_of_registers } = choice else {
                continue;
            };
            let issue = Issue { node: *task, cycle: *cycle, ready: ready.clone() };
            let region = &mut deck.figure[mark.region];
            let (text, at) =
                (reason(region, &issue, *is_short_of_registers), region.nodes[*task].at);
            region.issues.push(issue);
            mark.issued += 1;
            let title = format!("Cycle {cycle}: ({})", task + 1);
            deck.say(title, text, at, Mark { focus: vec![*task], ..mark.clone() });
        }
        let region = &deck.figure[mark.region];
        let order: Vec<String> =
            region.issues.iter().map(|issue| (issue.node + 1).to_string()).collect();
        let cycles = count(region.cycles() as usize, "cycle");
        let text =
            format!("The order is {}. The last result arrives after {cycles}.", order.join(", "));
        deck.say("Result", text, NOWHERE, mark);
    }
    deck
}

fn selected(events: &[Event]) -> Option<&Snapshot> {
    events
        .iter()
        .find_map(|event| if let Event::Selected(code, _) = event { Some(code) } else { None })
}

/// A task's edges, without those for order alone that other edges imply. `ancestors` has all that
/// each earlier task follows, and gains this one's.
fn dependences(task: &Task, lines: &[Line], ancestors: &mut Vec<u64>) -> Vec<(usize, Dependence)> {
    let (line, has) = (&lines[ancestors.len()], |set: u64, member: usize| set >> member & 1 != 0);
    let earlier = (0..ancestors.len()).filter(|&other| has(task.follows, other));
    let implied = earlier.clone().fold(0, |set, other| set | ancestors[other]);
    let edges =
        earlier.filter(|&other| has(task.inputs, other) || !has(implied, other)).map(|other| {
            let is_ordered = line.order != Order::Free && lines[other].order != Order::Free;
            let kind = match lines[other].result {
                _ if has(task.inputs, other) => Dependence::Data,
                _ if lines[other].uses().any(|used| Some(used) == line.result) => Dependence::Anti,
                Some(result) if Some(result) == line.result => Dependence::Output,
                _ if is_ordered || line.order == Order::Fixed => Dependence::Order,
                // A two-address instruction overwrites its first operand.
                _ => Dependence::Anti,
            };
            (other, kind)
        });
    let edges = edges.collect();
    ancestors.push(task.follows | implied);
    edges
}

fn tell_graph(deck: &mut ScheduleDeck, mark: Mark) {
    let nodes = &deck.figure[mark.region].nodes;
    let mut text =
        "Each instruction is a node. A data edge leads from a result to its reader, which \
        must wait out the latency."
            .to_owned();
    let kinds = [
        (Dependence::Anti, " An anti edge keeps a write after the reads of the old value."),
        (Dependence::Output, " An output edge keeps two writes to one place in order."),
        (Dependence::Order, " An order edge keeps memory accesses, checks and jumps in place."),
    ];
    let has = |kind| nodes.iter().flat_map(|node| &node.follows).any(|edge| edge.1 == kind);
    text.extend(kinds.into_iter().filter(|&(kind, _)| has(kind)).map(|(_, meaning)| meaning));
    if kinds.iter().any(|&(kind, _)| has(kind)) {
        text += " Only a data edge has a latency.";
    }
    let at = nodes[0].at;
    deck.say("Dependences", text, at, mark);
}

fn tell_priorities(deck: &mut ScheduleDeck, mark: Mark) {
    let nodes = &deck.figure[mark.region].nodes;
    let longest = nodes.iter().map(|node| node.priority).max().unwrap_or(0);
    let successor = |&from: &usize| {
        let gives_priority = |to: &usize| {
            let wait = |kind| if kind == Dependence::Data { nodes[from].latency } else { 0 };
            let mut edges = nodes[*to].follows.iter();
            edges.any(|&(other, kind)| {
                other == from && nodes[*to].priority + wait(kind) == nodes[from].priority
            })
        };
        (from + 1..nodes.len()).find(gives_priority)
    };
    let first = nodes.iter().position(|node| node.priority == longest);
    let path: Vec<usize> = std::iter::successors(first, successor).collect();
    let numbers: Vec<String> = path.iter().map(|node| format!("({})", node + 1)).collect();
    let text = format!(
        "From the last node up, a priority is the longest chain of latencies from that node to the \
         end. The critical path is {}, so no order can take fewer than {}.",
        numbers.join(" → "),
        count(longest as usize, "cycle")
    );
    deck.say("Priorities", text, NOWHERE, Mark { focus: path, ..mark });
}

fn reason(region: &Region, issue: &Issue, is_short_of_registers: bool) -> String {
    let (name, priority) = (region.name(issue.node), region.nodes[issue.node].priority);
    let others = issue.ready.iter().filter(|&&(node, _)| node != issue.node);
    let (rivals, waiting): (Vec<_>, Vec<_>) =
        others.partition(|&&(_, arrival)| arrival <= issue.cycle);
    let mut text = String::new();
    if let Some(last) = region.issues.last() {
        let free = last.cycle + region.nodes[last.node].duration;
        if free > last.cycle + 1 && free <= issue.cycle {
            text += &format!("({}) kept its unit busy until cycle {free}. ", last.node + 1);
        }
        let ends = region.issues.iter().map(|each| each.cycle + region.nodes[each.node].duration);
        if let Some(free) = ends.max().filter(|&free| issue.cycle > free) {
            text += &format!(
                "The processor stalls for {}. ",
                count((issue.cycle - free) as usize, "cycle")
            );
        }
    }
    let rival = |&&(node, _): &&(usize, u32)| {
        format!("({}) with {}", node + 1, region.nodes[node].priority)
    };
    let is_tied = rivals.iter().any(|&&(node, _)| region.nodes[node].priority == priority);
    text += &match list(rivals.iter().map(rival)) {
        _ if is_short_of_registers => {
            format!("Registers are running short, so the source's order decides: {name} starts.")
        }
        _ if rivals.is_empty() => format!("Only {name} is ready, so it starts."),
        rivals if is_tied => format!(
            "{name} starts: it is the earliest of those with the highest priority, {priority}, \
             against {rivals}."
        ),
        rivals => {
            format!("{name} starts: it has the highest priority, {priority}, against {rivals}.")
        }
    };
    if !waiting.is_empty() {
        let waits =
            waiting.iter().map(|(node, arrival)| format!("({}) until cycle {arrival}", node + 1));
        text += &format!(" Waiting for operands: {}.", list(waits));
    }
    text
}
