//! Diagnostics as text, for people, editors and scripts.

use annotate_snippets::{Annotation, AnnotationKind, Level, Renderer, Snippet};
use serde_json::json;

use crate::{Diagnostic, Diagnostics, Location, Severity, Sources, Span};

/// Past this many, more snippets help nobody. The other formats list all that was kept.
const MOST_SNIPPETS: usize = 100;
/// More of a line than any terminal shows after a mark starts.
const MOST_BYTES_AHEAD: usize = 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MessageFormat {
    /// The source line with a caret, styled with ANSI codes for the output stream to keep or strip.
    #[default]
    Human,
    /// `FILE:LINE:COLUMN: error: text`.
    Short,
    /// One JSON object a line.
    Json,
}

impl Diagnostics {
    /// Everything found, in source order.
    pub fn render(&self, sources: &Sources, format: MessageFormat) -> String {
        let mut sorted: Vec<&Diagnostic> = self.all().iter().collect();
        sorted.sort_by_key(|diagnostic| diagnostic.span.start);
        let (render, most): (fn(&Diagnostic, &Sources) -> String, usize) = match format {
            MessageFormat::Human => (human, MOST_SNIPPETS),
            MessageFormat::Short => (short, usize::MAX),
            MessageFormat::Json => (json, usize::MAX),
        };
        let mut text: String = sorted.iter().take(most).map(|d| render(d, sources)).collect();
        if sorted.len() > most {
            let more = sorted.len() - most;
            let (count, listed) =
                if self.is_cut_short() { ("over ", "more") } else { ("", "them all") };
            text +=
                &format!("and {count}{more} more; `check --message-format short` lists {listed}\n");
        }
        text
    }
}

fn human(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let primary = snippet(sources, diagnostic.span, AnnotationKind::Primary, None);
    let related = (diagnostic.related.iter())
        .map(|(span, label)| snippet(sources, *span, AnnotationKind::Context, Some(label)));
    let report = level
        .primary_title(&diagnostic.message)
        .element(primary)
        .elements(related)
        .elements(diagnostic.help.iter().map(|help| Level::HELP.message(help)));
    Renderer::styled().render(&[report]) + "\n\n"
}

/// The first line of a span, marked.
fn snippet<'a>(
    sources: &'a Sources,
    span: Span,
    kind: AnnotationKind,
    label: Option<&'a String>,
) -> Snippet<'a, Annotation<'a>> {
    let file = sources.file_of(span);
    let Location { line, column } = file.locate(span);
    let bytes = file.line(line);
    let (before, rest) = bytes.split_at(bytes.len().min(column as usize - 1));
    let rest = &rest[..rest.len().min(MOST_BYTES_AHEAD)];
    let (marked, after) = rest.split_at(rest.len().min((span.end - span.start) as usize));
    let [before, marked, after] = [before, marked, after].map(String::from_utf8_lossy);
    Snippet::source(format!("{before}{marked}{after}\n"))
        .path(&file.name)
        .line_start(line as usize)
        .annotation(kind.span(before.len()..before.len() + marked.len()).label(label))
}

fn short(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let (file, Location { line, column }) = place(sources, diagnostic.span);
    format!("{file}:{line}:{column}: {}: {}\n", severity(diagnostic), diagnostic.message)
}

fn json(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let located = |span: Span, message: &str| {
        let ((file, start), (_, end)) = (place(sources, span), place(sources, span.after()));
        json!({
            "file": file, "line": start.line, "column": start.column,
            "end_line": end.line, "end_column": end.column, "message": message,
        })
    };
    let mut object = located(diagnostic.span, &diagnostic.message);
    object["severity"] = severity(diagnostic).into();
    object["related"] = diagnostic.related.iter().map(|(at, label)| located(*at, label)).collect();
    object["help"] = diagnostic.help.clone().into();
    format!("{object}\n")
}

fn severity(diagnostic: &Diagnostic) -> &'static str {
    match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}

/// The file and start of a span, with the column in characters, as editors count.
fn place(sources: &Sources, span: Span) -> (&str, Location) {
    let file = sources.file_of(span);
    (&file.name, file.locate_character(span))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_and_errors_come_in_source_order() {
        let sources = Sources::single("t.cmm", "a\n\"é\" b\n");
        let file = &sources.files()[0];
        let mut found = Diagnostics::default();
        found.push(Diagnostic::error(file.span(7..8), "second"));
        found.push(Diagnostic::warning(file.span(0..1), "first"));
        let text = found.render(&sources, MessageFormat::Short);
        assert_eq!(text, "t.cmm:1:1: warning: first\nt.cmm:2:5: error: second\n");
    }

    #[test]
    fn a_line_that_is_not_utf8_still_shows() {
        let sources = Sources::single("t.cmm", &b"\xe9\xe9 bad"[..]);
        let mut found = Diagnostics::default();
        found.push(Diagnostic::error(sources.files()[0].span(3..6), "no"));
        assert!(found.render(&sources, MessageFormat::Human).contains("^^^"));
    }
}
