//! The classes and their methods' signatures. They are chosen first, since any body may use any.

use super::features::*;
use crate::skeleton::{Context, Variable};

/// The class that has the helpers, and from which all others inherit.
pub(super) const BASE: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Int,
    Bool,
    String,
    /// An `Object` that is not void.
    Any,
    /// An object of a class or its heirs, not void.
    Class(usize),
    /// The same, or void.
    Maybe(usize),
    /// `SELF_TYPE`, not void.
    Own,
}

pub(super) struct Class {
    pub name: String,
    /// Itself first, and [`BASE`] last.
    pub ancestors: Vec<usize>,
    /// Itself first.
    pub heirs: Vec<usize>,
    /// Its own.
    pub attributes: Vec<Variable<Type>>,
    /// Those that it defines or overrides.
    pub methods: Vec<usize>,
}

#[derive(Clone)]
pub(super) struct Method {
    pub name: String,
    pub owner: usize,
    pub parameters: Vec<Type>,
    pub result: Type,
    /// An index into [`COSTS`]. A body calls only methods of a lower rank, so every call ends
    /// whichever override it reaches.
    pub rank: usize,
    /// If it is recursive, the most that a first parameter, which counts down, may be.
    pub depth: Option<i64>,
}

/// What the body of a method of each rank may cost.
pub(super) const COSTS: [u64; 4] = [10, 140, 1200, 5000];

/// A recursion that is no deeper than this may call itself twice.
pub(super) const SHALLOW: i64 = 4;

const DEEPEST_CLASS: usize = 5;

pub(super) struct Plan {
    /// `Main` is the last, and with no other classes is [`BASE`] too.
    pub classes: Vec<Class>,
    pub methods: Vec<Method>,
}

impl Plan {
    pub(super) fn new(cx: &mut Context) -> Plan {
        let mut plan = Plan { classes: vec![], methods: vec![] };
        if cx.has(CLASSES) {
            plan.add_class("Base".into(), None);
            for _ in 0..(cx.size / cx.dice.pick(&[28, 40, 60])).max(1) {
                let near = plan.classes.len().saturating_sub(4)..plan.classes.len();
                let near =
                    near.filter(|&class| plan.classes[class].ancestors.len() < DEEPEST_CLASS);
                let parent = cx.dice.among(near).unwrap_or(BASE);
                plan.add_class(cx.names.title(), Some(parent));
            }
        }
        plan.add_class("Main".into(), cx.has(CLASSES).then_some(BASE));
        let bodies = if cx.has(METHODS) { cx.size / 13 } else { 0 };
        for class in 0..plan.classes.len() {
            for _ in 0..cx.dice.below(4) * usize::from(cx.has(ATTRIBUTES)) {
                let ty = match plan.some_type(cx) {
                    Type::Class(class) if cx.has(VOID) => Type::Maybe(class),
                    // Initialisers may see it before it is set.
                    Type::Class(_) | Type::Any => Type::Int,
                    ty => ty,
                };
                plan.classes[class].attributes.push(Variable::new(&cx.names.noun(), ty));
            }
        }
        let mut written = 0;
        while written < bodies {
            written += plan.add_method(cx);
        }
        plan
    }

    fn add_class(&mut self, name: String, parent: Option<usize>) {
        let class = self.classes.len();
        let mut ancestors = vec![class];
        ancestors.extend(parent.iter().flat_map(|&parent| &self.classes[parent].ancestors));
        let (heirs, attributes, methods) = (vec![], vec![], vec![]);
        self.classes.push(Class { name, ancestors: ancestors.clone(), heirs, attributes, methods });
        ancestors.iter().for_each(|&ancestor| self.classes[ancestor].heirs.push(class));
    }

    /// Gives the number of its bodies.
    fn add_method(&mut self, cx: &mut Context) -> usize {
        let owner = cx.dice.below(self.classes.len()).min(cx.dice.below(self.classes.len()));
        let rank = cx.dice.pick(&[0, 0, 1, 1, 1, 2, 2, 3]);
        let is_recursive = rank > 1 && cx.sometimes(RECURSION, 50);
        let depth = is_recursive.then(|| cx.dice.pick(&[SHALLOW, 9, 20]));
        let count = cx.dice.pick(&[0, 1, 1, 2, 2, 3, 8]);
        let parameters = (0..count).map(|_| self.some_type(cx)).collect();
        let result = if cx.sometimes(SELF_TYPE, 15) { Type::Own } else { self.some_type(cx) };
        let method = self.methods.len();
        self.methods.push(Method { name: cx.names.verb(), owner, parameters, result, rank, depth });
        let share = cx.dice.pick(&[0, 40, 90]);
        let heirs = self.classes[owner].heirs.iter().take(7).copied();
        let definers: Vec<usize> =
            heirs.filter(|&heir| heir == owner || cx.dice.chance(share)).collect();
        definers.iter().for_each(|&class| self.classes[class].methods.push(method));
        definers.len()
    }

    pub(super) fn some_type(&self, cx: &mut Context) -> Type {
        let class = cx.dice.below(self.classes.len());
        match cx.dice.below(14) {
            0 => Type::Bool,
            1 | 2 if cx.favours(STRINGS) => Type::String,
            3 | 4 if cx.favours(CASE) => Type::Any,
            5..=7 if cx.has(CLASSES) => Type::Class(class),
            8 if cx.has(CLASSES.and(VOID)) => Type::Maybe(cx.dice.pick(&[class, BASE])),
            _ => Type::Int,
        }
    }

    pub(super) fn name(&self, ty: Type) -> &str {
        match ty {
            Type::Int => "Int",
            Type::Bool => "Bool",
            Type::String => "String",
            Type::Any => "Object",
            Type::Class(class) | Type::Maybe(class) => &self.classes[class].name,
            Type::Own => "SELF_TYPE",
        }
    }

    pub(super) fn inherits(&self, class: usize, ancestor: usize) -> bool {
        self.classes[class].ancestors.contains(&ancestor)
    }
}
