//! The front end for Scheme, and for the fifteen weekly languages of Indiana's compiler course.
//! `docs/scheme.md` describes them.
//!
//! ```text
//! read ─► weeks: verify ─► 1 to 9 ───► words ──────────────────────► IR
//!    │                 └─► 10 to 15 ─┐
//!    └──► everyday Scheme ───────────┴► expand ─► analyze ─► lower ─► IR
//! ```

mod analyze;
mod entry;
mod expand;
mod kinds;
mod lower;
mod primitives;
mod program;
mod read;
mod show;
mod weeks;
mod words;

use bumpalo::Bump;
use lectern_ir::Module;
use lectern_source::{Diagnostic, Diagnostics, Outline, SourceFile, Sources, Stage, dump_tokens};

use expand::{Dialect, expand};
use program::Program;
use read::{Form, Reader};
use weeks::Feature;
pub use weeks::{Operand, Operation, Statement, Week};

/// Adds a program to a module that has the library's declarations. A refused one adds nothing.
/// With no week, a valid program of any week is taken as that, and all else as everyday Scheme.
pub fn compile(
    sources: &Sources,
    week: Option<Week>,
    module: &mut Module,
    diagnostics: &mut Diagnostics,
) {
    with_reading(sources, week, diagnostics, |file, _, reading| match reading {
        Reading::Words(week, program) => words::lower(program, week, file, module),
        Reading::Scheme(mut program) => {
            program.keeps_all = module.decls.debug.is_unoptimized;
            let (flow, closures) = analyze::analyze(&mut program);
            lower::lower(&program, &flow, &closures, file, module);
        }
    });
}

/// Finds all that [`compile`] would report.
pub fn check(sources: &Sources, week: Option<Week>, diagnostics: &mut Diagnostics) {
    with_reading(sources, week, diagnostics, |_, _, _| ());
}

/// The statements of a program of week 1, if it is one.
pub fn week_one(sources: &Sources, diagnostics: &mut Diagnostics) -> Option<Vec<Statement>> {
    with_reading(sources, Some(Week::new(1)), diagnostics, |_, forms, _| {
        weeks::week_one_statements(&forms[0])
    })
}

/// A stage of a program as text: `Cst` is the s-expressions, `Ast` the core language, and `Typed`
/// adds the kinds of value that each expression may have. None if the stage was not reached.
pub fn show(
    sources: &Sources,
    week: Option<Week>,
    stage: Stage,
    diagnostics: &mut Diagnostics,
) -> Option<Outline> {
    let outline = |forms: &[Form]| {
        let mut outline = Outline::default();
        forms.iter().for_each(|form| form.outline(&mut outline));
        outline
    };
    match stage {
        Stage::Tokens => with_forms(sources, diagnostics, |file, _, _| {
            Ok(dump_tokens(file, &read::tokens(file)))
        }),
        Stage::Cst => with_forms(sources, diagnostics, |_, _, forms| Ok(outline(forms))),
        Stage::Symbols => None,
        Stage::Ast | Stage::Typed => {
            with_reading(sources, week, diagnostics, |_, forms, reading| match reading {
                Reading::Words(..) => outline(forms),
                Reading::Scheme(mut program) => {
                    let analysis = (stage == Stage::Typed).then(|| analyze::analyze(&mut program));
                    show::outline(&program, analysis.as_ref())
                }
            })
        }
    }
}

/// A valid program.
enum Reading<'a> {
    Words(Week, &'a Form<'a>),
    Scheme(Box<Program<'a>>),
}

type Refusal = Vec<Diagnostic>;

fn with_forms<T>(
    sources: &Sources,
    diagnostics: &mut Diagnostics,
    work: impl for<'a> FnOnce(&'a SourceFile, &mut Reader<'a>, &'a [Form<'a>]) -> Result<T, Refusal>,
) -> Option<T> {
    let file = sources.only_file("a Scheme program is a single file", diagnostics)?;
    let arena = Bump::new();
    let mut reader = Reader::new(&arena);
    let forms = reader.file(file).map_err(|error| vec![error]);
    forms
        .and_then(|forms| work(file, &mut reader, forms))
        .map_err(|errors| diagnostics.extend(errors))
        .ok()
}

fn with_reading<T>(
    sources: &Sources,
    week: Option<Week>,
    diagnostics: &mut Diagnostics,
    work: impl for<'a> FnOnce(&'a SourceFile, &'a [Form<'a>], Reading<'a>) -> T,
) -> Option<T> {
    with_forms(sources, diagnostics, |file, reader, forms| {
        Ok(work(file, forms, understand(forms, week, reader)?))
    })
}

fn understand<'a>(
    forms: &'a [Form<'a>],
    week: Option<Week>,
    reader: &mut Reader<'a>,
) -> Result<Reading<'a>, Refusal> {
    if let Some(errors) =
        week.map(|week| weeks::verify(week, forms)).filter(|errors| !errors.is_empty())
    {
        return Err(errors);
    }
    let program = match week.or_else(|| weeks::infer(forms)) {
        Some(week) if week.has(Feature::Words) => return Ok(Reading::Words(week, &forms[0])),
        Some(_) => expand(forms, Dialect::Weekly, reader)?,
        None => expand(forms, Dialect::Everyday, reader)
            .map_err(|errors| weeks::nearer_reading(forms, errors))?,
    };
    Ok(Reading::Scheme(Box::new(program)))
}
