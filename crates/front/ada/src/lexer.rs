//! Bytes to tokens. The dialects differ in their reserved words and in the forms of literals.

use lectern_source::{Diagnostic, Diagnostics, SourceFile, Span, Stray, Token, TokenKind};

use crate::Dialect;

macro_rules! tokens {
    (
        delimiters { $($delimiter:ident $symbol:literal)* }
        reserved { $($word:ident $text:literal)* }
        reserved_in_core { $($core_word:ident $core_text:literal)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Kind {
            Name, Integer, Real, Character, String,
            /// Text that the lexer has complained of.
            Invalid,
            EndOfFile,
            $($delimiter,)* $($word,)* $($core_word,)*
        }

        impl TokenKind for Kind {
            const END: Kind = Kind::EndOfFile;

            fn describe(self) -> &'static str {
                match self {
                    Kind::Name => "a name",
                    Kind::Integer | Kind::Real => "a number",
                    Kind::Character => "a character literal",
                    Kind::String => "a string",
                    Kind::Invalid => "stray text",
                    Kind::EndOfFile => "the end of the file",
                    $(Kind::$delimiter => concat!("`", $symbol, "`"),)*
                    $(Kind::$word => concat!("`", $text, "`"),)*
                    $(Kind::$core_word => concat!("`", $core_text, "`"),)*
                }
            }
        }

        /// The delimiter that starts this text, and its length.
        fn delimiter(text: &[u8]) -> Option<(Kind, usize)> {
            $(if text.starts_with($symbol.as_bytes()) {
                return Some((Kind::$delimiter, $symbol.len()));
            })*
            None
        }

        pub(crate) fn word(text: &[u8], dialect: Dialect) -> Kind {
            $(if text.eq_ignore_ascii_case($text.as_bytes()) {
                return Kind::$word;
            })*
            $(if text.eq_ignore_ascii_case($core_text.as_bytes()) && dialect == Dialect::Core {
                return Kind::$core_word;
            })*
            Kind::Name
        }
    };
}

tokens! {
    // A delimiter stands before those that are its prefixes.
    delimiters {
        Semicolon ";"  LeftParen "("  RightParen ")"  Comma ","  Assign ":="  Colon ":"
        DotDot ".."  Dot "."  Tick "'"  Bar "|"  Arrow "=>"  Equal "="  NotEqual "/="  Slash "/"
        Plus "+"  Minus "-"  Power "**"  Star "*"  Ampersand "&"  Box "<>"  LeftLabel "<<"
        LessEqual "<="  Less "<"  RightLabel ">>"  GreaterEqual ">="  Greater ">"
    }
    reserved {
        Abs "abs"  Access "access"  All "all"  And "and"  Array "array"  Begin "begin"  Body "body"
        Case "case"  Constant "constant"  Declare "declare"  Else "else"  Elsif "elsif"  End "end"
        Exception "exception"  Exit "exit"  For "for"  Function "function"  If "if"  In "in"
        Is "is"  Loop "loop"  Mod "mod"  Not "not"  Null "null"  Of "of"  Or "or"  Others "others"
        Out "out"  Package "package"  Pragma "pragma"  Private "private"  Procedure "procedure"
        Raise "raise"  Range "range"  Record "record"  Return "return"  Reverse "reverse"
        Separate "separate"  Subtype "subtype"  Then "then"  Type "type"  Use "use"  When "when"
        While "while"
    }
    reserved_in_core {
        Abort "abort"  Abstract "abstract"  Accept "accept"  Aliased "aliased"  At "at"
        Delay "delay"  Delta "delta"  Digits "digits"  Do "do"  Entry "entry"  Generic "generic"
        Goto "goto"  Limited "limited"  New "new"  Protected "protected"  Rem "rem"
        Renames "renames"  Requeue "requeue"  Select "select"  Tagged "tagged"  Task "task"
        Terminate "terminate"  Until "until"  With "with"  Xor "xor"
    }
}

/// The file's tokens, of which the last is [`Kind::EndOfFile`].
pub(crate) fn tokenize(
    file: &SourceFile,
    dialect: Dialect,
    diagnostics: &mut Diagnostics,
) -> Vec<Token<Kind>> {
    let mut tokens: Vec<Token<Kind>> = Vec::with_capacity(file.text.len() / 4 + 1);
    let (mut at, mut open_brackets) = (0, 0usize);
    while let rest @ [first, ..] = &file.text[at..] {
        let previous = tokens.last().map(|token| token.kind);
        let mut refuse = |length: usize, message: &str| {
            diagnostics.push(Diagnostic::error(file.span(at..at + length), message));
            (Kind::Invalid, length)
        };
        let (kind, length) = match rest {
            [b' ' | b'\t'..=b'\r', ..] => {
                at += 1;
                continue;
            }
            [b'-', b'-', ..] => {
                at += run(rest, |byte| !matches!(byte, b'\n' | b'\r'));
                continue;
            }
            _ if first.is_ascii_alphabetic() => {
                let text = &rest[..run(rest, is_word_byte)];
                if dialect == Dialect::Core && has_loose_underscore(text) {
                    refuse(text.len(), "an underscore must stand between two letters or digits");
                }
                (word(text, dialect), text.len())
            }
            _ if first.is_ascii_digit() => match number(rest, dialect) {
                (_, length) if dialect == Dialect::AdaCs && rest[..length].contains(&b'#') => {
                    refuse(length, "a based literal is not part of Ada/CS")
                }
                found => found,
            },
            [b'"', ..] => match string_length(rest) {
                Ok(length) => (Kind::String, length),
                Err(length) => refuse(length, "this string does not end on its line"),
            },
            // After a name, as in `Character'('a')`, a tick starts no literal.
            [b'\'', inner, b'\'', ..]
                if !inner.is_ascii_control()
                    && !matches!(previous, Some(Kind::Name | Kind::RightParen | Kind::All)) =>
            {
                match dialect {
                    Dialect::Core => (Kind::Character, 3),
                    Dialect::AdaCs => refuse(3, "Ada/CS has no character literals; use a string"),
                }
            }
            [b'!', b'=', ..] => refuse(2, "Ada writes \"not equal\" as `/=`"),
            [b'=', b'=', ..] => refuse(2, "Ada writes \"equal\" as `=`"),
            [b'[', ..] => {
                open_brackets += 1;
                refuse(1, "Ada writes indices and aggregates in parentheses")
            }
            [b']', ..] if open_brackets > 0 => {
                open_brackets -= 1;
                (Kind::Invalid, 1)
            }
            _ if let Some(found) = delimiter(rest) => found,
            _ if let Some(error) = Stray::binary_file(file) => {
                diagnostics.push(error);
                tokens = vec![Token { kind: Kind::Invalid, span: Span::default() }];
                break;
            }
            _ => {
                let stray = Stray::at(file, at);
                if previous != Some(Kind::Invalid) {
                    diagnostics.push(stray.error);
                }
                if stray.is_blank {
                    at += stray.length;
                    continue;
                }
                (Kind::Invalid, stray.length)
            }
        };
        tokens.push(Token { kind, span: file.span(at..at + length) });
        at += length;
    }
    tokens.push(Token::end_of(file, &tokens));
    tokens
}

/// How many bytes at the start of the text pass the test.
fn run(text: &[u8], test: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| !test(byte)).unwrap_or(text.len())
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn has_loose_underscore(word: &[u8]) -> bool {
    word.ends_with(b"_") || word.windows(2).any(|pair| pair == b"__")
}

/// number = digits ["#" based_digits ["." based_digits] "#" | "." digits] ["E" [sign] digits]
fn number(text: &[u8], dialect: Dialect) -> (Kind, usize) {
    let digits = |from: usize| from + run(&text[from..], |byte| matches!(byte, b'0'..=b'9' | b'_'));
    let mut end = digits(0);
    match text[end..] {
        [b'.', b'0'..=b'9', ..] => end = digits(end + 1),
        [b'#', ..] => {
            end += 1 + run(&text[end + 1..], |byte| is_word_byte(byte) || byte == b'.');
            end += usize::from(text.get(end) == Some(&b'#'));
        }
        _ => {}
    }
    let mantissa = &text[..end];
    match text[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => end = digits(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => end = digits(end + 2),
        _ => {}
    }
    let is_real = mantissa.contains(&b'.') || dialect == Dialect::AdaCs && end > mantissa.len();
    (if is_real { Kind::Real } else { Kind::Integer }, end)
}

/// The length of a string literal, or of the rest of its line if it does not close there.
fn string_length(text: &[u8]) -> Result<usize, usize> {
    let mut end = 1;
    loop {
        match text[end..] {
            [b'"', b'"', ..] => end += 2,
            [b'"', ..] => return Ok(end + 1),
            [] | [b'\n', ..] => return Err(end),
            _ => end += 1,
        }
    }
}

/// The characters that a string literal stands for.
pub(crate) fn unquote(literal: &[u8]) -> Vec<u8> {
    let mut follows_quote = false;
    let mut text = literal[1..literal.len() - 1].to_vec();
    text.retain(|&byte| {
        follows_quote = byte == b'"' && !follows_quote;
        !follows_quote
    });
    text
}
