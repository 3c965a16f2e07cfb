//! Bytes to tokens, and string literals to their values.

use lectern_source::{Diagnostic, Diagnostics, SourceFile, Stray, Token, token_kinds};
use logos::{Lexer, Logos, Skip};

/// The most characters in a string, where an escape counts as one.
const LONGEST_STRING: usize = 1024;

token_kinds! {
    #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
    #[logos(utf8 = false)]
    #[logos(skip r"[ \t\r\n\f\v]+")]
    pub enum Kind {
        #[regex("[A-Za-z_][A-Za-z0-9_]*")]
        Name => "a name",
        /// The sign is part of it.
        #[regex("[+-]?[0-9]+")]
        Integer => "a number",
        #[regex("['\"]", string)]
        Text => "a string",
        /// A string up to the line break or the end of the file that cut it short.
        OpenText => "a string",
        LongText => "a string",
        #[token("#", comment)]
        Comment => "a comment",
        /// Characters that are in no token, such as an operator that Viper lacks.
        #[regex(r">=?|&&?|\|\|?")]
        Invalid => "a stray character",
    }
    fixed {
        Def "def"  Int "int"  Bool "bool"  Str "str"  Void "void"  If "if"  Else "else"
        While "while"  Return "return"  True "true"  False "false"
        Plus "+"  Minus "-"  Star "*"  Slash "/"  Percent "%"  Less "<"  LessEqual "<="
        EqualEqual "=="  Bang "!"  Equal "="
        LeftParen "("  RightParen ")"  LeftBrace "{"  RightBrace "}"  Colon ":"  Comma ","
        Semicolon ";"
    }
}

impl Kind {
    pub(crate) fn is_keyword(self) -> bool {
        (Kind::Def as u8..=Kind::False as u8).contains(&(self as u8))
    }
}

fn comment(lexer: &mut Lexer<Kind>) -> Skip {
    lexer.bump(lexer.remainder().iter().take_while(|byte| !matches!(byte, b'\n' | b'\r')).count());
    Skip
}

/// Takes the rest of a string, which a quote of either kind closes.
fn string(lexer: &mut Lexer<Kind>) -> Kind {
    let mut characters = 0;
    loop {
        let (length, byte) = match *lexer.remainder() {
            [] | [b'\n' | b'\r', ..] => return Kind::OpenText,
            [b'\'' | b'"', ..] => {
                lexer.bump(1);
                return if characters > LONGEST_STRING { Kind::LongText } else { Kind::Text };
            }
            [b'\\', b'\r', b'\n', ..] => (3, b'\n'),
            [b'\\', byte, ..] => (2, byte),
            [byte, ..] => (1, byte),
        };
        let continues_character = byte & 0xc0 == 0x80;
        characters += usize::from(!continues_character);
        lexer.bump(length);
    }
}

/// The value of what stands between a string's quotes.
pub(crate) fn unescape(mut spelling: &[u8]) -> Vec<u8> {
    let mut value = Vec::with_capacity(spelling.len());
    loop {
        let (byte, rest) = match spelling {
            [] | [0, ..] | [b'\\', b'0' | 0, ..] => return value,
            [b'\\', b'\r', b'\n', rest @ ..] | [b'\\', b'n' | b'\r', rest @ ..] => (b'\n', rest),
            [b'\\', b't', rest @ ..] => (b'\t', rest),
            [b'\\', b'r', rest @ ..] => (b'\r', rest),
            [b'\\', b'b', rest @ ..] => (0x08, rest),
            [b'\\', b'v', rest @ ..] => (0x0b, rest),
            [b'\\', b'f', rest @ ..] => (0x0c, rest),
            [b'\\', byte, rest @ ..] | [byte, rest @ ..] => (*byte, rest),
        };
        value.push(byte);
        spelling = rest;
    }
}

/// The file's tokens, of which the last is [`Kind::End`]. A bad token is left for the parser to
/// [`explain`], but a stray character that looks like a blank is reported and left out. The second
/// result is the first of those.
pub(crate) fn tokenize(
    file: &SourceFile,
    diagnostics: &mut Diagnostics,
) -> (Vec<Token<Kind>>, Option<Token<Kind>>) {
    let mut tokens = Vec::with_capacity(file.text.len() / 2 + 1);
    let (mut first_blank, mut blank_line) = (None, 0);
    let mut lexer = Kind::lexer(&file.text);
    while let Some(result) = lexer.next() {
        let stray = result.is_err().then(|| Stray::at(file, lexer.span().start));
        if let Some(stray) = &stray {
            lexer.bump(stray.length.saturating_sub(lexer.span().len()));
        }
        let token = Token { kind: result.unwrap_or(Kind::Invalid), span: file.span(lexer.span()) };
        match (stray, tokens.last_mut()) {
            (Some(Stray { error, is_blank: true, .. }), _) => {
                first_blank.get_or_insert(token);
                let line = file.locate(token.span).line;
                if std::mem::replace(&mut blank_line, line) != line {
                    diagnostics.push(error);
                }
            }
            // A run of strays, such as a word in another alphabet, is one mistake.
            (Some(_), Some(Token { kind: Kind::Invalid, span }))
                if span.end == token.span.start =>
            {
                span.end = token.span.end;
            }
            // No program has `//` or `/*`. The parser refuses the pair; the prose after it would
            // only give more errors.
            (_, Some(&mut Token { kind: Kind::Slash, span }))
                if matches!(token.kind, Kind::Slash | Kind::Star)
                    && span.end == token.span.start =>
            {
                tokens.push(token);
                skip_foreign_comment(&mut lexer, token.kind);
            }
            _ => tokens.push(token),
        }
    }
    tokens.push(Token::end_of(file, &tokens));
    (tokens, first_blank)
}

/// Whether the tokens start with `//` or `/*`.
pub(crate) fn opens_foreign_comment(tokens: &[Token<Kind>]) -> bool {
    matches!(tokens, [first, second, ..] if first.kind == Kind::Slash
        && matches!(second.kind, Kind::Slash | Kind::Star)
        && first.span.end == second.span.start)
}

fn skip_foreign_comment(lexer: &mut Lexer<Kind>, second: Kind) {
    if second == Kind::Slash {
        comment(lexer);
    } else {
        let rest = lexer.remainder();
        lexer.bump(rest.windows(2).position(|pair| pair == b"*/").map_or(rest.len(), |at| at + 2));
    }
}

/// What is wrong with a token, if it is a bad one.
pub(crate) fn explain(file: &SourceFile, Token { kind, span }: Token<Kind>) -> Option<Diagnostic> {
    let lacks = |operator: &str, help: &str| {
        Diagnostic::error(span, format!("Viper has no operator `{operator}`")).help(help)
    };
    Some(match (kind, file.slice(span)) {
        (Kind::OpenText, _) => Diagnostic::error(span, "this string does not end on its line")
            .help("close it with a quote, and write `\\n` for a line break"),
        (Kind::LongText, _) => {
            let message = format!("this string is longer than {LONGEST_STRING} characters");
            Diagnostic::error(span, message)
        }
        (Kind::Invalid, b">") => lacks(">", "write `a > b` as `b < a`"),
        (Kind::Invalid, b">=") => lacks(">=", "write `a >= b` as `b <= a`"),
        (Kind::Invalid, b"&&") => lacks("&&", "put one `if` inside another"),
        (Kind::Invalid, b"||") => lacks("||", "test the second condition in an `else` block"),
        (Kind::Invalid, _) => Stray::at(file, (span.start - file.span(0..0).start) as usize).error,
        _ => return None,
    })
}
