//! The classes of the program and of the library, loaded on demand, and the JVM's rules for finding
//! their members (JVMS 5.4).

use std::rc::Rc;
use std::sync::LazyLock;

use cranelift_entity::{PrimaryMap, entity_impl};
use indexmap::IndexMap;
use lectern_classfile::descriptor::class_of;
use lectern_classfile::{
    Class, Code, Field, Hierarchy, Item, LazyClass, Method, Name, OBJECT, Version, access, jar,
};
use lectern_source::{Diagnostic, Sources, Span};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Source, Unit};

/// What javac makes of the sources beside it. `tests/library.rs` keeps it current.
static LIBRARY: LazyLock<jar::Jar> = LazyLock::new(|| {
    jar::read(include_bytes!("../library/classes.jar")).expect("the library is a jar")
});

pub(crate) const THROWABLE: &str = "java/lang/Throwable";
pub(crate) const CLONEABLE: &str = "java/lang/Cloneable";
pub(crate) const ARRAY_INTERFACES: [&str; 2] = [CLONEABLE, "java/io/Serializable"];

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ClassId(u32);
entity_impl!(ClassId);

impl ClassId {
    pub(crate) const OBJECT: ClassId = ClassId(0);
}

/// A class, and an index into its methods.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct MethodId(pub ClassId, pub usize);

/// A class, and an index into its fields.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FieldId(pub ClassId, pub usize);

/// A class, an interface or an array type. Its supertypes have lower ids.
pub(crate) struct Loaded {
    pub class: Rc<LazyClass<'static>>,
    /// None in the library.
    pub source: Option<Source>,
    pub superclass: Option<ClassId>,
    /// All that it implements, each after those that it extends.
    pub interfaces: Vec<ClassId>,
    /// Of an array of references.
    pub element: Option<ClassId>,
    methods: FxHashMap<Name, Vec<usize>>,
}

impl Loaded {
    pub(crate) fn is_array(&self) -> bool {
        self.class.name.starts_with('[')
    }

    pub(crate) fn package(&self) -> &str {
        self.class.name.rsplit_once('/').map_or("", |(package, _)| package)
    }
}

pub(crate) struct Program<'a> {
    pub classes: PrimaryMap<ClassId, Loaded>,
    pub hierarchy: Hierarchy,
    pub sources: &'a Sources,
    /// By cause, each at the first place where it was met.
    pub refusals: IndexMap<String, Diagnostic, FxBuildHasher>,
    /// An error is the name of the class that is missing: this one, or one that it needs.
    by_name: FxHashMap<Name, Result<ClassId, Name>>,
    units: FxHashMap<Name, Unit>,
}

impl<'a> Program<'a> {
    pub(crate) fn new(units: Vec<Unit>, sources: &'a Sources) -> Program<'a> {
        let mut program = Program {
            classes: PrimaryMap::new(),
            hierarchy: Hierarchy::default(),
            sources,
            refusals: IndexMap::default(),
            by_name: FxHashMap::default(),
            // Of two classes with one name, the first is kept.
            units: units.into_iter().rev().map(|unit| (unit.class.name.clone(), unit)).collect(),
        };
        program.library_class(OBJECT);
        program
    }

    pub(crate) fn library_class(&mut self, name: &str) -> ClassId {
        self.load(name).unwrap_or_else(|missing| panic!("the library lacks `{missing}`"))
    }

    /// By its name, or an array by its descriptor.
    pub(crate) fn load(&mut self, name: &str) -> Result<ClassId, Name> {
        if let Some(known) = self.by_name.get(name) {
            return known.clone();
        }
        // A class that is its own ancestor meets this entry.
        self.by_name.insert(name.into(), Err(name.into()));
        let loaded = lectern_source::with_stack(|| {
            let (class, source) = self.find(name).ok_or(name)?;
            self.define(class, source)
        });
        self.by_name.insert(name.into(), loaded.clone());
        loaded
    }

    fn find(&mut self, name: &str) -> Option<(LazyClass<'static>, Option<Source>)> {
        if name.starts_with('[') {
            let mut array = Class::new(Version::JASMIN, access::PUBLIC, name, OBJECT);
            array.interfaces = ARRAY_INTERFACES.map(Name::from).into();
            return Some((array.into(), None));
        }
        match LIBRARY.classes.iter().find(|(path, _)| path.strip_suffix(".class") == Some(name)) {
            Some((_, bytes)) => Some((LazyClass::of(bytes), None)),
            None => self.units.remove(name).map(|unit| (unit.class.into(), Some(unit.source))),
        }
    }

    pub(crate) fn define(
        &mut self,
        class: LazyClass<'static>,
        source: Option<Source>,
    ) -> Result<ClassId, Name> {
        let element = class.name.strip_prefix('[').and_then(class_of);
        let element = element.map(|name| self.load(name)).transpose()?;
        let superclass = class.superclass.as_ref().map(|name| self.load(name)).transpose()?;
        let mut interfaces = superclass.map_or(vec![], |id| self.classes[id].interfaces.clone());
        for name in &class.interfaces {
            let interface = self.load(name)?;
            if !self.is_interface(interface) {
                return Err(name.clone());
            }
            for &each in self.classes[interface].interfaces.iter().chain([&interface]) {
                interfaces.extend((!interfaces.contains(&each)).then_some(each));
            }
        }
        if let Some(parent) = superclass.map(|id| &self.classes[id].class) {
            if parent.access & (access::FINAL | access::INTERFACE) != 0 {
                return Err(parent.name.clone());
            }
            match class.is_interface() {
                true => self.hierarchy.declare_interface(&class.name),
                false => self.hierarchy.declare(&class.name, &parent.name),
            }
        }
        let mut methods: FxHashMap<Name, Vec<usize>> = FxHashMap::default();
        for (index, method) in class.methods.iter().enumerate() {
            methods.entry(method.name.clone()).or_default().push(index);
        }
        let class = Rc::new(class);
        Ok(self.classes.push(Loaded { class, source, superclass, interfaces, element, methods }))
    }

    pub(crate) fn name(&self, class: ClassId) -> &Name {
        &self.classes[class].class.name
    }

    /// Its `code` tells only whether there is any.
    pub(crate) fn method(&self, MethodId(class, index): MethodId) -> &Method {
        &self.classes[class].class.methods[index]
    }

    pub(crate) fn code(&self, MethodId(class, index): MethodId) -> Option<&Code> {
        self.classes[class].class.whole_method(index).code.as_ref()
    }

    pub(crate) fn field(&self, FieldId(class, index): FieldId) -> &Field {
        &self.classes[class].class.fields[index]
    }

    pub(crate) fn is_library(&self, class: ClassId) -> bool {
        self.classes[class].source.is_none()
    }

    /// The classes at the heart of the library check their ranges themselves, once for each call.
    pub(crate) fn checks_indices(&self, class: ClassId) -> bool {
        !self.is_library(class) || !matches!(self.classes[class].package(), "java/lang" | "lectern")
    }

    pub(crate) fn is_interface(&self, class: ClassId) -> bool {
        self.classes[class].class.is_interface()
    }

    /// The class itself, then its superclasses.
    pub(crate) fn ancestry(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self.classes[class].superclass)
    }

    pub(crate) fn is_subtype(&self, class: ClassId, other: ClassId) -> bool {
        match (self.classes[class].element, self.classes[other].element) {
            (Some(element), Some(other)) => self.is_subtype(element, other),
            _ => {
                self.ancestry(class).any(|ancestor| ancestor == other)
                    || self.classes[class].interfaces.contains(&other)
            }
        }
    }

    pub(crate) fn is_throwable(&self, class: ClassId) -> bool {
        self.ancestry(class).any(|ancestor| self.name(ancestor) == THROWABLE)
    }

    /// The methods of this name that the class itself declares.
    pub(crate) fn named(&self, class: ClassId, name: &str) -> impl Iterator<Item = MethodId> {
        let indices = self.classes[class].methods.get(name).into_iter().flatten();
        indices.map(move |&index| MethodId(class, index))
    }

    pub(crate) fn declared(&self, class: ClassId, name: &str, types: &str) -> Option<MethodId> {
        self.named(class, name).find(|&method| self.method(method).descriptor == types)
    }

    pub(crate) fn resolve_field(&self, class: ClassId, name: &str, ty: &str) -> Option<FieldId> {
        let declared = |class: ClassId| {
            let mut fields = self.classes[class].class.fields.iter();
            Some(FieldId(class, fields.position(|f| f.name == name && f.descriptor == ty)?))
        };
        self.ancestry(class).find_map(|class| {
            let loaded = &self.classes[class];
            let inherited = loaded.superclass.map_or(0, |id| self.classes[id].interfaces.len());
            let added = loaded.interfaces[inherited..].iter().rev().copied();
            [class].into_iter().chain(added).find_map(declared)
        })
    }

    pub(crate) fn resolve_method(&self, class: ClassId, name: &str, ty: &str) -> Option<MethodId> {
        if name == "<init>" {
            return self.declared(class, name, ty);
        }
        self.ancestry(class)
            .find_map(|class| self.declared(class, name, ty))
            .or_else(|| self.in_interfaces(class, name, ty).first().copied())
    }

    /// The most specific of the interfaces' methods, with those that have code first.
    fn in_interfaces(&self, class: ClassId, name: &str, types: &str) -> Vec<MethodId> {
        let interfaces = self.classes[class].interfaces.iter();
        let all: Vec<MethodId> = interfaces
            .filter_map(|&interface| self.declared(interface, name, types))
            .filter(|&method| self.can_override(method))
            .collect();
        let is_hidden = |method: &MethodId| {
            all.iter().any(|other| other != method && self.is_subtype(other.0, method.0))
        };
        let mut specific: Vec<MethodId> = all.iter().copied().filter(|m| !is_hidden(m)).collect();
        specific.sort_by_key(|&method| self.method(method).code.is_none());
        specific
    }

    fn can_override(&self, method: MethodId) -> bool {
        self.method(method).access & (access::STATIC | access::PRIVATE) == 0
    }

    /// The package in which alone a method can be overridden, if there is one.
    pub(crate) fn confinement(&self, method: MethodId) -> Option<&str> {
        let is_open = self.method(method).access & (access::PUBLIC | access::PROTECTED) != 0;
        (!is_open).then(|| self.classes[method.0].package())
    }

    /// What a call of a resolved method runs on an instance of `class`. None if that has no code,
    /// or if two interfaces offer some.
    pub(crate) fn select(&self, class: ClassId, resolved: MethodId) -> Option<MethodId> {
        let Method { name, descriptor, .. } = self.method(resolved);
        let package = self.confinement(resolved);
        let overrides = |method: &MethodId| {
            self.can_override(*method)
                && package.is_none_or(|package| package == self.classes[method.0].package())
        };
        let has_code = |method: &MethodId| self.method(*method).code.is_some();
        let mut declared =
            self.ancestry(class).filter_map(|id| self.declared(id, name, descriptor));
        let selected = declared.find(overrides).or_else(|| {
            let defaults = self.in_interfaces(class, name, descriptor);
            defaults.first().copied().filter(|_| !defaults.get(1).is_some_and(has_code))
        });
        selected.filter(has_code)
    }

    /// Whether code in `user` may use a member of `owner` that has these flags.
    pub(crate) fn may_access(&self, user: ClassId, owner: ClassId, flags: u16) -> bool {
        let outermost = |class| self.name(class).split('$').next();
        let is_neighbour = self.classes[user].package() == self.classes[owner].package();
        match flags & (access::PUBLIC | access::PROTECTED | access::PRIVATE) {
            _ if self.is_library(user) => true,
            _ if self.is_library(owner) && self.classes[owner].package() == "lectern" => false,
            access::PRIVATE => outermost(user) == outermost(owner),
            access::PROTECTED => is_neighbour || self.is_subtype(user, owner),
            0 => is_neighbour,
            _ => true,
        }
    }

    /// A line of a method as a stack trace shows it.
    pub(crate) fn site(&self, method: MethodId, line: Option<u16>) -> String {
        let class = &self.classes[method.0].class;
        let (owner, name) = (class.name.replace('/', "."), &self.method(method).name);
        match (&class.source_file, line) {
            (Some(file), Some(line)) => format!("{owner}.{name}({file}:{line})"),
            (Some(file), None) => format!("{owner}.{name}({file})"),
            (None, _) => format!("{owner}.{name}(Unknown Source)"),
        }
    }

    /// Refuses the program for an item of a method's code, or for the method as a whole.
    pub(crate) fn refuse(&mut self, method: MethodId, at: Option<usize>, cause: String) {
        let definition = self.method(method);
        let items = self.code(method).zip(at).map_or(&[][..], |(c, at)| &c.items[..=at]);
        let error = match self.classes[method.0].source {
            Some(Source::Jasmin(_)) => match items.last() {
                Some(Item::Instruction(instruction)) => Diagnostic::error(instruction.span, &cause),
                _ => Diagnostic::error(definition.span, &cause),
            },
            Some(Source::Compiled(file)) => {
                let line = lines(items).next_back();
                let message = format!("{cause}, at {}", self.site(method, line));
                Diagnostic::error(self.span_of_line(file, line), message)
            }
            None => Diagnostic::error(Span::default(), &cause),
        };
        self.refuse_with(cause, error);
    }

    pub(crate) fn refuse_with(&mut self, cause: String, error: Diagnostic) {
        self.refusals.entry(cause).or_insert(error.help("`lectern run -t jvm` runs it on `java`"));
    }

    fn span_of_line(&self, file: usize, line: Option<u16>) -> Span {
        let file = &self.sources.files()[file];
        let number = u32::from(line.unwrap_or(1));
        let before = file.text.split_inclusive(|&byte| byte == b'\n');
        let start: usize = before.take(number.saturating_sub(1) as usize).map(<[u8]>::len).sum();
        let text = file.line(number);
        file.span(start + text.len() - text.trim_ascii_start().len()..start + text.len())
    }
}

/// The entries of the line table among some items.
pub(crate) fn lines(items: &[Item]) -> impl DoubleEndedIterator<Item = u16> {
    items.iter().filter_map(|item| if let Item::Line(line) = item { Some(*line) } else { None })
}
