//! The features of Viper, and the labs of Universidad Galileo's course as sets of them.

use crate::skeleton::features;
use crate::{FeatureSet, Features};

features! {
    ARITHMETIC "arithmetic" "+ - * / %";
    FUNCTIONS "functions" "Functions that return constant expressions";
    LOGIC "logic" "< <= == !";
    VARIABLES "variables" "Parameters, declarations, assignments, and names that hide others";
    IF "if" "if and else";
    WHILE "while" "while loops";
    CALLS "calls" "Calls inside expressions, whose arguments go from right to left";
    RECURSION "recursion" "Recursion, also mutual";
    EFFECTS "effects" "Assignments as values";
    CHAR_AT "char-at" "charAt";
    INPUT "input" "input";
    DIALECT "dialect" "What the course's compiler does otherwise: == on results of charAt, a far index";
    ERRORS "errors" "A division by zero in some programs";
}

pub(super) const ALWAYS: Features = Features::NONE;

const LAB_10: Features = Features::ALL.without(DIALECT.and(ERRORS));
const LAB_7: Features = LAB_10.without(CHAR_AT.and(INPUT));

pub(super) const SETS: &[FeatureSet] = &[
    FeatureSet::new("lab-6", ARITHMETIC.and(FUNCTIONS), "Functions, literals and arithmetic"),
    FeatureSet::new("lab-7", LAB_7, "The whole checker: adds all up to effects"),
    FeatureSet::new("lab-9", LAB_10, "Code generation: adds char-at and input"),
    FeatureSet::new("lab-10", LAB_10, "As lab-9"),
];
