//! Finding a submission within the zips and extra folders that it was handed in with.

use std::path::{Path, PathBuf};

use lectern_driver::Error;
use walkdir::{DirEntry, WalkDir};

use crate::copy::Tree;
use crate::files;
use crate::landmarks::Landmarks;
use crate::room::Room;
use crate::unzip::{Unzipper, is_zip};
use crate::workshop::Workshop;

/// A platform, a student and a desktop may each add a wrapping, and a zip may hold itself.
const MOST_WRAPPINGS: usize = 8;

pub(crate) struct Unwrapped {
    pub tree: Tree,
    /// Where its top is, once each zip has been unpacked to a folder of the same stem.
    pub place: PathBuf,
    /// They hold what was unpacked.
    _rooms: Vec<Room>,
}

impl Workshop<'_> {
    /// A folder is entered only if the landmarks are then found.
    pub(crate) fn open(&self, handed_in: &Path) -> Result<Unwrapped, Error> {
        if !files::real(handed_in)?.is_dir() && !is_zip(handed_in) {
            return Err(cannot_open(handed_in));
        }
        let start = Spot { path: handed_in.into(), place: handed_in.into() };
        let mut search = Search {
            workshop: self,
            landmarks: Landmarks::of(self.config),
            unzipper: Unzipper::default(),
            rooms: vec![],
            fallback: start.clone(),
            has_loose_files: false,
            other_archive: None,
        };
        let top = match (search.top_in(start, 0, true)?, search.other_archive) {
            (Some(top), _) => top,
            (None, Some(archive))
                if !search.has_loose_files && !search.landmarks.unpack_others() =>
            {
                return Err(cannot_open(&archive));
            }
            (None, _) => search.fallback,
        };
        Ok(Unwrapped { tree: self.list(&top.path)?, place: top.place, _rooms: search.rooms })
    }
}

#[derive(Clone)]
struct Spot {
    path: PathBuf,
    /// As [`Unwrapped::place`].
    place: PathBuf,
}

struct Search<'a> {
    workshop: &'a Workshop<'a>,
    landmarks: Landmarks,
    unzipper: Unzipper,
    rooms: Vec<Room>,
    /// What is judged if no landmark is found: the innermost zip that is all there is.
    fallback: Spot,
    /// Whether any file was seen that may be a student's source.
    has_loose_files: bool,
    /// One that is no zip.
    other_archive: Option<PathBuf>,
}

impl Search<'_> {
    /// Looks no further than a folder with loose files, whose own folders are parts of one project.
    /// `is_all` says that nothing was passed by on the way here.
    fn top_in(&mut self, mut at: Spot, depth: usize, is_all: bool) -> Result<Option<Spot>, Error> {
        if is_zip(&at.path) {
            let room = self.workshop.room()?;
            self.unzipper.unpack(&at.path, &room.folder)?;
            at = Spot { path: room.folder.clone(), place: at.place.with_extension("") };
            self.rooms.push(room);
            if is_all {
                self.fallback = at.clone();
            }
        }
        let entries = files::list(WalkDir::new(&at.path).max_depth(1), files::is_clutter)?;
        let entries = entries.into_iter().map(DirEntry::into_path);
        let (inner, others): (Vec<_>, Vec<_>) = entries
            .filter(|it| !is_document(it) && !self.workshop.is_withheld(it))
            .partition(|it| can_enter(it));
        if self.landmarks.are_in(&at.path) || inner.iter().any(|it| self.landmarks.lead_into(it)) {
            return Ok(Some(at));
        }
        if depth == MOST_WRAPPINGS || !others.iter().all(|it| is_other_archive(it)) {
            self.has_loose_files = true;
            return Ok(None);
        }
        self.other_archive = self.other_archive.take().or(others.into_iter().next());
        let mut found = None;
        for path in &inner {
            let place = at.place.join(path.file_name().unwrap_or_default());
            let (next, is_all) = (Spot { path: path.clone(), place }, is_all && inner.len() == 1);
            let Some(top) = self.top_in(next, depth + 1, is_all)? else { continue };
            if let Some((first, _)) = found.replace((path, top)) {
                let (first, second) = (files::shown_name(first), files::shown_name(path));
                return Err(Error::Failed(format!(
                    "both `{first}` and `{second}` hold a submission; keep one, or judge them apart"
                )));
            }
        }
        Ok(found.map(|(_, top)| top))
    }
}

fn cannot_open(path: &Path) -> Error {
    let name = files::shown_name(path);
    Error::Failed(format!("`{name}` is neither a folder nor a zip; unpack it"))
}

/// Never a link, which might lead to the answers.
fn can_enter(path: &Path) -> bool {
    !path.is_symlink() && (path.is_dir() || is_zip(path))
}

fn is_other_archive(path: &Path) -> bool {
    has_extension(path, "tar gz tgz bz2 xz zst rar 7z")
}

/// What a platform or an instructor keeps among the submissions.
pub(crate) fn is_record(path: &Path) -> bool {
    has_extension(path, "csv tsv xlsx html txt md log json toml yml yaml")
}

fn is_document(path: &Path) -> bool {
    let is_named = |name| path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(name));
    is_record(path)
        || has_extension(path, "pdf doc docx odt rtf ppt pptx png jpg jpeg gif svg heic mp4 mov")
        || (["readme", "license"].into_iter().any(is_named) && path.is_file())
}

fn has_extension(path: &Path, list: &str) -> bool {
    let own = path.extension().unwrap_or_default();
    list.split(' ').any(|extension| own.eq_ignore_ascii_case(extension)) && path.is_file()
}
