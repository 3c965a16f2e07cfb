//! `fuzz`, on students who are lectern with one planted bug.

use super::courses::ncku;
use super::*;

/// The counter-example, which must be short, be saved as a case, and fail again as one.
fn counter_example(course: &Course, verdict: &str) -> String {
    // The clock is no part of this test; the limit is only for a busy machine.
    let said = course.judge(&["fuzz", "--time-limit", "900"]);
    said.expect(1, &format!("{verdict}: fuzz/seed-"));
    assert!(verdict != "bad bytecode" || said.text.contains("float"), "{}", said.text);
    let mut saved =
        fs::read_dir(course.path("input/fuzz")).unwrap().map(|entry| entry.unwrap().path());
    let program = fs::read_to_string(saved.next().unwrap()).unwrap();
    assert!(program.lines().count() <= 15, "{program}");
    let config = course.read("judge.toml");
    let config: Vec<&str> = config.lines().filter(|line| !line.starts_with("subtask")).collect();
    course.write("judge.toml", config.join("\n")).judge(&["run"]).expect(1, verdict);
    course.script("build/out/compiler", RIGHT).judge(&["run"]).expect(0, "1 of 1 case");
    program
}

const RIGHT: &str = "exec lectern course ncku \"$@\"";

/// Edits the Jasmin text of the program's own functions, which come before the library's. The
/// stack gets room for the edit, or its size would be a second bug.
fn miscompiling(edit: &str) -> Course {
    let edit = format!("s/limit stack .*/limit stack 99/; {edit}");
    ncku(&format!("lectern course ncku \"$@\" && sed -i '1,/start_program/ {{ {edit} }}' \"$2\""))
}

#[test]
fn a_right_compiler_agrees() {
    let course = ncku(RIGHT);
    let said = course.judge(&["fuzz", "--programs", "6", "--time-limit", "900"]);
    said.expect(0, "no disagreement in 6 programs");
    course.judge(&["fuzz", "--features", "pointers"]).expect(2, "no feature or set `pointers`");
}

#[test]
fn a_signed_shift() {
    assert!(counter_example(&miscompiling("s/iushr/ishr/"), "wrong output").contains(">>"));
}

#[test]
fn an_and_that_does_not_short_circuit() {
    let course =
        ncku("awk -f eager.awk \"$1\" > eager.cpp && lectern course ncku eager.cpp \"$2\"");
    fs::copy(here("eager.awk"), course.path("eager.awk")).unwrap();
    assert!(counter_example(&course, "program failed").contains("&&"));
}

#[test]
fn a_remainder_with_the_divisors_sign() {
    let course = miscompiling("s/irem/dup_x1\\nirem\\nswap\\ndup_x1\\niadd\\nswap\\nirem/");
    assert!(counter_example(&course, "wrong output").contains('%'));
}

#[test]
fn a_cast_that_rounds() {
    let course = miscompiling("s/f2i/ldc 0.5\\nfadd\\nf2i/");
    let program = counter_example(&course, "wrong output");
    assert!(program.contains("float") || program.contains('.'), "{program}");
}

#[test]
fn a_missing_conversion() {
    counter_example(&miscompiling("/i2f/d;"), "bad bytecode");
}

#[test]
fn a_checker_that_misses_an_error() {
    let course = Course::preset("viper-7");
    course
        .script("gradlew", "")
        .script("run", "exec lectern course viper --lab 7 \"$1\" 2> /dev/null");
    let said = course.judge(&["fuzz", "--time-limit", "900"]);
    said.expect(1, "saved as grading/fuzz/seed-4.vp");
    assert!(course.read("grading/fuzz/seed-4.vp").lines().count() <= 15);
}

#[test]
fn an_overflow_that_ends_a_run_under_spim_is_excused() {
    let course = Course::preset("cool-cgen");
    course.edit("# path", "path");
    course.write("Makefile", "cgen:\n").script("cgen", "cat > \"$2\"").script(
        "bin/spim",
        "case $SOURCE in *-1.cl) echo '  Exception 12  [Arithmetic overflow]  Execution aborted';;
         *) exec lectern run --lang cool-typed \"$2\";; esac",
    );
    let said = course.judge(&["fuzz", "--programs", "2", "--time-limit", "900", "--sandbox"]);
    said.expect(0, "no disagreement in 1 program");
}
