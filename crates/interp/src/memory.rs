//! The program's address space: one array of bytes, with 32-bit addresses.
//!
//! ```text
//! nothing | byte strings, globals | locals | stack arrays | heap
//! ```
//!
//! The system supplies zeroed pages as they are touched, so a small program pays for little of it.

use std::ops::Range;

use bytemuck::Zeroable;
use bytemuck::allocation::try_zeroed_slice_box;
use cranelift_entity::PrimaryMap;
use lectern_ir::{Bytes, Classes, Decls, Global, Shape};
use memmap2::MmapMut;

use crate::{Error, Fault};

/// The lowest address. Those below it stand for null and its fields.
const FIRST_ADDRESS: u32 = 1 << 16;

/// Before an object's address lie its class number and, for a vector, its length: 4 bytes each.
pub(crate) const HEADER: u32 = 8;
pub(crate) const LENGTH_OFFSET: i32 = -4;

/// The least room for stacks and heap with which a program is started.
const LEAST_ROOM: u64 = 1 << 20;

/// Where things lie.
pub(crate) struct Layout {
    pub strings: PrimaryMap<Bytes, u32>,
    pub globals: PrimaryMap<Global, u32>,
    pub locals: Range<u32>,
    pub arrays: Range<u32>,
    pub heap: Range<u32>,
}

/// Reserves up to `most` bytes, and fills in the byte strings.
pub(crate) fn reserve(
    decls: &Decls,
    classes: &Classes,
    most: u32,
) -> Result<(Box<[u8]>, Layout), Error> {
    let mut end = u64::from(FIRST_ADDRESS);
    let mut place = |size: u64| {
        let start = end;
        end = (end + size.min(u32::MAX.into())).next_multiple_of(8);
        start as u32
    };
    let strings: PrimaryMap<Bytes, u32> = (decls.bytes.values())
        .map(|text| place(u64::from(HEADER) + text.len() as u64).wrapping_add(HEADER))
        .collect();
    let globals = decls.globals.values().map(|data| place(decls.types.size_of(data.shape)));
    let globals = globals.collect();

    let most = most.min(u32::MAX - FIRST_ADDRESS);
    let room = u64::from(most).checked_sub(end).ok_or(Error::NoMemory)?;
    let mut bytes = zeroed(end, room)?;
    let (start, quarter) = (end as u32, (bytes.len() as u32 - end as u32) / 32 * 8);
    let quarters = |from: u32, to: u32| start + from * quarter..start + to * quarter;

    let mut memory = Memory(&mut bytes);
    for (text, &address) in decls.bytes.values().zip(strings.values()) {
        let length = text.len() as u32;
        memory.set_header(address, classes.number(Shape::BYTES), length);
        memory.range(address, length.into()).expect("strings were placed").copy_from_slice(text);
    }
    let (locals, arrays, heap) = (quarters(0, 1), quarters(1, 2), quarters(2, 4));
    Ok((bytes, Layout { strings, globals, locals, arrays, heap }))
}

/// `needed` zeroes and up to `wanted` more: fewer under a limit on address space.
pub(crate) fn zeroed<T: Zeroable>(needed: u64, wanted: u64) -> Result<Box<[T]>, Error> {
    let bytes = |count: u64| count.saturating_mul(size_of::<T>() as u64);
    // The system is asked first, since the allocator may take a refusal for the end.
    let is_granted = |count: &u64| {
        let size = usize::try_from(bytes(*count) + LEAST_ROOM);
        size.is_ok_and(|size| MmapMut::map_anon(size).is_ok())
    };
    std::iter::successors(Some(wanted), |room| Some(room / 2))
        .take_while(|&room| bytes(room) >= LEAST_ROOM)
        .map(|room| needed + room)
        .filter(is_granted)
        .find_map(|count| try_zeroed_slice_box(count as usize).ok())
        .ok_or(Error::NoMemory)
}

/// Checked access by address.
pub(crate) struct Memory<'a>(pub &'a mut [u8]);

impl Memory<'_> {
    #[inline(always)]
    fn indices(address: u32, size: u64) -> Result<Range<usize>, Fault> {
        let start = u64::from(address.wrapping_sub(FIRST_ADDRESS));
        let end = usize::try_from(start.saturating_add(size)).map_err(|_| Fault::BadAddress)?;
        Ok(start as usize..end)
    }

    #[inline(always)]
    pub(crate) fn range(&mut self, address: u32, size: u64) -> Result<&mut [u8], Fault> {
        self.0.get_mut(Self::indices(address, size)?).ok_or(Fault::BadAddress)
    }

    #[inline(always)]
    pub(crate) fn read<const N: usize>(&self, address: u32) -> Result<[u8; N], Fault> {
        let bytes = self.0.get(Self::indices(address, N as u64)?);
        bytes.and_then(|bytes| bytes.try_into().ok()).ok_or(Fault::BadAddress)
    }

    #[inline(always)]
    pub(crate) fn write<const N: usize>(&mut self, to: u32, bytes: [u8; N]) -> Result<(), Fault> {
        self.range(to, N as u64).map(|place| place.copy_from_slice(&bytes))
    }

    pub(crate) fn copy(&mut self, to: u32, from: u32, size: u64) -> Result<(), Fault> {
        self.range(to, size)?;
        self.range(from, size)?;
        self.0.copy_within(Self::indices(from, size)?, Self::indices(to, size)?.start);
        Ok(())
    }

    #[inline]
    pub(crate) fn set_header(&mut self, object: u32, class: u32, length: u32) {
        let header = u64::from(length) << 32 | u64::from(class);
        self.write(object - HEADER, header.to_le_bytes()).expect("an object lies in memory");
    }

    /// The class number and length of an object.
    #[inline(always)]
    pub(crate) fn header(&self, object: u32) -> Result<(u32, u32), Fault> {
        let header = u64::from_le_bytes(self.read(object.wrapping_sub(HEADER))?);
        Ok((header as u32, (header >> 32) as u32))
    }
}
