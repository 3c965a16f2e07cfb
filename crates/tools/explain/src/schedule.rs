//! `explain schedule`: one block of three-address code goes to the list scheduler.

use std::ops::Range;

use lectern_explore::story::scheduling::{self, Dependence, Mark, Region, ScheduleDeck};
use lectern_explore::story::{count, list, names};
use lectern_explore::{NOWHERE, SourceMap};
use lectern_machine::Block;
use lectern_source::Sources;

use crate::code::{self, Role, Statement};
use crate::paper::{self, Operation, Sheet};
use crate::{Lesson, Mistake, lexer, text};

const MOST_INSTRUCTIONS: usize = 64;
/// The operations that take more than one cycle unless the options say otherwise.
const LATENCIES: [(&str, u8); 4] = [("load", 2), ("mul", 3), ("div", 6), ("rem", 6)];

type Statements = Range<usize>;

pub struct ScheduleOptions {
    /// By operation: the cycles from its start until its result can be used.
    pub latency: Vec<(String, u8)>,
    /// By operation: the cycles for which it keeps its unit busy.
    pub time: Vec<(String, u8)>,
    pub units: u8,
}

impl ScheduleOptions {
    fn operation(&self, statement: &Statement) -> Operation {
        let given = |table: &[(String, u8)]| {
            table.iter().rfind(|(name, _)| is_called(statement, name)).map(|row| row.1)
        };
        let usual =
            LATENCIES.iter().find(|(name, _)| is_called(statement, name)).map_or(1, |row| row.1);
        let duration = given(&self.time).unwrap_or(1);
        Operation {
            latency: given(&self.latency).unwrap_or(usual).max(duration),
            duration,
            is_two_address: false,
        }
    }
}

fn is_called(statement: &Statement, name: &str) -> bool {
    let family = [(Role::Load, "load"), (Role::Store, "store")].contains(&(statement.role, name));
    family || statement.operation.eq_ignore_ascii_case(name)
}

pub(crate) fn work(sources: &Sources, options: &ScheduleOptions) -> Result<Lesson, Mistake> {
    let (file, map) = (&sources.files()[0], SourceMap::new(sources, None));
    let program = code::parse(file, &lexer::statements(file, code::FORMS)?)?;
    let sheet = Sheet::new(&program, &map, &[]);
    let (block, range, whole_loop) = choose_block(&sheet)?;
    let statements = &program.statements[range.clone()];
    if let Some(extra) = statements.get(MOST_INSTRUCTIONS) {
        let message =
            format!("a block may have {MOST_INSTRUCTIONS} instructions, and this is one more");
        return Err(Mistake::at(extra.span, message, "schedule it in parts"));
    }
    let mut operations: Vec<&Statement> = statements.iter().collect();
    operations.sort_by_key(|statement| &statement.operation);
    operations.dedup_by_key(|statement| &statement.operation);
    let is_unused = |(name, _): &&(String, u8)| {
        !program.statements.iter().any(|statement| is_called(statement, name))
    };
    let unused: Vec<&String> = options
        .latency
        .iter()
        .chain(&options.time)
        .filter(is_unused)
        .map(|(name, _)| name)
        .collect();
    // With no registers to spare, the scheduler keeps to the source's order.
    let run = |registers: u8, introduce: &dyn Fn(&mut ScheduleDeck, Mark)| {
        let mut machine = sheet.machine(&[], false, |statement| options.operation(statement));
        machine.schedule_block(block, &paper::registers(registers), options.units.into());
        scheduling::of_code(&machine.trace.take(), &sheet, introduce)
    };
    let mut deck = run(u8::MAX, &|deck, mark| {
        deck.say("The processor", processor(&operations, &unused, options), NOWHERE, mark.clone());
        if let Some(whole_loop) = &whole_loop {
            tell_loop(deck, mark, &sheet, range.clone(), whole_loop.clone());
        }
    });
    let unscheduled = count(run(0, &|_, _| {}).figure[0].cycles() as usize, "cycle");
    deck.steps.last_mut().expect("there is a result").text +=
        &format!(" In the source's order it would take {unscheduled}.");
    let (region, last) = (&deck.figure[0], &deck.steps[deck.steps.len() - 1].mark);
    let text = text::steps(&deck, |mark| match mark {
        _ if std::ptr::eq(mark, last) => timeline(region),
        Mark { has_priorities: true, issued: 0, .. } => graph(region),
        _ => String::new(),
    });
    Ok(Lesson {
        text,
        page: text::page(&file.name, &map, "schedule", "Schedule", "schedule", &deck),
        is_solved: true,
    })
}

/// The only block, or the body of the first innermost loop, with that loop's statements.
fn choose_block(sheet: &Sheet) -> Result<(Block, Statements, Option<Statements>), Mistake> {
    let statements = &sheet.program.statements;
    let whole_loop = (0..statements.len())
        .find_map(|from| Some(sheet.target(from).filter(|&to| to <= from)?..from + 1));
    let scope = whole_loop.clone().unwrap_or(0..statements.len());
    let mut blocks: Vec<_> =
        sheet.blocks().filter(|(_, range)| scope.contains(&range.start)).collect();
    // A `while` loop starts with a block that only tests whether to leave.
    if whole_loop.is_some()
        && blocks.len() == 2
        && sheet.target(blocks[0].1.end - 1).is_some_and(|to| !scope.contains(&to))
    {
        blocks.remove(0);
    }
    match &blocks[..] {
        [(block, range)] => Ok((*block, range.clone(), whole_loop)),
        _ => Err(Mistake::at(
            statements[blocks[1].1.start].span,
            "a second block starts here, and scheduling works within one",
            "give straight-line code, or a loop with no branch but its test",
        )),
    }
}

fn processor(operations: &[&Statement], unused: &[&String], options: &ScheduleOptions) -> String {
    let describe = |cycles: fn(Operation) -> u8| {
        let slow = operations
            .iter()
            .map(|statement| (&statement.operation, cycles(options.operation(statement))));
        let slow: Vec<String> = slow
            .filter(|&(_, cycles)| cycles > 1)
            .map(|(name, cycles)| format!("{cycles} for `{name}`"))
            .collect();
        if slow.is_empty() {
            "1 for all".to_owned()
        } else {
            format!("{}, and otherwise 1", slow.join(", "))
        }
    };
    let mut text = format!(
        "It has {}. The latency, from an instruction's start until its result can be used, is {}. \
         The execution time, in which its unit can start nothing else, is {}.",
        count(options.units.into(), "unit"),
        describe(|operation| operation.latency),
        describe(|operation| operation.duration),
    );
    if !unused.is_empty() {
        let known = names(operations.iter().map(|statement| &statement.operation));
        text += &format!(
            " The options name {}, which this code does not have: it has {known}.",
            names(unused)
        );
    }
    text
}

fn tell_loop(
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
        text += " Between those bounds it may fill a cycle that would be a stall.";
        let focus = [node].into_iter().chain(old).chain(new).collect();
        deck.say(
            format!("The counter {counter}"),
            text,
            sheet.map.span(statement.span),
            Mark { focus, ..mark.clone() },
        );
    }
}

fn graph(region: &Region) -> String {
    let header =
        ["", "instruction", "latency", "time", "priority", "follows"].map(String::from).to_vec();
    let rows = (1..).zip(&region.nodes).map(|(number, node)| {
        let follows = node.follows.iter().map(|&(other, kind)| match kind {
            Dependence::Data => format!("({})", other + 1),
            Dependence::Anti => format!("({}) anti", other + 1),
            Dependence::Output => format!("({}) output", other + 1),
            Dependence::Order => format!("({}) order", other + 1),
        });
        let [latency, time, priority] =
            [node.latency, node.duration, node.priority].map(|cycles| cycles.to_string());
        vec![
            format!("({number})"),
            node.text.clone(),
            latency,
            time,
            priority,
            follows.collect::<Vec<_>>().join(", "),
        ]
    });
    text::table([header].into_iter().chain(rows).collect())
}

fn timeline(region: &Region) -> String {
    let (mut rows, mut free) =
        (vec![["cycle", "ready: priority", "starts"].map(String::from).to_vec()], 0);
    for issue in &region.issues {
        if issue.cycle > free {
            let cycles = if issue.cycle == free + 1 {
                free.to_string()
            } else {
                format!("{free}-{}", issue.cycle - 1)
            };
            rows.push(vec![cycles, String::new(), "stall".into()]);
        }
        let ready = issue.ready.iter().filter(|&&(_, arrival)| arrival <= issue.cycle);
        let ready: Vec<String> = ready
            .map(|&(node, _)| format!("({}): {}", node + 1, region.nodes[node].priority))
            .collect();
        let node = &region.nodes[issue.node];
        rows.push(vec![
            issue.cycle.to_string(),
            ready.join(", "),
            format!("({}) {}", issue.node + 1, node.text),
        ]);
        free = free.max(issue.cycle + node.duration);
    }
    text::table(rows)
}
