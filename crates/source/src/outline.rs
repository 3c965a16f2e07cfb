//! Trees and token lists as text, for showing a front end's stages.

use std::fmt::{self, Debug, Display};

use crate::{Location, SourceFile, Span, Token};

/// Deeper rows show their depth as a number, so that a long chain takes linear room.
const DEEPEST_INDENT: usize = 60;

/// A tree as its rows in preorder, each tied to the source that it stands for.
#[derive(Debug, Default)]
pub struct Outline {
    rows: Vec<OutlineRow>,
    depth: usize,
}

#[derive(Debug)]
pub struct OutlineRow {
    pub depth: usize,
    pub label: String,
    pub span: Span,
}

impl Outline {
    pub fn leaf(&mut self, label: impl Into<String>, span: Span) {
        self.rows.push(OutlineRow { depth: self.depth, label: label.into(), span });
    }

    /// Adds a node whose children are the rows up to the matching [`Outline::close`].
    pub fn open(&mut self, label: impl Into<String>, span: Span) {
        self.leaf(label, span);
        self.depth += 1;
    }

    pub fn close(&mut self) {
        self.depth -= 1;
    }

    pub fn rows(&self) -> &[OutlineRow] {
        &self.rows
    }

    /// The concrete tree: each token becomes a leaf of the innermost node that covers it. The
    /// nodes must be in source order.
    pub fn with_tokens<K>(self, file: &SourceFile, tokens: &[Token<K>]) -> Outline {
        let mut tokens =
            tokens.iter().map(|token| token.span).filter(|s| s.start < s.end).peekable();
        let mut concrete = Outline::default();
        let mut take_tokens = |concrete: &mut Outline, end: u32| {
            while let Some(span) = tokens.next_if(|span| span.start < end) {
                concrete.leaf(format!("`{}`", file.spell(span)), span);
            }
        };
        let mut open_ends = vec![];
        for row in self.rows.into_iter().map(Some).chain([None]) {
            for end in open_ends.drain(row.as_ref().map_or(0, |row| row.depth)..).rev() {
                take_tokens(&mut concrete, end);
                concrete.close();
            }
            if let Some(OutlineRow { label, span, .. }) = row {
                take_tokens(&mut concrete, span.start);
                concrete.open(label, span);
                open_ends.push(span.end);
            }
        }
        concrete
    }
}

impl Display for Outline {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for OutlineRow { depth, label, .. } in &self.rows {
            write!(out, "{:1$}", "", 2 * DEEPEST_INDENT.min(*depth))?;
            if *depth > DEEPEST_INDENT {
                write!(out, "[{depth}] ")?;
            }
            writeln!(out, "{label}")?;
        }
        Ok(())
    }
}

impl FromIterator<Outline> for Outline {
    /// One tree after another.
    fn from_iter<I: IntoIterator<Item = Outline>>(trees: I) -> Outline {
        Outline { rows: trees.into_iter().flat_map(|tree| tree.rows).collect(), depth: 0 }
    }
}

/// One token a row: its place, its kind and its text.
pub fn dump_tokens<K: Debug>(file: &SourceFile, tokens: &[Token<K>]) -> Outline {
    let mut dump = Outline::default();
    for Token { kind, span } in tokens {
        let Location { line, column } = file.locate(*span);
        let (place, kind) = (format!("{line}:{column}"), format!("{kind:?}"));
        let row = format!("{place:<8} {kind:<16} {}", file.spell(*span));
        dump.leaf(row.trim_end(), *span);
    }
    dump
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_go_under_the_innermost_node_that_covers_them() {
        let sources = crate::Sources::single("t", "(a)");
        let file = &sources.files()[0];
        let tokens = [0, 1, 2].map(|at| Token { kind: (), span: file.span(at..at + 1) });
        let mut tree = Outline::default();
        tree.open("group", file.span(0..3));
        tree.leaf("name", file.span(1..2));
        let text = tree.with_tokens(file, &tokens).to_string();
        assert_eq!(text, "group\n  `(`\n  name\n    `a`\n  `)`\n");
    }
}
