//! Unions of serialized bitmaps and sketches.
//!
//! A result is a VARBINARY that users compare and hash, so it has the very bytes that Java's libraries write. Those
//! depend on choices that the formats leave open, such as a container's kind or a hash table's order, and that Rust's
//! libraries make differently.

mod container;
mod hll;
mod roaring32;
mod roaring64;
mod theta;

use paimon_scan_error::{Error, Kind, Result};
use paimon_scan_table::{TypeKind, Value};

use super::by_value::{self, Combine};
use super::{Function, Spec};

pub(super) fn rbm32(spec: &Spec) -> Result<Function> {
    function(spec, roaring32::union)
}

pub(super) fn rbm64(spec: &Spec) -> Result<Function> {
    function(spec, roaring64::union)
}

pub(super) fn hll_sketch(spec: &Spec) -> Result<Function> {
    function(spec, hll::union)
}

pub(super) fn theta_sketch(spec: &Spec) -> Result<Function> {
    function(spec, theta::union)
}

type Unite = fn(&[u8], &[u8]) -> Result<Vec<u8>>;

fn function(spec: &Spec, unite: Unite) -> Result<Function> {
    let TypeKind::VarBinary(_) = spec.field.data_type.kind else { return Err(spec.wrong_type()) };
    by_value::function(Union { name: spec.name, unite })
}

struct Union {
    name: &'static str,
    unite: Unite,
}

impl Combine for Union {
    fn add(&self, held: Value, input: Value) -> Result<Value> {
        let (Some(first), Some(second)) = (held.as_bytes(), input.as_bytes()) else {
            return Ok(if held.is_null() { input } else { held });
        };
        let blame =
            |error: Error| error.with_kind(Kind::Data).within(format!("a value is not valid for {}", self.name));
        (self.unite)(first, second).map(Value::Bytes).map_err(blame)
    }
}

fn ensure(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::data(otherwise)) }
}

/// Reads little-endian numbers.
struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.0.split_off(..length).ok_or_else(|| Error::data("it ends early"))
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N)?.try_into().map_err(Error::internal)
    }

    /// `count` numbers, each made by `from` of `N` bytes.
    fn many<const N: usize, T>(&mut self, count: usize, from: fn([u8; N]) -> T) -> Result<Vec<T>> {
        Ok(self.take(count.saturating_mul(N))?.as_chunks().0.iter().copied().map(from).collect())
    }

    fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    fn u64(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }
}
