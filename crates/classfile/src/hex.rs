//! A class file's bytes in hexadecimal, for messages and comments.

use std::fmt::Write;

use lectern_source::{Diagnostic, Diagnostics, Sources, Span};

/// Makes the faults of a class file fit for rendering: each message starts with its byte offset,
/// and each span points into a hexadecimal dump that stands in for the source.
pub fn locate_faults(name: &str, bytes: &[u8], faults: Vec<Diagnostic>) -> (Sources, Diagnostics) {
    const ROW: usize = 16;
    const MARGIN: usize = "000000:".len();
    let needed = faults
        .iter()
        .flat_map(|fault| fault.related.iter().map(|(span, _)| span).chain([&fault.span]));
    let shown = needed.map(|span| span.start as usize / ROW + 1).max().unwrap_or(0);
    let (mut dump, mut row_starts) = (String::new(), Vec::new());
    for start in (0..shown * ROW).step_by(ROW) {
        _ = write!(dump, "{start:06x}:");
        row_starts.push(dump.len() - MARGIN);
        bytes.iter().skip(start).take(ROW).for_each(|byte| _ = write!(dump, " {byte:02x}"));
        dump += " \n";
    }
    let in_dump = |span: Span| {
        let (row, column) = (span.start as usize / ROW, span.start as usize % ROW);
        let length = ((span.end - span.start) as usize).min(ROW - column);
        let start = row_starts[row] + MARGIN + 3 * column + 1;
        Span { start: start as u32, end: (start + (3 * length).saturating_sub(1)) as u32 }
    };
    let mut diagnostics = Diagnostics::default();
    for mut fault in faults {
        fault.message.insert_str(0, &format!("byte {0} ({0:#x}): ", fault.span.start));
        fault.span = in_dump(fault.span);
        fault.related.iter_mut().for_each(|(span, _)| *span = in_dump(*span));
        diagnostics.push(fault);
    }
    (Sources::single(name, dump), diagnostics)
}

/// Each byte after a blank.
pub(crate) fn spaced(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!(" {byte:02x}")).collect()
}
