//! Values as Paimon Java prints them.

mod float;
mod map_order;
pub mod parse;

use std::fmt::Write;

pub use float::{double, float};
pub use map_order::MapOrder;
use paimon_scan_error::{Error, Result};
use paimon_scan_table::{DataType, TypeKind, Value};

use crate::HostRules;
use crate::calendar::{self, Civil, MILLIS_PER_DAY};

const LONGEST_TIMESTAMP: usize = "2024-01-31 00:00:00.000000000".len();

/// A value cast to STRING. NULL prints as `null`, and bytes that are not UTF-8 as U+FFFD.
pub fn of(value: &Value, data_type: &DataType, rules: &HostRules) -> Result<String> {
    let join = |parts: Vec<Result<String>>| Ok::<_, Error>(parts.into_iter().collect::<Result<Vec<_>>>()?.join(", "));
    let parts = value.parts().iter();
    Ok(match (&data_type.kind, value) {
        (_, Value::Null) => "null".to_owned(),
        (TypeKind::Date, Value::Int(days)) => date(*days),
        (TypeKind::Time(precision), Value::Int(millis)) => time(*millis, *precision),
        (TypeKind::Timestamp(precision), _) => timestamp(calendar::nanos_of(value, *precision)?, *precision),
        (TypeKind::TimestampLtz(precision), _) => {
            timestamp(calendar::wall_clock(calendar::nanos_of(value, *precision)?, &rules.zone), *precision)
        }
        (TypeKind::Binary(_) | TypeKind::VarBinary(_), Value::Bytes(bytes)) => String::from_utf8_lossy(bytes).into(),
        (TypeKind::Array(element), _) => format!("[{}]", join(parts.map(|part| of(part, element, rules)).collect())?),
        (TypeKind::Map(key, item), _) => {
            let entry = |entry: &Value| match entry.parts() {
                [k, v] => Ok(format!("{} -> {}", of(k, key, rules)?, of(v, item, rules)?)),
                _ => Ok("null -> null".to_owned()),
            };
            let entries = rules.map_order.arrange(value.parts(), &key.kind);
            format!("{{{}}}", join(entries.into_iter().map(entry).collect())?)
        }
        (TypeKind::Row(fields), _) => {
            format!("{{{}}}", join(parts.zip(fields).map(|(part, field)| of(part, &field.data_type, rules)).collect())?)
        }
        _ => internal(value, data_type)?,
    })
}

/// `toString` of the object that Java holds a scalar in: a DATE is its day number, and a timestamp is in ISO form with
/// no zone applied. Binary values have no such text.
pub fn internal(value: &Value, data_type: &DataType) -> Result<String> {
    Ok(match (&data_type.kind, value) {
        (_, Value::Null) => "null".to_owned(),
        (TypeKind::Timestamp(precision) | TypeKind::TimestampLtz(precision), _) => {
            iso_timestamp(calendar::nanos_of(value, *precision)?)
        }
        (TypeKind::Decimal { scale, .. }, Value::Int(unscaled)) => decimal((*unscaled).into(), *scale),
        (TypeKind::Decimal { scale, .. }, Value::Wide(unscaled)) => decimal(*unscaled, *scale),
        (TypeKind::Float, Value::Float(value)) => float(*value as f32),
        (_, Value::Float(value)) => double(*value),
        (_, Value::Int(value)) => value.to_string(),
        (_, Value::Bool(value)) => value.to_string(),
        (kind, Value::Bytes(bytes)) if kind.is_string() => String::from_utf8_lossy(bytes).into(),
        (kind, _) => return Err(Error::unsupported(format!("Paimon has no text for a value of type {kind}"))),
    })
}

/// Plain digits with the full scale.
pub fn decimal(unscaled: i128, scale: u8) -> String {
    let scale = usize::from(scale);
    let mut text = String::with_capacity(scale + 24);
    text.extend((unscaled < 0).then_some('-'));
    _ = match u64::try_from(unscaled.unsigned_abs()) {
        Ok(narrow) => write!(text, "{narrow:0width$}", width = scale + 1),
        Err(_) => write!(text, "{:0width$}", unscaled.unsigned_abs(), width = scale + 1),
    };
    if scale > 0 {
        text.insert(text.len() - scale, '.');
    }
    text
}

/// `2024-01-31`. Paimon prints four places of any year, and each digit of a negative one as a character below `0`.
pub fn date(days: i64) -> String {
    let Civil { year, month, day } = Civil::of(days);
    let mut text = String::with_capacity(LONGEST_TIMESTAMP);
    push_places(&mut text, year, &[1000, 100, 10, 1]);
    for part in [month, day] {
        text.push('-');
        push_places(&mut text, part, &[10, 1]);
    }
    text
}

#[inline]
fn push_places(text: &mut String, number: i64, places: &[i64]) {
    places.iter().for_each(|place| text.push(char::from((i64::from(b'0') + number / place % 10) as u8)));
}

/// `01:02:03.5`: above precision 0, one digit of the fraction and then those that are needed.
pub fn time(millis: i64, precision: u8) -> String {
    let millis = if millis < 0 { millis.rem_euclid(MILLIS_PER_DAY) } else { millis };
    let fraction = format!("{:03}", millis % 1000);
    let shown = fraction.trim_end_matches('0').len().max(1).min(precision.into());
    with_fraction(clock(millis / 1000), &fraction[..shown])
}

/// `2024-01-31 00:00:00.100`, with at least `precision` digits of the fraction.
pub fn timestamp(nanos: i128, precision: u8) -> String {
    let (days, seconds, nanos) = calendar::split(nanos);
    let mut text = date(days);
    for (separator, part) in [(' ', seconds / 3600), (':', seconds / 60 % 60), (':', seconds % 60)] {
        text.push(separator);
        push_places(&mut text, part, &[10, 1]);
    }
    text.push('.');
    let point = text.len();
    push_places(&mut text, nanos, &[100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1000, 100, 10, 1]);
    let shown = text[point..].trim_end_matches('0').len().max(precision.min(9).into());
    text.truncate(if shown == 0 { point - 1 } else { point + shown });
    text
}

/// `12:00:00.5`: the time of day of a timestamp, with the digits that its fraction needs.
pub fn time_of_day(nanos: i128) -> String {
    let (_, seconds, nanos) = calendar::split(nanos);
    with_fraction(clock(seconds), format!("{nanos:09}").trim_end_matches('0'))
}

/// As `LocalDateTime` prints: `2024-01-31T12:00`, with seconds and groups of three digits where they are not zero.
pub fn iso_timestamp(nanos: i128) -> String {
    let (days, seconds, nanos) = calendar::split(nanos);
    let clock = clock(seconds);
    let clock = if seconds % 60 == 0 && nanos == 0 { &clock[..5] } else { &clock };
    let fraction = format!("{nanos:09}");
    let shown = fraction.trim_end_matches('0').len().next_multiple_of(3);
    with_fraction(format!("{}T{clock}", Civil::of(days)), &fraction[..shown])
}

/// Whether every character is whitespace to Java, which counts four separators and no non-breaking space.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| match c {
        '\u{1C}'..='\u{1F}' => true,
        '\u{85}' | '\u{A0}' | '\u{2007}' | '\u{202F}' => false,
        _ => c.is_whitespace(),
    })
}

fn clock(seconds: i64) -> String {
    format!("{:02}:{:02}:{:02}", seconds / 3600 % 100, seconds / 60 % 60, seconds % 60)
}

fn with_fraction(text: String, fraction: &str) -> String {
    if fraction.is_empty() { text } else { text + "." + fraction }
}

/// The bytes of the character that starts with `first`. A byte that cannot start one is a character of its own.
pub(crate) fn char_width(first: u8) -> usize {
    match first {
        0xC2..=0xDF => 2,
        0xE0..=0xEF => 3,
        0xF0..=0xF7 => 4,
        _ => 1,
    }
}

/// The characters of a string that need not be UTF-8, as Paimon counts them.
pub(crate) fn chars(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || bytes.split_off(..char_width(*bytes.first()?).min(bytes.len())))
}
