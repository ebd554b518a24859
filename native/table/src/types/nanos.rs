//! Timestamps with more digits than their type.
//!
//! Java's readers of some formats return what was stored, so a TIMESTAMP(6) of an ORC file may hold nanoseconds. Where
//! those digits matter, a scan reads the column *in nanoseconds*: as if its precision were 9.

use super::{DataType, Field, TypeKind};
use crate::{Schema, special};

impl TypeKind {
    pub fn timestamp_precision(&self) -> Option<u8> {
        if let Self::Timestamp(precision) | Self::TimestampLtz(precision) = self { Some(*precision) } else { None }
    }

    /// The same kind of timestamp with another precision.
    #[must_use]
    pub fn with_timestamp_precision(&self, precision: u8) -> Self {
        match self {
            Self::Timestamp(_) => Self::Timestamp(precision),
            Self::TimestampLtz(_) => Self::TimestampLtz(precision),
            other => other.clone(),
        }
    }
}

impl DataType {
    /// Whether it is or holds a timestamp whose precision passes `test`.
    pub fn has_timestamp(&self, test: impl Fn(u8) -> bool) -> bool {
        self.contains(&|kind| kind.timestamp_precision().is_some_and(&test))
    }

    /// This type with each of its timestamps replaced. `replace` also gets the type in the same place of `other`, whose
    /// ROWs are matched by field id. A timestamp that `other` has no place for stays. A string is the place of all that
    /// a nested value holds.
    #[must_use]
    pub fn map_timestamps(&self, other: &Self, replace: &impl Fn(&TypeKind, &TypeKind) -> TypeKind) -> Self {
        use TypeKind::{Array, Map, Multiset, Row};
        let inner = |own: &Self, other: &Self| Box::new(own.map_timestamps(other, replace));
        let kind = match (&self.kind, &other.kind) {
            (Row(own), Row(others)) => {
                let part = |field: &Field| match others.iter().find(|twin| twin.id == field.id) {
                    Some(twin) => field.with_type(*inner(&field.data_type, &twin.data_type)),
                    None => field.clone(),
                };
                Row(own.iter().map(part).collect())
            }
            (Array(own), Array(other)) => Array(inner(own, other)),
            (Multiset(own), Multiset(other)) => Multiset(inner(own, other)),
            (Map(key, value), Map(other_key, other_value)) => Map(inner(key, other_key), inner(value, other_value)),
            (Row(own), text) if text.is_string() => {
                Row(own.iter().map(|field| field.with_type(*inner(&field.data_type, other))).collect())
            }
            (Array(own), text) if text.is_string() => Array(inner(own, other)),
            (Map(key, value), text) if text.is_string() => Map(inner(key, other), inner(value, other)),
            (own, other) if own.timestamp_precision().is_some() => replace(own, other),
            (own, _) => own.clone(),
        };
        Self { kind, nullable: self.nullable }
    }
}

impl Schema {
    /// The precisions of the timestamps that may hold finer digits. Those of a primary-key table pass through binary
    /// rows on their way to a file, which keep only the milliseconds of a precision up to 3.
    pub fn may_exceed(&self, precision: u8) -> bool {
        (if self.has_primary_key() { 4 } else { 0 }..=6).contains(&precision)
    }

    /// Whether it is a partition column whose values may hold finer digits. Those come from a split's binary row.
    pub fn partition_may_exceed(&self, field: &Field) -> bool {
        self.is_partition(field) && matches!(field.data_type.kind.timestamp_precision(), Some(4..=6))
    }

    fn is_partition(&self, field: &Field) -> bool {
        !self.partition_keys.is_empty()
            && self.field_by_id(field.id).is_some_and(|own| self.partition_keys.contains(&own.name))
    }

    /// A column, which may be pruned, in nanoseconds.
    pub fn in_nanos(&self, field: &Field) -> Field {
        if self.is_partition(field) && !self.partition_may_exceed(field) || field.id >= special::KEY_ID_START {
            return field.clone();
        }
        let widen = |kind: &TypeKind, _: &TypeKind| match kind.timestamp_precision() {
            Some(precision) if self.may_exceed(precision) => kind.with_timestamp_precision(9),
            _ => kind.clone(),
        };
        field.with_type(field.data_type.map_timestamps(&field.data_type, &widen))
    }
}
