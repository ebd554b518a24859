//! What a scan may spend and has spent: its memory budget, its cancellation flag and its metrics.
//!
//! One [`Resources`] is made per scan and cloned into every part of it. Reserve memory before allocating it, and keep
//! the [`Reservation`] for as long as the allocation lives.

mod memory;
mod metrics;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use memory::Reservation;
pub use metrics::{Counter, Timer};
use paimon_scan_error::{Error, Kind, Result};

#[derive(Clone, Debug)]
pub struct Resources(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    budget: memory::Budget,
    cancelled: AtomicBool,
    counters: metrics::Counters,
}

impl Resources {
    pub fn new(memory_bytes: usize) -> Self {
        Self(Arc::new(Shared {
            budget: memory::Budget::new(memory_bytes),
            cancelled: AtomicBool::new(false),
            counters: metrics::Counters::default(),
        }))
    }

    /// May be called from any thread.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn check_cancelled(&self) -> Result<()> {
        if self.0.cancelled.load(Ordering::Relaxed) {
            return Err(Error::new(Kind::Cancelled, "the scan was cancelled"));
        }
        Ok(())
    }
}
