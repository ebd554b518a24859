//! The payload of an ARRAY or a MAP of BLOBs.
//!
//! It is a magic number, a version and a count; the keys; the blobs; the lengths of the keys; those of the blobs; and
//! the size of each list of lengths. An ARRAY lacks the parts for keys.

use std::ops::Range;

use bytes::Bytes;
use paimon_scan_error::{Error, Result};
use paimon_scan_resources::Reservation;
use paimon_scan_table::types::layout::NARROW_DECIMAL_DIGITS;
use paimon_scan_table::{DataType, TypeKind as K, Value};

use super::index::NULL_LENGTH;
use crate::cursor::{Cursor, deltas, unscaled};

pub const ARRAY_MAGIC: u32 = 1_094_861_634;
pub const MAP_MAGIC: u32 = 0x4D42_4342;
const VERSION: u8 = 1;
const HEADER_BYTES: u64 = 9;

/// Where a blob's bytes are in the file. `None` is NULL.
pub type Place = Option<Range<u64>>;

/// The elements of consecutive collections.
pub struct Elements {
    pub keys: Vec<Value>,
    pub blobs: Vec<Place>,
    pub memory: Reservation,
}

impl Elements {
    /// Adds those of the collection at `payload`, a MAP if it has a `key_type`.
    pub fn add(
        &mut self,
        payload: Range<u64>,
        key_type: Option<&DataType>,
        read: &dyn Fn(Range<u64>) -> Result<Bytes>,
    ) -> Result<()> {
        let damaged = || Error::corrupt("a collection of blobs does not agree with its lengths");
        let data_start = payload.start + HEADER_BYTES;
        let mut end = payload.end;
        let mut read_back = |size: u32| {
            let start = end.checked_sub(size.into()).filter(|&start| start >= data_start).ok_or_else(damaged)?;
            read(start..std::mem::replace(&mut end, start))
        };
        let blob_index_size = Cursor(&read_back(4)?).u32()?;
        let key_index_size = if key_type.is_some() { Cursor(&read_back(4)?).u32()? } else { 0 };
        let (blob_index, key_index) = (read_back(blob_index_size)?, read_back(key_index_size)?);

        let header = read(payload.start..data_start)?;
        let mut header = Cursor(&header);
        let (magic, version, count) = (header.u32()?, header.u8()?, header.u32()? as usize);
        if magic != if key_type.is_some() { MAP_MAGIC } else { ARRAY_MAGIC } {
            return Err(Error::corrupt("a collection of blobs has the wrong magic number"));
        } else if version != VERSION {
            return Err(Error::unsupported(format!("a collection of blobs has the unknown version {version}")));
        }
        self.memory.grow((blob_index.len() + key_index.len()) * 2 * size_of::<Value>(), "a collection of blobs")?;
        let mut offset = data_start;
        let mut places = |index: &[u8]| -> Result<Vec<Place>> {
            let place = |length: i64| {
                if length == NULL_LENGTH {
                    return Ok(None);
                }
                let next = offset.checked_add(length as u64).filter(|&next| next <= end).ok_or_else(damaged)?;
                Ok(Some(std::mem::replace(&mut offset, next)..next))
            };
            Some(deltas(index)?).filter(|all| all.len() == count).ok_or_else(damaged)?.into_iter().map(place).collect()
        };
        if let Some(key_type) = key_type {
            for place in places(&key_index)? {
                let bytes = place.map(read).transpose()?;
                self.memory.grow(bytes.as_ref().map_or(0, |bytes| 2 * bytes.len()), "a collection of blobs")?;
                self.keys.push(bytes.map_or(Ok(Value::Null), |bytes| key(&bytes, key_type))?);
            }
        }
        self.blobs.extend(places(&blob_index)?);
        if offset == end { Ok(()) } else { Err(damaged()) }
    }
}

fn key(bytes: &[u8], key_type: &DataType) -> Result<Value> {
    let damaged = || Error::corrupt(format!("a key in a map of blobs is not a {}", key_type.kind));
    Ok(match &key_type.kind {
        K::Char(_) | K::VarChar(_) | K::Binary(_) | K::VarBinary(_) => Value::Bytes(bytes.to_vec()),
        K::Boolean if bytes == [0] || bytes == [1] => Value::Bool(bytes == [1]),
        K::Boolean => return Err(damaged()),
        K::Decimal { precision, .. } if *precision > NARROW_DECIMAL_DIGITS => {
            Value::Wide(unscaled(bytes, *precision)?.ok_or_else(damaged)?)
        }
        K::TinyInt | K::SmallInt | K::Int | K::BigInt | K::Date | K::Time(_) | K::Decimal { .. } => {
            let fits = key_type.layout().primitive_width() == Some(bytes.len());
            let (top, low) = bytes.split_last().filter(|_| fits).ok_or_else(damaged)?;
            Value::Int(low.iter().rfold(i64::from(*top as i8), |value, &byte| value << 8 | i64::from(byte)))
        }
        other => return Err(Error::unsupported(format!("a map of blobs cannot have keys of type {other}"))),
    })
}
