//! Rows of any Rust type as a [`Source`]. A column's values are made only when it is asked for.

use arrow::array::ArrayRef;
use paimon_scan_error::{Error, Result};
use paimon_scan_resources::Reservation;
use paimon_scan_table::{Field, Source, Value};

use crate::Read;

const WINDOW_ROWS: usize = 1024;

struct Rows<T, I, C> {
    fields: Vec<Field>,
    waiting: I,
    cell: C,
    window: Vec<T>,
    columns: Vec<Option<ArrayRef>>,
    memory: Reservation,
}

/// `cell` gives the value of a row in the column with this position.
pub(crate) fn lazy<T: Send + 'static>(
    read: &Read,
    rows: impl Iterator<Item = Result<T>> + Send + 'static,
    cell: impl Fn(&T, usize) -> Result<Value> + Send + 'static,
) -> Box<dyn Source> {
    let memory = read.folder().io.resources().empty_reservation();
    Box::new(Rows { fields: read.fields.clone(), waiting: rows, cell, window: Vec::new(), columns: Vec::new(), memory })
}

/// Rows that have a value for every column of the newest release.
pub(crate) fn whole(read: &Read, rows: impl IntoIterator<Item = Result<Vec<Value>>>) -> Result<Box<dyn Source>> {
    let rows: Vec<_> = rows.into_iter().collect::<Result<_>>()?;
    Ok(lazy(read, rows.into_iter().map(Ok), cell))
}

#[expect(clippy::ptr_arg, reason = "it is the `cell` of rows that are vectors")]
pub(crate) fn cell(row: &Vec<Value>, column: usize) -> Result<Value> {
    row.get(column).cloned().ok_or_else(|| no_column(column))
}

pub(crate) fn no_column(column: usize) -> Error {
    Error::internal(format!("the system table has no column {column}"))
}

pub(crate) fn int(number: Option<impl Into<i64>>) -> Value {
    number.map_or(Value::Null, |number| Value::Int(number.into()))
}

/// A count that was an `i64` where it was stored.
pub(crate) fn count(number: u64) -> Value {
    Value::Int(number as i64)
}

pub(crate) fn string(text: Option<impl Into<String>>) -> Value {
    text.map_or(Value::Null, Value::text)
}

impl<T: Send, I: Iterator<Item = Result<T>> + Send, C: Fn(&T, usize) -> Result<Value> + Send> Source for Rows<T, I, C> {
    fn advance(&mut self) -> Result<Option<usize>> {
        self.columns = vec![None; self.fields.len()];
        self.window.clear();
        self.memory.resize(WINDOW_ROWS * size_of::<T>(), "the rows of a system table")?;
        self.window = self.waiting.by_ref().take(WINDOW_ROWS).collect::<Result<_>>()?;
        Ok(Some(self.window.len()).filter(|&rows| rows > 0))
    }

    fn column(&mut self, index: usize) -> Result<ArrayRef> {
        let (slot, field) = self.columns.get_mut(index).zip(self.fields.get(index)).ok_or_else(|| no_column(index))?;
        if let Some(column) = slot {
            return Ok(column.clone());
        }
        let values: Vec<_> = self.window.iter().map(|row| (self.cell)(row, index)).collect::<Result<_>>()?;
        let column = Value::to_array(&values, &field.data_type.layout())?;
        self.memory.grow(column.get_array_memory_size(), "the rows of a system table")?;
        Ok(slot.insert(column).clone())
    }
}
