//! A planned read, or one of its splits.

use std::sync::Arc;

use paimon_scan_error::Error;
use paimon_scan_query::{Read, Remainder, Storage};
use paimon_scan_scan::ScanOptions;
use paimon_scan_table::descriptor::Document;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyType};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::batches::schema_capsule;
use crate::errors::raised;
use crate::stream::Stream;
use crate::table::parsed;
use crate::waiting::run;

/// A stream holds some batches ahead of its reader, outside the budget, so each is kept small.
const BATCH_BYTES: usize = 4 << 20;

#[pyclass(frozen, module = "paimon_scan._native")]
#[derive(Clone)]
pub struct Plan {
    read: Read,
    splits: Arc<[Vec<u8>]>,
    storage: Storage,
    #[pyo3(get)]
    snapshot: Option<i64>,
}

/// What a pickle holds beside the splits.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    descriptor: Document,
    remainder: Remainder,
    storage: Storage,
    snapshot: Option<i64>,
}

type Arguments = (String, Vec<Vec<u8>>);

impl From<paimon_scan_query::Plan> for Plan {
    fn from(plan: paimon_scan_query::Plan) -> Self {
        Self { read: plan.read, splits: plan.splits.into(), storage: plan.storage, snapshot: plan.snapshot }
    }
}

#[pymethods]
impl Plan {
    #[new]
    fn new(py: Python<'_>, stored: String, splits: Vec<Vec<u8>>) -> PyResult<Self> {
        run(py, move || {
            let Stored { descriptor, remainder, storage, snapshot } = parsed(&stored)?;
            Ok(Self { read: Read::new(descriptor, remainder)?, splits: splits.into(), storage, snapshot })
        })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, Arguments) {
        let (descriptor, remainder) = (self.read.description().clone(), self.read.remainder().clone());
        let stored = Stored { descriptor, remainder, storage: self.storage.clone(), snapshot: self.snapshot };
        (py.get_type::<Self>(), (json!(stored).to_string(), self.splits.to_vec()))
    }

    #[getter]
    fn location(&self) -> &str {
        &self.read.description().location
    }

    #[getter]
    fn columns(&self) -> Vec<&str> {
        self.read.columns().iter().map(|field| field.name.as_str()).collect()
    }

    fn schema<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        schema_capsule(py, &self.read.schema())
    }

    /// A plan for each split, or with a `size` for each piece.
    fn splits(&self, py: Python<'_>, size: Option<usize>) -> PyResult<Vec<Self>> {
        if !self.read.is_divisible() {
            return Err(raised(Error::invalid("a scan with a limit cannot be read in parts")));
        }
        let plan = self.clone();
        run(py, move || {
            let splits = size.map_or_else(|| Ok(plan.splits.to_vec()), |size| plan.read.cut(&plan.splits, size))?;
            Ok(splits.into_iter().map(|split| Self { splits: [split].into(), ..plan.clone() }).collect())
        })
    }

    /// Checks every split. `options` are the JSON of one scan, and `threads` default to the machine's cores.
    fn open(&self, py: Python<'_>, options: String, threads: Option<usize>) -> PyResult<Stream> {
        let plan = self.clone();
        run(py, move || {
            let cores = || std::thread::available_parallelism().map_or(1, usize::from);
            let given = ScanOptions::parse(options.as_bytes())?;
            let options = ScanOptions { threads: threads.unwrap_or_else(cores), batch_bytes: BATCH_BYTES, ..given };
            let options = ScanOptions { threads: options.usable_threads(), ..options };
            Ok(Stream::new(plan.read.schema(), plan.read.open(&plan.splits, &plan.storage, options)?))
        })
    }
}
