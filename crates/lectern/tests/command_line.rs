//! The command line's promises about bad input, output files and exit statuses.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use snapbox::cmd::Command;
use tempfile::TempDir;

const LECTERN: &str = env!("CARGO_BIN_EXE_lectern");
const GOOD: &str = "int main(string argv[]) { cout << 6 * 7 << endl; return 3; }\n";

fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn lectern(folder: &Path, line: &str) -> Command {
    Command::new(LECTERN).current_dir(folder).env("NO_COLOR", "1").args(line.split(' '))
}

#[test]
fn bad_input_gets_one_line_and_leaves_the_output_alone() {
    let junk: Vec<u8> = (0..=255).collect();
    let files = [("junk.cmm", &junk[..]), ("empty.cmm", b""), ("a.txt", b"x"), ("out", b"old")];
    let folder = folder_with(&files);
    fs::create_dir(folder.path().join("folder.cmm")).unwrap();
    for (file, cause) in [
        ("gone.cmm", "error: cannot read `gone.cmm`: no such file or folder\n"),
        ("folder.cmm", "error: cannot read `folder.cmm`: it is a folder\n"),
        ("junk.cmm", "junk.cmm:1:1: error: the file is binary, not text\n"),
        ("empty.cmm", "empty.cmm:1:1: error: the file is empty\n"),
        ("a.txt", "error: cannot tell the language of `a.txt`: [..]\n"),
    ] {
        lectern(folder.path(), &format!("build {file} -o out")).assert().code(1).stderr_eq(cause);
        assert_eq!(fs::read(folder.path().join("out")).unwrap(), b"old");
    }
}

#[test]
fn wrong_usage_has_status_2() {
    let folder = folder_with(&[("a.cmm", GOOD.as_bytes())]);
    for line in ["run", "run -", "run a.cmm -O1", "run a.cmm --registers 3", "show nothing a.cmm"] {
        lectern(folder.path(), line).assert().code(2);
    }
}

#[test]
fn a_word_after_the_program_is_pointed_to_its_place() {
    let folder = folder_with(&[("a.cmm", GOOD.as_bytes()), ("in.txt", b"")]);
    for line in ["run a.cmm 12", "run a.cmm in.txt", "debug a.cmm 12"] {
        lectern(folder.path(), line).assert().code(2).stderr_eq("error: [..] go after `--`[..]\n");
    }
}

#[test]
fn an_output_is_not_named_as_another_kind_of_file() {
    let names = ["b.cmm", "Main.J", "a.c", "a.jar"];
    let folder = folder_with(&names.map(|name| (name, &b"old"[..])));
    fs::write(folder.path().join("a.cmm"), GOOD).unwrap();
    for (target, name) in names.map(|name| ("x86-64", name)).into_iter().chain([("jvm", "Main.J")])
    {
        let build = lectern(folder.path(), &format!("build a.cmm -t {target} -o {name}"));
        build.assert().code(2).stderr_eq(format!("error: `{name}` is a name for [..]\n"));
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), b"old");
    }
    for words in ["-t c -o a.c", "-t jvm -o a.jar", "-t jvm -o a.j/", "-o a.out"] {
        lectern(folder.path(), &format!("build a.cmm {words}")).assert().success();
    }
}

#[test]
fn standard_input_runs_with_an_empty_path() {
    let run = lectern(Path::new("."), "run --lang cmm -").env("PATH", "").stdin(GOOD);
    run.assert().code(3).stdout_eq("42\n");
}

#[test]
fn an_output_never_replaces_an_input() {
    let folder = folder_with(&[("a.cmm", GOOD.as_bytes()), ("bare", GOOD.as_bytes())]);
    for (line, input) in [("build a.cmm -o ./a.cmm", "a.cmm"), ("build --lang cmm bare", "bare")] {
        lectern(folder.path(), line).assert().code(1).stderr_eq("error: [..] is an input[..]\n");
        assert_eq!(fs::read_to_string(folder.path().join(input)).unwrap(), GOOD);
    }
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_build_leaves_one_executable_and_devices_stay_devices() {
    let folder = folder_with(&[("a.CMM", GOOD.as_bytes())]);
    let built = folder.path().join("a");
    lectern(folder.path(), "build a.CMM").assert().success();
    Command::new(&built).assert().code(3).stdout_eq("42\n");
    let piped = lectern(folder.path(), "build a.CMM -o -").output().unwrap();
    assert_eq!(piped.stdout, fs::read(built).unwrap());
    lectern(folder.path(), "build a.CMM -o /dev/null").assert().success();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn globals_beyond_the_memory_limit_are_an_error_and_no_signal() {
    let text = b"int a[100000000]; int main() { cin >> a[5]; return a[a[5]]; }";
    let folder = folder_with(&[("a.cmm", text)]);
    lectern(folder.path(), "build a.cmm").assert().success();
    let limited = Command::new("sh").args(["-c", "ulimit -v 262144; exec ./a"]);
    let cause = "run-time error: there is not enough memory for the program's globals\n";
    limited.current_dir(folder.path()).assert().code(1).stderr_eq(cause);
}

#[test]
fn a_large_program_compiles_where_no_thread_can_start() {
    let text = format!("int main() {{ int n; {} cout << n; }}", "n++;".repeat(5000));
    let run = lectern(Path::new("."), "run --lang cmm -").stdin(text);
    let impossible_stack = (1u64 << 60).to_string();
    run.env("RUST_MIN_STACK", impossible_stack).assert().success().stdout_eq("5000");
}

#[test]
fn a_closed_pipe_ends_a_program_quietly() {
    let endless = b"int main(string argv[]) { while (true) cout << 1 << endl; return 0; }";
    let folder = folder_with(&[("a.cmm", endless)]);
    for target in lectern_driver::Target::runnable() {
        let mut command = std::process::Command::new(LECTERN);
        command.current_dir(folder.path()).args(["run", "a.cmm", "-t", target.name]);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        assert_eq!(String::from_utf8_lossy(&child.wait_with_output().unwrap().stderr), "");
    }
}

#[test]
fn the_interpreter_names_a_broken_promise() {
    let text = b"entry @main\nfn @main() -> i32 {\n%n: i32 = length null(ref [i8])\nreturn %n\n}";
    let folder = folder_with(&[("a.lir", text)]);
    let cause = "error: an access through null or outside memory, in function `main` at line 3\n";
    lectern(folder.path(), "run -t interp -O0 a.lir").assert().code(1).stderr_eq(cause);
}
