//! `lectern judge`, on stand-in students. Each aims only at files and listeners made here.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

mod class;
mod courses;
mod fuzz;
mod sandbox;
mod set_up;
mod stored;
mod verdicts;
mod wrapped;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// Each case is a shell script that the "compiler" runs, and that may write a script to run next.
const SCRIPTS: &str = r#"version = 1
title = "Scripts"
[cases]
folder = "cases"
extension = "sh"
[compile]
command = 'sh "$SOURCE"'
makes = ["program"]
[run]
command = "test ! -f program || sh program"
"#;

/// Each submission has a `compiler`, which prints its answer.
const ANSWERS: &str = r#"version = 1
title = "Answers"
[cases]
folder = "cases"
extension = "txt"
[compile]
command = 'sh compiler "$SOURCE"'
"#;

struct Course(TempDir);

struct Said {
    status: i32,
    /// Both streams.
    text: String,
}

impl Course {
    fn new(config: &str) -> Course {
        let course = Course(tempfile::tempdir().unwrap());
        course.write("judge.toml", config);
        course
    }

    fn preset(name: &str) -> Course {
        let course = Course(tempfile::tempdir().unwrap());
        course.judge(&["init", "--course", name]).expect(0, "wrote judge.toml");
        course
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) -> &Course {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
        self
    }

    fn script(&self, name: &str, body: &str) -> &Course {
        self.write(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn edit(&self, old: &str, new: &str) {
        let config = self.read("judge.toml");
        assert!(config.contains(old), "{old}");
        self.write("judge.toml", config.replacen(old, new, 1));
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lectern"));
        command.arg("judge").args(words).current_dir(self.0.path());
        command
    }

    fn judge(&self, words: &[&str]) -> Said {
        Said::by(&mut self.command(words))
    }

    /// Each case's name and verdict, a line each.
    fn verdicts(&self, options: &[&str]) -> (String, Said) {
        let said = self.judge(&[&["run", "--json", "run.json"], options].concat());
        assert!(said.status < 2, "{}", said.text);
        let results = self.json("run.json");
        let cases = results["suite"]["cases"].as_array().unwrap().iter().enumerate();
        let lines = cases.map(|(index, case)| {
            let verdict = &results["submissions"][0]["cases"][index]["verdict"];
            format!("{} {}\n", case["name"].as_str().unwrap(), verdict.as_str().unwrap())
        });
        (lines.collect(), said)
    }

    /// Every case must get the verdict that names its group.
    fn expect_verdicts_by_group(&self, options: &[&str]) -> Said {
        let (verdicts, said) = self.verdicts(options);
        for line in verdicts.lines() {
            let (group, verdict) = (line.split('/').next(), line.rsplit(' ').next());
            assert_eq!(group, verdict, "{line}\n{}", said.text);
        }
        said
    }

    /// A C program beside this file.
    fn build_stand_in(&self, output: &str) {
        let mut cc = Command::new("cc");
        Said::by(cc.arg(here("stand_in.c")).arg("-o").arg(self.path(output))).expect(0, "");
    }
}

impl Said {
    fn by(command: &mut Command) -> Said {
        let output = command.output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        Said { status: output.status.code().unwrap(), text }
    }

    #[track_caller]
    fn expect(&self, status: i32, part: &str) -> &Said {
        assert!(
            self.status == status && self.text.contains(part),
            "{}\n{}",
            self.status,
            self.text
        );
        self
    }
}

fn here(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/judge").join(name)
}

fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    for _ in 0..6000 {
        if holds() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("waited a minute for {what}");
}

fn is_running(id: &str) -> bool {
    Path::new("/proc").join(id.trim()).exists()
}
