//! What a constant pool holds, by value.

use std::borrow::Cow;
use std::sync::Arc;

/// A class name such as `java/lang/String`, a member's name, or a descriptor. Cheap to clone.
pub type Name = smol_str::SmolStr;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Int(i32),
    /// The bits, so that zeros and NaNs compare as they are written.
    Float(u32),
    Long(i64),
    Double(u64),
    String(JavaString),
    Class(Name),
    MethodType(Name),
    MethodHandle(Arc<Handle>),
    Dynamic(Arc<Dynamic>),
    // The rest appear only in attributes.
    Utf8(JavaString),
    NameAndType(Arc<(Name, Name)>),
    Module(Name),
    Package(Name),
}

impl Constant {
    pub(crate) fn float(value: f32) -> Constant {
        Constant::Float(value.to_bits())
    }

    pub(crate) fn double(value: f64) -> Constant {
        Constant::Double(value.to_bits())
    }

    /// The descriptor of what `ldc` pushes for it, if it can be loaded.
    pub fn descriptor(&self) -> Option<&str> {
        Some(match self {
            Constant::Int(_) => "I",
            Constant::Float(_) => "F",
            Constant::Long(_) => "J",
            Constant::Double(_) => "D",
            Constant::String(_) => "Ljava/lang/String;",
            Constant::Class(_) => "Ljava/lang/Class;",
            Constant::MethodType(_) => "Ljava/lang/invoke/MethodType;",
            Constant::MethodHandle(_) => "Ljava/lang/invoke/MethodHandle;",
            Constant::Dynamic(dynamic) => &dynamic.descriptor,
            _ => return None,
        })
    }

    /// Whether it is loaded by `ldc2_w`.
    pub(crate) fn is_wide(&self) -> bool {
        matches!(self.descriptor(), Some("J" | "D"))
    }
}

/// A reference to a field or a method.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub class: Name,
    pub name: Name,
    pub descriptor: Name,
    /// Whether it is a method of an interface, which the pool records with another tag.
    pub on_interface: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    /// From 1 to 9, as in JVMS table 5.4.3.5-A.
    pub kind: u8,
    pub member: Member,
}

impl Handle {
    /// The word for each kind, from 1 on.
    pub const KINDS: [&str; 9] = [
        "getfield",
        "getstatic",
        "putfield",
        "putstatic",
        "invokevirtual",
        "invokestatic",
        "invokespecial",
        "newinvokespecial",
        "invokeinterface",
    ];

    pub(crate) fn is_field(&self) -> bool {
        self.kind <= 4
    }
}

/// A call site or a constant that a bootstrap method supplies.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dynamic {
    pub name: Name,
    pub descriptor: Name,
    pub bootstrap: Handle,
    pub arguments: Vec<Constant>,
}

/// Any sequence of UTF-16 units, lone surrogates included, held as modified UTF-8 (JVMS 4.4.7).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct JavaString(Arc<[u8]>);

impl JavaString {
    /// The most bytes that one constant can hold.
    pub const MAX_BYTES: usize = 65535;

    pub fn from_units(units: impl IntoIterator<Item = u16>) -> JavaString {
        JavaString(encode(units).into())
    }

    /// `None` unless the bytes are modified UTF-8.
    pub(crate) fn from_encoded(bytes: &[u8]) -> Option<JavaString> {
        let mut rest = bytes;
        while !rest.is_empty() {
            next_unit(&mut rest)?;
        }
        Some(JavaString(bytes.into()))
    }

    pub fn encoded(&self) -> &[u8] {
        &self.0
    }

    pub fn units(&self) -> impl Iterator<Item = u16> {
        let mut rest = self.encoded();
        std::iter::from_fn(move || next_unit(&mut rest))
    }

    /// As a name, in which a lone surrogate becomes U+FFFD.
    pub fn to_name(&self) -> Name {
        match str::from_utf8(&self.0) {
            Ok(text) => text.into(),
            Err(_) => String::from_utf16_lossy(&self.units().collect::<Vec<_>>()).into(),
        }
    }
}

impl From<&str> for JavaString {
    fn from(text: &str) -> JavaString {
        JavaString(modified_utf8(text).into())
    }
}

/// It differs from UTF-8 only for NUL and beyond U+FFFF.
pub(crate) fn modified_utf8(text: &str) -> Cow<'_, [u8]> {
    if text.bytes().all(|byte| byte != 0 && byte < 0xf0) {
        return Cow::Borrowed(text.as_bytes());
    }
    Cow::Owned(encode(text.encode_utf16()))
}

fn encode(units: impl IntoIterator<Item = u16>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for unit in units {
        let tail = |shift: u16| 0x80 | (unit >> shift & 0x3f) as u8;
        match unit {
            1..0x80 => bytes.push(unit as u8),
            0 | 0x80..0x800 => bytes.extend([0xc0 | (unit >> 6) as u8, tail(0)]),
            _ => bytes.extend([0xe0 | (unit >> 12) as u8, tail(6), tail(0)]),
        }
    }
    bytes
}

fn next_unit(bytes: &mut &[u8]) -> Option<u16> {
    let bits = |byte: u8, mask: u8, shift: u16| u16::from(byte & mask) << shift;
    let (unit, length) = match **bytes {
        [only @ 1..0x80, ..] => (only.into(), 1),
        [high @ 0xc0..0xe0, low @ 0x80..0xc0, ..] => (bits(high, 0x1f, 6) | bits(low, 0x3f, 0), 2),
        [high @ 0xe0..0xf0, middle @ 0x80..0xc0, low @ 0x80..0xc0, ..] => {
            (bits(high, 0x0f, 12) | bits(middle, 0x3f, 6) | bits(low, 0x3f, 0), 3)
        }
        _ => return None,
    };
    *bytes = &bytes[length..];
    Some(unit)
}

/// The tags of pool entries (JVMS table 4.4-B).
pub(crate) mod tag {
    pub(crate) const UTF8: u8 = 1;
    pub(crate) const INTEGER: u8 = 3;
    pub(crate) const FLOAT: u8 = 4;
    pub(crate) const LONG: u8 = 5;
    pub(crate) const DOUBLE: u8 = 6;
    pub(crate) const CLASS: u8 = 7;
    pub(crate) const STRING: u8 = 8;
    pub(crate) const FIELD: u8 = 9;
    pub(crate) const METHOD: u8 = 10;
    pub(crate) const INTERFACE_METHOD: u8 = 11;
    pub(crate) const NAME_AND_TYPE: u8 = 12;
    pub(crate) const METHOD_HANDLE: u8 = 15;
    pub(crate) const METHOD_TYPE: u8 = 16;
    pub(crate) const DYNAMIC: u8 = 17;
    pub(crate) const CALL_SITE: u8 = 18;
    pub(crate) const MODULE: u8 = 19;
    pub(crate) const PACKAGE: u8 = 20;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nul_and_astral_characters_are_modified() {
        let text = JavaString::from("a\0é😀");
        assert_eq!(text.encoded(), b"a\xc0\x80\xc3\xa9\xed\xa0\xbd\xed\xb8\x80");
        assert_eq!(text.to_name(), "a\0é😀");
        assert_eq!(JavaString::from_units([0xd800]).units().collect::<Vec<_>>(), [0xd800]);
        assert_eq!(JavaString::from_encoded("😀".as_bytes()), None);
    }
}
