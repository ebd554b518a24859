//! The first rows in an order. It holds about twice as many as are wanted, on the scan's budget.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, Int64Array, RecordBatch, UInt32Array};
use arrow::compute::{SortColumn, SortOptions, concat_batches, lexsort_to_indices, take_record_batch};
use arrow::datatypes::{DataType as ArrowType, Float32Type, Float64Type};
use paimon_scan_error::{Error, Result};
use paimon_scan_resources::{Reservation, Resources};
use paimon_scan_table::{Field, Value};

use super::{Order, operand};

const BATCH_ROWS: usize = 4096;
/// Rows are held, then joined, then picked.
const COPIES: usize = 3;
const WHAT: &str = "holding the first rows of the order, which a lower limit or fewer columns would shrink,";

pub(super) struct Best {
    order: Vec<Order<usize>>,
    limit: usize,
    held: Vec<RecordBatch>,
    held_rows: usize,
    memory: Option<Reservation>,
    /// How many rows have been given out, once no more are taken in.
    given: Option<usize>,
}

impl Best {
    pub(super) fn new(order: &[Order<usize>], limit: u64) -> Self {
        let limit = limit.try_into().unwrap_or(usize::MAX);
        Self { order: order.to_vec(), limit, held: Vec::new(), held_rows: 0, memory: None, given: None }
    }

    pub(super) fn is_closed(&self) -> bool {
        self.given.is_some()
    }

    pub(super) fn add(&mut self, batch: RecordBatch, operands: &[(Field, usize)], resources: &Resources) -> Result<()> {
        let memory = self.memory.get_or_insert_with(|| resources.empty_reservation());
        memory.grow(COPIES * batch.get_array_memory_size(), WHAT)?;
        self.held_rows += batch.num_rows();
        self.held.push(batch);
        if self.held_rows / 2 > self.limit { self.sort(operands) } else { Ok(()) }
    }

    pub(super) fn next_batch(&mut self, operands: &[(Field, usize)]) -> Result<Option<RecordBatch>> {
        if !self.is_closed() {
            self.sort(operands)?;
        }
        let start = self.given.unwrap_or(0);
        let rows = BATCH_ROWS.min(self.held_rows - start);
        self.given = Some(start + rows);
        Ok(self.held.first().filter(|_| rows > 0).map(|sorted| sorted.slice(start, rows)))
    }

    /// Leaves one batch, of the best rows. Those that tie stay in the order in which they came.
    fn sort(&mut self, operands: &[(Field, usize)]) -> Result<()> {
        let Some((first, memory)) = self.held.first().zip(self.memory.as_mut()) else { return Ok(()) };
        let too_many =
            |error| Error::data(format!("the first rows of the order do not fit one batch; lower the limit: {error}"));
        let all = concat_batches(&first.schema(), &self.held).map_err(too_many)?;
        let values = operand::values(&all, operands)?;
        let key = |key: &Order<usize>| SortColumn {
            values: comparable(&values[key.column]),
            options: Some(SortOptions { descending: key.descending, nulls_first: key.nulls_first }),
        };
        let arrival = Arc::new(UInt32Array::from_iter_values((0..).take(all.num_rows())));
        let keys: Vec<_> = self.order.iter().map(key).chain([SortColumn { values: arrival, options: None }]).collect();
        let best = lexsort_to_indices(&keys, Some(self.limit.min(all.num_rows())))
            .and_then(|rows| take_record_batch(&all, &rows))
            .map_err(Error::internal)?;
        memory.resize(COPIES * best.get_array_memory_size(), WHAT)?;
        (self.held_rows, self.held) = (best.num_rows(), vec![best]);
        Ok(())
    }
}

/// Arrow orders NaNs by their bits, and Java puts them all last.
fn comparable(values: &ArrayRef) -> ArrayRef {
    let ranks: Int64Array = match values.data_type() {
        ArrowType::Float32 => values.as_primitive::<Float32Type>().unary(|value| Value::float_rank(value.into())),
        ArrowType::Float64 => values.as_primitive::<Float64Type>().unary(Value::float_rank),
        _ => return values.clone(),
    };
    Arc::new(ranks)
}

#[cfg(test)]
mod tests {
    use arrow::array::{Float64Array, Int32Array};
    use arrow::datatypes::Int32Type;
    use paimon_scan_table::TypeKind;

    use super::*;

    #[test]
    fn the_rows_are_the_first_of_a_stable_sort_by_javas_order() {
        let mut random = fastrand::Rng::with_seed(1);
        let choices = [None, Some(f64::NAN), Some(-f64::NAN), Some(-0.0), Some(0.0), Some(-1.5), Some(f64::INFINITY)];
        let operands = [(Field::new(0, "f", TypeKind::Double), 0)];
        for _ in 0..200 {
            let (descending, nulls_first, limit) = (random.bool(), random.bool(), random.usize(1..40));
            let mut rows: Vec<_> = (0..random.i32(0..200)).map(|n| (choices[random.usize(..7)], n)).collect();
            let mut best = Best::new(&[Order { column: 0, descending, nulls_first }], limit as u64);
            for chunk in rows.chunks(random.usize(1..30)) {
                let values: ArrayRef = Arc::new(Float64Array::from_iter(chunk.iter().map(|row| row.0)));
                let numbers: ArrayRef = Arc::new(Int32Array::from_iter_values(chunk.iter().map(|row| row.1)));
                let batch = RecordBatch::try_from_iter_with_nullable([("f", values, true), ("n", numbers, true)]);
                best.add(batch.unwrap(), &operands, &Resources::new(1 << 20)).unwrap();
            }
            let batches = std::iter::from_fn(|| best.next_batch(&operands).unwrap());
            let got: Vec<i32> =
                batches.flat_map(|b| b.column(1).as_primitive::<Int32Type>().values().to_vec()).collect();
            let rank = |value: f64| if descending { !Value::float_rank(value) } else { Value::float_rank(value) };
            rows.sort_by_key(|(value, _)| (value.is_none() != nulls_first, value.map(rank)));
            assert_eq!(got, rows.iter().take(limit).map(|row| row.1).collect::<Vec<_>>());
        }
    }
}
