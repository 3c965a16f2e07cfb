//! `lectern reduce`, with `grep` as the test.
#![cfg(unix)]

use std::fs;

use snapbox::cmd::{Command, OutputAssert};

const PROGRAM: &str = "int main() {\n    int a = 5;\n    cout << a * 77;\n}\n";

fn reduce(words: &str) -> (OutputAssert, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("big.cmm"), PROGRAM).unwrap();
    let command = Command::new(env!("CARGO_BIN_EXE_lectern")).current_dir(folder.path());
    let outcome = command.args(["reduce", "big.cmm"]).args(words.split(' ')).assert();
    assert_eq!(fs::read_to_string(folder.path().join("big.cmm")).unwrap(), PROGRAM);
    (outcome, folder)
}

#[test]
fn the_result_is_printed_or_saved() {
    let small = "int main() { 77; }\n";
    let (outcome, _) = reduce("-- grep 77");
    outcome.success().stdout_eq(small).stderr_eq("4 lines became 1, in [..] tests\n");
    let (outcome, folder) = reduce("-o small.cmm -- grep 77 {} /dev/null");
    outcome.success().stdout_eq("");
    assert_eq!(fs::read_to_string(folder.path().join("small.cmm")).unwrap(), small);
}

#[test]
fn mistakes_are_named() {
    for (words, message) in [
        ("-- grep 78", "the command must succeed on `big.cmm` itself, and it does not"),
        ("-- ./absent", "cannot run `./absent`: no such file or folder"),
        ("-o big.cmm -- true", "`big.cmm` is an input; name the output with `-o`"),
    ] {
        reduce(words).0.code(1).stderr_eq(format!("error: {message}\n"));
    }
}

/// The test starts a process that holds lectern's standard error open, and interrupts lectern.
#[test]
fn an_interrupt_leaves_no_file_and_no_process() {
    let (folder, temporary) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("big.cmm"), PROGRAM).unwrap();
    let script = "(sleep 60; echo stray >&2) & kill -TERM $PPID; wait";
    let command = Command::new(env!("CARGO_BIN_EXE_lectern")).current_dir(folder.path());
    let command = command.args(["reduce", "big.cmm", "--", "sh", "-c", script]);
    command.env("TMPDIR", temporary.path()).assert().interrupted().stderr_eq("");
    assert_eq!(fs::read_dir(temporary.path()).unwrap().count(), 0);
}

#[test]
fn a_fault_that_needs_the_files_own_line_ends_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("big.cmm"), PROGRAM.replace('\n', "\r\n")).unwrap();
    let command = Command::new(env!("CARGO_BIN_EXE_lectern")).current_dir(folder.path());
    command.args(["reduce", "big.cmm", "-o", "small.cmm", "--", "grep", "\r"]).assert().success();
    let small = fs::read_to_string(folder.path().join("small.cmm")).unwrap();
    assert!(small.contains('\r') && !small.contains("77"), "{small:?}");
}
