//! The features of both dialects, and the labs of KTH's course as sets of them.

use crate::skeleton::features;
use crate::{Feature, FeatureSet, Features};

features! {
    VARIANTS "variants" "A record with a variant part";
    VARIABLES "variables" "Variables and assignments";
    ARRAYS "arrays" "Arrays, of one or two dimensions";
    ENUMERATIONS "enumerations" "Enumeration types";
    FLOATS "floats" "Floating types";
    STRINGS "strings" "String variables";
    OPERATORS "operators" "Arithmetic, comparisons and logic";
    IF "if" "if, elsif and else";
    WHILE "while" "while loops";
    SUBPROGRAMS "subprograms" "Procedures and functions, nested ones too, with every mode";
    RECURSION "recursion" "Recursion, also mutual";
    INPUT "input" "Reading integers";
    OVERLOADING "overloading" "Overloading by parameters and by result, and an operator";
    BLOCKS "blocks" "declare blocks, whose names may hide others";
    INITIAL_VALUES "initial-values" "Initial values and constants";
    MOD "mod" "mod and **";
    FOR "for" "for loops, plain loops and exit";
    CASE "case" "case";
    SUBTYPES "subtypes" "Subtypes, and parameters of unconstrained arrays";
    RECORDS "records" "Records";
    EXCEPTIONS "exceptions" "raise, handlers, and checks that fail inside them";
    PACKAGES "packages" "Several packages";
    AGGREGATES "aggregates" "Aggregates";
    ACCESS "access" "Access types and lists";
    EFFECTS "effects" "Side effects inside expressions, whose order Ada leaves open";
    ALIASING "aliasing" "Arrays and records that change while they are parameters";
    ERRORS "errors" "An exception that nothing handles, in some programs";
    WIDE "wide" "Long_Integer, Long_Float and new integer types";
    SLICES "slices" "Slices";
    EXTRAS "extras" "rem, xor, in, 'Min, 'Max, goto and named parameters";
}

pub(super) const ALWAYS: Features = Features::NONE;

/// The first is Ada/CS's alone, and the last three are the core's.
pub(super) const CORE_FEATURES: &[Feature] = FEATURES.split_at(1).1;
pub(super) const CS_FEATURES: &[Feature] = FEATURES.split_at(FEATURES.len() - 3).0;

const LAB_3: Features = Features::of(&[VARIABLES, ARRAYS, ENUMERATIONS, FLOATS, STRINGS]);
const LAB_4: Features = LAB_3.and(OPERATORS);
const LAB_5: Features = LAB_4.and(IF).and(WHILE);
const LAB_6: Features = LAB_5.and(SUBPROGRAMS).and(RECURSION);
const LAB_7: Features = LAB_6.and(INPUT);
const LAB_8: Features = LAB_7.and(OVERLOADING);
const OPTIONAL: Features = Features::of(&[BLOCKS, INITIAL_VALUES, MOD]);
const EXTENSIONS: Features = Features::of(&[FOR, CASE, SUBTYPES, RECORDS, EXCEPTIONS, PACKAGES]);
const PORTABLE: Features = Features::ALL.without(Features::of(&[EFFECTS, ALIASING, ERRORS]));

pub(super) const CS_SETS: &[FeatureSet] = &[
    FeatureSet::new("lab-1", ALWAYS, "The grammar: literals as output"),
    FeatureSet::new("lab-2", VARIABLES, "Adds variables"),
    FeatureSet::new("lab-3", LAB_3, "Adds arrays, enumerations, floats and strings"),
    FeatureSet::new("lab-4", LAB_4, "Adds operators"),
    FeatureSet::new("lab-5", LAB_5, "Adds if and while"),
    FeatureSet::new("lab-6", LAB_6, "Adds subprograms and recursion"),
    FeatureSet::new("lab-7", LAB_7, "Adds input"),
    FeatureSet::new("lab-8", LAB_8, "Adds overloading"),
    FeatureSet::new("optional", OPTIONAL, "To add to a lab: blocks, initial-values and mod"),
    FeatureSet::new("extensions", EXTENSIONS, "To add to a lab: all from for to packages"),
    FeatureSet::new("course", Features::of(&[LAB_8, OPTIONAL, EXTENSIONS]), "All of those"),
];

pub(super) const CORE_SETS: &[FeatureSet] = &[FeatureSet::new(
    "portable",
    PORTABLE,
    "What GNAT runs alike: no effects, aliasing or errors",
)];
