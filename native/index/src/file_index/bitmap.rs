//! `bitmap`: a directory from each value to the bitmap of its rows. Version 2 sorts the directory into blocks.

use paimon_scan_error::Result;
use paimon_scan_table::Value;
use paimon_scan_table::wire::Input;
use roaring::RoaringBitmap;

use super::query::Query;
use super::{Answer, Index, at};
use crate::roaring_bitmap;

pub fn answer(index: &Index, query: &Query) -> Result<Answer> {
    let keys: &[Value] = match query {
        Query::In(keys) | Query::NotIn(keys) => keys,
        _ => &[],
    };
    let mut input = Input::new(index.body);
    let version = input.u8()?;
    if !matches!(version, 1 | 2) || !index.covers(input.i32()?) {
        return Ok(None);
    }
    let place = |input: &mut Input| {
        let offset = input.i32()?;
        let _length = input.take(if version == 1 { 0 } else { size_of::<i32>() })?;
        Ok(offset)
    };
    let distinct = input.length()?;
    let null_offset = input.optional(place)?;

    let mut offsets = Vec::new();
    let mut search = |input: &mut Input, entries: usize| {
        (0..entries).try_for_each(|_| {
            let key = index.key_type.read(input)?;
            place(input).map(|offset| offsets.extend(keys.binary_search(&key).ok().map(|_| offset)))
        })
    };
    if version == 1 {
        search(&mut input, distinct)?;
    } else {
        let blocks = input.list(|input| Ok((index.key_type.read(input)?, input.i32()?)))?;
        let directory = input.bytes()?;
        let block_of = |key: &Value| blocks.partition_point(|(first, _)| first <= key).checked_sub(1);
        let mut needed: Vec<usize> = keys.iter().filter_map(block_of).collect();
        needed.dedup();
        for block in needed {
            let mut block = at(directory, blocks[block].1)?;
            let entries = block.length()?;
            search(&mut block, entries)?;
        }
    }

    if !matches!(query, Query::In(_)) {
        offsets.extend(null_offset);
    }
    let mut rows = RoaringBitmap::new();
    for offset in offsets {
        // A value that only one row holds has that row in place of an offset.
        if offset < 0 {
            rows.insert(!offset as u32);
        } else {
            rows |= roaring_bitmap(&mut at(input.rest(), offset)?)?;
        }
    }
    Ok(Some(if matches!(query, Query::In(_) | Query::Null) { rows } else { index.all_rows() - rows }))
}
