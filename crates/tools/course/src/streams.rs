//! The standard streams, as the courses' programs use them.

use std::io::{self, Write};

use lectern_driver::Error;

/// Writes a program's whole output, and gives the status of success.
pub(crate) fn print(text: &str) -> Result<u8, Error> {
    let mut output = io::stdout().lock();
    let written = output.write_all(text.as_bytes()).and_then(|()| output.flush());
    written.map(|()| 0).map_err(|cause| Error::io("write the output", &cause))
}

/// Writes messages byte for byte. A failure to report leaves nowhere to report it.
pub(crate) fn complain(messages: &[u8]) {
    let _ = io::stderr().write_all(messages);
}
