//! A whole submission through a whole suite, and the threads that share such work.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use lectern_driver::Error;

use crate::files::Tree;
use crate::results::{Outcome, Submission, Verdict};
use crate::suite::Suite;
use crate::workshop::Workshop;

impl Workshop<'_> {
    /// The result has no name yet. Of a hidden case it keeps only the verdict.
    pub(crate) fn grade(
        &self,
        suite: &Suite,
        submission: &Tree,
        jobs: usize,
        progress: &ProgressBar,
    ) -> Result<Submission, Error> {
        let (cases, problem) = match self.build(submission)? {
            Ok(built) => {
                progress.set_message("judging");
                let cases: Vec<_> = suite.cases.iter().zip(&suite.outline.cases).collect();
                let outcomes = in_parallel(&cases, jobs, |(case, entry)| {
                    let outcome = self.judge(&built, case);
                    progress.inc(1);
                    match outcome {
                        Ok(outcome) if entry.hidden => Ok(Outcome::of(outcome.verdict)),
                        // A submission could spell out the input as the name of a missing tool.
                        Err(_) if entry.hidden => Err(Error::Failed(format!(
                            "a step of the hidden case `{}` could not start; \
                             `lectern judge run --reveal` tells why",
                            entry.name
                        ))),
                        other => other,
                    }
                });
                (outcomes?, String::new())
            }
            Err(problem) => (vec![Outcome::of(Verdict::BuildFailed); suite.cases.len()], problem),
        };
        let score = Some(suite.outline.score(&cases));
        Ok(Submission { score, problem, cases, ..Submission::default() })
    }
}

/// The results come in the order of the items. After an error no more work is begun.
pub(crate) fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    jobs: usize,
    work: impl Fn(&T) -> Result<R, Error> + Sync,
) -> Result<Vec<R>, Error> {
    let next = AtomicUsize::new(0);
    let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < items.len());
    let serve = || {
        let done = std::iter::from_fn(take).map(|index| (index, work(&items[index])));
        let stop_if_failed = |(_, result): &(usize, Result<R, Error>)| {
            if result.is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
        };
        done.inspect(stop_if_failed).collect::<Vec<_>>()
    };
    let mut done = thread::scope(|scope| {
        let others: Vec<_> = (1..jobs.min(items.len())).map(|_| scope.spawn(serve)).collect();
        let mut done = serve();
        for other in others {
            done.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_by_key(|&(index, _)| index);
    done.into_iter().map(|(_, result)| result).collect()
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
