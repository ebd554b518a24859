//! Paimon's binary row: null bits, an 8-byte slot per field, then a variable area. It is little-endian.

use paimon_scan_error::{Error, Result};

use crate::types::layout::{NARROW_DECIMAL_DIGITS, nanos_per_unit};
use crate::wire::Input;
use crate::{DataType, Field, TypeKind, Value};

const NANOS_PER_MILLI: i128 = 1_000_000;

/// A row that holds no types: its reader brings them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BinaryRow {
    arity: usize,
    bytes: Vec<u8>,
}

impl BinaryRow {
    pub const EMPTY: Self = Self { arity: 0, bytes: Vec::new() };

    pub fn new(arity: usize, bytes: &[u8]) -> Result<Self> {
        RowView::new(arity, bytes)?;
        Ok(Self { arity, bytes: bytes.to_vec() })
    }

    /// Parses a stored row: a big-endian field count, then the row.
    pub fn from_stored(bytes: &[u8]) -> Result<Self> {
        let mut input = Input::new(bytes);
        let arity = usize::try_from(input.i32()?).map_err(|_| malformed())?;
        Self::new(arity, input.rest())
    }

    pub fn arity(&self) -> usize {
        self.arity
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn get(&self, index: usize, data_type: &DataType) -> Result<Value> {
        RowView { arity: self.arity, bytes: &self.bytes }.get(index, data_type)
    }

    /// All values, of a row that must have exactly these fields.
    pub fn values(&self, fields: &[Field]) -> Result<Vec<Value>> {
        RowView { arity: self.arity, bytes: &self.bytes }.values(fields)
    }
}

/// The bytes of a row, checked to hold its null bits and slots.
#[derive(Clone, Copy)]
pub(crate) struct RowView<'a> {
    arity: usize,
    bytes: &'a [u8],
}

fn malformed() -> Error {
    Error::invalid("a binary row is malformed")
}

fn header_bytes(arity: usize) -> usize {
    (arity + 71) / 64 * 8
}

fn part(bytes: &[u8], offset: usize, length: usize) -> Result<&[u8]> {
    bytes.get(offset..).and_then(|rest| rest.get(..length)).ok_or_else(malformed)
}

fn count_at_start(bytes: &[u8]) -> Result<usize> {
    let count = i32::from_le_bytes(*bytes.first_chunk().ok_or_else(malformed)?);
    usize::try_from(count).map_err(|_| malformed())
}

impl<'a> RowView<'a> {
    pub(crate) fn new(arity: usize, bytes: &'a [u8]) -> Result<Self> {
        if arity > 0 {
            part(bytes, header_bytes(arity), arity * 8)?;
        }
        Ok(Self { arity, bytes })
    }

    pub(crate) fn get(self, index: usize, data_type: &DataType) -> Result<Value> {
        if index >= self.arity {
            return Err(Error::invalid(format!("a binary row of {} fields has no field {index}", self.arity)));
        }
        if self.bytes[1 + index / 8] >> (index % 8) & 1 == 1 {
            return Ok(Value::Null);
        }
        decode(self.bytes, part(self.bytes, header_bytes(self.arity) + index * 8, 8)?, data_type)
    }

    fn values(self, fields: &[Field]) -> Result<Vec<Value>> {
        if fields.len() != self.arity {
            return Err(Error::invalid(format!("a binary row has {} fields, not {}", self.arity, fields.len())));
        }
        fields.iter().enumerate().map(|(index, field)| self.get(index, &field.data_type)).collect()
    }
}

/// The value of a slot, whose offsets count from the start of `container`.
fn decode(container: &[u8], slot: &[u8], data_type: &DataType) -> Result<Value> {
    let mut padded = [0; 8];
    padded[..slot.len()].copy_from_slice(slot);
    let word = i64::from_le_bytes(padded);
    let (offset, low) = ((word as u64 >> 32) as usize, word as u32 as usize);
    let variable = || part(container, offset, low);
    Ok(match &data_type.kind {
        TypeKind::Boolean => Value::Bool(padded[0] != 0),
        TypeKind::TinyInt => Value::Int((word as i8).into()),
        TypeKind::SmallInt => Value::Int((word as i16).into()),
        TypeKind::Int | TypeKind::Date | TypeKind::Time(_) => Value::Int((word as i32).into()),
        TypeKind::BigInt | TypeKind::Timestamp(0..=3) | TypeKind::TimestampLtz(0..=3) => Value::Int(word),
        TypeKind::Decimal { precision: 0..=NARROW_DECIMAL_DIGITS, .. } => Value::Int(word),
        TypeKind::Float => Value::Float(f32::from_bits(word as u32).into()),
        TypeKind::Double => Value::Float(f64::from_bits(word as u64)),
        TypeKind::Decimal { .. } => {
            let digits = variable()?;
            let sign = digits.first().filter(|_| digits.len() <= 16).ok_or_else(malformed)?;
            Value::Wide(digits[1..].iter().fold(i128::from(*sign as i8), |value, &b| value << 8 | i128::from(b)))
        }
        TypeKind::Timestamp(precision) | TypeKind::TimestampLtz(precision) => {
            let millis = i64::from_le_bytes(part(container, offset, 8)?.try_into().map_err(|_| malformed())?);
            let nanos = i128::from(millis) * NANOS_PER_MILLI + low as i128;
            match nanos_per_unit(*precision) {
                1 => Value::Wide(nanos),
                unit => Value::Int(nanos.div_euclid(unit.into()).try_into().map_err(|_| malformed())?),
            }
        }
        TypeKind::Array(element) => Value::List(array(variable()?, element)?),
        TypeKind::Row(fields) => Value::Struct(RowView::new(fields.len(), variable()?)?.values(fields)?),
        TypeKind::Map(..) | TypeKind::Multiset(_) => {
            let (key, value) = data_type.entry_types().ok_or_else(malformed)?;
            let map = variable()?;
            let keys = part(map, 4, count_at_start(map)?)?;
            let entries = array(keys, key)?.into_iter().zip(array(&map[4 + keys.len()..], value)?);
            Value::List(entries.map(|(key, value)| Value::Struct(vec![key, value])).collect())
        }
        TypeKind::Variant | TypeKind::Vector(..) => {
            return Err(Error::unsupported(format!("{data_type} cannot be read from a binary row")));
        }
        _ if word < 0 => Value::Bytes(part(&padded[..7], 0, usize::from(padded[7] & 0x7F))?.to_vec()),
        _ => Value::Bytes(variable()?.to_vec()),
    })
}

fn array(bytes: &[u8], element: &DataType) -> Result<Vec<Value>> {
    let count = count_at_start(bytes)?;
    let nulls = part(bytes, 4, count.div_ceil(32) * 4)?;
    let width = match element.kind {
        TypeKind::Boolean | TypeKind::TinyInt => 1,
        TypeKind::SmallInt => 2,
        TypeKind::Int | TypeKind::Date | TypeKind::Time(_) | TypeKind::Float => 4,
        _ => 8,
    };
    let slots = part(bytes, 4 + nulls.len(), count * width)?.chunks(width).enumerate();
    // Elements that point at the same bytes could otherwise make a small input decode to a huge one.
    let mut unclaimed = bytes.len() * 2;
    slots
        .map(|(i, slot)| {
            let value = if nulls[i / 8] >> (i % 8) & 1 == 1 { Value::Null } else { decode(bytes, slot, element)? };
            unclaimed = unclaimed.checked_sub(value.as_bytes().map_or(0, <[u8]>::len)).ok_or_else(malformed)?;
            Ok(value)
        })
        .collect()
}
