//! What an installation puts beside the binary. The doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use lectern_driver::{Error, print};

use crate::arguments::Command;

#[derive(Args)]
#[command(
    after_help = "Example:\n  lectern completions bash > ~/.local/share/bash-completion/completions/lectern"
)]
pub(crate) struct Completions {
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self) -> Result<(), Error> {
        let mut script = vec![];
        clap_complete::generate(self.shell, &mut Command::command(), "lectern", &mut script);
        print(script)
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  lectern man ~/.local/share/man/man1")]
pub(crate) struct Man {
    /// Where to write them; it is made if need be
    folder: PathBuf,
}

impl Man {
    pub(crate) fn run(self) -> Result<(), Error> {
        std::fs::create_dir_all(&self.folder)
            .and_then(|()| clap_mangen::generate_to(Command::command(), &self.folder))
            .map_err(|cause| Error::io(&format!("write to `{}`", self.folder.display()), &cause))
    }
}
