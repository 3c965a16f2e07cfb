//! What only native executables promise: limits on memory, collector stress and debug information.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::path::{Path, PathBuf};

use object::{Object, ObjectSection, ObjectSymbol};
use snapbox::cmd::Command;
use tempfile::TempDir;

fn build(source: &Path, flags: &[&str]) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    let lectern = Command::new(env!("CARGO_BIN_EXE_lectern")).arg("build").arg(source);
    lectern.args(flags).arg("-o").arg(&program).assert().success();
    (folder, program)
}

fn case(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests").join(name)
}

#[test]
fn the_collector_passes_its_own_checks_under_stress() {
    let (_folder, program) = build(&case("programs/ir/generations.lir"), &["--gc-stress"]);
    let expected = std::fs::read_to_string(case("programs/ir/generations.out")).unwrap();
    Command::new(program).assert().success().stdout_eq(expected);
}

#[test]
fn what_has_left_a_queue_is_collected() {
    let (_folder, program) = build(&case("native/queue.cl"), &[]);
    let shell = Command::new("sh").args(["-c", "ulimit -v 262144 && exec \"$0\""]);
    shell.arg(&program).assert().success().stdout_eq("19999");
}

#[test]
fn programs_work_and_fail_cleanly_in_256_mib_of_address_space() {
    let (_folder, program) = build(&case("native/limited.cmm"), &[]);
    let run = |choice: &str| {
        let shell = Command::new("sh").args(["-c", "ulimit -v 262144 && exec \"$0\""]);
        shell.arg(&program).stdin(choice).assert()
    };
    run("1").success().stdout_eq("1500000\n");
    run("2").success().stdout_eq("2000000000\n");
    run("3").code(1).stderr_eq("[..]limited.cmm:2: run-time error: stack overflow[..]\n...\n");
    run("4").code(1).stderr_eq("[..]limited.cmm[..]: run-time error: out of memory\n...\n");
}

#[test]
fn functions_have_symbols_and_only_g_adds_dwarf() {
    for (flags, has_lines) in [(&["-O0"][..], false), (&["-O0", "-g"], true)] {
        let (_folder, program) = build(&case("native/limited.cmm"), flags);
        let bytes = std::fs::read(program).unwrap();
        let file = object::read::elf::ElfFile64::<object::Endianness>::parse(&*bytes).unwrap();
        assert!(file.symbol_by_name("depth").is_some_and(|symbol| symbol.size() > 0));
        let lines = file.section_by_name(".debug_line");
        assert_eq!(lines.is_some_and(|lines| lines.size() > 0), has_lines);
    }
}

/// Far more values are live, in far more blocks, than liveness or colouring will follow.
#[test]
fn hundreds_of_live_strings_and_numbers_survive_collections() {
    let each = |line: fn(usize) -> String| (0..300).map(line).collect::<String>();
    let source = format!(
        "int main() {{ int n; string word; cin >> n >> word;\n{}{}{}}}",
        each(|i| format!("int n{i} = n + {i}; string s{i} = word + \"{i}\";\n")),
        each(|i| format!("if (n % {} == 1) cout << word + '.';\n", i + 2)),
        each(|i| format!("cout << s{i} << n{i};\n")),
    );
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("crowd.cmm"), source).unwrap();
    let (_folder, program) = build(&folder.path().join("crowd.cmm"), &["--gc-stress"]);
    let expected = "w.w.w.".to_owned() + &each(|i| format!("w{i}{}", i + 7));
    Command::new(program).stdin("7 w").assert().success().stdout_eq(expected);
}
