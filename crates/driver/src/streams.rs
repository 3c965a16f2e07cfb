//! Standard output and standard error.

use std::io::{self, Write};

use crate::Error;

/// Writes to standard output, byte for byte.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    let mut output = io::stdout().lock();
    let written = output.write_all(bytes.as_ref()).and_then(|()| output.flush());
    written.map_err(|cause| Error::io("write the output", &cause))
}

/// Writes to standard error, in colour if that is a terminal which wants it.
pub fn tell(text: &str) {
    if !text.is_empty() {
        // A failure to report leaves nowhere to report it.
        let _ = anstream::stderr().write_all(text.as_bytes());
    }
}
