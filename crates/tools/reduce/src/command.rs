//! `lectern reduce`. The doc comments on the arguments are the text of `--help`.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use clap::builder::PossibleValuesParser;
use lectern_driver::{
    Destination, Error, Input, LANGUAGES, Language, is_interrupted, tell, uninterrupted,
};
use lectern_source::{MAX_SOURCE_BYTES, plural, read_bytes};
use process_control::{ChildExt, Control};

use crate::{Program, Progress, line_count, reduce};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    lectern reduce big.cmm -o small.cmm -- sh -c './compiler \"$0\" 2>&1 | grep -q Segmentation'")]
pub struct Arguments {
    /// The program, which is left as it is
    file: PathBuf,
    /// The language [default: told by the extension]
    #[arg(long, value_parser = PossibleValuesParser::new(LANGUAGES.iter().map(|it| it.name)))]
    lang: Option<String>,
    /// The file to write, which always holds the smallest program so far [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The program's standard input, which COMMAND gets too
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Stop after this long, with the smallest program so far
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    time_limit: u32,
    /// Exits with 0 for a program worth keeping, whose path replaces `{}` or else comes last
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

impl Arguments {
    pub fn run(&self) -> Result<(), Error> {
        let language = self.lang.as_deref().and_then(Language::named);
        let Input { language, sources } = Input::read(std::slice::from_ref(&self.file), language)?;
        let read = |path: &PathBuf| {
            let bytes = File::open(path).and_then(|file| read_bytes(file, MAX_SOURCE_BYTES));
            bytes.map_err(|cause| Error::io(&format!("read `{}`", path.display()), &cause))
        };
        let input = self.input.as_ref().map(read).transpose()?.unwrap_or_default();
        let mut program = Program { language, text: &sources.files()[0].text, input: &input };
        // Reading a source drops a byte-order mark and CRs, which may be what shows the fault.
        let saved = self.file.is_file().then(|| read(&self.file)).transpose()?;
        let inputs: Vec<PathBuf> = [&self.file].into_iter().chain(&self.input).cloned().collect();
        let file = self.output.clone().filter(|path| path.as_os_str() != "-");
        let keeps_up = file.as_ref().is_some_and(|path| path.is_file() || !path.exists());
        let destination = Destination::plain(file.unwrap_or("-".into()), &inputs)?;

        let (started, limit) = (Instant::now(), Duration::from_secs(self.time_limit.into()));
        let shows_fault = |text: &[u8]| self.succeeds(text, limit.max(LEAST_PATIENCE), true);
        if !shows_fault(program.text)? {
            program.text = match saved.as_deref() {
                Some(saved) if saved != program.text && shows_fault(saved)? => saved,
                _ => {
                    return Err(Error::Failed(format!(
                        "the command must succeed on `{}` itself, and it does not",
                        self.file.display(),
                    )));
                }
            };
        }
        if keeps_up {
            destination.write(program.text)?;
        }

        let patience = LEAST_PATIENCE.max(started.elapsed() * 10);
        let (mut failure, mut unwritten, mut written) = (None, None, program.text.to_vec());
        let holds = |text: &[u8]| {
            failure.is_none()
                && self.succeeds(text, patience, false).unwrap_or_else(|error| {
                    failure = Some(error);
                    false
                })
        };
        let progress = |Progress { best, tests }: Progress| {
            if io::stderr().is_terminal() {
                // The blanks cover the end of a longer line.
                tell(&format!("\r{} lines after {tests} tests  ", line_count(best)));
            }
            if keeps_up && best != written {
                (unwritten, written) = (destination.write(best).err(), best.to_vec());
            }
        };
        let reduced = reduce(&program, limit.saturating_sub(started.elapsed()), holds, progress);
        tell(&format!(
            "{}{} became {}, in {}{}\n",
            if io::stderr().is_terminal() { "\r" } else { "" },
            plural(line_count(program.text), "line"),
            line_count(&reduced.text),
            plural(reduced.tests, "test"),
            if reduced.is_complete { "" } else { "; time ran out, and more may go" },
        ));
        if !keeps_up {
            destination.write(&reduced.text)?;
        }
        failure.or(unwritten).map_or(Ok(()), Err)
    }

    /// A command that outlasts `patience` has failed. With `is_heard` it may print its errors. Even
    /// an interrupt leaves no file and no process behind.
    fn succeeds(&self, text: &[u8], patience: Duration, is_heard: bool) -> Result<bool, Error> {
        uninterrupted(|| {
            let cannot_write = |cause| Error::io("write a temporary file", &cause);
            let folder =
                tempfile::Builder::new().prefix("lectern").tempdir().map_err(cannot_write)?;
            let name = self.file.file_name().filter(|&name| name != "-");
            let path = folder.path().join(name.unwrap_or("program".as_ref()));
            fs::write(&path, text).map_err(cannot_write)?;
            let outcome = self.start(&path, is_heard).and_then(|child| finish(child, patience));
            outcome
                .map_err(|cause| Error::io(&format!("run `{}`", self.command[0].display()), &cause))
        })
    }

    fn start(&self, path: &Path, is_heard: bool) -> io::Result<Child> {
        let (name, words) = self.command.split_first().expect("clap requires one");
        let mut command = Command::new(name);
        command.args(words.iter().map(|word| if word == "{}" { path.as_os_str() } else { word }));
        command.args((!words.iter().any(|word| word == "{}")).then_some(path));
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let input = self.input.as_ref().map(File::open).transpose()?;
        command.stdin(input.map_or(Stdio::null(), Stdio::from)).stdout(Stdio::null());
        command.stderr(if is_heard { Stdio::inherit() } else { Stdio::null() }).spawn()
    }
}

/// Whether the child succeeds in time. Whatever it has started is stopped with it.
fn finish(mut child: Child, patience: Duration) -> io::Result<bool> {
    let (started, mut status) = (Instant::now(), None);
    while status.is_none() && started.elapsed() < patience && !is_interrupted() {
        status = child.controlled().time_limit(Duration::from_millis(50)).wait()?;
    }
    // The group may be empty by now.
    #[cfg(unix)]
    let _ = nix::sys::signal::killpg(
        nix::unistd::Pid::from_raw(child.id() as i32),
        nix::sys::signal::Signal::SIGKILL,
    );
    child.kill().and_then(|()| child.wait())?;
    Ok(status.is_some_and(|status| status.success()))
}

/// A test may take this long, or ten times as long as the first.
const LEAST_PATIENCE: Duration = Duration::from_secs(10);
