//! Descriptors (JVMS 4.3), taken apart without allocating.

use smol_str::format_smolstr;

use crate::{Kind, Name, Primitive};

/// Splits off the field descriptor at the start of `text`.
pub(crate) fn split_field(text: &str) -> Option<(&str, &str)> {
    let bytes = text.as_bytes();
    let element = bytes.iter().position(|&byte| byte != b'[')?;
    let length = match bytes[element] {
        b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z' => 1,
        b'L' => bytes[element..].iter().position(|&byte| byte == b';')? + 1,
        _ => return None,
    };
    Some(text.split_at(element + length))
}

/// A method descriptor, taken apart.
#[derive(Clone, Copy, Debug)]
pub struct Signature<'a> {
    parameters: &'a str,
    /// `None` for `V`.
    pub result: Option<&'a str>,
}

impl<'a> Signature<'a> {
    pub fn parse(descriptor: &'a str) -> Option<Signature<'a>> {
        let inside = descriptor.strip_prefix('(')?;
        let mut rest = inside;
        while !rest.starts_with(')') {
            rest = split_field(rest)?.1;
        }
        let result = match &rest[1..] {
            "V" => None,
            result => Some(split_field(result).filter(|(_, after)| after.is_empty())?.0),
        };
        Some(Signature { parameters: &inside[..inside.len() - rest.len()], result })
    }

    pub fn parameters(self) -> impl Iterator<Item = &'a str> {
        let mut rest = self.parameters;
        std::iter::from_fn(move || {
            let parameter;
            (parameter, rest) = split_field(rest)?;
            Some(parameter)
        })
    }

    /// The slots that the parameters take, without a receiver.
    pub fn slots(self) -> usize {
        self.parameters().map(|parameter| usize::from(Kind::of(parameter).slots())).sum()
    }
}

/// The count after `invokeinterface`: the slots of the receiver and the arguments.
pub(crate) fn interface_count(descriptor: &str) -> Option<usize> {
    Signature::parse(descriptor).map(|signature| signature.slots() + 1)
}

/// 0 for a type that is no array.
pub fn dimensions(descriptor: &str) -> usize {
    descriptor.bytes().take_while(|&byte| byte == b'[').count()
}

/// What instructions call a reference type: a class's bare name, or an array's descriptor.
pub fn class_of(descriptor: &str) -> Option<&str> {
    if descriptor.starts_with('[') {
        return Some(descriptor);
    }
    descriptor.strip_prefix('L')?.strip_suffix(';')
}

/// The descriptor of an array of `class`, which may be an array itself.
pub fn array_of(class: &str) -> Name {
    if class.starts_with('[') { format_smolstr!("[{class}") } else { format_smolstr!("[L{class};") }
}

/// A reference type as Java writes it, such as `int[]`.
pub fn readable(class: &str) -> String {
    let dimensions = dimensions(class);
    let element = &class[dimensions..];
    let name = match Primitive::of(element) {
        _ if dimensions == 0 => class,
        Some(primitive) => primitive.name,
        None => class_of(element).unwrap_or(element),
    };
    name.to_owned() + &"[]".repeat(dimensions)
}
