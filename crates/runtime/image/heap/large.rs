//! Large objects. Each has pages of its own, and is marked rather than copied.

use crate::system::{self, GIB, List, MIB, PAGE};

const SPACE: core::ops::Range<usize> = 256 * GIB..1024 * GIB;
/// Objects start at huge pages, which they can then be given.
const ALIGNMENT: usize = 2 * MIB;

#[derive(Clone, Copy)]
pub struct Large {
    pub start: usize,
    size: usize,
    is_marked: bool,
}

pub struct LargeObjects {
    /// In order of address.
    pub objects: List<Large>,
    /// Marked, but with pointers still to be followed.
    pub unscanned: List<usize>,
    pub bytes: usize,
}

impl LargeObjects {
    pub const fn new() -> LargeObjects {
        LargeObjects { objects: List::new(), unscanned: List::new(), bytes: 0 }
    }

    /// Zeroed memory in the first gap that fits.
    pub fn allocate(&mut self, size: usize) -> Option<usize> {
        let size = size.next_multiple_of(PAGE);
        let (mut start, mut index) = (SPACE.start, 0);
        while let Some(next) =
            self.objects.items().get(index).filter(|next| next.start < start + size)
        {
            (start, index) = ((next.start + next.size).next_multiple_of(ALIGNMENT), index + 1);
        }
        system::map(start, size)?;
        system::prefer_huge_pages(start, size);
        self.objects.push(Large { start, size, is_marked: false });
        self.objects.items()[index..].rotate_right(1);
        self.bytes += size;
        Some(start)
    }

    /// The object that an address lies in.
    #[inline]
    pub fn find(&mut self, address: usize) -> Option<&mut Large> {
        if !SPACE.contains(&address) {
            return None;
        }
        let objects = self.objects.items();
        let index = objects.partition_point(|object| object.start <= address).checked_sub(1)?;
        Some(&mut objects[index]).filter(|object| address < object.start + object.size)
    }

    #[inline]
    pub fn mark(&mut self, address: usize) {
        if let Some(object) = self.find(address).filter(|object| !object.is_marked) {
            object.is_marked = true;
            let start = object.start;
            self.unscanned.push(start);
        }
    }

    pub fn sweep(&mut self) {
        self.objects.retain(|object| {
            if !object.is_marked {
                system::unmap(object.start, object.size);
                self.bytes -= object.size;
            }
            core::mem::take(&mut object.is_marked)
        });
    }
}
