//! Running one untrusted step within limits, and leaving nothing of it behind.

#[cfg(target_os = "linux")]
mod confine;
#[cfg(target_os = "linux")]
mod pool;
#[cfg(not(target_os = "linux"))]
mod portable;
#[cfg(target_os = "linux")]
mod tree;
#[cfg(target_os = "linux")]
mod warden;

use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::text;

#[cfg(not(target_os = "linux"))]
pub(crate) use portable::{Pool, check_sandbox, serve};
#[cfg(target_os = "linux")]
pub(crate) use {confine::check_sandbox, pool::Pool, warden::serve};

/// A step that waits, or shares a busy machine, may take this many times its processor time.
const PATIENCE: f64 = 3.0;

#[derive(Serialize, Deserialize)]
pub(crate) struct Step {
    /// The program and its arguments.
    pub words: Vec<OsString>,
    pub folder: PathBuf,
    /// All of it: nothing is inherited.
    pub environment: Vec<(OsString, OsString)>,
    pub input: Vec<u8>,
    /// Sends standard error to standard output, in the order written.
    pub is_merged: bool,
    pub bounds: Bounds,
    pub sandbox: Option<Grants>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Bounds {
    /// Of processor time, over all processes.
    pub seconds: f64,
    pub memory_bytes: u64,
    pub output_bytes: u64,
    pub file_bytes: u64,
    pub processes: usize,
}

/// All that a sandboxed step may reach.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Grants {
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    /// A network that holds only the step itself.
    pub has_loopback: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Finished {
    pub ending: Ending,
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Ending {
    Status(u8),
    Signal(u8),
    Exceeded(Limit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Limit {
    Processor,
    Clock,
    Memory,
    Processes,
    Output,
    File,
}

impl Ending {
    /// A shell reports a command that signal N ended as the status 128 + N.
    fn of_status(status: i32) -> Ending {
        const FILE_TOO_LARGE: i32 = 128 + 25;
        match status {
            FILE_TOO_LARGE => Ending::Exceeded(Limit::File),
            129..=159 => Ending::Signal(status as u8 - 128),
            _ => Ending::Status(u8::try_from(status).unwrap_or(u8::MAX)),
        }
    }

    /// As the end of a sentence that starts with who ended so.
    pub(crate) fn describe(self, bounds: &Bounds) -> String {
        let mib = |bytes: u64| bytes as f64 / f64::from(1 << 20);
        match self {
            Ending::Status(status) => format!("exited with status {status}"),
            Ending::Signal(4) => "ran an illegal instruction (signal 4)".into(),
            Ending::Signal(6) => "aborted (signal 6)".into(),
            Ending::Signal(8) => "had an arithmetic fault (signal 8)".into(),
            Ending::Signal(11) => "had a segmentation fault (signal 11)".into(),
            Ending::Signal(signal) => format!("was ended by signal {signal}"),
            Ending::Exceeded(limit) => match limit {
                Limit::Processor => format!("used over {} s of processor time", bounds.seconds),
                Limit::Clock => format!("had not ended after {:.1} s", bounds.seconds * PATIENCE),
                Limit::Memory => format!("used over {} MiB of memory", mib(bounds.memory_bytes)),
                Limit::Processes => format!("had over {} processes", bounds.processes),
                Limit::Output => format!("printed over {} MiB", mib(bounds.output_bytes)),
                Limit::File => format!("wrote a file of over {} MiB", mib(bounds.file_bytes)),
            },
        }
    }
}

impl Finished {
    pub(crate) fn is_success(&self) -> bool {
        self.ending == Ending::Status(0)
    }

    /// How `who` ended, and what it said.
    pub(crate) fn account(&self, who: &str, bounds: &Bounds) -> String {
        let said = text::excerpt(&self.said());
        format!("{who} {}\n{said}", self.ending.describe(bounds)).trim_end().into()
    }

    /// Both streams.
    pub(crate) fn said(&self) -> String {
        text::decode(&[&self.errors[..], &self.output].concat())
    }
}
