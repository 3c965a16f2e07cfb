//! What holds for every language, whatever the input and the surroundings. Each test is written
//! once, over the table in `languages`.

mod damaged;
#[cfg(target_os = "linux")]
mod hardship;
mod languages;
mod limits;
mod saved;

use std::fs;
use std::path::Path;

use lectern_driver::{Compilation, Input, Language, Level, MessageFormat, Options, Target};
use lectern_source::Sources;
use snapbox::Data;
use snapbox::cmd::Command;
use tempfile::TempDir;

const LECTERN: &str = env!("CARGO_BIN_EXE_lectern");

/// A command's exit status, output and messages.
#[derive(Debug, PartialEq)]
struct Outcome {
    status: Option<i32>,
    output: String,
    errors: String,
}

impl Outcome {
    fn of(command: Command, folder: &Path, input: &[u8]) -> Outcome {
        let command = command.current_dir(folder).env("NO_COLOR", "1").stdin(Data::binary(input));
        let done = command.output().unwrap();
        let [output, errors] =
            [done.stdout, done.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Outcome { status: done.status.code(), output, errors }
    }

    fn success(output: impl Into<String>) -> Outcome {
        Outcome { status: Some(0), output: output.into(), errors: String::new() }
    }

    #[track_caller]
    fn assert_fails_with(&self, cause: &str, case: &str) {
        assert!(self.status == Some(1) && self.errors.contains(cause), "{case}: {self:?}");
    }
}

fn folder_with(name: &str, contents: impl AsRef<[u8]>) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), contents).unwrap();
    folder
}

/// Gives the binary these words and then a file with this name and contents.
fn lectern(words: &str, name: &str, contents: impl AsRef<[u8]>, input: &[u8]) -> Outcome {
    let command = Command::new(LECTERN).args(words.split(' ')).arg(name);
    Outcome::of(command, folder_with(name, contents).path(), input)
}

fn compilation(language: &str, text: &str) -> Compilation {
    let (language, sources) = (Language::named(language).unwrap(), Sources::single("t", text));
    let options = Options { level: Level::O0, verify: true, ..Options::default() };
    Compilation::new(Input { language, sources }, options)
}

/// The messages for a program; what is accepted must give IR that verifies.
fn messages(language: &str, text: &str) -> String {
    let mut compilation = compilation(language, text);
    let _ = compilation.load(Target::named("interp").unwrap());
    compilation.messages(MessageFormat::Short)
}
