//! From a column in any of the host's layouts back to the internal one, in which values are tested and compared.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Decimal128Array, Int64Array, RecordBatch, make_array};
use arrow::buffer::NullBuffer;
use arrow::compute::{binary, cast};
use arrow::datatypes::{DataType as ArrowType, Decimal64Type, Decimal128Type, Int32Type, Int64Type, TimeUnit};
use arrow::error::ArrowError;
use paimon_scan_error::{Error, Result};
use paimon_scan_table::types::layout::{WIDE, list_array, struct_array};
use paimon_scan_table::{DataType, Field, TypeKind};

/// The type inside so many ROWs of one field. Timestamps are in nanoseconds, which holds those of every layout.
pub(super) fn data_type(column: &DataType, depth: usize) -> DataType {
    match &column.kind {
        TypeKind::Row(fields) if depth > 0 && fields.len() == 1 => data_type(&fields[0].data_type, depth - 1),
        _ => column.map_timestamps(column, &|kind, _| kind.with_timestamp_precision(9)),
    }
}

/// The operands, which are the batch's first columns.
pub(super) fn values(batch: &RecordBatch, operands: &[(Field, usize)]) -> Result<Vec<ArrayRef>> {
    let value = |(column, (field, depth)): (&ArrayRef, &(Field, usize))| {
        let inner = (0..*depth).try_fold(column.clone(), |row, _| only_field(&row))?;
        internal(&inner, &field.data_type)
    };
    batch.columns().iter().zip(operands).map(value).collect()
}

fn only_field(row: &ArrayRef) -> Result<ArrayRef> {
    let field = row.as_struct_opt().and_then(|row| row.columns().first());
    let field = field.ok_or_else(|| Error::invalid("a path leads through a value that is no ROW"))?;
    let nulls = NullBuffer::union(row.nulls(), field.nulls());
    field.to_data().into_builder().nulls(nulls).build().map(make_array).map_err(Error::internal)
}

fn internal(array: &ArrayRef, data_type: &DataType) -> Result<ArrayRef> {
    if let Some((list, element)) = array.as_list_opt::<i32>().zip(data_type.element_type()) {
        return list_array(list.offsets().clone(), internal(list.values(), element)?, list.nulls().cloned());
    }
    if data_type.kind.is_nested() {
        // It can only be tested for NULL.
        return struct_array(Vec::new(), array.nulls().cloned(), array.len());
    }
    scalar(array, &data_type.layout()).map_err(Error::internal)
}

fn scalar(array: &ArrayRef, layout: &ArrowType) -> Result<ArrayRef, ArrowError> {
    let wide: Decimal128Array = match array.data_type() {
        ArrowType::Decimal128(..) => array.as_primitive::<Decimal128Type>().unary(|value| value),
        ArrowType::Decimal64(..) => array.as_primitive::<Decimal64Type>().unary(i128::from),
        ArrowType::Timestamp(unit, _) => {
            let nanos = match unit {
                TimeUnit::Second => 1_000_000_000,
                TimeUnit::Millisecond => 1_000_000,
                TimeUnit::Microsecond => 1_000,
                TimeUnit::Nanosecond => 1,
            };
            cast(array, &ArrowType::Int64)?.as_primitive::<Int64Type>().unary(|count| i128::from(count) * nanos)
        }
        ArrowType::Struct(_) => {
            let (millis, nanos) = (array.as_struct().column(0), array.as_struct().column(1));
            let sum = |millis, nanos| i128::from(millis) * 1_000_000 + i128::from(nanos);
            let sums: Decimal128Array =
                binary(millis.as_primitive::<Int64Type>(), nanos.as_primitive::<Int32Type>(), sum)?;
            Decimal128Array::new(sums.values().clone(), array.nulls().cloned())
        }
        _ => return cast(array, layout),
    };
    if *layout == WIDE {
        return Ok(Arc::new(wide));
    }
    let narrow: Int64Array = wide.unary(|value| value as i64);
    Ok(Arc::new(narrow))
}
