//! The lines of an exercise that are neither edges nor instructions.

use crate::Mistake;
use crate::lexer::{Word, span_of};

/// A keyword and a list of names.
pub(crate) struct Declaration {
    pub line: Vec<Word>,
    pub names: Vec<Word>,
}

#[derive(Default)]
pub(crate) struct Declarations {
    pub registers: Option<Declaration>,
    pub live_in: Option<Declaration>,
    pub live_out: Option<Declaration>,
}

impl Declarations {
    /// Also gives the other lines.
    pub(crate) fn split(lines: Vec<Vec<Word>>) -> Result<(Self, Vec<Vec<Word>>), Mistake> {
        let (mut all, mut others) = (Declarations::default(), vec![]);
        for line in lines {
            let Some((place, names)) = all.place_of(&line) else {
                others.push(line);
                continue;
            };
            if place.is_some() {
                let help = "give all the names on one line";
                return Err(Mistake::at(span_of(&line), "this is the second such line", help));
            }
            *place = Some(Declaration { line, names });
        }
        Ok((all, others))
    }

    fn place_of(&mut self, line: &[Word]) -> Option<(&mut Option<Declaration>, Vec<Word>)> {
        let (keyword, rest) = match line {
            [live, dash, side, rest @ ..] if live.is("live") && dash.is("-") => (side, rest),
            [live, side, rest @ ..] if live.is("live") => (side, rest),
            [keyword, rest @ ..] if !keyword.is_any(&["in", "out"]) => (keyword, rest),
            _ => return None,
        };
        let place = match keyword.text.to_lowercase().as_str() {
            "registers" if !rest.is_empty() => &mut self.registers,
            "in" | "live_in" | "livein" => &mut self.live_in,
            "out" | "live_out" | "liveout" => &mut self.live_out,
            _ => return None,
        };
        let names = rest.iter().filter(|word| !word.is_any(&[":", ",", "{", "}"]));
        names.clone().all(Word::is_operand).then(|| (place, names.cloned().collect()))
    }
}
