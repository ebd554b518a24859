//! The Paimon types that a reader's default Arrow schema stands for, less the lengths and precisions that Arrow lacks.

use arrow::datatypes::{DataType as ArrowType, Fields, TimeUnit};
use paimon_scan_table::{DataType, Field, TypeKind};

pub fn of(fields: &Fields) -> Vec<Field> {
    fields.iter().zip(0..).map(|(field, id)| Field::new(id, field.name(), kind(field.data_type()))).collect()
}

fn kind(arrow: &ArrowType) -> TypeKind {
    let inner = |arrow: &ArrowType| Box::new(DataType::from(kind(arrow)));
    match arrow {
        ArrowType::Boolean => TypeKind::Boolean,
        ArrowType::Int8 => TypeKind::TinyInt,
        ArrowType::Int16 => TypeKind::SmallInt,
        ArrowType::Int32 => TypeKind::Int,
        ArrowType::Int64 => TypeKind::BigInt,
        ArrowType::Float32 => TypeKind::Float,
        ArrowType::Float64 => TypeKind::Double,
        &ArrowType::Decimal128(precision, scale) => TypeKind::Decimal { precision, scale: scale as u8 },
        ArrowType::Utf8 => TypeKind::STRING,
        ArrowType::Date32 => TypeKind::Date,
        ArrowType::Time32(_) => TypeKind::Time(3),
        ArrowType::Timestamp(unit, zone) => {
            let precision = match unit {
                TimeUnit::Nanosecond => 9,
                TimeUnit::Microsecond => 6,
                _ => 3,
            };
            if zone.is_some() { TypeKind::TimestampLtz(precision) } else { TypeKind::Timestamp(precision) }
        }
        ArrowType::List(item) => TypeKind::Array(inner(item.data_type())),
        ArrowType::Map(entries, _) => match entries.data_type() {
            ArrowType::Struct(parts) => TypeKind::Map(inner(parts[0].data_type()), inner(parts[1].data_type())),
            other => kind(other),
        },
        ArrowType::Struct(parts) => {
            let variant = [("metadata", &ArrowType::Binary), ("value", &ArrowType::Binary)];
            let is_variant = parts.iter().map(|part| (part.name().as_str(), part.data_type())).eq(variant);
            if is_variant { TypeKind::Variant } else { TypeKind::Row(of(parts)) }
        }
        _ => TypeKind::BYTES,
    }
}
