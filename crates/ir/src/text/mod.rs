//! The text form of the IR, which prints and parses back in both stages. See `docs/ir.md`.

mod lexer;
mod parse_body;
mod parse_module;
mod print;
mod spell;

pub use parse_module::parse;
pub use print::{Annotations, BodyPrinter, Lister, Subject, print};
pub use spell::{quote, spell_shape, spell_type};
