//! The commands, with gdb's names and habits. The table here is also the text of `help`.

mod inspect;
mod listing;
mod running;
mod terminal;

use std::ffi::OsString;

use lectern_source::Sources;

use crate::control::Debuggee;
use crate::plumbing::{Result, suggestion};
use crate::program::Line;
use crate::values::Expr;
pub(crate) use terminal::converse;

struct Session<'p> {
    debuggee: Debuggee<'p>,
    sources: &'p Sources,
    /// Those of the last `run`.
    arguments: Vec<OsString>,
    input: Option<String>,
    output: Option<String>,
    appends: bool,
    /// Whether standard input holds commands that the program must not take.
    keeps_input: bool,
    /// The number of the frame that names are looked up in.
    selected: usize,
    /// Where a bare `list` goes on.
    next_listed: Option<Line>,
    displays: Vec<(String, Expr)>,
    is_over: bool,
}

struct Command {
    /// The first is its full name, of which any unambiguous start will do too.
    names: &'static [&'static str],
    operands: &'static str,
    /// Its first line is the summary.
    help: &'static str,
    /// Whether an empty line does it again.
    repeats: bool,
    run: fn(&mut Session, &str) -> Result<()>,
}

macro_rules! commands {
    ($([$($name:literal),*] $operands:literal $method:ident $($repeats:ident)?: $help:literal;)*) => {&[$(Command {
        names: &[$($name),*],
        operands: $operands,
        help: $help,
        repeats: !stringify!($($repeats)?).is_empty(),
        run: |session, operands| session.$method(operands),
    }),*]};
}

const COMMANDS: &[Command] = commands! {
    ["run", "r"] "[ARGS] [< FILE] [> FILE]" run: "Start the program afresh\nWith nothing after it, the last run's arguments and files are used again.";
    ["start"] "[ARGS] [< FILE] [> FILE]" start: "The same, and stop at its first line";
    ["continue", "c"] "" proceed repeats: "Go on until something stops the program; Ctrl-C does";
    ["step", "s"] "[N]" step repeats: "Go to the next line, into calls";
    ["next", "n"] "[N]" next repeats: "Go to the next line, over calls";
    ["until", "u"] "" until repeats: "Go to a later line, so past the rest of a loop";
    ["finish"] "" finish repeats: "Go on until the selected frame returns, and print its result";
    ["stepi", "si"] "[N]" step_instruction repeats: "Run one instruction";
    ["kill"] "" kill: "End the program";
    ["break", "b"] "[PLACE] [if CONDITION]" trap: "Stop at LINE, FILE:LINE or FUNCTION, by a trap instruction\nWith no PLACE it is the current line.\nExample: break 12 if i == 3";
    ["tbreak"] "[PLACE] [if CONDITION]" trap_once: "The same, once";
    ["hbreak"] "[PLACE] [if CONDITION]" break_by_register: "The same, by one of the four debug registers";
    ["watch"] "[--by HOW] EXPRESSION [if CONDITION]" watch: "Stop when a variable, a field or an element changes\nHOW is one of:\n  registers  up to 32 bytes in all, at full speed; the default where they fit\n  pages      any size; each write to the same 4 KiB costs a false hit\n  steps      looks after every instruction, thousands of times slower";
    ["condition"] "N [CONDITION]" set_condition: "Give a breakpoint or a watchpoint another condition, or none";
    ["delete", "d"] "[N...]" delete: "Delete these breakpoints and watchpoints, or all";
    ["backtrace", "bt", "where"] "[N]" backtrace: "List the calls under way, or the innermost N";
    ["frame", "f"] "[N]" frame: "Select a frame, or show the selected one";
    ["up"] "[N]" up repeats: "Select the caller";
    ["down"] "[N]" down repeats: "Select the callee";
    ["print", "p"] "EXPRESSION" print: "Show a value; `print/x`, `/t` and `/d` show it in hexadecimal, binary and decimal\nAn expression has names, constants, `$rax`, fields (a.b), elements (a[i], Ada's A (I, J)),\n+ - * / % mod rem & | ^ ~, comparisons, and, or, not, a.length() and A'First, 'Last, 'Length.\nIn Jasmin text, `$stack0` is the deepest value on the operand stack.\nScheme also has (+ a 1), (cadr x), (vector-ref v i), (string-ref s i), (length x), (null? x),\n(pair? x), (eq? a b) and record accessors. It cannot call the program's functions.";
    ["set"] "[var] VARIABLE = EXPRESSION" set: "Change a number, character, boolean or enumeration, or make a reference null";
    ["display"] "[EXPRESSION]" display: "Print a value at every stop";
    ["undisplay"] "" undisplay: "Stop doing so";
    ["info", "i"] "TOPIC" info: "Show locals, args, globals, frame, break or registers";
    ["list", "l"] "[PLACE | FIRST,LAST]" list repeats: "Show source lines";
    ["disassemble"] "[PLACE]" disassemble: "Show a function's instructions under their source lines";
    ["help", "h"] "[COMMAND]" help: "List the commands, or explain one";
    ["quit", "q", "exit"] "" quit: "End the program and the debugger";
};

/// The one choice that has this name, or whose first name starts so.
fn choose<'c, T>(word: &str, what: &str, choices: &'c [T], names: fn(&T) -> &[&'static str]) -> Result<&'c T> {
    let exact = choices.iter().find(|choice| names(choice).contains(&word));
    let begun: Vec<&T> = choices.iter().filter(|choice| names(choice)[0].starts_with(word)).collect();
    match (exact, &begun[..]) {
        (Some(only), _) | (None, &[only]) => Ok(only),
        (None, []) => {
            let all: Vec<&str> = choices.iter().map(|choice| names(choice)[0]).collect();
            let hint = match suggestion(word, &all) {
                none if none.is_empty() && what == "command" => "; `help` lists them".into(),
                none if none.is_empty() => format!("; there are {}", all.join(", ")),
                hint => hint,
            };
            Err(error!("there is no {what} `{word}`{hint}"))
        }
        _ => Err(error!("which {what}: {}?", begun.iter().map(|it| names(it)[0]).collect::<Vec<_>>().join(", "))),
    }
}

fn command_named(word: &str) -> Result<&'static Command> {
    choose(word, "command", COMMANDS, |command| command.names)
}

/// The command's word, and the rest.
fn split(line: &str) -> (&str, &str) {
    let (word, rest) = line.split_at(line.find([' ', '\t', '/', '<']).filter(|&at| at > 0).unwrap_or(line.len()));
    (word, rest.trim())
}

/// A number, which may be left out.
fn count(text: &str, default: usize) -> Result<usize> {
    if text.is_empty() { Ok(default) } else { text.parse().map_err(|_| error!("expected a number, found `{text}`")) }
}

impl Session<'_> {
    /// Gives the command's name if an empty line should repeat it.
    fn execute(&mut self, line: &str) -> Result<Option<&'static str>> {
        let (word, operands) = split(line.trim());
        if word.is_empty() || word.starts_with('#') {
            return Ok(None);
        }
        let command = command_named(word)?;
        let name = command.names[0];
        let needs_operands = command.operands.split(']').any(|part| !part.is_empty() && !part.trim_start().starts_with('['));
        if operands.is_empty() && needs_operands || !operands.is_empty() && command.operands.is_empty() {
            return Err(error!("the command's form is `{}`", format!("{name} {}", command.operands).trim_end()));
        }
        crate::process::take_interrupt();
        (command.run)(self, operands)?;
        Ok(command.repeats.then_some(name))
    }

    fn help(&mut self, word: &str) -> Result<()> {
        if word.is_empty() {
            for Command { names, help, .. } in COMMANDS {
                say!("{:22}{}", names.join(", "), help.lines().next().unwrap_or_default());
            }
            say!("\n`help COMMAND` tells more. An empty line repeats a step, and Tab completes a name.");
        } else {
            let Command { names, operands, help, .. } = command_named(split(word).0)?;
            say!("{}\n\n{help}", format!("{} {operands}", names[0]).trim_end());
        }
        Ok(())
    }

    fn quit(&mut self, _: &str) -> Result<()> {
        self.is_over = true;
        Ok(())
    }
}
