//! The explorer: every stage and decision of a compilation, as one self-contained page.
//!
//! ```text
//! the real passes ─► program ─► story ─► deck ─► page ─► the script in `page/`
//!                    watches    steps with  data    packs    lays out and draws,
//!                    them       reasons             it       on demand
//! ```
//!
//! Nothing here decides anything. A [`story`] replays the events of a pass only to find the numbers
//! and names that its reasons quote.

mod deck;
mod page;
mod program;
mod source_map;
pub mod story;

pub use deck::{At, Deck, NOWHERE, Rows, Step};
pub use page::{Page, View};
pub use program::links::{Links, links};
pub use program::{explore, native};
pub use source_map::SourceMap;
