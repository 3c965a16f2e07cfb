//! Lexical and syntax errors.

use lectern_source::{
    Diagnostic, Diagnostics, MAX_NESTING, SourceFile, Span, Stray, Token, TokenKind,
};

use crate::lexer::{Fault, Kind, LONGEST_STRING};
use crate::parser::{SyntaxError, Wanted};

/// Reports the error tokens, and takes out those that stand for blanks or continue a mistake.
pub(crate) fn lexical_errors(
    file: &SourceFile,
    tokens: &mut Vec<Token<Kind>>,
    found: &mut Diagnostics,
) {
    if !tokens.iter().any(|token| matches!(token.kind, Kind::Error(_))) {
        return;
    }
    if let Some(error) = Stray::binary_file(file) {
        tokens.drain(..tokens.len() - 1);
        return found.push(error);
    }
    let base = file.span(0..0).start;
    let (mut explained_until, mut stray_end, mut open_string_line) = (0, None, None);
    tokens.retain(|&Token { kind, span }| {
        let is_explained = span.start < explained_until && kind != Kind::End;
        let (false, Kind::Error(fault)) = (is_explained, kind) else { return !is_explained };
        if fault == Fault::Stray {
            let stray = Stray::at(file, (span.start - base) as usize);
            explained_until = span.start + stray.length as u32;
            // A run of strays, such as a word in another alphabet, is one mistake.
            if stray_end.replace(explained_until) != Some(span.start) {
                found.push(advise_on_stray(stray.error, file.slice(span)[0]));
            }
            return !stray.is_blank;
        }
        // The quote that was meant to close a string of two lines opens another.
        let line = file.locate(span).line;
        let is_second_half = fault == Fault::NewlineInString
            && open_string_line.replace(line).is_some_and(|first| first + 1 == line);
        if !is_second_half {
            found.push(lexical_error(fault, span));
        }
        true
    });
}

fn advise_on_stray(error: Diagnostic, byte: u8) -> Diagnostic {
    let help = match byte {
        b'>' => "COOL has only `<` and `<=`; exchange the operands",
        b'!' => "write `not a = b` for \"not equal\"",
        b'&' | b'|' => "COOL has no logical operator but `not`; use `if`",
        b'%' => "write `a - a / b * b` for the remainder",
        b'\'' => "strings take double quotes",
        b'_' => "a name starts with a letter",
        _ => return error,
    };
    error.help(help)
}

fn lexical_error(fault: Fault, span: Span) -> Diagnostic {
    let opener = |length| Span { end: span.start + length, ..span };
    let last_byte = Span { start: span.end - 1, ..span };
    match fault {
        Fault::Stray => unreachable!("a stray is explained by the character that it starts"),
        Fault::UnopenedComment => Diagnostic::error(span, "this `*)` closes no comment"),
        Fault::EndInComment => Diagnostic::error(opener(2), "this comment has no closing `*)`")
            .help("comments nest, so each `(*` inside it needs a `*)` too"),
        Fault::NewlineInString => Diagnostic::error(last_byte, "the line ends inside a string")
            .related(opener(1), "the string starts here")
            .help("close it with `\"`, and write `\\n` for a line break"),
        Fault::EndInString | Fault::EndAfterBackslash => {
            Diagnostic::error(last_byte, "the file ends inside a string")
                .related(opener(1), "the string starts here")
        }
        Fault::NullInString | Fault::EscapedNullInString => {
            Diagnostic::error(last_byte, "a string cannot hold a null byte")
        }
        Fault::StringTooLong => {
            let message = format!("this string is longer than the limit of {LONGEST_STRING} bytes");
            Diagnostic::error(last_byte, message).help("split it, and join the parts with `concat`")
        }
    }
}

pub(crate) fn syntax_errors(
    file: &SourceFile,
    tokens: &[Token<Kind>],
    errors: &[SyntaxError],
    found: &mut Diagnostics,
) {
    // After a string or a comment that did not close, the tokens are not what the writer meant.
    let derails = |token: &Token<Kind>| {
        use Fault::{EndAfterBackslash, EndInComment, EndInString, NewlineInString};
        matches!(
            token.kind,
            Kind::Error(NewlineInString | EndInString | EndAfterBackslash | EndInComment)
        )
    };
    if errors.is_empty() {
        return;
    }
    let trusted = tokens.iter().position(derails).unwrap_or(tokens.len());
    for &SyntaxError { token, wanted } in errors {
        if token < trusted && !matches!(tokens[token].kind, Kind::Error(_)) {
            found.push(syntax_error(file, &tokens[..=token], wanted));
        }
    }
}

/// The error at the last of these tokens.
fn syntax_error(file: &SourceFile, tokens: &[Token<Kind>], wanted: Wanted) -> Diagnostic {
    let (&Token { kind, span }, before) = tokens.split_last().expect("an error has its token");
    let what = match wanted {
        Wanted::Token(kind) => kind.describe(),
        Wanted::TypeName => "a type name",
        Wanted::ObjectName => "a name",
        Wanted::Feature => "an attribute or a method",
        Wanted::Expression => "an expression",
        Wanted::EndOfComparison => {
            let error = Diagnostic::error(span, "comparisons do not chain");
            return error.help("put the first one in parentheses");
        }
        Wanted::LessNesting => {
            let message = format!("nesting is deeper than the limit of {MAX_NESTING} levels");
            return Diagnostic::error(span, message);
        }
    };
    let seen = match kind {
        Kind::TypeName(_) | Kind::ObjectName(_) | Kind::Int(_) => {
            format!("`{}`", file.spell(span))
        }
        _ => kind.describe().to_owned(),
    };
    let mut error = Diagnostic::error(span, format!("expected {what}, found {seen}"));
    let previous = before.last().copied();
    if let (Wanted::Token(_), Some(previous)) = (wanted, previous)
        && file.locate(previous.span).line < file.locate(span).line
    {
        error = error.related(previous.span.after(), format!("{what} may be missing here"));
    }
    error.help.extend(advice(wanted, previous.map(|token| token.kind), kind).map(String::from));
    error
}

fn advice(wanted: Wanted, previous: Option<Kind>, found: Kind) -> Option<&'static str> {
    Some(match (wanted, previous, found) {
        (Wanted::TypeName, _, Kind::ObjectName(_)) => "a type name starts with a capital letter",
        (Wanted::ObjectName | Wanted::Feature | Wanted::Expression, _, Kind::TypeName(_)) => {
            "only type names start with a capital letter"
        }
        (Wanted::Token(Kind::Else), _, Kind::Fi) => "every `if` needs an `else`, such as `else 0`",
        (
            Wanted::Token(Kind::RightBrace | Kind::Pool | Kind::Else | Kind::Fi),
            _,
            Kind::Semicolon,
        ) => "only one expression fits here; a sequence is a block, `{ a; b; }`",
        (Wanted::Token(Kind::Semicolon), _, Kind::RightBrace | Kind::Esac | Kind::End) => {
            "a `;` ends every item, the last one too"
        }
        (
            Wanted::Token(Kind::Semicolon | Kind::In),
            Some(Kind::TypeName(_)),
            Kind::Equal | Kind::LessEqual,
        ) => "an initial value follows `<-`",
        (Wanted::Token(Kind::LeftParen), ..) => {
            "attributes are private to their object, so a dot is always followed by a call"
        }
        (Wanted::Expression, Some(Kind::Equal), Kind::Equal) => "equality is a single `=`",
        (Wanted::Expression, _, Kind::Minus) => "negation is `~`",
        _ => return None,
    })
}
