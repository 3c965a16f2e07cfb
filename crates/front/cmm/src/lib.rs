//! The front end for C--: [`lexer`], [`parser`], [`check`](mod@check) and [`lower`], in that order.
//! `docs/cmm.md` describes the language.

mod arithmetic;
mod ast;
mod check;
mod error;
mod foreign;
mod lexer;
mod literal;
mod lower;
mod parser;
mod show;
mod types;

use lectern_ir::Module;
use lectern_source::{Diagnostic, Diagnostics, Outline, SourceFile, Sources, Stage, dump_tokens};

use ast::Tree;
use check::Checked;

use show::Detail;

const ONE_FILE: &str = "a C-- program is a single file";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Program,
    /// As a handout prints it: functions with no `main`, or bare statements, which become the
    /// function `fragment`.
    Fragment,
    /// A file of lectern's library. It has no checks, positions, entry or initialised globals but
    /// constants, and passing a string does not share it. A prototype with no body names a function
    /// that the module already has. The type `bytes` refers to a vector of `char`, such as a
    /// literal.
    Library,
}

/// Adds a program to a module that has the library's declarations. A refused one adds nothing.
pub fn compile(sources: &Sources, module: &mut Module, mode: Mode, diagnostics: &mut Diagnostics) {
    let errors = diagnostics.error_count();
    if let Some((file, tree, checked)) = analyse(sources, mode, false, diagnostics)
        && diagnostics.error_count() == errors
    {
        lower::lower(&tree, &checked, file, module, mode);
    }
}

/// Finds all that [`compile`] would report.
pub fn check(sources: &Sources, mode: Mode, diagnostics: &mut Diagnostics) {
    analyse(sources, mode, false, diagnostics);
}

/// A stage of a program or a fragment, with the mistakes found up to that stage. None if
/// they kept it from being reached.
pub fn show(sources: &Sources, stage: Stage, diagnostics: &mut Diagnostics) -> Option<Outline> {
    if let Stage::Symbols | Stage::Typed = stage {
        let (file, tree, checked) = analyse(sources, Mode::Fragment, true, diagnostics)?;
        return Some(match stage {
            Stage::Symbols => show::symbols(&tree, file, &checked),
            _ => show::tree(&tree, file, Detail::Typed(&checked)),
        });
    }
    let file = sources.only_file(ONE_FILE, diagnostics)?;
    let tokens = lexer::tokenize(file, diagnostics);
    if stage == Stage::Tokens {
        return Some(dump_tokens(file, &tokens));
    }
    let (tree, _) = parser::parse(file, &tokens, diagnostics);
    Some(match stage {
        Stage::Cst => show::tree(&tree, file, Detail::Concrete).with_tokens(file, &tokens),
        _ => show::tree(&tree, file, Detail::Abstract),
    })
}

fn analyse<'a>(
    sources: &'a Sources,
    mode: Mode,
    keeps_trail: bool,
    diagnostics: &mut Diagnostics,
) -> Option<(&'a SourceFile, Tree, Checked)> {
    let file = sources.only_file(ONE_FILE, diagnostics)?;
    let errors = diagnostics.error_count();
    let tokens = lexer::tokenize(file, diagnostics);
    let (tree, is_whole) = parser::parse(file, &tokens, diagnostics);
    drop(tokens);
    let has_syntax_errors = diagnostics.error_count() > errors;
    let mut checked =
        is_whole.then(|| check::check(&tree, mode, has_syntax_errors, keeps_trail))?;
    diagnostics.extend(checked.errors.drain(..).map(Diagnostic::from));
    Some((file, tree, checked))
}
