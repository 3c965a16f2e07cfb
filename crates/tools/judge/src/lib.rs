//! Tests, grades and fuzzes students' compilers, as a `judge.toml` describes them.
//!
//! A command loads the `config` and its `suite`, and opens a `workshop`, which builds a submission
//! and holds a `trial` for each case, in a `room`. Every step of those runs in `process`. The
//! `results` go to one or more of the formats in `report`. A class has a `roll`, and each submission
//! is first taken out of its `wrapping`.

mod commands;
mod compare;
mod config;
mod copy;
mod files;
mod fingerprint;
mod grade;
mod landmarks;
mod obstacle;
mod presets;
mod process;
mod reach;
mod reference;
mod report;
mod results;
mod roll;
mod room;
mod suite;
mod text;
mod trial;
mod unzip;
mod workshop;
mod wrapping;

use std::io::Write;

use lectern_driver::Error;

pub use commands::Judge;

/// In colour if standard output is a terminal that wants it.
fn print(text: &str) -> Result<(), Error> {
    let written = anstream::stdout().write_all(text.as_bytes());
    written.map_err(|cause| Error::io("write the output", &cause))
}
