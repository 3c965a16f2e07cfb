//! The few primitives that each target supplies. All other library logic is IR.

use serde::{Deserialize, Serialize};

use crate::{FuncId, Shape, Type};

macro_rules! hosts {
    ($($(#[$doc:meta])* $host:ident $name:literal ($($param:expr),*) -> $result:ident;)*) => {
        /// Every module declares these first, in this order. None raises, and none touches the
        /// program's memory but through its arguments.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Host { $($(#[$doc])* $host),* }

        impl Host {
            pub const ALL: &[Host] = &[$(Host::$host),*];

            pub fn name(self) -> &'static str {
                match self { $(Host::$host => $name),* }
            }

            pub fn signature(self) -> (&'static [Type], Type) {
                use Type::*;
                match self { $(Host::$host => (&[$($param),*], $result)),* }
            }
        }
    };
}

hosts! {
    /// `stream, bytes, start, count`. Stream 1 is standard output, which is buffered; stream 2 is
    /// standard error, and writing to it flushes stream 1 first. A closed pipe ends the program
    /// quietly.
    Write          "host_write"           (I32, Slice(Shape::I8), I32, I32) -> Void;
    /// `stream, byte`.
    WriteByte      "host_write_byte"      (I32, I32) -> Void;
    /// The next byte of standard input from 0 to 255, or -1 at its end. Output is flushed before
    /// any wait.
    ReadByte       "host_read_byte"       () -> I32;
    /// Flushes the output and ends the program with the low 8 bits of this status. After a
    /// run-time error it is [`Host::FAILED`], on which a target may add a backtrace.
    Exit           "host_exit"            (I32) -> Void;
    /// How many arguments the program has, without its own name.
    ArgumentCount  "host_argument_count"  () -> I32;
    /// `argument, index`: a byte of an argument from 0 to 255, or -1 just past its end.
    ArgumentByte   "host_argument_byte"   (I32, I32) -> I32;

    // These come from a maths library, so their last digit may differ between targets.

    Sin            "host_sin"             (F64) -> F64;
    Cos            "host_cos"             (F64) -> F64;
    Tan            "host_tan"             (F64) -> F64;
    Exp            "host_exp"             (F64) -> F64;
    /// The natural logarithm.
    Log            "host_log"             (F64) -> F64;
    /// `y, x`.
    Atan2          "host_atan2"           (F64, F64) -> F64;
    /// `base, power`.
    Pow            "host_pow"             (F64, F64) -> F64;

    // Only lowered code calls the rest, so only the native target has them.

    /// `to, from, bytes`; the two may overlap.
    MoveMemory     "host_move_memory"     (Addr, Addr, I64) -> Void;
    /// `address, bytes`.
    ZeroMemory     "host_zero_memory"     (Addr, I64) -> Void;
    /// `address, count, layout`: the barrier for elements that were just moved there.
    Remember       "host_remember"        (Addr, I64, Addr) -> Void;
    /// `header, bytes`: a zeroed object of this size in all, or null if the heap is exhausted.
    /// It may collect.
    Allocate       "host_allocate"        (I64, I64) -> Any;
    /// `count, layout`: zeroed elements among the stack arrays, or 0 if there is no room.
    StackAllocate  "host_stack_allocate"  (I64, Addr) -> Addr;
    /// `line`: the failures of a module that names none of its own.
    StackOverflow  "host_stack_overflow"  (I32) -> Void;
    HeapExhausted  "host_heap_exhausted"  (I32) -> Void;
    StackMark      "host_stack_mark"      () -> I64;
    StackRelease   "host_stack_release"   (I64) -> Void;
}

impl Host {
    /// Status 1, with a mark.
    pub const FAILED: i32 = i32::MIN + 1;

    pub fn id(self) -> FuncId {
        FuncId::from_u32(self as u32)
    }

    pub(crate) fn is_lowered_only(self) -> bool {
        self as u32 >= Host::MoveMemory as u32
    }
}
