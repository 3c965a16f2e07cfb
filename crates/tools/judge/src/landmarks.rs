//! How to know the top of a submission: by the files that the course's commands start from.

use std::path::Path;

use crate::config::Config;
use crate::files;

/// What build tools read without being told to.
const BUILD_FILES: &str = "Makefile makefile GNUmakefile CMakeLists.txt Cargo.toml build.gradle \
                           build.gradle.kts pom.xml build.xml build.sbt dune-project go.mod";

/// The words after which a command names a folder to work in.
const ENTERING: &[&str] = &["cd", "pushd", "-C", "-S", "-f", "-m"];

/// The words of the commands, and of the course's own files, such as a Makefile.
pub(crate) struct Landmarks(Vec<String>);

impl Landmarks {
    pub(crate) fn of(config: &Config) -> Landmarks {
        let own = config.build.files.iter().flat_map(|file| files::read(&config.locate(file)));
        let own = own.flat_map(String::from_utf8);
        let commands = config.build.command.iter().chain([&config.compile.command]).cloned();
        let text = commands.chain(own).collect::<Vec<_>>().join("\n");
        let words = text.split(|it: char| !it.is_alphanumeric() && !"./_-+".contains(it));
        Landmarks(words.filter(|word| !word.is_empty()).map(Into::into).collect())
    }

    pub(crate) fn are_in(&self, folder: &Path) -> bool {
        let names = self.0.iter().map(String::as_str).chain(BUILD_FILES.split(' '));
        names.map(Path::new).any(|name| files::stays_inside(name) && folder.join(name).is_file())
    }

    /// Whether the course itself may unpack an archive that is no zip.
    pub(crate) fn unpack_others(&self) -> bool {
        self.0.iter().any(|word| ["tar", "unrar", "7z"].contains(&word.as_str()))
    }

    /// Whether the course itself goes into this folder or zip, which is then no wrapping.
    pub(crate) fn lead_into(&self, entry: &Path) -> bool {
        if entry.is_file() {
            return self.0.iter().any(|word| word == "unzip");
        }
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        self.0.iter().enumerate().any(|(index, word)| {
            let is_entered = index > 0 && ENTERING.contains(&self.0[index - 1].as_str());
            let rest = word.trim_start_matches("./").strip_prefix(&*name);
            rest.is_some_and(|rest| rest.starts_with('/') || (rest.is_empty() && is_entered))
        })
    }
}
