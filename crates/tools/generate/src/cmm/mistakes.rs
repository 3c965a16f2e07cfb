//! Statements with one static error each.

use super::Cmm;
use super::features::*;
use super::types::Type;
use crate::skeleton::Mistake;

pub(super) const MISTAKES: &[Mistake<Cmm>] = &[
    Mistake(ALWAYS, "a missing operand", |_| Some("cout << << endl;".into())),
    Mistake(ALWAYS, "a name that is not declared", |_| Some("cout << unheard_of << endl;".into())),
    Mistake(OPERATORS, "a parenthesis that is not closed", |_| Some("cout << (1 + 2;".into())),
    Mistake(FLOATS, "`%` of a floating value", |_| Some("cout << 7.5 % 2 << endl;".into())),
    Mistake(VARIABLES, "a name declared twice in one scope", |cmm| {
        let variables = cmm.scopes.innermost().into_iter().filter(|variable| variable.writable);
        Some(format!("int {} = 0;", cmm.cx.dice.among(variables)?.name))
    }),
    Mistake(VARIABLES, "a string assigned to a number", |cmm| {
        Some(format!("{} = \"seven\";", cmm.writable(Type::is_number)?.name))
    }),
    Mistake(VARIABLES, "an assignment to what is no variable", |cmm| {
        Some(format!("{} + 1 = 2;", cmm.writable(Type::is_number)?.name))
    }),
    Mistake(STRINGS, "a string that is multiplied", |cmm| {
        Some(format!("cout << {} * 2 << endl;", cmm.variable(|ty| ty == Type::String)?.name))
    }),
    Mistake(IF.and(VARIABLES), "a name used after its block", |_| {
        Some("{ int inner = 1; } cout << inner << endl;".into())
    }),
    Mistake(JUMPS, "`continue` outside a loop", |cmm| {
        (!cmm.here.in_loop).then(|| "continue;".into())
    }),
    Mistake(FUNCTIONS, "a call with too many arguments", |cmm| {
        let function = cmm.functions.last()?;
        let arguments = vec!["0"; function.parameters.len() + 1];
        Some(format!("{}({});", function.name, arguments.join(", ")))
    }),
    Mistake(FUNCTIONS, "a value returned from a void function", |cmm| {
        (cmm.here.may_return && cmm.here.result.is_none()).then(|| "return 1;".into())
    }),
    Mistake(ARRAYS, "an index on what is no array", |cmm| {
        Some(format!("{}[0] = 1;", cmm.writable(Type::is_number)?.name))
    }),
    Mistake(ARRAYS, "an assignment to a whole array", |cmm| {
        Some(format!("{} = 1;", cmm.writable(Type::is_array)?.name))
    }),
    Mistake(ARRAYS, "too many initialisers", |_| Some("int crowded[2] = {1, 2, 3};".into())),
    Mistake(AUTO, "`auto` with no initialiser", |_| Some("auto vague;".into())),
    Mistake(EXTRAS, "an assignment to a constant", |_| {
        Some("const int fixed = 1; fixed = 2;".into())
    }),
    Mistake(STRUCTS, "a field that the struct lacks", |cmm| {
        Some(format!("{}.unheard_of = 1;", cmm.writable(|ty| matches!(ty, Type::Struct(_)))?.name))
    }),
];
