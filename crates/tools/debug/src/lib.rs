//! A source-level debugger for lectern's native executables.
//!
//! | Module | Job |
//! |---|---|
//! | `program` | What the executable says of itself, in ELF symbols and DWARF |
//! | `process` | The running program, through ptrace |
//! | `stack` | Frames, and the variables in them |
//! | `values` | Looking into values, printing them and computing with them |
//! | `control` | Breakpoints, watchpoints and stepping |
//! | `commands` | What the user types |

use std::ffi::OsString;

use lectern_source::Sources;

/// What to do besides the commands that are typed.
pub struct Script {
    pub commands: Vec<String>,
    /// Whether to end after those commands.
    pub is_batch: bool,
    /// The program's own.
    pub arguments: Vec<OsString>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the value is optimized out")]
    OptimizedOut,
    #[error("{0}")]
    Message(String),
}

cfg_select! {
    all(target_os = "linux", target_arch = "x86_64") => {
        #[macro_use]
        mod plumbing;

        mod commands;
        mod control;
        mod process;
        mod program;
        mod stack;
        mod values;

        /// Debugs an executable that was built with `-g`. Gives 1 if a command of a batch failed.
        pub fn debug(executable: Vec<u8>, sources: &Sources, script: Script) -> Result<u8, Error> {
            let program = program::Program::read(executable.leak())?;
            commands::converse(&program, sources, script)
        }
    }
    _ => {
        pub fn debug(_: Vec<u8>, _: &Sources, _: Script) -> Result<u8, Error> {
            Err(Error::Message("the debugger needs x86-64 Linux".into()))
        }
    }
}
