//! Register allocation, a round at a time: build, simplify, coalesce, freeze, select, spill.

use cranelift_entity::EntityRef;
use lectern_machine::{ColorEvent, Event, Exercise, Interference, Line, Reg, Snapshot, VReg};
use serde::Serialize;

use super::ranges::{self, Ranges};
use super::replay::Replay;
use super::{Notation, list, names};
use crate::{At, Deck, NOWHERE, Rows};

pub type ColorDeck = Deck<Figure, Mark>;

#[derive(Default, Serialize)]
pub struct Figure {
    /// By number.
    pub registers: Vec<String>,
    pub rounds: Vec<Round>,
}

#[derive(Serialize)]
pub struct Round {
    /// In the last round, what each instruction became stands beside it.
    pub code: Rows,
    pub nodes: Vec<Node>,
    pub moves: Vec<[u32; 2]>,
}

#[derive(Serialize)]
pub struct Node {
    pub name: String,
    pub(super) at: At,
    /// The first and last point of each stretch in which it is live; a row has two points.
    pub runs: Vec<[usize; 2]>,
    pub(super) lane: usize,
    /// Those of its neighbours that come before it. None if it is not in the graph.
    pub neighbours: Option<Vec<u32>>,
    precolor: Option<u8>,
}

impl Node {
    pub fn new(name: String, at: At) -> Node {
        Node { name, at, runs: vec![], lane: 0, neighbours: None, precolor: None }
    }
}

/// The round, what happens, and to which nodes. `Select` has a node and its register.
#[derive(Serialize)]
pub struct Mark(pub usize, pub Action, pub Vec<u32>);

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Ranges,
    Look,
    Build,
    Push,
    Optimistic,
    Merge,
    Close,
    Freeze,
    Select,
    Spill,
    Result,
}

pub struct Story<'a> {
    pub deck: ColorDeck,
    exercise: &'a Exercise,
}

impl<'a> Story<'a> {
    pub fn new(registers: Vec<String>, exercise: &'a Exercise) -> Story<'a> {
        Story { deck: Deck::new(Figure { registers, rounds: vec![] }), exercise }
    }

    /// A step of the round under way.
    fn say(&mut self, title: &str, text: String, action: Action, nodes: Vec<u32>) {
        let round = self.deck.figure.rounds.len() - 1;
        let node = nodes.first().map(|&node| &self.deck.figure.rounds[round].nodes[node as usize]);
        self.deck.say(
            title,
            text,
            node.map_or(NOWHERE, |node| node.at),
            Mark(round, action, nodes),
        );
    }

    pub fn start_round(&mut self, code: Rows, mut nodes: Vec<Node>, graph: &Interference) {
        for (index, node) in nodes.iter_mut().enumerate() {
            let earlier =
                graph.neighbours[index].iter().copied().filter(|&other| (other as usize) < index);
            node.neighbours = (!graph.nodes[index].allowed.is_empty()).then(|| earlier.collect());
        }
        self.exercise
            .precolored
            .iter()
            .for_each(|&(node, reg)| nodes[node as usize].precolor = Some(reg.0));
        let moves = graph.moves.iter().map(|each| each.ends).collect();
        self.deck.figure.rounds.push(Round { code, nodes, moves });
    }

    /// Tells the round from the graph on, and gives each node's colour.
    pub fn color(
        &mut self,
        graph: &Interference,
        rule: &str,
        events: impl Iterator<Item = ColorEvent>,
    ) -> Vec<Option<Reg>> {
        let Figure { registers, rounds } = &self.deck.figure;
        let names = rounds[rounds.len() - 1].nodes.iter().map(|node| node.name.as_str());
        let mut replay = Replay::new(graph, names.collect(), registers, self.exercise);
        let built = format!("{rule}{}", replay.summary());
        let steps: Vec<_> = events.map(|event| replay.tell(event)).collect();
        let colors = replay.colors();
        self.say("Build", built, Action::Build, vec![]);
        steps
            .into_iter()
            .for_each(|(title, text, action, nodes)| self.say(&title, text, action, nodes));
        colors
    }

    /// The last step, which lists each register's nodes.
    pub fn conclude(&mut self, colors: &[Option<Reg>], in_memory: &[String]) {
        let Figure { registers, rounds } = &self.deck.figure;
        let nodes = rounds[rounds.len() - 1].nodes.iter().zip(colors);
        let holdings: Vec<String> = (0..)
            .zip(registers)
            .filter_map(|(number, register)| {
                let held = nodes.clone().filter(|&(_, &color)| color == Some(Reg(number)));
                let held: Vec<_> =
                    held.map(|(node, _)| &node.name).filter(|&name| name != register).collect();
                (!held.is_empty()).then(|| format!("`{register}` holds {}", names(held)))
            })
            .collect();
        let mut text = match holdings.len() {
            0 => "No value needs a register of its own.".to_owned(),
            1..=6 => format!("{}.", holdings.join("; ")),
            used => format!("Every node has a colour, and {used} registers are in use."),
        };
        text += &match in_memory {
            [] => " Nothing is spilled.".into(),
            _ => format!(" Spilled: {}.", names(in_memory)),
        };
        self.say("Result", text, Action::Result, vec![]);
    }
}

/// Tells what the allocator did to some code. With no assembly, the last round's code is given
/// again with registers in place of names.
pub fn of_code(
    events: &[Event],
    notation: &dyn Notation,
    registers: u8,
    exercise: &Exercise,
) -> ColorDeck {
    let registers = (0..registers).map(|number| notation.register(Reg(number)));
    let mut story = Story::new(registers.collect(), exercise);
    let (mut in_memory, mut spilled, mut last) = (vec![], vec![], None);
    for (index, event) in events.iter().enumerate() {
        match event {
            Event::Built(code, graph) => {
                let Ranges { code: listing, rows, nodes } = ranges::ranges(code, notation);
                story.start_round(listing, nodes, graph);
                tell_ranges(&mut story, &spilled, notation);
                in_memory.extend(spilled.drain(..).map(|(vreg, _)| notation.name(vreg)));
                if exercise.is_by_the_book && last.is_none() {
                    tell_collisions(&mut story, code, &rows);
                }
                let events = events[index + 1..].iter().map_while(|event| match event {
                    Event::Color(event) => Some(*event),
                    _ => None,
                });
                let rule = match exercise.is_by_the_book {
                    true => {
                        "A result interferes with all that is live after it, \
                        but a copy not with its source. "
                    }
                    false => "A result interferes with all that is live after it. ",
                };
                last = Some((code, rows, story.color(graph, rule, events)));
            }
            &Event::Spilled { vreg, rematerialized } => spilled.push((vreg, rematerialized)),
            _ => {}
        }
    }
    if let Some((code, rows, colors)) = last.filter(|_| spilled.is_empty()) {
        let round = story.deck.figure.rounds.last_mut().expect("there was a round");
        let place = |vreg: VReg| match colors[vreg.index()] {
            Some(reg) => notation.register(reg),
            None => round.nodes[vreg.index()].name.clone(),
        };
        let is_idle = |line: &Line| {
            line.name == Line::MOVE && line.result.map(place) == line.uses().next().map(place)
        };
        for (line, &row) in code.lines.iter().zip(&rows) {
            let own = || {
                if is_idle(line) {
                    "(no move is needed)".into()
                } else {
                    notation.text(line, &place)
                }
            };
            round.code.set_aside(row, notation.emitted(line).unwrap_or_else(own));
        }
        story.conclude(&colors, &in_memory);
    }
    story.deck
}

fn tell_ranges(story: &mut Story, spilled: &[(VReg, bool)], notation: &dyn Notation) {
    let rounds = &story.deck.figure.rounds;
    let (is_first, pressure) = (rounds.len() == 1, most_live(&rounds[rounds.len() - 1]));
    let of_kind = |is_constant: bool| {
        let vregs = spilled.iter().filter(|spill| spill.1 == is_constant);
        Vec::from_iter(vregs.map(|&(vreg, _)| notation.name(vreg)))
    };
    let (stored, remade) = (of_kind(false), of_kind(true));
    let mut text = match is_first {
        true if spilled.is_empty() => {
            "A value is live from where it is written to its last use, on any path. "
        }
        true => "So many values are live at once that some are spilled before any colouring. ",
        false => "The code is rewritten, and colouring starts again. ",
    }
    .to_owned();
    if !stored.is_empty() {
        text += &format!(
            "Now in a slot of the frame: {}. Where an instruction needs a register, a new and \
             very short range carries the value there or back. ",
            names(stored)
        );
    }
    if !remade.is_empty() {
        text += &format!(
            "A constant needs no slot, and is made again at each use: {}. ",
            names(remade)
        );
    }
    text += &format!("The most that are live at once is {pressure}.");
    story.say(if is_first { "Live ranges" } else { "Restart" }, text, Action::Ranges, vec![]);
}

fn most_live(round: &Round) -> usize {
    let mut changes = vec![0isize; 2 * round.code.text.len() + 1];
    for &[first, last] in round.nodes.iter().flat_map(|node| &node.runs) {
        changes[first] += 1;
        changes[last + 1] -= 1;
    }
    let live = changes.iter().scan(0, |live, change| {
        *live += change;
        Some(*live as usize)
    });
    live.max().unwrap_or(0)
}

/// The edges that only two-address code has.
fn tell_collisions(story: &mut Story, code: &Snapshot, rows: &[usize]) {
    for (line, &row) in code.lines.iter().zip(rows) {
        let (Some(result), &[second]) = (line.result, &line.outliving[..]) else { continue };
        let Round { code, nodes, .. } = &story.deck.figure.rounds[0];
        if nodes[second.index()].runs.iter().any(|run| run[1] == 2 * row + 1) {
            let [to, other] = [result, second].map(|vreg| &nodes[vreg.index()].name);
            let text = format!(
                "`{}` first copies its left operand into `{to}`, and only then reads `{other}`. So \
                 although {} end and start on the same line, they interfere: in one register, the \
                 copy would destroy `{other}`.",
                code.text[row].trim(),
                list([other, to].map(|name| format!("`{name}`"))),
            );
            story.say("Two addresses", text, Action::Look, vec![result.as_u32(), second.as_u32()]);
        }
    }
}
