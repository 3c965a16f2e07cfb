//! The weekly languages: one verifier, which the table of weeks steers.

mod binding;
mod grammar;
mod machine;
mod names;
mod table;

use lectern_source::{Diagnostic, Scopes, Span};
use rustc_hash::FxHashMap;

use crate::read::Form;
pub(crate) use machine::week_one_statements;
pub use machine::{Operand, Operation, Statement};
pub(crate) use names::{Location, REGISTERS, location};
pub(crate) use table::Feature;
pub use table::Week;

/// The weeks that no later one contains, which are all that a program of unknown week need be
/// tried against. Words come first, so that unquoted numbers beside unique names have 64 bits.
const WIDEST: [u8; 8] = [1, 2, 3, 5, 8, 9, 10, 15];

/// All that keeps these forms from being a program of the week.
pub(crate) fn verify(week: Week, forms: &[Form]) -> Vec<Diagnostic> {
    Verifier::run(week, forms, usize::MAX)
}

/// A week of which the forms are a program.
pub(crate) fn infer(forms: &[Form]) -> Option<Week> {
    WIDEST.into_iter().map(Week::new).find(|&week| Verifier::run(week, forms, 1).is_empty())
}

/// Of the errors as everyday Scheme and those in each week, the ones that reject the least text.
pub(crate) fn nearer_reading(forms: &[Form], everyday: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let distance = |errors: &[Diagnostic]| -> u64 {
        errors.iter().map(|error| u64::from(error.span.end - error.span.start)).sum()
    };
    let readings = WIDEST
        .into_iter()
        .filter(|_| forms.len() == 1)
        .map(|week| (week, verify(Week::new(week), forms)));
    match readings.min_by_key(|(_, errors)| distance(errors)) {
        Some((week, mut errors)) if distance(&errors) < distance(&everyday) => {
            errors[0].help.push(format!(
                "this was read as a program of week {week}; `--lang scheme-N` names another"
            ));
            errors
        }
        _ => everyday,
    }
}

struct Verifier<'a> {
    week: Week,
    scopes: Scopes<binding::Binding<'a>>,
    /// The name that first took each suffix.
    suffixes: FxHashMap<&'a str, &'a Form<'a>>,
    lambda_depth: u32,
    errors: Vec<Diagnostic>,
    /// How many errors are wanted.
    enough: usize,
}

impl<'a> Verifier<'a> {
    fn run(week: Week, forms: &'a [Form<'a>], enough: usize) -> Vec<Diagnostic> {
        let (scopes, suffixes) = Default::default();
        let mut verifier =
            Verifier { week, scopes, suffixes, lambda_depth: 0, errors: vec![], enough };
        match forms {
            [] => verifier.error(Span::default(), "the file holds no program"),
            [program] => verifier.program(program),
            [_, extra, ..] => {
                verifier.error(extra.span, "a weekly program is a single s-expression")
            }
        }
        verifier.errors
    }

    fn has(&self, feature: Feature) -> bool {
        self.week.has(feature)
    }

    fn error(&mut self, span: Span, rule: impl Into<String>) {
        self.errors.push(Diagnostic::error(span, rule));
    }

    fn expected(&mut self, wanted: &str, found: &Form) {
        self.error(found.span, format!("expected {wanted}, found {found}"));
    }

    fn malformed(&mut self, form: &Form, shape: &str) {
        self.error(form.span, format!("{form} must have the form `{shape}`"));
    }

    /// Reports a form that needs a feature which this week lacks.
    fn lacks(&mut self, feature: Feature, what: &str, form: &Form) {
        let (this, other) = (self.week.number(), self.week.nearest_with(feature));
        let error = Diagnostic::error(form.span, format!("week {this} has no {what}"));
        self.errors.push(error.help(format!("week {other} has that: `--lang scheme-{other}`")));
    }
}
