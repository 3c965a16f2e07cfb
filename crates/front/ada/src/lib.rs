//! The front end for Ada/CS and the core of real Ada: [`lexer`], [`parser`], [`check`](mod@check)
//! and [`lower`], in that order. `docs/ada.md` describes both dialects.

mod ast;
mod check;
mod exact;
mod lexer;
mod lower;
mod parser;
mod show;
mod typed;

use lectern_ir::Module;
use lectern_source::{
    Diagnostic, Diagnostics, Extent, Outline, SourceFile, Sources, Span, Stage, dump_tokens,
};

use ast::Tree;
use check::Checked;
use parser::Shape;

const ONE_FILE: &str = "an Ada program is a single file here";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// The teaching language of Fischer and LeBlanc's *Crafting a Compiler*.
    AdaCs,
    /// Sequential Ada, as GNAT runs it.
    Core,
}

/// Adds a program to a module that has the library's declarations. A refused one adds nothing.
/// A fragment is declarations followed by statements, with no unit around them.
pub fn compile(
    sources: &Sources,
    dialect: Dialect,
    extent: Extent,
    module: &mut Module,
    diagnostics: &mut Diagnostics,
) {
    let errors = diagnostics.error_count();
    if let Some((file, tree, Checked { program, .. })) =
        analyse(sources, dialect, extent, diagnostics)
        && diagnostics.error_count() == errors
    {
        drop(tree);
        lower::lower(&program, dialect, file, module);
    }
}

/// Finds all that [`compile`] would report of a whole program.
pub fn check(sources: &Sources, dialect: Dialect, diagnostics: &mut Diagnostics) {
    analyse(sources, dialect, Extent::Program, diagnostics);
}

/// A stage of a program or a fragment as text, with the mistakes found up to there.
/// None if they kept it from being reached.
pub fn show(
    sources: &Sources,
    dialect: Dialect,
    stage: Stage,
    diagnostics: &mut Diagnostics,
) -> Option<Outline> {
    if let Stage::Symbols | Stage::Typed = stage {
        let (file, tree, checked) = analyse(sources, dialect, Extent::Fragment, diagnostics)?;
        return Some(match stage {
            Stage::Symbols => show::symbols(&checked),
            _ => show::tree(&tree, file, Some(&checked)),
        });
    }
    let file = sources.only_file(ONE_FILE, diagnostics)?;
    let tokens = lexer::tokenize(file, dialect, diagnostics);
    if stage == Stage::Tokens {
        return Some(dump_tokens(file, &tokens));
    }
    let parsed = parser::parse(file, &tokens, dialect, Extent::Fragment, diagnostics);
    let outline = show::tree(&parsed.tree, file, None);
    Some(if stage == Stage::Cst { outline.with_tokens(file, &tokens) } else { outline })
}

fn analyse<'a>(
    sources: &'a Sources,
    dialect: Dialect,
    extent: Extent,
    diagnostics: &mut Diagnostics,
) -> Option<(&'a SourceFile, Tree, Checked)> {
    let file = sources.only_file(ONE_FILE, diagnostics)?;
    let tokens = lexer::tokenize(file, dialect, diagnostics);
    let parser::Parsed { tree, names, shape } =
        parser::parse(file, &tokens, dialect, extent, diagnostics);
    drop(tokens);
    if shape == Shape::Sure {
        let checked = check::check(&tree, names, file, dialect, false, diagnostics);
        return Some((file, tree, checked));
    }
    if shape == Shape::InDoubt {
        // All is declared before its use, so the lines before the first error stand on their own.
        let line = |span| file.locate(span).line;
        let first = diagnostics.all().iter().map(|error| line(error.span)).min()?;
        let mut found = Diagnostics::default();
        check::check(&tree, names, file, dialect, true, &mut found);
        diagnostics.extend(found.all().iter().filter(|it| line(it.span.after()) < first).cloned());
    }
    None
}

impl Dialect {
    /// The error for a feature of full Ada that this dialect does not have.
    fn lacks(self, span: Span, feature: &str) -> Diagnostic {
        let message = match self {
            Dialect::AdaCs => format!("{feature} is not part of Ada/CS"),
            Dialect::Core => format!("{feature} is outside the Ada core that lectern supports"),
        };
        Diagnostic::error(span, message)
    }
}
