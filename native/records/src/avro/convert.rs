//! From the plain arrays of a block to the internal layout of a Paimon type.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BinaryViewArray, Decimal128Array, Int64Array, new_null_array};
use arrow::datatypes::{DataType as ArrowType, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type};
use paimon_scan_decode::Format;
use paimon_scan_error::{Context, Error, Result};
use paimon_scan_table::types::layout::{WIDE, list_array, nanos_per_unit, struct_array};
use paimon_scan_table::{DataType, TypeKind as K};

use super::schema::{Logical, Node, Shape};
use super::values::Plain;
use crate::cursor::unscaled;
use crate::maps;

/// One wanted member of the `records` of a node. It is NULL if there is none of that name.
pub fn member(records: &Plain, node: &Node, name: &str, data_type: &DataType) -> Result<ArrayRef> {
    let (Plain::Records { members, rows, .. }, Shape::Record(record)) = (records, &node.shape) else {
        return Err(Error::internal("an Avro value with members is not a record"));
    };
    let Some(place) = record.place(name) else { return Ok(new_null_array(&data_type.layout(), *rows)) };
    let values = members[place].as_ref().ok_or_else(|| Error::internal("an Avro member was not decoded"))?;
    convert(values, &record.members[place].node, data_type).within(|| format!("column {name}"))
}

fn convert(values: &Plain, node: &Node, data_type: &DataType) -> Result<ArrayRef> {
    let mismatch =
        || Error::unsupported(format!("an Avro {:?} cannot be read as {}", node.file_type(), data_type.kind));
    match (values, &node.shape, &data_type.kind) {
        (Plain::Scalars(array), _, kind) if !kind.is_nested() => {
            node.file_type().under(kind, Format::Avro).ok_or_else(mismatch)?;
            scalars(array, node, data_type)
        }
        (Plain::Records { rows, nulls, .. }, _, K::Row(fields)) => {
            let children = fields.iter().map(|field| member(values, node, &field.name, &field.data_type));
            struct_array(children.collect::<Result<_>>()?, nulls.clone(), *rows)
        }
        (Plain::Lists(offsets, items, nulls), Shape::Array(item), _) => {
            let (offsets, elements) = match (&**items, data_type.entry_types(), data_type.element_type()) {
                (Plain::Records { rows, .. }, Some((key, value)), _) => {
                    let parts = vec![member(items, item, "key", key)?, member(items, item, "value", value)?];
                    let entries = struct_array(parts, None, *rows)?;
                    if maps::compares(key) { maps::distinct(offsets, entries)? } else { (offsets.clone(), entries) }
                }
                (_, _, Some(element)) => (offsets.clone(), convert(items, item, element)?),
                _ => return Err(mismatch()),
            };
            list_array(offsets, elements, nulls.clone())
        }
        _ => Err(mismatch()),
    }
}

/// For a pair of types that is read.
fn scalars(array: &ArrayRef, node: &Node, data_type: &DataType) -> Result<ArrayRef> {
    let ints = || array.as_primitive::<Int32Type>();
    let (Shape::Scalar(_, logical) | Shape::Fixed(_, logical)) = node.shape else {
        return Err(Error::internal("a scalar has parts"));
    };
    Ok(match (logical, &data_type.kind) {
        (Logical::Timestamp { nanos_per_unit }, K::Timestamp(p) | K::TimestampLtz(p)) => {
            timestamps(array.as_primitive(), nanos_per_unit, *p)?
        }
        (Logical::Decimal { precision, scale }, K::Decimal { scale: wanted, .. }) => {
            decimals(&views(array), precision, wanted - scale, data_type)?
        }
        _ => match (array.data_type(), data_type.layout()) {
            (_, ArrowType::BinaryView) => Arc::new(views(array)),
            (ArrowType::Int32, ArrowType::Int8) => Arc::new(ints().unary::<_, Int8Type>(|v| v as i8)),
            (ArrowType::Int32, ArrowType::Int16) => Arc::new(ints().unary::<_, Int16Type>(|v| v as i16)),
            (ArrowType::Int32, ArrowType::Int64) => Arc::new(ints().unary::<_, Int64Type>(i64::from)),
            (ArrowType::Int32, ArrowType::Float64) => Arc::new(ints().unary::<_, Float64Type>(f64::from)),
            (ArrowType::Float32, ArrowType::Float64) => {
                Arc::new(array.as_primitive::<Float32Type>().unary::<_, Float64Type>(f64::from))
            }
            // A time in microseconds.
            (ArrowType::Int64, ArrowType::Int32) => {
                Arc::new(array.as_primitive::<Int64Type>().unary::<_, Int32Type>(|v| v.div_euclid(1000) as i32))
            }
            _ => array.clone(),
        },
    })
}

fn views(array: &ArrayRef) -> BinaryViewArray {
    array.as_binary::<i32>().into()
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
        i64::try_from(nanos(value).div_euclid(unit.into()))
            .map_err(|_| Error::data(format!("a stored timestamp does not fit the precision {precision}")))
    });
    Ok(Arc::new(rescaled?))
}

/// Their point moves `places` to the right.
fn decimals(values: &BinaryViewArray, precision: u8, places: u8, data_type: &DataType) -> Result<ArrayRef> {
    let values =
        values.iter().map(|bytes| bytes.filter(|b| !b.is_empty()).map_or(Ok(None), |b| unscaled(b, precision)));
    let factor = 10_i128.pow(places.into());
    let values = values.map(|value| Ok(value?.map(|value| value * factor)));
    if data_type.layout() == WIDE {
        return Ok(Arc::new(values.collect::<Result<Decimal128Array>>()?));
    }
    let narrow =
        |value: i128| i64::try_from(value).map_err(|_| Error::data(format!("a value exceeds {}", data_type.kind)));
    Ok(Arc::new(
        values.map(|value: Result<Option<i128>>| value?.map(narrow).transpose()).collect::<Result<Int64Array>>()?,
    ))
}
