//! The passes that make objects cheap.

pub(crate) mod devirtualize;
pub(crate) mod escape;
pub(crate) mod nulls;
pub(crate) mod sink;

use lectern_ir::{Module, Stage};

/// Whether every allocation and call of the program is in sight, as those of a fragment are not.
pub(crate) fn is_whole_and_typed(module: &Module) -> bool {
    module.decls.entry.is_some() && module.functions().all(|body| body.stage == Stage::Typed)
}
