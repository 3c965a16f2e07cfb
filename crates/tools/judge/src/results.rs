//! Results, and the JSON file that holds them. People keep these files: a later version may add
//! fields with defaults, but version 1 must always be read. Every text here is already printable.

use std::path::Path;

use lectern_driver::Error;
use serde::{Deserialize, Serialize};

use crate::files;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Results {
    version: u32,
    pub suite: Outline,
    /// How many submissions all the shards have together.
    pub class_size: usize,
    pub submissions: Vec<Submission>,
}

/// What reports need of a suite.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Outline {
    pub title: String,
    /// Of the configuration and the cases.
    pub digest: String,
    pub all_or_nothing: bool,
    pub cases: Vec<Entry>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub name: String,
    /// Empty for a case that is in no folder.
    pub group: String,
    pub points: f64,
    pub hidden: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Submission {
    pub name: String,
    /// Of its files; empty from `run`.
    pub digest: String,
    /// None if the set-up kept it from being judged.
    pub score: Option<f64>,
    /// Why it was not judged, or what its failed build said.
    pub problem: String,
    /// One for each of the suite's cases, if it was judged.
    pub cases: Vec<Outcome>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub diff: String,
    pub seconds: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verdict {
    Passed,
    WrongOutput,
    WronglyAccepted,
    WronglyRefused,
    CompilerCrashed,
    BadBytecode,
    BadAssembly,
    ProgramFailed,
    TimeLimit,
    MemoryLimit,
    OutputLimit,
    BuildFailed,
}

impl Verdict {
    pub(crate) fn name(self) -> &'static str {
        self.words().0
    }

    /// For a cell of the grid.
    pub(crate) fn mark(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Verdict::Passed => ("passed", "✓"),
            Verdict::WrongOutput => ("wrong output", "W"),
            Verdict::WronglyAccepted => ("wrongly accepted", "A"),
            Verdict::WronglyRefused => ("wrongly refused", "R"),
            Verdict::CompilerCrashed => ("compiler crashed", "C"),
            Verdict::BadBytecode => ("bad bytecode", "V"),
            Verdict::BadAssembly => ("bad assembly", "S"),
            Verdict::ProgramFailed => ("program failed", "P"),
            Verdict::TimeLimit => ("time limit", "T"),
            Verdict::MemoryLimit => ("memory limit", "M"),
            Verdict::OutputLimit => ("output limit", "O"),
            Verdict::BuildFailed => ("build failed", "B"),
        }
    }
}

impl Outcome {
    pub(crate) fn of(verdict: Verdict) -> Outcome {
        Outcome { verdict, detail: String::new(), diff: String::new(), seconds: 0.0 }
    }

    pub(crate) fn is_pass(&self) -> bool {
        self.verdict == Verdict::Passed
    }
}

impl Submission {
    pub(crate) fn passes(&self) -> usize {
        self.cases.iter().filter(|outcome| outcome.is_pass()).count()
    }

    pub(crate) fn is_unbuilt(&self) -> bool {
        self.cases.first().is_some_and(|outcome| outcome.verdict == Verdict::BuildFailed)
    }
}

/// The cases of one folder, by their places in the suite.
pub(crate) struct Group<'a> {
    pub name: &'a str,
    pub members: Vec<usize>,
    outline: &'a Outline,
}

impl Group<'_> {
    /// Cases that are in no folder always score one by one.
    pub(crate) fn is_all_or_nothing(&self) -> bool {
        self.outline.all_or_nothing && !self.name.is_empty()
    }

    pub(crate) fn label(&self) -> &str {
        if self.name.is_empty() { "cases" } else { self.name }
    }

    pub(crate) fn possible(&self) -> f64 {
        total(self.members.iter().map(|&case| self.outline.cases[case].points))
    }

    pub(crate) fn passes(&self, outcomes: &[Outcome]) -> usize {
        self.members.iter().filter(|&&case| outcomes[case].is_pass()).count()
    }

    pub(crate) fn score(&self, outcomes: &[Outcome]) -> f64 {
        if self.is_all_or_nothing() && self.passes(outcomes) < self.members.len() {
            return 0.0;
        }
        let passed = self.members.iter().filter(|&&case| outcomes[case].is_pass());
        total(passed.map(|&case| self.outline.cases[case].points))
    }
}

impl Outline {
    pub(crate) fn groups(&self) -> Vec<Group<'_>> {
        let mut groups: Vec<Group> = vec![];
        for (index, Entry { group: name, .. }) in self.cases.iter().enumerate() {
            match groups.iter_mut().rfind(|group| group.name == name) {
                Some(group) => group.members.push(index),
                None => groups.push(Group { name, members: vec![index], outline: self }),
            }
        }
        groups
    }

    pub(crate) fn possible(&self) -> f64 {
        total(self.groups().iter().map(Group::possible))
    }

    pub(crate) fn score(&self, outcomes: &[Outcome]) -> f64 {
        total(self.groups().iter().map(|group| group.score(outcomes)))
    }
}

/// Rounded, so that three thirds of 8 are 8.
pub(crate) fn total(points: impl IntoIterator<Item = f64>) -> f64 {
    (points.into_iter().fold(0.0, |sum, points| sum + points) * 1e4).round() / 1e4
}

impl Results {
    pub(crate) fn new(suite: Outline, class_size: usize, submissions: Vec<Submission>) -> Results {
        Results { version: VERSION, suite, class_size, submissions }
    }

    pub(crate) fn read(path: &Path) -> Result<Results, Error> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let bytes = files::read_text(path)?;
        let refuse = |cause: &dyn std::fmt::Display| {
            Error::Failed(format!("cannot read the results in `{}`: {cause}", files::shown(path)))
        };
        let Header { version } = serde_json::from_slice(&bytes).map_err(|cause| refuse(&cause))?;
        if version != VERSION {
            return Err(refuse(&format!("they are of version {version}; upgrade lectern")));
        }
        let results: Results = serde_json::from_slice(&bytes).map_err(|cause| refuse(&cause))?;
        let wanted = |it: &Submission| it.score.map_or(0, |_| results.suite.cases.len());
        match results.submissions.iter().find(|it| it.cases.len() != wanted(it)) {
            Some(odd) => Err(refuse(&format!("`{}` has the wrong number of cases", odd.name))),
            None => Ok(results),
        }
    }

    pub(crate) fn write(&self, path: &Path) -> Result<(), Error> {
        files::write(path, serde_json::to_string(self).expect("it is plain data") + "\n")
    }
}
