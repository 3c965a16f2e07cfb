//! Source lines and instructions.

use iced_x86::{Decoder, DecoderOptions, Formatter, GasFormatter, Instruction};

use super::Session;
use crate::control::Place;
use crate::plumbing::Result;
use crate::program::Line;

const LISTED_LINES: u32 = 10;

impl Session<'_> {
    /// None past the end, and for a file that is not at hand.
    fn source(&self, line: Line) -> Option<String> {
        let name = &self.debuggee.program.files[line.file];
        let file = self.sources.files().iter().find(|file| file.name == *name && !file.is_binary())?;
        let last = file.locate(file.span(file.text.len().saturating_sub(1)..file.text.len())).line;
        let text = (1..=last).contains(&line.number).then(|| file.line(line.number))?;
        Some(String::from_utf8_lossy(text.trim_ascii_end()).replace(|it: char| it.is_control() && it != '\t', "?"))
    }

    pub(super) fn show_line(&self, line: Line) {
        say!("{}", format!("{:<8}{}", line.number, self.source(line).unwrap_or_default()).trim_end());
    }

    pub(super) fn list(&mut self, operands: &str) -> Result<()> {
        let (program, current) = (self.debuggee.program, self.selected_frame().ok().map(|frame| frame.line));
        let find = |text: &str| match Place::line_named(program, text.trim(), current.map_or(0, |line| line.file))? {
            Some(line) => Ok(line),
            None => self.place(text.trim()).map(|place| place.line),
        };
        let around = |line: Line| Line { number: line.number.saturating_sub(LISTED_LINES / 2), ..line };
        let (first, last) = match operands.split_once(',') {
            Some((first, last)) => (find(first)?, Some(find(last)?.number)),
            None if operands.is_empty() => (self.next_listed.or(current.map(around)).unwrap_or_default(), None),
            None => (around(find(operands)?), None),
        };
        let first = Line { number: first.number.max(1), ..first };
        if self.source(first).is_none() {
            return Err(error!("there is no source text for {}", program.describe_line(first)));
        }
        let numbers = first.number..=last.unwrap_or(first.number.saturating_add(LISTED_LINES - 1));
        for line in numbers.map(|number| Line { number, ..first }) {
            let Some(text) = self.source(line) else { break };
            say!("{}", format!("{:<5}{:3}{text}", line.number, if Some(line) == current { "=>" } else { "" }).trim_end());
            self.next_listed = Some(Line { number: line.number + 1, ..line });
        }
        Ok(())
    }

    pub(super) fn disassemble(&mut self, place: &str) -> Result<()> {
        let program = self.debuggee.program;
        let pc = match &self.debuggee.process {
            Some(process) if self.selected == 0 && !(program.hooks.failed..=program.hooks.unhandled).contains(&process.pc()) => Some(process.pc()),
            _ => self.selected_frame().ok().map(|frame| frame.activation.pc),
        };
        let address = match pc {
            Some(pc) if place.is_empty() => pc,
            _ => self.place(place)?.addresses[0],
        };
        let code = program.function_at(address).map(|it| it.code()[0].clone()).or(program.symbol_extent(address));
        let code = code.ok_or_else(|| error!("there is no code at {address:#x}"))?;
        say!("{}:", program.describe_address(code.start));
        let mut shown = None;
        for instruction in self.instructions(code.start).take_while(|it| it.ip() < code.end) {
            let line = program.line_at(instruction.ip());
            line.filter(|_| std::mem::replace(&mut shown, line) != line).inspect(|&line| self.show_line(line));
            let mark = if Some(instruction.ip()) == pc { "=>" } else { "" };
            say!("  {mark:3}{:#x}  {}", instruction.ip(), self.spell(&instruction));
        }
        Ok(())
    }

    pub(super) fn show_instruction(&self, address: u64) {
        if let Some(instruction) = self.instructions(address).next() {
            say!("  => {}  {}", self.debuggee.program.describe_address(address), self.spell(&instruction));
        }
    }

    fn instructions(&self, address: u64) -> impl Iterator<Item = Instruction> + use<> {
        let code = self.debuggee.program.code_from(address).unwrap_or_default();
        Decoder::with_ip(64, code, address, DecoderOptions::NONE).into_iter()
    }

    /// In AT&T syntax, as `lectern show asm` has it.
    fn spell(&self, instruction: &Instruction) -> String {
        let (mut formatter, mut text) = (GasFormatter::new(), String::new());
        let options = formatter.options_mut();
        options.set_first_operand_char_index(8);
        options.set_uppercase_hex(false);
        options.set_branch_leading_zeros(false);
        options.set_space_after_operand_separator(true);
        formatter.format(instruction, &mut text);
        match self.debuggee.program.symbol_at(instruction.near_branch_target()) {
            Some((name, 0)) => format!("{text} <{name}>"),
            _ => text,
        }
    }
}
