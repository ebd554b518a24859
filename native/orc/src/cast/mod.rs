//! The casts that ORC's Java library makes where a file's type is not the table's. They are not Paimon's own: what
//! does not fit or parse is NULL.

mod text;

use arrow::array::{Array, ArrayRef};
use paimon_scan_error::Result;
use paimon_scan_expr::calendar::{self, NANOS_PER_MILLI, NANOS_PER_SECOND};
use paimon_scan_expr::text::{self as printed, parse};
use paimon_scan_resources::Resources;
use paimon_scan_table::types::layout::NARROW_DECIMAL_DIGITS;
use paimon_scan_table::{DataType, TypeKind as K, Value, Zone};

use crate::calendar::{Calendars, DAY, JavaZone, date_of};
use crate::settings::FileDialect;
use crate::values::strings::Trim;

/// Values come as a BOOLEAN, BIGINT, DOUBLE, wide DECIMAL, STRING, BYTES or DATE, or as the nanoseconds of an instant.
#[derive(Clone, Debug)]
pub struct Cast {
    from: K,
    to: DataType,
    zone: Zone,
    host: JavaZone,
    legacy_local_zoned: bool,
    calendars: Calendars,
}

impl Cast {
    pub fn new(from: K, to: DataType, settings: &FileDialect) -> Self {
        let FileDialect { host_zone, legacy_local_zoned, calendars, .. } = settings;
        let (zone, host) = (host_zone.clone(), JavaZone::new(host_zone.clone()));
        Self { from, to, zone, host, legacy_local_zoned: *legacy_local_zoned, calendars: *calendars }
    }

    pub fn apply(&self, array: &dyn Array, resources: &Resources) -> Result<ArrayRef> {
        let mut memory = resources.reserve(array.len() * size_of::<Value>(), "a cast of an ORC column")?;
        let values = (0..array.len()).map(|row| {
            let value = Some(Value::at(array, row)?).filter(|value| !value.is_null());
            let value = value.and_then(|value| self.cast(&value)).unwrap_or(Value::Null);
            value.as_bytes().map_or(Ok(()), |bytes| memory.grow(2 * bytes.len(), "a cast of an ORC column"))?;
            Ok(value)
        });
        Value::to_array(&values.collect::<Result<Vec<_>>>()?, &self.to.layout())
    }

    fn cast(&self, value: &Value) -> Option<Value> {
        Some(match self.to.kind {
            K::Boolean if matches!(self.from, K::Decimal { .. }) => Value::Bool(value.as_wide()? != 0),
            K::Boolean => Value::Bool(self.integer(value)? != 0),
            K::TinyInt => Value::Int(i8::try_from(self.integer(value)?).ok()?.into()),
            K::SmallInt => Value::Int(i16::try_from(self.integer(value)?).ok()?.into()),
            K::Int | K::Time(_) => Value::Int(i32::try_from(self.integer(value)?).ok()?.into()),
            K::BigInt => Value::Int(self.integer(value)?),
            K::Float => Value::Float((self.double(value)? as f32).into()),
            K::Double => Value::Float(self.double(value)?),
            K::Decimal { precision, scale } => {
                let unscaled = parse::decimal(self.decimal(value)?.trim_matches(' '), precision, scale)??;
                if precision <= NARROW_DECIMAL_DIGITS { Value::Int(unscaled as i64) } else { Value::Wide(unscaled) }
            }
            K::Char(length) | K::VarChar(length) => {
                let trim = Trim { characters: length as usize, trailing_spaces: matches!(self.to.kind, K::Char(_)) };
                Value::Bytes(trim.apply(self.text(value)?.as_bytes()).to_vec())
            }
            K::Date => Value::Int((self.day(value)? as i32).into()),
            K::Timestamp(precision) | K::TimestampLtz(precision) => {
                let instant = self.instant(value)?;
                let is_moved = matches!(self.to.kind, K::Timestamp(_)) || self.legacy_local_zoned;
                let offset = if is_moved { self.host.offset_at(calendar::seconds(instant)) } else { 0 };
                calendar::timestamp(instant + nanos(offset), precision).ok()?
            }
            _ => return None,
        })
    }

    fn integer(&self, value: &Value) -> Option<i64> {
        match (value, &self.from) {
            (Value::Bool(flag), _) => Some((*flag).into()),
            (Value::Float(number), _) => {
                Some(*number as i64).filter(|_| (-(2f64.powi(63))..2f64.powi(63)).contains(number))
            }
            (Value::Wide(unscaled), K::Decimal { scale, .. }) => {
                (unscaled / 10i128.pow((*scale).into())).try_into().ok()
            }
            (Value::Wide(instant), _) => Some(calendar::seconds(*instant)),
            (Value::Bytes(_), _) => string(value)?.parse().ok(),
            _ => value.as_int(),
        }
    }

    fn double(&self, value: &Value) -> Option<f64> {
        match (value, &self.from) {
            (Value::Float(number), _) => Some(*number),
            (Value::Wide(_), K::Decimal { .. }) => self.decimal(value)?.parse().ok(),
            (Value::Wide(instant), _) => {
                Some(calendar::seconds(*instant) as f64 + instant.rem_euclid(NANOS_PER_SECOND) as f64 / 1e9)
            }
            (Value::Bytes(_), _) => parse::float(string(value)?),
            _ => Some(self.integer(value)? as f64),
        }
    }

    /// The digits of a number.
    fn decimal(&self, value: &Value) -> Option<String> {
        Some(match (value, &self.from) {
            (Value::Float(number), _) => printed::double(*number),
            (Value::Wide(unscaled), K::Decimal { scale, .. }) => printed::decimal(*unscaled, *scale),
            // Java loses the sign in the last second of 1969.
            (Value::Wide(instant), _) if (1 - NANOS_PER_SECOND..0).contains(instant) => printed::decimal(-instant, 9),
            (Value::Wide(instant), _) => printed::decimal(*instant, 9),
            (Value::Bytes(_), _) => string(value)?.to_owned(),
            _ => self.integer(value)?.to_string(),
        })
    }

    fn text(&self, value: &Value) -> Option<String> {
        let is_proleptic = self.calendars.read_proleptic;
        Some(match (value, &self.from) {
            (Value::Bool(flag), _) => flag.to_string().to_uppercase(),
            (Value::Float(number), _) if number.is_nan() => return None,
            (Value::Bytes(bytes), _) => bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" "),
            (Value::Int(day), K::Date) => date_of(*day, is_proleptic).to_string(),
            (_, K::Decimal { scale: 1.., .. }) => {
                self.decimal(value)?.trim_end_matches('0').trim_end_matches('.').to_owned()
            }
            (Value::Wide(instant), K::Timestamp(_) | K::TimestampLtz(_)) => {
                let wall_clock = text::timestamp(calendar::wall_clock(*instant, &self.zone), is_proleptic);
                if matches!(self.from, K::Timestamp(_)) {
                    wall_clock
                } else {
                    format!("{wall_clock} {}", self.zone.name())
                }
            }
            _ => self.decimal(value)?,
        })
    }

    fn day(&self, value: &Value) -> Option<i64> {
        let Value::Wide(instant) = value else {
            return text::parse_date(string(value)?, self.calendars.read_proleptic);
        };
        // Java divides milliseconds towards zero.
        let seconds = (instant.div_euclid(NANOS_PER_MILLI) / 1000) as i64;
        let offset = if matches!(self.from, K::Timestamp(_)) { self.zone.offset_at(seconds) } else { 0 };
        Some((seconds + i64::from(offset)).div_euclid(DAY))
    }

    /// What Java's reader holds for a timestamp.
    fn instant(&self, value: &Value) -> Option<i128> {
        let is_zoned = matches!(self.to.kind, K::TimestampLtz(_));
        let wall_clock = match (value, &self.from) {
            (Value::Bytes(_), _) => {
                let (wall_clock, zone) = text::parse_timestamp(string(value)?, self.calendars.read_proleptic)?;
                return Some(match (zone, is_zoned) {
                    (None, false) => calendar::instant(wall_clock, &self.zone),
                    (Some(zone), true) => calendar::instant(wall_clock, &zone),
                    _ => return None,
                });
            }
            (Value::Int(day), K::Date) => nanos(day * DAY),
            (Value::Float(seconds), _) => {
                let millis = Some((seconds * 1000.0 + 0.5).floor()).filter(|millis| millis.abs() <= 2f64.powi(63))?;
                Some(i128::from(millis as i64) * NANOS_PER_MILLI)
                    .filter(|_| !is_zoned || (millis >= 0.0) == (*seconds >= 0.0))?
            }
            (Value::Wide(unscaled), K::Decimal { scale, .. }) => {
                let unit = 10i128.pow((*scale).into());
                let fraction = match scale.checked_sub(9) {
                    Some(places) => unscaled % unit / 10i128.pow(places.into()),
                    None => unscaled % unit * 10i128.pow((9 - scale).into()),
                };
                nanos(i64::try_from(unscaled / unit).ok().filter(|seconds| seconds.checked_mul(1000).is_some())?)
                    + fraction
            }
            _ => i128::from(self.integer(value)?.wrapping_mul(1000)) * NANOS_PER_MILLI,
        };
        let seconds = calendar::seconds(wall_clock);
        let instant = if is_zoned { seconds } else { self.host.instant_of(seconds) };
        let day = instant.div_euclid(DAY);
        let moved = if self.from == K::Date { 0 } else { (self.calendars.moved(day) - day) * DAY };
        Some(wall_clock + nanos(instant - seconds + moved))
    }
}

fn nanos(seconds: i64) -> i128 {
    i128::from(seconds) * NANOS_PER_SECOND
}

fn string(value: &Value) -> Option<&str> {
    str::from_utf8(value.as_bytes()?).ok()
}
