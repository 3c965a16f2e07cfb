//! The notation of the rules, which expands to plain `match` and `if let`.
//!
//! | In a pattern   | Matches                        | In a result    | Builds                    |
//! |----------------|--------------------------------|----------------|---------------------------|
//! | `x`, `_`       | any value                      | `x`            | that value                |
//! | `[c]`          | a constant, naming its bits    | `[rust]`       | the value of some Rust    |
//! | `0`, `{rust}`  | the constant with these bits   | `0`, `{rust}`  | a constant                |
//! | `(Add x y)`    | an instruction                 | `(Add x y)`    | an instruction            |
//! | `(Cmp<c> x y)` | a comparison, naming its test  | `(Cmp<c> x y)` | a comparison              |
//!
//! A constant in a result takes the type of the operand before it, or else that of the result.

use lectern_ir::{Opcode, Type, Typing};

/// Defines a function that tries the rules for an instruction's opcode in order, and gives the name
/// and result of the first that matches. Its header names what guards and results may use.
macro_rules! rules {
    (
        $(#[$doc:meta])*
        fn $name:ident($out:ident, $types:pat, $inst:ident, $ty:ident);
        $($($op:ident)|+ {
            $($rule:ident: $($pattern:tt),+ $(if $guard:expr)? => $result:tt;)*
        })*
    ) => {
        $(#[$doc])*
        #[inline]
        pub(super) fn $name(
            $out: &mut $crate::edit::Emitter,
            $types: &lectern_ir::Decls,
            $inst: lectern_ir::Value,
        ) -> Option<(&'static str, lectern_ir::Value)> {
            let $ty = $out.ty($inst);
            match $out.function[$inst].op {
                $($(Opcode::$op)|+ => {$(
                    $crate::rules::matching!(@operands $out, $inst, 0, [$($pattern)+], {
                        if true $(&& $guard)? {
                            let result = $crate::rules::build!($out, $ty, $result);
                            return Some((stringify!($rule), result));
                        }
                    });
                )*})*
                _ => {}
            }
            None
        }
    };
}

macro_rules! matching {
    (@operands $out:ident, $inst:expr, $index:expr, [], $then:block) => { $then };
    (@operands $out:ident, $inst:expr, $index:expr, [$first:tt $($rest:tt)*], $then:block) => {{
        let _operand = $out.function[$inst].args[$index];
        $crate::rules::matching!($out, _operand, $first, {
            $crate::rules::matching!(@operands $out, $inst, $index + 1, [$($rest)*], $then)
        })
    }};
    ($out:ident, $value:expr, _, $then:block) => { $then };
    ($out:ident, $value:expr, $name:ident, $then:block) => {{
        let $name = $value;
        $then
    }};
    ($out:ident, $value:expr, [$bits:pat], $then:block) => {
        if let Some($bits) = $out.function.bits_of($value) $then
    };
    ($out:ident, $value:expr, ($op:ident<$cond:ident> $($operand:tt)*), $then:block) => {
        $crate::rules::matching!($out, $value, ($op $($operand)*), {
            let $cond = $out.function[$value].cond();
            $then
        })
    };
    ($out:ident, $value:expr, ($op:ident $($operand:tt)*), $then:block) => {
        if $out.function[$value].op == Opcode::$op {
            $crate::rules::matching!(@operands $out, $value, 0, [$($operand)*], $then)
        }
    };
    ($out:ident, $value:expr, $bits:expr, $then:block) => {
        if $out.function.bits_of($value) == Some($bits) $then
    };
}

/// Emits the code for a result, whose type is `$ty` unless its operands say otherwise.
macro_rules! build {
    ($out:ident, $ty:expr, $value:ident) => { $value };
    ($out:ident, $ty:expr, [$value:expr]) => { $value };
    ($out:ident, $ty:expr, ($op:ident<$cond:tt> $left:tt $right:tt)) => {{
        let left = $crate::rules::build!($out, $ty, $left);
        let right = $crate::rules::build!($out, $out.ty(left), $right);
        $out.emit(lectern_ir::Inst::compare(Opcode::$op, $cond, left, right))
    }};
    ($out:ident, $ty:expr, ($op:ident $first:tt $($rest:tt)*)) => {{
        let first = $crate::rules::build!($out, $ty, $first);
        let (ty, _rest) = $crate::rules::typing(Opcode::$op, $out.ty(first), $ty);
        let args = [first $(, $crate::rules::build!($out, _rest, $rest))*];
        $out.op(Opcode::$op, ty, &args)
    }};
    ($out:ident, $ty:expr, {$bits:expr}) => {{
        let (ty, bits) = ($ty, i64::from($bits));
        $out.function.number(ty, bits)
    }};
    ($out:ident, $ty:expr, $bits:literal) => { $crate::rules::build!($out, $ty, {$bits}) };
}

pub(crate) use {build, matching, rules};

/// The types of an instruction's result and of its later operands, given those of its first operand
/// and of the whole result.
pub(crate) fn typing(op: Opcode, first: Type, whole: Type) -> (Type, Type) {
    match (op, op.typing()) {
        (Opcode::Sext, _) => (Type::I64, first),
        (Opcode::Zext, _) if first == Type::I32 => (Type::I64, first),
        (Opcode::Trunc, _) => (Type::I32, first),
        (Opcode::Offset, _) => (Type::Addr, Type::I64),
        (_, Typing::Conversion | Typing::Special) => (whole, whole),
        (_, Typing::Shift) => (first, Type::I32),
        _ => (first, first),
    }
}
