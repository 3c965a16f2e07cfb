//! Literals, the integers in an `any`, and places and slices in memory.

use lectern_classfile::Opcode::*;

use crate::routine::{OBJECTS, Routine, Var};

/// The bytes of a literal, which has one character for each.
pub(super) fn bytes(code: &mut Routine, literal: &[Var]) {
    code.load_all(literal);
    code.get_static("java/nio/charset/StandardCharsets/ISO_8859_1 Ljava/nio/charset/Charset;");
    code.invoke_virtual("java/lang/String/getBytes(Ljava/nio/charset/Charset;)[B");
}

/// An `any` keeps 61 bits.
pub(super) fn box_integer(code: &mut Routine, integer: &[Var]) {
    code.load_all(integer);
    code.each(&[Iconst3, Lshl, Iconst3, Lshr]);
    code.invoke("java/lang/Long/valueOf(J)Ljava/lang/Long;");
}

pub(super) fn differ(code: &mut Routine, both: &[Var]) {
    code.load_all(both);
    code.unless(IfAcmpne, |code| code.return_int(0));
    code.load(both[0]);
    code.class(Instanceof, "java/lang/Long");
    code.unless(Ifne, |code| code.return_int(1));
    code.load(both[0]);
    code.class(Checkcast, "java/lang/Long");
    code.load(both[1]);
    code.invoke_virtual("java/lang/Long/equals(Ljava/lang/Object;)Z");
    code.each(&[Iconst1, Ixor]);
}

/// Makes `{array, {number, number}}` of a place or a slice.
pub(super) fn pack(code: &mut Routine, params: &[Var]) {
    code.int(2);
    code.new_array(OBJECTS);
    code.each(&[Dup, Iconst0]);
    code.load(params[0]);
    code.each(&[Aastore, Dup, Iconst1, Iconst2]);
    code.new_array("[I");
    for (index, &number) in [Iconst0, Iconst1].into_iter().zip(&params[1..]) {
        code.each(&[Dup, index]);
        code.load(number);
        code.op(Iastore);
    }
    code.op(Aastore);
}

/// Zeroed memory holds null, all of whose parts are zero.
pub(super) fn packed_array(code: &mut Routine, packed: &[Var]) {
    code.load_all(packed);
    code.unless(Ifnonnull, |code| code.each(&[AconstNull, Areturn]));
    code.load_all(packed);
    code.each(&[Iconst0, Aaload]);
}

pub(super) fn packed_number(code: &mut Routine, params: &[Var]) {
    let (packed, index) = (params[0], params[1]);
    code.load(packed);
    code.unless(Ifnonnull, |code| code.return_int(0));
    code.load(packed);
    code.int(1);
    code.load_element(OBJECTS, "[I");
    code.load(index);
    code.op(Iaload);
}
