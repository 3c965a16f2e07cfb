//! `explain color`: a bare graph goes to the colouring, and code to the whole allocator.

use indexmap::IndexMap;
use lectern_explore::story::coloring::{self, Action, ColorDeck, Mark, Node, Round, Story};
use lectern_explore::story::names;
use lectern_explore::{Rows, SourceMap};
use lectern_machine::{Coloring, Exercise, Graph, Reg, RegSet, VReg};
use lectern_source::{Sources, Span};

use crate::code::{self, Program, Role, Statement};
use crate::graph::{self, Drawing};
use crate::lexer::{self, Word, span_of};
use crate::paper::{self, Operation, Sheet};
use crate::{Lesson, Mistake, text};

/// The allocator stops colouring where more values than this are live at once.
const MOST_VARIABLES: usize = 64;
const MOST_NODES: usize = 1000;
const MOST_REGISTERS: usize = 32;
const DEFAULT_K: usize = 3;

#[derive(Default)]
pub struct ColorOptions {
    pub k: Option<u8>,
    pub two_address: bool,
    /// The nodes to push optimistically, in order.
    pub spill: Vec<String>,
    /// Nodes, each with the register that it is to take.
    pub color: Vec<(String, String)>,
}

type Nodes = IndexMap<String, Span>;

pub(crate) fn work(sources: &Sources, options: &ColorOptions) -> Result<Lesson, Mistake> {
    let (file, map) = (&sources.files()[0], SourceMap::new(sources, None));
    let lines = lexer::statements(file, graph::FORMS)?;
    let is_declaration =
        |line: &Vec<Word>| line[0].is("registers") && line.get(1).is_some_and(Word::is_operand);
    let (declarations, lines): (Vec<_>, Vec<_>) = lines.into_iter().partition(is_declaration);
    let registers = register_names(&declarations, options.k)?;
    let (deck, is_solved) = if graph::is_graph(&lines) {
        if options.two_address {
            return Err(Mistake::Usage("`--two-address` needs code, and this is a graph".into()));
        }
        (of_graph(&graph::parse(&lines)?, &registers, options, &map)?, true)
    } else {
        of_code(code::parse(file, &lines)?, &registers, options, &map)?
    };
    let mut page = text::page(&file.name, &map, "color", "Registers", "color", &deck);
    page.subtitle = format!("k = {}", registers.len());
    let text = text::steps(&deck, |Mark(round, action, _)| match action {
        Action::Ranges => chart(&deck.figure.rounds[*round]),
        Action::Build => edges(&deck.figure.rounds[*round]),
        Action::Result => result(&deck.figure.rounds[*round].code),
        _ => String::new(),
    });
    Ok(Lesson { text, page, is_solved })
}

fn register_names(declarations: &[Vec<Word>], k: Option<u8>) -> Result<Vec<String>, Mistake> {
    const FORM: &str = "name the registers on one line, as in `registers eax ebx ecx`";
    let mut names: Vec<String> = vec![];
    for word in declarations.iter().flat_map(|line| &line[1..]).filter(|word| !word.is(",")) {
        if !word.is_operand() || names.contains(&word.text) || names.len() == MOST_REGISTERS {
            let message = format!(
                "expected one of at most {MOST_REGISTERS} different names, found `{}`",
                word.text
            );
            return Err(Mistake::at(word.span, message, FORM));
        }
        names.push(word.text.clone());
    }
    match (declarations.first(), k.map(usize::from)) {
        (None, k) => Ok((1..=k.unwrap_or(DEFAULT_K)).map(|number| format!("R{number}")).collect()),
        (Some(line), Some(k)) if k != names.len() => Err(Mistake::at(
            span_of(line),
            format!("`-k` asks for {k} registers, and this names {}", names.len()),
            FORM,
        )),
        _ => Ok(names),
    }
}

/// The user's choices, and the nodes that bear a register's name as precoloured.
fn exercise(
    nodes: &Nodes,
    registers: &[String],
    options: &ColorOptions,
    most: usize,
) -> Result<Exercise, Mistake> {
    if let Some((_, &span)) = nodes.get_index(most) {
        return Err(Mistake::at(
            span,
            format!("an exercise of this kind may have {most} names"),
            "`lectern explore` takes whole programs",
        ));
    }
    let register = |name: &String| {
        registers.iter().position(|known| known == name).map(|number| Reg(number as u8))
    };
    let node = |name: &String| match nodes.get_index_of(name) {
        Some(index) if register(name).is_none() => Ok(index as u32),
        Some(_) => {
            Err(Mistake::Usage(format!("`{name}` is precoloured, so nothing is chosen for it")))
        }
        None => Err(Mistake::Usage(format!(
            "there is no node `{name}`; there are {}",
            names(nodes.keys())
        ))),
    };
    let wanted = options.color.iter().map(|(name, wanted)| {
        let unknown = || {
            Mistake::Usage(format!(
                "there is no register `{wanted}`; there are {}",
                names(registers)
            ))
        };
        Ok((node(name)?, register(wanted).ok_or_else(unknown)?))
    });
    Ok(Exercise {
        precolored: (0..)
            .zip(nodes.keys())
            .filter_map(|(index, name)| Some((index, register(name)?)))
            .collect(),
        spill_first: options.spill.iter().map(node).collect::<Result<_, _>>()?,
        wanted: wanted.collect::<Result<_, _>>()?,
        is_by_the_book: true,
    })
}

fn of_graph(
    drawing: &Drawing,
    registers: &[String],
    options: &ColorOptions,
    map: &SourceMap,
) -> Result<ColorDeck, Mistake> {
    let mut exercise = exercise(&drawing.nodes, registers, options, MOST_NODES)?;
    precolor(drawing, registers, &mut exercise)?;
    let (mut story, mut graph, mut coloring) =
        (Story::new(registers.to_vec(), &exercise), Graph::default(), Coloring::default());
    coloring.exercise = exercise.clone();
    let (all, name) = (RegSet((1 << registers.len()) - 1), |&node: &u32| {
        drawing.nodes.get_index(node as usize).map(|(name, _)| name.clone())
    });
    let (mut spilled, mut rule): (Vec<u32>, String) = (vec![], String::new());
    loop {
        let nodes = 0..drawing.nodes.len() as u32;
        graph.reset(
            nodes.clone().map(|node| if spilled.contains(&node) { RegSet::EMPTY } else { all }),
        );
        graph.nodes.iter_mut().for_each(|node| node.spill_cost = 1.0);
        drawing.costs.iter().for_each(|&(node, cost)| graph.nodes[node as usize].spill_cost = cost);
        let stays = |ends: &[u32; 2]| !ends.iter().any(|end| spilled.contains(end));
        drawing
            .edges
            .iter()
            .map(|edge| edge.0)
            .filter(stays)
            .for_each(|[a, b]| _ = graph.add_edge(a, b));
        // Of moves that weigh the same, the last is tried first.
        drawing
            .moves
            .iter()
            .rev()
            .copied()
            .filter(stays)
            .for_each(|[a, b]| graph.add_move(a, b, 1.0));
        let (built, mut events) = (graph.interference(), vec![]);
        let drawn =
            drawing.nodes.iter().map(|(name, &span)| Node::new(name.clone(), map.span(span)));
        story.start_round(Rows::default(), drawn.collect(), &built);
        coloring.simplify(&mut graph, |event| events.push(event));
        coloring.select(
            &graph,
            |_, _, free| free.iter().next().expect("some colour is free"),
            |event| events.push(event),
        );
        let colors = story.color(&built, &rule, events.into_iter());
        let lost: Vec<u32> = nodes
            .filter(|&node| colors[node as usize].is_none() && !spilled.contains(&node))
            .collect();
        if lost.is_empty() {
            story.conclude(&colors, &Vec::from_iter(spilled.iter().filter_map(name)));
            return Ok(story.deck);
        }
        rule = format!(
            "Colouring restarts. A bare graph has no code to rewrite, so what was spilled is \
             deleted: {}. ",
            names(lost.iter().filter_map(name))
        );
        spilled.extend(lost);
    }
}

/// Adds the lines of the form `a : R1`, and checks that the colours can stand.
fn precolor(
    drawing: &Drawing,
    registers: &[String],
    exercise: &mut Exercise,
) -> Result<(), Mistake> {
    let help = format!(
        "the registers are {}; a line such as `registers eax ebx` names others",
        names(registers)
    );
    for (node, word) in &drawing.precolors {
        let number = registers.iter().position(|name| *name == word.text);
        let unknown =
            || Mistake::at(word.span, format!("there is no register `{}`", word.text), &help);
        let register = Reg(number.ok_or_else(unknown)? as u8);
        if exercise.precolored.iter().any(|&(other, _)| other == *node) {
            return Err(Mistake::at(
                word.span,
                "this node has a colour already",
                "a node takes one register",
            ));
        }
        exercise.precolored.push((*node, register));
    }
    let color = |node: u32| {
        exercise.precolored.iter().find(|&&(other, _)| other == node).map(|&(_, color)| color)
    };
    match drawing.edges.iter().find(|&&([a, b], _)| color(a).is_some() && color(a) == color(b)) {
        Some(&(_, span)) => Err(Mistake::at(
            span,
            "two nodes that interfere are precoloured alike",
            "give one another register",
        )),
        None => Ok(()),
    }
}

fn of_code(
    mut program: Program,
    registers: &[String],
    options: &ColorOptions,
    map: &SourceMap,
) -> Result<(ColorDeck, bool), Mistake> {
    if options.two_address {
        spare_right_operands(&mut program);
    }
    let exercise = exercise(&program.variables, registers, options, MOST_VARIABLES)?;
    let (sheet, k) = (Sheet::new(&program, map, registers), registers.len() as u8);
    let operation = |statement: &Statement| Operation {
        latency: 1,
        duration: 1,
        is_two_address: options.two_address && is_binary(statement),
    };
    let inputs: Vec<VReg> = sheet.machine(&[], true, operation).live_on_entry();
    let mut machine = sheet.machine(&inputs, true, operation);
    let fits = machine.color(&paper::registers(k), exercise.clone());
    let mut deck = coloring::of_code(&machine.trace.take(), &sheet, k, &exercise);
    if !fits {
        deck.steps.pop_if(|step| step.mark.1 == Action::Result);
        let text = format!(
            "What found no colour only carries a spilled value to or from one instruction, so \
             spilling it cannot help. This code needs more than {}.",
            lectern_explore::story::count(k.into(), "register")
        );
        deck.say(
            "Stuck",
            text,
            lectern_explore::NOWHERE,
            Mark(deck.figure.rounds.len() - 1, Action::Look, vec![]),
        );
    }
    Ok((deck, fits))
}

fn is_binary(statement: &Statement) -> bool {
    statement.role == Role::Compute && statement.operands.len() == 2 && statement.result.is_some()
}

/// With two addresses, `a = b - a` would destroy `a` before reading it, so it goes by way of `a'`.
fn spare_right_operands(program: &mut Program) {
    for index in (0..program.statements.len()).rev() {
        let statement = program.statements[index].clone();
        let Some(result) = statement.result.filter(|_| is_binary(&statement)) else { continue };
        if statement.operands[1] == Some(result) && statement.operands[0] != Some(result) {
            let mut name = program.variables.get_index(result).expect("it is a variable").0.clone();
            while program.variables.contains_key(&name) {
                name.push('\'');
            }
            let spare = Some(program.variable(&name, statement.span));
            program.statements[index].result = spare;
            program.statements.insert(
                index + 1,
                Statement { role: Role::Copy, operands: vec![spare], ..statement },
            );
            program.labels.values_mut().filter(|at| **at > index).for_each(|at| *at += 1);
        }
    }
}

/// The code, with a column for each range.
fn chart(round: &Round) -> String {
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
fn edges(round: &Round) -> String {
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

fn result(code: &Rows) -> String {
    let row = |(index, text): (usize, &String)| {
        vec![text.clone(), code.aside.get(index).cloned().unwrap_or_default()]
    };
    text::table(code.text.iter().enumerate().map(row).collect())
}
