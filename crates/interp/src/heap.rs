//! The heap's bookkeeping: pages of equal cells, mark bits and lazy sweeping.
//!
//! Objects never move. As in Boehm and Weiser's collector (1988), the page table leads from any
//! address to the cell around it, so a place inside an object keeps the object alive, and a stale
//! word can at worst keep some garbage. All of it lies outside the program's memory.

use std::ops::Range;

use crate::memory::{HEADER, Memory};

const PAGE: u32 = 16 << 10;
/// Cells come in every multiple of 8 bytes up to this, and then in powers of two.
const FINE_CELLS: u32 = 256;
const CELL_SIZES: usize = size_class(PAGE / 2) + 1;
/// At least this many bytes are handed out between two collections.
const LEAST_BUDGET: u64 = 2 << 20;
const STRESSED_ALLOCATIONS: u64 = 10_000;

pub(crate) struct Heap {
    range: Range<u32>,
    /// The pages that have ever been used. The others are still zero.
    pages: Vec<Page>,
    free_pages: Vec<Range<u32>>,
    cells: [Cells; CELL_SIZES],
    /// How many more bytes may be handed out before the next collection.
    budget: u64,
    stress: Option<Stress>,
}

#[derive(Clone, Default)]
struct Page {
    /// The size of its cells, or of the large object that it is part of; 0 if it is free.
    cell: u32,
    /// The page itself, or where its large object starts.
    first: u32,
    marks: [u64; (PAGE / HEADER / u64::BITS) as usize],
}

/// The supply of one size.
#[derive(Default)]
struct Cells {
    /// Zeroed and ready.
    free: Vec<u32>,
    unswept_pages: Vec<u32>,
}

#[derive(Default)]
struct Stress {
    allocations: u64,
    next_collection: u64,
}

const fn cell_size(size: u32) -> u32 {
    if size <= FINE_CELLS { size.next_multiple_of(8) } else { size.next_power_of_two() }
}

const fn size_class(cell: u32) -> usize {
    (if cell <= FINE_CELLS { cell / 8 } else { FINE_CELLS / 8 + (cell / FINE_CELLS).ilog2() })
        as usize
}

impl Heap {
    pub(crate) fn new(range: Range<u32>, stress: bool) -> Heap {
        Heap {
            range,
            pages: vec![],
            free_pages: vec![],
            cells: std::array::from_fn(|_| Cells::default()),
            budget: LEAST_BUDGET,
            stress: stress.then(Stress::default),
        }
    }

    /// A zeroed cell of at least `size` bytes, if one is ready.
    #[inline]
    pub(crate) fn allocate_quickly(&mut self, size: u64) -> Option<u32> {
        if size > FINE_CELLS.into() || self.stress.is_some() {
            return None;
        }
        self.cells[size_class(cell_size(size as u32))].free.pop()
    }

    /// Whether to collect before the allocation that is about to be made.
    pub(crate) fn collection_is_due(&mut self) -> bool {
        if let Some(stress) = &mut self.stress {
            stress.allocations += 1;
            if stress.allocations >= stress.next_collection {
                let interval = stress.allocations.saturating_sub(STRESSED_ALLOCATIONS) / 16;
                stress.next_collection = stress.allocations + interval;
                return true;
            }
        }
        self.budget == 0
    }

    /// A zeroed cell of at least `size` bytes, unless the heap is full.
    pub(crate) fn allocate(&mut self, memory: &mut Memory, size: u64) -> Option<u32> {
        let size = u32::try_from(size).ok()?;
        if size > PAGE / 2 {
            let cell = size.checked_next_multiple_of(PAGE)?;
            let used_before = self.pages.len() as u32;
            let first = self.take_pages(cell / PAGE, cell)?;
            let dirty = cell.min(used_before.saturating_sub(first) * PAGE);
            memory.range(self.address(first), dirty.into()).ok()?.fill(0);
            self.budget = self.budget.saturating_sub(cell.into());
            return Some(self.address(first));
        }
        let cell = cell_size(size);
        let class = size_class(cell);
        while self.cells[class].free.is_empty() {
            let page =
                self.cells[class].unswept_pages.pop().or_else(|| self.take_pages(1, cell))?;
            self.sweep_page(memory, page);
        }
        self.cells[class].free.pop()
    }

    fn address(&self, page: u32) -> u32 {
        self.range.start + page * PAGE
    }

    /// First fit among the freed runs, or else fresh pages.
    fn take_pages(&mut self, count: u32, cell: u32) -> Option<u32> {
        let mut first = self.pages.len() as u32;
        if let Some(index) = self.free_pages.iter().rposition(|run| run.len() >= count as usize) {
            first = self.free_pages[index].start;
            self.free_pages[index].start += count;
            self.free_pages.pop_if(|run| run.start == run.end);
        } else {
            // A free run at the very end can be the start of a longer one.
            let last_run = self.free_pages.first_mut().filter(|run| run.end == first);
            first = last_run.as_ref().map_or(first, |run| run.start);
            if first + count > self.range.len() as u32 / PAGE {
                return None;
            }
            last_run.into_iter().for_each(|run| run.end = run.start);
            self.pages.resize((first + count) as usize, Page::default());
        }
        self.pages[first as usize..][..count as usize].fill(Page {
            cell,
            first,
            ..Page::default()
        });
        Some(first)
    }

    fn sweep_page(&mut self, memory: &mut Memory, page: u32) {
        let (start, Page { cell, marks, .. }) = (self.address(page), &self.pages[page as usize]);
        let bytes = memory.range(start, PAGE.into()).expect("the heap lies in memory");
        let free = &mut self.cells[size_class(*cell)].free;
        for (index, bytes) in bytes.chunks_exact_mut(*cell as usize).enumerate().rev() {
            if marks[index / 64] >> (index % 64) & 1 == 0 {
                bytes.fill(0);
                free.push(start + index as u32 * cell);
            }
        }
        self.budget = self.budget.saturating_sub(free.len() as u64 * u64::from(*cell));
    }

    pub(crate) fn clear_marks(&mut self) {
        self.pages.iter_mut().for_each(|page| page.marks.fill(0));
    }

    /// Marks the object that an address points to, into or just past. If that is news, gives the
    /// object's address and the room in it.
    #[inline]
    pub(crate) fn mark(&mut self, address: u32) -> Option<(u32, u32)> {
        // Even an object's own address lies after its header, so one byte back is inside the cell.
        let offset = address.checked_sub(self.range.start + 1)?;
        let &Page { cell, first, .. } = self.pages.get((offset / PAGE) as usize)?;
        let index = (offset - first * PAGE).checked_div(cell)?;
        let (word, bit) = (index as usize / 64, 1 << (index % 64));
        let marks = &mut self.pages[first as usize].marks[word];
        let is_news = *marks & bit == 0;
        *marks |= bit;
        is_news.then(|| (self.address(first) + index * cell + HEADER, cell - HEADER))
    }

    /// Ends a collection that looked at `work` bytes. Handing out as much again before the next
    /// one keeps the cost per allocated byte constant.
    pub(crate) fn release_unmarked(&mut self, work: u64) {
        self.budget = work.max(LEAST_BUDGET);
        self.free_pages.clear();
        for cells in &mut self.cells {
            cells.free.clear();
            cells.unswept_pages.clear();
        }
        for index in (0..self.pages.len() as u32).rev() {
            let Page { cell, first, .. } = self.pages[index as usize];
            if self.pages[first as usize].marks.iter().all(|&word| word == 0) {
                self.pages[index as usize] = Page { first: index, ..Page::default() };
                match self.free_pages.last_mut() {
                    Some(run) if run.start == index + 1 => run.start = index,
                    _ => self.free_pages.push(index..index + 1),
                }
            } else if cell <= PAGE / 2 {
                self.cells[size_class(cell)].unswept_pages.push(index);
            }
        }
    }
}
