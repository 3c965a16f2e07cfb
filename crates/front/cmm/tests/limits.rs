//! Programs that are very long or very deep.

use lectern_cmm::Mode;
use lectern_source::{Diagnostics, MessageFormat, Sources, Stage};

/// The messages for a `main` with this body; what is accepted must verify.
fn messages(body: &str) -> String {
    let text =
        format!("int f(int x) {{ return x; }} int main() {{ int x, a[1]; string s; {body} }}");
    let sources = Sources::single("t.cmm", text);
    let (mut module, mut found) = (lectern_library::declarations(), Diagnostics::default());
    lectern_cmm::compile(&sources, &mut module, Mode::Program, &mut found);
    assert!(lectern_ir::verify(&module).is_empty());
    found.render(&sources, MessageFormat::Short)
}

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    format!("{}{core}{};", open.repeat(depth), close.repeat(depth))
}

const NESTINGS: &[[&str; 3]] = &[
    ["(", "x", ")"],
    ["!", "x", ""],
    ["f(", "x", ")"],
    ["a[", "0", "]"],
    ["x = ", "1", ""],
    ["x ? 1 : ", "2", ""],
    ["{", "", "}"],
    ["if (x) ", "x++", ""],
    ["while (x) {", "x++;", "}"],
    ["void g() {", "x++;", "}"],
];

#[test]
fn nesting_works_up_to_the_limit() {
    for [open, core, close] in NESTINGS {
        assert_eq!(messages(&nested(open, core, close, 10_000)), "", "{open}");
    }
}

#[test]
fn deeper_nesting_is_one_error() {
    for [open, core, close] in NESTINGS {
        let found = messages(&nested(open, core, close, 10_001));
        assert!(
            found.ends_with("limit of 10000 levels\n") && found.lines().count() == 1,
            "{found}"
        );
    }
}

#[test]
fn long_lists_are_not_nesting() {
    let lists = [
        ["", "x++;", ""],
        ["x = x", " + x", ";"],
        ["s = s", " + 'c'", ";"],
        ["if (x", " && x", ") x++;"],
        ["x++", ", x++", ";"],
        ["if (x) x++;", " else if (x) x++;", ""],
        ["cout", " << x", ";"],
        ["int b[] = {", "1,", "};"],
        ["const int c = 1", " + 1", ";"],
    ];
    for [start, item, end] in lists {
        assert_eq!(messages(&[start, &item.repeat(100_000), end].concat()), "", "{item}");
    }
}

#[test]
fn a_long_chain_shows_in_linear_room() {
    let sources = Sources::single("t.cmm", format!("1{};", " + 1".repeat(20_000)));
    let tree = lectern_cmm::show(&sources, Stage::Typed, &mut Diagnostics::default()).unwrap();
    assert!(tree.to_string().len() < 200 * 40_000);
}

#[test]
fn a_program_with_any_token_missing_is_refused_or_verifies() {
    let words: Vec<&str> = "struct P { int x ; string n [ 2 ] ; } p = { 1 , \"a\" } ; \
        auto g ( const P & q , int b [ ] ) { return q . x ; } int v [ x ] [ x ] ; \
        for ( auto & r : v ) switch ( g ( p , r ) ) { case 1 : cin >> s [ 0 ] ; default : break ; } \
        do cout << ( x ? s : p . n [ 1 ] ) + 'c' << s . size ( ) ; while ( ( bool ) - 1.5 ) ;"
        .split_whitespace()
        .collect();
    assert_eq!(messages(&words.join(" ")), "");
    let without = |lost: usize| [&words[..lost], &words[lost + 1..]].concat().join(" ");
    let refused = (0..words.len()).filter(|&lost| !messages(&without(lost)).is_empty()).count();
    assert!(refused > words.len() * 3 / 4);
}
