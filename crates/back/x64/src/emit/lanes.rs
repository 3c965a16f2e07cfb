//! The operations on lanes, in AVX2.

use lectern_ir::{Opcode, Shape};

use super::Emission;
use super::moves::Source;
use crate::asm::Mnemonic::{self, *};
use crate::asm::{Arg, Size};
use crate::registers::{FLOAT_SCRATCH, is_float};

const SPARE: Arg = Arg::Reg(FLOAT_SCRATCH);

/// The instructions for lanes of `i32`, `i64`, `f32` and `f64`. The verifier refuses the shapes
/// that have none of their own.
fn instructions(op: Opcode) -> [Mnemonic; 4] {
    match op {
        Opcode::Splat => [VSplat32, VSplat64, VSplat32, VSplat64],
        Opcode::FirstLane => [VToInt32, VToInt64, VLoad, VLoad],
        Opcode::ReadLanes => [VLoadMasked32, VLoadMasked64, VLoadMasked32, VLoadMasked64],
        Opcode::WriteLanes => [VStoreMasked32, VStoreMasked64, VStoreMasked32, VStoreMasked64],
        Opcode::LanesAdd => [VAddI32, VAddI64, VAddF32, VAddF64],
        Opcode::LanesSub => [VSubI32, VSubI64, VSubF32, VSubF64],
        Opcode::LanesMul => [VMulI32, VMulI64, VMulF32, VMulF64],
        Opcode::LanesDiv => [Trap, Trap, VDivF32, VDivF64],
        Opcode::LanesSqrt => [Trap, Trap, VSqrtF32, VSqrtF64],
        Opcode::LanesMin => [VMinI32, Trap, VMinF32, VMinF64],
        Opcode::LanesMax => [VMaxI32, Trap, VMaxF32, VMaxF64],
        Opcode::LanesAnd => [VAnd; 4],
        Opcode::LanesOr => [VOr; 4],
        Opcode::LanesXor => [VXor; 4],
        Opcode::LanesShl => [VShlI32, VShlI64, Trap, Trap],
        Opcode::LanesShr => [VShrI32, VShrI64, Trap, Trap],
        Opcode::LanesSar => [VSarI32, Trap, Trap, Trap],
        Opcode::LanesEq => [VEqI32, VEqI64, VEqF32, VEqF64],
        Opcode::LanesGt => [VGtI32, VGtI64, VGtF32, VGtF64],
        Opcode::LanesGe => [Trap, Trap, VGeF32, VGeF64],
        Opcode::SwapLanes => [VSwap32, VSwap64, Trap, Trap],
        Opcode::SwapHalves => [VSwap128; 4],
        Opcode::JoinHalves => [VJoin; 4],
        Opcode::WidenLanes => [VWidenI32, Trap, VWidenF32, Trap],
        Opcode::NarrowLanes => [Trap, VEvens32, Trap, VNarrowF64],
        Opcode::LanesToFloat => [Trap, Trap, VToF32, VToF64],
        _ => [Trap; 4],
    }
}

impl Emission<'_> {
    pub(super) fn lanes(&mut self, op: Opcode, shape: Shape, to: Arg, sources: &[Source]) {
        let column =
            [Shape::I32, Shape::I64, Shape::F32, Shape::F64].iter().position(|&s| s == shape);
        let mnemonic = instructions(op)[column.unwrap_or(0)];
        match (op, sources) {
            (Opcode::EndLanes, _) => self.avx(VZeroUpper, []),
            (Opcode::LaneNumbers, _) => {
                let bytes = self.pooled(i64::from_le_bytes([0, 1, 2, 3, 4, 5, 6, 7]));
                self.avx(VLoadU8, [to, bytes]);
            }
            (Opcode::Splat, &[number]) => self.splat(mnemonic, to, number),
            (Opcode::ReadLanes, &[from]) => {
                let mnemonic = match shape {
                    Shape::I8 => VLoadI8,
                    Shape::U8 => VLoadU8,
                    Shape::I16 => VLoadI16,
                    Shape::U16 => VLoadU16,
                    _ => VLoad,
                };
                self.avx(mnemonic, [to, from.arg()]);
            }
            (Opcode::ReadLanes, &[from, mask]) => self.avx(mnemonic, [to, mask.arg(), from.arg()]),
            (Opcode::WriteLanes, &[at, value]) => self.write_lanes(shape, at.arg(), value.arg()),
            (Opcode::WriteLanes, &[at, value, mask]) => {
                self.avx(mnemonic, [at.arg(), mask.arg(), value.arg()]);
            }
            (_, &[a]) => {
                self.avx(mnemonic, [to, a.arg()]);
                // A shuffle of 32-bit lanes stays within each half.
                if mnemonic == VEvens32 {
                    self.avx(VEvens64, [to, to]);
                }
            }
            _ => self.avx(mnemonic, [to, sources[0].arg(), sources[1].arg()]),
        }
    }

    fn splat(&mut self, mnemonic: Mnemonic, to: Arg, number: Source) {
        let from = match number {
            Source::At(Arg::Imm(0)) | Source::Float(0) => return self.avx(VXor, [to, to, to]),
            Source::At(Arg::Imm(bits)) | Source::Float(bits) => self.pooled(bits),
            Source::At(Arg::Reg(reg)) if is_float(reg) => reg.into(),
            Source::At(memory @ Arg::Mem(_)) => memory,
            _ => {
                let integer = self.register_or_memory(number);
                self.avx(VFromInt64, [to, integer]);
                to
            }
        };
        self.avx(mnemonic, [to, from]);
    }

    /// Packing works within each half, so the halves' results are brought together.
    fn write_lanes(&mut self, shape: Shape, at: Arg, value: Arg) {
        let bytes = self.decls.types.size_of(shape);
        if bytes >= 4 {
            return self.avx(VStore, [at, value]);
        }
        self.avx(VPack32, [SPARE, value, value]);
        self.avx(VEvens64, [SPARE, SPARE]);
        if bytes == 2 {
            return self.avx(VStore128, [at, SPARE]);
        }
        self.avx(VPack16, [SPARE, SPARE, SPARE]);
        self.avx(VStore64, [at, SPARE]);
    }

    pub(super) fn move_lanes(&mut self, to: Arg, from: Arg) {
        match (to, from) {
            _ if to == from => {}
            (Arg::Reg(_), _) => self.avx(VLoad, [to, from]),
            (_, Arg::Reg(_)) => self.avx(VStore, [to, from]),
            _ => {
                self.avx(VLoad, [SPARE, from]);
                self.avx(VStore, [to, SPARE]);
            }
        }
    }

    fn avx<const N: usize>(&mut self, mnemonic: Mnemonic, args: [Arg; N]) {
        self.emit(mnemonic, Size::L, args);
    }
}
