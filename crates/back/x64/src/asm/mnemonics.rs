//! The table of mnemonics, which the encoder and the printer both read.

use super::Size;

/// The families of encodings. The number is the opcode, or its extension in the ModRM byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// Register or memory, with a register, memory or an immediate.
    Arithmetic(u8),
    Move,
    Test,
    /// A register and a register or memory; or those and an immediate.
    Multiply,
    /// A register from a register or memory of the given size, or if none of the same size.
    Load(&'static [u8], Option<Size>),
    /// One register or memory.
    Unary(u8),
    /// By an immediate or by `cl`.
    Shift(u8),
    /// BMI2's, by any register; the number is the implied prefix.
    FreeShift(u8),
    BitTest,
    Set,
    ConditionalMove,
    Stack(u8),
    /// The opcode for a direct target, and the extension for an indirect one.
    Transfer(u8, u8),
    /// No operands; one name for each of the sizes `L` and `Q`.
    Bare(&'static [u8], &'static str),
    /// A scalar float from a float or memory. With three operands, it is AVX's form.
    Scalar(u8),
    /// `movss` and `movsd`, to or from memory.
    ScalarMove,
    /// The same as `Scalar`, but with the prefixes of packed operations.
    Packed(u8),
    /// `cmpeqss` and `cmpeqsd`.
    ScalarEqual,
    /// Between a float, whose size the prefix gives, and an integer of the instruction's size.
    Convert(u8, u8),
    /// `movd` and `movq`, between a general register or memory and a float register.
    BitMove,
    Avx(Avx),
}

/// An instruction with a VEX prefix, whose size is in its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Avx {
    /// A letter for each operand: `x` or `y` for a register of 128 or 256 bits, `r` or `q` for a
    /// general one of 32 or 64. The one in upper case may be memory, and `M` must be.
    pub operands: &'static [u8],
    /// The implied prefix, the opcode map and the opcode, as in Intel's `66 0F38 58`.
    pub code: [u8; 3],
    pub is_wide: bool,
    /// A last byte, which is part of the name of a comparison and otherwise an operand.
    pub immediate: Option<u8>,
}

const fn avx(operands: &'static [u8], code: [u8; 3], is_wide: bool, immediate: Option<u8>) -> Form {
    Form::Avx(Avx { operands, code, is_wide, immediate })
}

macro_rules! mnemonics {
    ($($mnemonic:ident $name:literal $form:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Mnemonic { $($mnemonic),* }

        impl Mnemonic {
            #[cfg(test)]
            pub(super) const ALL: &[Mnemonic] = &[$(Mnemonic::$mnemonic),*];

            /// The stem of its name, and its encoding.
            pub(super) fn row(self) -> (&'static str, Form) {
                use Form::*;
                const ROWS: &[(&str, Form)] = &[$(($name, $form)),*];
                ROWS[self as usize]
            }
        }
    };
}

mnemonics! {
    Add        "add"        Arithmetic(0);
    Or         "or"         Arithmetic(1);
    And        "and"        Arithmetic(4);
    Sub        "sub"        Arithmetic(5);
    Xor        "xor"        Arithmetic(6);
    Cmp        "cmp"        Arithmetic(7);
    Mov        "mov"        Move;
    Test       "test"       Form::Test;
    Imul       "imul"       Multiply;
    Lea        "lea"        Load(&[0x8D], None);
    Movzb      "movzb"      Load(&[0x0F, 0xB6], Some(Size::B));
    Movzw      "movzw"      Load(&[0x0F, 0xB7], Some(Size::W));
    Movsb      "movsb"      Load(&[0x0F, 0xBE], Some(Size::B));
    Movsw      "movsw"      Load(&[0x0F, 0xBF], Some(Size::W));
    Movsl      "movsl"      Load(&[0x63], Some(Size::L));
    Not        "not"        Unary(2);
    Neg        "neg"        Unary(3);
    MulWide    "mul"        Unary(4);
    ImulWide   "imul"       Unary(5);
    Div        "div"        Unary(6);
    Idiv       "idiv"       Unary(7);
    Shl        "shl"        Shift(4);
    Shr        "shr"        Shift(5);
    Sar        "sar"        Shift(7);
    Shlx       "shlx"       FreeShift(1);
    Sarx       "sarx"       FreeShift(2);
    Shrx       "shrx"       FreeShift(3);
    Bt         "bt"         BitTest;
    Set        "set"        Form::Set;
    Cmov       "cmov"       ConditionalMove;
    Push       "push"       Stack(0x50);
    Pop        "pop"        Stack(0x58);
    Call       "call"       Transfer(0xE8, 2);
    Jmp        "jmp"        Transfer(0xE9, 4);
    Ret        "ret"        Bare(&[0xC3], "");
    Nop        "nop"        Bare(&[0x90], "");
    Trap       "ud2"        Bare(&[0x0F, 0x0B], "");
    ExtendSign "cltd"       Bare(&[0x99], "cqto");
    FAdd       "adds"       Scalar(0x58);
    FMul       "muls"       Scalar(0x59);
    FSub       "subs"       Scalar(0x5C);
    FMin       "mins"       Scalar(0x5D);
    FDiv       "divs"       Scalar(0x5E);
    FMax       "maxs"       Scalar(0x5F);
    FSqrt      "sqrts"      Scalar(0x51);
    FResize    "cvts"       Scalar(0x5A);
    FMov       "movs"       ScalarMove;
    FCopy      "movap"      Packed(0x28);
    FAnd       "andp"       Packed(0x54);
    FXor       "xorp"       Packed(0x57);
    FCmp       "ucomis"     Packed(0x2E);
    FEqual     "cmpeqs"     ScalarEqual;
    IntToF32   "cvtsi2ss"   Convert(0xF3, 0x2A);
    IntToF64   "cvtsi2sd"   Convert(0xF2, 0x2A);
    F32ToInt   "cvttss2si"  Convert(0xF3, 0x2C);
    F64ToInt   "cvttsd2si"  Convert(0xF2, 0x2C);
    MovBits    "mov"        BitMove;

    AndNot         "andnq"        avx(b"qqQ", [0, 2, 0xF2], true,  None);
    VLoad          "vmovups"      avx(b"yY",  [0, 1, 0x10], false, None);
    VStore         "vmovups"      avx(b"My",  [0, 1, 0x11], false, None);
    VStore128      "vmovups"      avx(b"Mx",  [0, 1, 0x11], false, None);
    VStore64       "vmovq"        avx(b"Mx",  [1, 1, 0xD6], false, None);
    VLoadMasked32  "vmaskmovps"   avx(b"yyM", [1, 2, 0x2C], false, None);
    VLoadMasked64  "vmaskmovpd"   avx(b"yyM", [1, 2, 0x2D], false, None);
    VStoreMasked32 "vmaskmovps"   avx(b"Myy", [1, 2, 0x2E], false, None);
    VStoreMasked64 "vmaskmovpd"   avx(b"Myy", [1, 2, 0x2F], false, None);
    VLoadI8        "vpmovsxbd"    avx(b"yX",  [1, 2, 0x21], false, None);
    VLoadU8        "vpmovzxbd"    avx(b"yX",  [1, 2, 0x31], false, None);
    VLoadI16       "vpmovsxwd"    avx(b"yX",  [1, 2, 0x23], false, None);
    VLoadU16       "vpmovzxwd"    avx(b"yX",  [1, 2, 0x33], false, None);
    VFromInt64     "vmovq"        avx(b"xQ",  [1, 1, 0x6E], true,  None);
    VToInt32       "vmovd"        avx(b"Rx",  [1, 1, 0x7E], false, None);
    VToInt64       "vmovq"        avx(b"Qx",  [1, 1, 0x7E], true,  None);
    VSplat32       "vpbroadcastd" avx(b"yX",  [1, 2, 0x58], false, None);
    VSplat64       "vpbroadcastq" avx(b"yX",  [1, 2, 0x59], false, None);
    VTest          "vtestps"      avx(b"yY",  [1, 2, 0x0E], false, None);
    VAddI32        "vpaddd"       avx(b"yyY", [1, 1, 0xFE], false, None);
    VAddI64        "vpaddq"       avx(b"yyY", [1, 1, 0xD4], false, None);
    VSubI32        "vpsubd"       avx(b"yyY", [1, 1, 0xFA], false, None);
    VSubI64        "vpsubq"       avx(b"yyY", [1, 1, 0xFB], false, None);
    VMulI32        "vpmulld"      avx(b"yyY", [1, 2, 0x40], false, None);
    VMulI64        "vpmuludq"     avx(b"yyY", [1, 1, 0xF4], false, None);
    VMinI32        "vpminsd"      avx(b"yyY", [1, 2, 0x39], false, None);
    VMaxI32        "vpmaxsd"      avx(b"yyY", [1, 2, 0x3D], false, None);
    VAnd           "vpand"        avx(b"yyY", [1, 1, 0xDB], false, None);
    VOr            "vpor"         avx(b"yyY", [1, 1, 0xEB], false, None);
    VXor           "vpxor"        avx(b"yyY", [1, 1, 0xEF], false, None);
    VShlI32        "vpsllvd"      avx(b"yyY", [1, 2, 0x47], false, None);
    VShlI64        "vpsllvq"      avx(b"yyY", [1, 2, 0x47], true,  None);
    VShrI32        "vpsrlvd"      avx(b"yyY", [1, 2, 0x45], false, None);
    VShrI64        "vpsrlvq"      avx(b"yyY", [1, 2, 0x45], true,  None);
    VSarI32        "vpsravd"      avx(b"yyY", [1, 2, 0x46], false, None);
    VEqI32         "vpcmpeqd"     avx(b"yyY", [1, 1, 0x76], false, None);
    VEqI64         "vpcmpeqq"     avx(b"yyY", [1, 2, 0x29], false, None);
    VGtI32         "vpcmpgtd"     avx(b"yyY", [1, 1, 0x66], false, None);
    VGtI64         "vpcmpgtq"     avx(b"yyY", [1, 2, 0x37], false, None);
    VAddF32        "vaddps"       avx(b"yyY", [0, 1, 0x58], false, None);
    VAddF64        "vaddpd"       avx(b"yyY", [1, 1, 0x58], false, None);
    VMulF32        "vmulps"       avx(b"yyY", [0, 1, 0x59], false, None);
    VMulF64        "vmulpd"       avx(b"yyY", [1, 1, 0x59], false, None);
    VSubF32        "vsubps"       avx(b"yyY", [0, 1, 0x5C], false, None);
    VSubF64        "vsubpd"       avx(b"yyY", [1, 1, 0x5C], false, None);
    VMinF32        "vminps"       avx(b"yyY", [0, 1, 0x5D], false, None);
    VMinF64        "vminpd"       avx(b"yyY", [1, 1, 0x5D], false, None);
    VDivF32        "vdivps"       avx(b"yyY", [0, 1, 0x5E], false, None);
    VDivF64        "vdivpd"       avx(b"yyY", [1, 1, 0x5E], false, None);
    VMaxF32        "vmaxps"       avx(b"yyY", [0, 1, 0x5F], false, None);
    VMaxF64        "vmaxpd"       avx(b"yyY", [1, 1, 0x5F], false, None);
    VSqrtF32       "vsqrtps"      avx(b"yY",  [0, 1, 0x51], false, None);
    VSqrtF64       "vsqrtpd"      avx(b"yY",  [1, 1, 0x51], false, None);
    VEqF32         "vcmpeqps"     avx(b"yyY", [0, 1, 0xC2], false, Some(0x00));
    VEqF64         "vcmpeqpd"     avx(b"yyY", [1, 1, 0xC2], false, Some(0x00));
    VGeF32         "vcmpgeps"     avx(b"yyY", [0, 1, 0xC2], false, Some(0x0D));
    VGeF64         "vcmpgepd"     avx(b"yyY", [1, 1, 0xC2], false, Some(0x0D));
    VGtF32         "vcmpgtps"     avx(b"yyY", [0, 1, 0xC2], false, Some(0x0E));
    VGtF64         "vcmpgtpd"     avx(b"yyY", [1, 1, 0xC2], false, Some(0x0E));
    VSwap32        "vpshufd"      avx(b"yY",  [1, 1, 0x70], false, Some(0xB1));
    VSwap64        "vpshufd"      avx(b"yY",  [1, 1, 0x70], false, Some(0x4E));
    VSwap128       "vpermq"       avx(b"yY",  [1, 3, 0x00], true,  Some(0x4E));
    VEvens32       "vpshufd"      avx(b"yY",  [1, 1, 0x70], false, Some(0x08));
    VEvens64       "vpermq"       avx(b"yY",  [1, 3, 0x00], true,  Some(0x08));
    VJoin          "vinserti128"  avx(b"yyX", [1, 3, 0x38], false, Some(0x01));
    VPack32        "vpackusdw"    avx(b"yyY", [1, 2, 0x2B], false, None);
    VPack16        "vpackuswb"    avx(b"yyY", [1, 1, 0x67], false, None);
    VWidenI32      "vpmovsxdq"    avx(b"yX",  [1, 2, 0x25], false, None);
    VWidenF32      "vcvtps2pd"    avx(b"yX",  [0, 1, 0x5A], false, None);
    VNarrowF64     "vcvtpd2ps"    avx(b"xY",  [1, 1, 0x5A], false, None);
    VToF32         "vcvtdq2ps"    avx(b"yY",  [0, 1, 0x5B], false, None);
    VToF64         "vcvtdq2pd"    avx(b"yX",  [2, 1, 0xE6], false, None);
    VZeroUpper     "vzeroupper"   Bare(&[0xC5, 0xF8, 0x77], "");
}
