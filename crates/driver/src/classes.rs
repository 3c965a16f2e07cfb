//! Bytecode as a language: from Jasmin text and class files to the classes that its front end takes.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use lectern_bytecode::{Source, Unit};
use lectern_classfile::descriptor::class_of;
use lectern_classfile::{Class, Code, Constant, Lines, Operand, Reading};
use lectern_ir::Module;
use lectern_source::{
    Binary, Diagnostic, Diagnostics, Extent, MAX_SOURCE_BYTES, Severity, Sources, Span, read_bytes,
};

use crate::bytecode::{ClassFiles, NO_MAIN, has_extension, read_attribute};
use crate::{Language, languages};

/// It is no row of the table, since its files are read in a way of their own.
pub(crate) const LANGUAGE: Language = Language {
    name: "bytecode",
    extensions: &[],
    compile,
    check: |sources, found| compile(sources, &mut languages::library(), Extent::Fragment, found),
    stages: &[],
    show: None,
};

/// Adds class files to the Jasmin texts of a program, with those that they mention, and with
/// the source that each was compiled from. `entry` is the class that a manifest names.
pub(crate) fn add(sources: &mut Sources, files: ClassFiles, entry: Option<&str>) {
    let texts = sources.files().len();
    for (name, bytes, class) in with_mentioned(files) {
        let path = Path::new(name.split_once("!/").map_or(&*name, |(jar, _)| jar));
        let declared = class.source_file.as_deref().and_then(|file| Path::new(file).file_name());
        let origin = declared.map(|file| path.with_file_name(file));
        let shown = origin.as_ref().map_or(name.clone(), |origin| origin.display().to_string());
        let known = sources.files().iter().skip(texts).position(|file| file.name == shown);
        let source = known.map(|index| texts + index).unwrap_or_else(|| {
            let text = origin.and_then(|origin| read_beside(&origin)).unwrap_or_default();
            if sources.read(&shown, &text[..]).is_err() {
                sources.add(&shown, "");
            }
            sources.files().len() - 1
        });
        sources.binaries.push(Binary { name, bytes, source, is_entry: entry == Some(&class.name) });
    }
}

/// These files, then those of the classes that they lead to. A class is looked for in its package's
/// folder, as `java` would, and then beside the file that mentions it.
pub(crate) fn with_mentioned(files: ClassFiles) -> Vec<(String, Vec<u8>, Class)> {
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
fn read_beside(path: &Path) -> Option<Vec<u8>> {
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

fn compile(sources: &Sources, module: &mut Module, extent: Extent, found: &mut Diagnostics) {
    let binaries = &sources.binaries;
    let texts = &sources.files()[..binaries.first().map_or(sources.files().len(), |b| b.source)];
    let options = lectern_classfile::Options {
        strict: true,
        keep_limits: false,
        lines: Lines::Either,
        read_file: &read_attribute,
    };
    let assembled = lectern_classfile::assemble_files(texts, &options, found).into_iter();
    let mut units: Vec<Unit> = assembled
        .map(|each| Unit {
            source: Source::Jasmin(sources.index_of(each.class.span)),
            class: each.class,
        })
        .collect();

    let files: ClassFiles = binaries.iter().map(|b| (b.name.clone(), b.bytes.clone())).collect();
    for (binary, faults) in binaries.iter().zip(lectern_classfile::check(&files)) {
        for fault in faults.iter().filter(|fault| fault.severity == Severity::Error) {
            let error = format!("`{}`, byte {}: {}", binary.name, fault.span.start, fault.message);
            let start = sources.files()[binary.source].span(0..0);
            found.push(Diagnostic::error(start, error).help("`lectern check` shows the bytes"));
        }
        let unit = Unit {
            class: Reading::of(&binary.bytes).class,
            source: Source::Compiled(binary.source),
        };
        units.insert(if binary.is_entry { 0 } else { units.len() }, unit);
    }
    let candidates =
        if binaries.iter().any(|binary| binary.is_entry) { &units[..1] } else { &units };
    let main =
        candidates.iter().find(|unit| unit.class.has_main()).map(|unit| unit.class.name.clone());
    if main.is_none() && extent == Extent::Program && !found.has_errors() {
        found.push(Diagnostic::error(Span::default(), NO_MAIN));
    }
    if !found.has_errors() {
        lectern_bytecode::lower(units, main.as_deref(), sources, module, found);
    }
}
