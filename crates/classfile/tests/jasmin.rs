//! The assembler and the checker on programs that run, on mistakes, and on damaged input.

use std::process::Command;

use lectern_classfile::{
    Lines, Options, Reading, assemble, check, disassemble, jar, locate_faults,
};
use lectern_source::{Diagnostics, MessageFormat, Sources};

const FEATURES: &str = include_str!("features.j");
const PRINT: &str = "getstatic java/lang/System/out Ljava/io/PrintStream;\nswap\n\
                     invokevirtual java/io/PrintStream/print(I)V\nreturn";

/// The class file, if there is one, and the messages.
fn assembled(text: impl Into<Vec<u8>>, strict: bool) -> (Vec<u8>, String) {
    assembled_in(MessageFormat::Short, text, strict)
}

fn assembled_in(
    format: MessageFormat,
    text: impl Into<Vec<u8>>,
    strict: bool,
) -> (Vec<u8>, String) {
    let (sources, mut found) = (Sources::single("T.j", text), Diagnostics::default());
    let options =
        Options { strict, keep_limits: false, lines: Lines::Declared, read_file: &|_| Ok(vec![]) };
    let bytes = assemble(sources.files(), &options, &mut found).pop().map(|class| class.bytes);
    (bytes.unwrap_or_default(), found.render(&sources, format))
}

/// The body starts on line 4.
fn main_class(body: &str) -> String {
    format!(
        ".class public T\n.super java/lang/Object\n.method public static main([Ljava/lang/String;)V\n{body}\n.end method"
    )
}

fn prints(class: &str, text: &str) -> String {
    let (bytes, messages) = assembled(text, true);
    assert_eq!(messages, "");
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, jar::write(Some(class), &[(format!("{class}.class"), bytes)])).unwrap();
    let output = Command::new("java").arg("-jar").arg(file.path()).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn faults(name: &str, bytes: &[u8]) -> String {
    let found = check(&[(name.into(), bytes.to_vec())]).remove(0);
    let (dump, diagnostics) = locate_faults(name, bytes, found);
    diagnostics.render(&dump, MessageFormat::Short)
}

#[test]
fn programs_run() {
    assert_eq!(prints("Features", FEATURES).trim_end(), "one 5000000000");
    let far =
        format!("iconst_5\niconst_0\nifeq Far\n{}ineg\nFar:\n{PRINT}", "nop\n".repeat(40_000));
    assert_eq!(prints("T", &format!(".bytecode 52.0\n{}", main_class(&far))), "5");
    let subroutine =
        format!("bipush 9\nistore_1\njsr Sub\niload_1\n{PRINT}\nSub: astore_2\niinc 1 1\nret 2");
    assert_eq!(prints("T", &main_class(&subroutine)), "10");
}

#[test]
fn mistakes_are_explained_at_their_line() {
    for (body, expected) in [
        ("iadd\nreturn", "4:1: error: `iadd` needs 2 values, but the stack is empty"),
        ("fconst_0\nistore_1\nreturn", "5:1: error: `istore_1` needs an int, but finds a float"),
        ("iload_1\nreturn", "4:1: error: `iload_1` reads local 1, which may hold no value"),
        (
            "L:\niconst_0\ngoto L",
            "5:1: error: paths reach `L` with different stack heights: [] and [int]",
        ),
        (
            "getstatic a/b Ljava/io/PrintStream\nreturn",
            "`Ljava/io/PrintStream` lacks its closing `;`",
        ),
        ("return to the caller", "4:8: error: unexpected `to` after the end of the statement"),
        ("goto Nowhere", "4:6: error: the label `Nowhere` is not defined"),
        ("goto End\nEnd:", "4:1: error: no instruction follows `End`"),
        ("lconst_0\nlstore_1\niconst_0\nistore_2\nlload_1\nreturn", "but local 2 holds an int"),
        ("iconst_1\nanewarray int\nreturn", "5:1: warning: `int` is no class"),
        (
            "aconst_null\niconst_0\ninvokevirtual java/io/PrintStream/println(B)V\nreturn",
            "6:1: warning: `java/io/PrintStream` has no method `println(B)V`",
        ),
        ("invokestatic java/io/PrintStream/println()V\nreturn", "`println` is not static"),
        ("nop", "4:1: error: execution runs past the end of `main`"),
        ("ldc2_w 0.1\nreturn", "4:8: warning: as in Jasmin, this is rounded to a float"),
        (".limit stack 0\niconst_0\nreturn", "4:1: warning: `.limit stack 0` is too small"),
    ] {
        let (_, messages) = assembled(main_class(body), true);
        assert!(messages.contains(expected) && messages.lines().count() == 1, "{body}: {messages}");
    }
    let (bytes, messages) = assembled(".class ../T\n.super java/lang/Object", false);
    assert!(bytes.is_empty() && messages.contains("no relative path"), "{messages}");
}

#[test]
fn a_final_field_is_set_only_by_its_initializer_from_version_53() {
    let messages = |version: u16, method: &str| {
        let class = main_class("iconst_1\nputstatic T/k I\nreturn");
        let class = class.replace("main([Ljava/lang/String;)V", method);
        assembled(format!(".bytecode {version}.0\n{class}\n.field static final k I"), true).1
    };
    assert!(messages(53, "f()V").starts_with("T.j:6:1: warning: `k` is final"));
    assert_eq!(messages(53, "<clinit>()V") + &messages(52, "f()V"), "");
}

#[test]
fn help_names_what_to_write() {
    for (line, expected) in [
        ("if_fcmplt L", "compare with `fcmpl`"),
        ("imod", "`irem`"),
        ("bload 1", "use `iload`"),
        ("fconst_3", "write `ldc 3.0`"),
        ("bipush 200", "`ldc` pushes any int"),
        ("iinc 1, 1", "not commas"),
    ] {
        let (_, messages) = assembled_in(MessageFormat::Human, main_class(line), true);
        assert!(messages.contains(expected), "{line}: {messages}");
    }
}

#[test]
fn a_class_file_is_not_read_as_text() {
    let (class, _) = assembled(FEATURES, true);
    assert_eq!(assembled(class, true).1, "T.j:1:1: error: the file is binary, not text\n");
}

#[test]
fn faults_of_class_files_are_named() {
    let (good, _) = assembled(main_class("iconst_0\nistore 300\nldc2_w 7\nreturn"), true);
    let find = |part: &[u8]| good.windows(part.len()).position(|window| window == part).unwrap();
    let changed = |at: usize, new: &[u8]| {
        let mut bytes = good.clone();
        bytes[at..at + new.len()].copy_from_slice(new);
        faults("T.class", &bytes)
    };
    assert_eq!(faults("T.class", &good), "");
    for (messages, expected) in [
        (faults("U.class", &good), "the file is named `U.class`"),
        (faults("T.class", &good[..good.len() - 20]), "truncated"),
        (changed(4, b"\x03\0\x2d\0"), "high byte first"),
        (changed(4, b"\0\x2d\0\x03"), "byte 4 (0x4): there is no version 3.45: the minor"),
        (changed(9, &[good[9] - 1]), "is given one pool slot"),
        (changed(find(b"\x00\x21\x00\x01") + 3, &[10]), "looks like a byte offset"),
        (changed(find(b"\xc4\x36"), b"\x36\xc4"), "`wide` is in the wrong order"),
        (changed(find(b"\x00\x01\x00\x09") + 3, &[1]), "`java` cannot start this `main`"),
    ] {
        assert!(messages.contains(expected), "{expected}: {messages}");
    }
}

#[test]
fn damage_never_panics() {
    let (class, _) = assembled(FEATURES, true);
    let damaged = |whole: &[u8], at: usize, values: [u8; 6]| {
        let replaced = values.map(|value| [&whole[..at], &[value], &whole[at + 1..]].concat());
        [whole[..at].to_vec(), [&whole[..at], &whole[at + 1..]].concat()]
            .into_iter()
            .chain(replaced)
    };
    for (at, byte) in class.iter().enumerate() {
        assert_ne!(faults("Features.class", &class[..at]), "");
        for bytes in
            damaged(&class, at, [0, 0xff, 0xc4, b'[', byte.wrapping_add(1), byte.wrapping_sub(1)])
        {
            faults("Features.class", &bytes);
            assembled(disassemble(&Reading::of(&bytes), &bytes, true), false);
        }
    }
    for at in 0..FEATURES.len() {
        damaged(FEATURES.as_bytes(), at, *b"\n\" [\\\xe9")
            .for_each(|text| _ = assembled(text, false));
    }
}
