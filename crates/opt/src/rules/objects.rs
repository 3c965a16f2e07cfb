//! The rules for arrays, boxes and classes.

use lectern_ir::Cond::Ne;
use lectern_ir::{Decls, FuncId, Inst, Objects, Opcode, ShapeKind, Symbol, Type, Value};

use super::rules;
use crate::edit::Emitter;

rules! {
    fn rewrite(out, decls, inst, ty);

    Length {
        length_of_view: (View whole) => (Length whole);
        length_of_subslice: (Subslice _ _ length) => length;
        length_of_new: (NewVector length) => length;
        length_of_stack_array: (StackArray length) => length;
        length_is_fixed: x if fixed_length(out, decls, x).is_some() => {fixed_length(out, decls, x)?};
    }
    Element {
        element_of_view: (View whole), index => (Element whole index);
    }
    Field {
        field_of_view: (View object) => [with_operand(out, inst, object)];
    }
    Box {
        box_unbox: (Unbox any) => any;
    }
    Unbox {
        unbox_narrow_integer: (Box x) if ty.is_int() && is_narrow(out, x) => x;
        unbox_integer: (Box x) if ty.is_int() && out.ty(x) == ty
            => (Sar (Shl x {Objects::TAG_BITS}) {Objects::TAG_BITS});
        unbox_reference: (Box x) if !ty.is_int() && !out.ty(x).is_int() => (Cast x);
    }
    IsInt {
        box_is_int: (Box x) => {out.ty(x).is_int()};
        null_is_no_int: 0 => 0;
    }
    IsInstance {
        null_is_no_instance: 0 => 0;
        int_is_no_instance: (Box x) if out.ty(x).is_int() => 0;
        instance_in_box: (Box x) => [with_operand(out, inst, x)];
        instance_in_cast: (Cast x) if !is_of_class(out, decls, out.function[inst].args[0], inst)
            => [with_operand(out, inst, x)];
        class_is_known: x if is_exact(out, x) => {is_of_class(out, decls, x, inst)};
        instance_by_type: x if is_of_class(out, decls, x, inst) => (Cmp<Ne> x 0);
    }
    Cast {
        cast_upward: x if decls.types.is_subtype(out.ty(x), ty) => x;
        cast_null: 0 => 0;
        cast_cast: (Cast x) => (Cast x);
    }
    Method {
        method_is_known: x if implementation(out, decls, x, inst).is_some()
            => [decls.symbol_value(out.function, Symbol::Function(implementation(out, decls, x, inst)?))];
    }
}

fn with_operand(out: &mut Emitter, inst: Value, operand: Value) -> Value {
    let Inst { op, ty, imm, .. } = out.function[inst];
    out.emit(Inst { imm, ..Inst::new(op, ty, &[operand]) })
}

/// Whether a value is an integer that a box holds whole.
fn is_narrow(out: &Emitter, value: Value) -> bool {
    let Inst { op, ref args, .. } = out.function[value];
    matches!(op, Opcode::Sext | Opcode::Zext)
        || op == Opcode::SarExact && out.function.bits_of(args[1]) == Some(Objects::TAG_BITS)
}

fn fixed_length(out: &Emitter, decls: &Decls, array: Value) -> Option<u32> {
    let array = &out.function[array];
    match array.ty {
        _ if array.op == Opcode::Bytes => decls.bytes[array.handle()].len().try_into().ok(),
        Type::Place(shape) => match decls.types[shape] {
            ShapeKind::Array(_, length) => Some(length),
            _ => None,
        },
        _ => None,
    }
}

/// Whether an object's class is exactly that of its type.
fn is_exact(out: &Emitter, object: Value) -> bool {
    matches!(out.function[object].op, Opcode::New | Opcode::NewVector | Opcode::Bytes)
}

fn is_of_class(out: &Emitter, decls: &Decls, object: Value, test: Value) -> bool {
    decls.types.is_subtype(out.ty(object), Type::Ref(out.function[test].handle()))
}

fn implementation(out: &Emitter, decls: &Decls, receiver: Value, lookup: Value) -> Option<FuncId> {
    let record = decls.types.record_of(out.ty(receiver)).filter(|_| is_exact(out, receiver))?;
    decls.types.implementation(record, out.function[lookup].handle())
}
