//! Little-endian numbers and varints, with every length checked before it is used.

use paimon_scan_error::{Error, Result};

/// The longest varint.
pub const VARINT_BYTES: usize = 10;

/// The bytes that are left.
pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        let left = self.0.len();
        self.0.split_off(..length).ok_or_else(|| ends_early(length as u64, left as u64))
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N)?.try_into().map_err(Error::internal)
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn i64(&mut self) -> Result<i64> {
        self.array().map(i64::from_le_bytes)
    }

    pub fn varint(&mut self) -> Result<u64> {
        let mut value = 0;
        for group in 0..VARINT_BYTES {
            let byte = self.u8()?;
            value |= u64::from(byte & 0x7F) << (7 * group);
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(Error::corrupt("a varint is too long"))
    }

    /// A varint, then that many bytes.
    pub fn sized(&mut self) -> Result<&'a [u8]> {
        let size = self.varint()?;
        self.take(size as usize)
    }

    pub fn zigzag(&mut self) -> Result<i64> {
        self.varint().map(|value| (value >> 1) as i64 ^ -((value & 1) as i64))
    }
}

pub fn ends_early(needed: u64, left: u64) -> Error {
    Error::corrupt(format!("the data is truncated or damaged: {needed} bytes are needed and {left} are left"))
}

pub fn push_zigzag(out: &mut Vec<u8>, value: i64) {
    let mut rest = ((value << 1) ^ (value >> 63)) as u64;
    while rest >= 0x80 {
        out.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    out.push(rest as u8);
}

/// Numbers stored as the zigzag varint of each one's difference from the one before. There is at most one a byte.
pub fn deltas(bytes: &[u8]) -> Result<Vec<i64>> {
    let (mut cursor, mut value, mut values) = (Cursor(bytes), 0_i64, Vec::new());
    while !cursor.0.is_empty() {
        value = value.wrapping_add(cursor.zigzag()?);
        values.push(value);
    }
    Ok(values)
}

/// A DECIMAL's unscaled value from big-endian two's complement. As in Java, too many digits make it NULL.
pub fn unscaled(bytes: &[u8], precision: u8) -> Result<Option<i128>> {
    let (first, rest) = bytes.split_first().ok_or_else(|| Error::corrupt("a decimal has no bytes"))?;
    let value =
        rest.iter().try_fold(i128::from(*first as i8), |value, &byte| Some(value.checked_mul(256)? | i128::from(byte)));
    Ok(value.filter(|value| value.unsigned_abs() < 10_u128.saturating_pow(precision.into())))
}

#[cfg(test)]
pub fn write_deltas(values: &[i64]) -> Vec<u8> {
    let mut out = Vec::new();
    std::iter::once(&0).chain(values).zip(values).for_each(|(before, value)| push_zigzag(&mut out, value - before));
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zigzag_holds_the_extremes() {
        for value in [0, -1, 63, 64, i64::MIN, i64::MAX] {
            let mut bytes = Vec::new();
            push_zigzag(&mut bytes, value);
            assert_eq!(Cursor(&bytes).zigzag(), Ok(value));
        }
        assert!(Cursor(&[0x80; 11]).varint().is_err());
    }

    #[test]
    fn a_decimal_beyond_its_precision_is_null() {
        assert_eq!(unscaled(&[0x9D], 2), Ok(Some(-99)));
        assert_eq!(unscaled(&[0xFF, 0x00], 3), Ok(Some(-256)));
        assert_eq!(unscaled(&[0x00, 0xC6], 2), Ok(None));
        assert_eq!(unscaled(&[0x7F; 17], 38), Ok(None));
    }
}
