//! A position in one sorted run.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use arrow::array::ArrayRef;
use paimon_scan_error::{Error, Result};
use paimon_scan_resources::Reservation;
use paimon_scan_table::predicate::{Leaf, Op};
use paimon_scan_table::{Field, Hints, Predicate, Source, Value};

use crate::order::Ordered;

/// A key to seek to.
#[derive(Clone)]
pub(crate) struct Key {
    keys: Arc<Ordered>,
    row: usize,
    /// Fails only lower keys.
    floor: Arc<Predicate>,
}

impl Key {
    pub fn compare(&self, other: &Self) -> Ordering {
        self.keys.compare(self.row, &other.keys, other.row)
    }
}

/// How the keys of runs are read.
pub(crate) struct KeyColumns {
    /// The first columns of each run.
    pub fields: Vec<Field>,
    pub zeros_are_equal: bool,
}

/// The rows that one run gives to a round.
pub(crate) struct Stretch {
    pub run: usize,
    pub rows: Range<usize>,
    /// The record number of the first row. Records are numbered through the stretches.
    pub first: usize,
}

impl Stretch {
    pub fn records(&self) -> Range<usize> {
        self.first..self.first + self.rows.len()
    }
}

pub(crate) struct Run {
    source: Box<dyn Source>,
    /// Its place among the runs that the merge began with.
    pub number: usize,
    /// The rows in the current window, and the first of them that no round has taken.
    pub rows: usize,
    pub position: usize,
    /// The window's keys. They are left empty once the run is the only one.
    pub keys: Arc<Ordered>,
    hints: Hints,
    memory: Reservation,
}

impl Run {
    pub fn new(source: Box<dyn Source>, number: usize, memory: Reservation) -> Self {
        Self { source, number, rows: 0, position: 0, keys: Arc::default(), hints: Hints::default(), memory }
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

    pub fn load_keys(&mut self, KeyColumns { fields, zeros_are_equal }: &KeyColumns) -> Result<()> {
        if self.keys.parts.is_empty() {
            self.memory.resize(self.rows * fields.len() * Ordered::BYTES_PER_VALUE, "the keys of a sorted run")?;
            let mut keys = Ordered::default();
            for (index, field) in fields.iter().enumerate() {
                keys.push(&self.column(index)?, field.data_type.nullable, *zeros_are_equal)?;
            }
            self.keys = Arc::new(keys);
        }
        Ok(())
    }

    /// Lets later windows leave out the records that fail `filter`.
    pub fn thin(&mut self, filter: &Arc<Predicate>) {
        self.hints.filter = Some(filter.clone());
        self.source.hint(&self.hints);
    }

    pub fn key(&mut self, row: usize, columns: &KeyColumns) -> Result<Key> {
        self.load_keys(columns)?;
        let mut values = Vec::new();
        for (index, field) in columns.fields.iter().enumerate() {
            // A filter may tell two zeros apart that are one key.
            let value = Value::at(&self.column(index)?, row)?;
            if value.is_null() || field.data_type.kind.is_float() || field.data_type.kind.is_nested() {
                break;
            }
            values.push((field, value));
        }
        let floor = values.into_iter().rfold(Predicate::TRUE, |rest, (field, value)| {
            let test = |op| Predicate::Leaf(Leaf::comparing(field, op, value.clone()));
            Predicate::all([test(Op::Ge), Predicate::any([test(Op::Gt), rest])])
        });
        Ok(Key { keys: self.keys.clone(), row, floor: Arc::new(floor) })
    }

    /// Passes the records that compare to `key` as `passed` or below, and returns how many of them had been decoded.
    pub fn seek(&mut self, key: &Key, passed: Ordering, columns: &KeyColumns) -> Result<usize> {
        let mut decoded = 0;
        loop {
            if self.remaining() == 0 {
                self.hints.floor = Some(key.floor.clone());
                self.source.hint(&self.hints);
                self.refill()?;
                if self.remaining() == 0 {
                    return Ok(decoded);
                }
            }
            self.load_keys(columns)?;
            let count = self.count_while(self.remaining(), |row| self.keys.compare(row, &key.keys, key.row) <= passed);
            (self.position, decoded) = (self.position + count, decoded + count);
            if self.remaining() > 0 {
                return Ok(decoded);
            }
        }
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
