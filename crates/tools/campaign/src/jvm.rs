//! One JVM for many programs, since it takes longer to start than any of them takes to run.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::run::{Outcome, PATIENCE, cannot_start};

const HOST: &str = include_str!("Host.java");

/// What the host prints after a program's output, and before its status.
const END: &[u8] = b"\0\0end of the program\0";

/// Each run leaves a thread and some classes behind.
const MOST_RUNS: usize = 500;

pub(crate) struct Jvm {
    child: Child,
    output: BufReader<ChildStdout>,
    errors: PathBuf,
    runs_left: usize,
}

impl Jvm {
    pub(crate) fn start(folder: &Path) -> io::Result<Jvm> {
        fs::write(folder.join("Host.java"), HOST)?;
        let errors = folder.join("errors");
        let mut child = Command::new("java")
            .args(["-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:TieredStopAtLevel=1", "Host.java"])
            .arg(PATIENCE.as_secs().to_string())
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(File::options().create(true).append(true).open(&errors)?)
            .spawn()
            .map_err(|cause| cannot_start(Path::new("java"), &cause))?;
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        Ok(Jvm { child, output, errors, runs_left: MOST_RUNS })
    }

    /// Runs the folder's `program.jar` on its `input`.
    pub(crate) fn run(&mut self) -> io::Result<Outcome> {
        self.child.stdin.as_mut().expect("it is piped").write_all(b"\n")?;
        let mut output = vec![];
        while !output.ends_with(END) && self.output.read_until(0, &mut output)? > 0 {}
        output.truncate(output.len().saturating_sub(END.len()));
        let mut status = String::new();
        self.output.read_line(&mut status)?;
        let status =
            status.trim().parse().map_err(|_| "it does not end, or the JVM does".to_owned());
        self.runs_left = if status.is_ok() { self.runs_left - 1 } else { 0 };
        let errors = fs::read(&self.errors)?;
        if !errors.is_empty() {
            File::create(&self.errors)?;
        }
        Ok(Outcome { output, errors, status })
    }

    pub(crate) fn is_fit(&self) -> bool {
        self.runs_left > 0
    }
}

impl Drop for Jvm {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
