//! Running and timing whole processes.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// A command gets no further turn once it has used this many seconds for each round asked for.
const SECONDS_A_ROUND: f64 = 0.6;

#[derive(Clone, Copy)]
pub(crate) enum Clock {
    /// From spawn to exit.
    Wall,
    /// User and system time, over all threads and children.
    Processor,
}

#[derive(Clone, Copy)]
pub(crate) struct Measure {
    wall: f64,
    processor: f64,
    /// The most resident memory of the process or any child. Linux counts this tool's own peak as
    /// the least, so the tool holds nothing large.
    pub peak_bytes: u64,
}

impl Measure {
    pub(crate) fn seconds(self, clock: Clock) -> f64 {
        match clock {
            Clock::Wall => self.wall,
            Clock::Processor => self.processor,
        }
    }

    pub(crate) fn cell(self, clock: Clock) -> String {
        format!("{:.1} ms, {} MiB", self.seconds(clock) * 1e3, self.peak_bytes >> 20)
    }
}

/// One run of a command that must succeed.
pub(crate) fn once(command: &mut Command, input: &Path, output: Stdio) -> Result<Measure> {
    command.stdin(File::open(input)?).stdout(output);
    let start = Instant::now();
    let used = command.spawn().with_context(|| cannot_start(command))?.wait4()?;
    let wall = start.elapsed().as_secs_f64();
    ensure!(used.status.success(), "{command:?} failed: {}", used.status);
    let processor = (used.rusage.utime + used.rusage.stime).as_secs_f64();
    Ok(Measure { wall, processor, peak_bytes: used.rusage.maxrss })
}

/// The least time and the most memory of each command. They take turns, so that a change in the
/// machine's load falls on all alike.
pub(crate) fn best_of(rounds: u32, commands: &mut [Command], input: &Path) -> Result<Vec<Measure>> {
    let first = commands.iter_mut().map(|command| once(command, input, Stdio::null()));
    improve(first.collect::<Result<_>>()?, rounds, commands, input)
}

/// The rest of [`best_of`], after a first round that the caller has run.
pub(crate) fn improve(
    mut measures: Vec<Measure>,
    rounds: u32,
    commands: &mut [Command],
    input: &Path,
) -> Result<Vec<Measure>> {
    for taken in 1..rounds {
        for (command, best) in commands.iter_mut().zip(&mut measures) {
            if best.processor * f64::from(taken) < SECONDS_A_ROUND * f64::from(rounds) {
                let new = once(command, input, Stdio::null())?;
                best.wall = best.wall.min(new.wall);
                best.processor = best.processor.min(new.processor);
                best.peak_bytes = best.peak_bytes.max(new.peak_bytes);
            }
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
