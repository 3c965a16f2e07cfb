//! Call frames. Debuggers read `.debug_frame` for the program and `.eh_frame` for the run-time
//! image. Profilers that use libunwind read only what is loaded, through `.eh_frame_hdr`.

use gimli::write::CallFrameInstruction::{
    Cfa, CfaOffset, Offset, Restore, SameValue, Undefined, ValExpression,
};
use gimli::write::{
    Address, CommonInformationEntry, EhFrame, EndianVec, Expression, FrameDescriptionEntry,
    FrameTable,
};
use gimli::{Encoding, LittleEndian, Register, X86_64};
use lectern_machine::Reg;

use super::{ENCODING, FRAME_INDEX, Image, START, Subject};
use crate::debug::FrameState;
use crate::registers::{self, RSP};

/// DWARF's number for a register.
pub(super) fn number(reg: Reg) -> Register {
    const FIRST_EIGHT: [u16; 8] = [0, 2, 1, 3, 7, 6, 4, 5];
    let own = u16::from(reg.0) + u16::from(registers::is_float(reg));
    Register(FIRST_EIGHT.get(usize::from(reg.0)).copied().unwrap_or(own))
}

/// The rules for the first so many registers.
pub(super) fn table(image: &Image, subjects: &[Subject], registers: u8) -> FrameTable {
    let mut common =
        CommonInformationEntry::new(Encoding { version: 1, ..ENCODING }, 1, -8, X86_64::RA);
    common.add_instruction(Cfa(X86_64::RSP, 8));
    common.add_instruction(Offset(X86_64::RA, -8));
    let preserved = registers::file(None, false).callee_saved;
    for reg in (0..registers).map(Reg).filter(|&reg| reg != RSP) {
        let rule = if preserved.contains(reg) { SameValue } else { Undefined };
        common.add_instruction(rule(number(reg)));
    }
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    for subject in subjects {
        let mut entry = FrameDescriptionEntry::new(Address::Constant(subject.start), subject.size);
        let mut before = &FrameState::default();
        for (offset, state) in &subject.description.frames {
            entry.add_instruction(*offset, CfaOffset(state.depth as i32 + 8));
            for (reg, _) in before.saved.iter().filter(|saved| !state.saved.contains(saved)) {
                entry.add_instruction(*offset, Restore(number(*reg)));
            }
            for (reg, depth) in state.saved.iter().filter(|saved| !before.saved.contains(saved)) {
                entry.add_instruction(*offset, Offset(number(*reg), -8 - *depth as i32));
            }
            before = state;
        }
        table.add_fde(common, entry);
    }
    table.add_fde(common, watermark(image));
    table
}

/// An `.eh_frame_hdr` for [`FRAME_INDEX`], with the program's entries behind it. It lists the
/// image's as well. It is empty if it would not fit.
pub(super) fn index(image: &Image, subjects: &[Subject]) -> Vec<u8> {
    /// The version, and that the three parts are relative, a count, and relative to this header.
    const FORMAT: u32 = u32::from_le_bytes([1, 0x1B, 0x03, 0x3B]);
    const HEADER_WORDS: usize = 3;
    let words = |bytes: &[u8]| {
        Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)))
    };
    let (base, known) = image.section(".eh_frame_hdr");
    let mut pairs: Vec<[u32; 2]> = (words(known)[HEADER_WORDS..].as_chunks().0.iter())
        .map(|pair| pair.map(|distance| base.wrapping_add(distance)))
        .collect();

    // libunwind knows no float registers.
    let mut own = EhFrame(EndianVec::new(LittleEndian));
    table(image, subjects, 16).write_eh_frame(&mut own).expect("the table is well formed");
    let start = FRAME_INDEX + 4 * (HEADER_WORDS + 2 * (pairs.len() + subjects.len() + 1)) as u32;
    // Each entry starts with its length, a link to the common one, and the address of its code.
    let entries = words(own.slice());
    let next = |&at: &usize| {
        Some(at + 1 + entries[at] as usize / 4).filter(|&next| next + 2 < entries.len())
    };
    pairs.extend(
        std::iter::successors(Some(0), next)
            .skip(1)
            .map(|at| [entries[at + 2], start + 4 * at as u32]),
    );
    pairs.sort_unstable();

    let header = [FORMAT, start - FRAME_INDEX - 4, pairs.len() as u32];
    let table = pairs.into_iter().flatten().map(|address| address.wrapping_sub(FRAME_INDEX));
    let bytes: Vec<u8> = header
        .into_iter()
        .chain(table)
        .chain(entries)
        .chain([0])
        .flat_map(u32::to_le_bytes)
        .collect();
    if bytes.len() <= (START - FRAME_INDEX) as usize { bytes } else { vec![] }
}

/// The collector swaps some return addresses for this stub. It is described as a frame of no size,
/// whose return address is found by searching the list of watermarks for the slot just below.
fn watermark(image: &Image) -> FrameDescriptionEntry {
    let start = image.address_of("watermark_frame");
    let mut entry = FrameDescriptionEntry::new(
        Address::Constant(start.into()),
        image.address_of("watermark_end") - start,
    );
    let mut search = Expression::new();
    search.op_addr(Address::Constant(image.address_of("watermarks").into()));
    search.op_deref();
    // On the stack are the frame's address and a watermark's: its return address, then its slot.
    let again = search.next_index();
    search.op_plus_uconst(16);
    search.op_pick(0);
    search.op_constu(8);
    search.op(gimli::DW_OP_minus);
    search.op_deref();
    search.op_plus_uconst(8);
    search.op_pick(2);
    search.op(gimli::DW_OP_ne);
    let branch = search.op_bra();
    search.set_target(branch, again);
    search.op_constu(16);
    search.op(gimli::DW_OP_minus);
    search.op_deref();
    entry.add_instruction(0, CfaOffset(0));
    entry.add_instruction(0, ValExpression(X86_64::RA, search));
    entry
}
