//! Paimon's cast rules, one value at a time.

use paimon_scan_error::{Error, Result};
use paimon_scan_table::types::MAX_LENGTH;
use paimon_scan_table::types::layout::NARROW_DECIMAL_DIGITS;
use paimon_scan_table::{DataType, TypeKind as K, Value};

use crate::HostRules;
use crate::calendar::{self, NANOS_PER_DAY, NANOS_PER_MILLI, NANOS_PER_SECOND};
use crate::text::{self, parse};

/// A cast of values that are not NULL.
pub type Cast = Box<dyn Fn(&Value) -> Result<Value> + Send + Sync>;

fn boxed(cast: impl Fn(&Value) -> Result<Value> + Send + Sync + 'static) -> Option<Cast> {
    Some(Box::new(cast))
}

fn is_binary(kind: &K) -> bool {
    matches!(kind, K::Binary(_) | K::VarBinary(_))
}

fn is_number(kind: &K) -> bool {
    kind.is_integer() || kind.is_float() || matches!(kind, K::Decimal { .. })
}

fn has_no_text(kind: &K) -> bool {
    matches!(kind, K::Variant | K::Blob | K::Geometry(_) | K::Geography(_) | K::Vector(..) | K::Multiset(_))
}

/// Java's rule for a pair of types. It applies even if they are equal: CHAR to the same CHAR pads.
pub fn resolve(from: &DataType, to: &DataType, rules: &HostRules) -> Result<Cast> {
    rule(from.clone(), to.kind.clone(), rules.clone())
        .ok_or_else(|| Error::unsupported(format!("there is no cast from {} to {}", from.kind, to.kind)))
}

fn rule(from: DataType, to: K, rules: HostRules) -> Option<Cast> {
    let bytes = |value: &Value| value.as_bytes().unwrap_or_default().to_vec();
    match (&from.kind, &to) {
        (source, K::Binary(length) | K::VarBinary(length)) if source.is_string() || is_binary(source) => {
            let (length, padded) = (*length as usize, matches!(to, K::Binary(_)));
            boxed(move |value| {
                let mut bytes = bytes(value);
                bytes.resize(if padded { check_padding(length)? } else { length.min(bytes.len()) }, 0);
                Ok(Value::Bytes(bytes))
            })
        }
        (source, target) if target.is_string() => match source {
            _ if from.contains(&has_no_text) => None,
            _ if is_binary(source) => boxed(|value| Ok(value.clone())),
            _ if source.is_string() => boxed(move |value| fit_string(bytes(value), &to)),
            _ if source.is_nested() => boxed(move |value| text::of(value, &from, &rules).map(Value::text)),
            _ => boxed(move |value| fit_string(text::of(value, &from, &rules)?.into_bytes(), &to)),
        },
        (source, target) if source.is_string() && !has_no_text(target) && !target.is_nested() => boxed(move |value| {
            let text = String::from_utf8_lossy(value.as_bytes().unwrap_or_default());
            from_text(&text, &to, &rules).ok_or_else(|| {
                Error::data(format!("the text {:?} cannot be cast to {to}", String::from_iter(text.chars().take(100))))
            })
        }),
        (source, K::Boolean) if source.is_integer() => boxed(|value| Ok(Value::Bool(value.as_int() != Some(0)))),
        (source, target) if (is_number(source) || *source == K::Boolean) && is_number(target) => {
            let scale = if let K::Decimal { precision, scale } = source { Some((*precision, *scale)) } else { None };
            boxed(move |value| match (value, scale) {
                (Value::Bool(flag), _) => Ok(from_integer((*flag).into(), &to)),
                (Value::Float(value), _) => from_float(*value, &to),
                (_, Some((precision, scale))) => Ok(from_decimal(value.as_wide().unwrap_or(0), precision, scale, &to)),
                _ => Ok(from_integer(value.as_int().unwrap_or(0), &to)),
            })
        }
        (
            K::Timestamp(precision) | K::TimestampLtz(precision),
            K::Timestamp(_) | K::TimestampLtz(_) | K::Date | K::Time(_) | K::Int | K::BigInt,
        ) => {
            let (precision, zoned) = (*precision, matches!(from.kind, K::TimestampLtz(_)));
            boxed(move |value| from_timestamp(calendar::nanos_of(value, precision)?, precision, zoned, &to, &rules))
        }
        (K::Date | K::Time(_) | K::Int | K::BigInt, K::Timestamp(precision) | K::TimestampLtz(precision)) => {
            let (precision, zoned) = (*precision, matches!(to, K::TimestampLtz(_)));
            boxed(move |value| {
                let (count, zone) = (value.as_int().unwrap_or(0), &rules.zone);
                let nanos = match from.kind {
                    K::Date => i128::from(count) * NANOS_PER_DAY,
                    K::Time(_) => i128::from(count) * NANOS_PER_MILLI,
                    _ => i128::from(count.wrapping_mul(1000)) * NANOS_PER_MILLI,
                };
                // Java takes a TIME for an instant, and stores the wall clock of a number as if it were an instant.
                let nanos = match from.kind {
                    _ if !zoned => nanos,
                    K::Date => calendar::instant(nanos, zone),
                    K::Time(_) => calendar::instant(calendar::wall_clock(nanos, zone), zone),
                    _ => calendar::wall_clock(nanos, zone),
                };
                calendar::timestamp(nanos, precision)
            })
        }
        _ => None,
    }
}

/// A type such as CHAR(2147483647) would have every value padded to gigabytes.
pub fn check_padding(length: usize) -> Result<usize> {
    const LONGEST: usize = 1 << 16;
    if length > LONGEST {
        return Err(Error::unsupported(format!("padding values to {length} is over the limit of {LONGEST}")));
    }
    Ok(length)
}

fn fit_string(mut bytes: Vec<u8>, to: &K) -> Result<Value> {
    if let K::Char(length) | K::VarChar(length @ ..MAX_LENGTH) = *to {
        let length = length as usize;
        let (count, end) = text::chars(&bytes).take(length).fold((0, 0), |(count, end), c| (count + 1, end + c.len()));
        let padding = if matches!(to, K::Char(_)) { check_padding(length - count)? } else { 0 };
        bytes.truncate(end);
        bytes.resize(end + padding, b' ');
    }
    Ok(Value::Bytes(bytes))
}

/// A DECIMAL, or NULL for a number that does not fit.
fn decimal(unscaled: Option<i128>, precision: u8) -> Value {
    match unscaled.filter(|unscaled| parse::fits(*unscaled, precision)) {
        None => Value::Null,
        Some(unscaled) if precision <= NARROW_DECIMAL_DIGITS => Value::Int(unscaled as i64),
        Some(unscaled) => Value::Wide(unscaled),
    }
}

fn power_of_ten(exponent: u8) -> i128 {
    parse::power_of_ten(exponent).unwrap_or(i128::MAX)
}

fn from_integer(value: i64, to: &K) -> Value {
    match *to {
        K::TinyInt => Value::Int((value as i8).into()),
        K::SmallInt => Value::Int((value as i16).into()),
        K::Int => Value::Int((value as i32).into()),
        K::Float => Value::Float((value as f32).into()),
        K::Double => Value::Float(value as f64),
        K::Decimal { precision, scale } => decimal(i128::from(value).checked_mul(power_of_ten(scale)), precision),
        _ => Value::Int(value),
    }
}

fn from_float(value: f64, to: &K) -> Result<Value> {
    Ok(match *to {
        K::Float => Value::Float((value as f32).into()),
        K::Double => Value::Float(value),
        K::BigInt => Value::Int(value as i64),
        K::Decimal { precision, scale } => {
            let text = text::double(value);
            let unscaled = parse::decimal(&text, precision, scale);
            decimal(unscaled.ok_or_else(|| Error::data(format!("{text} cannot be cast to {to}")))?, precision)
        }
        _ => from_integer((value as i32).into(), to),
    })
}

fn from_decimal(unscaled: i128, from_precision: u8, from_scale: u8, to: &K) -> Value {
    match *to {
        K::Decimal { precision, scale } if scale >= from_scale => {
            decimal(unscaled.checked_mul(power_of_ten(scale - from_scale)), precision)
        }
        K::Decimal { precision, scale } => {
            let step = power_of_ten(from_scale - scale);
            let carry = if (unscaled % step).abs() >= step / 2 { unscaled.signum() } else { 0 };
            decimal(Some(unscaled / step + carry), precision)
        }
        K::Float | K::Double => {
            let value = if from_precision <= NARROW_DECIMAL_DIGITS {
                unscaled as f64 / power_of_ten(from_scale) as f64
            } else {
                text::decimal(unscaled, from_scale).parse().unwrap_or(f64::NAN)
            };
            Value::Float(if *to == K::Float { (value as f32).into() } else { value })
        }
        _ => from_integer((unscaled / power_of_ten(from_scale)) as i64, to),
    }
}

fn from_timestamp(nanos: i128, from_precision: u8, zoned: bool, to: &K, rules: &HostRules) -> Result<Value> {
    let wall_clock = || if zoned { calendar::wall_clock(nanos, &rules.zone) } else { nanos };
    let fit = |nanos, precision| {
        calendar::timestamp(
            if precision < from_precision { calendar::floor(nanos, precision) } else { nanos },
            precision,
        )
    };
    match *to {
        K::Timestamp(precision) => fit(wall_clock(), precision),
        K::TimestampLtz(precision) => fit(if zoned { nanos } else { calendar::instant(nanos, &rules.zone) }, precision),
        K::Date => Ok(from_integer(calendar::split(wall_clock()).0, &K::Int)),
        K::Time(_) => Ok(Value::Int((wall_clock().rem_euclid(NANOS_PER_DAY) / NANOS_PER_MILLI) as i64)),
        _ => Ok(from_integer(calendar::seconds(nanos), to)),
    }
}

fn from_text(text: &str, to: &K, rules: &HostRules) -> Option<Value> {
    Some(match *to {
        K::Boolean => Value::Bool(parse::boolean(text)?),
        K::TinyInt => Value::Int(parse::integer::<i8>(text)?),
        K::SmallInt => Value::Int(parse::integer::<i16>(text)?),
        K::Int => Value::Int(parse::integer::<i32>(text)?),
        K::BigInt => Value::Int(parse::integer::<i64>(text)?),
        K::Float => Value::Float(parse::float::<f32>(text)?.into()),
        K::Double => Value::Float(parse::float(text)?),
        K::Decimal { precision, scale } => decimal(parse::decimal(text, precision, scale)?, precision),
        K::Date | K::Time(_) if parse::is_numeric(text) => Value::Int(parse::integer::<i32>(text)?),
        K::Date => Value::Int(parse::date(text)?),
        K::Time(_) => Value::Int(parse::time(text)?),
        K::Timestamp(precision @ (0 | 3 | 6 | 9)) if parse::is_numeric(text) => {
            let unit = NANOS_PER_SECOND / power_of_ten(precision);
            calendar::timestamp(i128::from(parse::integer::<i64>(text)?) * unit, precision).ok()?
        }
        K::Timestamp(precision) | K::TimestampLtz(precision) => {
            let nanos = calendar::floor(parse::timestamp(text)?, precision);
            let nanos = if matches!(to, K::Timestamp(_)) { nanos } else { calendar::instant(nanos, &rules.zone) };
            calendar::timestamp(nanos, precision).ok()?
        }
        _ => return None,
    })
}
