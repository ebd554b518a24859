//! Java reads the maps of Avro and `row` files into a hash table, so of two entries with one key the later stays.

use std::collections::HashSet;

use arrow::array::{ArrayRef, AsArray, BooleanArray};
use arrow::buffer::OffsetBuffer;
use arrow::compute::filter;
use arrow::row::{RowConverter, SortField};
use paimon_scan_error::{Error, Result};
use paimon_scan_table::{DataType, TypeKind, Value};

/// Whether two keys of this type can be equal there. Arrays of bytes are told apart by identity.
pub fn compares(key: &DataType) -> bool {
    !matches!(key.kind, TypeKind::Binary(_) | TypeKind::VarBinary(_))
}

/// One map's entries, as structs of a key and a value.
pub fn entries(keys: Vec<Value>, values: Vec<Value>, key: &DataType) -> Vec<Value> {
    let mut later = HashSet::with_hasher(ahash::RandomState::new());
    let kept: Vec<bool> = keys.iter().rev().map(|each| !compares(key) || later.insert(each)).collect();
    let entries = keys.into_iter().zip(values).zip(kept.into_iter().rev());
    entries.filter(|(_, kept)| *kept).map(|((key, value), _)| Value::Struct(vec![key, value])).collect()
}

/// The maps without the entries whose key comes again. `entries` are structs of a key and a value.
pub fn distinct(offsets: &OffsetBuffer<i32>, entries: ArrayRef) -> Result<(OffsetBuffer<i32>, ArrayRef)> {
    let keys = &entries.as_struct().columns()[..1];
    let converter = RowConverter::new(vec![SortField::new(keys[0].data_type().clone())]).map_err(Error::internal)?;
    let keys = converter.convert_columns(keys).map_err(Error::internal)?;
    let maps = || offsets.windows(2).map(|ends| ends[0] as usize..ends[1] as usize);
    let mut kept = vec![true; entries.len()];
    let mut later = HashSet::with_hasher(ahash::RandomState::new());
    for map in maps().filter(|map| map.len() > 1) {
        later.clear();
        // Clearing takes as long as the largest map so far.
        later.shrink_to(map.len().max(64) * 2);
        map.rev().for_each(|entry| kept[entry] = later.insert(keys.row(entry)));
    }
    if !kept.contains(&false) {
        return Ok((offsets.clone(), entries));
    }
    let offsets = OffsetBuffer::from_lengths(maps().map(|map| kept[map].iter().filter(|kept| **kept).count()));
    Ok((offsets, filter(&entries, &BooleanArray::from(kept)).map_err(Error::internal)?))
}
