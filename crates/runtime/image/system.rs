//! System calls, raw memory and global state.

use core::arch::asm;
use core::cell::UnsafeCell;

use crate::io;

pub const PAGE: usize = 4096;
pub const MIB: usize = 1 << 20;
pub const GIB: usize = 1 << 30;

pub enum Call {
    Read = 0,
    Write = 1,
    Map = 9,
    Unmap = 11,
    Control = 16,
    Remap = 25,
    Advise = 28,
    GetLimit = 97,
    SystemInfo = 99,
    Exit = 231,
}

/// Gives the result, or the error's number.
pub fn call<const N: usize>(call: Call, given: [usize; N]) -> Result<usize, usize> {
    let [a, b, c, d, e, f] = core::array::from_fn(|index| given.get(index).copied().unwrap_or(0));
    let result: isize;
    // SAFETY: callers pass only their own buffers, and address ranges that no Rust value lives in.
    unsafe {
        asm!("syscall", inlateout("rax") call as isize => result, in("rdi") a, in("rsi") b,
            in("rdx") c, in("r10") d, in("r8") e, in("r9") f, out("rcx") _, out("r11") _,
            options(nostack));
    }
    usize::try_from(result).map_err(|_| result.unsigned_abs())
}

/// Maps zeroed memory at exactly this address, or with 0 anywhere.
pub fn map(address: usize, size: usize) -> Option<usize> {
    const READ_WRITE: usize = 3;
    const PRIVATE_ANONYMOUS_UNRESERVED: usize = 0x4022;
    const FIXED: usize = 0x10;
    let flags = PRIVATE_ANONYMOUS_UNRESERVED | if address == 0 { 0 } else { FIXED };
    call(Call::Map, [address, size, READ_WRITE, flags, usize::MAX, 0]).ok()
}

pub fn unmap(address: usize, size: usize) {
    _ = call(Call::Unmap, [address, size]);
}

/// One fault then fills 2 MiB. It is only advice, so failure does not matter.
pub fn prefer_huge_pages(address: usize, size: usize) {
    _ = call(Call::Advise, [address & !(PAGE - 1), size, 14]);
}

/// The limit on the address space, which judges often set.
pub fn address_space() -> usize {
    let mut limits = [usize::MAX; 2];
    _ = call(Call::GetLimit, [9, limits.as_mut_ptr() as usize]);
    limits[0]
}

pub fn physical_memory() -> usize {
    let mut info = [0usize; 16];
    call(Call::SystemInfo, [info.as_mut_ptr() as usize]).map_or(usize::MAX, |_| info[4])
}

/// A word of the program's memory. The reference must not be kept.
#[inline(always)]
pub fn word<'a>(address: usize) -> &'a mut usize {
    // SAFETY: addresses come from the back end's tables and the heap's own bookkeeping.
    unsafe { &mut *(address as *mut usize) }
}

/// One of the back end's tables, which never change.
#[inline(always)]
pub fn table<T>(address: usize) -> &'static T {
    // SAFETY: the back end wrote a `T` there.
    unsafe { &*(address as *const T) }
}

pub fn tables<T>(address: usize, count: usize) -> &'static [T] {
    // SAFETY: the back end wrote so many there.
    unsafe { core::slice::from_raw_parts(address as *const T, count) }
}

pub fn bytes<'a>(address: usize, count: usize) -> &'a mut [u8] {
    if count == 0 {
        return &mut [];
    }
    // SAFETY: as for `word`. Only an empty slice, dealt with above, may have any address.
    unsafe { core::slice::from_raw_parts_mut(address as *mut u8, count) }
}

/// State that lasts from one call of the image to the next.
#[repr(transparent)]
pub struct Global<T>(UnsafeCell<T>);

// SAFETY: there is one thread.
unsafe impl<T> Sync for Global<T> {}

impl<T> Global<T> {
    pub const fn new(value: T) -> Global<T> {
        Global(UnsafeCell::new(value))
    }

    #[expect(clippy::mut_from_ref, reason = "this is a cell")]
    pub fn get(&self) -> &mut T {
        // SAFETY: there is one thread, and no function keeps the reference across a call that
        // asks for it again.
        unsafe { &mut *self.0.get() }
    }
}

/// Memory at a fixed address that is mapped as far as it is needed.
pub struct Region {
    pub start: usize,
    /// The end of what is in use.
    pub top: usize,
    mapped: usize,
}

impl Region {
    pub const fn at(start: usize) -> Region {
        Region { start, top: start, mapped: 0 }
    }

    pub fn used(&self) -> usize {
        self.top - self.start
    }

    /// Maps room for this much more, and tells whether that worked.
    #[inline]
    pub fn reserve(&mut self, more: usize) -> bool {
        let needed = self.used() + more;
        needed <= self.mapped || self.grow(needed.next_multiple_of(2 * MIB))
    }

    fn grow(&mut self, size: usize) -> bool {
        let Some(added) = map(self.start + self.mapped, size - self.mapped) else { return false };
        if size > 2 * MIB {
            prefer_huge_pages(added, size - self.mapped);
        }
        self.mapped = size;
        true
    }

    /// Gives back all but the first `size` bytes.
    pub fn shrink(&mut self, size: usize) {
        let size = size.next_multiple_of(2 * MIB);
        if size < self.mapped {
            unmap(self.start + size, self.mapped - size);
            self.mapped = size;
        }
    }
}

/// A growing list. Assembly code pushes onto one too, hence the fixed order of the fields.
#[repr(C)]
pub struct List<T> {
    items: *mut T,
    pub len: usize,
    capacity: usize,
}

impl<T: Copy> List<T> {
    pub const fn new() -> List<T> {
        List { items: core::ptr::dangling_mut(), len: 0, capacity: 0 }
    }

    pub fn items(&mut self) -> &mut [T] {
        // SAFETY: the first `len` items have been written.
        unsafe { core::slice::from_raw_parts_mut(self.items, self.len) }
    }

    pub fn push(&mut self, item: T) {
        if self.is_full() {
            self.grow();
        }
        // SAFETY: there is room.
        unsafe { self.items.add(self.len).write(item) };
        self.len += 1;
    }

    pub fn pop(&mut self) -> Option<T> {
        let last = *self.items().last()?;
        self.len -= 1;
        Some(last)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
        let (items, mut kept) = (self.items(), 0);
        for index in 0..items.len() {
            if keep(&mut items[index]) {
                items[kept] = items[index];
                kept += 1;
            }
        }
        self.len = kept;
    }

    pub fn is_full(&self) -> bool {
        self.len == self.capacity
    }

    pub fn is_half_full(&self) -> bool {
        self.len >= self.capacity / 2
    }

    #[cold]
    pub fn grow(&mut self) {
        const MAY_MOVE: usize = 1;
        let capacity = (self.capacity * 2).max(8192);
        let [old, new] = [self.capacity, capacity].map(|count| count * size_of::<T>());
        let items = match old {
            0 => map(0, new),
            _ => call(Call::Remap, [self.items as usize, old, new, MAY_MOVE]).ok(),
        };
        (self.items, self.capacity) =
            (items.unwrap_or_else(|| io::out_of_memory()) as *mut T, capacity);
    }
}
