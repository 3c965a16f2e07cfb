//! The programs to try.

use std::path::Path;

use lectern_driver::{Error, Input, Language};
use lectern_generate::{PlantedError, Request};

use crate::ways::{FAULT, Subject};

/// How many edits are tried on a mutant.
const MUTATIONS: usize = 24;

#[derive(Clone)]
pub(crate) struct Case {
    /// Fit for a file's name.
    pub name: String,
    pub language: &'static Language,
    pub extension: String,
    pub text: Vec<u8>,
    pub input: Vec<u8>,
    pub planted: Option<PlantedError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Trial {
    /// The interpreter and native code must agree.
    Native,
    /// So must the targets that need an outside program to run.
    Hosted,
    /// An outside compiler must agree with the interpreter and native code.
    Peer,
    /// As `Native`, but after random edits that leave a valid program.
    Mutant,
    /// Every error must be on the line where one was planted.
    Invalid,
}

impl Case {
    pub(crate) fn generate(
        generator: &lectern_generate::Language,
        trial: Trial,
        seed: u64,
        size: usize,
    ) -> Result<Case, lectern_generate::Error> {
        // Two programs in three have every feature, and the sets take turns with the third.
        let set = generator.sets.get((seed / 3) as usize % generator.sets.len().max(1));
        let features = match set {
            _ if trial == Trial::Peer => "portable",
            Some(set) if seed.is_multiple_of(3) => set.name,
            _ => "",
        };
        let invalid = trial == Trial::Invalid;
        let request = Request { size, features, invalid, ..Request::new(generator.name, seed) };
        let program = lectern_generate::generate(&request)?;
        let case = Case {
            name: format!("{}-{seed}-{trial:?}", generator.name).to_lowercase(),
            language: Language::named(program.language).expect("generators name real languages"),
            extension: program.extension.into(),
            text: program.text.into(),
            input: program.input.into(),
            planted: program.planted,
        };
        Ok(if trial == Trial::Mutant { case.mutate(seed) } else { case })
    }

    /// Keeps each edit that leaves a valid program, and stops at one that breaks the front end. If
    /// the result does not end soon, nothing is changed.
    pub(crate) fn mutate(mut self, seed: u64) -> Case {
        let mut random = fastrand::Rng::with_seed(seed);
        let original = self.text.clone();
        for _ in 0..MUTATIONS {
            let Some(text) = lectern_reduce::mutate(&self.program(), |limit| random.usize(..limit))
            else {
                continue;
            };
            let mutant = Case { text, ..self.clone() };
            match Subject::new(&mutant).map(|_| ()) {
                Ok(()) => self = mutant,
                Err(cause) if cause.starts_with(FAULT) => return mutant,
                Err(_) => {}
            }
        }
        let ends_soon = Subject::new(&self).is_ok_and(|mut subject| !subject.is_slow());
        if ends_soon { self } else { Case { text: original, ..self } }
    }

    pub(crate) fn program(&self) -> lectern_reduce::Program<'_> {
        lectern_reduce::Program { language: self.language, text: &self.text, input: &self.input }
    }

    /// With the `.in` file beside it as its input, if there is one.
    pub(crate) fn read(path: &Path) -> Result<Case, Error> {
        let Input { language, sources } = Input::read(&[path.into()], None)?;
        let text = |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().display().to_string();
        Ok(Case {
            name: text(path.file_stem()),
            language,
            extension: text(path.extension()),
            text: sources.files()[0].text.clone(),
            input: std::fs::read(path.with_extension("in")).unwrap_or_default(),
            planted: None,
        })
    }

    pub(crate) fn file_name(&self) -> String {
        format!("{}.{}", self.name, self.extension)
    }
}
