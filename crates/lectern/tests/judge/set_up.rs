//! Mistakes of the instructor's, which must never become a student's zero.

use super::*;

fn one_case(config: &str) -> Course {
    let course = Course::new(config);
    course.write("cases/one.txt", "a").write("cases/one.out", "a").write("compiler", "cat $1");
    course
}

#[test]
fn a_mistake_in_the_configuration_is_reported_at_its_line() {
    for (extra, message) in [
        ("comand = 'x'", "judge.toml:8:1: unknown field `comand`"),
        ("message = '('", "judge.toml:8:11: this is no regular expression"),
        ("message = 'x", "judge.toml:8:"),
        ("[limits]\nseconds = 0", "judge.toml:9:11: a limit must be above 0"),
        ("[score.points]\none = -1", "judge.toml:9:7: expected 0 to"),
        ("[score.points]\nnone = 1", "judge.toml:9:1: no group or case has this name"),
        ("[reference]\nlanguage = 'cobol'", "judge.toml:9:12: no such language"),
        ("[build]\nfiles = ['../x']", "judge.toml:9:10: expected a relative path"),
        ("[build]\nfiles = ['x']", "judge.toml:9:10: cannot find `x`"),
        ("[sandbox]\nread = ['cases']", "judge.toml:9:9: this lies among the cases"),
    ] {
        one_case(&format!("{ANSWERS}{extra}\n")).judge(&["run", "--sandbox"]).expect(2, message);
    }
    for (old, new, message) in [
        (
            "version = 1",
            "version = 2\nnovelty = 1",
            "judge.toml:1:11: this lectern reads version 1",
        ),
        ("\"cases\"", "\"tests\"", "judge.toml:4:10: cannot find `tests`"),
        ("\"txt\"", "\"cl\"", "judge.toml:4:10: no file there ends in `.cl`"),
        ("[cases]", "tools = ['absent']\n[cases]", "judge.toml:3:10: `absent` is not installed"),
    ] {
        one_case(&ANSWERS.replace(old, new)).judge(&["run"]).expect(2, message);
    }
}

#[test]
fn files_from_a_windows_editor_are_read() {
    let course = one_case(&format!("\u{feff}{}", ANSWERS.replace('\n', "\r\n")));
    course.write("cases/one.txt", "a\n").write("cases/one.out", b"\xff\xfea\0\r\0\n\0");
    course.write("cases/._one.txt", "").judge(&["run"]).expect(0, "1 of 1 case");
}

#[test]
fn cases_from_a_windows_editor_are_read_and_odd_output_is_kept() {
    let utf16 = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let course = Course::new("");
    course.write("judge.toml", utf16(SCRIPTS));
    let script = "echo 'read word; echo $word!' > program\n";
    for (name, source, input) in [
        ("mark", format!("\u{feff}{script}").into(), "\u{feff}é\n".into()),
        ("lines", script.into(), "é\r\n".into()),
        ("wide é", utf16(script), utf16("é\r\n")),
    ] {
        let path = |extension: &str| format!("cases/passed/{name}.{extension}");
        course.write(&path("sh"), source).write(&path("in"), input).write(&path("out"), "é!\r\n");
    }
    for (name, output) in [("return", &b"a\rb"[..]), ("two", b"a\r\r\n\r"), ("ff", b"\xff\xfe.")] {
        course.write(name, output).write(&format!("cases/passed/{name}.out"), output);
        course.write(&format!("cases/passed/{name}.sh"), format!("echo cat {name} > program"));
    }
    course.expect_verdicts_by_group(&[]).expect(0, "6 of 6");
}

#[test]
fn a_missing_interpreter_or_32_bit_code_leaves_no_score() {
    let course = one_case(&ANSWERS.replace("sh compiler", "./compiler"));
    course.script("compiler", "kill -SYS $$");
    course.judge(&["run", "--sandbox"]).expect(2, "32-bit code");
    course.write("compiler", "#!/usr/bin/rare-scheme --script\n");
    course.judge(&["run"]).expect(2, "for `./compiler`, `/usr/bin/rare-scheme` is not installed");
}

#[test]
fn a_report_replaces_no_file_of_the_suite_and_costs_no_summary() {
    let course = one_case(ANSWERS);
    for file in ["judge.toml", "./cases/one.out"] {
        course.judge(&["run", "--junit", file]).expect(2, "is part of the suite");
    }
    course.judge(&["run", "--json", "compiler/x"]).expect(2, "1 of 1 case passed");
}

#[test]
fn what_no_student_could_pass_is_not_blessed() {
    let course = Course::new(&format!("{ANSWERS}[reference]\ncommand = './solution'\n"));
    course.write("cases/one.txt", "").judge(&["bless"]).expect(1, "one: no result");
    assert!(!course.path("cases/one.reject").exists());

    let course = Course::preset("cool-semant");
    course.write("grading/syntax.cl", "class ;");
    course.judge(&["bless"]).expect(1, "syntax: no result").expect(1, "syntax error at or near");
}

#[test]
fn a_missing_tool_leaves_no_score() {
    let course = one_case(&format!("{ANSWERS}[build]\ncommand = 'make'\n"));
    for (name, recipe) in [("ann", "true"), ("bob", "rare-tool"), ("cy", "false")] {
        course.write(&format!("class/{name}/Makefile"), format!("all:\n\t{recipe}\n"));
        course.write(&format!("class/{name}/compiler"), "cat $1");
    }
    let class = || {
        let path = format!("{}:/usr/bin:/bin", course.path("bin").display());
        Said::by(course.command(&["class", "class"]).env("PATH", path))
    };
    class().expect(2, "bob: `rare-tool` is not installed");
    let table = course.read("results/grades.csv");
    for row in
        ["ann,1,1,1,,passed", "bob,,1,,\"not judged: `rare", "cy,0,1,0,the build exited with"]
    {
        assert!(table.contains(row), "{table}");
    }
    course.script("bin/rare-tool", "");
    class().expect(2, "rare-tool` is outside the sandbox");
    course.edit("[build]", "[sandbox]\nread = ['bin']\n[build]");
    class().expect(0, "2 of 3 passed every case");
    course.edit("'make'", "'false'");
    class().expect(2, "no submission could be built");
}

#[test]
fn nothing_is_replaced_unasked() {
    let course = Course::preset("kth-7");
    course.judge(&["init", "--course", "ncku"]).expect(2, "`--force` replaces it");
    course.edit("\"adacs\"", "\"cmm\"");
    course.edit("language = \"adacs\"", "language = \"cmm\"\n[limits]\nseconds = 2");
    for (name, body) in [
        ("echo", "int n; cin >> n; cout << n + 1;"),
        ("kept", "cout << 1;"),
        ("refused", "cout << nothing;"),
        ("stops", "int zero = 0; cout << 1; cout << 1 / zero;"),
        ("status", "return 2;"),
    ] {
        course.write(&format!("tests/{name}.cmm"), format!("int main() {{ {body} }}"));
    }
    course.write("tests/echo.in", "41").write("tests/kept.out", "mine");
    course.judge(&["run"]).expect(2, "there is no `tests/echo.out`");
    course
        .judge(&["bless"])
        .expect(0, "4 cases; kept 1")
        .expect(0, "refused: lectern refuses it")
        .expect(0, "`nothing` is not declared")
        .expect(0, "stops: it fails");
    let files =
        ["echo.out", "kept.out", "refused.reject", "stops.out", "stops.fails", "status.fails"];
    assert_eq!(
        files.map(|file| course.read(&format!("tests/{file}"))),
        ["42", "mine", "", "1", "", "2\n"]
    );

    course.write("tests/refused.cmm", "int main() { }");
    course.judge(&["bless", "--force"]).expect(0, "2 cases");
    assert_eq!(course.read("tests/kept.out"), "1");
    assert!(!course.path("tests/refused.reject").exists());

    course.write(
        "tests/flood.cmm",
        "int main() { while (true) cout << \"flood flood flood flood\"; }",
    );
    course.judge(&["bless"]).expect(1, "flood: no result");
    assert!(!course.path("tests/flood.out").exists());
}

#[test]
fn extensions_count_in_any_letter_case() {
    let course = Course::new(ANSWERS);
    course.write("compiler", "cat $1").write("cases/A.TXT", "a").write("cases/A.Out", "b");
    course.judge(&["run"]).expect(1, "wrong output: A").expect(1, "sh compiler cases/A.TXT");
    course.write("cases/A.txt", "").judge(&["run"]).expect(2, "`A.TXT` and `A.txt` are one case");
}

#[test]
fn a_limit_of_lecterns_is_not_blessed_as_a_refusal() {
    let course = Course::new(&ANSWERS.replace("txt", "cmm"));
    course.write("cases/a.cmm", format!("int x = {}", "(".repeat(20_000)));
    course.judge(&["bless"]).expect(1, "a: no result").expect(1, "nesting is deeper");
    fs::File::create(course.path("cases/a.cmm")).unwrap().set_len(65 << 20).unwrap();
    course.judge(&["bless"]).expect(2, "larger than the limit of 64 MiB");
    assert!(!course.path("cases/a.reject").exists());
}
