//! Users' text as C text, which no trigraph, splice or closing mark can break out of.

/// A string literal of exactly these bytes.
pub(crate) fn string(bytes: &[u8]) -> String {
    let mut literal = String::from('"');
    for &byte in bytes {
        match byte {
            b'\n' => literal.push_str("\\n"),
            b'\t' => literal.push_str("\\t"),
            b'"' | b'\\' => literal.extend(['\\', byte.into()]),
            b'?' if literal.ends_with('?') => literal.push_str("\\?"),
            b' '..=b'~' => literal.push(byte.into()),
            // Unlike a hexadecimal escape, this one cannot run on into a digit.
            _ => literal.push_str(&format!("\\{byte:03o}")),
        }
    }
    literal + "\""
}

/// Text for the inside of a comment on one line.
pub(crate) fn comment(text: &str) -> String {
    let mut safe = String::new();
    for letter in text.chars() {
        let is_shown = letter.is_ascii_graphic() || letter.is_alphanumeric();
        if matches!(
            (safe.chars().next_back(), letter),
            (Some('*'), '/') | (Some('/'), '*') | (Some('?'), '?')
        ) {
            safe.push(' ');
        }
        safe.push(if is_shown { letter } else { ' ' });
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        assert_eq!(string(b"a???/\"\\\n\x001\xff"), r#""a?\?\?/\"\\\n\0001\377""#);
        assert_eq!(comment("/*/ é\u{202e}??/\r"), "/ * / é ? ?/ ");
    }
}
