//! What the checker learns: the class tree, the features, and the type and meaning of every
//! expression.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use lectern_source::{Ident, Name, Span, handles};

use crate::ast::{ExprId, Tree, VariableId};

handles! {
    pub ClassId;
    pub MethodId;
    pub AttributeId;
}

impl ClassId {
    pub const OBJECT: ClassId = ClassId(0);
    pub const IO: ClassId = ClassId(1);
    pub const INT: ClassId = ClassId(2);
    pub const BOOL: ClassId = ClassId(3);
    pub const STRING: ClassId = ClassId(4);

    /// Whether it is Int, Bool or String, which have no heirs and are never void.
    pub fn is_value(self) -> bool {
        matches!(self, ClassId::INT | ClassId::BOOL | ClassId::STRING)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ty {
    Class(ClassId),
    #[default]
    SelfType,
    /// A name that no class has, in a program with errors.
    Undefined(Name),
}

impl Ty {
    pub const OBJECT: Ty = Ty::Class(ClassId::OBJECT);
    pub const INT: Ty = Ty::Class(ClassId::INT);
    pub const BOOL: Ty = Ty::Class(ClassId::BOOL);
    pub const STRING: Ty = Ty::Class(ClassId::STRING);
}

pub struct Class {
    pub name: Name,
    pub parent: Option<ClassId>,
    /// Its index in [`Tree::classes`]; none for a basic class.
    pub source: Option<usize>,
    /// Its own, without those that it inherits.
    pub attributes: Vec<AttributeId>,
    pub methods: Vec<MethodId>,
    /// The positions in [`Program::preorder`] of the class and its heirs.
    pub(crate) subtree: std::ops::Range<usize>,
    /// An error leaves open what its ancestors or its features are.
    pub(crate) is_doubtful: bool,
}

pub struct Attribute {
    pub name: Ident,
    pub class: ClassId,
    pub ty: Ty,
    pub init: Option<ExprId>,
}

pub struct Method {
    pub name: Ident,
    pub class: ClassId,
    pub formals: Vec<(Name, Ty)>,
    pub result: Ty,
    /// The oldest method that it overrides, or else itself.
    pub original: MethodId,
    pub body: Body,
}

pub enum Body {
    Basic(Basic),
    Source { formals: Vec<VariableId>, expr: ExprId },
}

/// The methods of the basic classes, in the order of their ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basic {
    Abort,
    TypeName,
    Copy,
    OutString,
    OutInt,
    InString,
    InInt,
    Length,
    Concat,
    Substr,
}

/// What the name in a variable, an assignment or a dispatch stands for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Meaning {
    #[default]
    SelfObject,
    Variable(VariableId),
    Attribute(AttributeId),
    Method(MethodId),
}

#[derive(Default)]
pub struct Program {
    pub tree: Tree,
    /// The basic classes, then the others in source order.
    pub classes: PrimaryMap<ClassId, Class>,
    /// Parents before children, and siblings in source order.
    pub preorder: Vec<ClassId>,
    pub attributes: PrimaryMap<AttributeId, Attribute>,
    pub methods: PrimaryMap<MethodId, Method>,
    pub types: SecondaryMap<ExprId, Ty>,
    pub meanings: SecondaryMap<ExprId, Meaning>,
    pub variable_types: SecondaryMap<VariableId, Ty>,
    pub main: Option<MethodId>,
}

impl Program {
    pub fn class_name(&self, class: ClassId) -> &str {
        self.tree.text(self.classes[class].name)
    }

    pub fn type_name(&self, ty: Ty) -> &str {
        match ty {
            Ty::Class(class) => self.class_name(class),
            Ty::SelfType => "SELF_TYPE",
            Ty::Undefined(name) => self.tree.text(name),
        }
    }

    /// A method's heading, as the source writes it.
    pub(crate) fn signature(&self, id: MethodId) -> String {
        let method = &self.methods[id];
        let formal =
            |&(name, ty): &(Name, Ty)| format!("{} : {}", self.tree.text(name), self.type_name(ty));
        let formals: Vec<String> = method.formals.iter().map(formal).collect();
        let (name, result) = (self.tree.text(method.name.name), self.type_name(method.result));
        format!("{name}({}) : {result}", formals.join(", "))
    }

    /// Where a class is defined; nowhere for a basic class.
    pub fn class_span(&self, class: ClassId) -> Option<Span> {
        self.classes[class].source.map(|index| self.tree.classes[index].span)
    }

    /// The class itself, then its ancestors.
    pub(crate) fn ancestry(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self.classes[class].parent)
    }

    /// Whether `class` is `ancestor` or descends from it.
    pub(crate) fn inherits(&self, class: ClassId, ancestor: ClassId) -> bool {
        self.classes[ancestor].subtree.contains(&self.classes[class].subtree.start)
    }

    /// Moves a walk in preorder on to `class`. `path` leads from Object to the walk's class, and
    /// `leave` is called for each class that drops off it.
    pub(crate) fn step_to(&self, path: &mut Vec<ClassId>, class: ClassId, mut leave: impl FnMut()) {
        while path.pop_if(|last| Some(*last) != self.classes[class].parent).is_some() {
            leave();
        }
        path.push(class);
    }
}
