//! The language `cool-typed`: the tree that the semantic phase of a COOL course prints, as a
//! program to run. The course's own phases read their input through this crate too.

mod marks;
mod reader;

use lectern_cool::program::Program;
use lectern_ir::Module;
use lectern_source::{Diagnostic, Diagnostics, Extent, Sources};

pub use marks::{Marks, lines, unquote};
pub use reader::{BINARY_TAGS, Dump, NO_TYPE, UNARY_TAGS, read_tree};

/// Adds a program to a module that has the library's declarations. A refused one adds nothing.
pub fn compile(
    sources: &Sources,
    module: &mut Module,
    extent: Extent,
    diagnostics: &mut Diagnostics,
) {
    if let Some((program, marks)) = analyse(sources, extent, diagnostics) {
        lectern_cool::lower(&program, &marks, module);
    }
}

/// The checked program, unless it has errors. Code that trusted a wrong type could do anything,
/// so the types are inferred afresh, and the dump's own earn a warning where they differ.
pub fn analyse(
    sources: &Sources,
    extent: Extent,
    found: &mut Diagnostics,
) -> Option<(Program, Marks)> {
    let mut dump = Dump::default();
    for file in sources.files() {
        read_tree(file, &mut dump).map_err(|error| found.push(error)).ok()?;
    }
    let program = lectern_cool::analyse_tree(dump.tree, extent, found)?;
    let untyped = program.tree.symbols.names.get(NO_TYPE);
    if let Some((_, first)) = dump.types.first()
        && dump.types.iter().all(|(_, ty)| Some(ty.name) == untyped)
    {
        let warning = Diagnostic::warning(first.span, "this tree has no types");
        found.push(warning.help("it is a parser's output, not yet a semantic phase's"));
        return Some((program, dump.marks));
    }
    for (expr, ty) in dump.types {
        let (said, inferred) = (program.tree.text(ty.name), program.type_name(program.types[expr]));
        if said != inferred {
            let message = format!("the tree says `{said}`, but the type is `{inferred}`");
            let warning = Diagnostic::warning(ty.span, message);
            found.push(warning.related(program.tree[expr].anchor, "of this expression"));
        }
    }
    Some((program, dump.marks))
}
