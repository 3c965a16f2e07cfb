//! A method's local variables.
//!
//! Each slot has one IR local for each kind of value that it holds. Only the code decides what is
//! loaded, never the table of variables, which may be wrong. If that table gives a slot several
//! variables, each is a copy that is written for a debugger and never read.

use lectern_classfile::{Code, Kind, Variable};
use lectern_ir::debug::SourceType;
use lectern_ir::{Type, Value};
use rustc_hash::FxHashMap;

use super::Lowerer;
use super::types::kind_type;

pub(super) struct Locals<'c> {
    code: &'c Code,
    /// What holds all the references that go into each slot.
    pub reference_types: FxHashMap<u16, Type>,
    /// The parameters that are never assigned, which need no place.
    pub fixed: FxHashMap<u16, Value>,
    places: FxHashMap<(u16, Kind), Value>,
    /// By index in the table of variables.
    copies: FxHashMap<usize, Value>,
}

impl<'c> Locals<'c> {
    pub(super) fn new(code: &'c Code) -> Locals<'c> {
        let (reference_types, fixed, places, copies) = Default::default();
        Locals { code, reference_types, fixed, places, copies }
    }

    fn held_type(&self, slot: u16, kind: Kind) -> Type {
        let reference = self.reference_types.get(&slot).filter(|_| kind == Kind::Reference);
        reference.copied().unwrap_or(kind_type(kind))
    }

    /// The named variables that a local stands for, with their indices.
    fn variables(&self, slot: u16, kind: Kind) -> impl Iterator<Item = (usize, &'c Variable)> {
        self.code.variables.iter().enumerate().filter(move |(_, each)| {
            each.slot == slot && Kind::of(&each.descriptor) == kind && each.name.is_some()
        })
    }

    fn is_shared(&self, slot: u16, kind: Kind) -> bool {
        let mut names = self.variables(slot, kind).map(|(_, each)| (&each.name, &each.descriptor));
        names.next().is_some_and(|first| names.any(|other| other != first))
    }
}

impl Lowerer<'_, '_> {
    fn declare_local(
        &mut self,
        name: &str,
        ty: Type,
        shown: Option<SourceType>,
        is_copy: bool,
    ) -> Value {
        let shape = self.b.types().scalar(ty);
        let local = self.b.declare_local(name, shape);
        self.b.describe(local, shown, is_copy);
        self.b.local(self.b.body().id, local)
    }

    fn local(&mut self, locals: &mut Locals, slot: u16, kind: Kind) -> Value {
        if let Some(&place) = locals.places.get(&(slot, kind)) {
            return place;
        }
        let (name, shown) = match locals.variables(slot, kind).next() {
            _ if !self.here.is_user || locals.is_shared(slot, kind) => Default::default(),
            Some((_, Variable { name: Some(name), descriptor, .. })) => {
                (name.to_string(), self.source_type(descriptor))
            }
            _ => {
                let descriptor = ["I", "J", "F", "D", "Lreference;"][kind as usize];
                (format!("local{slot}"), self.source_type(descriptor))
            }
        };
        let place = self.declare_local(&name, locals.held_type(slot, kind), shown, false);
        locals.places.insert((slot, kind), place);
        place
    }

    pub(super) fn load_local(&mut self, locals: &mut Locals, slot: u16, kind: Kind) -> Value {
        locals.fixed.get(&slot).copied().unwrap_or_else(|| {
            let place = self.local(locals, slot, kind);
            self.b.load(place)
        })
    }

    /// `is_in_scope` tells whether a variable's range covers the next instruction.
    pub(super) fn store_local(
        &mut self,
        locals: &mut Locals,
        slot: u16,
        value: Value,
        is_in_scope: impl Fn(&Variable) -> bool,
    ) {
        let kind = match self.b.type_of(value) {
            Type::I32 => Kind::Int,
            Type::I64 => Kind::Long,
            Type::F32 => Kind::Float,
            Type::F64 => Kind::Double,
            _ => Kind::Reference,
        };
        let (place, ty) = (self.local(locals, slot, kind), locals.held_type(slot, kind));
        let value = self.convert(value, ty);
        self.b.declare_again(place);
        self.b.store(place, value);
        if self.b.debug().is_none() || !locals.is_shared(slot, kind) {
            return;
        }
        let current = locals.variables(slot, kind).find(|(_, variable)| is_in_scope(variable));
        if let Some((index, Variable { name: Some(name), descriptor, .. })) = current {
            let shown = self.source_type(descriptor);
            let declare = || self.declare_local(name, ty, shown, true);
            let copy = *locals.copies.entry(index).or_insert_with(declare);
            self.b.declare_again(copy);
            self.b.store(copy, value);
        }
    }
}
