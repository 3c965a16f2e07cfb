//! A whole submission through a whole suite.

use std::collections::BTreeMap;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use lectern_driver::Error;

use crate::copy::Tree;
use crate::results::{Outcome, Submission, Verdict};
use crate::suite::{Case, Suite};
use crate::text::printable;
use crate::workshop::Workshop;

impl Workshop<'_> {
    /// The result has no name yet. Of a hidden case it keeps only the verdict.
    pub(crate) fn grade(
        &self,
        suite: &Suite,
        submission: &Tree,
        progress: &ProgressBar,
    ) -> Result<Submission, Error> {
        let (cases, problem) = match self.build(submission)? {
            Ok(built) => {
                progress.set_message("judging");
                let mut outcomes = BTreeMap::new();
                // Hidden cases come last, so that no other case can print what one has left behind.
                for is_hidden in [false, true] {
                    let is_due = |&index: &usize| suite.outline.cases[index].hidden == is_hidden;
                    let due = (0..suite.cases.len()).filter(is_due);
                    outcomes.extend(self.in_parallel(due, |index| {
                        let case = &suite.cases[index];
                        let outcome = self.judge(&built, case, self.config.limits.of_case());
                        progress.inc(1);
                        Ok((index, if is_hidden { conceal(case, outcome) } else { outcome }?))
                    })?);
                }
                (outcomes.into_values().collect(), String::new())
            }
            Err(problem) => (vec![Outcome::of(Verdict::BuildFailed); suite.cases.len()], problem),
        };
        let score = Some(suite.outline.score(&cases));
        Ok(Submission { score, problem, cases, ..Submission::default() })
    }
}

/// An error is concealed too: a submission could spell out the input as a missing tool's name.
fn conceal(case: &Case, outcome: Result<Outcome, Error>) -> Result<Outcome, Error> {
    outcome.map(|outcome| Outcome::of(outcome.verdict)).map_err(|_| {
        Error::Failed(format!(
            "a step of the hidden case `{}` could not start; `lectern judge run --reveal` tells why",
            printable(&case.name)
        ))
    })
}

/// It shows only on a terminal, and goes when it is dropped.
pub(crate) fn progress_bar(length: Option<usize>, message: &'static str) -> ProgressBar {
    let (bar, template) = match length {
        Some(length) => (ProgressBar::new(length as u64), "{msg} {bar:30} {pos}/{len} {elapsed}"),
        None => (ProgressBar::new_spinner(), "{spinner} {msg} {elapsed}"),
    };
    bar.set_style(ProgressStyle::with_template(template).expect("the template is sound"));
    bar.set_message(message);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}
