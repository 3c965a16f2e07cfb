//! The check of the whole heap that `--gc-stress` makes after each minor collection. It finds a
//! missed barrier or a wrong stack map at once, rather than when the program trips over it.

use super::remembered::is_young;
use super::{Heap, visit_all_roots};
use crate::layout::{self, HEADER_TAG, INT_TAG, MOVED_TAG, PAIR_TAG, TAG_MASK, Visitor};
use crate::stack::Stop;
use crate::system::word;
use crate::{io, program};

pub(super) fn heap(heap: &mut Heap, stop: Stop) {
    visit_all_roots(stop, heap);
    let mut object = heap.old.start;
    while object < heap.old.top {
        object += layout::visit_object(object, heap);
    }
    for index in 0..heap.large.objects.len {
        layout::visit_object(heap.large.objects.items()[index].start, heap);
    }
}

impl Visitor for Heap {
    fn any(&mut self, slot: usize) {
        let value = *word(slot);
        if value == 0 || value & TAG_MASK == INT_TAG {
            return;
        }
        if is_young(value) {
            io::fault("a pointer into the nursery was missed by a collection");
        }
        let object = value & !TAG_MASK;
        let is_allocated = (self.old.start..self.old.top).contains(&object)
            || (program().constants as usize..program().globals as usize).contains(&object)
            || self.large.find(object).is_some_and(|large| large.start == object);
        let is_sound = is_allocated
            && match (value & TAG_MASK, *word(object) & TAG_MASK) {
                (PAIR_TAG, first) => first != HEADER_TAG && first != MOVED_TAG,
                (tag, first) => tag == 0 && first == HEADER_TAG,
            };
        if !is_sound {
            io::fault("a reference points to no object");
        }
    }

    /// An address that was computed ahead of its check may be anything at all.
    fn interior(&mut self, _: usize) {}
}
