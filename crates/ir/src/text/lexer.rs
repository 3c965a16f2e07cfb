//! The tokens of the text form.

use lectern_source::{SourceFile, Token, TokenKind};
use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(utf8 = false)]
#[logos(skip br"[ \t\r\n]+")]
#[logos(skip(br";[^\n]*", allow_greedy = true))]
#[logos(subpattern name = br"[A-Za-z0-9_.]+|'([^'\\\n]|\\[^\n])*'")]
pub(super) enum Kind {
    #[regex(br"[A-Za-z_][A-Za-z0-9_.]*|'([^'\\\n]|\\[^\n])*'")]
    Word,
    #[regex(br"%(?&name)")]
    Value,
    #[regex(br"@(?&name)")]
    Symbol,
    #[regex(br"\$(?&name)")]
    Local,
    #[regex(br"-?[0-9]+L?|0x[0-9A-Fa-f]+L?")]
    Integer,
    #[regex(br"-?[0-9]+(\.[0-9]+|(\.[0-9]+)?e-?[0-9]+)f?")]
    Float,
    #[regex(br#""([^"\\\n]|\\[^\n])*""#)]
    Bytes,
    #[token(b"(")]
    Open,
    #[token(b")")]
    Close,
    #[token(b"[")]
    OpenBracket,
    #[token(b"]")]
    CloseBracket,
    #[token(b"{")]
    OpenBrace,
    #[token(b"}")]
    CloseBrace,
    #[token(b",")]
    Comma,
    #[token(b":")]
    Colon,
    #[token(b"::")]
    Path,
    #[token(b"=")]
    Equals,
    #[token(b"->")]
    Arrow,
    Stray,
    End,
}

impl TokenKind for Kind {
    const END: Kind = Kind::End;

    fn describe(self) -> &'static str {
        match self {
            Kind::Word => "a word",
            Kind::Value => "a `%value`",
            Kind::Symbol => "an `@symbol`",
            Kind::Local => "a `$local`",
            Kind::Integer => "an integer",
            Kind::Float => "a floating number",
            Kind::Bytes => "a string",
            Kind::Open => "`(`",
            Kind::Close => "`)`",
            Kind::OpenBracket => "`[`",
            Kind::CloseBracket => "`]`",
            Kind::OpenBrace => "`{`",
            Kind::CloseBrace => "`}`",
            Kind::Comma => "`,`",
            Kind::Colon => "`:`",
            Kind::Path => "`::`",
            Kind::Equals => "`=`",
            Kind::Arrow => "`->`",
            Kind::Stray => "a character that starts no token",
            Kind::End => "the end of the file",
        }
    }
}

pub(super) fn tokens(file: &SourceFile) -> Vec<Token<Kind>> {
    let end = file.text.len();
    let found = Kind::lexer(&file.text).spanned().chain([(Ok(Kind::End), end..end)]);
    found
        .map(|(kind, at)| Token { kind: kind.unwrap_or(Kind::Stray), span: file.span(at) })
        .collect()
}

/// The bytes between the quotes of a token, with the escapes of `escape_ascii` undone.
pub(super) fn unescape(quoted: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = vec![];
    let mut rest = quoted[1..quoted.len() - 1].iter().copied();
    while let Some(byte) = rest.next() {
        bytes.push(match (byte == b'\\').then(|| rest.next()).flatten() {
            None => byte,
            Some(b'n') => b'\n',
            Some(b't') => b'\t',
            Some(b'r') => b'\r',
            Some(b'x') => {
                u8::from_str_radix(str::from_utf8(&[rest.next()?, rest.next()?]).ok()?, 16).ok()?
            }
            Some(escaped @ (b'\\' | b'\'' | b'"')) => escaped,
            Some(_) => return None,
        });
    }
    Some(bytes)
}
