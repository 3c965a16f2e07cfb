//! Big-endian fields with their offsets.

use lectern_source::{Diagnostic, Span};

/// A fault that ends the reading of the current structure.
pub(super) type Read<T = ()> = Result<T, Diagnostic>;

pub(super) fn span(start: usize, end: usize) -> Span {
    Span { start: start as u32, end: end as u32 }
}

/// A range of the file, and a place in it.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    file: &'a [u8],
    pub(super) at: usize,
    /// As a length field declares it, so possibly past the end of the file.
    pub(super) end: usize,
    /// What is being read, for messages.
    pub(super) inside: &'static str,
}

impl<'a> Input<'a> {
    pub(super) fn new(file: &'a [u8]) -> Input<'a> {
        Input { file, at: 0, end: usize::MAX, inside: "the header" }
    }

    /// As much of the range as the file has.
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.file[self.at..self.end.min(self.file.len())]
    }

    /// The next `length` bytes as a range of their own, without passing them.
    pub(super) fn window(&self, length: usize, inside: &'static str) -> Input<'a> {
        Input { end: self.at.saturating_add(length).min(self.end), inside, ..*self }
    }

    /// The span of the last `length` bytes read.
    pub(super) fn last(&self, length: usize) -> Span {
        span(self.at - length, self.at)
    }

    pub(super) fn bytes(&mut self, length: usize) -> Read<&'a [u8]> {
        let Some(bytes) = self.rest().get(..length) else {
            let (inside, size) = (self.inside, self.file.len());
            return Err(if self.end > size {
                Diagnostic::error(
                    span(size, size),
                    format!("the file is truncated: it ends after {size} bytes, inside {inside}"),
                )
            } else {
                Diagnostic::error(
                    span(self.at, self.end),
                    format!("{inside} runs past the end that its length field declares"),
                )
            });
        };
        self.at += length;
        Ok(bytes)
    }

    pub(super) fn array<const N: usize>(&mut self) -> Read<[u8; N]> {
        Ok(self.bytes(N)?.try_into().expect("the length is N"))
    }

    pub(super) fn u1(&mut self) -> Read<u8> {
        self.array().map(u8::from_be_bytes)
    }

    pub(super) fn u2(&mut self) -> Read<u16> {
        self.array().map(u16::from_be_bytes)
    }

    pub(super) fn u4(&mut self) -> Read<u32> {
        self.array().map(u32::from_be_bytes)
    }

    pub(super) fn index(&mut self) -> Read<Index> {
        Ok(Index { value: self.u2()?, span: self.last(2) })
    }
}

/// A pool index, and where the file has it.
#[derive(Clone, Copy)]
pub(super) struct Index {
    pub(super) value: u16,
    pub(super) span: Span,
}
