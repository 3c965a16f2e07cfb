//! Shrinks a program while it stays valid and keeps some property, such as showing a fault.
//!
//! It is written once, over the concrete tree that every front end gives. The property may be slow
//! to test, so it is asked only about programs that lectern has already compiled and run.

mod command;
mod edit;
mod layout;
mod moves;
mod search;
mod style;
mod syntax;
mod validity;

use std::time::Duration;

use lectern_driver::Language;

pub use command::Arguments;
use edit::Draft;
use style::Style;

/// Makes `program`, which must have the property, as small as it can while `holds` is true of it.
///
/// `holds` sees no text twice, and only programs that get as far under lectern as `program` does:
/// they compile, end soon if it does, and end without a run-time error if it does. If lectern
/// refuses `program`, they are refused with some of the same messages.
///
/// No test is started after `limit`. `progress` is called after each one.
pub fn reduce(
    program: &Program,
    limit: Duration,
    mut holds: impl FnMut(&[u8]) -> bool,
    mut progress: impl FnMut(Progress),
) -> Reduced {
    search::Search::new(program, limit, &mut holds, &mut progress).run()
}

/// Makes one of the reducer's edits, with no check. `choose` gives a number below its argument.
/// Such programs have shapes that nobody would write, and so test a compiler well.
pub fn mutate(program: &Program, mut choose: impl FnMut(usize) -> usize) -> Option<Vec<u8>> {
    let syntax = program.parse(program.text).filter(|syntax| syntax.nodes.len() > 1)?;
    let make = [moves::delete, moves::hoist, moves::simplify][choose(3)];
    let site = make(&syntax, &Style::of(program.language), 1 + choose(syntax.nodes.len() - 1));
    let mut draft = Draft::new(&syntax);
    draft.apply(site.edits.get(choose(site.edits.len().max(1)))?);
    Some(draft.text())
}

#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub language: &'static Language,
    pub text: &'a [u8],
    /// Its standard input.
    pub input: &'a [u8],
}

#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// The smallest program so far that has the property.
    pub best: &'a [u8],
    pub tests: usize,
}

#[derive(Clone, Debug)]
pub struct Reduced {
    pub text: Vec<u8>,
    /// How often the property was tested.
    pub tests: usize,
    /// False if time ran out first.
    pub is_complete: bool,
}

pub fn line_count(text: &[u8]) -> usize {
    text.split_inclusive(|&byte| byte == b'\n').count()
}
