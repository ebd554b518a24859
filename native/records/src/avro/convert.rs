//! From the plain arrays that arrow-avro gives to the internal layout of a Paimon type.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BinaryViewArray, Decimal128Array, Int64Array, StructArray, new_null_array,
};
use arrow::datatypes::{DataType as ArrowType, Int8Type, Int16Type, Int32Type, Int64Type};
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_table::types::layout::{WIDE, list_array, nanos_per_unit, struct_array};
use paimon_scan_table::{DataType, TypeKind as K};

use super::schema::{Logical, Member, Node, Shape};
use crate::cursor::unscaled;

/// One member of `records`, whose children are the wanted `members`. It is NULL if there is none of that name.
pub fn member(records: &StructArray, members: &[Member], name: &str, data_type: &DataType) -> Result<ArrayRef> {
    let mut decoded = members.iter().filter(|member| member.wanted).zip(records.columns());
    match decoded.find(|(member, _)| member.name == name) {
        Some((member, array)) => convert(array, &member.node, data_type).within(|| format!("column {name}")),
        None => Ok(new_null_array(&data_type.layout(), records.len())),
    }
}

fn convert(array: &ArrayRef, node: &Node, data_type: &DataType) -> Result<ArrayRef> {
    let mismatch = || Error::unsupported(format!("its Avro type is not one that {} is stored as", data_type.kind));
    let nulls = array.nulls().cloned();
    Ok(match (&node.shape, &data_type.kind) {
        (Shape::Scalar("boolean", _), K::Boolean)
        | (Shape::Scalar("int", _), K::Int | K::Date | K::Time(_))
        | (Shape::Scalar("long", Logical::None), K::BigInt)
        | (Shape::Scalar("float", _), K::Float)
        | (Shape::Scalar("double", _), K::Double) => array.clone(),
        (Shape::Scalar("int", _), K::TinyInt) => {
            Arc::new(array.as_primitive::<Int32Type>().unary::<_, Int8Type>(|v| v as i8))
        }
        (Shape::Scalar("int", _), K::SmallInt) => {
            Arc::new(array.as_primitive::<Int32Type>().unary::<_, Int16Type>(|v| v as i16))
        }
        (Shape::Scalar("long", Logical::Timestamp { nanos_per_unit }), K::Timestamp(p) | K::TimestampLtz(p)) => {
            timestamps(array.as_primitive(), *nanos_per_unit, *p)?
        }
        (Shape::Scalar("bytes", logical) | Shape::Fixed(_, logical), K::Decimal { scale: wanted, .. }) => match logical
        {
            Logical::Decimal { precision, scale } if scale == wanted => decimals(&views(array), *precision, data_type)?,
            _ => return Err(mismatch()),
        },
        (Shape::Scalar("bytes", Logical::None) | Shape::Fixed(_, Logical::None), _)
            if data_type.layout() == ArrowType::BinaryView =>
        {
            Arc::new(views(array))
        }
        (Shape::Record(members), K::Row(fields)) => {
            let children = fields.iter().map(|field| member(array.as_struct(), members, &field.name, &field.data_type));
            struct_array(children.collect::<Result<_>>()?, nulls, array.len())?
        }
        (Shape::Array(item), _) => {
            let list = array.as_list::<i32>();
            let elements = match (&item.shape, data_type.entry_types(), data_type.element_type()) {
                (Shape::Record(members), Some((key, value)), _) => {
                    let entries = list.values().as_struct();
                    let parts = vec![member(entries, members, "key", key)?, member(entries, members, "value", value)?];
                    struct_array(parts, None, entries.len())?
                }
                (_, _, Some(element)) => convert(list.values(), item, element)?,
                _ => return Err(mismatch()),
            };
            list_array(list.offsets().clone(), elements, nulls)?
        }
        _ => return Err(mismatch()),
    })
}

fn views(array: &ArrayRef) -> BinaryViewArray {
    match array.as_fixed_size_binary_opt() {
        Some(fixed) => fixed.iter().collect(),
        None => array.as_binary::<i32>().into(),
    }
}

fn timestamps(values: &Int64Array, stored_unit: i64, precision: u8) -> Result<ArrayRef> {
    let unit = nanos_per_unit(precision);
    let nanos = |value: i64| i128::from(value) * i128::from(stored_unit);
    if unit == 1 {
        let wide: Decimal128Array = values.unary(nanos);
        return Ok(Arc::new(wide));
    } else if unit == stored_unit {
        return Ok(Arc::new(values.clone()));
    }
    let rescaled = values.try_unary::<_, Int64Type, _>(|value| {
        let exact =
            i64::try_from(nanos(value) / i128::from(unit)).ok().filter(|_| nanos(value) % i128::from(unit) == 0);
        exact.ok_or_else(|| Error::data(format!("a stored timestamp does not fit the precision {precision}")))
    });
    Ok(Arc::new(rescaled?))
}

fn decimals(values: &BinaryViewArray, precision: u8, data_type: &DataType) -> Result<ArrayRef> {
    // Under a NULL parent a value is empty, and need not be marked NULL itself.
    let values =
        values.iter().map(|bytes| bytes.filter(|b| !b.is_empty()).map_or(Ok(None), |b| unscaled(b, precision)));
    if data_type.layout() == WIDE {
        return Ok(Arc::new(values.collect::<Result<Decimal128Array>>()?));
    }
    let narrow =
        |value: i128| i64::try_from(value).map_err(|_| Error::data(format!("a value exceeds {}", data_type.kind)));
    Ok(Arc::new(values.map(|value| value?.map(narrow).transpose()).collect::<Result<Int64Array>>()?))
}
