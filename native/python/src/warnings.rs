//! The library's warnings, which wait here until a Python thread can give them to `logging`.

use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;

const MOST_WAITING: usize = 1024;

static WAITING: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub fn install() {
    paimon_scan_query::warnings::install(|warning| {
        let mut waiting = WAITING.lock().unwrap_or_else(PoisonError::into_inner);
        if waiting.len() < MOST_WAITING {
            waiting.push(warning);
        }
    });
}

pub fn log(py: Python<'_>) -> PyResult<()> {
    let waiting = std::mem::take(&mut *WAITING.lock().unwrap_or_else(PoisonError::into_inner));
    for warning in waiting {
        py.import("logging")?.call_method1("getLogger", ("paimon_scan",))?.call_method1("warning", (warning,))?;
    }
    Ok(())
}
