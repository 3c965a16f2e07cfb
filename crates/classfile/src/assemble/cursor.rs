//! The parser's place in a line, and the tokens that stand for one value: names, strings, numbers.

use lectern_source::{Diagnostic, Diagnostics, SourceFile, Span};

use super::Options;
use super::lexer::{Lexer, Token, TokenKind};
use crate::text::ACCESS_WORDS;
use crate::{JavaString, Name};

/// An error abandons the rest of its line.
pub(super) type Parsed<T = ()> = Result<T, Diagnostic>;

pub(super) struct Parser<'a> {
    pub(super) options: &'a Options<'a>,
    pub(super) diagnostics: &'a mut Diagnostics,
    lexer: Lexer<'a>,
    tokens: Vec<Token<'a>>,
    next: usize,
    /// Set when the current line is to be read again, by whoever asks for the next.
    holds_line: bool,
    /// Set when a pasted character explains whatever else is wrong with the current line.
    is_explained: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Number {
    Integer(i64),
    /// `suffix` is its last letter, if any.
    Real {
        value: f64,
        suffix: Option<char>,
    },
    /// The bits, unless they are the usual ones.
    Nan {
        bits: Option<u64>,
        is_double: bool,
    },
}

impl<'a> Parser<'a> {
    pub(super) fn new(
        file: &'a SourceFile,
        options: &'a Options<'a>,
        diagnostics: &'a mut Diagnostics,
    ) -> Parser<'a> {
        Parser {
            options,
            diagnostics,
            lexer: Lexer::new(file),
            tokens: vec![],
            next: 0,
            holds_line: false,
            is_explained: false,
        }
    }

    /// Moves to the next line with tokens; false at the end of the file.
    pub(super) fn next_line(&mut self) -> bool {
        self.next = 0;
        if std::mem::take(&mut self.holds_line) {
            return self.tokens.len() > 1;
        }
        let has_tokens = self.lexer.line(&mut self.tokens);
        let pasted = self.tokens.iter().find_map(|token| self.lexer.pasted_character(token));
        self.is_explained = pasted.is_some();
        self.diagnostics.extend(pasted);
        has_tokens
    }

    /// Leaves the current line, which a block did not expect, to the block around it.
    pub(super) fn hold_line(&mut self) {
        self.holds_line = true;
        self.next = self.tokens.len() - 1;
    }

    /// Reports what went wrong on a line, or else anything that is left on it.
    pub(super) fn end_line(&mut self, outcome: Parsed) {
        if let Err(error) = outcome.and_then(|()| self.expect_line_end())
            && !self.is_explained
        {
            self.diagnostics.push(error);
        }
        self.next = self.tokens.len() - 1;
    }

    pub(super) fn expect_line_end(&self) -> Parsed {
        if self.at_line_end() {
            return Ok(());
        }
        let (extra, last) = (self.peek(), self.nth(self.tokens.len()));
        let message = format!("unexpected {} after the end of the statement", extra.described());
        Err(Diagnostic::error(extra.span.to(last.span), message)
            .help("if this is a remark, it needs the comment mark `;` before it"))
    }

    pub(super) fn warn(&mut self, span: Span, message: String, help: &str) {
        self.diagnostics.push(Diagnostic::warning(span, message).help(help));
    }

    pub(super) fn nth(&self, ahead: usize) -> Token<'a> {
        self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    pub(super) fn peek(&self) -> Token<'a> {
        self.tokens[self.next]
    }

    pub(super) fn at_line_end(&self) -> bool {
        self.peek().kind == TokenKind::LineEnd
    }

    pub(super) fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.next += usize::from(token.kind != TokenKind::LineEnd);
        token
    }

    pub(super) fn previous(&self) -> Token<'a> {
        self.tokens[self.next.saturating_sub(1)]
    }

    /// From `first` to the last token consumed.
    pub(super) fn since(&self, first: Token) -> Span {
        first.span.to(self.previous().span)
    }

    /// Consumes this word or punctuation mark, if it is next.
    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text.as_bytes();
        self.next += usize::from(found);
        found
    }

    pub(super) fn expect(&mut self, text: &str) -> Parsed {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub(super) fn expected(&self, what: &str) -> Diagnostic {
        let found = self.peek();
        match found.kind {
            TokenKind::Unclosed => Diagnostic::error(found.span, "the closing quote is missing"),
            _ => Diagnostic::error(
                found.span,
                format!("expected {what}, found {}", found.described()),
            ),
        }
    }

    /// Access words, as long as this many names are left after them.
    pub(super) fn access(&mut self, names: usize) -> u16 {
        let mut flags = 0;
        while let Some((_, flag)) =
            ACCESS_WORDS.iter().find(|(word, _)| *word == self.peek().word())
        {
            let is_clause = self.nth(names + 1).kind == TokenKind::String;
            if is_clause || !(1..=names).all(|ahead| self.nth(ahead).is_name()) {
                break;
            }
            flags |= flag;
            self.advance();
        }
        flags
    }

    pub(super) fn name(&mut self, what: &str) -> Parsed<Name> {
        let token = self.peek();
        if !token.is_name() {
            return Err(self.expected(what));
        }
        self.advance();
        match token.word() {
            plain if !plain.is_empty() && !plain.contains('\\') => Ok(plain.into()),
            _ => Ok(unescape(token)?.to_name()),
        }
    }

    /// A class name or a descriptor, in which `.` may stand for `/`.
    pub(super) fn path(&mut self, what: &str) -> Parsed<Name> {
        let name = self.name(what)?;
        Ok(if name.contains('.') { name.replace('.', "/").into() } else { name })
    }

    pub(super) fn string(&mut self, what: &str) -> Parsed<JavaString> {
        if self.peek().kind != TokenKind::String {
            return Err(self.expected(&format!("{what} in double quotes")));
        }
        unescape(self.advance())
    }

    pub(super) fn name_or_string(&mut self, what: &str) -> Parsed<JavaString> {
        match self.peek().kind {
            TokenKind::String | TokenKind::Quoted | TokenKind::Word => unescape(self.advance()),
            _ => Err(self.expected(what)),
        }
    }

    pub(super) fn number(&mut self, what: &str) -> Parsed<Number> {
        let token = self.peek();
        if !token.is_numeric() {
            return Err(self.expected(what));
        }
        self.advance();
        parse_number(token.word()).ok_or_else(|| {
            let is_integer = token.word().trim_start_matches(['+', '-']).parse::<u128>().is_ok();
            let (fault, help) = match token.word() {
                _ if is_integer => ("does not fit in 64 bits", None),
                text if text.contains(';') => ("is not a number", Some(BLANK_BEFORE_COMMENT)),
                text if text.ends_with(',') => {
                    ("is not a number", Some("operands have blanks between them, not commas"))
                }
                _ => {
                    ("is not a number", Some("write one as `-7`, `0x1f`, `1.5`, `1.0E3` or `0.1d`"))
                }
            };
            let mut error = Diagnostic::error(token.span, format!("{} {fault}", token.described()));
            error.help.extend(help.map(String::from));
            error
        })
    }

    /// An integer within the range of `T`, which `what` should state.
    pub(super) fn integer<T: TryFrom<i64>>(&mut self, what: &str) -> Parsed<T> {
        if let Number::Integer(value) = self.number(what)?
            && let Ok(value) = T::try_from(value)
        {
            return Ok(value);
        }
        self.next -= 1;
        Err(self.expected(what))
    }
}

pub(super) const BLANK_BEFORE_COMMENT: &str = "`;` starts a comment only after a blank";

fn parse_number(text: &str) -> Option<Number> {
    if let Some(digits) = text.strip_prefix("0x") {
        return i64::from_str_radix(digits, 16).ok().map(Number::Integer);
    }
    if let Some(rest) = text.strip_prefix("+NaN") {
        let bits = match rest.trim_end_matches('d') {
            "" => None,
            bits => {
                Some(u64::from_str_radix(bits.strip_prefix("(0x")?.strip_suffix(')')?, 16).ok()?)
            }
        };
        return Some(Number::Nan { bits, is_double: rest.ends_with('d') });
    }
    if !text.contains('.') {
        return text.parse().ok().map(Number::Integer);
    }
    let digits = text.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(text);
    let value = digits.parse().ok().filter(|_| !text.starts_with('+'))?;
    Some(Number::Real { value, suffix: text[digits.len()..].chars().next() })
}

/// The text that a token stands for, without its quotes.
fn unescape(token: Token) -> Parsed<JavaString> {
    let quotes = usize::from(token.kind != TokenKind::Word);
    let Ok(text) = str::from_utf8(&token.text[quotes..token.text.len() - quotes]) else {
        return Err(Diagnostic::error(token.span, "this text is not valid UTF-8")
            .help("name the file's encoding, as in `lectern jasmin -e Big5`"));
    };
    let (mut units, mut rest) = (Vec::with_capacity(text.len()), text);
    while let Some((before, after)) = rest.split_once('\\') {
        units.extend(before.encode_utf16());
        let Some((unit, length)) = escape(after) else {
            let start = token.span.end - (quotes + after.len() + 1) as u32;
            let shown: String = after.chars().take(1).flat_map(char::escape_debug).collect();
            let message = format!("`\\{shown}` is not a valid escape");
            return Err(Diagnostic::error(Span { start, end: start + 1 }, message)
                .help(r#"the escapes are \n \r \t \f \b \" \' \\, \uXXXX, and octal up to \377"#));
        };
        units.push(unit);
        rest = &after[length..];
    }
    Ok(JavaString::from_units(units.into_iter().chain(rest.encode_utf16())))
}

/// The unit that the text after a backslash stands for, and that text's length.
fn escape(text: &str) -> Option<(u16, usize)> {
    let simple = match text.bytes().next()? {
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'f' => 0xc,
        b'b' => 0x8,
        same @ (b'"' | b'\'' | b'\\') => same,
        b'u' => {
            let digits = text.get(1..5).filter(|digits| !digits.starts_with('+'))?;
            return Some((u16::from_str_radix(digits, 16).ok()?, 5));
        }
        _ => {
            let length =
                text.bytes().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
            return Some((u8::from_str_radix(&text[..length], 8).ok()?.into(), length));
        }
    };
    Some((simple.into(), 1))
}
