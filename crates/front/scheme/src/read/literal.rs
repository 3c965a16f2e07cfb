//! The values of numbers, characters and strings.

use super::Datum;

/// None if the atom is no number.
pub(super) fn number(mut text: &str) -> Option<Datum<'static>> {
    if !matches!(text.as_bytes()[0], b'0'..=b'9' | b'+' | b'-' | b'.' | b'#') {
        return None;
    }
    let (mut radix, mut exact) = (None, None);
    while let Some(prefix) = text.strip_prefix('#') {
        let (digits, rest) = prefix.split_at(prefix.find(|c: char| !c.is_ascii_digit())?);
        let is_repeated = match (digits, rest.as_bytes()[0].to_ascii_lowercase()) {
            ("", b'b') => radix.replace(2).is_some(),
            ("", b'o') => radix.replace(8).is_some(),
            ("", b'd') => radix.replace(10).is_some(),
            ("", b'x') => radix.replace(16).is_some(),
            ("", letter @ (b'e' | b'i')) => exact.replace(letter == b'e').is_some(),
            (_, b'r') => {
                radix.replace(digits.parse().ok().filter(|r| (2..=36).contains(r))?).is_some()
            }
            _ => return None,
        };
        text = (!is_repeated).then_some(&rest[1..])?;
    }
    let radix = radix.unwrap_or(10);
    if let Some((numerator, denominator)) = fraction(text, radix) {
        let quotient = || {
            let [a, b] = [numerator, denominator].map(|n| i128::from_str_radix(n, radix).ok());
            let (a, b) = a.zip(b)?;
            if exact == Some(false) {
                return Some(Datum::Flonum(a as f64 / b as f64));
            }
            (a.checked_rem(b)? == 0).then(|| (a / b).try_into().ok().map(Datum::Integer))?
        };
        return Some(quotient().unwrap_or(Datum::Unrepresentable));
    }
    let value = flonum(text).filter(|value| radix == 10 || !value.is_finite())?;
    // Beyond 2^53 the nearest flonum need not be the integer that was written.
    let is_integer = value.fract() == 0.0 && value.abs() < (1u64 << 53) as f64;
    Some(match exact {
        Some(true) if is_integer => Datum::Integer(value as i64),
        Some(true) => Datum::Unrepresentable,
        _ => Datum::Flonum(value),
    })
}

/// An integer counts as a fraction over 1.
fn fraction(text: &str, radix: u32) -> Option<(&str, &str)> {
    let is_digits = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_digit(radix));
    let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
    let unsigned = numerator.strip_prefix(['+', '-']).unwrap_or(numerator);
    (is_digits(unsigned) && is_digits(denominator)).then_some((numerator, denominator))
}

fn flonum(text: &str) -> Option<f64> {
    match text {
        "+inf.0" => Some(f64::INFINITY),
        "-inf.0" => Some(f64::NEG_INFINITY),
        "+nan.0" | "-nan.0" => Some(f64::NAN),
        _ => text.contains(|c: char| c.is_ascii_digit()).then(|| text.parse().ok())?,
    }
}

/// The character whose name follows `#\`.
pub(super) fn character(name: &str) -> Option<char> {
    name.parse().ok().or_else(|| match name {
        "alarm" => Some('\x07'),
        "backspace" => Some('\x08'),
        "delete" => Some('\x7f'),
        "escape" => Some('\x1b'),
        "newline" | "linefeed" => Some('\n'),
        "null" | "nul" => Some('\0'),
        "return" => Some('\r'),
        "space" => Some(' '),
        "tab" => Some('\t'),
        _ => hexadecimal(name.strip_prefix('x')?),
    })
}

fn hexadecimal(digits: &str) -> Option<char> {
    char::from_u32(u32::from_str_radix(digits, 16).ok()?)
}

/// What stands between the delimiters of a string or a barred symbol, or else the character that
/// follows a misused backslash.
pub(super) fn unescape(text: &str) -> Result<String, char> {
    let text = text.replace("\r\n", "\n");
    let (mut rest, mut plain) = (text.as_str(), String::new());
    while let Some((before, escape)) = rest.split_once('\\') {
        plain += before;
        if let Some(next_line) = escape.trim_start_matches([' ', '\t']).strip_prefix('\n') {
            rest = next_line.trim_start_matches([' ', '\t']);
            continue;
        }
        let letter = escape.chars().next().unwrap_or('\\');
        rest = escape.strip_prefix(letter).unwrap_or_default();
        plain.push(match letter {
            'a' => '\x07',
            'b' => '\x08',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            '"' | '\\' | '|' => letter,
            'x' => {
                let digits;
                (digits, rest) = rest.split_once(';').ok_or(letter)?;
                hexadecimal(digits).ok_or(letter)?
            }
            _ => return Err(letter),
        });
    }
    Ok(plain + rest)
}
