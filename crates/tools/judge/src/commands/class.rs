//! `lectern judge class`.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::Args;
use indicatif::ProgressBar;
use lectern_driver::Error;
use lectern_source::plural;

use super::Setting;
use super::merge::{publish, require_judged};
use crate::config::Config;
use crate::fingerprint::Fingerprint;
use crate::grade::progress_bar;
use crate::landmarks::Landmarks;
use crate::results::{Results, Submission};
use crate::roll::{self, Student};
use crate::room::Room;
use crate::suite::Suite;
use crate::unzip::{Unzipper, is_zip};
use crate::workshop::Workshop;
use crate::{files, print, text};

#[derive(Args)]
pub struct Arguments {
    /// A folder or a zip, with a folder or a zip for each student
    folder: PathBuf,
    /// The folder for the reports, and for the results from which a later run resumes
    #[arg(short, long, value_name = "OUT", default_value = "results")]
    output: PathBuf,
    /// Judge only the Kth of N parts of the class, to OUT/shard-K-of-N.json
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Judge again those whose results are saved
    #[arg(long)]
    again: bool,
    /// Run the submissions with all of your own rights
    #[arg(long)]
    no_sandbox: bool,
    #[command(flatten)]
    setting: Setting,
}

#[derive(Clone, Copy)]
struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let parts = text.split_once('/').and_then(|(k, n)| k.parse().ok().zip(n.parse().ok()));
        let parts = parts.filter(|&(number, count)| (1..=count).contains(&number));
        parts
            .map(|(number, count)| Shard { number, count })
            .ok_or("expected K/N, with K from 1 to N")
    }
}

impl Arguments {
    pub(super) fn run(self) -> Result<(), Error> {
        let config = Config::load(&self.setting.config)?;
        let suite = Suite::load(&config, &[])?;
        suite.require_whole(&config)?;
        let listed =
            (!is_zip(&self.folder)).then(|| self.roll(&config, &self.folder)).transpose()?;
        files::make_folder(&self.output.join("saved"))?;
        let mut private = vec![self.folder.clone(), self.output.clone()];
        private.extend(listed.iter().flatten().map(|student| student.handed_in.clone()));
        let workshop = self.setting.workshop(&config, !self.no_sandbox, &private)?;
        workshop.require_tools()?;
        let room = workshop.room()?;
        let class = listed.map_or_else(|| self.unpacked_roll(&workshop, &room), Ok)?;

        let Shard { number, count } = self.shard.unwrap_or(Shard { number: 1, count: 1 });
        let own: Vec<&Student> = class.iter().skip(number - 1).step_by(count).collect();
        let sitting = Sitting {
            arguments: &self,
            workshop: &workshop,
            suite: &suite,
            resumed: AtomicUsize::new(0),
        };
        let progress = progress_bar(Some(own.len()), "judging");
        let submissions = workshop.in_parallel(own.iter(), |student| {
            sitting.result_of(student).inspect(|_| progress.inc(1))
        });
        drop(progress);

        let resumed = sitting.resumed.into_inner();
        let results = Results::new(suite.outline.clone(), class.len(), submissions?);
        let all = plural(own.len(), "submission");
        print(&format!("{all}, of which {resumed} had saved results\n"))?;
        if self.shard.is_none() {
            return publish(&results, &self.output);
        }
        let path = self.output.join(format!("shard-{number}-of-{count}.json"));
        results.write(&path)?;
        print(&format!("wrote {}\n", files::shown(&path)))?;
        require_judged(&results)
    }

    fn roll(&self, config: &Config, folder: &Path) -> Result<Vec<Student>, Error> {
        let class = roll::call(config, folder, &self.output)?;
        if class.is_empty() {
            let folder = files::shown(&self.folder);
            let message = format!("`{folder}` must hold a folder or a zip for each student");
            return Err(Error::Failed(message));
        }
        Ok(class)
    }

    /// Of a class that comes as one zip, whose students may lie some folders deep.
    fn unpacked_roll(&self, workshop: &Workshop, room: &Room) -> Result<Vec<Student>, Error> {
        Unzipper::default().unpack(&self.folder, &room.folder)?;
        let landmarks = Landmarks::of(workshop.config);
        let outer = self.roll(workshop.config, &room.folder)?;
        let mut inner = outer.clone();
        while let [Student { handed_in: only, .. }] = &inner[..]
            && !only.is_symlink()
            && only.is_dir()
            && !landmarks.are_in(only)
        {
            inner = roll::call(workshop.config, only, &self.output)?;
        }
        // A lone student goes by the outermost name.
        let class = if inner.len() > 1 { inner } else { outer };
        match class.iter().find(|student| student.handed_in.is_symlink()) {
            Some(Student { name, .. }) => {
                Err(Error::Failed(format!("`{name}` is a link, which a class's zip may not have")))
            }
            None => Ok(class),
        }
    }
}

struct Sitting<'a> {
    arguments: &'a Arguments,
    workshop: &'a Workshop<'a>,
    suite: &'a Suite,
    resumed: AtomicUsize,
}

impl Sitting<'_> {
    /// A submission that cannot be judged gets no score, and the others go on.
    fn result_of(&self, student: &Student) -> Result<Submission, Error> {
        let name = student.name.clone();
        let key = Fingerprint::default().add(&name).finish();
        let path = self.arguments.output.join(format!("saved/{key}.json"));
        let submission = match self.recall_or_grade(&student.handed_in, &path) {
            Ok((submission, true)) => {
                self.resumed.fetch_add(1, Ordering::Relaxed);
                return Ok(submission);
            }
            Ok((submission, false)) => Submission { name, ..submission },
            Err(error) => {
                let problem = text::excerpt(&error.to_string());
                return Ok(Submission { name, problem, ..Submission::default() });
            }
        };
        Results::new(self.suite.outline.clone(), 1, vec![submission.clone()]).write(&path)?;
        Ok(submission)
    }

    /// Also tells whether the result was a saved one. That counts while the suite, the submission
    /// and the use of the sandbox stay the same. A failed build is tried again, since the cause
    /// may have been this machine.
    fn recall_or_grade(&self, path: &Path, saved: &Path) -> Result<(Submission, bool), Error> {
        let unwrapped = self.workshop.open(path)?;
        let tree = &unwrapped.tree;
        let is_free = [self.arguments.no_sandbox.into()];
        let digest = Fingerprint::default().add(tree.digest()?).add(is_free).finish();
        let saved = Results::read(saved).ok().filter(|_| !self.arguments.again);
        let saved = saved.filter(|results| results.suite.digest == self.suite.outline.digest);
        let saved = saved.and_then(|mut results| results.submissions.pop());
        if let Some(saved) = saved.filter(|saved| saved.digest == digest && !saved.is_unbuilt()) {
            return Ok((saved, true));
        }
        let graded = self.workshop.grade(self.suite, tree, &ProgressBar::hidden());
        Ok((Submission { digest, ..graded? }, false))
    }
}
