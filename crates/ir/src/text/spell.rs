//! How names, types and shapes are written.

use std::borrow::Cow;

use lectern_source::with_stack;

use crate::{Record, Shape, ShapeKind, Type, Types};

pub(super) const SIMPLE_TYPES: [(&str, Type); 9] = [
    ("void", Type::Void),
    ("bool", Type::Bool),
    ("i32", Type::I32),
    ("i64", Type::I64),
    ("f32", Type::F32),
    ("f64", Type::F64),
    ("any", Type::Any),
    ("addr", Type::Addr),
    ("v256", Type::Lanes),
];

pub(super) const NARROW_SHAPES: [(&str, Shape); 4] =
    [("i8", Shape::I8), ("u8", Shape::U8), ("i16", Shape::I16), ("u16", Shape::U16)];

/// The words that start a type or shape, which a record's name must be quoted to be.
pub(super) fn is_reserved(word: &str) -> bool {
    ["ref", "place", "slice", "fn"].contains(&word)
        || SIMPLE_TYPES.iter().any(|&(name, _)| name == word)
        || NARROW_SHAPES.iter().any(|&(name, _)| name == word)
}

/// A name as it is, or in single quotes if it is no plain word.
pub fn quote(name: &str) -> Cow<'_, str> {
    let is_plain = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte));
    if is_plain { name.into() } else { format!("'{}'", name.as_bytes().escape_ascii()).into() }
}

pub(super) fn spell_record(types: &Types, record: Record) -> Cow<'_, str> {
    let name = &types.records[record].name;
    if is_reserved(name) { format!("'{name}'").into() } else { quote(name) }
}

pub fn spell_type(types: &Types, ty: Type) -> String {
    with_stack(|| match ty {
        Type::Ref(shape) => format!("ref {}", spell_shape(types, shape)),
        Type::Place(shape) => format!("place {}", spell_shape(types, shape)),
        Type::Slice(shape) => format!("slice {}", spell_shape(types, shape)),
        Type::Func(sig) => {
            let params: Vec<_> =
                types[sig].params.iter().map(|&ty| spell_type(types, ty)).collect();
            format!("fn({}){}", params.join(", "), spell_result(types, types[sig].result))
        }
        simple => name_in(&SIMPLE_TYPES, simple),
    })
}

pub(super) fn spell_result(types: &Types, result: Type) -> String {
    if result == Type::Void { String::new() } else { format!(" -> {}", spell_type(types, result)) }
}

pub fn spell_shape(types: &Types, shape: Shape) -> String {
    with_stack(|| match types[shape] {
        ShapeKind::Scalar(ty) => spell_type(types, ty),
        ShapeKind::Narrow { .. } => name_in(&NARROW_SHAPES, shape),
        ShapeKind::Record(record) => spell_record(types, record).into(),
        ShapeKind::Array(element, length) => {
            format!("[{length} x {}]", spell_shape(types, element))
        }
        ShapeKind::Vector(element) => format!("[{}]", spell_shape(types, element)),
    })
}

fn name_in<T: PartialEq>(table: &[(&str, T)], wanted: T) -> String {
    table.iter().filter(|(_, item)| *item == wanted).map(|(name, _)| *name).collect()
}
