//! The text form and the verifier, through the parser.

use lectern_ir::Module;
use lectern_ir::text::{Annotations, parse, print};
use lectern_source::{Diagnostics, MessageFormat, Sources};

fn reprint(text: &str) -> Result<String, String> {
    let sources = Sources::single("t.lir", text);
    let (mut module, mut diagnostics) = (Module::default(), Diagnostics::default());
    parse(&sources.files()[0], &mut module, &mut diagnostics);
    if diagnostics.has_errors() {
        return Err(diagnostics.render(&sources, MessageFormat::Short));
    }
    Ok(print(&module, Annotations::default()))
}

const SAMPLE: &str = r#"interface Sized {}
record Node implements Sized {
    next: ref Node
    'odd name': [3 x i8]
    Sized::size = @size
}
record Leaf extends Node {}
method Sized::size: fn(ref Sized) -> i32
global @head: ref Node
entry @main

fn @size(%0: ref Node) -> i32 never_inline cold {
    %1: place ref Node = field Node::next %0
    %2: ref Node = load %1
    %3: bool = cmp ne %2, null(ref Node)
    check %3, @fail("no \"next\"\n", 1e100, -0.5f, bits(f64, 0x7ff8000000000000L))
    %4: fn(ref Sized) -> i32 = method Sized::size %2
    tail_call %4(%2)
}

fn @fail(%0: ref [i8], %1: f64, %2: f32, %3: f64) {
    %4: any = box -1L
    raise %4
}

fn @main() -> i32 {
    local $count: i32
    store $count, 0
    try b1, b4(7)
b1:
    call @bump()
    jump b2
b2:
    %0: i32 = load $count
    switch %0, 1: b3, 2: b4(%0), b4(0)
b3:
    return 0
b4(%1: i32):
    return %1
}

fn @bump() in @main {
    store @main::$count, 1
    return
}

fn @raw(%0: any) -> i32 lowered {
    %1: addr = offset %0, 4L
    %2: i32 = read u16 %1
    return %2
}
"#;

#[test]
fn printed_text_parses_back_unchanged() {
    assert_eq!(reprint(SAMPLE).unwrap(), SAMPLE);
}

#[test]
fn no_truncation_or_lost_line_panics() {
    let refused = (0..SAMPLE.len()).filter(|&end| reprint(&SAMPLE[..end]).is_err()).count();
    assert!(refused > SAMPLE.len() / 2);
    let refused = SAMPLE.lines().filter(|line| reprint(&SAMPLE.replacen(line, "", 1)).is_err());
    assert!(refused.count() > 30);
}

#[test]
fn faults_are_reported_at_their_line() {
    let cases = [
        (
            "load %1",
            "load %3",
            "14:5: error: `load` in @size: an operand is not defined on every path",
        ),
        (
            "store $count, 0",
            "store $count, 0L",
            "28:5: error: `store` in @main: it cannot take (place i32, i64)",
        ),
        ("b4(7)", "b4", "29:5: error: `try` in @main: it passes () for (i32)"),
        (
            "call @bump()",
            "store $count, 2",
            "29:5: error: `try` in @main: a protected block has no `store`",
        ),
        ("read u16", "reed u16", "49:15: error: there is no instruction called `reed`"),
        ("%4(%2)", "%4(%0)", "18:5: error: `tail_call` in @size: a method's receiver must be"),
        ("2: b4(%0)", "1: b4(%0)", "35:5: error: `switch` in @main: it cannot take"),
    ];
    for (good, bad, expected) in cases {
        let error = reprint(&SAMPLE.replacen(good, bad, 1)).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
