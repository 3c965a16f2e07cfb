//! The instruction set: one row an opcode, read by the printer, parser, verifier and optimizer.

use serde::{Deserialize, Serialize};

macro_rules! opcodes {
    ($($(#[$doc:meta])* $op:ident $name:literal $imm:ident $typing:ident [$($flag:ident),*];)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Opcode { $($(#[$doc])* $op),* }

        const ROWS: &[Row] = &[$(Row {
            name: $name,
            immediate: Immediate::$imm,
            typing: Typing::$typing,
            flags: Flags(0 $(| Flags::$flag.0)*),
        }),*];

        impl Opcode {
            pub const ALL: &[Opcode] = &[$(Opcode::$op),*];
        }
    };
}

opcodes! {
    // Constants lie in no block, and each exists once in a function, so equal means identical.

    /// A number or a null. An `i32` is kept sign-extended, and a float as its own bits.
    Const        "const"         Bits    Special      [CONSTANT];
    /// A function, as a value.
    Func         "func"          Handle  Special      [CONSTANT];
    /// The place of a global. Globals start zeroed.
    Global       "global"        Handle  Special      [CONSTANT];
    /// The place of a local. It holds nothing until a `store`, `clear` or `copy` fills it whole.
    Local        "local"         Handle  Special      [CONSTANT];
    /// The place of an enclosing function's local, until nested functions are lifted.
    Outer        "outer"         Handle  Special      [CONSTANT, TYPED];
    /// A reference to a vector of `i8` that is never written. Equal bytes are one object.
    Bytes        "bytes"         Handle  Special      [CONSTANT];
    /// The address of a method's table of functions, indexed by header.
    Methods      "methods"       Method  Special      [CONSTANT, LOWERED];
    /// The address of an interface's table of booleans, indexed by header.
    Members      "members"       Shape   Special      [CONSTANT, LOWERED];
    /// The address of the collector's description of where a shape holds pointers.
    Layout       "layout"        Shape   Special      [CONSTANT, LOWERED];
    /// A parameter of a block. Those of the entry block are the function's.
    Param        "param"         None    Special      [];
    /// What is left of a replaced value until the next sweep: a pointer to its replacement.
    Alias        "alias"         None    Special      [];
    /// What is left of a deleted value.
    Removed      "removed"       None    Special      [];

    // Integer arithmetic wraps.

    Add          "add"           None    IntBinary    [PURE, COMMUTES];
    Sub          "sub"           None    IntBinary    [PURE];
    Mul          "mul"           None    IntBinary    [PURE, COMMUTES];
    /// The upper half of the signed 128-bit product of two `i64`.
    MulHigh      "mul_high"      None    Wide         [PURE, COMMUTES, LOWERED];
    /// The same, unsigned.
    UMulHigh     "umul_high"     None    Wide         [PURE, COMMUTES, LOWERED];
    /// Truncates; the least value over -1 is itself. The divisor must not be zero.
    Div          "div"           None    IntBinary    [GUARDED];
    /// Has the dividend's sign.
    Rem          "rem"           None    IntBinary    [GUARDED];
    UDiv         "udiv"          None    IntBinary    [GUARDED];
    URem         "urem"          None    IntBinary    [GUARDED];
    And          "and"           None    Logical      [PURE, COMMUTES];
    Or           "or"            None    Logical      [PURE, COMMUTES];
    Xor          "xor"           None    Logical      [PURE, COMMUTES];
    /// Shifts take an `i32` count and use its low 5 bits, or 6 for an `i64`.
    Shl          "shl"           None    Shift        [PURE];
    /// Shifts zeros in.
    Shr          "shr"           None    Shift        [PURE];
    /// Shifts the sign in.
    Sar          "sar"           None    Shift        [PURE];
    /// The same, where only zeros are shifted out; otherwise the result is any number. If that is
    /// truncated to the index of an `element`, it must fit.
    SarExact     "sar_exact"     None    Shift        [PURE];
    /// `a, b, failure, arguments...`: the signed sum, or on overflow a failure as in `check`.
    CheckedAdd   "checked_add"   None    Checked      [CHECKS, RAISES];
    CheckedSub   "checked_sub"   None    Checked      [CHECKS, RAISES];
    CheckedMul   "checked_mul"   None    Checked      [CHECKS, RAISES];

    // Floating arithmetic is IEEE 754's, rounded after every operation.

    FAdd         "fadd"          None    FloatBinary  [PURE, COMMUTES];
    FSub         "fsub"          None    FloatBinary  [PURE];
    FMul         "fmul"          None    FloatBinary  [PURE, COMMUTES];
    FDiv         "fdiv"          None    FloatBinary  [PURE];
    FNeg         "fneg"          None    FloatUnary   [PURE];
    FAbs         "fabs"          None    FloatUnary   [PURE];
    FSqrt        "fsqrt"         None    FloatUnary   [PURE];

    /// Compares integers; `eq` and `ne` also compare booleans, references, `any` and functions.
    Cmp          "cmp"           Cond    Special      [PURE];
    /// With a NaN, only `ne` holds. The unsigned conditions do not apply.
    FCmp         "fcmp"          Cond    Special      [PURE];
    /// `condition, if true, if false`, of any type but a place or a slice.
    Select       "select"        None    Special      [PURE];

    /// `i32` to `i64`.
    Sext         "sext"          None    Conversion   [PURE];
    /// `bool` to an integer, or `i32` to `i64`.
    Zext         "zext"          None    Conversion   [PURE];
    /// `i64` to `i32`.
    Trunc        "trunc"         None    Conversion   [PURE];
    /// Extends the sign of the low 8 bits of an `i32`.
    Sext8        "sext8"         None    Conversion   [PURE];
    Sext16       "sext16"        None    Conversion   [PURE];
    IntToFloat   "int_to_float"  None    Conversion   [PURE];
    /// Truncates and saturates; NaN gives 0.
    FloatToInt   "float_to_int"  None    Conversion   [PURE];
    /// Between `f32` and `f64`.
    FloatResize  "float_resize"  None    Conversion   [PURE];
    /// Between an integer and the float of its width; when lowered, also `any` and `i64`, and
    /// `addr` to `i64`.
    Bitcast      "bitcast"       None    Conversion   [PURE];

    // Memory. Nothing here checks: a front end puts a `check` before it.

    /// The place of a field, from a record's place or a reference to it that is not null.
    Field        "field"         Field   Special      [GUARDED, TYPED];
    /// `array, index`: the place of an element. The `i32` index must be in range. The array is a
    /// slice, the place of an array, or a reference to a vector that is not null.
    Element      "element"       None    Special      [GUARDED, TYPED];
    /// The `i32` length of anything that `element` takes.
    Length       "length"        None    Special      [GUARDED, TYPED];
    /// The slice of a whole array or vector, or the place of a referenced record.
    View         "view"          None    Special      [GUARDED, TYPED];
    /// `slice, start, length`, which must lie within the slice.
    Subslice     "subslice"      None    Special      [GUARDED, TYPED];
    Load         "load"          None    Special      [READS, TYPED];
    /// `place, value`.
    Store        "store"         None    Special      [WRITES, TYPED];
    /// `to, from`: two places of one aggregate shape, or two slices of one type and length. They
    /// may overlap.
    Copy         "copy"          None    Special      [READS, WRITES, TYPED];
    /// Zeroes an aggregate's place or a slice. Places taken earlier stay valid, so a target may
    /// allocate a local afresh only at a `clear` that dominates all its other uses, and only if
    /// no place in it is kept from one round of a loop to the next.
    Clear        "clear"         None    Special      [WRITES, TYPED];
    /// A zeroed record on the heap.
    New          "new"           None    Special      [ALLOCATES, RAISES, TYPED];
    /// A zeroed vector on the heap. The `i32` length must not be negative.
    NewVector    "new_vector"    None    Special      [ALLOCATES, RAISES, TYPED];
    /// A zeroed slice that lives until a `stack_release` of an earlier mark. The `i32` length
    /// must not be negative.
    StackArray   "stack_array"   None    Special      [EFFECT, RAISES, TYPED];
    /// An `i64` that stands for the stack arrays now alive.
    StackMark    "stack_mark"    None    Special      [EFFECT, TYPED];
    /// Frees the stack arrays made since a mark. Every way out of their scope needs one.
    StackRelease "stack_release" None    Special      [EFFECT, TYPED];

    /// An `any` from a reference, or from the low 61 bits of an `i64`.
    Box          "box"           None    Special      [PURE, TYPED];
    /// The `i64` or the reference in an `any`, which must hold one of the result's type or null.
    Unbox        "unbox"         None    Special      [GUARDED, TYPED];
    IsInt        "is_int"        None    Special      [PURE, TYPED];
    /// Whether a reference or an `any` points to an object of this shape or an heir; not if null.
    IsInstance   "is_instance"   Shape   Special      [PURE, TYPED];
    /// The same reference under another type, which it must have unless it is null.
    Cast         "cast"          None    Special      [GUARDED, TYPED];
    /// The function that implements a method for a receiver that is not null. Its only use is as
    /// the callee of calls that pass the same receiver first.
    Method       "method"        Method  Special      [GUARDED, TYPED];

    /// `address, bytes`: an address further on, from an `addr` or the `any` of an object.
    Offset       "offset"        None    Special      [PURE, LOWERED];
    Read         "read"          Shape   Special      [READS, LOWERED];
    /// `address, value`.
    Write        "write"         Shape   Special      [WRITES, LOWERED];

    /// A small record in the nursery, or a vector of the constant length given, with its header.
    /// Every part must be written before anything else that may raise.
    Allocate     "allocate"      Shape   Special      [EFFECT, RAISES, LOWERED];
    /// `address, any`: tells the collector of the `write` that comes next. The `any` is left out
    /// if it is certainly in the nursery.
    Barrier      "barrier"       None    Special      [EFFECT, LOWERED];

    // Lanes. The immediate is the shape of one lane. A *mask* has all of a lane's bits set or clear.
    /// A number in every lane.
    Splat        "splat"         Shape   Lanes        [PURE, LOWERED];
    /// The `i32` lanes 0 to 7.
    LaneNumbers  "lane_numbers"  None    Lanes        [PURE, LOWERED];
    FirstLane    "first_lane"    Shape   Lanes        [PURE, LOWERED];
    /// Whether any 32-bit lane has its sign bit set.
    AnyLane      "any_lane"      None    Lanes        [PURE, LOWERED];
    /// `address`, or `address, mask` to leave lanes out, which then read as zero. Eight narrow
    /// integers fill the 32-bit lanes, and take no mask.
    ReadLanes    "read_lanes"    Shape   Lanes        [READS, LOWERED];
    /// `address, lanes`, and a mask likewise. Narrow integers must have their other bits clear.
    WriteLanes   "write_lanes"   Shape   Lanes        [WRITES, LOWERED];
    LanesAdd     "lanes_add"     Shape   Lanes        [PURE, COMMUTES, LOWERED];
    LanesSub     "lanes_sub"     Shape   Lanes        [PURE, LOWERED];
    /// Of an `i64` lane, only the lower half counts, as an unsigned number.
    LanesMul     "lanes_mul"     Shape   Lanes        [PURE, COMMUTES, LOWERED];
    /// Floats only.
    LanesDiv     "lanes_div"     Shape   Lanes        [PURE, LOWERED];
    /// Floats only.
    LanesSqrt    "lanes_sqrt"    Shape   Lanes        [PURE, LOWERED];
    /// `a < b ? a : b`, but not of `i64`.
    LanesMin     "lanes_min"     Shape   Lanes        [PURE, LOWERED];
    LanesMax     "lanes_max"     Shape   Lanes        [PURE, LOWERED];
    LanesAnd     "lanes_and"     Shape   Lanes        [PURE, COMMUTES, LOWERED];
    LanesOr      "lanes_or"      Shape   Lanes        [PURE, COMMUTES, LOWERED];
    LanesXor     "lanes_xor"     Shape   Lanes        [PURE, COMMUTES, LOWERED];
    /// Each lane has its own count, which must be less than its width.
    LanesShl     "lanes_shl"     Shape   Lanes        [PURE, LOWERED];
    LanesShr     "lanes_shr"     Shape   Lanes        [PURE, LOWERED];
    /// `i32` only.
    LanesSar     "lanes_sar"     Shape   Lanes        [PURE, LOWERED];
    /// Comparisons give masks.
    LanesEq      "lanes_eq"      Shape   Lanes        [PURE, COMMUTES, LOWERED];
    LanesGt      "lanes_gt"      Shape   Lanes        [PURE, LOWERED];
    /// Floats only.
    LanesGe      "lanes_ge"      Shape   Lanes        [PURE, LOWERED];
    /// Exchanges each integer lane with its neighbour.
    SwapLanes    "swap_lanes"    Shape   Lanes        [PURE, LOWERED];
    SwapHalves   "swap_halves"   None    Lanes        [PURE, LOWERED];
    /// The lower halves of two values.
    JoinHalves   "join_halves"   None    Lanes        [PURE, LOWERED];
    /// The lower four lanes, from `i32` to `i64` or from `f32` to `f64`.
    WidenLanes   "widen_lanes"   Shape   Lanes        [PURE, LOWERED];
    /// From `i64` to `i32` or from `f64` to `f32`, into the lower half.
    NarrowLanes  "narrow_lanes"  Shape   Lanes        [PURE, LOWERED];
    /// As many `i32` lanes as fit, to this shape.
    LanesToFloat "lanes_to_float" Shape   Lanes        [PURE, LOWERED];
    /// No value with lanes is used after this.
    EndLanes     "end_lanes"     None    Lanes        [EFFECT, LOWERED];

    /// `callee, arguments...`.
    Call         "call"          None    Special      [READS, WRITES, EFFECT, RAISES];
    /// `condition, failure, arguments...`. Unless the condition holds, calls the failure function,
    /// a constant, which must raise or exit.
    Check        "check"         None    Special      [CHECKS, RAISES];
    /// The `any` that was raised. It stands in the handler before anything else that may raise.
    Caught       "caught"        None    Special      [EFFECT];
    /// Tells a debugger that a local now has this value; with no operand, that the value is lost.
    /// The operand does not count as a use. With no local it is a [`Mark`](crate::debug::Mark).
    Bind         "bind"          Local   Special      [];

    // Terminators end a block, which holds their edges.

    Jump         "jump"          None    Special      [ENDS_BLOCK];
    /// Takes the first edge if the condition holds, and otherwise the second.
    Branch       "branch"        None    Special      [ENDS_BLOCK];
    /// `value, cases...`: distinct integer constants, each with its edge, then the default edge.
    Switch       "switch"        None    Special      [ENDS_BLOCK];
    /// Takes the first edge, to a *protected* block. If that block raises, control takes the
    /// second edge instead, to the handler, which so cannot see the protected block's values.
    /// A protected block has no other predecessor, no parameter and no `store`, `copy` or `clear`.
    /// When typed, it has one instruction at most that may raise. It ends in `jump`, `raise` or
    /// `unreachable`.
    Try          "try"           None    Special      [ENDS_BLOCK];
    Return       "return"        None    Special      [ENDS_BLOCK];
    /// A call that replaces this frame, so it must pass no place inside the frame.
    TailCall     "tail_call"     None    Special      [ENDS_BLOCK, READS, WRITES, EFFECT, RAISES];
    /// Passes an `any` to the nearest handler.
    Raise        "raise"         None    Special      [ENDS_BLOCK, RAISES];
    /// Control never gets here, as after a call that exits.
    Unreachable  "unreachable"   None    Special      [ENDS_BLOCK];
}

struct Row {
    name: &'static str,
    immediate: Immediate,
    typing: Typing,
    flags: Flags,
}

/// What an instruction's immediate holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Immediate {
    None,
    Bits,
    /// The function, global, local or byte string that a constant names.
    Handle,
    Cond,
    Field,
    Shape,
    Method,
    Local,
}

/// The family of an opcode's type rule, which the verifier spells out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typing {
    IntBinary,
    Wide,
    /// Two integers or two booleans.
    Logical,
    Shift,
    Checked,
    FloatBinary,
    FloatUnary,
    Conversion,
    Lanes,
    Special,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flags(u16);

impl Flags {
    pub const CONSTANT: Flags = Flags(1);
    /// Depends on its operands alone, and may run anywhere.
    pub const PURE: Flags = Flags(1 << 1);
    /// Depends on its operands alone, but may rely on an earlier check or branch. It can be merged
    /// with a dominating twin or deleted, but not moved up without proof that it is safe there.
    pub const GUARDED: Flags = Flags(1 << 2);
    pub const COMMUTES: Flags = Flags(1 << 3);
    pub const READS: Flags = Flags(1 << 4);
    pub const WRITES: Flags = Flags(1 << 5);
    /// Gives a new object each time, and can be deleted if that is unused.
    pub const ALLOCATES: Flags = Flags(1 << 6);
    /// May call a failure function. A dominating twin makes it redundant.
    pub const CHECKS: Flags = Flags(1 << 7);
    /// Must stay, in its order among other effects.
    pub const EFFECT: Flags = Flags(1 << 8);
    /// May raise or end the program.
    pub const RAISES: Flags = Flags(1 << 9);
    pub const ENDS_BLOCK: Flags = Flags(1 << 10);
    /// Exists in the typed stage only.
    pub const TYPED: Flags = Flags(1 << 11);
    /// Exists in the lowered stage only.
    pub const LOWERED: Flags = Flags(1 << 12);

    pub const fn or(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl Opcode {
    pub fn name(self) -> &'static str {
        ROWS[self as usize].name
    }

    pub fn named(name: &str) -> Option<Opcode> {
        Opcode::ALL.iter().copied().find(|op| op.name() == name)
    }

    pub fn immediate(self) -> Immediate {
        ROWS[self as usize].immediate
    }

    pub fn typing(self) -> Typing {
        ROWS[self as usize].typing
    }

    /// Whether it has any of these flags.
    #[inline]
    pub fn has(self, flags: Flags) -> bool {
        ROWS[self as usize].flags.0 & flags.0 != 0
    }

    /// Whether it stands among a block's instructions.
    pub fn is_instruction(self) -> bool {
        !self.has(Flags::CONSTANT)
            && !matches!(self, Opcode::Param | Opcode::Alias | Opcode::Removed)
    }

    /// Whether it must stay even if nothing uses its result.
    #[inline]
    pub fn has_effect(self) -> bool {
        self.has(Flags::WRITES.or(Flags::CHECKS).or(Flags::EFFECT).or(Flags::ENDS_BLOCK))
    }

    /// The wrapping form of checked arithmetic, and otherwise itself.
    pub fn unchecked(self) -> Opcode {
        match self {
            Opcode::CheckedAdd => Opcode::Add,
            Opcode::CheckedSub => Opcode::Sub,
            Opcode::CheckedMul => Opcode::Mul,
            other => other,
        }
    }

    /// Where the function that it calls stands among the operands; the arguments follow it.
    pub fn callee_index(self) -> Option<usize> {
        matches!(self, Opcode::Call | Opcode::TailCall).then_some(0).or(self.failure_index())
    }

    /// Where the failure function stands among the operands; its arguments follow it.
    pub fn failure_index(self) -> Option<usize> {
        self.has(Flags::CHECKS).then_some(if self == Opcode::Check { 1 } else { 2 })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cond {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    ULt,
    ULe,
    UGt,
    UGe,
}

impl Cond {
    pub const ALL: [Cond; 10] = {
        use Cond::*;
        [Eq, Ne, Lt, Le, Gt, Ge, ULt, ULe, UGt, UGe]
    };

    pub fn name(self) -> &'static str {
        ["eq", "ne", "lt", "le", "gt", "ge", "ult", "ule", "ugt", "uge"][self as usize]
    }

    /// Holds exactly when this does not. For floats that is true of `eq` and `ne` only.
    pub fn negated(self) -> Cond {
        use Cond::*;
        [Ne, Eq, Ge, Gt, Le, Lt, UGe, UGt, ULe, ULt][self as usize]
    }

    /// The same test with the operands exchanged.
    pub fn swapped(self) -> Cond {
        use Cond::*;
        [Eq, Ne, Gt, Ge, Lt, Le, UGt, UGe, ULt, ULe][self as usize]
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Cond::ULt | Cond::ULe | Cond::UGt | Cond::UGe)
    }
}
