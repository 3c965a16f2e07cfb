//! Programs that are very long, very deep or damaged.

use lectern_source::{Diagnostics, Extent, MessageFormat, Sources, Stage};

/// The messages for a source; what is accepted must verify.
fn compile(text: &str, extent: Extent) -> String {
    let sources = Sources::single("t.vp", text);
    let (mut module, mut found) = (lectern_library::declarations(), Diagnostics::default());
    lectern_viper::compile(&sources, &mut module, extent, &mut found);
    assert!(lectern_ir::verify(&module).is_empty(), "{text}");
    found.render(&sources, MessageFormat::Short)
}

/// The messages for a `main` with this body.
fn messages(body: &str) -> String {
    let start = "def f(x: int): int { return x; } def main(): int { int x = 1; bool b = true;";
    compile(&format!("{start} {body} return 0; }}"), Extent::Program)
}

fn nestings(depth: usize) -> [String; 6] {
    [
        ["(", "x", ")", ";"],
        ["!", "b", "", ";"],
        ["f(", "x", ")", ";"],
        ["x = ", "1", "", ";"],
        ["while (b) {", "x;", "}", ""],
        ["if (b) { } else {", "x;", "}", ""],
    ]
    .map(|[open, core, close, end]| [&open.repeat(depth), core, &close.repeat(depth), end].concat())
}

#[test]
fn nesting_works_up_to_the_limit() {
    for body in nestings(10_000) {
        assert_eq!(messages(&body), "", "{}", &body[..20]);
    }
}

#[test]
fn deeper_nesting_is_one_error() {
    for found in nestings(10_001).map(|body| messages(&body)) {
        assert!(found.ends_with("limit of 10000 levels\n"), "{found}");
        assert_eq!(found.lines().count(), 1, "{found}");
    }
}

#[test]
fn long_lists_are_not_nesting() {
    let lists = [["", "x = x / x;", ""], ["x", " + x", ";"], ["", "if (b) { } else { }", ""]];
    for [start, item, end] in lists {
        assert_eq!(messages(&[start, &item.repeat(100_000), end].concat()), "", "{item}");
    }
}

#[test]
fn a_string_holds_1024_characters() {
    assert_eq!(messages(&format!("'{}';", "é\\n".repeat(512))), "");
    assert!(messages(&format!("'{}';", "a".repeat(1025))).contains("longer than 1024"));
}

#[test]
fn a_source_with_any_token_missing_is_refused_or_verifies() {
    let words: Vec<&str> = "def g ( a : int , s : str ) : void { return print ( s ) ; } \
        def main ( ) : int { int x = input ( ) ; while ( ! ( x < 1 ) ) { x = x % 2 ; } \
        if ( true ) { g ( x , charAt ( 'a' , 0 ) ) ; } else { } return x ; }"
        .split_whitespace()
        .collect();
    assert_eq!(compile(&words.join(" "), Extent::Program), "");
    let mut refused = 0;
    for lost in 0..words.len() {
        let text = [&words[..lost], &words[lost + 1..]].concat().join(" ");
        refused += usize::from(!compile(&text, Extent::Program).is_empty());
        compile(&text, Extent::Fragment);
        for &stage in Stage::ALL {
            lectern_viper::show(&Sources::single("t.vp", &*text), stage, &mut Default::default());
        }
    }
    assert!(refused > words.len() * 9 / 10);
}
