//! Covers an expression with the user's own rules, by the real matcher.

use indexmap::IndexSet;
use lectern_explore::SourceMap;
use lectern_explore::story::tiling::{self, Label, TileDeck};
use lectern_explore::story::{count, names};
use lectern_ir::Value;
use lectern_machine::{Candidate, Matcher};
use lectern_source::SourceFile;

use super::rules::{self, Rule};
use super::search::{self, Choices, Goal, Plan};
use super::term::Term;
use super::tree::Tree;
use crate::Mistake;
use crate::paper::{Leaf, Paper};

/// Tells the munch, and gives the deck and whether it covered the tree.
pub(super) fn select(
    expression: &Term,
    file: &SourceFile,
    may_commute: bool,
    map: &SourceMap,
) -> Result<(TileDeck, bool), Mistake> {
    let (mut tree, root) = Tree::new(expression)?;
    let (root, (goals, rules)) = ((root, None), rules::parse(file, &mut tree)?);
    let matcher = Matcher::<Paper>::of_tree(&tree.function, may_commute);
    let rules_for = |(value, goal): Goal| {
        let term = tree.term(value);
        let fits = move |rule: &&Rule| match rule.pattern.parts.len() {
            0 if matches!(rule.leaves[0], Leaf::Goal(_)) => goal.is_some(),
            parts => parts == term.parts.len() && (parts == 0 || rule.pattern.head == term.head),
        };
        rules
            .iter()
            .filter(move |rule| goal.is_none_or(|goal| goal == rule.goal))
            .filter(fits)
            .collect::<Vec<_>>()
    };
    let table = search::tabulate(root, |goal| {
        let rules = rules_for(goal);
        let candidate = |rule: &&Rule| Candidate {
            pattern: rule.text.clone(),
            ..matcher.candidates(rule.tile, goal.0).remove(0)
        };
        Choices::new(rules.iter().map(candidate).collect(), |rule, leaf, value| {
            match rules[rule].leaves[leaf] {
                Leaf::Goal(goal) => Some((value, Some(goal))),
                _ => None,
            }
        })
    });
    let (munched, stuck) = search::munch(&table, root);
    let mut deck = TileDeck::new(Default::default());
    let draw = |deck: &mut TileDeck, plan: &Plan, stuck: &[Goal]| {
        let mut temporaries = 0;
        let mut emit = |goal: Goal, chosen: usize, leaves: Vec<(Value, Option<String>)>| {
            let places = leaves
                .into_iter()
                .map(|(value, place)| place.unwrap_or_else(|| tree.term(value).to_string()));
            let is_statement = tree.term(goal.0).head == "=";
            match stuck {
                [] => {
                    rules_for(goal)[chosen].emit(places.collect(), is_statement, &mut temporaries)
                }
                // Part of a tiling has no code that would run.
                _ => Default::default(),
            }
        };
        let label = |value: Value, is_leaf: bool| {
            let term = tree.term(value);
            let text = if is_leaf { term.to_string() } else { term.head.clone() };
            Label {
                text,
                at: map.span(term.span),
                is_covered: stuck.iter().all(|goal| goal.0 != value),
            }
        };
        search::tiling(&table, plan, root, &mut emit)
            .map(|(tiling, _)| deck.figure.add(&tiling, &label))
    };
    let first = draw(&mut deck, &munched, &stuck)
        .unwrap_or_else(|| deck.figure.add_bare(expression.to_string(), map.span(expression.span)));
    tiling::tell_munch(&mut deck, first, "");
    let best = search::cheapest(&table, root).and_then(|plan| draw(&mut deck, &plan, &[]));
    match stuck.is_empty() {
        true => super::compare(&mut deck, first, best, ""),
        false => tell_stuck(
            &mut deck,
            first,
            best,
            &Vec::from_iter(
                stuck.iter().map(|&(value, goal)| (tree.term(value), goal.unwrap_or(0))),
            ),
            &goals,
            &absent_variables(expression, &rules),
        ),
    }
    Ok((deck, stuck.is_empty()))
}

fn tell_stuck(
    deck: &mut TileDeck,
    tree: usize,
    best: Option<usize>,
    stuck: &[(&Term, usize)],
    goals: &IndexSet<String>,
    remark: &str,
) {
    let (term, goal) = (stuck[0].0, &goals[stuck[0].1]);
    let (what, pattern) = match term.parts.len() {
        0 => ("the leaf", if term.number().is_some() { "const" } else { "var" }.to_owned()),
        parts => {
            ("the subtree", format!("{}({})", term.head, vec![goals[0].as_str(); parts].join(", ")))
        }
    };
    let mut text = format!(
        "No rule for `{goal}` covers {what} `{term}`. A rule such as `{goal} -> {pattern} ; \
         instruction ; 1` would."
    );
    if stuck.len() > 1 {
        text +=
            &format!(" Also left uncovered: {}.", names(stuck[1..].iter().map(|(term, _)| term)));
    }
    text += if best.is_some() {
        " Maximal munch never goes back on a choice."
    } else {
        " No other choice of tiles covers the tree either."
    };
    tiling::tell_whole(deck, tree, "Stuck", text + remark);
    if let Some(best) = best {
        let (tiles, cost) =
            (count(deck.figure.trees[best].tiles.len(), "tile"), deck.figure.cost(best));
        tiling::tell_whole(
            deck,
            best,
            "The cheapest tiling",
            format!("A search of all tilings does cover the tree, with {tiles} that cost {cost}."),
        );
    }
}

/// A misspelt nonterminal or `const` is read as one variable's name, which is then likely absent.
fn absent_variables(expression: &Term, rules: &[Rule]) -> String {
    let present = expression.leaves();
    let leaves = rules.iter().flat_map(|rule| rule.pattern.leaves().into_iter().zip(&rule.leaves));
    let named =
        leaves.filter(|(_, leaf)| matches!(leaf, Leaf::Named(_))).map(|(term, _)| &term.head);
    let absent: IndexSet<_> =
        named.filter(|&name| present.iter().all(|leaf| leaf.head != *name)).collect();
    match absent.is_empty() {
        true => String::new(),
        false => format!(
            " A leaf that is not a nonterminal, `var` or `const` names one variable, and the \
             expression does not have {}.",
            names(absent)
        ),
    }
}
