//! The commands that run the program, and those that say where it is to stop.

use std::fs::File;
use std::process::Stdio;

use super::{Session, choose, count, split};
use crate::control::{Condition, Kind, Mechanism, Place, Stop, Stride};
use crate::plumbing::Result;
use crate::stack::Frame;

/// What tells one call from another.
fn identity(frame: &Frame) -> (u64, &'static str) {
    (frame.activation.base, frame.name())
}

impl<'p> Session<'p> {
    pub(super) fn run(&mut self, operands: &str) -> Result<()> {
        self.launch(operands)?;
        self.proceed("")
    }

    pub(super) fn start(&mut self, operands: &str) -> Result<()> {
        self.launch(operands)?;
        let stop = self.debuggee.step_into_program()?;
        self.report(stop, None)
    }

    fn launch(&mut self, operands: &str) -> Result<()> {
        if !operands.is_empty() {
            let mut words = shlex::split(operands).ok_or_else(|| error!("a quotation has no end"))?.into_iter();
            (self.arguments, self.input, self.output) = (vec![], None, None);
            while let Some(word) = words.next() {
                let stream = match word.chars().next() {
                    Some('<') => &mut self.input,
                    Some('>') => &mut self.output,
                    _ => {
                        self.arguments.push(word.into());
                        continue;
                    }
                };
                if word.starts_with('>') {
                    self.appends = word.starts_with(">>");
                }
                let file = Some(word.trim_start_matches(['<', '>']).to_owned()).filter(|name| !name.is_empty()).or_else(|| words.next());
                *stream = Some(file.ok_or_else(|| error!("`{word}` needs the name of a file"))?);
            }
        }
        let input = match &self.input {
            Some(name) => File::open(name).map_err(|cause| error!("cannot read `{name}`: {cause}"))?.into(),
            None if self.keeps_input => Stdio::null(),
            None => Stdio::inherit(),
        };
        let is_input = |name: &String| {
            let mut inputs = self.sources.files().iter().map(|file| &file.name).chain(&self.input);
            std::path::Path::new(name).is_file() && inputs.any(|input| same_file::is_same_file(input, name).unwrap_or(false))
        };
        let output = match &self.output {
            Some(name) if is_input(name) => return Err(error!("`{name}` is an input, and would be lost")),
            Some(name) => {
                let file = File::options().write(true).create(true).append(self.appends).truncate(!self.appends).open(name);
                file.map_err(|cause| error!("cannot write `{name}`: {cause}"))?.into()
            }
            None => Stdio::inherit(),
        };
        self.debuggee.start(&self.arguments, input, output)
    }

    pub(super) fn proceed(&mut self, _: &str) -> Result<()> {
        let stop = self.debuggee.proceed()?;
        self.report(stop, None)
    }

    pub(super) fn step(&mut self, times: &str) -> Result<()> {
        self.repeat(times, |this| this.debuggee.step_line(Stride::Into))
    }

    pub(super) fn next(&mut self, times: &str) -> Result<()> {
        self.repeat(times, |this| this.debuggee.step_line(Stride::Over))
    }

    pub(super) fn until(&mut self, _: &str) -> Result<()> {
        self.repeat("", |this| this.debuggee.step_line(Stride::Onward))
    }

    pub(super) fn step_instruction(&mut self, times: &str) -> Result<()> {
        self.repeat(times, |this| this.debuggee.step_instruction())?;
        self.debuggee.process.as_ref().inspect(|process| self.show_instruction(process.pc()));
        Ok(())
    }

    fn repeat(&mut self, times: &str, step: impl Fn(&mut Self) -> Result<Stop>) -> Result<()> {
        let (from, mut stop) = (self.debuggee.inspector().innermost(), Stop::Arrived);
        for _ in 0..count(times, 1)?.max(1) {
            stop = step(self)?;
            if !matches!(stop, Stop::Arrived) {
                break;
            }
        }
        self.report(stop, from.as_ref())
    }

    pub(super) fn finish(&mut self, _: &str) -> Result<()> {
        let frame = self.selected_frame()?;
        if self.debuggee.inspector().frames().nth(frame.number + 1).is_none() {
            return Err(error!("`{}` is the outermost frame; `continue` runs to the end", frame.name()));
        }
        let (stop, result) = self.debuggee.finish(&frame)?;
        self.report(stop, None)?;
        result.inspect(|result| say!("{} returned {}", frame.name(), self.debuggee.inspector().show(result)));
        Ok(())
    }

    pub(super) fn kill(&mut self, _: &str) -> Result<()> {
        self.debuggee.running()?;
        self.debuggee.end();
        say!("The program was killed.");
        Ok(())
    }

    /// Says why and where the program stopped. A step within the frame it came `from` needs only the line.
    fn report(&mut self, stop: Stop, from: Option<&Frame>) -> Result<()> {
        (self.selected, self.next_listed) = (0, None);
        if self.debuggee.process.is_some() && self.output.is_none() {
            self.debuggee.show_output()?;
        }
        let from = from.filter(|_| matches!(stop, Stop::Arrived)).map(identity);
        // In the middle of a line, the operands are neither those before it nor those after.
        let is_between_lines = self.debuggee.process.as_ref().is_some_and(|it| self.debuggee.program.statement_at(it.pc()).is_some());
        let has_operands = is_between_lines || matches!(stop, Stop::Failed | Stop::Unhandled(_));
        match stop {
            Stop::Arrived => {}
            Stop::Hit(reports) => say!("{}", reports.join("\n")),
            Stop::Failed => say!("The program has stopped at a run-time error."),
            Stop::Unhandled(name) => say!("The program has raised {name}, and nothing will handle it."),
            Stop::Interrupted => say!("Interrupted."),
            Stop::Signal(signal) => say!("The program has received {signal}."),
            Stop::Exited(status) => say!("The program has ended with status {status}."),
            Stop::Killed(signal) => say!("The program was killed by {signal}."),
        }
        let Some(frame) = self.debuggee.inspector().innermost() else { return Ok(()) };
        if from != Some(identity(&frame)) {
            say!("{}", self.describe_frame(&frame));
        }
        self.show_line(frame.line);
        if has_operands {
            self.show_operands(&frame)?;
        }
        self.display("")
    }

    // Breakpoints.

    pub(super) fn trap(&mut self, operands: &str) -> Result<()> {
        self.add_breakpoint(operands, false, false)
    }

    pub(super) fn trap_once(&mut self, operands: &str) -> Result<()> {
        self.add_breakpoint(operands, false, true)
    }

    pub(super) fn break_by_register(&mut self, operands: &str) -> Result<()> {
        self.add_breakpoint(operands, true, false)
    }

    /// Takes `if CONDITION` off the end.
    fn condition<'t>(&self, operands: &'t str) -> Result<(&'t str, Option<Condition>)> {
        let is_keyword = |&(at, _): &(usize, &str)| {
            (at == 0 || operands[..at].ends_with(' ')) && operands[at + 2..].chars().next().is_none_or(|next| " (".contains(next))
        };
        let Some((at, _)) = operands.match_indices("if").find(is_keyword) else { return Ok((operands, None)) };
        let text = operands[at + 2..].trim();
        Ok((operands[..at].trim(), Some(Condition { text: text.into(), expr: self.parse_for_later(text)? })))
    }

    pub(super) fn set_condition(&mut self, operands: &str) -> Result<()> {
        let (number, text) = split(operands);
        let (index, program) = (self.find_breakpoint(number)?, self.debuggee.program);
        let expr = (!text.is_empty()).then(|| self.parse_for_later(text)).transpose()?;
        let breakpoint = &mut self.debuggee.breakpoints[index];
        breakpoint.condition = expr.map(|expr| Condition { text: text.into(), expr });
        say!("{}", breakpoint.describe(program));
        Ok(())
    }

    /// Gives its index.
    fn find_breakpoint(&self, number: &str) -> Result<usize> {
        let number = count(number, 0)?;
        let index = self.debuggee.breakpoints.iter().position(|it| it.number as usize == number);
        index.ok_or_else(|| error!("there is no breakpoint {number}; `info break` lists them"))
    }

    fn add_breakpoint(&mut self, operands: &str, is_by_register: bool, is_temporary: bool) -> Result<()> {
        let (program, (place, condition)) = (self.debuggee.program, self.condition(operands)?);
        let place = self.place(place)?;
        place.remark.as_ref().inspect(|remark| say!("{remark}"));
        let breakpoint = self.debuggee.add(Kind::Code { place, is_by_register, is_temporary }, condition)?;
        say!("{}", breakpoint.describe(program));
        Ok(())
    }

    /// With no text, the current line.
    pub(super) fn place(&self, text: &str) -> Result<Place> {
        let current = self.selected_frame().map(|frame| frame.line);
        match current {
            Ok(line) if text.is_empty() => Place::find(self.debuggee.program, &line.number.to_string(), line.file),
            Err(_) if text.is_empty() => Err(error!("there is no current line; name a line or a function")),
            _ => Place::find(self.debuggee.program, text, current.map_or(0, |line| line.file)),
        }
    }

    pub(super) fn watch(&mut self, mut operands: &str) -> Result<()> {
        let mut chosen = None;
        if let Some(rest) = operands.strip_prefix("--by") {
            let (word, rest) = split(rest.trim_start_matches([' ', '=']));
            chosen = Some(choose(word, "mechanism", &Mechanism::NAMES, |(name, _)| std::slice::from_ref(name))?.1);
            operands = rest;
        }
        let (program, (text, condition)) = (self.debuggee.program, self.condition(operands)?);
        let (value, frame) = (self.evaluate(text)?, self.selected_frame().ok());
        let (kind, lack) = self.debuggee.plan_watch(text, value, frame.as_ref(), chosen)?;
        let description = self.debuggee.add(kind, condition)?.describe(program);
        say!("{description}{}", lack.map_or_else(String::new, |lack| format!(", since {lack}")));
        Ok(())
    }

    pub(super) fn delete(&mut self, operands: &str) -> Result<()> {
        let named: Vec<usize> = operands.split_whitespace().map(|word| self.find_breakpoint(word)).collect::<Result<_>>()?;
        let mut is_kept = (0..).map(|index| !named.is_empty() && !named.contains(&index));
        self.debuggee.breakpoints.retain(|_| is_kept.next() == Some(true));
        Ok(())
    }

    pub(super) fn list_breakpoints(&mut self) -> Result<()> {
        if self.debuggee.breakpoints.is_empty() {
            say!("There are no breakpoints or watchpoints.");
        }
        for breakpoint in &self.debuggee.breakpoints {
            say!("{}: {}", breakpoint.describe(self.debuggee.program), breakpoint.cost());
        }
        Ok(())
    }
}
