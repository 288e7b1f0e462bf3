//! Cancellation and progress, shared between a computation and whoever waits for it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::{Error, Result};

#[derive(Debug, Default)]
pub struct Monitor {
    cancelled: AtomicBool,
    done: AtomicUsize,
    total: AtomicUsize,
}

impl Monitor {
    /// Makes the computation return [`Error::Interrupted`] at its next check.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Units of work done and expected. The total is 0 while unknown.
    pub fn progress(&self) -> (usize, usize) {
        (self.done.load(Relaxed), self.total.load(Relaxed))
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }

    pub(crate) fn expect(&self, units: usize) {
        self.total.fetch_add(units, Relaxed);
    }

    pub(crate) fn reach(&self, units: usize) {
        self.done.fetch_max(units, Relaxed);
    }

    pub(crate) fn advance(&self, units: usize) {
        self.done.fetch_add(units, Relaxed);
    }
}
