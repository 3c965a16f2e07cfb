//! COOL beyond single programs: the course's phases, typed trees and several files.

use std::fs;
use std::process::Output;

use snapbox::cmd::Command;

const HELLO: &str = "class Main inherits IO {\n  main() : Object { out_string(\"a\\tb\") };\n};\n";

/// Runs commands as a pipeline, in a folder with these files, until one fails.
fn pipe(files: &[(&str, &str)], input: &str, lines: &[&str]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let mut last = (0, input.to_owned(), String::new());
    for line in lines {
        let command = Command::new(env!("CARGO_BIN_EXE_lectern")).current_dir(folder.path());
        let command = command.env("NO_COLOR", "1").args(line.split(' ')).stdin(last.1);
        let Output { status, stdout, stderr } = command.output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        last = (status.code().unwrap(), stdout, stderr);
        if !status.success() {
            break;
        }
    }
    last
}

const PHASES: [&str; 3] = [
    "course cool-lexer -g -o a.s t.cl",
    "course cool-parser -gO t.cl",
    "course cool-semant -o a.s",
];
const RUN_TREE: &str = "run -t interp --message-format short --lang cool-typed -";

fn phases(source: &str, count: usize) -> (i32, String, String) {
    pipe(&[("t.cl", source)], "", &PHASES[..count])
}

#[test]
fn the_lexer_prints_errors_as_tokens_and_goes_on() {
    let (status, tokens, _) =
        phases("ClAsS tRUE True 007 <- \"a\\\n\x1b\" \\ *)\n\"open\n\"a\0b\" (*", 1);
    let expected = "#name \"t.cl\"\n#1 CLASS\n#1 BOOL_CONST true\n#1 TYPEID True\n#1 INT_CONST 007\n\
        #1 ASSIGN\n#2 STR_CONST \"a\\n\\033\"\n#2 ERROR \"\\\\\"\n#2 ERROR \"Unmatched *)\"\n\
        #4 ERROR \"Unterminated string constant\"\n#4 ERROR \"String contains null character.\"\n\
        #4 ERROR \"EOF in comment\"\n";
    assert_eq!((status, tokens.as_str()), (0, expected));
}

#[test]
fn the_semantic_phase_fills_in_the_types() {
    let source = "class Main { main() : Int { 0 }; };";
    let typed = "#1\n_program\n  #1\n  _class\n    Main\n    Object\n    \"t.cl\"\n    (\n    #1\n    \
        _method\n      main\n      Int\n      #1\n      _int\n        0\n      : Int\n    )\n";
    assert_eq!(phases(source, 2).1, typed.replace(": Int", ": _no_type"));
    assert_eq!(phases(source, 3).1, typed);
}

#[test]
fn the_phases_keep_the_references_messages_and_cascades() {
    let syntax = "\"t.cl\", line 2: syntax error at or near OBJECTID = int\n\
        \"t.cl\", line 3: syntax error at or near STR_CONST =  \"s\"\n\
        Compilation halted due to lex and parse errors\n";
    assert_eq!(
        phases("class A {\n a : int;\n b : Int \"s\";\n};", 2),
        (1, String::new(), syntax.into())
    );
    let semantic = "Class Main is not defined.\nt.cl:2: Undeclared identifier x.\n\
        t.cl:2: non-Int arguments: Object + Int\nCompilation halted due to static semantic errors.\n";
    assert_eq!(phases("class A {\n a : Int <- x + 1;\n};", 3), (1, String::new(), semantic.into()));
}

#[test]
fn a_typed_tree_runs_and_its_wrong_types_are_named() {
    let tree = phases(HELLO, 3).1;
    assert_eq!(pipe(&[], &tree, &[RUN_TREE]), (0, "a\tb".into(), String::new()));
    let (status, output, warning) = pipe(&[], &tree.replace(": String", ": Int"), &[RUN_TREE]);
    assert_eq!((status, output.as_str()), (0, "a\tb"));
    assert!(
        warning.ends_with(":24:9: warning: the tree says `Int`, but the type is `String`\n"),
        "{warning}"
    );
}

#[test]
fn a_dump_with_any_line_missing_is_refused_with_a_line() {
    let tree = phases(HELLO, 2).1;
    for lost in 0..tree.lines().count() {
        let kept = tree.split_inclusive('\n').enumerate().filter(|&(index, _)| index != lost);
        let (status, _, error) =
            pipe(&[], &kept.map(|(_, line)| line).collect::<String>(), &PHASES[2..]);
        assert!(status == 1 && error.starts_with("error: line "), "{lost}: {error}");
    }
    let error = pipe(&[], "#name \"t.cl\"\n#1 KLASS\n", &PHASES[1..2]).2;
    assert_eq!(error, "error: line 2 of standard input: expected the kind of a token\n");
}

#[test]
fn a_run_time_error_names_its_own_file() {
    let files = [
        ("a.cl", "class Main { main() : Int { (new Half).by(0) }; };"),
        ("b.cl", "\nclass Half { by(n : Int) : Int { 2 / n }; };"),
    ];
    let message = "b.cl:2: run-time error: division by zero\n";
    let through_dumps = ["course cool-lexer a.cl b.cl", PHASES[1], PHASES[2], RUN_TREE];
    assert_eq!(pipe(&files, "", &through_dumps), (1, String::new(), message.to_owned()));
    let is_native = cfg!(all(target_os = "linux", target_arch = "x86_64"));
    let calls = if is_native { "    at Half.by (b.cl:2)\n    at Main.main (a.cl:1)\n" } else { "" };
    assert_eq!(
        pipe(&files, "", &["run a.cl b.cl"]),
        (1, String::new(), message.to_owned() + calls)
    );
}
