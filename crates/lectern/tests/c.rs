//! The C target where the file tests cannot follow it: its text, its names, its nesting, and what
//! `run` needs. These need `cc`, `clang-19` and libgc.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use snapbox::cmd::Command;
use snapbox::{Data, assert_data_eq};
use tempfile::TempDir;

const CHURNS: &str =
    "int main() { string s; for (int i = 0; i < 9; i++) s = s + \"a\"; cout << s; }";

/// A folder with one source file, which is also the folder for temporary files.
struct Case {
    folder: TempDir,
    name: &'static str,
}

impl Case {
    fn new(name: &'static str, source: &str) -> Case {
        let case = Case { folder: tempfile::tempdir().unwrap(), name };
        fs::write(case.folder.path().join(name), source).unwrap();
        case
    }

    fn command(&self, program: &str, words: &[&str]) -> Command {
        let folder = self.folder.path();
        Command::new(program).current_dir(folder).env("TMPDIR", folder).args(words)
    }

    fn lectern(&self, words: &[&str]) -> Command {
        self.command(env!("CARGO_BIN_EXE_lectern"), words).arg(self.name).env("NO_COLOR", "1")
    }

    fn text(&self, level: &str) -> String {
        printed(self.lectern(&["show", "c", level]))
    }

    /// At both levels, by both compilers, with no warning.
    fn agrees_with_interpreter(&self) {
        let expected = printed(self.lectern(&["run", "-t", "interp", "-O0"]));
        assert!(!expected.is_empty());
        for (level, compiler) in
            [("-O0", "cc"), ("-O0", "clang-19"), ("-O2", "cc"), ("-O2", "clang-19")]
        {
            let run = self.lectern(&["run", "-t", "c", level]).env("CC", compiler);
            assert_eq!(
                printed(run.env("CFLAGS", "-O0 -Wall -Werror")),
                expected,
                "{compiler} {level}"
            );
        }
    }
}

fn printed(command: Command) -> String {
    String::from_utf8_lossy(&command.assert().success().get_output().stdout).into_owned()
}

#[test]
fn unoptimized_text_follows_the_source() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/c");
    let text =
        Case::new("model.cmm", &fs::read_to_string(folder.join("model.cmm")).unwrap()).text("-O0");
    let program = text.split("/* ---- ").find(|part| part.starts_with("The program")).unwrap();
    let (program, _) = program.split_once("\n\n").unwrap().1.rsplit_once("#line").unwrap();
    assert_data_eq!(program, Data::read_from(&folder.join("model.txt"), None).raw());
}

#[test]
fn variables_keep_their_names_when_optimized() {
    let source =
        "long total(int n) { long sum = 0; for (int k = 0; k < n; k++) sum += k; return sum; }";
    let text = Case::new("t.cmm", source).text("-O2");
    assert!(
        text.contains("for (int32_t k = 0; k < n; k") && text.contains("return sum;"),
        "{text}"
    );
}

#[test]
fn the_first_comment_builds_the_file_whatever_the_names_and_strings() {
    let source = "int main() { cout << \"??/ */ /* \\\\ é\"; } // ??/ */ \\";
    let case = Case::new("it's \"odd\"??=\\.cmm", source);
    case.lectern(&["build", "-t", "c", "-o", "my $file.c"]).assert().success();
    let text = fs::read_to_string(case.folder.path().join("my $file.c")).unwrap();
    let command = text.lines().nth(2).unwrap().trim_start_matches(" *");
    let script = format!("{command} -Wall -Werror && './my $file'");
    assert_eq!(printed(case.command("sh", &["-c", &script])), "??/ */ /* \\ é");
}

/// Every word that the preprocessor sees in a file with all the headers becomes a name of each kind.
/// The X/Open extensions are on, as they always are on macOS.
#[test]
fn no_word_of_the_headers_is_a_name() {
    let with_all_headers = "
        fn @deep(%n: f64) -> f64 never_inline {
            %v: ref [i8] = new_vector 99
            call @io_write_bytes(%v)
            %root: f64 = fsqrt %n
            %done: bool = fcmp lt %root, 2.0
            branch %done, end, again
        again:
            try body, end
        body:
            %below: f64 = call @deep(%root)
            jump end
        end:
            return %root
        }
        entry @go
        fn @go() -> i32 {
            %x: f64 = call @deep(9.0)
            call @visit()
            return 0
        }\n";
    let seed = Case::new("t.lir", &format!("{with_all_headers}fn @visit() {{\nreturn\n}}"));
    seed.lectern(&["build", "-t", "c"]).assert().success();
    let seen =
        printed(seed.command("cc", &["-std=c11", "-D_XOPEN_SOURCE=700", "-E", "-dD", "-P", "t.c"]));
    let ir = printed(seed.lectern(&["show", "c", "-O0"]));
    let is_ours = |word: &str| {
        ["deep", "go", "visit"].contains(&word) || word.starts_with("io_") && ir.contains(word)
    };
    let words = seen.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    let is_name =
        |word: &&str| word.starts_with(|first: char| first.is_ascii_alphabetic()) && !is_ours(word);
    let words: BTreeSet<&str> = words.filter(is_name).chain(["__FILE__", "_Bool"]).collect();
    assert!(
        ["GC_init", "sigsetjmp", "pthread_create", "sqrtf"].iter().all(|word| words.contains(word))
    );

    let each =
        |form: &str| -> String { words.iter().map(|word| form.replace('#', word)).collect() };
    let (fields, globals) = (each("'#': i32\n"), each("global @'#': i32\n"));
    let uses = each("store @'#', 1\n");
    let source = format!(
        "record Fields {{\n{fields}}}\n{globals}{with_all_headers}fn @visit() {{\nlocal $all: Fields\nclear $all\n{uses}return\n}}"
    );
    let as_locals = format!(
        "{with_all_headers}fn @visit() {{\n{}{}return\n}}",
        each("local $'#': i32\n"),
        each("store $'#', 1\n")
    );
    for (source, compiler) in [(source, "cc"), (as_locals, "clang-19")] {
        let case = Case::new("t.lir", &source);
        let run = case.lectern(&["run", "-t", "c", "-O0"]).env("CC", compiler);
        run.env("CFLAGS", "-D_XOPEN_SOURCE=700 -Wall -Werror").assert().success();
    }
}

#[test]
fn functions_may_have_the_names_of_built_in_ones() {
    let names = ["isdigit", "toupper", "putchar", "puts", "printf", "conj"];
    let functions = names.map(|name| format!("double {name}(double x) {{ return x + 1; }}\n"));
    let calls = names.map(|name| format!("cout << {name}(1);\n"));
    let source = format!("{}int main() {{\n{}}}", functions.concat(), calls.concat());
    Case::new("t.cmm", &source).agrees_with_interpreter();
}

#[test]
fn nesting_stays_within_what_compilers_take() {
    let each =
        |form: &str| -> String { (0..300).map(|n| form.replace('#', &n.to_string())).collect() };
    let source = format!(
        "int chain(int n) {{ int r = 0; {} r = -1; return r + 1; }}
         int loops(int n) {{ int r = 0; {} r++; {} return r; }}
         int ifs(int n) {{ int r = 0; {} r++; {} return r; }}
         int sum(int n) {{ return {} n {}; }}
         int main() {{
             for (int n = 1; n < 400; n += 97) cout << chain(n) << loops(n) << ifs(n) << sum(n) << endl;
         }}",
        each("if (n * n == # * n) r = # ^ n; else "),
        each("for (int i# = 0; i# < 2; i#++) { if (i# > 0 && n != #) continue; "),
        each("r += 2; }"),
        each("if (n > #) { r += n; "),
        each("r ^= #; } else r--; "),
        each("(# ^ n * "),
        each(")"),
    );
    Case::new("t.cmm", &source).agrees_with_interpreter();
}

#[test]
fn only_a_program_that_may_allocate_much_links_the_collector() {
    let links_it = |source| Case::new("t.cmm", source).text("-O2").contains("-lgc");
    assert!(links_it(CHURNS));
    assert!(!links_it("int main() { string s = \"few\"; cout << s; }"));
    assert!(!links_it(
        "int f(int n) { int a[n]; return n < 2 ? a[0] : f(n / 2) + 1; } int main() { cout << f(9); }"
    ));
}

#[test]
fn run_names_what_is_missing_and_leaves_no_file() {
    let case = Case::new("t.cmm", CHURNS);
    let run = || case.lectern(&["run", "-t", "c", "-O0"]);
    run().assert().success().stdout_eq("aaaaaaaaa");
    run()
        .env("CC", "no-such-cc -m64")
        .assert()
        .code(1)
        .stderr_eq("error: [..] there is no `no-such-cc`; [..]\n");
    let without_libgc = "error: this program needs the collector libgc, [..]\n";
    for complaint in [
        "program.c:9:10: fatal error: gc.h: No such file or directory",
        "program.c:9:10: fatal error: 'gc.h' file not found",
        "/usr/bin/ld: cannot find -lgc: No such file or directory",
        "ld: library 'gc' not found",
    ] {
        fs::write(case.folder.path().join("cc.sh"), format!("echo \"{complaint}\" >&2; exit 1"))
            .unwrap();
        run().env("CC", "sh cc.sh").assert().code(1).stderr_eq(without_libgc);
    }
    run()
        .env("CFLAGS", "--no-such-flag")
        .assert()
        .code(1)
        .stderr_eq("error: `cc` could not [..]\n[..]no-such-flag[..]\n...");
    assert_eq!(fs::read_dir(case.folder.path()).unwrap().count(), 2);
}

#[test]
fn large_frames_and_endless_recursion_end_in_an_error() {
    for (function, line) in [
        ("int f(int n) { int a[3000000]; a[n] = n; return f(n + 1) ^ a[n / 2]; }", 1),
        ("int f(int n) { int a[250000000]; a[n] = n; return a[n / 2]; }", 1),
        ("void g(int n);\nint f(int n) { g(n + 1); return 0; } void g(int n) { f(n); }", 2),
    ] {
        let case = Case::new(
            "t.cmm",
            &format!("{function} int main() {{ int n; cin >> n; cout << f(n); }}"),
        );
        let script =
            format!("ulimit -v 400000; '{}' run -t c -O0 t.cmm", env!("CARGO_BIN_EXE_lectern"));
        let run = case.command("sh", &["-c", &script]).env("CFLAGS", "-O2").stdin("1");
        run.assert().code(1).stderr_eq(format!("t.cmm:{line}: run-time error: stack overflow\n"));
    }
}
