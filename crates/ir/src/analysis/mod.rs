//! Facts about a function or a module that many passes and back ends need.
//!
//! The analyses of a function are recomputed in place, so that their buffers are reused. They see
//! only the blocks that the entry reaches.

mod calls;
mod cfg;
mod dominators;
mod loops;
mod reach;
mod summary;

pub use calls::CallGraph;
pub use cfg::Cfg;
pub use dominators::Dominators;
pub use loops::{Loop, LoopData, Loops};
pub use reach::reach;
