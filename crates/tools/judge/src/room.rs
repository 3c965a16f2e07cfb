//! Scratch folders: one for a submission's build, and one for each case that is being tried.

use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use lectern_driver::Error;

use crate::config::Config;
use crate::copy::{Stamps, Tree};
use crate::files::{self, cannot};
use crate::process::Bounds;
use crate::suite::Case;
use crate::text;

/// It holds a working folder, and a home that is also the place for temporary files.
pub(crate) struct Room {
    root: PathBuf,
    pub folder: PathBuf,
    /// Of each step in it.
    pub bounds: Bounds,
    /// The working folder of the build that it draws on.
    pub built: Option<PathBuf>,
    /// The case's program, within the working folder.
    source: Option<String>,
    stamps: Stamps,
}

impl Room {
    pub(crate) fn new(root: PathBuf, bounds: Bounds) -> Result<Room, Error> {
        let (folder, stamps) = (root.join("work"), Stamps::default());
        let room = Room { root, folder, bounds, built: None, source: None, stamps };
        for folder in [&room.root, &room.folder, &room.home()] {
            fs::create_dir(folder).map_err(cannot("make the folder", folder))?;
        }
        Ok(room)
    }

    pub(crate) fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = (OsString, OsString)> {
        let homes = ["HOME", "TMPDIR"].map(|name| (name.into(), self.home().into()));
        homes.into_iter().chain(self.source.iter().map(|path| ("SOURCE".into(), path.into())))
    }

    /// Where to write a file of the course's. Nothing of the submission's, such as a link, is left
    /// in the way.
    pub(crate) fn make_way(&self, inner: &Path) -> Result<PathBuf, Error> {
        let mut path = self.folder.clone();
        for part in inner {
            path.push(part);
            let _ = fs::remove_file(&path);
        }
        files::discard(&path);
        path.parent().map(files::make_folder).transpose()?;
        Ok(path)
    }

    pub(crate) fn admit(&mut self, config: &Config, case: &Case) -> Result<(), Error> {
        let source = config.source_in_room(&case.name);
        let path = self.make_way(source.as_ref())?;
        self.source = Some(source);
        fs::write(&path, &case.source).map_err(cannot("write", &path))
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        files::discard(&self.root);
    }
}

/// A submission that has been built. Each case gets a working copy of it, so the course's commands
/// work as they stand, and a compiler may write where it likes.
pub(crate) struct Built {
    room: Room,
    contents: Tree,
    /// Rooms whose cases are over.
    spare: Mutex<Vec<Room>>,
}

impl Built {
    pub(crate) fn new(config: &Config, room: Room) -> Result<Built, Error> {
        // An old output must not be taken for a new one.
        let (compile, place) = (&config.compile, &config.cases.place);
        let made = compile.makes.iter().chain(&compile.bytecode).map(Path::new);
        let made: Vec<_> = made.chain(place.iter().map(|it| it.get_ref().as_path())).collect();
        let is_made = |path: &Path| made.iter().any(|pattern| fits(pattern, path));
        let contents = Tree::list(&room.folder, &[])?.without(is_made);
        Ok(Built { room, contents, spare: Mutex::default() })
    }

    /// A room with nothing but a working copy.
    pub(crate) fn lend(&self, new: impl FnOnce() -> Result<Room, Error>) -> Result<Room, Error> {
        let spare = self.spare.lock().expect("no holder panics").pop();
        // One that a step has spoiled is dropped.
        if let Some(mut room) = spare {
            files::discard(&room.home());
            let cleared = fs::create_dir(room.home());
            if cleared.and_then(|()| self.contents.restore(&room.folder, &mut room.stamps)).is_ok()
            {
                return Ok(room);
            }
        }
        let mut room = new()?;
        room.built = Some(self.room.folder.clone());
        let copied = self.contents.restore(&room.folder, &mut room.stamps);
        copied.map_err(|cause| Error::io("copy the built submission", &cause)).map(|()| room)
    }

    pub(crate) fn take_back(&self, room: Room) {
        self.spare.lock().expect("no holder panics").push(room);
    }
}

/// Part by part, so that a `*` stays within one name.
fn fits(pattern: &Path, path: &Path) -> bool {
    let patterns = pattern.components().filter(|&part| part != Component::CurDir);
    patterns.clone().count() == path.iter().count()
        && patterns.zip(path).all(|(pattern, name)| {
            text::fits(&pattern.as_os_str().to_string_lossy(), &name.to_string_lossy())
        })
}
