//! The memory budget.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use paimon_scan_error::{Error, Kind, Result};

use crate::Resources;

#[derive(Debug)]
pub(crate) struct Budget {
    limit: usize,
    used: AtomicUsize,
    peak: AtomicUsize,
}

impl Budget {
    pub(crate) fn new(limit: usize) -> Self {
        Self { limit, used: AtomicUsize::new(0), peak: AtomicUsize::new(0) }
    }

    /// Takes `bytes` if use then stays within `ceiling`; otherwise returns the present use.
    fn take(&self, bytes: usize, ceiling: usize) -> Result<(), usize> {
        let before =
            self.used.fetch_update(Relaxed, Relaxed, |used| used.checked_add(bytes).filter(|&n| n <= ceiling))?;
        self.peak.fetch_max(before + bytes, Relaxed);
        Ok(())
    }
}

/// Bytes of the budget, given back on drop.
#[derive(Debug)]
#[must_use]
pub struct Reservation {
    resources: Resources,
    bytes: usize,
}

impl Resources {
    /// Reserves `bytes` for `what`, or says by how much the budget is too small.
    pub fn reserve(&self, bytes: usize, what: &str) -> Result<Reservation> {
        let mut reservation = self.empty_reservation();
        reservation.resize(bytes, what)?;
        Ok(reservation)
    }

    /// Reserves for work that can wait, such as prefetching. It is granted only from the lower half of the budget, so
    /// that it leaves room for work that cannot.
    pub fn reserve_spare(&self, bytes: usize) -> Option<Reservation> {
        let budget = &self.0.budget;
        budget.take(bytes, budget.limit / 2).ok().map(|()| Reservation { resources: self.clone(), bytes })
    }

    pub fn empty_reservation(&self) -> Reservation {
        Reservation { resources: self.clone(), bytes: 0 }
    }

    pub fn memory_limit(&self) -> usize {
        self.0.budget.limit
    }

    pub fn memory_used(&self) -> usize {
        self.0.budget.used.load(Relaxed)
    }

    pub fn memory_peak(&self) -> usize {
        self.0.budget.peak.load(Relaxed)
    }
}

impl Reservation {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn resize(&mut self, bytes: usize, what: &str) -> Result<()> {
        let budget = &self.resources.0.budget;
        if bytes > self.bytes {
            let more = bytes - self.bytes;
            budget.take(more, budget.limit).map_err(|used| {
                let limit = budget.limit;
                let message = format!(
                    "{what} needs {more} more bytes, but {used} of the scan's memory budget of {limit} are in use; \
                     raise the budget to at least {}",
                    used.saturating_add(more)
                );
                Error::new(Kind::Memory, message)
            })?;
        } else {
            budget.used.fetch_sub(self.bytes - bytes, Relaxed);
        }
        self.bytes = bytes;
        Ok(())
    }

    pub fn grow(&mut self, bytes: usize, what: &str) -> Result<()> {
        self.resize(self.bytes.saturating_add(bytes), what)
    }

    pub fn clear(&mut self) {
        self.resources.0.budget.used.fetch_sub(std::mem::take(&mut self.bytes), Relaxed);
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_takes_nothing_and_names_the_budget_needed() {
        let resources = Resources::new(100);
        let held = resources.reserve(60, "a page").unwrap();
        let error = resources.reserve(50, "a dictionary").unwrap_err();
        assert_eq!(error.kind(), Kind::Memory);
        assert!(error.to_string().contains("a dictionary") && error.to_string().ends_with("at least 110"));
        assert!(resources.reserve(usize::MAX, "a lie").is_err());
        drop(held);
        assert_eq!((resources.memory_used(), resources.memory_peak()), (0, 60));
    }

    #[test]
    fn spare_reservations_leave_half_the_budget() {
        let resources = Resources::new(100);
        let _prefetch = resources.reserve_spare(50).unwrap();
        assert!(resources.reserve_spare(1).is_none());
        assert!(resources.reserve(50, "a page").is_ok());
    }
}
