//! Where commands come from: the command line, then a terminal with line editing, or a pipe.

use std::io::{IsTerminal, Write};

use lectern_source::Sources;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::{CompletionType, Config, Context, Editor};

use super::inspect::TOPICS;
use super::{COMMANDS, Session, command_named, split};
use crate::Script;
use crate::control::{Debuggee, Mechanism};
use crate::plumbing::Result;
use crate::program::Program;

const PROMPT: &str = "(lectern) ";

pub(crate) fn converse(program: &Program, sources: &Sources, script: Script) -> Result<u8> {
    crate::process::catch_interrupts()?;
    let mut session = Session {
        debuggee: Debuggee::new(program),
        sources,
        arguments: script.arguments,
        input: None,
        output: None,
        appends: false,
        keeps_input: !script.is_batch && !std::io::stdin().is_terminal(),
        selected: 0,
        next_listed: None,
        displays: vec![],
        is_over: false,
    };
    let mut has_failed = false;
    for command in &script.commands {
        has_failed |= !session.is_over && session.execute(command).inspect_err(complain).is_err();
    }
    if !script.is_batch {
        session.take_commands()?;
    }
    Ok((has_failed && script.is_batch).into())
}

fn complain(cause: &crate::Error) {
    _ = writeln!(anstream::stderr(), "\x1b[1;91merror\x1b[0m: {cause}");
}

impl Session<'_> {
    fn take_commands(&mut self) -> Result<()> {
        let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
        let mut editor = Editor::<Words, _>::with_history(config, MemHistory::new())?;
        let (functions, mut repeated) = (self.debuggee.program.function_names(), None);
        editor.set_helper(Some(Words { functions, variables: vec![] }));
        if !self.keeps_input && !self.is_over {
            say!("`run` starts the program, and `help` lists the commands.");
        }
        while !self.is_over {
            if let Some(words) = editor.helper_mut().filter(|_| !self.keeps_input) {
                words.variables = self.debuggee.inspector().visible_names(self.selected_frame().ok().as_ref());
            }
            let line = match editor.readline(if self.keeps_input { "" } else { PROMPT }) {
                Ok(line) => line,
                Err(ReadlineError::Interrupted) => continue,
                Err(ReadlineError::Eof) => break,
                Err(cause) => return Err(cause.into()),
            };
            // From a pipe, the output reads as it would on a terminal.
            if self.keeps_input {
                say!("{PROMPT}{line}");
            }
            let line = repeated.filter(|_| line.trim().is_empty() && !self.keeps_input).unwrap_or(line.as_str());
            repeated = self.execute(line).inspect_err(complain).unwrap_or(None);
        }
        Ok(())
    }
}

/// What Tab may complete, besides the commands' own words.
struct Words {
    functions: Vec<&'static str>,
    variables: Vec<&'static str>,
}

impl Completer for Words {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..cursor].rfind([' ', '(', '[', ',']).map_or(0, |at| at + 1);
        let before = line[..start].trim();
        let mut words = match command_named(split(before).0).map_or("help", |command| command.names[0]) {
            "help" => COMMANDS.iter().map(|command| command.names[0]).collect(),
            "info" => TOPICS.iter().map(|topic| topic.0[0]).collect(),
            "watch" if before.ends_with("--by") => Mechanism::NAMES.map(|(name, _)| name).into(),
            "break" | "tbreak" | "hbreak" | "list" | "disassemble" if !before.contains(" if") => self.functions.clone(),
            _ => self.variables.clone(),
        };
        words.retain(|word| word.starts_with(&line[start..cursor]));
        words.sort_unstable();
        words.dedup();
        Ok((start, words.into_iter().map(str::to_owned).collect()))
    }
}

impl rustyline::hint::Hinter for Words {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Words {}

impl rustyline::validate::Validator for Words {}

impl rustyline::Helper for Words {}
