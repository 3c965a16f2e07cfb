//! Refuses a name for `build`'s output that promises another kind of file.

use std::path::{Path, PathBuf};

use lectern_driver::{Destination, Error, Language, Target};

/// A slip such as `-o Main.j` would otherwise put an executable in the place of someone's work.
pub(crate) fn check(output: &Path, inputs: &[PathBuf], target: &Target) -> Result<(), Error> {
    Destination::plain(output.into(), inputs)?;
    if output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator) {
        return Ok(());
    }
    let extension = output.extension().unwrap_or_default().to_ascii_lowercase();
    let (what, remedy) = match (extension.to_str(), target.name) {
        (Some("j"), _) => ("Jasmin text", "`lectern show jasmin` prints that"),
        (Some("c"), name) if name != "c" => ("C", "`-t c` writes that"),
        (Some("jar"), name) if name != "jvm" => ("a jar", "`-t jvm` writes one"),
        _ if Language::of_path(output).is_some() => ("a source file", "choose another name"),
        _ => return Ok(()),
    };
    let (output, target) = (output.display(), target.name);
    Err(Error::Usage(format!(
        "`{output}` is a name for {what}, but the target is `{target}`; {remedy}"
    )))
}
