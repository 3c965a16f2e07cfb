//! Results in each format that people and programs read.

mod html;
mod repeat;
pub(crate) mod terminal;

use maud::{PreEscaped, html};
use serde_json::{Value, json};

pub(crate) use self::html::html;
pub(crate) use self::repeat::by_hand;
use crate::results::{Outcome, Outline, Results, Submission, Verdict, total};

/// The verdict and all that explains it.
fn explanation(outcome: &Outcome) -> String {
    let parts = [outcome.verdict.name(), &outcome.detail, &outcome.diff];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn seconds<'a>(outcomes: impl IntoIterator<Item = &'a Outcome>) -> f64 {
    total(outcomes.into_iter().map(|outcome| outcome.seconds))
}

/// A sentence about the scores of a class.
pub(crate) fn overview(Results { suite, submissions, .. }: &Results) -> String {
    let mut scores: Vec<f64> = submissions.iter().filter_map(|it| it.score).collect();
    scores.sort_by(f64::total_cmp);
    let (count, possible) = (scores.len(), suite.possible());
    if count == 0 {
        return "No submission has a score.".into();
    }
    let mean = scores.iter().sum::<f64>() / count as f64;
    let median = (scores[(count - 1) / 2] + scores[count / 2]) / 2.0;
    let flawless = submissions.iter().filter(|it| it.passes() == suite.cases.len()).count();
    let unjudged = match submissions.len() - count {
        0 => String::new(),
        others => format!(" {others} more could not be judged."),
    };
    format!(
        "Mean {mean:.1} and median {median:.1} of {possible} points; \
         {flawless} of {count} passed every case.{unjudged}"
    )
}

/// JUnit XML, as Jenkins, GitLab and GitHub's actions read it: a `testsuite` for each group.
pub(crate) fn junit(outline: &Outline, submission: &Submission) -> String {
    let outcomes = &submission.cases;
    let failures = outcomes.len() - submission.passes();
    let document = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        testsuites name=(outline.title) tests=(outcomes.len()) failures=(failures) errors="0"
            time=(seconds(outcomes)) {
            @for group in outline.groups() {
                @let size = group.members.len();
                "\n"
                testsuite name=(group.label()) tests=(size) failures=(size - group.passes(outcomes))
                    errors="0" skipped="0"
                    time=(seconds(group.members.iter().map(|&case| &outcomes[case]))) {
                    @for &case in &group.members {
                        @let (outcome, verdict) = (&outcomes[case], outcomes[case].verdict.name());
                        "\n"
                        testcase name=(outline.cases[case].name) classname=(group.label())
                            time=(outcome.seconds) {
                            @if outcome.verdict == Verdict::BuildFailed {
                                failure type=(verdict) message=(verdict) { (submission.problem) }
                            } @else if !outcome.is_pass() {
                                failure type=(verdict) message=(verdict) { (explanation(outcome)) }
                            }
                        }
                    }
                }
            }
        }
        "\n"
    };
    document.into_string()
}

/// Gradescope's `results.json`. Every text is declared plain, since the default for the top-level
/// output allows some HTML. Hidden cases show once the grades are published.
pub(crate) fn gradescope(outline: &Outline, submission: &Submission) -> String {
    let (outcomes, mut tests) = (&submission.cases, vec![]);
    let test = |name: &str, has_passed: bool, is_hidden: bool, output, points: Option<[f64; 2]>| {
        let mut test = json!({
            "name": name,
            "status": if has_passed { "passed" } else { "failed" },
            "visibility": if is_hidden { "after_published" } else { "visible" },
            "output": Value::String(output),
        });
        if let Some([score, possible]) = points {
            (test["score"], test["max_score"]) = (score.into(), possible.into());
        }
        test
    };
    for group in outline.groups() {
        let members = group.members.iter().map(|&case| (&outline.cases[case], &outcomes[case]));
        if group.is_all_or_nothing() {
            let (passes, size) = (group.passes(outcomes), group.members.len());
            let output = format!("{passes} of {size} passed; it scores only if all do");
            let is_hidden = members.clone().any(|(entry, _)| entry.hidden);
            let points = [group.score(outcomes), group.possible()];
            tests.push(test(group.name, passes == size, is_hidden, output, Some(points)));
        }
        for (entry, outcome) in members {
            let (has_passed, possible) = (outcome.is_pass(), total([entry.points]));
            let points = [if has_passed { possible } else { 0.0 }, possible];
            let points = (!group.is_all_or_nothing()).then_some(points);
            tests.push(test(&entry.name, has_passed, entry.hidden, explanation(outcome), points));
        }
    }
    let results = json!({
        "score": submission.score,
        "execution_time": seconds(outcomes).ceil() as u64,
        "output": submission.problem,
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": tests,
    });
    format!("{results:#}\n")
}

/// A row for each student: the score, each group's, and each case's verdict.
pub(crate) fn csv(Results { suite, submissions, .. }: &Results) -> Vec<u8> {
    let groups: Vec<_> = suite.groups().into_iter().filter(|it| !it.name.is_empty()).collect();
    let mut heading = ["student", "score", "possible", "passed", "note"].map(as_text).to_vec();
    heading.extend(groups.iter().map(|group| as_text(group.name)));
    heading.extend(suite.cases.iter().map(|entry| as_text(&entry.name)));
    let possible = suite.possible().to_string();

    let mut table = csv::Writer::from_writer(vec![]);
    let mut add = |row: &[String]| table.write_record(row).expect("the rows are of one length");
    add(&heading);
    for submission @ Submission { name, score, problem, cases, .. } in submissions {
        let problem = problem.lines().next().unwrap_or_default();
        let mut row = vec![as_text(name), String::new(), possible.clone(), String::new()];
        match score {
            Some(score) => {
                (row[1], row[3]) = (score.to_string(), submission.passes().to_string());
                row.push(as_text(problem));
                row.extend(groups.iter().map(|group| group.score(cases).to_string()));
                row.extend(cases.iter().map(|outcome| outcome.verdict.name().into()));
            }
            None => row.push(format!("not judged: {problem}")),
        }
        row.resize(heading.len(), String::new());
        add(&row);
    }
    let bytes = table.into_inner().expect("writing to memory cannot fail");
    // Without this mark, Excel takes the file to be in the local code page.
    if bytes.is_ascii() { bytes } else { ["\u{feff}".as_bytes(), &bytes].concat() }
}

/// A spreadsheet would evaluate a cell that starts like a formula.
fn as_text(cell: &str) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with('\t');
    format!("{}{cell}", if is_formula { "'" } else { "" })
}
