//! The phases of Stanford's `coolc`, which a course runs as `lexer FILE... | parser | semant`.
//! Each reads the format that the one before it writes.

mod messages;
mod tokens;
mod tree;

use std::fs::File;
use std::io;
use std::path::PathBuf;

use clap::{Arg, ArgAction, Args};
use lectern_cool::check::check;
use lectern_cool::parser::{Recovery, parse};
use lectern_cool_typed::{Dump, read_tree};
use lectern_driver::Error;
use lectern_source::{Diagnostic, MAX_SOURCE_BYTES, SourceFile, Sources, read_bytes, read_text};

use crate::streams::{complain, print};

/// A dump is many times the size of its source, but its offsets must fit in a span.
const MAX_DUMP_BYTES: u64 = 2 << 30;

// The course's scripts give every phase the same arguments.
#[derive(Args)]
#[command(args = ignored_flags(), args_override_self = true)]
pub struct Arguments {
    /// The program's files, which only the lexer opens. The course's flags, such as `-o FILE`, are ignored
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
}

fn ignored_flags() -> impl Iterator<Item = Arg> {
    let flag = |name: &'static str| Arg::new(name).short(name.chars().next()).hide(true);
    let switches = ["l", "v", "p", "s", "c", "O", "g", "t", "T", "r"].map(flag);
    switches.into_iter().map(|switch| switch.action(ArgAction::SetTrue)).chain([flag("o")])
}

pub(crate) fn lexer(Arguments { files }: Arguments) -> Result<u8, Error> {
    if files.is_empty() {
        return Err(Error::Usage("cool-lexer needs the files to read".into()));
    }
    for path in files {
        let name = path.display().to_string();
        let Ok(file) = File::open(&path) else {
            return refuse(format!("Could not open input file {name}\n").as_bytes());
        };
        // The bytes stay exactly as they are, since the course's lexer knows no encodings.
        let text = read_bytes(file, MAX_SOURCE_BYTES);
        let text = text.map_err(|cause| Error::io(&format!("read {name}"), &cause))?;
        print(&tokens::write(&Sources::single(name, text).files()[0]))?;
    }
    Ok(0)
}

pub(crate) fn parser() -> Result<u8, Error> {
    let input = read_dump()?;
    let (file, mut dump) = (&input.files()[0], Dump::default());
    let tokens = tokens::read(file, &mut dump).map_err(|error| malformed(file, &error))?;
    let errors = parse(&tokens, &mut dump.tree, Recovery::Panic);
    if !errors.is_empty() {
        return refuse(&messages::syntax_errors(&errors, &tokens, file, &dump.marks));
    }
    print(&tree::write(&dump.tree, &dump.marks, None))
}

pub(crate) fn semant() -> Result<u8, Error> {
    let input = read_dump()?;
    let (file, mut dump) = (&input.files()[0], Dump::default());
    read_tree(file, &mut dump).map_err(|error| malformed(file, &error))?;
    let (program, errors) = check(dump.tree);
    match messages::static_errors(&program, &errors, &dump.marks) {
        Some(text) => refuse(text.as_bytes()),
        None => print(&tree::write(&program.tree, &dump.marks, Some(&program))),
    }
}

fn read_dump() -> Result<Sources, Error> {
    let text = read_text(io::stdin().lock(), MAX_DUMP_BYTES);
    let text = text.map_err(|cause| Error::io("read standard input", &cause))?;
    Ok(Sources::single("standard input", text))
}

fn malformed(file: &SourceFile, error: &Diagnostic) -> Error {
    let line = file.locate(error.span).line;
    Error::Failed(format!("line {line} of {}: {}", file.name, error.message))
}

fn refuse(messages: &[u8]) -> Result<u8, Error> {
    complain(messages);
    Ok(1)
}
