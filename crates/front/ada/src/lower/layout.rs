//! The shapes of Ada's types in memory.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use lectern_ir::{Field, Record, Shape, ShapeKind, Type};
use lectern_source::with_stack;

use super::Lowerer;
use crate::typed::{TypeId, TypeKind};

/// A larger array lives apart from its frame or record, so that it fails with `Storage_Error`.
const MOST_INLINE_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub(super) struct Layouts {
    known: SecondaryMap<TypeId, Option<Layout>>,
    /// Each record type's own record, and for any other designated subtype one that boxes it.
    records: SecondaryMap<TypeId, Option<Record>>,
    fields: SecondaryMap<TypeId, Option<Rc<[Field]>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// For an array that is not inline, a reference to its vector.
    pub shape: Shape,
    pub is_inline: bool,
    /// Whether it owns vectors, which creating it must allocate and copying it must not share.
    pub owns_vectors: bool,
    /// Whether a new object needs more than zeros.
    pub has_defaults: bool,
}

impl Lowerer<'_> {
    pub(super) fn layout(&mut self, ty: TypeId) -> Layout {
        if let Some(layout) = self.layouts.known[ty] {
            return layout;
        }
        let layout = with_stack(|| self.lay_out(self.types.view(ty)));
        *self.layouts.known[ty].insert(layout)
    }

    fn lay_out(&mut self, ty: TypeId) -> Layout {
        let plain =
            |shape| Layout { shape, is_inline: true, owns_vectors: false, has_defaults: false };
        plain(match self.types.kind(ty) {
            TypeKind::Integer { bits: 8 } | TypeKind::Character => Shape::I8,
            TypeKind::Integer { bits: 16 } => Shape::I16,
            TypeKind::Enumeration(literals) if literals.len() <= 256 => Shape::U8,
            TypeKind::Array { component, .. } => {
                let element = self.layout(*component);
                let size = self.b.types().size_of(element.shape).max(1);
                let count = self
                    .static_count(ty)
                    .filter(|count| count.saturating_mul(size) <= MOST_INLINE_BYTES);
                let shape = match count {
                    Some(count) => {
                        self.b.types().shape(ShapeKind::Array(element.shape, count as u32))
                    }
                    None => {
                        let vector = self.vector_type(element.shape);
                        self.b.types().scalar(vector)
                    }
                };
                let is_inline = count.is_some();
                return Layout {
                    shape,
                    is_inline,
                    owns_vectors: element.owns_vectors || !is_inline,
                    ..element
                };
            }
            TypeKind::Record(fields) => {
                let record = self.record_of(ty);
                let mut whole = plain(self.b.types().records[record].shape);
                for field in fields.iter() {
                    let part = self.layout(field.ty);
                    whole.owns_vectors |= part.owns_vectors;
                    whole.has_defaults |=
                        part.has_defaults || field.default.is_some() || field.is_tag;
                }
                self.fields(ty);
                return whole;
            }
            _ => {
                let ty = self.value_type(ty);
                self.b.types().scalar(ty)
            }
        })
    }

    /// How many components an array subtype has, if its bounds are static.
    fn static_count(&self, ty: TypeId) -> Option<u64> {
        self.types.index_constraint(ty)?.iter().try_fold(1u64, |count, &index| {
            let (low, high) = self.types.static_range(index)?;
            count.checked_mul(if low > high { 0 } else { high.abs_diff(low).checked_add(1)? })
        })
    }

    pub(super) fn vector_type(&mut self, element: Shape) -> Type {
        Type::Ref(self.b.types().shape(ShapeKind::Vector(element)))
    }

    pub(super) fn component(&self, array: TypeId) -> TypeId {
        self.types.array(array).map_or(TypeId::CHARACTER, |(_, component)| component)
    }

    pub(super) fn element_shape(&mut self, array: TypeId) -> Shape {
        self.layout(self.component(array)).shape
    }

    /// The IR type of a value that is not composite.
    pub(super) fn value_type(&mut self, ty: TypeId) -> Type {
        match *self.types.kind(ty) {
            TypeKind::Void => Type::Void,
            TypeKind::Boolean => Type::Bool,
            TypeKind::Text => Type::Ref(Shape::BYTES),
            TypeKind::Access(designated) => {
                let record = self.record_of(designated);
                Type::Ref(self.b.types().records[record].shape)
            }
            _ => self.position_type(ty),
        }
    }

    /// The IR type in which a scalar type's values are ordered, and its bounds kept.
    pub(super) fn position_type(&self, ty: TypeId) -> Type {
        match self.types.kind(ty) {
            TypeKind::Integer { bits: 64 } => Type::I64,
            TypeKind::Float { .. } if self.types.float_bits(ty) == 32 => Type::F32,
            TypeKind::Float { .. } => Type::F64,
            _ => Type::I32,
        }
    }

    fn record_key(&self, ty: TypeId) -> TypeId {
        if self.types.is_array(ty) { self.types.view(ty) } else { self.types.base(ty) }
    }

    /// The record that an object of this subtype is on the heap. It may have no fields yet, which
    /// lets types refer to each other.
    pub(super) fn record_of(&mut self, ty: TypeId) -> Record {
        let key = self.record_key(ty);
        let name = &self.types[key].name;
        *self.layouts.records[key]
            .get_or_insert_with(|| self.b.types().add_record(&name.replace(' ', "_"), None))
    }

    /// The fields of [`Lowerer::record_of`]. A box has the value, and then the bounds of an
    /// unconstrained array.
    pub(super) fn fields(&mut self, ty: TypeId) -> Rc<[Field]> {
        let (key, types) = (self.record_key(ty), self.types);
        if let Some(fields) = &self.layouts.fields[key] {
            return fields.clone();
        }
        let mut parts: Vec<(String, Shape)> = match types.fields(key) {
            Some(fields) => fields
                .iter()
                .map(|field| (field.spelling.to_string(), self.layout(field.ty).shape))
                .collect(),
            None => vec![("all".to_owned(), self.layout(key).shape)],
        };
        if let Some((indices, _)) = types.array(key).filter(|_| types.is_unconstrained_array(key)) {
            for (dimension, &index) in (1..).zip(indices.iter()) {
                let position = self.position_type(index);
                let shape = self.b.types().scalar(position);
                parts.extend(["first", "last"].map(|end| (format!("{end}{dimension}"), shape)));
            }
        }
        let record = self.record_of(key);
        let fields = parts
            .iter()
            .map(|(name, shape)| self.b.types().add_field(record, name, *shape))
            .collect();
        let fields = Rc::clone(self.layouts.fields[key].insert(fields));
        self.describe_members(key, &fields);
        fields
    }
}
