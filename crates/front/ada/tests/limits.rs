//! Programs that are very long, very deep or broken off anywhere.

use lectern_ada::Dialect;
use lectern_source::{Diagnostics, Extent, MessageFormat, Sources};

/// The messages for a program; what is accepted must verify.
fn compile(text: &str, dialect: Dialect) -> String {
    let sources = Sources::single("t", text);
    let (mut module, mut found) = (lectern_library::declarations(), Diagnostics::default());
    lectern_ada::compile(&sources, dialect, Extent::Program, &mut module, &mut found);
    assert!(lectern_ir::verify(&module).is_empty(), "{text}");
    found.render(&sources, MessageFormat::Short)
}

fn messages(statements: &str) -> String {
    let declarations =
        "X : Integer; B : Boolean; S : String (1 .. 3); A : array (1 .. 3) of Integer;
        function F (N : Integer) return Integer is begin return N; end;
        function F (N : Integer) return Float is begin return 0.0; end;
        function F (N : Float) return Boolean is begin return True; end;";
    compile(&format!("procedure P is {declarations} begin {statements} end;"), Dialect::Core)
}

const NESTINGS: &[[&str; 5]] = &[
    ["X := ", "(", "X", ")", ";"],
    ["X := ", "F (", "X", ")", ";"],
    ["X := ", "A (", "1", ")", ";"],
    ["X := ", "Integer'(X + ", "1", ")", ";"],
    ["", "begin ", "null;", " exception when others => raise; end;", ""],
    ["", "if B then ", "null;", " end if;", ""],
    ["", "for I in 1 .. X loop ", "X := I;", " end loop;", ""],
    ["declare ", "procedure Q is ", "", " begin X := 1; end;", " begin Q; end;"],
    ["declare ", "package Q is ", "", " end;", " begin null; end;"],
];

fn nested([before, open, core, close, after]: [&str; 5], depth: usize) -> String {
    messages(&[before, &open.repeat(depth), core, &close.repeat(depth), after].concat())
}

#[test]
fn nesting_works_up_to_the_limit() {
    for &nesting in NESTINGS {
        assert_eq!(nested(nesting, 9_999), "", "{nesting:?}");
    }
}

#[test]
fn deeper_nesting_is_one_error() {
    for &nesting in NESTINGS {
        let found = nested(nesting, 10_001);
        assert!(
            found.ends_with("limit of 10000 levels\n") && found.lines().count() == 1,
            "{found}"
        );
    }
}

#[test]
fn long_lists_are_not_nesting() {
    let lists = [
        ["", "X := X + 1;", ""],
        ["X := X", " + X", ";"],
        ["X := 0", " + 1", ";"],
        ["S := S", " & 'c'", ";"],
        ["if B", " and then B", " then null; end if;"],
        ["if B then null;", " elsif B then null;", " end if;"],
        ["declare V : array (0 .. 100_000) of Integer := (0", ", 1", "); begin null; end;"],
    ];
    for [start, item, end] in lists {
        assert_eq!(messages(&[start, &item.repeat(100_000), end].concat()), "", "{item}");
    }
}

#[test]
fn a_program_with_any_word_lost_is_refused_or_compiled() {
    let programs = [
        (include_str!("../../../../tests/programs/ada/textbook/bounded_queue.adb"), Dialect::Core),
        (include_str!("../../../../tests/programs/ada/textbook/rationals.adb"), Dialect::Core),
        (include_str!("../../../../tests/programs/adacs/ext_records.adacs"), Dialect::AdaCs),
    ];
    for (text, dialect) in programs {
        let words: Vec<&str> =
            text.split_inclusive([' ', '\n']).filter(|word| *word != " ").collect();
        let without = |at: usize| [&words[..at], &words[at + 1..]].concat().concat();
        let refused = (0..words.len()).filter(|&at| !compile(&without(at), dialect).is_empty());
        assert!(refused.count() > words.len() / 2);
    }
}

#[test]
fn a_carriage_return_ends_a_comment() {
    assert_eq!(messages("-- nothing\rnull;"), "");
}
