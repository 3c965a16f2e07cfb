//! The features of C--, and the subtasks of NCKU's third homework as sets of them.

use crate::skeleton::features;
use crate::{FeatureSet, Features};

features! {
    COMMENTS "comments" "Both kinds of comment, and character literals as output";
    OPERATORS "operators" "Arithmetic, comparisons and logic on int and bool";
    FLOATS "floats" "The type float";
    VARIABLES "variables" "Declarations, assignments, and names that hide others";
    STRINGS "strings" "String variables";
    BITWISE "bitwise" "& | ^ ~ << >>";
    CASTS "casts" "Casts and implicit conversions";
    IF "if" "if, else and else if";
    WHILE "while" "while loops";
    FOR "for" "for loops";
    FUNCTIONS "functions" "Functions and return";
    EFFECTS "effects" "Side effects inside expressions, whose order C++ leaves open";
    ARRAYS "arrays" "Arrays of one dimension";
    AUTO "auto" "auto";
    JUMPS "jumps" "break and continue";
    MATRICES "matrices" "Arrays of arrays";
    RECURSION "recursion" "Recursion and tail calls";
    RANGE_FOR "range-for" "for (T x : a)";
    ARRAY_PARAMETERS "array-parameters" "Arrays as parameters";
    WIDE "wide" "long and double";
    GLOBALS "globals" "Global variables";
    INPUT "input" "cin";
    EXTRAS "extras" "char variables, const, do, ?:, the comma, prototypes, more literals, a[n]";
    SWITCH "switch" "switch";
    TEXT "text" "Operations on strings";
    REFERENCES "references" "T& parameters and variables";
    STRUCTS "structs" "Structs";
    NESTED "nested" "Nested functions";
    EXTREMES "extremes" "Floating values above 10^7, infinities and NaN";
    DIALECT "dialect" "What C++ does otherwise: >> of a negative, printed bool and float, zeroed variables";
    ERRORS "errors" "A run-time error in some programs";
}

pub(super) const ALWAYS: Features = Features::NONE;

const SUBTASK_3: Features = Features::of(&[COMMENTS, OPERATORS, FLOATS, DIALECT]);
const SUBTASK_4: Features = Features::of(&[SUBTASK_3, VARIABLES, STRINGS, BITWISE]);
const SUBTASK_5: Features = SUBTASK_4.and(CASTS);
const SUBTASK_6: Features = SUBTASK_5.and(IF);
const SUBTASK_7: Features = SUBTASK_6.and(WHILE);
const SUBTASK_8: Features = SUBTASK_7.and(FOR);
const SUBTASK_9: Features = SUBTASK_8.and(FUNCTIONS).and(EFFECTS);
const SUBTASK_10: Features = SUBTASK_9.and(ARRAYS);
const SUBTASK_11: Features = SUBTASK_10.and(AUTO);
const SUBTASK_12: Features = SUBTASK_11.and(JUMPS);
const SUBTASK_13: Features = SUBTASK_12.and(MATRICES);
const COURSE: Features = Features::of(&[SUBTASK_13, RECURSION, RANGE_FOR, ARRAY_PARAMETERS]);
const PORTABLE: Features = Features::ALL.without(Features::of(&[EFFECTS, NESTED, DIALECT, ERRORS]));

pub(super) const SETS: &[FeatureSet] = &[
    FeatureSet::new("subtask-1", ALWAYS, "Hello world: string literals as output"),
    FeatureSet::new("subtask-2", COMMENTS, "Adds comments"),
    FeatureSet::new("subtask-3", SUBTASK_3, "Adds operators, floats and dialect"),
    FeatureSet::new("subtask-4", SUBTASK_4, "Adds variables, strings and bitwise"),
    FeatureSet::new("subtask-5", SUBTASK_5, "Adds casts"),
    FeatureSet::new("subtask-6", SUBTASK_6, "Adds if"),
    FeatureSet::new("subtask-7", SUBTASK_7, "Adds while"),
    FeatureSet::new("subtask-8", SUBTASK_8, "Adds for"),
    FeatureSet::new("subtask-9", SUBTASK_9, "Adds functions and effects"),
    FeatureSet::new("subtask-10", SUBTASK_10, "Adds arrays"),
    FeatureSet::new("subtask-11", SUBTASK_11, "Adds auto"),
    FeatureSet::new("subtask-12", SUBTASK_12, "Adds jumps"),
    FeatureSet::new("subtask-13", SUBTASK_13, "Adds matrices"),
    FeatureSet::new("subtask-14", SUBTASK_13, "Everything together: as subtask-13"),
    FeatureSet::new("subtask-15", SUBTASK_13, "The bonus: as subtask-13"),
    FeatureSet::new("course", COURSE, "Adds recursion, range-for and array-parameters"),
    FeatureSet::new(
        "portable",
        PORTABLE,
        "What g++ runs alike: no effects, nested, dialect or errors",
    ),
];
