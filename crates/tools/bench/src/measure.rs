//! Running and timing whole processes.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

#[derive(Clone, Copy)]
pub(crate) struct Measure {
    /// From spawn to exit.
    pub seconds: f64,
    /// The most resident memory of the process or any child. Linux counts this tool's own few MiB
    /// as the least.
    pub peak_bytes: u64,
}

/// The least time and the most memory of each command. They take turns, so that a change in the
/// machine's load falls on all alike.
pub(crate) fn best_of(rounds: u32, commands: &mut [Command], input: &Path) -> Result<Vec<Measure>> {
    let mut measures = vec![Measure { seconds: f64::INFINITY, peak_bytes: 0 }; commands.len()];
    for _ in 0..rounds {
        for (command, best) in commands.iter_mut().zip(&mut measures) {
            command.stdin(File::open(input)?).stdout(Stdio::null());
            let start = Instant::now();
            let used = command.spawn().with_context(|| cannot_start(command))?.wait4()?;
            best.seconds = best.seconds.min(start.elapsed().as_secs_f64());
            best.peak_bytes = best.peak_bytes.max(used.rusage.maxrss);
            ensure!(used.status.success(), "{command:?} failed: {}", used.status);
        }
    }
    Ok(measures)
}

/// The standard output of a command that must succeed.
pub(crate) fn output_of(command: &mut Command, input: &Path) -> Result<Vec<u8>> {
    command.stdin(File::open(input)?).stdout(Stdio::piped()).stderr(Stdio::inherit());
    let output = command.output().with_context(|| cannot_start(command))?;
    ensure!(output.status.success(), "{command:?} failed: {}", output.status);
    Ok(output.stdout)
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start {}; is it installed?", command.get_program().display())
}
