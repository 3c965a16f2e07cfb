//! The heap: a precise, generational, copying collector.
//!
//! Generated code bumps a pointer through the nursery. A minor collection moves all that survives
//! to the old generation; a major one copies the old generation to its other half, and frees the
//! large objects, which never move, that it did not reach. Nothing is mapped until first needed.

mod copy;
mod large;
mod remembered;
mod verify;

pub use remembered::{REMEMBERED, make_room_to_remember, remember_elements};

use crate::abi::{HEAP_START, MOST_WATCHED, YOUNG_BIT};
use crate::layout::{self, Visitor};
use crate::stack::{self, Stop};
use crate::system::{self, GIB, Global, List, MIB, Region, word};
use crate::{io, program, stubs};
use copy::Copier;
use large::LargeObjects;

const NURSERY: usize = 1 << YOUNG_BIT;
/// The nursery starts at the size of a second-level cache, and grows while much survives.
const SMALLEST_NURSERY: usize = MIB;
const LARGEST_NURSERY: usize = 32 * MIB;
const LARGE_OBJECT: usize = MIB / 2;
/// The nursery is handed out in pieces, whose starts lead from an interior address to its object.
const PIECE: usize = 32 << 10;
/// The old generation may always grow this much between major collections.
const LEAST_GROWTH: usize = 12 * MIB;
/// Collecting everything is cheap while it is this many times less than a minor collection may copy.
const SPARSE: usize = 3;
const LARGEST_HEAP: usize = 4 * GIB;
/// Under stress, each of this many allocations collects.
const STRESSED_ALLOCATIONS: usize = 10_000;

struct Heap {
    nursery_size: usize,
    largest_nursery: usize,
    /// Addresses in the nursery at which an object starts, in order.
    piece_starts: List<usize>,
    old: Region,
    spare: Region,
    large: LargeObjects,
    /// The old and large bytes that call for a major collection, and those that may not be passed.
    major_at: usize,
    capacity: usize,
    /// Whether minor collections are left out. A dead old object keeps young ones alive, and in a
    /// linked queue that chain reaches all that is ever allocated.
    collects_all: bool,
    interior_slots: List<usize>,
    allocations: usize,
    next_stress: usize,
}

static HEAP: Global<Heap> = Global::new(Heap {
    nursery_size: 0,
    largest_nursery: 0,
    piece_starts: List::new(),
    old: Region::at(HEAP_START as usize),
    spare: Region::at(128 * GIB),
    large: LargeObjects::new(),
    major_at: LEAST_GROWTH,
    capacity: 0,
    collects_all: false,
    interior_slots: List::new(),
    allocations: 0,
    next_stress: 0,
});

/// Addresses inside objects, up to the first 0, which a debugger puts here for one collection.
static WATCHED: Global<[usize; MOST_WATCHED]> = Global::new([0; MOST_WATCHED]);

#[repr(C)]
pub struct Allocated {
    /// 0 if the heap is exhausted.
    object: usize,
    /// The allocation pointer from now on.
    top: usize,
}

/// Makes room for an inline allocation that found none, which is then tried again.
pub extern "sysv64" fn refill(size: usize, registers: usize, top: usize, slot: usize) -> Allocated {
    HEAP.get().make_room(size, top, Stop { slot, registers })
}

pub extern "sysv64" fn allocate(header: usize, size: usize, top: usize, slot: usize) -> Allocated {
    let (size, stop) = (size.next_multiple_of(8), Stop { slot, registers: 0 });
    let mut room = Allocated { object: top, top };
    if size >= LARGE_OBJECT {
        room = HEAP.get().allocate_large(size, top, stop);
    } else {
        if top + size > *word(stubs::heap_limit()) {
            room = HEAP.get().make_room(size, top, stop);
        }
        if room.object != 0 {
            system::bytes(room.object + 8, size - 8).fill(0);
            room.top += size;
        }
    }
    if room.object != 0 {
        *word(room.object) = header;
    }
    room
}

impl Heap {
    /// Copying needs as much address space again as it copies, so half of it is the most.
    #[cold]
    fn start(&mut self) -> usize {
        let taken = stack::size() + program().globals_size as usize + 8 * MIB;
        let space = system::address_space().saturating_sub(taken);
        self.largest_nursery = (space / 16).clamp(SMALLEST_NURSERY, LARGEST_NURSERY) & !(MIB - 1);
        self.nursery_size = SMALLEST_NURSERY;
        let half = (space / 2).saturating_sub(2 * self.largest_nursery);
        self.capacity = half.min(system::physical_memory() / 3).clamp(MIB, LARGEST_HEAP);
        self.major_at = self.major_at.min(self.capacity);
        system::map(NURSERY, self.largest_nursery).unwrap_or_else(|| io::out_of_memory())
    }

    fn make_room(&mut self, size: usize, mut top: usize, stop: Stop) -> Allocated {
        if top == 0 {
            top = self.start();
        }
        if self.is_time_for_stress() || top + size > NURSERY + self.nursery_size {
            let fits = self.collect(top, 0, stop);
            top = NURSERY;
            if !fits {
                return Allocated { object: 0, top };
            }
        }
        self.piece_starts.push(top);
        let piece = if program().stress == 0 { size.max(PIECE) } else { size };
        *word(stubs::heap_limit()) = (top + piece).min(NURSERY + self.nursery_size);
        Allocated { object: top, top }
    }

    fn allocate_large(&mut self, size: usize, mut top: usize, stop: Stop) -> Allocated {
        if top == 0 {
            top = self.start();
        }
        let mut fits = size <= self.capacity;
        if fits && (self.is_time_for_stress() || self.size() + size > self.major_at) {
            fits = self.collect(top, size, stop);
            top = NURSERY;
        }
        Allocated { object: if fits { self.large.allocate(size).unwrap_or(0) } else { 0 }, top }
    }

    fn size(&self) -> usize {
        self.old.used() + self.large.bytes
    }

    fn is_time_for_stress(&mut self) -> bool {
        self.allocations += 1;
        let is_time = program().stress != 0 && self.allocations >= self.next_stress;
        if is_time {
            self.next_stress =
                self.allocations + self.allocations.saturating_sub(STRESSED_ALLOCATIONS) / 16;
        }
        is_time
    }

    /// Empties the nursery, and tells whether the heap can take `wanted` more bytes.
    fn collect(&mut self, top: usize, wanted: usize, stop: Stop) -> bool {
        stubs::lectern_collecting(WATCHED.get());
        let fits = self.collect_generations(top, wanted, stop);
        stubs::lectern_collected(WATCHED.get());
        fits
    }

    fn collect_generations(&mut self, top: usize, wanted: usize, stop: Stop) -> bool {
        *word(stubs::heap_limit()) = 0;
        let (before, is_stressed) = (self.size(), program().stress != 0);
        let skips_minor = self.collects_all || is_stressed && self.allocations % 8 == 4;
        if !skips_minor {
            self.collect_young(top, stop);
            self.verify_under_stress(top, stop);
            if self.size() + wanted <= self.major_at
                && !(is_stressed && self.allocations.is_multiple_of(8))
            {
                return true;
            }
        }
        let promoted = self.size() - before;
        self.collect_all(if skips_minor { top } else { NURSERY }, stop);
        self.verify_under_stress(top, stop);
        let work = self.size() + stack::depth(stop) + program().globals_size as usize;
        self.collects_all = match skips_minor {
            true => self.collects_all && work * SPARSE < self.nursery_size,
            false => work * SPARSE < promoted,
        };
        // With this growth, the old objects and their copies together stay under three times the live ones.
        let live = self.size() + wanted;
        self.major_at = (live + live * 3 / 4 + LEAST_GROWTH).min(self.capacity);
        // A heap that is nearly full would do nothing but collect.
        live <= self.capacity - self.capacity / 8
    }

    fn verify_under_stress(&mut self, top: usize, stop: Stop) {
        if program().stress != 0 {
            system::bytes(NURSERY, top - NURSERY).fill(0xDA);
            verify::heap(self, stop);
        }
    }

    fn collect_young(&mut self, top: usize, stop: Stop) {
        let before = self.old.top;
        let mut copier = Copier::<false>::new(
            NURSERY..top,
            top,
            &mut self.old,
            &mut self.large,
            &mut self.interior_slots,
        );
        stack::visit(stop, true, &mut copier);
        visit_own_roots(&mut copier);
        let remembered = remembered::drain(|slot| copier.any(slot));
        self.old.top = copier.finish(before, self.piece_starts.items());
        self.piece_starts.len = 0;
        let work = self.old.top - before + remembered * 8 + stack::set_watermarks(stop) / 2;
        if work > self.nursery_size / 64 && self.nursery_size < self.largest_nursery {
            system::prefer_huge_pages(NURSERY, self.largest_nursery);
            self.nursery_size = (self.nursery_size * 2).min(self.largest_nursery);
        }
    }

    fn collect_all(&mut self, top: usize, stop: Stop) {
        let (from, start) = (self.old.start..self.old.top, self.spare.start);
        self.old.shrink(self.old.used());
        if !self.spare.reserve(from.len() + top - NURSERY) {
            io::out_of_memory();
        }
        let mut copier = Copier::<true>::new(
            from,
            top,
            &mut self.spare,
            &mut self.large,
            &mut self.interior_slots,
        );
        visit_all_roots(stop, &mut copier);
        self.spare.top = copier.finish(start, self.piece_starts.items());
        self.piece_starts.len = 0;
        remembered::drain(|_| {});
        stack::set_watermarks(stop);
        self.large.sweep();
        core::mem::swap(&mut self.old, &mut self.spare);
        self.old.shrink(self.old.used() + LEAST_GROWTH);
        self.spare.top = self.spare.start;
        self.spare.shrink(4 * MIB);
    }
}

fn visit_all_roots(stop: Stop, visitor: &mut impl Visitor) {
    stack::visit(stop, false, visitor);
    visit_own_roots(visitor);
    layout::visit_each(program().globals as usize, 1, program().globals_layout as usize, visitor);
}

fn visit_own_roots(visitor: &mut impl Visitor) {
    visitor.any(stubs::exception());
    let slots = (WATCHED.get().as_mut_ptr() as usize..).step_by(8).take(MOST_WATCHED);
    slots.take_while(|&slot| *word(slot) != 0).for_each(|slot| visitor.interior(slot));
}
