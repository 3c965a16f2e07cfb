//! What every front end starts from: files, spans, names, diagnostics and a token cursor.

mod cursor;
mod diagnostic;
mod file;
mod names;
mod outline;
mod render;
mod request;
mod scopes;
mod stray;

pub use cursor::{Cursor, MAX_NESTING, Token, TokenKind, with_stack};
pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use file::{
    Binary, Location, MAX_SOURCE_BYTES, SourceFile, Sources, Span, read_bytes, read_source,
    read_text,
};
pub use names::{Name, Names, closest};
pub use outline::{Outline, OutlineRow, dump_tokens};
pub use render::MessageFormat;
pub use request::{Extent, Stage};
pub use scopes::Scopes;
pub use stray::Stray;
