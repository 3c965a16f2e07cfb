//! Trying a program, and running down whatever is wrong with it.

use std::fmt::Write;
use std::path::Path;
use std::time::Duration;
use std::{fs, io};

use lectern_driver::{Compilation, Input, Level, Options};
use lectern_generate::PlantedError;
use lectern_source::{Severity, Sources};

use crate::cases::Case;
use crate::peers::Peer;
use crate::run::{Outcome, Runner};
use crate::ways::{FAULT, Subject, Way, guard};

pub(crate) struct Finding {
    culprit: Culprit,
    pub what: String,
}

#[derive(Clone, Copy)]
enum Culprit {
    FrontEnd,
    Way(Way),
    Peer(&'static Peer),
}

/// Gives the outcome on which all agree.
pub(crate) fn compare(
    case: &Case,
    ways: &[Way],
    peer: Option<&'static Peer>,
    runner: &mut Runner,
) -> Result<Outcome, Finding> {
    let mut subject =
        Subject::new(case).map_err(|what| Finding { culprit: Culprit::FrontEnd, what })?;
    let expected = subject.run(Way::reference(), None, runner);
    let differs = |culprit, name: String, outcome: Outcome| {
        Err(Finding { culprit, what: format!("{name}: {}", outcome.difference(&expected)) })
    };
    if expected.status.is_err() {
        return differs(Culprit::FrontEnd, Way::reference().to_string(), expected.clone());
    }
    for &way in ways {
        let outcome = subject.run(way, None, runner);
        if outcome != expected {
            return differs(Culprit::Way(way), way.to_string(), outcome);
        }
    }
    if let Some(peer) = peer {
        let outcome = peer.run(case, runner);
        // Each compiler has its own words for a run-time error.
        if (&outcome.output, &outcome.status) != (&expected.output, &expected.status) {
            let errors =
                if outcome.status.is_ok() { expected.errors.clone() } else { outcome.errors };
            return differs(Culprit::Peer(peer), peer.name.into(), Outcome { errors, ..outcome });
        }
    }
    Ok(expected)
}

/// Every error of an invalid program must be on the line that was planted.
pub(crate) fn check_refusal(case: &Case, planted: &PlantedError) -> Result<(), Finding> {
    let sources = Sources::single(case.file_name(), &case.text[..]);
    let mut compilation =
        Compilation::new(Input { language: case.language, sources }, Options::default());
    let finding = |what| Finding { culprit: Culprit::FrontEnd, what };
    guard(|| compilation.check().ok()).map_err(finding)?;
    let (diagnostics, sources) = compilation.diagnostics();
    let errors = diagnostics.all().iter().filter(|found| found.severity == Severity::Error);
    let lines: Vec<usize> =
        errors.map(|error| sources.files()[0].locate(error.span).line as usize).collect();
    let PlantedError { line, what } = planted;
    if !lines.is_empty() && lines.iter().all(|found| found == line) {
        return Ok(());
    }
    Err(finding(format!("line {line} has {what}, but the errors are on the lines {lines:?}")))
}

impl Finding {
    /// Saves the program and a reduced form in `folder`, and says all that is known.
    pub(crate) fn investigate(
        &self,
        case: &Case,
        folder: &Path,
        limit: Duration,
        runner: &mut Runner,
    ) -> io::Result<String> {
        let save = |case: &Case| {
            let path = folder.join(case.file_name());
            fs::create_dir_all(folder).and_then(|()| fs::write(&path, &case.text))?;
            if !case.input.is_empty() {
                fs::write(path.with_extension("in"), &case.input)?;
            }
            let lines = lectern_reduce::line_count(&case.text);
            io::Result::Ok(format!("{}, {lines} lines of {}", path.display(), case.language.name))
        };
        let mut report = format!("{}\n  {}\n", save(case)?, self.what.trim_end());
        let mut small = case.clone();
        if case.planted.is_none() && !limit.is_zero() {
            let holds = |text: &[u8]| {
                self.again(&Case { text: text.into(), ..case.clone() }, runner).is_some()
            };
            let reduced = lectern_reduce::reduce(&case.program(), limit, holds, |_| {});
            small = Case { name: format!("{}-small", case.name), text: reduced.text, ..small };
            let what =
                self.again(&small, runner).map_or("it does not come again".into(), |it| it.what);
            writeln!(
                report,
                "  reduced in {} tests to {}\n  {}",
                reduced.tests,
                save(&small)?,
                what.trim_end()
            )
            .ok();
        }
        if let Culprit::Way(way) = self.culprit {
            writeln!(report, "  {}", blame(&small, way, runner)).ok();
        }
        Ok(report)
    }

    /// The same kind of finding in another program.
    fn again(&self, case: &Case, runner: &mut Runner) -> Option<Finding> {
        let found = match self.culprit {
            Culprit::FrontEnd => compare(case, &[], None, runner),
            Culprit::Way(way) => compare(case, &[way], None, runner),
            Culprit::Peer(peer) => compare(case, &[], Some(peer), runner),
        };
        found.err().filter(|found| found.kind() == self.kind())
    }

    /// What a smaller program must keep, lest the reducer drift to another fault, or to a program
    /// that an outside compiler rightly refuses.
    fn kind(&self) -> impl PartialEq {
        let marks = [FAULT, "refused it", "does not end", "did not end"];
        (std::mem::discriminant(&self.culprit), marks.map(|mark| self.what.contains(mark)))
    }
}

/// The first pass after which the program behaves otherwise.
fn blame(case: &Case, way: Way, runner: &mut Runner) -> String {
    let Ok(mut subject) = Subject::new(case) else { return "the front end refuses it".into() };
    let expected = subject.run(Way::reference(), None, runner);
    let passes = lectern_opt::pass_names();
    let place = |name| passes.iter().position(|pass| pass == name).expect("it is a pass");
    let typed = &passes[..place("lower-addresses")];
    if way.level == Level::O2
        && let Some(pass) = typed.iter().find(|pass| subject.interpret(way, pass) != expected)
    {
        return format!("the first pass that changes its behaviour is `{pass}`");
    }
    // From here on only the target can tell, so its own faults look like those of a pass.
    let name = way.target.name;
    let lowered = if way.target.is_native { &passes[place("expand-switches")..] } else { &[] };
    let mut optional = lowered.iter().filter(|_| way.level == Level::O2);
    match optional.position(|pass| subject.run(way, Some(pass), runner) != expected) {
        Some(index @ 1..) => format!(
            "the typed IR is right; `{}` is the first pass that changes its behaviour, by a fault \
             of its own or of the {name} back end",
            lowered[index],
        ),
        _ if way.target.is_native => format!(
            "the typed IR is right; the fault is in `lower-addresses`, `expand-switches`, the {name} \
             back end or the run-time image"
        ),
        _ => format!("the typed IR is right; the fault is in the {name} target"),
    }
}
