//! What every front end starts from: files, spans, names, diagnostics and a token cursor.

mod cursor;
mod diagnostic;
mod file;
mod handles;
mod names;
mod outline;
mod read;
mod render;
mod request;
mod scopes;
mod stray;
mod token;

pub use cursor::{Cursor, MAX_NESTING, with_stack};
pub use diagnostic::{Diagnostic, Diagnostics, Severity, plural};
pub use file::{Binary, Location, SourceFile, Sources, Span};
pub use names::{Ident, MOST_SUGGESTIONS, Name, Names, closest};
pub use outline::{Outline, OutlineRow, dump_tokens};
pub use read::{MAX_SOURCE_BYTES, read_bytes, read_text};
pub use render::MessageFormat;
pub use request::{Extent, Stage};
pub use scopes::Scopes;
pub use stray::Stray;
pub use token::{Token, TokenKind};
