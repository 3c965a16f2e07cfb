//! Exam exercises, worked by the compiler's own passes.
//!
//! Each reads what an examiner hands over, gives it to the real pass as a [`paper`] processor's
//! code or as IR, and has the explorer's stories tell the events. This crate decides nothing but
//! the cheapest tiling, which the compiler does not look for.

mod code;
mod color;
mod declarations;
mod graph;
mod lexer;
mod links;
mod paper;
mod schedule;
mod select;
mod text;

use std::path::Path;

use lectern_driver::{Error, read_source};
use lectern_explore::Page;
use lectern_source::{Diagnostic, Diagnostics, MessageFormat, Sources, Span};

pub use color::ColorOptions;
pub use links::links;
pub use schedule::ScheduleOptions;

/// A worked exercise, in both its forms.
pub struct Lesson {
    pub text: String,
    pub page: Page,
    /// False if the steps end in a reason why it cannot be done.
    pub is_solved: bool,
}

/// Why an exercise was not worked.
pub struct Refusal {
    pub error: Error,
    /// For standard error: the mistake in the input, if that is the cause.
    pub messages: String,
}

pub fn color(file: &Path, options: &ColorOptions) -> Result<Lesson, Refusal> {
    work(Sources::default(), Some(file), |sources| color::work(sources, options))
}

/// With no `rules` they are x86-64's. `may_commute` lets the user's match with the operands of `+`
/// or `*` swapped.
pub fn select(
    expression: &str,
    rules: Option<&Path>,
    may_commute: bool,
) -> Result<Lesson, Refusal> {
    work(Sources::single("expression", expression), rules, |sources| {
        select::work(sources, may_commute)
    })
}

pub fn schedule(file: &Path, options: &ScheduleOptions) -> Result<Lesson, Refusal> {
    work(Sources::default(), Some(file), |sources| schedule::work(sources, options))
}

fn work(
    mut sources: Sources,
    file: Option<&Path>,
    exercise: impl FnOnce(&Sources) -> Result<Lesson, Mistake>,
) -> Result<Lesson, Refusal> {
    let plain = |error| Refusal { error, messages: String::new() };
    if let Some(path) = file {
        read_source(&mut sources, path).map_err(plain)?;
    }
    exercise(&sources).map_err(|mistake| match mistake {
        Mistake::Usage(cause) => plain(Error::Usage(cause)),
        Mistake::Input(diagnostic) => {
            let mut found = Diagnostics::default();
            found.push(*diagnostic);
            Refusal {
                error: Error::Refused,
                messages: found.render(&sources, MessageFormat::Human),
            }
        }
    })
}

enum Mistake {
    Input(Box<Diagnostic>),
    /// In the options.
    Usage(String),
}

impl Mistake {
    /// With the forms that would have been right.
    fn at(span: Span, message: impl Into<String>, help: &str) -> Mistake {
        Mistake::Input(Box::new(Diagnostic::error(span, message).help(help)))
    }
}
