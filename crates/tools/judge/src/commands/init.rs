//! `lectern judge init`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser;
use lectern_driver::Error;

use super::CONFIG;
use crate::config::Config;
use crate::{files, presets, print};

#[derive(Args)]
pub struct Arguments {
    /// The course, and its lab, phase or week
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(presets::names()))]
    course: String,
    /// The file to write
    #[arg(short, long, value_name = "FILE", default_value = CONFIG)]
    config: PathBuf,
    /// Replace that file if it exists
    #[arg(long)]
    force: bool,
}

impl Arguments {
    pub(super) fn run(self) -> Result<(), Error> {
        let shown = files::shown(&self.config);
        if self.config.exists() && !self.force {
            return Err(Error::Failed(format!("`{shown}` exists; `--force` replaces it")));
        }
        let config = Config::parse(&self.config, presets::text(&self.course))?;
        files::write(&self.config, &config.text)?;
        let mut report = format!("wrote {shown}\n");
        for file in &config.build.files {
            let path = config.locate(file);
            if let Some(text) = presets::support(file.get_ref()).filter(|_| !path.exists()) {
                files::write(&path, text)?;
                report += &format!("wrote {}\n", files::shown(&path));
            }
        }
        let folder = files::shown(&config.locate(&config.cases.folder));
        print(&format!(
            "{report}put the cases, NAME.{}, in {folder}/; `lectern judge bless` writes their results\n",
            config.cases.extension
        ))
    }
}
