//! Running what was built, on each target.

use std::fmt::Display;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use lectern_ir::Module;
use process_control::{ChildExt, Control};
use tempfile::TempDir;

use crate::jvm::Jvm;
use crate::ways::Way;

/// Thousands of times what a generated program needs, so that a busy machine gives no false alarm.
pub(crate) const PATIENCE: Duration = Duration::from_secs(20);
const MOST_OUTPUT: usize = 4 << 20;
const MEMORY: u32 = 512 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Outcome {
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
    /// The exit status, or why there is none.
    pub status: Result<u8, String>,
}

impl Outcome {
    pub(crate) fn broken(cause: impl Display) -> Outcome {
        Outcome { output: vec![], errors: vec![], status: Err(cause.to_string()) }
    }

    /// The first way in which this is not as `expected`.
    pub(crate) fn difference(&self, expected: &Outcome) -> String {
        let first_line = |what: &str, own: &[u8], other: &[u8]| {
            let (own, other) = (String::from_utf8_lossy(own), String::from_utf8_lossy(other));
            let (mut own, mut other) = (own.split('\n'), other.split('\n'));
            let (line, own, other) = (1..)
                .map(|line| (line, own.next(), other.next()))
                .find(|(_, own, other)| own != other || own.is_none())
                .expect("the lines end");
            let show =
                |line: Option<&str>| line.map_or("missing".into(), |line| format!("{line:.200?}"));
            format!("line {line} of its {what} is {}, not {}", show(own), show(other))
        };
        match &self.status {
            Err(cause) => format!("{cause} {}", String::from_utf8_lossy(&self.errors)),
            _ if self.errors != expected.errors => {
                first_line("errors", &self.errors, &expected.errors)
            }
            _ if self.output != expected.output => {
                first_line("output", &self.output, &expected.output)
            }
            Ok(status) => format!("its status is {status}, not {:?}", expected.status),
        }
    }
}

pub(crate) fn interpret(module: &Module, mut input: &[u8], gc_stress: bool, steps: u64) -> Outcome {
    let (mut output, mut errors) = (vec![], vec![]);
    let environment = lectern_interp::Environment {
        input: &mut input,
        output: &mut output,
        errors: &mut errors,
        arguments: &[],
    };
    let options = lectern_interp::Options { gc_stress, memory: MEMORY, steps: Some(steps) };
    let status = lectern_interp::run(module, environment, &options);
    Outcome { output, errors, status: status.map_err(|error| error.to_string()) }
}

/// What one thread keeps from program to program.
pub(crate) struct Runner {
    folder: TempDir,
    jvm: Option<Jvm>,
    /// The C compiler, and its flags.
    cc: Vec<String>,
}

impl Runner {
    pub(crate) fn new(cc: &str) -> io::Result<Runner> {
        let cc = cc.split_whitespace().map(String::from).collect();
        Ok(Runner { folder: tempfile::tempdir()?, jvm: None, cc })
    }

    pub(crate) fn run(&mut self, way: Way, file: &[u8], input: &[u8]) -> Outcome {
        let outcome = self.write("input", input).and_then(|_| match way.target.name {
            _ if way.target.is_native => self.write("program", file).and_then(|_| self.start()),
            "jvm" => self.run_jar(file),
            "c" => self.run_c(file),
            name => Err(io::Error::other(format!("the campaign cannot run `{name}` code"))),
        });
        outcome.unwrap_or_else(Outcome::broken)
    }

    fn run_jar(&mut self, jar: &[u8]) -> io::Result<Outcome> {
        self.write("program.jar", jar)?;
        let mut jvm = self.jvm.take().map_or_else(|| Jvm::start(self.folder.path()), Ok)?;
        let outcome = jvm.run()?;
        self.jvm = jvm.is_fit().then_some(jvm);
        Ok(outcome)
    }

    fn run_c(&self, text: &[u8]) -> io::Result<Outcome> {
        self.write("program.c", text)?;
        let words = self.cc.iter().map(String::as_str).chain(lectern_c::COMPILER_FLAGS);
        let rest = ["program.c", "-o", "program", "-lm", "-lgc", "-pthread"];
        self.build(&words.chain(rest).collect::<Vec<_>>())?;
        self.start()
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Makes a new file, which may be executed.
    pub(crate) fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o700);
        // Some file systems write an old file to the disk when it is cut short.
        fs::remove_file(self.path(name)).ok();
        io::Write::write_all(
            &mut options.write(true).create_new(true).open(self.path(name))?,
            bytes,
        )
    }

    /// Runs an outside compiler, which must succeed.
    pub(crate) fn build(&self, words: &[&str]) -> io::Result<()> {
        let mut command = Command::new(words[0]);
        let built = command.args(&words[1..]).current_dir(self.folder.path()).output();
        let built = built.map_err(|cause| cannot_start(Path::new(words[0]), &cause))?;
        match built.status.success() {
            true => Ok(()),
            false => Err(io::Error::other(format!(
                "{} refused it: {:.2000}",
                words[0],
                String::from_utf8_lossy(&built.stderr)
            ))),
        }
    }

    /// Runs the file `program` on the file `input`.
    pub(crate) fn start(&self) -> io::Result<Outcome> {
        self.execute(&self.path("program"), &[])
    }

    pub(crate) fn execute(&self, program: &Path, arguments: &[&str]) -> io::Result<Outcome> {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(self.folder.path())
            .stdin(File::open(self.path("input"))?);
        let child = loop {
            match command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn() {
                // Another thread's child holds the file open until it has started.
                Err(cause) if cause.kind() == io::ErrorKind::ExecutableFileBusy => {
                    std::thread::yield_now()
                }
                started => break started.map_err(|cause| cannot_start(program, &cause))?,
            }
        };
        let mut size = 0;
        let fits = move |chunk: &[u8]| {
            size += chunk.len();
            Ok(size < MOST_OUTPUT)
        };
        let control = child.controlled_with_output().stdout_filter(fits).stderr_filter(fits);
        let Some(done) = control.time_limit(PATIENCE).terminate_for_timeout().wait()? else {
            return Ok(Outcome::broken("it does not end"));
        };
        let status = done.status.code().map(|code| code as u8);
        let status = status.ok_or_else(|| format!("it ends with {}", done.status));
        Ok(Outcome { output: done.stdout, errors: done.stderr, status })
    }
}

pub(crate) fn cannot_start(program: &Path, cause: &io::Error) -> io::Error {
    io::Error::other(format!("cannot start `{}`: {cause}", program.display()))
}
