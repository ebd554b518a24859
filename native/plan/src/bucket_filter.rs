//! Paimon's bucket functions, which say in what buckets the keys that a filter asks for can be.

use paimon_scan_error::Result;
use paimon_scan_table::options::BucketFunction;
use paimon_scan_table::predicate::Op;
use paimon_scan_table::split::POSTPONE_BUCKET;
use paimon_scan_table::{BinaryRow, Field, Predicate, Schema, TypeKind, Value, murmur};

use crate::OpenBranch;

const MOST_KEYS: usize = 1000;

pub(crate) struct BucketFilter {
    fields: Vec<Field>,
    function: Function,
    hashes: Vec<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Function(BucketFunction);

impl BucketFilter {
    /// `None` unless the filter binds every column of the bucket key to a few values that we can hash.
    pub(crate) fn new(branch: &OpenBranch, filter: &Predicate) -> Result<Option<Self>> {
        let (schema, total) = (&branch.schema, branch.bucket_option()?);
        if total <= 0 && total != i64::from(POSTPONE_BUCKET) {
            return Ok(None);
        }
        // A function that we do not know only costs the pruning.
        Ok(schema
            .options
            .bucket_function
            .get()
            .ok()
            .and_then(|function| Self::bound(schema, Function(function), filter)))
    }

    fn bound(schema: &Schema, function: Function, filter: &Predicate) -> Option<Self> {
        let fields = match &schema.options.bucket_key[..] {
            [] => Some(schema.key_fields()).filter(|fields| !fields.is_empty())?,
            names => names.iter().map(|name| schema.field(name).cloned()).collect::<Option<_>>()?,
        };
        let mut keys = vec![Vec::new()];
        for field in &fields {
            // Equal floats can have different bits.
            let values = values_of(field, filter).filter(|_| !field.data_type.kind.is_float())?;
            if keys.len() * values.len() > MOST_KEYS {
                return None;
            }
            let longer = |key: &Vec<Value>| {
                values.iter().map(|&v| [&key[..], std::slice::from_ref(v)].concat()).collect::<Vec<_>>()
            };
            keys = keys.iter().flat_map(longer).collect();
        }
        let hashes = keys.iter().map(|key| function.hash(&fields, key)).collect::<Option<_>>()?;
        Some(Self { fields, function, hashes })
    }

    /// Whether files of this schema were placed by the same key types.
    pub(crate) fn applies_to(&self, schema: &Schema) -> bool {
        let is_same = |f: &Field| schema.field_by_id(f.id).is_some_and(|old| old.data_type.kind == f.data_type.kind);
        self.fields.iter().all(is_same)
    }

    /// `total` is the entry's own count: partitions can differ, and so can the past.
    pub(crate) fn may_hold(&self, bucket: i32, total: i32) -> bool {
        let lands_here = |&hash: &i64| self.function.bucket(hash, total.into()) == i64::from(bucket);
        bucket < 0 || total <= 0 || self.hashes.iter().any(lands_here)
    }
}

/// The only values with which the column can pass the filter.
fn values_of<'a>(field: &Field, filter: &'a Predicate) -> Option<Vec<&'a Value>> {
    match filter {
        Predicate::And(parts) => parts.iter().filter_map(|part| values_of(field, part)).min_by_key(Vec::len),
        Predicate::Or(parts) => {
            Some(parts.iter().map(|part| values_of(field, part)).collect::<Option<Vec<_>>>()?.concat())
        }
        Predicate::Leaf(leaf) => (leaf.op == Op::In && !leaf.negated && leaf.column.path == [field.id])
            .then(|| leaf.literals.iter().filter(|value| !value.is_null()).collect()),
    }
}

impl Function {
    fn hash(self, fields: &[Field], key: &[Value]) -> Option<i64> {
        match (self.0, key) {
            (BucketFunction::Default, _) => Some(murmur::hash(BinaryRow::of(fields, key).ok()?.bytes()).into()),
            (BucketFunction::Mod, [value]) => value.as_int(),
            (BucketFunction::Mod, _) => None,
            (BucketFunction::Hive, _) => {
                let fold = |hash: i32, (field, value)| Some(hash.wrapping_mul(31).wrapping_add(hive(field, value)?));
                Some((fields.iter().zip(key).try_fold(0, fold)? & i32::MAX).into())
            }
        }
    }

    fn bucket(self, hash: i64, total: i64) -> i64 {
        if self.0 == BucketFunction::Default { (hash % total).abs() } else { hash.rem_euclid(total) }
    }
}

fn hive(field: &Field, value: &Value) -> Option<i32> {
    use TypeKind::{BigInt, Date, Int, SmallInt, TinyInt};
    match (&field.data_type.kind, value) {
        (_, Value::Bool(flag)) => Some((*flag).into()),
        (TinyInt | SmallInt | Int | Date, Value::Int(number)) => (*number).try_into().ok(),
        (BigInt, Value::Int(number)) => Some((number ^ (*number as u64 >> 32) as i64) as i32),
        (_, Value::Bytes(bytes)) => {
            Some(bytes.iter().fold(0i32, |hash, &byte| hash.wrapping_mul(31).wrapping_add((byte as i8).into())))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_hash_as_in_paimon() {
        let fields = [Field::new(0, "a", TypeKind::BigInt), Field::new(1, "b", TypeKind::STRING)];
        let key = [Value::Int(-12345), Value::text("abcdefghij")];
        assert_eq!(Function(BucketFunction::Default).hash(&fields, &key), Some(1_083_546_439));
        assert_eq!(
            Function(BucketFunction::Hive).hash(&fields, &[Value::Int(-2), Value::text("ab")]),
            Some(31 + 97 * 31 + 98)
        );
        assert_eq!(
            [Function(BucketFunction::Default), Function(BucketFunction::Mod)].map(|function| function.bucket(-7, 4)),
            [3, 1]
        );
    }
}
