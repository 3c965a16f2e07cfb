//! `.debug_frame`. The run-time image describes its own functions, in `.eh_frame`.

use gimli::write::CallFrameInstruction::{
    Cfa, CfaOffset, Offset, Restore, SameValue, Undefined, ValExpression,
};
use gimli::write::{
    Address, CommonInformationEntry, Expression, FrameDescriptionEntry, FrameTable,
};
use gimli::{Encoding, Register, X86_64};
use lectern_machine::Reg;

use super::{ENCODING, Image, Subject};
use crate::debug::FrameState;
use crate::registers::{self, RSP};

/// DWARF's number for a register.
pub(super) fn number(reg: Reg) -> Register {
    const FIRST_EIGHT: [u16; 8] = [0, 2, 1, 3, 7, 6, 4, 5];
    let own = u16::from(reg.0) + u16::from(registers::is_float(reg));
    Register(FIRST_EIGHT.get(usize::from(reg.0)).copied().unwrap_or(own))
}

pub(super) fn table(image: &Image, subjects: &[Subject]) -> FrameTable {
    let mut common =
        CommonInformationEntry::new(Encoding { version: 1, ..ENCODING }, 1, -8, X86_64::RA);
    common.add_instruction(Cfa(X86_64::RSP, 8));
    common.add_instruction(Offset(X86_64::RA, -8));
    let preserved = registers::file(None, false).callee_saved;
    for reg in (0..32).map(Reg).filter(|&reg| reg != RSP) {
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
