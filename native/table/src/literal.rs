//! Literals as descriptors and the command line spell them.

use paimon_scan_error::{Error, Result};
use serde_json::Value as Json;

use crate::types::layout::{WIDE, nanos_per_unit};
use crate::{DataType, TypeKind, Value};

const NANOS_PER_SECOND: i128 = 1_000_000_000;
const SECONDS_PER_DAY: i128 = 86_400;

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Exact(Value),
    /// Between this value and the next that the type can hold, as 1.5 is for an INT.
    JustAbove(Value),
}

impl Literal {
    pub fn from_json(json: &Json, data_type: &DataType) -> Result<Literal> {
        let takes_number = data_type.kind.is_integer() || data_type.kind.is_float();
        match json {
            Json::Null => Ok(Self::Exact(Value::Null)),
            Json::String(text) => Self::parse(text, data_type),
            Json::Bool(flag) if data_type.kind == TypeKind::Boolean => Ok(Self::Exact(Value::Bool(*flag))),
            // A JSON fraction has passed through a double, which would make a DECIMAL inexact.
            Json::Number(n) if takes_number || (matches!(data_type.kind, TypeKind::Decimal { .. }) && !n.is_f64()) => {
                Self::parse(&n.to_string(), data_type)
            }
            _ => Err(Error::invalid(format!("a literal of type {} must be a string, not {json}", data_type.kind))),
        }
    }

    /// Parses a number, `true` or `false`, text, hexadecimal bytes, or an ISO date, time or timestamp. A local-zoned
    /// timestamp with no offset is in UTC.
    pub fn parse(text: &str, data_type: &DataType) -> Result<Literal> {
        let scaled = |nanos: i128, unit: i64| (nanos.div_euclid(unit.into()), nanos.rem_euclid(unit.into()) == 0);
        let count = |(floor, exact): (i128, bool)| {
            let value =
                if data_type.layout() == WIDE { Value::Wide(floor) } else { Value::Int(floor.try_into().ok()?) };
            Some(if exact { Self::Exact(value) } else { Self::JustAbove(value) })
        };
        let parsed = match &data_type.kind {
            TypeKind::Boolean => text.to_ascii_lowercase().parse().ok().map(|flag| Self::Exact(Value::Bool(flag))),
            TypeKind::Float => text.parse::<f32>().ok().map(|value| Self::Exact(Value::Float(value.into()))),
            TypeKind::Double => text.parse().ok().map(|value| Self::Exact(Value::Float(value))),
            TypeKind::Decimal { scale, .. } => decimal(text, *scale).and_then(count),
            TypeKind::Date => date(text).and_then(|days| count((days, true))),
            TypeKind::Time(_) => time(text).and_then(|nanos| count(scaled(nanos, nanos_per_unit(3)))),
            TypeKind::Timestamp(precision) | TypeKind::TimestampLtz(precision) => {
                let zoned = matches!(data_type.kind, TypeKind::TimestampLtz(_));
                timestamp(text, zoned).and_then(|nanos| count(scaled(nanos, nanos_per_unit(*precision))))
            }
            kind if kind.is_integer() => decimal(text, 0).and_then(count),
            kind if kind.is_string() => Some(Self::Exact(Value::text(text))),
            kind if kind.is_nested() => None,
            _ => hex::decode(text).ok().map(|bytes| Self::Exact(Value::Bytes(bytes))),
        };
        parsed.ok_or_else(|| Error::invalid(format!("{text:?} is not a value of type {}", data_type.kind)))
    }
}

fn digits(text: &str) -> Option<i128> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}

fn signed(text: &str) -> (bool, &str) {
    text.strip_prefix('-').map_or((false, text.strip_prefix('+').unwrap_or(text)), |rest| (true, rest))
}

/// The floor of the number times 10 to the `scale`, and whether that is exact.
fn decimal(text: &str, scale: u8) -> Option<(i128, bool)> {
    let (negative, text) = signed(text);
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = [whole, fraction].concat();
    if all.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let shift = i64::from(exponent.parse::<i32>().ok()?) + i64::from(scale) - fraction.len() as i64;
    let (kept, dropped) = all.split_at(all.len().saturating_sub(usize::try_from(-shift).unwrap_or(0)));
    let magnitude = digits(&format!("0{kept}"))?.checked_mul(10i128.checked_pow(shift.max(0).try_into().ok()?)?)?;
    let exact = dropped.bytes().all(|byte| byte == b'0');
    Some((if negative { -magnitude - i128::from(!exact) } else { magnitude }, exact))
}

/// Days from 1970-01-01 in the proleptic Gregorian calendar, for years that no date library holds too.
pub fn days_from_civil(year: i64, month: i64, day: i64) -> i64 {
    let (year, month) = if month <= 2 { (year - 1, month + 9) } else { (year, month - 3) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 + day - 719_469
}

fn date(text: &str) -> Option<i128> {
    let (negative, text) = signed(text);
    let parts = text.split('-').map(|part| i32::try_from(digits(part)?).ok().map(i64::from));
    let [year, month @ 1..=12, day @ 1..=31] = parts.collect::<Option<Vec<_>>>()?[..] else { return None };
    let year = if negative { -year } else { year };
    let days = days_from_civil(year, month, day);
    (days < days_from_civil(year + month / 12, month % 12 + 1, 1)).then_some(days.into())
}

/// Nanoseconds from midnight.
fn time(text: &str) -> Option<i128> {
    let (clock, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let nanos = digits(fraction)? * 10i128.pow(9u32.checked_sub(fraction.len().try_into().ok()?)?);
    let seconds = match clock.split(':').map(digits).collect::<Option<Vec<_>>>()?[..] {
        [hour @ 0..24, minute @ 0..60] => hour * 3600 + minute * 60,
        [hour @ 0..24, minute @ 0..60, second @ 0..60] => hour * 3600 + minute * 60 + second,
        _ => return None,
    };
    Some(seconds * NANOS_PER_SECOND + nanos)
}

fn timestamp(text: &str, zoned: bool) -> Option<i128> {
    let (day, clock) = text.split_once(['T', ' ']).unwrap_or((text, "00:00"));
    let (clock, offset) = clock.split_at(clock.find(['Z', '+', '-']).unwrap_or(clock.len()));
    let offset = match signed(offset) {
        (_, "") if offset.is_empty() => 0,
        _ if !zoned => return None,
        (_, "Z") => 0,
        (behind, amount) => time(amount)? * if behind { -1 } else { 1 },
    };
    Some(date(day)? * SECONDS_PER_DAY * NANOS_PER_SECOND + time(clock)? - offset)
}

#[cfg(test)]
mod tests {
    use super::Literal::{Exact, JustAbove};
    use super::*;

    fn parse(text: &str, data_type: &str) -> Result<Literal> {
        Literal::parse(text, &DataType::parse_atomic(data_type).unwrap())
    }

    #[test]
    fn literals_take_the_unit_of_their_column() {
        for (text, data_type, expected) in [
            ("-12.5", "DECIMAL(10, 2)", Exact(Value::Int(-1250))),
            ("-0.001", "DECIMAL(30, 2)", JustAbove(Value::Wide(-1))),
            ("1.5e3", "INT", Exact(Value::Int(1500))),
            ("1.5", "INT", JustAbove(Value::Int(1))),
            ("0.1", "FLOAT", Exact(Value::Float(0.1f32.into()))),
            ("NaN", "DOUBLE", Exact(Value::Float(f64::NAN))),
            ("2024-02-29", "DATE", Exact(Value::Int(19_782))),
            ("+10000-01-01", "DATE", Exact(Value::Int(2_932_897))),
            ("23:59:59.5", "TIME(3)", Exact(Value::Int(86_399_500))),
            ("1969-12-31T23:59:59.9999", "TIMESTAMP(3)", JustAbove(Value::Int(-1))),
            ("1970-01-01 08:00:00.000000001+08:00", "TIMESTAMP_LTZ(9)", Exact(Value::Wide(1))),
            ("00ff", "BYTES", Exact(Value::Bytes(vec![0, 255]))),
        ] {
            assert_eq!(parse(text, data_type), Ok(expected), "{text}");
        }
    }

    #[test]
    fn impossible_literals_are_errors() {
        for (text, data_type) in [
            ("2023-02-29", "DATE"),
            ("24:00:00", "TIME"),
            ("2024-01-01T00:00Z", "TIMESTAMP"),
            ("1e99", "BIGINT"),
            (".", "INT"),
            ("0g", "BYTES"),
        ] {
            assert!(parse(text, data_type).is_err(), "{text}");
        }
    }
}
