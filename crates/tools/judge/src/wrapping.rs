//! Finding a submission within the zips and extra folders that it was handed in with.

use std::path::{Path, PathBuf};

use lectern_driver::Error;
use walkdir::WalkDir;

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
            let path = files::shown(handed_in.file_name().unwrap_or_default().as_ref());
            return Err(Error::Failed(format!(
                "`{path}` is neither a folder nor a zip; unpack it"
            )));
        }
        let landmarks = Landmarks::of(self.config);
        let (mut unzipper, mut rooms) = (Unzipper::default(), vec![]);
        let (mut at, mut place) = (handed_in.to_owned(), handed_in.to_owned());
        let mut top = (at.clone(), place.clone());
        for _ in 0..MOST_WRAPPINGS {
            if is_zip(&at) {
                let room = self.room()?;
                unzipper.unpack(&at, &room.folder)?;
                (at, place) = (room.folder.clone(), place.with_extension(""));
                top = (at.clone(), place.clone());
                rooms.push(room);
            }
            let inner = self.only_entry(&at)?;
            if landmarks.are_in(&at) || inner.as_ref().is_some_and(|it| landmarks.lead_into(it)) {
                top = (at, place);
                break;
            }
            let Some(inner) = inner else { break };
            place.extend(inner.file_name());
            at = inner;
        }
        Ok(Unwrapped { tree: self.list(&top.0)?, place: top.1, _rooms: rooms })
    }

    /// The folder or zip that is all there is, but for clutter and documents. It is never a link,
    /// which might lead to the answers.
    pub(crate) fn only_entry(&self, folder: &Path) -> Result<Option<PathBuf>, Error> {
        let mut entries = files::list(WalkDir::new(folder).max_depth(1), files::is_clutter)?;
        entries.retain(|it| !is_document(it.path()) && !self.is_withheld(it.path()));
        let [only] = &entries[..] else { return Ok(None) };
        let is_wrapping = !only.path_is_symlink() && (only.path().is_dir() || is_zip(only.path()));
        Ok(is_wrapping.then(|| only.path().into()))
    }
}

/// What a platform or an instructor keeps among the submissions.
pub(crate) fn is_record(path: &Path) -> bool {
    has_extension(path, "csv tsv xlsx html txt md log json toml yml yaml")
}

fn is_document(path: &Path) -> bool {
    is_record(path)
        || has_extension(path, "pdf doc docx odt")
        || (path.ends_with("README") && path.is_file())
}

fn has_extension(path: &Path, list: &str) -> bool {
    let own = path.extension().unwrap_or_default();
    list.split(' ').any(|extension| own.eq_ignore_ascii_case(extension)) && path.is_file()
}
