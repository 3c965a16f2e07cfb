//! The presets, on programs written here. `.ci/judge` holds them to the courses' own suites.

use super::*;

/// A student of NCKU's course, with no cases yet.
pub(super) fn ncku(compiler: &str) -> Course {
    let course = Course::preset("ncku");
    course.write("Makefile", "build:\n").script("build/out/compiler", compiler);
    course
}

#[test]
fn ncku_scores_whole_subtasks_and_explains_bad_bytecode() {
    let course = ncku(
        r#"grep -q silent "$1" && exit
lectern course ncku "$@"
if grep -q mistyped "$1"; then sed -i 's/bipush 42/fconst_1/' "$2"; fi
if grep -q cramped "$1"; then sed -i 's/limit stack .*/limit stack 1/' "$2"; fi
if grep -q limitless "$1"; then sed -i '/limit stack/d' "$2"; fi"#,
    );
    let case = |name: &str, comment: &str| {
        let program = format!("int main(string argv[]) {{ cout << 42; }} // {comment}");
        course
            .write(&format!("input/{name}.cpp"), program)
            .write(&format!("answer/{name}.out"), "42");
    };
    for line in course.read("judge.toml").lines().filter(|line| line.starts_with("subtask")) {
        case(&format!("{}/testcase01", line.split(' ').next().unwrap()), "");
    }
    course.judge(&["run", "--sandbox"]).expect(0, "125 of 125 points");
    case("subtask14-forall/testcase02", "mistyped");
    case("subtask15-bonus/testcase02", "cramped");
    case("subtask15-bonus/testcase03", "silent");
    case("subtask15-bonus/testcase04", "limitless");
    let said = course.judge(&["run", "--only", "subtask14", "--only", "subtask15", "--only", "if"]);
    said.expect(1, "8 of 27 points").expect(1, "fconst_1").expect(1, "wrote no `Main.j`");
    said.expect(1, "Main.j && lectern check --keep-limits Main.j && lectern run");
    assert_eq!(said.text.matches("bad bytecode: ").count(), 4, "{}", said.text);
}

#[test]
fn a_jvm_runs_in_the_sandbox() {
    let course = ncku("exec lectern course ncku \"$@\"");
    let config = course
        .read("judge.toml")
        .replace("lectern run -O0 Main.j", "lectern jasmin Main.j > /dev/null && java Main");
    let config: Vec<&str> = config.lines().filter(|line| !line.starts_with("subtask")).collect();
    course.write("judge.toml", config.join("\n")).write("answer/one.out", "1.5");
    course.write("input/one.cpp", "int main(string argv[]) { cout << 1.5; }");
    let mut command = course.command(&["run", "--sandbox"]);
    Said::by(command.env("PATH", "/usr/bin:/bin")).expect(0, "1 of 1 case");
}

#[test]
fn viper_passes_the_slips_and_the_right_text_but_no_other() {
    let course = Course::preset("viper-7");
    course.script("gradlew", "");
    course.write("grading/tree.vp", "def main(): int { return 6 / 2 + 1; }\n");
    course.write("grading/error.vp", "def main(): int { 1 + true; 1 - true; return 0; }\n");
    course.judge(&["bless"]).expect(0, "2 cases");
    // The course's own files are only these texts.
    fs::remove_file(course.path("grading/error.reject")).unwrap();
    assert!(course.read("grading/tree.vp.out").starts_with("Program(grading/tree.vp)"));
    for (student, wanted) in [
        ("", "error passed\ntree passed\n"),
        ("--handout", "error passed\ntree passed\n"),
        ("--corrected", "error passed\ntree passed\n"),
        ("2>&1 | sed 's/-.$/+\\x27/; s|/$|+|'", "error wrong-output\ntree wrong-output\n"),
        ("2> /dev/null; true", "error wrongly-accepted\ntree passed\n"),
    ] {
        course.script("run", &format!("lectern course viper \"$1\" {student}"));
        assert_eq!(course.verdicts(&[]).0, wanted, "{student}");
    }
}

#[test]
fn cools_phases_are_compared_as_the_course_does() {
    let tokens = "class \u{1} \"open\n";
    let (valid, invalid) =
        ("class Main { main() : Int { 1 }; };\n", "class Main { main() : Int { x }; };\n");
    for (phase, name, program, change, verdict) in [
        ("lexer", "a", tokens, "s/^#[0-9]*/#9/; s/Unterminated/Endless/; /name/d", "passed"),
        ("lexer", "a", tokens, "s/001/002/", "wrong-output"),
        ("lexer", "lineno", tokens, "s/^#1/#9/", "wrong-output"),
        ("parser", "a", valid, "s/#1/#9/", "passed"),
        ("parser", "a", valid, "s/_int/_bool/", "wrong-output"),
        ("parser", "a", "class ;", "s/syntax error/parse error/", "passed"),
        ("parser", "a", "class ;", "s/line 1/line 2/", "wrong-output"),
        ("semant", "a", valid, "s/: Int/: Object/", "wrong-output"),
        ("semant", "a", invalid, "s/:1: .*/:7: my own words/", "passed"),
        ("semant", "a", invalid, "s/.*:1: //", "wrong-output"),
    ] {
        let course = Course::preset(&format!("cool-{phase}"));
        let student = format!(
            "lectern course cool-{phase} \"$@\" > own 2>&1; s=$?; sed '{change}' own; exit $s"
        );
        course.write("Makefile", format!("{phase}:\n")).script(phase, &student);
        course.write(&format!("grading/{name}.cl"), program).judge(&["bless"]).expect(0, "1 case");
        assert_eq!(course.verdicts(&[]).0, format!("{name} {verdict}\n"), "{change}");
    }
}

#[test]
fn a_simulators_own_text_is_set_aside() {
    let course = Course::preset("cool-cgen");
    course.edit("spim -file", "sh");
    course.edit(", \"spim\"", "");
    course.write("Makefile", "cgen:\n").script("cgen", "echo \"cat '$3.said'\" > \"$2\"");
    let banner = "SPIM Version 6.5\nCopyright.\nLoaded: trap.handler\n";
    let void = "let io : IO in { out_int(1); io.out_int(2); }";
    for (name, body, said) in [
        ("passed/a", "out_int(1)", "1Increasing heap...\nCOOL program successfully executed\n"),
        ("passed/b", "{ out_int(1); abort(); }", "1Abort called from class Main\n"),
        ("passed/é (1)", void, "1é (1).cl:1: Dispatch to void.\n"),
        ("program-failed/c", "out_int(1)", "1\nc.cl:1: Dispatch to void.\n"),
        ("wrong-output/d", "abort()", "COOL program successfully executed\n"),
    ] {
        let program = format!("class Main inherits IO {{ main() : Object {{ {body} }}; }};");
        course.write(&format!("grading/{name}.cl"), program);
        course.write(
            &format!("{}.cl.said", name.split_once('/').unwrap().1),
            format!("{banner}{said}"),
        );
    }
    course.judge(&["bless"]).expect(0, "5 cases");
    course.expect_verdicts_by_group(&[]);
}

#[test]
fn schemes_lists_are_imported_and_linked_with_the_run_time_system() {
    let course = Course::preset("scheme-1");
    let list = "(define invalid-tests\n  '(5 #;6 (begin (set! rax 9223372036854775808))))\n\
                (define tests ; two\n  '((begin (set! rax -5))\n    (begin\n      [set! rax 7])))\n";
    course.write("list.ss", list).judge(&["import", "list.ss"]).expect(0, "2 valid and 2 invalid");
    assert_eq!(course.read("tests/valid-002.ss"), "(begin\n  [set! rax 7])\n");
    course.script("driver", "lectern course p523 \"$1\" > t.s");
    course.judge(&["run", "--sandbox"]).expect(0, "4 of 4");
    course
        .write("list.ss", "(define tests '(1))")
        .judge(&["import", "list.ss"])
        .expect(2, "another program");

    course.script("driver", "echo 'Exception in car: 5 is not a pair' >&2; exit 255");
    assert_eq!(course.verdicts(&["--only", "invalid-001"]).0, "invalid-001 compiler-crashed\n");
    course.script("driver", "echo 'mov nowhere' > t.s");
    assert_eq!(course.verdicts(&["--only", "valid-001"]).0, "valid-001 bad-assembly\n");
}

#[test]
fn the_run_time_system_prints_schemes_data() {
    let course = Course::preset("scheme-15");
    course.write("tests/a.ss", "(cons '#(-1 #t () (#f)) (cons (lambda () 0) (void)))");
    course.judge(&["bless"]).expect(0, "1 case");
    course.script("driver", "cp written.s t.s").write(
        "written.s",
        ".globl _scheme_entry\n_scheme_entry: lea a+1(%rip), %rax; ret\n.data\n.balign 8\n\
         a: .quad v+3, b+1\nb: .quad a+2, 30\nv: .quad 32, -8, 14, 22, c+1\nc: .quad 6, 22\n",
    );
    course.judge(&["run"]).expect(0, "1 of 1 case");
}
