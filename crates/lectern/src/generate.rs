//! `lectern generate`. The doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser;
use lectern_driver::{Destination, Error, print, tell};
use lectern_generate::{DEFAULT_SIZE, LANGUAGES, Language, PlantedError, Request, generate};

#[derive(Args)]
#[command(after_help = "Examples:\n  \
    lectern generate --lang cmm --seed 7 -o test.cmm --input test.in\n  \
    lectern generate --lang cmm --seed 7 --features subtask-8 --size 40\n  \
    lectern generate --lang cmm --list-features")]
pub(crate) struct Generate {
    /// The language to write in
    #[arg(long, value_parser = PossibleValuesParser::new(LANGUAGES.iter().map(|l| l.name)))]
    lang: String,
    /// Chooses the program: the same options always give the same one
    #[arg(long, value_name = "N", required_unless_present = "list_features")]
    seed: Option<u64>,
    /// About how many lines to write
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SIZE)]
    size: usize,
    /// The features and sets to use, with commas between; `no-NAME` takes one away [default: all]
    #[arg(long, value_name = "NAMES")]
    features: Vec<String>,
    /// Plant one static error, and name its line on standard error
    #[arg(long)]
    invalid: bool,
    /// The file to write; `-` is standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// Also write the program's standard input to this file. It runs without, on plainer values
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// List the language's features and sets, and write no program
    #[arg(long)]
    list_features: bool,
}

impl Generate {
    pub(crate) fn run(self) -> Result<(), Error> {
        let usage = |error: lectern_generate::Error| Error::Usage(error.to_string());
        let Some(seed) = self.seed.filter(|_| !self.list_features) else {
            return print(Language::named(&self.lang).map_err(usage)?.listing());
        };
        if self.input.as_ref() == Some(&self.output) {
            return Err(Error::Usage("the program and its input need different files".into()));
        }
        let (features, size, invalid) = (&self.features.join(","), self.size, self.invalid);
        let request = Request { language: &self.lang, seed, size, features, invalid };
        let program = generate(&request).map_err(usage)?;
        Destination::plain(self.output.clone(), &[])?.write(program.text.as_bytes())?;
        if let Some(path) = self.input {
            Destination::plain(path, &[self.output])?.write(program.input.as_bytes())?;
        }
        if let Some(PlantedError { line, what }) = program.planted {
            tell(&format!("line {line}: {what}\n"));
        }
        Ok(())
    }
}
