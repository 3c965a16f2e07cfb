//! Classes, fields and methods.

use lectern_source::Span;

use crate::{Code, Constant, Name};

pub const OBJECT: &str = "java/lang/Object";

#[derive(Clone, Debug)]
pub struct Class {
    pub version: Version,
    pub access: u16,
    pub name: Name,
    /// `None` only for `java/lang/Object` and for modules.
    pub superclass: Option<Name>,
    pub interfaces: Vec<Name>,
    pub source_file: Option<Name>,
    pub fields: Vec<Field>,
    pub methods: Vec<Method>,
    pub attributes: Vec<Attribute>,
    /// Where it came from, for messages: a place in a source, or the offset in a class file.
    pub span: Span,
}

impl Class {
    pub fn new(version: Version, access: u16, name: &str, superclass: &str) -> Class {
        let is_plain = access & (access::INTERFACE | access::MODULE) == 0;
        Class {
            version,
            access: if is_plain { access | access::SUPER } else { access },
            name: name.into(),
            superclass: Some(superclass.into()),
            interfaces: vec![],
            source_file: None,
            fields: vec![],
            methods: vec![],
            attributes: vec![],
            span: Span::default(),
        }
    }

    /// The path of its class file, unless the name could lead out of the folder that holds it.
    pub fn file_name(&self) -> Option<String> {
        let is_plain = |part: &str| !part.is_empty() && !part.contains(['.', '\\', ':', '\0']);
        self.name.split('/').all(is_plain).then(|| format!("{}.class", self.name))
    }

    pub fn is_interface(&self) -> bool {
        self.access & access::INTERFACE != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u16,
    pub minor: u16,
}

impl Version {
    /// What Jasmin writes by default. It needs no frames, and so no `.bytecode` line in text.
    pub const JASMIN: Version = Version { major: 45, minor: 3 };
    pub const JAVA_8: Version = Version { major: 52, minor: 0 };

    /// Whether the JVM reads stack map frames.
    pub(crate) fn has_frames(self) -> bool {
        self.major >= 50
    }

    /// Whether the JVM insists on them, and so refuses subroutines.
    pub(crate) fn needs_frames(self) -> bool {
        self.major >= 51
    }
}

#[derive(Clone, Debug)]
pub struct Field {
    pub access: u16,
    pub name: Name,
    pub descriptor: Name,
    pub value: Option<Constant>,
    pub attributes: Vec<Attribute>,
    pub span: Span,
}

impl Field {
    pub fn new(access: u16, name: &str, descriptor: &str) -> Field {
        let (name, descriptor) = (name.into(), descriptor.into());
        Field { access, name, descriptor, value: None, attributes: vec![], span: Span::default() }
    }
}

#[derive(Clone, Debug)]
pub struct Method {
    pub access: u16,
    pub name: Name,
    pub descriptor: Name,
    /// `None` if it is abstract or native.
    pub code: Option<Code>,
    pub throws: Vec<Name>,
    pub attributes: Vec<Attribute>,
    pub span: Span,
}

impl Method {
    pub fn new(access: u16, name: &str, descriptor: &str, code: Option<Code>) -> Method {
        let (name, descriptor, span) = (name.into(), descriptor.into(), Span::default());
        Method { access, name, descriptor, code, throws: vec![], attributes: vec![], span }
    }

    /// The JVM takes an old class's `<clinit>` as static whatever its flags say.
    pub fn is_static(&self) -> bool {
        self.access & access::STATIC != 0 || self.name == "<clinit>"
    }
}

/// An attribute that has no bearing on running the code, such as a signature or annotations. It
/// is held as its bytes with the pool indices picked out, so that it can move to another pool.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attribute {
    pub name: Name,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    U1(u8),
    /// A count, flags, or the 0 that stands for an absent constant.
    U2(u16),
    U4(u32),
    Bytes(Vec<u8>),
    Constant(Constant),
}

impl Part {
    pub(crate) fn utf8(text: &str) -> Part {
        Part::Constant(Constant::Utf8(text.into()))
    }
}

/// Access flags. Some bits mean different things on classes, fields and methods.
pub mod access {
    pub const PUBLIC: u16 = 0x1;
    pub const PRIVATE: u16 = 0x2;
    pub const PROTECTED: u16 = 0x4;
    pub const STATIC: u16 = 0x8;
    pub const FINAL: u16 = 0x10;
    pub const SUPER: u16 = 0x20;
    pub const SYNCHRONIZED: u16 = 0x20;
    pub const VOLATILE: u16 = 0x40;
    pub const BRIDGE: u16 = 0x40;
    pub const TRANSIENT: u16 = 0x80;
    pub const VARARGS: u16 = 0x80;
    pub const NATIVE: u16 = 0x100;
    pub const INTERFACE: u16 = 0x200;
    pub const ABSTRACT: u16 = 0x400;
    pub const STRICT: u16 = 0x800;
    pub const SYNTHETIC: u16 = 0x1000;
    pub const ANNOTATION: u16 = 0x2000;
    pub const ENUM: u16 = 0x4000;
    pub const MODULE: u16 = 0x8000;
}
