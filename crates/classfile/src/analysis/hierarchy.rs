//! What is known of classes: enough to join two types, and to tell when one cannot be another.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::descriptor::{array_of, class_of};
use crate::{Class, Name, OBJECT, Type};

/// Stands for the common superclass of classes that are not known. No class can have this name.
pub const UNKNOWN: &str = "...";

/// The classes of a program, over a few of the JDK's. Any other class is taken as assignable.
#[derive(Clone, Debug, Default)]
pub struct Hierarchy {
    /// An interface has no entry, since the JVM's verifier lets any object pass for one.
    superclasses: FxHashMap<Name, Name>,
    interfaces: FxHashSet<Name>,
}

impl Hierarchy {
    pub fn of<'a>(classes: impl IntoIterator<Item = &'a Class>) -> Hierarchy {
        let mut hierarchy = Hierarchy::default();
        for class in classes.into_iter().filter(|class| !class.is_interface()) {
            if let Some(superclass) = &class.superclass {
                hierarchy.declare(&class.name, superclass);
            }
        }
        hierarchy
    }

    /// Makes a class known. Interfaces need no declaring.
    pub fn declare(&mut self, class: &str, superclass: &str) {
        self.superclasses.insert(class.into(), superclass.into());
    }

    /// A value of a declared interface no longer passes for an object of any class.
    pub fn declare_interface(&mut self, interface: &str) {
        self.interfaces.insert(interface.into());
    }

    pub fn superclass(&self, class: &str) -> Option<&str> {
        self.superclasses.get(class).map(Name::as_str).or_else(|| jdk_superclass(class))
    }

    /// The class and its known ancestors. The bound ends a cycle in faulty input.
    fn ancestry<'a>(&'a self, class: &'a str) -> impl Iterator<Item = &'a str> {
        let bound = self.superclasses.len() + 8;
        std::iter::successors(Some(class), |class| self.superclass(class)).take(bound)
    }

    /// Whether a value of type `from` may be used as a `to`, as far as can be told.
    pub fn accepts(&self, to: &Type, from: &Type) -> bool {
        match (to, from) {
            (Type::Object(to), Type::Object(from)) => self.class_accepts(to, from),
            (Type::Top, _) | (Type::Object(_), Type::Null) => true,
            _ => to == from,
        }
    }

    fn class_accepts(&self, to: &str, from: &str) -> bool {
        if to == from || to == OBJECT {
            return true;
        }
        match (to.strip_prefix('['), from.strip_prefix('[')) {
            (Some(to), Some(from)) => (class_of(to).zip(class_of(from)))
                .is_some_and(|(to, from)| self.class_accepts(to, from)),
            (Some(_), None) => false,
            (None, Some(_)) => matches!(to, "java/lang/Cloneable" | "java/io/Serializable"),
            (None, None) if self.interfaces.contains(from) => self.superclass(to).is_none(),
            (None, None) => {
                self.superclass(to).is_none()
                    || self.ancestry(from).find(|&class| class == to || class == OBJECT)
                        != Some(OBJECT)
            }
        }
    }

    /// The most exact type that holds both, which is [`Type::Top`] if none does.
    pub fn join(&self, a: &Type, b: &Type) -> Type {
        match (a, b) {
            _ if a == b => a.clone(),
            (Type::Null, class @ Type::Object(_)) | (class @ Type::Object(_), Type::Null) => {
                class.clone()
            }
            (Type::Object(a), Type::Object(b)) => Type::Object(self.common_class(a, b)),
            _ => Type::Top,
        }
    }

    fn common_class(&self, a: &str, b: &str) -> Name {
        match (a.strip_prefix('['), b.strip_prefix('[')) {
            _ if a == b => a.into(),
            (Some(a), Some(b)) => match class_of(a).zip(class_of(b)) {
                Some((a, b)) => array_of(&self.common_class(a, b)),
                None => OBJECT.into(),
            },
            _ if self.interfaces.contains(a) || self.interfaces.contains(b) => OBJECT.into(),
            (None, None) if a != OBJECT && b != OBJECT => {
                let shared = |&class: &&str| self.ancestry(b).any(|other| other == class);
                self.ancestry(a).find(shared).unwrap_or(UNKNOWN).into()
            }
            _ => OBJECT.into(),
        }
    }
}

/// The classes that compilers' output meets most.
fn jdk_superclass(class: &str) -> Option<&'static str> {
    Some(match class.strip_prefix("java/")? {
        "lang/String"
        | "lang/Number"
        | "lang/Boolean"
        | "lang/Character"
        | "lang/Class"
        | "lang/Throwable"
        | "lang/Thread"
        | "lang/AbstractStringBuilder"
        | "io/InputStream"
        | "io/OutputStream"
        | "io/Reader"
        | "io/Writer"
        | "util/Scanner" => OBJECT,
        "lang/Byte" | "lang/Short" | "lang/Integer" | "lang/Long" | "lang/Float"
        | "lang/Double" | "math/BigInteger" | "math/BigDecimal" => "java/lang/Number",
        "lang/StringBuilder" | "lang/StringBuffer" => "java/lang/AbstractStringBuilder",
        "io/FilterOutputStream" | "io/FileOutputStream" => "java/io/OutputStream",
        "io/PrintStream" | "io/BufferedOutputStream" => "java/io/FilterOutputStream",
        "io/FilterInputStream" | "io/FileInputStream" => "java/io/InputStream",
        "io/BufferedInputStream" => "java/io/FilterInputStream",
        "io/BufferedReader" | "io/InputStreamReader" => "java/io/Reader",
        "lang/Exception" | "lang/Error" => "java/lang/Throwable",
        "lang/RuntimeException" | "lang/InterruptedException" | "io/IOException" => {
            "java/lang/Exception"
        }
        "lang/ArithmeticException"
        | "lang/ArrayStoreException"
        | "lang/ClassCastException"
        | "lang/IllegalArgumentException"
        | "lang/IllegalStateException"
        | "lang/IndexOutOfBoundsException"
        | "lang/NegativeArraySizeException"
        | "lang/NullPointerException" => "java/lang/RuntimeException",
        "lang/NumberFormatException" => "java/lang/IllegalArgumentException",
        "lang/ArrayIndexOutOfBoundsException" | "lang/StringIndexOutOfBoundsException" => {
            "java/lang/IndexOutOfBoundsException"
        }
        "lang/VirtualMachineError" => "java/lang/Error",
        "lang/StackOverflowError" | "lang/OutOfMemoryError" => "java/lang/VirtualMachineError",
        _ => return None,
    })
}
