//! Bytes to tokens. A lexical error is a token too, and scanning goes on after it.

use lectern_source::{Name, SourceFile, Token, TokenKind};
use logos::{FilterResult, Lexer, Logos, Skip};

use crate::ast::{StringId, Symbols};

/// The most bytes in a string constant, once its escapes are resolved.
pub(crate) const LONGEST_STRING: usize = 1024;

/// Each row has its spelling twice. `ignore(case)` on text would fold by Unicode, and take `ſ` for
/// `s`, so the lexer matches the bytes.
macro_rules! kinds {
    ($($kind:ident $text:literal $bytes:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
        #[logos(utf8 = false, extras = Symbols, error = Fault)]
        #[logos(skip br"[ \n\t\r\x0b\x0c]+")]
        #[logos(skip(b"--", line_comment))]
        pub enum Kind {
            $(#[token($bytes, ignore(case))] $kind,)*
            #[regex(b"[A-Z][A-Za-z0-9_]*", intern)]
            TypeName(Name),
            #[regex(b"[a-z][A-Za-z0-9_]*", intern)]
            ObjectName(Name),
            #[regex(b"[0-9]+", intern)]
            Int(Name),
            #[regex(b"t[rR][uU][eE]", |_| true)]
            #[regex(b"f[aA][lL][sS][eE]", |_| false)]
            Bool(bool),
            #[token(b"\"", string)]
            String(StringId),
            #[token(b"(*", block_comment)]
            #[token(b"*)", |_| Fault::UnopenedComment)]
            Error(Fault),
            End,
        }

        impl Kind {
            /// The keywords and the operators, with their text.
            pub const FIXED: &[(Kind, &str)] = &[$((Kind::$kind, $text)),*];
        }

        impl TokenKind for Kind {
            const END: Kind = Kind::End;

            fn describe(self) -> &'static str {
                match self {
                    $(Kind::$kind => concat!("`", $text, "`"),)*
                    Kind::TypeName(_) => "a type name",
                    Kind::ObjectName(_) => "a name",
                    Kind::Int(_) => "a number",
                    Kind::Bool(true) => "`true`",
                    Kind::Bool(false) => "`false`",
                    Kind::String(_) => "a string",
                    Kind::Error(_) => "an invalid token",
                    Kind::End => "the end of the file",
                }
            }
        }
    };
}

kinds! {
    Case "case" b"case"        Class "class" b"class"     Else "else" b"else"
    Esac "esac" b"esac"        Fi "fi" b"fi"              If "if" b"if"
    In "in" b"in"              IsVoid "isvoid" b"isvoid"  Inherits "inherits" b"inherits"
    Let "let" b"let"           Loop "loop" b"loop"        New "new" b"new"
    Not "not" b"not"           Of "of" b"of"              Pool "pool" b"pool"
    Then "then" b"then"        While "while" b"while"

    Assign "<-" b"<-"          LessEqual "<=" b"<="       Arrow "=>" b"=>"
    Plus "+" b"+"              Minus "-" b"-"             Star "*" b"*"
    Slash "/" b"/"             Tilde "~" b"~"             Less "<" b"<"
    Equal "=" b"="             Dot "." b"."               At "@" b"@"
    Comma "," b","             Colon ":" b":"             Semicolon ";" b";"
    LeftParen "(" b"("         RightParen ")" b")"
    LeftBrace "{" b"{"         RightBrace "}" b"}"
}

/// Why some bytes are no token.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fault {
    /// One byte that starts no token.
    #[default]
    Stray,
    UnopenedComment,
    EndInComment,
    NewlineInString,
    EndInString,
    EndAfterBackslash,
    NullInString,
    EscapedNullInString,
    StringTooLong,
}

/// The file's tokens, of which the last is [`Kind::End`]. The span of a faulty string ends with
/// its first fault.
pub fn tokenize(file: &SourceFile, symbols: &mut Symbols) -> Vec<Token<Kind>> {
    let mut tokens = Vec::with_capacity(file.text.len() / 4 + 1);
    let mut lexer = Kind::lexer_with_extras(&file.text, std::mem::take(symbols));
    while let Some(result) = lexer.next() {
        let kind = result.unwrap_or_else(Kind::Error);
        tokens.push(Token { kind, span: file.span(lexer.span()) });
        if let Err(Fault::NullInString | Fault::EscapedNullInString | Fault::StringTooLong) = result
        {
            skip_rest_of_string(&mut lexer);
        }
    }
    *symbols = lexer.extras;
    tokens.push(Token::end_of(file, &tokens));
    tokens
}

fn intern(lexer: &mut Lexer<Kind>) -> Name {
    let text = str::from_utf8(lexer.slice()).expect("names and numbers are ASCII");
    lexer.extras.name(text)
}

fn line_comment(lexer: &mut Lexer<Kind>) -> Skip {
    lexer.bump(lexer.remainder().iter().take_while(|&&byte| byte != b'\n').count());
    Skip
}

fn block_comment(lexer: &mut Lexer<Kind>) -> FilterResult<Fault, Fault> {
    let mut depth = 1;
    while depth > 0 {
        let (length, change) = match lexer.remainder() {
            [] => return FilterResult::Emit(Fault::EndInComment),
            [b'(', b'*', ..] => (2, 1),
            [b'*', b')', ..] => (2, -1),
            _ => (1, 0),
        };
        lexer.bump(length);
        depth += change;
    }
    FilterResult::Skip
}

fn string(lexer: &mut Lexer<Kind>) -> Result<StringId, Fault> {
    let mut bytes = vec![];
    loop {
        let (length, byte) = match *lexer.remainder() {
            [] => (0, Err(Fault::EndInString)),
            [b'"', ..] => break,
            [b'\n', ..] => (1, Err(Fault::NewlineInString)),
            [0, ..] => (1, Err(Fault::NullInString)),
            [b'\\'] => (1, Err(Fault::EndAfterBackslash)),
            [b'\\', 0, ..] => (2, Err(Fault::EscapedNullInString)),
            [b'\\', escaped, ..] => (2, Ok(unescape(escaped))),
            [byte, ..] => (1, Ok(byte)),
        };
        lexer.bump(length);
        bytes.push(byte?);
        if bytes.len() > LONGEST_STRING {
            return Err(Fault::StringTooLong);
        }
    }
    lexer.bump(1);
    Ok(lexer.extras.strings.push(bytes))
}

/// What a backslash and this byte stand for.
pub fn unescape(escaped: u8) -> u8 {
    match escaped {
        b'b' => 8,
        b't' => b'\t',
        b'n' => b'\n',
        b'f' => 12,
        other => other,
    }
}

fn skip_rest_of_string(lexer: &mut Lexer<Kind>) {
    loop {
        match lexer.remainder() {
            [] => return,
            [b'"' | b'\n', ..] => return lexer.bump(1),
            [b'\\', _, ..] => lexer.bump(2),
            _ => lexer.bump(1),
        }
    }
}
