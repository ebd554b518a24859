//! A position in one sorted run.

use std::sync::Arc;

use arrow::array::ArrayRef;
use paimon_scan_error::{Error, Result};
use paimon_scan_resources::Reservation;
use paimon_scan_table::{Field, Source};

use crate::order::Ordered;

pub(crate) struct Run {
    source: Box<dyn Source>,
    /// Its place among the runs that the merge began with.
    pub number: usize,
    /// The rows in the current window, and the first of them that no round has taken.
    pub rows: usize,
    pub position: usize,
    /// The window's keys. They are left empty once the run is the only one.
    pub keys: Arc<Ordered>,
    memory: Reservation,
}

impl Run {
    pub fn new(source: Box<dyn Source>, number: usize, memory: Reservation) -> Self {
        Self { source, number, rows: 0, position: 0, keys: Arc::default(), memory }
    }

    pub fn remaining(&self) -> usize {
        self.rows - self.position
    }

    /// Moves to the next window if this one is used up. At the end of the run no rows remain.
    pub fn refill(&mut self) -> Result<()> {
        if self.remaining() == 0 {
            self.keys = Arc::default();
            self.rows = self.source.advance()?.unwrap_or(0);
            self.position = 0;
        }
        Ok(())
    }

    /// The key `fields` are the run's first columns.
    pub fn load_keys(&mut self, fields: &[Field], zeros_are_equal: bool) -> Result<()> {
        if self.keys.parts.is_empty() {
            self.memory.resize(self.rows * fields.len() * Ordered::BYTES_PER_VALUE, "the keys of a sorted run")?;
            let mut keys = Ordered::default();
            for (index, field) in fields.iter().enumerate() {
                keys.push(&self.column(index)?, field.data_type.nullable, zeros_are_equal)?;
            }
            self.keys = Arc::new(keys);
        }
        Ok(())
    }

    pub fn column(&mut self, index: usize) -> Result<ArrayRef> {
        let column = self.source.column(index)?;
        if column.len() != self.rows {
            return Err(Error::internal(format!("a window of {} rows has a column of {}", self.rows, column.len())));
        }
        Ok(column)
    }

    /// How many of the next `limit` rows pass `test`, which holds up to some row and not after. It gallops, so a short
    /// answer is cheap.
    pub fn count_while(&self, limit: usize, test: impl Fn(usize) -> bool) -> usize {
        let (mut low, mut step) = (0, 1);
        while low + step <= limit && test(self.position + low + step - 1) {
            low += step;
            step *= 2;
        }
        let mut high = limit.min(low + step - 1);
        while low < high {
            let middle = low.midpoint(high);
            if test(self.position + middle) { low = middle + 1 } else { high = middle }
        }
        low
    }
}
