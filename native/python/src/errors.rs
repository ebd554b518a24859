//! Our errors as the exceptions of `paimon_scan.errors`.

use paimon_scan_error::{Error, Kind};
use pyo3::prelude::*;

/// The library names a remedy as a descriptor spells it, and here it is an argument of the same name.
pub fn message(error: &Error) -> String {
    let message = error.to_string();
    match message.rsplit_once(r#"ask for "output": {""#) {
        Some((cause, remedy)) => format!("{cause}pass {}", remedy.replace(r#"": "#, "=").replace('}', "")),
        None => message,
    }
}

pub fn raised(error: Error) -> PyErr {
    let name = match error.kind() {
        Kind::Invalid => "InvalidError",
        Kind::Unsupported => "UnsupportedError",
        Kind::NotFound => "NotFoundError",
        Kind::Denied => "DeniedError",
        Kind::Io => "StorageError",
        Kind::Corrupt => "CorruptError",
        Kind::Data => "DataError",
        Kind::Memory => "MemoryLimitError",
        Kind::Cancelled => "CancelledError",
        Kind::Internal => "InternalError",
    };
    Python::attach(|py| {
        let exception =
            py.import("paimon_scan.errors").and_then(|errors| errors.call_method1(name, (message(&error),)));
        exception.map_or_else(|failure| failure, PyErr::from_value)
    })
}
