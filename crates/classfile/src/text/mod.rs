//! Jasmin text.

mod print;
mod print_attributes;
mod words;

pub use print::{Listing, Subject};
pub use words::is_reserved;
