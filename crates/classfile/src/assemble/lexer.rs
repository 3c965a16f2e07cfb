//! Jasmin's tokens, a line at a time.

use lectern_source::{Diagnostic, SourceFile, Span, Stray};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    /// Runs to the next blank, `:` or `=`. Names, numbers, mnemonics and directives are all words.
    Word,
    /// A name in single quotes.
    Quoted,
    String,
    /// A string or a quoted name that its line does not close.
    Unclosed,
    Colon,
    Equals,
    LineEnd,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: TokenKind,
    pub(super) text: &'a [u8],
    pub(super) span: Span,
}

impl<'a> Token<'a> {
    /// The text of a bare word, and otherwise the empty string.
    pub(super) fn word(self) -> &'a str {
        if self.kind == TokenKind::Word { str::from_utf8(self.text).unwrap_or("") } else { "" }
    }

    pub(super) fn is_name(self) -> bool {
        matches!(self.kind, TokenKind::Word | TokenKind::Quoted)
    }

    pub(super) fn is_directive(self) -> bool {
        matches!((self.kind, self.text), (TokenKind::Word, [b'.', b'a'..=b'z' | b'A'..=b'Z', ..]))
    }

    /// Whether it starts as only a number may.
    pub(super) fn is_numeric(self) -> bool {
        matches!((self.kind, self.text), (TokenKind::Word, [b'0'..=b'9' | b'+' | b'-' | b'.', ..]))
    }

    pub(super) fn described(self) -> String {
        match self.kind {
            TokenKind::LineEnd => "the end of the line".into(),
            TokenKind::String => "a string".into(),
            _ => {
                let text = String::from_utf8_lossy(self.text);
                let shown =
                    text.chars().take(80).map(|c| if c.is_control() { '\u{fffd}' } else { c });
                format!("`{}`", shown.collect::<String>())
            }
        }
    }
}

pub(super) struct Lexer<'a> {
    file: &'a SourceFile,
    at: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(file: &'a SourceFile) -> Lexer<'a> {
        Lexer { file, at: 0 }
    }

    /// Fills `tokens` from the next line that has any, and ends them with [`TokenKind::LineEnd`].
    /// At the end of the file that is all, and the result is false.
    pub(super) fn line(&mut self, tokens: &mut Vec<Token<'a>>) -> bool {
        let text = &self.file.text[..];
        let ended = tokens.last().map_or(self.file.span(0..0), |last| last.span);
        tokens.clear();
        while let Some(&byte) = text.get(self.at) {
            let rest = &text[self.at..];
            let (kind, length) = match byte {
                b'\n' if !tokens.is_empty() => break,
                b';' => (None, line_length(rest)),
                b':' => (Some(TokenKind::Colon), 1),
                b'=' => (Some(TokenKind::Equals), 1),
                b'"' | b'\'' => match quoted_length(rest) {
                    Some(length) if byte == b'"' => (Some(TokenKind::String), length),
                    Some(length) => (Some(TokenKind::Quoted), length),
                    None => (Some(TokenKind::Unclosed), line_length(rest)),
                },
                _ if byte.is_ascii_whitespace() => (None, 1),
                _ => (Some(TokenKind::Word), rest.iter().position(ends_word).unwrap_or(rest.len())),
            };
            let span = self.file.span(self.at..self.at + length);
            tokens.extend(kind.map(|kind| Token { kind, text: &rest[..length], span }));
            self.at += length;
        }
        let span = tokens.last().map_or(ended, |last| last.span.after());
        tokens.push(Token { kind: TokenKind::LineEnd, text: b"", span });
        tokens.len() > 1
    }

    /// A bare name may hold any character, but one that looks like a blank or starts it like a
    /// quote or a minus was pasted from a handout.
    pub(super) fn pasted_character(&self, token: &Token) -> Option<Diagnostic> {
        if token.kind != TokenKind::Word || token.text.is_ascii() {
            return None;
        }
        let start = (token.span.start - self.file.span(0..0).start) as usize;
        let mut others = token.word().char_indices().filter(|(_, character)| !character.is_ascii());
        others.find_map(|(at, character)| {
            let stray = Stray::at(self.file, start + at);
            let is_punctuation = at == 0 && matches!(character, '‐'..='„' | '−');
            (stray.is_blank || is_punctuation).then_some(stray.error)
        })
    }
}

fn ends_word(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b':' | b'=')
}

fn line_length(text: &[u8]) -> usize {
    text.iter().position(|&byte| byte == b'\n').unwrap_or(text.len())
}

/// A string may span lines. But if its end is then followed by more than a comment, that mark
/// really opens another string, and this one lacks its own.
fn quoted_length(text: &[u8]) -> Option<usize> {
    let (mut at, mut spans_lines) = (1, false);
    while *text.get(at)? != text[0] {
        spans_lines |= text[at] == b'\n';
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    let next = text[at + 1..].iter().find(|byte| !matches!(byte, b' ' | b'\t' | b'\r'));
    let ends_line = matches!(next, None | Some(b'\n' | b';'));
    (!spans_lines || text[0] == b'"' && ends_line).then_some(at + 1)
}
