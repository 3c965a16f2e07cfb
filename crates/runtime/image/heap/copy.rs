//! Cheney's copying algorithm, for both generations.

use core::ops::Range;

use super::NURSERY;
use super::large::LargeObjects;
use crate::io;
use crate::layout::{self, HEADER_TAG, INT_TAG, MOVED_TAG, TAG_MASK, Visitor};
use crate::system::{List, Region, word};

/// A `MAJOR` collection moves young objects too, and has to find the large ones that are alive.
pub struct Copier<'a, const MAJOR: bool> {
    from: usize,
    from_size: usize,
    /// How much of the nursery is in use. The address of an empty slice, or one that was computed
    /// ahead of its check, may lie beyond that, where there is no object to look for.
    young_size: usize,
    /// Where the next copy goes.
    top: usize,
    large: &'a mut LargeObjects,
    /// The roots that point into the middle of an object that may move.
    interior_slots: &'a mut List<usize>,
}

impl<const MAJOR: bool> Visitor for Copier<'_, MAJOR> {
    #[inline(always)]
    fn any(&mut self, slot: usize) {
        let value = *word(slot);
        if value & INT_TAG != 0 {
            return;
        }
        if self.is_moving(value) {
            *word(slot) = self.relocate(value & !TAG_MASK) | value & TAG_MASK;
        } else if MAJOR {
            self.large.mark(value);
        }
    }

    fn interior(&mut self, slot: usize) {
        if self.is_moving(*word(slot)) {
            self.interior_slots.push(slot);
        } else if MAJOR {
            self.large.mark(*word(slot));
        }
    }
}

impl<'a, const MAJOR: bool> Copier<'a, MAJOR> {
    pub fn new(
        from: Range<usize>,
        young_top: usize,
        to: &mut Region,
        large: &'a mut LargeObjects,
        interior_slots: &'a mut List<usize>,
    ) -> Self {
        if !to.reserve(from.len()) {
            io::out_of_memory();
        }
        let (from_size, young_size) = (from.len(), young_top - NURSERY);
        Copier { from: from.start, from_size, young_size, top: to.top, large, interior_slots }
    }

    #[inline(always)]
    fn is_moving(&self, address: usize) -> bool {
        address.wrapping_sub(self.from) < self.from_size
            || MAJOR && address.wrapping_sub(NURSERY) < self.young_size
    }

    /// An object's new address, copying it if this is the first visit.
    #[inline(always)]
    fn relocate(&mut self, object: usize) -> usize {
        let first = *word(object);
        if first & TAG_MASK == MOVED_TAG {
            return first - MOVED_TAG;
        }
        let copy = self.top;
        *word(copy) = first;
        *word(object) = copy | MOVED_TAG;
        if first & TAG_MASK != HEADER_TAG {
            *word(copy + 8) = *word(object + 8);
            self.top += 16;
            return copy;
        }
        let size = layout::object_size(first);
        for offset in (8..size).step_by(8) {
            // SAFETY: both lie within objects. Being volatile keeps this from becoming a call,
            // which would cost more than the few words that most objects have.
            unsafe { core::ptr::write_volatile(word(copy + offset), *word(object + offset)) };
        }
        self.top += size;
        if layout::holds_text(first) {
            self.bring_along(*word(copy + 8));
        }
        copy
    }

    /// Breadth first, a string's characters would land far from it, and cost a second cache miss.
    /// The scan updates the field later.
    #[inline(never)]
    fn bring_along(&mut self, vector: usize) {
        if self.is_moving(vector) {
            self.relocate(vector);
        }
    }

    /// Once all roots have been visited, copies all that they lead to, and gives the end of the
    /// copies. `starts` are some of the addresses at which the objects to be moved start.
    pub fn finish(mut self, mut scanned: usize, starts: &[usize]) -> usize {
        self.relocate_interiors(starts);
        loop {
            while scanned < self.top {
                scanned += layout::visit_object(scanned, &mut self);
            }
            let Some(object) = self.large.unscanned.pop() else { return self.top };
            layout::visit_object(object, &mut self);
        }
    }

    /// Finds the object around each interior address, by walking from the nearest known start.
    fn relocate_interiors(&mut self, starts: &[usize]) {
        self.interior_slots.items().sort_unstable_by_key(|&slot| core::cmp::Reverse(*word(slot)));
        let mut object = self.from;
        while let Some(slot) = self.interior_slots.pop() {
            let address = *word(slot);
            let earlier = &starts[..starts.partition_point(|&start| start <= address)];
            object = object.max(earlier.last().copied().unwrap_or(0));
            while object + size_even_if_moved(object) <= address {
                object += size_even_if_moved(object);
            }
            *word(slot) = self.relocate(object) + (address - object);
        }
    }
}

fn size_even_if_moved(object: usize) -> usize {
    let first = *word(object);
    layout::object_size(if first & TAG_MASK == MOVED_TAG {
        *word(first - MOVED_TAG)
    } else {
        first
    })
}
