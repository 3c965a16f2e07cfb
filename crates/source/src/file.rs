//! The files of one program, and positions in them.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::Range;

use crate::{Diagnostic, Diagnostics, MAX_SOURCE_BYTES, read_text};

/// A run of bytes. The files of a program share one offset space, so a span names its file too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end.max(self.end) }
    }

    /// The empty span just after this one, where something missing belongs.
    pub fn after(self) -> Span {
        Span { start: self.end, end: self.end }
    }
}

/// A place as people name it. Both count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub line: u32,
    pub column: u32,
}

#[derive(Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: Vec<u8>,
    base: u32,
    line_starts: Vec<u32>,
}

impl SourceFile {
    /// The span of a range of this file's bytes.
    pub fn span(&self, range: Range<usize>) -> Span {
        Span { start: self.base + range.start as u32, end: self.base + range.end as u32 }
    }

    pub fn whole(&self) -> Span {
        self.span(0..self.text.len())
    }

    pub fn slice(&self, span: Span) -> &[u8] {
        &self.text[(span.start - self.base) as usize..(span.end - self.base) as usize]
    }

    /// A span's bytes as text to show, whether or not they are UTF-8.
    pub fn spell(&self, span: Span) -> Cow<'_, str> {
        String::from_utf8_lossy(self.slice(span))
    }

    /// Where a span starts, with the column in bytes. Cheap enough to ask for every node.
    pub fn locate(&self, span: Span) -> Location {
        let offset = span.start - self.base;
        let line = self.line_starts.partition_point(|&start| start <= offset);
        Location { line: line as u32, column: offset - self.line_starts[line - 1] + 1 }
    }

    /// As [`SourceFile::locate`], but with the column in characters.
    pub fn locate_character(&self, span: Span) -> Location {
        let Location { line, column } = self.locate(span);
        let before = self.slice(Span { start: span.start + 1 - column, end: span.start });
        Location { line, column: String::from_utf8_lossy(before).chars().count() as u32 + 1 }
    }

    /// As [`SourceFile::locate`], but with no search if the span starts on `line` or the next.
    #[inline]
    pub fn locate_near(&self, span: Span, line: u32) -> Location {
        let offset = span.start - self.base;
        match self.line_starts.get((line as usize).wrapping_sub(1)..) {
            Some(&[start, next, after, ..]) if (start..after).contains(&offset) => {
                let (line, start) = if offset < next { (line, start) } else { (line + 1, next) };
                Location { line, column: offset - start + 1 }
            }
            _ => self.locate(span),
        }
    }

    /// Whether a file that has mistakes is no text at all. One byte in nine of random data is a
    /// control character, and more in most binary formats; a source has a stray one at most.
    pub fn is_binary(&self) -> bool {
        let start = &self.text[..self.text.len().min(1024)];
        let is_odd = |byte: &&u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
        start.iter().filter(is_odd).count() * 20 > start.len()
    }

    /// A line without its line end; empty if there is no such line.
    pub fn line(&self, line: u32) -> &[u8] {
        let start_of = |index: u32| self.line_starts.get(index as usize).map(|&at| at as usize);
        let Some(start) = line.checked_sub(1).and_then(start_of) else { return &[] };
        let text = &self.text[start..start_of(line).map_or(self.text.len(), |next| next - 1)];
        text.strip_suffix(b"\r").unwrap_or(text)
    }
}

/// The files of one program, in the order given.
#[derive(Debug, Default)]
pub struct Sources {
    files: Vec<SourceFile>,
    pub binaries: Vec<Binary>,
}

/// A part of a program that is given compiled, as a class file is.
#[derive(Debug)]
pub struct Binary {
    pub name: String,
    pub bytes: Vec<u8>,
    /// The index in [`Sources::files`] of what it was compiled from, which is empty if not at hand.
    pub source: usize,
    /// Whether the program is declared to start in it.
    pub is_entry: bool,
}

impl Sources {
    pub fn single(name: impl Into<String>, text: impl Into<Vec<u8>>) -> Sources {
        let mut sources = Sources::default();
        sources.add(name, text);
        sources
    }

    pub fn add(&mut self, name: impl Into<String>, text: impl Into<Vec<u8>>) -> &SourceFile {
        let text = text.into();
        // The gap of one byte keeps a span at the end of a file out of the next file.
        let base = self.files.last().map_or(0, |last| last.base + last.text.len() as u32 + 1);
        let line_ends = text.iter().enumerate().filter(|&(_, &byte)| byte == b'\n');
        let line_starts = [0].into_iter().chain(line_ends.map(|(at, _)| at as u32 + 1)).collect();
        self.files.push_mut(SourceFile { name: name.into(), text, base, line_starts })
    }

    /// Adds a file as [`read_text`] reads it, unless all would then be over the limit.
    pub fn read(&mut self, name: impl Into<String>, reader: impl Read) -> io::Result<()> {
        let text = read_text(reader, MAX_SOURCE_BYTES)?;
        let before = self.files.last().map_or(0, |last| last.base as usize + last.text.len());
        if (before + text.len()) as u64 > MAX_SOURCE_BYTES {
            return Err(io::Error::other("the files together pass the limit of 64 MiB"));
        }
        self.add(name, text);
        Ok(())
    }

    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    /// For a language whose programs are one file. A second is reported, with this message.
    pub fn only_file(&self, refusal: &str, diagnostics: &mut Diagnostics) -> Option<&SourceFile> {
        if let Some(second) = self.files.get(1) {
            diagnostics.push(Diagnostic::error(second.span(0..0), refusal));
            return None;
        }
        self.files.first()
    }

    /// The index in [`Sources::files`] of the file that holds a span.
    pub fn index_of(&self, span: Span) -> usize {
        self.files.partition_point(|file| file.base <= span.start) - 1
    }

    pub fn file_of(&self, span: Span) -> &SourceFile {
        &self.files[self.index_of(span)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_find_their_file_and_line() {
        let mut sources = Sources::single("a", "one\r\ntwo");
        let span = sources.add("b", "x\ny z\n").span(4..5);
        let file = sources.file_of(span);
        assert_eq!((file.name.as_str(), file.slice(span)), ("b", &b"z"[..]));
        assert_eq!(file.locate(span), Location { line: 2, column: 3 });
        let first = &sources.files()[0];
        assert_eq!(sources.index_of(first.span(8..8)), 0);
        assert_eq!([first.line(1), first.line(2), first.line(3)], [&b"one"[..], b"two", b""]);
    }
}
