//! Runs a scalar cast over a column.

use std::fmt::Write;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BinaryViewBuilder};
use arrow::buffer::NullBuffer;
use arrow::datatypes::{
    ArrowPrimitiveType, DataType as ArrowType, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type,
    Int32Type, Int64Type,
};
use paimon_scan_error::{Error, Result};
use paimon_scan_table::{DataType, TypeKind as K, Value, ValueBuilder};

use super::{PartMap, scalar};
use crate::HostRules;
use crate::text::parse::power_of_ten;

/// The longest text of an integer.
const INTEGER_CHARACTERS: u32 = 20;

pub(super) fn cast(from: &DataType, to: &DataType, rules: &HostRules) -> Result<PartMap> {
    let (cast, layout) = (scalar::resolve(from, to, rules)?, to.layout());
    if from.kind.is_integer() && matches!(to.kind, K::VarChar(INTEGER_CHARACTERS..)) {
        return Ok(Box::new(|array, present| digits(array, present)));
    }
    // A character takes at least a byte, so these casts leave values of up to so many bytes as they are.
    let kept_bytes = match (&from.kind, &to.kind) {
        (K::Binary(_) | K::VarBinary(_), K::Char(_) | K::VarChar(_)) => Some(u32::MAX),
        (_, K::VarChar(length) | K::VarBinary(length)) if from.layout() == ArrowType::BinaryView => Some(*length),
        _ => None,
    };
    let scaling = Scaling::between(from, to);
    Ok(Box::new(move |array, present| {
        if let Some(scaled) = scaling.as_ref().and_then(|scaling| scaling.apply(array, &layout)) {
            return Ok(scaled);
        }
        if kept_bytes.is_some_and(|most| array.as_binary_view().lengths().all(|length| length <= most)) {
            return Ok(array.clone());
        }
        let mut out = ValueBuilder::new(&layout, array.len());
        for_each(array, present, |value| out.push(value.map_or(Ok(Value::Null), &cast)?))?;
        out.finish()
    }))
}

/// A cast that multiplies 64-bit integers, as long as they are below a limit.
struct Scaling {
    factor: i64,
    limit: u64,
}

impl Scaling {
    fn between(from: &DataType, to: &DataType) -> Option<Self> {
        let (places, digits) = match (&from.kind, &to.kind) {
            _ if from.layout() != ArrowType::Int64 => return None,
            (K::Decimal { scale: old, .. }, K::Decimal { precision, scale }) => (scale.checked_sub(*old)?, *precision),
            (K::BigInt, K::Decimal { precision, scale }) => (*scale, *precision),
            (K::Timestamp(..=3), K::Timestamp(4..=6)) | (K::TimestampLtz(..=3), K::TimestampLtz(4..=6)) => (3, 18),
            _ => return None,
        };
        let limit = power_of_ten(digits.checked_sub(places)?)?.try_into().unwrap_or(u64::MAX);
        Some(Self { factor: power_of_ten(places)?.try_into().ok()?, limit })
    }

    /// `None` if a value is beyond the limit.
    fn apply(&self, array: &dyn Array, layout: &ArrowType) -> Option<ArrayRef> {
        let (numbers, factor) = (array.as_primitive::<Int64Type>(), self.factor);
        if numbers.values().iter().any(|number| number.unsigned_abs() >= self.limit) {
            return None;
        }
        Some(match layout {
            ArrowType::Int64 => Arc::new(numbers.unary::<_, Int64Type>(|number| number * factor)),
            _ => Arc::new(numbers.unary::<_, Decimal128Type>(|number| i128::from(number) * i128::from(factor))),
        })
    }
}

fn digits(integers: &dyn Array, present: Option<&NullBuffer>) -> Result<ArrayRef> {
    let (mut out, mut text) = (BinaryViewBuilder::with_capacity(integers.len()), String::new());
    for_each(integers, present, |value| {
        text.clear();
        let written = value.and_then(Value::as_int).map(|number| write!(text, "{number}"));
        out.append_option(written.transpose().map_err(Error::internal)?.map(|()| &text));
        Ok(())
    })?;
    Ok(Arc::new(out.finish()))
}

/// Visits each row's value, or `None` where it is not `present`.
fn for_each(
    array: &dyn Array,
    present: Option<&NullBuffer>,
    mut visit: impl FnMut(Option<&Value>) -> Result<()>,
) -> Result<()> {
    fn numbers<T: ArrowPrimitiveType>(array: &dyn Array, value: impl Fn(T::Native) -> Value + 'static) -> Load<'_> {
        let values = array.as_primitive::<T>().values();
        Box::new(move |row, slot| {
            *slot = value(values[row]);
            Ok(())
        })
    }
    /// Puts a row's value in the place of the one before.
    type Load<'a> = Box<dyn Fn(usize, &mut Value) -> Result<()> + 'a>;

    let strings = array.as_binary_view_opt();
    let load: Load = match array.data_type() {
        ArrowType::Int8 => numbers::<Int8Type>(array, |n| Value::Int(n.into())),
        ArrowType::Int16 => numbers::<Int16Type>(array, |n| Value::Int(n.into())),
        ArrowType::Int32 => numbers::<Int32Type>(array, |n| Value::Int(n.into())),
        ArrowType::Int64 => numbers::<Int64Type>(array, Value::Int),
        ArrowType::Decimal128(..) => numbers::<Decimal128Type>(array, Value::Wide),
        ArrowType::Float32 => numbers::<Float32Type>(array, |n| Value::Float(n.into())),
        ArrowType::Float64 => numbers::<Float64Type>(array, Value::Float),
        _ => Box::new(|row, slot| {
            match (strings, slot) {
                (Some(strings), Value::Bytes(bytes)) => strings.value(row).clone_into(bytes),
                (_, slot) => *slot = Value::at(array, row)?,
            }
            Ok(())
        }),
    };
    let mut value = Value::Null;
    (0..array.len()).try_for_each(|row| {
        if present.is_some_and(|present| present.is_null(row)) {
            return visit(None);
        }
        load(row, &mut value)?;
        visit(Some(&value))
    })
}
