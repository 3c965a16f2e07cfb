//! Bytes to tokens.

use lectern_source::{Diagnostic, Diagnostics, SourceFile, Span, Stray, Token, token_kinds};
use logos::{FilterResult, Lexer, Logos, Skip};

token_kinds! {
    #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
    #[logos(utf8 = false)]
    #[logos(skip r"[ \t\r\n\f]+")]
    pub(crate) enum Kind {
        #[regex("[A-Za-z_][A-Za-z0-9_]*")]
        Name => "a name",
        /// Takes in any letters that follow, so that a bad suffix is one mistake.
        #[regex(r"([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-][0-9])?[0-9A-Za-z_]*")]
        Number => "a number",
        #[token("'", quotation)]
        Character => "a character",
        #[token("\"", quotation)]
        Text => "a string",
        #[token("//", line_comment)]
        #[token("/*", block_comment)]
        #[regex(r"#[ \t]*include", line_comment)]
        Comment => "a comment",
        /// What the lexer has complained of.
        Invalid => "a stray character",
    }
    fixed {
        Auto "auto"  Bool "bool"  Char "char"  Double "double"  Float "float"  Int "int"
        Long "long"  String "string"  Void "void"
        Break "break"  Continue "continue"  Cout "cout"  Else "else"  False "false"  For "for"
        If "if"  Return "return"  True "true"  While "while"
        Case "case"  Const "const"  Default "default"  Do "do"  Struct "struct"  Switch "switch"
        Plus "+"  Minus "-"  Star "*"  Slash "/"  Percent "%"  ShiftLeft "<<"  ShiftRight ">>"
        Ampersand "&"  Bar "|"  Caret "^"  Tilde "~"  Bang "!"  AndAnd "&&"  OrOr "||"
        Less "<"  Greater ">"  LessEqual "<="  GreaterEqual ">="  EqualEqual "=="  BangEqual "!="
        Equal "="  PlusEqual "+="  MinusEqual "-="  StarEqual "*="  SlashEqual "/="
        PercentEqual "%="  ShiftLeftEqual "<<="  ShiftRightEqual ">>="  AmpersandEqual "&="
        BarEqual "|="  CaretEqual "^="  PlusPlus "++"  MinusMinus "--"
        LeftParen "("  RightParen ")"  LeftBracket "["  RightBracket "]"  LeftBrace "{"
        RightBrace "}"  Comma ","  Semicolon ";"  Colon ":"  ColonColon "::"  Question "?"  Dot "."
        Hash "#"
    }
}

impl Kind {
    pub(crate) fn is_type(self) -> bool {
        use Kind::*;
        matches!(self, Auto | Bool | Char | Double | Float | Int | Long | String | Void)
    }

    /// Whether it is a keyword of the course's language, and so never a name.
    pub(crate) fn is_reserved(self) -> bool {
        (Kind::Auto as u8..=Kind::While as u8).contains(&(self as u8))
    }

    /// The superset's keywords are names wherever the grammar allows.
    pub(crate) fn is_name(self) -> bool {
        use Kind::*;
        matches!(self, Name | Case | Const | Default | Do | Struct | Switch)
    }
}

fn line_comment(lexer: &mut Lexer<Kind>) -> Skip {
    lexer.bump(lexer.remainder().iter().take_while(|&&byte| byte != b'\n').count());
    Skip
}

fn block_comment(lexer: &mut Lexer<Kind>) -> FilterResult<(), ()> {
    let rest = lexer.remainder();
    let end = rest.windows(2).position(|pair| pair == b"*/");
    lexer.bump(end.map_or(rest.len(), |end| end + 2));
    end.map_or(FilterResult::Error(()), |_| FilterResult::Skip)
}

/// Takes the rest of a literal, and tells whether it closes on its line.
fn quotation(lexer: &mut Lexer<Kind>) -> bool {
    let quote = lexer.slice()[0];
    loop {
        match lexer.remainder() {
            [] | [b'\n', ..] => return false,
            [b'\\', escaped, ..] if *escaped != b'\n' => lexer.bump(2),
            &[byte, ..] => {
                lexer.bump(1);
                if byte == quote {
                    return true;
                }
            }
        }
    }
}

/// The file's tokens, of which the last is [`Kind::End`].
pub(crate) fn tokenize(file: &SourceFile, diagnostics: &mut Diagnostics) -> Vec<Token<Kind>> {
    let mut tokens: Vec<Token<Kind>> = Vec::with_capacity(file.text.len() / 2 + 1);
    let mut lexer = Kind::lexer(&file.text);
    while let Some(result) = lexer.next() {
        let kind = match result {
            Ok(kind) => kind,
            Err(()) => {
                if let Some(error) = Stray::binary_file(file) {
                    diagnostics.push(error);
                    return vec![Token { kind: Kind::End, span: Span::default() }];
                }
                let (error, is_skipped) = explain(file, &mut lexer);
                // A run of strays, such as a word in another alphabet, is one mistake.
                let last = diagnostics.all().last();
                let follows = |token: &Token<Kind>| token.span.end == error.span.start;
                let repeats = last.is_some_and(|last| last.message == error.message && is_skipped)
                    && last.map(|last| file.locate(last.span).line)
                        == Some(file.locate(error.span).line);
                if !repeats && !tokens.last().is_some_and(|t| t.kind == Kind::Invalid && follows(t))
                {
                    diagnostics.push(error);
                }
                if is_skipped {
                    continue;
                }
                Kind::Invalid
            }
        };
        let mut span = file.span(lexer.span());
        if let [.., prefix, Token { kind: Kind::ColonColon, .. }] = tokens[..]
            && file.slice(prefix.span) == b"std"
            && matches!(file.slice(span), b"cout" | b"cin" | b"endl" | b"string")
        {
            tokens.truncate(tokens.len() - 2);
            span = if kind == Kind::Name { span } else { prefix.span.to(span) };
        }
        tokens.push(Token { kind, span });
    }
    tokens.push(Token::end_of(file, &tokens));
    tokens
}

/// The error for what is no token, and whether the parser is better off not seeing it.
fn explain(file: &SourceFile, lexer: &mut Lexer<Kind>) -> (Diagnostic, bool) {
    let start = lexer.span().start;
    let error = |message| Diagnostic::error(file.span(start..start + 1), message);
    match lexer.slice()[0] {
        b'"' => (
            error("this string does not end on its line").help("write `\\n` for a line break"),
            false,
        ),
        b'\'' => (error("this character literal has no closing `'`"), false),
        b'/' => (error("this comment has no closing `*/`"), false),
        _ => {
            let stray = Stray::at(file, start);
            lexer.bump(stray.length.saturating_sub(lexer.span().len()));
            (stray.error, stray.is_blank)
        }
    }
}
