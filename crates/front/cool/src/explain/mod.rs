//! Errors in lectern's own words.

mod semantics;
mod syntax;

pub(crate) use semantics::static_errors;
pub(crate) use syntax::{lexical_errors, syntax_errors};
