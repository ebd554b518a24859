//! Filters that a host adds to an open scan.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use paimon_scan_error::{Context, Result};
use paimon_scan_table::descriptor::{FilterMode, from_json, parse_limited};

use crate::reader::{DescribedTable, Queries};

/// A handle that any thread may use, also while another reads the scan.
#[derive(Clone)]
pub struct LateFilters {
    table: Arc<DescribedTable>,
    queries: Arc<Mutex<Arc<Queries>>>,
}

impl LateFilters {
    pub(crate) fn new(table: Arc<DescribedTable>, queries: Arc<Queries>) -> Self {
        Self { table, queries: Arc::new(Mutex::new(queries)) }
    }

    /// Adds a hint, in the descriptor's JSON. One that is refused leaves the scan as it was.
    pub fn add(&self, json: &[u8]) -> Result<()> {
        let condition = parse_limited(json).and_then(|json| from_json(&json)).within(|| "filter")?;
        let mut queries = self.lock();
        *queries = self.table.filtered(&queries, &(condition, FilterMode::Hint))?;
        Ok(())
    }

    pub(crate) fn queries(&self) -> Arc<Queries> {
        self.lock().clone()
    }

    fn lock(&self) -> MutexGuard<'_, Arc<Queries>> {
        self.queries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
