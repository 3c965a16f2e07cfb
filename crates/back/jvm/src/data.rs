//! How the IR's types and memory look on the JVM.
//!
//! | IR | JVM |
//! |---|---|
//! | a record or array, inline | an object that its container owns; its place is the object |
//! | a scalar whose place escapes | an array of one element |
//! | a scalar's place, as a value | an array and an index |
//! | a slice | an array; with an offset and a length if such elements are ever subsliced |
//! | a place or slice in memory | its two or three values, packed in one object |
//! | `any` | an `Object`, which is a `Long` for an integer |
//! | a function | an `int`, which a method for its signature switches on |

use std::sync::Arc;

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use lectern_classfile::descriptor::dimensions;
use lectern_classfile::{Member, Name};
use lectern_ir::{Decls, Field, Global, Record, Shape, ShapeKind, Type, Types};
use lectern_typed::{Root, Survey};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use smol_str::format_smolstr;

use crate::MAIN;
use crate::names::Names;
use crate::routine::{INT, OBJECT, OBJECTS, member};

/// The JVM allows 255 dimensions. Arrays beyond this many are arrays of `Object`.
const MOST_DIMENSIONS: usize = 200;

/// The field of the class that wraps a vector.
pub(crate) const ELEMENTS: &str = "elements";

#[derive(Clone, Copy)]
pub(crate) enum Content {
    Scalar(Shape),
    Record(Record),
    /// An array of this many elements.
    Run(Shape, i32),
}

/// One thing that a record's object holds.
#[derive(Clone)]
pub(crate) struct Part {
    pub holder: Holder,
    pub content: Content,
}

#[derive(Clone)]
pub(crate) enum Holder {
    Member(Arc<Member>),
    /// Where there are no classes, a record is an `Object[]` of its aggregates and of one array
    /// for each shape of its scalars.
    Index(i32),
}

pub(crate) struct Data<'a> {
    pub types: &'a Types,
    pub has_classes: bool,
    subsliced: EntitySet<Shape>,
    /// The vectors that live in a class of their own, since `instanceof` could not tell their
    /// arrays from another vector's.
    pub wrapped: EntitySet<Shape>,
    stored: SecondaryMap<Shape, Name>,
    arrays: SecondaryMap<Shape, Name>,
    pub classes: PrimaryMap<Record, Name>,
    /// Without the parent's.
    pub parts: SecondaryMap<Record, Vec<Part>>,
    /// The part of its record, and the index within that if it is an array of scalars.
    fields: SecondaryMap<Field, (usize, i32)>,
    pub globals: PrimaryMap<Global, (Arc<Member>, Content)>,
}

impl<'a> Data<'a> {
    pub(crate) fn new(decls: &'a Decls, survey: &Survey, has_classes: bool) -> Data<'a> {
        let (types, mut names) = (&decls.types, Names::of_classes());
        let mut data = Data {
            types,
            has_classes,
            subsliced: survey.subsliced.clone(),
            wrapped: ambiguous_vectors(types, survey),
            stored: SecondaryMap::new(),
            arrays: SecondaryMap::new(),
            classes: types.records.values().map(|record| names.claim(&record.name)).collect(),
            parts: SecondaryMap::new(),
            fields: SecondaryMap::new(),
            globals: PrimaryMap::new(),
        };
        // A shape is interned after those that it mentions.
        for shape in types.shapes() {
            let stored = data.describe(shape);
            let is_too_deep = dimensions(&stored) == MOST_DIMENSIONS;
            data.arrays[shape] =
                if is_too_deep { OBJECTS.into() } else { format_smolstr!("[{stored}") };
            data.stored[shape] = stored;
        }
        types.records.keys().for_each(|record| data.lay_out(record, survey));
        let mut names = Names::of_fields();
        for (id, global) in &decls.globals {
            let content = data.variable(global.shape, survey.escaping.contains(&Root::Global(id)));
            let field = member(MAIN, &names.claim(&global.name), data.descriptor(content));
            data.globals.push((field, content));
        }
        data
    }

    fn describe(&self, shape: Shape) -> Name {
        match self.types[shape] {
            ShapeKind::Scalar(ty) => match &self.values(ty)[..] {
                [only] => only.clone(),
                _ => OBJECTS.into(),
            },
            ShapeKind::Narrow { bytes: 1, .. } => "B".into(),
            ShapeKind::Narrow { signed, .. } => if signed { "S" } else { "C" }.into(),
            ShapeKind::Record(_) if !self.has_classes => OBJECTS.into(),
            // The verifier lets any object pass for an interface, so nothing is gained by its name.
            ShapeKind::Record(record) if self.types.records[record].is_interface => OBJECT.into(),
            ShapeKind::Record(record) => format_smolstr!("L{};", self.classes[record]),
            ShapeKind::Vector(_) if self.wrapped.contains(shape) => {
                format_smolstr!("LVector$of{};", shape.as_u32())
            }
            ShapeKind::Array(element, _) | ShapeKind::Vector(element) => {
                self.arrays[element].clone()
            }
        }
    }

    fn lay_out(&mut self, record: Record, survey: &Survey) {
        let (mut names, mut parts) = (Names::of_fields(), vec![]);
        let mut part_of_shape: FxHashMap<Shape, usize> = FxHashMap::default();
        for &id in &self.types.records[record].fields {
            let field = &self.types.fields[id];
            let escapes = survey.escaping.contains(&Root::Field(id));
            let content = self.variable(field.shape, escapes || !self.has_classes);
            self.fields[id] = (parts.len(), 0);
            if self.has_classes {
                let (class, name) = (&self.classes[record], names.claim(&field.name));
                let holder = Holder::Member(member(class, &name, self.descriptor(content)));
                parts.push(Part { holder, content });
            } else if let Some(&part) = part_of_shape.get(&field.shape)
                && let Content::Run(_, count) = &mut parts[part].content
            {
                self.fields[id] = (part, *count);
                *count += 1;
            } else {
                if self.is_scalar(field.shape) {
                    part_of_shape.insert(field.shape, parts.len());
                }
                parts.push(Part { holder: Holder::Index(parts.len() as i32), content });
            }
        }
        self.parts[record] = parts;
    }

    pub(crate) fn is_scalar(&self, shape: Shape) -> bool {
        self.types.loaded_type(shape).is_some()
    }

    pub(crate) fn content(&self, shape: Shape) -> Content {
        match self.types[shape] {
            ShapeKind::Record(record) => Content::Record(record),
            // No JVM can make the longest array, so a longer one still exhausts the heap.
            ShapeKind::Array(element, length) => {
                Content::Run(element, length.try_into().unwrap_or(i32::MAX))
            }
            _ => Content::Scalar(shape),
        }
    }

    /// What a local, global or field holds.
    pub(crate) fn variable(&self, shape: Shape, escapes: bool) -> Content {
        if escapes && self.is_scalar(shape) { Content::Run(shape, 1) } else { self.content(shape) }
    }

    pub(crate) fn descriptor(&self, content: Content) -> &Name {
        match content {
            Content::Scalar(shape) => &self.stored[shape],
            Content::Record(record) => &self.stored[self.types.records[record].shape],
            Content::Run(element, _) => &self.arrays[element],
        }
    }

    /// The descriptor of a field or element that holds this shape, or of a reference to it.
    pub(crate) fn stored(&self, shape: Shape) -> &Name {
        &self.stored[shape]
    }

    pub(crate) fn array_of(&self, element: Shape) -> &Name {
        &self.arrays[element]
    }

    pub(crate) fn field(&self, field: Field) -> (&Part, i32) {
        let (part, index) = self.fields[field];
        (&self.parts[self.types.fields[field].owner][part], index)
    }

    /// A record's parts, with those that it inherits.
    pub(crate) fn all_parts(&self, record: Record) -> impl Iterator<Item = &Part> {
        self.types.ancestry(record).flat_map(|record| &self.parts[record])
    }

    /// Whether it is a slice that has an offset and a length of its own.
    pub(crate) fn is_window(&self, ty: Type) -> bool {
        matches!(ty, Type::Slice(element) if self.subsliced.contains(element))
    }

    /// The descriptors of the JVM values that stand for one value of this type.
    pub(crate) fn values(&self, ty: Type) -> SmallVec<[Name; 3]> {
        let only = match ty {
            Type::Void => return smallvec![],
            Type::Bool => "Z",
            Type::I32 | Type::Func(_) => "I",
            Type::I64 | Type::Addr | Type::Lanes => "J",
            Type::F32 => "F",
            Type::F64 => "D",
            Type::Any => OBJECT,
            Type::Place(shape) if self.is_scalar(shape) => {
                return smallvec![self.arrays[shape].clone(), INT];
            }
            Type::Ref(shape) | Type::Place(shape) => return smallvec![self.stored[shape].clone()],
            Type::Slice(element) if self.is_window(ty) => {
                return smallvec![self.arrays[element].clone(), INT, INT];
            }
            Type::Slice(element) => return smallvec![self.arrays[element].clone()],
        };
        smallvec![only.into()]
    }

    /// The descriptor of a type that is no place or slice; none for `void`.
    pub(crate) fn value(&self, ty: Type) -> Option<Name> {
        self.values(ty).pop()
    }
}

/// Of the vectors in an `any` whose arrays may pass for each other, the first keeps its bare array.
fn ambiguous_vectors(types: &Types, survey: &Survey) -> EntitySet<Shape> {
    let mut families: FxHashMap<Shape, Vec<Shape>> = FxHashMap::default();
    for &vector in &survey.boxed_vectors {
        let ShapeKind::Vector(element) = types[vector] else { continue };
        let family = match types[element] {
            ShapeKind::Narrow { bytes: 1, .. } => Shape::I8,
            ShapeKind::Scalar(Type::Func(_)) => Shape::I32,
            ShapeKind::Narrow { .. } => element,
            ShapeKind::Scalar(ty) if !ty.is_traced() => element,
            _ => Shape::ANY,
        };
        families.entry(family).or_default().push(vector);
    }
    let is_tested = |&vector: &Shape| survey.tested_vectors.contains(vector);
    let tested = families.values().filter(|family| family.iter().any(is_tested));
    let mut wrapped = EntitySet::new();
    wrapped.extend(tested.flat_map(|family| &family[1..]).copied());
    wrapped
}
