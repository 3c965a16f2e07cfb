//! `lectern judge run`.

use std::path::{Path, PathBuf};

use clap::Args;
use lectern_driver::Error;

use super::{Setting, Student};
use crate::config::Config;
use crate::grade::progress_bar;
use crate::report::{self, terminal};
use crate::results::{Results, Submission};
use crate::suite::Suite;
use crate::{files, text};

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
        suite.outline.cases.iter_mut().for_each(|entry| entry.hidden &= !self.reveal);
        let reports = [&self.json, &self.junit, &self.gradescope].into_iter().flatten();
        let reports: Vec<PathBuf> = reports.cloned().collect();
        let workshop = self.setting.workshop(&config, self.student.sandbox, &reports)?;
        workshop.require_tools()?;

        let (folder, progress) =
            (&self.student.folder, progress_bar(Some(suite.cases.len()), "building"));
        let graded = workshop.grade(&suite, &workshop.list(folder)?, workshop.jobs, &progress);
        drop(progress);
        let name = files::real(folder)?.file_name().map(|name| files::shown(name.as_ref()));
        let submission = Submission { name: name.unwrap_or_default(), ..graded? };
        let Suite { cases, outline } = suite;
        let results = Results::new(outline, 1, vec![submission]);
        let (outline, submission) = (&results.suite, &results.submissions[0]);

        if let Some(path) = &self.json {
            results.write(path)?;
        }
        if let Some(path) = &self.junit {
            files::write(path, report::junit(outline, submission))?;
        }
        if let Some(path) = &self.gradescope {
            files::write(path, report::gradescope(outline, submission))?;
        }
        let command = |case: usize| by_hand(&config, folder, &cases[case].name);
        let summary = terminal::summary(outline, submission, self.diff, command);
        // A report may have gone to standard output.
        match reports.iter().any(|path| path.as_os_str() == "-") {
            true => crate::tell(&summary),
            false => crate::print(&summary)?,
        }
        Ok(submission.passes() == cases.len())
    }
}

/// One line for a shell in the current folder, which takes a case through its steps.
pub(super) fn by_hand(config: &Config, student: &Path, case: &str) -> String {
    let is_here = student == Path::new(".");
    let quoted = |path: &Path| {
        let from_student = if is_here { None } else { std::path::absolute(path).ok() };
        text::quote(&from_student.as_deref().unwrap_or(path).to_string_lossy()).into_owned()
    };
    let source = quoted(&config.source(case));
    let step = |command: &str, input: Option<PathBuf>| {
        // Within other quotes the name would have to be quoted twice.
        let command = match command.contains('\'') {
            true => command.trim().to_owned(),
            false => command.trim().replace("\"$SOURCE\"", &source),
        };
        let is_list = command.contains([';', '#', '\n'])
            || ["||", "cd "].iter().any(|it| command.contains(it));
        let command = match is_list || (input.is_some() && command.contains(['|', '&'])) {
            true => format!("({command}{})", if command.contains('#') { "\n" } else { "" }),
            false => command,
        };
        command + &input.map(|path| format!(" < {}", quoted(&path))).unwrap_or_default()
    };
    let link = config.link.as_ref().map(|link| &link.command);
    let before = config.build.command.iter().chain([&config.compile.command]).chain(link);
    let mut steps: Vec<String> = before.map(|command| step(command, None)).collect();
    steps.extend(config.run.as_ref().map(|run| step(&run.command, config.input(case))));
    let mut setting = Vec::from_iter((!is_here).then(|| format!("cd {}", quoted(student))));
    if steps.iter().any(|step| step.contains("SOURCE")) {
        setting.push(format!("export SOURCE={source}"));
    }
    let line = [&setting[..], &steps].concat().join(" && ");
    if setting.is_empty() { line } else { format!("({line})") }
}
