//! Random programs that are well typed, end soon and print what they compute.
//!
//! Each language has a folder with its features and its tables of rules, and a row in
//! [`LANGUAGES`]. All that they share is in `skeleton`.

mod ada;
mod cmm;
mod cool;
mod scheme;
mod skeleton;
mod viper;

use skeleton::Context;
pub use skeleton::{Feature, FeatureSet, Features};

pub const LANGUAGES: &[&Language] =
    &[&cmm::LANGUAGE, &viper::LANGUAGE, &cool::LANGUAGE, &ada::CS, &ada::CORE, &scheme::LANGUAGE];

pub const DEFAULT_SIZE: usize = 150;

/// The largest size, whose programs still stay below the compiler's limit on a source file.
pub const MAX_SIZE: usize = 500_000;

/// The same request gives the same program on every host.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub language: &'a str,
    pub seed: u64,
    /// About how many lines to write.
    pub size: usize,
    /// Names of features and sets, with commas between. `no-NAME` takes one away, from everything
    /// if it comes first. Empty means `all`.
    pub features: &'a str,
    /// Plants one static error.
    pub invalid: bool,
}

impl<'a> Request<'a> {
    /// A valid program of the default size, with every feature.
    pub fn new(language: &'a str, seed: u64) -> Self {
        Request { language, seed, size: DEFAULT_SIZE, features: "", invalid: false }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    pub text: String,
    /// What to give it on standard input. It also has a defined result with none.
    pub input: String,
    /// The compiler's name for its language, as `--lang` takes it.
    pub language: &'static str,
    /// With no dot.
    pub extension: &'static str,
    pub planted: Option<PlantedError>,
}

/// The one line that makes a program invalid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlantedError {
    /// Counted from 1.
    pub line: usize,
    /// A phrase such as "a name that is not declared".
    pub what: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("there is no generator for `{0}`; the languages are {names}", names = language_names())]
    UnknownLanguage(String),
    #[error(
        "{language} has no feature or set `{name}`; \
         `lectern generate --lang {language} --list-features` lists them"
    )]
    UnknownFeature { language: &'static str, name: String },
    #[error("the size {0} is not between 1 and {MAX_SIZE}")]
    Size(usize),
}

/// A language that has a generator.
#[derive(Debug)]
pub struct Language {
    pub name: &'static str,
    pub extension: &'static str,
    pub features: &'static [Feature],
    /// Besides `all`, which every language has.
    pub sets: &'static [FeatureSet],
    /// Writes a program into the context, and hands that back.
    write: fn(Context) -> Context,
}

impl Language {
    pub fn named(name: &str) -> Result<&'static Language, Error> {
        let found = LANGUAGES.iter().find(|language| language.name == name);
        found.copied().ok_or_else(|| Error::UnknownLanguage(name.into()))
    }
}

fn language_names() -> String {
    LANGUAGES.iter().map(|language| language.name).collect::<Vec<_>>().join(", ")
}

pub fn generate(request: &Request) -> Result<Program, Error> {
    let language = Language::named(request.language)?;
    if !(1..=MAX_SIZE).contains(&request.size) {
        return Err(Error::Size(request.size));
    }
    let context = Context::new(request, language, language.select(request.features)?);
    Ok((language.write)(context).finish())
}
