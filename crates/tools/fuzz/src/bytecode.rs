//! Jasmin text, class files and jars.

use lectern_classfile::{
    Lines, Options, Reading, assemble, check, disassemble, jar, locate_faults,
};
use lectern_source::{Diagnostics, Sources};

use crate::{message_format, pick};

/// Assembles the text, and treats each class that comes of it as [`class`] does.
pub fn jasmin(data: &[u8]) {
    let options = Options {
        strict: data.len().is_multiple_of(2),
        lines: pick(&[Lines::Declared, Lines::Own, Lines::Either], data.len()),
        read_file: &|path| Ok(path.into()),
    };
    let (sources, mut found) = (Sources::single("fuzz.j", data), Diagnostics::default());
    let assembled = assemble(&sources, &options, &mut found);
    found.render(&sources, message_format(data));
    assembled.iter().for_each(|each| class(&each.bytes));
}

/// Reads, verifies and disassembles a class file or the classes of a jar.
pub fn class(data: &[u8]) {
    let files = match jar::is_jar(data) {
        true => jar::read(data).unwrap_or_default().classes,
        false => vec![("Fuzz.class".to_owned(), data.to_vec())],
    };
    for ((name, bytes), faults) in files.iter().zip(check(&files)) {
        let (dump, found) = locate_faults(name, bytes, faults);
        found.render(&dump, message_format(data));
        let reading = Reading::of(bytes);
        let is_verbose = !reading.faults.is_empty() || data.len().is_multiple_of(2);
        disassemble(&reading, bytes, is_verbose);
    }
}
