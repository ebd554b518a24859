//! Copies chosen rows of several arrays into one. Every merged value passes through here, so numbers and views have
//! loops of their own, which are free of the branches that Arrow's `interleave` takes on each row.

use std::hint::select_unpredictable;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, PrimitiveArray};
use arrow::buffer::{BooleanBuffer, Buffer, NullBuffer};
use arrow::compute::interleave;
use arrow::datatypes::{
    ArrowPrimitiveType, DataType as ArrowType, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type,
    Int32Type, Int64Type,
};
use paimon_scan_error::{Error, Result};
use paimon_scan_table::types::trusted_views;

/// An array, and a row of it.
pub(crate) type Place = (u32, u32);

/// The longest value that a view holds itself.
const INLINE: u32 = 12;

/// The `sources` are of one internal layout. Those that no place names may be absent.
pub(crate) fn gather(sources: &[Option<ArrayRef>], places: &[Place], layout: &ArrowType) -> Result<ArrayRef> {
    Ok(match layout {
        ArrowType::Int8 => numbers::<Int8Type>(sources, places),
        ArrowType::Int16 => numbers::<Int16Type>(sources, places),
        ArrowType::Int32 => numbers::<Int32Type>(sources, places),
        ArrowType::Int64 => numbers::<Int64Type>(sources, places),
        ArrowType::Float32 => numbers::<Float32Type>(sources, places),
        ArrowType::Float64 => numbers::<Float64Type>(sources, places),
        ArrowType::Decimal128(..) => numbers::<Decimal128Type>(sources, places),
        ArrowType::BinaryView => views(sources, places),
        _ => {
            let empty = arrow::array::new_empty_array(layout);
            let sources: Vec<&dyn Array> = sources.iter().map(|s| s.as_ref().unwrap_or(&empty).as_ref()).collect();
            let places: Vec<_> = places.iter().map(|&(source, row)| (source as usize, row as usize)).collect();
            interleave(&sources, &places).map_err(Error::internal)?
        }
    })
}

fn numbers<T: ArrowPrimitiveType>(sources: &[Option<ArrayRef>], places: &[Place]) -> ArrayRef {
    let slices: Vec<&[T::Native]> =
        sources.iter().map(|source| source.as_ref().map_or(&[][..], |s| s.as_primitive::<T>().values())).collect();
    let values: Vec<T::Native> = places.iter().map(|&(source, row)| slices[source as usize][row as usize]).collect();
    Arc::new(PrimitiveArray::<T>::new(values.into(), nulls(sources, places)))
}

/// The result shares the sources' data: their lists of buffers are joined, and each view's index is moved to match.
fn views(sources: &[Option<ArrayRef>], places: &[Place]) -> ArrayRef {
    let mut buffers: Vec<Buffer> = Vec::new();
    let mut slices: Vec<(&[u128], u64)> = Vec::with_capacity(sources.len());
    for source in sources.iter().map(|source| source.as_ref().map(|array| array.as_binary_view())) {
        slices.push((source.map_or(&[][..], |array| array.views()), buffers.len() as u64));
        buffers.extend(source.iter().flat_map(|array| array.data_buffers().iter().cloned()));
    }
    let view = |&(source, row): &Place| {
        let (views, first_buffer) = slices[source as usize];
        let view = views[row as usize];
        let shift = select_unpredictable(view as u32 > INLINE, first_buffer, 0);
        u128::from(view as u64) | u128::from((view >> 64) as u64 + shift) << 64
    };
    let views: Vec<u128> = places.iter().map(view).collect();
    #[expect(unsafe_code)]
    // SAFETY: each view is a valid one of a source, and its index names the same buffer as it did there.
    Arc::new(unsafe { trusted_views(views.into(), buffers, nulls(sources, places)) })
}

fn nulls(sources: &[Option<ArrayRef>], places: &[Place]) -> Option<NullBuffer> {
    // A source with no NULL reads one set bit for every row: its mask cancels the row.
    let bits = |source: &Option<ArrayRef>| match source.as_ref().and_then(|s| s.nulls()).filter(|n| n.null_count() > 0)
    {
        Some(nulls) => (nulls.buffer().clone(), nulls.offset(), usize::MAX),
        None => (Buffer::from([1u8]), 0, 0),
    };
    if sources.iter().flatten().all(|source| source.null_count() == 0) {
        return None;
    }
    let bits: Vec<(Buffer, usize, usize)> = sources.iter().map(bits).collect();
    let word = |places: &[Place]| {
        places.iter().rev().fold(0u64, |word, &(source, row)| {
            let (bytes, offset, mask) = &bits[source as usize];
            let bit = (offset + row as usize) & mask;
            word << 1 | u64::from(bytes.as_slice()[bit / 8] >> (bit % 8) & 1)
        })
    };
    let words: Vec<u64> = places.chunks(64).map(|places| word(places).to_le()).collect();
    Some(NullBuffer::new(BooleanBuffer::new(words.into(), 0, places.len()))).filter(|nulls| nulls.null_count() > 0)
}

#[cfg(test)]
mod tests {
    use paimon_scan_table::Value;
    use paimon_scan_table::types::layout::list_of;

    use super::*;

    #[test]
    fn gathered_rows_are_the_rows_named_and_valid_arrow() {
        let mut random = fastrand::Rng::with_seed(3);
        for layout in [ArrowType::Int32, ArrowType::BinaryView, list_of(ArrowType::Int32)].iter().cycle().take(60) {
            let mut source = |null_percent: u8| {
                let mut value = || match layout {
                    _ if random.u8(..100) < null_percent => Value::Null,
                    ArrowType::Int32 => Value::Int(random.i32(..).into()),
                    ArrowType::BinaryView => Value::Bytes((0..random.usize(..30)).map(|_| random.u8(..)).collect()),
                    _ => Value::List(vec![Value::Int(1); random.usize(..3)]),
                };
                let values: Vec<Value> = (0..43).map(|_| value()).collect();
                Some(Value::to_array(&values, layout).unwrap().slice(3, 40))
            };
            let sources = [source(0), None, source(30), source(100)];
            let places: Vec<Place> = (0..150).map(|_| ([0, 2, 3][random.usize(..3)], random.u32(..40))).collect();
            let gathered = gather(&sources, &places, layout).unwrap();
            gathered.to_data().validate_full().unwrap();
            let at =
                |&(source, row): &Place| Value::at(sources[source as usize].as_ref().unwrap(), row as usize).unwrap();
            assert_eq!(Value::all(&gathered).unwrap(), places.iter().map(at).collect::<Vec<_>>());
        }
    }
}
