//! Reads a value by its DWARF type, and by what each language makes of the shared kinds of object.

use gimli::{DW_AT_count, DW_AT_data_bit_offset, DW_AT_data_member_location, DW_AT_discr_value, DW_AT_encoding};

use super::{Array, Dimension, Object, Record, Scalar, Storage, Value, View};
use crate::plumbing::Result;
use crate::program::{Entry, Memory, Style};
use crate::stack::Inspector;

/// No text that is compared or shown needs more.
const LONGEST_TEXT: u64 = 1 << 24;

impl<'p> Inspector<'_, 'p> {
    fn bits(self, storage: &Storage, size: u64) -> Result<u64> {
        let mut word = storage.read(size, self.process)?;
        word.resize(8, 0);
        Ok(u64::from_le_bytes(word.try_into().expect("it has 8 bytes")))
    }

    /// The variable itself, behind a reference parameter or the cell of a captured Scheme variable.
    pub(crate) fn settle(self, mut object: Object<'p>) -> Result<Object<'p>> {
        let ty = object.ty.bare();
        let is_cell = ty.tag() == gimli::DW_TAG_pointer_type && self.program.style == Style::Scheme && ty.ty()?.name() == "cell";
        if ty.tag() == gimli::DW_TAG_reference_type || is_cell {
            (object.ty, object.storage) = (ty.ty()?, Storage::Memory(self.bits(&object.storage, 8)?));
        }
        if is_cell { self.member(&object, "value") } else { Ok(object) }
    }

    pub(super) fn view(self, value: &Value<'p>) -> Result<View<'p>> {
        match value {
            Value::Computed(scalar) => Ok(View::Scalar(scalar.clone())),
            Value::Row(array) => Ok(View::Array(array.clone())),
            Value::Object(object) => self.view_object(self.settle(object.clone())?),
        }
    }

    fn view_object(self, object: Object<'p>) -> Result<View<'p>> {
        let ty = object.ty.bare();
        match ty.tag() {
            gimli::DW_TAG_pointer_type => self.follow(&object),
            gimli::DW_TAG_array_type => self.array(ty, object.storage, &object.bounds, None),
            gimli::DW_TAG_structure_type if is_tagged(ty) => {
                let tag = ty.child_named("tag").expect("it is tagged");
                let bits = self.bits(&object.storage, 1)? & ((1 << tag.number(gimli::DW_AT_bit_size).unwrap_or(0)) - 1);
                let name = tag.ty()?.literal(bits as i64).ok_or_else(|| error!("the value has no valid tag"))?;
                self.view_object(self.member(&object, name)?)
            }
            // A slice, or a vector on the heap.
            gimli::DW_TAG_structure_type if ty.is_artificial() => {
                let length = self.integer(&Value::Object(self.member(&object, "length")?))?;
                let Object { mut ty, mut storage, .. } = self.member(&object, "elements")?;
                if ty.tag() == gimli::DW_TAG_pointer_type {
                    (ty, storage) = (ty.ty()?, Storage::Memory(self.bits(&storage, 8)?));
                }
                self.array(ty, storage, &object.bounds, Some(length.max(0) as u64))
            }
            gimli::DW_TAG_structure_type => {
                let mut fields = vec![];
                self.gather_fields(ty, &object.storage, &mut fields)?;
                self.interpret(Record { ty, address: None, fields })
            }
            _ => Ok(View::Scalar(number_as(ty, self.bits(&object.storage, ty.size().unwrap_or(8))?))),
        }
    }

    fn member(self, object: &Object<'p>, name: &str) -> Result<Object<'p>> {
        let member = object.ty.bare().child_named(name).ok_or_else(|| error!("there is no member `{name}`"))?;
        Ok(Object::new(member.ty()?, object.storage.plus(member.number(DW_AT_data_member_location).unwrap_or(0))))
    }

    /// Of a structure or of one of its variants.
    fn gather_fields(self, whole: Entry<'p>, storage: &Storage, fields: &mut Vec<(&'static str, Object<'p>)>) -> Result<()> {
        let part = |member: Entry<'p>| -> Result<_> {
            Ok(Object::new(member.ty()?, storage.plus(member.number(DW_AT_data_member_location).unwrap_or(0))))
        };
        for member in whole.children().filter(|member| !member.is_artificial()) {
            let Some(tag) = member.link(gimli::DW_AT_discr) else {
                fields.push((member.name(), part(member)?));
                continue;
            };
            let value = self.integer(&Value::Object(part(tag)?))? as u64;
            if let Some(variant) = member.children().find(|it| it.number(DW_AT_discr_value) == Some(value)) {
                self.gather_fields(variant, storage, fields)?;
            }
        }
        Ok(())
    }

    fn follow(self, pointer: &Object<'p>) -> Result<View<'p>> {
        let (mut ty, mut address) = (pointer.ty.bare().ty()?, self.bits(&pointer.storage, 8)?);
        if address == 0 {
            let is_string = self.program.style == Style::C && ty.name() == "text_data";
            return Ok(View::Scalar(if is_string { Scalar::Text(vec![]) } else { Scalar::Null }));
        }
        if ty.has(gimli::DW_AT_data_location) {
            address &= !7;
        } else if !ty.is_artificial() {
            let class = self.program.class(self.process.number(address, 4)?);
            ty = class.ok_or_else(|| error!("there is no object at {address:#x}"))?;
        }
        let view = self.view_object(Object { ty, storage: Storage::Memory(address), bounds: pointer.bounds.clone() })?;
        match view {
            View::Array(array) if self.program.style == Style::Scheme => self.scheme_vector(array),
            View::Record(record) => Ok(View::Record(Record { address: Some(address), ..record })),
            other => Ok(other),
        }
    }

    /// The records that stand for something simpler.
    fn interpret(self, mut record: Record<'p>) -> Result<View<'p>> {
        record.fields.retain(|(name, _)| self.program.style != Style::C || !name.is_empty());
        let first = record.fields.first().map_or("", |&(name, _)| name);
        match (self.program.style, record.ty.name(), first) {
            (Style::Scheme, "flonum", "value") if record.is_a("flonum") => self.view_object(record.fields.remove(0).1),
            (Style::Scheme, "char", "code") if record.is_a("char") => {
                Ok(View::Scalar(Scalar::Character(self.bits(&record.fields[0].1.storage, 4)? as u32)))
            }
            (Style::C, "text_data", "bytes") => {
                let mut view = self.view_object(record.fields[0].1.clone())?;
                if let View::Array(room) = &mut view {
                    room.dimensions[0].length = self.bits(&record.fields[1].1.storage, 4)?;
                }
                Ok(view)
            }
            (Style::C, "java.lang.String" | "java.lang.StringBuilder" | "java.lang.StringBuffer", "chars") => {
                let part = |name| record.fields.iter().find(|field| field.0 == name).map(|field| self.bits(&field.1.storage, 4));
                let mut view = self.view_object(record.fields[0].1.clone())?;
                if let View::Array(chars) = &mut view {
                    chars.storage = chars.storage.plus(2 * part("start").unwrap_or(Ok(0))?);
                    chars.dimensions[0].length = part("length").unwrap_or(Ok(chars.dimensions[0].length))?;
                    chars.is_text = true;
                }
                Ok(view)
            }
            // Java's arrays of some types keep each element in a record.
            (Style::C, name, "element") if name.ends_with("[]") => self.view_object(record.fields.remove(0).1),
            // What an access value designates, if that is no record, lies in a box with its bounds.
            (Style::Ada, _, "all") => {
                let bounds = record.fields.split_off(1).into_iter().map(|(name, bound)| (&name[first.len()..], bound));
                record.fields[0].1.bounds = bounds.collect();
                Ok(View::Record(record))
            }
            _ => Ok(View::Record(record)),
        }
    }

    /// Bytes are a symbol or a constant, and 32-bit numbers are a string.
    fn scheme_vector(self, mut array: Array<'p>) -> Result<View<'p>> {
        if array.element.size() != Some(1) {
            array.is_text = array.element.size() == Some(4);
            return Ok(View::Array(array));
        }
        Ok(View::Scalar(match &self.text(&array, LONGEST_TEXT)?[..] {
            b"\xff#t" => Scalar::Boolean(true),
            b"\xff#f" => Scalar::Boolean(false),
            [0xff, name @ ..] => Scalar::Symbol(format!("#<{}>", String::from_utf8_lossy(name))),
            name => Scalar::Symbol(String::from_utf8_lossy(name).into_owned()),
        }))
    }

    /// `count` is the number of all its elements, where a slice or a vector tells.
    fn array(self, ty: Entry<'p>, storage: Storage, bounds: &[(&str, Object<'p>)], count: Option<u64>) -> Result<View<'p>> {
        let (mut dimensions, mut unknown) = (vec![], vec![]);
        for (at, range) in ty.children().enumerate() {
            let bound = |attribute: &str| {
                let name = if at == 0 { attribute.to_owned() } else { format!("{attribute}({})", at + 1) };
                let (_, object) = bounds.iter().rfind(|(own, _)| *own == name)?;
                self.integer(&Value::Object(object.clone())).ok()
            };
            let first = range.number(gimli::DW_AT_lower_bound).map(|first| first as i64).or(bound("'First"));
            let spanned = || bound("'Last")?.checked_sub(first?)?.checked_add(1);
            let length = range.number(DW_AT_count).or(bound("'Length").or_else(spanned).map(|it| it.max(0) as u64));
            unknown.extend(length.is_none().then_some(at));
            dimensions.push(Dimension { index: range.link(gimli::DW_AT_type), first, length: length.unwrap_or(1) });
        }
        let known = dimensions.iter().fold(1, |all: u64, dimension| all.saturating_mul(dimension.length));
        match (&unknown[..], count) {
            ([], _) => {}
            (&[only], Some(count)) => dimensions[only].length = count.checked_div(known).unwrap_or(0),
            // Rows of unknown length are shown as one.
            (_, Some(length)) => dimensions = vec![Dimension { index: None, first: None, length }],
            (_, None) => return Err(crate::Error::OptimizedOut),
        }
        let element = ty.ty()?;
        let is_text = element.bare().number(DW_AT_encoding) == Some(gimli::DW_ATE_signed_char.0.into());
        Ok(View::Array(Array { element, storage, dimensions, is_text }))
    }

    /// The first `most` characters of a string.
    pub(super) fn text(self, array: &Array, most: u64) -> Result<Vec<u8>> {
        let width = array.size_from(1);
        let bytes = array.storage.read(array.dimensions[0].length.min(most) * width, self.process)?;
        if width == 1 {
            return Ok(bytes);
        } else if width == 2 {
            let units: Vec<u16> = bytes.as_chunks().0.iter().map(|&unit| u16::from_le_bytes(unit)).collect();
            return Ok(String::from_utf16_lossy(&units).into_bytes());
        }
        let characters = bytes.as_chunks().0.iter().map(|&code| char::from_u32(u32::from_le_bytes(code)));
        Ok(characters.map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER)).collect::<String>().into_bytes())
    }

    /// A value as far as operators care.
    pub(crate) fn scalar(self, value: &Value<'p>) -> Result<Scalar<'p>> {
        match self.view(value)? {
            View::Scalar(scalar) => Ok(scalar),
            View::Array(array) if array.is_text && array.dimensions.len() == 1 => Ok(Scalar::Text(self.text(&array, LONGEST_TEXT)?)),
            View::Record(Record { address: Some(address), .. }) => Ok(Scalar::Address(address)),
            View::Array(Array { storage: Storage::Memory(address), .. }) if self.program.style == Style::Scheme => Ok(Scalar::Address(address)),
            _ => Err(error!("{} is no single value; name a field or an element of it", self.show(value))),
        }
    }

    /// A number, or the position of a character or a literal.
    pub(crate) fn integer(self, value: &Value<'p>) -> Result<i64> {
        self.scalar(value)?.position().ok_or_else(|| error!("{} is no integer", self.show(value)))
    }

    /// The memory that a watchpoint on a value covers. For a slice that is its elements.
    pub(crate) fn extent(self, value: Value<'p>) -> Result<Option<(Value<'p>, u64, u64)>> {
        let value = match value {
            Value::Object(object) => {
                let object = self.settle(object)?;
                let is_indirect = object.ty.bare().is_artificial() || !object.bounds.is_empty();
                match is_indirect.then(|| self.view_object(object.clone())).transpose()? {
                    Some(View::Array(array)) => Value::Row(array),
                    _ => Value::Object(object),
                }
            }
            other => other,
        };
        let (storage, size) = match &value {
            Value::Computed(_) => return Ok(None),
            Value::Object(object) => (&object.storage, object.ty.size().unwrap_or(0)),
            Value::Row(array) => (&array.storage, array.size_from(0)),
        };
        match *storage {
            Storage::Memory(address) => Ok(Some((value, address, size))),
            Storage::Copy(_) => Err(error!("the optimizer has given it no memory of its own; debug with `-O0`")),
        }
    }
}

impl Scalar<'_> {
    pub(super) fn position(&self) -> Option<i64> {
        match *self {
            Scalar::Integer(value) | Scalar::Literal(_, value) => Some(value),
            Scalar::Character(code) => Some(code.into()),
            Scalar::Boolean(truth) => Some(truth.into()),
            _ => None,
        }
    }
}

impl Value<'_> {
    /// Whether a collection may change its bytes without changing the value.
    pub(crate) fn holds_references(&self) -> bool {
        fn holds(entry: Entry) -> bool {
            let is_part = |child: &Entry| child.tag() != gimli::DW_TAG_subrange_type;
            matches!(entry.tag(), gimli::DW_TAG_pointer_type | gimli::DW_TAG_reference_type)
                || entry.ty().into_iter().chain(entry.children().filter(is_part)).any(holds)
        }
        match self {
            Value::Computed(_) => false,
            Value::Object(Object { ty, .. }) | Value::Row(Array { element: ty, .. }) => holds(*ty),
        }
    }
}

/// Whether it is an `any`.
pub(super) fn is_tagged(ty: Entry) -> bool {
    ty.children().next().is_some_and(|first| first.has(gimli::DW_AT_bit_size))
}

/// What some bits mean in a base type or an enumeration.
pub(super) fn number_as(ty: Entry<'_>, bits: u64) -> Scalar<'_> {
    let (size, shift) = (ty.size().unwrap_or(8), ty.number(DW_AT_data_bit_offset).unwrap_or(0));
    match ty.number(DW_AT_encoding).map(|encoding| gimli::DwAte(encoding as u8)) {
        None => Scalar::Literal(ty, bits as i64),
        Some(gimli::DW_ATE_float) if size == 4 => Scalar::Float(f32::from_bits(bits as u32).into(), true),
        Some(gimli::DW_ATE_float) => Scalar::Float(f64::from_bits(bits), false),
        Some(gimli::DW_ATE_boolean) => Scalar::Boolean(bits >> shift != 0),
        Some(gimli::DW_ATE_signed_char | gimli::DW_ATE_UTF) if (bits as i32) < 0 => Scalar::Character(bits as u32 & 0xFF),
        Some(gimli::DW_ATE_signed_char | gimli::DW_ATE_UTF) => Scalar::Character(bits as u32),
        Some(gimli::DW_ATE_signed) => Scalar::Integer((bits << (64 - 8 * size)) as i64 >> (64 - 8 * size) >> shift),
        Some(_) => Scalar::Integer(bits as i64),
    }
}
