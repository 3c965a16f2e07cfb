//! The vocabulary of Jasmin text, and how names, strings and numbers are spelled in it.

use std::fmt::{self, Display, Formatter, Write};

use crate::{Form, JavaString, Opcode, access};

/// A later word with the same bit as an earlier one is its meaning on a method.
pub(crate) const ACCESS_WORDS: [(&str, u16); 18] = [
    ("public", access::PUBLIC),
    ("private", access::PRIVATE),
    ("protected", access::PROTECTED),
    ("static", access::STATIC),
    ("final", access::FINAL),
    ("synchronized", access::SYNCHRONIZED),
    ("volatile", access::VOLATILE),
    ("bridge", access::BRIDGE),
    ("transient", access::TRANSIENT),
    ("varargs", access::VARARGS),
    ("native", access::NATIVE),
    ("interface", access::INTERFACE),
    ("abstract", access::ABSTRACT),
    ("fpstrict", access::STRICT),
    ("synthetic", access::SYNTHETIC),
    ("annotation", access::ANNOTATION),
    ("enum", access::ENUM),
    ("module", access::MODULE),
];

/// The opcode of a mnemonic, old or new, and whether it asks for the `wide` prefix.
pub(crate) fn mnemonic(word: &str) -> Option<(Opcode, bool)> {
    let opcode = match word {
        _ if let Some(opcode) = Opcode::from_mnemonic(word) => opcode,
        "invokenonvirtual" => Opcode::Invokespecial,
        "int2byte" => Opcode::I2b,
        "int2char" => Opcode::I2c,
        "int2short" => Opcode::I2s,
        _ => {
            let opcode = Opcode::from_mnemonic(word.strip_suffix("_w")?)?;
            return matches!(opcode.form(), Form::Local | Form::Increment)
                .then_some((opcode, true));
        }
    };
    Some((opcode, false))
}

/// Whether Jasmin 2.4 refuses this word as the bare name of a class, a field or a label. Such a
/// name is printed in quotes, which Jasmin's Sable fork cannot read.
pub fn is_reserved(word: &str) -> bool {
    const KEYWORDS: &str = "breakpoint class default field from inner invisible invisibleparam is \
        locals method offset outer signature stack to use using visible visibleparam wide";
    word.starts_with(|first: char| first.is_ascii_lowercase())
        && !word.contains(['/', '('])
        && (mnemonic(word).is_some()
            || word != "module" && ACCESS_WORDS.iter().any(|&(access, _)| access == word)
            || KEYWORDS.split(' ').any(|keyword| keyword == word))
}

/// The words for access flags, each followed by a blank.
pub(crate) struct Access {
    pub(crate) flags: u16,
    pub(crate) of_method: bool,
}

impl Display for Access {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        (0..16).map(|bit| self.flags & 1 << bit).try_for_each(|flag| {
            let mut words = ACCESS_WORDS.iter().filter(|&&(_, bit)| bit == flag);
            let word = if self.of_method { words.next_back() } else { words.next() };
            word.map_or(Ok(()), |(word, _)| write!(f, "{word} "))
        })
    }
}

/// One name made of these pieces, in single quotes if it needs them.
pub(crate) struct Word<'a, const N: usize>(pub(crate) [&'a str; N]);

pub(crate) fn word(name: &str) -> Word<'_, 1> {
    Word([name])
}

impl<const N: usize> Display for Word<'_, N> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let is_plain = |byte: u8| byte.is_ascii_graphic() && !b":=\"'\\".contains(&byte);
        let starts_well =
            self.0[0].bytes().next().is_some_and(|first| !b"0123456789+-.;$".contains(&first));
        let is_bare = starts_well && !(N == 1 && is_reserved(self.0[0]));
        if is_bare && self.0.iter().all(|piece| piece.bytes().all(is_plain)) {
            return self.0.iter().try_for_each(|piece| f.write_str(piece));
        }
        quote(f, b'\'', self.0.iter().flat_map(|piece| piece.encode_utf16()))
    }
}

/// In double quotes, and all in ASCII so that no encoding can change it.
impl Display for JavaString {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        quote(f, b'"', self.units())
    }
}

fn quote(f: &mut Formatter, mark: u8, units: impl Iterator<Item = u16>) -> fmt::Result {
    f.write_char(mark.into())?;
    for unit in units {
        match u8::try_from(unit) {
            Ok(b'\n') => f.write_str("\\n"),
            Ok(b'\r') => f.write_str("\\r"),
            Ok(b'\t') => f.write_str("\\t"),
            Ok(byte) if byte == mark || byte == b'\\' => write!(f, "\\{}", char::from(byte)),
            Ok(byte @ b' '..=b'~') => f.write_char(byte.into()),
            _ => write!(f, "\\u{unit:04x}"),
        }?;
    }
    f.write_char(mark.into())
}

/// Jasmin reads a `double` and then rounds it, which one short spelling does not survive.
pub(crate) fn float_text(bits: u32) -> String {
    let value = f32::from_bits(bits);
    let short = format!("{value:?}");
    if value.is_nan() {
        not_a_number(bits.into(), f32::NAN.to_bits().into())
    } else if short.parse::<f64>().is_ok_and(|read| read as f32 == value) {
        decimal(short)
    } else {
        decimal(format!("{:?}", f64::from(value)))
    }
}

/// Without its `d`, Jasmin would round it to a `float`.
pub(crate) fn double_text(bits: u64) -> String {
    match f64::from_bits(bits) {
        value if value.is_nan() => not_a_number(bits, f64::NAN.to_bits()) + "d",
        value => decimal(format!("{value:?}")) + "d",
    }
}

fn not_a_number(bits: u64, usual: u64) -> String {
    if bits == usual { "+NaN".into() } else { format!("+NaN({bits:#x})") }
}

/// Jasmin wants a point in every floating number, and reads one too large as infinity.
fn decimal(text: String) -> String {
    text.replace("inf", "1.0E999").replace('e', if text.contains('.') { "E" } else { ".0E" })
}
