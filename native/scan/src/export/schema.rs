//! The Arrow type of each Paimon type.

use std::sync::Arc;

use arrow::datatypes::{DataType as ArrowType, Field as ArrowField, Schema as ArrowSchema, SchemaRef, TimeUnit};
use paimon_scan_table::descriptor::{FineTimestamps, Output, StringLayout};
use paimon_scan_table::types::layout::NARROW_DECIMAL_DIGITS;
use paimon_scan_table::{DataType, Field, TypeKind};

/// Every column is nullable, since a retraction may hold NULL in a column that is declared NOT NULL.
pub(crate) fn arrow_schema(fields: &[Field], output: Output) -> SchemaRef {
    let column = |column: &Field| {
        let plain = field(&column.name, &column.data_type, output);
        let is_encoded = matches!(output.strings, StringLayout::Utf8Dictionary | StringLayout::BinaryDictionary);
        if !(is_encoded && column.data_type.kind.is_string()) {
            return plain;
        }
        let values = Box::new(plain.data_type().clone());
        plain.with_data_type(ArrowType::Dictionary(Box::new(ArrowType::Int32), values))
    };
    Arc::new(ArrowSchema::new(fields.iter().map(column).collect::<Vec<_>>()))
}

fn field(name: &str, data_type: &DataType, output: Output) -> ArrowField {
    ArrowField::new(name, arrow_type(data_type, output), true)
}

fn arrow_type(data_type: &DataType, output: Output) -> ArrowType {
    let struct_of = |parts: [(&str, ArrowType); 2]| {
        ArrowType::Struct(parts.into_iter().map(|(name, part)| ArrowField::new(name, part, true)).collect())
    };
    if let Some((key, value)) = data_type.entry_types() {
        let key = field("key", key, output).with_nullable(output.maps_as_lists);
        let entries = ArrowType::Struct(vec![key, field("value", value, output)].into());
        let entries = Arc::new(ArrowField::new("entries", entries, output.maps_as_lists));
        return if output.maps_as_lists { ArrowType::List(entries) } else { ArrowType::Map(entries, false) };
    }
    match &data_type.kind {
        &TypeKind::Decimal { precision, scale } if output.narrow_decimals && precision <= NARROW_DECIMAL_DIGITS => {
            ArrowType::Decimal64(precision, scale as i8)
        }
        &TypeKind::Decimal { precision, scale } => ArrowType::Decimal128(precision, scale as i8),
        TypeKind::Date => ArrowType::Date32,
        TypeKind::Time(_) => ArrowType::Time32(TimeUnit::Millisecond),
        TypeKind::Timestamp(precision) | TypeKind::TimestampLtz(precision) => {
            let unit = match (precision, output.fine_timestamps) {
                (_, FineTimestamps::Exact) | (7.., FineTimestamps::Struct) => {
                    return struct_of([("millis", ArrowType::Int64), ("nanosOfMilli", ArrowType::Int32)]);
                }
                (0..=3, _) => TimeUnit::Millisecond,
                (4..=6, _) | (_, FineTimestamps::Micros) => TimeUnit::Microsecond,
                (_, FineTimestamps::Nanos) => TimeUnit::Nanosecond,
            };
            ArrowType::Timestamp(unit, matches!(data_type.kind, TypeKind::TimestampLtz(_)).then(|| "UTC".into()))
        }
        TypeKind::Variant => struct_of([("metadata", ArrowType::Binary), ("value", ArrowType::Binary)]),
        TypeKind::Array(element) | TypeKind::Vector(element, _) => {
            ArrowType::List(Arc::new(field("item", element, output)))
        }
        TypeKind::Row(fields) => {
            ArrowType::Struct(fields.iter().map(|f| field(&f.name, &f.data_type, output)).collect())
        }
        kind if kind.is_string() && matches!(output.strings, StringLayout::Utf8 | StringLayout::Utf8Dictionary) => {
            ArrowType::Utf8
        }
        kind if kind.is_string() && output.strings == StringLayout::Utf8View => ArrowType::Utf8View,
        _ => match data_type.layout() {
            ArrowType::BinaryView if !matches!(output.strings, StringLayout::Utf8View | StringLayout::BinaryView) => {
                ArrowType::Binary
            }
            same => same,
        },
    }
}
