//! How passes account for their time. It costs nothing when off.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::fault;

/// The time spent in each phase, summed over functions and threads, in order of first use.
#[derive(Debug, Default)]
pub struct Timings(Option<Mutex<Vec<(&'static str, Duration)>>>);

impl Timings {
    pub fn new(enabled: bool) -> Timings {
        Timings(enabled.then(Mutex::default))
    }

    /// Runs a phase. Timed or not, a panic in it is put down to it.
    #[inline]
    pub fn time<T>(&self, phase: &'static str, work: impl FnOnce() -> T) -> T {
        let start = self.0.is_some().then(Instant::now);
        let result = fault::in_pass(phase, work);
        if let Some(start) = start {
            self.add(phase, start.elapsed());
        }
        result
    }

    fn add(&self, phase: &'static str, elapsed: Duration) {
        let Some(Ok(mut phases)) = self.0.as_ref().map(Mutex::lock) else { return };
        match phases.iter_mut().find(|(name, _)| *name == phase) {
            Some((_, total)) => *total += elapsed,
            None => phases.push((phase, elapsed)),
        }
    }

    pub fn phases(&self) -> Vec<(&'static str, Duration)> {
        self.0.as_ref().and_then(|phases| Some(phases.lock().ok()?.clone())).unwrap_or_default()
    }
}
