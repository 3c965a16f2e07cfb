//! The bytecode front end, held to what `java` does with the programs in `tests/bytecode`.
//! `SNAPSHOTS=overwrite` writes each `.out` anew from `java`, which should be version 17.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use lectern_driver::Target;
use snapbox::cmd::Command;
use snapbox::{Data, IntoData, assert_data_eq};

const LECTERN: &str = env!("CARGO_BIN_EXE_lectern");
const ARGUMENTS: [&str; 2] = ["first", ""];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// The folder of all the programs' classes.
static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
    let classes = Path::new(env!("CARGO_TARGET_TMPDIR")).join("classes");
    let files =
        fs::read_dir(root().join("tests/bytecode")).unwrap().map(|entry| entry.unwrap().path());
    let sources = files.filter(|path| path.extension().is_some_and(|own| own == "java"));
    let javac =
        Command::new("javac").args(["-J-XX:TieredStopAtLevel=1", "-g", "--release", "17", "-d"]);
    javac.arg(&classes).args(sources).assert().success();
    let text = root().join("tests/bytecode/Handwritten.j");
    Command::new(LECTERN).args(["jasmin", "-g", "-d"]).args([&classes, &text]).assert().success();
    classes
});

/// Standard output, then standard error without the frames of stack traces, then the status.
fn transcript(command: Command, name: &str) -> String {
    let input = fs::read(root().join(format!("tests/bytecode/{name}.in"))).unwrap_or_default();
    let output = command.args(ARGUMENTS).stdin(Data::binary(input)).output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    let errors: String =
        errors.split_inclusive('\n').filter(|line| !line.starts_with('\t')).collect();
    let text = String::from_utf8(output.stdout).unwrap().replace('\0', "\\0").replace('\r', "\\r");
    format!("{text}\n{errors}{}\n", output.status)
}

fn runs_as_on_java(name: &str) {
    let path = root().join(format!("tests/bytecode/{name}.out"));
    if std::env::var_os("SNAPSHOTS").is_some_and(|action| action == "overwrite") {
        let flags =
            ["-XX:-ShowCodeDetailsInExceptionMessages", "-Dfile.encoding=UTF-8", "-Xmx1g", "-cp"];
        let java = Command::new("java").args(flags).arg(&*CLASSES).arg(name);
        fs::write(&path, transcript(java, name)).unwrap();
    }
    let expected = fs::read_to_string(path).unwrap();
    for target in Target::runnable().filter(|target| target.name != "jvm") {
        // Filling the stack takes seconds, so that is done once for each target.
        let is_thorough = target.is_native && name != "Exhaustion";
        let more: &[&[&str]] =
            if is_thorough { &[&["--gc-stress"], &["-O0", "-g"]] } else { &[&[]] };
        for flags in more {
            let run =
                Command::new(LECTERN).args(["run", "--verify", "-t", target.name]).args(*flags);
            let run = run.arg(CLASSES.join(name).with_extension("class")).arg("--");
            eprintln!("{} {flags:?}", target.name);
            assert_data_eq!(transcript(run, name), expected.as_str().raw());
        }
    }
}

macro_rules! programs {
    ($($test:ident $name:literal)*) => {$(
        #[test]
        fn $test() {
            runs_as_on_java($name);
        }
    )*};
}

programs! {
    arithmetic "Arithmetic"  numbers "Numbers"  strings "Strings"  classes "Classes"
    exceptions "Exceptions"  exhaustion "Exhaustion"  streams "Streams"  handwritten "Handwritten"
}

#[test]
fn jars_of_the_jvm_target_run_without_a_jvm() {
    let folder = tempfile::tempdir().unwrap();
    let jar = folder.path().join("program.jar");
    let mut languages = vec![];
    let mut examples: Vec<_> =
        fs::read_dir(root().join("examples")).unwrap().map(|e| e.unwrap().path()).collect();
    examples.sort();
    for path in examples {
        let language = lectern_driver::Language::of_path(&path).map(|language| language.name);
        let Some(language) = language.filter(|language| !languages.contains(language)) else {
            continue;
        };
        languages.push(language);
        let beside = |extension| fs::read(path.with_extension(extension)).unwrap_or_default();
        Command::new(LECTERN)
            .args(["build", "-t", "jvm", "-o"])
            .args([&jar, &path])
            .assert()
            .success();
        let run = Command::new(LECTERN).env("PATH", "").args(["run", "--verify"]).arg(&jar);
        let output = run.stdin(Data::binary(beside("in"))).output().unwrap();
        assert!(
            output.stdout == beside("out") && output.stderr == beside("err"),
            "{path:?}: {output:?}"
        );
    }
    assert!(languages.len() >= 5, "{languages:?}");
}

/// Assembles a class whose `main` has this code, and which has a method that nothing calls.
fn program(code: &str) -> Command {
    let text = format!(
        ".class public Main\n.super java/lang/Object\n.method public static main([Ljava/lang/String;)V
    {code}\n    return\n.end method\n.method static unused()V
    invokestatic java/lang/System/nanoTime()J\n    return\n.end method"
    );
    Command::new(LECTERN).stdin(text)
}

#[test]
fn only_what_is_reached_needs_a_jvm() {
    const TIME: &str = "invokestatic java/lang/System/currentTimeMillis()J";
    let words = ["run", "--lang", "jasmin", "-"];
    program("nop").env("PATH", "").args(words).assert().success().stderr_eq("");
    let lack = "`java/lang/System/currentTimeMillis()J` is not in lectern's Java library";
    let note = format!("note: running on `java`, since {lack}\n");
    program(TIME).args(words).assert().success().stderr_eq(note);
    program(TIME).args(words).args(["-t", "jvm"]).assert().success().stderr_eq("");
    let refusal =
        format!("error: {lack}\n --> <stdin>:4:5\n...\n[..]`lectern run -t jvm`[..]\n...");
    program(TIME).args(words).args(["-t", "interp"]).assert().code(1).stderr_eq(refusal);

    for (code, cause) in [
        ("aload_0\n monitorenter", "`monitorenter` needs a JVM"),
        ("new Absent", "the class `Absent` is neither given nor in lectern's Java library"),
        ("getstatic java/lang/String/chars [C", "the flags of [..] forbid this `getstatic`"),
        (
            "ldc \"user.dir\"\n invokestatic java/lang/System/getProperty(Ljava/lang/String;)Ljava/lang/String;",
            "[..] knows only [..]",
        ),
    ] {
        let run = program(code).args(words).args(["-t", "interp", "--message-format", "short"]);
        run.assert().code(1).stderr_eq(format!("<stdin>:[..]: error: {cause}\n"));
    }
}

#[test]
fn positions_and_names_reach_the_ir() {
    let trace = "Exception in thread \"main\" java.lang.ArithmeticException: / by zero\n\tat Main.main([..]:6)\n";
    let run =
        program(".line 6\n iconst_1\n iconst_0\n idiv").args(["run", "--lang", "jasmin", "-"]);
    run.assert().code(1).stderr_eq(trace);
    let show =
        Command::new(LECTERN).args(["show", "ir", "-O0"]).arg(CLASSES.join("Exceptions.class"));
    let text = String::from_utf8(show.assert().success().get_output().stdout.clone()).unwrap();
    assert!(text.contains("local $progress: i32") && text.contains("line 16"), "{text}");
    let half = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/debug/Half.j");
    let show = Command::new(LECTERN).args(["show", "c", "-O0", half]).assert();
    show.stdout_eq("...\n[..]Half_share(int32_t whole, int32_t parts) {\n...");
}

/// A program with no handler ends at a failed check, and one with a handler throws. Both say the same.
#[test]
fn failures_read_alike_with_and_without_exceptions() {
    const HANDLER: &str = ".catch java/lang/ClassCastException from A to B using C
        A:\n nop\n B:\n goto D\n C:\n pop\n D:\n";
    const PRINT_NULL: &str = "getstatic java/lang/System/out Ljava/io/PrintStream;\n aconst_null
        invokevirtual java/io/PrintStream/print([C)V";
    for (code, exception) in [
        ("aconst_null\n arraylength", "NullPointerException"),
        (PRINT_NULL, "NullPointerException"),
        ("iconst_1\n iconst_0\n irem", "ArithmeticException: / by zero"),
        ("bipush -3\n newarray int", "NegativeArraySizeException: -3"),
        (
            "iconst_2\n newarray int\n iconst_m1\n iaload",
            "ArrayIndexOutOfBoundsException: Index -1 out of bounds for length 2",
        ),
        ("aload_0\n invokestatic Main/main([Ljava/lang/String;)V", "StackOverflowError"),
        (
            "ldc 2000000000\n newarray long\n aload_0\n arraylength\n laload\n l2i
            invokestatic java/lang/System/exit(I)V",
            "OutOfMemoryError: Java heap space",
        ),
    ] {
        let frame = if exception.contains("Memory") { "" } else { "\tat Main.main([..]:9)\n" };
        let report = format!("Exception in thread \"main\" java.lang.{exception}\n{frame}");
        for handler in ["", HANDLER] {
            let code = format!(".line 9\n{handler}{code}");
            let run = program(&code).args(["run", "--verify", "--lang", "jasmin", "-"]);
            run.assert().code(1).stderr_eq(&report);
        }
    }
    let show = program("iconst_1\n iconst_0\n irem").args(["show", "ir", "--lang", "jasmin", "-"]);
    let text = String::from_utf8(show.assert().success().get_output().stdout.clone()).unwrap();
    assert!(text.contains("failDivisor") && !text.contains("fn @java.lang.Throwable"), "{text}");
}
