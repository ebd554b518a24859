//! ORC stores nothing for a NULL, and Arrow leaves a gap. These functions open the gaps.

use arrow::array::BooleanBufferBuilder;
use arrow::buffer::{BooleanBuffer, NullBuffer};

pub fn valid_count(rows: usize, nulls: Option<&NullBuffer>) -> usize {
    rows - nulls.map_or(0, NullBuffer::null_count)
}

/// Moves each value to its row; NULL rows get the default.
pub fn spread<T: Copy + Default>(values: Vec<T>, nulls: Option<&NullBuffer>) -> Vec<T> {
    let Some(nulls) = nulls else { return values };
    let mut rows = vec![T::default(); nulls.len()];
    for (row, value) in nulls.valid_indices().zip(values) {
        rows[row] = value;
    }
    rows
}

pub fn spread_bits(bits: BooleanBuffer, nulls: Option<&NullBuffer>) -> BooleanBuffer {
    let Some(nulls) = nulls else { return bits };
    let mut rows = BooleanBufferBuilder::new(nulls.len());
    rows.append_n(nulls.len(), false);
    for (row, bit) in nulls.valid_indices().zip(&bits) {
        rows.set_bit(row, bit);
    }
    rows.finish()
}
