//! From spans to files and lines.

use lectern_source::{Location, Sources, Span};

/// Where the nodes of a tree stand in the program's files. A tree that was read from a dump has
/// spans in the dump, and lines elsewhere.
pub trait Places {
    fn file_names(&self) -> Vec<String>;

    /// An index into [`Places::file_names`].
    fn file(&self, span: Span) -> usize;

    /// It is quickest for a span on or just after `near_line`.
    fn locate(&self, span: Span, near_line: u32) -> Location;
}

impl Places for Sources {
    fn file_names(&self) -> Vec<String> {
        self.files().iter().map(|file| file.name.clone()).collect()
    }

    fn file(&self, span: Span) -> usize {
        self.index_of(span)
    }

    fn locate(&self, span: Span, near_line: u32) -> Location {
        self.file_of(span).locate_near(span, near_line)
    }
}
