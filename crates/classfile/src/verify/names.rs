//! Which names and descriptors the JVM accepts (JVMS 4.2 and 4.3).

use crate::descriptor::{Signature, class_of, dimensions, split_field};
use crate::{Primitive, Version};

/// What is wrong, as a sentence.
pub(super) type Checked = Result<(), String>;

impl Version {
    /// Whether a class of this version may give a field, a local or a package this name. Before
    /// version 49 it must be a Java identifier.
    pub fn allows_name(self, name: &str) -> bool {
        if self.major >= 49 {
            return !name.is_empty() && !name.contains(['.', ';', '[', '/']);
        }
        let is_part =
            |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..);
        name.bytes().next().is_some_and(|first| !first.is_ascii_digit())
            && name.bytes().all(is_part)
    }

    fn allows_class(self, name: &str) -> bool {
        let mut parts = name.split('/');
        // Old versions check only the first character of the whole for a digit.
        parts.next().is_some_and(|first| self.allows_name(first))
            && parts.all(|part| {
                self.allows_name(part)
                    || part.starts_with(char::is_numeric) && self.allows_name(&format!("_{part}"))
            })
    }

    fn allows_type(self, descriptor: &str) -> bool {
        let element = descriptor.trim_start_matches('[');
        dimensions(descriptor) <= 255
            && class_of(element).is_none_or(|class| self.allows_class(class))
    }
}

fn illegal(what: &str, name: &str, version: Version, is_later_legal: bool) -> String {
    let reason = if is_later_legal {
        format!(" in version {}; from 49 on it is", version.major)
    } else {
        String::new()
    };
    format!("`{}` is not a legal name for {what}{reason}", name.escape_debug())
}

pub(super) fn field_name(name: &str, version: Version) -> Checked {
    if version.allows_name(name) {
        return Ok(());
    }
    Err(illegal("a field or a variable", name, version, Version::JAVA_8.allows_name(name)))
}

pub(super) fn method_name(name: &str, version: Version) -> Checked {
    let is_legal = |version: Version| version.allows_name(name) && !name.contains(['<', '>']);
    if is_legal(version) || matches!(name, "<init>" | "<clinit>") {
        return Ok(());
    }
    Err(illegal("a method", name, version, is_legal(Version::JAVA_8)))
}

/// A class name, or an array's descriptor.
pub(super) fn class_name(name: &str, version: Version) -> Checked {
    match class_of(name) {
        _ if name.starts_with('[') => field_descriptor(name, version),
        _ if version.allows_class(name) => Ok(()),
        Some(bare) => {
            Err(format!("a class is named here without `L` and `;`: `{}`", bare.escape_debug()))
        }
        None if name.contains('.') => {
            Err(format!("`{}` must have `/` in place of `.`", name.escape_debug()))
        }
        None => Err(illegal("a class", name, version, Version::JAVA_8.allows_class(name))),
    }
}

pub(super) fn field_descriptor(descriptor: &str, version: Version) -> Checked {
    match split_field(descriptor) {
        Some((ty, "")) if version.allows_type(ty) => Ok(()),
        _ => Err(malformed(descriptor, version)),
    }
}

/// `receiver` is the slots that one takes.
pub(super) fn method_descriptor(descriptor: &str, receiver: usize, version: Version) -> Checked {
    let is_legal = |signature: &Signature| {
        signature.parameters().chain(signature.result).all(|ty| version.allows_type(ty))
    };
    match Signature::parse(descriptor)
        .filter(is_legal)
        .map(|signature| signature.slots() + receiver)
    {
        Some(..256) => Ok(()),
        Some(slots) => {
            Err(format!("the parameters take {slots} slots, but the JVM's limit is 255"))
        }
        None => Err(malformed(descriptor, version)),
    }
}

/// Finds the first thing that is wrong in a descriptor of either kind.
fn malformed(descriptor: &str, version: Version) -> String {
    let is_method = descriptor.starts_with('(');
    let mut rest = descriptor.strip_prefix('(').unwrap_or(descriptor);
    let fault = loop {
        rest = rest.trim_start_matches('[');
        let word = &rest[..rest.find([';', ')', ',']).unwrap_or(rest.len())];
        let after = &rest[word.len()..];
        let length = match rest.chars().next() {
            _ if let Some(named) =
                Primitive::ALL.iter().find(|each| rest.starts_with(each.name)) =>
            {
                break format!("`{}` is written `{}`", named.name, named.descriptor);
            }
            Some('L') if !after.starts_with(';') => {
                break format!("`{word}` lacks its closing `;`");
            }
            Some('L') if let Err(fault) = class_name(&word[1..], version) => break fault,
            Some('L') => word.len() + 1,
            _ if word.starts_with("java/") => break format!("a class is written `L{word};`"),
            _ if word == "String" => break "a string is written `Ljava/lang/String;`".into(),
            Some('V') if rest != "V" || !is_method => {
                break "`V` can only be a method's result".into();
            }
            Some('B' | 'C' | 'D' | 'F' | 'I' | 'J' | 'S' | 'Z' | 'V' | ')') => 1,
            Some(mark @ (',' | ';')) => {
                break format!("this `{mark}` is one too many; types follow each other directly");
            }
            Some(other) => break format!("`{other}` is not a type"),
            None if descriptor.ends_with(')') => {
                break "the result's type is missing; `V` means none".into();
            }
            None if is_method => break "its form must be `(PARAMETERS)RESULT`".into(),
            None => break "it must be exactly one type".into(),
        };
        rest = &rest[length..];
    };
    format!("the descriptor `{descriptor}` is malformed: {fault}")
        .replace(char::is_control, "\u{fffd}")
}
