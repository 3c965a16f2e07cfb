//! Statements with one static error each.

use super::Cool;
use super::features::*;
use super::plan::Type;
use crate::skeleton::Mistake;

pub(super) const MISTAKES: &[Mistake<Cool>] = &[
    Mistake(ALWAYS, "a missing operand", |_| Some("out_int(1 + );".into())),
    Mistake(ALWAYS, "`if` with no `else`", |_| Some("if true then 1 fi;".into())),
    Mistake(ALWAYS, "a chain of comparisons", |_| Some("1 < 2 < 3;".into())),
    Mistake(ALWAYS, "a character that starts no token", |_| Some("out_int(1 ! 2);".into())),
    Mistake(ALWAYS, "a name that is not declared", |_| Some("out_int(unheard_of);".into())),
    Mistake(ALWAYS, "a name used after its `let`", |_| {
        Some("(let inner : Int in inner) + inner;".into())
    }),
    Mistake(ALWAYS, "an assignment to `self`", |_| Some("self <- self;".into())),
    Mistake(ALWAYS, "`self` bound in a `let`", |_| Some("let self : Int in 0;".into())),
    Mistake(ALWAYS, "a test that is no Bool", |cool| {
        Some(format!("if {} then 1 else 2 fi;", cool.variable(Type::Int)?))
    }),
    Mistake(ALWAYS, "a Bool assigned to an Int", |cool| {
        let target = cool.scopes.pick_writable(&mut cool.cx.dice, |it| it.ty == Type::Int)?;
        Some(format!("{} <- true;", target.name))
    }),
    Mistake(STRINGS, "a String compared with an Int", |cool| {
        Some(format!("{} = 1;", cool.variable(Type::String)?))
    }),
    Mistake(LOOPS, "a loop used as an Int", |_| Some("1 + while false loop 0 pool;".into())),
    Mistake(METHODS, "a method that is not defined", |_| Some("self.unheard_of();".into())),
    Mistake(METHODS, "a call with too many arguments", |_| Some("out_int(1, 2);".into())),
    Mistake(METHODS, "an argument of the wrong type", |_| Some("out_string(1);".into())),
    Mistake(CLASSES, "a class that is not defined", |_| Some("new UnheardOf;".into())),
    Mistake(CLASSES, "a parent where its heir is wanted", |_| {
        Some("let heir : Main <- new Base in 0;".into())
    }),
    Mistake(CLASSES, "a static dispatch to an heir", |_| Some("(new Base)@Main.copy();".into())),
    Mistake(CASE, "two branches of one type", |_| {
        Some("case 1 of one : Int => 1; two : Int => 2; esac;".into())
    }),
    Mistake(SELF_TYPE, "a class where SELF_TYPE is wanted", |_| {
        Some("let twin : SELF_TYPE <- new Main in 0;".into())
    }),
];
