//! What each fuzz target does with its input. They are plain functions, so that the workspace's
//! lints keep them compiling; `fuzz/` only hands them to libFuzzer.
//!
//! Any answer will do, but for a panic, a hang or an overflow of the stack. Where a target has
//! variants, the input's length picks one, so that a seed or a finding is a file that lectern takes
//! as it is.
#![cfg(unix)]

mod bytecode;
mod course;
mod mutate;
mod source;

pub use bytecode::{class, jasmin};
pub use course::course;
pub use mutate::mutate_words;
pub use source::{ada, cmm, cool, ir, pipeline, scheme, viper};

use lectern_source::MessageFormat;

fn pick<T: Copy>(choices: &[T], number: usize) -> T {
    choices[number % choices.len()]
}

/// Snippets are rarely picked, since they cost more than all else together.
fn message_format(data: &[u8]) -> MessageFormat {
    match data.len() % 23 {
        0 => MessageFormat::Human,
        1 => MessageFormat::Json,
        _ => MessageFormat::Short,
    }
}
