//! Jars: zip archives of class files, with a manifest that may name the class to run.

use std::io::{self, Write};

use rawzip::{CompressionMethod, ZipArchive, ZipArchiveWriter};

const MANIFEST: &str = "META-INF/MANIFEST.MF";

/// The most that a jar's class files may hold together, once unpacked.
const MOST_BYTES: usize = 1 << 30;

/// A jar of these paths and contents. Nothing is compressed or dated, so it is quick to write and
/// to start, and the same every time.
pub fn write(main_class: Option<&str>, files: &[(String, Vec<u8>)]) -> Vec<u8> {
    let manifest = (MANIFEST.to_owned(), manifest(main_class).into_bytes());
    let mut jar = Vec::with_capacity(files.iter().map(|(_, bytes)| bytes.len() + 256).sum());
    let mut pack = || -> Result<(), rawzip::Error> {
        let mut archive = ZipArchiveWriter::new(&mut jar);
        for (path, bytes) in [&manifest].into_iter().chain(files) {
            let (mut entry, config) = archive.new_file(path).start()?;
            let mut contents = config.wrap(&mut entry);
            contents.write_all(bytes)?;
            let (_, descriptor) = contents.finish()?;
            entry.finish(descriptor)?;
        }
        archive.finish().map(drop)
    };
    pack().expect("writing to memory cannot fail");
    jar
}

/// A manifest's lines hold at most 72 bytes, and go on after a blank in the next.
fn manifest(main_class: Option<&str>) -> String {
    let mut text = String::from("Manifest-Version: 1.0\r\n");
    if let Some(class) = main_class {
        let line = format!("Main-Class: {}", class.replace('/', "."));
        let mut rest = line.as_str();
        while rest.len() > 70 {
            let (head, tail) = rest.split_at(rest.floor_char_boundary(70));
            text.extend([head, "\r\n "]);
            rest = tail;
        }
        text.extend([rest, "\r\n"]);
    }
    text + "\r\n"
}

#[derive(Debug, Default)]
pub struct Jar {
    /// With `/` between packages.
    pub main_class: Option<String>,
    /// The path and contents of each class file, in the archive's order.
    pub classes: Vec<(String, Vec<u8>)>,
}

pub fn is_jar(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK")
}

pub fn read(bytes: &[u8]) -> io::Result<Jar> {
    let archive = ZipArchive::from_slice(bytes).map_err(io::Error::other)?;
    let (mut jar, mut room) = (Jar::default(), MOST_BYTES);
    let mut entries = archive.entries();
    while let Some(header) = entries.next_entry().map_err(io::Error::other)? {
        let path = String::from_utf8_lossy(header.file_path().as_ref()).into_owned();
        if path != MANIFEST && !path.ends_with(".class") {
            continue;
        }
        let fault = |cause: String| io::Error::other(format!("{}: {cause}", path.escape_debug()));
        let entry =
            archive.get_entry(header.wayfinder()).map_err(|cause| fault(cause.to_string()))?;
        let contents = match header.compression_method() {
            CompressionMethod::STORE => entry.data().to_vec(),
            CompressionMethod::DEFLATE => {
                miniz_oxide::inflate::decompress_to_vec_with_limit(entry.data(), room)
                    .map_err(|cause| fault(cause.to_string()))?
            }
            _ => return Err(fault("it is compressed by a method that Java does not read".into())),
        };
        room = (room.checked_sub(contents.len()))
            .ok_or_else(|| fault("the jar unpacks to over 1 GiB".into()))?;
        if path == MANIFEST {
            let text = String::from_utf8_lossy(&contents).replace("\r\n", "\n").replace("\n ", "");
            let class = text.lines().find_map(|line| line.strip_prefix("Main-Class:"));
            jar.main_class = class.map(|class| class.trim().replace('.', "/"));
        } else {
            jar.classes.push((path, contents));
        }
    }
    Ok(jar)
}
