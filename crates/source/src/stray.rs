//! Characters that belong to no token. Most were pasted from a handout, and look like ones that do.

use crate::{Diagnostic, SourceFile};

/// What a lexer found where no token starts.
pub struct Stray {
    pub error: Diagnostic,
    /// How many bytes to skip: a whole quotation if it opens with a curly quote.
    pub length: usize,
    /// Whether it looks like a blank, so that parsing can go on as if it were one.
    pub is_blank: bool,
}

impl Stray {
    /// Names the character at this offset of the file.
    pub fn at(file: &SourceFile, offset: usize) -> Stray {
        let rest = &file.text[offset..];
        let first = rest[..rest.len().min(4)].utf8_chunks().next();
        let Some(character) = first.and_then(|chunk| chunk.valid().chars().next()) else {
            let message = format!("stray byte 0x{:02X} outside a string or comment", rest[0]);
            let error = Diagnostic::error(file.span(offset..offset + 1), message);
            return Stray { error, length: 1, is_blank: false };
        };
        let span = file.span(offset..offset + character.len_utf8());
        let code = format!("U+{:04X}", character as u32);
        let Some((name, plain)) = look_alike(character) else {
            let message = match character.is_control() {
                true => format!("stray control character {code}"),
                false => format!("stray character `{character}`"),
            };
            let error = Diagnostic::error(span, message);
            return Stray { error, length: character.len_utf8(), is_blank: false };
        };
        let help = match plain {
            ' ' => "replace it with a plain space".to_owned(),
            _ => format!("write a plain `{plain}` instead"),
        };
        let error = Diagnostic::error(span, format!("stray {name} ({code})")).help(help);
        let length = quotation_length(rest, plain).unwrap_or(character.len_utf8());
        Stray { error, length, is_blank: plain == ' ' }
    }

    /// The one error to give in place of all others, if a file with strays is no text at all.
    pub fn binary_file(file: &SourceFile) -> Option<Diagnostic> {
        file.is_binary().then(|| Diagnostic::error(file.span(0..0), "the file is binary, not text"))
    }
}

/// The name of a character that is easily taken for a plain one, and that plain one.
fn look_alike(character: char) -> Option<(&'static str, char)> {
    Some(match character {
        '“' | '”' | '„' => ("curly double quote", '"'),
        '‘' | '’' => ("curly single quote", '\''),
        '\u{a0}' | '\u{202f}' => ("no-break space", ' '),
        '\u{2000}'..='\u{200a}' | '\u{3000}' => ("typographic space", ' '),
        '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' => ("zero-width space", ' '),
        '‐'..='―' | '−' => ("typographic dash", '-'),
        '×' | '∗' => ("multiplication sign", '*'),
        '！'..='～' => ("full-width character", char::from_u32(character as u32 - 0xfee0)?),
        _ => return None,
    })
}

/// The length of a quotation that starts this text and closes on the same line.
fn quotation_length(text: &[u8], quote: char) -> Option<usize> {
    const LONGEST: usize = 1024;
    if !matches!(quote, '"' | '\'') {
        return None;
    }
    let line = text[..text.len().min(LONGEST)].utf8_chunks().next()?.valid().lines().next()?;
    let closes = |c: char| c == quote || look_alike(c).is_some_and(|(_, plain)| plain == quote);
    line.char_indices().skip(1).find(|&(_, c)| closes(c)).map(|(at, c)| at + c.len_utf8())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curly_quotation_is_one_mistake() {
        let sources = crate::Sources::single("t", "“a”;\u{a0}");
        let file = &sources.files()[0];
        let quote = Stray::at(file, 0);
        assert_eq!((&*quote.error.message, quote.length), ("stray curly double quote (U+201C)", 7));
        assert!(Stray::at(file, 8).is_blank);
    }
}
