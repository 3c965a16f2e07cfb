//! The pipeline as a library, and the tables of languages and targets that it draws on.
//!
//! This is the only crate of the compiler that touches files or starts programs.

mod bytecode;
mod c;
mod compilation;
mod error;
mod input;
mod jvm;
mod languages;
mod launch;
mod output;
mod show;
mod signals;
mod steps;
mod streams;
mod targets;
mod watch;

pub use bytecode::{Bytecode, BytecodeForm, JasminOptions, Runnable};
pub use compilation::{Compilation, Launcher};
pub use error::Error;
pub use input::{Input, read_source};
pub use jvm::ONE_JASMIN_CLASS;
pub use languages::{LANGUAGES, Language};
pub use lectern_ir::fault::message as fault_message;
pub use lectern_opt::Level;
pub use lectern_source::MessageFormat;
pub use lectern_x64::Cpu;
pub use output::Destination;
pub use show::stages;
pub use signals::{is_interrupted, uninterrupted};
pub use streams::{print, tell};
pub use targets::{TARGETS, Target};

/// How to compile. A target ignores what does not concern it.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub level: Level,
    /// Keeps what a debugger needs.
    pub debug: bool,
    /// None for the level of this processor.
    pub cpu: Option<Cpu>,
    /// How many general registers the allocator may use; None for all.
    pub registers: Option<u8>,
    pub gc_stress: bool,
    /// Runs the IR verifier after each pass, and the allocation checker.
    pub verify: bool,
    pub timings: bool,
    /// The name of the file that is being built, for code that tells how to build itself.
    pub output_name: Option<String>,
}
