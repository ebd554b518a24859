//! A top-level column that lags behind the window until it is asked for.

use std::ops::Range;

use arrow::array::ArrayRef;
use paimon_scan_error::{Error, Result};

use crate::column::Column;
use crate::stripe::Stripe;

pub struct Cursor {
    column: Column,
    /// The row of the stripe that the column stands at.
    row: u64,
}

impl Cursor {
    pub fn new(column: Column) -> Self {
        Self { column, row: 0 }
    }

    pub fn read(&mut self, rows: Range<u64>, stripe: &Stripe) -> Result<ArrayRef> {
        if rows.start < self.row {
            return Err(Error::internal("an ORC column was asked for twice in one window"));
        }
        // A seek passes whole chunks without fetching or decompressing them.
        if let Some(group) = rows.start.checked_div(stripe.stride)
            && group * stripe.stride > self.row
            && self.column.can_seek(stripe)?
        {
            self.column.seek(group as usize)?;
            self.row = group * stripe.stride;
        }
        if rows.start > self.row {
            self.column.skip(rows.start - self.row)?;
        }
        self.row = rows.end;
        self.column.read((rows.end - rows.start) as usize, None, &stripe.storage.resources)
    }
}
