//! The commands on Jasmin text and class files, as a user gives them.

use std::path::Path;

use snapbox::cmd::Command;

const MAIN: &str = ".class public Main\n.super java/lang/Object
.method public static main([Ljava/lang/String;)V
    invokestatic a/Other/status()I\n    invokestatic java/lang/System/exit(I)V\n    return
.end method";
const OTHER: &str = ".class public a/Other\n.super java/lang/Object
.method public static status()I\n    bipush 7\n    ireturn\n.end method";

fn command(folder: &Path, words: &str) -> Command {
    Command::new(env!("CARGO_BIN_EXE_lectern")).current_dir(folder).args(words.split(' '))
}

#[test]
fn text_becomes_classes_that_run_and_disassemble() {
    let folder = tempfile::tempdir().unwrap();
    let broken = MAIN.replace("    return", "    pop\n    return");
    for (name, text) in [("Main.j", MAIN), ("Other.j", OTHER), ("Broken.j", &broken)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let lectern = |words| command(folder.path(), words).assert();
    lectern("run -t jvm Other.j Main.j").code(7);
    lectern("jasmin -g Main.j -d out Other.j")
        .success()
        .stdout_eq("Generated: out/Main.class\nGenerated: out/a/Other.class\n");
    lectern("run out/Main.class out/a/Other.class").code(7);
    lectern("run -t interp out/Main.class").code(7);
    lectern("run -t jvm out/Main.class").code(7);
    lectern("disasm out/a/Other.class -d text").success();
    lectern("run Main.j text/a/Other.j").code(7);
    lectern("jasmin Broken.j").success();
    lectern("jasmin --strict Broken.j").code(1).stdout_eq("");
    lectern("check --message-format short Broken.j")
        .code(1)
        .stderr_eq("Broken.j:6:5: error: `pop` needs a value, but the stack is empty\n");
}

#[test]
fn standard_input_and_jars_hold_bytecode() {
    let folder = tempfile::tempdir().unwrap();
    let lectern = |words, input: &[u8]| {
        command(folder.path(), words).stdin(snapbox::Data::binary(input)).assert()
    };
    let read = |name| std::fs::read(folder.path().join(name)).unwrap();
    let jar = |words: &str| {
        Command::new("jar").current_dir(folder.path()).args(words.split(' ')).assert().success()
    };
    let both = format!("{MAIN}\n{OTHER}");
    lectern("run --lang jasmin -", both.as_bytes()).code(7);
    lectern("jasmin -", both.as_bytes()).success();
    lectern("check --lang class -", &read("Main.class")).success().stderr_eq("");
    lectern("check --lang class -", &read("Main.class")[..40]).code(1);

    jar("cfe packed.jar Main Main.class a");
    jar("c0f stored.jar Main.class a");
    for name in ["packed.jar", "stored.jar"] {
        lectern("run --lang class -", &read(name)).code(7);
        lectern("disasm -", &read(name)).success().stdout_eq("...\n.class public a/Other\n...");
    }
    std::fs::write(folder.path().join("Main.j"), MAIN).unwrap();
    jar("cf sources.jar Main.j");
    lectern("check sources.jar", b"").code(1).stderr_eq("[..]holds no class file\n");
    lectern("build -t jvm Main.j a/Other.class", b"").success();
    lectern("run -t jvm Main.jar", b"").code(7);
    std::fs::write(folder.path().join("t.cmm"), "").unwrap();
    lectern("run Main.j t.cmm", b"").code(2).stderr_eq("error: bytecode cannot be mixed[..]\n");
}

#[test]
fn text_is_read_in_the_named_encoding() {
    let folder = tempfile::tempdir().unwrap();
    let lectern = |words| command(folder.path(), words).assert();
    // The second byte of this character is a backslash.
    let text =
        b".class T\n.super java/lang/Object\n.field static s Ljava/lang/String; = \"\xb3\x5c\"";
    std::fs::write(folder.path().join("T.j"), text).unwrap();
    lectern("jasmin -e UTF8 T.j").code(1).stderr_eq("error: line 3 of `T.j` is not valid UTF-8\n");
    lectern("jasmin -e Big5 T.j").success();
    lectern("disasm T.class").stdout_eq("...\n[..]u8a31\"\n...");
}
