//! The format of objects, and walks over the pointers that a [`Layout`] describes. The compiler's
//! `Objects` draws the tags.

use crate::abi::{ANY, Class, HOLDS_TEXT, INTERIOR, Layout, Run};
use crate::system::{table, word};

pub const TAG_MASK: usize = 7;
pub const INT_TAG: usize = 1;
pub const PAIR_TAG: usize = 2;
/// On an object's first word, once it has moved: the rest is its new address.
pub const MOVED_TAG: usize = 5;
pub const HEADER_TAG: usize = 7;

/// Each method gets the address of a word.
pub trait Visitor {
    fn any(&mut self, slot: usize);
    fn interior(&mut self, slot: usize);
}

#[inline(always)]
fn class_of(header: usize) -> &'static Class {
    table(crate::program().classes as usize + header as u32 as usize)
}

/// The size of the object that starts with this word.
#[inline(always)]
pub fn object_size(first: usize) -> usize {
    if first & TAG_MASK != HEADER_TAG {
        return 16;
    }
    match *class_of(first) {
        Class { size: 0, layout } => {
            (8 + (first >> 32) * size(layout as usize)).next_multiple_of(8)
        }
        Class { size, .. } => (size & !HOLDS_TEXT) as usize,
    }
}

#[inline(always)]
pub fn holds_text(header: usize) -> bool {
    class_of(header).size & HOLDS_TEXT != 0
}

pub fn size(layout: usize) -> usize {
    table::<Layout>(layout).size as usize
}

/// Visits the pointers in an object, and gives its size.
#[inline(always)]
pub fn visit_object(object: usize, visitor: &mut impl Visitor) -> usize {
    let first = *word(object);
    if first & TAG_MASK != HEADER_TAG {
        visitor.any(object);
        visitor.any(object + 8);
        return 16;
    }
    match *class_of(first) {
        Class { size: 0, layout } if is_one_any(layout as usize) => {
            (0..first >> 32).for_each(|index| visitor.any(object + 8 + 8 * index));
        }
        Class { size: 0, layout } => visit_each(object + 8, first >> 32, layout as usize, visitor),
        Class { layout, .. } => visit(object + 8, layout as usize, visitor),
    }
    object_size(first)
}

#[inline(always)]
fn is_one_any(layout: usize) -> bool {
    *table::<Layout>(layout) == Layout { size: 8, runs: 1 }
        && table::<Run>(layout + size_of::<Layout>()).kind == ANY
}

#[inline(always)]
pub fn visit(base: usize, layout: usize, visitor: &mut impl Visitor) {
    for index in 0..table::<Layout>(layout).runs as usize {
        let run: &Run = table(layout + size_of::<Layout>() + index * size_of::<Run>());
        let (start, count) = (base + run.offset as usize, run.count as usize);
        match run.kind {
            ANY => (0..count).for_each(|index| visitor.any(start + 8 * index)),
            INTERIOR => (0..count).for_each(|index| visitor.interior(start + 8 * index)),
            inner => visit_each(start, count, inner as usize, visitor),
        }
    }
}

/// Visits an array whose elements have this layout.
#[inline(never)]
pub fn visit_each(start: usize, count: usize, layout: usize, visitor: &mut impl Visitor) {
    if table::<Layout>(layout).runs > 0 {
        (0..count).for_each(|index| visit(start + index * size(layout), layout, visitor));
    }
}
