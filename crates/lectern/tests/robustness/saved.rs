//! Files as people really save them give the same result as a clean one.

use std::fs;

use snapbox::cmd::Command;

use crate::languages::{ALL, Syntax, fill};
use crate::{LECTERN, Outcome, lectern};

const INPUT: &[u8] = b"7\n8\n9\n";
const RUN: &str = "run -t interp -O0";
const CHECK: &str = "check --message-format short";

const IR: &str = "; REMARK\nentry @main\nfn @main() -> i32 {\n    return 0\n}\n";
const JASMIN: &str = "; REMARK\n.class public T\n.super java/lang/Object
.method static f()Ljava/lang/String;\n    ldc \"two\nlines\"\n    areturn\n.end method\n";

/// Each way of saving a text, by name. `REMARK` is the text of a comment.
fn savings(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let windows = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    let remarking =
        |remark: &[u8]| text.split("REMARK").map(str::as_bytes).collect::<Vec<_>>().join(remark);
    vec![
        ("CR LF", windows.into()),
        ("CR", text.replace('\n', "\r").into()),
        ("mixed line ends", text.replacen('\n', "\r\n", 2).into()),
        ("no final line end", text.trim_end().into()),
        ("blanks at the ends", format!("{text} \n\n").into()),
        ("tabs", text.replace("  ", "\t").into()),
        ("UTF-16 from PowerShell", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("big-endian UTF-16", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("a byte-order mark", marked.into()),
        ("UTF-8 in a comment", remarking("é 許 “a”".as_bytes())),
        ("Latin-1 in a comment", remarking(b"caf\xe9 \xa0\x85")),
        // The last byte of this character is a backslash.
        ("Big5 in a comment", remarking(b"\xa6\xa8\xa5\x5c")),
    ]
}

/// Gives what the clean text gave.
#[track_caller]
fn assert_any_saving_will_do(words: &str, name: &str, text: &str) -> Outcome {
    let clean = lectern(words, name, text, INPUT);
    for (saving, bytes) in savings(text) {
        assert_eq!(lectern(words, name, bytes, INPUT), clean, "{words} {name} with {saving}");
    }
    clean
}

fn sample(syntax: &Syntax, text: &str) -> String {
    let statements = fill(syntax.comment, &["REMARK"]) + &fill(syntax.print_text, &[text]);
    syntax.around(&statements)
}

#[test]
fn programs_run_alike_and_keep_their_accents() {
    for syntax in ALL {
        let outcome = assert_any_saving_will_do(RUN, syntax.file, &sample(syntax, "año 許"));
        assert_eq!(outcome.output.trim_end(), "año 許7", "{outcome:?}");
    }
    let adacs = format!("-- REMARK\n{}", include_str!("../../../../examples/squares.adacs"));
    for (name, text) in [("t.adacs", &*adacs), ("t.lir", IR)] {
        assert_eq!(assert_any_saving_will_do(RUN, name, text).status, Some(0));
    }
}

#[test]
fn errors_keep_their_lines() {
    for syntax in ALL {
        let mistake = fill(syntax.comment, &["REMARK"]) + &fill(syntax.assign, &["a", "nowhere"]);
        let text = syntax.around(&mistake).replace("  ", " ");
        assert_any_saving_will_do(CHECK, syntax.file, &text).assert_fails_with("nowhere", "");
    }
}

#[test]
fn a_cool_string_goes_on_past_any_line_end() {
    let text = "class Main inherits IO { main() : IO { out_string(\"a\\\nb\") }; };\n";
    assert_eq!(assert_any_saving_will_do(RUN, "t.cl", text), Outcome::success("a\nb"));
}

#[test]
fn the_other_commands_read_alike() {
    for (words, name, text) in [
        ("show ir", "t.cmm", &*sample(&ALL[0], "")),
        ("check", "t.j", JASMIN),
        ("jasmin", "t.j", JASMIN),
        ("course viper", "t.vp", &sample(&ALL[1], "")),
        ("course cycles", "t.g", "A -> B, C\nB -> A\n"),
        ("course p523", "t.ss", "; REMARK\n(begin\n  (set! rax 1))\n"),
        ("course ncku", "t.cpp", "int main() {\n  cout << 1;\n}\n"),
    ] {
        assert_eq!(assert_any_saving_will_do(words, name, text).status, Some(0), "{words}");
    }
}

#[test]
fn the_cool_phases_read_saved_dumps_alike() {
    let source = include_str!("../../../../examples/shapes.cl");
    let mut dump = lectern("course cool-lexer", "t.cl", source, b"").output;
    for phase in ["course cool-parser", "course cool-semant"] {
        let clean = lectern(phase, "t.cl", "", dump.as_bytes());
        for (saving, bytes) in savings(&dump) {
            assert_eq!(lectern(phase, "t.cl", "", &bytes), clean, "{phase} with {saving}");
        }
        dump = clean.output;
    }
    let outcome = assert_any_saving_will_do("run -t interp -O0 --lang cool-typed", "t", &dump);
    assert_eq!(outcome, Outcome::success(include_str!("../../../../examples/shapes.out")));
}

#[test]
fn a_programs_input_may_have_windows_line_ends() {
    for syntax in ALL {
        let text = syntax.around(&fill(syntax.assign, &["a", &fill(syntax.mix, &["a", "b", "c"])]));
        for input in ["7\r\n8\r\n9\r\n", "7\r\n8\r\n9"] {
            let outcome = lectern(RUN, syntax.file, &text, input.as_ref());
            assert_eq!(outcome.output.trim_end(), "79", "{}: {outcome:?}", syntax.name);
        }
    }
    let ada = "with Text_IO; use Text_IO; procedure T is S : String (1 .. 9); N : Natural;
        begin Get_Line (S, N); Put (S (1 .. N) & Get_Line & '.'); end;";
    let adacs = "package T is body S : String; begin Read(S; Next); Write(S); Read(S); Write(S; \".\"); end;";
    let scheme = "(display (read-line)) (display (read-line)) (display '|.|)";
    for (name, text) in [("t.adb", ada), ("t.adacs", adacs), ("t.ss", scheme)] {
        let outcome = lectern(RUN, name, text, b"ab\r\ncd\r\n");
        assert_eq!(outcome.output.trim_end(), "abcd.", "{name}: {outcome:?}");
    }
}

#[test]
fn characters_pasted_from_a_handout_are_named() {
    let samples = ALL.iter().map(|syntax| (syntax.file, sample(syntax, "text")));
    let ir = IR.replace("    return", "    %s: any = box \"text\"\n    return");
    let jasmin = JASMIN.replace("two\nlines", "text");
    for (name, text) in samples.chain([("t.lir", ir), ("t.j", jasmin)]) {
        let last_blank = text.rfind(' ').unwrap();
        let unbroken = format!("{}\u{a0}{}", &text[..last_blank], &text[last_blank + 1..]);
        for (pasted, character) in [
            (text.replace("\"text\"", "“text”"), "curly double quote (U+201C)"),
            (text.replace("\"text\"", "‘t’"), "curly single quote (U+2018)"),
            (unbroken, "no-break space (U+00A0)"),
        ] {
            lectern(CHECK, name, pasted, b"").assert_fails_with(character, name);
        }
    }
}

#[test]
fn paths_may_have_blanks_and_accents() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("Año 2 (copy)")).unwrap();
    for syntax in ALL {
        let path = format!("Año 2 (copy)/許 \"$1\" {}", syntax.file.to_uppercase());
        let division = if syntax.name == "scheme" { "(quotient a b)" } else { "a / b" };
        let text = syntax.around(&fill(syntax.assign, &["a", division]));
        fs::write(folder.path().join(&path), text).unwrap();
        for target in lectern_driver::Target::runnable() {
            let command = Command::new(LECTERN).args(["run", "-O0", "-t", target.name, &path]);
            let outcome = Outcome::of(command.env("LC_ALL", "C"), folder.path(), b"1\n0\n0\n");
            outcome.assert_fails_with(&format!("{path}:"), target.name);
        }
    }
}
