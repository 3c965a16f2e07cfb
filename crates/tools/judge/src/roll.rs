//! Who is in a class.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use lectern_driver::{Error, tell};
use walkdir::WalkDir;

use crate::config::Config;
use crate::unzip::is_zip;
use crate::workshop::PACK;
use crate::wrapping::is_record;
use crate::{files, text};

#[derive(Clone)]
pub(crate) struct Student {
    /// Printable, and no other student's.
    pub name: String,
    pub handed_in: PathBuf,
}

/// In order of name. Whatever may be a submission counts, even if it cannot be judged, so that
/// nobody is missing from the grades.
pub(crate) fn call(config: &Config, folder: &Path, output: &Path) -> Result<Vec<Student>, Error> {
    let own = config.suite_folders().chain(&config.build.files).map(|it| config.locate(it));
    let own = own.chain([output.into(), config.path.clone(), config.path.with_file_name(PACK)]);
    let own: Vec<_> = own.flat_map(|it| files::real(&it)).collect();
    let mut paths = vec![];
    for entry in files::list(WalkDir::new(folder).max_depth(1), files::is_clutter)? {
        let path = entry.into_path();
        if files::real(&path).is_ok_and(|real| own.contains(&real)) {
            continue;
        } else if is_record(&path) {
            let name = printable(path.file_name());
            tell(&format!("note: `{name}` is not taken for a submission\n"));
        } else {
            paths.push(path);
        }
    }
    // A zip goes by its stem, unless that is taken.
    let names = |path: &PathBuf| {
        let stem = is_zip(path).then(|| printable(path.file_stem()));
        (stem, printable(path.file_name()))
    };
    let mut claims: HashMap<String, usize> = HashMap::new();
    for name in paths.iter().map(names).flat_map(|(stem, whole)| stem.into_iter().chain([whole])) {
        *claims.entry(name).or_default() += 1;
    }
    let student = |handed_in: PathBuf| {
        let (stem, whole) = names(&handed_in);
        Student { name: stem.filter(|stem| claims[stem] == 1).unwrap_or(whole), handed_in }
    };
    let mut class: Vec<Student> = paths.into_iter().map(student).collect();
    class.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(class)
}

fn printable(name: Option<&OsStr>) -> String {
    text::printable(&text::decode(name.unwrap_or_default().as_encoded_bytes()))
}
