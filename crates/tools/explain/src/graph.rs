//! An interference graph, typed as lines.

use indexmap::IndexMap;
use lectern_explore::story::names;
use lectern_source::Span;

use crate::Mistake;
use crate::lexer::{Kind, Word, span_of};

pub(crate) const FORMS: &str = "a line is `a - b` (they interfere), `a = b` (a move), `a : R1` \
    (precoloured), `cost a 10`, `registers eax ebx`, or a name alone";

#[derive(Default)]
pub(crate) struct Drawing {
    /// Each with its first mention.
    pub nodes: IndexMap<String, Span>,
    pub edges: Vec<([u32; 2], Span)>,
    pub moves: Vec<[u32; 2]>,
    pub costs: Vec<(u32, f32)>,
    pub precolors: Vec<(u32, Word)>,
}

/// Most lines decide, so that a mistake in one is reported there.
pub(crate) fn is_graph(lines: &[Vec<Word>]) -> bool {
    let assigns = |line: &Vec<Word>| line.iter().any(|word| word.kind == Kind::Assign);
    let is_edge = |line: &&Vec<Word>| match &line[..] {
        [keyword, node, _] if keyword.is("cost") && node.is_operand() => true,
        [node, dash, ..] => dash.kind == Kind::Minus && !node.is("return"),
        _ => false,
    };
    let is_operation = |line: &&Vec<Word>| {
        let is_move =
            line.iter().skip(1).step_by(2).all(|word| word.kind == Kind::Assign || word.is(","));
        let is_control = line.len() > 1 && line[0].is_any(&["if", "goto", "return", "print"]);
        !is_edge(line) && (is_control || assigns(line) && !is_move)
    };
    match [lines.iter().filter(is_edge).count(), lines.iter().filter(is_operation).count()] {
        [0, 0] => !lines.iter().any(assigns),
        [edges, operations] => edges >= operations,
    }
}

pub(crate) fn parse(lines: &[Vec<Word>]) -> Result<Drawing, Mistake> {
    let (mut drawing, mut costs, mut precolors) = (Drawing::default(), vec![], vec![]);
    for line in lines {
        match &line[..] {
            [keyword, node, cost]
                if keyword.is("cost") && cost.kind == Kind::Number && node.is_operand() =>
            {
                costs.push((node, cost.text.parse().expect("digits are a number")));
            }
            [node, colon, register] if colon.is(":") && register.is_operand() => {
                precolors.push((node, register.clone()));
            }
            _ => drawing.chain(line)?,
        }
    }
    for (node, cost) in costs {
        drawing.costs.push((drawing.known(node)?, cost));
    }
    for (node, register) in precolors {
        drawing.precolors.push((drawing.known(node)?, register));
    }
    Ok(drawing)
}

impl Drawing {
    fn node(&mut self, word: &Word) -> Result<u32, Mistake> {
        if !word.is_operand() {
            return Err(Mistake::at(
                word.span,
                format!("expected a node, found `{}`", word.text),
                FORMS,
            ));
        }
        let entry = self.nodes.entry(word.text.clone());
        let index = entry.index() as u32;
        entry.or_insert(word.span);
        Ok(index)
    }

    fn known(&self, word: &Word) -> Result<u32, Mistake> {
        self.nodes.get_index_of(&word.text).map(|index| index as u32).ok_or_else(|| {
            let help = format!("the nodes are {}", names(self.nodes.keys()));
            Mistake::at(word.span, format!("there is no node `{}`", word.text), &help)
        })
    }

    /// `a - b - c` is a path, and `a - b, c` joins `a` to both.
    fn chain(&mut self, line: &[Word]) -> Result<(), Mistake> {
        let mut line = line.to_vec();
        line.dedup_by(|next, last| next.kind == Kind::Minus && last.kind == Kind::Minus);
        let mut last = self.node(&line[0])?;
        let mut joint: Option<(u32, Kind)> = None;
        for pair in line[1..].chunks(2) {
            match pair[0].kind {
                kind @ (Kind::Minus | Kind::Assign) => joint = Some((last, kind)),
                _ if pair[0].is(",") => {}
                _ => {
                    return Err(Mistake::at(
                        pair[0].span,
                        format!("expected `-` or `=`, found `{}`", pair[0].text),
                        FORMS,
                    ));
                }
            }
            let missing = || {
                Mistake::at(pair[0].span, format!("a node must follow `{}`", pair[0].text), FORMS)
            };
            last = self.node(pair.get(1).ok_or_else(missing)?)?;
            match joint {
                Some((from, _)) if from == last => {
                    return Err(Mistake::at(
                        pair[1].span,
                        format!("`{}` is joined to itself", pair[1].text),
                        FORMS,
                    ));
                }
                Some((from, Kind::Minus)) => self.edges.push(([from, last], span_of(&line))),
                Some((from, _)) => self.moves.push([from, last]),
                None => {}
            }
        }
        Ok(())
    }
}
