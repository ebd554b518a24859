//! Zones and calendars as ORC's Java library has them, which is through `java.util` and not `java.time`.

use jiff::Timestamp;
use paimon_scan_error::{Error, Result};
use paimon_scan_table::Zone;

const DAY: i64 = 86_400;
const YEAR_1900: i64 = -2_208_988_800;
const YEAR_2100: i64 = 4_102_444_800;
/// 1582-10-15, before which the two calendars name days differently.
const FIRST_GREGORIAN_DAY: i64 = -141_427;

/// The three-letter names that only `java.util.TimeZone` knows.
const SHORT_NAMES: &str = "ACT Australia/Darwin AET Australia/Sydney AGT America/Argentina/Buenos_Aires \
    ART Africa/Cairo AST America/Anchorage BET America/Sao_Paulo BST Asia/Dhaka CAT Africa/Harare CNT America/St_Johns \
    CST America/Chicago CTT Asia/Shanghai EAT Africa/Addis_Ababa ECT Europe/Paris IET America/Indiana/Indianapolis \
    IST Asia/Kolkata JST Asia/Tokyo MIT Pacific/Apia NET Asia/Yerevan NST Pacific/Auckland PLT Asia/Karachi \
    PNT America/Phoenix PRT America/Puerto_Rico PST America/Los_Angeles SST Pacific/Guadalcanal VST Asia/Ho_Chi_Minh";

#[derive(Clone, Debug)]
pub struct JavaZone {
    zone: Zone,
    /// Today's offset outside summer time.
    standard: i64,
    /// From this instant on the offset is the standard one.
    settled: i64,
}

impl JavaZone {
    pub fn utc() -> Self {
        Self { zone: Zone::default(), standard: 0, settled: i64::MIN }
    }

    pub fn named(name: &str) -> Result<Self> {
        let mut words = SHORT_NAMES.split(' ').skip_while(|word| *word != name || name.len() != 3);
        Zone::parse(words.nth(1).unwrap_or(name)).map(Self::new)
    }

    pub fn new(zone: Zone) -> Self {
        let standard = zone.offset_at(YEAR_2100).min(zone.offset_at(YEAR_2100 + 182 * DAY)).into();
        let last_change = zone.rules().preceding(Timestamp::constant(2 * YEAR_2100, 0)).next();
        let settled = match last_change.map(|change| change.timestamp().as_second()) {
            None => i64::MIN,
            Some(instant) if instant < YEAR_2100 => instant,
            Some(_) => i64::MAX,
        };
        Self { zone, standard, settled }
    }

    /// Seconds ahead of UTC. Java keeps no history before 1900, and uses the standard offset there.
    #[inline]
    pub fn offset_at(&self, instant: i64) -> i64 {
        if instant >= self.settled || instant < YEAR_1900 { self.standard } else { self.zone.offset_at(instant).into() }
    }

    pub fn offset_of_wall_clock(&self, wall_seconds: i64) -> i64 {
        self.zone.offset_of_wall_clock(wall_seconds).into()
    }
}

/// Whether a file's calendar is the one that the table reads in. If not, Java moves old dates, and we refuse them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Calendars {
    Same,
    Different,
}

impl Calendars {
    #[inline]
    pub fn check_day(self, day: i64) -> Result<()> {
        if self == Self::Different && day < FIRST_GREGORIAN_DAY {
            return Err(Error::unsupported(
                "a date before 1582-10-15 is in an ORC file whose calendar is not that of orc.proleptic.gregorian",
            ));
        }
        Ok(())
    }

    #[inline]
    pub fn check_seconds(self, seconds: i64) -> Result<()> {
        if self == Self::Same { Ok(()) } else { self.check_day(seconds.div_euclid(DAY)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_are_those_of_java_util_time_zone() {
        for (name, instant, offset) in [
            ("Asia/Shanghai", YEAR_1900 - 1, 28_800),
            ("Asia/Shanghai", YEAR_1900, 29_143),
            ("Asia/Shanghai", 583_718_400, 32_400),
            ("CTT", 1_700_000_000, 28_800),
            ("America/Los_Angeles", YEAR_1900 - 180 * DAY, -28_800),
            ("America/Los_Angeles", 7_273_756_800, -25_200),
            ("Australia/Sydney", i64::MIN, 36_000),
            ("GMT+08:00", 0, 28_800),
            ("Etc/UTC", 0, 0),
        ] {
            assert_eq!(JavaZone::named(name).unwrap().offset_at(instant), offset, "{name} at {instant}");
        }
        assert!(JavaZone::named("Mars/Olympus").is_err());
    }
}
