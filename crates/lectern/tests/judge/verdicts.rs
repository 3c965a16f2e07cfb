//! What `run` says of each way to pass or fail.

use std::process::{Command, Stdio};

use super::*;

/// A case of [`SCRIPTS`] whose program must print `ok`.
fn case(course: &Course, name: &str, script: &str) {
    course.write(&format!("cases/{name}.sh"), script).write(&format!("cases/{name}.out"), "ok\n");
}

const GOOD: &str = "echo 'echo ok' > program";

#[test]
fn each_way_to_fail_has_its_verdict() {
    let course = Course::new(SCRIPTS);
    for (name, script) in [
        ("passed/plain", GOOD),
        ("passed/carriage-return", r#"echo 'printf "ok\r\n"' > program"#),
        ("passed/input", "echo cat > program"),
        ("passed/-a 'b' $(c); d", GOOD),
        ("passed/clean", r#"test -z "$CARGO_MANIFEST_DIR" && echo 'echo ok' > program"#),
        ("wrong-output/text", r#"echo 'printf "ok\nmore\033[2J\377"' > program"#),
        ("wrong-output/stale", "true"),
        ("wrongly-refused/plain", "echo 'no such thing' >&2; exit 1"),
        ("compiler-crashed/signal", "kill -SEGV $$"),
        ("compiler-crashed/unbuilt", "./absent"),
        ("program-failed/status", "echo 'echo ok; exit 3' > program"),
        ("program-failed/signal", "echo 'kill -FPE $$' > program"),
    ] {
        case(&course, name, script);
    }
    course.write("cases/passed/input.in", "ok\n").write("program", "echo ok");
    for (name, script) in [
        ("passed/refusal", "exit 1"),
        ("wrongly-accepted/plain", GOOD),
        ("compiler-crashed/is-no-refusal", "kill -ABRT $$"),
        ("compiler-crashed/in-a-script", "sh -c 'kill -SEGV $$' || exit 1"),
        (
            "compiler-crashed/java",
            r#"echo 'Exception in thread "main" java.lang.Error' >&2; exit 1"#,
        ),
    ] {
        course
            .write(&format!("cases/{name}.sh"), script)
            .write(&format!("cases/{name}.reject"), "");
    }
    for (name, status, wanted) in [
        ("passed/any-error", 3, ""),
        ("passed/status", 7, "7\n"),
        ("wrong-output/no-error", 0, ""),
        ("program-failed/other-status", 6, "7"),
    ] {
        case(&course, name, &format!("echo 'echo ok; exit {status}' > program"));
        course.write(&format!("cases/{name}.fails"), wanted);
    }
    course
        .expect_verdicts_by_group(&["--diff"])
        .expect(1, "8 of 21 cases passed; 8 of 21 points")
        .expect(1, "line 2, column 1\n    expected the end of the output\n")
        .expect(1, "+more\\u{1b}[2J\\xff")
        .expect(1, "the compiler had a segmentation fault (signal 11)");
    course.judge(&["run", "--only", "passed/"]).expect(0, "8 of 8 cases");
    course.judge(&["run", "--only", "passed/plain"]).expect(0, "1 of 1 case");
    course.judge(&["run", "--only", "nothing"]).expect(2, "no case's name contains `nothing`");
}

#[test]
fn limits_stop_a_step_and_the_run_goes_on() {
    let limits = "[limits]\nmemory_mib = 48\noutput_mib = 0.1\nfile_mib = 0.1\nprocesses = 12\n";
    let course = Course::new(&format!("{SCRIPTS}{limits}"));
    course.build_stand_in("stand-in");
    for (name, script) in [
        ("memory-limit/compiler", "./stand-in hog 96"),
        ("memory-limit/processes", "for n in $(seq 20); do sleep 60 & done; wait"),
        ("output-limit/compiler", "yes | head -c 9000000 >&2"),
        ("output-limit/file", "head -c 9000000 /dev/zero > file"),
        ("output-limit/program", "echo 'yes | head -c 9000000' > program"),
        ("passed/last", &format!("./stand-in hog 8 && {GOOD}")),
    ] {
        case(&course, name, script);
    }
    course.expect_verdicts_by_group(&["-j1"]).expect(1, "used over 48 MiB of memory");

    let course = Course::new(&format!("{SCRIPTS}[limits]\nseconds = 0.2\n"));
    let spin = "n=0; while [ $n -lt 50000000 ]; do n=$((n + 1)); done";
    case(&course, "time-limit/compiler", spin);
    case(&course, "time-limit/program", &format!("echo '{spin}' > program"));
    case(&course, "time-limit/sleep", "exec >&- 2>&-; sleep 60");
    course.expect_verdicts_by_group(&[]).expect(1, "had not ended after 0.6 s");
}

#[test]
fn each_case_may_write_in_a_fresh_copy_of_the_submission() {
    let course = Course::new(&SCRIPTS.replace(r#"["program"]"#, r#"["program", "out/*.s"]"#));
    let script = r#"[ "$(cat note out/note out/deep/kept.s)" = abc ] && [ -s large ] || exit
        [ ! -e out/new ] && [ ! -e out/old.s ] && [ ! -e "$HOME/new" ] && [ ! -x out/note ] || exit
        echo x > note && touch out/new "$HOME/new" && chmod +x out/note && rm -r out/deep large &&
        echo 'echo ok' > program"#;
    for name in ["passed/1", "passed/2", "passed/3", "passed/4"] {
        case(&course, name, script);
    }
    course.write("note", "a").write("out/note", "b").write("out/deep/kept.s", "c");
    course.write("out/old.s", "").write("large", vec![0; 2 << 20]);
    for options in [&["-j1"][..], &["-j3"], &["-j1", "--sandbox"]] {
        course.expect_verdicts_by_group(options);
    }
}

#[test]
fn a_script_with_cr_lf_is_explained() {
    let course = Course::new(SCRIPTS);
    case(&course, "compiler-crashed/one", "./driver");
    course.script("driver", "").write("driver", "#!/bin/sh\r\n");
    course.expect_verdicts_by_group(&[]).expect(1, "`./driver` has CR LF line ends");
}

#[test]
fn no_child_outlives_its_step() {
    let course = Course::new(SCRIPTS);
    let ids = course.path("ids");
    let child = format!("sh -c 'echo $$ >> {}; exec sleep 60'", ids.display());
    let script = format!(
        "{child} & setsid {child} & (setsid {child} &)\n\
         until [ $(wc -l < {}) = 3 ]; do sleep 0.01; done; {GOOD}",
        ids.display()
    );
    case(&course, "passed/children", &script);
    course.write("ids", "").expect_verdicts_by_group(&[]);
    assert_eq!(course.read("ids").lines().map(is_running).collect::<Vec<_>>(), [false; 3]);
}

#[test]
fn a_judge_that_is_killed_leaves_nothing_behind() {
    let course = Course::new(SCRIPTS);
    let script = format!("setsid sleep 100 & echo $! > {}; wait", course.path("id").display());
    case(&course, "slow", &script);
    let temporary = tempfile::tempdir().unwrap();
    let mut command = course.write("id", "").command(&["run"]);
    let mut judge = command.env("TMPDIR", temporary.path()).stdout(Stdio::null()).spawn().unwrap();
    wait_until("the step", || course.read("id").ends_with('\n'));
    judge.kill().and_then(|()| judge.wait()).unwrap();
    wait_until("the child's end", || !is_running(&course.read("id")));
    wait_until("the scratch folder's", || fs::read_dir(temporary.path()).unwrap().count() == 0);
}

#[test]
fn the_command_of_a_failure_repeats_it() {
    let config = SCRIPTS.replace("[cases]", "path = ['my tools']\n[cases]");
    let course = Course::new(&format!("{config}[build]\nfiles = ['given']\n"));
    course.write("given", "shout").script("my tools/shout", "tr a-z A-Z");
    case(&course, "it's $(odd)", "cp given program");
    course.write("cases/it's $(odd).in", "shout\n").write("student/notes", "");
    for folder in [".", "student"] {
        let said = course.judge(&["run", folder]);
        let line = said.text.split("to repeat it:\n").nth(1).unwrap().lines().next().unwrap();
        let mut shell = Command::new("sh");
        Said::by(shell.args(["-c", line]).current_dir(course.path(""))).expect(0, "SHOUT");
    }
}

#[test]
fn hidden_cases_show_only_their_verdicts() {
    let course = Course::new(&ANSWERS.replace("[compile]", "hidden = [\"secret\"]\n[compile]"));
    course.write("cases/secret/one.txt", "QUESTION").write("cases/secret/one.out", "ANSWER");
    let reports = ["--json", "a.json", "--junit", "b.xml", "--gradescope", "c.json"];
    for compiler in ["cat $1", "cat $1 >&2; exit 1", "$(cat $1)"] {
        course.write("class/ann/compiler", compiler);
        let said = [
            course.judge(&[&["run", "class/ann", "--diff"][..], &reports].concat()).text,
            course.judge(&["class", "class"]).text,
        ];
        let files = ["a.json", "b.xml", "c.json", "results/report.html", "results/results.json"];
        for text in files.map(|file| course.read(file)).iter().chain(&said) {
            assert!(!text.contains("QUESTION") && !text.contains("ANSWER"), "{text}");
        }
    }
    assert_eq!(course.json("c.json")["tests"][0]["visibility"], "after_published");
    course.write("compiler", "cat $1").judge(&["run", "--reveal"]).expect(1, "ANSWER");
}

#[test]
fn hidden_cases_come_last() {
    let course = Course::new(&SCRIPTS.replace("[compile]", "hidden = [\"a\"]\n[compile]"));
    for name in ["a", "b"] {
        case(&course, name, &format!("printf {name} >> {}", course.path("order").display()));
    }
    course.judge(&["run", "-j1"]).expect(1, "a (hidden)");
    assert_eq!(course.read("order"), "ba");
}

#[test]
fn a_student_who_lacks_the_hidden_cases_uses_the_same_configuration() {
    let config = ANSWERS.replace("[compile]", "hidden = [\"secret/*\"]\n[compile]");
    let course = Course::new(&format!("{config}[score.points]\nsecret = 5\n"));
    course.write("cases/one.txt", "a").write("cases/one.out", "a").write("compiler", "cat $1");
    course.judge(&["run"]).expect(0, "1 of 1 points").expect(0, "`secret/*` are not here");
    for words in [&["class", "."][..], &["pack", "--gradescope"], &["run", "--gradescope", "g"]] {
        course.judge(words).expect(2, "judge.toml:6:11: no group or case fits");
    }
}

#[test]
fn points_go_by_case_and_by_group() {
    let course =
        Course::new(&format!("{ANSWERS}[score]\n[score.points]\na = 8\n\"a/1\" = 2\nc = 0.5\n"));
    for (name, text) in
        [("a/1", "y"), ("a/2", "y"), ("a/3", "n"), ("b/1", "y"), ("c", "y"), ("fuzz/1", "y")]
    {
        course.write(&format!("cases/{name}.txt"), text).write(&format!("cases/{name}.out"), "y");
    }
    course.write("compiler", "cat $1").judge(&["run"]).expect(1, "7.5 of 9.5 points");
    course.edit("[score]", "[score]\nall_or_nothing = true");
    course.judge(&["run", "--gradescope", "g.json"]).expect(1, "1.5 of 9.5 points");
    let results = course.json("g.json");
    let tests = results["tests"].as_array().unwrap();
    let sum = |field: &str| tests.iter().filter_map(|test| test[field].as_f64()).sum::<f64>();
    assert_eq!((results["score"].as_f64(), sum("score"), sum("max_score")), (Some(1.5), 1.5, 9.5));
}
