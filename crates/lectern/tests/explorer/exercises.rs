//! The classic exercises come out right.

use crate::{assert_in_order, evened, explain, lectern};

#[test]
fn optimism_colours_a_square_with_two_registers() {
    let steps = explain("color exercises/square.graph -k 2", "");
    let result = "`R1` holds `b` and `d`; `R2` holds `a` and `c`. Nothing is spilled.";
    assert_in_order(
        &steps,
        &["2. Push a optimistically", "Select a: R2", "Optimism has paid off", result],
    );
}

#[test]
fn george_merges_what_briggs_refuses() {
    let steps = explain("color exercises/george.graph -k 2", "");
    let briggs =
        "Briggs's test fails: the merged node would have 2 significant neighbours (`b` and `d`)";
    let george =
        "George's test passes: each significant neighbour of `e` (`b`) already interferes with `a`";
    assert_in_order(&steps, &["2. Coalesce a, e", briggs, george, "Nothing is spilled"]);
}

#[test]
fn each_coalescing_test_is_named() {
    assert_in_order(
        &explain("color - -k 3", "a - x\nb - y\na = b"),
        &["Their combined degree is 0, below k = 3"],
    );
    let steps = explain("color - -k 2", "a - x\nb - y\na = b\nx = p\ny = q");
    assert_in_order(
        &steps,
        &["Their combined degree is 2, not below k = 2. But Briggs's test passes"],
    );
    let steps = explain("color - -k 2", "a - b - c - d\na = d");
    assert_in_order(
        &steps,
        &[
            "Cannot merge",
            "Briggs's test fails",
            "George's test fails both ways: `b` is a significant neighbour of `a`, and not of `d`; `c`",
            "Freeze",
            "Nothing is spilled",
        ],
    );
    assert_in_order(&explain("color -", "a - b\na = b"), &["Constrained"]);
}

#[test]
fn a_bare_graph_restarts_without_its_spilled_node() {
    let steps = explain("color - -k 2", "a - b - c - a\ncost a 5\ncost c 5");
    assert_in_order(
        &steps,
        &[
            "Push b optimistically",
            "Spill b",
            "is deleted: `b`",
            "2 nodes, 1 edge",
            "Spilled: `b`.",
        ],
    );
}

#[test]
fn code_is_rewritten_for_a_spill_and_coloured_again() {
    let steps = explain("color exercises/spill.tac", "");
    let phrases = [
        "at once is 4",
        "Spill base",
        "Restart",
        "slot(base) = eax",
        "base.1 = slot(base)",
        "Spilled: `base`.",
    ];
    assert_in_order(&steps, &phrases);
}

#[test]
fn the_examiners_choices_are_followed() {
    let steps = explain("color exercises/square.graph -k 2 --spill c --color d=R2,b=R2,c=R2", "");
    assert_in_order(
        &steps,
        &["Push c optimistically", "was asked for", "`R2`, which was asked for, is not free"],
    );
    assert_in_order(&steps, &["`R1` holds `a` and `c`; `R2` holds `b` and `d`"]);
    assert_in_order(
        &explain("color exercises/spill.tac --spill i", ""),
        &["Spill i", "Restart", "slot(i)"],
    );
}

#[test]
fn precoloured_nodes_keep_their_registers() {
    let steps = explain("color - -k 2", "a : R2\na - b - c\nc = R2\nd - R1");
    assert_in_order(&steps, &["`R1` holds `b`; `R2` holds `a`, `c` and `d`"]);
    assert!(!steps.contains("Simplify a") && !steps.contains("Simplify R"));
}

#[test]
fn with_two_addresses_a_range_that_ends_collides_with_one_that_starts() {
    assert_in_order(
        &explain("color exercises/two-address.tac -k 2", ""),
        &["2 edges", "Nothing is spilled"],
    );
    let steps = explain("color exercises/two-address.tac -k 3 --two-address", "");
    assert_in_order(&steps, &["Two addresses", "the copy would destroy `v2`", "v2 - v3"]);
    assert_in_order(
        &explain("color - --two-address", "a = b - a\nreturn a"),
        &["a' = b - a", "a = a'"],
    );
}

#[test]
fn a_copy_does_not_interfere_with_its_source() {
    assert_in_order(
        &explain("color - -k 1", "b = a\nc = a + b\nreturn c"),
        &["Coalesce", "Nothing is spilled"],
    );
}

#[test]
fn too_few_registers_are_reported() {
    let outcome = lectern("explain color - -k 1", "c = a + b\nreturn c");
    assert_eq!(outcome.status, 1);
    assert_in_order(&evened(&outcome.out), &["Stuck", "needs more than 1 register."]);
    assert_in_order(&evened(&outcome.out), &["Restart", "carries a spilled value, as do all"]);
}

#[test]
fn the_large_rule_wins() {
    let steps = explain("select (a+b)*(c+d) --rules exercises/dsp.rules", "");
    let won = "At `*`, `muladd` matches and covers 2 operations. It wins over `mul` (which covers 1 operation).";
    let code = [
        "t1 = load a",
        "t2 = load b",
        "t3 = add t1, t2",
        "t4 = load c",
        "t5 = load d",
        "t6 = muladd t3, t4, t5",
    ];
    assert_in_order(&steps, &[&[won][..], &code, &["none that costs less than 8"]].concat());
    assert_eq!(steps, explain("select *(+(a,b),+(c,d)) --rules exercises/dsp.rules", ""));
}

#[test]
fn a_rule_wins_by_size_then_cost_then_place() {
    let rules = "R -> +(R, R) ; add\nR -> +(var, R) ; dear ; 2\nR -> +(R, const) ; add\nR -> +(R, 1) ; inc\nR -> var";
    let won = "`R -> +(R, const)` matches and covers 1 operation and 1 leaf. It wins over `inc` (which \
        comes later), `dear` (which costs 2, against 1) and `R -> +(R, R)` (which covers 1 operation).";
    let costs =
        ["the cost is 2", "(no instruction) tile 2, cost 1", "t1 = add a, 1 tile 1, cost 1"];
    assert_in_order(&explain("select a+1 --rules -", rules), &[&[won][..], &costs].concat());
}

#[test]
fn the_cheapest_tiling_may_be_another() {
    let rules = "R -> *(R, +(R, R)) ; big ; 9\nR -> *(R, R) ; mul $0, $1, $2\nR -> +(R, R) ; add $1, $2\nR -> var";
    let steps = explain("select a*(b+c) --rules -", rules);
    assert_in_order(
        &steps,
        &["t1 = big a, b, c", "costs 5, against 12", "add b, c", "mul t1, a, b"],
    );
}

#[test]
fn rules_match_as_written_unless_they_may_commute() {
    assert!(
        explain("select (a+b)*c --rules exercises/dsp.rules", "")
            .contains("Tried first, with no match: `muladd`")
    );
    let steps = explain("select (a+b)*c --commute --rules exercises/dsp.rules", "");
    assert!(steps.contains("`muladd` matches with its operands swapped"));
}

#[test]
fn rules_may_have_several_nonterminals() {
    let rules = "S -> MOVE(MEM(A), R) ; st\nA -> +(R, const) ; $1+$2 ; 0\nA -> R ; ; 0\nR -> A ; lea\nR -> MEM(A) ; ld\nR -> TEMP ; ; 0";
    assert_in_order(&explain("select mem(p)=mem(q) --rules -", rules), &["t1 = ld q", "st p, t1"]);
}

#[test]
fn an_uncovered_leaf_is_reported() {
    let outcome = lectern("explain select a+1 --rules -", "R -> +(R, R)\nR -> var");
    assert_eq!(outcome.status, 1);
    assert_in_order(
        &evened(&outcome.out),
        &["No rule for `R` covers the leaf `1`", "`R -> const ; instruction ; 1`"],
    );
}

#[test]
fn a_misspelt_leaf_is_named_where_the_munch_is_stuck() {
    let steps =
        lectern("explain select a+1 --rules -", "R -> +(R, R) ; add\nR -> var\nR -> cosnt").out;
    assert_in_order(&evened(&steps), &["Stuck", "the expression does not have `cosnt`"]);
    assert!(!steps.contains("= add"), "{steps}");
}

#[test]
fn the_x86_rules_are_the_compilers() {
    assert_in_order(
        &explain("select a+b*4+12", ""),
        &["`lea_scaled_displaced` matches and covers 3", "leaq 12(%rdi,%rsi,4), %rax"],
    );
    assert_in_order(
        &explain("select a[i]=x+a[j]", ""),
        &["`write` matches", "`add_load` matches", "(%rdi,%rsi,8)"],
    );
}

#[test]
fn slow_instructions_start_first() {
    let steps = explain(
        "schedule - --latency mul=3",
        "a = add x, y\nb = add a, 1\nc = mul p, q\nd = add b, c",
    );
    assert_in_order(
        &steps,
        &[
            "critical path is (3) → (4)",
            "The order is 3, 1, 2, 4",
            "after 4 cycles",
            "it would take 6 cycles",
        ],
    );
}

#[test]
fn an_execution_time_keeps_the_unit_busy() {
    let code = "a = x * y\nb = p + q";
    assert_in_order(
        &explain("schedule - --time mul=3", code),
        &["Cycle 0: (1)", "Cycle 3: (2)", "busy until cycle 3"],
    );
    assert_in_order(
        &explain("schedule - --time mul=3 --units 2", code),
        &["Cycle 0: (1)", "Cycle 0: (2)"],
    );
}

#[test]
fn a_variable_that_is_written_again_keeps_its_order() {
    let steps = explain("schedule -", "t = a + b\nu = t + 1\nt = c * d\nmem[p] = t\nv = mem[q]");
    assert_in_order(&steps, &["(2) anti", "mem[q] 2 1 2 (4) 4.", "The order is 1, 2, 3, 4, 5"]);
}

#[test]
fn a_load_waits_out_the_latency_of_a_store() {
    let steps = explain("schedule - --latency store=3", "mem[p] = x\ny = mem[q]\nmem[r] = z");
    assert_in_order(
        &steps,
        &["(2) anti", "Cycle 0: (1)", "`mem[p] = x`", "Cycle 3: (2)", "`y = mem[q]`"],
    );
}

#[test]
fn a_loop_is_one_pass_with_its_counter_in_a_stall() {
    let steps = explain("schedule exercises/dot.tac --latency load=3,mul=4", "");
    let counter =
        ["(5) steps the counter `i`", "It must follow (1) and (2)", "It must come before (6)"];
    assert_in_order(
        &steps,
        &[
            &["covers one pass through the loop's body"][..],
            &counter,
            &["The order is 1, 2, 5, 3, 4, 6"],
        ]
        .concat(),
    );
}

#[test]
fn the_outer_call_passes_its_frame_and_the_recursive_one_its_link() {
    let whole = std::fs::read_to_string(crate::examples().join("exercises/outersum.cmm")).unwrap();
    let fragment = whole.split("int main").next().unwrap();
    let phrases = [
        "`sum` moves to the top level as `@sum`, and takes a new first parameter",
        "Line 4: sum reads arr `sum` reads `arr` as `link->arr`",
        "Line 5: sum reads arr",
        "`sum` calls `sum` and passes on its own link",
        "`outersum` calls `sum` and passes its own frame",
        "call @sum($temp, 3)",
    ];
    assert_in_order(&explain("links --lang cmm -", fragment), &phrases);
    assert_in_order(&explain("links exercises/outersum.cmm", ""), &phrases);
    assert!(lectern("explain links hello.cmm", "").errors.contains("no function here is nested"));
}

#[test]
fn adas_main_procedure_has_a_frame_too() {
    let phrases = [
        "`Hanoi` gets a frame",
        "`Move` writes `Moves` as `link->Moves`",
        "`Hanoi` calls `Move` and passes its own frame",
    ];
    assert_in_order(&explain("links hanoi.adb", ""), &phrases);
}
