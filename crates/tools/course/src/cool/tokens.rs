//! The format between the lexer and the parser: `#name "FILE"`, then `#LINE KIND [VALUE]` lines.

use lectern_cool::ast::Symbols;
use lectern_cool::lexer::{Fault, Kind, tokenize};
use lectern_cool_typed::{Dump, lines, unquote};
use lectern_source::{Diagnostic, SourceFile, Token};

pub(super) fn write(file: &SourceFile) -> String {
    let mut symbols = Symbols::default();
    let mut dump = format!("#name {}\n", quote(file.name.as_bytes()));
    for Token { kind, span } in tokenize(file, &mut symbols) {
        let text = match kind {
            Kind::End => break,
            Kind::TypeName(name) => format!("TYPEID {}", symbols.text(name)),
            Kind::ObjectName(name) => format!("OBJECTID {}", symbols.text(name)),
            Kind::Int(digits) => format!("INT_CONST {}", symbols.text(digits)),
            Kind::Bool(value) => format!("BOOL_CONST {value}"),
            Kind::String(text) => format!("STR_CONST {}", quote(&symbols.strings[text])),
            Kind::Error(fault) => format!("ERROR {}", quote(fault_text(fault, file.slice(span)))),
            fixed => {
                let row = Kind::FIXED.iter().find(|row| row.0 == fixed);
                fixed_name(row.expect("the other kinds have one spelling").1)
            }
        };
        dump += &format!("#{} {text}\n", file.locate(span.after()).line);
    }
    dump
}

/// The tokens, whose spans are their lines in the dump.
pub(super) fn read(file: &SourceFile, dump: &mut Dump) -> Result<Vec<Token<Kind>>, Diagnostic> {
    let fixed: Vec<_> = Kind::FIXED.iter().map(|&(kind, text)| (kind, fixed_name(text))).collect();
    let mut tokens = vec![];
    for (text, span) in lines(file) {
        let expected = |what| Diagnostic::error(span, format!("expected {what}"));
        let [mark, rest] = split_word(text);
        if mark == b"#name" {
            dump.marks.enter_file(&unquote(rest).ok_or_else(|| expected("a quoted file name"))?);
            continue;
        }
        if !dump.marks.add(mark, span) {
            return Err(expected("`#LINE KIND` or `#name \"FILE\"`"));
        }
        let kind = match fixed.iter().find(|(_, name)| name.as_bytes() == rest) {
            Some(&(kind, _)) => kind,
            None => with_value(rest, &mut dump.tree.symbols).map_err(expected)?,
        };
        tokens.push(Token { kind, span });
    }
    tokens.push(Token { kind: Kind::End, span: file.whole().after() });
    Ok(tokens)
}

/// The error is what was wanted.
fn with_value(text: &[u8], symbols: &mut Symbols) -> Result<Kind, &'static str> {
    let [kind, value] = split_word(text);
    let mut word = |starts: fn(&u8) -> bool, goes_on: fn(&u8) -> bool, wanted| {
        let fits = value.first().is_some_and(starts) && value.iter().all(goes_on);
        str::from_utf8(value).ok().filter(|_| fits).map(|text| symbols.name(text)).ok_or(wanted)
    };
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    Ok(match kind {
        b"TYPEID" => Kind::TypeName(word(u8::is_ascii_uppercase, in_name, "a type name")?),
        b"OBJECTID" => Kind::ObjectName(word(u8::is_ascii_lowercase, in_name, "a name")?),
        b"INT_CONST" => Kind::Int(word(u8::is_ascii_digit, u8::is_ascii_digit, "digits")?),
        b"BOOL_CONST" if matches!(value, b"true" | b"false") => Kind::Bool(value == b"true"),
        b"BOOL_CONST" => return Err("`true` or `false`"),
        b"STR_CONST" => {
            Kind::String(symbols.strings.push(unquote(value).ok_or("a quoted string")?))
        }
        b"ERROR" => unquote(value).map(|_| Kind::Error(Fault::Stray)).ok_or("a quoted message")?,
        _ => return Err("the kind of a token"),
    })
}

/// How a syntax error names the token on this line of a dump.
pub(super) fn describe(line: &[u8]) -> Vec<u8> {
    match split_word(split_word(line)[1]) {
        [b"", _] => b"EOF".to_vec(),
        [kind, b""] => kind.to_vec(),
        [b"STR_CONST", value] => [b"STR_CONST =  ", value].concat(),
        [b"ERROR", value] => [&b"ERROR = "[..], &unquote(value).unwrap_or_default()].concat(),
        [kind, value] => [kind, b" = ", value].concat(),
    }
}

/// The first word, and what follows it.
fn split_word(text: &[u8]) -> [&[u8]; 2] {
    let (word, rest) =
        text.split_at(text.iter().take_while(|byte| !byte.is_ascii_whitespace()).count());
    [word, rest.trim_ascii_start()]
}

fn fixed_name(text: &str) -> String {
    match text {
        "<-" => "ASSIGN".into(),
        "<=" => "LE".into(),
        "=>" => "DARROW".into(),
        _ if text.len() == 1 => format!("'{text}'"),
        keyword => keyword.to_ascii_uppercase(),
    }
}

fn fault_text(fault: Fault, source: &[u8]) -> &[u8] {
    match fault {
        Fault::Stray => source,
        Fault::UnopenedComment => b"Unmatched *)",
        Fault::EndInComment => b"EOF in comment",
        Fault::NewlineInString => b"Unterminated string constant",
        Fault::EndInString => b"EOF in string constant",
        Fault::EndAfterBackslash => b"backslash at end of file",
        Fault::NullInString => b"String contains null character.",
        Fault::EscapedNullInString => b"String contains escaped null character.",
        Fault::StringTooLong => b"String constant too long",
    }
}

pub(super) fn quote(bytes: &[u8]) -> String {
    let mut quoted = String::from('"');
    for &byte in bytes {
        match byte {
            b'\\' => quoted += "\\\\",
            b'"' => quoted += "\\\"",
            b'\n' => quoted += "\\n",
            b'\t' => quoted += "\\t",
            8 => quoted += "\\b",
            12 => quoted += "\\f",
            b' '..=b'~' => quoted.push(byte.into()),
            _ => quoted += &format!("\\{byte:03o}"),
        }
    }
    quoted + "\""
}
