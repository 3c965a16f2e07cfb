//! What the dumps of tokens and of trees have in common: lines, quotations and `#LINE` marks.

use lectern_cool::{Places, lexer};
use lectern_source::{Location, SourceFile, Span};

/// The file and line of the program that each part of a dump stands for.
#[derive(Default)]
pub struct Marks {
    files: Vec<String>,
    current_file: usize,
    marks: Vec<Mark>,
}

struct Mark {
    offset: u32,
    file: usize,
    line: u32,
}

impl Marks {
    /// The marks from now on are in this file.
    pub fn enter_file(&mut self, name: &[u8]) {
        let name = String::from_utf8_lossy(name);
        self.current_file =
            self.files.iter().rposition(|known| *known == name).unwrap_or_else(|| {
                self.files.push(name.into());
                self.files.len() - 1
            });
    }

    /// Takes a word such as `#12`, which holds from the start of `span` until the next mark, and
    /// tells whether it is one.
    pub fn add(&mut self, word: &[u8], span: Span) -> bool {
        let digits = word.strip_prefix(b"#").and_then(|digits| str::from_utf8(digits).ok());
        let Some(line) = digits.and_then(|digits| digits.parse().ok()) else { return false };
        self.marks.push(Mark { offset: span.start, file: self.current_file, line });
        true
    }

    /// A class names its file only after its own mark.
    pub(crate) fn move_last_to_current_file(&mut self) {
        if let Some(last) = self.marks.last_mut() {
            last.file = self.current_file;
        }
    }

    fn at(&self, span: Span) -> Option<&Mark> {
        self.marks[..self.marks.partition_point(|mark| mark.offset <= span.start)].last()
    }

    /// 0 before the first mark.
    pub fn line(&self, span: Span) -> u32 {
        self.at(span).map_or(0, |mark| mark.line)
    }

    pub fn file_name(&self, span: Span) -> &str {
        self.files.get(self.file(span)).map_or("<stdin>", String::as_str)
    }
}

impl Places for Marks {
    fn file_names(&self) -> Vec<String> {
        self.files.clone()
    }

    fn file(&self, span: Span) -> usize {
        self.at(span).map_or(self.current_file, |mark| mark.file)
    }

    fn locate(&self, span: Span, _: u32) -> Location {
        Location { line: self.line(span), column: 1 }
    }
}

/// The lines that are not blank, each without the blanks around it.
pub fn lines(file: &SourceFile) -> impl Iterator<Item = (&[u8], Span)> {
    let mut next_start = 0;
    file.text.split(|&byte| byte == b'\n').filter_map(move |line| {
        let start = next_start + line.len() - line.trim_ascii_start().len();
        next_start += line.len() + 1;
        let text = line.trim_ascii();
        (!text.is_empty()).then(|| (text, file.span(start..start + text.len())))
    })
}

/// The bytes that a quotation stands for, if this is one.
pub fn unquote(quoted: &[u8]) -> Option<Vec<u8>> {
    let mut rest = quoted.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (length, byte) = match *rest {
            [] => return Some(bytes),
            [b'\\'] | [b'"', ..] => return None,
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                (4, (a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'))
            }
            [b'\\', escaped, ..] => (2, lexer::unescape(escaped)),
            [byte, ..] => (1, byte),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
