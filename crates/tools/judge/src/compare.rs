//! Whether a text is the expected one, and where it first is not.

use std::time::Duration;

use similar::TextDiff;

use crate::config::Config;
use crate::text::{self, clip};

const MOST_DIFF_LINES: usize = 200;

/// As much of a line as is shown before its first wrong character.
const LEAD: usize = 60;

/// The part of a case's text that counts.
pub(crate) fn normalize(config: &Config, case: &str, bytes: &[u8]) -> String {
    let (mut text, source) = (text::decode(bytes), config.source_in_room(case));
    if let Some(failure) = config.run.as_ref().and_then(|run| run.failure.as_ref()) {
        text = failure.about(&source).replace_all(&text, "").into_owned();
    }
    for rule in &config.compare.rewrite {
        if !rule.except.iter().any(|pattern| text::selects(pattern, case)) {
            text = rule.pattern.about(&source).replace_all(&text, &rule.with).into_owned();
        }
    }
    if config.compare.trim { text.trim().into() } else { text }
}

/// The expected text, with each line that the student has as `corrected` does in that form. A
/// student may have one slip and not another.
pub(crate) fn forgive(expected: &str, corrected: &str, actual: &str) -> String {
    let (mut corrected, mut actual) = (corrected.split('\n'), actual.split('\n'));
    let lines = expected.split('\n').map(|line| match (corrected.next(), actual.next()) {
        (Some(right), Some(given)) if right == given => right,
        _ => line,
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// The texts must differ.
pub(crate) fn first_difference(expected: &str, actual: &str) -> String {
    let [mut expected, mut actual] = [expected, actual].map(|text| text.split_inclusive('\n'));
    let mut pairs = (1usize..).map(|number| (number, expected.next(), actual.next()));
    let (number, expected, actual) = pairs.find(|(_, a, b)| a != b).expect("the texts differ");
    let letters = expected.unwrap_or_default().chars().zip(actual.unwrap_or_default().chars());
    let same = letters.take_while(|(a, b)| a == b).count();
    let show = |line: Option<&str>| {
        let Some(line) = line else { return "the end of the output".to_owned() };
        let skipped = same.saturating_sub(LEAD);
        let rest: String = line.chars().skip(skipped).collect();
        format!("{}\"{}\"", if skipped > 0 { "..." } else { "" }, clip(&rest))
    };
    format!(
        "line {number}, column {}\nexpected {}\nfound    {}",
        same + 1,
        show(expected),
        show(actual)
    )
}

pub(crate) fn diff(expected: &str, actual: &str) -> String {
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(expected, actual);
    let text = diff.unified_diff().header("expected", "found").to_string();
    let mut lines: Vec<String> = text.lines().take(MOST_DIFF_LINES + 1).map(clip).collect();
    if let Some(extra) = lines.get_mut(MOST_DIFF_LINES) {
        *extra = "...".into();
    }
    lines.join("\n")
}
