//! `lectern judge`. The doc comments on the arguments are the text of `--help`.

mod bless;
mod class;
mod fuzz;
mod import;
mod init;
mod merge;
mod pack;
mod run;

use std::num::NonZero;
use std::path::PathBuf;
use std::thread;

use clap::{Args, Subcommand};
use lectern_driver::{Error, tell};

use crate::config::Config;
use crate::files;
use crate::workshop::Workshop;
use crate::wrapping::Unwrapped;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Judge {
    /// Write the judge.toml of a course
    #[command(after_help = "Example:\n  lectern judge init --course ncku")]
    Init(init::Arguments),
    /// Build a student's compiler and judge it on every case
    #[command(after_help = "Example:\n  lectern judge run --only subtask03 --diff")]
    Run(run::Arguments),
    /// Write the expected results that are missing, from lectern's own compiler
    #[command(after_help = "Example:\n  lectern judge bless --only new-case")]
    Bless(bless::Arguments),
    /// Find a small program on which a student's compiler and lectern disagree
    #[command(after_help = "Example:\n  lectern judge fuzz --features subtask-8")]
    Fuzz(fuzz::Arguments),
    /// Judge every submission in a folder, in a sandbox, to a CSV file and an HTML report
    #[command(after_help = "Example:\n  lectern judge class submissions --shard 1/4")]
    Class(class::Arguments),
    /// Join the results of a class's shards
    #[command(after_help = "Example:\n  lectern judge merge results/shard-*.json")]
    Merge(merge::Arguments),
    /// Write an autograder to upload
    #[command(after_help = "Example:\n  lectern judge pack --gradescope")]
    Pack(pack::Arguments),
    /// Make cases of the Scheme course's lists of valid and invalid programs
    #[command(after_help = "Example:\n  lectern judge import tests7.ss")]
    Import(import::Arguments),
    /// Run steps for the judge that started this process
    #[command(hide = true)]
    Warden,
}

impl Judge {
    /// Gives the exit status. Status 1 speaks of the student, so every error of the judge's own
    /// or of the set-up has status 2.
    pub fn run(self) -> Result<u8, Error> {
        let is_well = match self {
            Judge::Init(arguments) => arguments.run().map(|()| true),
            Judge::Run(arguments) => arguments.run(),
            Judge::Bless(arguments) => arguments.run(),
            Judge::Fuzz(arguments) => arguments.run(),
            Judge::Class(arguments) => arguments.run().map(|()| true),
            Judge::Merge(arguments) => arguments.run().map(|()| true),
            Judge::Pack(arguments) => arguments.run().map(|()| true),
            Judge::Import(arguments) => arguments.run(),
            Judge::Warden => {
                crate::process::serve().map(|()| true).map_err(|cause| Error::io("serve", &cause))
            }
        };
        is_well.map(|is_well| u8::from(!is_well)).map_err(|error| match error {
            Error::Failed(cause) => Error::Usage(cause),
            other => other,
        })
    }
}

const CONFIG: &str = "judge.toml";

#[derive(Args)]
struct Setting {
    /// The judge's configuration
    #[arg(short, long, value_name = "FILE", default_value = CONFIG)]
    config: PathBuf,
    /// How many steps run at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<u16>>,
}

impl Setting {
    fn workshop<'a>(
        &self,
        config: &'a Config,
        is_sandboxed: bool,
        private: &[PathBuf],
    ) -> Result<Workshop<'a>, Error> {
        let jobs = self.jobs.map(Into::into).or(thread::available_parallelism().ok());
        Workshop::new(config, jobs.map_or(1, NonZero::get), is_sandboxed, private)
    }
}

#[derive(Args)]
struct Student {
    /// The folder or zip of the student's compiler, of which a copy is built
    #[arg(value_name = "FOLDER", default_value = ".")]
    folder: PathBuf,
    /// Run it in the sandbox, as `class` does
    #[arg(long)]
    sandbox: bool,
}

impl Student {
    fn open(&self, workshop: &Workshop) -> Result<Unwrapped, Error> {
        let unwrapped = workshop.open(&self.folder)?;
        if unwrapped.place != self.folder {
            tell(&format!("note: judging `{}`\n", files::shown(&unwrapped.place)));
        }
        Ok(unwrapped)
    }
}
