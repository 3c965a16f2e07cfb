//! Builds lectern and its peers' programs, checks their outputs, and prints Markdown tables of
//! run times and build times.

mod assembler;
mod builds;
mod chart;
mod commands;
mod debugger;
mod generate;
mod judge;
mod measure;
mod runs;
mod suites;
mod table;

use std::cell::Cell;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use generate::{FAMILIES, Family, SIZES, Size};
use measure::Clock;
use runs::SETS;
use suites::{Compiler, SUITES};

/// Time lectern, and the programs that it builds, beside other compilers
#[derive(Parser)]
struct Arguments {
    /// Only the benchmarks whose names contain one of these, as `run/`, `held-out`, `build/`,
    /// `commands/` or `sieve`
    filters: Vec<String>,
    /// The lectern to time [default: a fresh release build]
    #[arg(long, value_name = "PATH")]
    lectern: Option<PathBuf>,
    /// How many times each process runs, or fewer if it is slow; the best time counts
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Go by user and system time, not by the clock, as on a busy machine
    #[arg(long)]
    cpu_time: bool,
    /// Have the peers also build the huge and one-function programs, which takes many minutes
    #[arg(long)]
    slow_peers: bool,
    /// Have only lectern and tcc build the generated programs
    #[arg(long, conflicts_with = "slow_peers")]
    no_build_peers: bool,
    /// Also draw the ratios against the required figures, in this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Judge the cases in this folder's `input` and `answer`, in place of generated ones
    #[arg(long, value_name = "FOLDER")]
    ncku: Option<PathBuf>,
    /// Only write the generated programs to this folder; filters apply to their paths in it
    #[arg(long, value_name = "FOLDER")]
    write: Option<PathBuf>,
}

impl Arguments {
    fn selects(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }
}

struct Session<'a> {
    arguments: &'a Arguments,
    lectern: PathBuf,
    scratch: &'a Path,
    clock: Clock,
    has_timed: Cell<bool>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if let Some(folder) = &arguments.write {
        for (family, size) in FAMILIES.iter().flat_map(|f| SIZES.iter().map(move |s| (f, s))) {
            if arguments.selects(&format!("{}/{}.in", family.name, size.name)) {
                family.write(size, folder)?;
            }
        }
        return Ok(());
    }
    let scratch = tempfile::tempdir()?;
    let session = Session {
        arguments: &arguments,
        lectern: path::absolute(arguments.lectern.clone().map_or_else(build_lectern, Ok)?)?,
        scratch: scratch.path(),
        clock: if arguments.cpu_time { Clock::Processor } else { Clock::Wall },
        has_timed: Cell::new(false),
    };
    let mut tables = session.time_builds()?;
    for (suite, set) in SUITES.iter().flat_map(|suite| SETS.iter().map(move |set| (suite, set))) {
        for table in session.time_runs(suite, set)? {
            table.print(session.clock);
            tables.push(table);
        }
    }
    session.time_assemblers()?.print(session.clock);
    session.time_bytecode()?.print(session.clock);
    if let Some(file) = &arguments.chart {
        fs::write(file, chart::chart(&tables, session.clock)?)
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    session.time_commands()?;
    session.time_debugger()?;
    session.time_judge()?;
    ensure!(session.has_timed.get(), "no benchmark's name contains any of {:?}", arguments.filters);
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
        let is_wanted = self.arguments.selects(name);
        if is_wanted {
            eprintln!("{name}");
            self.has_timed.set(true);
        }
        is_wanted
    }

    /// The commands by which each compiler builds a program, and those that run it.
    fn commands_of<'a>(
        &self,
        compilers: impl IntoIterator<Item = &'a Compiler>,
        source: &Path,
    ) -> impl Iterator<Item = (Command, Command)> {
        let outputs = (0..).map(|index| self.scratch.join(format!("program{index}")));
        compilers
            .into_iter()
            .zip(outputs)
            .map(|(compiler, output)| compiler.commands(source, &output))
    }

    /// Gives the path of a generated program's input. Another process writes the files, since
    /// this one's peak memory would count in that of every later child.
    fn generate(&self, family: &Family, size: &Size) -> Result<PathBuf> {
        let input = family.input(size, self.scratch);
        let mut writer = Command::new(env::current_exe()?);
        writer.arg("--write").args([self.scratch, input.strip_prefix(self.scratch)?]);
        ensure!(writer.status()?.success(), "cannot write {}", input.display());
        Ok(input)
    }
}
