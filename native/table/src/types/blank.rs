//! Columns of NULLs that take no memory, such as those which a file is too old to hold.
//!
//! Every buffer of a blank array is the same zeroes, which all scans share and none writes. It is an
//! ordinary array to any kernel. A stage that would copy rows asks [`is_blank`] first, and makes another instead.

use std::sync::{Arc, OnceLock};

use arrow::array::{
    Array, ArrayRef, BooleanArray, ListArray, PrimitiveArray, StructArray, new_empty_array, new_null_array,
};
use arrow::buffer::{BooleanBuffer, Buffer, NullBuffer, OffsetBuffer, ScalarBuffer};
use arrow::datatypes::{
    ArrowPrimitiveType, DataType as ArrowType, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type,
    Int32Type, Int64Type, ToByteSlice,
};
use bytes::Bytes;

use super::views::trusted_views;

/// Zeroes for up to this many rows, allocated at their first use. The first serve windows of the default size.
static ZEROES: [(usize, OnceLock<&[u8]>); 2] = [(1 << 15, OnceLock::new()), (1 << 22, OnceLock::new())];

/// `rows` NULLs in an [internal layout](super::layout).
pub fn blank(layout: &ArrowType, rows: usize) -> ArrayRef {
    fn numbers<T: ArrowPrimitiveType>(zeroes: Buffer, nulls: NullBuffer) -> ArrayRef {
        Arc::new(PrimitiveArray::<T>::new(ScalarBuffer::new(zeroes, 0, nulls.len()), Some(nulls)))
    }
    let Some((most, zeroes)) = ZEROES.iter().find(|(most, _)| rows <= *most) else {
        return new_null_array(layout, rows);
    };
    let zeroes: &'static [u8] = zeroes.get_or_init(|| vec![0u128; most + 1].leak().to_byte_slice());
    let zeroes = Buffer::from(Bytes::from_static(&zeroes[..(rows + 1) * size_of::<u128>()]));
    let bits = BooleanBuffer::new(zeroes.slice_with_length(0, rows.div_ceil(8)), 0, rows);
    let nulls = NullBuffer::new(bits.clone());
    match layout {
        ArrowType::Boolean => Arc::new(BooleanArray::new(bits, Some(nulls))),
        ArrowType::Int8 => numbers::<Int8Type>(zeroes, nulls),
        ArrowType::Int16 => numbers::<Int16Type>(zeroes, nulls),
        ArrowType::Int32 => numbers::<Int32Type>(zeroes, nulls),
        ArrowType::Int64 => numbers::<Int64Type>(zeroes, nulls),
        ArrowType::Float32 => numbers::<Float32Type>(zeroes, nulls),
        ArrowType::Float64 => numbers::<Float64Type>(zeroes, nulls),
        ArrowType::Decimal128(..) => numbers::<Decimal128Type>(zeroes, nulls),
        ArrowType::BinaryView => {
            let views = ScalarBuffer::new(zeroes, 0, rows);
            #[expect(unsafe_code)]
            // SAFETY: a view of zeroes is an empty value, which points to no buffer.
            Arc::new(unsafe { trusted_views(views, Vec::<Buffer>::new(), Some(nulls)) })
        }
        ArrowType::List(item) => {
            let offsets = OffsetBuffer::new(ScalarBuffer::new(zeroes, 0, rows + 1));
            Arc::new(ListArray::new(item.clone(), offsets, new_empty_array(item.data_type()), Some(nulls)))
        }
        ArrowType::Struct(fields) if !fields.is_empty() => {
            let children = fields.iter().map(|field| blank(field.data_type(), rows)).collect();
            Arc::new(StructArray::new(fields.clone(), children, Some(nulls)))
        }
        _ => new_null_array(layout, rows),
    }
}

/// Whether an array is a [`blank`] one, or a slice of one.
pub fn is_blank(array: &dyn Array) -> bool {
    let mut allocated = ZEROES.iter().filter_map(|(_, zeroes)| zeroes.get());
    array.nulls().is_some_and(|nulls| allocated.any(|zeroes| zeroes.as_ptr_range().contains(&nulls.buffer().as_ptr())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::layout::{WIDE, list_of, own_bytes, struct_of};

    #[test]
    fn a_blank_array_is_valid_arrow_and_stays_blank_when_sliced() {
        use ArrowType::*;
        let nested = struct_of([BinaryView, list_of(struct_of([WIDE, Boolean]))]);
        for layout in [Boolean, Int8, Int16, Int32, Int64, Float32, Float64, WIDE, BinaryView, list_of(Int8), nested] {
            let (array, ordinary) = (blank(&layout, 1000), new_null_array(&layout, 1000));
            array.to_data().validate_full().unwrap();
            assert_eq!(&array, &ordinary);
            assert!(is_blank(&array.slice(77, 500)) && !is_blank(&ordinary), "{layout}");
            assert_eq!(own_bytes(&array), 0);
        }
        for (rows, is_shared) in [(1 << 15, true), (1 << 22, true), ((1 << 22) + 1, false)] {
            let array = blank(&list_of(Int8), rows);
            assert_eq!((array.null_count(), is_blank(&array)), (rows, is_shared));
        }
    }
}
