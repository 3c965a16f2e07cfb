//! What each pass is for, in words for someone who meets it for the first time.

#[rustfmt::skip]
const PURPOSES: &[(&str, &str)] = &[
    ("lift-nested", "moves nested functions to the top level, and gives each a static link"),
    ("split-aggregates", "gives each part of a local record or array a variable of its own"),
    ("promote-locals", "builds the SSA form: variables become values, and block parameters where paths meet"),
    ("simplify", "folds constants, also through branches, and applies algebraic rules"),
    ("devirtualize", "calls a method directly where few classes can receive the call"),
    ("dead-code", "deletes what nothing uses"),
    ("clean-flow", "merges blocks, and drops empty ones and needless parameters"),
    ("thread-jumps", "lets an edge skip a branch whose outcome it already decides"),
    ("tail-recursion", "turns a recursion into a loop"),
    ("tail-construction", "turns a recursion that builds a list into a loop"),
    ("inline", "puts the bodies of functions in place of their calls, and tidies up"),
    ("drop-unreached", "drops the functions that are no longer called"),
    ("fix-globals", "makes a constant of a global that is set only as the program starts"),
    ("unswitch-loops", "gives a loop a version that knows the outcome of an invariant test"),
    ("vectorize", "does eight rounds of a loop at a time, in vector registers"),
    ("peel-loops", "writes out every round of a short loop"),
    ("remove-null-checks", "decides the tests that null cannot reach"),
    ("sum-up-effects", "finds what each function reads and writes"),
    ("number-values", "merges repeated computations, checks and loads"),
    ("replace-objects", "keeps an object that never escapes out of the heap"),
    ("share-divisions", "computes a remainder from a quotient that is known already"),
    ("rotate-loops", "moves a loop's test to its end, which saves a jump a round"),
    ("hoist-invariants", "moves out of a loop what is the same in every round"),
    ("keep-in-registers", "holds a variable from memory in a register across a loop"),
    ("remove-checks", "deletes the checks and branches that the ranges of values decide"),
    ("version-loops", "tests a loop's indexes once before it, and keeps the checked loop as a fallback"),
    ("carry-stores", "passes what one round stores and the next loads in a register"),
    ("move-in-bulk", "replaces a loop that zeroes or copies an array with one operation"),
    ("form-switches", "turns a chain of tests of one integer into a switch"),
    ("merge-bounds", "tests a lower and an upper bound with one unsigned comparison"),
    ("if-convert", "replaces a cheap branch with a select, which cannot be mispredicted"),
    ("predicate-filters", "takes the branch out of a loop that keeps some of its elements"),
    ("sink-allocations", "puts off an allocation until the object's fields are ready"),
    ("tabulate-switches", "turns a switch that chooses a constant into a table"),
    ("lower-addresses", "turns fields and elements into address arithmetic"),
    ("expand-switches", "chooses between tests and a jump table for each switch"),
    ("drop-signs", "uses the cheaper unsigned operations on values that are never negative"),
    ("divide-by-constants", "divides by shifting or multiplying"),
    ("unroll-loops", "does several rounds of a small loop at a time"),
    ("delay-steps", "steps a counter last, so that its old and new values can share a register"),
];

pub(super) fn purpose(step: &str) -> &'static str {
    let row = PURPOSES.iter().find(|&&(name, _)| name == pass_of(step));
    row.map_or("has run", |&(_, purpose)| purpose)
}

/// A step's name is numbered if its pass has run before.
fn pass_of(step: &str) -> &str {
    step.trim_end_matches(|letter: char| letter.is_ascii_digit()).trim_end_matches('-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_purposes_are_those_of_the_passes() {
        let mut described = Vec::from_iter(PURPOSES.iter().map(|&(name, _)| name));
        let steps = lectern_opt::pass_names();
        let mut passes = Vec::from_iter(steps.iter().map(|step| pass_of(step)));
        described.sort_unstable();
        passes.sort_unstable();
        passes.dedup();
        assert_eq!(described, passes);
    }
}
