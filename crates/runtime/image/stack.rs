//! The stack: mapping it, walking it for the collector and for exceptions, and stack arrays.
//!
//! After a collection no frame points into the nursery, and a frame cannot change until control
//! returns to it, but through places, which have a barrier. So the collector leaves *watermarks*:
//! it swaps a return address here and there for a stub that takes the mark away again. The next
//! minor collection stops at the first mark still standing (Cheng, Harper and Lee, 1998).

use crate::abi::{STACK_TOP, Site, exception_kind, site_hash};
use crate::layout::{self, Visitor};
use crate::system::{self, GIB, Global, List, MIB, PAGE, Region, table, word};
use crate::{backtrace, io, program, stubs};

const TOP: usize = STACK_TOP as usize;
const ARRAYS: usize = 33 * GIB;
const BYTES_BETWEEN_WATERMARKS: usize = 8 << 10;
/// Room below the limit for the image's own functions.
const OWN_SLACK: usize = 256 << 10;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Watermark {
    return_address: usize,
    slot: usize,
}

/// Oldest first.
pub static WATERMARKS: Global<List<Watermark>> = Global::new(List::new());

struct Arrays {
    /// Each array is preceded by its count and its elements' layout.
    region: Region,
    /// The arrays below here have been alive since the last collection.
    scanned: usize,
}

static STACK_ARRAYS: Global<Arrays> =
    Global::new(Arrays { region: Region::at(ARRAYS), scanned: ARRAYS });

/// How much stack a program may use.
pub fn size() -> usize {
    GIB.min(system::address_space() / 4).next_multiple_of(PAGE)
}

/// The bytes of all frames and stack arrays.
pub fn depth(stop: Stop) -> usize {
    TOP - stop.slot + STACK_ARRAYS.get().region.used()
}

/// Gives the top.
pub fn map() -> usize {
    let slack = (program().stack_slack as usize + OWN_SLACK).next_multiple_of(PAGE);
    let mut size = size();
    while system::map(TOP - size - slack, size + slack).is_none() {
        size = (size / 2) & !(PAGE - 1);
        if size == 0 {
            io::out_of_memory();
        }
    }
    // Only deep recursion gets past the first pages, and it then goes much further.
    system::prefer_huge_pages(TOP - size, size.saturating_sub(2 * MIB));
    *word(stubs::stack_limit()) = TOP - size;
    TOP
}

#[inline(always)]
fn find_site(return_address: usize) -> Option<&'static Site> {
    let mut index = site_hash(return_address as u32);
    loop {
        let entry = (index & program().site_mask) as usize * size_of::<Site>();
        match table::<Site>(program().sites as usize + entry) {
            site if site.return_address as usize == return_address => return Some(site),
            site if site.return_address == 0 => return None,
            _ => index = index.wrapping_add(1),
        }
    }
}

/// Where the program stopped to call the image.
#[derive(Clone, Copy)]
pub struct Stop {
    /// The address of the return address.
    pub slot: usize,
    /// The registers by number, if the call came from an inline allocation.
    pub registers: usize,
}

/// Visits the pointers in all frames and stack arrays, or with `recent_only` in those that may have
/// changed since [`set_watermarks`].
pub fn visit(stop: Stop, recent_only: bool, visitor: &mut impl Visitor) {
    let registers = find_site(*word(stop.slot)).map_or(0, |site| site.registers);
    for bit in (0..32).filter(|bit| registers >> bit & 1 != 0) {
        let slot = stop.registers + bit % 16 * 8;
        if bit < 16 { visitor.any(slot) } else { visitor.interior(slot) }
    }
    walk(stop.slot, recent_only, |slot, site| {
        layout::visit(slot + 8, site.layout as usize, visitor)
    });
    let arrays = STACK_ARRAYS.get();
    let mut array = if recent_only { arrays.scanned } else { ARRAYS };
    while array < arrays.region.top {
        let (count, element) = (*word(array), *word(array + 8));
        layout::visit_each(array + 16, count, element, visitor);
        array += array_size(count, element);
    }
}

/// Gives each frame as the slot of the return address into it, with the site of that address.
#[inline(always)]
fn walk(mut slot: usize, stop_at_watermark: bool, mut frame: impl FnMut(usize, &Site)) {
    let mut addresses = ReturnAddresses::new();
    while !(stop_at_watermark && *word(slot) == stubs::watermark())
        && let Some(site) = find_site(addresses.behind(*word(slot)))
    {
        frame(slot, site);
        slot += 8 + site.frame_size as usize;
    }
}

/// Sees through the watermarks, on a walk from the innermost frame outward.
pub struct ReturnAddresses {
    marks_left: usize,
}

impl ReturnAddresses {
    pub fn new() -> ReturnAddresses {
        ReturnAddresses { marks_left: WATERMARKS.get().len }
    }

    #[inline(always)]
    pub fn behind(&mut self, address: usize) -> usize {
        if address != stubs::watermark() {
            return address;
        }
        self.marks_left -= 1;
        WATERMARKS.get().items()[self.marks_left].return_address
    }
}

/// Whether a slot that the barrier reported is still what it was then. If not, it is either gone
/// or among the recent ones.
pub fn is_settled(slot: usize) -> bool {
    match slot {
        _ if !(TOP - 2 * GIB..ARRAYS + 2 * GIB).contains(&slot) => true,
        ARRAYS.. => slot < STACK_ARRAYS.get().scanned,
        _ => WATERMARKS.get().items().last().is_some_and(|mark| slot > mark.slot),
    }
}

/// Marks the recent frames as scanned, and gives the number of bytes that they and the recent
/// arrays take.
pub fn set_watermarks(stop: Stop) -> usize {
    let known = WATERMARKS.get().len;
    let (mut previous, mut end) = (stop.slot, stop.slot);
    walk(stop.slot, true, |slot, site| {
        end = slot + site.frame_size as usize;
        if slot != stop.slot && end - previous >= BYTES_BETWEEN_WATERMARKS {
            let return_address = core::mem::replace(word(slot), stubs::watermark());
            WATERMARKS.get().push(Watermark { return_address, slot });
            previous = slot;
        }
    });
    WATERMARKS.get().items()[known..].reverse();
    let arrays = STACK_ARRAYS.get();
    end - stop.slot + arrays.region.top - core::mem::replace(&mut arrays.scanned, arrays.region.top)
}

#[repr(C)]
pub struct Handler {
    stack_pointer: usize,
    code: usize,
}

/// Finds the nearest handler, from the slot of the return address into the frame that raised.
pub extern "sysv64" fn find_handler(start: usize) -> Handler {
    let kind = 1 << exception_kind(*word(stubs::exception()) as u64).min(31);
    let (mut slot, mut addresses) = (start, ReturnAddresses::new());
    loop {
        let Some(site) = find_site(addresses.behind(*word(slot))) else {
            io::fail("uncaught exception")
        };
        if site.handler != 0 {
            if site.catches & kind != 0 {
                *IS_FORESEEN.get() = false;
            } else if !core::mem::replace(IS_FORESEEN.get(), true) {
                foresee(start, kind);
            }
            WATERMARKS.get().len = addresses.marks_left;
            return Handler { stack_pointer: slot + 8, code: site.handler as usize };
        }
        slot += 8 + site.frame_size as usize;
    }
}

/// Whether the exception that handlers are passing on has been followed to its end.
static IS_FORESEEN: Global<bool> = Global::new(false);

/// If no handler will take an exception, this is the last moment at which its frames exist.
#[cold]
fn foresee(start: usize, kind: u32) {
    let (mut slot, mut addresses) = (start, ReturnAddresses::new());
    while let Some(site) = find_site(addresses.behind(*word(slot))) {
        if site.catches & kind != 0 {
            return;
        }
        slot += 8 + site.frame_size as usize;
    }
    backtrace::keep(start);
    stubs::lectern_unhandled(*word(stubs::exception()));
}

fn array_size(count: usize, element: usize) -> usize {
    16 + (count * layout::size(element)).next_multiple_of(16)
}

pub extern "sysv64" fn allocate_array(count: usize, element: usize) -> usize {
    let (region, size) = (&mut STACK_ARRAYS.get().region, array_size(count, element));
    if region.used() + size > GIB || !region.reserve(size) {
        return 0;
    }
    let array = region.top;
    region.top += size;
    (*word(array), *word(array + 8)) = (count, element);
    system::bytes(array + 16, size - 16).fill(0);
    array + 16
}

pub extern "sysv64" fn mark_arrays() -> usize {
    STACK_ARRAYS.get().region.top
}

pub extern "sysv64" fn release_arrays(mark: usize) {
    let arrays = STACK_ARRAYS.get();
    (arrays.region.top, arrays.scanned) = (mark, arrays.scanned.min(mark));
}
