//! Runs the program until something happens that the user asked to hear of.

mod breakpoints;
mod stepping;
mod watchpoints;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::Write;
use std::process::Stdio;

use lectern_runtime::abi;
use nix::sys::signal::Signal;

use crate::plumbing::Result;
use crate::process::{DEBUG_REGISTERS, Halt, Process, Trigger, not_running, take_interrupt};
use crate::program::{Memory, Program};
use crate::stack::Inspector;
pub(crate) use breakpoints::{Breakpoint, Condition, Kind, Place};
pub(crate) use stepping::Stride;
pub(crate) use watchpoints::Mechanism;

/// The program, running or not, with its breakpoints.
pub(crate) struct Debuggee<'p> {
    pub program: &'p Program,
    pub process: Option<Process<'p>>,
    pub breakpoints: Vec<Breakpoint<'p>>,
    last_number: u32,
    /// Whether this machine's debug registers work, once that has been tried.
    has_registers: Option<bool>,
    /// The watchpoints are off while the collector runs.
    is_collecting: bool,
    /// Whether it has stopped for an unhandled exception, whose report is no second error.
    is_doomed: bool,
}

pub(crate) enum Stop {
    /// Where it was sent.
    Arrived,
    /// For breakpoints and watchpoints, with what each has to say.
    Hit(Vec<String>),
    Failed,
    /// With the exception's name.
    Unhandled(&'static str),
    Interrupted,
    Signal(Signal),
    Exited(i32),
    Killed(Signal),
}

/// Where to stop besides the breakpoints. With nothing, the program just goes on.
#[derive(Default)]
struct Goal {
    addresses: BTreeSet<u64>,
    /// A word on the stack, whose use stops it.
    word: Option<u64>,
    is_one_instruction: bool,
}

impl Goal {
    fn at(addresses: impl IntoIterator<Item = u64>) -> Goal {
        Goal { addresses: addresses.into_iter().collect(), ..Goal::default() }
    }
}

impl<'p> Debuggee<'p> {
    pub(crate) fn new(program: &'p Program) -> Self {
        let (last_number, has_registers, is_collecting, is_doomed) = Default::default();
        Debuggee { program, process: None, breakpoints: vec![], last_number, has_registers, is_collecting, is_doomed }
    }

    pub(crate) fn inspector(&self) -> Inspector<'_, 'p> {
        Inspector { program: self.program, process: &self.process }
    }

    pub(crate) fn running(&mut self) -> Result<&mut Process<'p>> {
        self.process.as_mut().ok_or_else(not_running)
    }

    /// Runs up to the program's entry, by when its globals and its stack exist.
    pub(crate) fn start(&mut self, arguments: &[OsString], input: Stdio, output: Stdio) -> Result<()> {
        self.end();
        let mut process = Process::start(self.program, arguments, input, output)?;
        process.set_traps([self.program.hooks.started].into())?;
        while process.pc() != self.program.hooks.started {
            if !matches!(process.go(false)?, Halt::Trapped | Halt::Disturbed) {
                return Err(error!("the program could not start"));
            }
        }
        self.process = Some(process);
        self.breakpoints.iter_mut().for_each(Breakpoint::reset_counts);
        self.refresh_watchpoints(true)
    }

    /// Only the watchpoints on globals mean anything in the next run.
    pub(crate) fn end(&mut self) {
        (self.process, self.is_collecting, self.is_doomed) = (None, false, false);
        self.breakpoints.retain(|it| it.watch().is_none_or(|watch| self.program.globals.contains(&watch.address)));
    }

    /// A virtual machine may take a debug register's settings and never act on them.
    fn free_registers(&mut self) -> usize {
        let program = self.program;
        let try_one = || -> Result<bool> {
            let mut process = Process::start(program, &[], Stdio::null(), Stdio::null())?;
            process.set_traps([program.hooks.started].into())?;
            process.set_triggers(vec![Trigger::Execute(program.hooks.started)])?;
            process.go(false)?;
            Ok(!process.take_fired()?.is_empty())
        };
        let used = self.breakpoints.iter().flat_map(Breakpoint::triggers).count();
        match *self.has_registers.get_or_insert_with(|| try_one().unwrap_or(false)) {
            true => DEBUG_REGISTERS - used,
            false => 0,
        }
    }

    fn lack_of_registers(&mut self, needed: usize) -> Option<String> {
        let free = self.free_registers();
        (needed > free).then(|| match self.has_registers {
            Some(true) => format!("it needs {needed} of the {DEBUG_REGISTERS} debug registers, with {free} free"),
            _ => "this machine has no working debug registers".to_owned(),
        })
    }

    pub(crate) fn proceed(&mut self) -> Result<Stop> {
        self.run_to(&Goal::default())
    }

    fn run_to(&mut self, goal: &Goal) -> Result<Stop> {
        self.arm(goal)?;
        loop {
            if !self.is_collecting && take_interrupt() {
                return self.leave_collector();
            }
            let is_stepping = !self.is_collecting && self.count_step();
            let halt = self.running()?.go(goal.is_one_instruction || is_stepping)?;
            let stop = match halt {
                Halt::Disturbed => None,
                Halt::Trapped | Halt::Wrote(_) => self.examine(halt, goal)?,
                Halt::Signal(signal) => Some(Stop::Signal(signal)),
                Halt::Exited(status) => Some(Stop::Exited(status)),
                Halt::Killed(signal) => Some(Stop::Killed(signal)),
            };
            if let Some(Stop::Exited(_) | Stop::Killed(_)) = stop {
                self.end();
            }
            if let Some(stop) = stop {
                return Ok(stop);
            }
        }
    }

    /// Objects are half moved during a collection, so Ctrl-C lets one end.
    fn leave_collector(&mut self) -> Result<Stop> {
        let program = self.program;
        let allocates = |address| matches!(program.symbol_at(address), Some(("lectern_refill" | "lectern_host_allocate", _)));
        let inner: Vec<_> = self.inspector().activations().take_while(|it| !program.text.contains(&it.pc)).collect();
        let entry = inner.iter().find(|activation| allocates(activation.address));
        let return_address = entry.and_then(|entry| self.inspector().return_address(entry.base));
        Ok(match return_address.map(|address| self.run_to(&Goal::at([address]))).transpose()? {
            None | Some(Stop::Arrived) => Stop::Interrupted,
            Some(other) => other,
        })
    }

    /// Puts in place all that may stop the program.
    fn arm(&mut self, goal: &Goal) -> Result<()> {
        let (hooks, mut traps) = (&self.program.hooks, goal.addresses.clone());
        traps.extend([hooks.failed, hooks.unhandled]);
        let (mut triggers, mut pages) = (Vec::from_iter(goal.word.map(Trigger::Access)), BTreeSet::new());
        for breakpoint in &self.breakpoints {
            traps.extend(breakpoint.traps(hooks));
            if !self.is_collecting {
                triggers.extend(breakpoint.triggers());
                pages.extend(breakpoint.watch().into_iter().flat_map(|watch| watch.pages()));
            }
        }
        traps.extend(self.is_collecting.then_some(hooks.collected));
        let process = self.running()?;
        process.set_traps(traps)?;
        process.set_triggers(triggers)?;
        process.set_pages(pages)
    }

    /// Decides whether a halt is worth stopping for.
    fn examine(&mut self, halt: Halt, goal: &Goal) -> Result<Option<Stop>> {
        let (program, process) = (self.program, self.running()?);
        let (pc, first_argument, fired) = (process.pc(), process.registers.rdi, process.take_fired()?);
        if pc == program.hooks.collecting || pc == program.hooks.collected {
            self.follow_collection(pc == program.hooks.collecting, first_argument)?;
            self.arm(goal)?;
        }
        let mut reports = if self.is_collecting { vec![] } else { self.check_watchpoints(halt, &fired)? };
        reports.extend(self.check_breakpoints(pc));
        Ok(if pc == program.hooks.unhandled {
            self.is_doomed = true;
            Some(Stop::Unhandled(self.exception_name(first_argument).unwrap_or("an exception")))
        } else if pc == program.hooks.failed && !self.is_doomed {
            Some(Stop::Failed)
        } else if !reports.is_empty() {
            Some(Stop::Hit(reports))
        } else {
            let is_used = goal.word.is_some_and(|word| fired.contains(&Trigger::Access(word)));
            (goal.is_one_instruction || is_used || goal.addresses.contains(&pc)).then_some(Stop::Arrived)
        })
    }

    /// That of its kind, or else of its class.
    fn exception_name(&self, exception: u64) -> Option<&'static str> {
        match self.program.root().child_named("exception kind") {
            Some(kinds) => kinds.literal(abi::exception_kind(exception) as i64),
            None => Some(self.program.class(self.process.number(exception, 4).ok()?)?.name()),
        }
    }

    /// Shows what the program has written but still holds in its buffer, unless it is just using that.
    pub(crate) fn show_output(&mut self) -> Result<()> {
        let (program, process) = (self.program, self.running()?);
        if !program.text.contains(&process.pc()) && process.pc() != program.hooks.unhandled {
            return Ok(());
        }
        let length = process.number(program.hooks.output, 8)?;
        let mut text = process.read(program.hooks.output + abi::OUTPUT_BYTES as u64, length)?;
        process.write(program.hooks.output, &[0; 8])?;
        text.extend(text.last().filter(|&&last| last != b'\n').map(|_| b'\n'));
        _ = std::io::stdout().write_all(&text);
        Ok(())
    }
}
