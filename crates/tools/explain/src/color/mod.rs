//! `explain color`: a bare graph goes to the colouring, and code to the whole allocator.

mod choices;
mod figures;

use cranelift_entity::EntityRef;
use lectern_explore::story::coloring::{self, Action, ColorDeck, Mark, Node, Story};
use lectern_explore::story::{count, names};
use lectern_explore::{NOWHERE, Rows, SourceMap};
use lectern_machine::{Coloring, Graph, RegSet, VReg};
use lectern_source::Sources;

use crate::code::{self, Program, Role, Statement};
use crate::declarations::{Declaration, Declarations};
use crate::graph::{self, Drawing};
use crate::paper::{self, Operation, Sheet};
use crate::{Lesson, Mistake, lexer, text};

/// The allocator stops colouring where more values than this are live at once.
const MOST_VARIABLES: usize = 64;
const MOST_NODES: usize = 1000;
/// Each may add three ranges to a chart that has a column for every range.
const MOST_INSTRUCTIONS: usize = 256;

#[derive(Default)]
pub struct ColorOptions {
    pub k: Option<u8>,
    pub two_address: bool,
    /// The nodes to push optimistically, in order.
    pub spill: Vec<String>,
    /// Nodes, each with the register that it is to take.
    pub color: Vec<(String, String)>,
}

pub(crate) fn work(sources: &Sources, options: &ColorOptions) -> Result<Lesson, Mistake> {
    let (file, map) = (&sources.files()[0], SourceMap::new(sources, None));
    let (declared, lines) = Declarations::split(lexer::statements(file, graph::FORMS)?)?;
    let registers = choices::register_names(declared.registers.as_ref(), options.k)?;
    let look_alikes = |nodes: &_| match declared.registers {
        Some(_) => Ok(String::new()),
        None => choices::look_alikes(nodes, &registers),
    };
    let has_liveness = declared.live_in.is_some() || declared.live_out.is_some();
    let (remark, (mut deck, is_solved)) = if !has_liveness && graph::is_graph(&lines) {
        if options.two_address {
            return Err(Mistake::Usage("`--two-address` needs code, and this is a graph".into()));
        }
        let drawing = graph::parse(&lines)?;
        (look_alikes(&drawing.nodes)?, (of_graph(&drawing, &registers, options, &map)?, true))
    } else {
        let mut program = code::parse(file, &lines)?;
        if let Some(live_out) = &declared.live_out {
            program.keep_alive(file, live_out)?;
        }
        let live_in = declared.live_in.as_ref();
        (look_alikes(&program.variables)?, of_code(program, live_in, &registers, options, &map)?)
    };
    if let Some(build) = deck.steps.iter_mut().find(|step| step.mark.1 == Action::Build) {
        build.text += &remark;
    }
    let mut page = text::page(&file.name, &map, "color", "Registers", "color", &deck);
    page.subtitle = format!("k = {}", registers.len());
    let text = text::steps(&deck, |Mark(round, action, _)| match action {
        Action::Ranges => figures::chart(&deck.figure.rounds[*round]),
        Action::Build => figures::edges(&deck.figure.rounds[*round]),
        Action::Result => figures::result(&deck.figure.rounds[*round].code),
        _ => String::new(),
    });
    Ok(Lesson { text, page, is_solved })
}

fn of_graph(
    drawing: &Drawing,
    registers: &[String],
    options: &ColorOptions,
    map: &SourceMap,
) -> Result<ColorDeck, Mistake> {
    let mut exercise = choices::exercise(&drawing.nodes, registers, options, MOST_NODES)?;
    choices::precolor(drawing, registers, &mut exercise)?;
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

fn of_code(
    mut program: Program,
    live_in: Option<&Declaration>,
    registers: &[String],
    options: &ColorOptions,
    map: &SourceMap,
) -> Result<(ColorDeck, bool), Mistake> {
    if let Some(extra) = program.statements.get(MOST_INSTRUCTIONS) {
        let message =
            format!("code may have {MOST_INSTRUCTIONS} instructions, and this is one more");
        return Err(Mistake::at(extra.span, message, "`lectern explore` takes whole programs"));
    }
    if options.two_address {
        spare_right_operands(&mut program);
    }
    let exercise = choices::exercise(&program.variables, registers, options, MOST_VARIABLES)?;
    let (sheet, k) = (Sheet::new(&program, map, registers), registers.len() as u8);
    let operation = |statement: &Statement| Operation {
        latency: 1,
        duration: 1,
        is_two_address: options.two_address && is_binary(statement),
    };
    let inputs: Vec<VReg> = sheet.machine(&[], true, operation).live_on_entry();
    live_in.map_or(Ok(()), |live_in| check_inputs(&program, &inputs, live_in))?;
    let mut machine = sheet.machine(&inputs, true, operation);
    let fits = machine.color(&paper::registers(k), exercise.clone());
    let mut deck = coloring::of_code(&machine.trace.take(), &sheet, k, &exercise);
    if !fits {
        deck.steps.pop_if(|step| step.mark.1 == Action::Result);
        let text = format!(
            "What found no colour only carries a spilled value to or from one instruction, so \
             spilling it cannot help. This code needs more than {}.",
            count(k.into(), "register")
        );
        deck.say("Stuck", text, NOWHERE, Mark(deck.figure.rounds.len() - 1, Action::Look, vec![]));
    }
    Ok((deck, fits))
}

fn check_inputs(program: &Program, inputs: &[VReg], live_in: &Declaration) -> Result<(), Mistake> {
    let mut inputs = inputs.iter().filter_map(|vreg| program.variables.get_index(vreg.index()));
    match inputs.find(|(name, _)| live_in.names.iter().all(|word| word.text != **name)) {
        Some((name, &span)) => {
            let message = format!("`{name}` may be read before it is written");
            Err(Mistake::at(span, message, "add it to the `live-in` line"))
        }
        None => Ok(()),
    }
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
