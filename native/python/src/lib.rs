//! `paimon_scan._native`: the query crate as Python objects. The package in `python/` gives them their public form.
//!
//! All work runs on threads of our own, which never call Python. A Python thread only waits for them (`waiting`), with
//! the GIL released and an eye on signals.

#![cfg(feature = "module")]

mod batches;
mod errors;
mod plan;
mod stream;
mod table;
mod waiting;
mod warnings;

use pyo3::prelude::*;

#[pyfunction]
fn parse_size(text: &str) -> PyResult<usize> {
    paimon_scan_query::parse_size(text).map_err(errors::raised)
}

#[pymodule(name = "_native")]
fn native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    // A panic is caught and becomes an exception. The hook is that of this module's own copy of Rust's runtime.
    std::panic::set_hook(Box::new(|_| {}));
    warnings::install();
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<table::Table>()?;
    module.add_class::<plan::Plan>()?;
    module.add_class::<batches::Batches>()?;
    module.add_class::<stream::Stream>()?;
    module.add_function(wrap_pyfunction!(parse_size, module)?)
}
