//! What lectern itself makes of a candidate. Asking takes about a millisecond, and spares the
//! caller's test every program that is broken, stops with an error or never ends.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use lectern_driver::{Compilation, Input, Level, Options, Target};
use lectern_source::{Extent, Severity, Sources, Stage, Token};

use crate::Program;
use crate::style::Style;
use crate::syntax::Syntax;

/// A program that runs more blocks than this is too slow to run for every candidate.
const MOST_STEPS: u64 = 2_000_000;

/// Little enough to map and unmap quickly.
const MEMORY: u32 = 256 << 20;

/// How far a program gets. A candidate must get as far as the program that it comes from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Standing {
    /// With these messages.
    Refused(Vec<String>),
    Accepted,
    /// It stops with a run-time error.
    Ends,
    EndsWell,
}

impl Program<'_> {
    pub(crate) fn standing(&self, text: &[u8]) -> Standing {
        self.try_out(text, MOST_STEPS)
    }

    pub(crate) fn meets(&self, text: &[u8], standard: &Standing) -> bool {
        match (
            self.try_out(text, if *standard > Standing::Accepted { MOST_STEPS } else { 0 }),
            standard,
        ) {
            (Standing::Refused(errors), Standing::Refused(known)) => {
                errors.iter().all(|error| known.contains(error))
            }
            (_, Standing::Refused(_)) => false,
            (standing, _) => standing >= *standard,
        }
    }

    /// None if the text has no tree.
    pub(crate) fn parse(&self, text: &[u8]) -> Option<Syntax> {
        let compilation = self.compilation(text);
        let outline =
            |stage| catch_unwind(AssertUnwindSafe(|| compilation.outline(stage).0)).ok()?;
        let mut tree = outline(Stage::Cst)?;
        if Style::of(self.language).is_prefix {
            // A tree of s-expressions leaves out the brackets.
            let tokens = outline(Stage::Tokens)?;
            let tokens = tokens.rows().iter().map(|row| Token { kind: (), span: row.span });
            let file = &compilation.diagnostics().1.files()[0];
            tree = tree.with_tokens(file, &tokens.collect::<Vec<_>>());
        }
        Some(Syntax::new(text.to_vec(), &tree))
    }

    fn compilation(&self, text: &[u8]) -> Compilation {
        let input = Input { language: self.language, sources: Sources::single("program", text) };
        Compilation::new(input, Options { level: Level::O0, ..Options::default() })
    }

    fn try_out(&self, text: &[u8], steps: u64) -> Standing {
        let attempt = || {
            let mut compilation = self.compilation(text);
            let interpreter = Target::named("interp").expect("every host has the interpreter");
            let Ok(mut module) = compilation.translate(Extent::Program) else {
                let errors = compilation.diagnostics().0.all().iter();
                let errors = errors.filter(|found| found.severity == Severity::Error);
                return Standing::Refused(errors.map(|error| error.message.clone()).collect());
            };
            if steps == 0 {
                return Standing::Accepted;
            }
            compilation.optimize_for(interpreter, &mut module, None);
            let mut errors = vec![];
            let environment = lectern_interp::Environment {
                input: &mut &self.input[..],
                output: &mut io::sink(),
                errors: &mut errors,
                arguments: &[],
            };
            let options = lectern_interp::Options {
                memory: MEMORY,
                steps: Some(steps),
                ..Default::default()
            };
            match lectern_interp::run(&module, environment, &options) {
                Err(_) => Standing::Accepted,
                Ok(status) if status != 0 && !errors.is_empty() => Standing::Ends,
                Ok(_) => Standing::EndsWell,
            }
        };
        // A fault in lectern may be the very thing that the caller is after.
        catch_unwind(AssertUnwindSafe(attempt)).unwrap_or(Standing::Accepted)
    }
}
