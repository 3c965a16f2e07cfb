//! Tokens. Numbers and symbols are both atoms here, since only a whole atom tells which it is.

use logos::{FilterResult, Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(utf8 = false)]
#[logos(skip br"[ \t\r\n\x0b\x0c]+")]
#[logos(skip(br"(;|#![ /])[^\n\r]*", allow_greedy = true))]
pub(crate) enum Kind {
    #[regex(br"[(\[]")]
    Open,
    #[regex(br"[)\]]")]
    Close,
    #[regex(br"#[0-9]*\(")]
    OpenVector,
    #[token(b"'")]
    Quote,
    #[token(b"`")]
    Quasiquote,
    #[token(b",")]
    Unquote,
    #[token(b",@")]
    UnquoteSplicing,
    #[token(b"#;")]
    DatumComment,
    /// A comment that is closed gives no token.
    #[token(b"#|", block_comment)]
    UnclosedComment,
    #[token(b"\"", |lexer| delimited(lexer, b'"'))]
    String,
    #[token(b"|", |lexer| delimited(lexer, b'|'))]
    BarredSymbol,
    #[regex(br#"#\\(?s:.)[^\x00- ()\[\]";'`,|]*"#, priority = 10)]
    Char,
    #[regex(br#"[^\x00- ()\[\]";'`,|]+"#, priority = 1)]
    Atom,
}

fn block_comment(lexer: &mut Lexer<Kind>) -> FilterResult<(), ()> {
    let mut depth = 1;
    while depth > 0 {
        let (change, length) = match lexer.remainder() {
            [] => return FilterResult::Emit(()),
            [b'|', b'#', ..] => (-1, 2),
            [b'#', b'|', ..] => (1, 2),
            _ => (0, 1),
        };
        depth += change;
        lexer.bump(length);
    }
    FilterResult::Skip
}

/// Goes past the closing delimiter, if there is one.
fn delimited(lexer: &mut Lexer<Kind>, delimiter: u8) -> bool {
    let mut is_escaped = false;
    let closes = |&byte: &u8| {
        let closes = byte == delimiter && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    };
    lexer.remainder().iter().position(closes).map(|end| lexer.bump(end + 1)).is_some()
}
