//! What an exercise lays down: the registers, the precoloured nodes and the examiner's choices.

use indexmap::IndexMap;
use lectern_explore::story::{count, names};
use lectern_machine::{Exercise, Reg};
use lectern_source::Span;

use super::ColorOptions;
use crate::Mistake;
use crate::declarations::Declaration;
use crate::graph::Drawing;
use crate::lexer::span_of;

const MOST_REGISTERS: usize = 32;
const DEFAULT_K: u8 = 3;
const FORM: &str = "name the registers on one line, as in `registers eax ebx ecx`";

type Nodes = IndexMap<String, Span>;

pub(super) fn register_names(
    declared: Option<&Declaration>,
    k: Option<u8>,
) -> Result<Vec<String>, Mistake> {
    let Some(declared) = declared else {
        return Ok((1..=k.unwrap_or(DEFAULT_K)).map(|number| format!("R{number}")).collect());
    };
    let mut names: Vec<String> = vec![];
    for word in &declared.names {
        if names.contains(&word.text) || names.len() == MOST_REGISTERS {
            let message = format!(
                "expected one of at most {MOST_REGISTERS} different names, found `{}`",
                word.text
            );
            return Err(Mistake::at(word.span, message, FORM));
        }
        names.push(word.text.clone());
    }
    let message = match k {
        _ if names.is_empty() => "this names no register".into(),
        Some(k) if usize::from(k) != names.len() => {
            format!("`-k` asks for {}, and this names {}", count(k.into(), "register"), names.len())
        }
        _ => return Ok(names),
    };
    Err(Mistake::at(span_of(&declared.line), message, FORM))
}

/// For registers with the default names: refuses `R3` where k is 2, and gives a remark on `r1`.
pub(super) fn look_alikes(nodes: &Nodes, registers: &[String]) -> Result<String, Mistake> {
    let is_numbered = |name: &str, letter| {
        name.strip_prefix(letter).is_some_and(|rest| rest.parse::<u8>().is_ok())
    };
    if let Some((name, &span)) =
        nodes.iter().find(|(name, _)| is_numbered(name, 'R') && !registers.contains(name))
    {
        let message = format!("there is no register `{name}`; there are {}", names(registers));
        return Err(Mistake::at(span, message, FORM));
    }
    let plain: Vec<&String> = nodes.keys().filter(|name| is_numbered(name, 'r')).collect();
    Ok(match plain[..] {
        [] => String::new(),
        _ => format!(" Not precoloured, since no `registers` line names them: {}.", names(plain)),
    })
}

/// The user's choices, and the nodes that bear a register's name as precoloured.
pub(super) fn exercise(
    nodes: &Nodes,
    registers: &[String],
    options: &ColorOptions,
    most: usize,
) -> Result<Exercise, Mistake> {
    if let Some((_, &span)) = nodes.get_index(most) {
        return Err(Mistake::at(
            span,
            format!("an exercise of this kind may have {most} names"),
            "`lectern explore` takes whole programs",
        ));
    }
    let register = |name: &String| {
        registers.iter().position(|known| known == name).map(|number| Reg(number as u8))
    };
    let node = |name: &String| match nodes.get_index_of(name) {
        Some(index) if register(name).is_none() => Ok(index as u32),
        Some(_) => {
            Err(Mistake::Usage(format!("`{name}` is precoloured, so nothing is chosen for it")))
        }
        None => Err(Mistake::Usage(format!(
            "there is no node `{name}`; there are {}",
            names(nodes.keys())
        ))),
    };
    let wanted = options.color.iter().map(|(name, wanted)| {
        let unknown = || {
            Mistake::Usage(format!(
                "there is no register `{wanted}`; there are {}",
                names(registers)
            ))
        };
        Ok((node(name)?, register(wanted).ok_or_else(unknown)?))
    });
    Ok(Exercise {
        precolored: (0..)
            .zip(nodes.keys())
            .filter_map(|(index, name)| Some((index, register(name)?)))
            .collect(),
        spill_first: options.spill.iter().map(node).collect::<Result<_, _>>()?,
        wanted: wanted.collect::<Result<_, _>>()?,
        is_by_the_book: true,
    })
}

/// Adds the lines of the form `a : R1`, and checks that the colours can stand.
pub(super) fn precolor(
    drawing: &Drawing,
    registers: &[String],
    exercise: &mut Exercise,
) -> Result<(), Mistake> {
    let help = format!(
        "the registers are {}; a line such as `registers eax ebx` names others",
        names(registers)
    );
    for (node, word) in &drawing.precolors {
        let number = registers.iter().position(|name| *name == word.text);
        let unknown =
            || Mistake::at(word.span, format!("there is no register `{}`", word.text), &help);
        let register = Reg(number.ok_or_else(unknown)? as u8);
        if exercise.precolored.iter().any(|&(other, _)| other == *node) {
            return Err(Mistake::at(
                word.span,
                "this node has a colour already",
                "a node takes one register",
            ));
        }
        exercise.precolored.push((*node, register));
    }
    let color = |node: u32| {
        exercise.precolored.iter().find(|&&(other, _)| other == node).map(|&(_, color)| color)
    };
    match drawing.edges.iter().find(|&&([a, b], _)| color(a).is_some() && color(a) == color(b)) {
        Some(&(_, span)) => Err(Mistake::at(
            span,
            "two nodes that interfere are precoloured alike",
            "give one another register",
        )),
        None => Ok(()),
    }
}
