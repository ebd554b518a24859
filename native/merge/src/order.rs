//! Java's order of rows, over columns reduced to a few comparable shapes.

use std::cmp::Ordering;

use arrow::array::{Array, ArrayRef, AsArray, BinaryViewArray};
use arrow::buffer::{NullBuffer, ScalarBuffer};
use arrow::datatypes::{
    ArrowPrimitiveType, DataType as ArrowType, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type,
    Int32Type, Int64Type,
};
use paimon_scan_error::{Error, Result};
use paimon_scan_table::Value;

/// One step of a comparison. All the NULLs of a column hold the same value in the parts after its `Valid`.
pub(crate) enum Part {
    Valid(Option<NullBuffer>),
    Int(ScalarBuffer<i64>),
    Bytes(BinaryViewArray),
    Nested(Vec<Value>),
}

impl Part {
    #[inline]
    pub fn compare(&self, row: usize, other: &Self, other_row: usize) -> Ordering {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a[row].cmp(&b[other_row]),
            (Self::Bytes(a), Self::Bytes(b)) => a.value(row).cmp(b.value(other_row)),
            (Self::Valid(a), Self::Valid(b)) => is_valid(a.as_ref(), row).cmp(&is_valid(b.as_ref(), other_row)),
            (Self::Nested(a), Self::Nested(b)) => a[row].cmp(&b[other_row]),
            _ => Ordering::Equal,
        }
    }
}

#[inline]
pub(crate) fn is_valid(nulls: Option<&NullBuffer>, row: usize) -> bool {
    nulls.is_none_or(|nulls| nulls.is_valid(row))
}

/// Rows that compare column by column, NULL first. Two of them compare if they were built from the same types.
#[derive(Default)]
pub(crate) struct Ordered {
    pub parts: Vec<Part>,
}

impl Ordered {
    /// An upper bound on what a scalar column adds per row.
    pub const BYTES_PER_VALUE: usize = 16;

    /// For comparing the rows of these columns among themselves.
    pub fn of(columns: &[ArrayRef], zeros_are_equal: bool) -> Result<Self> {
        let mut ordered = Self::default();
        columns.iter().try_for_each(|column| ordered.push(column, column.null_count() > 0, zeros_are_equal))?;
        Ok(ordered)
    }

    pub fn push(&mut self, column: &ArrayRef, nullable: bool, zeros_are_equal: bool) -> Result<()> {
        let nulls = column.nulls().filter(|nulls| nulls.null_count() > 0);
        if nullable {
            self.parts.push(Part::Valid(nulls.cloned()));
        } else if nulls.is_some() {
            return Err(Error::data("a NOT NULL key column holds NULL"));
        }
        let float = |value: f64| Value::float_rank(if zeros_are_equal && value == 0.0 { 0.0 } else { value });
        let part = match column.data_type() {
            ArrowType::Int64 if nulls.is_none() => Part::Int(column.as_primitive::<Int64Type>().values().clone()),
            ArrowType::Int64 => ints::<Int64Type>(column, |value| value),
            ArrowType::Int32 => ints::<Int32Type>(column, i64::from),
            ArrowType::Int16 => ints::<Int16Type>(column, i64::from),
            ArrowType::Int8 => ints::<Int8Type>(column, i64::from),
            ArrowType::Float32 => ints::<Float32Type>(column, |value| float(value.into())),
            ArrowType::Float64 => ints::<Float64Type>(column, float),
            ArrowType::Decimal128(..) => {
                // Moving zero to the middle of the low half gives every value that fits 64 bits the same high half.
                let high = |value: i128| (value.saturating_add(1 << 63) >> 64) as i64;
                self.parts.push(ints::<Decimal128Type>(column, high));
                ints::<Decimal128Type>(column, |value| value as i64)
            }
            ArrowType::Boolean => Part::Int(column.as_boolean().iter().map(|b| i64::from(b == Some(true))).collect()),
            ArrowType::BinaryView if nulls.is_none() => Part::Bytes(column.as_binary_view().clone()),
            ArrowType::BinaryView => {
                let column = column.as_binary_view();
                let views = column.views().iter().enumerate();
                let views = views.map(|(row, view)| if is_valid(nulls, row) { *view } else { 0 }).collect();
                let emptied = BinaryViewArray::try_new(views, column.data_buffers().to_vec(), None);
                Part::Bytes(emptied.map_err(Error::internal)?)
            }
            _ => Part::Nested(Value::all(column)?),
        };
        self.parts.push(part);
        Ok(())
    }

    #[inline]
    pub fn compare(&self, row: usize, other: &Self, other_row: usize) -> Ordering {
        self.compare_from(0, row, other, other_row)
    }

    /// For rows whose parts before `first` are known to be equal.
    #[inline]
    pub fn compare_from(&self, first: usize, row: usize, other: &Self, other_row: usize) -> Ordering {
        let mut orders =
            self.parts[first..].iter().zip(&other.parts[first..]).map(|(a, b)| a.compare(row, b, other_row));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }

    /// With values reversed and NULL still first.
    pub fn compare_descending(&self, a: usize, b: usize) -> Ordering {
        let mut orders = self.parts.iter().map(|part| match part {
            Part::Valid(_) => part.compare(a, part, b),
            _ => part.compare(b, part, a),
        });
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}

fn ints<T: ArrowPrimitiveType>(column: &ArrayRef, rank: impl Fn(T::Native) -> i64) -> Part {
    let column = column.as_primitive::<T>();
    Part::Int(match column.null_count() {
        0 => column.values().iter().map(|value| rank(*value)).collect(),
        _ => column.iter().map(|value| value.map_or(0, &rank)).collect(),
    })
}
