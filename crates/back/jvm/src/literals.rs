//! Constants in forms that fit a class file, and that every Jasmin reads back exactly.

use lectern_classfile::{Constant, JavaString};

use crate::routine::Routine;

/// Each byte takes at most two in a constant.
const LONGEST_STRING: usize = JavaString::MAX_BYTES / 2;

/// Jasmin has no spelling for a NaN, and its dialects disagree on an infinity.
pub(crate) fn push_number(code: &mut Routine, number: Constant) {
    match number {
        Constant::Float(bits) if !f32::from_bits(bits).is_finite() => {
            code.int(bits as i32);
            code.invoke("java/lang/Float/intBitsToFloat(I)F");
        }
        Constant::Double(bits) if !f64::from_bits(bits).is_finite() => {
            code.constant(Constant::Long(bits as i64));
            code.invoke("java/lang/Double/longBitsToDouble(J)D");
        }
        number => code.constant(number),
    }
}

/// Pushes a `String` with one character for each byte.
pub(crate) fn push_string(code: &mut Routine, bytes: &[u8]) {
    let string = |bytes: &[u8]| {
        Constant::String(JavaString::from_units(bytes.iter().map(|&byte| byte.into())))
    };
    let mut pieces = bytes.chunks(LONGEST_STRING);
    code.constant(string(pieces.next().unwrap_or_default()));
    for piece in pieces {
        code.constant(string(piece));
        let concat = "java/lang/String/concat(Ljava/lang/String;)Ljava/lang/String;";
        code.invoke_virtual(concat);
    }
}
