//! The library functions that lowered code calls.

use lectern_ir::{Failure, FuncId, Value};

use super::Lowerer;

/// The record that a string refers to.
pub(super) const TEXT_RECORD: &str = "text_data";

macro_rules! routines {
    ($($routine:ident $name:literal)*) => {
        #[derive(Clone, Copy)]
        pub(super) enum Routine { $($routine),* }

        pub(super) const ROUTINE_NAMES: &[&str] = &[$($name),*];
    };
}

routines! {
    WriteBytes "io_write_bytes"  WriteBool "io_write_bool"  WriteChar "io_write_char"
    WriteInt "io_write_i32"  WriteLong "io_write_i64"  WriteFloat "io_write_f32"
    WriteDouble "io_write_f64"  WriteText "io_write_text"

    ReadBool "io_read_bool"  ReadChar "io_read_char"  ReadInt "io_read_i32"  ReadLong "io_read_i64"
    ReadFloat "io_read_f32"  ReadDouble "io_read_f64"  ReadWord "io_read_word"
    InputIsGood "io_input_is_good"

    Literal "text_literal"  Length "text_length"  StoredLength "text_stored_length"
    Bytes "text_bytes"  Share "text_share"
    Own "text_own"  Lend "text_lend"  Append "text_append"  AppendChar "text_append_char"
    Equal "text_equal"  Compare "text_compare"  Arguments "text_fill_arguments"

    SetFile "error_set_file"  ArraySize "array_grow_size"
    BadIndex "fail_index"  BadLongIndex "fail_long_index"  ZeroDivisor "fail_zero_divisor"
    StackOverflow "fail_stack_overflow"  HeapExhausted "fail_heap_exhausted"
}

impl Lowerer<'_> {
    pub(super) fn routine(&mut self, routine: Routine) -> FuncId {
        let name = ROUTINE_NAMES[routine as usize];
        *self.routines[routine as usize].get_or_insert_with(|| self.b.module.decls.routine(name))
    }

    pub(super) fn call_routine(&mut self, routine: Routine, args: &[Value]) -> Value {
        let function = self.routine(routine);
        self.b.call(function, args)
    }

    /// Ends the program unless a condition holds. The failure gets the line, then `details`.
    pub(super) fn check(&mut self, condition: Value, failure: Routine, details: &[Value]) {
        let mut args = [self.b.i32(self.line as i32); 3];
        args[1..=details.len()].copy_from_slice(details);
        let function = self.routine(failure);
        self.b.check(condition, Failure { function, args: &args[..=details.len()] });
    }
}
