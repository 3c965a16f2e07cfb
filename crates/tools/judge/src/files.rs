//! Reading, writing and removing, with errors that name the file.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use lectern_driver::{Destination, Error};
use walkdir::{DirEntry, WalkDir};

use crate::text::printable;

/// Of one file that is read whole.
const MOST_BYTES: u64 = 512 << 20;

pub(crate) fn shown(path: &Path) -> String {
    printable(&path.strip_prefix(".").unwrap_or(path).to_string_lossy())
}

/// Without its folder, which may be a scratch one.
pub(crate) fn shown_name(path: &Path) -> String {
    shown(path.file_name().unwrap_or_default().as_ref())
}

/// Whether a path is relative and has no `..`, so that its name alone leads out of no folder.
pub(crate) fn stays_inside(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

/// For `map_err`, with a verb such as "read".
pub(crate) fn cannot<'a>(verb: &'a str, path: &'a Path) -> impl FnOnce(io::Error) -> Error + 'a {
    move |cause| Error::io(&format!("{verb} `{}`", shown(path)), &cause)
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    read_at_most(path, MOST_BYTES)
}

pub(crate) fn read_at_most(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let bytes = File::open(path).and_then(|file| lectern_source::read_bytes(file, limit));
    bytes.map_err(cannot("read", path))
}

/// For what people save from an editor, which may add a byte-order mark or write UTF-16.
pub(crate) fn read_text(path: &Path) -> Result<Vec<u8>, Error> {
    let text = File::open(path).and_then(|file| lectern_source::read_text(file, MOST_BYTES));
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

/// Such as `.git` or `.DS_Store`, or what a desktop puts into a folder or a zip unasked.
pub(crate) fn is_clutter(entry: &DirEntry) -> bool {
    let name = entry.file_name().as_encoded_bytes();
    entry.depth() > 0 && matches!(name, [b'.', ..] | b"__MACOSX" | b"Thumbs.db" | b"desktop.ini")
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

/// Removes a scratch folder or file, even if a step has taken away the right to.
pub(crate) fn discard(folder: &Path) {
    if fs::remove_file(folder).or_else(|_| fs::remove_dir_all(folder)).is_ok() {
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
        pub(crate) fn for_owner(permissions: fs::Permissions, rights: u32) -> fs::Permissions {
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

        pub(crate) fn for_owner(permissions: fs::Permissions, _rights: u32) -> fs::Permissions {
            permissions
        }
    }
}
