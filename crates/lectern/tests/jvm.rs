//! The JVM target where the file tests cannot follow it: at the limits of a class file, as a folder,
//! and through `course ncku` and two assemblers. These need `java` and Debian's `jasmin`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::Duration;

use snapbox::cmd::Command;
use snapbox::{Data, assert_data_eq};
use tempfile::TempDir;
use walkdir::WalkDir;

const LECTERN: &str = env!("CARGO_BIN_EXE_lectern");

fn command(folder: &Path, program: &str, words: &[&str]) -> Command {
    Command::new(program).current_dir(folder).args(words).timeout(Duration::from_secs(120))
}

fn succeed(folder: &Path, program: &str, words: &[&str]) -> Output {
    let output =
        command(folder, program, words).output().unwrap_or_else(|e| panic!("{program}: {e}"));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{program} {words:?}: {}\n{errors}", output.status);
    output
}

fn folder_with(source: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("t.cmm"), source).unwrap();
    folder
}

fn repeat(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}

/// Holds both levels to the interpreter, and gives the text of the unoptimized code.
fn agrees_with_interpreter(source: &str) -> String {
    let folder = folder_with(source);
    let lectern = |words: &[&str]| succeed(folder.path(), LECTERN, words).stdout;
    let expected = lectern(&["run", "-t", "interp", "-O0", "t.cmm"]);
    assert!(!expected.is_empty());
    for level in ["-O0", "-O2"] {
        assert!(
            lectern(&["run", "-t", "jvm", level, "t.cmm"]) == expected,
            "it differs at {level}"
        );
    }
    String::from_utf8(lectern(&["show", "jasmin", "-O0", "t.cmm"])).unwrap()
}

/// Only the program's own methods are held still; the library's change with the optimizer.
#[test]
fn unoptimized_text_is_a_model_answer() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/jvm");
    for (words, expected) in [
        (&["show", "jasmin", "-O0", "model.cmm"][..], "model.classes"),
        (&["course", "ncku", "model.cmm"], "model.one-class"),
    ] {
        let text = String::from_utf8(succeed(&folder, LECTERN, words).stdout).unwrap();
        let own = &text[text.find(".method").unwrap()..];
        let own = &own[..own.find("\n.method public static start_program").unwrap()];
        assert_data_eq!(own, Data::read_from(&folder.join(expected), None).raw());
    }
}

fn long_function() -> String {
    let statements = repeat(6000, |i| {
        let [a, b, c] = [i * 7 % 90, i * 11 % 90, i * 13 % 90].map(|n| format!("v{n}"));
        match i % 5 {
            0 => format!("{a} = {b} * 3 + {c} + {i};\n"),
            1 => format!("if ({a} > {b}) {c} ^= {i}; else d += 0.5;\n"),
            2 => format!("t[{a} & 7] += {b}; {c} -= t[{}];\n", i % 8),
            3 => format!("for (int j = 1; j < 4; j++) l += {a} / j;\n"),
            _ => format!("if (round == 2 && {i} > 4000) return l + (long) d + s.length();\n"),
        }
    });
    let variables = repeat(90, |i| format!("int v{i} = seed + {i};\n"));
    format!(
        "long f(int seed) {{ {variables} int t[8]; long l; double d; string s;
         for (int round = 0; ; round++) {{ {statements} s += \"x\"; }} }}
         int main() {{ int seed; cin >> seed; cout << f(seed) << ' ' << f(seed + 1); }}"
    )
}

#[test]
fn a_long_function_is_cut_into_methods_that_hotspot_compiles() {
    assert!(agrees_with_interpreter(&long_function()).contains(".method public static f$part9("));
    let folder = folder_with(&long_function());
    for level in ["-O0", "-O2"] {
        let jar = || {
            succeed(folder.path(), LECTERN, &["build", "-t", "jvm", level, "t.cmm", "-o", "-"])
                .stdout
        };
        let first = jar();
        assert!(first == jar(), "two builds differ");
        for (_, bytes) in lectern_classfile::jar::read(&first).unwrap().classes {
            for method in lectern_classfile::Reading::of(&bytes).class.methods {
                assert!(method.code.unwrap().size_bound() <= 8000, "{}", method.name);
            }
        }
    }
}

#[test]
fn a_full_constant_pool_goes_on_in_another_class() {
    let functions = repeat(10_000, |i| {
        let below = if i == 0 { "1".into() } else { format!("f{}(x + 1)", i - 1) };
        format!(
            "int g{i}[2]; int f{i}(int x) {{ g{i}[x & 1] += {}; return {below} ^ g{i}[1]; }}\n",
            99_999 + i
        )
    });
    let source = functions + "int main() { cout << f9999(0); }";
    assert!(agrees_with_interpreter(&source).contains(".class final Main$part1"));

    let folder = folder_with(&source);
    command(folder.path(), LECTERN, &["course", "ncku", "t.cmm", "Main.j"])
        .assert()
        .code(1)
        .stderr_eq("error: this program is too large for the JVM: [..]\n");
}

#[test]
fn long_switches_strings_and_lists_of_arguments_fit() {
    let cases = repeat(3000, |i| format!("case {}: cout << {i}; break;\n", i * i));
    agrees_with_interpreter(&format!(
        "int main() {{ for (long x = -1; x < 9000; x++) switch (x) {{ case 1L << 40: {cases} }} }}"
    ));
    let (ascii, other) = ("abc\\n".repeat(30_000), "é\\0x".repeat(30_000));
    agrees_with_interpreter(&format!("int main() {{ cout << \"{ascii}\" << \"{other}\"; }}"));
    let params = repeat(300, |i| format!(", {} p{i}", ["long", "string", "int&"][i % 3]));
    let passed = repeat(300, |i| format!(", p{i}"));
    let given = repeat(300, |i| [", 2L", ", \"abc\"", ", r"][i % 3].into());
    agrees_with_interpreter(&format!(
        "long f(int n{params}) {{ p299++; return n ? f(n - 1{passed}) * 3 + p297 : p298.length(); }}
         int main() {{ int r; cout << f(5{given}) << r; }}"
    ));
    let (size, index) = ("[1]".repeat(300), "[0]".repeat(300));
    agrees_with_interpreter(&format!(
        "int main() {{ int a{size}; a{index} = 5; cout << a{index}; }}"
    ));
}

#[test]
fn a_folder_gets_the_classes() {
    let folder = folder_with("struct P { int x; }; int main() { P p; p.x = 7; cout << p.x; }");
    succeed(folder.path(), LECTERN, &["build", "-t", "jvm", "-O0", "t.cmm", "-o", "a/b/"]);
    assert_eq!(succeed(folder.path(), "java", &["-cp", "a/b", "Main"]).stdout, b"7");
}

#[test]
fn globals_too_large_for_the_heap_are_a_plain_error() {
    let folder = folder_with("long a[50000000]; int main() { int i; cin >> i; cin >> a[i]; }");
    succeed(folder.path(), LECTERN, &["build", "-t", "jvm", "t.cmm"]);
    command(folder.path(), "java", &["-Xmx32m", "-jar", "t.jar"])
        .assert()
        .code(1)
        .stderr_eq("error: there is not enough memory for the program's globals\n");
}

#[test]
fn a_missing_java_is_named() {
    let folder = folder_with("int main() {}");
    command(folder.path(), LECTERN, &["run", "-t", "jvm", "t.cmm"])
        .env("PATH", folder.path())
        .assert()
        .code(1)
        .stderr_eq("error: running on the JVM needs the `java` command, [..]\n");
}

#[test]
fn ncku_reports_errors_as_the_starter_code_does() {
    let folder = folder_with("int main() {\n\tcout << missing;\n}\n");
    command(folder.path(), LECTERN, &["course", "ncku", "t.cmm", "Main.j"])
        .assert()
        .code(1)
        .stderr_eq("t.cmm:2:10: error: [..]\n\tcout << missing;\n\t        ^\n");
    assert!(!folder.path().join("Main.j").exists());
}

fn cmm_programs() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
    let entries = ["tests/programs", "examples"].map(|folder| WalkDir::new(root.join(folder)));
    let paths = entries.into_iter().flatten().flatten().map(|entry| entry.into_path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "cmm")).collect()
}

/// Does what the course's judge does, with each of our C-- programs.
fn judge(level: &str, assembler: &str, first_words: &[&str]) {
    let programs = cmm_programs();
    assert!(!programs.is_empty());
    for case in programs {
        let beside = |extension| fs::read(case.with_extension(extension)).unwrap_or_default();
        let text = |extension| String::from_utf8(beside(extension)).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        succeed(folder, LECTERN, &["course", "ncku", level, case.to_str().unwrap(), "Main.j"]);
        let assembled = succeed(folder, assembler, &[first_words, &["-g", "Main.j"]].concat());
        assert_eq!(String::from_utf8_lossy(&assembled.stderr), "", "{}", case.display());
        let flags = text("flags");
        let arguments = flags.split_whitespace().skip_while(|&word| word != "--").skip(1);
        let java = command(folder, "java", &["Main"]).args(arguments);
        let output = java.stdin(Data::binary(beside("in"))).output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.stdout == beside("out"), "{} prints otherwise\n{errors}", case.display());
        let status = text("status").trim().parse().unwrap_or(0);
        assert_eq!(output.status.code(), Some(status), "{}\n{errors}", case.display());
    }
}

#[test]
fn ncku_passes_its_judge_with_our_assembler() {
    ["-O0", "-O2"].into_iter().for_each(|level| judge(level, LECTERN, &["jasmin"]));
}

#[test]
fn ncku_passes_its_judge_with_debians_assembler() {
    judge("-O0", "jasmin", &[]);
}
