//! Turns the parts that `encode` wrote back into arrays, which share the block's bytes.

use arrow::array::{ArrayData, ArrayRef, BinaryViewArray, BooleanArray, make_array, make_view};
use arrow::buffer::{BooleanBuffer, Buffer, NullBuffer, OffsetBuffer, ScalarBuffer};
use arrow::datatypes::DataType as ArrowType;
use paimon_scan_error::{Error, Result};
use paimon_scan_resources::Reservation;
use paimon_scan_table::types::layout::{list_array, struct_array};
use std::sync::Arc;

use crate::encode::{REPEAT, WHAT};

/// Builds one column from the next parts. `memory` pays for what is not shared with them.
pub(crate) fn decode(
    layout: &ArrowType,
    rows: usize,
    part: &mut impl FnMut() -> Result<Buffer>,
    memory: &mut Reservation,
) -> Result<ArrayRef> {
    let bits = |buffer| BooleanBuffer::new(buffer, 0, rows);
    let nulls = Some(part()?).filter(|validity| !validity.is_empty()).map(|validity| NullBuffer::new(bits(validity)));
    match layout {
        ArrowType::Boolean => Ok(Arc::new(BooleanArray::new(bits(part()?), nulls))),
        ArrowType::BinaryView => {
            let (lengths, data) = (ScalarBuffer::<u32>::from(part()?), part()?);
            memory.grow(rows * size_of::<u128>(), WHAT)?;
            let (mut views, mut offset) = (Vec::with_capacity(rows), 0);
            for &length in &lengths {
                if length & REPEAT == 0 {
                    views.push(make_view(&data[offset as usize..][..length as usize], 0, offset));
                    offset += length;
                } else {
                    views.push(views[(length ^ REPEAT) as usize]);
                }
            }
            Ok(Arc::new(BinaryViewArray::try_new(views.into(), vec![data], nulls).map_err(Error::internal)?))
        }
        ArrowType::List(item) => {
            memory.grow(rows * size_of::<i32>(), WHAT)?;
            let lengths = ScalarBuffer::<u32>::from(part()?);
            let offsets = OffsetBuffer::from_lengths(lengths.iter().map(|length| *length as usize));
            let elements = decode(item.data_type(), offsets[rows] as usize, part, memory)?;
            list_array(offsets, elements, nulls)
        }
        ArrowType::Struct(fields) => {
            let children = fields.iter().map(|field| decode(field.data_type(), rows, part, memory));
            struct_array(children.collect::<Result<_>>()?, nulls, rows)
        }
        _ => {
            let array = ArrayData::builder(layout.clone()).len(rows).nulls(nulls).add_buffer(part()?);
            array.build().map(make_array).map_err(Error::internal)
        }
    }
}
