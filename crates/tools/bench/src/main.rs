//! Builds lectern and its peers' programs, checks their outputs, and prints Markdown tables of
//! run times and build times.

mod assembler;
mod generate;
mod measure;
mod suites;
mod table;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use sha2::{Digest, Sha256};

use generate::{FAMILIES, SIZES};
use measure::{best_of, output_of};
use suites::{BUILD_PEERS, Compiler, SUITES, Suite};
use table::Table;

/// Time lectern, and the programs that it builds, beside other compilers
#[derive(Parser)]
struct Arguments {
    /// Only the benchmarks whose names contain one of these, as `run/`, `build/` or `sieve`
    filters: Vec<String>,
    /// The lectern to time [default: a fresh release build]
    #[arg(long, value_name = "PATH")]
    lectern: Option<PathBuf>,
    /// How many times each process runs; the best time counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Only write the generated programs to this folder
    #[arg(long, value_name = "FOLDER")]
    write: Option<PathBuf>,
}

struct Session<'a> {
    arguments: &'a Arguments,
    lectern: PathBuf,
    scratch: &'a Path,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if let Some(folder) = &arguments.write {
        for family in FAMILIES {
            SIZES.iter().try_for_each(|size| family.write(size, folder).map(drop))?;
        }
        return Ok(());
    }
    let scratch = tempfile::tempdir()?;
    let lectern = arguments.lectern.clone().map_or_else(build_lectern, Ok)?;
    let session = Session { arguments: &arguments, lectern, scratch: scratch.path() };
    let mut tables = vec![];
    for suite in SUITES {
        tables.push(session.time_runs(suite)?);
    }
    tables.push(session.time_builds()?);
    tables.push(session.time_assemblers()?);
    tables.retain(|table| !table.is_empty());
    ensure!(!tables.is_empty(), "no benchmark's name contains any of {:?}", arguments.filters);
    tables.iter().for_each(|table| println!("{table}"));
    Ok(())
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(3).expect("the crate is in the workspace")
}

fn build_lectern() -> Result<PathBuf> {
    let target = root().join("target");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root()).args(["build", "--release", "-p", "lectern", "--target-dir"]);
    ensure!(cargo.arg(&target).status()?.success(), "lectern did not build");
    Ok(target.join("release/lectern"))
}

impl Session<'_> {
    fn wants(&self, name: &str) -> bool {
        let filters = &self.arguments.filters;
        let is_wanted = filters.is_empty() || filters.iter().any(|filter| name.contains(filter));
        if is_wanted {
            eprintln!("{name}");
        }
        is_wanted
    }

    /// The commands by which lectern and then each peer build a program, and those that run it.
    fn commands(
        &self,
        suite: &Suite,
        ours: &Path,
        theirs: &Path,
        peers: &[Compiler],
    ) -> (Vec<Command>, Vec<Command>) {
        let output = |index: usize| self.scratch.join(format!("program{index}"));
        let of_peers =
            peers.iter().zip(1..).map(|(peer, index)| peer.commands(theirs, &output(index)));
        [suite.commands(&self.lectern, ours, &output(0))].into_iter().chain(of_peers).unzip()
    }

    fn time_runs(&self, suite: &Suite) -> Result<Table> {
        let mut table = Table::new("Run time", suite.run_peers);
        let entries = fs::read_dir(root().join("bench").join(suite.folder))?;
        let mut sources = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        sources.retain(|path| path.extension().is_some_and(|found| found == suite.extension));
        sources.sort();
        for source in sources {
            let name =
                format!("{}/{}", suite.name, source.file_stem().unwrap_or_default().display());
            if !self.wants(&format!("run/{name}")) {
                continue;
            }
            let (mut builds, mut runs) = self.commands(suite, &source, &source, suite.run_peers);
            let input = source.with_extension("in");
            let expected = match fs::read(source.with_extension("out")) {
                Ok(text) => digest(&text),
                Err(_) => fs::read_to_string(source.with_extension("sha256"))
                    .with_context(|| format!("{name} has no expected output"))?,
            };
            for (build, run) in builds.iter_mut().zip(&mut runs) {
                output_of(build, &input)?;
                let is_right = digest(&output_of(run, &input)?) == expected.trim();
                ensure!(is_right, "wrong output from the program built by {build:?}");
            }
            table.add(name, best_of(self.arguments.rounds, &mut runs, &input)?);
        }
        Ok(table)
    }

    fn time_builds(&self) -> Result<Table> {
        let mut table = Table::new("Build time", BUILD_PEERS);
        for (family, size) in FAMILIES.iter().flat_map(|f| SIZES.iter().map(move |s| (f, s))) {
            for (language, syntax) in family.languages {
                let name = format!("{language}/{}", size.name);
                if !self.wants(&format!("build/{name}")) {
                    continue;
                }
                let input = family.write(size, self.scratch)?;
                let [ours, theirs] = [syntax.extension, "c"].map(|e| input.with_extension(e));
                let (mut builds, mut runs) = self.commands(&SUITES[0], &ours, &theirs, BUILD_PEERS);
                let measures = best_of(self.arguments.rounds, &mut builds, &input)?;
                let outputs: Vec<Vec<u8>> =
                    runs.iter_mut().map(|run| output_of(run, &input)).collect::<Result<_>>()?;
                let expected = outputs[1].trim_ascii();
                ensure!(
                    outputs.iter().all(|o| o.trim_ascii() == expected),
                    "{name}: outputs differ"
                );
                table.add(name, measures);
            }
        }
        Ok(table)
    }
}

fn digest(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}
