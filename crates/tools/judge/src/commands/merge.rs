//! `lectern judge merge`, and the reports of a whole class.

use std::path::{Path, PathBuf};

use clap::Args;
use lectern_driver::Error;
use lectern_source::plural;

use crate::results::{Results, Submission};
use crate::{files, print, report, text};

#[derive(Args)]
pub struct Arguments {
    /// The results of every shard
    #[arg(required = true, value_name = "FILE.json")]
    files: Vec<PathBuf>,
    /// The folder for the reports
    #[arg(short, long, value_name = "OUT", default_value = "results")]
    output: PathBuf,
}

impl Arguments {
    pub(super) fn run(self) -> Result<(), Error> {
        let mut merged = Results::read(&self.files[0])?;
        for path in &self.files[1..] {
            let part = Results::read(path)?;
            let (first, path) = (files::shown(&self.files[0]), files::shown(path));
            if part.suite.digest != merged.suite.digest
                || part.suite.cases.len() != merged.suite.cases.len()
            {
                return Err(Error::Failed(format!(
                    "`{first}` and `{path}` are of different suites"
                )));
            } else if part.class_size != merged.class_size {
                return Err(Error::Failed(format!(
                    "`{first}` and `{path}` are of different classes"
                )));
            }
            merged.submissions.extend(part.submissions);
        }
        let submissions = &mut merged.submissions;
        submissions.sort_by(|a, b| a.name.cmp(&b.name));
        if let Some(pair) = submissions.windows(2).find(|pair| pair[0].name == pair[1].name) {
            return Err(Error::Failed(format!("`{}` is in two of the files", pair[0].name)));
        }
        if submissions.len() < merged.class_size {
            return Err(Error::Failed(format!(
                "a shard is missing: these files hold {} of {} submissions",
                submissions.len(),
                merged.class_size
            )));
        }
        publish(&merged, &self.output)
    }
}

pub(super) fn publish(results: &Results, folder: &Path) -> Result<(), Error> {
    let paths = ["results.json", "grades.csv", "report.html"].map(|name| folder.join(name));
    results.write(&paths[0])?;
    files::write(&paths[1], report::csv(results))?;
    files::write(&paths[2], report::html(results))?;
    let [json, csv, html] = paths.map(|path| files::shown(&path));
    print(&format!("{}\nwrote {csv}, {html} and {json}\n", report::overview(results)))?;
    require_judged(results)?;
    match &results.submissions[..] {
        all @ [first, _, ..] if all.iter().all(Submission::is_unbuilt) => {
            Err(Error::Failed(format!(
                "no submission could be built, so suspect the set-up; for `{}`, {}",
                first.name, first.problem
            )))
        }
        _ => Ok(()),
    }
}

pub(super) fn require_judged(results: &Results) -> Result<(), Error> {
    let unjudged = results.submissions.iter().filter(|submission| submission.score.is_none());
    let lines: Vec<String> = unjudged.map(|it| format!("{}: {}", it.name, it.problem)).collect();
    if lines.is_empty() {
        return Ok(());
    }
    Err(Error::Failed(format!(
        "the class has {} with no score; mend the cause, and run this again\n{}",
        plural(lines.len(), "submission"),
        text::indent(&text::excerpt(&lines.join("\n"))).trim_end(),
    )))
}
