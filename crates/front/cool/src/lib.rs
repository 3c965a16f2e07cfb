//! The front end for COOL: [`lexer`], [`parser`], [`check`](mod@check) and [`lower()`], in that
//! order. Each phase is public and gives its errors as values, so that a course's formats can stand
//! between any two. `docs/cool.md` describes the language.

pub mod ast;
pub mod check;
mod explain;
pub mod lexer;
mod lower;
pub mod parser;
mod places;
pub mod program;
mod show;

use lectern_ir::Module;
use lectern_source::{Diagnostics, Extent, Sources};

use ast::Tree;
use check::ErrorKind;
use lexer::{Fault, Kind};
pub use lower::lower;
use parser::Recovery;
pub use places::Places;
use program::Program;
pub use show::show;

/// Adds a program to a module that has the library's declarations. A refused one adds nothing.
pub fn compile(
    sources: &Sources,
    module: &mut Module,
    extent: Extent,
    diagnostics: &mut Diagnostics,
) {
    if let Some(program) = analyse(sources, extent, diagnostics) {
        lower(&program, sources, module);
    }
}

/// The checked program, unless it has errors.
pub fn analyse(
    sources: &Sources,
    extent: Extent,
    diagnostics: &mut Diagnostics,
) -> Option<Program> {
    match parse(sources, extent, diagnostics) {
        Ok(tree) => analyse_tree(tree, extent, diagnostics),
        Err(remains) => {
            // The main program may be among what is missing, as it may in a fragment.
            check_tree(*remains?, Extent::Fragment, diagnostics);
            None
        }
    }
}

/// As [`analyse`], for a program that is parsed already.
pub fn analyse_tree(tree: Tree, extent: Extent, diagnostics: &mut Diagnostics) -> Option<Program> {
    let (program, is_sound) = check_tree(tree, extent, diagnostics);
    is_sound.then_some(program)
}

fn check_tree(tree: Tree, extent: Extent, diagnostics: &mut Diagnostics) -> (Program, bool) {
    let (program, mut errors) = check::check(tree);
    if extent == Extent::Fragment {
        errors.retain(|error| {
            !matches!(error.kind, ErrorKind::NoMainClass | ErrorKind::NoMainMethod)
        });
    }
    errors.retain(|error| match error.kind {
        ErrorKind::UndefinedParent(name)
        | ErrorKind::UndefinedClass(_, name)
        | ErrorKind::Undeclared { name, .. }
        | ErrorKind::UndefinedMethod { name, .. } => !program.tree.skipped_names.contains(&name),
        _ => true,
    });
    explain::static_errors(&program, &errors, diagnostics);
    (program, errors.is_empty())
}

/// After an error it gives what remains of the tree, unless a comment or a string that went wrong
/// may have swallowed a declaration.
fn parse(
    sources: &Sources,
    extent: Extent,
    diagnostics: &mut Diagnostics,
) -> Result<Tree, Option<Box<Tree>>> {
    let errors_before = diagnostics.error_count();
    let (mut tree, mut is_worth_checking) = (Tree::default(), extent == Extent::Program);
    for file in sources.files() {
        let mut tokens = lexer::tokenize(file, &mut tree.symbols);
        let swallows = |kind| matches!(kind, Kind::Error(fault) if fault != Fault::Stray);
        is_worth_checking &= !tokens.iter().any(|token| swallows(token.kind));
        explain::lexical_errors(file, &mut tokens, diagnostics);
        if tokens.len() > 1 {
            let has_class = tokens.iter().any(|token| token.kind == Kind::Class);
            let errors = match extent {
                Extent::Fragment if !has_class => parser::parse_fragment(&tokens, &mut tree),
                _ => parser::parse(&tokens, &mut tree, Recovery::Balanced),
            };
            explain::syntax_errors(file, &tokens, &errors, diagnostics);
        }
    }
    match diagnostics.error_count() == errors_before {
        true => Ok(tree),
        false => Err(is_worth_checking.then(|| tree.into())),
    }
}
