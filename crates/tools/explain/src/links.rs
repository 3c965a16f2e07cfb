//! `explain links`: what `lift-nested` does to a program.

use lectern_driver::{Compilation, Error};
use lectern_explore::Links;

use crate::{Lesson, text};

pub fn links(compilation: &mut Compilation) -> Result<Lesson, Error> {
    let Some((mut deck, page)) = lectern_explore::links(compilation)? else {
        let cause = "no function here is nested in another, so there are no links to explain; C-- \
            and Ada let a function be declared in another's body";
        return Err(Error::Failed(cause.into()));
    };
    for step in deck.steps.iter_mut().filter(|step| step.mark.line != 0) {
        step.title = format!("Line {}: {}", step.mark.line, step.title);
    }
    let first = &deck.steps[0].mark;
    let steps =
        text::steps(
            &deck,
            |mark| if std::ptr::eq(mark, first) { nest(&deck) } else { String::new() },
        );
    let lifted = deck.figure.after.text.join("\n");
    Ok(Lesson {
        text: format!("{steps}\nThe IR after lifting:\n\n{lifted}"),
        page,
        is_solved: true,
    })
}

/// The functions, each under the one that declares it.
fn nest(deck: &Links) -> String {
    const DEEPEST_INDENT: usize = 20;
    let mut depths: Vec<usize> = vec![];
    let rows = deck.figure.functions.iter().map(|function| {
        let depth = function.parent.map_or(0, |parent| depths[parent] + 1);
        depths.push(depth);
        let frame = match &function.fields[..] {
            [] => String::new(),
            fields => format!("frame: {}", fields.join(", ")),
        };
        vec!["  ".repeat(depth.min(DEEPEST_INDENT)) + &function.name, frame]
    });
    text::table(rows.collect())
}
