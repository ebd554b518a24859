//! A VARIANT as the JSON that it stands for.

use arrow::array::{AsArray, StructArray};
use paimon_scan_expr::text::decimal;
use parquet_variant::Variant;

use super::cell::{float, joined, push, quote_from, quote_unless_finite, quoted, timestamp};

/// Bytes that are no valid variant are shown as they are.
pub fn json(out: &mut String, array: &StructArray, row: usize) {
    let [metadata, value] = [0, 1].map(|part| array.column(part).as_binary::<i32>().value(row));
    match Variant::try_new(metadata, value) {
        Ok(variant) => write(out, variant),
        Err(_) => push(out, serde_json::json!({"metadata": hex::encode(metadata), "value": hex::encode(value)})),
    }
}

fn write(out: &mut String, variant: Variant) {
    let start = out.len();
    let instant = |out: &mut String, seconds: i64, nanos: u32, zone| {
        timestamp(out, i128::from(seconds) * 1_000_000_000 + i128::from(nanos), zone);
        quote_from(out, start);
    };
    match variant {
        Variant::Null => out.push_str("null"),
        Variant::BooleanTrue => out.push_str("true"),
        Variant::BooleanFalse => out.push_str("false"),
        Variant::Int8(value) => push(out, value),
        Variant::Int16(value) => push(out, value),
        Variant::Int32(value) => push(out, value),
        Variant::Int64(value) => push(out, value),
        Variant::Decimal4(value) => push(out, decimal(value.integer().into(), value.scale())),
        Variant::Decimal8(value) => push(out, decimal(value.integer().into(), value.scale())),
        Variant::Decimal16(value) => push(out, decimal(value.integer(), value.scale())),
        Variant::Float(value) => {
            float(out, value);
            quote_unless_finite(out, start);
        }
        Variant::Double(value) => {
            float(out, value);
            quote_unless_finite(out, start);
        }
        Variant::String(text) => quoted(out, text),
        Variant::ShortString(text) => quoted(out, text.as_str()),
        Variant::Binary(bytes) => quoted(out, &hex::encode(bytes)),
        Variant::Uuid(value) => quoted(out, &value.to_string()),
        Variant::Date(value) => quoted(out, &value.to_string()),
        Variant::Time(value) => quoted(out, &value.to_string()),
        Variant::TimestampMicros(at) | Variant::TimestampNanos(at) => {
            instant(out, at.timestamp(), at.timestamp_subsec_nanos(), "Z");
        }
        Variant::TimestampNtzMicros(at) | Variant::TimestampNtzNanos(at) => {
            instant(out, at.and_utc().timestamp(), at.and_utc().timestamp_subsec_nanos(), "");
        }
        Variant::List(list) => joined(out, ['[', ']'], list.iter(), write),
        Variant::Object(object) => joined(out, ['{', '}'], object.iter(), |out, (name, value)| {
            quoted(out, name);
            out.push(':');
            write(out, value);
        }),
    }
}
