//! The features of COOL.

use crate::skeleton::features;
use crate::{FeatureSet, Features};

features! {
    LOOPS "loops" "while loops";
    STRINGS "strings" "String values and their methods";
    METHODS "methods" "Methods and dispatch";
    RECURSION "recursion" "Recursive methods";
    ATTRIBUTES "attributes" "Attributes and their initialisers";
    CLASSES "classes" "Classes, new, inheritance, overriding and static dispatch";
    VOID "void" "Void, isvoid and linked objects";
    CASE "case" "case, and Int, Bool and String values as Objects";
    SELF_TYPE "self-type" "SELF_TYPE and copy";
    EFFECTS "effects" "Assignments and blocks inside expressions";
    INPUT "input" "in_int and in_string";
    ERRORS "errors" "A run-time error in some programs";
    OVERFLOW "overflow" "Sums, differences and negations that wrap around";
}

pub(super) const ALWAYS: Features = Features::NONE;

const EXPRESSIONS: Features = Features::of(&[LOOPS, STRINGS, EFFECTS]);
const ONE_CLASS: Features = Features::of(&[EXPRESSIONS, METHODS, RECURSION, ATTRIBUTES]);
const INHERITANCE: Features = Features::of(&[ONE_CLASS, CLASSES, VOID]);
const COURSE: Features = Features::of(&[INHERITANCE, CASE, SELF_TYPE]);

pub(super) const SETS: &[FeatureSet] = &[
    FeatureSet::new("expressions", EXPRESSIONS, "Only `main`: let, if, loops, strings and effects"),
    FeatureSet::new("one-class", ONE_CLASS, "Adds methods, recursion and attributes"),
    FeatureSet::new("inheritance", INHERITANCE, "Adds classes and void"),
    FeatureSet::new(
        "course",
        COURSE,
        "Adds case and self-type: all but input, errors and overflow",
    ),
];
