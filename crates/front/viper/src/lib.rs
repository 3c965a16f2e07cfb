//! The front end for Viper: lexer, parser, checker and lowering, in that order.
//! `docs/viper.md` describes the language.

pub mod ast;
mod check;
mod error;
mod lexer;
mod lower;
mod parser;
mod show;

use lectern_ir::Module;
use lectern_source::{Diagnostics, Extent, Outline, SourceFile, Sources, Stage, dump_tokens};

pub use check::{Checked, Rules, check_tree};
pub use error::{CheckError, Problem};
pub use lexer::Kind;
pub use parser::{Parsed, parse};
use show::Detail;

const ONE_FILE: &str = "a Viper program is one file";

/// Adds a program to a module that has the library's declarations. A refused one adds nothing.
pub fn compile(
    sources: &Sources,
    module: &mut Module,
    extent: Extent,
    diagnostics: &mut Diagnostics,
) {
    let errors = diagnostics.error_count();
    if let Some(file) = sources.only_file(ONE_FILE, diagnostics)
        && let Some((tree, checked)) = analyse(file, extent, diagnostics)
        && diagnostics.error_count() == errors
    {
        lower::lower(&tree, &checked, file, module);
    }
}

/// Finds all that [`compile`] would report.
pub fn check(sources: &Sources, diagnostics: &mut Diagnostics) {
    if let Some(file) = sources.only_file(ONE_FILE, diagnostics) {
        analyse(file, Extent::Program, diagnostics);
    }
}

/// A stage of a program or a fragment as text, with the mistakes found up to that
/// stage. None if they kept it from being reached.
pub fn show(sources: &Sources, stage: Stage, diagnostics: &mut Diagnostics) -> Option<Outline> {
    let file = sources.only_file(ONE_FILE, diagnostics)?;
    Some(match stage {
        Stage::Tokens => {
            let (tokens, _) = lexer::tokenize(file, diagnostics);
            diagnostics.extend(tokens.iter().filter_map(|&token| lexer::explain(file, token)));
            return Some(dump_tokens(file, &tokens));
        }
        Stage::Cst => {
            let Parsed { tree, tokens, .. } = parse(file, Extent::Fragment, diagnostics);
            show::tree(&tree, file, Detail::Concrete).with_tokens(file, &tokens)
        }
        Stage::Ast => {
            show::tree(&parse(file, Extent::Fragment, diagnostics).tree, file, Detail::Abstract)
        }
        Stage::Symbols => show::symbols(&analyse(file, Extent::Fragment, diagnostics)?.0, file),
        Stage::Typed => {
            let (tree, checked) = analyse(file, Extent::Fragment, diagnostics)?;
            show::tree(&tree, file, Detail::Typed(&checked))
        }
    })
}

fn analyse(
    file: &SourceFile,
    extent: Extent,
    diagnostics: &mut Diagnostics,
) -> Option<(ast::Tree, Checked)> {
    let Parsed { tree, is_whole, .. } = parse(file, extent, diagnostics);
    let rules = Rules { needs_main: extent == Extent::Program, ..Rules::default() };
    let mut checked = is_whole.then(|| check_tree(&tree, rules))?;
    diagnostics.extend(error::diagnose(std::mem::take(&mut checked.errors), file));
    Some((tree, checked))
}
