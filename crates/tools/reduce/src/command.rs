//! `lectern reduce`. The doc comments on the arguments are the text of `--help`.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use clap::builder::PossibleValuesParser;
use lectern_driver::{Destination, Error, Input, LANGUAGES, Language};
use process_control::{ChildExt, Control};

use crate::{Program, Progress, line_count, reduce};

/// Shrink a program for as long as a command succeeds on it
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
            fs::read(path).map_err(|cause| Error::io(&format!("read `{}`", path.display()), &cause))
        };
        let input = self.input.as_ref().map(read).transpose()?.unwrap_or_default();
        let program = Program { language, text: &sources.files()[0].text, input: &input };
        let inputs: Vec<PathBuf> = [&self.file].into_iter().chain(&self.input).cloned().collect();
        let file = self.output.clone().filter(|path| path.as_os_str() != "-");
        let keeps_up = file.as_ref().is_some_and(|path| path.is_file() || !path.exists());
        let destination = Destination::plain(file.unwrap_or("-".into()), &inputs)?;

        let folder = tempfile::tempdir().map_err(|cause| Error::io("make a folder", &cause))?;
        let name = self.file.file_name().filter(|&name| name != "-");
        let candidate = folder.path().join(name.unwrap_or("program".as_ref()));
        let (started, limit) = (Instant::now(), Duration::from_secs(self.time_limit.into()));
        if !self.succeeds(&candidate, program.text, limit.max(LEAST_PATIENCE), true)? {
            return Err(Error::Failed(format!(
                "the command must succeed on `{}` itself, and it does not",
                self.file.display(),
            )));
        }
        if keeps_up {
            destination.write(program.text)?;
        }

        let patience = LEAST_PATIENCE.max(started.elapsed() * 10);
        let (mut failure, mut unwritten, mut written) = (None, None, program.text.to_vec());
        let holds = |text: &[u8]| {
            failure.is_none()
                && self.succeeds(&candidate, text, patience, false).unwrap_or_else(|error| {
                    failure = Some(error);
                    false
                })
        };
        let progress = |Progress { best, tests }: Progress| {
            if io::stderr().is_terminal() {
                tell(&format!("\r\x1b[K{} lines after {tests} tests", line_count(best)));
            }
            if keeps_up && best != written {
                (unwritten, written) = (destination.write(best).err(), best.to_vec());
            }
        };
        let reduced = reduce(&program, limit.saturating_sub(started.elapsed()), holds, progress);
        tell(&format!(
            "{}{} lines became {}, in {} tests{}\n",
            if io::stderr().is_terminal() { "\r\x1b[K" } else { "" },
            line_count(program.text),
            line_count(&reduced.text),
            reduced.tests,
            if reduced.is_complete { "" } else { "; time ran out, and more may go" },
        ));
        if !keeps_up {
            destination.write(&reduced.text)?;
        }
        failure.or(unwritten).map_or(Ok(()), Err)
    }

    /// A command that outlasts `patience` has failed. With `is_heard` it may print its errors.
    fn succeeds(
        &self,
        path: &Path,
        text: &[u8],
        patience: Duration,
        is_heard: bool,
    ) -> Result<bool, Error> {
        fs::write(path, text).map_err(|cause| Error::io("write a temporary file", &cause))?;
        let (name, words) = self.command.split_first().expect("clap requires one");
        let mut command = Command::new(name);
        command.args(words.iter().map(|word| if word == "{}" { path.as_os_str() } else { word }));
        command.args((!words.iter().any(|word| word == "{}")).then_some(path));
        let mut run = || {
            let input = self.input.as_ref().map(File::open).transpose()?;
            command.stdin(input.map_or(Stdio::null(), Stdio::from)).stdout(Stdio::null());
            let errors = if is_heard { Stdio::inherit() } else { Stdio::null() };
            let mut child = command.stderr(errors).spawn()?;
            child.controlled().time_limit(patience).terminate_for_timeout().wait()
        };
        let status =
            run().map_err(|cause| Error::io(&format!("run `{}`", name.display()), &cause))?;
        Ok(status.is_some_and(|status| status.success()))
    }
}

/// A test may take this long, or ten times as long as the first.
const LEAST_PATIENCE: Duration = Duration::from_secs(10);

fn tell(text: &str) {
    // A failure to report leaves nowhere to report it.
    let _ = io::stderr().write_all(text.as_bytes());
}
