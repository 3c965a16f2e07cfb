//! The class tree: the basic classes, names, parents and cycles.

use cranelift_entity::SecondaryMap;
use lectern_source::{Ident, Name, Span};

use super::{Checker, ErrorKind};
use crate::ast::{Symbols, Tree};
use crate::program::{Basic, Body, Class, ClassId, Method, Ty};

type Formals = &'static [(&'static str, Ty)];

const BASIC_METHODS: [(Basic, ClassId, &str, Formals, Ty); 10] = [
    (Basic::Abort, ClassId::OBJECT, "abort", &[], Ty::OBJECT),
    (Basic::TypeName, ClassId::OBJECT, "type_name", &[], Ty::STRING),
    (Basic::Copy, ClassId::OBJECT, "copy", &[], Ty::SelfType),
    (Basic::OutString, ClassId::IO, "out_string", &[("arg", Ty::STRING)], Ty::SelfType),
    (Basic::OutInt, ClassId::IO, "out_int", &[("arg", Ty::INT)], Ty::SelfType),
    (Basic::InString, ClassId::IO, "in_string", &[], Ty::STRING),
    (Basic::InInt, ClassId::IO, "in_int", &[], Ty::INT),
    (Basic::Length, ClassId::STRING, "length", &[], Ty::INT),
    (Basic::Concat, ClassId::STRING, "concat", &[("arg", Ty::STRING)], Ty::STRING),
    (Basic::Substr, ClassId::STRING, "substr", &[("arg", Ty::INT), ("arg2", Ty::INT)], Ty::STRING),
];

impl Checker {
    pub(super) fn declare_basic_classes(&mut self, symbols: &mut Symbols) {
        for name in ["Object", "IO", "Int", "Bool", "String"] {
            self.add_class(symbols.name(name), None);
        }
        for (basic, class, name, formals, result) in BASIC_METHODS {
            self.add_method(Method {
                name: Ident { name: symbols.name(name), span: Span::default() },
                class,
                formals: formals.iter().map(|&(name, ty)| (symbols.name(name), ty)).collect(),
                result,
                original: self.program.methods.next_key(),
                body: Body::Basic(basic),
            });
        }
    }

    fn add_class(&mut self, name: Name, source: Option<usize>) {
        let classes = &mut self.program.classes;
        let class = classes.push(Class {
            name,
            parent: (!classes.is_empty()).then_some(ClassId::OBJECT),
            source,
            attributes: vec![],
            methods: vec![],
            subtree: 0..0,
            is_doubtful: false,
        });
        self.class_named.insert(name, class);
    }

    /// A class whose parent is unfit, or that lies on a cycle, is hung under Object.
    pub(super) fn build_class_tree(&mut self, tree: &Tree) {
        for (index, class) in tree.classes.iter().enumerate() {
            let kind = match self.resolve(class.name) {
                Ty::Undefined(name) => {
                    self.add_class(name, Some(index));
                    continue;
                }
                Ty::Class(first) if self.program.classes[first].source.is_some() => {
                    self.program.classes[first].is_doubtful = true;
                    ErrorKind::ClassRedefined(first)
                }
                _ => ErrorKind::BasicClassRedefined(class.name.name),
            };
            self.report(kind, class.span, class.name.span);
        }
        for class in self.program.classes.keys() {
            self.class = class;
            self.link_to_parent(tree);
        }
        self.break_cycles(tree);
        self.number_classes();
    }

    fn link_to_parent(&mut self, tree: &Tree) {
        let Some(index) = self.program.classes[self.class].source else { return };
        let source = &tree.classes[index];
        let kind = match self.resolve(source.parent) {
            Ty::Class(parent) if !parent.is_value() => {
                self.program.classes[self.class].parent = Some(parent);
                return;
            }
            Ty::Undefined(name) => ErrorKind::UndefinedParent(name),
            _ => ErrorKind::FinalParent(source.parent.name),
        };
        self.program.classes[self.class].is_doubtful = true;
        self.report(kind, source.span, source.parent.span);
    }

    /// Walks up from each class until it meets a class that has been walked through. If that
    /// happened on this very walk, the walk has closed a cycle.
    fn break_cycles(&mut self, tree: &Tree) {
        let mut walk_of: SecondaryMap<ClassId, Option<ClassId>> = SecondaryMap::new();
        let mut cycle_of: SecondaryMap<ClassId, Option<usize>> = SecondaryMap::new();
        let mut cycles: Vec<(Vec<ClassId>, Vec<ClassId>)> = vec![];
        for start in self.program.classes.keys() {
            let mut walk = vec![];
            let met = self.program.ancestry(start).find(|&class| {
                let is_new = walk_of[class].is_none();
                if is_new {
                    walk_of[class] = Some(start);
                    walk.push(class);
                }
                !is_new
            });
            let Some(met) = met else { continue };
            if let Some(closed_at) = walk.iter().position(|&class| class == met) {
                let path = walk.split_off(closed_at);
                path.iter().for_each(|&class| cycle_of[class] = Some(cycles.len()));
                cycles.push((path, vec![]));
            }
            if let Some(cycle) = cycle_of[met] {
                walk.iter().for_each(|&class| cycle_of[class] = Some(cycle));
                cycles[cycle].1.extend(walk);
            }
        }
        for (mut path, heirs) in cycles {
            // The class that comes last in the source is the one that closes the cycle.
            let last = (0..path.len()).max_by_key(|&at| path[at]).expect("a cycle has a class");
            path.rotate_left(last);
            self.class = path[0];
            let closer = &mut self.program.classes[self.class];
            (closer.parent, closer.is_doubtful) = (Some(ClassId::OBJECT), true);
            let source = &tree.classes[closer.source.expect("no basic class lies on a cycle")];
            self.report(ErrorKind::Cycle { path, heirs }, source.span, source.parent.span);
        }
    }

    /// Numbers the classes in preorder, which makes conformance a range test.
    fn number_classes(&mut self) {
        let (classes, preorder) = (&mut self.program.classes, &mut self.program.preorder);
        let mut children: SecondaryMap<ClassId, Vec<ClassId>> = SecondaryMap::new();
        let mut stack = vec![];
        for (id, class) in classes.iter().rev() {
            class.parent.map_or(&mut stack, |parent| &mut children[parent]).push(id);
        }
        while let Some(class) = stack.pop() {
            classes[class].subtree = preorder.len()..preorder.len() + 1;
            let inherits_doubt = classes[class].parent.is_some_and(|id| classes[id].is_doubtful);
            classes[class].is_doubtful |= inherits_doubt;
            preorder.push(class);
            stack.extend(&children[class]);
        }
        for &class in preorder.iter().rev() {
            if let Some(parent) = classes[class].parent {
                classes[parent].subtree.end =
                    classes[parent].subtree.end.max(classes[class].subtree.end);
            }
        }
    }
}
