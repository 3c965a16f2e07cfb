//! Reading text as it was saved on any system, up to a limit.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// The most source that one program may hold.
pub const MAX_SOURCE_BYTES: u64 = 64 << 20;

/// Reads text as if it had been saved plainly: a byte-order mark is dropped, UTF-16 becomes UTF-8
/// and line ends become LF. All other bytes pass through, since lexers work on bytes.
pub fn read_text(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader);
    let text = read_bytes(decoder, limit)?;
    Ok(if text.contains(&b'\r') { with_plain_line_ends(&text) } else { text })
}

/// Reads to the end, or fails as soon as there are more than `limit` bytes.
pub fn read_bytes(reader: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if reader.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        let cause = format!("it is larger than the limit of {} MiB", limit >> 20);
        return Err(io::Error::other(cause));
    }
    Ok(bytes)
}

/// Among lines that end in LF, a lone CR stays: it is the only way to have one in a COOL string.
fn with_plain_line_ends(text: &[u8]) -> Vec<u8> {
    let end = if text.contains(&b'\n') { b'\n' } else { b'\r' };
    let lines = text.split(|&byte| byte == end);
    lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line)).collect::<Vec<_>>().join(&b'\n')
}

#[cfg(test)]
mod tests {
    fn read(bytes: &[u8]) -> Vec<u8> {
        super::read_text(bytes, 100).unwrap()
    }

    #[test]
    fn marks_are_dropped_and_other_bytes_kept() {
        assert_eq!(read(b"\xef\xbb\xbfa\xe9"), b"a\xe9");
        assert_eq!(read(b"\xff\xfea\0\xe9\0"), "aé".as_bytes());
    }

    #[test]
    fn line_ends_become_plain() {
        assert_eq!(read(b"a\r\nb\rc\n"), b"a\nb\rc\n");
        assert_eq!(read(b"a\r\rb\r"), b"a\n\nb\n");
    }
}
