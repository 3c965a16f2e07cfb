//! Jasmin text, class files and jars.

use lectern_bytecode::{Source, Unit};
use lectern_classfile::{
    Lines, Options, Reading, assemble, check, disassemble, jar, locate_faults,
};
use lectern_source::{Diagnostics, Severity, Sources};

use crate::{message_format, pick};

/// Assembles the text, and treats each class that comes of it as [`class`] does.
pub fn jasmin(data: &[u8]) {
    let options = Options {
        strict: data.len().is_multiple_of(2),
        lines: pick(&[Lines::Declared, Lines::Own, Lines::Either], data.len()),
        keep_limits: false,
        read_file: &|path| Ok(path.into()),
    };
    let (sources, mut found) = (Sources::single("fuzz.j", data), Diagnostics::default());
    let assembled = assemble(sources.files(), &options, &mut found);
    found.render(&sources, message_format(data));
    assembled.iter().for_each(|each| class(&each.bytes));
}

/// Reads, verifies and disassembles a class file or the classes of a jar, and lowers them to
/// IR if they are sound.
pub fn class(data: &[u8]) {
    let files = match jar::is_jar(data) {
        true => jar::read(data).unwrap_or_default().classes,
        false => vec![("Fuzz.class".to_owned(), data.to_vec())],
    };
    let mut units = vec![];
    for ((name, bytes), faults) in files.iter().zip(check(&files)) {
        let is_sound = faults.iter().all(|fault| fault.severity != Severity::Error);
        let (dump, found) = locate_faults(name, bytes, faults);
        found.render(&dump, message_format(data));
        let reading = Reading::of(bytes);
        let is_verbose = !reading.faults.is_empty() || data.len().is_multiple_of(2);
        disassemble(&reading, bytes, is_verbose);
        units
            .extend(is_sound.then_some(Unit { class: reading.class, source: Source::Compiled(0) }));
    }
    if units.len() == files.len() {
        lower(units);
    }
}

fn lower(units: Vec<Unit>) {
    let main = units.iter().find(|unit| unit.class.has_main()).map(|unit| unit.class.name.clone());
    let (sources, mut found) = (Sources::single("Fuzz.java", ""), Diagnostics::default());
    let mut module = lectern_library::declarations();
    lectern_bytecode::lower(units, main.as_deref(), &sources, &mut module, &mut found);
    if let Some(error) = lectern_ir::verify(&module).first() {
        panic!("the front end made bad IR: {error}");
    }
}
