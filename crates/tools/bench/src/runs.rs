//! Times the programs in `bench/`, as lectern and its peers build them.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::measure::{Measure, improve, once};
use crate::suites::{Entry, Suite};
use crate::table::Table;
use crate::{Session, root};

pub(crate) struct Set {
    /// How its benchmarks' names start.
    prefix: &'static str,
    folder: &'static str,
    title: &'static str,
}

pub(crate) const SETS: &[Set] = &[
    Set { prefix: "run", folder: "bench", title: "run time" },
    Set { prefix: "held-out", folder: "bench/held-out", title: "run time, held out" },
];

impl Session<'_> {
    /// A table for each of the suite's entries. They share the runs of the peers.
    pub(crate) fn time_runs(&self, suite: &Suite, set: &Set) -> Result<Vec<Table>> {
        let new_table = |entry: &Entry| {
            let mut table = Table::new(format!("{} {}", entry.title, set.title), suite.compilers);
            table.required = Some(entry.required);
            table
        };
        let mut tables: Vec<Table> = suite.entries.iter().map(new_table).collect();
        let files = fs::read_dir(root().join(set.folder).join(suite.folder))?;
        let mut sources = files.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
        sources.retain(|path| path.extension().is_some_and(|found| found == suite.extension));
        sources.sort();
        for source in sources {
            let stem = source.file_stem().unwrap_or_default().display();
            let name = |entry: &Entry| format!("{}/{stem}", entry.name);
            let (entries, tables): (Vec<&Entry>, Vec<&mut Table>) =
                (suite.entries.iter().zip(&mut tables))
                    .filter(|(entry, _)| self.wants(&format!("{}/{}", set.prefix, name(entry))))
                    .unzip();
            if entries.is_empty() {
                continue;
            }
            let ours = entries.iter().map(|entry| {
                entry.target.commands(&self.lectern, &source, &self.scratch.join(entry.name))
            });
            let (builds, runs) = ours.chain(self.commands_of(suite.compilers, &source)).unzip();
            let measures = self.time_program(&source, builds, runs)?;
            let (ours, theirs) = measures.split_at(entries.len());
            for ((entry, table), measure) in entries.into_iter().zip(tables).zip(ours) {
                table.add(name(entry), [&[*measure], theirs].concat());
            }
        }
        Ok(tables)
    }

    /// The first round's output goes to a file, and is checked.
    fn time_program(
        &self,
        source: &Path,
        mut builds: Vec<Command>,
        mut runs: Vec<Command>,
    ) -> Result<Vec<Measure>> {
        let (input, output) = (source.with_extension("in"), self.scratch.join("output"));
        let expected = digest(&source.with_extension("out"))
            .or_else(|_| fs::read_to_string(source.with_extension("sha256")))
            .with_context(|| format!("{} has no expected output", source.display()))?;
        // The JVM's collectors run the same classes.
        builds.dedup_by(|a, b| a.get_program() == b.get_program() && a.get_args().eq(b.get_args()));
        for build in &mut builds {
            once(build, &input, Stdio::null())?;
        }
        let mut first = vec![];
        for run in &mut runs {
            first.push(once(run, &input, File::create(&output)?.into())?);
            let is_right = digest(&output)? == expected.trim();
            ensure!(is_right, "{}: wrong output from {run:?}", source.display());
        }
        improve(first, self.arguments.rounds, &mut runs, &input)
    }
}

fn digest(path: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut File::open(path)?, &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}
