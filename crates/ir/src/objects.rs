//! How native code represents objects, on which lowering, the back end and the collector agree.
//!
//! ```text
//! any        ...001 a 61-bit integer     ...000 null, or an object     ...010 a pair
//! object     | class << 3 | 7 : 32 | length : 32 | fields or elements ...
//! pair       | any | any |
//! ```
//!
//! No value ends in the bits of a header, so the collector can tell a pair by its first word.

use crate::{Classes, Shape, ShapeKind, Types};

pub struct Objects {
    pub classes: Classes,
    /// The record that needs no header, since its pointers' tag tells its class.
    pair: Option<Shape>,
}

impl Objects {
    pub const TAG_BITS: i64 = 3;
    pub const TAG_MASK: i64 = 7;
    pub const INT_TAG: i64 = 1;
    pub const PAIR_TAG: i64 = 2;
    pub const HEADER_BYTES: i64 = 8;
    pub const LENGTH_OFFSET: i64 = 4;

    pub fn new(types: &Types) -> Objects {
        let classes = Classes::new(types);
        let pair = types.records.iter().find(|&(record, data)| {
            let stands_alone = data.parent.is_none() && classes.range(data.shape).len() == 1;
            data.fields.iter().map(|&field| types.fields[field].shape).eq([Shape::ANY; 2])
                && stands_alone
                && data.interfaces.is_empty()
                && types.methods.values().all(|method| method.owner != record)
        });
        Objects { classes, pair: pair.map(|(_, data)| data.shape) }
    }

    pub fn is_pair(&self, shape: Shape) -> bool {
        self.pair == Some(shape)
    }

    /// The low half of the header. Tables of 8-byte entries are indexed by it, unscaled.
    pub fn header_of(class: u32) -> i64 {
        i64::from(class) << Objects::TAG_BITS | Objects::TAG_MASK
    }

    pub fn header(&self, shape: Shape) -> i64 {
        Objects::header_of(self.classes.number(shape))
    }

    /// From a reference to the first field or element.
    pub fn payload_offset(&self, shape: Shape) -> i64 {
        if self.is_pair(shape) { -Objects::PAIR_TAG } else { Objects::HEADER_BYTES }
    }

    /// The whole size of a record on the heap, or of an empty vector.
    pub fn size(&self, types: &Types, shape: Shape) -> u64 {
        let header = if self.is_pair(shape) { 0 } else { Objects::HEADER_BYTES as u64 };
        let is_record = matches!(types[shape], ShapeKind::Record(_));
        let payload = if is_record { types.size_of(shape).min(1 << 48) } else { 0 };
        header + payload.next_multiple_of(8)
    }
}
