//! `bloom-filter`: a count of probes, then the bits. It answers for the file as a whole.

use paimon_scan_error::{Error, Result};
use paimon_scan_table::Value;
use paimon_scan_table::wire::Input;
use roaring::RoaringBitmap;
use twox_hash::XxHash64;

use super::query::{KeyType, Query};
use super::{Answer, Index};

/// More than the smallest rate of false positives that a double can hold would need.
const MOST_PROBES: i32 = 2048;

pub fn answer(index: &Index, query: &Query) -> Result<Answer> {
    let Query::In(keys) = query else { return Ok(None) };
    let mut input = Input::new(index.body);
    let (probes, bits) = (input.i32()?, input.rest());
    if !(1..=MOST_PROBES).contains(&probes) || bits.is_empty() {
        return Err(Error::corrupt(format!("it has {probes} probes and {} bytes of bits", bits.len())));
    }
    let may_hold = |hash: u64| {
        (1..=probes).all(|probe| {
            let mixed = (hash as i32).wrapping_add(probe.wrapping_mul((hash >> 32) as i32));
            let bit = (if mixed < 0 { !mixed } else { mixed }) as usize % (bits.len() * 8);
            bits[bit / 8] >> (bit % 8) & 1 == 1
        })
    };
    let absent = keys.iter().all(|key| hash(key, index.key_type).is_some_and(|hash| !may_hold(hash)));
    Ok(absent.then(RoaringBitmap::new))
}

fn hash(key: &Value, key_type: KeyType) -> Option<u64> {
    // Java hashes one bit pattern for every NaN.
    let number = match (key, key_type) {
        (Value::Bytes(bytes), _) => return Some(XxHash64::oneshot(0, bytes)),
        (Value::Int(value), _) => *value,
        (Value::Float(value), KeyType::Float) if value.is_nan() => 0x7FC0_0000,
        (Value::Float(value), KeyType::Float) => ((*value as f32).to_bits() as i32).into(),
        (Value::Float(value), _) if value.is_nan() => 0x7FF8 << 48,
        (Value::Float(value), _) => value.to_bits() as i64,
        _ => return None,
    };
    // Thomas Wang's 64-bit mix, but with signed shifts.
    let fold = |value: i64, shift: u32| value ^ (value >> shift);
    let mixed = fold(number.wrapping_mul((1 << 21) - 1).wrapping_sub(1), 24);
    let mixed = fold(fold(mixed.wrapping_mul(265), 14).wrapping_mul(21), 28);
    Some(mixed.wrapping_mul((1 << 31) + 1) as u64)
}
