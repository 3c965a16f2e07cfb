//! The arguments of `lectern debug`.

use std::ffi::OsString;

use clap::Args;
use lectern_debug::Script;
use lectern_driver::{Error, Options, Target};

use crate::arguments::{Source, Tuning};

#[derive(Args)]
#[command(mut_arg("level", |level| level.default_value("0")), mut_arg("debug", |flag| flag.hide(true)))]
#[command(after_help = "Examples:\n  lectern debug sort.cmm\n  \
                        lectern debug sort.cmm --batch -ex 'run < numbers.txt' -ex backtrace")]
pub(crate) struct Debug {
    #[command(flatten)]
    source: Source,
    /// Do this command first; may be repeated, and spelled `-ex`
    #[arg(long = "ex", value_name = "COMMAND")]
    commands: Vec<String>,
    /// End after the `-ex` commands, with status 1 if one failed
    #[arg(long)]
    batch: bool,
    #[command(flatten)]
    tuning: Tuning,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

impl Debug {
    pub(crate) fn run(self) -> Result<u8, Error> {
        let Debug { source, commands, batch, tuning, arguments } = self;
        source.refuse_stray_argument()?;
        let target = Target::buildable().find(|target| target.is_native).expect("there is one");
        let options = Options { debug: true, ..tuning.into() };
        let (executable, compilation) = crate::compile(&source, options, |c| c.build(target))?;
        let script = Script { commands, is_batch: batch, arguments };
        lectern_debug::debug(executable, compilation.diagnostics().1, script)
            .map_err(|cause| Error::Failed(cause.to_string()))
    }
}
