//! `lectern judge run`.

use std::path::{Path, PathBuf};

use clap::Args;
use lectern_driver::{Error, tell};

use super::{Setting, Student};
use crate::config::Config;
use crate::grade::progress_bar;
use crate::report::{self, by_hand, terminal};
use crate::results::{Results, Submission};
use crate::suite::Suite;
use crate::{files, print, text};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    student: Student,
    /// Only this case, or those whose names contain this; `*` is any text
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    only: Vec<String>,
    /// Show every difference in a wrong output, and not just the first
    #[arg(long)]
    diff: bool,
    /// Treat hidden cases as any others
    #[arg(long)]
    reveal: bool,
    /// Also write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also write them as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write them as Gradescope's results.json
    #[arg(long, value_name = "FILE")]
    gradescope: Option<PathBuf>,
    #[command(flatten)]
    setting: Setting,
}

impl Arguments {
    /// Whether every case passed.
    pub(super) fn run(self) -> Result<bool, Error> {
        let config = Config::load(&self.setting.config)?;
        let mut suite = Suite::load(&config, &self.only)?;
        if self.gradescope.is_some() {
            suite.require_whole(&config)?;
        }
        for pattern in &suite.absent {
            let pattern = text::printable(pattern.get_ref());
            tell(&format!("note: the hidden cases `{pattern}` are not here, and do not count\n"));
        }
        suite.outline.cases.iter_mut().for_each(|entry| entry.hidden &= !self.reveal);
        let reports = [&self.json, &self.junit, &self.gradescope].into_iter().flatten();
        let reports: Vec<PathBuf> = reports.cloned().collect();
        reports.iter().try_for_each(|report| require_apart(&config, report))?;
        let workshop = self.setting.workshop(&config, self.student.sandbox, &reports)?;
        workshop.require_tools()?;

        let unwrapped = self.student.open(&workshop)?;
        let progress = progress_bar(Some(suite.cases.len()), "building");
        let graded = workshop.grade(&suite, &unwrapped.tree, &progress);
        drop(progress);
        let name =
            files::real(&self.student.folder)?.file_name().map(|name| files::shown(name.as_ref()));
        let submission = Submission { name: name.unwrap_or_default(), ..graded? };
        let Suite { cases, outline, .. } = suite;
        let results = Results::new(outline, 1, vec![submission]);
        let (outline, submission) = (&results.suite, &results.submissions[0]);

        // A report that cannot be written must not cost the summary.
        let written = [
            self.json.as_ref().map(|path| results.write(path)),
            self.junit.as_ref().map(|path| files::write(path, report::junit(outline, submission))),
            (self.gradescope.as_ref())
                .map(|path| files::write(path, report::gradescope(outline, submission))),
        ];
        let command = |case: usize| by_hand(&config, &unwrapped.place, &cases[case].name);
        let summary = terminal::summary(outline, submission, self.diff, command);
        // A report may have gone to standard output.
        match reports.iter().any(|path| path.as_os_str() == "-") {
            true => tell(&summary),
            false => print(&summary)?,
        }
        written.into_iter().flatten().collect::<Result<(), _>>()?;
        Ok(submission.passes() == cases.len())
    }
}

/// A report must not replace a file of the course's.
fn require_apart(config: &Config, report: &Path) -> Result<(), Error> {
    let Ok(report_path) = files::real(report) else { return Ok(()) };
    let inputs = config.suite_folders().chain(&config.build.files).flat_map(|it| config.find(it));
    if inputs.chain(files::real(&config.path)).any(|input| report_path.starts_with(input)) {
        let report = files::shown(report);
        return Err(Error::Failed(format!("`{report}` is part of the suite; name another file")));
    }
    Ok(())
}
