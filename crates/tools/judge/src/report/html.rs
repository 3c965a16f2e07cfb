//! A class as one page with no script: a grid of students by cases, and then the details.

use std::collections::BTreeMap;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::overview;
use crate::results::{Group, Outline, Results, Submission, Verdict};

pub(crate) fn html(results: &Results) -> String {
    let Results { suite, submissions, .. } = results;
    let mut verdicts: BTreeMap<Verdict, usize> = BTreeMap::new();
    for outcome in submissions.iter().flat_map(|submission| &submission.cases) {
        *verdicts.entry(outcome.verdict).or_default() += 1;
    }
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; style-src 'unsafe-inline'";
                title { (suite.title) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                h1 { (suite.title) }
                p { (overview(results)) }
                ul.legend {
                    @for (&verdict, count) in &verdicts {
                        li {
                            span class=(colour(verdict)) { (verdict.mark()) }
                            (verdict.name()) small { (count) }
                        }
                    }
                }
                div #grid { (grid(suite, submissions)) }
                @for (row, submission) in submissions.iter().enumerate() {
                    @if submission.passes() < suite.cases.len() {
                        (details(suite, row, submission))
                    }
                }
            }
        }
    };
    page.into_string()
}

fn grid(suite: &Outline, submissions: &[Submission]) -> Markup {
    let groups = suite.groups();
    let columns: Vec<(usize, &Group)> = groups
        .iter()
        .flat_map(|group| group.members.iter().map(move |&case| (case, group)))
        .collect();
    let judged = || submissions.iter().filter(|submission| submission.score.is_some());
    let edge = |case: usize, group: &Group| if group.members[0] == case { "first " } else { "" };
    html! {
        table {
            thead {
                tr {
                    th.student scope="col" { "Student" }
                    th.score scope="col" { "of " (suite.possible()) }
                    @for &(case, group) in &columns {
                        @let entry = &suite.cases[case];
                        th class={ (edge(case, group)) "case" } scope="col" {
                            span { (entry.name) @if entry.hidden { " (hidden)" } }
                        }
                    }
                }
            }
            tbody {
                @for (row, submission) in submissions.iter().enumerate() {
                    tr {
                        th.student scope="row" title=(submission.name) { (submission.name) }
                        @if let Some(score) = submission.score {
                            td.score { (score) }
                            @for &(case, group) in &columns {
                                @let verdict = submission.cases[case].verdict;
                                td class={ (edge(case, group)) (colour(verdict)) } {
                                    (cell(suite, row, case, verdict))
                                }
                            }
                        } @else {
                            td.score {}
                            td.unjudged colspan=(columns.len()) {
                                a href={ "#s" (row) } { "Not judged: an error in the set-up" }
                            }
                        }
                    }
                }
            }
            tfoot {
                tr {
                    th.student scope="row" { "Passed, in %" }
                    td.score {}
                    @for &(case, _) in &columns {
                        @let passes = judged().filter(|it| it.cases[case].is_pass()).count();
                        td { (passes * 100 / judged().count().max(1)) }
                    }
                }
            }
        }
    }
}

fn cell(suite: &Outline, row: usize, case: usize, verdict: Verdict) -> Markup {
    let target = match verdict {
        Verdict::Passed => return html! { (verdict.mark()) },
        Verdict::BuildFailed => format!("#s{row}"),
        _ => format!("#s{row}c{case}"),
    };
    let title = format!("{}: {}", suite.cases[case].name, verdict.name());
    html! { a href=(target) title=(title) { (verdict.mark()) } }
}

fn details(suite: &Outline, row: usize, submission: &Submission) -> Markup {
    let outcomes = submission.cases.iter().enumerate();
    let shown = outcomes.filter(|(_, outcome)| !outcome.is_pass() && !submission.is_unbuilt());
    html! {
        section id={ "s" (row) } {
            h2 { (submission.name) a href="#grid" { "back to the grid" } }
            @if !submission.problem.is_empty() { pre { (submission.problem) } }
            @for (case, outcome) in shown {
                article id={ "s" (row) "c" (case) } {
                    h3 {
                        span class=(colour(outcome.verdict)) { (outcome.verdict.name()) }
                        (suite.cases[case].name) @if suite.cases[case].hidden { " (hidden)" }
                    }
                    @if !outcome.detail.is_empty() { pre { (outcome.detail) } }
                    @if !outcome.diff.is_empty() {
                        details { summary { "All differences" } pre { (outcome.diff) } }
                    }
                }
            }
        }
    }
}

fn colour(verdict: Verdict) -> &'static str {
    use Verdict::*;
    match verdict {
        Passed => "good",
        WrongOutput | WronglyAccepted | WronglyRefused => "wrong",
        CompilerCrashed | BadBytecode | BadAssembly | ProgramFailed => "broken",
        TimeLimit | MemoryLimit | OutputLimit => "limit",
        BuildFailed => "unbuilt",
    }
}
