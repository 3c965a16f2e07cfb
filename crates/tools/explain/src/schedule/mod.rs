//! `explain schedule`: one block of three-address code goes to the list scheduler.

mod figures;
mod loops;

use std::ops::Range;

use lectern_explore::story::scheduling::{self, Mark, ScheduleDeck};
use lectern_explore::story::{count, names};
use lectern_explore::{NOWHERE, SourceMap};
use lectern_machine::Block;
use lectern_source::Sources;

use crate::code::{self, Role, Statement};
use crate::declarations::Declarations;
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
    let (_, lines) = Declarations::split(lexer::statements(file, code::FORMS)?)?;
    let program = code::parse(file, &lines)?;
    let sheet = Sheet::new(&program, &map, &[]).with_memory();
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
            loops::tell(deck, mark, &sheet, range.clone(), whole_loop.clone());
        }
    });
    let unscheduled = count(run(0, &|_, _| {}).figure[0].cycles() as usize, "cycle");
    deck.steps.last_mut().expect("there is a result").text +=
        &format!(" In the source's order it would take {unscheduled}.");
    let (region, last) = (&deck.figure[0], &deck.steps[deck.steps.len() - 1].mark);
    let text = text::steps(&deck, |mark| match mark {
        _ if std::ptr::eq(mark, last) => figures::timeline(region),
        Mark { has_priorities: true, issued: 0, .. } => figures::graph(region),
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
    let whole_loop = sheet.loops().next();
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
