//! Reading a program's files, and telling its language.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use lectern_source::{Sources, read_source};

use crate::{BytecodeForm, Error, LANGUAGES, Language};

/// The source of one program.
pub struct Input {
    pub language: &'static Language,
    /// At least one file.
    pub sources: Sources,
}

impl Input {
    /// Reads files, of which `-` is standard input. With no language given, their names tell it.
    pub fn read(paths: &[PathBuf], language: Option<&'static Language>) -> Result<Input, Error> {
        let mut sources = Sources::default();
        for path in paths {
            let (name, text) = if is_standard_stream(path) {
                if language.is_none() && paths.len() == 1 {
                    let message = format!("standard input needs `--lang`: {}", language_names());
                    return Err(Error::Usage(message));
                }
                ("<stdin>".into(), read_source(io::stdin().lock()))
            } else {
                (path.to_string_lossy(), File::open(path).and_then(read_source))
            };
            let text = text.map_err(|cause| Error::io(&format!("read `{name}`"), &cause))?;
            sources.add(name, text);
        }
        Ok(Input { language: language.map_or_else(|| language_of(paths), Ok)?, sources })
    }
}

pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn language_of(paths: &[PathBuf]) -> Result<&'static Language, Error> {
    let mut first: Option<(&Path, &'static Language)> = None;
    for path in paths.iter().filter(|path| !is_standard_stream(path)) {
        let Some(language) = Language::of_path(path) else {
            if BytecodeForm::of_path(path).is_some() {
                return Err(BytecodeForm::refusal());
            }
            let extensions = LANGUAGES.iter().flat_map(|language| language.extensions);
            let extensions: Vec<String> = extensions.map(|known| format!(".{known}")).collect();
            return Err(Error::Failed(format!(
                "cannot tell the language of `{}`: use one of the extensions {}, or `--lang`",
                path.display(),
                extensions.join(" "),
            )));
        };
        let (first_path, first_language) = *first.get_or_insert((path, language));
        if first_language.name != language.name {
            let (first, other) = (first_path.display(), path.display());
            return Err(Error::Failed(format!("`{first}` and `{other}` are not in one language")));
        }
    }
    let language = first.map(|(_, language)| language);
    language.ok_or_else(|| Error::Usage("no file has a name that tells the language".into()))
}

fn language_names() -> String {
    let names = LANGUAGES.iter().map(|language| language.name);
    names.chain(BytecodeForm::NAMES.map(|(name, _)| name)).collect::<Vec<_>>().join(", ")
}
