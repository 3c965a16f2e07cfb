//! The stages of the front end as outlines.

mod symbols;
mod tree;

pub(crate) use symbols::symbols;
pub(crate) use tree::tree;
