//! Types. A shape gives the layout, and the source type beside it the names and meanings.
//!
//! | In the IR | In DWARF |
//! |---|---|
//! | place | a reference |
//! | slice | a structure of `elements` and `length` |
//! | `ref` | a pointer to an *object*: a structure whose `DW_AT_discr_value` is its header |
//! | `any` | a structure whose `tag` names the one of its other members that holds |

use gimli::write::{AttributeValue, Expression, UnitEntryId};
use lectern_ir::debug::{Dimension, Meaning, Member, SourceType};
use lectern_ir::{Field, Objects, Record, Shape, ShapeKind, Type};
use lectern_source::with_stack;
use rustc_hash::FxHashMap;

use super::Writer;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Inline(Option<SourceType>, ShapeKind),
    Object(Option<SourceType>, Shape),
    Constant(UnitEntryId),
    /// What every object starts with.
    Header,
}

#[derive(Default)]
pub(super) struct Known {
    entries: FxHashMap<Key, UnitEntryId>,
}

/// Computes with the address of the value that is being looked at.
fn from_address(steps: impl FnOnce(&mut Expression)) -> AttributeValue {
    let mut expression = Expression::new();
    expression.op(gimli::DW_OP_push_object_address);
    steps(&mut expression);
    AttributeValue::Exprloc(expression)
}

impl<'a> Writer<'a> {
    /// Describes every class, since a reference may lead to any heir and an `any` to all.
    pub(super) fn classes(&mut self) {
        let classes = &self.linker.program.objects.classes;
        classes.all().for_each(|class| _ = self.object(None, classes.shape(class)));
    }

    pub(super) fn exceptions(&mut self) {
        let names = &self.linker.decls.debug.exceptions;
        if !names.is_empty() {
            self.enumeration("exception kind", 4, (0..).zip(names.iter().map(String::as_str)));
        }
    }

    pub(super) fn type_of(&mut self, source: Option<SourceType>, shape: Shape) -> UnitEntryId {
        self.inline(source, self.linker.decls.types[shape])
    }

    pub(super) fn value_type(&mut self, source: Option<SourceType>, ty: Type) -> UnitEntryId {
        self.inline(source, ShapeKind::Scalar(ty))
    }

    pub(super) fn constant_type(&mut self, ty: UnitEntryId) -> UnitEntryId {
        self.once(Key::Constant(ty), |this| this.wrapper(gimli::DW_TAG_const_type, "", ty))
    }

    fn once(&mut self, key: Key, make: impl FnOnce(&mut Self) -> UnitEntryId) -> UnitEntryId {
        self.types.entries.get(&key).copied().unwrap_or_else(|| {
            let entry = with_stack(|| make(self));
            self.types.entries.insert(key, entry);
            entry
        })
    }

    fn meaning(&self, source: Option<SourceType>) -> (&'a str, &'a Meaning) {
        let known = source.map(|source| &self.linker.decls.debug.types[source]);
        known.map_or(("", &Meaning::Plain), |(name, meaning)| (name, meaning))
    }

    fn inline(&mut self, source: Option<SourceType>, kind: ShapeKind) -> UnitEntryId {
        let (types, (name, meaning)) = (&self.linker.decls.types, self.meaning(source));
        let source = source.filter(|_| !matches!(kind, ShapeKind::Record(_)));
        self.once(Key::Inline(source, kind), |this| match kind {
            ShapeKind::Scalar(Type::Place(shape)) => {
                let target = this.type_of(source, shape);
                this.pointer(gimli::DW_TAG_reference_type, target)
            }
            ShapeKind::Scalar(Type::Ref(shape)) => {
                let object = this.object(source, shape);
                let pointer = this.pointer(gimli::DW_TAG_pointer_type, object);
                this.named(name, pointer)
            }
            ShapeKind::Scalar(Type::Slice(element)) => {
                let (slice, array) = (this.structure(name, 16), this.array(source, element, None));
                let elements = this.pointer(gimli::DW_TAG_pointer_type, array);
                let length = this.value_type(None, Type::I32);
                this.member(slice, "elements", elements, 0);
                this.member(slice, "length", length, 8);
                this.set_flag(slice, gimli::DW_AT_artificial);
                slice
            }
            ShapeKind::Scalar(Type::Any) => this.any(name, meaning),
            ShapeKind::Scalar(Type::Bool) => this.base(name, "bool", gimli::DW_ATE_boolean, 1),
            ShapeKind::Scalar(Type::F32) => this.base(name, "float", gimli::DW_ATE_float, 4),
            ShapeKind::Scalar(Type::F64) => this.base(name, "double", gimli::DW_ATE_float, 8),
            ShapeKind::Scalar(ty) => this.integer(source, ty.bits() as u8 / 8, true),
            ShapeKind::Narrow { bytes, signed } => this.integer(source, bytes, signed),
            ShapeKind::Record(record) => {
                let data = &types.records[record];
                let entry = this.structure(record_name(&data.name), types.size_of(data.shape));
                this.types.entries.insert(Key::Inline(None, kind), entry);
                this.members(entry, record, 0);
                entry
            }
            ShapeKind::Array(element, length) => {
                let array = this.array(source, element, Some(AttributeValue::Udata(length.into())));
                this.named(name, array)
            }
            ShapeKind::Vector(element) => this.array(source, element, None),
        })
    }

    fn integer(&mut self, source: Option<SourceType>, bytes: u8, is_signed: bool) -> UnitEntryId {
        let (name, meaning) = self.meaning(source);
        match meaning {
            Meaning::Enumeration(literals) => {
                self.enumeration(name, bytes, (0..).zip(literals.iter().map(String::as_str)))
            }
            Meaning::Character if bytes > 1 => self.base(name, "char", gimli::DW_ATE_UTF, bytes),
            Meaning::Character => self.base(name, "char", gimli::DW_ATE_signed_char, bytes),
            Meaning::Scaled => self.shifted(name, gimli::DW_ATE_signed, 3),
            _ if bytes == 1 && source.is_none() && is_signed => {
                self.base(name, "char", gimli::DW_ATE_signed_char, 1)
            }
            _ => {
                let encoding =
                    if is_signed { gimli::DW_ATE_signed } else { gimli::DW_ATE_unsigned };
                self.base(name, if bytes == 8 { "long" } else { "int" }, encoding, bytes)
            }
        }
    }

    fn base(
        &mut self,
        name: &str,
        default: &str,
        encoding: gimli::DwAte,
        bytes: u8,
    ) -> UnitEntryId {
        let entry =
            self.add_to_root(gimli::DW_TAG_base_type, if name.is_empty() { default } else { name });
        self.set(entry, gimli::DW_AT_encoding, AttributeValue::Encoding(encoding));
        self.set_number(entry, gimli::DW_AT_byte_size, bytes.into());
        entry
    }

    /// A number in the upper bits of a word.
    fn shifted(&mut self, name: &str, encoding: gimli::DwAte, shift: u64) -> UnitEntryId {
        let entry = self.base(name, "integer", encoding, 8);
        self.set_number(entry, gimli::DW_AT_bit_size, 64 - shift);
        self.set_number(entry, gimli::DW_AT_data_bit_offset, shift);
        entry
    }

    fn enumeration<'n>(
        &mut self,
        name: &str,
        bytes: u8,
        literals: impl Iterator<Item = (u64, &'n str)>,
    ) -> UnitEntryId {
        let entry = self.add_to_root(gimli::DW_TAG_enumeration_type, name);
        self.set_number(entry, gimli::DW_AT_byte_size, bytes.into());
        for (value, literal) in literals {
            let literal = self.add(entry, gimli::DW_TAG_enumerator, literal);
            self.set_number(literal, gimli::DW_AT_const_value, value);
        }
        entry
    }

    fn wrapper(&mut self, tag: gimli::DwTag, name: &str, inner: UnitEntryId) -> UnitEntryId {
        let entry = self.add_to_root(tag, name);
        self.set_type(entry, inner);
        entry
    }

    fn named(&mut self, name: &str, ty: UnitEntryId) -> UnitEntryId {
        if name.is_empty() { ty } else { self.wrapper(gimli::DW_TAG_typedef, name, ty) }
    }

    fn pointer(&mut self, tag: gimli::DwTag, target: UnitEntryId) -> UnitEntryId {
        let entry = self.wrapper(tag, "", target);
        self.set_number(entry, gimli::DW_AT_byte_size, 8);
        entry
    }

    fn structure(&mut self, name: &str, size: u64) -> UnitEntryId {
        let entry = self.add_to_root(gimli::DW_TAG_structure_type, name);
        self.set_number(entry, gimli::DW_AT_byte_size, size);
        entry
    }

    fn member(
        &mut self,
        parent: UnitEntryId,
        name: &str,
        ty: UnitEntryId,
        offset: u64,
    ) -> UnitEntryId {
        let entry = self.add(parent, gimli::DW_TAG_member, name);
        self.set_type(entry, ty);
        self.set_number(entry, gimli::DW_AT_data_member_location, offset);
        entry
    }

    /// `count` is for all the elements, and serves where the source's dimensions do not tell.
    fn array(
        &mut self,
        source: Option<SourceType>,
        mut element: Shape,
        count: Option<AttributeValue>,
    ) -> UnitEntryId {
        const UNKNOWN: &[Dimension] = &[Dimension { index: None, first: Some(0), length: None }];
        let types = &self.linker.decls.types;
        let (part, dimensions) = match self.meaning(source).1 {
            Meaning::Array(part, dimensions) => (Some(*part), &dimensions[..]),
            _ => (None, UNKNOWN),
        };
        // Arrays of arrays that the source counts as dimensions of one.
        let is_nested = matches!(self.meaning(part).1, Meaning::Array(..)) || part.is_none();
        while let (ShapeKind::Array(inner, _), false) = (types[element], is_nested) {
            element = inner;
        }
        let element = self.type_of(part, element);
        let entry = self.wrapper(gimli::DW_TAG_array_type, "", element);
        for dimension in dimensions {
            let range = self.add(entry, gimli::DW_TAG_subrange_type, "");
            if dimension.index.is_some() {
                let index = self.value_type(dimension.index, Type::I32);
                self.set_type(range, index);
            }
            if let Some(first) = dimension.first {
                self.set(range, gimli::DW_AT_lower_bound, AttributeValue::Sdata(first));
            }
            let whole = count.clone().filter(|_| dimensions.len() == 1);
            if let Some(length) = dimension.length.map(AttributeValue::Udata).or(whole) {
                self.set(range, gimli::DW_AT_count, length);
            }
        }
        entry
    }

    /// A record's fields, after those of its ancestors, in the source's order.
    fn members(&mut self, entry: UnitEntryId, record: Record, start: u64) {
        let (types, described) = (&self.linker.decls.types, &self.linker.decls.debug.members);
        let mut fields: Vec<Field> = vec![];
        for ancestor in types.ancestry(record) {
            let own = fields.len();
            fields.extend(&types.records[ancestor].fields);
            fields[own..].sort_by_key(|field| described.get(field).map(|member| member.rank));
            fields[own..].reverse();
        }
        // Each tag's variant part, and the variant for each of its values.
        let (mut parts, mut variants) = (FxHashMap::default(), FxHashMap::default());
        let mut entries: FxHashMap<Field, UnitEntryId> = FxHashMap::default();
        for &field in fields.iter().rev() {
            let (data, member) = (&types.fields[field], described.get(&field));
            let parent = match member.and_then(|member| member.guard) {
                None => entry,
                Some((tag, value)) => *variants.entry((tag, value)).or_insert_with(|| {
                    let around = self.dwarf.unit.get(entries[&tag]).parent().unwrap_or(entry);
                    let part = *parts
                        .entry(tag)
                        .or_insert_with(|| self.variant_part(around, entries[&tag]));
                    let variant = self.add(part, gimli::DW_TAG_variant, "");
                    self.set_number(variant, gimli::DW_AT_discr_value, value as u64);
                    variant
                }),
            };
            let name = member.map_or(&data.name, |Member { name, .. }| name);
            let ty = self.type_of(member.map(|member| member.ty), data.shape);
            entries.insert(field, self.member(parent, name, ty, start + data.offset));
        }
    }

    fn variant_part(&mut self, parent: UnitEntryId, tag: UnitEntryId) -> UnitEntryId {
        let part = self.add(parent, gimli::DW_TAG_variant_part, "");
        self.set(part, gimli::DW_AT_discr, AttributeValue::UnitRef(tag));
        part
    }

    /// A record or a vector as it lies on the heap.
    fn object(&mut self, source: Option<SourceType>, shape: Shape) -> UnitEntryId {
        let (types, objects) = (&self.linker.decls.types, &self.linker.program.objects);
        let is_vector = matches!(types[shape], ShapeKind::Vector(_));
        let source =
            source.filter(|_| is_vector && matches!(self.meaning(source).1, Meaning::Array(..)));
        let key = Key::Object(source, shape);
        self.once(key, |this| {
            let name = if let ShapeKind::Record(record) = types[shape] {
                record_name(&types.records[record].name)
            } else {
                ""
            };
            let entry = this.structure(name, objects.size(types, shape));
            this.types.entries.insert(key, entry);
            this.set_number(entry, gimli::DW_AT_discr_value, objects.header(shape) as u64);
            match types[shape] {
                ShapeKind::Record(record) if objects.is_pair(shape) => {
                    let untagged = from_address(|steps| {
                        steps.op_consts(!Objects::TAG_MASK);
                        steps.op(gimli::DW_OP_and);
                    });
                    this.set(entry, gimli::DW_AT_data_location, untagged);
                    this.members(entry, record, 0);
                }
                ShapeKind::Record(record) => {
                    let header = this.header();
                    let class = this.member(entry, "class", header, 0);
                    this.set_flag(class, gimli::DW_AT_artificial);
                    this.members(entry, record, Objects::HEADER_BYTES as u64);
                    if let Some(parent) = types.records[record].parent {
                        let parent = this.object(None, types.records[parent].shape);
                        this.set(
                            entry,
                            gimli::DW_AT_containing_type,
                            AttributeValue::UnitRef(parent),
                        );
                    }
                }
                kind => {
                    let ShapeKind::Vector(element) = kind else { unreachable!("it is an object") };
                    let count = from_address(|steps| {
                        steps.op_constu((Objects::HEADER_BYTES - Objects::LENGTH_OFFSET) as u64);
                        steps.op(gimli::DW_OP_minus);
                        steps.op_deref_size(4);
                    });
                    let (length, array) = (
                        this.value_type(None, Type::I32),
                        this.array(source, element, Some(count)),
                    );
                    this.member(entry, "length", length, Objects::LENGTH_OFFSET as u64);
                    this.member(entry, "elements", array, Objects::HEADER_BYTES as u64);
                    this.set_flag(entry, gimli::DW_AT_artificial);
                }
            }
            entry
        })
    }

    /// An enumeration of the records, so that any debugger shows an object's dynamic class.
    fn header(&mut self) -> UnitEntryId {
        let (types, objects) = (&self.linker.decls.types, &self.linker.program.objects);
        let records = types
            .records
            .values()
            .map(|data| (objects.header(data.shape) as u64, record_name(&data.name)));
        self.once(Key::Header, |this| this.enumeration("class", 4, records))
    }

    fn any(&mut self, name: &str, meaning: &Meaning) -> UnitEntryId {
        let (types, objects) = (&self.linker.decls.types, &self.linker.program.objects);
        let has_booleans = *meaning == Meaning::NumberOrBoolean;
        let bits = Objects::TAG_BITS as u64 + u64::from(has_booleans);
        let (integer, header) =
            (self.shifted("integer", gimli::DW_ATE_signed, bits), self.header());
        let [to_pair, to_object] =
            [(); 2].map(|()| self.pointer(gimli::DW_TAG_pointer_type, header));
        let mut cases = vec![("integer", integer, vec![Objects::INT_TAG])];
        if has_booleans {
            let boolean = self.shifted("boolean", gimli::DW_ATE_boolean, bits);
            cases.push(("boolean", boolean, vec![Objects::INT_TAG | 1 << Objects::TAG_BITS]));
        }
        let tags = |tag: i64| (tag..1 << bits).step_by(8).collect();
        let pair =
            types.records.values().map(|data| data.shape).find(|&shape| objects.is_pair(shape));
        cases.extend(pair.map(|_| ("pair", to_pair, tags(Objects::PAIR_TAG))));
        cases.push(("object", to_object, tags(0)));

        let entry = self.structure(if name.is_empty() { "any" } else { name }, 8);
        let names =
            cases.iter().flat_map(|(name, _, tags)| tags.iter().map(|&tag| (tag as u64, *name)));
        let (tag, kinds) =
            (self.add(entry, gimli::DW_TAG_member, "tag"), self.enumeration("", 4, names));
        self.set_type(tag, kinds);
        self.set_number(tag, gimli::DW_AT_data_bit_offset, 0);
        self.set_number(tag, gimli::DW_AT_bit_size, bits);
        cases.iter().for_each(|&(name, ty, _)| _ = self.member(entry, name, ty, 0));
        // The fields of a pair are `any` again, so its pointer gets its target last.
        if let Some(pair) = pair {
            let target = self.object(None, pair);
            self.set_type(to_pair, target);
        }
        entry
    }
}

/// Without the number that made it unique.
fn record_name(name: &str) -> &str {
    name.rsplit_once('.')
        .filter(|(_, end)| end.parse::<u32>().is_ok())
        .map_or(name, |(stem, _)| stem)
}
