//! `lectern explore` and `lectern explain`, through the binary.

mod browser;
mod exercises;
mod pages;
mod reading;

use std::path::{Path, PathBuf};

use snapbox::cmd::Command;

struct Outcome {
    status: i32,
    out: String,
    errors: String,
}

fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples")
}

/// Runs in `examples`, with the words of a command line and this standard input.
fn lectern(line: &str, input: &str) -> Outcome {
    let command = Command::new(env!("CARGO_BIN_EXE_lectern")).args(line.split(' '));
    let output =
        command.current_dir(examples()).env("NO_COLOR", "1").stdin(input).output().unwrap();
    let [out, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!errors.contains("internal fault"), "{line}\n{input}\n{errors}");
    Outcome { status: output.status.code().unwrap(), out, errors }
}

/// The steps with their blanks evened out, so that no line break hides a phrase.
fn explain(line: &str, input: &str) -> String {
    let outcome = lectern(&format!("explain {line}"), input);
    assert_eq!((outcome.status, outcome.errors.as_str()), (0, ""), "{}", outcome.out);
    evened(&outcome.out)
}

fn evened(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_in_order(text: &str, phrases: &[&str]) {
    let mut rest = text;
    for phrase in phrases {
        rest = rest
            .split_once(phrase)
            .unwrap_or_else(|| panic!("`{phrase}` is not in its place in\n{text}"))
            .1;
    }
}
