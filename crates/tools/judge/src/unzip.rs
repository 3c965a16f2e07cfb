//! Unpacking a zip that nobody vouches for.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use lectern_driver::Error;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use rawzip::time::UtcDateTime;
use rawzip::{CompressionMethod, ZipArchive, ZipFileHeaderRecord, ZipSliceArchive};

use crate::{files, text};

const MOST_FILE_BYTES: usize = 256 << 20;
const MOST_BYTES: usize = 1 << 30;
const MOST_ENTRIES: usize = 100_000;

pub(crate) fn is_zip(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("zip")) && path.is_file()
}

/// Counts what it has unpacked, so that the limits hold for zips within zips.
#[derive(Default)]
pub(crate) struct Unzipper {
    bytes: usize,
    entries: usize,
}

impl Unzipper {
    /// `folder` must be empty.
    pub(crate) fn unpack(&mut self, zip: &Path, folder: &Path) -> Result<(), Error> {
        let unpacked = self.unpack_all(&files::read(zip)?, folder);
        unpacked.map_err(|cause| {
            let name = files::shown_name(zip);
            Error::Failed(format!("cannot unpack `{name}`: {cause}"))
        })
    }

    fn unpack_all(&mut self, zip: &[u8], folder: &Path) -> Result<(), String> {
        let damaged = |_| "it is no zip or is cut short";
        let (archive, mut links) = (ZipArchive::from_slice(zip).map_err(damaged)?, vec![]);
        let lead = lead_on_clock(&archive);
        for header in archive.entries() {
            let header = header.map_err(damaged)?;
            let name = text::decode(header.file_path().as_bytes());
            // Some of Windows's tools write backslashes.
            let name = if name.contains('/') { name } else { name.replace('\\', "/") };
            let time = modified(&header).and_then(|time| time.checked_sub(lead));
            let link = self.unpack_one(&archive, &header, &name, time, folder);
            let link = link.map_err(|cause| format!("`{}`: {cause}", text::clip(&name)))?;
            links.extend(link.map(|target| (name, target)));
        }
        // Links come last, when every folder is made, so that nothing is written through one.
        links.iter().try_for_each(|(name, target)| {
            let made = files::link(target, &folder.join(name));
            made.map_err(|cause| format!("`{}`: {cause}", text::clip(name)))
        })
    }

    /// Of a link it only gives the target.
    fn unpack_one(
        &mut self,
        archive: &ZipSliceArchive<&[u8]>,
        header: &ZipFileHeaderRecord,
        name: &str,
        time: Option<SystemTime>,
        folder: &Path,
    ) -> io::Result<Option<PathBuf>> {
        self.entries += 1;
        if !files::stays_inside(Path::new(name)) {
            return Err(io::Error::other("its name leads out of the folder"));
        } else if self.entries > MOST_ENTRIES {
            return Err(io::Error::other(format!("there are over {MOST_ENTRIES} files")));
        } else if name.starts_with("__MACOSX/") {
            return Ok(None);
        }
        let path = folder.join(name);
        if name.ends_with('/') {
            return std::fs::create_dir_all(path).map(|()| None);
        }
        let contents = self.contents(archive, header)?;
        path.parent().map(std::fs::create_dir_all).transpose()?;
        if header.mode().is_symlink() {
            return Ok(Some(text::decode(&contents).into()));
        }
        let mut file = File::create(path)?;
        file.write_all(&contents)?;
        // A zip from Windows has no modes.
        if header.mode().permissions() & 0o100 != 0 || contents.starts_with(b"#!") {
            file.set_permissions(files::for_owner(file.metadata()?.permissions(), 0o100))?;
        }
        // Or `make` would take an old executable for a new one.
        file.set_modified(time.unwrap_or(SystemTime::UNIX_EPOCH)).map(|()| None)
    }

    fn contents<'a>(
        &mut self,
        archive: &'a ZipSliceArchive<&[u8]>,
        header: &ZipFileHeaderRecord,
    ) -> io::Result<Cow<'a, [u8]>> {
        let size = usize::try_from(header.uncompressed_size_hint()).unwrap_or(usize::MAX);
        self.bytes = self.bytes.saturating_add(size);
        if size > MOST_FILE_BYTES {
            return Err(io::Error::other("it is larger than the limit of 256 MiB"));
        } else if self.bytes > MOST_BYTES {
            return Err(io::Error::other("the files together pass the limit of 1 GiB"));
        } else if header.flags().is_encrypted() {
            return Err(io::Error::other("it needs a password"));
        }
        let damaged = || io::Error::other("it is damaged");
        let entry = archive.get_entry(header.wayfinder()).map_err(|_| damaged())?;
        let contents: Cow<[u8]> = match header.compression_method() {
            CompressionMethod::STORE => entry.data().into(),
            CompressionMethod::DEFLATE => {
                let room = size + 1;
                decompress_to_vec_with_limit(entry.data(), room).map_err(|_| damaged())?.into()
            }
            other => return Err(io::Error::other(format!("its method is {other}, not Deflate"))),
        };
        // This holds it to its checksum and to the size that was counted.
        let verified = io::copy(&mut entry.verifying_reader(&contents[..]), &mut io::sink());
        verified.is_ok_and(|length| length == size as u64).then_some(contents).ok_or_else(damaged)
    }
}

/// How far to set all times back, so that the newest is well in the past. East of Greenwich a fresh
/// zip is dated hours ahead, and `make` would remake its included files without end.
fn lead_on_clock(archive: &ZipSliceArchive<&[u8]>) -> Duration {
    let newest = archive.entries().map_while(Result::ok).filter_map(|it| modified(&it)).max();
    let past = SystemTime::now() - Duration::from_secs(60);
    newest.and_then(|newest| newest.duration_since(past).ok()).unwrap_or_default()
}

/// A time with no zone is taken for UTC, which keeps the files' order.
fn modified(header: &ZipFileHeaderRecord) -> Option<SystemTime> {
    let at = header.last_modified();
    let (hour, minute, second) = (at.hour(), at.minute(), at.second());
    let at = UtcDateTime::from_components(at.year(), at.month(), at.day(), hour, minute, second, 0);
    Some(SystemTime::UNIX_EPOCH + Duration::from_secs(at?.to_unix().try_into().ok()?))
}
