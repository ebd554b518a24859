//! One value, outside any array.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BinaryViewArray, BooleanArray, PrimitiveArray};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::datatypes::{
    ArrowPrimitiveType, DataType as ArrowType, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type,
    Int32Type, Int64Type,
};
use paimon_scan_error::{Error, Result};

use crate::types::layout;

/// A value as the [internal layout](crate::types::layout) holds it; its Paimon type is known from elsewhere.
///
/// Values of one type order as in Java: NULL first, bytes unsigned, and floats as `Double.compare` has them.
#[derive(Clone, Debug)]
pub enum Value {
    Null,
    Bool(bool),
    /// Anything whose layout is `Int8` to `Int64`.
    Int(i64),
    Wide(i128),
    /// FLOAT too, widened exactly.
    Float(f64),
    Bytes(Vec<u8>),
    List(Vec<Value>),
    /// A ROW, a map entry or a VARIANT.
    Struct(Vec<Value>),
}

impl Value {
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::Bytes(text.into().into_bytes())
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(value) = self { Some(*value) } else { None }
    }

    /// An `Int` or a `Wide`.
    pub fn as_wide(&self) -> Option<i128> {
        if let Self::Wide(value) = self { Some(*value) } else { self.as_int().map(i128::from) }
    }

    pub fn as_float(&self) -> Option<f64> {
        if let Self::Float(value) = self { Some(*value) } else { None }
    }

    pub fn as_bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { None }
    }

    /// The parts of a `List` or a `Struct`; none for other values.
    pub fn parts(&self) -> &[Value] {
        if let Self::List(parts) | Self::Struct(parts) = self { parts } else { &[] }
    }

    /// An integer that orders as Java orders the float: -0.0 below 0.0, and every NaN equal and greatest.
    #[inline]
    pub fn float_rank(value: f64) -> i64 {
        let bits = value.to_bits() as i64;
        if value.is_nan() { i64::MAX } else { bits ^ ((bits >> 63) & i64::MAX) }
    }

    /// The value in one row of an array in the internal layout.
    pub fn at(array: &dyn Array, row: usize) -> Result<Value> {
        if array.is_null(row) {
            return Ok(Self::Null);
        }
        Ok(match array.data_type() {
            ArrowType::Boolean => Self::Bool(array.as_boolean().value(row)),
            ArrowType::Int8 => Self::Int(array.as_primitive::<Int8Type>().value(row).into()),
            ArrowType::Int16 => Self::Int(array.as_primitive::<Int16Type>().value(row).into()),
            ArrowType::Int32 => Self::Int(array.as_primitive::<Int32Type>().value(row).into()),
            ArrowType::Int64 => Self::Int(array.as_primitive::<Int64Type>().value(row)),
            ArrowType::Decimal128(..) => Self::Wide(array.as_primitive::<Decimal128Type>().value(row)),
            ArrowType::Float32 => Self::Float(array.as_primitive::<Float32Type>().value(row).into()),
            ArrowType::Float64 => Self::Float(array.as_primitive::<Float64Type>().value(row)),
            ArrowType::BinaryView => Self::Bytes(array.as_binary_view().value(row).to_vec()),
            ArrowType::List(_) => Self::List(Self::all(&array.as_list::<i32>().value(row))?),
            ArrowType::Struct(_) => {
                Self::Struct(array.as_struct().columns().iter().map(|part| Self::at(part, row)).collect::<Result<_>>()?)
            }
            other => return Err(not_internal(other)),
        })
    }

    /// Every value of an array in the internal layout.
    pub fn all(array: &dyn Array) -> Result<Vec<Value>> {
        (0..array.len()).map(|row| Self::at(array, row)).collect()
    }

    /// An array of these values; `layout` is their type's [`layout`](crate::DataType::layout).
    pub fn to_array<'a>(values: impl IntoIterator<Item = &'a Value>, layout: &ArrowType) -> Result<ArrayRef> {
        build(&values.into_iter().collect::<Vec<_>>(), layout)
    }

    /// An array that holds this value `rows` times.
    pub fn repeat(&self, rows: usize, layout: &ArrowType) -> Result<ArrayRef> {
        if let Self::Bytes(_) = self {
            let one = build(&[self], layout)?;
            let rows = arrow::array::UInt32Array::from(vec![0; rows]);
            return arrow::compute::take(&one, &rows, None).map_err(Error::internal);
        }
        build(&vec![self; rows], layout)
    }

    fn variant_rank(&self) -> u8 {
        match self {
            Self::Null => 0,
            Self::Bool(_) => 1,
            Self::Int(_) => 2,
            Self::Wide(_) => 3,
            Self::Float(_) => 4,
            Self::Bytes(_) => 5,
            Self::List(_) => 6,
            Self::Struct(_) => 7,
        }
    }
}

fn not_internal(layout: &ArrowType) -> Error {
    Error::internal(format!("{layout} is not an internal layout"))
}

fn build(values: &[&Value], layout: &ArrowType) -> Result<ArrayRef> {
    fn primitive<T: ArrowPrimitiveType>(values: &[&Value], get: impl Fn(&Value) -> Option<T::Native>) -> ArrayRef {
        Arc::new(values.iter().map(|value| get(value)).collect::<PrimitiveArray<T>>())
    }
    let nulls = || Some(values.iter().map(|v| !v.is_null()).collect::<NullBuffer>()).filter(|n| n.null_count() > 0);
    let array = match layout {
        ArrowType::Boolean => {
            let get = |value: &&Value| if let Value::Bool(b) = value { Some(*b) } else { None };
            Arc::new(values.iter().map(get).collect::<BooleanArray>())
        }
        ArrowType::Int8 => primitive::<Int8Type>(values, |v| v.as_int()?.try_into().ok()),
        ArrowType::Int16 => primitive::<Int16Type>(values, |v| v.as_int()?.try_into().ok()),
        ArrowType::Int32 => primitive::<Int32Type>(values, |v| v.as_int()?.try_into().ok()),
        ArrowType::Int64 => primitive::<Int64Type>(values, Value::as_int),
        ArrowType::Decimal128(..) => primitive::<Decimal128Type>(values, Value::as_wide),
        ArrowType::Float32 => primitive::<Float32Type>(values, |v| v.as_float().map(|f| f as f32)),
        ArrowType::Float64 => primitive::<Float64Type>(values, Value::as_float),
        ArrowType::BinaryView => Arc::new(values.iter().map(|value| value.as_bytes()).collect::<BinaryViewArray>()),
        ArrowType::List(item) => {
            let elements: Vec<&Value> = values.iter().flat_map(|value| value.parts()).collect();
            let offsets = OffsetBuffer::from_lengths(values.iter().map(|value| value.parts().len()));
            layout::list_array(offsets, build(&elements, item.data_type())?, nulls())?
        }
        ArrowType::Struct(fields) => {
            let children = fields.iter().enumerate().map(|(i, field)| {
                let parts: Vec<&Value> = values.iter().map(|v| v.parts().get(i).unwrap_or(&Value::Null)).collect();
                build(&parts, field.data_type())
            });
            layout::struct_array(children.collect::<Result<_>>()?, nulls(), values.len())?
        }
        other => return Err(not_internal(other)),
    };
    if array.null_count() != values.iter().filter(|value| value.is_null()).count() {
        return Err(Error::internal(format!("a value does not fit the layout {layout}")));
    }
    Ok(array)
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Wide(a), Self::Wide(b)) => a.cmp(b),
            (Self::Float(a), Self::Float(b)) => Self::float_rank(*a).cmp(&Self::float_rank(*b)),
            (Self::Bytes(a), Self::Bytes(b)) => a.cmp(b),
            (Self::List(a), Self::List(b)) | (Self::Struct(a), Self::Struct(b)) => a.cmp(b),
            _ => self.variant_rank().cmp(&other.variant_rank()),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Null => 0u8.hash(state),
            Self::Bool(value) => value.hash(state),
            Self::Int(value) => value.hash(state),
            Self::Wide(value) => value.hash(state),
            Self::Float(value) => Self::float_rank(*value).hash(state),
            Self::Bytes(bytes) => bytes.hash(state),
            Self::List(parts) | Self::Struct(parts) => parts.hash(state),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_order_as_in_java() {
        let ascending = [f64::NEG_INFINITY, -1.0, -0.0, 0.0, 1.0, f64::INFINITY, -f64::NAN].map(Value::Float);
        assert!(ascending.windows(2).all(|pair| pair[0] < pair[1]));
        assert!(Value::Null < ascending[0]);
        assert_eq!(Value::Float(f64::NAN), Value::Float(-f64::NAN));
    }

    #[test]
    fn null_and_empty_stay_apart_at_every_depth() {
        let layout = layout::list_of(layout::struct_of([ArrowType::BinaryView, layout::WIDE]));
        let values = [
            Value::Null,
            Value::List(vec![]),
            Value::List(vec![Value::Null, Value::Struct(vec![Value::Null, Value::Null])]),
            Value::List(vec![Value::Struct(vec![Value::text(""), Value::Wide(i128::MIN)])]),
        ];
        let array = Value::to_array(&values, &layout).unwrap();
        assert_eq!(array.data_type(), &layout);
        assert_eq!(Value::all(&array).unwrap(), values);
    }

    #[test]
    fn a_value_of_another_type_is_not_taken_for_null() {
        assert!(Value::Int(300).repeat(2, &ArrowType::Int8).is_err());
        assert!(Value::text("1").repeat(2, &ArrowType::Int32).is_err());
    }
}
