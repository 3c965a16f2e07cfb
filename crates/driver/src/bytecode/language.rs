//! Bytecode as a language: from Jasmin text and class files to what its front end takes.

use std::path::Path;

use lectern_bytecode::{Source, Unit};
use lectern_classfile::{Lines, Reading};
use lectern_ir::Module;
use lectern_library::declarations;
use lectern_source::{Binary, Diagnostic, Diagnostics, Extent, Severity, Sources, Span};

use super::NO_MAIN;
use super::files::{NamedFiles, read_attribute, read_beside, with_mentioned};
use crate::Language;

/// It is no row of the table, since its files are read in a way of their own.
pub(super) const LANGUAGE: Language = Language {
    name: "bytecode",
    extensions: &[],
    compile,
    check: |sources, found| compile(sources, &mut declarations(), Extent::Fragment, found),
    stages: &[],
    show: None,
};

/// Adds class files to the Jasmin texts of a program, with those that they mention, and with
/// the source that each was compiled from. `entry` is the class that a manifest names.
pub(super) fn add_classes(sources: &mut Sources, files: NamedFiles, entry: Option<&str>) {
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

fn compile(sources: &Sources, module: &mut Module, extent: Extent, found: &mut Diagnostics) {
    let binaries = &sources.binaries;
    let texts = &sources.files()[..binaries.first().map_or(sources.files().len(), |b| b.source)];
    let options = lectern_classfile::Options {
        strict: true,
        keep_limits: false,
        lines: Lines::Either,
        read_file: &read_attribute,
    };
    let assembled = lectern_classfile::assemble(texts, &options, found).into_iter();
    let mut units: Vec<Unit> = assembled
        .map(|each| Unit {
            source: Source::Jasmin(sources.index_of(each.class.span)),
            class: each.class,
        })
        .collect();

    let files: NamedFiles = binaries.iter().map(|b| (b.name.clone(), b.bytes.clone())).collect();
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
