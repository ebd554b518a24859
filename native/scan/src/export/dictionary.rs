//! Strings as dictionary arrays. A file's dictionary reaches this point intact: every row of one entry holds the same
//! view, through filters and merges. So equal views share a key, and their bytes are not read.

use std::collections::HashMap;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BinaryViewArray, UInt32Array};
use arrow::compute::{concat, take};
use arrow::datatypes::Int32Type;
use paimon_scan_error::{Error, Result};

/// Copying a shorter value costs less than finding out whether it repeats.
const LONG_VALUE: usize = 256;

type Keys<T> = HashMap<T, i32, ahash::RandomState>;

/// Keys are given in the order of the rows, so with as many values as rows, each row's key is its number.
///
/// Text gets distinct values, which hosts group by. Bytes share only what saves time: long values that are one view.
pub(super) fn keys_and_entries(array: &BinaryViewArray, is_text: bool) -> Result<(Vec<i32>, ArrayRef)> {
    Ok(if !is_text && !seems_long(array) {
        ((0..array.len() as i32).collect(), Arc::new(array.clone()))
    } else {
        let (mut by_view, mut by_value, mut rows) = (Keys::default(), Keys::default(), Vec::new());
        let mut new_key = |row: usize| {
            let next = rows.len() as i32;
            let key = if is_text { *by_value.entry(array.value(row)).or_insert(next) } else { next };
            rows.extend((key == next).then_some(row as u32));
            key
        };
        let key = |(row, &view): (usize, &u128)| match array.is_null(row) {
            true => 0,
            false => *by_view.entry(view).or_insert_with(|| new_key(row)),
        };
        let keys = array.views().iter().enumerate().map(key).collect();
        (keys, take(array, &UInt32Array::from(rows), None).map_err(Error::internal)?)
    })
}

/// Judges by a few rows, so that a column of short values pays nothing.
fn seems_long(array: &BinaryViewArray) -> bool {
    const SAMPLES: usize = 32;
    let rows = (0..array.len()).step_by(array.len().div_ceil(SAMPLES).max(1));
    let count = rows.len();
    rows.filter(|&row| array.is_valid(row)).map(|row| array.views()[row] as u32 as usize).sum::<usize>()
        >= LONG_VALUE * count
}

/// The rows of several dictionary arrays, to be encoded anew. Arrow's own `concat` may leave equal values in a dictionary.
pub(super) fn joined_views(parts: &[&dyn Array]) -> Result<ArrayRef> {
    let as_views = |part: &&dyn Array| {
        let part = part.as_dictionary::<Int32Type>();
        let values = match part.values().as_string_opt::<i32>() {
            Some(text) => arrow::array::StringViewArray::from(text).to_binary_view(),
            None => BinaryViewArray::from(part.values().as_binary::<i32>()),
        };
        take(&values, part.keys(), None)
    };
    let views = parts.iter().map(as_views).collect::<Result<Vec<_>, _>>().map_err(Error::internal)?;
    concat(&views.iter().map(AsRef::as_ref).collect::<Vec<_>>()).map_err(Error::internal)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use arrow::datatypes::DataType as ArrowType;

    use super::*;
    use crate::export::arrays::export;

    fn of(values: ArrowType) -> ArrowType {
        ArrowType::Dictionary(Box::new(ArrowType::Int32), Box::new(values))
    }

    fn rows(array: &ArrayRef) -> Vec<Option<Vec<u8>>> {
        array.to_data().validate_full().unwrap();
        let array = array.as_dictionary::<Int32Type>();
        let value = |key: usize| match array.values().as_string_opt::<i32>() {
            Some(text) => text.value(key).as_bytes().to_vec(),
            None => array.values().as_binary::<i32>().value(key).to_vec(),
        };
        array.keys_iter().map(|key| key.map(value)).collect()
    }

    #[test]
    fn rows_survive_encoding_and_joining_and_text_has_distinct_values() {
        let mut random = fastrand::Rng::with_seed(11);
        for round in 0..200 {
            let (longest, null_percent) = ([0, 12, 40, 2000][round % 4], [0, 30, 100][round % 3]);
            // Each text is there twice, under two views.
            let texts: Vec<String> = (0..5).map(|_| "x".repeat(random.usize(..=longest))).collect();
            let entries = BinaryViewArray::from_iter_values(texts.iter().chain(&texts));
            let picks: UInt32Array = (0..random.usize(2..90))
                .map(|_| (random.u8(..100) >= null_percent).then(|| random.u32(..10)))
                .collect();
            let column = take(&entries, &picks, None).unwrap();
            let expected: Vec<_> = column.as_binary_view().iter().map(|value| value.map(<[u8]>::to_vec)).collect();
            for target in [of(ArrowType::Utf8), of(ArrowType::Binary)] {
                let halves = [column.slice(0, 1), column.slice(1, column.len() - 1)];
                let halves = halves.map(|half| export(&half, &target).unwrap());
                let joined = export(&joined_views(&[&halves[0], &halves[1]]).unwrap(), &target).unwrap();
                for array in [export(&column, &target).unwrap(), joined] {
                    assert_eq!(rows(&array), expected);
                    let encoded = array.as_dictionary::<Int32Type>();
                    let is_own_row = |(row, key): (usize, Option<usize>)| key.is_none_or(|key| key == row);
                    assert!(encoded.values().len() < array.len() || encoded.keys_iter().enumerate().all(is_own_row));
                    if let Some(text) = array.as_dictionary::<Int32Type>().values().as_string_opt::<i32>() {
                        assert_eq!(text.null_count(), 0);
                        assert_eq!(text.iter().collect::<HashSet<_>>().len(), text.len());
                    }
                }
            }
        }
    }

    #[test]
    fn a_long_value_that_repeats_is_copied_once() {
        let entry = BinaryViewArray::from_iter_values([vec![7; 10_000]]);
        let column = take(&entry, &UInt32Array::from(vec![0; 500]), None).unwrap();
        assert_eq!(export(&column, &of(ArrowType::Binary)).unwrap().as_dictionary::<Int32Type>().values().len(), 1);
    }
}
