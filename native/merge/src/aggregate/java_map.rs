//! A map that lists its entries as Java's `HashMap` does, since that order shows in the arrays and maps that some
//! functions return.
//!
//! The order differs from Java's in two cases: for keys that are binary or nested, where it is that of arrival, and
//! within a bucket so crowded that Java makes a tree of it.

use std::collections::HashMap;

use paimon_scan_table::types::layout::nanos_per_unit;
use paimon_scan_table::{TypeKind, Value, murmur};

const FIRST_CAPACITY: usize = 16;
/// Below this capacity, a crowded bucket makes the table grow.
const LEAST_CAPACITY_FOR_TREES: usize = 64;
const CROWDED: usize = 8;

/// Java's `hashCode` of a value of this type, or 0 for a type that has none to rely on.
pub(super) fn hash_code(value: &Value, kind: &TypeKind) -> i32 {
    let of_long = |value: i64| (value ^ value >> 32) as i32;
    let number = value.as_wide().unwrap_or(0);
    match (kind, value) {
        (_, Value::Null) => 0,
        (_, Value::Bool(value)) => [1237, 1231][usize::from(*value)],
        (TypeKind::Float, Value::Float(value)) => {
            if value.is_nan() { f32::NAN } else { *value as f32 }.to_bits() as i32
        }
        (_, Value::Float(value)) => of_long(if value.is_nan() { f64::NAN } else { *value }.to_bits() as i64),
        (_, Value::Bytes(bytes)) if kind.is_string() => murmur::hash(bytes),
        (TypeKind::BigInt, _) => of_long(number as i64),
        (TypeKind::Decimal { scale, .. }, _) => {
            let words = [96, 64, 32, 0].map(|shift| (number.unsigned_abs() >> shift) as i32);
            let magnitude = words.into_iter().fold(0i32, |hash, word| hash.wrapping_mul(31).wrapping_add(word));
            magnitude.wrapping_mul(31 * number.signum() as i32).wrapping_add((*scale).into())
        }
        (TypeKind::Timestamp(precision) | TypeKind::TimestampLtz(precision), _) => {
            let nanos = number.saturating_mul(nanos_per_unit(*precision).into());
            of_long(nanos.div_euclid(1_000_000) as i64)
                .wrapping_mul(31)
                .wrapping_add(nanos.rem_euclid(1_000_000) as i32)
        }
        _ => number as i32,
    }
}

pub(super) struct JavaMap<V> {
    slots: HashMap<Value, Slot<V>>,
    capacity: usize,
    arrivals: isize,
}

struct Slot<V> {
    hash: usize,
    /// Its order within its bucket.
    place: isize,
    value: V,
}

fn spread(hash_code: i32) -> usize {
    (hash_code as u32 ^ hash_code as u32 >> 16) as usize
}

impl<V> JavaMap<V> {
    pub fn new() -> Self {
        Self { slots: HashMap::new(), capacity: FIRST_CAPACITY, arrivals: 0 }
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn get_mut(&mut self, key: &Value) -> Option<&mut V> {
        self.slots.get_mut(key).map(|slot| &mut slot.value)
    }

    pub fn remove(&mut self, key: &Value) {
        self.slots.remove(key);
    }

    /// As `put`: a new key goes last in its bucket, and the table grows afterwards.
    pub fn put(&mut self, key: Value, hash_code: i32, value: V) {
        if let Some(held) = self.get_mut(&key) {
            *held = value;
            return;
        }
        self.arrivals += 1;
        self.add(key, Slot { hash: spread(hash_code), place: self.arrivals, value }, CROWDED);
        self.grow_if_full();
    }

    /// As `computeIfAbsent`: the table grows beforehand, and a new key goes first in its bucket.
    pub fn get_or_add(&mut self, key: Value, hash_code: i32, value: impl FnOnce() -> V) -> Option<&mut V> {
        self.grow_if_full();
        if !self.slots.contains_key(&key) {
            self.arrivals += 1;
            self.add(key.clone(), Slot { hash: spread(hash_code), place: -self.arrivals, value: value() }, CROWDED - 1);
        }
        self.get_mut(&key)
    }

    fn add(&mut self, key: Value, slot: Slot<V>, crowded: usize) {
        let is_neighbour = |other: &&Slot<V>| (other.hash ^ slot.hash) & (self.capacity - 1) == 0;
        if self.capacity < LEAST_CAPACITY_FOR_TREES && self.slots.values().filter(is_neighbour).count() >= crowded {
            self.capacity *= 2;
        }
        self.slots.insert(key, slot);
    }

    fn grow_if_full(&mut self) {
        if 4 * self.slots.len() > 3 * self.capacity {
            self.capacity *= 2;
        }
    }

    pub fn into_entries(self) -> impl Iterator<Item = (Value, V)> {
        let mut slots: Vec<_> = self.slots.into_iter().collect();
        slots.sort_unstable_by_key(|(_, slot)| (slot.hash & (self.capacity - 1), slot.place));
        slots.into_iter().map(|(key, slot)| (key, slot.value))
    }

    pub fn into_values(self) -> impl Iterator<Item = V> {
        self.into_entries().map(|(_, value)| value)
    }
}
