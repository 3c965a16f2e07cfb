//! `lectern judge bless`.

use std::fs;

use clap::Args;
use lectern_driver::Error;
use lectern_source::plural;

use super::Setting;
use crate::config::Config;
use crate::files::{self, cannot};
use crate::grade::progress_bar;
use crate::suite::{self, Case, Expected, FAILURE, REFUSAL, Status};
use crate::workshop::Workshop;
use crate::{print, text};

#[derive(Args)]
pub struct Arguments {
    /// Only this case, or those whose names contain this; `*` is any text
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    only: Vec<String>,
    /// Also replace the expected results that exist
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    setting: Setting,
}

impl Arguments {
    pub(super) fn run(self) -> Result<bool, Error> {
        let config = Config::load(&self.setting.config)?;
        let cases = suite::select(suite::read_cases(&config)?, &self.only, |case| case)?;
        bless(&self.setting.workshop(&config, false, &[])?, &cases, self.force)
    }
}

/// Whether every case now has its expected results.
pub(super) fn bless(workshop: &Workshop, cases: &[Case], is_forced: bool) -> Result<bool, Error> {
    let config = workshop.config;
    let is_bare = |case: &&Case| case.expected.text.is_none() && !case.expected.is_refused;
    let wanted: Vec<&Case> = cases.iter().filter(|case| is_forced || is_bare(case)).collect();
    let progress = progress_bar(Some(wanted.len()), "blessing");
    let answers = workshop
        .in_parallel(wanted.iter(), |case| workshop.answer(case).inspect(|_| progress.inc(1)));
    drop(progress);

    let (mut report, mut written, mut unanswered) = (String::new(), 0, 0);
    for (case, answer) in wanted.iter().zip(answers?) {
        let name = text::printable(&case.name);
        match answer {
            Ok(answer) if answer.expected == case.expected => {}
            Ok(answer) => {
                save(config, &case.name, &answer.expected, is_forced)?;
                written += 1;
                // A slip in a program that was meant to be valid must not pass unseen.
                let remark = match answer.expected {
                    Expected { is_refused: true, .. } => {
                        "lectern refuses it, so a student must too"
                    }
                    Expected { status: Status::Failure, .. } => "it fails, as a student's must too",
                    _ => continue,
                };
                report += &format!("{name}: {remark}\n{}", text::indent(&answer.error));
            }
            Err(cause) => {
                report += &format!("{name}: no result\n{}", text::indent(&cause));
                unanswered += 1;
            }
        }
    }
    report += &format!("wrote the results of {}", plural(written, "case"));
    if wanted.len() < cases.len() {
        report += &format!("; kept {}, which `--force` replaces", cases.len() - wanted.len());
    }
    print(&(report + "\n")).map(|()| unanswered == 0)
}

/// With `is_forced`, it also removes the files that said otherwise.
pub(super) fn save(
    config: &Config,
    case: &str,
    expected: &Expected,
    is_forced: bool,
) -> Result<(), Error> {
    let stated = expected.files(config);
    for (extension, bytes) in &stated {
        let path = config.answer(case, extension);
        // A `.reject` file may list lines, which are worth keeping.
        if !path.exists() || (is_forced && *extension != REFUSAL) {
            files::write(&path, bytes)?;
        }
    }
    for extension in config.cases.expected.iter().map(String::as_str).chain([REFUSAL, FAILURE]) {
        let path = config.answer(case, extension);
        if is_forced && path.exists() && stated.iter().all(|&(own, _)| own != extension) {
            fs::remove_file(&path).map_err(cannot("remove", &path))?;
        }
    }
    Ok(())
}
