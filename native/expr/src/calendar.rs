//! Calendar arithmetic on epoch nanoseconds, for every year that Paimon can store.

use std::fmt;

use paimon_scan_error::{Error, Result};
use paimon_scan_table::literal::days_from_civil;
use paimon_scan_table::types::layout::nanos_per_unit;
use paimon_scan_table::{Value, Zone};

pub const NANOS_PER_MILLI: i128 = 1_000_000;
pub const NANOS_PER_SECOND: i128 = 1_000_000_000;
pub const MILLIS_PER_DAY: i64 = 86_400_000;
pub const NANOS_PER_DAY: i128 = 86_400 * NANOS_PER_SECOND;

/// A day of the proleptic Gregorian calendar.
pub struct Civil {
    pub year: i64,
    pub month: i64,
    pub day: i64,
}

impl Civil {
    pub fn of(days: i64) -> Self {
        // Years are counted from March, in cycles of 400, so that a leap day comes last.
        let (cycle, day) = ((days + 719_468).div_euclid(146_097), (days + 719_468).rem_euclid(146_097));
        let year = (day - day / 1460 + day / 36_524 - day / 146_096) / 365;
        let day = day - (365 * year + year / 4 - year / 100);
        let month = (5 * day + 2) / 153;
        let (year, day) = (400 * cycle + year + i64::from(month >= 10), day - (153 * month + 2) / 5 + 1);
        Self { year, month: (month + 2) % 12 + 1, day }
    }
}

/// As `LocalDate` prints.
impl fmt::Display for Civil {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { year, month, day } = self;
        if (0..=9999).contains(year) {
            write!(f, "{year:04}-{month:02}-{day:02}")
        } else {
            write!(f, "{year:+05}-{month:02}-{day:02}")
        }
    }
}

pub fn days_in_month(year: i64, month: i64) -> i64 {
    days_from_civil(year + month / 12, month % 12 + 1, 1) - days_from_civil(year, month, 1)
}

/// The day, the second of the day and the nanosecond of the second.
pub fn split(nanos: i128) -> (i64, i64, i64) {
    let seconds = seconds(nanos);
    (seconds.div_euclid(86_400), seconds.rem_euclid(86_400), nanos.rem_euclid(NANOS_PER_SECOND) as i64)
}

pub fn seconds(nanos: i128) -> i64 {
    nanos.div_euclid(NANOS_PER_SECOND) as i64
}

/// A wide value is in nanoseconds, whatever the precision.
pub fn nanos_of(timestamp: &Value, precision: u8) -> Result<i128> {
    match timestamp {
        Value::Wide(nanos) => Ok(*nanos),
        Value::Int(count) => Ok(i128::from(*count) * i128::from(nanos_per_unit(precision))),
        _ => Err(Error::internal("a timestamp is not a number")),
    }
}

/// A timestamp of this precision, floored to its unit.
pub fn timestamp(nanos: i128, precision: u8) -> Result<Value> {
    match (nanos_per_unit(precision), i64::try_from(nanos)) {
        (1, _) => Ok(Value::Wide(nanos)),
        (1_000, Ok(nanos)) => Ok(Value::Int(nanos.div_euclid(1_000))),
        (1_000_000, Ok(nanos)) => Ok(Value::Int(nanos.div_euclid(1_000_000))),
        (unit, _) => i64::try_from(nanos.div_euclid(unit.into()))
            .map(Value::Int)
            .map_err(|_| Error::data(format!("a timestamp is out of the range of precision {precision}"))),
    }
}

/// Floors to `precision` digits of a second.
pub fn floor(nanos: i128, precision: u8) -> i128 {
    nanos - nanos.rem_euclid(10i128.pow(9u8.saturating_sub(precision).into()))
}

pub fn wall_clock(instant: i128, zone: &Zone) -> i128 {
    instant + i128::from(zone.offset_at(seconds(instant))) * NANOS_PER_SECOND
}

pub fn instant(wall_clock: i128, zone: &Zone) -> i128 {
    wall_clock - i128::from(zone.offset_of_wall_clock(seconds(wall_clock))) * NANOS_PER_SECOND
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_day_has_a_date_that_leads_back_to_it() {
        for days in (-800_000..3_000_000).step_by(97).chain([i32::MIN.into(), i32::MAX.into()]) {
            let Civil { year, month, day } = Civil::of(days);
            assert!((1..=days_in_month(year, month)).contains(&day), "{days}");
            assert_eq!(days_from_civil(year, month, day), days);
        }
    }
}
