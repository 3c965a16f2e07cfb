//! Breakpoints: where they go, and whether one that is reached stops the program.

use super::Debuggee;
use super::watchpoints::Watch;
use crate::plumbing::{Result, counted, suggestion};
use crate::process::Trigger;
use crate::program::{Entry, Hooks, Line, Program};
use crate::stack::Inspector;
use crate::values::Expr;

/// A breakpoint or a watchpoint; they are numbered together.
pub(crate) struct Breakpoint<'p> {
    pub number: u32,
    pub kind: Kind<'p>,
    pub condition: Option<Condition>,
    pub hits: u64,
    /// How often it halted the program for nothing.
    pub false_hits: u64,
}

pub(crate) enum Kind<'p> {
    Code { place: Place, is_by_register: bool, is_temporary: bool },
    Data(Watch<'p>),
}

pub(crate) struct Condition {
    pub text: String,
    pub expr: Expr,
}

/// A line or a function, with the address of each copy of it.
pub(crate) struct Place {
    pub line: Line,
    pub addresses: Vec<u64>,
    /// Why it is not quite where the user said.
    pub remark: Option<String>,
}

impl Place {
    /// `LINE`, `FILE:LINE` or `FUNCTION`. A bare line is in the given file.
    pub(crate) fn find(program: &Program, text: &str, file: usize) -> Result<Place> {
        match Place::line_named(program, text, file)? {
            Some(line) => Place::of_line(program, line),
            None => Place::of_function(program, text),
        }
    }

    /// None if the text has no line's form.
    pub(crate) fn line_named(program: &Program, text: &str, file: usize) -> Result<Option<Line>> {
        let (name, number) = text.rsplit_once(':').map_or((None, text), |(name, number)| (Some(name), number));
        let Ok(number) = number.parse() else { return Ok(None) };
        let find = |name: &str| {
            let file = program.files.iter().position(|own| std::path::Path::new(own).ends_with(name));
            file.ok_or_else(|| error!("the program has no file `{name}`; it has {}", program.files.join(", ")))
        };
        Ok(Some(Line { file: name.map_or(Ok(file), find)?, number }))
    }

    fn of_line(program: &Program, wanted: Line) -> Result<Place> {
        let lines = || program.statements.iter().map(|row| row.line).filter(|line| line.file == wanted.file);
        let Some(line) = lines().filter(|line| line.number >= wanted.number).min_by_key(|line| line.number) else {
            let last = lines().map(|line| line.number).max();
            let hint = last.map_or_else(String::new, |last| format!("; the last line that has any is {last}"));
            return Err(error!("there is no code at or after {}{hint}", program.describe_line(wanted)));
        };
        let addresses = program.statements.iter().filter(|row| row.line == line).map(|row| row.address).collect();
        let remark = format!("Line {} has no code that can run; the next that has is {}.", wanted.number, line.number);
        Ok(Place { line, addresses, remark: (line != wanted).then_some(remark) })
    }

    /// A method may be named without its class.
    fn of_function(program: &Program, name: &str) -> Result<Place> {
        let is_named = |routine: Entry| {
            let method = routine.name().rsplit_once('.').map(|(_, method)| method.split('(').next().unwrap_or(method));
            !routine.is_artificial() && (program.is_same_name(routine.name(), name) || method == Some(name))
        };
        let rows = program.statements.iter().filter(|row| row.is_entry);
        let rows: Vec<_> = rows.filter(|row| program.scope_at(row.address).is_some_and(|it| is_named(it.routine()))).collect();
        match rows.first() {
            Some(first) => Ok(Place { line: first.line, addresses: rows.iter().map(|row| row.address).collect(), remark: None }),
            None => {
                let hint = suggestion(name, program.function_names());
                let hint = if hint.is_empty() { "; one that is never called has none" } else { &hint };
                Err(error!("there is no function `{name}` with code{hint}"))
            }
        }
    }
}

impl<'p> Breakpoint<'p> {
    pub(crate) fn watch(&self) -> Option<&Watch<'p>> {
        if let Kind::Data(watch) = &self.kind { Some(watch) } else { None }
    }

    pub(super) fn reset_counts(&mut self) {
        (self.hits, self.false_hits) = (0, 0);
        if let Kind::Data(watch) = &mut self.kind {
            watch.steps = 0;
        }
    }

    pub(super) fn traps(&self, hooks: &Hooks) -> Vec<u64> {
        match &self.kind {
            Kind::Code { place, is_by_register: false, .. } => place.addresses.clone(),
            Kind::Code { .. } => vec![],
            Kind::Data(watch) => watch.traps(hooks),
        }
    }

    pub(super) fn triggers(&self) -> Vec<Trigger> {
        match &self.kind {
            Kind::Code { place, is_by_register: true, .. } => place.addresses.iter().copied().map(Trigger::Execute).collect(),
            Kind::Code { .. } => vec![],
            Kind::Data(watch) => watch.triggers(),
        }
    }

    /// Counts a hit, or a false one if the condition does not hold. One that cannot be computed
    /// stops the program too, and the report says why.
    pub(super) fn report(&mut self, inspector: Inspector<'_, 'p>, text: String) -> Option<String> {
        let holds = |condition: &Condition| inspector.holds(&condition.expr, inspector.innermost().as_ref());
        let report = match self.condition.as_ref().map_or(Ok(true), holds) {
            Ok(holds) => holds.then_some(text),
            Err(cause) => Some(format!("{text}\nIts condition cannot be computed: {cause}")),
        };
        *if report.is_some() { &mut self.hits } else { &mut self.false_hits } += 1;
        report
    }

    /// What it is, how it works and what it has cost, in one line.
    pub(crate) fn describe(&self, program: &Program) -> String {
        let (what, how) = match &self.kind {
            Kind::Code { place, is_by_register, is_temporary } => {
                let what = if *is_temporary { "Temporary breakpoint" } else { "Breakpoint" };
                let copies = Some(place.addresses.len()).filter(|&count| count > 1);
                let copies = copies.map_or_else(String::new, |count| format!(" ({count} places)"));
                let how = if *is_by_register { "debug register" } else { "trap instruction" };
                (format!("{what} {} at {}{copies}", self.number, program.describe_line(place.line)), how)
            }
            Kind::Data(watch) => (format!("Watchpoint {} on {}", self.number, watch.text), watch.mechanism.description()),
        };
        let condition = self.condition.as_ref().map_or_else(String::new, |it| format!(" if {}", it.text));
        format!("{what}{condition}, by {how}")
    }

    pub(crate) fn cost(&self) -> String {
        let steps = self.watch().filter(|watch| watch.steps > 0).map(|watch| counted(watch.steps, "step"));
        let parts = [counted(self.hits, "hit"), counted(self.false_hits, "false hit")];
        parts.into_iter().chain(steps).collect::<Vec<_>>().join(", ")
    }
}

impl<'p> Debuggee<'p> {
    pub(crate) fn add(&mut self, kind: Kind<'p>, condition: Option<Condition>) -> Result<&Breakpoint<'p>> {
        if let Kind::Code { place, is_by_register: true, .. } = &kind
            && let Some(lack) = self.lack_of_registers(place.addresses.len())
        {
            return Err(error!("{lack}; `break` needs none"));
        }
        self.last_number += 1;
        Ok(self.breakpoints.push_mut(Breakpoint { number: self.last_number, kind, condition, hits: 0, false_hits: 0 }))
    }

    pub(super) fn check_breakpoints(&mut self, pc: u64) -> Vec<String> {
        let (inspector, mut reports) = (Inspector { program: self.program, process: &self.process }, vec![]);
        self.breakpoints.retain_mut(|breakpoint| match breakpoint.kind {
            Kind::Code { ref place, is_temporary, .. } if place.addresses.contains(&pc) => {
                let report = breakpoint.report(inspector, format!("Breakpoint {}", breakpoint.number));
                let is_spent = is_temporary && report.is_some();
                reports.extend(report);
                !is_spent
            }
            _ => true,
        });
        reports
    }
}
