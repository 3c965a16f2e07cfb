//! Reading Jasmin text, class files and jars, and finding the classes that were not named.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use lectern_classfile::descriptor::class_of;
use lectern_classfile::{Class, Code, Constant, Operand, Reading, jar};
use lectern_source::{MAX_SOURCE_BYTES, Sources, read_bytes};

use crate::Error;
use crate::input::read_with;

/// The contents of files, each after the name that messages give it.
pub(super) type NamedFiles = Vec<(String, Vec<u8>)>;

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

pub(super) fn read_all(paths: &[PathBuf], limit: u64) -> Result<NamedFiles, Error> {
    let read =
        |path: &PathBuf| read_with(path, |name, file| Ok((name.into(), read_bytes(file, limit)?)));
    paths.iter().map(read).collect()
}

pub(super) fn read_attribute(path: &str) -> std::io::Result<Vec<u8>> {
    read_bytes(File::open(path)?, MAX_SOURCE_BYTES)
}

pub(super) fn decode(texts: NamedFiles, encoding: Option<&str>) -> Result<Sources, Error> {
    // Java also spells these names with `_`, as in `ISO8859_1`.
    let find = |label: &str| {
        let named = |label: &str| encoding_rs::Encoding::for_label(label.as_bytes());
        let found = named(label).or_else(|| named(&label.replace('_', "-")));
        let examples = "use a name such as UTF-8, ISO-8859-1, Big5, GBK or Shift_JIS";
        found
            .ok_or_else(|| Error::Usage(format!("the encoding `{label}` is not known; {examples}")))
    };
    let (encoding, mut sources) = (encoding.map(find).transpose()?, Sources::default());
    for (name, bytes) in texts {
        let decoded = encoding.map(|encoding| encoding.decode(&bytes));
        if let Some((text, encoding, true)) = &decoded {
            let line = text.split('\n').take_while(|line| !line.contains('\u{fffd}')).count() + 1;
            let encoding = encoding.name();
            return Err(Error::Failed(format!("line {line} of `{name}` is not valid {encoding}")));
        }
        let text = decoded.as_ref().map_or(&bytes[..], |(text, ..)| text.as_bytes());
        sources.read(&name, text).map_err(|cause| Error::io(&format!("read `{name}`"), &cause))?;
    }
    Ok(sources)
}

pub(super) fn read_jar(name: &str, bytes: &[u8]) -> Result<jar::Jar, Error> {
    jar::read(bytes).map_err(|cause| Error::io(&format!("read `{name}` as a jar"), &cause))
}

/// Replaces each jar with its classes.
pub(super) fn unpack(contents: NamedFiles) -> Result<NamedFiles, Error> {
    let mut files = Vec::new();
    for (name, bytes) in contents {
        if jar::is_jar(&bytes) || has_extension(name.as_ref(), "jar") {
            let classes = read_jar(&name, &bytes)?.classes.into_iter();
            if classes.len() == 0 {
                return Err(Error::Failed(format!("`{name}` holds no class file")));
            }
            files.extend(classes.map(|(inside, bytes)| (format!("{name}!/{inside}"), bytes)));
        } else {
            files.push((name, bytes));
        }
    }
    Ok(files)
}

/// The readable class files in the same folders as these, which `java` would find as well.
pub(super) fn neighbours(paths: &[PathBuf]) -> impl Iterator<Item = (String, Vec<u8>)> {
    let classes = paths.iter().filter(|path| has_extension(path, "class"));
    let mut folders: Vec<PathBuf> = classes.map(|path| path.with_file_name(".")).collect();
    folders.dedup();
    let entries = folders.into_iter().flat_map(fs::read_dir).flatten().flatten();
    let files = entries
        .map(|entry| entry.path())
        .filter(|path| has_extension(path, "class") && path.is_file());
    files.filter_map(|path| {
        let bytes = fs::read(&path).ok()?;
        let proper = Reading::of(&bytes).class.file_name()?;
        (Path::new(&proper).file_name() == path.file_name()).then_some((proper, bytes))
    })
}

/// These files, then those of the classes that they lead to. A class is looked for in its package's
/// folder, as `java` would, and then beside the file that mentions it.
pub(super) fn with_mentioned(files: NamedFiles) -> Vec<(String, Vec<u8>, Class)> {
    let read = |(name, bytes): (String, Vec<u8>)| {
        let class = Reading::of(&bytes).class;
        (name, bytes, class)
    };
    let mut all: Vec<_> = files.into_iter().map(read).collect();
    let mut sought: BTreeSet<String> = all.iter().map(|file| file.2.name.to_string()).collect();
    let mut next = 0;
    while let Some((name, _, class)) = all.get(next) {
        next += 1;
        if name.contains("!/") || !has_extension(name.as_ref(), "class") {
            continue;
        }
        let is_new = |mentioned: &&str| {
            !mentioned.starts_with("java/") && sought.insert((*mentioned).to_owned())
        };
        let found = mentions(class).filter(is_new).filter_map(|mentioned| {
            let paths = places(name.as_ref(), &class.name, mentioned);
            let paths = paths.into_iter().map(|path| path.display().to_string());
            paths
                .filter(|path| all.iter().all(|file| file.0 != *path))
                .find_map(|path| read_beside(path.as_ref()).map(|bytes| (path, bytes)))
        });
        let found: Vec<_> = found.map(read).collect();
        all.extend(found);
    }
    all
}

/// Where the file of the class `wanted` may be, given that of the class `user`.
fn places(path: &Path, user: &str, wanted: &str) -> Vec<PathBuf> {
    let (package, simple) = wanted.rsplit_once('/').unwrap_or(("", wanted));
    let is_elsewhere = package != user.rsplit_once('/').map_or("", |(own, _)| own);
    let stays_inside = wanted.split('/').all(|part| !part.is_empty() && !part.contains('.'));
    let root = "../".repeat(user.matches('/').count());
    let in_package = (is_elsewhere && stays_inside).then(|| format!("{root}{wanted}.class"));
    let names = in_package.into_iter().chain([format!("{simple}.class")]);
    names.map(|name| path.with_file_name(name)).collect()
}

/// A file that nobody asked for, so it may as well be absent.
pub(super) fn read_beside(path: &Path) -> Option<Vec<u8>> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    read_bytes(File::open(path).ok()?, MAX_SOURCE_BYTES).ok()
}

/// The classes that running this one may need, each once.
fn mentions(class: &Class) -> impl Iterator<Item = &str> {
    let codes = || class.methods.iter().flat_map(|method| &method.code);
    let operands =
        codes().flat_map(Code::instructions).filter_map(|(_, each)| match &each.operand {
            Operand::Member(member) => Some(&member.class),
            Operand::Class(name) | Operand::Constant(Constant::Class(name)) => Some(name),
            Operand::MultiArray { descriptor, .. } => Some(descriptor),
            _ => None,
        });
    let caught = codes().flat_map(|code| &code.handlers).flat_map(|handler| &handler.class);
    let all = class.superclass.iter().chain(&class.interfaces).chain(operands).chain(caught);
    let names = all.filter_map(|name| match name.trim_start_matches('[') {
        element if element.len() < name.len() => class_of(element),
        name => Some(name),
    });
    names.collect::<BTreeSet<_>>().into_iter()
}
