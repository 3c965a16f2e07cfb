//! Programs that are very long or very deep.

use lectern_driver::Target;

use crate::languages::{ADA, ALL, Syntax, VIPER, fill};
use crate::{Outcome, compilation, lectern, messages};

const LONG: usize = 100_000;
const ARMS: usize = 10_000;
const TOO_DEEP: &str = "nesting is deeper than the limit of 10000 levels\n";

const NAMES: [&str; 3] = ["a", "b", "c"];
const INPUT: [usize; 3] = [7, 500, 31];

/// Two variables and a small number for each step, in no pattern that a pass could shorten.
fn steps(count: usize) -> impl Iterator<Item = [usize; 3]> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(move |_| [random.usize(..3), random.usize(..3), random.usize(1..100)])
}

/// Runs the statements at `-O2` on the default target and in the interpreter.
fn assert_leaves(syntax: &Syntax, statements: &str, a: usize) {
    let input = INPUT.map(|value| format!("{value}\n")).concat();
    for target in Target::runnable().filter(|target| target.is_native || target.name == "interp") {
        let words = format!("run -O2 -t {}", target.name);
        let mut outcome = lectern(&words, syntax.file, syntax.around(statements), input.as_ref());
        outcome.output.truncate(outcome.output.trim_end().len());
        assert_eq!(outcome, Outcome::success(a.to_string()), "{} {words}", syntax.name);
    }
}

#[test]
fn a_function_of_100_000_statements_runs_right() {
    for syntax in ALL {
        let (mut values, mut text) = (INPUT, String::new());
        for [to, from, factor] in steps(LONG) {
            values[to] = (values[to] + values[from] * factor) % 1009;
            let mix = fill(syntax.mix, &[NAMES[to], NAMES[from], &factor.to_string()]);
            text += &fill(syntax.assign, &[NAMES[to], &mix]);
        }
        assert_leaves(syntax, &text, values[0]);
    }
}

#[test]
fn a_sum_of_100_000_operands_runs_right() {
    for syntax in ALL {
        let [sum, term] = syntax.sum;
        let terms: String = steps(LONG).map(|[index, ..]| fill(term, &[NAMES[index]])).collect();
        let total: usize = steps(LONG).map(|[index, ..]| INPUT[index]).sum();
        assert_leaves(syntax, &fill(syntax.assign, &["a", &fill(sum, &["0", &terms])]), total);
    }
}

#[test]
fn a_chain_of_10_000_arms_runs_right() {
    for syntax in ALL {
        // The first bound that is above a variable comes near the end.
        let bound = |arm: usize| arm.saturating_sub(ARMS - 100);
        let [start, arm, between, end, closing] = syntax.chain;
        let arms = steps(ARMS).enumerate().map(|(number, [tested, added, _])| {
            let value = fill(syntax.mix, &[NAMES[added], "b", &number.to_string()]);
            let statement = fill(syntax.assign, &["a", &value]);
            fill(arm, &[NAMES[tested], &bound(number).to_string(), &statement])
        });
        let arms = arms.collect::<Vec<_>>().join(between);
        let is_taken =
            |&(number, [tested, ..]): &(usize, [usize; 3])| INPUT[tested] < bound(number);
        let (number, [_, added, _]) = steps(ARMS).enumerate().find(is_taken).unwrap();
        let text = [start, &arms, &fill(end, &[&closing.repeat(ARMS)])].concat();
        assert_leaves(syntax, &text, (INPUT[added] + INPUT[1] * number) % 1009);
    }
}

#[test]
fn other_long_lists_are_not_nesting() {
    for syntax in ALL {
        for [start, item, end] in syntax.lists {
            let text = syntax.around(&[*start, &item.repeat(LONG), end].concat());
            assert_eq!(messages(syntax.name, &text), "", "{} {item}", syntax.name);
        }
    }
    let registers = format!("(begin{})", " (set! rax 1)".repeat(LONG));
    assert_eq!(messages("scheme-1", &registers), "");
}

fn nested(syntax: &Syntax, [before, open, core, close, after]: [&str; 5], depth: usize) -> String {
    let statement = [before, &open.repeat(depth), core, &close.repeat(depth), after].concat();
    messages(syntax.name, &syntax.around(&statement))
}

#[test]
fn nesting_works_up_to_the_limit() {
    for syntax in ALL {
        for &nesting in syntax.nestings {
            assert_eq!(nested(syntax, nesting, syntax.deepest), "", "{} {nesting:?}", syntax.name);
        }
    }
}

#[test]
fn deeper_nesting_is_one_error() {
    for syntax in ALL {
        let cases = syntax.nestings.iter().map(|&nesting| (nesting, 10_001));
        for (nesting, depth) in cases.chain([(syntax.nestings[0], 1_000_000)]) {
            let found = nested(syntax, nesting, depth);
            let is_right = found.ends_with(TOO_DEEP) && found.lines().count() == 1;
            assert!(is_right, "{} {nesting:?}: {found}", syntax.name);
        }
    }
}

#[test]
fn a_long_chain_shows_in_linear_room() {
    let text = format!("1{};", " + 1".repeat(20_000));
    assert!(compilation("cmm", &text).show("typed").unwrap().len() < 200 * 40_000);
}

#[test]
fn a_viper_string_holds_1024_characters() {
    let with_string = |text: String| messages("viper", &VIPER.around(&format!("'{text}';")));
    assert_eq!(with_string("é\\n".repeat(512)), "");
    assert!(with_string("a".repeat(1025)).contains("longer than 1024"));
}

#[test]
fn a_large_file_of_data_gets_a_bounded_list_of_errors() {
    for syntax in ALL {
        let data = "name,12.5,\"x y\",@a;$ (b) é\n".repeat(20_000);
        let outcome = lectern("check --message-format short", syntax.file, data, b"");
        outcome.assert_fails_with("error", syntax.name);
        assert!(outcome.errors.lines().count() <= 10_000, "{}", syntax.name);
    }
}

#[test]
fn only_the_first_errors_search_for_a_suggestion() {
    let statements = "a := Integr'First;\n".repeat(300);
    let outcome = lectern("check --message-format json", ADA.file, ADA.around(&statements), b"");
    assert_eq!(outcome.errors.matches("is not declared").count(), 300);
    assert_eq!(outcome.errors.matches("did you mean `Integer`?").count(), 100);
}
