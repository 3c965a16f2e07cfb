//! Reading, writing, copying and removing, with errors that name the file.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use lectern_driver::{Destination, Error};
use sha2::{Digest, Sha256};
use walkdir::{DirEntry, WalkDir};

use crate::text::printable;

pub(crate) fn shown(path: &Path) -> String {
    printable(&path.strip_prefix(".").unwrap_or(path).to_string_lossy())
}

/// For `map_err`, with a verb such as "read".
pub(crate) fn cannot<'a>(verb: &'a str, path: &'a Path) -> impl FnOnce(io::Error) -> Error + 'a {
    move |cause| Error::io(&format!("{verb} `{}`", shown(path)), &cause)
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    fs::read(path).map_err(cannot("read", path))
}

/// For what people save from an editor, which may add a byte-order mark or write UTF-16.
pub(crate) fn read_text(path: &Path) -> Result<Vec<u8>, Error> {
    let text = File::open(path).and_then(|file| lectern_source::read_text(file, 1 << 30));
    text.map_err(cannot("read", path))
}

pub(crate) fn make_folder(path: &Path) -> Result<(), Error> {
    fs::create_dir_all(path).map_err(cannot("make the folder", path))
}

/// Whole or not at all.
pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    path.parent().map(make_folder).transpose()?;
    Destination::plain(path.into(), &[])?.write(bytes.as_ref())
}

pub(crate) fn real(path: &Path) -> Result<PathBuf, Error> {
    fs::canonicalize(path).map_err(cannot("find", path))
}

/// Such as `.git` or `.DS_Store`, or the `__MACOSX` that comes out of a zip.
pub(crate) fn is_clutter(entry: &DirEntry) -> bool {
    let name = entry.file_name().as_encoded_bytes();
    entry.depth() > 0 && (name.starts_with(b".") || name == b"__MACOSX")
}

/// All that a walk finds, in order of name, but for what lies in or under something skipped.
pub(crate) fn list(
    walk: WalkDir,
    is_skipped: impl Fn(&DirEntry) -> bool,
) -> Result<Vec<DirEntry>, Error> {
    let entries = walk.min_depth(1).sort_by_file_name().into_iter();
    entries.filter_entry(|entry| !is_skipped(entry)).collect::<Result<_, _>>().map_err(|error| {
        let path = error.path().unwrap_or("".as_ref()).to_owned();
        cannot("read", &path)(error.into())
    })
}

/// A folder's contents. Links are never followed, since a submission's may lead to the answers.
pub(crate) struct Tree {
    root: PathBuf,
    entries: Vec<DirEntry>,
}

impl Tree {
    /// `withheld` holds real paths.
    pub(crate) fn list(folder: &Path, withheld: &[PathBuf]) -> Result<Tree, Error> {
        let root = real(folder)?;
        let inside: Vec<_> = withheld.iter().filter(|path| path.starts_with(&root)).collect();
        let is_skipped = |entry: &DirEntry| {
            entry.file_name() == ".git" || inside.iter().any(|path| *path == entry.path())
        };
        Ok(Tree { entries: list(WalkDir::new(&root), is_skipped)?, root })
    }

    /// Keeps the files' times, so that `make` redoes what it would redo in place.
    pub(crate) fn copy_to(&self, folder: &Path) -> Result<(), Error> {
        make_folder(folder)?;
        for entry in &self.entries {
            let (from, to, kind) = (entry.path(), folder.join(self.name(entry)), entry.file_type());
            let copy = || {
                if kind.is_dir() {
                    fs::create_dir(&to)
                } else if kind.is_symlink() {
                    link(&fs::read_link(from)?, &to)
                } else if kind.is_file() {
                    let (mut from, mut to) = (File::open(from)?, File::create_new(&to)?);
                    io::copy(&mut from, &mut to)?;
                    to.set_modified(from.metadata()?.modified()?)?;
                    to.set_permissions(for_owner(from.metadata()?.permissions(), 0o600))
                } else {
                    Ok(())
                }
            };
            copy().map_err(cannot("copy", from))?;
        }
        Ok(())
    }

    pub(crate) fn digest(&self) -> Result<String, Error> {
        let mut digest = Fingerprint::default();
        for entry in &self.entries {
            digest.add(self.name(entry).as_os_str().as_encoded_bytes());
            let mut add = || -> io::Result<()> {
                if entry.file_type().is_symlink() {
                    digest.add(fs::read_link(entry.path())?.as_os_str().as_encoded_bytes());
                } else if entry.file_type().is_file() {
                    let length = io::copy(&mut File::open(entry.path())?, &mut digest.0)?;
                    digest.add(length.to_le_bytes());
                    digest.add([is_executable(entry.path()).into()]);
                }
                Ok(())
            };
            add().map_err(cannot("read", entry.path()))?;
        }
        Ok(digest.finish())
    }

    fn name<'a>(&self, entry: &'a DirEntry) -> &'a Path {
        entry.path().strip_prefix(&self.root).expect("the walk began there")
    }
}

#[derive(Default)]
pub(crate) struct Fingerprint(Sha256);

impl Fingerprint {
    pub(crate) fn add(&mut self, part: impl AsRef<[u8]>) -> &mut Self {
        self.0.update((part.as_ref().len() as u64).to_le_bytes());
        self.0.update(part);
        self
    }

    pub(crate) fn finish(&mut self) -> String {
        format!("{:.32x}", self.0.finalize_reset())
    }
}

/// Removes a scratch folder, even if a step has taken away the right to.
pub(crate) fn discard(folder: &Path) {
    if fs::remove_dir_all(folder).is_ok() {
        return;
    }
    let mut folders = vec![folder.to_owned()];
    while let Some(folder) = folders.pop() {
        if let Some(found) = fs::symlink_metadata(&folder).ok().filter(|found| found.is_dir()) {
            let _ = fs::set_permissions(&folder, for_owner(found.permissions(), 0o700));
            folders
                .extend(fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()));
        }
    }
    // What is still left is in the system's temporary folder.
    let _ = fs::remove_dir_all(folder);
}

cfg_select! {
    unix => {
        use std::os::unix::fs::PermissionsExt;

        pub(crate) fn link(target: &Path, path: &Path) -> io::Result<()> {
            std::os::unix::fs::symlink(target, path)
        }

        pub(crate) fn is_executable(path: &Path) -> bool {
            let found = fs::metadata(path);
            found.is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
        }

        /// Adds rights, and drops set-user-ID and the like.
        fn for_owner(permissions: fs::Permissions, rights: u32) -> fs::Permissions {
            fs::Permissions::from_mode(permissions.mode() & 0o777 | rights)
        }
    }
    _ => {
        pub(crate) fn link(_target: &Path, _path: &Path) -> io::Result<()> {
            Err(io::Error::other("the judge needs a Unix system, such as WSL"))
        }

        pub(crate) fn is_executable(path: &Path) -> bool {
            path.is_file()
        }

        fn for_owner(permissions: fs::Permissions, _rights: u32) -> fs::Permissions {
            permissions
        }
    }
}
