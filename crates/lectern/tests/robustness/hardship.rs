//! Too little memory, too little disk, and interrupts.

use std::fs;
use std::io::Read;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::Stdio;

use snapbox::cmd::Command;

use crate::languages::{ALL, CMM};
use crate::{LECTERN, Outcome, folder_with};

const JASMIN: &str = ".class public T\n.super java/lang/Object\n";

/// Runs a line of shell in which `lectern` is the binary.
fn shell(folder: &Path, line: &str) -> Outcome {
    let command = Command::new("sh").arg("-c").arg(line.replace("lectern", "\"$0\"")).arg(LECTERN);
    Outcome::of(command, folder, b"1\n2\n3\n")
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|entry| entry.file_name().display().to_string()).collect()
}

#[test]
fn every_command_refuses_an_endless_source_by_its_limit() {
    for words in [
        "run --lang cmm",
        "build --lang cool",
        "check --lang ada",
        "check --lang jasmin",
        "show tokens --lang scheme",
        "jasmin",
        "course ncku",
        "course viper",
        "course cycles",
        "course p523",
        "course cool-lexer",
        "explore --lang cmm",
        "explain color",
        "explain links --lang cmm",
        "debug --lang cmm",
    ] {
        let outcome = shell(".".as_ref(), &format!("ulimit -v 524288; lectern {words} /dev/zero"));
        outcome.assert_fails_with("larger than the limit of 64 MiB", words);
    }
    for files in ["/dev/zero", "/dev/null --input /dev/zero"] {
        let line = format!("ulimit -v 524288; lectern reduce --lang cmm {files} -- true");
        shell(".".as_ref(), &line).assert_fails_with("larger than the limit of 64 MiB", files);
    }
}

#[test]
fn the_limit_on_source_is_for_all_files_together() {
    let folder = folder_with("t.cl", vec![b' '; 33 << 20]);
    shell(folder.path(), "lectern check t.cl t.cl").assert_fails_with("together", "");
}

#[test]
fn every_language_runs_in_256_mib_of_address_space() {
    for syntax in ALL {
        let folder = folder_with(syntax.file, syntax.around(""));
        for flags in ["", "-t interp"] {
            let line = format!("ulimit -v 262144; lectern run {flags} {}", syntax.file);
            assert_eq!(shell(folder.path(), &line).output.trim_end(), "1", "{line}");
        }
    }
}

#[test]
fn running_out_of_memory_is_an_error_and_no_abort() {
    let folder = folder_with("t.cmm", CMM.around(&"a = a * b + c;".repeat(1_000_000)));
    for words in
        ["build t.cmm", "show ast t.cmm", "disasm /dev/zero", "course cool-parser </dev/zero"]
    {
        let outcome = shell(folder.path(), &format!("ulimit -v 131072; lectern {words}"));
        outcome.assert_fails_with("error: lectern ran out of memory", words);
        assert_eq!(names_in(folder.path()), ["t.cmm"]);
    }
}

#[test]
fn a_file_that_finds_no_room_leaves_the_old_one() {
    let folder = folder_with("t.cmm", CMM.around(""));
    fs::write(folder.path().join("t.j"), JASMIN).unwrap();
    fs::write(folder.path().join("T.class"), "old").unwrap();
    for words in [
        "build t.cmm -o T.class",
        "build -t jvm t.cmm -o T.class",
        "build -t jvm t.cmm -o classes/",
        "course ncku t.cmm T.class",
        "jasmin t.j",
    ] {
        let outcome = shell(folder.path(), &format!("ulimit -f 0; lectern {words}"));
        outcome.assert_fails_with("file too large", words);
        assert_eq!(names_in(folder.path()), ["T.class", "t.cmm", "t.j"], "{words}");
        assert_eq!(fs::read(folder.path().join("T.class")).unwrap(), b"old");
    }
}

#[test]
fn output_that_cannot_be_written_is_an_error() {
    let folder = folder_with("t.cmm", CMM.around(""));
    fs::write(folder.path().join("t.j"), JASMIN).unwrap();
    for (words, cause) in [
        ("build t.cmm -o /dev/full", "no storage space"),
        ("build t.cmm -o - >/dev/full", "cannot write the output: no storage space"),
        ("explore t.cmm -o /dev/full", "no storage space"),
        ("explain select a+b >/dev/full", "no storage space"),
        ("show ir t.cmm >/dev/full", "no storage space"),
        ("run -t interp t.cmm >/dev/full", "no storage space"),
        ("run t.cmm >/dev/full", "could not be written"),
        ("run -t jvm t.cmm >/dev/full", "could not be written"),
        ("run -t jvm -O0 t.cmm >/dev/full", "could not be written"),
        ("run -t c t.cmm >/dev/full", "could not be written"),
        ("course ncku t.cmm >/dev/full", "no storage space"),
        ("course cool-lexer t.cmm >/dev/full", "no storage space"),
    ] {
        shell(folder.path(), &format!("lectern {words}")).assert_fails_with(cause, words);
    }
}

#[test]
fn a_read_only_folder_is_an_error() {
    let folder = folder_with("t.cmm", CMM.around(""));
    fs::write(folder.path().join("t.j"), JASMIN).unwrap();
    // The superuser may write anywhere, so another user runs a copy of the binary.
    let is_root = shell(folder.path(), "cp lectern copy; chmod 555 .; id -u").output == "0\n";
    for words in [
        "build t.cmm",
        "build -t jvm t.cmm -o classes/",
        "jasmin t.j",
        "explore t.cmm",
        "reduce t.cmm -o r.cmm -- true",
    ] {
        let mut command = std::process::Command::new(folder.path().join("copy"));
        if is_root {
            command.uid(65534);
        }
        let outcome =
            Outcome::of(Command::from_std(command).args(words.split(' ')), folder.path(), b"");
        outcome.assert_fails_with("permission denied", words);
    }
    shell(folder.path(), "chmod 755 .");
    assert_eq!(names_in(folder.path()), ["copy", "t.cmm", "t.j"]);
}

#[test]
fn an_interrupt_ends_a_running_program_with_nothing_left() {
    let folder = folder_with("t.cmm", "int main() { while (true) cout << 1 << endl; }");
    for target in lectern_driver::Target::runnable() {
        let mut command = std::process::Command::new(LECTERN);
        command.args(["run", "t.cmm", "-t", target.name]).env("TMPDIR", folder.path());
        let mut child = command.current_dir(&folder).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = child.stdout.take().unwrap();
        output.read_exact(&mut [0]).unwrap();
        shell(folder.path(), &format!("kill {}", child.id()));
        // The output ends only when no process is left that holds it.
        std::io::copy(&mut output, &mut std::io::sink()).unwrap();
        let status = child.wait().unwrap();
        assert!(status.signal() == Some(15) || status.code() == Some(143), "{status}");
        assert_eq!(names_in(folder.path()), ["t.cmm"], "{}", target.name);
    }
}
