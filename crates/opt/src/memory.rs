//! Alias analysis: which accesses may touch the same memory.
//!
//! Memory is dealt into 128 *zones* by global, by field, and by the kind of scalar in a local or on
//! the heap. A set of zones sums up any number of accesses, as of a loop or a call. Two single
//! accesses whose zones meet may still be told apart by their roots and by the paths from there.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use cranelift_entity::EntityRef;
use lectern_ir::{
    Decls, Field, Function, Global, Local, Opcode, Origin, Shape, ShapeKind, Type, Types, Value,
};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Zones(u128);

/// Scalars of different kinds never overlap.
const KINDS: usize = 8;
const NARROW: usize = 7;
const LOCALS_PER_KIND: usize = 4;
const FIELDS: usize = 32;
const PROGRAM_GLOBALS: usize = 55;

const FIRST_HEAP: usize = 0;
const FIRST_LOCAL: usize = FIRST_HEAP + KINDS;
const FIRST_FIELD: usize = FIRST_LOCAL + KINDS * LOCALS_PER_KIND;
const FIRST_GLOBAL: usize = FIRST_FIELD + FIELDS;
/// The library's globals share one zone, so that printing touches none of the program's.
const LIBRARY: usize = FIRST_GLOBAL + PROGRAM_GLOBALS;

/// The longest path that is followed from a place toward its root.
const LONGEST_PATH: usize = 16;

impl Zones {
    pub(crate) const NONE: Zones = Zones(0);
    pub(crate) const ALL: Zones = Zones(!0);
    const FIELDS: Zones = Zones::run(FIRST_FIELD, FIELDS);

    const fn run(first: usize, count: usize) -> Zones {
        Zones(((1 << count) - 1) << first)
    }

    fn of_field(field: Field) -> Zones {
        Zones::run(FIRST_FIELD + field.index() % FIELDS, 1)
    }

    fn of_global(global: Global, decls: &Decls) -> Zones {
        match decls.globals[global].origin {
            Origin::Program => Zones::run(FIRST_GLOBAL + global.index() % PROGRAM_GLOBALS, 1),
            _ => Zones::run(LIBRARY, 1),
        }
    }

    /// One zone for each kind.
    fn of_local(local: Local) -> Zones {
        Zones::run(FIRST_LOCAL + local.index() % LOCALS_PER_KIND * KINDS, KINDS)
    }

    #[inline]
    pub(crate) fn meets(self, other: Zones) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Zones {
    type Output = Zones;

    fn bitor(self, other: Zones) -> Zones {
        Zones(self.0 | other.0)
    }
}

impl BitAnd for Zones {
    type Output = Zones;

    fn bitand(self, other: Zones) -> Zones {
        Zones(self.0 & other.0)
    }
}

impl BitOrAssign for Zones {
    fn bitor_assign(&mut self, other: Zones) {
        self.0 |= other.0;
    }
}

/// What a place lies in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Root {
    Global(Global),
    Local(Local),
    Heap,
    /// Whatever the caller passed, which is none of this call's locals.
    Parameter,
    Unknown,
}

pub(crate) fn root_of(function: &Function, mut place: Value) -> Root {
    for _ in 0..LONGEST_PATH {
        let inst = &function[place];
        match inst.op {
            _ if matches!(inst.ty, Type::Ref(_)) => return Root::Heap,
            Opcode::Global => return Root::Global(inst.handle()),
            Opcode::Local => return Root::Local(inst.handle()),
            Opcode::Param if inst.block == Function::ENTRY => return Root::Parameter,
            Opcode::Field | Opcode::Element | Opcode::View | Opcode::Subslice | Opcode::Alias => {
                place = inst.args[0];
            }
            _ => break,
        }
    }
    Root::Unknown
}

/// The memory behind a place or a slice.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub place: Value,
    pub root: Root,
    pub zones: Zones,
}

impl Access {
    #[inline]
    pub(crate) fn may_overlap(&self, other: &Access, function: &Function) -> bool {
        self.zones.meets(other.zones)
            && !are_apart(self.root, other.root)
            && !paths_part(function, self.place, other.place)
    }
}

fn are_apart(a: Root, b: Root) -> bool {
    match (a, b) {
        (Root::Unknown, _) | (_, Root::Unknown) => false,
        (Root::Parameter, other) | (other, Root::Parameter) => matches!(other, Root::Local(_)),
        _ => a != b,
    }
}

/// No shape contains itself, so two places of one shape are either the same or apart. They are
/// apart if their last steps differ, or if the places that those steps start from are.
fn paths_part(function: &Function, mut a: Value, mut b: Value) -> bool {
    for _ in 0..LONGEST_PATH {
        let (left, right) = (&function[a], &function[b]);
        let is_step = |op| matches!(op, Opcode::Field | Opcode::Element);
        if left.ty != right.ty || !is_step(left.op) || !is_step(right.op) {
            break;
        }
        (a, b) = (left.args[0], right.args[0]);
        // Two slices may be shifted views of one array, so indexes compare only within one value.
        let same_indexing =
            a == b || matches!(function[a].ty, Type::Place(_)) && function[a].ty == function[b].ty;
        if left.op != right.op
            || left.imm != right.imm
            || left.op == Opcode::Element
                && same_indexing
                && differ(function, left.args[1], right.args[1])
        {
            return true;
        }
    }
    false
}

/// Whether two indexes differ by a constant. Callers compare only values of the same round of a
/// loop, unless one of the places is the same in all rounds.
fn differ(function: &Function, a: Value, b: Value) -> bool {
    let (a, b) = (split_index(function, a), split_index(function, b));
    a.0 == b.0 && a.1 != b.1
}

/// An index as a variable, if it has one, plus a constant.
pub(crate) fn split_index(function: &Function, index: Value) -> (Option<Value>, i64) {
    match (function[index].op, &function[index].args[..]) {
        (Opcode::Const, _) => (None, function[index].imm),
        (Opcode::Add, &[base, offset]) if let Some(offset) = function.bits_of(offset) => {
            (Some(base), offset)
        }
        _ => (Some(index), 0),
    }
}

/// The zones that hold each kind of scalar in one module.
pub(crate) struct ZoneMap {
    elements: [Zones; KINDS],
    anywhere: [Zones; KINDS],
}

impl Default for ZoneMap {
    /// A map that is right for any module.
    fn default() -> ZoneMap {
        ZoneMap { elements: [Zones::ALL; KINDS], anywhere: [Zones::ALL; KINDS] }
    }
}

impl ZoneMap {
    pub(crate) fn new(decls: &Decls) -> ZoneMap {
        let types = &decls.types;
        let mut elements: [Zones; KINDS] = std::array::from_fn(|kind| {
            let locals = (0..LOCALS_PER_KIND).map(|column| FIRST_LOCAL + column * KINDS + kind);
            locals.fold(Zones::run(FIRST_HEAP + kind, 1), |zones, zone| zones | Zones::run(zone, 1))
        });
        let mut others = [Zones::NONE; KINDS];
        for (global, data) in &decls.globals {
            let zone = Zones::of_global(global, decls);
            match (kind_of(types, data.shape), kind_of(types, innermost(types, data.shape))) {
                (Some(kind), _) => others[kind] |= zone,
                (None, Some(kind)) => elements[kind] |= zone,
                (None, None) => elements.iter_mut().for_each(|zones| *zones |= zone),
            }
        }
        for (field, data) in &types.fields {
            if let Some(kind) = kind_of(types, data.shape) {
                others[kind] |= Zones::of_field(field);
            }
        }
        ZoneMap { elements, anywhere: std::array::from_fn(|kind| elements[kind] | others[kind]) }
    }

    /// Where a slice of bytes may lie.
    pub(crate) fn bytes(&self) -> Zones {
        self.elements[NARROW]
    }

    pub(crate) fn access(&self, function: &Function, decls: &Decls, place: Value) -> Access {
        let root = root_of(function, place);
        let within = match root {
            Root::Global(global) => Zones::of_global(global, decls),
            Root::Local(local) => Zones::of_local(local),
            Root::Heap => Zones::run(FIRST_HEAP, KINDS),
            Root::Parameter | Root::Unknown => Zones::ALL,
        };
        let (inst, types) = (&function[place], &decls.types);
        let zones = match inst.ty {
            Type::Place(shape) if let Some(kind) = kind_of(types, shape) => match inst.op {
                Opcode::Field => Zones::of_field(inst.handle()),
                Opcode::Element => self.elements[kind] & within,
                _ => self.anywhere[kind] & within,
            },
            Type::Place(shape) | Type::Slice(shape) => {
                match kind_of(types, innermost(types, shape)) {
                    Some(kind) => self.elements[kind] & within,
                    None => within | Zones::FIELDS,
                }
            }
            _ => Zones::ALL,
        };
        Access { place, root, zones }
    }
}

/// None for an aggregate.
fn kind_of(types: &Types, shape: Shape) -> Option<usize> {
    match types[shape] {
        ShapeKind::Scalar(Type::Bool) => Some(0),
        ShapeKind::Scalar(Type::I32) => Some(1),
        ShapeKind::Scalar(Type::I64) => Some(2),
        ShapeKind::Scalar(Type::F32 | Type::F64) => Some(3),
        ShapeKind::Scalar(Type::Any) => Some(4),
        ShapeKind::Scalar(Type::Ref(_)) => Some(5),
        ShapeKind::Scalar(_) => Some(6),
        ShapeKind::Narrow { .. } => Some(NARROW),
        _ => None,
    }
}

/// The scalar or record that is left of a shape without its array dimensions.
fn innermost(types: &Types, mut shape: Shape) -> Shape {
    while let ShapeKind::Array(element, _) = types[shape] {
        shape = element;
    }
    shape
}
