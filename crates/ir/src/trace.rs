//! How passes explain their decisions. It costs nothing when off.

use crate::{FuncId, Pos};

/// A decision of a pass, in words.
#[derive(Clone, Debug)]
pub struct Note {
    pub function: FuncId,
    pub pos: Pos,
    pub text: String,
}

/// A list of events that is kept only if someone asked for it.
#[derive(Debug)]
pub struct Trace<E>(Option<Vec<E>>);

impl<E> Trace<E> {
    pub fn new(enabled: bool) -> Trace<E> {
        Trace(enabled.then(Vec::new))
    }

    #[inline]
    pub fn record(&mut self, event: impl FnOnce() -> E) {
        if let Some(events) = &mut self.0 {
            events.push(event());
        }
    }

    /// The events since the last call.
    pub fn take(&mut self) -> Vec<E> {
        self.0.as_mut().map(std::mem::take).unwrap_or_default()
    }
}

impl<E> Default for Trace<E> {
    fn default() -> Trace<E> {
        Trace::new(false)
    }
}
