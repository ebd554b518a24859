//! `$binlog`: every column as an array. In a stream, a `-U` and the record after it are one row, `[before, after]`.

use arrow::array::{ArrayRef, AsArray, UInt32Array};
use arrow::buffer::OffsetBuffer;
use arrow::compute::{concat, take};
use arrow::datatypes::Int8Type;
use paimon_scan_error::{Error, Result};
use paimon_scan_table::types::layout::list_array;
use paimon_scan_table::{Field, Source, special};

use crate::stages::Rows;

struct Binlog {
    input: Rows,
    ids: Vec<i32>,
    pairs_updates: bool,
    ended: bool,
    /// The columns of the records behind the current window, then of a last `-U` that waits for its partner.
    records: Vec<ArrayRef>,
    /// Where each row's records start.
    starts: OffsetBuffer<i32>,
}

/// `columns` starts with the row kind. It, the sequence number and the places stay single values.
pub(super) fn pack(input: Rows, columns: &[Field], pairs_updates: bool) -> Rows {
    let ids = columns.iter().map(|field| field.id).collect();
    Box::new(Binlog { input, ids, pairs_updates, ended: false, records: Vec::new(), starts: OffsetBuffer::new_empty() })
}

impl Binlog {
    fn used(&self) -> usize {
        self.starts[self.starts.len() - 1] as usize
    }

    /// Keeps the records that no row has used, and adds the input's next window.
    fn refill(&mut self) -> Result<()> {
        let used = self.used();
        let waiting: Vec<ArrayRef> = self.records.iter().map(|all| all.slice(used, all.len() - used)).collect();
        self.ended = self.ended || self.input.advance()?.is_none();
        if self.ended {
            self.records = waiting;
            return Ok(());
        }
        let joined = (0..self.ids.len()).map(|index| match (waiting.get(index), self.input.column(index)?) {
            (Some(waiting), next) if !waiting.is_empty() => concat(&[waiting, &next]).map_err(Error::internal),
            (_, next) => Ok(next),
        });
        self.records = joined.collect::<Result<_>>()?;
        Ok(())
    }
}

impl Source for Binlog {
    fn advance(&mut self) -> Result<Option<usize>> {
        loop {
            self.refill()?;
            let mut kinds = self.records.first().map_or(&[][..], |kinds| kinds.as_primitive::<Int8Type>().values());
            let mut lengths = Vec::new();
            while let Some(&kind) = kinds.first() {
                let length = if self.pairs_updates && kind == special::UPDATE_BEFORE { 2 } else { 1 };
                if length > kinds.len() && !self.ended {
                    break;
                }
                lengths.push(length.min(kinds.len()));
                kinds = kinds.get(length..).unwrap_or_default();
            }
            let rows = lengths.len();
            self.starts = OffsetBuffer::from_lengths(lengths);
            if rows > 0 || self.ended {
                return Ok(Some(rows).filter(|&rows| rows > 0));
            }
        }
    }

    fn column(&mut self, index: usize) -> Result<ArrayRef> {
        let records = &self.records[index];
        let rows = self.starts.windows(2);
        let picked: UInt32Array = match self.ids[index] {
            special::VALUE_KIND_ID => rows.map(|row| row[1] as u32 - 1).collect(),
            id if id == special::SEQUENCE_NUMBER_ID || special::is_place(id) => rows.map(|row| row[0] as u32).collect(),
            _ => return list_array(self.starts.clone(), records.slice(0, self.used()), None),
        };
        take(records, &picked, None).map_err(Error::internal)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow::array::{Int8Array, Int32Array};
    use paimon_scan_table::{Batches, TypeKind, Value};

    use super::*;

    #[test]
    fn an_update_is_one_row_wherever_windows_end() {
        let kinds = [0, 1, 2, 3, 1, 1, 1];
        let ints = |values: &[i64]| Value::List(values.iter().copied().map(Value::Int).collect());
        let expected = [(0, ints(&[0])), (2, ints(&[1, 2])), (3, ints(&[3])), (1, ints(&[4, 5])), (1, ints(&[6]))];
        for size in 1..=kinds.len() {
            let windows = kinds.chunks(size).enumerate().map(|(i, kinds)| {
                let values = Int32Array::from_iter_values((0..kinds.len()).map(|row| (i * size + row) as i32));
                (kinds.len(), vec![Arc::new(Int8Array::from(kinds.to_vec())) as ArrayRef, Arc::new(values)])
            });
            let columns = [special::value_kind(), Field::new(0, "v", TypeKind::Int)];
            let mut packed = pack(Box::new(Batches::new(windows)), &columns, true);
            let mut rows = Vec::new();
            while packed.advance().unwrap().is_some() {
                let [kinds, values] = [0, 1].map(|index| Value::all(&packed.column(index).unwrap()).unwrap());
                rows.extend(kinds.iter().map(|kind| kind.as_int().unwrap()).zip(values));
            }
            assert_eq!(rows, expected, "windows of {size}");
        }
    }
}
