//! The disassembler: a class file as Jasmin text.

use crate::text::{Listing, Subject};
use crate::{Reading, hex};

/// The text of a class file, which assembles back to an equivalent class if `reading` has no
/// faults. `verbose` adds the pool, offsets, bytes and flags as comments.
pub fn disassemble(reading: &Reading, bytes: &[u8], verbose: bool) -> String {
    let mut class = reading.class.clone();
    // Without this line, the assembler would name the Jasmin file as the source.
    class.source_file.get_or_insert_default();
    if !verbose {
        return class.to_jasmin();
    }
    let mut text =
        format!("; {} bytes\n; index    byte  tag                contents\n", bytes.len());
    text.extend(reading.pool_listing().map(|entry| format!(";{entry}\n")));
    let remark = |subject| match subject {
        Subject::Declaration { flags, span } => {
            Some(format!("flags {flags:#06x}, at byte {}", span.start))
        }
        Subject::Instruction { method, span } => {
            let (_, first) = class.methods[method].code.as_ref()?.instructions().next()?;
            let own =
                hex::spaced(&bytes[span.start as usize..span.end.min(span.start + 6) as usize]);
            Some(format!("{:>4}:{own}", span.start - first.span.start))
        }
    };
    if !class.name.is_empty() {
        text += &format!("\n{}", Listing { class: &class, remark: &remark });
    }
    text.extend(
        reading
            .faults
            .iter()
            .map(|fault| format!("; damaged at byte {}: {}\n", fault.span.start, fault.message)),
    );
    text
}
