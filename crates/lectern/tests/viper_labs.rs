//! `lectern course viper` and `lectern course cycles`, which must match the labs exactly.

use snapbox::cmd::{Command, OutputAssert};
use snapbox::{Data, IntoData};

fn course(words: &str, input: &str) -> OutputAssert {
    let command = Command::new(env!("CARGO_BIN_EXE_lectern")).env("NO_COLOR", "1").arg("course");
    command.args(words.split(' ')).arg("-").stdin(input.to_owned()).assert()
}

fn lines(lines: &[&str]) -> Data {
    (lines.join("\n") + "\n").raw()
}

const HALTED: &str = "Compilation halted due to static semantic errors.";

#[test]
fn a_correct_program_prints_its_tree() {
    let source = "def f(s: str): void { while (!true) { s = 'a\\\r\nb'; } }\n\
        def main(): int { int x = 007; if (false) { f(''); } else { print(); } return x + +1; }";
    let tree = r"Program(<stdin>)
  def f:void
    s:str
    While
      !
        true
        :bool
      :bool
      Assign
        s
          a\nb
          :str
    NoReturn
    :void
  def main:int
    Declaration
      x
        007
        :int
    If
      false
      :bool
      Call(f)
        EMPTY
        :str
      Call(print)
        EMPTY
        :str
    Return
      /
        x
        :int
        +1
        :int
      :int
    :int
";
    course("viper", source).success().stdout_eq(tree.replace("EMPTY", "").raw());
}

#[test]
fn lab_6_skips_calls_and_needs_no_main() {
    let tree = ["Program(<stdin>)", "  def f:int", "    Call(g)", "      y", "      :notype"];
    let tree = lines(&[&tree[..], &["    Return", "      1", "      :int", "    :int"]].concat());
    course("viper --lab 6", "def f(): int { g(y); return 1; }").success().stdout_eq(tree);
}

#[test]
fn an_undeclared_name_is_void() {
    let source = "def f(): void {\nint y = z; print(z);\n}";
    let quote = |column: usize| format!("\nint y = z; print(z);\n{}^\n", " ".repeat(column - 1));
    course("viper", source).code(255).stdout_eq("").stderr_eq(lines(&[
        "error: no main function",
        "error:2:9 cannot find symbol 'z'",
        &quote(9),
        "error:2:9 incompatible types: void cannot be converted to int",
        &quote(9),
        "error:2:18 cannot find symbol 'z'",
        &quote(18),
        HALTED,
    ]));
}

#[test]
fn a_bad_plus_is_named_as_the_autograder_or_the_handout_has_it() {
    for (words, operator) in [("viper", '-'), ("viper --handout", '+')] {
        let message = format!("error:2:5 bad operand types for binary operator '{operator}'");
        let expected = lines(&[&message, "", "'é' + 2 + 2;", "    ^", "", HALTED]);
        course(words, "def main(): int {\n'é' + 2 + 2;\nreturn 0; }").code(255).stderr_eq(expected);
    }
}

#[test]
fn only_the_first_syntax_error_is_reported() {
    for (line, column, token) in [
        ("x -1; y -2;", 3, "-1"),
        ("x != 1;", 3, "!"),
        ("x >= 1;", 3, "error"),
        ("x // y", 4, "/"),
        ("x\u{a0};", 2, "error"),
        ("x 'ab\";", 6, "ab"),
        ("'ab", 4, "error"),
        ("return 1; x;", 11, "x"),
        ("return;", 7, ";"),
        ("if (x) { } else if", 17, "if"),
    ] {
        let message = format!("2:{column}: parse error at or near: {token}");
        let caret = " ".repeat(column - 1) + "^";
        let expected = [&message, "", line, &caret, "Compilation halted due to syntax errors"];
        let source = format!("def main(): int {{\n{line}\n}}\n");
        course("viper", &source).code(1).stderr_eq(lines(&expected));
    }
}

#[test]
fn an_error_past_the_last_line_is_the_lab_s_exception() {
    course("viper", "def main(): int {\n").code(255).stderr_eq(lines(&[
        "2:1: parse error at or near: eof",
        "Compilation halted due to unexpected exception",
    ]));
}

#[test]
fn cycles_reach_up_to_every_ancestor_and_down_to_children() {
    let graph = "Top -> A\r\nA -> Gone\n\nA -> B, C\n B->A\nC -> Leaf\nP -> Q, R\nQ -> S\nR -> S\n";
    let report = ["Top", "A", "B", "C"].map(|name| {
        format!("class {name}, or an ancestor of {name}, is involved in an inheritance cycle\n")
    });
    course("cycles", graph).success().stdout_eq(report.concat());
}

#[test]
fn a_malformed_graph_names_its_line() {
    for line in ["A", "A ->", "-> B", "A -> B -> C"] {
        let refused = course("cycles", &format!("X -> Y\n\n{line}\n")).code(1);
        refused.stdout_eq("").stderr_eq("error: <stdin>:3: expected [..]\n");
    }
}
