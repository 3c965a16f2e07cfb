//! The steps that say how a loop and its counters stand in the graph of one pass.

use std::ops::Range;

use lectern_explore::NOWHERE;
use lectern_explore::story::scheduling::{Mark, ScheduleDeck};
use lectern_explore::story::{list, names};

use crate::code::Statement;
use crate::paper::Sheet;

pub(super) fn tell(
    deck: &mut ScheduleDeck,
    mark: Mark,
    sheet: &Sheet,
    body: Range<usize>,
    whole: Range<usize>,
) {
    let (all, name) = (&sheet.program.statements, |variable: usize| {
        sheet.program.variables.get_index(variable).map(|(name, _)| name)
    });
    let statements = &all[body.clone()];
    let reads = |statement: &Statement, variable| statement.operands.contains(&Some(variable));
    let first_write =
        |variable| statements.iter().position(|statement| statement.result == Some(variable));
    let is_carried = |&variable: &usize| {
        first_write(variable)
            .is_some_and(|at| statements[..=at].iter().any(|earlier| reads(earlier, variable)))
    };
    let carried: Vec<usize> = (0..sheet.program.variables.len()).filter(is_carried).collect();
    let mut text =
        "The graph covers one pass through the loop's body, so it has no cycle, and nothing \
        moves from one pass to another. The jump back follows all the rest."
            .to_owned();
    if whole.start < body.start {
        text += " The test at the top is a block of its own.";
    }
    if !carried.is_empty() {
        text += &format!(
            " What one pass leaves for the next has no edge here: {}.",
            names(carried.iter().filter_map(|&variable| name(variable)))
        );
    }
    deck.say(
        "One pass of the loop",
        text,
        NOWHERE,
        Mark { focus: vec![statements.len() - 1], ..mark.clone() },
    );
    // A counter comes from the last pass, and a constant steps it.
    let is_step = |statement: &Statement| {
        let steps =
            ["add", "sub", "addi", "subi", "inc", "dec"].contains(&statement.operation.as_str());
        steps && statement.operands.iter().flatten().map(|&used| Some(used)).eq([statement.result])
    };
    for (node, statement) in
        statements.iter().enumerate().filter(|(_, statement)| is_step(statement))
    {
        let Some(counter) = statement.result.filter(|result| carried.contains(result)) else {
            continue;
        };
        let readers = |range: Range<usize>| {
            Vec::from_iter(range.filter(|&other| reads(&statements[other], counter)))
        };
        let (old, new) = (readers(0..node), readers(node + 1..statements.len()));
        let numbers = |nodes: &[usize]| list(nodes.iter().map(|node| format!("({})", node + 1)));
        let counter = name(counter).expect("it is a variable");
        let mut text = format!(
            "({}) steps the counter `{counter}`, and is a node like any other. It reads the value \
             from the last pass, which is there from the start.",
            node + 1
        );
        if !old.is_empty() {
            text += &format!(" It must follow {}, where the old value is read.", numbers(&old));
        }
        if !new.is_empty() {
            text += &format!(" It must come before {}, where the new one is.", numbers(&new));
        }
        text += " Wherever its edges allow, it may fill a cycle that would be a stall.";
        let focus = [node].into_iter().chain(old).chain(new).collect();
        deck.say(
            format!("The counter {counter}"),
            text,
            sheet.map.span(statement.span),
            Mark { focus, ..mark.clone() },
        );
    }
}
