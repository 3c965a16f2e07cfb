//! Reading a program's files, and telling its language.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use lectern_source::Sources;

use crate::{Bytecode, BytecodeForm, Error, LANGUAGES, Language, MessageFormat};

/// The source of one program.
pub struct Input {
    pub language: &'static Language,
    /// At least one file.
    pub sources: Sources,
}

impl Input {
    /// Reads files, of which `-` is standard input. With no language given, their names tell it.
    pub fn read(paths: &[PathBuf], language: Option<&'static Language>) -> Result<Input, Error> {
        if language.is_none() && matches!(paths, [path] if is_standard_stream(path)) {
            let message = format!("standard input needs `--lang`: {}", language_names());
            return Err(Error::Usage(message));
        }
        if language.is_none() && paths.iter().all(|path| BytecodeForm::of_path(path).is_some()) {
            return Bytecode::new(paths, MessageFormat::Human).input();
        }
        let mut sources = Sources::default();
        for path in paths {
            read_source(&mut sources, path)?;
        }
        Ok(Input { language: language.map_or_else(|| language_of(paths), Ok)?, sources })
    }
}

/// Adds a text in any language, or in none; `-` is standard input.
pub fn read_source(sources: &mut Sources, path: &Path) -> Result<(), Error> {
    read_with(path, |name, reader| sources.read(name, reader))
}

/// Hands `read` a file's name for messages, and its contents; `-` is standard input.
pub(crate) fn read_with<T>(
    path: &Path,
    read: impl FnOnce(&str, &mut dyn Read) -> io::Result<T>,
) -> Result<T, Error> {
    let name = if is_standard_stream(path) { "<stdin>".into() } else { path.to_string_lossy() };
    let outcome = match is_standard_stream(path) {
        true => read(&name, &mut io::stdin().lock()),
        false => File::open(path).and_then(|mut file| read(&name, &mut file)),
    };
    outcome.map_err(|cause| Error::io(&format!("read `{name}`"), &cause))
}

pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn language_of(paths: &[PathBuf]) -> Result<&'static Language, Error> {
    let mut first: Option<(&Path, &'static Language)> = None;
    for path in paths.iter().filter(|path| !is_standard_stream(path)) {
        let Some(language) = Language::of_path(path) else {
            if BytecodeForm::of_path(path).is_some() {
                return Err(Error::Usage(
                    "bytecode cannot be mixed with a program's source".into(),
                ));
            }
            let extensions = LANGUAGES.iter().flat_map(|language| language.extensions);
            let extensions: Vec<String> = extensions.map(|known| format!(".{known}")).collect();
            return Err(Error::Failed(format!(
                "cannot tell the language of `{}`: use one of the extensions {} .j .class .jar, or `--lang`",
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
