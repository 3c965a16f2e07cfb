//! Values of the stopped program: where they lie, and what their types make of their bytes.

mod evaluate;
mod parse;
mod show;
mod view;

use crate::Error;
use crate::plumbing::Result;
use crate::program::{Entry, Memory};
pub(crate) use parse::{Expr, parse};

#[derive(Clone)]
pub(crate) enum Storage {
    Memory(u64),
    /// Gathered from registers and constants. A byte that was optimized out is none.
    Copy(Vec<Option<u8>>),
}

impl Storage {
    pub(crate) fn plus(&self, offset: u64) -> Storage {
        match self {
            Storage::Memory(address) => Storage::Memory(address.wrapping_add(offset)),
            Storage::Copy(bytes) => Storage::Copy(bytes.get(offset as usize..).unwrap_or_default().to_vec()),
        }
    }

    fn read(&self, size: u64, memory: &dyn Memory) -> Result<Vec<u8>> {
        match self {
            Storage::Memory(address) => memory.read(*address, size),
            Storage::Copy(bytes) => {
                let known = bytes.get(..size as usize).and_then(|bytes| bytes.iter().copied().collect());
                known.ok_or(Error::OptimizedOut)
            }
        }
    }
}

/// A variable, a field or an element.
#[derive(Clone)]
pub(crate) struct Object<'p> {
    pub ty: Entry<'p>,
    pub storage: Storage,
    /// For an array, what its type leaves open, under names such as `'First`.
    pub bounds: Vec<(&'static str, Object<'p>)>,
}

impl<'p> Object<'p> {
    pub(crate) fn new(ty: Entry<'p>, storage: Storage) -> Object<'p> {
        Object { ty, storage, bounds: vec![] }
    }
}

/// An array, or one row of one.
#[derive(Clone)]
pub(crate) struct Array<'p> {
    element: Entry<'p>,
    storage: Storage,
    /// Never empty.
    dimensions: Vec<Dimension<'p>>,
    /// Whether its rows are strings.
    is_text: bool,
}

#[derive(Clone, Copy)]
struct Dimension<'p> {
    /// For indices that are no integers.
    index: Option<Entry<'p>>,
    first: Option<i64>,
    length: u64,
}

/// What an expression gives.
#[derive(Clone)]
pub(crate) enum Value<'p> {
    Computed(Scalar<'p>),
    Object(Object<'p>),
    Row(Array<'p>),
}

#[derive(Clone, PartialEq)]
pub(crate) enum Scalar<'p> {
    Integer(i64),
    /// With whether it has single precision.
    Float(f64, bool),
    Boolean(bool),
    Character(u32),
    Literal(Entry<'p>, i64),
    Text(Vec<u8>),
    /// A Scheme symbol, or a constant such as `#<void>`.
    Symbol(String),
    Null,
    /// An object on the heap, where only its identity matters.
    Address(u64),
}

/// A value once its references are followed and its tags are read.
enum View<'p> {
    Scalar(Scalar<'p>),
    Record(Record<'p>),
    Array(Array<'p>),
}

struct Record<'p> {
    /// For an object on the heap, its dynamic class.
    ty: Entry<'p>,
    /// Only an object on the heap has one.
    address: Option<u64>,
    /// Without those of variants that do not apply.
    fields: Vec<(&'static str, Object<'p>)>,
}

impl Record<'_> {
    /// Whether its class or its parent has this name.
    fn is_a(&self, class: &str) -> bool {
        self.ty.link(gimli::DW_AT_containing_type).unwrap_or(self.ty).name() == class
    }
}

impl Value<'_> {
    pub(crate) fn storage_mut(&mut self) -> Option<&mut Storage> {
        match self {
            Value::Computed(_) => None,
            Value::Object(Object { storage, .. }) | Value::Row(Array { storage, .. }) => Some(storage),
        }
    }
}

impl<'p> Array<'p> {
    /// In bytes, from the given dimension inward.
    fn size_from(&self, dimension: usize) -> u64 {
        let lengths = self.dimensions[dimension..].iter().map(|dimension| dimension.length);
        lengths.fold(self.element.size().unwrap_or(0), u64::saturating_mul)
    }

    /// An element or a row, counted from 0.
    fn part(&self, position: u64) -> Value<'p> {
        let storage = self.storage.plus(position.wrapping_mul(self.size_from(1)));
        match &self.dimensions[1..] {
            [] => Value::Object(Object::new(self.element, storage)),
            inner => Value::Row(Array { storage, dimensions: inner.to_vec(), ..*self }),
        }
    }
}
