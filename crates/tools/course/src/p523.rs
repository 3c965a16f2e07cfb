//! The first assignment of Indiana's course P523: `verify-scheme`, then `generate-x86-64`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use lectern_driver::{Error, Input, Language};
use lectern_scheme::{Operand, Operation, Statement};
use lectern_source::{Diagnostics, MessageFormat};

use crate::streams::print;

/// The registers that a C caller expects to find unchanged.
const CALLEE_SAVED: [&str; 6] = ["rbx", "rbp", "r12", "r13", "r14", "r15"];

/// C spells the entry point with or without an underscore, and macOS adds one more. Only in ELF is
/// `.text` a symbol, and only there is a note needed to keep the stack from being executable.
const LINKAGE: &str = r#"
.global scheme_entry
.set scheme_entry, _scheme_entry
.global __scheme_entry
.set __scheme_entry, _scheme_entry
.ifdef .text
.section .note.GNU-stack,"",@progbits
.endif
"#;

#[derive(Args)]
pub struct Arguments {
    /// A program of week 1, whatever its extension; `-` is standard input
    #[arg(value_name = "FILE")]
    file: PathBuf,
}

pub(crate) fn run(Arguments { file }: Arguments) -> Result<u8, Error> {
    let Input { sources, .. } = Input::read(&[file], Language::named("scheme-1"))?;
    let mut found = Diagnostics::default();
    let Some(statements) = lectern_scheme::week_one(&sources, &mut found) else {
        // A failure to report leaves nowhere to report it.
        let _ =
            anstream::stderr().write_all(found.render(&sources, MessageFormat::Human).as_bytes());
        return Err(Error::Refused);
    };
    print(&generate(&statements))
}

fn generate(statements: &[Statement]) -> String {
    let is_written = |register: &&str| statements.iter().any(|each| each.destination == *register);
    let saved: Vec<&str> = CALLEE_SAVED.into_iter().filter(is_written).collect();
    let body: String = (saved.iter().map(|register| format!("    pushq %{register}\n")))
        .chain(statements.iter().map(instruction))
        .chain(saved.iter().rev().map(|register| format!("    popq %{register}\n")))
        .collect();
    format!(".global _scheme_entry\n_scheme_entry:\n{body}    ret\n{LINKAGE}")
}

fn instruction(&Statement { operation, destination, source }: &Statement) -> String {
    let mnemonic = match operation {
        Operation::Move => "movq",
        Operation::Add => "addq",
        Operation::Subtract => "subq",
        Operation::Multiply => "imulq",
    };
    match source {
        Operand::Register(source) => format!("    {mnemonic} %{source}, %{destination}\n"),
        Operand::Integer(value) => format!("    {mnemonic} ${value}, %{destination}\n"),
    }
}
