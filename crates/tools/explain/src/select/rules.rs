//! The user's own rules: reading them, and writing their instructions.

use std::cmp::Reverse;

use indexmap::IndexSet;
use lectern_explore::story::count;
use lectern_machine::Tile;
use lectern_source::{SourceFile, Span};

use super::term::{self, Syntax, Term};
use super::tree::Tree;
use crate::Mistake;
use crate::lexer::{self, Kind, Word, span_of};
use crate::paper::{Leaf, Paper};

const FORMS: &str = "a rule is `R -> *(R, +(R, R)) ; instruction ; cost`, where a leaf is a \
    nonterminal such as `R`, `var`, `const` or a number, and the last two parts may be left out";

pub(super) struct Rule {
    pub goal: usize,
    pub pattern: Term,
    /// What each leaf of the pattern is.
    pub leaves: Vec<Leaf>,
    instruction: String,
    /// As the file has it, without the instruction and the cost.
    pub text: String,
    /// The matcher's tables last as long as the program.
    pub tile: &'static [Tile<Paper>; 1],
}

/// The nonterminals, and the rules in the order of maximal munch: largest first, then cheapest.
pub(super) fn parse(
    file: &SourceFile,
    tree: &mut Tree,
) -> Result<(IndexSet<String>, Vec<Rule>), Mistake> {
    let lines = lexer::lines(file)?;
    let mut goals = IndexSet::new();
    for line in &lines {
        match &line[..] {
            [goal, arrow, ..]
                if goal.kind == Kind::Name && matches!(arrow.kind, Kind::Arrow | Kind::Assign) =>
            {
                goals.insert(goal.text.clone())
            }
            _ => {
                return Err(Mistake::at(
                    span_of(line),
                    "a rule starts with a nonterminal and `->`",
                    FORMS,
                ));
            }
        };
    }
    let mut rules =
        lines.iter().map(|line| rule(file, line, &goals, tree)).collect::<Result<Vec<_>, _>>()?;
    let size = |rule: &Rule| {
        rule.pattern.size()
            - rule.leaves.iter().filter(|leaf| matches!(leaf, Leaf::Goal(_))).count()
    };
    rules.sort_by_key(|rule| (Reverse(size(rule)), rule.tile[0].cost));
    match rules.is_empty() {
        true => Err(Mistake::at(file.span(0..0), "there are no rules", FORMS)),
        false => Ok((goals, rules)),
    }
}

fn rule(
    file: &SourceFile,
    line: &[Word],
    goals: &IndexSet<String>,
    tree: &mut Tree,
) -> Result<Rule, Mistake> {
    let parts: Vec<&[Word]> = line[2..].split(|word| word.is(";")).collect();
    let end = parts[0].last().map_or(line[1].span, |last| last.span).after();
    let pattern = term::parse(parts[0], end, Syntax::Pattern, FORMS)?;
    if pattern.head == "|" && pattern.span != parts[0][0].span {
        let help = "give each on a line of its own; the operator is written `|(R, R)`";
        return Err(Mistake::at(pattern.span, "a rule has no alternatives", help));
    }
    let (instruction, cost): (&[Word], _) = match parts[1..] {
        [] => (&[], None),
        [[cost]] if cost.kind == Kind::Number => (&[], Some(cost)),
        [instruction] | [instruction, []] => (instruction, None),
        [instruction, [cost]] => (instruction, Some(cost)),
        _ => {
            return Err(Mistake::at(
                span_of(line),
                "a rule has a pattern, an instruction and one number for its cost",
                FORMS,
            ));
        }
    };
    let wrong = |word: &Word| {
        Mistake::at(
            word.span,
            format!("expected a cost from 0 to 255, found `{}`", word.text),
            FORMS,
        )
    };
    let cost = cost.map_or(Ok(1), |word| word.text.parse().map_err(|_| wrong(word)))?;
    let text_of = |span: Span| String::from_utf8_lossy(file.slice(span)).into_owned();
    let (text, mut leaves) = (format!("{} -> {pattern}", line[0].text), vec![]);
    let name = instruction
        .first()
        .filter(|word| word.kind == Kind::Name)
        .map_or(&text, |word| &word.text)
        .clone()
        .leak();
    let tile = Tile {
        name,
        pattern: tree.pattern(&pattern, goals, &mut leaves)?,
        guard: None,
        cost,
        action: None,
    };
    let names_no_leaf = |pair: &&[Word]| {
        let is_number = pair[0].is("$") && pair[1].kind == Kind::Number;
        is_number && pair[1].text.parse().is_ok_and(|leaf: usize| leaf > leaves.len())
    };
    if let Some(pair) = instruction.windows(2).find(names_no_leaf) {
        let message = format!(
            "there is no `${}`: the pattern has {}",
            pair[1].text,
            count(leaves.len(), "operand")
        );
        return Err(Mistake::at(
            span_of(pair),
            message,
            "`$0` is the result, and `$1` the first leaf",
        ));
    }
    let instruction =
        if instruction.is_empty() { String::new() } else { text_of(span_of(instruction)) };
    let goal = goals.get_index_of(&line[0].text).expect("every nonterminal was gathered");
    Ok(Rule { goal, pattern, leaves, instruction, text, tile: Box::leak(Box::new([tile])) })
}

impl Rule {
    /// The rule's code, and the place of its result. `$0` is a new temporary, and `$1` the first leaf.
    pub(super) fn emit(
        &self,
        leaves: Vec<String>,
        is_statement: bool,
        temporaries: &mut usize,
    ) -> (String, String) {
        if self.instruction.is_empty() && self.pattern.parts.is_empty() {
            return (String::new(), leaves.concat());
        }
        let is_template = self.instruction.contains('$');
        // With no `$0`, the instruction leaves its result in its first leaf.
        let result = match is_statement || is_template && !self.instruction.contains("$0") {
            true => None,
            false => {
                *temporaries += 1;
                Some(format!("t{temporaries}"))
            }
        };
        let place = result.clone().unwrap_or_else(|| leaves[0].clone());
        let code = if is_template {
            let places: Vec<&String> = [&place].into_iter().chain(&leaves).collect();
            let fill = |piece: &str| {
                let rest = piece.trim_start_matches(|letter: char| letter.is_ascii_digit());
                let number = piece[..piece.len() - rest.len()].parse::<usize>().ok();
                match number.and_then(|number| places.get(number)) {
                    Some(place) => format!("{place}{rest}"),
                    None => format!("${piece}"),
                }
            };
            let mut pieces = self.instruction.split('$');
            pieces.next().map(String::from).into_iter().chain(pieces.map(fill)).collect()
        } else {
            let name =
                if self.instruction.is_empty() { &self.pattern.head } else { &self.instruction };
            format!(
                "{}{name} {}",
                result.map_or(String::new(), |result| result + " = "),
                leaves.join(", ")
            )
        };
        (code, place)
    }
}
