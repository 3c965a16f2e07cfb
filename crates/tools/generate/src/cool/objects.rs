//! Expressions that make, link and tell apart objects.

use super::Cool;
use super::expressions::{ATOM, LOOSE, PREFIX, Wanted};
use super::features::*;
use super::plan::{BASE, Type};
use crate::skeleton::{Code, Generator, Rule, Variable};

/// What `new` costs, with its initialisers.
const NEW: u64 = 4;

const OBJECTS: &[Rule<Cool, Wanted, Code>] = &[
    Rule(ALWAYS, 3, |cool, (ty, _)| Some(cool.plain_object(ty))),
    Rule(CASE, 20, |cool, (ty, depth)| {
        let inner = (ty == Type::Any).then(|| cool.boxed_type())?;
        Some(cool.value(inner, depth))
    }),
    Rule(SELF_TYPE, 2, |cool, (ty, depth)| {
        let ty = if let Type::Maybe(class) = ty { Type::Class(class) } else { ty };
        Some(Code::atom(format!("{}.copy()", cool.value(ty, depth).at(ATOM))))
    }),
    Rule(SELF_TYPE, 2, |cool, (ty, _)| {
        let applies = cool.conforms(Type::Own, ty) && !cool.here.in_initialiser;
        applies.then(|| Code::new(PREFIX, "new SELF_TYPE"))
    }),
    Rule(VOID, 4, |cool, (ty, depth)| {
        let (Type::Class(class) | Type::Maybe(class)) = ty else { return None };
        let maybe = cool.variable(Type::Maybe(class))?;
        if cool.cx.risks(ERRORS) {
            return Some(maybe);
        }
        let other = cool.value(Type::Class(class), depth);
        Some(Code::atom(format!("if isvoid {maybe} then {other} else {maybe} fi")))
    }),
    Rule(VOID, 3, |cool, (ty, depth)| {
        let (Type::Class(class) | Type::Maybe(class)) = ty else { return None };
        cool.keeps_class_in_link(class).then(|| {
            let head = cool.value(Type::Class(class), depth).at(ATOM);
            Code::atom(format!("{head}.link({})", cool.value(Type::Maybe(BASE), depth)))
        })
    }),
    Rule(VOID, 5, |cool, (ty, depth)| {
        (ty == Type::Maybe(BASE) && cool.has_links()).then(|| {
            Code::atom(format!("{}.next()", cool.value(Type::Class(BASE), depth).at(ATOM)))
        })
    }),
];

impl Cool {
    pub(super) fn object(&mut self, wanted: Wanted) -> Option<Code> {
        self.choose(OBJECTS, wanted)
    }

    pub(super) fn conforms(&self, ty: Type, wanted: Type) -> bool {
        match (ty, wanted) {
            (Type::Own, Type::Class(_) | Type::Maybe(_)) => {
                self.conforms(Type::Class(self.here.class), wanted)
            }
            (Type::Class(class), Type::Class(wanted))
            | (Type::Class(class) | Type::Maybe(class), Type::Maybe(wanted)) => {
                self.plan.inherits(class, wanted)
            }
            (Type::Maybe(_), Type::Any) => false,
            _ => ty == wanted || wanted == Type::Any,
        }
    }

    /// A class of which an object can be had here.
    pub(super) fn some_class(&mut self) -> Option<usize> {
        let class = self.cx.dice.below(self.plan.classes.len());
        let is_base = self.here.in_initialiser || self.cx.dice.chance(30);
        self.cx.has(CLASSES).then_some(if is_base { BASE } else { class })
    }

    /// A type of value for an `Object` to hold.
    fn boxed_type(&mut self) -> Type {
        match self.cx.dice.below(6) {
            0 | 1 => Type::Int,
            2 => Type::Bool,
            3 if self.cx.has(STRINGS) => Type::String,
            _ => self.some_class().map_or(Type::Int, Type::Class),
        }
    }

    /// One that needs no operand.
    pub(super) fn plain_object(&mut self, ty: Type) -> Code {
        let must_be_self =
            !self.cx.has(CLASSES) || self.here.in_initialiser && self.here.class == BASE;
        match ty {
            Type::Any => {
                let inner = self.boxed_type();
                self.value(inner, 0)
            }
            Type::Maybe(_) if self.cx.dice.chance(25) => {
                Code::new(LOOSE, format!("let none : {} in none", self.plan.name(ty)))
            }
            _ if self.conforms(Type::Own, ty) && (must_be_self || self.cx.dice.chance(20)) => {
                Code::atom("self")
            }
            Type::Class(class) | Type::Maybe(class) => self.create(class),
            _ => Code::atom("self"),
        }
    }

    /// `new` of a class or one of its heirs.
    pub(super) fn create(&mut self, class: usize) -> Code {
        let heir = self.cx.dice.pick(&self.plan.classes[class].heirs);
        let class = if self.here.in_initialiser { BASE } else { heir };
        self.cx.fuel.spend(NEW);
        Code::new(PREFIX, format!("new {}", self.plan.classes[class].name))
    }

    /// A subject, and the types of its branches in any order.
    pub(super) fn case_head(&mut self, depth: usize) -> (Code, Vec<Type>) {
        let class = self.some_class().filter(|_| self.cx.dice.chance(50));
        let widest = class.map_or(Type::Any, Type::Class);
        let subject = self.value(widest, depth);
        let mut branches = vec![];
        for _ in 0..self.cx.dice.between(1, 4) {
            let branch = match class.filter(|_| !self.here.in_initialiser) {
                Some(class) => Type::Class(self.cx.dice.pick(&self.plan.classes[class].heirs)),
                None => self.boxed_type(),
            };
            if !branches.contains(&branch) {
                branches.push(branch);
            }
        }
        if !branches.contains(&widest) && !self.cx.risks(ERRORS) {
            branches.insert(self.cx.dice.below(branches.len() + 1), widest);
        }
        (subject, branches)
    }

    /// Opens the scope of a branch, and gives its text up to the arrow.
    pub(super) fn branch(&mut self, ty: Type) -> String {
        let name = self.cx.names.noun();
        self.scopes.open();
        self.scopes.declare(Variable::new(&name, ty));
        format!("{name} : {} =>", self.plan.name(ty))
    }

    pub(super) fn case(&mut self, (ty, depth): Wanted) -> Option<Code> {
        let (subject, branches) = self.case_head(depth.min(1));
        let mut text = format!("case {subject} of");
        for branch in branches {
            text += &format!(" {} {};", self.branch(branch), self.value(ty, depth.min(1)));
            self.scopes.close();
        }
        Some(Code::atom(text + " esac"))
    }
}
