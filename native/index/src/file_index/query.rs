//! A leaf of a predicate, in terms of the keys that indexes store.

use paimon_scan_error::Result;
use paimon_scan_table::predicate::{Leaf, Op};
use paimon_scan_table::types::layout::NARROW_DECIMAL_DIGITS;
use paimon_scan_table::wire::Input;
use paimon_scan_table::{TypeKind as K, Value};

/// How an index stores a column's values.
#[derive(Clone, Copy, PartialEq)]
pub enum KeyType {
    Boolean,
    Int8,
    Int16,
    Int32,
    Int64,
    Float,
    Double,
    Bytes,
}

impl KeyType {
    pub fn of(kind: &K) -> Option<Self> {
        Some(match kind {
            K::Boolean => Self::Boolean,
            K::TinyInt => Self::Int8,
            K::SmallInt => Self::Int16,
            K::Int | K::Date | K::Time(_) => Self::Int32,
            K::BigInt | K::Timestamp(_) | K::TimestampLtz(_) => Self::Int64,
            K::Decimal { precision: 0..=NARROW_DECIMAL_DIGITS, .. } => Self::Int64,
            K::Float => Self::Float,
            K::Double => Self::Double,
            K::Char(_) | K::VarChar(_) | K::Binary(_) | K::VarBinary(_) => Self::Bytes,
            _ => return None,
        })
    }

    pub fn read(self, input: &mut Input) -> Result<Value> {
        Ok(match self {
            Self::Boolean => Value::Bool(input.bool()?),
            Self::Int8 => Value::Int(i8::from_be_bytes(input.array()?).into()),
            Self::Int16 => Value::Int(i16::from_be_bytes(input.array()?).into()),
            Self::Int32 => Value::Int(input.i32()?.into()),
            Self::Int64 => Value::Int(input.i64()?),
            Self::Float => Value::Float(f32::from_be_bytes(input.array()?).into()),
            Self::Double => Value::Float(f64::from_be_bytes(input.array()?)),
            Self::Bytes => Value::Bytes(input.bytes()?.to_vec()),
        })
    }
}

/// Every row that passes the leaf passes its query. Lists of keys are sorted.
pub enum Query {
    Null,
    NotNull,
    In(Vec<Value>),
    NotIn(Vec<Value>),
    Below { key: Value, or_equal: bool },
    Above { key: Value, or_equal: bool },
}

impl Query {
    pub fn of(leaf: &Leaf) -> Self {
        let kind = &leaf.column.data_type.kind;
        // Several timestamps share a key, so a key that equals the literal's rules nothing out.
        let rounded = matches!(kind, K::Timestamp(7..) | K::TimestampLtz(7..));
        let keys: Option<Vec<Value>> = leaf.literals.iter().filter(|v| !v.is_null()).map(|v| key(v, kind)).collect();
        match (leaf.op, leaf.negated, keys) {
            (Op::IsNull, false, _) => Self::Null,
            (Op::In, negated, Some(mut keys)) if !(negated && rounded) => {
                keys.sort();
                if negated { Self::NotIn(keys) } else { Self::In(keys) }
            }
            (op @ (Op::Lt | Op::Le | Op::Gt | Op::Ge), false, Some(mut keys)) if keys.len() == 1 => {
                let (key, or_equal) = (keys.swap_remove(0), rounded || matches!(op, Op::Le | Op::Ge));
                if matches!(op, Op::Lt | Op::Le) {
                    Self::Below { key, or_equal }
                } else {
                    Self::Above { key, or_equal }
                }
            }
            _ => Self::NotNull,
        }
    }
}

/// `None` if an index cannot be trusted to hold this value under one key.
fn key(literal: &Value, kind: &K) -> Option<Value> {
    match (literal, kind) {
        // An index holds what the writer was given, while ORC trims a CHAR and cuts a VARCHAR to its length.
        (_, K::Char(_)) => None,
        (Value::Bytes(bytes), K::VarChar(length)) if bytes.len() >= *length as usize => None,
        (Value::Wide(nanos), K::Timestamp(_) | K::TimestampLtz(_)) => {
            nanos.div_euclid(1_000).try_into().ok().map(Value::Int)
        }
        _ => Some(literal.clone()),
    }
}
