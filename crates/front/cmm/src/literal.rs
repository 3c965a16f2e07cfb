//! The values of literals.

use crate::ast::ExprKind;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum BadLiteral {
    #[error("`{0}` is not a number")]
    Malformed(String),
    #[error("`{0}` starts with 0, so it is octal and cannot hold the digit 8 or 9")]
    NotOctal(String),
    #[error("this number is too large even for `long`")]
    TooLarge,
    #[error("unknown escape `\\{0}`")]
    UnknownEscape(String),
    #[error("this escape stands for more than a byte can hold")]
    LargeEscape,
    #[error("a character literal holds exactly one byte; a string goes between `\"`")]
    NotOneByte,
}

/// Whether an integer is written with a leading zero.
pub(crate) fn is_octal(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]) && !text.contains(['.', 'e', 'E'])
}

pub(crate) fn number(text: &str) -> Result<ExprKind, BadLiteral> {
    // Most numbers are plain and small.
    if let Ok(value) = text.parse()
        && !is_octal(text)
    {
        return Ok(ExprKind::Int(value));
    }
    let malformed = || BadLiteral::Malformed(text.into());
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        _ if text.contains(['.', 'e', 'E']) => return floating(text).ok_or_else(malformed),
        _ => (if is_octal(text) { 8 } else { 10 }, text),
    };
    let bare = ["LL", "ll", "L", "l"].iter().find_map(|suffix| digits.strip_suffix(suffix));
    let (is_long, digits) = (bare.is_some(), bare.unwrap_or(digits));
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        let is_decimal = radix == 8 && digits.bytes().all(|digit| digit.is_ascii_digit());
        return Err(if is_decimal { BadLiteral::NotOctal(text.into()) } else { malformed() });
    }
    // Only a bit pattern may fill the sign bit.
    let value = u64::from_str_radix(digits, radix).ok();
    let value = value.filter(|&value| radix != 10 || i64::try_from(value).is_ok());
    let value = value.ok_or(BadLiteral::TooLarge)?;
    Ok(match i32::try_from(value) {
        Ok(value) if !is_long => ExprKind::Int(value),
        _ => ExprKind::Long(value as i64),
    })
}

fn floating(text: &str) -> Option<ExprKind> {
    let bare = text.strip_suffix(['f', 'F']);
    let (has_suffix, digits) = (bare.is_some(), bare.unwrap_or(text));
    Some(ExprKind::Float { single: digits.parse().ok()?, double: digits.parse().ok()?, has_suffix })
}

pub(crate) fn character(quoted: &[u8]) -> Result<ExprKind, BadLiteral> {
    match unquote(quoted)?[..] {
        [byte] => Ok(ExprKind::Char(byte as i8)),
        _ => Err(BadLiteral::NotOneByte),
    }
}

/// The bytes that a string or character literal stands for.
pub(crate) fn unquote(quoted: &[u8]) -> Result<Vec<u8>, BadLiteral> {
    let mut rest = &quoted[1..quoted.len() - 1];
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some(&byte) = rest.split_off_first() {
        bytes.push(if byte == b'\\' { escape(&mut rest)? } else { byte });
    }
    Ok(bytes)
}

/// Takes what follows a backslash.
fn escape(rest: &mut &[u8]) -> Result<u8, BadLiteral> {
    let (radix, most_digits) = match **rest {
        [b'0'..=b'7', ..] => (8, 3),
        [b'x', digit, ..] if digit.is_ascii_hexdigit() => {
            rest.split_off_first();
            (16, 2)
        }
        _ => {
            return match *rest.split_off_first().expect("a literal does not end in a backslash") {
                b'n' => Ok(b'\n'),
                b't' => Ok(b'\t'),
                b'r' => Ok(b'\r'),
                b'a' => Ok(0x07),
                b'b' => Ok(0x08),
                b'v' => Ok(0x0b),
                b'f' => Ok(0x0c),
                byte @ (b'"' | b'\'' | b'\\' | b'?') => Ok(byte),
                byte => Err(BadLiteral::UnknownEscape(byte.escape_ascii().to_string())),
            };
        }
    };
    let digits = rest.iter().take(most_digits).map_while(|&byte| char::from(byte).to_digit(radix));
    let (count, value) =
        digits.fold((0, 0), |(count, value), digit| (count + 1, value * radix + digit));
    *rest = &rest[count..];
    u8::try_from(value).map_err(|_| BadLiteral::LargeEscape)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_take_the_narrowest_type() {
        assert!(matches!(number("010"), Ok(ExprKind::Int(8))));
        assert!(matches!(number("0b101L"), Ok(ExprKind::Long(5))));
        assert!(matches!(number("0xFFFFFFFE"), Ok(ExprKind::Long(0xFFFF_FFFE))));
        assert_eq!(number("9223372036854775808").unwrap_err(), BadLiteral::TooLarge);
    }

    #[test]
    fn escapes_stop_after_their_digits() {
        assert_eq!(unquote(br#""\1011\x41B\0\"""#).unwrap(), b"A1AB\0\"");
        assert_eq!(unquote(br#""\400""#).unwrap_err(), BadLiteral::LargeEscape);
    }
}
