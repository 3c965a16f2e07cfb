//! Writing what was built: whole or not at all, and never over an input.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use lectern_classfile::jar;
use same_file::Handle;
use tempfile::TempPath;

use crate::input::is_standard_stream;
use crate::signals::uninterrupted;
use crate::{Error, Target, print};

/// Where a target's file goes.
pub struct Destination {
    path: PathBuf,
    is_executable: bool,
    inputs: Vec<PathBuf>,
}

impl Destination {
    /// `path`, of which `-` is standard output; by default, the first input's stem in the current
    /// folder, with the target's extension.
    pub fn new(
        path: Option<PathBuf>,
        inputs: &[PathBuf],
        target: &Target,
    ) -> Result<Destination, Error> {
        let path = path.unwrap_or_else(|| default_path(inputs, target));
        if is_standard_stream(&path) && target.is_native && io::stdout().is_terminal() {
            return Err(Error::Usage("an executable would garble the terminal".into()));
        }
        Ok(Destination { is_executable: target.is_native, ..Destination::plain(path, inputs)? })
    }

    /// For a file that is not executable, and has no default name.
    pub fn plain(path: PathBuf, inputs: &[PathBuf]) -> Result<Destination, Error> {
        if !is_standard_stream(&path) && is_one_of(&path, inputs) {
            let path = path.display();
            return Err(Error::Failed(format!("`{path}` is an input; name the output with `-o`")));
        }
        Ok(Destination { path, is_executable: false, inputs: inputs.to_vec() })
    }

    pub fn write(&self, bytes: &[u8]) -> Result<(), Error> {
        if is_standard_stream(&self.path) {
            return print(bytes);
        }
        let written = if jar::is_jar(bytes) && self.is_folder() {
            self.unpack(bytes)
        } else if fs::metadata(&self.path).is_ok_and(|found| !found.is_file()) {
            // A device or a pipe must stay what it is, and a folder fails here by name.
            File::options().write(true).open(&self.path).and_then(|mut to| to.write_all(bytes))
        } else {
            replace([(self.path.clone(), bytes)], self.is_executable)
        };
        written.map_err(|cause| Error::io(&format!("write `{}`", self.path.display()), &cause))
    }

    /// Whether it is a folder, or ends in a slash and so is to be one.
    fn is_folder(&self) -> bool {
        self.path.is_dir() || self.path.to_string_lossy().ends_with(std::path::is_separator)
    }

    fn unpack(&self, jar: &[u8]) -> io::Result<()> {
        let classes = jar::read(jar)?.classes;
        if classes.iter().any(|(name, _)| is_one_of(&self.path.join(name), &self.inputs)) {
            return Err(io::Error::other("a class would replace an input"));
        }
        let files: Vec<_> =
            classes.iter().map(|(name, class)| (self.path.join(name), &class[..])).collect();
        files.iter().filter_map(|(path, _)| path.parent()).try_for_each(fs::create_dir_all)?;
        replace(files, false)
    }
}

/// Writes all the files aside before any takes its place, so that a full disk leaves no mixture
/// of old and new.
fn replace<'a>(
    files: impl IntoIterator<Item = (PathBuf, &'a [u8])>,
    is_executable: bool,
) -> io::Result<()> {
    uninterrupted(|| {
        let mut written = vec![];
        for (path, bytes) in files {
            // A symbolic link stays, and leads to the new file.
            let path = fs::canonicalize(&path).or_else(|_| std::path::absolute(&path))?;
            written.push((write_beside(&path, bytes, is_executable)?, path));
        }
        written.into_iter().try_for_each(|(aside, path)| Ok(aside.persist(path)?))
    })
}

/// The new file is closed, since one that is open for writing cannot be executed.
#[cfg_attr(not(unix), allow(unused_variables))]
fn write_beside(path: &Path, bytes: &[u8], is_executable: bool) -> io::Result<TempPath> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(".lectern");
    #[cfg(unix)]
    {
        // The umask applies to this, as to any new file.
        let mode = if is_executable { 0o777 } else { 0o666 };
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    }
    let mut file = builder.tempfile_in(path.parent().unwrap_or(path))?;
    file.as_file_mut().write_all(bytes)?;
    Ok(file.into_temp_path())
}

fn default_path(inputs: &[PathBuf], target: &Target) -> PathBuf {
    let named = inputs.iter().find(|input| !is_standard_stream(input));
    let stem = named.and_then(|input| input.file_stem()).unwrap_or("program".as_ref());
    let extension = target.file.map_or("", |(extension, _)| extension);
    Path::new(stem).with_added_extension(extension)
}

/// By identity, so that no link or other spelling gets past.
fn is_one_of(path: &Path, inputs: &[PathBuf]) -> bool {
    // Opening a pipe could wait for ever.
    let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let open_input = |input: &PathBuf| match is_standard_stream(input) {
        true => Handle::stdin().ok(),
        false => open(input),
    };
    open(path).is_some_and(|output| inputs.iter().filter_map(open_input).any(|i| i == output))
}
