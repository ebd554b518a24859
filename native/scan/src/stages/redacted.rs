//! Keeps stored values out of errors. Below a row filter or a mask, the value at fault may be one the user must not see.

use arrow::array::ArrayRef;
use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_table::Source;

use super::Rows;

struct Redacted(Rows);

pub(crate) fn redacted(rows: Rows) -> Rows {
    Box::new(Redacted(rows))
}

fn without_values(error: Error) -> Error {
    if error.kind() != Kind::Data {
        return error;
    }
    Error::data("a stored value cannot be cast, merged or parsed; a user with no row filter or mask is told which")
}

impl Source for Redacted {
    fn advance(&mut self) -> Result<Option<usize>> {
        self.0.advance().map_err(without_values)
    }

    fn column(&mut self, index: usize) -> Result<ArrayRef> {
        self.0.column(index).map_err(without_values)
    }
}
