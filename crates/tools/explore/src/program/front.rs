//! The front end's stages, and what it had to say.

use std::collections::BTreeSet;

use lectern_driver::Compilation;
use lectern_source::{Diagnostics, MessageFormat, Outline, Severity, Stage};

use crate::deck::notice;
use crate::{Deck, Rows, SourceMap, View};

/// Deeper rows are not indented further, so that a long chain takes linear room.
const DEEPEST_INDENT: usize = 60;

pub(super) struct Front {
    pub views: Vec<View>,
    pub keywords: Vec<String>,
    /// The first phase that found an error.
    pub refuser: Option<&'static str>,
}

pub(super) fn views(compilation: &Compilation, map: &SourceMap) -> Front {
    let mut front = Front { views: vec![], keywords: vec![], refuser: None };
    for &stage in compilation.language().stages {
        let (title, phase) = match stage {
            Stage::Tokens => ("Tokens", "lexer"),
            Stage::Cst => ("Parse tree", "parser"),
            Stage::Ast => ("AST", "parser"),
            Stage::Symbols => ("Scopes", "checker"),
            Stage::Typed => ("Types", "checker"),
        };
        let (outline, found) = compilation.outline(stage);
        // A lexer that gives nothing is a reader, which parses as well.
        let phase = if stage == Stage::Tokens && outline.is_none() { "reader" } else { phase };
        front.refuser = front.refuser.or(found.has_errors().then_some(phase));
        let deck = match outline {
            Some(outline) if stage == Stage::Tokens => {
                tokens(&outline, map, &mut front.keywords).into_listing()
            }
            Some(outline) => tree(&outline, map).into_listing(),
            None => notice(format!(
                "This stage was not reached: the {} refused the program.",
                front.refuser.unwrap_or(phase)
            )),
        };
        let kind = if stage == Stage::Tokens { "tokens" } else { "outline" };
        front.views.push(View::new(stage.name(), title, kind, vec![deck]));
    }
    front
}

/// A keyword is a token whose kind is named after its text.
fn tokens(outline: &Outline, map: &SourceMap, keywords: &mut Vec<String>) -> Rows {
    let (mut rows, mut found) = (Rows::default(), BTreeSet::new());
    for row in outline.rows() {
        let (_place, rest) = row.label.split_once(' ').unwrap_or_default();
        let (kind, text) = rest.trim_start().split_once(' ').unwrap_or((rest.trim_start(), ""));
        if text.trim_start().eq_ignore_ascii_case(kind) {
            found.insert(text.trim_start());
        }
        rows.push(rest.trim_start(), map.span(row.span));
    }
    keywords.extend(found.into_iter().map(String::from));
    rows
}

fn tree(outline: &Outline, map: &SourceMap) -> Rows {
    let mut rows = Rows::default();
    for row in outline.rows() {
        rows.push("  ".repeat(row.depth.min(DEEPEST_INDENT)) + &row.label, map.span(row.span));
    }
    rows
}

/// The errors and warnings, if there are any, each as a step with its full text as the mark.
pub(super) fn messages(
    compilation: &Compilation,
    refuser: Option<&str>,
    map: &SourceMap,
) -> Option<View> {
    const MOST_MESSAGES: usize = 200;
    let (found, sources) = compilation.diagnostics();
    let mut deck = Deck::new(true);
    for diagnostic in found.all().iter().take(MOST_MESSAGES) {
        let mut alone = Diagnostics::default();
        alone.push(diagnostic.clone());
        let full =
            anstream::adapter::strip_str(&alone.render(sources, MessageFormat::Human)).to_string();
        let lead = match diagnostic.severity {
            Severity::Error if deck.steps.is_empty() => {
                format!("The {} refused the program", refuser.unwrap_or("front end"))
            }
            Severity::Error => "Error".into(),
            Severity::Warning => "Warning".into(),
        };
        let title =
            format!("Line {}", sources.file_of(diagnostic.span).locate(diagnostic.span).line);
        deck.say(
            title,
            format!("{lead}: {}.", diagnostic.message),
            map.span(diagnostic.span),
            full,
        );
    }
    let title = if found.has_errors() { "Errors" } else { "Warnings" };
    (!deck.steps.is_empty()).then(|| View::new("messages", title, "messages", vec![deck.to_json()]))
}
