//! From the compiler's spans and positions, which count bytes, to places in the page's text.

use lectern_ir::{Decls, Function, Pos};
use lectern_source::{Outline, Sources, Span};
use rustc_hash::FxHashMap;

use crate::{At, NOWHERE};

pub struct SourceMap {
    /// The files one after another, with a line end between them.
    pub(crate) text: String,
    /// For each offset of a span, that in `text`.
    offsets: Vec<u32>,
    /// For each file, its name and its lines without the blanks around them.
    files: Vec<(String, Vec<(u32, Span)>)>,
    /// By its start, the end of the innermost piece of syntax.
    ends: FxHashMap<u32, u32>,
}

impl SourceMap {
    /// The concrete tree tells how far the thing at a position reaches.
    pub fn new(sources: &Sources, concrete: Option<&Outline>) -> SourceMap {
        let (mut text, mut offsets, mut units) = (String::new(), vec![], 0);
        let bytes =
            sources.files().iter().map(|file| &file.text[..]).collect::<Vec<_>>().join(&b'\n');
        for chunk in bytes.utf8_chunks() {
            let valid = chunk.valid().chars().map(|letter| (letter, letter.len_utf8()));
            let invalid = chunk.invalid().iter().map(|_| (char::REPLACEMENT_CHARACTER, 1));
            for (letter, length) in valid.chain(invalid) {
                text.push(letter);
                offsets.extend(std::iter::repeat_n(units, length));
                units += letter.len_utf16() as u32;
            }
        }
        offsets.push(units);
        let files = sources.files().iter().map(|file| {
            let mut start = 0;
            let lines = file.text.split(|&byte| byte == b'\n').map(|line| {
                let first = start + line.len() - line.trim_ascii_start().len();
                let line_start = file.span(start..start).start;
                start += line.len() + 1;
                (line_start, file.span(first..first + line.trim_ascii().len()))
            });
            (file.name.clone(), lines.collect())
        });
        let rows = concrete.map_or(&[][..], Outline::rows);
        let ends = rows.iter().map(|row| (row.span.start, row.span.end)).collect();
        SourceMap { text, offsets, files: files.collect(), ends }
    }

    pub fn span(&self, span: Span) -> At {
        let end = match span {
            _ if span == Span::default() => return NOWHERE,
            Span { start, end } if start < end => end,
            Span { start, .. } => {
                self.ends.get(&start).map_or(start + 1, |&end| end.max(start + 1))
            }
        };
        [span.start, end].map(|offset| self.offsets[(offset as usize).min(self.offsets.len() - 1)])
    }

    pub(crate) fn line(&self, file: u32, line: u32) -> At {
        self.find(file, line).map_or(NOWHERE, |&(_, span)| self.span(span))
    }

    pub(crate) fn pos(&self, decls: &Decls, function: &Function, pos: Pos) -> At {
        let file = file_of(decls, function, pos);
        let start = self.find(file, pos.line).filter(|_| pos.column > 0);
        let start = start.map(|(start, _)| start + u32::from(pos.column) - 1);
        match start.and_then(|start| Some(Span { start, end: *self.ends.get(&start)? })) {
            Some(span) => self.span(span),
            None => self.line(file, pos.line),
        }
    }

    /// The name of each file, and the index of its first line in the text.
    pub(crate) fn files(&self) -> Vec<(String, usize)> {
        (0..)
            .zip(&self.files)
            .map(|(file, (name, _))| (name.clone(), self.lines_before(file)))
            .collect()
    }

    pub(crate) fn lines_before(&self, file: u32) -> usize {
        self.files.iter().take(file as usize).map(|(_, lines)| lines.len()).sum()
    }

    fn find(&self, file: u32, line: u32) -> Option<&(u32, Span)> {
        self.files.get(file as usize)?.1.get(line.checked_sub(1)? as usize)
    }
}

/// An inlined instruction may come from another file than its function.
pub(crate) fn file_of(decls: &Decls, function: &Function, pos: Pos) -> u32 {
    let scope = function.scopes.get(pos.scope as usize);
    decls.functions[scope.map_or(function.id, |scope| scope.function)].file
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_count_utf16_units_whatever_the_bytes() {
        let mut sources = Sources::single("a", &b"\xc3\xa9\xf0\x9f\x98\x80\xe9 x"[..]);
        sources.add("b", "one\r\n  two \r\n");
        let map = SourceMap::new(&sources, None);
        let units: Vec<u16> = map.text.encode_utf16().collect();
        let text =
            |[start, end]: At| String::from_utf16_lossy(&units[start as usize..end as usize]);
        assert_eq!(text(map.span(sources.files()[0].span(8..9))), "x");
        assert_eq!(text(map.line(1, 2)), "two");
        assert_eq!([map.line(1, 0), map.line(1, 9), map.line(2, 1)], [NOWHERE; 3]);
    }
}
