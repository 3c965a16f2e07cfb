//! A warden: a process of one thread that starts each step, watches it and ends it.
//!
//! It adopts every orphan below it, so a child cannot leave by starting a session or by forking
//! twice, and "no child is left" means that all of the step has gone.

use std::fs::File;
use std::io::{self, PipeReader, Read, Seek, Write};
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::prctl::set_child_subreaper;
use nix::sys::signal::{SigSet, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};

use super::pool::{Reply, receive, send};
use super::tree::Tree;
use super::{Bounds, Ending, Finished, Limit, PATIENCE, Step, confine};

/// Between two looks at a step's time and memory. Most steps end before the first.
const INTERVAL_MS: u8 = 25;

/// Serves the judge that is on the standard streams, until it goes.
pub(crate) fn serve() -> io::Result<()> {
    set_child_subreaper(true)?;
    let signals = SigSet::from_iter([Signal::SIGCHLD, Signal::SIGTERM, Signal::SIGHUP]);
    signals.thread_block()?;
    let signals = SignalFd::with_flags(&signals, SfdFlags::SFD_CLOEXEC | SfdFlags::SFD_NONBLOCK)?;
    let scratch: PathBuf = receive(&mut io::stdin())?;
    while let Ok(step) = receive::<Step>(&mut io::stdin()) {
        let reply: Reply = match run(&step, &signals) {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => break,
            outcome => outcome.map_err(|cause| cause.to_string()),
        };
        if send(&mut io::stdout(), &reply).is_err() {
            break;
        }
    }
    crate::files::discard(&scratch);
    Ok(())
}

fn run(step: &Step, signals: &SignalFd) -> io::Result<Finished> {
    let mut input = File::from(memfd_create(c"input", MFdFlags::MFD_CLOEXEC)?);
    input.write_all(&step.input)?;
    input.rewind()?;
    let ((output, to_output), (errors, to_errors)) = (io::pipe()?, io::pipe()?);
    let to_errors = if step.is_merged { to_output.try_clone()? } else { to_errors };

    let mut command = Command::new(&step.words[0]);
    command.args(&step.words[1..]).current_dir(&step.folder);
    command.env_clear().envs(step.environment.iter().cloned());
    command.stdin(input).stdout(to_output).stderr(to_errors);
    confine::confine(&mut command, step)?;
    let mut tree = Tree::start(command)?;

    let mut streams = [output, errors].map(|pipe| Stream { pipe: Some(pipe), bytes: vec![] });
    let stopped = watch(&mut tree, &mut streams, &step.bounds, signals);
    tree.end();
    let stopped = stopped?;
    for stream in &mut streams {
        while stream.read()? {}
    }
    let exceeded = stopped.or_else(|| excess(&tree, &streams, &step.bounds));
    let ending = exceeded.map(Ending::Exceeded).or(tree.ending).expect("it has ended");
    let [output, errors] = streams.map(|stream| stream.bytes);
    Ok(Finished { ending, output, errors })
}

/// Waits until the first process ends, or the step breaks a limit.
fn watch(
    tree: &mut Tree,
    streams: &mut [Stream; 2],
    bounds: &Bounds,
    signals: &SignalFd,
) -> io::Result<Option<Limit>> {
    let (started, judge) = (Instant::now(), io::stdin());
    let mut looked = started;
    loop {
        let [output, errors] = streams.each_ref().map(|it| it.pipe.as_ref().map(AsFd::as_fd));
        let sources = [output, errors, Some(judge.as_fd()), Some(signals.as_fd())];
        let mut polled: Vec<_> =
            sources.iter().flatten().map(|&fd| PollFd::new(fd, PollFlags::POLLIN)).collect();
        poll(&mut polled, INTERVAL_MS)?;
        let mut events = polled.iter().map(|source| source.any() == Some(true));
        let [has_output, has_errors, mut must_stop, _] =
            sources.map(|source| source.is_some() && events.next() == Some(true));

        while let Some(signal) = signals.read_signal()? {
            must_stop |= signal.ssi_signo != Signal::SIGCHLD as u32;
        }
        if must_stop {
            return Err(io::ErrorKind::Interrupted.into());
        }
        for (stream, _) in streams.iter_mut().zip([has_output, has_errors]).filter(|it| it.1) {
            stream.read()?;
        }
        tree.reap();
        if tree.ending.is_some() {
            return Ok(None);
        }
        if looked.elapsed() >= Duration::from_millis(INTERVAL_MS.into()) {
            tree.measure();
            looked = Instant::now();
        }
        let is_late = started.elapsed().as_secs_f64() > bounds.seconds * PATIENCE;
        if let Some(limit) = excess(tree, streams, bounds).or(is_late.then_some(Limit::Clock)) {
            return Ok(Some(limit));
        }
    }
}

fn excess(tree: &Tree, streams: &[Stream; 2], bounds: &Bounds) -> Option<Limit> {
    let printed = streams.iter().map(|stream| stream.bytes.len() as u64).sum::<u64>();
    let broken = [
        (printed > bounds.output_bytes, Limit::Output),
        (tree.peak_processes > bounds.processes, Limit::Processes),
        (tree.peak_bytes > bounds.memory_bytes, Limit::Memory),
        (tree.seconds() > bounds.seconds, Limit::Processor),
    ];
    broken.into_iter().find(|&(is_broken, _)| is_broken).map(|(_, limit)| limit)
}

struct Stream {
    /// None after its end.
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
}

impl Stream {
    /// Takes some of what is there, and tells whether there was any. It never waits, since a step
    /// with no sandbox may have handed its end of the pipe to a server.
    fn read(&mut self) -> io::Result<bool> {
        let Some(pipe) = &mut self.pipe else { return Ok(false) };
        if poll(&mut [PollFd::new(pipe.as_fd(), PollFlags::POLLIN)], 0u8)? == 0 {
            return Ok(false);
        }
        let mut buffer = [0; 16 << 10];
        match pipe.read(&mut buffer)? {
            0 => self.pipe = None,
            count => self.bytes.extend_from_slice(&buffer[..count]),
        }
        Ok(self.pipe.is_some())
    }
}
