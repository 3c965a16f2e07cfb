//! Exercises are read as handouts write them, and mistakes in them are explained.

use crate::{assert_in_order, explain, lectern};

#[test]
fn handouts_spellings_are_read() {
    let code = "\u{feff}(1) t1 := 4 * i\r\n(2) t2 ← a[t1] # load\r\n(3) x = t2 − 1\r\n(4) if x > 0 goto 1\r\n(5) return x";
    assert_in_order(&explain("color - -k 4", code), &["Nothing is spilled"]);
    assert_in_order(&explain("color - -k 2", "1 – 2, 3\n2 -- 4"), &["4 nodes, 3 edges"]);
}

#[test]
fn a_semicolon_separates_lines() {
    assert_in_order(&explain("color -", "a - b; b - c; c - a;"), &["3 nodes, 3 edges"]);
    assert_in_order(&explain("color -", "x = a + b; y = x * a; return y"), &["4 nodes, 2 edges"]);
}

#[test]
fn signs_are_read_by_their_neighbours() {
    let code = "#1 the block\nx = a%2\n(2) %1 = add %b, #4 # twice\ny = x mod %1";
    assert_in_order(
        &explain("schedule -", code),
        &["x = a%2 6", "%1 = add %b, #4 1", "%1 6 1 6 (1), (2)"],
    );
    let rules =
        "R -> %(R, const) ; rem $0, $1, #$2 ; 5\nR -> -(R, const) ; sub $$2, $1\nR -> var ; ; 0";
    let code = ["rem t1, a, #2 tile 2, cost 5", "sub $-1, t1"];
    assert_in_order(&explain("select a%2--1 --rules -", rules), &code);
}

#[test]
fn liveness_may_be_declared_at_both_ends() {
    let code = "live-in: p q\nlive-out: r, q\nt := mem[p]\nr := t";
    let chart = ["r := t ┴", "live-out: r, q", "4 nodes, 3 edges and 1 move"];
    assert_in_order(&explain("color -", code).replace("│ ", ""), &chart);
    assert_in_order(&explain("schedule -", code), &["The order is 1, 2."]);
}

#[test]
fn a_branch_may_have_two_labels() {
    let code = "read x\ny = 1\nif x > 0 then goto A else goto B\nA: write y\nB: write x";
    let steps = explain("color -", code);
    assert_in_order(&steps, &["goto B", "2 nodes, 1 edge"]);
    assert!(!steps.contains("on entry"));
}

#[test]
fn a_name_that_only_looks_like_a_register_is_pointed_out() {
    assert_in_order(&explain("color -", "r1 - a"), &["Not precoloured", "`r1`"]);
    assert!(!explain("color -", "registers r1 r2\nr1 - a").contains("Not precoloured"));
}

#[test]
fn trees_may_be_written_as_appel_does() {
    let rules = "R -> MEM(BINOP(PLUS, R, CONST c)) ; ld $0, $2($1)\nR -> TEMP t ; ; 0";
    let steps = explain("select MEM(BINOP(PLUS,TEMP(fp),CONST(-8))) --rules -", rules);
    assert_in_order(&steps, &["ld t1, -8(fp)"]);
}

#[test]
fn a_mistake_names_its_line_and_the_expected_form() {
    let cases = [
        (
            "color -",
            "a - b\na + c",
            ":2:3",
            "expected `-` or `=`, found `+`",
            "`a - b` (they interfere)",
        ),
        ("color -", "a - b\nb -", ":2:3", "a node must follow `-`", "`a = b` (a move)"),
        ("color -", "a - a", ":1:5", "joined to itself", "a line is"),
        ("color -", "a : R9\na", ":1:5", "no register `R9`", "`R1`, `R2` and `R3`"),
        ("color -", "a : R1\nR1 - a", ":2:1", "precoloured alike", "another register"),
        ("color -", "a - b\ncost A 3", ":2:6", "no node `A`", "`a` and `b`"),
        ("color - -k 2", "a - R3", ":1:5", "no register `R3`", "`registers eax ebx ecx`"),
        ("color -", "x = a + b\ny - x + a\nreturn y", ":2:1", "not one operation", "`x = a + b`"),
        ("color -", "x = 1\ny = x z", ":2:5", "`x` is a variable", "`x = a + b`"),
        ("color -", "live-in: a\nx = a + b", ":2:9", "`b` may be read before", "`live-in`"),
        ("color -", "return a\nlive-out: b", ":1:1", "leaves before", "`live-out`"),
        ("color -", &"a = a + b\n".repeat(257), ":257:1", "256 instructions", "explore"),
        ("color -", &"a - b\n".repeat(200_000), ":1:1", "at most 1 MiB", "right file"),
        ("select a --rules -", "R -> var | const", ":1:10", "no alternatives", "`|(R, R)`"),
        ("select a --rules -", "R -> var ; ld $0, $2", ":1:19", "no `$2`", "`$1` the first"),
        ("select a+b;c", "", ":1:4", "found `;`", "an expression is"),
        ("color -", "# nothing", ":1:1", "nothing to work on", "a line is"),
        ("color -", "x = a + b\ny = a + b * c", ":2:1", "not one operation", "`x = add a, b`"),
        ("schedule -", "x = 1\ngoto lop\nloop: x = 2", ":2:6", "no label `lop`", "`loop:`"),
        (
            "schedule -",
            "if a goto e\nx = 1\ne: y = 2",
            ":2:1",
            "a second block",
            "straight-line code",
        ),
        (
            "select a --rules -",
            "R -> var\nR +(R, R)",
            ":2:1",
            "starts with a nonterminal",
            "`R -> *(R, +(R, R)) ;",
        ),
        ("select a --rules -", "R -> +(R, R ; add", ":1:12", "expected `)`", "a rule is"),
        ("select (a+", "", ":1:4", "expected a name", "`(a + b) * c`"),
        ("select f(a)", "", ":1:1", "`f` needs a rule", "`--rules`"),
    ];
    for (line, input, place, cause, form) in cases {
        let outcome = lectern(&format!("explain {line}"), input);
        assert_eq!((outcome.status, outcome.out.as_str()), (1, ""), "{input}");
        assert_in_order(&outcome.errors, &[cause, place, form]);
    }
    let outcome = lectern("explain color - --spill z", "a - b");
    assert_eq!(
        (outcome.status, outcome.errors.as_str()),
        (2, "error: there is no node `z`; there are `a` and `b`\n")
    );
}
