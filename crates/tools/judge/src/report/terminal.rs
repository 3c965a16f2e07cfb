//! One submission's results, for its author.

use std::fmt::Write;

use clap::builder::styling::{AnsiColor, Style};
use lectern_source::plural;

use crate::results::{Outcome, Outline, Submission};
use crate::text::{indent, printable};

const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();
const FAINT: Style = Style::new().dimmed();

/// Each failure, each group's points, and the total. `command` repeats a case by hand.
pub(crate) fn summary(
    outline: &Outline,
    submission: &Submission,
    with_diff: bool,
    command: impl Fn(usize) -> String,
) -> String {
    let (outcomes, mut text) = (&submission.cases, String::new());
    if submission.is_unbuilt() {
        text += &format!("{BAD}build failed{BAD:#}\n{}\n", indent(&submission.problem));
    } else {
        let failed = outcomes.iter().enumerate().filter(|(_, outcome)| !outcome.is_pass());
        for (case, outcome) in failed {
            let entry = &outline.cases[case];
            text += &match entry.hidden {
                true => failure(&format!("{} (hidden)", entry.name), outcome, false, None),
                false => failure(&entry.name, outcome, with_diff, Some(command(case))),
            };
            text += "\n";
        }
        text += &table(outline, outcomes);
    }
    let (passes, all) = (submission.passes(), outcomes.len());
    let style = if passes == all { GOOD } else { BAD };
    let (score, possible, all) = (outline.score(outcomes), outline.possible(), plural(all, "case"));
    text + &format!("{style}{passes} of {all} passed; {score} of {possible} points{style:#}\n")
}

pub(crate) fn failure(
    name: &str,
    outcome: &Outcome,
    with_diff: bool,
    command: Option<String>,
) -> String {
    let mut text = format!("{BAD}{}{BAD:#}: {name}\n", outcome.verdict.name());
    text += &indent(&outcome.detail);
    if with_diff {
        text += &indent(&outcome.diff);
    }
    if let Some(command) = command {
        let lines: Vec<String> = command.lines().map(printable).collect();
        text += &format!("  {FAINT}to repeat it:{FAINT:#}\n    {}\n", lines.join("\n"));
    }
    text
}

fn table(outline: &Outline, outcomes: &[Outcome]) -> String {
    let (groups, mut text) = (outline.groups(), String::new());
    let width = groups.iter().map(|group| group.label().chars().count()).max().unwrap_or(0);
    for group in groups.iter().filter(|_| groups.len() > 1) {
        let (passes, size) = (group.passes(outcomes), group.members.len());
        let style = if passes == size { GOOD } else { BAD };
        let cases = format!("{passes}/{size}");
        let points = format!("{}/{}", group.score(outcomes), group.possible());
        let label = group.label();
        let _ =
            writeln!(text, "{label:width$} {style}{cases:>7}{style:#} passed {points:>7} points");
    }
    text
}
