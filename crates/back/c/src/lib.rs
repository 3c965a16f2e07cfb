//! The C back end: typed IR to one C11 file that a person can read.
//!
//! ```text
//! survey, facts ─► names ─► function ─► link
//! the whole                 IR to       the types, adapters and support
//! program                   statements  that the functions need
//! ```

mod adapters;
mod escape;
mod expr;
mod facts;
mod function;
mod link;
mod names;
mod reserved;
mod start;
mod support;
mod types;

use std::collections::BTreeSet;

use lectern_ir::{Bytes, Decls, FuncId, Global, Module, Objects, Record, Shape, Sig, parallel};
use lectern_source::Sources;
use lectern_typed::Survey;

use adapters::Adapter;
use facts::Facts;
use names::FileNames;

/// What the C compiler is to be given besides the file, its level and the libraries. Without the
/// last, it may take an endless loop to end.
pub const COMPILER_FLAGS: [&str; 3] = ["-std=c11", "-fno-math-errno", "-fno-finite-loops"];

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// Where the lines come from that comments show.
    pub sources: Option<&'a Sources>,
    /// What the file will be called, if not after the source.
    pub file_name: Option<&'a str>,
}

pub struct File {
    pub text: String,
    /// As the linker takes them.
    pub libraries: Vec<&'static str>,
}

/// A module with no entry gives its functions and no `main`.
pub fn translate(module: &Module, options: Options) -> File {
    let (decls, survey) = (&module.decls, Survey::of(module));
    let (facts, names) = (Facts::of(module, &survey), FileNames::of(module));
    let program =
        Program { decls, options, survey, facts, names, objects: Objects::new(&decls.types) };
    let functions = parallel::map_bodies(module.functions().collect(), |(), body| {
        (body.id, function::translate(body.clone(), &program))
    });
    link::link(&program, functions.into_iter().collect())
}

/// All that is decided before any code is written.
struct Program<'a> {
    decls: &'a Decls,
    options: Options<'a>,
    survey: Survey,
    facts: Facts,
    names: FileNames,
    objects: Objects,
}

/// Something that code mentions, and that the file must therefore define.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Need {
    Support(String),
    /// The name of a record, and its fields.
    Record(Record),
    Fields(Record),
    /// The type of the slices of such elements.
    Slice(Shape),
    FunctionType(Sig),
    Class(Shape),
    String(Bytes),
    Global(Global),
    Function(FuncId),
    Adapter(Adapter),
}

/// Spells one definition, and notes what that needs.
struct Writer<'a> {
    program: &'a Program<'a>,
    needs: BTreeSet<Need>,
}

impl<'a> Writer<'a> {
    fn new(program: &'a Program<'a>) -> Writer<'a> {
        Writer { program, needs: BTreeSet::new() }
    }

    /// Gives back the name of a piece of the support.
    fn support(&mut self, name: impl Into<String>) -> String {
        let name = name.into();
        self.needs.insert(Need::Support(name.clone()));
        name
    }
}

struct Definition {
    /// Empty for anything but a function.
    prototype: String,
    text: String,
    needs: BTreeSet<Need>,
}
