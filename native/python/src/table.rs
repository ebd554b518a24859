//! An opened table.

use std::collections::BTreeMap;
use std::sync::Arc;

use paimon_scan_error::Result;
use paimon_scan_query::{Query, Storage, TableRequest};
use paimon_scan_resources::Resources;
use paimon_scan_scan::ScanOptions;
use paimon_scan_table::descriptor::{from_json, parse_limited};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

use crate::batches::Batches;
use crate::plan::Plan;
use crate::waiting::run;

#[pyclass(frozen, module = "paimon_scan._native")]
pub struct Table {
    table: Arc<paimon_scan_query::QueryTable>,
    resources: Resources,
}

pub fn parsed<T: DeserializeOwned>(json: &str) -> Result<T> {
    from_json(&parse_limited(json.as_bytes())?)
}

#[pymethods]
impl Table {
    #[new]
    fn new(
        py: Python<'_>,
        name: String,
        settings: String,
        storage: BTreeMap<String, String>,
        memory: Option<usize>,
    ) -> PyResult<Self> {
        let resources = Resources::new(memory.unwrap_or(ScanOptions::default().memory_bytes));
        let spent = resources.clone();
        let table = run(py, move || {
            paimon_scan_query::QueryTable::open(
                &name,
                &parsed::<TableRequest>(&settings)?,
                Storage::of_user(storage)?,
                spent,
                None,
            )
        });
        Ok(Self { table: Arc::new(table.inspect_err(|_| resources.cancel())?), resources })
    }

    /// The query's columns, with no row.
    fn empty(&self, py: Python<'_>, query: String) -> PyResult<Batches> {
        let table = self.table.clone();
        run(py, move || Ok(Batches::new(table.read(&parsed::<Query>(&query)?)?.schema(), Vec::new())))
    }

    fn plan(&self, py: Python<'_>, query: String) -> PyResult<Plan> {
        let table = self.table.clone();
        run(py, move || table.plan(&parsed(&query)?).map(Plan::from))
    }

    /// Ends the planning that is under way, and all that comes later.
    fn cancel(&self) {
        self.resources.cancel();
    }
}
