//! The front end for JVM bytecode. `docs/bytecode.md` describes what it covers.
//!
//! It takes classes that have passed the verifier. A survey finds all that `main` can reach, in them
//! and in the Java library under `library/`, and only that is lowered. Knowing the whole program is
//! what lets a class be a plain record and nearly every array a plain vector.

mod generate;
mod hooks;
mod limits;
mod lower;
mod program;
mod survey;
mod unicode;

use lectern_classfile::Class;
use lectern_ir::Module;
use lectern_source::{Diagnostics, Sources};

/// A class of the program.
pub struct Unit {
    pub class: Class,
    pub source: Source,
}

/// What the positions in a class's code refer to. Each holds an index into [`Sources::files`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// The Jasmin text that it was assembled from.
    Jasmin(usize),
    /// The file that its line numbers count in, which is empty if that is not at hand.
    Compiled(usize),
}

/// Adds the program that starts in the class `main` to a module that has the library's
/// declarations. With no `main`, it adds every method of the classes. Each error names something
/// that only a JVM can run.
pub fn lower(
    units: Vec<Unit>,
    main: Option<&str>,
    sources: &Sources,
    module: &mut Module,
    diagnostics: &mut Diagnostics,
) {
    let names: Vec<_> = units.iter().map(|unit| unit.class.name.clone()).collect();
    let mut program = program::Program::new(units, sources);
    let survey = survey::Survey::of(&mut program, main, &names, module.decls.debug.is_wanted);
    limits::refuse_beyond(&mut program, &survey);
    if program.refusals.is_empty() {
        lower::lower(&mut program, &survey, module);
    }
    diagnostics.extend(program.refusals.into_values());
}
