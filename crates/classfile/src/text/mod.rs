//! Jasmin text.

mod print;
mod print_attributes;
mod words;

pub(crate) use print::{Listing, Subject};
pub(crate) use print_attributes::{ANNOTATION_LISTS, CLASS_LISTS};
pub use words::is_reserved;
pub(crate) use words::{ACCESS_WORDS, mnemonic};
