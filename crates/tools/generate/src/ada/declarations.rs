//! Variables: how they get their values, and how those reach the output.

use super::Ada;
use super::expressions::{ADD, MULTIPLY};
use super::features::*;
use super::integers::Number;
use super::types::Type;
use crate::skeleton::{Code, Interval, Names, Variable};

/// A `Hash` stays below this, and so does what is added to it.
const MODULUS: i64 = 1_000_003;
pub(super) const HASH: Interval = Interval { low: -MODULUS, high: MODULUS };

/// As many as the deepest block, and an array of two dimensions inside it, can need.
const COUNTERS: usize = 6;

impl Ada {
    /// Declares variables, and gives those that [`Ada::initialise`] has yet to give a value.
    pub(super) fn declare(&mut self, types: &[Type]) -> Vec<Variable<Type>> {
        let mut unset = vec![];
        let is_global = self.scopes.count() == 0;
        for &ty in types {
            // A name hides an outer one from the start of its declaration.
            let outer = self.cx.dice.chance(20).then(|| {
                self.scopes.hide_one_that(&mut self.cx.dice, |outer| outer.ty.is_printable())
            });
            let name = outer.flatten().unwrap_or_else(|| self.cx.names.title());
            let (mut variable, mut declaration) = (Variable::new(&name, ty), self.types.name(ty));
            self.cx.fuel.spend(self.types.size(ty));
            let Some(value) = self.initial_value(ty, is_global) else {
                self.cx.text.line(format!("{name} : {declaration};"));
                unset.push(variable);
                continue;
            };
            if ty == Type::Pointer && is_global {
                unset.push(variable);
                self.cx.text.line(format!("{name} : {declaration} := {value};"));
                continue;
            }
            if ty.is_printable() && !is_global && self.cx.dice.chance(20) {
                declaration.insert_str(0, "constant ");
                variable.writable = false;
                self.constants.insert(name.clone());
            }
            self.cx.text.line(format!("{name} : {declaration} := {value};"));
            self.scopes.declare(variable);
        }
        unset.iter().for_each(|variable| self.scopes.declare(variable.clone()));
        unset
    }

    fn initial_value(&mut self, ty: Type, is_global: bool) -> Option<Code> {
        match ty {
            _ if !self.cx.has(INITIAL_VALUES) => None,
            Type::Pointer if is_global => {
                Some(Code::atom(format!("new {}", self.types.name(self.types.pointee?))))
            }
            _ if ty.is_composite() && (is_global || self.cx.dice.chance(50)) => None,
            _ if is_global => Some(self.literal(ty)),
            _ => Some(self.value(ty)),
        }
    }

    /// An integer whose bounds are known here but not its value, for limits and indexes.
    pub(super) fn declare_bounded(&mut self) {
        let bounds = self.some_range();
        let (name, value) = (self.cx.names.title(), self.reduced(bounds).code);
        self.cx.text.line(format!("{name} : constant Integer := {value};"));
        self.constants.insert(name.clone());
        self.scopes.declare(Variable::bounded(&name, Type::INTEGER, bounds));
    }

    /// Often the range of one of the program's arrays.
    pub(super) fn some_range(&mut self) -> Interval {
        let ty = self.types.any(&mut self.cx.dice, 80);
        let own = self.types.array(ty).map(|array| array.dimensions[0]);
        own.unwrap_or_else(|| Interval::new(0, self.cx.dice.between(1, 12)))
    }

    /// Declares what every body has, and goes on to its statements.
    pub(super) fn begin_body(&mut self) {
        let start = if self.cx.has(INITIAL_VALUES) { " := 0" } else { "" };
        if self.has_hash() {
            self.cx.text.line(format!("Hash : Integer{start};"));
        }
        if self.cx.has(WHILE) && !self.cx.has(BLOCKS) {
            let counters: Vec<_> = (0..COUNTERS).map(counter).collect();
            self.cx.text.line(counters.join(", ") + " : Integer;");
        }
        self.cx.text.reopen("begin");
        if self.has_hash() && start.is_empty() {
            self.cx.text.line("Hash := 0;");
        }
    }

    /// Gives values to new variables, without reading any of them.
    pub(super) fn initialise(&mut self, variables: &[Variable<Type>]) {
        for variable in variables {
            self.for_each(&variable.name, variable.ty, &mut |ada, place, ty| {
                let index = ada.here.loops.checked_sub(1).filter(|_| place.ends_with(')'));
                let index = index.map(counter).filter(|_| ada.cx.has(OPERATORS));
                let value = match index {
                    Some(index) if ty.is_integer() => {
                        let index = Number::unknown(index, Interval::new(-3, 110));
                        let index = ada.in_base(index, Type::INTEGER, ada.bits(ty));
                        let factor = Number::literal(ada.cx.dice.between(-9, 90));
                        ada.storable(index.apply("*", &factor, 32).0, ty)
                    }
                    _ => ada.literal(ty),
                };
                ada.cx.text.line(format!("{place} := {value};"));
            });
        }
    }

    /// Visits each scalar within a value, by loops if there are any.
    fn for_each(&mut self, place: &str, ty: Type, visit: &mut dyn FnMut(&mut Self, &str, Type)) {
        if let Some(array) = self.types.array(ty).cloned() {
            return self.for_each_index(&array.dimensions, &[], &mut |ada, indexes| {
                ada.for_each(&format!("{place} ({indexes})"), array.element, visit);
            });
        }
        for (component, ty) in self.types.components(ty).to_vec() {
            self.for_each(&format!("{place}.{component}"), ty, visit);
        }
        match (ty, self.types.pointee) {
            (Type::Pointer, Some(pointee)) => self.for_each(place, pointee, visit),
            _ if ty.is_composite() => {}
            _ => visit(self, place, ty),
        }
    }

    fn for_each_index(
        &mut self,
        dimensions: &[Interval],
        outer: &[&str],
        visit: &mut dyn FnMut(&mut Self, &str),
    ) {
        let Some((&range, inner)) = dimensions.split_first() else {
            return visit(self, &outer.join(", "));
        };
        let mut go_on = |ada: &mut Self, index: &str| {
            ada.for_each_index(inner, &[outer, &[index]].concat(), visit)
        };
        if self.has_loops() {
            self.plain_loop(range, go_on);
        } else {
            (range.low..=range.high).for_each(|index| go_on(self, &index.to_string()));
        }
    }

    pub(super) fn has_hash(&self) -> bool {
        self.cx.has(VARIABLES.and(OPERATORS))
    }

    pub(super) fn has_checksum(&self) -> bool {
        self.has_hash() && self.cx.has(SUBPROGRAMS)
    }

    /// Folds a number into `Hash` or `Checksum`.
    pub(super) fn fold(&mut self, into: &str, number: Number) {
        let summand = self.fit(number, Interval::signed(31)).code;
        let sum = Code::new(MULTIPLY, format!("{into} * 31")).infix("+", ADD, &summand);
        self.cx.fuel.spend(2);
        self.cx.text.line(match self.cx.has(MOD) {
            true => format!("{into} := ({sum}) mod {MODULUS};"),
            false => format!("{into} := {sum}; {into} := {into} - {into} / {MODULUS} * {MODULUS};"),
        });
    }

    /// Folds a name or a call of any type, or some part of it, into `Hash`.
    pub(super) fn absorb_part(&mut self, value: &str, ty: Type) {
        let part = self.types.scalar_that(&mut self.cx.dice, |part| self.types.holds(ty, part));
        let number = part.and_then(|part| {
            let value = Code::atom(self.part(value, ty, part));
            self.as_integer(value, part)
        });
        let number = number.unwrap_or_else(|| {
            // Even a list's head must be looked at, since a call may have to be made for it.
            let test = Code::new(ADD, format!("{value} = null"));
            self.as_integer(test, Type::Boolean).expect("a Boolean has a position")
        });
        self.fold("Hash", Number { has_call: true, ..number });
    }

    /// Folds the variables into `Hash`.
    pub(super) fn absorb(&mut self, variables: &[Variable<Type>]) {
        if !self.has_hash() {
            return;
        }
        let may_raise = std::mem::replace(&mut self.here.may_raise, false);
        let mut scalars = vec![];
        for Variable { name, ty, writable, .. } in variables.iter().filter(|v| v.interval.is_none())
        {
            match ty {
                Type::Open(_) => {}
                Type::List => self.walk_list(name),
                _ if ty.is_printable() => scalars.push((name, *ty)),
                _ if *writable && self.types.size(*ty) <= self.cx.fuel.left() => {
                    self.for_each(name, *ty, &mut |ada, place, ty| {
                        let number = ada.as_integer(Code::atom(place), ty).expect("it is a name");
                        ada.fold("Hash", number);
                    });
                }
                _ => self.absorb_part(name, *ty),
            }
        }
        for line in scalars.chunks(4) {
            let mut sum = None;
            for &(name, ty) in line {
                let number = self.as_integer(Code::atom(name), ty).expect("it is a name");
                let number = Number { is_static: true, ..number };
                let number = self.fit(number, Interval::signed(28));
                sum = Some(sum.map_or(number.clone(), |sum: Number| sum.apply("+", &number, 32).0));
            }
            sum.into_iter().for_each(|sum| self.fold("Hash", sum));
        }
        self.here.may_raise = may_raise;
    }

    /// Shows a variable's last value.
    pub(super) fn report(&mut self, variable: &Variable<Type>) {
        let Variable { name, ty, .. } = variable;
        let is_shown = [Type::INTEGER, Type::Boolean, Type::Float].contains(ty);
        if is_shown && self.has_overloads {
            self.cx.text.line(format!("Show ({name});"));
        } else if ty.is_printable() {
            let line = self.output(name, &Code::atom(name), *ty);
            self.cx.text.line(line);
        } else {
            self.cx.refuel(u64::MAX);
            self.absorb(std::slice::from_ref(variable));
        }
    }

    /// A statement that prints a line.
    pub(super) fn output(&self, label: &str, value: &Code, ty: Type) -> String {
        match ty {
            _ if !self.is_core => format!("Write (\"{label} \"; {value}; Next);"),
            Type::String => format!("Put_Line (\"{label} \" & {value});"),
            _ => format!("Put_Line (\"{label} \" & {}'Image ({value}));", self.types.name(ty)),
        }
    }
}

/// The name of the counter of a loop inside so many others.
pub(super) fn counter(depth: usize) -> String {
    Names::capitalized(&Names::counter(depth))
}
