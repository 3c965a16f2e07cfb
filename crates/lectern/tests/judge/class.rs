//! `class`, `merge` and `pack`.

use std::process::Stdio;

use super::*;

pub(super) fn class_of(students: &[(&str, &str)]) -> Course {
    let course = Course::new(ANSWERS);
    for name in ["a/1", "b/1"] {
        course.write(&format!("cases/{name}.txt"), name).write(&format!("cases/{name}.out"), name);
    }
    for (name, compiler) in students {
        course.write(&format!("class/{name}/compiler"), compiler);
    }
    course
}

const THREE: &[(&str, &str)] = &[("ann", "cat $1"), ("bob", "printf a/1"), ("cy", "kill -SEGV $$")];

const GRADES: &str = "\
student,score,possible,passed,note,a,b,a/1,b/1
ann,2,2,2,,1,1,passed,passed
bob,1,2,1,,1,0,passed,wrong output
cy,0,2,0,,0,0,compiler crashed,compiler crashed
";

#[test]
fn shards_merge_to_the_whole() {
    let course = class_of(THREE);
    course.write("class/index.html", "").write("class/.DS_Store", "");
    course.judge(&["class", "class"]).expect(0, "`index.html` is not taken for a submission");
    assert_eq!(course.read("results/grades.csv"), GRADES);

    for shard in ["1/2", "2/2"] {
        course
            .judge(&["class", "class", "--shard", shard, "-o", "parts"])
            .expect(0, "wrote parts/shard");
    }
    let (first, second) = ("parts/shard-1-of-2.json", "parts/shard-2-of-2.json");
    course.judge(&["merge", second, first, "-o", "all"]).expect(0, "median 1.0 of 2 points");
    assert_eq!(course.read("all/grades.csv"), GRADES);
    assert_eq!(course.read("all/report.html"), course.read("results/report.html"));
    course.judge(&["merge", first]).expect(2, "a shard is missing");
    course.judge(&["merge", first, first]).expect(2, "`ann` is in two");
    course
        .write("cases/a/1.out", "new")
        .judge(&["class", "class", "--shard", "2/2", "-o", "parts"]);
    course.judge(&["merge", first, second]).expect(2, "different suites");
    course.judge(&["class", "class", "--shard", "3/2"]).expect(2, "K from 1 to N");
}

#[test]
fn an_interrupted_run_resumes() {
    let course = class_of(THREE);
    let gate = course.path("gate").display().to_string();
    let waits = format!("[ -e {gate} ] || {{ touch {gate}; sleep 60; }}; kill -SEGV $$");
    course.write("class/cy/compiler", waits);
    let words = ["class", "class", "-j1", "--no-sandbox"];
    let mut judge = course.command(&words).stdout(Stdio::null()).spawn().unwrap();
    wait_until("the third student", || course.path("gate").exists());
    judge.kill().and_then(|()| judge.wait()).unwrap();
    course.judge(&words).expect(0, "3 submissions, of which 2 had saved results");
    assert_eq!(course.read("results/grades.csv"), GRADES);

    course.write("class/bob/compiler", "cat $1").judge(&words).expect(0, "of which 2 had");
    assert!(course.read("results/grades.csv").contains("bob,2,"));
    // What was won with no sandbox does not count in one.
    course.write("class/cy/compiler", "").judge(&["class", "class"]).expect(0, "of which 0 had");
    course.write("cases/a/1.out", "new").judge(&["class", "class"]).expect(0, "of which 0 had");
}

#[test]
fn names_and_output_stay_text() {
    let noisy = r"printf '<script>&]]>\001\377'";
    let course = class_of(&[("=SUM(1,2)", noisy), ("<img src=x> \"陳\"", noisy)]);
    course.write("cases/@<b>.txt", "").write("cases/@<b>.out", "");
    course.judge(&["class", "class"]).expect(0, "");
    let table = course.read("results/grades.csv");
    for part in
        ["\u{feff}student", ",'@<b>,", "\n\"'=SUM(1,2)\",0,", "\n\"<img src=x> \"\"陳\"\"\",0,"]
    {
        assert!(table.contains(part), "{part} in {table}");
    }
    course.judge(&["run", "class/=SUM(1,2)", "--junit", "junit.xml"]).expect(1, "");
    for text in [course.read("results/report.html"), course.read("junit.xml")] {
        assert!(text.contains(r"&lt;script&gt;&amp;]]&gt;\u{1}\xff"), "{text}");
        assert!(
            !["<script", "<img", "<b>", "\u{1}"].iter().any(|raw| text.contains(raw)),
            "{text}"
        );
    }
}

/// As Gradescope lays it out, but under a folder of the test's.
#[test]
fn the_pack_grades_a_submission_in_the_sandbox() {
    let course = class_of(&[]);
    // The checksum of a whole lectern takes long with no optimization, so a header stands in.
    course.write("header", b"\x7fELF..............\x3e\0");
    course
        .judge(&["pack", "--gradescope", "--lectern", "judge.toml"])
        .expect(2, "not for x86-64 Linux");
    course
        .judge(&["pack", "--gradescope", "--lectern", "header"])
        .expect(0, "2 cases, worth 2 points");
    let shell =
        |line: &str| Said::by(Command::new("sh").args(["-ec", line]).current_dir(course.path("")));
    let lectern = env!("CARGO_BIN_EXE_lectern");
    shell(&format!(
        "mkdir -p server/results; unzip -q autograder.zip -d server/source; cd server
         cmp source/lectern ../header; ln -sf '{lectern}' source/lectern
         cp source/setup.sh source/run_autograder .; AUTOGRADER=$PWD ./setup.sh"
    ))
    .expect(0, "lectern 0.");

    let answers = course.path("server/source/suite/cases/b/1.out");
    let compiler = format!("if grep -q a $1; then cat $1; else cat {}; fi", answers.display());
    course.write("server/submission/hw/compiler", compiler);
    shell("server/run_autograder").expect(0, "Permission denied");
    let results = course.json("server/results/results.json");
    assert_eq!(results["score"], 1.0);
    let fields = |value: &Value| {
        value.as_object().unwrap().keys().fold(String::new(), |all, it| all + it + " ")
    };
    let top = "execution_time output output_format score stdout_visibility test_name_format \
               test_output_format tests visibility ";
    assert_eq!(fields(&results), top);
    assert_eq!(fields(&results["tests"][0]), "max_score name output score status visibility ");
    assert_eq!(
        [&results["tests"][0]["status"], &results["tests"][1]["status"]],
        ["passed", "failed"]
    );

    course.write("server/submission/compiler", "no-such-tool");
    shell("server/run_autograder").expect(1, "`no-such-tool` is not installed");
    assert!(!course.path("server/results/results.json").exists());
}

#[test]
fn the_pack_brings_the_courses_own_programs() {
    let course = class_of(&[]);
    course.edit("[cases]", "path = ['my bin']\ntools = ['packed', 'made']\n[cases]");
    let setup = "[gradescope]\nsetup = 'cp my*/packed \"my bin/made\"'\n[compile]";
    course.edit("[compile]", setup);
    course.script("my bin/packed", "cat $1").write("server/submission/compiler", "made $1");
    course.write("header", b"\x7fELF..............\x3e\0");
    course.judge(&["pack", "--gradescope", "--lectern", "header"]).expect(0, "2 cases");
    let script = "cd server; unzip -q ../autograder.zip -d source; ln -sf \"$0\" source/lectern
                  AUTOGRADER=$PWD source/setup.sh; cp source/run_autograder .; ./run_autograder";
    let mut shell = Command::new("sh");
    shell.args(["-ec", script, env!("CARGO_BIN_EXE_lectern")]).current_dir(course.path(""));
    Said::by(&mut shell).expect(0, "2 of 2 cases passed");
}
