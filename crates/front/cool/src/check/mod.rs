//! The static semantics, in three steps: the class tree, the features, the expressions.
//!
//! The checker never stops early. After an error it guesses, and marks whatever else goes wrong
//! because of the guess as a consequence.

mod classes;
mod error;
mod expressions;
mod features;

use lectern_source::{Ident, Name, Scopes, Span};
use rustc_hash::FxHashMap;

pub use error::{Demand, Departure, Error, ErrorKind, Site};

use crate::ast::Tree;
use crate::program::{ClassId, Meaning, MethodId, Program, Ty};

/// Checks a whole program. The errors come in the order of the steps.
pub fn check(mut tree: Tree) -> (Program, Vec<Error>) {
    let mut checker = Checker {
        this: tree.symbols.name("self"),
        self_type: tree.symbols.name("SELF_TYPE"),
        program: Program::default(),
        class_named: FxHashMap::default(),
        method_named: FxHashMap::default(),
        contested: FxHashMap::default(),
        scopes: Scopes::default(),
        class: ClassId::OBJECT,
        errors: vec![],
    };
    checker.declare_basic_classes(&mut tree.symbols);
    checker.build_class_tree(&tree);
    checker.declare_features(&tree);
    checker.find_main(&tree);
    checker.check_features(&tree);
    (Program { tree, ..checker.program }, checker.errors)
}

struct Checker {
    /// All but its tree, which is passed along beside it.
    program: Program,
    this: Name,
    self_type: Name,
    class_named: FxHashMap<Name, ClassId>,
    /// Each class's own methods, and the inherited ones that have been looked up in it.
    method_named: FxHashMap<(ClassId, Name), MethodId>,
    /// For a name, the classes in which it has clashing definitions.
    contested: FxHashMap<Name, Vec<ClassId>>,
    scopes: Scopes<Meaning>,
    /// The class being checked.
    class: ClassId,
    errors: Vec<Error>,
}

impl Checker {
    fn report(&mut self, kind: ErrorKind, anchor: Span, focus: Span) {
        self.report_marked(false, kind, anchor, focus);
    }

    /// A consequence is kept too: lectern hides it, but a course's compiler prints it.
    fn report_marked(&mut self, is_consequence: bool, kind: ErrorKind, anchor: Span, focus: Span) {
        self.errors.push(Error { kind, class: self.class, anchor, focus, is_consequence });
    }

    fn resolve(&self, ty: Ident) -> Ty {
        match self.class_named.get(&ty.name) {
            Some(&class) => Ty::Class(class),
            None if ty.name == self.self_type => Ty::SelfType,
            None => Ty::Undefined(ty.name),
        }
    }

    /// The class whose features a value of this type has.
    fn class_of(&self, ty: Ty) -> Option<ClassId> {
        match ty {
            Ty::Class(class) => Some(class),
            Ty::SelfType => Some(self.class),
            Ty::Undefined(_) => None,
        }
    }

    fn conforms(&self, found: Ty, wanted: Ty) -> bool {
        match (self.class_of(found), wanted) {
            (None, _) | (_, Ty::Undefined(_)) => true,
            (Some(_), Ty::SelfType) => found == Ty::SelfType,
            (Some(class), Ty::Class(ancestor)) => self.program.inherits(class, ancestor),
        }
    }

    /// The least type that both conform to.
    fn join(&self, a: Ty, b: Ty) -> Ty {
        match (self.class_of(a), self.class_of(b)) {
            (None, _) => b,
            (Some(first), Some(second)) if a != b => {
                let covers = |&ancestor: &ClassId| self.program.inherits(second, ancestor);
                self.program.ancestry(first).find(covers).map_or(Ty::OBJECT, Ty::Class)
            }
            _ => a,
        }
    }

    /// Whether an error leaves open what a name means in a class.
    fn is_contested(&self, class: ClassId, name: Name) -> bool {
        let places = self.contested.get(&name);
        places.is_some_and(|places| places.iter().any(|&place| self.program.inherits(class, place)))
    }

    fn find_method(&mut self, class: ClassId, name: Name) -> Option<MethodId> {
        let own = |ancestor| self.method_named.get(&(ancestor, name)).map(|&id| (ancestor, id));
        let (owner, method) = self.program.ancestry(class).find_map(own)?;
        if owner != class {
            self.method_named.insert((class, name), method);
        }
        Some(method)
    }
}
