//! Runs typed IR: the oracle for every pass, and the target that works on any host.
//!
//! Each function is translated to register bytecode when it is first called. The program's stacks
//! and heap are plain arrays, so its recursion is not ours, and IR that breaks a rule which the
//! verifier cannot see, by indexing out of range say, can harm nothing but its own data.

mod bytecode;
mod collect;
mod execute;
mod heap;
mod host;
mod machine;
mod memory;
mod translate;

use std::io::{self, Read, Write};

use lectern_ir::{Module, Stage};

/// Runs a verified module whose nested functions are lifted, and gives its exit status.
pub fn run(module: &Module, environment: Environment, options: &Options) -> Result<u8, Error> {
    let entry = module.decls.entry.ok_or(Error::NoEntry)?;
    if module.functions().any(|body| body.stage == Stage::Lowered) {
        return Err(Error::Lowered);
    }
    // Rebuilding it shortens the lifetime of the streams to that of the module.
    let Environment { input, output, errors, arguments } = environment;
    let environment = Environment { input, output, errors, arguments };
    let mut machine = machine::Machine::new(module, environment, options)?;
    let status = machine.run(entry);
    let flushed = machine.streams.flush();
    status.and_then(|status| flushed.map(|()| status))
}

/// All that the program sees of the world. The interpreter does the buffering.
pub struct Environment<'a> {
    pub input: &'a mut dyn Read,
    pub output: &'a mut dyn Write,
    pub errors: &'a mut dyn Write,
    /// Without the program's own name.
    pub arguments: &'a [Vec<u8>],
}

#[derive(Clone, Debug)]
pub struct Options {
    /// Collect at each of the first 10,000 allocations, then at growing intervals.
    pub gc_stress: bool,
    /// The most memory for data, in bytes. After the globals, half of it is the heap.
    pub memory: u32,
    /// The most blocks to run, for a program that may never end.
    pub steps: Option<u64>,
}

impl Default for Options {
    fn default() -> Options {
        Options { gc_stress: false, memory: 0xff00_0000, steps: None }
    }
}

/// Why a program did not start, or did not end by itself.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the program has no entry function")]
    NoEntry,
    #[error("the interpreter runs typed IR, and this IR is lowered")]
    Lowered,
    #[error("there is not enough memory for the program's globals and stacks")]
    NoMemory,
    #[error("stack overflow")]
    StackOverflow,
    #[error("out of memory")]
    HeapExhausted,
    #[error("the program did not end in the steps that it was given")]
    OutOfSteps,
    #[error("an exception was raised and not handled")]
    Unhandled,
    #[error("cannot read the input: {0}")]
    Input(io::Error),
    #[error("cannot write the output: {0}")]
    Output(io::Error),
    /// The IR did what it promises never to do.
    #[error("{fault}, in function `{function}` at line {line}")]
    Fault { fault: Fault, function: String, line: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("an access through null or outside memory")]
    BadAddress,
    #[error("an unchecked division by zero")]
    ZeroDivisor,
    #[error("a negative length")]
    NegativeLength,
    #[error("a call of a function that has no body here")]
    BadCall,
    #[error("a reference to an object of the wrong class")]
    BadClass,
    #[error("a `stack_release` of something that is no mark")]
    BadMark,
    #[error("a failure function returned")]
    FailureReturned,
    #[error("an `outer` place of a function that was not lifted")]
    NotLifted,
    #[error("control reached `unreachable`")]
    Unreachable,
}
