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
use lectern_source::{Diagnostic, Diagnostics, SourceFile, Sources, dump_tokens};

pub use check::{Checked, Rules, check_tree};
pub use error::{CheckError, Problem};
pub use lexer::Kind;
pub use parser::{Parsed, parse};
use show::Detail;

/// What [`show()`] can print.
pub const STAGES: &[&str] = &["tokens", "cst", "ast", "symbols", "typed"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Program,
    /// As a handout prints it: functions with no `main`, or bare statements, which become the
    /// function `fragment`.
    Fragment,
}

/// Adds a program to a module that has the library's declarations. A refused one adds nothing.
pub fn compile(sources: &Sources, module: &mut Module, mode: Mode, diagnostics: &mut Diagnostics) {
    let errors = diagnostics.error_count();
    if let Some(file) = only_file(sources, diagnostics)
        && let Some((tree, checked)) = analyse(file, mode, diagnostics)
        && diagnostics.error_count() == errors
    {
        lower::lower(&tree, &checked, file, module);
    }
}

/// Finds all that [`compile`] would report.
pub fn check(sources: &Sources, diagnostics: &mut Diagnostics) {
    if let Some(file) = only_file(sources, diagnostics) {
        analyse(file, Mode::Program, diagnostics);
    }
}

/// One of the [`STAGES`] of a program or a fragment as text, with the mistakes found up to that
/// stage. None if they kept it from being reached.
pub fn show(sources: &Sources, stage: &str, diagnostics: &mut Diagnostics) -> Option<String> {
    let file = only_file(sources, diagnostics)?;
    let outline = match stage {
        "tokens" => {
            let (tokens, _) = lexer::tokenize(file, diagnostics);
            diagnostics.extend(tokens.iter().filter_map(|&token| lexer::explain(file, token)));
            return Some(dump_tokens(file, &tokens));
        }
        "cst" => {
            let Parsed { tree, tokens, .. } = parse(file, Mode::Fragment, diagnostics);
            show::tree(&tree, file, Detail::Concrete).with_tokens(file, &tokens)
        }
        "ast" => show::tree(&parse(file, Mode::Fragment, diagnostics).tree, file, Detail::Abstract),
        "symbols" => show::symbols(&analyse(file, Mode::Fragment, diagnostics)?.0, file),
        _ => {
            let (tree, checked) = analyse(file, Mode::Fragment, diagnostics)?;
            show::tree(&tree, file, Detail::Typed(&checked))
        }
    };
    Some(outline.to_string())
}

fn analyse(
    file: &SourceFile,
    mode: Mode,
    diagnostics: &mut Diagnostics,
) -> Option<(ast::Tree, Checked)> {
    let Parsed { tree, is_whole, .. } = parse(file, mode, diagnostics);
    let rules = Rules { needs_main: mode == Mode::Program, ..Rules::default() };
    let mut checked = is_whole.then(|| check_tree(&tree, rules))?;
    diagnostics.extend(error::diagnose(std::mem::take(&mut checked.errors), file));
    Some((tree, checked))
}

fn only_file<'a>(sources: &'a Sources, diagnostics: &mut Diagnostics) -> Option<&'a SourceFile> {
    match sources.files() {
        [_, second, ..] => {
            diagnostics.push(Diagnostic::error(second.span(0..0), "a Viper program is one file"));
            None
        }
        files => files.first(),
    }
}
