//! The courses' programs, started as a script would start them.

use std::fs::{self, File};
use std::sync::LazyLock;

use clap::Parser;
use lectern_course::Course;
use tempfile::TempPath;

use crate::pick;
use crate::source::front_end;

#[derive(Parser)]
struct CommandLine {
    #[command(subcommand)]
    course: Course,
}

static FILE: LazyLock<TempPath> =
    LazyLock::new(|| tempfile::NamedTempFile::new().expect("a scratch file").into_temp_path());

/// The first byte picks the program, and the rest is its file and its standard input.
pub fn course(data: &[u8]) {
    let Some((&first, text)) = data.split_first() else { return };
    let programs: [&[&str]; 8] = [
        &["cool-lexer"],
        &["cool-parser"],
        &["cool-semant"],
        &["cool-typed"],
        &["cycles"],
        &["viper", "--lab", "6"],
        &["viper", "--lab", "7"],
        &["p523"],
    ];
    let words = pick(&programs, first.into());
    if words == ["cool-typed"] {
        return front_end("cool-typed", text);
    }
    let path = FILE.to_str().expect("the scratch file has a plain name");
    fs::write(path, text).expect("room for the input");
    nix::unistd::dup2_stdin(File::open(path).expect("it was written")).expect("a new descriptor");
    let line = CommandLine::parse_from(["course"].iter().chain(words).chain([&path]));
    let _ = line.course.run();
}
