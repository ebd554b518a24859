//! Cuts windows into batches within the host's caps, and joins those that a filter left tiny.

use std::collections::HashMap;

use arrow::array::{ArrayRef, RecordBatch, RecordBatchOptions, new_null_array};
use arrow::compute::concat;
use arrow::datatypes::{DataType as ArrowType, SchemaRef};
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_resources::{Reservation, Resources};
use paimon_scan_table::WindowCaps;
use paimon_scan_table::types::is_blank;

use super::arrays::export;
use super::dictionary;
use super::size::exported_bytes;
use crate::stages::Cursor;

/// A batch goes to the host once it reaches this fraction of either cap. Fuller ones are not worth a second copy.
const ENOUGH: usize = 8;

pub(crate) struct Batcher {
    schema: SchemaRef,
    caps: WindowCaps,
    parts: Vec<RecordBatch>,
    rows: usize,
    memory: Reservation,
}

impl Batcher {
    pub(crate) fn new(schema: SchemaRef, caps: WindowCaps, resources: &Resources) -> Self {
        Self { schema, caps, parts: Vec::new(), rows: 0, memory: resources.empty_reservation() }
    }

    /// Takes up to `most` of the cursor's available rows and returns how many. 0 means that the batch is full.
    pub(crate) fn take_from(&mut self, cursor: &mut Cursor, most: usize) -> Result<usize> {
        let mut rows = most.min(self.caps.rows - self.rows);
        let fields = self.schema.fields();
        let columns = (0..fields.len()).map(|index| cursor.peek(index, rows)).collect::<Result<Vec<_>>>()?;
        let size = |rows| -> usize {
            columns.iter().zip(fields).map(|(array, field)| exported_bytes(array, field.data_type(), 0..rows)).sum()
        };
        let room = self.caps.bytes.saturating_sub(self.memory.bytes());
        let mut bytes = size(rows);
        while bytes > room && rows > 1 {
            rows = (rows as u128 * room as u128 / bytes as u128).max(1) as usize;
            bytes = size(rows);
        }
        if bytes > room && !self.parts.is_empty() {
            return Ok(0);
        }
        self.memory.grow(bytes, "a batch")?;
        let mut nulls = HashMap::new();
        let exported = columns.iter().zip(fields).map(|(array, field)| -> Result<ArrayRef> {
            if is_blank(array) {
                let shared = nulls.entry(field.data_type());
                return Ok(shared.or_insert_with(|| new_null_array(field.data_type(), rows)).clone());
            }
            let array = if rows == array.len() { array.clone() } else { array.slice(0, rows) };
            export(&array, field.data_type()).within(|| format!("column {:?}", field.name()))
        });
        self.parts.push(self.batch(exported.collect::<Result<_>>()?, rows)?);
        self.rows += rows;
        cursor.consume(rows);
        Ok(rows)
    }

    pub(crate) fn has_enough(&self) -> bool {
        self.rows > self.caps.rows / ENOUGH
            || self.rows == self.caps.rows
            || self.memory.bytes() > self.caps.bytes / ENOUGH
    }

    /// The rows taken so far. From here on their memory is the host's.
    pub(crate) fn finish(&mut self) -> Result<Option<RecordBatch>> {
        let batch = if self.parts.len() > 1 {
            self.memory.grow(self.memory.bytes(), "a batch")?;
            let columns = (0..self.schema.fields().len()).map(|index| self.joined(index));
            Some(self.batch(columns.collect::<Result<_>>()?, self.rows)?)
        } else {
            self.parts.pop()
        };
        self.discard();
        Ok(batch)
    }

    fn joined(&self, column: usize) -> Result<ArrayRef> {
        let parts: Vec<_> = self.parts.iter().map(|part| part.column(column).as_ref()).collect();
        match self.schema.field(column).data_type() {
            target @ ArrowType::Dictionary(..) => export(&dictionary::joined_views(&parts)?, target),
            _ => concat(&parts).map_err(Error::internal),
        }
    }

    fn batch(&self, columns: Vec<ArrayRef>, rows: usize) -> Result<RecordBatch> {
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        RecordBatch::try_new_with_options(self.schema.clone(), columns, &options).map_err(Error::internal)
    }

    fn discard(&mut self) {
        self.parts.clear();
        self.rows = 0;
        self.memory.clear();
    }
}
