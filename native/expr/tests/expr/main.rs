//! The crate through its public functions.
#![allow(clippy::unwrap_used)]

mod access;
mod casts;
mod filters;

use paimon_scan_table::literal::Literal;
use paimon_scan_table::{DataType, Value};

fn type_of(text: &str) -> DataType {
    DataType::parse_atomic(text).unwrap()
}

/// A value as descriptors spell it, or `NULL`.
fn value(text: &str, data_type: &DataType) -> Value {
    if text == "NULL" {
        return Value::Null;
    }
    let (Literal::Exact(value) | Literal::JustAbove(value)) = Literal::parse(text, data_type).unwrap();
    value
}
