//! Steps on a host other than Linux, where only the limits on the clock and on output hold.

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use process_control::{ChildExt, Control};

use super::{Ending, Finished, Limit, PATIENCE, Step};

pub(crate) struct Pool;

pub(crate) fn check_sandbox() -> Result<Option<&'static str>, String> {
    Err("the sandbox needs Linux".into())
}

pub(crate) fn serve() -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

impl Pool {
    pub(crate) fn new(_lectern: &Path, _scratch: &Path, _size: usize) -> io::Result<Pool> {
        Ok(Pool)
    }

    pub(crate) fn run(&self, step: &Step) -> io::Result<Finished> {
        let (mut input, output) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let errors = tempfile::tempfile()?;
        input.write_all(&step.input)?;
        input.rewind()?;
        let mut command = Command::new(&step.words[0]);
        command.args(&step.words[1..]).current_dir(&step.folder);
        command.env_clear().envs(step.environment.iter().cloned());
        command.stdin(input).stdout(output.try_clone()?);
        command.stderr(if step.is_merged { &output } else { &errors }.try_clone()?);

        let (started, mut child) = (Instant::now(), command.spawn()?);
        let ending = loop {
            let status = child.controlled().time_limit(Duration::from_millis(25)).wait()?;
            if output.metadata()?.len() + errors.metadata()?.len() > step.bounds.output_bytes {
                break Ending::Exceeded(Limit::Output);
            } else if let Some(status) = status {
                #[cfg(unix)]
                if let Some(signal) = status.signal() {
                    break Ending::of_status(128 + signal);
                }
                break Ending::of_status(status.code().unwrap_or(-1) as i32);
            } else if started.elapsed().as_secs_f64() > step.bounds.seconds * PATIENCE {
                break Ending::Exceeded(Limit::Clock);
            }
        };
        let _ = child.kill().and_then(|()| child.wait());
        let [output, errors] = [output, errors].map(|mut file| {
            let mut bytes = vec![];
            file.rewind()?;
            file.take(step.bounds.output_bytes).read_to_end(&mut bytes).map(|_| bytes)
        });
        Ok(Finished { ending, output: output?, errors: errors? })
    }
}
