//! The user's own rules, as tiles for the real matcher.

use std::cmp::Reverse;

use indexmap::IndexSet;
use lectern_explore::SourceMap;
use lectern_explore::story::tiling::{self, Label, TileDeck};
use lectern_explore::story::{count, names};
use lectern_ir::{Flags, FuncId, Function, Inst, Opcode, Stage, Type, Value};
use lectern_machine::{Candidate, Matcher, Pattern, Tile};
use lectern_source::{SourceFile, Span};

use super::search::{self, Choices, Goal, Plan};
use super::term::{self, Term};
use crate::Mistake;
use crate::lexer::{self, Kind, Word, span_of};
use crate::paper::{Leaf, Paper};

const FORMS: &str = "a rule is `R -> *(R, +(R, R)) ; instruction ; cost`, where a leaf is a \
    nonterminal such as `R`, `var`, `const` or a number, and the last two parts may be left out";

const VARIABLES: [&str; 6] = ["var", "id", "temp", "name", "variable", "reg"];
const CONSTANTS: [&str; 6] = ["const", "num", "constant", "int", "imm", "number"];

struct Rule {
    goal: usize,
    pattern: Term,
    /// What each leaf of the pattern is.
    leaves: Vec<Leaf>,
    instruction: String,
    /// As the file has it, without the instruction and the cost.
    text: String,
    /// The matcher's tables last as long as the program.
    tile: &'static [Tile<Paper>; 1],
}

/// The expression as IR. The matcher only compares opcodes, so each operator borrows one.
struct Tree<'a> {
    function: Function,
    /// By value.
    terms: Vec<&'a Term>,
    operators: IndexSet<(String, usize)>,
}

/// Tells the munch, and gives the deck and whether it covered the tree.
pub(super) fn select(
    expression: &Term,
    file: &SourceFile,
    may_commute: bool,
    map: &SourceMap,
) -> Result<(TileDeck, bool), Mistake> {
    let function = Function::new(FuncId::default(), Stage::Lowered, []);
    let mut tree = Tree { function, terms: vec![], operators: IndexSet::new() };
    let root = (tree.add(expression)?, None);
    let (goals, rules) = parse(file, &mut tree)?;
    let matcher = Matcher::<Paper>::of_tree(&tree.function, may_commute);
    let rules_for = |(value, goal): Goal| {
        let term = tree.terms[value.as_u32() as usize];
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
    let term_of = |value: Value| tree.terms[value.as_u32() as usize];
    let mut deck = TileDeck::new(Default::default());
    let draw = |deck: &mut TileDeck, plan: &Plan, stuck: &[Goal]| {
        let mut temporaries = 0;
        let mut emit = |goal: Goal, chosen: usize, leaves: Vec<(Value, Option<String>)>| {
            let places = leaves
                .into_iter()
                .map(|(value, place)| place.unwrap_or_else(|| term_of(value).to_string()));
            rules_for(goal)[chosen].emit(
                places.collect(),
                term_of(goal.0).head == "=",
                &mut temporaries,
            )
        };
        let label = |value: Value, is_leaf: bool| {
            let term = term_of(value);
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
            &Vec::from_iter(stuck.iter().map(|&(value, goal)| (term_of(value), goal.unwrap_or(0)))),
            &goals,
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
    tiling::tell_whole(deck, tree, "Stuck", text);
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

impl<'a> Tree<'a> {
    fn add(&mut self, term: &'a Term) -> Result<Value, Mistake> {
        let args: Vec<Value> =
            term.parts.iter().map(|part| self.add(part)).collect::<Result<_, _>>()?;
        let inst = match term.number() {
            Some(imm) => Inst { imm, ..Inst::new(Opcode::Const, Type::I64, &[]) },
            None if args.is_empty() => {
                Inst { imm: self.variable(&term.head), ..Inst::new(Opcode::Param, Type::I64, &[]) }
            }
            None => Inst::new(self.opcode(term)?, Type::I64, &args),
        };
        self.terms.push(term);
        Ok(self.function.create(Function::ENTRY, inst))
    }

    /// A number for a name.
    fn variable(&mut self, name: &str) -> i64 {
        self.operators.insert_full((name.into(), 0)).0 as i64
    }

    fn opcode(&mut self, term: &Term) -> Result<Opcode, Mistake> {
        let commuting = [
            ("+", Opcode::Add),
            ("*", Opcode::Mul),
            ("&", Opcode::And),
            ("|", Opcode::Or),
            ("^", Opcode::Xor),
        ];
        if let Some(&(_, op)) =
            commuting.iter().find(|(head, _)| *head == term.head && term.parts.len() == 2)
        {
            return Ok(op);
        }
        let (index, _) = self.operators.insert_full((term.head.clone(), term.parts.len()));
        let earlier = self.operators.iter().take(index).filter(|(_, parts)| *parts > 0).count();
        let mut spare =
            Opcode::ALL.iter().filter(|op| op.is_instruction() && !op.has(Flags::COMMUTES));
        spare
            .nth(earlier)
            .copied()
            .ok_or_else(|| Mistake::at(term.span, "there are too many different operators", FORMS))
    }

    fn pattern(
        &mut self,
        term: &Term,
        goals: &IndexSet<String>,
        leaves: &mut Vec<Leaf>,
    ) -> Result<Pattern<Paper>, Mistake> {
        if !term.parts.is_empty() {
            let parts: Vec<_> = term
                .parts
                .iter()
                .map(|part| self.pattern(part, goals, leaves))
                .collect::<Result<_, _>>()?;
            return Ok(Pattern::Node(self.opcode(term)?, parts.leak()));
        }
        let is_among =
            |words: &[&str]| words.iter().any(|word| term.head.eq_ignore_ascii_case(word));
        let unnumbered = term.head.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let leaf = match (
            goals.get_index_of(&term.head).or(goals.get_index_of(unnumbered)),
            term.number(),
        ) {
            (Some(goal), _) => Leaf::Goal(goal),
            (_, Some(number)) => Leaf::Number(number),
            _ if is_among(&VARIABLES) => Leaf::Variable,
            _ if is_among(&CONSTANTS) => Leaf::Constant,
            _ => Leaf::Named(self.variable(&term.head)),
        };
        Ok(Pattern::Symbol(*leaves.push_mut(leaf)))
    }
}

/// The nonterminals, and the rules in the order of maximal munch: largest first, then cheapest.
fn parse(file: &SourceFile, tree: &mut Tree) -> Result<(IndexSet<String>, Vec<Rule>), Mistake> {
    let lines = lexer::lines(file);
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
    let pattern = term::parse(parts[0], end, FORMS)?;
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
    let instruction =
        if instruction.is_empty() { String::new() } else { text_of(span_of(instruction)) };
    let goal = goals.get_index_of(&line[0].text).expect("every nonterminal was gathered");
    Ok(Rule { goal, pattern, leaves, instruction, text, tile: Box::leak(Box::new([tile])) })
}

impl Rule {
    /// The rule's code, and the place of its result. `$0` is a new temporary, and `$1` the first leaf.
    fn emit(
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
            let places = [&place].into_iter().chain(&leaves).enumerate().collect::<Vec<_>>();
            places.iter().rev().fold(self.instruction.clone(), |code, (number, place)| {
                code.replace(&format!("${number}"), place)
            })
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
