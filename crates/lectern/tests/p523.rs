//! `course p523`, as the course uses it: through an assembler, and linked with `runtime.c`.

use snapbox::cmd::Command;

fn p523(program: &str) -> snapbox::cmd::OutputAssert {
    Command::new(env!("CARGO_BIN_EXE_lectern"))
        .args(["course", "p523", "-"])
        .stdin(program)
        .assert()
}

#[test]
fn the_handouts_example_comes_out_exactly() {
    let output = p523("(begin (set! rax 8) (set! rcx 3) (set! rax (- rax rcx)))").success();
    let six_lines = ".global _scheme_entry\n_scheme_entry:\n    movq $8, %rax\n    movq $3, %rcx\n    \
                     subq %rcx, %rax\n    ret\n";
    assert!(output.get_output().stdout.starts_with(six_lines.as_bytes()));
}

#[test]
fn an_invalid_program_gives_no_assembly() {
    p523("(begin (set! rdx (+ r11 rdx)))").code(1).stdout_eq("");
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn it_links_without_warnings_under_either_spelling() {
    let program =
        "(begin (set! rbx #x7fffffffffffffff) (set! rbp 0) (set! r12 2) (set! rbx (* rbx r12))
                          (set! rax rbx) (set! rax (+ rax -40)))";
    let assembly = p523(program).success().get_output().stdout.clone();
    assert!(
        String::from_utf8_lossy(&assembly).contains("pushq %rbx\n    pushq %rbp\n    pushq %r12\n")
    );
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("t.s"), assembly).unwrap();
    let runtime = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/runtime.c");
    for spelling in ["_scheme_entry", "scheme_entry"] {
        let flags = ["-O2", &format!("-D_scheme_entry={spelling}"), "-o", "t", "t.s", runtime];
        Command::new("cc").current_dir(folder.path()).args(flags).assert().success().stderr_eq("");
        Command::new(folder.path().join("t")).assert().success().stdout_eq("-42\n");
    }
}
