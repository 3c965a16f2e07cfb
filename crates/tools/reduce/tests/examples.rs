//! Reduces the repository's examples, by properties that need no other compiler.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use lectern_driver::{Compilation, Input, Language, Options};
use lectern_reduce::{Program, Reduced, line_count, reduce};
use lectern_source::Sources;

const LONG: Duration = Duration::from_secs(600);

fn is_valid(language: &'static Language, text: &[u8]) -> bool {
    let input = Input { language, sources: Sources::single("t", text) };
    Compilation::new(input, Options::default()).check().is_ok()
}

/// Keeps `wanted` in the text, and checks that each candidate is new and as valid as the original.
fn keeping(language: &str, text: &str, wanted: &str) -> String {
    let language = Language::named(language).unwrap();
    let (mut seen, was_valid) = (HashSet::new(), is_valid(language, text.as_bytes()));
    let holds = |text: &[u8]| {
        assert!(seen.insert(text.to_vec()));
        assert_eq!(is_valid(language, text), was_valid);
        String::from_utf8_lossy(text).contains(wanted)
    };
    let program = Program { language, text: text.as_bytes(), input: b"27\n" };
    let Reduced { text, tests, is_complete } = reduce(&program, LONG, holds, |_| {});
    let text = String::from_utf8(text).unwrap();
    assert!(is_complete && tests == seen.len() && tests < 120, "{tests} tests for {text}");
    assert!(text.contains(wanted));
    println!("{tests} tests:\n{text}");
    text
}

#[test]
fn an_example_in_each_language_shrinks_to_a_few_lines() {
    for (file, wanted, most_lines) in [
        ("roots.cmm", "/", 4),
        ("collatz.vp", "3 *", 5),
        ("shapes.cl", "case", 6),
        ("hanoi.adb", "Moves + 1", 8),
        ("squares.adacs", "*", 8),
        ("huffman.ss", "(cadr", 2),
    ] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../examples").join(file);
        let text = std::fs::read_to_string(&path).unwrap();
        let small = keeping(Language::of_path(&path).unwrap().name, &text, wanted);
        assert!(line_count(small.as_bytes()) <= most_lines, "{small}");
    }
}

#[test]
fn parameters_go_with_their_arguments() {
    let text = "int f(int a, int b) {\n  cout << 77 << a;\n  return b;\n}\n\
                int main() {\n  int x = f(1, 2);\n  return f(x, 0);\n}\n";
    assert_eq!(keeping("cmm", text, "77"), "int f() { 77; }\nint main() {}\n");
}

#[test]
fn a_comment_that_matters_stays() {
    let text = "// one\nint main() {\n  // two\n  int x = 1;\n}\n";
    let small = keeping("cmm", text, "two");
    assert!(!small.contains("one"), "{small}");
}

#[test]
fn a_refused_program_keeps_its_error() {
    let text = "int main() {\n  int x = 1;\n  cout << x + lost;\n}\nint f() { return 2; }\n";
    assert_eq!(keeping("cmm", text, "main"), "int main() { lost; }\n");
}

#[test]
fn a_loop_keeps_its_way_out() {
    let text = "int main() {\n  int i = 0;\n  while (i < 9) {\n    cout << i;\n    i++;\n  }\n}\n";
    assert!(keeping("cmm", text, "i = 0;\n    while (i < 9)").contains("i++"));
}

#[test]
fn no_test_starts_after_the_limit() {
    let language = Language::named("scheme").unwrap();
    let program = Program { language, text: b"(+ 1\n 2)", input: b"" };
    let reduced = reduce(&program, Duration::ZERO, |_| unreachable!(), |_| {});
    assert_eq!((&reduced.text[..], reduced.is_complete), (program.text, false));
}
