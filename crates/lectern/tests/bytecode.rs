//! The commands on Jasmin text and class files, as a user gives them.

use snapbox::cmd::Command;

const MAIN: &str = ".class public Main\n.super java/lang/Object
.method public static main([Ljava/lang/String;)V
    invokestatic a/Other/status()I\n    invokestatic java/lang/System/exit(I)V\n    return
.end method";
const OTHER: &str = ".class public a/Other\n.super java/lang/Object
.method public static status()I\n    bipush 7\n    ireturn\n.end method";

#[test]
fn text_becomes_classes_that_run_and_disassemble() {
    let folder = tempfile::tempdir().unwrap();
    let broken = MAIN.replace("    return", "    pop\n    return");
    for (name, text) in [("Main.j", MAIN), ("Other.j", OTHER), ("Broken.j", &broken)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let lectern = |words: &str| {
        Command::new(env!("CARGO_BIN_EXE_lectern"))
            .current_dir(folder.path())
            .args(words.split(' '))
            .assert()
    };
    lectern("run -t jvm Other.j Main.j").code(7);
    lectern("jasmin -g Main.j -d out Other.j")
        .success()
        .stdout_eq("Generated: out/Main.class\nGenerated: out/a/Other.class\n");
    lectern("run out/Main.class out/a/Other.class").code(7);
    lectern("disasm out/a/Other.class -d text").success();
    lectern("run Main.j text/a/Other.j").code(7);
    lectern("jasmin Broken.j").success();
    lectern("jasmin --strict Broken.j").code(1).stdout_eq("");
    lectern("check --message-format short Broken.j")
        .code(1)
        .stderr_eq("Broken.j:6:5: error: `pop` needs a value, but the stack is empty\n");
}
