//! Statements with one static error each.

use super::Ada;
use super::features::*;
use super::types::Type;
use crate::skeleton::Mistake;

/// `NAME := value;` for some variable that fits.
fn assign(ada: &mut Ada, fits: fn(Type) -> bool, value: &str) -> Option<String> {
    Some(format!("{} := {value};", ada.writable(fits)?.name))
}

pub(super) const MISTAKES: &[Mistake<Ada>] = &[
    Mistake(ALWAYS, "a procedure that is not declared", |_| Some("Unheard_Of (1);".into())),
    Mistake(ALWAYS, "a missing operand", |ada| {
        Some(if ada.is_core { "Put (1 + );" } else { "Write (1 + );" }.into())
    }),
    Mistake(VARIABLES, "a name that is not declared", |ada| assign(ada, |_| true, "Unheard_Of")),
    Mistake(VARIABLES, "a Boolean assigned to an integer", |ada| {
        assign(ada, Type::is_integer, "True")
    }),
    Mistake(FLOATS, "an integer assigned to a floating variable", |ada| {
        assign(ada, Type::is_floating, "1")
    }),
    Mistake(OPERATORS, "arithmetic on a Boolean", |ada| assign(ada, Type::is_integer, "2 * True")),
    Mistake(ARRAYS, "a number assigned to an array", |ada| assign(ada, Type::is_array, "0")),
    Mistake(ARRAYS, "an index on what is no array", |ada| {
        Some(format!("{} (1) := 0;", ada.writable(Type::is_integer)?.name))
    }),
    Mistake(IF, "a condition that is no Boolean", |_| Some("if 1 then null; end if;".into())),
    Mistake(SUBPROGRAMS, "a call with too many arguments", |ada| {
        let callee = ada.subprograms.last().filter(|callee| callee.result.is_none())?;
        let actuals = vec!["0"; callee.parameters.len() + 1].join(", ");
        Some(format!("{}{} ({actuals});", callee.prefix, callee.name))
    }),
    Mistake(SUBPROGRAMS, "a value returned from a procedure", |ada| {
        (ada.here.may_return && ada.here.result.is_none()).then(|| "return 1;".into())
    }),
    Mistake(FOR, "an assignment to a loop's variable", |_| {
        Some("for Fixed in 1 .. 2 loop Fixed := 1; end loop;".into())
    }),
    Mistake(FOR, "`exit` outside a loop", |ada| (!ada.here.in_loop).then(|| "exit;".into())),
    Mistake(BLOCKS, "a name declared twice in one scope", |_| {
        Some("declare Twin : Integer; Twin : Boolean; begin null; end;".into())
    }),
    Mistake(CASE, "a choice that is given twice", |_| {
        Some(
            "case 1 + 1 is when 1 .. 3 => null; when 2 => null; when others => null; end case;"
                .into(),
        )
    }),
    Mistake(RECORDS, "a component that the record lacks", |ada| {
        Some(format!("{}.Unheard_Of := 0;", ada.writable(|ty| matches!(ty, Type::Record(_)))?.name))
    }),
    Mistake(EXCEPTIONS, "an exception that is not declared", |_| Some("raise Unheard_Of;".into())),
];
