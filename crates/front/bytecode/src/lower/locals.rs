//! A method's local variables.
//!
//! Each slot has one IR local for each kind of value that it holds. Only the code decides what is
//! loaded, never the table of variables, which may be wrong.

use std::ops::Range;

use lectern_classfile::{Code, Kind};
use lectern_ir::{Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowerer;
use super::types::{kind_of, kind_type};

/// An entry in the table of variables.
struct Named<'c> {
    name: &'c str,
    descriptor: &'c str,
    /// Among the code's items.
    range: Range<usize>,
}

pub(super) struct Locals<'c> {
    /// What holds all the references that go into each slot.
    pub reference_types: FxHashMap<u16, Type>,
    /// The parameters that are never assigned, which need no place.
    pub fixed: FxHashMap<u16, Value>,
    /// Those that a debugger sees as parameters, all through the method.
    pub parameters: FxHashSet<(u16, Kind)>,
    /// Whether a debugger sees the slots that the table leaves out.
    pub shows_unnamed: bool,
    places: FxHashMap<(u16, Kind), Value>,
    named: FxHashMap<(u16, Kind), Vec<Named<'c>>>,
}

impl<'c> Locals<'c> {
    /// `positions` are those of the labels. A compiler's table is complete, and a Jasmin text's
    /// need not be.
    pub(super) fn new(code: &'c Code, positions: &[usize], is_text: bool) -> Locals<'c> {
        let mut named: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for variable in &code.variables {
            let (Some(name), descriptor) = (&variable.name, &variable.descriptor) else { continue };
            let range = (variable.range)
                .map_or(0..usize::MAX, |(from, to)| positions[from.index()]..positions[to.index()]);
            let key = (variable.slot, Kind::of(descriptor));
            named.entry(key).or_default().push(Named { name, descriptor, range });
        }
        let (reference_types, fixed, parameters, places) = Default::default();
        let shows_unnamed = is_text || named.is_empty();
        Locals { reference_types, fixed, parameters, shows_unnamed, places, named }
    }

    /// For a value of which only the kind is known.
    pub(super) fn descriptor(kind: Kind) -> &'static str {
        ["I", "J", "F", "D", "Lreference;"][kind as usize]
    }

    fn held_type(&self, slot: u16, kind: Kind) -> Type {
        let reference = self.reference_types.get(&slot).filter(|_| kind == Kind::Reference);
        reference.copied().unwrap_or(kind_type(kind))
    }

    fn names(&self, slot: u16, kind: Kind) -> &[Named<'c>] {
        self.named.get(&(slot, kind)).map_or(&[], Vec::as_slice)
    }

    /// Where a named variable's range starts or ends.
    pub(super) fn boundaries(&self) -> impl Iterator<Item = usize> {
        self.named.values().flatten().flat_map(|each| [each.range.start, each.range.end])
    }

    /// Which of a slot's names holds at an instruction.
    pub(super) fn name_at(&self, slot: u16, kind: Kind, at: usize) -> Option<usize> {
        self.names(slot, kind).iter().position(|each| each.range.contains(&at))
    }

    pub(super) fn name_and_descriptor(
        &self,
        slot: u16,
        kind: Kind,
        which: Option<usize>,
    ) -> (String, &'c str) {
        match which.and_then(|which| self.names(slot, kind).get(which)) {
            Some(named) => (named.name.to_owned(), named.descriptor),
            None => (format!("local{slot}"), Locals::descriptor(kind)),
        }
    }

    fn is_shared(&self, slot: u16, kind: Kind) -> bool {
        let mut names = self.names(slot, kind).iter().map(|each| (each.name, each.descriptor));
        names.next().is_some_and(|first| names.any(|other| other != first))
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn local(&mut self, locals: &mut Locals, slot: u16, kind: Kind) -> Value {
        if let Some(&place) = locals.places.get(&(slot, kind)) {
            return place;
        }
        let name = match self.here.is_user && !locals.is_shared(slot, kind) {
            true => locals.name_and_descriptor(slot, kind, Some(0)).0,
            false => String::new(),
        };
        let shape = self.b.types().scalar(locals.held_type(slot, kind));
        let local = self.b.declare_local(&name, shape);
        let place = self.b.local(self.b.body().id, local);
        locals.places.insert((slot, kind), place);
        place
    }

    pub(super) fn load_local(&mut self, locals: &mut Locals, slot: u16, kind: Kind) -> Value {
        locals.fixed.get(&slot).copied().unwrap_or_else(|| {
            let place = self.local(locals, slot, kind);
            self.b.load(place)
        })
    }

    pub(super) fn store_local(&mut self, locals: &mut Locals, slot: u16, value: Value) {
        let kind = kind_of(self.b.type_of(value));
        let place = self.local(locals, slot, kind);
        let value = self.convert(value, locals.held_type(slot, kind));
        self.b.store(place, value);
    }

    /// One whose slot has other names later is shown like any variable, while its range lasts.
    pub(super) fn store_parameter(&mut self, locals: &mut Locals, slot: u16, value: Value) {
        let kind = kind_of(self.b.type_of(value));
        if self.here.is_user && !locals.is_shared(slot, kind) {
            let shown = self.source_type(locals.name_and_descriptor(slot, kind, Some(0)).1);
            let place = self.local(locals, slot, kind);
            self.b.describe(self.b.body()[place].handle(), shown, false);
            locals.parameters.insert((slot, kind));
        }
        self.store_local(locals, slot, value);
    }
}
