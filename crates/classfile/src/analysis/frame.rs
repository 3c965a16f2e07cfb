//! The types of the verifier, and the state of a method at one instruction.

use std::fmt;

use super::hierarchy::UNKNOWN;
use crate::descriptor::{Signature, class_of, readable};
use crate::{Kind, Method, Name, OBJECT};

/// `Site` names an instruction: by its index in `Code::items` here, by a label in a stack map.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type<Site = usize> {
    /// Unusable: never stored, different on different paths, or the second half of a wide value.
    Top,
    Int,
    Float,
    Long,
    Double,
    Null,
    /// `this` in a constructor, before it calls another.
    UninitializedThis,
    /// A class name, or an array's descriptor.
    Object(Name),
    /// What this `new` made, before its constructor runs.
    Uninitialized(Site),
    /// What `jsr` pushed on its way to this subroutine.
    ReturnAddress(Site),
}

impl<Site> Type<Site> {
    /// The type that holds a value of a field descriptor.
    pub fn of(descriptor: &str) -> Type<Site> {
        match Kind::of(descriptor) {
            Kind::Int => Type::Int,
            Kind::Long => Type::Long,
            Kind::Float => Type::Float,
            Kind::Double => Type::Double,
            Kind::Reference => Type::Object(class_of(descriptor).unwrap_or(OBJECT).into()),
        }
    }

    pub fn kind(&self) -> Option<Kind> {
        match self {
            Type::Top | Type::ReturnAddress(_) => None,
            Type::Int => Some(Kind::Int),
            Type::Float => Some(Kind::Float),
            Type::Long => Some(Kind::Long),
            Type::Double => Some(Kind::Double),
            _ => Some(Kind::Reference),
        }
    }

    pub fn slots(&self) -> usize {
        if matches!(self, Type::Long | Type::Double) { 2 } else { 1 }
    }

    /// The same type, with its instruction named another way.
    pub(crate) fn map_site<New>(&self, rename: impl FnOnce(&Site) -> New) -> Type<New> {
        match self {
            Type::Top => Type::Top,
            Type::Int => Type::Int,
            Type::Float => Type::Float,
            Type::Long => Type::Long,
            Type::Double => Type::Double,
            Type::Null => Type::Null,
            Type::UninitializedThis => Type::UninitializedThis,
            Type::Object(class) => Type::Object(class.clone()),
            Type::Uninitialized(site) => Type::Uninitialized(rename(site)),
            Type::ReturnAddress(site) => Type::ReturnAddress(rename(site)),
        }
    }

    /// The receiver and the parameters of a method of `class`: its locals on entry.
    pub(crate) fn parameters(class: &Name, method: &Method) -> Vec<Type<Site>> {
        let receiver = (!method.is_static()).then(|| match method.name.as_str() {
            "<init>" if class != OBJECT => Type::UninitializedThis,
            _ => Type::Object(class.clone()),
        });
        let declared = Signature::parse(&method.descriptor).into_iter();
        receiver.into_iter().chain(declared.flat_map(Signature::parameters).map(Type::of)).collect()
    }

    /// For a sentence: "an int", "a `java/lang/String`".
    pub(crate) fn described(&self) -> String {
        match self {
            Type::Top => "no usable value".into(),
            Type::Null => "null".into(),
            Type::UninitializedThis => "`this` before its superclass's constructor has run".into(),
            Type::Uninitialized(_) => "an object whose constructor has not run".into(),
            Type::Int => "an int".into(),
            Type::Object(class) if class == UNKNOWN => "an object".into(),
            Type::Object(class) if class.starts_with('[') => format!("an array `{self}`"),
            Type::Object(_) => format!("an object of class `{self}`"),
            _ => format!("a {self}"),
        }
    }
}

impl<Site> fmt::Display for Type<Site> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Type::Top => "-",
            Type::Int => "int",
            Type::Float => "float",
            Type::Long => "long",
            Type::Double => "double",
            Type::Null => "null",
            Type::UninitializedThis => "uninitialized this",
            Type::Object(class) => return f.write_str(&readable(class).replace(UNKNOWN, OBJECT)),
            Type::Uninitialized(_) => "uninitialized object",
            Type::ReturnAddress(_) => "return address",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    pub ty: Type,
    /// The index in `Code::items` of an instruction that pushed it, on one path if there are more.
    pub pushed_by: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// By slot: [`Type::Top`] follows a `long` or a `double`, and fills all slots past the end.
    pub locals: Vec<Type>,
    /// By value, deepest first.
    pub stack: Vec<Value>,
}

impl Frame {
    /// A frame with an empty stack, from one type for each value.
    pub(crate) fn with_locals(values: impl IntoIterator<Item = Type>) -> Frame {
        let mut locals = Vec::new();
        for ty in values {
            let second_half = (ty.slots() == 2).then_some(Type::Top);
            locals.push(ty);
            locals.extend(second_half);
        }
        Frame { locals, stack: vec![] }
    }

    /// One type for each value in the locals, up to the last usable one.
    pub(crate) fn local_values(&self) -> impl Iterator<Item = &Type> {
        let end = self.locals.iter().rposition(|ty| *ty != Type::Top).map_or(0, |last| last + 1);
        let is_value = |&slot: &usize| slot == 0 || self.locals[slot - 1].slots() == 1;
        (0..end).filter(is_value).map(|slot| &self.locals[slot])
    }

    pub fn local(&self, slot: usize) -> &Type {
        self.locals.get(slot).unwrap_or(&Type::Top)
    }

    pub(crate) fn set_local(&mut self, slot: usize, ty: Type) {
        let end = slot + ty.slots();
        if self.locals.len() < end {
            self.locals.resize(end, Type::Top);
        }
        if slot > 0 && self.locals[slot - 1].slots() == 2 {
            self.locals[slot - 1] = Type::Top;
        }
        self.locals[end - 1] = Type::Top;
        self.locals[slot] = ty;
    }

    /// The height of the stack in slots.
    pub fn depth(&self) -> usize {
        self.stack.iter().map(|value| value.ty.slots()).sum()
    }

    /// The stack as messages show it, such as `[int, float]`.
    pub fn stack_text(&self) -> String {
        const MOST_SHOWN: usize = 8;
        let hidden = self.stack.len().saturating_sub(MOST_SHOWN);
        let more = (hidden > 0).then(|| format!("{hidden} more"));
        let shown = self.stack[hidden..].iter().map(|value| value.ty.to_string());
        format!("[{}]", more.into_iter().chain(shown).collect::<Vec<_>>().join(", "))
    }
}
