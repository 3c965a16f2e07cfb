//! Copies of a submission. Links are never followed, since they may lead to the answers.

use std::collections::HashMap;
use std::fs::{self, File, FileType, Metadata, Permissions};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use lectern_driver::Error;
use walkdir::{DirEntry, WalkDir};

use crate::files::{self, cannot};
use crate::fingerprint::Fingerprint;

/// A larger file is hardly one that a compiler writes, so a working copy only links to it.
const MOST_COPIED_BYTES: u64 = 1 << 20;

/// A folder's contents.
pub(crate) struct Tree {
    root: PathBuf,
    entries: Vec<DirEntry>,
}

/// How each thing in a working copy looked when it was put there.
#[derive(Default)]
pub(crate) struct Stamps(HashMap<PathBuf, Stamp>);

#[derive(PartialEq)]
struct Stamp {
    kind: FileType,
    permissions: Permissions,
    /// The length and the time. A folder is known by its entries instead.
    contents: Option<(u64, SystemTime)>,
}

impl Tree {
    /// `withheld` holds real paths.
    pub(crate) fn list(folder: &Path, withheld: &[PathBuf]) -> Result<Tree, Error> {
        let root = files::real(folder)?;
        let inside: Vec<_> = withheld.iter().filter(|path| path.starts_with(&root)).collect();
        let is_skipped = |entry: &DirEntry| {
            entry.file_name() == ".git" || inside.iter().any(|path| *path == entry.path())
        };
        Ok(Tree { entries: files::list(WalkDir::new(&root), is_skipped)?, root })
    }

    /// `is_unwanted` gets paths within the tree.
    pub(crate) fn without(mut self, is_unwanted: impl Fn(&Path) -> bool) -> Tree {
        let mut entries = std::mem::take(&mut self.entries);
        entries.retain(|entry| !self.name(entry).ancestors().any(&is_unwanted));
        Tree { entries, ..self }
    }

    pub(crate) fn copy_to(&self, folder: &Path) -> Result<(), Error> {
        files::make_folder(folder)?;
        self.entries.iter().try_for_each(|entry| {
            copy(entry, &folder.join(self.name(entry))).map_err(cannot("copy", entry.path()))
        })
    }

    /// Makes `folder` a working copy. Of an earlier one it replaces only what has changed, so a
    /// large compiler is not copied for every case.
    pub(crate) fn restore(&self, folder: &Path, Stamps(stamps): &mut Stamps) -> io::Result<()> {
        let mut earlier = std::mem::take(stamps);
        let mut walk = WalkDir::new(folder).min_depth(1).into_iter();
        while let Some(entry) = walk.next().transpose()? {
            let stamp = Stamp::of(&entry.metadata()?)?;
            if earlier.remove(entry.path()).as_ref() == Some(&stamp) {
                stamps.insert(entry.into_path(), stamp);
                continue;
            }
            files::discard(entry.path());
            if entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
        }
        for entry in &self.entries {
            let to = folder.join(self.name(entry));
            if stamps.contains_key(&to) {
                continue;
            }
            match entry.file_type().is_file() && entry.metadata()?.len() > MOST_COPIED_BYTES {
                true => files::link(entry.path(), &to)?,
                false => copy(entry, &to)?,
            }
            if let Ok(made) = fs::symlink_metadata(&to) {
                stamps.insert(to, Stamp::of(&made)?);
            }
        }
        Ok(())
    }

    pub(crate) fn digest(&self) -> Result<String, Error> {
        let mut digest = Fingerprint::default();
        for entry in &self.entries {
            let path = entry.path();
            digest.add(self.name(entry).as_os_str().as_encoded_bytes());
            let mut add = || -> io::Result<()> {
                if entry.file_type().is_symlink() {
                    digest.add(fs::read_link(path)?.as_os_str().as_encoded_bytes());
                } else if entry.file_type().is_file() {
                    digest.add_all(File::open(path)?)?.add([files::is_executable(path).into()]);
                }
                Ok(())
            };
            add().map_err(cannot("read", path))?;
        }
        Ok(digest.finish())
    }

    fn name<'a>(&self, entry: &'a DirEntry) -> &'a Path {
        entry.path().strip_prefix(&self.root).expect("the walk began there")
    }
}

/// Keeps a file's time, so that `make` redoes what it would redo in place. Pipes, sockets and
/// devices are left out.
fn copy(entry: &DirEntry, to: &Path) -> io::Result<()> {
    let (from, kind) = (entry.path(), entry.file_type());
    if kind.is_dir() {
        fs::create_dir(to)
    } else if kind.is_symlink() {
        files::link(&fs::read_link(from)?, to)
    } else if kind.is_file() {
        let (mut from, mut to) = (File::open(from)?, File::create_new(to)?);
        io::copy(&mut from, &mut to)?;
        let original = from.metadata()?;
        to.set_modified(original.modified()?)?;
        to.set_permissions(files::for_owner(original.permissions(), 0o600))
    } else {
        Ok(())
    }
}

impl Stamp {
    fn of(found: &Metadata) -> io::Result<Stamp> {
        let contents = (!found.is_dir()).then_some((found.len(), found.modified()?));
        Ok(Stamp { kind: found.file_type(), permissions: found.permissions(), contents })
    }
}
