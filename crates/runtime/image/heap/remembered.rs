//! The remembered set: the slots outside the nursery that may point into it. The write barrier's
//! stub adds to it.

use crate::abi::YOUNG_BIT;
use crate::layout::{self, INT_TAG, Visitor};
use crate::stack;
use crate::system::{Global, List, word};

pub static REMEMBERED: Global<List<usize>> = Global::new(List::new());

pub fn is_young(value: usize) -> bool {
    value >> YOUNG_BIT & 1 != 0 && value & INT_TAG == 0
}

/// A program that stores much and allocates little fills the list with repeats, so those go first.
pub extern "sysv64" fn make_room_to_remember() {
    let list = REMEMBERED.get();
    list.items().sort_unstable();
    let mut previous = 0;
    list.retain(|&mut slot| core::mem::replace(&mut previous, slot) != slot);
    if list.is_half_full() {
        list.grow();
    }
}

/// The barrier for elements that were copied in bulk.
pub extern "sysv64" fn remember_elements(start: usize, count: usize, element: usize) {
    struct Remember;

    impl Visitor for Remember {
        fn any(&mut self, slot: usize) {
            if is_young(*word(slot)) {
                if REMEMBERED.get().is_full() {
                    make_room_to_remember();
                }
                REMEMBERED.get().push(slot);
            }
        }

        fn interior(&mut self, _: usize) {}
    }

    if start >> YOUNG_BIT & 1 == 0 {
        layout::visit_each(start, count, element, &mut Remember);
    }
}

/// Empties the set, and gives the size that it had.
pub fn drain(visit: impl FnMut(usize)) -> usize {
    let list = REMEMBERED.get();
    list.items().iter().copied().filter(|&slot| stack::is_settled(slot)).for_each(visit);
    core::mem::take(&mut list.len)
}
